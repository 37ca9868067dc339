//! Any program as a [`Target`]: one process for each call.

mod format;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::confinement::Confinement;
use super::family::Family;
use super::process::{ending, resident};
use super::{Cancel, FailureKind, Halt, Loaded, Outcome, Target, telling_line, until_fatal};
use crate::lang::json::Plain;
use crate::lang::{FunctionId, Value};
use crate::languages::build::fingerprint;
use crate::scratch::Scratch;
use crate::spec::{CommandLine, Diagnostic, Function, Reset, Stdin, write_atomically};

const LARGEST_OUTPUT: u64 = 64 << 20;

pub struct Commands {
    functions: Arc<[Function]>,
    folder: PathBuf,
    family: Option<Family>,
    /// For each cached function, a digest of its program and the files that its arguments name.
    versions: std::collections::HashMap<FunctionId, String>,
}

/// All that one call gives its program.
#[derive(Debug)]
struct Input {
    args: Vec<Vec<u8>>,
    stdin: Vec<u8>,
    files: Vec<(String, Vec<u8>)>,
}

enum Stop {
    Cancelled,
    Failed(Outcome),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(Outcome::raised("cannot run", error.to_string()))
    }
}

impl Commands {
    pub fn new(functions: Arc<[Function]>, folder: &Path) -> Self {
        Self { functions, folder: folder.into(), family: None, versions: Default::default() }
    }

    /// The files beside the spec that the command line names.
    fn named_files(&self, line: &CommandLine) -> Vec<PathBuf> {
        let is_made = |name: &&str| {
            line.output.as_deref() == Some(name) || line.files.iter().any(|(own, _)| own == name)
        };
        let literals = line.args.iter().filter_map(|arg| arg.literal()).filter(|name| !is_made(name));
        literals.map(|name| self.folder.join(name)).filter(|path| path.is_file()).collect()
    }

    fn program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, std::env::var_os("PATH"), &self.folder).ok()
    }

    fn one(&mut self, id: FunctionId, row: &[Value], cancel: &Cancel) -> Result<Outcome, Halt> {
        let functions = self.functions.clone();
        let function = &functions[id];
        let Some(line) = function.location.command.as_deref() else { return Err(Halt::Cancelled) };
        let input = input(function, line, row);
        let key = self
            .versions
            .get(&id)
            .filter(|_| !function.is_stateful())
            .map(|version| fingerprint([version, &format!("{input:?}")]));
        let entry = key.map(|key| self.folder.join(".mumt/cache").join(key));
        let known = entry.as_ref().and_then(|path| std::fs::read(path).ok());
        let is_new = known.is_none();
        let output = match known.map_or_else(|| self.run(function, line, input, cancel), Ok) {
            Ok(output) => output,
            Err(Stop::Failed(outcome)) => return Ok(outcome),
            Err(Stop::Cancelled) => return Err(Halt::Cancelled),
        };
        if let Some(path) = entry.filter(|_| is_new) {
            // Without the entry the call is only made again.
            let _ = write_atomically(&path, &output);
        }
        let parsed = format::read(&output, line.reading, line.pattern.as_ref());
        Ok(parsed.map_or_else(|cause| Outcome::raised("unreadable output", cause), Outcome::Value))
    }

    fn run(
        &mut self,
        function: &Function,
        line: &CommandLine,
        input: Input,
        cancel: &Cancel,
    ) -> Result<Vec<u8>, Stop> {
        let confinement = function.location.is_confined().then(Confinement::for_program).transpose()?;
        let needs_folder = !input.files.is_empty() || line.output.is_some();
        let scratch = (confinement.is_none() && needs_folder).then(Scratch::new).transpose()?;
        let home = confinement.as_ref().map(Confinement::folder).or(scratch.as_ref().map(Scratch::path));
        let home = home.map_or_else(std::env::temp_dir, PathBuf::from);
        let own_folder = needs_folder.then(|| tempfile::tempdir_in(&home)).transpose()?;
        let folder = own_folder.as_ref().map_or(self.folder.clone(), |it| it.path().into());
        for (name, content) in &input.files {
            std::fs::create_dir_all(folder.join(name).parent().unwrap_or(&folder))?;
            std::fs::write(folder.join(name), content)?;
        }
        // In a folder of its own, the program must still find the files beside the spec.
        let named = if own_folder.is_some() { self.named_files(line) } else { Vec::new() };
        let mut args = input.args.into_iter().map(OsString::from_vec);
        let program = args.next().unwrap_or_default();
        let mut command = Command::new(self.program(&program.to_string_lossy()).unwrap_or(program.into()));
        command.args(args.map(|arg| {
            Some(self.folder.join(&arg)).filter(|path| named.contains(path)).map_or(arg, OsString::from)
        }));
        // Files, not pipes: nothing can block, whatever the program reads or leaves running.
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile_in(&home)?, tempfile::tempfile_in(&home)?, tempfile::tempfile_in(&home)?);
        stdin.write_all(&input.stdin)?;
        stdin.rewind()?;
        command
            .current_dir(&folder)
            .envs(line.env.iter().cloned())
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let status = self.wait(function, command, confinement.as_ref(), [&stdout, &stderr], cancel)?;
        if let Some(effect) = confinement.as_ref().and_then(Confinement::effect) {
            return Err(Stop::Failed(Outcome::blocked(&effect)));
        }
        if !status.code().is_some_and(|code| code == 0 || line.exit_codes.contains(&code.into())) {
            let name = ending(status);
            let is_rejected = function
                .rejects
                .iter()
                .any(|it| *it == name || status.code().is_some_and(|code| *it == code.to_string()));
            let kind = if is_rejected { FailureKind::Rejected } else { FailureKind::Raised };
            let cause = telling_line(&String::from_utf8_lossy(&content(stderr)?));
            let classes = status.code().into_iter().flat_map(|code| [name.clone(), code.to_string()]);
            return Err(Stop::Failed(Outcome::failed(kind, &name, cause).of_classes(classes)));
        }
        let Some(name) = &line.output else { return content(stdout) };
        let missing =
            |error| Stop::Failed(Outcome::raised("no output", format!("cannot read `{name}`: {error}")));
        content(File::open(folder.join(name)).map_err(missing)?)
    }

    fn wait(
        &mut self,
        function: &Function,
        mut command: Command,
        confinement: Option<&Confinement>,
        outputs: [&File; 2],
        cancel: &Cancel,
    ) -> Result<ExitStatus, Stop> {
        let family = self.family.take().map_or_else(Family::new, Ok)?;
        let (mut child, start) = (family.spawn_in(confinement, &mut command)?, Instant::now());
        let mut stopwatch = super::Stopwatch::new(child.id());
        let stop = loop {
            if let Some(status) = child.try_wait()? {
                self.family = Some(family);
                return Ok(status);
            }
            let waited = start.elapsed();
            if cancel.is_requested() {
                break Stop::Cancelled;
            } else if stopwatch.has_reached(function.timeout) {
                break Stop::Failed(Outcome::timed_out(function.timeout));
            } else if waited > Duration::from_millis(20)
                && resident(child.id()) >> 20 > function.memory as u64
            {
                break Stop::Failed(Outcome::out_of_memory(function.memory));
            } else if outputs.iter().any(|file| file.metadata().is_ok_and(|it| it.len() > LARGEST_OUTPUT)) {
                break too_large();
            }
            std::thread::sleep((waited / 16).clamp(Duration::from_micros(100), Duration::from_millis(10)));
        };
        drop(family);
        let _ = child.kill().and_then(|()| child.wait());
        Err(stop)
    }
}

fn too_large() -> Stop {
    Stop::Failed(Outcome::failed(
        FailureKind::OutOfMemory,
        "too much output",
        format!("the limit is {} MB", LARGEST_OUTPUT >> 20),
    ))
}

fn content(mut file: File) -> Result<Vec<u8>, Stop> {
    let mut bytes = Vec::new();
    file.rewind()?;
    io::Read::read_to_end(&mut io::Read::take(file, LARGEST_OUTPUT + 1), &mut bytes)?;
    if bytes.len() as u64 > LARGEST_OUTPUT { Err(too_large()) } else { Ok(bytes) }
}

fn input(function: &Function, line: &CommandLine, row: &[Value]) -> Input {
    let fixed: Vec<(Value, Value)> = match &function.fixed {
        Value::Record(fields) => fields.iter().map(|(key, value)| (key.0.clone(), value.clone())).collect(),
        _ => Vec::new(),
    };
    let declared = &row[..function.params().len()];
    let values: Vec<Value> = declared.iter().chain(fixed.iter().map(|(_, value)| value)).cloned().collect();
    let mut args: Vec<Vec<u8>> = line.args.iter().flat_map(|arg| format::arguments(arg, &values)).collect();
    let stdin = match (&line.stdin, function.param_names()) {
        (Stdin::Json, names) => {
            let record = |names: Vec<String>| {
                Value::record(names.into_iter().map(Value::from).zip(row.iter().cloned()).chain(fixed))
            };
            serde_json::to_vec(&Plain(&names.map_or_else(|| Value::list(row.iter().cloned()), record)))
                .unwrap_or_default()
        }
        (Stdin::Filled(template), _) => {
            // A function that declares no parameters gets its arguments at the end.
            args.extend(row[declared.len()..].iter().map(|value| value.to_python_str().into_bytes()));
            format::filled(template, &values)
        }
    };
    let files = line.files.iter().map(|(name, template)| (name.clone(), format::filled(template, &values)));
    Input { args, stdin, files: files.collect() }
}

impl Target for Commands {
    fn load(&mut self, function: FunctionId, _: &Cancel) -> Result<Loaded, Halt> {
        let location = &self.functions[function].location;
        let Some(line) = location.command.as_deref() else { return Ok(Loaded::default()) };
        let name = line.args[0].literal();
        let program = name.map(|name| self.program(name).ok_or(name)).transpose().map_err(|name| {
            let help = format!("write `./{}`, and make it executable", name.trim_start_matches("./"));
            let missing = Diagnostic::new(location.text.place(), format!("there is no program `{name}`"));
            Halt::cannot_load(missing.help(self.folder.join(name).is_file().then_some(help)))
        })?;
        let sources = self.named_files(line);
        if line.cache && !self.versions.contains_key(&function) {
            let contents = program.iter().chain(&sources).map(|path| std::fs::read(path).unwrap_or_default());
            let settings = format!("{:?}", (&line.env, &line.output, &line.exit_codes));
            self.versions.insert(function, fingerprint(contents.chain([settings.into()])));
        }
        Ok(Loaded { sources, ..Loaded::default() })
    }

    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        self.load(function, cancel)?;
        until_fatal(calls, |rest| Ok(vec![self.one(function, rest[0], cancel)?]))
    }

    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt> {
        let Some(Reset::Call(reset)) = &self.functions[function].reset else {
            return Ok(Outcome::Value(Value::None));
        };
        match FunctionId::find(&self.functions, |other| {
            other.name == reset.symbol && other.params().is_empty()
        }) {
            Some(own) => self.one(own, &[], cancel),
            None => Err(Halt::cannot_load(Diagnostic::new(
                reset.text.place(),
                "a command's `reset` is another of the spec's commands, with no parameters",
            ))),
        }
    }

    fn restart(&mut self) {
        self.family = None;
    }
}
