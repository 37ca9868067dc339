//! `mumt diff`, for a person.

use std::time::Duration;

use super::style::{BAD, GOOD, NAME, QUIET, UNSURE, cut, labelled, paint, plain};
use super::{contrast, exploration};
use crate::commands::diff::DiffRun;
use crate::diff::{ChangedLine, Compared, Condition, Difference, FileReport, FileStatus, Replayed, Standing};
use crate::explain::Zone;
use crate::lang::Value;

const VALUE_WIDTH: usize = 300;
const MOST_LINES: usize = 3;
const MOST_CALLS: usize = 5;
const MOST_SCRIPT_LINES: usize = 16;
const MOST_FILES: usize = 12;

/// A test's own call may take several lines.
pub(super) fn call(difference: &Difference) -> String {
    if let Some(Replayed { script, .. }) = &difference.test {
        let mut lines =
            Vec::from_iter(script.lines().map(|line| cut(&line.replace('\t', "  "), VALUE_WIDTH)));
        if lines.len() > MOST_SCRIPT_LINES {
            let left_out = lines.len() - MOST_SCRIPT_LINES + 1;
            lines.splice(..left_out, [format!("({left_out} more lines)")]);
        }
        return lines.join("\n");
    }
    let text = |args: &Vec<Value>| Value::call_text(&difference.function, args, VALUE_WIDTH);
    let more =
        difference.earlier.len().checked_sub(MOST_CALLS + 1).map(|count| format!("{} more calls", count + 1));
    let earlier = difference.earlier.iter().take(MOST_CALLS).map(text).chain(more);
    Vec::from_iter(earlier.chain([text(&difference.args)])).join(", and then ")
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
    for ((name, before), (_, now)) in old.effects.iter().zip(&new.effects) {
        let states = contrast::side_by_side(before, now, VALUE_WIDTH);
        texts.iter_mut().zip(states).for_each(|(text, state)| *text += &format!("; {name}: {state}"));
    }
    texts
}

/// What is said of a difference besides its call and sides, each with its label.
pub(super) fn remarks(difference: &Difference) -> Vec<(&'static str, String)> {
    let condition = difference.condition.iter().map(|Condition { text, differing, tried }| {
        let everywhere = if differing == tried { "always" } else { "nearly always" };
        let text = if text == Zone::EVERYWHERE { everywhere } else { text };
        ("differs when", format!("{text}  ({differing} of {tried} tried)"))
    });
    let test = difference.test.iter().map(|test| ("from", format!("{}:{}", test.file, test.line)));
    let zone = difference.zone.map(|zone| ("with", format!("TZ={zone}")));
    let lines = difference.lines.iter().take(MOST_LINES);
    test.chain(zone).chain(condition).chain(lines.flat_map(hunk)).collect()
}

fn hunk(ChangedLine { file, line, text, was }: &ChangedLine) -> Vec<(&'static str, String)> {
    let (text, was) = (text.replace('\n', " / "), was.as_ref().map(|was| was.replace('\n', " / ")));
    match was {
        Some(was) if text.is_empty() => vec![("removed", format!("{file}:{line}  {was}"))],
        was => [("changed line", format!("{file}:{line}  {text}"))]
            .into_iter()
            .chain(was.map(|was| ("  was", was)))
            .collect(),
    }
}

pub(super) fn uncompared(run: &DiffRun) -> impl Iterator<Item = &FileReport> {
    run.found.files.iter().filter(|file| file.status == FileStatus::Uncompared)
}

/// The changed files that cannot alter what the code does, in one line.
pub(super) fn inert(run: &DiffRun) -> Option<String> {
    let inert = run.found.files.iter().filter(|file| file.status == FileStatus::Inert);
    let mut names = Vec::from_iter(inert.map(|file| file.path.clone()));
    let rest = names.split_off(MOST_FILES.min(names.len()));
    names.extend((!rest.is_empty()).then(|| format!("and {} more", rest.len())));
    (!names.is_empty()).then(|| names.join(", "))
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
        lines.extend(call(difference).lines().map(plain));
        lines.extend([labelled(QUIET, "  old", old), labelled(QUIET, "  new", new)]);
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

/// What follows a count of functions that stand so.
pub(super) fn counted_word(standing: Standing, count: usize) -> &'static str {
    if standing == Standing::Differs && count > 1 { "differ" } else { standing.name() }
}

pub(super) fn tally(run: &DiffRun) -> String {
    let count = |(standing, count): (Standing, usize)| format!("{count} {}", counted_word(standing, count));
    let files = match uncompared(run).count() {
        0 => None,
        1 => Some("1 file not compared in full".into()),
        count => Some(format!("{count} files not compared in full")),
    };
    let counts: Vec<String> = counts(run).into_iter().map(count).chain(files).collect();
    let lead = if run.interrupted { "interrupted: " } else { "" };
    format!("{lead}{}", if counts.is_empty() { "no function changed".into() } else { counts.join(", ") })
}

pub fn listing(run: &DiffRun, time: Duration) -> String {
    let mut lines: Vec<String> =
        run.found.notes.iter().map(|note| format!("{} {}", paint(UNSURE, "!"), plain(note))).collect();
    let is_plain_twin = |a: &Compared, b: &Compared| {
        (a.standing, &a.reason) == (b.standing, &b.reason)
            && a.standing != Standing::Same
            && details(a).is_empty()
            && details(b).is_empty()
    };
    // By a changed line, the first function whose example blamed it.
    let mut blamers = std::collections::HashMap::new();
    for twins in run.found.functions.chunk_by(is_plain_twin) {
        let function = &twins[0];
        let style = match function.standing {
            standing if standing.is_finding() => BAD,
            Standing::Same => GOOD,
            Standing::Accepted => QUIET,
            _ => UNSURE,
        };
        let standing = paint(style, format!("{:8}", function.standing.name()));
        let names = indexmap::IndexSet::<_>::from_iter(twins.iter().map(|twin| twin.name.as_str()));
        let names = Vec::from_iter(names).join(", ");
        let blamed = Vec::from_iter(function.differences.iter().map(|difference| difference.lines.first()));
        let first = blamed.first().filter(|_| {
            function.is_caller
                && function.differences.iter().all(|own| own.test.is_none())
                && blamed.iter().all(|line| line.is_some() && blamers.contains_key(line))
        });
        if let Some(first) = first {
            let ([old, new], shown) = (sides(&function.differences[0]), call(&function.differences[0]));
            lines.pop_if(|last| last.is_empty());
            lines.push(format!(
                "{standing} {}: through the same change as {}",
                paint(NAME, &names),
                blamers[first]
            ));
            lines.extend([
                format!("    {}", plain(format!("{shown} was {old}, and is {new}"))),
                String::new(),
            ]);
            continue;
        }
        for line in blamed {
            blamers.entry(line).or_insert(&function.name);
        }
        lines.push(format!("{standing} {}: {}", paint(NAME, &names), plain(&function.reason)));
        lines.extend(details(function).into_iter().map(|line| format!("    {line}")));
        lines.extend((!function.differences.is_empty()).then(String::new));
    }
    let gap = |file: &FileReport| {
        format!("{} {}: {}", paint(UNSURE, "uncompared"), paint(NAME, plain(&file.path)), plain(&file.reason))
    };
    lines.extend(uncompared(run).map(gap));
    lines.extend(inert(run).map(|names| format!("{} {}", paint(QUIET, "inert   "), plain(names))));
    if run.found.functions.iter().any(|function| function.standing.needs_acceptance()) {
        lines.push(
            paint(QUIET, "If these changes are meant, run `mumt diff --accept` with the same `--against`.")
                .to_string(),
        );
    }
    lines.extend(lines.last().is_some_and(|last| !last.is_empty()).then(String::new));
    let effort =
        format!("(against {}, in {:.2} s, seed {})", run.found.against, time.as_secs_f64(), run.seed);
    lines.push(format!("{} {}", tally(run), paint(QUIET, effort)));
    lines.join("\n")
}
