//! Scores the relations of one spec on mutants.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Chosen, Context, Refusal, Run, outputs, specs};
use crate::diff::Revision;
use crate::engine::Shard;
use crate::init;
use crate::score::{self, ChangedFile, Options, Scoring, Status};
use crate::spec::Spec;

#[derive(Default)]
pub struct Request {
    /// The names of relations. With none, all are scored.
    pub only: Vec<String>,
    /// Mutate only what has changed since this commit.
    pub since: Option<String>,
    pub time: Option<Duration>,
    pub options: Options,
}

/// The specs that `path` names. Where it names some of a project's code instead, they are those of the current folder,
/// and come with that code's files.
pub fn load(path: Option<&Path>, context: &Context<'_>) -> Result<(Vec<Spec>, Vec<PathBuf>), Refusal> {
    let is_code = |own: &&Path| !specs::is_spec_or_has_one(own);
    let target = path.filter(is_code).map(|own| own.to_string_lossy().to_string());
    let Some((target, (_, places))) = target.and_then(|own| Some((own.clone(), init::places_of(&own)?)))
    else {
        return Ok((specs::load(&Vec::from_iter(path.map(PathBuf::from)), context)?, Vec::new()));
    };
    let places = places.map_err(|error| {
        Refusal::with_help(error.diagnostic.message, error.diagnostic.help.unwrap_or_default())
    })?;
    let files = places
        .into_iter()
        .filter_map(|place| place.within.or(Some(place.container.into())).filter(|own| own.exists()));
    let usual =
        Vec::from_iter(Some(init::usual_path(std::slice::from_ref(&target))).filter(|own| own.is_file()));
    if usual.is_empty() && specs::search(".".as_ref()).is_empty() {
        let help = format!("`mumt discover {target} --write` finds some, and writes their spec");
        return Err(Refusal::with_help(format!("there are no relations to score on `{target}`"), help));
    }
    Ok((specs::load(&usual, context)?, files.collect()))
}

pub fn run(specs: &[Spec], request: &Request, context: &Context<'_>) -> Result<Run<Scoring>, Refusal> {
    let prepared = Prepared::new(specs, request, context)?;
    let limited = Context { cancel: context.cancel_after(request.time), ..context.clone() };
    Ok(context.report(prepared.score(None, &limited)?))
}

/// What all shards of a score have in common.
pub(super) struct Prepared<'a> {
    pub chosen: Chosen<'a>,
    options: Options,
    /// The old files are there until it is dropped.
    _revision: Option<Revision>,
}

impl<'a> Prepared<'a> {
    pub fn new(specs: &'a [Spec], request: &Request, context: &Context<'_>) -> Result<Self, Refusal> {
        let Options { mutate, faulty, .. } = &request.options;
        outputs::spare(&context.outputs, mutate.iter().chain(faulty).cloned())?;
        let [chosen] = context.choose(specs, &request.only)?.try_into().map_err(|all: Vec<Chosen<'_>>| {
            specs::too_many("a score is of", all.iter().map(|one| one.spec))
        })?;
        let revision = request.since.as_deref().map(Revision::check_out).transpose();
        let revision = revision.map_err(|cause| format!("`--since` needs a commit: {cause}"))?;
        let options = Options {
            mutate: to_mutate(chosen.spec, mutate)?,
            changes: revision.as_ref().map(|revision| changes(revision, chosen.spec, mutate)),
            ..request.options.clone()
        };
        Ok(Self { chosen, options, _revision: revision })
    }

    pub fn score(&self, shard: Option<Shard>, context: &Context<'_>) -> Result<Scoring, Refusal> {
        let (Chosen { spec, relations }, options) = (&self.chosen, Options { shard, ..self.options.clone() });
        let mut session = context.open(spec, self.chosen.functions())?;
        let mut scoring = context
            .during("mutants", None, |judged| score::score(&mut session, relations, &options, judged))?;
        // A test shows only whether it passes, so nothing says that a mutant which passes gives the original's results.
        for mutant in &mut scoring.mutants {
            if spec.tested_files.is_some() && mutant.status == Status::NoDifference {
                mutant.status = Status::Missed;
            }
        }
        Ok(scoring)
    }
}

/// The files that the user named, or else those that a file's tests call. The tests themselves are never mutated.
fn to_mutate(spec: &Spec, named: &[PathBuf]) -> Result<Vec<PathBuf>, Refusal> {
    match spec.tested_files.as_ref().filter(|_| named.is_empty()) {
        Some(files) if files.is_empty() => {
            let message = format!("the tests in {} call no other file of the project", spec.path.display());
            Err(Refusal::with_help(message, "name the code under test with `--mutate`"))
        }
        files => Ok(files.map_or(named, Vec::as_slice).into()),
    }
}

/// The changed files, but for the tests that are scored. Where the user has `named` paths, only those below them.
fn changes(revision: &Revision, spec: &Spec, named: &[PathBuf]) -> Vec<ChangedFile> {
    let real = |path: &Path| path.canonicalize().unwrap_or_default();
    let (own, named) = (real(&spec.path), Vec::from_iter(named.iter().map(|path| real(path))));
    let mut files = revision.changed_files(score::project_of(&real(spec.folder())));
    files.retain(|file| {
        file.path != own && (named.is_empty() || named.iter().any(|path| file.path.starts_with(path)))
    });
    files
}
