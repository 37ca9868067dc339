//! `mumt check --format brief`, for agents and logs: one line for all that passed, and a few for each failure.

use std::path::Path;
use std::time::Duration;

use super::counterexample::VALUE_WIDTH;
use super::style::{counted, plain, unstyled};
use super::terminal::{summary, unreached};
use crate::check::RelationReport;
use crate::commands::check::CheckRun;
use crate::engine::Status;
use crate::explain::Counterexample;

pub fn check(run: &CheckRun, time: Duration) -> String {
    let mut lines = Vec::new();
    for spec in &run.found {
        let mut first_of_cause = std::collections::HashMap::new();
        for report in spec.relations.iter().filter(|report| report.is_finding()) {
            let first = report.cause.map(|cause| *first_of_cause.entry(cause).or_insert(&report.name));
            let head = head(report, &spec.path);
            match first.filter(|first| **first != report.name) {
                Some(first) => lines.push(format!("{head}  (likely the cause of {first})")),
                None => lines.extend(
                    [head].into_iter().chain(details(report).into_iter().map(|line| format!("  {line}"))),
                ),
            }
        }
        let doubted = spec.relations.iter().filter(|report| report.status == Status::Holds);
        lines.extend(
            doubted.filter_map(|report| Some(format!("note {}: {}", report.name, report.message.as_ref()?))),
        );
    }
    let lines = lines.into_iter().map(plain).chain(unreached(run)).chain([summary(run, time)]);
    unstyled(&Vec::from_iter(lines).join("\n"))
}

fn head(report: &RelationReport, spec: &Path) -> String {
    format!("{} {} {}:{}: {}", report.status.name(), report.name, spec.display(), report.line, report.holds)
}

fn details(report: &RelationReport) -> Vec<String> {
    let mut lines = Vec::from_iter(report.counterexample.iter().flat_map(example));
    lines.extend(report.message.clone());
    for other in &report.others {
        let parts = example(&other.counterexample).into_iter().chain(other.message.clone());
        lines.push(format!("also {}: {}", other.status.name(), Vec::from_iter(parts).join("; ")));
    }
    lines.extend(report.why.iter().map(|why| format!("why: {why}")));
    lines.extend(
        report.likeliest_lines().next().map(|line| format!("at {}:{}: {}", line.file, line.line, line.text)),
    );
    lines
}

/// The inputs, and the two sides; or, where nothing was compared, the calls.
fn example(example: &Counterexample) -> Vec<String> {
    const MOST_CALLS: usize = 3;
    let assignment =
        |(name, value): &(String, crate::lang::Value)| format!("{name} = {}", value.abridged(VALUE_WIDTH));
    let inputs = Vec::from_iter(example.vars.iter().chain(&example.items).map(assignment)).join(", ");
    let mut lines = Vec::from_iter(Some(inputs).filter(|inputs| !inputs.is_empty()));
    // A test in Python has no sides that its author wrote.
    match example.compared.as_ref().filter(|sides| sides.iter().all(|(text, _)| !text.is_empty())) {
        Some(sides) => {
            lines.extend(sides.iter().filter(|(text, value)| *text != value.to_string()).map(assignment));
        }
        None => {
            let calls = example.calls.iter().rev().take(MOST_CALLS).rev();
            lines.extend(calls.map(super::counterexample::call));
            let hidden = example.calls.len().saturating_sub(MOST_CALLS) as u64;
            lines.extend((hidden > 0).then(|| format!("and {}", counted(hidden, "earlier call"))));
        }
    }
    lines
}
