//! How a language's tests are taken apart, so that one call of theirs can be run with no test runner.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

/// Stands for a line break within a text, which no indentation may follow.
pub const QUOTED_BREAK: char = '\u{1}';

pub struct Testing {
    /// Each name that an import binds, with a statement that binds it alone. `*` stands for any name.
    pub imports: fn(Node<'_>, &str) -> Vec<(String, String)>,
    /// The modules that some code imports, each by the first part of its name. One that is found by its path is `.`.
    pub modules: fn(&str) -> Vec<&str>,
    /// For a source file: the folder in which its package is found, and the name by which it is imported.
    pub package: fn(&Path) -> Option<(PathBuf, String)>,
    /// The tables whose rows a test function is called with.
    pub tables: for<'t> fn(Node<'t>, &str) -> Vec<Table<'t>>,
    /// What a node puts in force for the code within it, such as a frozen clock.
    pub contexts: for<'t> fn(Node<'t>) -> Vec<Node<'t>>,
    /// The statement that gives a target its value, and the expression for one item of a collection.
    pub bind: fn(&str, &str) -> String,
    pub item: fn(&str, usize) -> String,
    /// The names of what runs before each test.
    pub setups: &'static [&'static str],
    /// The parameter that those keep their objects in, and a statement that makes a blank one.
    pub receiver: Option<(&'static str, &'static str)>,
    /// Whether a name belongs to a test runner.
    pub is_runners: fn(&str) -> bool,
    /// The checks that are given an error, a function, and then its arguments.
    pub error_checks: &'static [&'static str],
    /// A script, as a person would run it.
    pub written: fn(&Script) -> String,
    /// The extension and the text of a module whose `replay(n)` runs the script of that number.
    pub host: fn(&Host<'_>) -> (String, String),
}

pub struct Table<'t> {
    pub rows: Node<'t>,
    /// What a row is assigned to; and what a row that is a list is.
    pub target: String,
    pub target_of_list: String,
}

/// One expression of a test, with the statements that it needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Script {
    pub steps: Vec<ScriptStep>,
    pub expression: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ScriptStep {
    /// What follows stands in an inner scope.
    Scope,
    Statement(String),
    Context(String),
}

impl ScriptStep {
    pub fn text(&self) -> &str {
        match self {
            Self::Statement(code) | Self::Context(code) => code,
            Self::Scope => "",
        }
    }
}

pub struct Host<'a> {
    pub scripts: &'a [&'a Script],
    /// The file of tests, and whether it has statements of import.
    pub test: &'a Path,
    pub has_imports: bool,
    /// The folders in which the project's packages are found.
    pub roots: &'a [PathBuf],
}
