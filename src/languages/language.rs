//! All that mumt needs to know of a language. Each has one module that fills this in.

use std::path::Path;
use std::process::Command;

use super::framework::Framework;
use super::launch::Launch;
use super::snippet::Dialect;
use crate::lang::Value;
use crate::spec::Runtime;

pub struct Language {
    pub runtime: Runtime,
    pub name: &'static str,
    /// Of its source files.
    pub extensions: &'static [&'static str],
    /// Whether a file that is not source, by this name, is its kind of library.
    pub is_library: fn(&str) -> bool,
    pub launch: Launch,
    #[cfg(feature = "cli")]
    pub syntax: super::syntax::Syntax,
    /// For a language that has objects.
    pub dialect: Option<Dialect>,
    /// Whether this value arrives in its worker as one of the same kind, so that its methods can be called there.
    pub has_methods_of: fn(&Value) -> bool,
    /// Whether its worker can show a list or a record as a call has left it.
    pub shows_changed_lists: bool,
    /// Which of a call's arguments its worker can show as the call has left them, with the call's other effects.
    pub watches: Watched,
    /// What its failures can be written as tests for.
    pub framework: Option<&'static Framework>,
    pub debugger: Option<Debugger>,
    /// The file of `mumt expr`'s operations, and its text.
    pub math: Option<(&'static str, &'static str)>,
    /// Where an operation is, if it is not in that file.
    pub math_location: fn(&str) -> Option<String>,
    /// Whether a call can leave one optional parameter out and give a later one.
    pub has_keywords: bool,
    /// Writes into a folder the script that records the calls of a test run, and makes a command run it.
    pub recorder: Option<Recorder>,
    /// For a language whose documentation and source say more of inputs than its types do.
    #[cfg(feature = "cli")]
    pub reading: Option<&'static super::reading::Reading>,
    #[cfg(feature = "cli")]
    pub projects: Option<&'static super::projects::Projects>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Watched {
    Nothing,
    Collections,
    /// Bytes, text and numbers too, since the code may be given a reference to one.
    Everything,
}

pub type Recorder = fn(&Path, &mut Command) -> std::io::Result<()>;

#[derive(Clone, Copy, PartialEq)]
pub enum Debugger {
    Pdb,
    Inspector,
}

impl Language {
    pub fn is_compiled(&self) -> bool {
        self.launch.build.is_some()
    }

    pub fn is_source(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().extension().is_some_and(|own| self.extensions.iter().any(|extension| own == *extension))
    }
}
