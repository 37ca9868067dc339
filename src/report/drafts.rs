//! `mumt init`, for a person and as JSON.

use serde_json::json;

use super::json::{VERSION, pretty};
use super::style::{NAME, paint, plain, shell_word};
use crate::init::Draft;

pub fn functions(draft: &Draft) -> String {
    let lines = draft.functions.iter().map(|function| {
        let params: Vec<String> = function.params.iter().map(|param| param.declaration()).collect();
        let requires = function.requires.iter().map(|it| format!(", requires {it}"));
        let rejects = function.rejects.iter().map(|it| format!(", rejects {it}"));
        format!(
            "{}{}",
            paint(NAME, &function.name),
            plain(format!("({}){}", params.join(", "), requires.chain(rejects).collect::<String>()))
        )
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn skipped(draft: &Draft) -> Vec<String> {
    let skipped = draft.skipped.iter().map(|(name, why)| format!("`{name}` is left out: {why}"));
    skipped.chain(draft.notes.iter().cloned()).map(|note| plain(format!("note: {note}"))).collect()
}

pub fn written(draft: &Draft) -> String {
    let path = draft.path.display().to_string();
    let has_guesses = draft.functions.iter().flat_map(|it| &it.params).any(|it| it.is_guess || it.is_untyped);
    let advice = if has_guesses { "Check the domains marked as guesses, then" } else { "Now" };
    format!("{}\n\nWrote {path}. {advice} run: mumt discover {}", functions(draft), shell_word(&path))
}

pub fn json(draft: &Draft, is_written: bool) -> String {
    let operations = draft.functions.iter().map(|function| {
        json!({"name": function.name, "params": function.params.iter().map(|param| &param.name).collect::<Vec<_>>()})
    });
    pretty(&json!({
        "version": VERSION,
        "spec": is_written.then(|| draft.path.display().to_string()),
        "operations": operations.collect::<Vec<_>>(),
        "skipped": draft.skipped.iter().map(|(name, reason)| json!({"name": name, "reason": reason})).collect::<Vec<_>>(),
    }))
}
