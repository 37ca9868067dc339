//! The review on a terminal: accept, reject or edit each relation. Every answer is saved at once.

use dialoguer::Input;
use dialoguer::console::{Key, Term};

use super::console::{note, say};
use crate::commands::discover::{Review, as_known_failure};
use crate::commands::{Context, Refusal};
use crate::discover::{Discovery, reject};
use crate::report::discovery;
use crate::spec::{Relation, RelationText, Spec, Text};

pub fn run(
    spec: &Spec,
    Discovery { relations, .. }: &Discovery,
    context: &Context<'_>,
) -> Result<(), Refusal> {
    let (terminal, mut review, mut accepted) = (Term::stdout(), Review::new(spec), 0);
    'all: for (number, found) in (1..).zip(relations) {
        say(format!("\n{number} of {}  {}", relations.len(), discovery::found(found, 0).trim_end()));
        let known = if found.suspicion.is_some() { "  [k]nown failure" } else { "" };
        say(format!("[a]ccept{known}  [r]eject  [e]dit  [s]kip  [q]uit"));
        let chosen = loop {
            match terminal.read_key() {
                Ok(Key::Char('a' | 'y')) if found.suspicion.is_none() => {
                    let passes = review.passes(found, context)?;
                    discovery::listing(&review.vetted).into_iter().for_each(say);
                    break passes.then(|| found.text.clone());
                }
                Ok(Key::Char('a' | 'y')) => break Some(found.text.clone()),
                Ok(Key::Char('k')) if found.suspicion.is_some() => break Some(as_known_failure(&found.text)),
                Ok(Key::Char('e')) => break edited(spec, &found.text),
                Ok(Key::Char('r' | 'n')) => {
                    reject(spec, &found.text)?;
                    say("rejected");
                    break None;
                }
                Ok(Key::Char('s') | Key::Enter) => break None,
                Ok(Key::Char('q' | '\u{4}') | Key::Escape | Key::CtrlC) | Err(_) => break 'all,
                Ok(_) => {}
            }
        };
        if let Some(text) = chosen {
            say(format!("accepted as `{}`", review.accept(text, context)?));
            accepted += 1;
        }
    }
    if accepted > 0 {
        note(format!("\nAdded {accepted} to {}.", spec.path.display()));
    }
    Ok(())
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
