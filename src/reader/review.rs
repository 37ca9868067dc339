//! The prompt that takes failures, mistakes and unreached lines back to the model.

use std::path::Path;

use indexmap::IndexSet;

use super::brief;
use super::feedback::shown;
use super::prompts::{REVIEW, card, fenced, filled};
use super::record::{Outcome, Record, Shown};
use super::subject::Subject;
use super::verdict::LAWS;
use crate::spec::Spec;

/// The rounds after the first in which mistakes go back. One more may follow, for verdicts alone.
const REPAIRS: usize = 2;
const MOST_FAILURES: usize = 20;
/// Fewer lines that never ran are not worth a round of their own.
const MANY_LINES: usize = 4;
const MOST_LINES: usize = 15;

/// With the failures that it asks about, in their order. `None` if there is nothing to say after this `round`.
pub fn prompt(record: &Record, subject: &Subject, spec: &Spec, round: usize) -> Option<(String, Vec<Shown>)> {
    let (failures, asked) = open_failures(record, subject, spec);
    let mistakes = if round <= REPAIRS { record.mistakes() } else { Vec::new() };
    let lines = if round == 1 { unreached_lines(record, subject) } else { Vec::new() };
    if round > REPAIRS + 1 || (failures.is_empty() && mistakes.is_empty() && lines.len() < MANY_LINES) {
        return None;
    }
    let is_concerned = |name: &str| {
        asked.iter().any(|shown| shown.relation == name)
            || (round <= REPAIRS && matches!(record.outcomes.get(name), Some(Outcome::Mistaken(_))))
    };
    let held = record.outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Holds(_)));
    let results = [
        ("These hold, and are not shown: ", Vec::from_iter(held.map(|(name, _)| name.as_str())).join(", ")),
        ("## Failures\n\n", failures.join("\n")),
        ("## Mistakes\n\n", Vec::from_iter(mistakes.iter().map(|mistake| format!("- {mistake}"))).join("\n")),
        (
            "## Lines that never ran\n\n",
            if lines.is_empty() { String::new() } else { fenced("", &lines.join("\n")) },
        ),
    ];
    let results =
        results.iter().filter(|(_, text)| !text.is_empty()).map(|(title, text)| format!("{title}{text}"));
    let brief = match record.proposal.relations().next() {
        Some(_) => brief::short(subject),
        None => format!("{}\n\n{}", brief::short(subject), brief::names(subject, spec)),
    };
    let needs_card = !mistakes.is_empty() || failures.is_empty();
    let parts = [
        ("laws", LAWS.join(", ")),
        ("brief", brief),
        ("spec", fenced("toml", &record.proposal.text(is_concerned))),
        ("results", subject.privacy.hide(&Vec::from_iter(results).join("\n\n"))),
        ("card", if needs_card { format!("\n# The language\n\n{}", card()) } else { String::new() }),
    ];
    Some((filled(REVIEW, &parts.each_ref().map(|(name, text)| (*name, text.as_str()))), asked))
}

/// Those that have no verdict yet.
fn open_failures(record: &Record, subject: &Subject, spec: &Spec) -> (Vec<String>, Vec<Shown>) {
    let (mut texts, mut asked) = (Vec::new(), Vec::new());
    for (name, outcome) in &record.outcomes {
        let Outcome::Failed(failed) = outcome else { continue };
        let share = match 100.0 * failed.share {
            0.0 => String::new(),
            percent => format!(" in about {:.0}% of cases", percent.max(1.0)),
        };
        for failure in failed.failures.iter().filter(|_| failed.verdict.is_none()) {
            let text = shown(&failure.counterexample, failure.message.as_deref(), subject, spec);
            let Some(text) = text.filter(|_| asked.len() < MOST_FAILURES) else { continue };
            asked.push(Shown {
                relation: name.clone(),
                claim: record.proposal.claim(name),
                inputs: failure.inputs(),
            });
            texts.push(format!("{}. `{name}` fails{share}, such as:\n{text}", asked.len()));
        }
    }
    (texts, asked)
}

/// Those of the subject's own source.
fn unreached_lines(record: &Record, subject: &Subject) -> Vec<String> {
    let line_at = |(file, number): (&Path, usize)| {
        let mut own = subject.source.iter().filter(|excerpt| excerpt.file == file.canonicalize().ok());
        let line = own.find_map(|excerpt| excerpt.text.lines().nth(number.checked_sub(excerpt.line)?))?;
        Some(line.trim().to_string())
    };
    let bodies = record.unreached.iter().map(|unreached| &unreached.body);
    let places = bodies.flat_map(|body| body.lines.iter().map(|&number| (body.file.as_ref(), number)));
    IndexSet::<_>::from_iter(places).into_iter().filter_map(line_at).take(MOST_LINES).collect()
}
