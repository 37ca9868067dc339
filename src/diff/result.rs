//! What a comparison found, as plain data for the reports.

use std::path::{Path, PathBuf};

use super::changes::Id;
use crate::lang::Value;
use crate::target::{Body, Failure, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Differs,
    Removed,
    /// Its required parameters changed.
    Incompatible,
    /// It was called, but too little to say that it is the same.
    Shallow,
    #[default]
    Skipped,
    Added,
    /// The user has said that its change is meant.
    Accepted,
    Same,
}

impl Standing {
    pub fn name(self) -> &'static str {
        ["differs", "removed", "incompatible", "shallow", "skipped", "added", "accepted", "same"]
            [self as usize]
    }

    /// Whether today's callers would notice.
    pub fn is_finding(self) -> bool {
        matches!(self, Self::Differs | Self::Removed | Self::Incompatible)
    }

    pub fn needs_acceptance(self) -> bool {
        self.is_finding() || self == Self::Added
    }
}

#[derive(Clone, Debug, Default)]
pub struct Compared {
    pub name: String,
    pub standing: Standing,
    pub reason: String,
    /// The calls that were made in both versions.
    pub inputs: usize,
    /// The changed lines that never ran.
    pub unreached: Vec<Body>,
    /// It is shallow for want of the right inputs.
    pub(super) needs_other_inputs: bool,
    /// One for each cause.
    pub differences: Vec<Difference>,
    /// Of the old and the new code that it rests on, if that is known.
    pub digest: Option<u64>,
    /// Its own code is as it was.
    pub is_caller: bool,
    /// If it is shallow: its code and the changed code, by file, with `>>` before each line that never ran.
    pub excerpts: Vec<(PathBuf, String)>,
    /// The changed definitions that it may lead to, and those of them that its standing speaks for.
    pub(super) near: Vec<Id>,
    pub(super) vouched: Vec<Id>,
    /// Only names led from it to a change, and no call ran one.
    pub(super) has_passed_by: bool,
    /// All its own lines ran.
    pub(super) is_explored: bool,
    pub(super) has_example_from_tests: bool,
}

impl Compared {
    pub fn skipped(name: &str, reason: impl Into<String>) -> Self {
        Self::plain(name, Standing::Skipped, reason)
    }

    pub fn plain(name: &str, standing: Standing, reason: impl Into<String>) -> Self {
        Self { name: name.into(), standing, reason: reason.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Difference {
    /// The function, as the spec names it.
    pub function: String,
    pub args: Vec<Value>,
    /// The arguments of the calls that must come before it, in one process.
    pub earlier: Vec<Vec<Value>>,
    pub old: Side,
    pub new: Side,
    /// The inputs for which it happens, if a simple condition tells them.
    pub condition: Option<Condition>,
    /// The changed lines that this call runs.
    pub lines: Vec<ChangedLine>,
    /// The call, if it is a test's own. It then has no `args`.
    pub test: Option<Replayed>,
    /// The time zone that it needs.
    pub zone: Option<&'static str>,
}

impl Difference {
    pub fn new(function: String, args: Vec<Value>, [new, old]: [Side; 2]) -> Self {
        let (earlier, lines) = (Vec::new(), Vec::new());
        Self { function, args, earlier, old, new, condition: None, lines, test: None, zone: None }
    }
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub text: String,
    /// Of fresh inputs that meet it.
    pub differing: u64,
    pub tried: u64,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Replayed {
    pub file: String,
    pub line: usize,
    /// Its last expression gives the result.
    pub script: String,
}

/// What one version did.
#[derive(Clone, Debug)]
pub struct Side {
    pub result: Result<Value, String>,
    /// The arguments that it left otherwise than the other version did, by parameter.
    pub after: Vec<(String, Value)>,
    /// What else it did otherwise, such as `printed`.
    pub effects: Vec<(String, Value)>,
}

impl Side {
    pub fn of(outcome: &Outcome) -> Self {
        let shown = |failure: &Failure| Failure { place: None, ..failure.clone() }.to_string();
        Self { result: outcome.result().cloned().map_err(shown), after: Vec::new(), effects: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct ChangedLine {
    pub file: String,
    pub line: usize,
    /// Empty where lines were only removed.
    pub text: String,
    /// What stood in its place.
    pub was: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileStatus {
    Uncompared,
    Compared,
    /// Its change cannot alter what the code does.
    Inert,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct FileReport {
    pub path: String,
    pub status: FileStatus,
    pub reason: String,
}

impl FileReport {
    pub fn new(path: &Path, status: FileStatus, reason: impl Into<String>) -> Self {
        Self { path: shown(path), status, reason: reason.into() }
    }
}

/// As the command line would name it.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default();
    pathdiff::diff_paths(path, here).unwrap_or(path.into()).display().to_string()
}

#[derive(Default)]
pub struct Comparisons {
    /// The old version, as the user named it.
    pub against: String,
    pub functions: Vec<Compared>,
    /// With no target, every file that changed.
    pub files: Vec<FileReport>,
    pub notes: Vec<String>,
    /// The current folder, from the repository's root.
    pub folder: PathBuf,
}
