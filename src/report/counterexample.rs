//! A failing group on the terminal: its variables, its calls, and where its sides differ.

use std::fmt::Display;

use super::contrast::{changes, is_worth_listing};
use super::style::{QUIET, counted, labelled, plain};
use crate::explain::{CallReport, Counterexample};
use crate::lang::Value;

/// Longer values are cut; the JSON report has them whole.
pub(super) const VALUE_WIDTH: usize = 400;
const MOST_CALLS: usize = 12;
const MOST_CHANGES: usize = 5;
const CHANGE_WIDTH: usize = 72;

pub(super) fn counterexample(example: &Counterexample) -> Vec<String> {
    let assignment = |(name, value): &(String, Value)| format!("{name} = {}", value.abridged(VALUE_WIDTH));
    let mut lines: Vec<String> = example.vars.iter().map(assignment).collect();
    if (1..100).contains(&lines.iter().map(String::len).sum::<usize>()) {
        lines = vec![lines.join(", ")];
    }
    lines.extend(example.origins.iter().map(|(name, origin)| format!("{name} is from {origin}")));
    let calls: Vec<String> = example.telling_calls(MOST_CALLS).into_iter().map(call).collect();
    let hidden = example.calls.len() - calls.len();
    lines.extend(calls);
    lines.extend((hidden > 0).then(|| format!("… and {}", counted(hidden as u64, "more call"))));
    lines.extend(example.items.iter().map(|item| format!("at {}", assignment(item))));
    lines.extend(example.sides.iter().map(assignment));
    let mut lines: Vec<String> = lines.into_iter().map(plain).chain(differences(example)).collect();
    lines.extend(labelled_once("requests", example.commands.iter().take(2 * MOST_CALLS)));
    lines.extend(labelled_once("as code", example.code.iter()));
    lines
}

/// Lines of details, of which only the first has the label.
fn labelled_once(label: &str, texts: impl Iterator<Item = impl Display>) -> impl Iterator<Item = String> {
    texts.enumerate().map(move |(at, text)| labelled(QUIET, if at == 0 { label } else { "" }, text))
}

/// Where the two sides of a failed equality differ, if they are too long to compare at a glance.
fn differences(example: &Counterexample) -> Vec<String> {
    let Some(([(_, left), (_, right)], tolerance)) = example.unequal_sides() else { return Vec::new() };
    let changes = if is_worth_listing(left, right) { changes(left, right, tolerance) } else { Vec::new() };
    let mut lines = Vec::new();
    for change in changes.iter().take(MOST_CHANGES) {
        let [left, right] = change.texts(CHANGE_WIDTH);
        match (change.path.as_str(), left.len() + right.len() < CHANGE_WIDTH) {
            ("", true) => lines.push(labelled(QUIET, "differs", format!("{left} against {right}"))),
            (path, true) => {
                lines.push(labelled(QUIET, "differs at", format!("{path}: {left} against {right}")))
            }
            (path, false) => {
                lines.push(labelled(QUIET, "differs at", if path.is_empty() { "this part" } else { path }));
                lines.extend([labelled(QUIET, "  left", left), labelled(QUIET, "  right", right)]);
            }
        }
    }
    let more = changes.len().saturating_sub(MOST_CHANGES) as u64;
    lines.extend((more > 0).then(|| labelled(QUIET, "", format!("and in {}", counted(more, "more place")))));
    lines
}

pub(super) fn call(call: &CallReport) -> String {
    let answer = |result: &Result<Value, String>| match result {
        Ok(value) => format!("= {}", value.abridged(VALUE_WIDTH)),
        Err(cause) => format!("failed: {}", cause.split([':', '\n']).next().unwrap_or_default()),
    };
    let repeated = call.repeated.as_ref().map(|other| format!(", but when repeated {}", answer(other)));
    format!("{} {}{}", call.text(VALUE_WIDTH), answer(&call.result), repeated.unwrap_or_default())
}
