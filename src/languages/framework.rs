//! What a test framework and its language must say, so that a failure can be written as a test.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use super::snippet::Calling;
use crate::lang::compare::Tolerance;
use crate::lang::rewrite::{identifier, unused_name};
use crate::lang::{Expr, Value};
use crate::spec::{Location, Relation, Runtime, Spec};

/// Code, or why it cannot be written.
pub type Code = Result<String, String>;

type Writer = fn(&Failed<'_>) -> Result<Body, String>;

pub struct Framework {
    pub runtime: Runtime,
    pub name: &'static str,
    /// For a language in which a relation's code depends on its types, so that the templates below cannot serve.
    pub typed: Option<Writer>,
    /// Its values have the methods, keywords and masks that a relation's have.
    pub has_same_values: bool,
    /// Each operation's spelling, with `$0`, `$1` and so on for its operands, and `$*` for all of them. A method's
    /// name starts with a dot.
    pub operations: &'static [(&'static str, &'static str)],
    /// Built-ins that are the language's own: a template, in which `$n` is the name, and the names.
    pub natives: &'static [(&'static str, &'static str)],
    /// Definitions with an empty line between them. The first word before a bracket names each.
    pub helpers: &'static str,
    /// A method's name, as the operation `x.method()` takes it.
    pub method_name: fn(&str) -> Code,
    /// A value without parts.
    pub scalar: fn(&Value, &mut Imports) -> Option<String>,
    pub call: fn(&Call<'_>, &mut Imports) -> Code,
    /// A record from its keys and values, as a last argument; or the keywords themselves.
    pub keywords: fn(&[(String, String)]) -> String,
    pub test: fn(&Test) -> String,
    /// From the file's name, its imports, its helpers and its tests.
    pub file: fn(&str, &Imports, &[&str], &[String]) -> String,
}

/// A call of the code under test.
pub struct Call<'a> {
    pub location: &'a Location,
    /// The spec's.
    pub folder: &'a Path,
    pub calling: Calling,
    /// The first argument is the object whose method it is.
    pub has_receiver: bool,
    pub is_in_lambda: bool,
    pub args: Vec<String>,
}

/// One group of a relation.
pub struct Failed<'a> {
    pub spec: &'a Spec,
    pub relation: &'a Relation,
    pub vars: &'a [Value],
    pub tolerance: Tolerance,
    /// The value of an expression that needs none of the code under test.
    pub fixed: &'a dyn Fn(&Expr) -> Option<Value>,
}

/// The statements that come first, the guard, and the claim.
pub type Body = (Vec<String>, Option<String>, String);

pub struct Test {
    pub name: String,
    /// The relation and its variables, for the reader.
    pub about: String,
    pub setup: Vec<String>,
    pub guard: Option<String>,
    pub claim: String,
    /// The errors by which the code may refuse the input.
    pub rejects: Vec<String>,
}

#[derive(Clone)]
pub struct Imports {
    /// Where the test file will be.
    folder: PathBuf,
    pub lines: IndexSet<String>,
    aliases: IndexMap<String, String>,
}

impl Imports {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, lines: IndexSet::new(), aliases: IndexMap::new() }
    }

    pub fn relative(&self, path: &Path) -> String {
        let path = path.canonicalize().unwrap_or(path.into());
        let relative = pathdiff::diff_paths(&path, &self.folder).unwrap_or(path);
        if relative.as_os_str().is_empty() { ".".into() } else { relative.display().to_string() }
    }

    /// The name under which `source` is imported. It cannot be a keyword's or a helper's.
    pub fn alias(&mut self, source: &str, container: &str) -> String {
        let stem = Path::new(container).file_stem().unwrap_or_default().to_string_lossy();
        let wanted = format!("{}_module", identifier(&stem));
        let fresh = unused_name(&wanted, |name| self.aliases.values().any(|alias| alias == name));
        self.aliases.entry(source.into()).or_insert(fresh).clone()
    }
}

impl Framework {
    pub fn spell(&self, operation: &str, operands: &[String]) -> Code {
        let own = self.operations.iter().find(|(name, _)| *name == operation).map(|(_, template)| *template);
        let native = || self.natives.iter().find(|(_, names)| names.split(' ').any(|name| name == operation));
        let lacking = || format!("`{operation}` on a result has no plain spelling in this language");
        // Operands may hold users' text, so the template is read once, and they are never searched.
        let mut pieces = own.or_else(|| Some(native()?.0)).ok_or_else(lacking)?.split('$');
        let (mut code, mut used) = (pieces.next().unwrap_or_default().to_string(), 0);
        for piece in pieces {
            let (mark, rest) = piece.split_at(1);
            let (text, reach) = match (mark, mark.parse::<usize>()) {
                ("n", _) => (operation.to_string(), 0),
                ("+", _) => (operands.get(1..).unwrap_or_default().join(", "), operands.len()),
                (_, Ok(at)) => (operands.get(at).ok_or_else(lacking)?.clone(), at + 1),
                _ => (operands.join(", "), operands.len()),
            };
            (code, used) = (code + &text + rest, used.max(reach));
        }
        if used < operands.len() { Err(lacking()) } else { Ok(code) }
    }

    /// The helpers that `code` calls, and those that they call.
    pub fn helpers_for(&self, code: &str) -> Vec<&'static str> {
        let all: Vec<&str> =
            self.helpers.split("\n\n").map(|helper| helper.trim_matches('\n')).skip(1).collect();
        let calls = |text: &str, helper: &str| {
            let head = helper
                .lines()
                .find(|line| !line.trim_start().starts_with(['/', '*', '@']))
                .unwrap_or_default();
            let name = head.split('(').next().unwrap_or_default().rsplit(' ').next().unwrap_or_default();
            let is_whole = |(at, _): (usize, &str)| {
                !text[..at].ends_with(|c: char| c.is_alphanumeric() || "._".contains(c))
                    || text[..at].ends_with("...")
            };
            head.contains('(') && text.match_indices(&format!("{name}(")).any(is_whole)
        };
        let mut needed: IndexSet<&str> = all.iter().copied().filter(|helper| calls(code, helper)).collect();
        let mut done = 0;
        while let Some(&caller) = needed.get_index(done) {
            needed.extend(all.iter().copied().filter(|helper| calls(caller, helper)));
            done += 1;
        }
        all.into_iter().filter(|helper| needed.contains(helper)).collect()
    }
}

/// A string that Python, JavaScript and Java all read as this text.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A block's lines between those that open and close it.
pub fn enclosed(head: &str, lines: &[String], indent: &str, tail: &[&str]) -> Vec<String> {
    let inner = lines.iter().map(|line| format!("{indent}{line}"));
    [head.into()].into_iter().chain(inner).chain(tail.iter().map(|line| line.to_string())).collect()
}

/// A dotted name that can stand in code as it is.
pub fn dotted(name: &str) -> Code {
    let is_word = |word: &str| {
        word.starts_with(|c: char| !c.is_numeric())
            && word.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    if name.split('.').all(is_word) {
        Ok(name.into())
    } else {
        Err(format!("`{name}` is not a name in this language"))
    }
}
