//! Puts what a search found into a relation's report.

use super::pass_rate;
use super::result::{Phase, RelationReport};
use crate::engine::{Budget, Ending, Judge, Status, Tally};
use crate::explain::describe;
use crate::shrink::Confirmed;
use crate::spec::Relation;

/// With fewer groups, no rare inputs are sought first: who asks for so few wants few calls.
pub const LEAST_GROUPS_TO_GROW: u64 = 1000;

/// The groups that were asked for, or, if the clock decided, enough to get as far with the same draws.
pub fn groups_to_replay(relation: &Relation, budget: Budget, tally: &Tally) -> u64 {
    let was_stopped = matches!(tally.ending, Some(Ending::OutOfTime | Ending::Interrupted));
    if budget.groups < u64::MAX && !was_stopped {
        return budget.groups;
    }
    let reached = tally.groups.max(tally.failed_at.map_or(1, |rank| rank.saturating_add(1)));
    match relation.text.min_pass_rate {
        Some(_) => reached,
        None => reached.max(LEAST_GROUPS_TO_GROW).min(budget.groups),
    }
}

pub fn count(report: &mut RelationReport, judge: &Judge<'_>, tally: &Tally) {
    (report.groups, report.rounding, report.discarded) =
        (tally.groups, tally.rounding, tally.discards.values().sum());
    for function in judge.plan.relation.functions.iter().map(|&at| &judge.plan.functions[at]) {
        if function.location.read_only_first_pages() && tally.finding.is_none() {
            report.warnings.push(format!(
                "`{}` saw only first pages: `pages` of `{}` never led to a second; check the names in it",
                report.name, function.name
            ));
        }
    }
    let seeds = judge.plan.own_seeds;
    if (1..seeds as u64).contains(&tally.attempts) && tally.finding.is_none() {
        report.warnings.push(format!(
            "`{}` ran only {} of its {seeds} seeds; raise `--groups` or `--time`",
            report.name, tally.attempts
        ));
    }
}

/// Gives a noisy relation its verdict. If an error decides that instead, it becomes the tally's finding.
pub fn is_settled_by_pass_rate(report: &mut RelationReport, judge: &Judge<'_>, tally: &mut Tally) -> bool {
    let judged = tally.groups - tally.errors - tally.trivial;
    let Some(least) = judge.plan.relation.text.min_pass_rate.filter(|_| judged > 0 && tally.unjudged() == 0)
    else {
        return false;
    };
    let (status, rate, message) = pass_rate::verdict(judged - tally.violations, judged, least);
    (report.status, report.pass_rate, report.message) = (status, Some(rate), Some(message));
    let described = |finding| describe(&judge.plan, Confirmed::as_seen(finding)).0;
    if report.part.is_some() && status != Status::Violated && tally.violations > 0 {
        let counterexample = tally.finding.clone().map(described);
        let earlier = RelationReport { status: Status::Violated, counterexample, ..report.clone() };
        report.part.iter_mut().for_each(|part| part.earlier = Some(earlier.clone().into()));
    }
    if status == Status::Violated || tally.errors == 0 {
        report.counterexample = tally.finding.take().filter(|_| status == Status::Violated).map(described);
        return true;
    }
    tally.finding = tally.error.take().or(tally.finding.take());
    false
}

pub fn record(report: &mut RelationReport, judge: &Judge<'_>, confirmed: Confirmed) {
    report.status = confirmed.status();
    report.cut_short.extend(confirmed.is_cut_short.then_some(Phase::Shrinking));
    let (counterexample, message) = describe(&judge.plan, confirmed);
    (report.counterexample, report.message) = (Some(counterexample), message);
}
