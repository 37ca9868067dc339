//! Many groups judged for their statistics, where a search would stop at the first failure.

use std::time::Instant;

use super::condition::Example;
use super::group::{Evaluation, Group};
use super::judge::{Judge, Verdict};
use super::ledger::death_cost;
use super::search::STACK_SIZE;
use super::session::Session;
use crate::lang::Value;
use crate::lang::compare::alike;
use crate::target::{Halt, Lab};

/// Shorter work is not worth another worker.
const SHARED_SECONDS: f64 = 0.03;
/// Second looks at plain failures. If none is excused, the rest are taken at their word.
const SPOT_CHECKS: usize = 6;
const MOST_SECOND_LOOKS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Pass,
    Violation,
    Error,
    /// Invalid, trivial, lost in rounding or not run: it speaks for neither side.
    Silent,
}

impl Session<'_> {
    /// Plain evaluations, on all workers if that pays. `None` for the groups left once too many calls were fatal.
    pub fn evaluate(
        &mut self,
        judge: &Judge<'_>,
        groups: &mut [Group],
    ) -> Result<Vec<Option<Evaluation>>, Halt> {
        if groups.is_empty() {
            return Ok(Vec::new());
        }
        let is_long = self.pace * groups.len() as f64 > SHARED_SECONDS;
        let jobs = if is_long { self.jobs_for(judge.plan.relation) } else { 1 };
        let (start, count) = (Instant::now(), groups.len().max(1));
        let shares = groups.chunks_mut(count.div_ceil(jobs)).zip(&mut self.labs);
        let parts: Vec<_> = std::thread::scope(|scope| {
            let spawn = |(groups, lab)| {
                let builder = std::thread::Builder::new().stack_size(STACK_SIZE);
                builder.spawn_scoped(scope, move || evaluate_share(judge, lab, groups))
            };
            let threads: Vec<_> = shares.map(spawn).collect();
            threads.into_iter().map(|thread| thread.ok()?.join().ok()).collect()
        });
        self.pace = start.elapsed().as_secs_f64() * jobs as f64 / count as f64;
        let parts = parts.into_iter().map(|part| part.unwrap_or(Err(Halt::Cancelled)));
        Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// A label for each group. Only the failures that rounding might explain all get a second look.
    pub fn label(&mut self, judge: &Judge<'_>, groups: &mut [Group]) -> Result<Vec<Label>, Halt> {
        let evaluations = self.evaluate(judge, groups)?;
        judge.labels(&mut self.labs[0], groups, &evaluations, SPOT_CHECKS)
    }

    /// The first `count` groups of the judge's stream with their labels, or as many as there is time for.
    pub fn survey(
        &mut self,
        judge: &Judge<'_>,
        count: usize,
        deadline: Instant,
    ) -> Result<Vec<(Group, Label)>, Halt> {
        let (mut groups, mut labels) = (judge.plan.sample(count), Vec::new());
        while labels.len() < groups.len() && (labels.is_empty() || Instant::now() < deadline) {
            let end = groups.len().min(4 * labels.len() + 4);
            labels.extend(self.label(judge, &mut groups[labels.len()..end])?);
        }
        Ok(groups.into_iter().zip(labels).collect())
    }

    /// The valid ones among `points`, with their labels.
    pub fn label_points(
        &mut self,
        judge: &Judge<'_>,
        points: Vec<Vec<Value>>,
    ) -> Result<Vec<(Group, Label)>, Halt> {
        let admitted =
            points.into_iter().filter_map(|mut it| judge.plan.relation.admit(&mut it).then_some(it));
        let mut groups: Vec<Group> = admitted.map(Group::new).collect();
        let labels = self.label(judge, &mut groups)?;
        Ok(groups.into_iter().zip(labels).collect())
    }
}

/// The groups with one of the two labels, for the condition learner.
pub fn examples(labelled: Vec<(Group, Label)>, [inside, outside]: [Label; 2]) -> Vec<Example> {
    let telling = labelled.into_iter().filter(|(_, label)| [inside, outside].contains(label));
    telling.map(|(group, label)| Example { vars: group.vars, inside: label == inside }).collect()
}

/// Plain evaluations on one worker, as [`Session::evaluate`] gives them.
fn evaluate_share(
    judge: &Judge<'_>,
    lab: &mut Lab,
    groups: &mut [Group],
) -> Result<Vec<Option<Evaluation>>, Halt> {
    let (mut evaluations, mut deaths) = (Vec::new(), 0.0);
    while evaluations.len() < groups.len() && deaths < 0.25 {
        evaluations.extend(judge.evaluate(lab, &mut groups[evaluations.len()..])?.into_iter().map(Some));
        let outcomes = groups[evaluations.len() - 1].calls.records.iter().flat_map(|it| &it.outcome);
        let fatal = outcomes.filter_map(|it| it.failure()).filter(|it| it.kind.is_fatal());
        deaths += fatal.map(|it| death_cost(it.kind, judge.hang_cost())).sum::<f64>();
    }
    evaluations.resize(groups.len(), None);
    Ok(evaluations)
}

impl Judge<'_> {
    /// Labels for groups that have been evaluated. Of the plain failures, `spot_checks` get a second look.
    pub fn labels(
        &self,
        lab: &mut Lab,
        groups: &mut [Group],
        evaluations: &[Option<Evaluation>],
        spot_checks: usize,
    ) -> Result<Vec<Label>, Halt> {
        let first_look = |evaluation: &Option<Evaluation>| match evaluation {
            Some(Evaluation::True { trivial: false, .. }) => Label::Pass,
            Some(Evaluation::False) => Label::Violation,
            Some(Evaluation::CallFailed(_) | Evaluation::Fault(_)) => Label::Error,
            _ => Label::Silent,
        };
        let mut labels: Vec<Label> = evaluations.iter().map(first_look).collect();
        let failing = (0..groups.len()).filter(|&at| labels[at] == Label::Violation);
        let (mut doubtful, plain): (Vec<usize>, Vec<usize>) =
            failing.partition(|&at| self.is_near_miss(&mut groups[at]));

        // A second look takes dozens of calls, so under a time limit a slow function gets few.
        let (start, time) = (Instant::now(), lab.cancel.time_left() / 16);
        let mut look_again = |which: &[usize], labels: &mut [Label]| {
            let mut done = 0;
            while done < which.len() && start.elapsed() <= time {
                let some = &which[done..which.len().min(4 * done + 1)];
                let verdicts = self.second_look(lab, some.iter().map(|&at| groups[at].clone()).collect())?;
                for (&at, verdict) in some.iter().zip(verdicts) {
                    labels[at] = match verdict {
                        Some(Verdict::Rounding { informative: true }) => Label::Pass,
                        Some(Verdict::Rounding { .. }) => Label::Silent,
                        _ => Label::Violation,
                    };
                }
                done += some.len();
            }
            Ok(done)
        };
        let (checked, rest) =
            plain.split_at(look_again(&plain[..plain.len().min(spot_checks)], &mut labels)?);
        if checked.iter().any(|&at| labels[at] != Label::Violation) {
            doubtful.extend(rest);
        }
        let done = look_again(&doubtful[..doubtful.len().min(MOST_SECOND_LOOKS)], &mut labels)?;
        doubtful[done..].iter().for_each(|&at| labels[at] = Label::Silent);
        Ok(labels)
    }

    /// Whether the sides of a failed group's last comparison agree to five digits, or are both tiny.
    pub fn is_near_miss(&self, group: &mut Group) -> bool {
        let comparisons = group.trace(self.plan.relation, self.plan.functions).comparisons;
        comparisons.last().is_some_and(|sides| {
            let mut has_floats = false;
            let agree = alike(&sides.values[0], &sides.values[1], &mut |a, b| {
                has_floats |= a.is_float() || b.is_float();
                let (a, b) = (a.as_f64().unwrap_or_default(), b.as_f64().unwrap_or_default());
                a == b || (a - b).abs() <= (1e-5 * a.abs().max(b.abs())).max(1e-9)
            });
            agree && has_floats
        })
    }
}
