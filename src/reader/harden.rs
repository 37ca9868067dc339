//! Shows a model the mutants that its relations miss, and asks for more.

use indexmap::IndexMap;

use super::brief;
use super::conversation::{Conversation, Exchange};
use super::prompts::{self, HARDEN, card, clipped, fenced, filled};
use super::record::Outcome;
use super::table::Table;
use crate::lang::Value;
use crate::model::Unanswered;
use crate::score::Mutant;

const MOST_SHOWN: usize = 24;

/// Returns whether the model had something to add.
pub fn harden(
    talk: &mut Conversation<'_>,
    survivors: &[Mutant],
    table: &Table<'_>,
) -> Result<bool, Unanswered> {
    let subject = talk.subject;
    let is_own = |mutant: &&Mutant| {
        let (line, first) = (
            mutant.place.as_ref().map_or(0, |place| place.1),
            mutant.before.lines().next().unwrap_or_default().trim(),
        );
        let mut code = subject.source.iter().chain(&subject.helpers);
        code.any(|own| {
            line.checked_sub(own.line)
                .and_then(|at| own.text.lines().nth(at))
                .is_some_and(|text| text.contains(first))
        })
    };
    let mut by_line = IndexMap::<_, Vec<&Mutant>>::new();
    survivors.iter().filter(is_own).for_each(|mutant| by_line.entry(&mutant.place).or_default().push(mutant));
    let Some(last) = talk.last.as_ref().filter(|_| !by_line.is_empty()) else { return Ok(false) };
    let id = prompts::id(&subject.name, "harden", &[HARDEN, &last.id, &last.reply]);
    let prompt = table.asker.prompt(&id).unwrap_or_else(|| {
        // One of each line first, since one relation tends to catch a line's others.
        let turns = (0..MOST_SHOWN).flat_map(|turn| by_line.values().filter_map(move |own| own.get(turn)));
        let faults = Vec::from_iter(turns.take(MOST_SHOWN).map(|mutant| told(mutant, table))).join("\n");
        let spec = talk
            .record
            .proposal
            .text(|name| matches!(talk.record.outcomes.get(name), Some(Outcome::Holds(_))));
        let brief = brief::full(subject, table.spec, table.seed, table.cancel);
        let (spec, faults) = (fenced("toml", &spec), fenced("", &subject.privacy.hide(&faults)));
        filled(HARDEN, &[("brief", &brief), ("spec", &spec), ("results", &faults), ("card", card())])
    });
    let reply = table.asker.ask(&id, &prompt, table.cancel)?;
    talk.extend(Exchange { id, reply }, table);
    Ok(true)
}

fn told(mutant: &Mutant, table: &Table<'_>) -> String {
    let one_line = |text: &str| clipped(&Vec::from_iter(text.split_whitespace()).join(" "), 140);
    let difference =
        mutant.difference.as_ref().filter(|own| !super::feedback::names_a_file(&own.args, table.spec));
    let example = difference.map_or("; no relation ran it".into(), |own| {
        let [right, wrong] = [&own.original, &own.mutant]
            .map(|side| side.result().map_or_else(|error| error.name.clone(), |value| value.abridged(60)));
        format!("; {} then gives {wrong}, and not {right}", Value::call_text(&own.function, &own.args, 100))
    });
    format!("`{}` as `{}`{example}", one_line(&mutant.before), one_line(&mutant.after))
}
