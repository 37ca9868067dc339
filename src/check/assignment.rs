//! The groups that fall to one shard's check.

use std::collections::HashMap;

use super::result::RelationReport;
use crate::engine::{Shard, Status};
use crate::spec::{Function, Relation};

/// The groups that fall to a check: all, unless it has a shard.
#[derive(Default)]
pub struct Assignment {
    shard: Option<Shard>,
    /// By relation, the rank from which another shard has settled its verdict.
    settled: HashMap<String, u64>,
}

impl Assignment {
    pub fn new<'r>(shard: Shard, earlier: impl Iterator<Item = &'r RelationReport>) -> Self {
        let mut settled = HashMap::<String, u64>::new();
        for (name, rank) in earlier.filter_map(|report| Some((&report.name, report.settled_from()?))) {
            settled.entry(name.clone()).and_modify(|known| *known = rank.min(*known)).or_insert(rank);
        }
        Self { shard: Some(shard), settled }
    }

    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    /// Its shard, if the relation is split. A stateful one is not, since its state may be shared.
    pub fn splitting(&self, relation: &Relation, functions: &[Function]) -> Option<Shard> {
        let is_stateful = relation.functions.iter().any(|&function| functions[function].is_stateful());
        self.shard.filter(|_| !is_stateful && !relation.text.is_expectation)
    }

    /// How many of the whole run's `groups` can still change the verdict.
    pub fn unsettled(&self, relation: &Relation, groups: u64) -> u64 {
        self.settled.get(relation.name()).map_or(groups, |rank| groups.min(*rank).max(1))
    }

    /// The first shard has a share of every relation.
    pub fn has_share(&self, relation: &Relation, functions: &[Function]) -> bool {
        let may_be_needed = |shard: Shard| shard.index < self.unsettled(relation, u64::MAX);
        self.shard.is_none_or(|shard| {
            shard.index == 0 || self.splitting(relation, functions).is_some_and(may_be_needed)
        })
    }
}

impl RelationReport {
    /// The rank from which no other shard's failure could take the place of this one.
    fn settled_from(&self) -> Option<u64> {
        let part = self.part.as_ref().filter(|part| part.min_pass_rate.is_none())?;
        matches!(self.status, Status::Violated | Status::Flaky).then(|| part.failed_at.unwrap_or(0))
    }
}
