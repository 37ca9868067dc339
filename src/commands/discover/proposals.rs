//! What becomes of the relations that discovery proposes: they are written, dismissed, or kept as suspects.

use super::request::{Purpose, Request};
use super::stages::{holding, vet};
use crate::check::{Suspect, save_suspects};
use crate::commands::refusal::all_known;
use crate::commands::{Context, Refusal};
use crate::discover::{Discovery, Found, Memory, Reading, reject};
use crate::engine::Depth;
use crate::spec::{
    Constraint, RelationText, Spec, add_constraints, add_declarations, add_relations, lock_for_writing,
};

/// Does with each spec's discovery what the request asks. Returns whether a suspect is still open.
pub fn settle(
    specs: &[Spec],
    all: &[Discovery],
    request: &Request,
    context: &Context<'_>,
) -> Result<bool, Refusal> {
    let settled = [&request.dismiss[..], &request.accept].concat();
    all_known(&settled, "suspect", all.iter().flat_map(doubts).map(|text| text.name.as_str()))?;
    for (spec, discovery) in specs.iter().zip(all) {
        for text @ RelationText { name, .. } in doubts(discovery) {
            if request.dismiss.contains(name) {
                reject(spec, text)?;
                context.remark(format!("Dismissed `{name}`."));
            } else if request.accept.contains(name) {
                let _lock = lock_for_writing(&spec.path);
                add_declarations(spec, std::slice::from_ref(text))?;
                add_relations(&spec.path, &spec.source, &[as_known_failure(text)])?;
                context.remark(format!("Added `{name}` to {} as a known failure.", spec.path.display()));
            }
        }
        if !context.cancel.is_requested() && request.explain.is_none() {
            keep_suspects(spec, discovery, request).unwrap_or_else(|warning| context.warn(warning));
        }
    }
    for (spec, discovery) in specs.iter().zip(all) {
        let mut texts: Vec<RelationText> = holding(discovery).map(|found| found.text.clone()).collect();
        if request.purpose == Purpose::Write && !texts.is_empty() && !context.cancel.is_requested() {
            let _lock = lock_for_writing(&spec.path);
            // Another run may have added the same meanwhile, with its own guards.
            if let Some(now) = Spec::load(&spec.path).ok().filter(|now| now.source != spec.source) {
                let (then, now) = (Memory::of(spec), Memory::of(&now));
                texts.retain(|text| then.knows_text(text) || !now.knows_text(text));
            }
            write(spec, discovery, &texts, context)?;
            context.remark(format!("Added {} to {}.", texts.len(), spec.path.display()));
        }
    }
    let reading = Reading::of_all(all);
    if reading.as_ref().is_some_and(|reading| reading.is_useless) {
        let help = "the notes say what was wrong with its replies; it takes a strong general model";
        return Err(Refusal::with_help("the model gave no usable relation", help));
    }
    let has_excuse = reading
        .is_some_and(|reading| reading.is_unfinished || (reading.subjects == 0 && request.since.is_some()));
    if !all.iter().any(has_tested_something) && !context.cancel.is_requested() && !has_excuse {
        let help = "give it examples in docstrings or the README, record some with `mumt init --tests`, or \
            write or widen its `params` in a spec";
        return Err(Refusal::with_help("no function was explored, so nothing was tested", help));
    }
    let is_open = |found: &Found| found.suspicion.is_some() && !settled.contains(&found.text.name);
    Ok(all.iter().flat_map(|discovery| &discovery.relations).any(is_open))
}

/// Its suspects and questions.
fn doubts(discovery: &Discovery) -> impl Iterator<Item = &RelationText> {
    let all = discovery.relations.iter().chain(&discovery.questions);
    all.filter(|found| found.suspicion.is_some()).map(|found| &found.text)
}

fn has_tested_something(discovery: &Discovery) -> bool {
    !discovery.relations.is_empty()
        || discovery.questions.iter().any(|question| !question.is_crash())
        || discovery.known > 0
        || discovery.functions.iter().any(|function| function.depth == Depth::Explored)
}

/// For `mumt replay` and `mumt failures`.
fn keep_suspects(spec: &Spec, discovery: &Discovery, request: &Request) -> Result<(), String> {
    let kept = discovery.relations.iter().filter(|found| !request.dismiss.contains(&found.text.name));
    let suspects = kept.filter_map(|found| {
        Some(Suspect::new(&found.function, &found.text, &found.suspicion.as_ref()?.counterexample.vars))
    });
    let is_explored = |function: &str| {
        request.since.is_none()
            && (request.only.is_empty() || request.only.iter().any(|name| name == function))
    };
    save_suspects(spec, is_explored, suspects.collect())
}

pub fn as_known_failure(text: &RelationText) -> RelationText {
    RelationText { xfail: Some("found by discovery".into()), ..text.clone() }
}

/// Adds relations to the spec, with the constraints that `discovery` has for them. Gives their names.
fn write(
    spec: &Spec,
    discovery: &Discovery,
    relations: &[RelationText],
    context: &Context<'_>,
) -> Result<Vec<String>, Refusal> {
    let constraints = discovery.constraints_for(spec, relations);
    add_declarations(spec, relations)?;
    add_constraints(&spec.path, &spec.source, &constraints)?;
    for Constraint { function, kind, text, reason } in constraints {
        context.remark(format!("`{}` of `{function}` has `{text}`. {reason}", kind.key()));
    }
    Ok(add_relations(&spec.path, &spec.source, relations)?)
}

/// Accepts a spec's proposals one at a time.
pub struct Review<'a> {
    spec: &'a Spec,
    /// What the last check found, with the constraints that all checks so far have.
    pub vetted: Discovery,
}

impl<'a> Review<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, vetted: Discovery::default() }
    }

    /// Runs the check before writing on one relation. If it fails, `vetted` says why.
    pub fn passes(&mut self, found: &Found, context: &Context<'_>) -> Result<bool, Refusal> {
        let constraints = std::mem::take(&mut self.vetted.constraints);
        self.vetted = Discovery { relations: vec![found.clone()], constraints, ..Discovery::default() };
        vet(self.spec, &mut self.vetted, (Purpose::Write, &[]), (u64::MAX, &context.cancel), context)?;
        Ok(self.vetted.relations.pop().is_some())
    }

    /// Returns the name that the relation has in the spec.
    pub fn accept(&self, text: RelationText, context: &Context<'_>) -> Result<String, Refusal> {
        let _lock = lock_for_writing(&self.spec.path);
        Ok(write(self.spec, &self.vetted, &[text], context)?.concat())
    }
}
