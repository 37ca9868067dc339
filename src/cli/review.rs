//! The review on a terminal: accept, reject or edit each relation. Every answer is saved at once.

use dialoguer::Input;
use dialoguer::console::{Key, Term};

use super::{Refusal, note, say};
use crate::discover::{Discovery, reject};
use crate::report::discovery;
use crate::spec::{Relation, RelationText, Spec, Text, add_relations};

pub fn run(spec: &Spec, discovery: &Discovery) -> Result<(), Refusal> {
    let (terminal, mut accepted) = (Term::stdout(), 0);
    for (at, found) in discovery.relations.iter().enumerate() {
        say(format!(
            "\n{} of {}  {}",
            at + 1,
            discovery.relations.len(),
            discovery::found(found, 0).trim_end()
        ));
        let known = if found.suspicion.is_some() { "  [k]nown failure" } else { "" };
        say(format!("[a]ccept{known}  [r]eject  [e]dit  [s]kip  [q]uit"));
        let chosen = loop {
            match terminal.read_key() {
                Ok(Key::Char('a' | 'y')) => break Some(found.text.clone()),
                Ok(Key::Char('k')) if found.suspicion.is_some() => break Some(as_known_failure(&found.text)),
                Ok(Key::Char('e')) => break edited(spec, &found.text),
                Ok(Key::Char('r' | 'n')) => {
                    reject(spec, &found.text).map_err(|cause| Refusal::new(cause, None))?;
                    say("rejected");
                    break None;
                }
                Ok(Key::Char('s') | Key::Enter) => break None,
                Ok(Key::Char('q' | '\u{4}') | Key::Escape | Key::CtrlC) | Err(_) => {
                    finish(spec, accepted);
                    return Ok(());
                }
                Ok(_) => {}
            }
        };
        if let Some(text) = chosen {
            say(format!("accepted as `{}`", add_relations(&spec.path, &spec.source, &[text])?.join("")));
            accepted += 1;
        }
    }
    finish(spec, accepted);
    Ok(())
}

/// Dismisses the suspects and questions of some names, and adds those of others to the spec as known failures.
pub fn settle(
    spec: &Spec,
    discovery: &Discovery,
    (dismissed, accepted): (&[String], &[String]),
) -> Result<(), Refusal> {
    for found in discovery.relations.iter().chain(&discovery.questions).filter(|it| it.suspicion.is_some()) {
        if dismissed.contains(&found.text.name) {
            reject(spec, &found.text).map_err(|cause| Refusal::new(cause, None))?;
            note(format!("Dismissed `{}`.", found.text.name));
        } else if accepted.contains(&found.text.name) {
            add_relations(&spec.path, &spec.source, &[as_known_failure(&found.text)])?;
            note(format!("Added `{}` to {} as a known failure.", found.text.name, spec.path.display()));
        }
    }
    Ok(())
}

fn as_known_failure(text: &RelationText) -> RelationText {
    RelationText { xfail: Some("found by discovery".into()), ..text.clone() }
}

fn finish(spec: &Spec, accepted: usize) {
    if accepted > 0 {
        note(format!("\nAdded {accepted} to {}.", spec.path.display()));
    }
}

/// Asks again until the relation has no mistake. `None` if the user gives up.
fn edited(spec: &Spec, original: &RelationText) -> Option<RelationText> {
    let ask = |prompt: &str, initial: String| {
        Input::<String>::new()
            .with_prompt(prompt)
            .with_initial_text(initial)
            .allow_empty(true)
            .interact_text()
            .ok()
    };
    let mut text = original.clone();
    loop {
        text.name = ask("name", text.name).filter(|name| !name.trim().is_empty())?;
        text.holds = ask("holds", text.holds.content).filter(|holds| !holds.trim().is_empty())?.into();
        let when = ask("when", text.when.map(|when| when.content).unwrap_or_default())?;
        text.when = Some(when).filter(|when| !when.trim().is_empty()).map(Text::from);
        match Relation::compile(text.clone(), &spec.functions) {
            Ok(_) => return Some(text),
            Err(mistakes) => note(crate::report::diagnostics::render(&spec.error(mistakes))),
        }
    }
}
