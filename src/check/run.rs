//! One relation's check from start to end: saved failures, the search, the verdict, and its explanation.

use std::time::{Duration, Instant};

use super::conclude::Confirmed;
use super::group::Group;
use super::judge::{Finding, Judge};
use super::ledger::{Ending, Tally};
use super::pass_rate;
use super::plan::Draws;
use super::result::{RelationReport, Status};
use super::scatter::Scatter;
use super::search::{Budget, Progress, search};
use super::session::{GRACE, PLOTTING_TIME, Plots, SHRINKING_TIME, Session, explaining_time, replay};
use super::shard::Part;
use super::store::{Store, save_failure};
use crate::lang::Value;
use crate::spec::{Relation, SpecError};
use crate::target::Halt;

/// An explanation takes hundreds of copies of the counterexample.
pub(super) fn is_too_large_to_explain(vars: &[Value]) -> bool {
    vars.iter().map(Value::weight).sum::<usize>() > 10_000
}

impl Session<'_> {
    /// Replays the saved failures, searches for a new one, and saves it.
    pub fn check(
        &mut self,
        relation: &Relation,
        budget: Budget,
        progress: &Progress,
    ) -> Result<RelationReport, SpecError> {
        let start = Instant::now();
        let mut report = RelationReport {
            name: relation.name().into(),
            holds: relation.text.holds.one_line(),
            when: relation.text.when.as_ref().map(|when| when.one_line()),
            line: self.spec.line_of_relation(&relation.text),
            status: Status::Untested,
            groups: 0,
            discarded: 0,
            rounding: 0,
            pass_rate: None,
            counterexample: None,
            zone: None,
            wrong_call: None,
            scatter: None,
            part: None,
            // One failure of a noisy relation means nothing.
            is_savable: relation.text.min_pass_rate.is_none() && !relation.text.is_expectation,
            xfail: relation.text.xfail.clone(),
            lines: Vec::new(),
            cause: None,
            message: None,
            replayed: false,
            warnings: Vec::new(),
            time: Default::default(),
        };
        let blank = report.clone();
        let mut ending = self.fill(&mut report, relation, budget, progress);
        if std::mem::replace(&mut self.is_used, true) && report.status == Status::Flaky {
            // An earlier relation's calls may have changed a module's state.
            self.labs.iter_mut().for_each(|lab| lab.restart());
            let mut again = blank;
            let budget =
                Budget { time: budget.time.map(|time| time.saturating_sub(start.elapsed())), ..budget };
            ending = self.fill(&mut again, relation, budget, progress);
            report = if again.status == Status::Untested { report } else { again };
        }
        if report.status == Status::Untested && report.message.is_none() {
            let is_interrupted = self.cancel().is_interrupted();
            report.message = Some(
                if is_interrupted { "interrupted" } else { "time ran out first; raise `--time`" }.into(),
            );
        }
        match ending {
            Err(Halt::CannotLoad(diagnostic)) => return Err(self.spec.error(vec![diagnostic])),
            Ok(()) | Err(Halt::Cancelled) => {}
        }
        if self.replays && self.saves {
            report.warnings.extend(save_failure(&self.spec.path, &report).err());
        }
        Ok(RelationReport { time: start.elapsed(), ..report })
    }

    fn fill(
        &mut self,
        report: &mut RelationReport,
        relation: &Relation,
        budget: Budget,
        progress: &Progress,
    ) -> Result<(), Halt> {
        if self.labs[0].cancel.is_requested() {
            return Ok(());
        }
        let start = Instant::now();
        let judge = self.judge(relation, Draws { patient: true, ..self.draws(relation.name()) });
        if relation.text.is_expectation {
            return self.expect(&judge, report);
        }
        let open = || Store::open(self.spec, relation).map_err(|warning| report.warnings.push(warning)).ok();
        let store = (self.replays && report.is_savable).then(open).flatten();
        // A file that cannot be read is never overwritten.
        report.is_savable &= store.is_some() || !self.replays;
        let saved = replay(
            &judge,
            &mut self.labs[0],
            store.iter().flat_map(Store::groups).map(Group::new).collect(),
        )?;
        let (mut tally, shard) =
            (Tally::default(), self.assignment.splitting(relation, &self.spec.functions));
        if saved.as_ref().is_none_or(|finding| finding.flaw.is_error()) {
            let (jobs, groups) =
                (self.jobs_for(relation), self.assignment.unsettled(relation, budget.groups));
            tally = search(&judge, &mut self.labs[..jobs], (Budget { groups, ..budget }, shard), progress)?;
        }
        report.part = shard.map(|shard| Part::of(&tally, shard, budget.groups, &judge));
        count(report, &judge, &tally);
        if is_settled_by_pass_rate(report, &judge, &mut tally) {
            return Ok(());
        }
        // With `--time` the relations share it, so a failure gets what its search has left over.
        let is_shared = self.cancel().time_left() < Duration::MAX;
        let time = budget
            .time
            .filter(|_| is_shared)
            .map_or(SHRINKING_TIME, |time| time.saturating_sub(start.elapsed()).clamp(GRACE, SHRINKING_TIME));
        if let Some(error) = tally.error.take().filter(|_| tally.failed_at >= Some(budget.groups)) {
            let mut earlier = report.clone();
            record(&mut earlier, &judge, self.shrink_and_confirm(&judge, error, time)?);
            earlier.part.iter_mut().for_each(|part| part.failed_at = tally.error_at);
            report.part.iter_mut().for_each(|part| part.earlier = Some(earlier.clone().into()));
        }
        let confirmed = match (tally.finding.take(), saved) {
            (Some(found), saved) if saved.is_none() || !found.flaw.is_error() => {
                self.shrink_and_confirm(&judge, found, time)?
            }
            (_, Some(saved)) => {
                (report.replayed, report.groups) = (true, report.groups.max(1));
                report.part.iter_mut().for_each(|part| part.failed_at = None);
                judge.confirm(&mut self.labs[0], saved)?
            }
            _ => return self.conclude_without_failure(report, &judge, &tally),
        };
        let finding = confirmed.finding.clone();
        record(report, &judge, confirmed);
        if finding.flaw.is_effect() {
            report.counterexample = None;
            return Ok(());
        }
        if let Some(message) = report.message.as_mut().filter(|_| tally.ending == Some(Ending::TooManyDeaths))
        {
            *message += &format!("; the search stopped after {} such errors", tally.errors);
        }
        self.explain(report, relation, &finding, budget)
    }

    fn conclude_without_failure(
        &mut self,
        report: &mut RelationReport,
        judge: &Judge<'_>,
        tally: &Tally,
    ) -> Result<(), Halt> {
        (report.status, report.message) = judge.without_failure(tally);
        if let (Status::Holds, Some(reason)) = (report.status, &report.xfail) {
            report.message =
                Some(format!("it was expected to fail ({reason}); if that is mended, remove `xfail`"));
        }
        if self.plots == Plots::All && report.status == Status::Holds {
            report.scatter = self.plot(judge.plan.relation, None)?;
        }
        Ok(())
    }

    fn explain(
        &mut self,
        report: &mut RelationReport,
        relation: &Relation,
        finding: &Finding,
        budget: Budget,
    ) -> Result<(), Halt> {
        if finding.flaw.fatal_kind().is_some() || is_too_large_to_explain(&finding.group.vars) {
            return Ok(());
        }
        if self.explains && report.status != Status::Flaky && !finding.group.vars.is_empty() {
            let time = explaining_time(budget.time).min(self.cancel().time_left() / 2);
            report.zone =
                unless_cancelled(self.within(2 * time, |session| session.zone(relation, finding, time)))?;
        }
        if self.plots != Plots::None {
            report.scatter = self.plot(relation, Some(finding))?;
        }
        Ok(())
    }

    fn plot(&mut self, relation: &Relation, finding: Option<&Finding>) -> Result<Option<Scatter>, Halt> {
        let time = PLOTTING_TIME.min(self.cancel().time_left() / 2);
        unless_cancelled(self.within(2 * time, |session| session.scatter(relation, finding, time)))
    }
}

fn unless_cancelled<T>(result: Result<T, Halt>) -> Result<Option<T>, Halt> {
    if let Err(Halt::Cancelled) = result { Ok(None) } else { result.map(Some) }
}

fn count(report: &mut RelationReport, judge: &Judge<'_>, tally: &Tally) {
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
    let seeds = judge.plan.seeds.len();
    if (1..seeds as u64).contains(&tally.attempts) && tally.finding.is_none() {
        report.warnings.push(format!(
            "`{}` ran only {} of its {seeds} seeds; raise `--groups` or `--time`",
            report.name, tally.attempts
        ));
    }
}

/// Gives a noisy relation its verdict. If an error decides that instead, it becomes the tally's finding.
fn is_settled_by_pass_rate(report: &mut RelationReport, judge: &Judge<'_>, tally: &mut Tally) -> bool {
    let judged = tally.groups - tally.errors - tally.trivial;
    let Some(least) = judge.plan.relation.text.min_pass_rate.filter(|_| judged > 0) else { return false };
    let (status, rate, message) = pass_rate::verdict(judged - tally.violations, judged, least);
    (report.status, report.pass_rate, report.message) = (status, Some(rate), Some(message));
    if report.part.is_some() && status != Status::Violated && tally.violations > 0 {
        let counterexample = tally.finding.clone().map(|it| judge.describe(Confirmed::as_seen(it)).0);
        let earlier = RelationReport { status: Status::Violated, counterexample, ..report.clone() };
        report.part.iter_mut().for_each(|part| part.earlier = Some(earlier.clone().into()));
    }
    if status == Status::Violated || tally.errors == 0 {
        let violation = tally.finding.take().filter(|_| status == Status::Violated);
        report.counterexample = violation.map(|it| judge.describe(Confirmed::as_seen(it)).0);
        return true;
    }
    tally.finding = tally.error.take().or(tally.finding.take());
    false
}

fn record(report: &mut RelationReport, judge: &Judge<'_>, confirmed: Confirmed) {
    report.status = confirmed.status();
    let (counterexample, message) = judge.describe(confirmed);
    (report.counterexample, report.message) = (Some(counterexample), message);
}
