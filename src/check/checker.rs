//! One relation's check from start to end: saved failures, the search, the verdict, and its explanation.

use std::time::{Duration, Instant};

use super::assignment::Assignment;
use super::clock::{ENOUGH_GROUPS, has_met_all_inputs};
use super::conclude::without_failure;
use super::expectation::expect;
use super::others::with_others;
use super::record::{LEAST_GROUPS_TO_GROW, count, groups_to_replay, is_settled_by_pass_rate, record};
use super::result::{HeldSoFar, OtherFailure, Part, Phase, RelationReport};
use super::store::{save_failure, saved_groups};
use super::unreached::{Unreached, Watch};
use crate::engine::{Budget, Ending, Finding, Judge, Progress, Session, Shard, Status, Tally};
use crate::explain::{
    PLOTTING_TIME, Plots, Scatter, Zone, as_code, describe, explaining_time, is_too_large_to_explain,
    scatter, zone,
};
use crate::groups::{CallRecord, Draws};
use crate::lang::Value;
use crate::shrink::{Confirmed, SHRINKING_TIME, confirm, shrink_and_confirm};
use crate::spec::{Relation, SpecError, Text};
use crate::target::Halt;

/// What work on a failure may take when the time for its search is used up.
pub const GRACE: Duration = Duration::from_secs(1);

const GROWING_TIME: Duration = Duration::from_secs(2);

/// What a check does besides searching.
#[derive(Clone, Copy)]
pub struct Settings {
    /// Whether it works out when, and where, a relation fails.
    pub explains: bool,
    /// Whether it looks for failures with other causes, and for lines that never ran.
    pub looks_further: bool,
    pub plots: Plots,
    pub memory: Memory,
}

impl Default for Settings {
    fn default() -> Self {
        Self { explains: true, looks_further: false, plots: Plots::None, memory: Memory::ReplayAndSave }
    }
}

/// What is done with saved failures.
#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Ignore,
    Replay,
    ReplayAndSave,
}

/// Checks relations one after another, on one session.
pub struct Checker<'s, 'a> {
    pub session: &'s mut Session<'a>,
    pub settings: Settings,
    assignment: Assignment,
    /// Whether the workers have served an earlier relation, which may have left them in another state.
    is_used: bool,
    /// A group's variables, to try before the saved failures.
    input: Option<Vec<Value>>,
    watch: Watch,
    /// It gets each report before the time is taken to explain or plot it.
    pub on_verdict: &'s dyn Fn(&RelationReport),
}

impl<'s, 'a> Checker<'s, 'a> {
    pub fn new(session: &'s mut Session<'a>, settings: Settings) -> Self {
        Self {
            session,
            settings,
            assignment: Assignment::default(),
            is_used: false,
            input: None,
            watch: Watch::default(),
            on_verdict: &|_| (),
        }
    }

    pub fn starting_with(self, input: Option<Vec<Value>>) -> Self {
        Self { input, ..self }
    }

    /// Runs only this shard's groups, and none past a violation that is in `earlier`. It saves no failure, since
    /// the next shard would replay it.
    pub fn for_shard<'r>(self, shard: Shard, earlier: impl Iterator<Item = &'r RelationReport>) -> Self {
        let settings = Settings { memory: Memory::Replay, ..self.settings };
        Self { settings, assignment: Assignment::new(shard, earlier), ..self }
    }

    /// The lines that the relations which have held did not run.
    pub fn unreached(&self) -> Vec<Unreached> {
        self.watch.unreached()
    }

    /// Whether some of the relation's groups fall to this check.
    pub fn has_share(&self, relation: &Relation) -> bool {
        self.assignment.has_share(relation, &self.session.spec.functions)
    }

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
            when: relation.text.when.as_ref().map(Text::one_line),
            lets: relation.text.lets.iter().map(Text::one_line).collect(),
            line: self.session.spec.line_of_relation(&relation.text),
            // One failure of a noisy relation means nothing.
            is_savable: relation.text.min_pass_rate.is_none() && !relation.text.is_expectation,
            xfail: relation.text.xfail.clone(),
            why: relation.text.why.clone(),
            ..RelationReport::default()
        };
        let blank = report.clone();
        let mut ending = self.fill(&mut report, relation, budget, progress);
        if std::mem::replace(&mut self.is_used, true) && report.status == Status::Flaky {
            // An earlier relation's calls may have changed a module's state.
            self.session.labs().iter_mut().for_each(|lab| lab.restart());
            let mut again = blank;
            let budget =
                Budget { time: budget.time.map(|time| time.saturating_sub(start.elapsed())), ..budget };
            ending = self.fill(&mut again, relation, budget, progress);
            report = if again.status == Status::Untested { report } else { again };
        }
        if report.status == Status::Untested && report.message.is_none() {
            if self.session.cancel().is_interrupted() {
                report.message = Some("interrupted".into());
            } else {
                report.cut_short.insert(Phase::Search);
                report.message = Some("time ran out first; raise the limit with `--time`".into());
            }
        }
        if let Err(Halt::CannotLoad(error)) = ending {
            return Err(self.session.spec.error(vec![error.diagnostic]));
        }
        if self.settings.memory == Memory::ReplayAndSave {
            report.warnings.extend(save_failure(&self.session.spec.path, &report).err());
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
        if self.session.labs()[0].cancel.is_requested() {
            return Ok(());
        }
        let start = Instant::now();
        // With `--time` the relations share it.
        let is_shared = self.session.cancel().time_left() < Duration::MAX;
        let cancel = self.session.cancel().clone();
        let judge = cancel.supervise(|| self.prepare(report, relation, budget))??;
        if relation.text.is_expectation {
            return expect(self.session, &judge, report);
        }
        let open = || {
            saved_groups(self.session.spec, relation).map_err(|warning| report.warnings.push(warning)).ok()
        };
        let replays = self.settings.memory != Memory::Ignore;
        let store = (replays && report.is_savable).then(open).flatten();
        // A file that cannot be read is never overwritten.
        report.is_savable &= store.is_some() || !replays;
        let known = self.input.iter().cloned().chain(store.into_iter().flatten());
        let saved = self.session.first_finding(&judge, known.collect())?;
        let (mut tally, shard) =
            (Tally::default(), self.assignment.splitting(relation, &self.session.spec.functions));
        if saved.as_ref().is_none_or(|finding| finding.flaw.is_error()) {
            let groups = self.assignment.unsettled(relation, budget.groups);
            let time =
                budget.time.map(|time| if is_shared { time.saturating_sub(start.elapsed()) } else { time });
            tally = self.session.search(&judge, Budget { groups, time }, shard, progress)?;
        }
        report.cut_short.extend((tally.ending == Some(Ending::OutOfTime)).then_some(Phase::Search));
        report.part = shard.map(|shard| Part::of(&tally, shard, budget.groups, &judge));
        count(report, &judge, &tally);
        report.groups_to_replay = Some(groups_to_replay(relation, budget, &tally));
        if is_settled_by_pass_rate(report, &judge, &mut tally) {
            heed_clock(report, &judge, &tally, budget);
            return Ok(());
        }
        // Where time is shared, a failure gets what its search has left over.
        let time = budget
            .time
            .filter(|_| is_shared)
            .map_or(SHRINKING_TIME, |time| time.saturating_sub(start.elapsed()).clamp(GRACE, SHRINKING_TIME));
        if let Some(error) = tally.error.take().filter(|_| tally.failed_at >= Some(budget.groups)) {
            let mut earlier = report.clone();
            record(&mut earlier, &judge, shrink_and_confirm(self.session, &judge, error, time)?);
            earlier.part.iter_mut().for_each(|part| part.failed_at = tally.error_at);
            report.part.iter_mut().for_each(|part| part.earlier = Some(earlier.clone().into()));
        }
        let confirmed = match (tally.finding.take(), saved) {
            (Some(found), saved) if saved.is_none() || !found.flaw.is_error() => {
                shrink_and_confirm(self.session, &judge, found, time)?
            }
            (_, Some(saved)) => {
                (report.replayed, report.groups) = (true, report.groups.max(1));
                report.part.iter_mut().for_each(|part| part.failed_at = None);
                confirm(&judge.plan, &mut self.session.labs()[0], saved)?
            }
            _ => return self.conclude_without_failure(report, &judge, &tally, budget),
        };
        let mut failures = match self.settings.looks_further && relation.text.xfail.is_none() {
            true => with_others(self.session, &judge, confirmed, (budget.groups, report.replayed))?,
            false => vec![confirmed],
        };
        let other = |confirmed: Confirmed| {
            let (status, (counterexample, message)) = (confirmed.status(), describe(&judge.plan, confirmed));
            OtherFailure { status, counterexample, message }
        };
        report.others = failures.drain(1..).map(other).collect();
        let confirmed = failures.remove(0);
        let finding = confirmed.finding.clone();
        record(report, &judge, confirmed);
        let has_objects = |record: &CallRecord| {
            record.args.iter().any(Value::holds_recipes) || record.value().is_some_and(Value::holds_objects)
        };
        if let Some(example) =
            report.counterexample.as_mut().filter(|_| finding.group.calls.records.iter().any(has_objects))
        {
            example.code = as_code(self.session, &finding.group);
        }
        if finding.flaw.is_effect() {
            report.counterexample = None;
            return Ok(());
        }
        if let Some(message) = report.message.as_mut().filter(|_| tally.ending == Some(Ending::TooManyDeaths))
        {
            *message += &format!("; the search stopped after {} such errors", tally.errors);
        }
        (self.on_verdict)(report);
        self.explain(report, relation, &finding, budget)
    }

    /// Looks for rare inputs, and fixes the draws.
    fn prepare<'r>(
        &mut self,
        report: &mut RelationReport,
        relation: &'r Relation,
        budget: Budget,
    ) -> Result<Judge<'r>, Halt>
    where
        'a: 'r,
    {
        self.session.forget_growth();
        self.session.take_haste();
        if budget.groups >= LEAST_GROUPS_TO_GROW
            && !relation.text.is_expectation
            && relation.text.min_pass_rate.is_none()
        {
            let time = budget.time.map_or(GROWING_TIME, |time| GROWING_TIME.min(time / 2));
            self.session.grow_for(relation, time)?;
        }
        report.cut_short.extend(self.session.take_haste().then_some(Phase::RareInputs));
        Ok(patient_judge(self.session, relation))
    }

    fn conclude_without_failure(
        &mut self,
        report: &mut RelationReport,
        judge: &Judge<'_>,
        tally: &Tally,
        budget: Budget,
    ) -> Result<(), Halt> {
        (report.status, report.message) = without_failure(judge, tally);
        if let (Status::Holds, Some(reason)) = (report.status, &report.xfail) {
            report.message =
                Some(format!("it was expected to fail ({reason}); if that is mended, remove `xfail`"));
        }
        heed_clock(report, judge, tally, budget);
        (self.on_verdict)(report);
        if self.settings.looks_further && report.status == Status::Holds && !self.assignment.is_shard() {
            self.watch.add(self.session, judge, tally.groups);
        }
        if self.settings.plots == Plots::All && report.status == Status::Holds {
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
        if self.settings.explains && report.status != Status::Flaky && !finding.group.vars.is_empty() {
            let time = explaining_time(budget.time).min(self.session.cancel().time_left() / 2);
            self.session.take_haste();
            let found = unless_cancelled(
                self.session.within(2 * time, |session| zone(session, relation, finding, time)),
            )?;
            report
                .cut_short
                .extend((self.session.take_haste() || found.is_none()).then_some(Phase::Explaining));
            report.zone = found.map(|own| own.filter(Zone::is_worth_showing));
        }
        if self.settings.plots != Plots::None {
            report.scatter = self.plot(relation, Some(finding))?;
        }
        Ok(())
    }

    fn plot(&mut self, relation: &Relation, finding: Option<&Finding>) -> Result<Option<Scatter>, Halt> {
        let time = PLOTTING_TIME.min(self.session.cancel().time_left() / 2);
        unless_cancelled(self.session.within(2 * time, |session| scatter(session, relation, finding, time)))
    }
}

/// A judge with the draws that a check of the relation has.
pub fn patient_judge<'r, 'a: 'r>(session: &mut Session<'a>, relation: &'r Relation) -> Judge<'r> {
    session.judge(relation, Draws { patient: true, ..session.draws(relation.name()) })
}

fn heed_clock(report: &mut RelationReport, judge: &Judge<'_>, tally: &Tally, budget: Budget) {
    if tally.ending != Some(Ending::OutOfTime) || report.counterexample.is_some() {
        return;
    }
    if report.status != Status::Holds {
        let cause = report.message.iter().filter(|_| tally.attempts > 0).map(|first| format!("{first}; "));
        let remark = format!("time ran out after {} groups; raise the limit with `--time`", report.groups);
        report.message = Some(cause.chain([remark]).collect());
        return;
    }
    if let Some(part) = &mut report.part {
        part.held_so_far = Some(HeldSoFar { message: report.message.clone() });
    }
    let is_exhausted = report.part.is_none()
        && tally.groups < ENOUGH_GROUPS
        && has_met_all_inputs(&judge.plan, tally.attempts);
    report.conclude_early(budget.groups, is_exhausted);
}

fn unless_cancelled<T>(result: Result<T, Halt>) -> Result<Option<T>, Halt> {
    if let Err(Halt::Cancelled) = result { Ok(None) } else { result.map(Some) }
}
