//! All that is learnt of one function.

use std::collections::HashSet;

use super::candidate::Candidate;
use super::oddity::Oddity;
use super::result::Suspicion;
use super::weigh::Fate;
use crate::engine::Exploration;
use crate::lang::FunctionId;
use crate::spec::RelationTree;

#[derive(Default)]
pub struct Findings {
    pub function: FunctionId,
    /// What holds, with the groups that it held in.
    pub held: Vec<(Candidate, u64)>,
    pub composed: Vec<(Candidate, u64)>,
    /// Suspects and questions.
    pub doubts: Vec<(Candidate, Suspicion)>,
    /// Questions for which the report has no room.
    pub unshown: usize,
    /// Those that have been weighed.
    pub oddities: HashSet<Oddity>,
    pub notes: Vec<String>,
    pub exploration: Option<Exploration>,
    pub calls: u64,
    pub fates: Vec<(RelationTree, Fate)>,
}

impl Findings {
    pub fn holding(&self) -> impl Iterator<Item = &Candidate> {
        self.held.iter().map(|(candidate, _)| candidate)
    }

    pub fn suspects(&self) -> impl Iterator<Item = &Candidate> {
        self.doubts.iter().filter(|(_, suspicion)| !suspicion.is_question).map(|(candidate, _)| candidate)
    }
}
