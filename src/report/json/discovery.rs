//! `mumt discover` and `mumt catalog`.

use serde::Serialize;

use super::shared::{Example, Lines, example, lines, of_run, under, versioned};
use crate::commands::Run;
use crate::discover::{Discovery, Found, Reading, Source};
use crate::engine::{Depth, Exploration};
use crate::model::Usage;
use crate::report::discovery::status;
use crate::spec::{self, RelationText, Text};

#[derive(Default, Serialize)]
struct Report<'a> {
    relations: Vec<Relation<'a>>,
    questions: Vec<Relation<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Candidate<'a>>,
    notes: Vec<Note<'a>>,
    functions: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Usage>,
}

#[derive(Serialize)]
struct Candidate<'a> {
    holds: &'a str,
    fate: &'a str,
}

#[derive(Serialize)]
struct Note<'a> {
    function: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    status: Depth,
    reason: &'a str,
    unreached: Option<Lines<'a>>,
}

#[derive(Serialize)]
struct Relation<'a> {
    #[serde(flatten)]
    written: Written<'a>,
    spec: String,
    function: &'a str,
    operator: &'a str,
    origin: Source,
    why: Option<&'a str>,
    status: &'static str,
    counterexample: Option<Example<'a>>,
    condition: Option<&'a str>,
    kills: Option<usize>,
    reason: Option<&'a str>,
    other_counterexamples: Vec<Example<'a>>,
}

/// What a spec needs to state the relation.
#[derive(Serialize)]
struct Written<'a> {
    name: &'a str,
    holds: String,
    when: Option<String>,
    vars: Vec<String>,
    #[serde(rename = "let", skip_serializing_if = "Vec::is_empty")]
    lets: Vec<String>,
    rel_tol: f64,
    abs_tol: f64,
}

pub fn discovery(run: &Run<Vec<Discovery>>) -> String {
    let mut report =
        Report { model: Reading::of_all(&run.found).map(|reading| reading.usage), ..Report::default() };
    for discovery in &run.found {
        report.relations.extend(discovery.relations.iter().map(|found| relation(discovery, found)));
        report.questions.extend(discovery.questions.iter().map(|found| relation(discovery, found)));
        report.candidates.extend(discovery.fates.iter().map(|(holds, fate)| Candidate { holds, fate }));
        report.notes.extend(discovery.notes.iter().map(|(function, message)| Note { function, message }));
        report.functions.extend(discovery.functions.iter().map(function));
    }
    of_run(run, report)
}

fn function(Exploration { name, depth, reason, unreached, .. }: &Exploration) -> Function<'_> {
    Function { name, status: *depth, reason, unreached: unreached.as_ref().map(lines) }
}

fn written(text: &RelationText) -> Written<'_> {
    Written {
        name: &text.name,
        holds: text.holds.one_line(),
        when: text.when.as_ref().map(Text::one_line),
        vars: text.vars.iter().map(Text::one_line).collect(),
        lets: text.lets.iter().map(Text::one_line).collect(),
        rel_tol: text.tolerance.relative,
        abs_tol: text.tolerance.absolute,
    }
}

fn relation<'a>(discovery: &Discovery, found: &'a Found) -> Relation<'a> {
    let suspicion = found.suspicion.as_ref();
    Relation {
        written: written(&found.text),
        spec: discovery.path.display().to_string(),
        function: &found.function,
        operator: &found.operator,
        origin: found.origin,
        why: found.text.why.as_deref(),
        status: status(found),
        counterexample: suspicion.map(|doubt| example(&doubt.counterexample)),
        condition: suspicion.and_then(|doubt| Some(doubt.zone.as_ref()?.condition.as_str())),
        kills: found.kills,
        reason: suspicion.map(|doubt| doubt.reason.as_str()),
        other_counterexamples: suspicion.iter().flat_map(|doubt| &doubt.others).map(example).collect(),
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    about: &'a str,
    params: Vec<String>,
    uses: &'a [String],
    relations: Vec<Written<'a>>,
}

pub fn catalog(entries: &[&spec::Entry]) -> String {
    let entries = entries.iter().map(|spec::Entry { name, about, params, uses, relations, .. }| {
        let params = params.iter().map(Text::one_line).collect();
        Entry { name, about, params, uses, relations: relations.iter().map(written).collect() }
    });
    versioned(under("entries", Vec::from_iter(entries)))
}
