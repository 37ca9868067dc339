//! `mumt diff`, for a person.

use std::time::Duration;

use super::style::{BAD, GOOD, NAME, QUIET, UNSURE, labelled, paint, plain};
use super::{contrast, exploration};
use crate::commands::diff::DiffRun;
use crate::diff::{Compared, Difference, Standing};
use crate::explain::Zone;
use crate::lang::Value;

const VALUE_WIDTH: usize = 300;
const MOST_LINES: usize = 3;

pub(super) fn call(difference: &Difference) -> String {
    Value::call_text(&difference.function, &difference.args, VALUE_WIDTH)
}

/// The old side and the new one, cut so that their difference shows.
pub(super) fn sides(Difference { old, new, .. }: &Difference) -> [String; 2] {
    let mut texts = match (&old.result, &new.result) {
        (Ok(old), Ok(new)) => contrast::side_by_side(old, new, VALUE_WIDTH),
        _ => [old, new].map(|side| {
            side.result
                .as_ref()
                .map_or_else(|error| format!("fails with {error}"), |value| value.abridged(VALUE_WIDTH))
        }),
    };
    for ((name, before), (_, now)) in old.after.iter().zip(&new.after) {
        let states = contrast::side_by_side(before, now, VALUE_WIDTH);
        texts
            .iter_mut()
            .zip(states)
            .for_each(|(text, state)| *text += &format!(", and leaves {name} as {state}"));
    }
    texts
}

/// What is said of a difference besides its call and sides, each with its label.
pub(super) fn remarks(difference: &Difference) -> Vec<(&'static str, String)> {
    let condition =
        difference.condition.as_deref().map(|text| if text == Zone::EVERYWHERE { "always" } else { text });
    let condition = condition.map(|text| ("differs when", text.to_string())).into_iter();
    let lines = difference.lines.iter().take(MOST_LINES);
    let lines = lines.map(|own| ("changed line", format!("{}:{}  {}", own.file, own.line, own.text)));
    condition.chain(lines).collect()
}

pub(super) fn unreached(function: &Compared) -> Option<String> {
    let places: Vec<String> = function.unreached.iter().map(exploration::lines).collect();
    (!places.is_empty()).then(|| places.join("; "))
}

/// The lines below a function's own.
pub(super) fn details(function: &Compared) -> Vec<String> {
    let mut lines = Vec::new();
    for difference in &function.differences {
        let [old, new] = sides(difference);
        lines.extend([plain(call(difference)), labelled(QUIET, "  old", old), labelled(QUIET, "  new", new)]);
        lines.extend(remarks(difference).into_iter().map(|(label, text)| labelled(QUIET, label, text)));
    }
    lines.extend(unreached(function).map(|places| labelled(UNSURE, "never ran", places)));
    lines
}

/// `1 differs, 2 same`.
pub(super) fn counts(run: &DiffRun) -> Vec<(Standing, usize)> {
    run.found
        .functions
        .chunk_by(|a, b| a.standing == b.standing)
        .map(|own| (own[0].standing, own.len()))
        .collect()
}

pub(super) fn tally(run: &DiffRun) -> String {
    let count = |(standing, count): (Standing, usize)| match standing {
        Standing::Differs if count > 1 => format!("{count} differ"),
        _ => format!("{count} {}", standing.name()),
    };
    let counts: Vec<String> = counts(run).into_iter().map(count).collect();
    let lead = if run.interrupted { "interrupted: " } else { "" };
    format!("{lead}{}", if counts.is_empty() { "no function changed".into() } else { counts.join(", ") })
}

pub fn listing(run: &DiffRun, time: Duration) -> String {
    let mut lines: Vec<String> =
        run.found.notes.iter().map(|note| format!("{} {}", paint(UNSURE, "!"), plain(note))).collect();
    for function in &run.found.functions {
        let style = match function.standing {
            Standing::Differs => BAD,
            Standing::Same => GOOD,
            Standing::Added => QUIET,
            _ => UNSURE,
        };
        let standing = paint(style, format!("{:8}", function.standing.name()));
        lines.push(format!("{standing} {}: {}", paint(NAME, &function.name), plain(&function.reason)));
        lines.extend(details(function).into_iter().map(|line| format!("    {line}")));
        lines.extend((!function.differences.is_empty()).then(String::new));
    }
    lines.extend(lines.last().is_some_and(|last| !last.is_empty()).then(String::new));
    let effort =
        format!("(against {}, in {:.2} s, seed {})", run.found.against, time.as_secs_f64(), run.seed);
    lines.push(format!("{} {}", tally(run), paint(QUIET, effort)));
    lines.join("\n")
}
