//! Many groups judged for their statistics, where a search would stop at the first failure.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::judge::Judge;
use super::session::Session;
use crate::groups::{Evaluation, Group};
use crate::lang::Value;
use crate::rounding::Opinion;
use crate::target::{Halt, Lab};
use crate::threads::share_out;

/// Shorter work is not worth another worker.
const SHARED_SECONDS: f64 = 0.03;
/// Second looks at plain failures. If none is excused, the rest are taken at their word.
const SPOT_CHECKS: usize = 6;
const MOST_SECOND_LOOKS: usize = 100;
/// With fewer calls left than this, second looks would use up those that the run needs.
const SPARE_CALLS: u64 = 1000;
/// A survey is one of many, so it gets this share of a search's allowance for fatal calls.
const FATAL_SHARE: f64 = 0.25;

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
        let (start, count) = (Instant::now(), groups.len());
        let shares = groups.chunks_mut(count.div_ceil(jobs));
        let parts = share_out(&mut self.labs[..jobs], shares, |lab, groups| {
            judge.plan.evaluate_within(lab, groups, &mut judge.plan.allowance(FATAL_SHARE))
        });
        self.pace = start.elapsed().as_secs_f64() * jobs as f64 / count as f64;
        Ok(parts.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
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
        let (mut groups, mut labels) = (self.cancel().supervise(|| judge.plan.sample(count))?, Vec::new());
        while labels.len() < groups.len() && (labels.is_empty() || self.has_time_until(deadline)) {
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
            failing.partition(|&at| self.plan.is_near_miss(&mut groups[at]));

        // A second look takes dozens of calls, so under a time limit a slow function gets few.
        let (start, time) = (Instant::now(), lab.cancel.time_left() / 16);
        let mut look_again = |which: &[usize], labels: &mut [Label]| {
            let mut done = 0;
            while done < which.len() && lab.calls_left.load(Relaxed) >= SPARE_CALLS {
                if start.elapsed() > time {
                    lab.was_hurried = true;
                    break;
                }
                let some = &which[done..which.len().min(4 * done + 1)];
                let opinions = self.second_look(lab, some.iter().map(|&at| groups[at].clone()).collect())?;
                for (&at, opinion) in some.iter().zip(opinions) {
                    labels[at] = match opinion {
                        Some(Opinion::Rounding { informative: true }) => Label::Pass,
                        Some(Opinion::Rounding { .. }) => Label::Silent,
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
}
