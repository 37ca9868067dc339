//! The suspects of operators and laws need a model's verdict and evidence too, as its own do.

use std::collections::HashMap;
use std::mem::take;

use super::brief;
use super::feedback::shown;
use super::prompts::{self, REVIEW, fenced, filled};
use super::reply::Reply;
use super::subject::Subject;
use super::table::Table;
use super::verdict::{LAWS, Verdict};
use crate::discover::Found;
use crate::model::Unanswered;

/// Gives each of the subject's `suspects` its evidence, or makes it a question. Those of one bug become one.
pub fn weigh(subject: &Subject, suspects: &mut Vec<Found>, table: &Table<'_>) -> Result<(), Unanswered> {
    suspects.sort_by(|a, b| a.text.holds.content.cmp(&b.text.holds.content));
    let mut failures = Vec::new();
    for (number, found) in (1..).zip(&*suspects) {
        let Some(suspicion) = &found.suspicion else { continue };
        let guard =
            found.text.when.as_ref().map(|when| format!(" when `{}`", when.one_line())).unwrap_or_default();
        let example = shown(&suspicion.counterexample, suspicion.message.as_deref(), subject, table.spec);
        failures.extend(example.map(|text| {
            format!("{number}. `{}`{guard} fails, such as:\n{text}", found.text.holds.one_line())
        }));
    }
    let claims = Vec::from_iter(suspects.iter().map(|found| found.text.holds.content.as_str())).join("\n");
    let id = prompts::id(&subject.name, "laws", &[REVIEW, &subject.essence(), &claims]);
    let prompt = table.asker.prompt(&id).unwrap_or_else(|| {
        let spec =
            fenced("", "Fixed laws proposed these relations, with guessed inputs. Give verdicts alone.");
        let (laws, brief, results) = (LAWS.join(", "), brief::short(subject), failures.join("\n"));
        filled(REVIEW, &[("laws", &laws), ("brief", &brief), ("spec", &spec), ("results", &results)])
    });
    let reply =
        if failures.is_empty() { Ok(String::new()) } else { table.asker.ask(&id, &prompt, table.cancel) };
    let (entries, prose) = (Reply::read(reply.as_deref().unwrap_or_default()).entries, subject.prose());
    let verdict_on = |number: usize| {
        let own = entries
            .iter()
            .find(|(section, name, _)| section == "verdicts" && name.trim() == number.to_string());
        Verdict::read(&own?.2)
    };
    let mut firsts = HashMap::new();
    for (number, mut found) in (1..).zip(take(suspects)) {
        let Some(suspicion) = &mut found.suspicion else { continue };
        let verdict = verdict_on(number).map(|own| own.same_as.and_then(verdict_on).unwrap_or(own));
        match Verdict::weigh(verdict.as_ref(), &prose) {
            Ok((evidence, reason)) => (found.text.why, suspicion.reason) = (Some(evidence), reason),
            Err(reason) => (suspicion.is_question, suspicion.reason) = (true, reason),
        }
        let bug = verdict_on(number).and_then(|own| own.same_as).unwrap_or(number);
        let at =
            if suspicion.is_question { suspects.len() } else { *firsts.entry(bug).or_insert(suspects.len()) };
        match suspects.get_mut(at).and_then(|first| first.suspicion.as_mut()) {
            Some(first) => first.others.push(suspicion.counterexample.clone()),
            None => suspects.push(found),
        }
    }
    reply.map(drop)
}
