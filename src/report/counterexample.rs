//! A failing group on the terminal: its variables, its calls, and where its sides differ.

use std::fmt::Display;

use super::contrast::of_failure;
use super::style::{QUIET, counted, labelled, plain, width_of};
use super::table::Grid;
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
    let calls = example.telling_calls(MOST_CALLS);
    let hidden = example.calls.len() - calls.len();
    for own in calls {
        let table = own.result.as_ref().ok().filter(|_| own.repeated.is_none()).and_then(Grid::of_table);
        match table {
            Some(grid) => {
                lines.push(format!("{} = {}", own.text(VALUE_WIDTH), grid.title));
                lines.extend(grid.lines().into_iter().map(|line| format!("    {line}")));
            }
            None => lines.push(call(own)),
        }
    }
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
    let (changes, mut lines) = (of_failure(example), Vec::new());
    for change in changes.iter().take(MOST_CHANGES) {
        let [left, right] = change.texts(CHANGE_WIDTH);
        let room = if change.is_of_texts() { CHANGE_WIDTH / 2 } else { CHANGE_WIDTH };
        match (change.path.as_str(), left.len() + right.len() < room) {
            ("", _) if change.sides[1].is_none() => lines.push(labelled(QUIET, "only left", left)),
            ("", _) if change.sides[0].is_none() => lines.push(labelled(QUIET, "only right", right)),
            ("", true) => lines.push(labelled(QUIET, "differs", format!("{left} against {right}"))),
            (path, true) => {
                lines.push(labelled(QUIET, "differs at", format!("{path}: {left} against {right}")))
            }
            (path, false) => {
                lines.push(labelled(QUIET, if path.is_empty() { "differs" } else { "differs at" }, path));
                let [on_left, on_right] = change.marks([&left, &right]);
                for (label, text, parts) in [("  left", left, on_left), ("  right", right, on_right)] {
                    let marks = parts.iter().fold(String::new(), |marks, part| {
                        format!(
                            "{marks:0$}{1}",
                            width_of(&text[..part.start]),
                            "^".repeat(width_of(&text[part.clone()]))
                        )
                    });
                    lines.push(labelled(QUIET, label, text));
                    lines.extend((!marks.is_empty()).then(|| labelled(QUIET, "", marks)));
                }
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
