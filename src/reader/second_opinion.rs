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
use crate::sorting::Sorting;

/// The laws stop by the clock, so a later run may have further suspects. Those of a third run stay questions.
const ROUNDS: usize = 2;

/// By a claim: the verdict on it, and the first claim that shows the same bug.
type Verdicts = HashMap<String, (Option<Verdict>, String)>;

/// Gives each of the subject's `suspects` its evidence, or makes it a question. Those of one bug become one.
pub fn weigh(subject: &Subject, suspects: &mut Vec<Found>, table: &Table<'_>) -> Result<(), Unanswered> {
    suspects.order_by(|a, b| a.text.holds.content.cmp(&b.text.holds.content));
    let mut verdicts = Verdicts::new();
    let ending = (0..ROUNDS).try_for_each(|round| ask((subject, round), suspects, &mut verdicts, table));
    let (prose, mut firsts) = (subject.prose(), HashMap::new());
    for mut found in take(suspects) {
        let Some(suspicion) = &mut found.suspicion else { continue };
        let (verdict, bug) = verdicts.get(&found.text.holds.content).cloned().unwrap_or_default();
        let at = match Verdict::weigh(verdict.as_ref(), &prose) {
            Ok((evidence, reason)) => {
                (found.text.why, suspicion.reason) = (Some(evidence), reason);
                *firsts.entry(bug).or_insert(suspects.len())
            }
            Err(reason) => {
                (suspicion.is_question, suspicion.reason) = (true, reason);
                suspects.len()
            }
        };
        match suspects.get_mut(at).and_then(|first| first.suspicion.as_mut()) {
            Some(first) => first.others.push(suspicion.counterexample.clone()),
            None => suspects.push(found),
        }
    }
    ending
}

/// Adds the verdicts on the claims that this round has asked about, or else on those that have none yet.
fn ask(
    (subject, round): (&Subject, usize),
    suspects: &[Found],
    verdicts: &mut Verdicts,
    table: &Table<'_>,
) -> Result<(), Unanswered> {
    let failure = |found: &Found| {
        let suspicion = found.suspicion.as_ref()?;
        let guard =
            found.text.when.as_ref().map(|when| format!(" when `{}`", when.one_line())).unwrap_or_default();
        let example = shown(&suspicion.counterexample, suspicion.message.as_deref(), subject, table.spec)?;
        let text = format!("`{}`{guard} fails, such as:\n{example}", found.text.holds.one_line());
        Some((found.text.holds.content.clone(), text))
    };
    let open = suspects.iter().filter(|found| !verdicts.contains_key(&found.text.holds.content));
    let (claims, failures): (Vec<String>, Vec<String>) = open.filter_map(failure).unzip();
    if claims.is_empty() {
        return Ok(());
    }
    let id = prompts::id(&subject.name, "laws", &[REVIEW, &subject.essence(), &round.to_string()]);
    let earlier = table.asker.shown(&id).and_then(|json| serde_json::from_str(&json).ok());
    let (prompt, claims) = match table.asker.prompt(&id).zip(earlier) {
        Some(asked) => asked,
        None => {
            table.asker.keep_shown(&id, &serde_json::to_string(&claims).unwrap_or_default())?;
            (prompt_for(subject, &failures), claims)
        }
    };
    let entries = Reply::read(&table.asker.ask(&id, &prompt, table.cancel)?).entries;
    let verdict_on = |number: usize| {
        let own = entries
            .iter()
            .find(|(section, name, _)| section == "verdicts" && name.trim() == number.to_string());
        Verdict::read(&own?.2)
    };
    for (number, claim) in (1..).zip(&claims) {
        let is_known = |first: &usize| (1..=claims.len()).contains(first) && verdict_on(*first).is_some();
        let first = verdict_on(number).and_then(|own| own.same_as).filter(is_known).unwrap_or(number);
        verdicts.insert(claim.clone(), (verdict_on(first), claims[first - 1].clone()));
    }
    Ok(())
}

fn prompt_for(subject: &Subject, failures: &[String]) -> String {
    let spec = fenced("", "Fixed laws proposed these relations, with guessed inputs. Give verdicts alone.");
    let results = Vec::from_iter((1..).zip(failures).map(|(number, text)| format!("{number}. {text}")));
    let (laws, brief, results) = (LAWS.join(", "), brief::short(subject), results.join("\n"));
    filled(REVIEW, &[("laws", &laws), ("brief", &brief), ("spec", &spec), ("results", &results)])
}
