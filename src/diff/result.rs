//! What a comparison found, as plain data for the reports.

use crate::lang::Value;
use crate::target::Body;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Differs,
    Removed,
    /// It was called, but too little to say that it is the same.
    Shallow,
    #[default]
    Skipped,
    Added,
    Same,
}

impl Standing {
    pub fn name(self) -> &'static str {
        ["differs", "removed", "shallow", "skipped", "added", "same"][self as usize]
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
    pub old: Side,
    pub new: Side,
    /// The inputs for which it happens, if a simple condition tells them.
    pub condition: Option<String>,
    /// The changed lines that this call runs.
    pub lines: Vec<ChangedLine>,
}

/// What one version did.
#[derive(Clone, Debug)]
pub struct Side {
    pub result: Result<Value, String>,
    /// The arguments that it left otherwise than the other version did, by parameter.
    pub after: Vec<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct ChangedLine {
    pub file: String,
    pub line: usize,
    pub text: String,
}

pub struct Comparisons {
    /// The old version, as the user named it.
    pub against: String,
    pub functions: Vec<Compared>,
    pub notes: Vec<String>,
}
