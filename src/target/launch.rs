//! The command that starts each runtime's worker.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Variant, c, java};
use crate::spec::{Diagnostic, Function, Location, Reset, Runtime};

const PYTHON_WORKER: &str = include_str!("../../workers/worker.py");
const NODE_WORKER: &str = include_str!("../../workers/worker.js");

/// The first function that a process runs, and the text of its variant.
type BuildKey = (usize, Option<Arc<str>>);
type Build = Result<Vec<PathBuf>, Diagnostic>;

pub struct Launcher {
    pub folder: PathBuf,
    functions: Arc<[Function]>,
    /// The interpreter as the first worker reported it. Later starts skip a version manager's slow shim.
    pub python: OnceLock<PathBuf>,
    builds: Mutex<HashMap<BuildKey, Build>>,
}

impl Launcher {
    pub fn new(folder: &Path, functions: Arc<[Function]>) -> Self {
        let folder = path::absolute(folder).unwrap_or_else(|_| folder.into());
        Self { folder, functions, python: OnceLock::new(), builds: Mutex::default() }
    }

    /// All that runs in the process of `function`: the functions, and their resets, by id.
    fn entries(&self, function: usize) -> Vec<c::Entry<'_>> {
        let is_mate =
            |(_, it): &(usize, &Function)| it.location.shares_process(&self.functions[function].location);
        let mut entries = Vec::new();
        for (id, own) in self.functions.iter().enumerate().filter(is_mate) {
            entries.push((id, &own.location, Some(own)));
            if let Some(Reset::Call(reset)) = &own.reset
                && reset.runtime == own.location.runtime
            {
                entries.push((self.functions.len() + id, reset, None));
            }
        }
        entries
    }

    /// A C worker's program, or a JVM's class path.
    fn built(&self, function: usize, variant: Option<&Variant>) -> Build {
        let entries = self.entries(function);
        let mut builds = self.builds.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let build = || match entries[0].1.runtime {
            Runtime::C => c::build(&self.folder, &entries, variant).map(|program| vec![program]),
            _ => java::build(
                &self.folder,
                &entries.iter().map(|entry| entry.1).collect::<Vec<&Location>>(),
                variant,
            ),
        };
        builds.entry((entries[0].0, variant.map(|it| it.text.clone()))).or_insert_with(build).clone()
    }

    pub fn command(&self, function: usize, variant: Option<&Variant>) -> Result<Command, Diagnostic> {
        let Function { location, memory, .. } = &self.functions[function];
        let mut command = match location.runtime {
            Runtime::C => {
                let mut command = Command::new(&self.built(function, variant)?[0]);
                command.env("MUMT_MUTANT", variant.map_or(0, |it| it.switch).to_string());
                command
            }
            Runtime::Java => java::command(&self.built(function, variant)?, *memory, location),
            Runtime::Worker | Runtime::Command | Runtime::Rust | Runtime::Service => {
                let program = location.options.first().cloned().unwrap_or_default();
                let mut command = Command::new(if program.contains('/') {
                    self.folder.join(program)
                } else {
                    program.into()
                });
                command.args(location.options.iter().skip(1));
                command
            }
            Runtime::Python => {
                let mut command = Command::new(self.python.get().cloned().unwrap_or_else(python));
                // Otherwise the order of a set of strings differs from one worker to the next.
                command.env("PYTHONHASHSEED", env::var_os("PYTHONHASHSEED").unwrap_or_else(|| "0".into()));
                command.args(["-c", PYTHON_WORKER]);
                command
            }
            Runtime::Node => {
                let mut command = Command::new(setting("MUMT_NODE").unwrap_or_else(|| "node".into()));
                command.args(["-e", &format!("(() => {{{NODE_WORKER}}})()")]);
                command
            }
        };
        // The worker runs in the spec's folder, but these were written for the user's.
        for name in ["PATH", "PYTHONPATH", "NODE_PATH"] {
            command.envs(absolute_search_path(name).map(|paths| (name, paths)));
        }
        command.current_dir(&self.folder);
        Ok(command)
    }

    /// The code that teaches a worker a request which few runs make. A zero stands between two files.
    pub fn extension(runtime: Runtime, request: &str) -> &'static str {
        match (runtime, request) {
            (Runtime::Python, "confine") => include_str!("../../workers/confinement.py"),
            (Runtime::Node, "confine") => include_str!("../../workers/confinement.js"),
            (Runtime::Python, "convert") => concat!(
                include_str!("../../workers/hints.py"),
                "\0",
                include_str!("../../workers/conversion.py")
            ),
            (Runtime::Python, "signatures") => concat!(
                include_str!("../../workers/hints.py"),
                "\0",
                include_str!("../../workers/signatures.py")
            ),
            (Runtime::Node, "signatures") => include_str!("../../workers/signatures.js"),
            (Runtime::Python, "vary") => include_str!("../../workers/variants.py"),
            (Runtime::Node, "vary") => include_str!("../../workers/variants.js"),
            _ => "",
        }
    }

    pub fn advice(runtime: Runtime) -> &'static str {
        match runtime {
            Runtime::Python => "install Python 3, or set MUMT_PYTHON to the interpreter",
            Runtime::Node => "install Node.js, or set MUMT_NODE to the program",
            Runtime::Java => java::ADVICE,
            _ => "a program is looked for on PATH, or from the spec's folder if its name has a `/`",
        }
    }
}

/// The interpreter that `MUMT_PYTHON` names, or the active environment's.
pub fn python() -> PathBuf {
    let active = || env::var_os("VIRTUAL_ENV").map(|home| Path::new(&home).join("bin/python"));
    setting("MUMT_PYTHON")
        .or_else(|| active().filter(|python| python.exists()))
        .unwrap_or_else(|| "python3".into())
}

/// A program named by an environment variable.
fn setting(name: &str) -> Option<PathBuf> {
    let program = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    if program.components().count() > 1 { path::absolute(program).ok() } else { Some(program) }
}

fn absolute_search_path(name: &str) -> Option<OsString> {
    let paths = env::var_os(name).filter(|paths| !paths.is_empty())?;
    env::join_paths(
        env::split_paths(&paths).filter_map(|entry| path::absolute(Path::new(".").join(entry)).ok()),
    )
    .ok()
}
