//! What a check found, as plain data for the reports.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::condition::Accuracy;
use super::scatter::Scatter;
use super::shard::Part;
use crate::lang::Value;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpecReport {
    pub path: PathBuf,
    pub relations: Vec<RelationReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub scatter: Option<Scatter>,
    /// In a shard, what merging needs.
    pub part: Option<Part>,
    /// Its failure is one to save and to replay.
    pub is_savable: bool,
    /// Why the spec expects it to fail.
    pub xfail: Option<String>,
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

impl RelationReport {
    /// Whether it failed as its `xfail` says. One that tested nothing did not.
    pub fn is_known_failure(&self) -> bool {
        self.xfail.is_some() && !matches!(self.status, Status::Holds | Status::Untested)
    }

    /// The suspicious lines that are worth a reader's look.
    pub fn likeliest_lines(&self) -> impl Iterator<Item = &SuspiciousLine> {
        self.lines.iter().take(3).filter(|it| it.score * 2.0 > self.lines[0].score)
    }

    pub fn is_finding(&self) -> bool {
        self.status != Status::Holds && !self.is_known_failure()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    pub vars: Vec<(String, Value)>,
    pub calls: Vec<CallReport>,
    /// The sides of the failed comparison that are more than a call or a variable: text and value.
    pub sides: Vec<(String, Value)>,
    /// The shell commands that repeat its calls to services, any `reset` first.
    pub commands: Vec<String>,
    /// Both sides of the failed comparison: text and value.
    pub compared: Option<[(String, Value); 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallReport {
    pub function: String,
    pub args: Vec<Value>,
    pub result: Result<Value, String>,
    /// The other answer, if the call gave another when it was repeated.
    pub repeated: Option<Result<Value, String>>,
}

/// When a relation fails, and how well that held on fresh groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrongCall {
    pub function: String,
    pub args: Vec<Value>,
    pub zone: Option<Zone>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuspiciousLine {
    /// From the spec's folder, unless it shares only `/` with that.
    pub file: String,
    pub line: usize,
    pub text: String,
    pub score: f64,
    /// The line is a branch, and what is suspect is that nothing happens when it is not taken.
    pub is_missing_path: bool,
}
