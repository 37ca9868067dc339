//! How each language's documentation, examples and source are read. What they say of inputs is decided in `init`.

mod code;
mod java;
mod javascript;
mod python;
mod rust;
mod syntax;

pub use code::Code;
pub use java::JAVA;
pub use javascript::JAVASCRIPT;
pub use python::PYTHON;
pub use rust::RUST;
pub use syntax::{File, Syntax};

use std::path::{Path, PathBuf};

use super::signature::Signatures;
use crate::lang::Value;

pub struct Reading {
    /// What a bare name may be, as in "a Python module".
    pub module_noun: &'static str,
    /// The file that stands for a folder, if that is a package.
    pub entry: fn(&Path) -> Option<PathBuf>,
    /// Whether a package of this name is installed, for a language where no worker is needed to tell.
    pub is_installed: fn(&str) -> bool,
    /// Adds what the language's own conventions say: declared and documented parameters, and documented errors.
    pub complete: fn(&mut Signatures),
    /// Any text gives a tree, since examples are often not valid code.
    pub example: fn(&str) -> Code,
    /// The tree of a function's source, as reflection gives it.
    pub function: fn(&str) -> Code,
    /// The names of the language after a fence in Markdown.
    pub fences: &'static [&'static str],
    /// A constant of the standard library, by its path.
    pub constant: fn(&[String]) -> Option<Value>,
    /// What a pure function of the standard library gives, by its path.
    pub computed: fn(&[String], &Arguments) -> Option<Value>,
    /// The methods that look for their first argument in a text or a table.
    pub searches: &'static [&'static str],
    /// Whether a call may leave out any argument.
    pub may_omit_arguments: bool,
    /// A compiler checks the types, so no example says better.
    pub has_sure_types: bool,
    /// The zones of a datetime that names none. An instant comes back in UTC, and must go in so too to be fed back.
    pub zones: &'static [&'static str],
}

impl Reading {
    /// For a language whose types say all that its conventions could.
    const PLAIN: Self = Self {
        module_noun: "",
        entry: |_| None,
        is_installed: |_| false,
        complete: |_| {},
        example: |_| Code::Other(Vec::new()),
        function: |_| Code::Other(Vec::new()),
        fences: &[],
        constant: |_| None,
        computed: |_, _| None,
        searches: &[],
        may_omit_arguments: false,
        has_sure_types: true,
        zones: &[],
    };
}

#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

/// A regular expression of this program's own, compiled when it is first used.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<::regex::Regex> =
            std::sync::LazyLock::new(|| ::regex::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
pub(crate) use regex;
