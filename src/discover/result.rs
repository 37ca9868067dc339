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
                || self.relations.iter().any(|it| it.text.name == name)
        })
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub function: String,
    pub operator: String,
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
    pub counterexample: Counterexample,
    pub message: Option<String>,
    pub zone: Option<Zone>,
    pub scatter: Option<Scatter>,
}
