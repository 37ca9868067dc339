//! The review on a terminal: accept, reject or edit each relation. Every answer is saved at once.

use dialoguer::Input;
use dialoguer::console::{Key, Term};

use super::{Refusal, note, progress, say};
use crate::discover::{Discovery, Found, Vetting, reject, vet};
use crate::report::discovery;
use crate::spec::{Relation, RelationText, Spec, Text, add_constraints, add_relations};

pub fn run(spec: &Spec, discovery: &Discovery, vetting: &Vetting<'_>) -> Result<(), Refusal> {
    let (terminal, mut accepted) = (Term::stdout(), 0);
    // It gathers the constraints of all that is accepted.
    let mut vetted = Discovery::default();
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
                Ok(Key::Char('a' | 'y')) if found.suspicion.is_none() => {
                    break passes(spec, found, &mut vetted, vetting)?.then(|| found.text.clone());
                }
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
            say(format!("accepted as `{}`", write(spec, &vetted, &[text])?.join("")));
            accepted += 1;
        }
    }
    finish(spec, accepted);
    Ok(())
}

/// Runs the check before writing on one relation, and says why if it fails.
fn passes(
    spec: &Spec,
    found: &Found,
    vetted: &mut Discovery,
    vetting: &Vetting<'_>,
) -> Result<bool, Refusal> {
    let constraints = std::mem::take(&mut vetted.constraints);
    *vetted = Discovery { relations: vec![found.clone()], constraints, ..Discovery::default() };
    progress::showing("checking", Some(1), || 0, || vet(spec, vetted, vetting))?;
    let has_passed = vetted.relations.pop().is_some();
    discovery::listing(vetted).into_iter().for_each(say);
    Ok(has_passed)
}

/// Adds relations to the spec, with the constraints that `discovery` has for them. Gives their names.
pub fn write(spec: &Spec, discovery: &Discovery, relations: &[RelationText]) -> Result<Vec<String>, Refusal> {
    let constraints = discovery.constraints_for(spec, relations);
    add_constraints(&spec.path, &spec.source, &constraints)?;
    for it in constraints {
        note(format!("`{}` of `{}` has `{}`. {}", it.kind.key(), it.function, it.text, it.reason));
    }
    Ok(add_relations(&spec.path, &spec.source, relations)?)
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
