//! Turns a search's tally into a report: confirms the failure, or says why nothing was tested.

use std::time::{Duration, Instant};

use super::group::{CallRecord, Evaluation, Group, Reason};
use super::judge::{Finding, Flaw, Judge};
use super::ledger::{Ending, FEW_INPUTS, Tally};
use super::result::{CallReport, Counterexample, Status};
use crate::lang::ast::{Binding, Callee, Stance};
use crate::lang::{Expr, Kind, Sides, Value};
use crate::spec::Reset;
use crate::target::{Halt, Lab, Outcome};

/// A coin toss repeats once by chance, so a quick group is run this often.
const CONFIRMATIONS: usize = 8;

/// A failure, and its second run if that went differently.
pub struct Confirmed {
    pub finding: Finding,
    pub(super) other_run: Option<Group>,
    /// Time ran out while it was being shrunk.
    pub(super) is_cut_short: bool,
}

impl Confirmed {
    /// A failure that is not expected to repeat.
    pub fn as_seen(finding: Finding) -> Self {
        Self { finding, other_run: None, is_cut_short: false }
    }

    pub fn status(&self) -> Status {
        if self.other_run.is_some() { Status::Flaky } else { self.finding.flaw.status() }
    }
}

impl Judge<'_> {
    /// Runs a failing group again in a fresh worker.
    pub(super) fn confirm(&self, lab: &mut Lab, mut finding: Finding) -> Result<Confirmed, Halt> {
        if finding.flaw.is_effect() {
            return Ok(Confirmed::as_seen(finding));
        }
        if finding.flaw != Flaw::Flaky {
            lab.restart();
        }
        let mut spent = Duration::ZERO;
        for run in 0..CONFIRMATIONS {
            let (start, mut again) = (Instant::now(), [Group::new(finding.group.vars.clone())]);
            match self.evaluate(lab, &mut again) {
                Err(Halt::Cancelled) => break,
                evaluations => evaluations?,
            };
            let [mut again] = again;
            if !self.fail_alike(&mut finding.group, &mut again) {
                return Ok(Confirmed { other_run: Some(again), ..Confirmed::as_seen(finding) });
            }
            // The first run includes the worker's start.
            spent += if run == 0 { start.elapsed() / 20 } else { start.elapsed() };
            if spent > Duration::from_millis(100) || finding.flaw.fatal_kind().is_some() {
                break;
            }
        }
        Ok(Confirmed::as_seen(finding))
    }

    /// The counterexample, and a sentence on what went wrong if its calls do not show it.
    pub fn describe(&self, confirmed: Confirmed) -> (Counterexample, Option<String>) {
        let (relation, functions) = (self.plan.relation, self.plan.functions);
        let is_flaky = confirmed.status() == Status::Flaky;
        let Confirmed { finding: Finding { flaw, mut group }, other_run, is_cut_short } = confirmed;
        let trace = group.trace(relation, functions);
        let answer = |record: &CallRecord| match record.outcome.as_ref()? {
            Outcome::Value(value) => Some(Ok(value.clone())),
            Outcome::Failed(failure) => Some(Err(failure.to_string())),
        };
        let calls = group.calls.records.iter().enumerate().filter_map(|(at, record)| {
            let other = other_run.as_ref().and_then(|other| other.calls.records.get(at));
            let result = answer(record)?;
            let repeated =
                other.filter(|other| other.args == record.args).and_then(answer).filter(|it| *it != result);
            Some(CallReport {
                function: functions[record.function].name.clone(),
                args: record.args.clone(),
                result,
                repeated,
            })
        });
        let is_decisive =
            |sides: &&Sides| sides.stance != Stance::Neutral && sides.held != (sides.stance == Stance::Claim);
        let failed = trace
            .comparisons
            .iter()
            .rfind(is_decisive)
            .filter(|_| matches!(trace.evaluation, Some(Evaluation::False)));
        let message = match (&trace.evaluation, &flaw) {
            _ if is_flaky => Some(
                "the failure did not repeat: the code is random, or depends on earlier calls (`stateful`)"
                    .into(),
            ),
            (Some(Evaluation::Fault(fault)), _) => {
                Some(format!("the relation cannot be evaluated: {}", fault.message()))
            }
            (Some(Evaluation::CallFailed(at)), _) => {
                let record = &group.calls.records[*at];
                let verb = if flaw.is_effect() { "was" } else { "failed:" };
                answer(record)
                    .and_then(Result::err)
                    .map(|cause| format!("`{}` {verb} {cause}", functions[record.function].name))
            }
            (_, Flaw::Inexact) => Some(
                "rounding alone explains the difference, and `==` is exact: write `~=` to allow for it"
                    .into(),
            ),
            _ if failed.is_some_and(|it| it.values.iter().any(Value::has_nan))
                && !relation.text.tolerance.allow_nan =>
            {
                Some("a NaN fails every comparison; `allow_nan = true` lets it equal another NaN".into())
            }
            _ => None,
        };
        let haste =
            is_cut_short.then(|| "time ran out while shrinking, so a smaller input may fail too".to_string());
        let message = message.into_iter().chain(haste).reduce(|first, second| format!("{first}; {second}"));
        let names = relation.variables.iter().map(|variable| variable.name.clone());
        let sides = failed.map(|sides| self.telling_sides(sides)).unwrap_or_default();
        (
            Counterexample {
                vars: names.zip(group.vars.clone()).collect(),
                calls: calls.collect(),
                sides,
                commands: self.commands(&group),
                compared: failed.map(|sides| self.spelt(sides)),
            },
            message,
        )
    }

    /// Any group, as a counterexample would be shown.
    pub(super) fn show(&self, group: Group) -> Counterexample {
        self.describe(Confirmed::as_seen(Finding { flaw: Flaw::Violated, group })).0
    }

    fn spelt(&self, sides: &Sides) -> [(String, Value); 2] {
        let text =
            |at: usize| self.plan.relation.text.holds.content.get(sides.spans[at].start..sides.spans[at].end);
        [0, 1].map(|at| (text(at).unwrap_or_default().into(), sides.values[at].clone()))
    }

    fn commands(&self, group: &Group) -> Vec<String> {
        let functions = self.plan.functions;
        let resets =
            self.plan.relation.functions.iter().filter_map(|&function| match &functions[function].reset {
                Some(Reset::Call(reset)) => reset.command_for(&[]),
                _ => None,
            });
        let made = group.calls.records.iter().filter(|record| record.outcome.is_some());
        let calls = made.filter_map(|record| functions[record.function].location.command_for(&record.args));
        resets.collect::<indexmap::IndexSet<_>>().into_iter().chain(calls).collect()
    }

    /// The sides whose values the variables and the calls do not already show.
    fn telling_sides(&self, sides: &Sides) -> Vec<(String, Value)> {
        let is_shown = |expr: &Expr| match &expr.kind {
            Kind::Call(call) => matches!(call.callee, Callee::Function(_)),
            kind => {
                matches!(kind, Kind::Name(_, Binding::Variable(_)))
                    || expr.is_constant() && !matches!(kind, Kind::Name(..))
            }
        };
        let mut telling = Vec::new();
        self.plan.relation.holds.walk(&mut |expr| {
            if let Some(at) =
                sides.spans.iter().position(|span| *span == expr.span).filter(|_| !is_shown(expr))
            {
                telling.push((expr.to_string(), sides.values[at].clone()));
            }
        });
        telling
    }

    /// The status of a relation that never failed, and what the user should know about it.
    pub(super) fn without_failure(&self, tally: &Tally) -> (Status, Option<String>) {
        let worst = tally.discards.iter().max_by_key(|(_, count)| **count);
        let cause = match worst {
            Some((reason, count)) if *count > tally.rounding => {
                format!(
                    "{count} of {} attempts were discarded by {}",
                    tally.attempts,
                    self.name_reason(*reason)
                )
            }
            _ if tally.rounding > 0 => {
                format!("in {} groups the rounding left fewer than two digits to compare", tally.rounding)
            }
            _ => "time ran out first; raise `--time`".to_string(),
        };
        let untested = |message: String| (Status::Untested, Some(message));
        match tally.ending {
            Some(Ending::Interrupted) if tally.groups == tally.trivial => untested("interrupted".into()),
            _ if self.calls_a_service() && tally.is_mostly_refused() => untested(format!(
                "the service refused {} of {} groups, first with {}",
                tally.refused,
                tally.refused + tally.groups,
                tally.refusal.as_deref().unwrap_or_default()
            )),
            _ if tally.groups == 0 => untested(format!("no group was judged: {cause}")),
            _ if self.plan.relation.functions.is_empty() => {
                untested("it calls none of the spec's functions".into())
            }
            _ if tally.groups == tally.trivial => {
                let discards = worst.map(|_| format!("; {cause}")).unwrap_or_default();
                let empty = if self.calls_a_service() { ", got only empty lists" } else { "" };
                untested(format!(
                    "every group compared a call with the very same call{empty}, or made none{discards}"
                ))
            }
            _ if tally.groups == tally.trivial + tally.empty => untested(
                "every group compared only `None`, empty results or no items, so the relation could not fail"
                    .into(),
            ),
            _ if tally.unresolved > 19 * tally.groups => untested(format!(
                "in {} of {} groups the rounding left fewer than two digits to compare",
                tally.unresolved,
                tally.unresolved + tally.groups
            )),
            Some(Ending::Starved) => (Status::Holds, Some(format!("stopped early: {cause}"))),
            Some(Ending::Interrupted) => (Status::Holds, Some("interrupted".into())),
            _ if worst.is_some()
                && tally.inputs.len() < FEW_INPUTS
                && tally.groups > 100 * tally.inputs.len().max(1) as u64
                && tally.rounding == 0 =>
            {
                let inputs = if tally.inputs.len() == 1 {
                    "one input".into()
                } else {
                    format!("{} different inputs", tally.inputs.len())
                };
                (Status::Holds, Some(format!("all groups had only {inputs}: {cause}")))
            }
            _ => (Status::Holds, None),
        }
    }

    fn name_reason(&self, reason: Reason) -> String {
        let (relation, functions) = (self.plan.relation, self.plan.functions);
        match reason {
            Reason::EmptyDomain(at) => {
                format!("`{}`, which had no value", relation.variables[at as usize].text.one_line())
            }
            Reason::Guard => format!(
                "`when = {}`",
                relation.text.when.as_ref().map(|it| it.one_line()).unwrap_or_default()
            ),
            Reason::Rejected(at) => {
                let function = &functions[at as usize];
                format!("`{}` raising {} (`rejects`)", function.name, function.rejects.join(" or "))
            }
            Reason::Constraint(at, number) => {
                let function = &functions[at as usize];
                let constraint =
                    function.constraint(number as usize).map(|text| text.one_line()).unwrap_or_default();
                format!("`{constraint}` in a call to `{}`", function.name)
            }
        }
    }
}
