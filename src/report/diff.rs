//! `mumt diff`, for a person and as JSON.

use std::time::Duration;

use serde_json::{Value as Json, json};

use super::json::{VERSION, pretty};
use super::style::{BAD, GOOD, NAME, QUIET, UNSURE, paint, plain};
use super::terminal::labelled;
use super::{contrast, exploration};
use crate::diff::{Compared, DiffRun, Difference, Side, Standing};
use crate::lang::Value;
use crate::lang::json::Readable;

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
                .map_or_else(|error| format!("fails with {error}"), |it| it.abridged(VALUE_WIDTH))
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
    let condition = difference
        .condition
        .iter()
        .map(|it| ("differs when", if it == "True" { "always".into() } else { it.clone() }));
    let lines = difference
        .lines
        .iter()
        .take(MOST_LINES)
        .map(|it| ("changed line", format!("{}:{}  {}", it.file, it.line, it.text)));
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
    run.functions.chunk_by(|a, b| a.standing == b.standing).map(|own| (own[0].standing, own.len())).collect()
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
        run.notes.iter().map(|note| format!("{} {}", paint(UNSURE, "!"), plain(note))).collect();
    for function in &run.functions {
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
    let effort = format!("(against {}, in {:.2} s, seed {})", run.against, time.as_secs_f64(), run.seed);
    lines.push(format!("{} {}", tally(run), paint(QUIET, effort)));
    lines.join("\n")
}

/// The result itself; or a record, for an error or a changed argument.
fn side(Side { result, after }: &Side) -> Json {
    match result {
        Err(error) => json!({"error": error}),
        Ok(result) if after.is_empty() => json!(Readable(result)),
        Ok(result) => {
            let after: serde_json::Map<_, _> =
                after.iter().map(|(name, value)| (name.clone(), json!(Readable(value)))).collect();
            json!({"result": Readable(result), "after": after})
        }
    }
}

/// An object is written as its view, which may lack the part that differs. Then the sides are text, as in the listing.
fn distinct_sides(difference: &Difference) -> [Json; 2] {
    let [old, new] = [&difference.old, &difference.new].map(side);
    if old == new { sides(difference).map(Json::from) } else { [old, new] }
}

pub fn json(run: &DiffRun) -> String {
    let differences = |function: &Compared| -> Vec<Json> {
        let difference = |it: &Difference| {
            let args: Vec<_> = it.args.iter().map(Readable).collect();
            let [old, new] = distinct_sides(it);
            json!({
                "function": function.name, "args": args, "old": old, "new": new,
                "condition": it.condition, "lines": it.lines,
            })
        };
        function.differences.iter().map(difference).collect()
    };
    let function = |it: &Compared| {
        let unreached: Vec<Json> =
            it.unreached.iter().map(|body| json!({"file": body.file, "lines": body.lines})).collect();
        json!({
            "name": it.name, "status": it.standing, "reason": it.reason, "inputs": it.inputs, "unreached": unreached,
            "differences": differences(it),
        })
    };
    pretty(&json!({
        "version": VERSION, "seed": run.seed, "interrupted": run.interrupted, "against": run.against,
        "functions": run.functions.iter().map(function).collect::<Vec<_>>(),
        "differences": run.functions.iter().flat_map(differences).collect::<Vec<_>>(),
        "notes": run.notes,
    }))
}
