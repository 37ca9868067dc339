//! What a check found, as plain data for the reports.

use std::path::PathBuf;
use std::time::Duration;

use super::condition::Accuracy;
use crate::lang::Value;

#[derive(Clone, Debug)]
pub struct SpecReport {
    pub path: PathBuf,
    pub relations: Vec<RelationReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Holds,
    Violated,
    Error,
    Flaky,
    Untested,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Violated, Self::Error, Self::Flaky, Self::Untested, Self::Holds];

    pub fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Violated => "violated",
            Self::Error => "error",
            Self::Flaky => "flaky",
            Self::Untested => "untested",
        }
    }
}

#[derive(Clone, Debug)]
pub struct RelationReport {
    pub name: String,
    pub holds: String,
    pub when: Option<String>,
    pub line: usize,
    pub status: Status,
    pub groups: u64,
    pub discarded: u64,
    pub rounding: u64,
    pub pass_rate: Option<PassRate>,
    pub counterexample: Option<Counterexample>,
    /// The inner `None`: it was looked for, and there is no simple one.
    pub zone: Option<Option<Zone>>,
    pub wrong_call: Option<WrongCall>,
    /// The likeliest first.
    pub lines: Vec<SuspiciousLine>,
    /// The same for the relations of a spec that fail for one cause.
    pub cause: Option<usize>,
    /// Why the status is what it is, or why fewer groups were judged than asked for.
    pub message: Option<String>,
    /// A saved failure failed again, so no new groups were drawn.
    pub replayed: bool,
    /// Trouble that is mumt's own, such as a store that cannot be written.
    pub warnings: Vec<String>,
    pub time: Duration,
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub vars: Vec<(String, Value)>,
    pub calls: Vec<CallReport>,
    /// The sides of the failed comparison that are more than a call or a variable: text and value.
    pub sides: Vec<(String, Value)>,
}

#[derive(Clone, Debug)]
pub struct CallReport {
    pub function: String,
    pub args: Vec<Value>,
    pub result: Result<Value, String>,
    /// The other answer, if the call gave another when it was repeated.
    pub repeated: Option<Result<Value, String>>,
}

/// When a relation fails, and how well that held on fresh groups.
#[derive(Clone, Debug)]
pub struct Zone {
    pub condition: String,
    /// It turns on signs, ties, residues and single values alone.
    pub is_accidental: bool,
    /// On groups as they come.
    pub accuracy: Accuracy,
    /// The same, or on groups sought out for meeting the condition if few of those did.
    pub sought: Accuracy,
}

/// The share of groups that held, and the confidence interval around it.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct PassRate {
    pub observed: f64,
    pub low: f64,
    pub high: f64,
}

/// One group, for export. Its results and its verdict are there if it was run.
pub struct Case {
    pub vars: Vec<(String, Value)>,
    pub calls: Vec<(String, Vec<Value>, Option<CallResult>)>,
    pub verdict: Option<&'static str>,
}

pub type CallResult = Result<Value, String>;

/// The call in a counterexample that is likely the wrong one, and the arguments for which such calls are.
#[derive(Clone, Debug)]
pub struct WrongCall {
    pub function: String,
    pub args: Vec<Value>,
    pub zone: Option<Zone>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct SuspiciousLine {
    /// Relative to the spec, if it is below it.
    pub file: String,
    pub line: usize,
    pub text: String,
    pub score: f64,
    /// The line is a branch, and what is suspect is that nothing happens when it is not taken.
    pub is_missing_path: bool,
}
