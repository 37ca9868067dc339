//! `mumt init`, for a person.

use indexmap::IndexMap;

use super::style::{NAME, paint, plain, shell_word};
use crate::init::Draft;

/// A notice names at most this many functions.
const MOST_NAMED: usize = 8;

pub fn functions(draft: &Draft) -> String {
    let lines = draft.functions.iter().map(|function| {
        let params: Vec<String> = function.params.iter().map(|param| param.declaration()).collect();
        let requires = function.requires.iter().map(|constraint| format!(", requires {constraint}"));
        let rejects = function.rejects.iter().map(|error| format!(", rejects {error}"));
        format!(
            "{}{}",
            paint(NAME, &function.name),
            plain(format!("({}){}", params.join(", "), requires.chain(rejects).collect::<String>()))
        )
    });
    let domains = draft
        .domains
        .iter()
        .map(|domain| format!("{} = {}", paint(NAME, &domain.name), plain(domain.text())));
    domains.chain(lines).collect::<Vec<_>>().join("\n")
}

pub fn skipped(draft: &Draft) -> Vec<String> {
    let mut by_reason = IndexMap::<&str, Vec<String>>::new();
    for (name, why) in &draft.skipped {
        by_reason.entry(why).or_default().push(format!("`{name}`"));
    }
    let skipped = by_reason.iter().flat_map(|(why, names)| match names.len() {
        ..=3 => names.iter().map(|name| format!("{name} is left out: {why}")).collect(),
        count if count <= MOST_NAMED => vec![format!("each of {} is left out: {why}", names.join(", "))],
        count => {
            let (named, more) = (names[..MOST_NAMED].join(", "), count - MOST_NAMED);
            vec![format!("each of {named} and {more} more is left out: {why}")]
        }
    });
    skipped.chain(draft.notes.iter().cloned()).map(|note| plain(format!("note: {note}"))).collect()
}

pub fn written(draft: &Draft) -> String {
    let path = draft.path.display().to_string();
    let mut params = draft.functions.iter().flat_map(|function| &function.params);
    let has_guesses = params.any(|param| param.is_guess || param.is_untyped);
    let advice = if has_guesses { "Check the domains marked as guesses, then" } else { "Now" };
    format!("{}\n\nWrote {path}. {advice} run: mumt discover {}", functions(draft), shell_word(&path))
}

/// What discovery says of the draft that it goes on from.
pub fn guesses(draft: &Draft) -> Vec<String> {
    let ending =
        if draft.functions.len() <= MOST_NAMED { format!(":\n{}", functions(draft)) } else { ".".into() };
    let advice =
        format!("With no spec, the domains are guesses; `mumt init` writes them out to edit{ending}");
    draft.notes.iter().cloned().chain([advice]).collect()
}
