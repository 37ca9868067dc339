//! A check in parts. The attempts that need calls are numbered in order, their *ranks*, and dealt to the shards in
//! turn. Every shard draws them all, which takes no call, so the shards together meet just what one run would.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::group::Group;
use super::judge::{Judge, Verdict};
use super::ledger::Tally;
use super::pass_rate;
use super::plan::Plan;
use super::result::{RelationReport, Status};
use crate::domain::Drawer;
use crate::spec::{Function, Relation};

/// `index` counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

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
    pub min_pass_rate: Option<f64>,
}

impl Shard {
    pub fn owns(self, rank: u64) -> bool {
        rank % self.count == self.index
    }

    pub(super) fn rank(self, own: u64) -> u64 {
        own * self.count + self.index
    }

    /// The groups to judge, once this many attempts were wasted. Waste falls unevenly on the shards, so each goes
    /// four standard deviations further, to be sure of reaching the rank at which one run would stop. One that has
    /// wasted none allows for others' rare waste, at a cost of a tenth at most.
    pub(super) fn goal(self, groups: u64, wasted: u64) -> u64 {
        let share = groups.saturating_sub(self.index).div_ceil(self.count).max(1);
        let margin = (4.0 * (wasted.min(share.saturating_add(1)) as f64).sqrt()).ceil() as u64;
        share.saturating_add(margin.max((share / 10).min(8)))
    }

    /// For each attempt in turn, its verdict if this shard need not run it. `rank` is that of the first to need calls.
    pub(super) fn deal(
        self,
        plan: &Plan<'_>,
        attempts: std::ops::Range<u64>,
        rank: &mut u64,
    ) -> Vec<Option<Verdict>> {
        let (mut drawer, mut group) = (Drawer::new(&plan.hints), Group::default());
        let verdict = |attempt: u64| {
            group.calls.clear();
            let early = plan
                .draw(attempt, &mut drawer, &mut group.vars)
                .err()
                .or_else(|| group.screen(plan.relation, plan.functions));
            *rank += u64::from(early.is_none());
            early.map(Verdict::Discard).or_else(|| (!self.owns(*rank - 1)).then_some(Verdict::Elsewhere))
        };
        attempts.map(verdict).collect()
    }
}

/// The groups that fall to a session: all, unless it has a shard.
#[derive(Default)]
pub(super) struct Assignment {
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

impl Part {
    pub(super) fn of(tally: &Tally, shard: Shard, goal: u64, judge: &Judge<'_>) -> Self {
        Self {
            goal,
            failed_at: tally.failed_at,
            passed: tally.passed_at.clone(),
            violated: tally.violated_at.clone(),
            earlier: None,
            reached: shard.rank(tally.groups + tally.wasted),
            wasted: tally.wasted_at.clone(),
            refused: if judge.calls_a_service() { tally.refused } else { 0 },
            min_pass_rate: judge.plan.relation.text.min_pass_rate,
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.index + 1, self.count)
    }
}

impl RelationReport {
    /// The rank from which no other shard's failure could take the place of this one.
    fn settled_from(&self) -> Option<u64> {
        let part = self.part.as_ref().filter(|part| part.min_pass_rate.is_none())?;
        matches!(self.status, Status::Violated | Status::Flaky).then(|| part.failed_at.unwrap_or(0))
    }
}

/// The report of one run, from those of the shards that had a share of the relation. There is at least one.
pub fn merge(reports: &[&RelationReport]) -> RelationReport {
    let Some(parts) = reports.iter().map(|it| it.part.as_ref()).collect::<Option<Vec<&Part>>>() else {
        return reports[0].clone();
    };
    let sum = |count: &dyn Fn(&Part) -> u64| parts.iter().map(|part| count(part)).sum::<u64>();
    let (groups, goal) =
        (reports.iter().map(|it| it.groups).sum::<u64>(), parts.iter().map(|it| it.goal).max().unwrap_or(0));
    let mut wasted: Vec<u64> = parts.iter().flat_map(|part| &part.wasted).copied().collect();
    wasted.sort_unstable();
    // The rank at which one run would have judged its groups.
    let end = wasted.iter().fold(goal, |end, &rank| end.saturating_add(u64::from(rank < end)));
    let all = || reports.iter().copied().zip(parts.iter().copied());
    let earlier = parts
        .iter()
        .filter_map(|part| part.earlier.as_deref())
        .filter_map(|report| Some((report, report.part.as_ref()?)));
    let (failures, late): (Vec<_>, Vec<_>) = all()
        .chain(earlier)
        .filter(|(report, _)| report.counterexample.is_some())
        .partition(|(_, part)| part.failed_at < Some(end));
    // As in one run: a violation before an error, and a saved failure before a new one.
    let first = failures
        .iter()
        .min_by_key(|(report, part)| (report.status == Status::Error, !report.replayed, part.failed_at));
    let is_refused = sum(&|it| it.refused) > 19 * groups;
    let plain = all().max_by_key(|(report, part)| {
        if is_refused {
            (report.status == Status::Untested, part.refused)
        } else {
            (report.status == Status::Holds, report.groups)
        }
    });
    let mut merged = RelationReport {
        groups,
        // Each shard counted the same attempts that were discarded before any call.
        discarded: all()
            .map(|(report, part)| report.discarded.saturating_sub(part.wasted.len() as u64))
            .max()
            .unwrap_or(0)
            + wasted.len() as u64,
        rounding: reports.iter().map(|it| it.rounding).sum(),
        time: reports.iter().map(|it| it.time).sum(),
        part: None,
        ..first.copied().or(plain).map_or(reports[0], |it| it.0).clone()
    };
    let without_failure = |merged: &mut RelationReport, status: Status, message: String| {
        (merged.status, merged.message, merged.lines) = (status, Some(message), Vec::new());
        (merged.counterexample, merged.zone, merged.wrong_call, merged.scatter, merged.cause) =
            (None, None, None, None, None);
    };
    let in_one_run = |ranks: &[u64]| ranks.partition_point(|&rank| rank < end) as u64;
    let passed = sum(&|it| in_one_run(&it.passed));
    let judged = passed + sum(&|it| in_one_run(&it.violated));
    if let Some(least) = parts[0].min_pass_rate.filter(|_| judged > 0) {
        let (status, rate, message) = pass_rate::verdict(passed, judged, least);
        let error = failures.iter().filter(|it| it.0.status == Status::Error).min_by_key(|it| it.1.failed_at);
        merged.pass_rate = Some(rate);
        match error {
            _ if status == Status::Violated => (merged.status, merged.message) = (status, Some(message)),
            Some((error, _)) => {
                (merged.status, merged.message, merged.counterexample) =
                    (error.status, error.message.clone(), error.counterexample.clone())
            }
            None => without_failure(&mut merged, status, message),
        }
    } else if first.is_none() && !late.is_empty() {
        without_failure(
            &mut merged,
            Status::Holds,
            format!("a shard found a failure just past these {goal} groups; raise `--groups` to see it"),
        );
    } else if merged.status == Status::Holds && groups >= goal && parts.iter().any(|part| part.reached < end)
    {
        merged.message = Some("a shard stopped short, so one run would have judged some other groups".into());
    }
    merged
}
