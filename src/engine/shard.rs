//! A check in parts. The attempts that need calls are numbered in order, their *ranks*, and dealt to the shards in
//! turn. Every shard draws them all, which takes no call, so the shards together meet just what one run would.

use serde::{Deserialize, Serialize};

use super::verdict::Verdict;
use crate::domain::Drawer;
use crate::groups::{Group, Plan};

/// `index` counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub fn owns(self, rank: u64) -> bool {
        rank % self.count == self.index
    }

    pub fn rank(self, own: u64) -> u64 {
        own * self.count + self.index
    }

    /// The groups to judge, once this many attempts were wasted. Waste falls unevenly on the shards, so each goes
    /// four standard deviations further, to be sure of reaching the rank at which one run would stop. One that has
    /// wasted none allows for others' rare waste, at a cost of a tenth at most.
    pub fn goal(self, groups: u64, wasted: u64) -> u64 {
        let share = groups.saturating_sub(self.index).div_ceil(self.count).max(1);
        let margin = (4.0 * (wasted.min(share.saturating_add(1)) as f64).sqrt()).ceil() as u64;
        share.saturating_add(margin.max((share / 10).min(8)))
    }

    /// For each attempt in turn, its verdict if this shard need not run it. `rank` is that of the first to need calls.
    pub fn deal(
        self,
        plan: &Plan<'_>,
        attempts: std::ops::Range<u64>,
        rank: &mut u64,
    ) -> Vec<Option<Verdict>> {
        let (mut drawer, mut group) = (Drawer::new(&plan.hints), Group::default());
        let verdict = |attempt: u64| {
            let early = plan.begin(attempt, &mut drawer, &mut group);
            *rank += u64::from(early.is_none());
            early.map(Verdict::Discard).or_else(|| (!self.owns(*rank - 1)).then_some(Verdict::Elsewhere))
        };
        attempts.map(verdict).collect()
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.index + 1, self.count)
    }
}
