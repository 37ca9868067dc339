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
    pub mutants: Vec<Mutant>,
    pub notes: Vec<String>,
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
}

impl Status {
    pub const ALL: [Self; 7] = [
        Self::Killed,
        Self::Missed,
        Self::Crashed,
        Self::TimedOut,
        Self::NoDifference,
        Self::Equivalent,
        Self::Unviable,
    ];

    pub fn name(self) -> &'static str {
        ["killed", "missed", "crashed", "timed_out", "no_difference", "equivalent", "unviable"][self as usize]
    }
}

impl Mutant {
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

    /// The source mutants if there are any.
    pub fn leading(&self) -> Vec<&Mutant> {
        self.of_kind(self.mutants.iter().any(|it| it.place.is_some()))
    }
}
