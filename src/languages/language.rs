//! All that mumt needs to know of a language. Each has one module that fills this in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::load_error::LoadError;
use super::signature::Signatures;
use super::snippet::Dialect;
use crate::spec::{Function, Location, Runtime};

pub struct Language {
    pub runtime: Runtime,
    /// Of its source files.
    pub extensions: &'static [&'static str],
    /// Whether a file that is not source, by this name, is its kind of library.
    pub is_library: fn(&str) -> bool,
    pub launch: Launch,
    pub syntax: Syntax,
    /// For a language that has objects.
    pub dialect: Option<Dialect>,
    /// The file of `mumt expr`'s operations, and its text.
    pub math: (&'static str, &'static str),
    /// Where an operation is, if it is not in that file.
    pub math_location: fn(&str) -> Option<String>,
    /// Whether a call can leave one optional parameter out and give a later one.
    pub has_keywords: bool,
    /// Writes into a folder the script that records the calls of a test run, and makes a command run it.
    pub recorder: Option<Recorder>,
}

/// How a worker is built, started and spoken to.
pub struct Launch {
    /// What to do if its program is missing.
    pub advice: &'static str,
    /// For a language that is compiled: gives the paths that `command` needs.
    pub build: Option<Build>,
    /// For a worker that runs from a file, its name and its text. `command` gets the path as if it had been built.
    pub script: Option<(&'static str, &'static str)>,
    pub command: fn(&Start<'_>) -> Command,
    pub encoding: Encoding,
    /// The code that teaches a worker what few runs need. A zero stands between two files.
    pub code: fn(Extension) -> &'static str,
    /// Whether a worker that runs the first variant can go on to the second. `None` is the code as it is.
    pub can_switch: fn(Option<&Variant>, &Variant) -> bool,
    pub imports: Imports,
    /// Only a process that was started for it can tell what calls reach, and it is slower.
    pub covers_from_start: bool,
    /// For a worker that finds a method by them: the class's full name, and the kinds of the function's parameters.
    pub class: fn(&Path, &Location) -> Option<String>,
    pub kinds: fn(&Function) -> Vec<String>,
    /// For a language whose signatures are read with no worker.
    pub signatures: Option<ReadSignatures>,
}

pub type Recorder = fn(&Path, &mut Command) -> std::io::Result<()>;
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

#[derive(Clone, Copy, PartialEq)]
pub enum Extension {
    Confinement,
    Conversion,
    Coverage,
    Objects,
    Signatures,
    Swaps,
    Variants,
}

/// Which code may share a process.
#[derive(Clone, Copy, PartialEq)]
pub enum Imports {
    /// Modules are known by their paths, so any may.
    Paths,
    /// Modules are known by names, which start from a folder. With `prefers_one`, since a process is slow to start,
    /// folders share one unless they have a name in common.
    Names { package_marker: Option<&'static str>, prefers_one: bool },
    /// Each file is a program of its own.
    OneFile,
}

/// What tracing and mutation need to read and to write the language.
pub struct Syntax {
    #[cfg(feature = "cli")]
    pub grammar: fn(&Path) -> tree_sitter::Language,
    /// False, and true.
    pub truths: [&'static str; 2],
    pub not: &'static str,
    pub empty_statement: &'static str,
    /// A statement that always fails.
    pub failure: &'static str,
    pub shifts: &'static [&'static str],
    /// Whether it has `++` and `--`.
    pub has_increments: bool,
    /// Whether `in` has an opposite, `not in`.
    pub has_not_in: bool,
    /// Whether each variable is declared with its type.
    pub is_typed: bool,
    /// How the names of the methods start that a class's name alone may call.
    pub implicit_methods: Option<&'static str>,
    /// What is called before each statement to trace it. `None` if the worker reports lines by itself.
    pub marker: Option<Hook>,
    /// The variable that says which mutant is on, if they are compiled together.
    pub switch: Option<Hook>,
    /// Whether a function must be declared before it is called.
    pub needs_prototypes: bool,
}

/// A name that the worker defines, and the lines that a file needs in order to use it.
#[derive(Clone, Copy)]
pub struct Hook {
    pub name: &'static str,
    pub prelude: &'static str,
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
        code: |_| "",
        can_switch: |_, _| false,
        imports: Imports::Paths,
        covers_from_start: false,
        class: |_, _| None,
        kinds: |_| Vec::new(),
        signatures: None,
    };
}

fn own_worker(start: &Start<'_>) -> Command {
    let words = &start.function.location.options;
    let program = words.first().cloned().unwrap_or_default();
    let mut command =
        Command::new(if program.contains('/') { start.folder.join(program) } else { program.into() });
    command.args(words.iter().skip(1));
    command
}

impl Language {
    pub fn is_source(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().extension().is_some_and(|own| self.extensions.iter().any(|extension| own == *extension))
    }
}

/// A program named by an environment variable.
pub fn setting(name: &str) -> Option<PathBuf> {
    let program = PathBuf::from(std::env::var_os(name).filter(|value| !value.is_empty())?);
    if program.components().count() > 1 { std::path::absolute(program).ok() } else { Some(program) }
}
