//! How a language's worker is built, started and spoken to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::build::LoadError;
use super::signature::Signatures;
use crate::spec::{Function, Location, Runtime};

/// Some of a worker's modules, as [`Launch::modules`] has them. Paths start from the repository's root.
macro_rules! modules {
    ($folder:literal, $extension:literal: $($name:literal),* $(,)?) => {
        concat!($($folder, $name, $extension, "\0", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, $name, $extension)), "\0"),*)
    };
}
pub(super) use modules;

pub struct Launch {
    /// What to do if its program is missing.
    pub advice: &'static str,
    /// For a language that is compiled: gives the paths that `command` needs.
    pub build: Option<Build>,
    /// For a worker that runs from a file, its name and its text. `command` gets the path as if it had been built.
    pub script: Option<(&'static str, &'static str)>,
    pub command: fn(&Start<'_>) -> Command,
    pub encoding: Encoding,
    /// For a worker that is sent its modules in its first frame: each one's path and text, each followed by a zero.
    /// Such a worker can also confine itself, and run in a debugger.
    pub modules: &'static [&'static str],
    /// The variable that lists the folders in which its programs look for modules.
    pub search_path: Option<&'static str>,
    /// Whether the worker can put a [`Swap`] in its place.
    pub can_swap: bool,
    /// Whether the worker can answer through a fork of itself.
    pub can_fork: bool,
    /// Whether the worker can forget the code and load it anew, and so stand for a fresh process.
    pub can_renew: bool,
    /// Whether a worker that runs the first variant can go on to the second. `None` is the code as it is.
    pub can_switch: fn(Option<&Variant>, &Variant) -> bool,
    pub imports: Imports,
    /// Whether the worker can tell what calls reach, and which files it has loaded.
    pub can_cover: bool,
    /// Only a process that was started for it can tell what calls reach, and it is slower.
    pub covers_from_start: bool,
    /// For a worker that finds a method by them: the class's full name, and the kinds of the function's parameters.
    pub class: fn(&Path, &Location) -> Option<String>,
    pub kinds: fn(&Function) -> Vec<String>,
    /// For a language whose signatures are read with no worker.
    pub signatures: Option<ReadSignatures>,
}

pub type Build = fn(&Path, &[Entry<'_>], Option<&Variant>) -> Result<Vec<PathBuf>, LoadError>;
pub type ReadSignatures = fn(&Path, &Location) -> Result<Signatures, LoadError>;

/// One function that a process runs.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub id: usize,
    pub location: &'a Location,
    /// `None` for a reset.
    pub function: Option<&'a Function>,
}

pub struct Start<'a> {
    pub folder: &'a Path,
    pub function: &'a Function,
    pub built: &'a [PathBuf],
    pub variant: Option<&'a Variant>,
    /// As an earlier worker reported it. This skips a version manager's slow shim.
    pub interpreter: Option<&'a Path>,
    /// The worker will be asked what its calls reach.
    pub covers: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// Frames of JSON, and of binary columns for numbers.
    Json,
    /// As `Json`, with other plain arguments as a Python pickle.
    Pickled,
    /// Frames of tagged bytes.
    Packed,
    /// As `Packed`, with each argument a number, a string or a flat array.
    Flat,
    /// Lines of JSON on stdin and stdout, which any language can do.
    Lines,
}

/// Which code may share a process.
#[derive(Clone, Copy)]
pub enum Imports {
    /// Modules are known by their paths, so any may.
    Paths,
    /// Modules are known by names, which start from a folder. With `prefers_one`, since a process is slow to start,
    /// folders share one unless they have a name in common. `root` gives a file's folder, and `names` what that has.
    Names { root: fn(&Path) -> PathBuf, names: fn(&Path) -> BTreeSet<PathBuf>, prefers_one: bool },
    /// Each file is a program of its own.
    OneFile,
}

/// Other text for one source file: a mutant, or the source with tracing put in.
#[derive(Clone, Debug)]
pub struct Variant {
    pub runtime: Runtime,
    /// The file's real path. The file itself is never written.
    pub path: PathBuf,
    pub text: Arc<str>,
    /// Which of the mutants compiled into `text` is on; 0 for none.
    pub switch: usize,
    pub traces: bool,
    /// It is enough to tell one line of each routine that is entered, which may be much quicker.
    pub is_coarse: bool,
    /// The code keeps state that one mutant could leave for the next.
    pub needs_restart: bool,
}

/// One function's text in a mutant, which a worker may put in its place with no new import.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Swap {
    #[serde(skip)]
    pub path: PathBuf,
    pub name: String,
    pub class: Option<String>,
    /// Of its first decorator, and of its own head.
    pub first_line: usize,
    pub line: usize,
    pub text: String,
    /// The seconds of processor time after which a call is stopped.
    pub patience: f64,
}

impl Launch {
    /// The user's own worker, and the defaults of the others.
    pub const PLAIN: Self = Self {
        advice: "a program is looked for on PATH, or from the spec's folder if its name has a `/`",
        build: None,
        script: None,
        command: own_worker,
        encoding: Encoding::Lines,
        modules: &[],
        search_path: None,
        can_swap: false,
        can_fork: false,
        can_renew: false,
        can_switch: |_, _| false,
        imports: Imports::Paths,
        can_cover: false,
        covers_from_start: false,
        class: |_, _| None,
        kinds: |_| Vec::new(),
        signatures: None,
    };

    pub fn has_modules(&self) -> bool {
        !self.modules.is_empty()
    }
}

fn own_worker(start: &Start<'_>) -> Command {
    let words = &start.function.location.options;
    let program = words.first().cloned().unwrap_or_default();
    let mut command =
        Command::new(if program.contains('/') { start.folder.join(program) } else { program.into() });
    command.args(words.iter().skip(1));
    command
}

/// A program named by an environment variable.
pub fn setting(name: &str) -> Option<PathBuf> {
    let program = PathBuf::from(std::env::var_os(name).filter(|value| !value.is_empty())?);
    if program.components().count() > 1 { std::path::absolute(program).ok() } else { Some(program) }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::{Path, PathBuf};

    use crate::spec::Runtime;

    fn files_below(path: &Path) -> Vec<PathBuf> {
        let Ok(entries) = path.read_dir() else { return vec![path.into()] };
        entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect()
    }

    #[test]
    fn a_worker_is_sent_every_module_of_its_package() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        for (runtime, folder) in [(Runtime::Python, "workers/python"), (Runtime::Node, "workers/node")] {
            let modules = crate::languages::launch(runtime).modules.concat();
            let sent: BTreeSet<PathBuf> =
                modules.split('\0').step_by(2).map(|path| root.join(path)).collect();
            let language = crate::languages::of(runtime).unwrap();
            for file in files_below(&root.join(folder)).into_iter().filter(|file| language.is_source(file)) {
                let is_module = !["boot", "__init__"].iter().any(|name| file.file_stem().unwrap() == *name);
                assert_eq!(sent.contains(&file), is_module, "{file:?}");
            }
        }
    }
}
