//! What a check found, as plain data for the reports.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::{Judge, Shard, Status, Tally};
use crate::explain::{Counterexample, Scatter, SuspiciousLine, WrongCall, Zone};
use crate::lang::Value;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpecReport {
    pub path: PathBuf,
    pub relations: Vec<RelationReport>,
    /// If all of its relations hold.
    #[serde(default)]
    pub unreached: Vec<super::unreached::Unreached>,
}

/// A further failure of a relation, which has another cause than its first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OtherFailure {
    pub status: Status,
    pub counterexample: Counterexample,
    pub message: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RelationReport {
    pub name: String,
    pub holds: String,
    pub when: Option<String>,
    #[serde(default)]
    pub lets: Vec<String>,
    pub line: usize,
    pub status: Status,
    pub groups: u64,
    pub discarded: u64,
    pub rounding: u64,
    pub pass_rate: Option<PassRate>,
    pub counterexample: Option<Counterexample>,
    #[serde(default)]
    pub others: Vec<OtherFailure>,
    /// The evidence for the relation.
    #[serde(default)]
    pub why: Option<String>,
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
    #[serde(default)]
    pub lines_were_sought: bool,
    /// The same for the relations of a spec that fail for one cause.
    pub cause: Option<usize>,
    /// Why the status is what it is, or why fewer groups were judged than asked for.
    pub message: Option<String>,
    /// A saved failure failed again, so no new groups were drawn.
    pub replayed: bool,
    /// The `--groups` with which the same seed comes to the same verdict, however fast the machine is.
    #[serde(default)]
    pub groups_to_replay: Option<u64>,
    /// Trouble that is mumt's own, such as a store that cannot be written.
    pub warnings: Vec<String>,
    pub time: Duration,
    /// What the clock ended early, so that another run may go further.
    #[serde(default)]
    pub cut_short: BTreeSet<Phase>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    RareInputs,
    Search,
    Shrinking,
    Explaining,
}

impl RelationReport {
    /// Whether it failed as its `xfail` says. One that tested nothing did not.
    pub fn is_known_failure(&self) -> bool {
        self.xfail.is_some() && !matches!(self.status, Status::Holds | Status::Untested)
    }

    /// The suspicious lines that are worth a reader's look.
    pub fn likeliest_lines(&self) -> impl Iterator<Item = &SuspiciousLine> {
        self.lines.iter().take(3).filter(|line| line.score * 2.0 > self.lines[0].score)
    }

    /// What the clock ended early, where the message does not say so.
    pub fn remarks_on_time(&self) -> impl Iterator<Item = &'static str> {
        self.cut_short.iter().filter_map(|phase| match phase {
            Phase::RareInputs if self.status == Status::Holds && !self.cut_short.contains(&Phase::Search) => {
                Some("time ran out while looking for rare inputs, so some may not have been tried")
            }
            Phase::Search if self.counterexample.is_some() => {
                Some("time ran out before the search for a violation had ended")
            }
            Phase::Explaining => Some("time ran out while explaining, so another run may say more"),
            _ => None,
        })
    }

    /// Why there is no line to look at, where one was sought.
    pub fn lack_of_lines(&self) -> Option<&'static str> {
        let lack = match self.cut_short.contains(&Phase::Explaining) {
            true => "time ran out before a line stood out",
            false => "no line goes with the failures more than the others do",
        };
        (self.lines_were_sought && self.lines.is_empty() && self.status == Status::Violated).then_some(lack)
    }

    pub fn is_finding(&self) -> bool {
        self.status != Status::Holds && !self.is_known_failure()
    }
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
    pub has_failed: bool,
}

pub type CallResult = Result<Value, String>;

/// What one shard saw of one relation, beyond its report.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    /// The groups asked of all shards together.
    pub goal: u64,
    /// The rank of its next attempt, of those that made calls and judged nothing, and of its failure.
    pub reached: u64,
    pub wasted: Vec<u64>,
    pub failed_at: Option<u64>,
    /// A failure that its report does not show and one run might: an error before its violation, or a violation
    /// that leaves its own pass rate high enough.
    pub earlier: Option<Box<RelationReport>>,
    /// The ranks that count for its `min_pass_rate`.
    pub passed: Vec<u64>,
    pub violated: Vec<u64>,
    /// By a service.
    pub refused: u64,
    /// Groups with state that could not be read.
    #[serde(default)]
    pub unjudged: u64,
    pub min_pass_rate: Option<f64>,
    /// It held until time ended its search.
    #[serde(default)]
    pub held_so_far: Option<HeldSoFar>,
}

/// What a shard would have reported if its search had been complete. Only all shards together can have too few groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldSoFar {
    pub message: Option<String>,
}

impl Part {
    pub fn of(tally: &Tally, shard: Shard, goal: u64, judge: &Judge<'_>) -> Self {
        Self {
            goal,
            failed_at: tally.failed_at,
            unjudged: tally.unjudged(),
            passed: tally.passed_at.clone(),
            violated: tally.violated_at.clone(),
            reached: shard.rank(tally.groups + tally.wasted),
            wasted: tally.wasted_at.clone(),
            refused: if judge.plan.calls_a_service() { tally.refused } else { 0 },
            min_pass_rate: judge.plan.relation.text.min_pass_rate,
            ..Self::default()
        }
    }
}
