//! Discovery with a model: its relations first, then the fixed laws on its domains, and its verdict on every suspect.

use std::path::PathBuf;

use super::request::{Drafting, Request};
use super::stages::Stages;
use crate::commands::{Context, Refusal};
use crate::diff::Revision;
use crate::discover::Discovery;
use crate::model::{self, Asker};
use crate::reader::{self, Chosen, Reader, Scope, Settings};
use crate::spec::{Spec, read_source};

/// A further round is asked for only while the last one has raised the score.
const HARDENING_ROUNDS: usize = 2;

/// `spec` gets the declarations that the model's relations need.
pub(super) fn discover(
    spec: &mut Spec,
    options: &model::Options,
    stages: &Stages<'_>,
    context: &Context<'_>,
) -> Result<Discovery, Refusal> {
    let (base, Stages { request, drafting, .. }) = (spec.clone(), stages);
    let asker = Asker::new(options, base.folder())?;
    let (subjects, left_out) =
        context.during("reading", None, |_| subjects(&base, drafting, request, context))?;
    let cancel = &stages.part(2);
    let settings = Settings { seed: context.seed, jobs: context.jobs, cancel, is_draft: !base.path.exists() };
    let mut reader =
        context.during("writing briefs", None, |_| Reader::new(&subjects, &base, &asker, settings));
    if let Some(destination) = asker.destination() {
        let (count, tokens) = reader.unasked();
        context.remark(format!(
            "Asking {destination}: {count} of {} prompts are new, with about {tokens} tokens of source and documentation. \
             Replies and reviews may double or triple that; the limit is {} (`--tokens`).",
            subjects.len(),
            options.tokens
        ));
    }
    let mut discovery =
        context.during("asking the model", Some(subjects.len() as u64), |done| reader.read(spec, done));
    discovery.notes.extend(left_out);
    let is_waiting = || !asker.usage().missing.is_empty();
    if let Some(cause) = reader.failure() {
        return Err(Refusal::new(format!(
            "cannot ask {}: {cause}",
            asker.destination().unwrap_or("the model".into())
        )));
    }
    if !is_waiting() {
        let is_read = |name: &String| {
            request.since.is_none() || subjects.iter().any(|own| own.functions.contains(name))
        };
        let own = Vec::from_iter(base.functions.iter().map(|function| function.name.clone()).filter(is_read));
        discovery.join(spec, stages.explore(spec, Some(own), context)?);
        reader.weigh(&mut discovery, spec);
    }
    if request.scores && !is_waiting() {
        let mut survivors = stages.strengthen(spec, &mut discovery, context)?;
        for _ in 0..HARDENING_ROUNDS {
            let before = survivors.len();
            if !context.during("hardening", None, |_| reader.harden(&survivors, spec, &mut discovery))
                || is_waiting()
            {
                break;
            }
            survivors = stages.strengthen(spec, &mut discovery, context)?;
            if survivors.len() >= before {
                break;
            }
        }
    }
    asker.usage().missing.sort();
    let is_useless = !reader.was_of_use && !reader.is_unfinished && !subjects.is_empty();
    discovery.reading = Some(crate::discover::Reading {
        usage: asker.usage().clone(),
        is_unfinished: reader.is_unfinished,
        is_useless,
        subjects: subjects.len(),
    });
    Ok(discovery)
}

pub(super) fn subjects(
    spec: &Spec,
    drafting: &Drafting,
    request: &Request,
    context: &Context<'_>,
) -> Result<Chosen, Refusal> {
    let only = [&request.only, request.explain.as_slice()].concat();
    let scope = Scope {
        listed: &drafting.modules,
        only: &only,
        with_effects: &drafting.with_effects,
        allows_unconfined: request.allows_unconfined,
    };
    let (mut subjects, left_out) = reader::subjects(spec, scope, &context.cancel);
    if let Some(name) = &request.since {
        let revision =
            Revision::check_out(name).map_err(|cause| format!("`--since` needs a commit: {cause}"))?;
        let changed = revision.changed_files(&revision.root);
        let old = |path: &PathBuf| {
            Some(read_source(&changed.iter().find(|file| file.path == *path)?.old).unwrap_or_default())
        };
        let affected = crate::diff::affected_lines(&revision);
        subjects.retain(|subject| {
            subject.has_changed(old) || affected.iter().any(|lines| subject.overlaps(lines))
        });
        if subjects.is_empty() {
            context.note(format!("no function of {} has changed since {name}", spec.name()));
        }
    }
    Ok((subjects, left_out))
}

/// For `mumt brief`: what a model would be shown of each subject, and then the card of the language.
pub fn briefs(paths: &[PathBuf], request: &Request, context: &Context<'_>) -> Result<Vec<String>, Refusal> {
    let (specs, drafting) = super::load(paths, request, context)?;
    let mut texts = Vec::new();
    for spec in &specs {
        let (subjects, left_out) = subjects(spec, &drafting, request, context)?;
        left_out.iter().for_each(|(name, why)| context.note(format!("`{name}`: {why}")));
        texts.extend(reader::briefs(&subjects, spec, context.seed, &context.cancel));
    }
    if texts.is_empty() {
        return Err(Refusal::new("there is no function to describe"));
    }
    Ok([texts, vec![format!("# The language\n\n{}", reader::card())]].concat())
}
