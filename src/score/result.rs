//! What scoring found, as plain data for the reports.

use std::path::PathBuf;

use crate::lang::Value;
use crate::target::Outcome;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Scoring {
    pub path: PathBuf,
    /// The most groups that a relation had.
    pub groups: usize,
    /// Those that passed on the unchanged code.
    pub relations: Vec<String>,
    /// The place of each among those that were given.
    #[serde(skip)]
    pub places: Vec<usize>,
    pub mutants: Vec<Mutant>,
    pub notes: Vec<String>,
    /// Each mutant was given up at its first kill, so nothing is known of single relations.
    #[serde(default)]
    pub stopped_at_first_kill: bool,
    /// How many mutants there are, if only a random part of them was judged.
    #[serde(default)]
    pub population: Option<usize>,
    /// Time ran out before all mutants were judged.
    #[serde(default)]
    pub is_cut_short: bool,
    /// With `--since`: the places of changed code that the score says nothing of.
    #[serde(default)]
    pub unscored: Vec<String>,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Mutant {
    /// It outlasts edits elsewhere in the file, so a spec can name it.
    pub id: String,
    pub operator: String,
    /// The file and the line; `None` for a fault put into outputs.
    pub place: Option<(String, usize)>,
    /// The changed lines, or what becomes of the output.
    pub before: String,
    pub after: String,
    pub status: Status,
    pub message: Option<String>,
    /// Its row of the kill matrix: a cell for each relation.
    pub cells: Vec<Cell>,
    pub difference: Option<Difference>,
    /// With `--since`: it is in the changed code itself, and not in code that uses it.
    #[serde(default)]
    pub is_changed_code: bool,
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Cell {
    /// The position of the first violated group.
    pub first: Option<usize>,
    pub violated: usize,
    /// The groups that run the changed code, if that is known.
    pub reached: Option<usize>,
}

/// A call on which the mutant and the original disagree.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Difference {
    pub function: String,
    pub args: Vec<Value>,
    pub original: Outcome,
    pub mutant: Outcome,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Status {
    Killed,
    Missed,
    Crashed,
    TimedOut,
    #[default]
    NoDifference,
    /// The user says so.
    Equivalent,
    Unviable,
    /// It refuses an input that the original accepts.
    Refused,
    /// No group runs it.
    Unreached,
    /// No difference was seen, but it was not compared in full.
    Undecided,
}

impl Status {
    pub const ALL: [Self; 10] = [
        Self::Killed,
        Self::Missed,
        Self::Refused,
        Self::Unreached,
        Self::Undecided,
        Self::Crashed,
        Self::TimedOut,
        Self::NoDifference,
        Self::Equivalent,
        Self::Unviable,
    ];

    pub fn name(self) -> &'static str {
        [
            "killed",
            "missed",
            "crashed",
            "timed_out",
            "no_difference",
            "equivalent",
            "unviable",
            "refused",
            "unreached",
            "undecided",
        ][self as usize]
    }
}

impl Mutant {
    pub fn is_caught(&self) -> bool {
        matches!(self.status, Status::Killed | Status::Refused)
    }

    /// Whether it counts against the score.
    pub fn is_uncaught(&self) -> bool {
        matches!(self.status, Status::Missed | Status::Unreached | Status::Undecided)
    }

    pub fn is_killed(&self) -> bool {
        self.cells.iter().any(|cell| cell.first.is_some())
    }

    pub fn is_killed_by(&self, relation: usize) -> bool {
        self.cells.get(relation).is_some_and(|cell| cell.first.is_some())
    }
}

impl Scoring {
    /// The source mutants, or the faults in outputs. The two are never counted together.
    pub fn of_kind(&self, in_source: bool) -> Vec<&Mutant> {
        self.mutants.iter().filter(|it| it.place.is_some() == in_source).collect()
    }

    /// The files that were mutated, each with its number of mutants.
    pub fn files(&self) -> indexmap::IndexMap<&str, usize> {
        let mut files = indexmap::IndexMap::new();
        self.mutants
            .iter()
            .filter_map(|it| it.place.as_ref())
            .for_each(|(file, _)| *files.entry(file.as_str()).or_default() += 1);
        files
    }

    /// The source mutants if there are any.
    pub fn leading(&self) -> Vec<&Mutant> {
        self.of_kind(self.mutants.iter().any(|it| it.place.is_some()))
    }
}
