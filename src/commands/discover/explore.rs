//! Takes each spec through discovery, with its share of the time and the calls.

use super::request::{Drafting, Request};
use super::stages::{Share, Stages, part_of, vet};
use crate::check::GRACE;
use crate::commands::refusal::all_known;
use crate::commands::{Context, Event, Refusal, Run};
use crate::discover::{Discovery, Options, credit_counterexamples, operators};
use crate::engine::Exploration;
use crate::spec::{Function, Spec};

/// A spec gets the declarations that a model's relations need. No file changes.
pub fn run(
    specs: &mut [Spec],
    mut drafting: Drafting,
    request: &Request,
    context: &Context<'_>,
) -> Result<Run<Vec<Discovery>>, Refusal> {
    let declared = specs.iter().flat_map(|spec| &spec.functions).map(|function| function.name.as_str());
    let names = declared.chain(drafting.notes.iter().map(|(name, _)| name.as_str()));
    all_known(&[&request.only, request.explain.as_slice()].concat(), "function", names)?;
    let options = Options {
        operators: chosen_operators(&request.operators, specs)?,
        all: request.all || request.scores,
        sets_spares_apart: request.scores && !request.all,
        compose: request.compose,
        has_guessed_inputs: drafting.has_guessed_inputs,
        #[cfg(feature = "cli")]
        follows_a_model: request.model.is_some(),
        without_examples: drafting.without_examples.clone(),
        explains: request.explain.is_some(),
        only: (!request.only.is_empty()).then(|| request.only.clone()),
        plots: request.plots,
        ..Options::default()
    };
    let (limited, mut calls, mut all) = (context.cancel_after(request.time), drafting.calls, Vec::new());
    let count = specs.len();
    for spec in specs {
        let specs_left = (count - all.len()) as u32;
        let calls_left = request.calls.map(|most| most.saturating_sub(calls));
        let share = Share { cancel: part_of(&limited, specs_left), specs_left, calls_left };
        let stages = Stages { request, drafting: &drafting, options: &options, share: &share };
        let mut discovery = discover(&stages, spec, &all, context)?;
        let doubts = discovery.relations.iter().chain(&discovery.questions).map(|found| &found.text);
        let accepted = Vec::from_iter(doubts.filter(|text| request.accept.contains(&text.name)).cloned());
        let limits = (share.calls(discovery.calls).unwrap_or(u64::MAX), &share.cancel);
        if !is_waiting(&discovery) {
            vet(spec, &mut discovery, (request.purpose, &accepted), limits, context)?;
        }
        credit_counterexamples(spec, &mut discovery, &context.cancel.within(request.time.map(|_| GRACE)));
        discovery.has_guessed_inputs = drafting.has_guessed_inputs;
        let declared = |own: &Function| {
            Vec::from_iter(own.params().iter().map(|param| param.text.one_line())).join(", ")
        };
        discovery.inputs =
            spec.functions.iter().map(|own| format!("{}({})", own.name, declared(own))).collect();
        calls += discovery.calls;
        discovery.notes.append(&mut drafting.notes);
        let is_told =
            |left_out: &Exploration| discovery.functions.iter().any(|own| own.name == left_out.name);
        drafting.left_out.retain(|left_out| discovery.reading.is_none() || !is_told(left_out));
        discovery.functions.append(&mut drafting.left_out);
        context.tell(Event::Explored { discovery: &discovery, count });
        all.push(discovery);
    }
    Ok(context.report(all))
}

/// Whether replies are missing from a model's folder, so that the run must be made again.
pub fn is_waiting(discovery: &Discovery) -> bool {
    discovery.reading.as_ref().is_some_and(|reading| !reading.usage.missing.is_empty())
}

#[cfg_attr(not(feature = "cli"), expect(unused_variables, unused_mut))]
fn discover(
    stages: &Stages<'_>,
    spec: &mut Spec,
    earlier: &[Discovery],
    context: &Context<'_>,
) -> Result<Discovery, Refusal> {
    #[cfg(feature = "cli")]
    if let Some(options) = &stages.request.model {
        let spent = crate::discover::Reading::of_all(earlier).map_or(0, |reading| reading.usage.tokens());
        let left = crate::model::Options { tokens: options.tokens.saturating_sub(spent), ..options.clone() };
        return super::reading::discover(spec, &left, stages, context);
    }
    let mut discovery = stages.explore(spec, None, context)?;
    #[cfg(feature = "cli")]
    if stages.request.scores {
        stages.strengthen(spec, &mut discovery, context)?;
    }
    Ok(discovery)
}

/// `None` stands for all of them.
fn chosen_operators(given: &[String], specs: &[Spec]) -> Result<Option<Vec<String>>, Refusal> {
    let own = specs.iter().flat_map(|spec| &spec.operators).map(|operator| operator.name.as_str());
    let built_in = ["paper", "all"].into_iter().chain(operators::names().map(|name| name as &str));
    all_known(given, "operator", built_in.chain(own))?;
    let has = |word: &str| given.iter().any(|name| name == word);
    let paper = operators::PAPER.map(String::from).into_iter().filter(|_| has("paper"));
    Ok((!given.is_empty() && !has("all")).then(|| given.iter().cloned().chain(paper).collect()))
}
