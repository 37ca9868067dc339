//! All that mumt needs to know of a language. Each has one module that fills this in.

use std::path::Path;
use std::process::Command;

pub use super::launch::{Encoding, Entry, Imports, Launch, Start, Variant};
use super::snippet::Dialect;
use crate::spec::Runtime;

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

pub type Recorder = fn(&Path, &mut Command) -> std::io::Result<()>;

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

impl Language {
    pub fn is_source(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().extension().is_some_and(|own| self.extensions.iter().any(|extension| own == *extension))
    }
}
