//! Sorts a spec's failed relations by cause. Running out of time only leaves the findings out.

use std::time::Duration;

use super::result::RelationReport;
use crate::engine::{Session, Status};
use crate::explain::{self, Cause, Violation};
use crate::lang::Value;

/// Fills in the wrong call of each violated report. The causes number the reports.
fn blame(session: &mut Session<'_>, reports: &mut [RelationReport], time: Duration) -> Vec<Cause> {
    let with = |status: Status| reports.iter().enumerate().filter(move |(_, report)| report.status == status);
    let erring: Vec<&str> = with(Status::Error).map(|(_, report)| report.name.as_str()).collect();
    let violated = with(Status::Violated).filter_map(|(at, report)| {
        let vars = report.counterexample.as_ref()?.vars.iter().map(|(_, value)| value.clone()).collect();
        Some((at, Violation { relation: &report.name, vars, wrong_call: None }))
    });
    let (places, mut violations): (Vec<usize>, Vec<_>) = violated.unzip();
    let mut causes = explain::blame(session, &mut violations, &erring, time).unwrap_or_default();
    let wrong_calls: Vec<_> = violations.into_iter().map(|violation| violation.wrong_call).collect();
    places.iter().zip(wrong_calls).for_each(|(&at, call)| reports[at].wrong_call = call);
    causes.iter_mut().flat_map(|cause| &mut cause.violations).for_each(|at| *at = places[*at]);
    causes
}

/// Fills in the wrong call, the cause and the lines of each failed report.
pub fn diagnose(session: &mut Session<'_>, reports: &mut [RelationReport], time: Duration) {
    let causes = blame(session, reports, time);
    if causes.is_empty() {
        return fold(reports);
    }
    for (number, cause) in causes.iter().enumerate() {
        cause.violations.iter().for_each(|&at| reports[at].cause = Some(number));
        #[cfg(feature = "cli")]
        {
            let found = explain::suspicious_lines(session, cause, time / causes.len() as u32);
            let found = match found {
                Err(crate::target::Halt::Cancelled) => vec![Vec::new(); cause.violations.len()],
                other => other.unwrap_or_default(),
            };
            for (&at, lines) in cause.violations.iter().zip(found) {
                (reports[at].lines, reports[at].lines_were_sought) = (lines, true);
            }
        }
    }
    fold_errors(reports, causes.len());
}

/// Fills in the causes with no further call: relations that fail on the same call of a function have one.
pub fn fold(reports: &mut [RelationReport]) {
    let mut causes: Vec<Vec<(String, Vec<Value>)>> = Vec::new();
    for report in reports.iter_mut().filter(|report| report.status == Status::Violated) {
        let calls = report.counterexample.iter().flat_map(|example| &example.calls);
        let calls = Vec::from_iter(calls.map(|call| (call.function.clone(), call.args.clone())));
        let known = causes.iter().position(|cause| cause.iter().any(|call| calls.contains(call)));
        report.cause = Some(known.unwrap_or(causes.len()));
        match known {
            Some(at) => causes[at].retain(|call| calls.contains(call)),
            None => causes.push(calls),
        }
    }
    fold_errors(reports, causes.len());
}

/// One exception at one place is one cause. They are numbered from `first`.
fn fold_errors(reports: &mut [RelationReport], first: usize) {
    let mut errors = indexmap::IndexSet::new();
    for report in reports.iter_mut().filter(|report| report.status == Status::Error) {
        report.cause = Some(first + errors.insert_full(report.message.clone()).0);
    }
}
