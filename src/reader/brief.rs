//! A subject as text for a model, or for a coding agent.

use std::time::Duration;

use super::excerpts::{Excerpt, without_docstring};
use super::library::{Offer, references};
use super::prompts::{clipped, fenced};
use super::subject::Subject;
use crate::engine::Session;
use crate::lang::{FunctionId, Value};
use crate::spec::Spec;
use crate::target::Cancel;

const SAMPLED_CALLS: usize = 4;
const SAMPLING_TIME: Duration = Duration::from_secs(2);
const LONGEST_DECLARATION: usize = 700;

/// What the code promises and does. It is all that a verdict needs.
pub fn short(subject: &Subject) -> String {
    let all_docs = Vec::from_iter(subject.docs.iter().map(|(_, docs)| docs.as_str())).join("\n");
    let titled = |(label, docs): &(String, String)| (!docs.is_empty()).then(|| format!("{label}: {docs}"));
    let docs = Vec::from_iter(subject.docs.iter().filter_map(titled)).join("\n\n");
    let kind = subject.language.map_or("a service or a command", |language| language.name);
    let parts = [
        format!("# The code under test: `{}`, in {kind}", subject.name),
        section("Documentation", "", &docs),
        section("From the README", "", &subject.readme),
        section("Source", "", &code(&subject.source, &all_docs)),
    ];
    subject.privacy.hide(&joined(&parts))
}

/// With its helpers, and what may be called.
pub fn full(subject: &Subject, spec: &Spec, seed: u64, cancel: &Cancel) -> String {
    let parts = [
        section("What it calls and reads", "", &code(&subject.helpers, "")),
        section("Some calls", "", &sample_calls(subject, spec, seed, cancel).join("\n")),
    ];
    joined(&[short(subject), subject.privacy.hide(&joined(&parts)), names(subject, spec)])
}

/// What may be declared.
pub fn names(subject: &Subject, spec: &Spec) -> String {
    let listed = subject.language.into_iter().flat_map(references);
    let listed = Vec::from_iter(listed.map(|(container, names)| format!("{container}: {names}"))).join("; ");
    let parts = [
        section(
            "Its names and locations. The domains are guesses, often too narrow: write your own",
            "toml",
            &declarations(subject, spec),
        ),
        section("Other functions that you may declare, and methods", "", &subject.others.join("\n")),
        section("References that you may declare, as \"module:name\"", "", &listed),
    ];
    subject.privacy.hide(&joined(&parts))
}

pub fn briefs(subjects: &[Subject], spec: &Spec, seed: u64, cancel: &Cancel) -> Vec<String> {
    subjects.iter().map(|subject| full(subject, spec, seed, cancel)).collect()
}

fn joined(parts: &[String]) -> String {
    Vec::from_iter(parts.iter().filter(|part| !part.is_empty()).map(String::as_str)).join("\n\n")
}

fn section(title: &str, language: &str, text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("## {title}\n\n{}", fenced(language, text)) }
}

fn code(excerpts: &[Excerpt], docs: &str) -> String {
    Vec::from_iter(excerpts.iter().map(|excerpt| without_docstring(excerpt, docs).trim_end().to_string()))
        .join("\n\n")
}

/// A method is called on its object, and needs no declaring.
fn own_offers(subject: &Subject) -> impl Iterator<Item = &Offer> {
    let takes_self = |offer: &Offer| {
        let params = offer.declaration.as_ref().and_then(|table| table.get("params")?.as_array());
        params.and_then(|params| params.get(0)?.as_str()).is_some_and(|first| first.starts_with("self:"))
    };
    let own = subject.offers.iter().filter(|offer| subject.functions.contains(&offer.name));
    own.filter(move |offer| subject.functions.len() == 1 || !takes_self(offer))
}

/// Only the keys that a reply may have. The others may hold addresses and headers.
fn declarations(subject: &Subject, spec: &Spec) -> String {
    let line = |offer: &Offer| {
        let mut table = offer.declaration.clone().unwrap_or_else(|| offer.keys.clone());
        let location = subject.language.map(|language| language.runtime.key());
        table.retain(|key, _| {
            ["params", "requires", "rejects", "bigint"].contains(&key) || Some(key) == location
        });
        let described =
            spec.functions.iter().find(|function| function.name == offer.name && function.is_service());
        for function in described.iter().filter(|_| !table.contains_key("params")).collect::<Vec<_>>() {
            let params = function.params().iter().map(|param| param.text.content.as_str());
            table.insert("params", toml_edit::Array::from_iter(params).into());
        }
        table.fmt();
        clipped(
            &format!("{} = {table}", offer.name),
            LONGEST_DECLARATION * if described.is_some() { 4 } else { 1 },
        )
    };
    Vec::from_iter(own_offers(subject).take(12).map(line)).join("\n")
}

/// They show the form of the results, which documentation often leaves out.
fn sample_calls(subject: &Subject, spec: &Spec, seed: u64, cancel: &Cancel) -> Vec<String> {
    let declared = own_offers(subject)
        .filter_map(|offer| FunctionId::find(&spec.functions, |own| own.name == offer.name));
    let functions =
        Vec::from_iter(declared.filter(|&at| !spec.functions[at].is_stateful()).take(SAMPLED_CALLS));
    let Ok(mut session) = Session::start(spec, functions.clone(), (seed, 1), cancel) else {
        return Vec::new();
    };
    session.limit(&cancel.within(Some(SAMPLING_TIME)), u64::MAX);
    let mut lines = Vec::new();
    for &function in &functions {
        let (name, is_service) = (&spec.functions[function].name, spec.functions[function].is_service());
        let rows = session.sample_calls(
            function,
            "brief",
            if is_service { 2 } else { SAMPLED_CALLS / functions.len() },
        );
        let outcomes = session.labs()[0].call(function, &Vec::from_iter(rows.iter().map(Vec::as_slice)));
        for (row, outcome) in rows.iter().zip(outcomes.unwrap_or_default()) {
            let result = outcome
                .result()
                .map_or_else(|error| format!("raises {}", error.name), |value| format!("= {value}"));
            if !subject.privacy.has_secret(&result) && !super::feedback::names_a_file(row, spec) {
                let result = clipped(&result, if is_service { 600 } else { 120 });
                lines.push(format!("{} {result}", Value::call_text(name, row, 100)));
            }
        }
    }
    lines
}
