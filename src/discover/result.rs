//! What discovery found, as plain data for the reports.

use std::path::PathBuf;

use crate::explain::{Counterexample, Scatter, Zone};
use crate::lang::rewrite::unused_name;
use crate::spec::{RelationText, Spec};

#[derive(Clone, Debug, Default)]
pub struct Discovery {
    pub path: PathBuf,
    /// The best first.
    pub relations: Vec<Found>,
    pub questions: Vec<Found>,
    /// Relations that hold, and are worth showing only if they kill further mutants.
    pub spare: Vec<Found>,
    /// Questions past the few that each function gets.
    pub unshown: usize,
    /// For `--explain`: each candidate, and what became of it.
    pub fates: Vec<(String, String)>,
    /// A function's name, and what the user should know about it.
    pub notes: Vec<(String, String)>,
    pub functions: Vec<crate::engine::Exploration>,
    pub calls: u64,
    /// Relations that were found again, and are already in the spec or were rejected.
    pub known: usize,
    /// The mutation score of these relations and the spec's, if it was measured.
    pub score: Option<f64>,
}

impl Discovery {
    /// `wanted`, numbered if the spec or a relation found so far has that name.
    pub fn free_name(&self, spec: &Spec, wanted: &str) -> String {
        unused_name(wanted, |name: &str| {
            spec.relations.iter().any(|it| it.name() == name)
                || self.relations.iter().chain(&self.questions).any(|it| it.text.name == name)
        })
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub function: String,
    pub operator: String,
    /// The other function that it calls.
    pub partner: Option<String>,
    pub text: RelationText,
    /// The fresh groups that it held in.
    pub groups: u64,
    pub suspicion: Option<Suspicion>,
    pub kills: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Suspicion {
    /// The share of groups that fail; zero if too few do to be counted.
    pub failing: f64,
    /// It is odd, but nothing says that the relation was meant.
    pub is_question: bool,
    pub reason: String,
    /// For ranking.
    pub likelihood: f64,
    pub counterexample: Counterexample,
    /// Failures that may have other causes.
    pub others: Vec<Counterexample>,
    /// The file and the first line of the function.
    pub place: Option<(PathBuf, usize)>,
    pub message: Option<String>,
    pub zone: Option<Zone>,
    pub scatter: Option<Scatter>,
}
