//! What discovery starts from: the specs that the user names, or a draft of the functions.

use std::path::PathBuf;

use super::request::{Drafting, NO_ROOM, Request};
use super::stages::part_of;
use crate::commands::refusal::all_known;
use crate::commands::{Context, Event, Refusal, outputs, specs};
use crate::discover::Unconstrained;
use crate::engine::Exploration;
use crate::init::service::Wishes;
use crate::init::{self, Draft, DraftFunction, Learning, Loading};
use crate::lang::rewrite::unused_name;
use crate::service::Access;
use crate::spec::{Function, SUFFIX, Spec};

/// `paths` are specs and folders of them, or else functions and modules.
pub fn load(
    paths: &[PathBuf],
    request: &Request,
    context: &Context<'_>,
) -> Result<(Vec<Spec>, Drafting), Refusal> {
    let (specs, drafting) = match paths.iter().filter(|path| specs::is_spec_or_has_one(path)).count() {
        count if count == paths.len() => (specs::load(paths, context)?, Drafting::default()),
        0 => {
            let (spec, drafting) = of_code(paths, request, context)?;
            outputs::spare(&context.outputs, outputs::read_by([&spec]))?;
            (vec![spec], drafting)
        }
        _ => return Err(Refusal::new("name either specs or functions, not both")),
    };
    if let [spec] = &specs[..]
        && spec.functions.iter().all(|function| function.params().is_empty())
        && drafting.notes.is_empty()
        && !request.is_read
    {
        let help = "discovery needs a function with `params`; `mumt init` writes one";
        return Err(Refusal::with_help(format!("{} has no function to explore", spec.path.display()), help));
    }
    Ok((specs, drafting))
}

fn of_code(paths: &[PathBuf], request: &Request, context: &Context<'_>) -> Result<(Spec, Drafting), Refusal> {
    let targets: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    if let Some(location) = targets.iter().find(|target| specs::is_description(target)) {
        if let ([_], Some(url)) = (&targets[..], &request.url) {
            return of_service(location, url, request);
        }
        let help = format!(
            "give `--url URL`, or write one with `mumt init {} --url URL`",
            crate::quoting::shell_word(location)
        );
        return Err(Refusal::with_help("a service is explored from a spec", help));
    }
    let loading = Loading {
        is_confined: !request.allows_unconfined,
        may_be_empty: request.is_read,
        features: &request.features.names,
        without_default_features: request.features.are_defaults_off,
        ..Loading::default()
    };
    let mut draft = init::draft(&targets, loading, &init::usual_path(&targets), &context.cancel)?;
    if draft.path.exists() {
        // The spec of an earlier run has the user's corrections, if it is about the same code.
        let (mut spec, fresh) = (Spec::load(&draft.path)?, Spec::parse(&draft.path, draft.to_toml())?);
        let is_in_spec = |new: &Function| {
            spec.functions.iter().any(|old| old.location.text.content == new.location.text.content)
        };
        if fresh.functions.iter().all(is_in_spec) {
            context.remark(format!("Using {}.", draft.path.display()));
            for function in &mut spec.functions {
                function.location.confine.get_or_insert(loading.is_confined);
            }
            return Ok((spec, Drafting { modules: draft.modules, ..Drafting::default() }));
        }
        let path_for = |name: &str| PathBuf::from(format!("{name}{SUFFIX}"));
        draft.path = path_for(&unused_name(&spec.name(), |name| path_for(name).exists()));
    }
    all_known(&request.only, "function", draft.functions.iter().map(|function| function.name.as_str()))?;
    draft.keep_only(&request.only);
    let own = draft.functions.iter().filter(|function| !function.is_helper);
    let mut own = Vec::from_iter(own.map(|function| (function.name.clone(), function.label())));
    let late = own.split_off(request.room(context.jobs).min(own.len()));
    if !late.is_empty() {
        draft.keep_only(&Vec::from_iter(own.into_iter().map(|(name, _)| name)));
    }
    let mut drafting = learn(&mut draft, request, context)?;
    drafting.left_out.extend(late.iter().map(|(_, label)| Exploration::skipped(label, NO_ROOM)));
    Ok((Spec::parse(&draft.path, draft.to_toml())?, drafting))
}

/// Only the operations that read, unless `--only` names others.
fn of_service(location: &str, url: &str, request: &Request) -> Result<(Spec, Drafting), Refusal> {
    let path = init::usual_path(&[location.into()]);
    if path.exists() {
        return Err(Refusal::with_help(
            format!("{} already exists", path.display()),
            "name it, in place of the description",
        ));
    }
    let access = Access { folder: ".".into(), url: Some(url.into()), ..Access::default() };
    let draft =
        init::service::draft(&Wishes { location, access, operations: &request.only, port: None }, &path)?;
    Ok((Spec::parse(&path, draft.to_toml())?, Drafting::default()))
}

/// Corrects the draft by trial calls, and takes out the functions that have effects.
fn learn(draft: &mut Draft, request: &Request, context: &Context<'_>) -> Result<Drafting, Refusal> {
    let cancel = &part_of(&context.cancel_after(request.time), 3);
    let (calls, mut declared) = (request.calls.map_or(u64::MAX, |calls| calls / 4), draft.clone());
    let learnt = context.during("learning inputs", Some(draft.functions.len() as u64), |progress| {
        let learning = Learning { seed: context.seed, jobs: context.jobs, calls, cancel, progress };
        init::learn(draft, learning).with_sequences(draft, learning)
    });
    let (mut left_out, mut notes, mut with_effects) = (Vec::new(), Vec::new(), Vec::new());
    for (name, effect) in learnt.effects {
        let function = draft.functions.iter().find(|function| function.name == name);
        left_out.push(Exploration::skipped(&function.map_or(name.clone(), DraftFunction::label), &effect));
        notes.push((name.clone(), format!("skipped: {effect}")));
        with_effects.push(name);
    }
    draft.remove(&with_effects);
    declared.remove(&with_effects);
    if request.only.is_empty() {
        left_out.extend(draft.skipped.iter().map(|(name, why)| Exploration::skipped(name, why)));
    }
    let haste = "time ran out while its inputs were learnt";
    notes.extend(learnt.hurried.into_iter().map(|name| (name, haste.into())));
    context.tell(Event::Drafted(draft));
    let names = |is_wanted: fn(&&DraftFunction) -> bool| {
        draft.functions.iter().filter(is_wanted).map(|function| function.name.clone()).collect()
    };
    Ok(Drafting {
        has_guessed_inputs: true,
        calls: learnt.calls,
        notes,
        left_out,
        helpers: names(|function| function.is_helper),
        without_examples: names(|function| function.signature.iter().all(|own| own.examples.is_empty())),
        with_effects,
        modules: draft.modules.clone(),
        unconstrained: Unconstrained::of(declared, draft)?,
    })
}
