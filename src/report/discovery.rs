//! `mumt discover` and `mumt catalog`, for a person.

use std::time::Duration;

use indexmap::IndexMap;

use super::counterexample::counterexample;
use super::exploration::{self, first_names};
use super::style::{
    BAD, GOOD, NAME, QUIET, UNSURE, counted, labelled, named, paint, plain, thousands, width_of,
};
use super::terminal::zone;
use crate::commands::Run;
use crate::discover::{Discovery, Found, Reading, Suspicion};
use crate::engine::Depth;
use crate::explain::Counterexample;
use crate::lang::Value;
use crate::lang::compare::Tolerance;
use crate::model::Usage;
use crate::spec::{Entry, RelationText, Text};
use crate::target::Body;

const MOST_QUESTIONS: usize = 10;

pub(super) const CAUTION: &str = "A discovered relation describes the code as it is, bugs included. It is a \
    requirement once you accept it.";

/// What completes a relation, each with its label: its guard, its variables and its tolerances.
pub(super) fn terms(text: &RelationText) -> Vec<(&'static str, String)> {
    let mut terms = Vec::from_iter(text.when.as_ref().map(|when| ("when", when.one_line())));
    terms.extend(text.lets.iter().map(|definition| ("let", definition.one_line())));
    terms.extend(text.vars.iter().map(|declaration| ("for", declaration.one_line())));
    let (own, default) = (text.tolerance, Tolerance::default());
    for (key, own, default) in
        [("rel_tol", own.relative, default.relative), ("abs_tol", own.absolute, default.absolute)]
    {
        terms.extend((own != default).then(|| (key, Value::Float(own).to_string())));
    }
    terms.extend(text.why.clone().map(|evidence| ("why", evidence)));
    terms
}

fn term_lines(text: &RelationText) -> Vec<String> {
    terms(text).into_iter().map(|(label, text)| labelled(QUIET, label, text)).collect()
}

pub(super) fn status(found: &Found) -> &'static str {
    found.suspicion.as_ref().map_or("holds", |doubt| if doubt.is_question { "question" } else { "suspect" })
}

pub(super) fn suspicion_words(suspicion: &Suspicion) -> String {
    let share = match 100.0 * (1.0 - suspicion.failing) {
        share if share > 99.0 => "over 99%".into(),
        share => format!("{share:.0}%"),
    };
    format!("holds in {share} of groups; {}", suspicion.reason)
}

fn headed(mark: String, text: &RelationText, name_width: usize, lines: Vec<String>) -> String {
    let below: String = lines.iter().map(|line| format!("\n    {line}")).collect();
    format!("{mark} {}{}{below}", named(&text.name, name_width), plain(text.holds.one_line()))
}

pub fn found(found: &Found, name_width: usize) -> String {
    let mut lines = term_lines(&found.text);
    let Some(suspicion) = &found.suspicion else {
        lines.extend(found.kills.map(|kills| labelled(QUIET, "kills", counted(kills as u64, "mutant"))));
        // A slow function gets a short trial, and the user should know.
        lines.extend(
            (found.groups < 400).then(|| labelled(QUIET, "tried on", counted(found.groups, "fresh group"))),
        );
        return headed(paint(GOOD, "✓"), &found.text, name_width, lines);
    };
    lines.extend(counterexample(&suspicion.counterexample));
    lines.extend(suspicion.message.iter().map(|message| labelled(BAD, "error", message)));
    lines.extend(suspicion.zone.iter().map(zone));
    lines.extend(suspicion.others.iter().map(|other| labelled(QUIET, "also for", inputs(other))));
    lines.extend(code_place(suspicion).map(|place| labelled(QUIET, "code at", place)));
    lines.push(labelled(UNSURE, "suspect", suspicion_words(suspicion)));
    headed(paint(UNSURE, "?"), &found.text, name_width, lines) + "\n"
}

/// Each note once, with the functions that share it. One that only says why a function was skipped is left to its status.
pub(super) fn shared_notes(discovery: &Discovery) -> IndexMap<&str, Vec<&str>> {
    let is_status = |note: &str| {
        discovery.functions.iter().any(|own| own.depth == Depth::Skipped && note.ends_with(&own.reason))
    };
    let mut shared = IndexMap::<&str, Vec<&str>>::new();
    for (function, note) in discovery.notes.iter().filter(|(_, note)| !is_status(note)) {
        shared.entry(note).or_default().push(function);
    }
    shared
}

pub fn notes(discovery: &Discovery) -> Vec<String> {
    let line = |(note, names): (&str, Vec<&str>)| {
        format!("{} {}: {}", paint(UNSURE, "!"), first_names(&names), plain(note))
    };
    shared_notes(discovery).into_iter().map(line).collect()
}

pub(super) fn code_place(suspicion: &Suspicion) -> Option<String> {
    suspicion.place.clone().map(|(file, line)| exploration::lines(&Body { file, lines: vec![line] }))
}

fn inputs(example: &Counterexample) -> String {
    let assignments = example.vars.iter().map(|(name, value)| format!("{name} = {}", value.abridged(60)));
    Vec::from_iter(assignments).join(", ")
}

/// Suspects, questions, each function's relations, and then what was left untested.
pub fn listing(discovery: &Discovery) -> Vec<String> {
    let width = discovery.relations.iter().map(|found| width_of(&found.text.name)).max().unwrap_or(0);
    let (suspects, holding): (Vec<&Found>, Vec<&Found>) =
        discovery.relations.iter().partition(|found| found.suspicion.is_some());
    let fates =
        discovery.fates.iter().map(|(holds, fate)| format!("{}\n    {}", plain(holds), paint(QUIET, fate)));
    let mut lines = Vec::from_iter(fates);
    lines.extend((!suspects.is_empty()).then(|| paint(NAME, "Suspects")));
    lines.extend(suspects.iter().map(|suspect| found(suspect, 0)));
    let questions =
        discovery.questions.iter().filter_map(|question| Some((question, question.suspicion.as_ref()?)));
    lines.extend((!discovery.questions.is_empty()).then(|| paint(NAME, "Questions")));
    lines.extend(questions.take(MOST_QUESTIONS).map(|(question, suspicion)| {
        let what = suspicion.message.as_ref().map(|message| format!(" ({message})")).unwrap_or_default();
        let example = format!("fails for {}{what}; {}", inputs(&suspicion.counterexample), suspicion.reason);
        headed(" ".into(), &question.text, 0, vec![paint(QUIET, example)])
    }));
    let more = discovery.questions.len().saturating_sub(MOST_QUESTIONS) + discovery.unshown;
    if more > 0 {
        lines
            .push(paint(QUIET, format!("  and {more} more; `--explain FUNCTION` shows all of a function's")));
    }
    lines.extend((!discovery.questions.is_empty()).then(String::new));
    for own in holding.chunk_by(|a, b| a.function == b.function) {
        lines.extend((discovery.functions.len() > 1).then(|| paint(NAME, &own[0].function)));
        lines.extend(own.iter().map(|relation| found(relation, width)));
    }
    [lines, notes(discovery), exploration::listing(&discovery.functions)].concat()
}

pub fn summary(Run { seed, found: all, .. }: &Run<Vec<Discovery>>, time: Duration) -> String {
    let relations = || all.iter().flat_map(|discovery| &discovery.relations);
    let suspects = relations().filter(|found| found.suspicion.is_some()).count() as u64;
    let holding = relations().count() as u64 - suspects;
    let known: usize = all.iter().map(|discovery| discovery.known).sum();
    let questions = all.iter().map(|discovery| (discovery.questions.len() + discovery.unshown) as u64).sum();
    let mut parts = Vec::from_iter((suspects > 0).then(|| paint(UNSURE, counted(suspects, "suspect"))));
    parts.extend((questions > 0).then(|| counted(questions, "question")));
    parts.push(paint(GOOD, counted(holding, if known > 0 { "new relation" } else { "relation" })));
    parts.extend((known > 0).then(|| format!("{known} already in the spec or rejected")));
    let scores = all.iter().filter_map(|discovery| discovery.score);
    parts.extend(scores.map(|score| format!("a score of {:.1}%", 100.0 * score)));
    let functions = || all.iter().flat_map(|discovery| &discovery.functions);
    let explored = functions().filter(|function| function.depth == Depth::Explored).count();
    parts.push(format!("{explored} of {} explored", counted(functions().count() as u64, "function")));
    let calls = counted(all.iter().map(|discovery| discovery.calls).sum(), "call");
    let effort = paint(QUIET, format!("({calls} in {:.2} s, seed {seed})", time.as_secs_f64()));
    let caution = if holding > 0 { format!("\n{CAUTION}") } else { String::new() };
    let usage =
        Reading::of_all(all).map(|reading| format!("\n{}", usage(&reading.usage))).unwrap_or_default();
    format!("{} {effort}{usage}{caution}", parts.join(", "))
}

pub(super) fn usage(usage: &Usage) -> String {
    let about = if usage.is_estimate { "about " } else { "" };
    let kept =
        if usage.cached > 0 { format!("; {} had been answered before", usage.cached) } else { String::new() };
    let (input, output) = (counted(usage.input_tokens, "token"), thousands(usage.output_tokens));
    format!(
        "The model answered {}, with {about}{input} in and {output} out{kept}.",
        counted(usage.prompts, "prompt")
    )
}

/// What to do about the prompts in a folder that have no reply.
pub fn missing(reading: &Reading) -> String {
    let paths: String =
        reading.usage.missing.iter().map(|path| format!("\n  {}", plain(path.display()))).collect();
    format!("Answer each ID.prompt.md in an ID.reply.md beside it, and then run this again:{paths}")
}

/// A line for each entry, or one entry in full.
pub fn catalog(entries: &[&Entry]) -> String {
    let width = entries.iter().map(|entry| entry.usage().len()).max().unwrap_or(0);
    let line = |entry: &&Entry| {
        format!("{}   {}", paint(NAME, format!("{:width$}", entry.usage())), plain(&entry.about))
    };
    let mut lines: Vec<String> = entries.iter().map(line).collect();
    if let [entry] = entries {
        let params: Vec<String> = entry.params.iter().map(Text::one_line).collect();
        lines.push(plain(format!("f({})", params.join(", "))));
        let width = entry.relations.iter().map(|text| text.name.len()).max().unwrap_or(0);
        lines.extend(entry.relations.iter().map(|text| headed(" ".into(), text, width, term_lines(text))));
    }
    lines.join("\n")
}
