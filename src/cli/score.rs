//! `mumt score`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::args::{Format, Page, Score};
use super::shards::{Spread, spread};
use super::{Exit, Refusal, note, outputs, progress, say, specs, test_files};
use crate::diff::Revision;
use crate::engine::{Progress, Session};
use crate::report;
use crate::score::{self, ChangedFile, Options, Scoring};
use crate::shard::cluster::{Errand, portable};
use crate::shard::{Content, Piece};
use crate::spec::{Relation, Spec, SpecError, read_source};
use crate::target::Cancel;

fn measure(
    session: &mut Session<'_>,
    relations: &[&Relation],
    options: &Options,
) -> Result<Scoring, SpecError> {
    let done = Progress::default();
    progress::showing("mutants", None, || done.done(), || score::score(session, relations, options, &done))
}

/// The changed files, but for the tests that are scored. Where the user has `named` paths, only those below them.
fn changes(revision: &Revision, spec: &Spec, named: &[PathBuf]) -> Vec<ChangedFile> {
    let real = |path: &Path| path.canonicalize().unwrap_or_default();
    let (own, named) = (real(&spec.path), Vec::from_iter(named.iter().map(|it| real(it))));
    let mut files = revision.changed_files(score::project_of(&real(spec.folder())));
    files.retain(|file| {
        file.path != own && (named.is_empty() || named.iter().any(|it| file.path.starts_with(it)))
    });
    files
}

pub fn run(options: &Score, cancel: &Cancel) -> Result<Exit, Refusal> {
    let output = Output {
        format: options.common.format,
        page: &options.page,
        all: options.all,
        min: options.min,
        start: Instant::now(),
    };
    let specs = specs::load(options.path.as_slice())?;
    let given = options.mutate.iter().chain(&options.faulty).cloned();
    outputs::spare(&[options.page.output()], outputs::read_by(&specs).chain(given))?;
    let chosen = specs::choose(&specs, &options.only)?;
    let [(spec, relations)] = &chosen[..] else {
        return Err(specs::too_many("a score is of", chosen.iter().map(|it| it.0)));
    };
    let revision = options.since.as_deref().map(Revision::check_out).transpose();
    let revision =
        revision.map_err(|cause| Refusal::new(format!("`--since` needs a commit: {cause}"), None))?;
    let settings = Options {
        groups: options.groups as usize,
        mutate: test_files::to_mutate(spec, &options.mutate)?,
        faulty: options.faulty.clone(),
        changes: revision.as_ref().map(|it| changes(it, spec, &options.mutate)),
        sample: options.sample.map(|count| count as usize),
        stops_at_first_kill: options.first_kill,
        is_exhaustive: options.exhaustive,
        allows_unconfined: options.no_confine,
        ..Options::default()
    };
    let limited = cancel.until(options.time.and_then(|time| output.start.checked_add(time)));
    let scoring = |shard, seed| {
        let functions = relations.iter().flat_map(|it| it.functions.iter().copied());
        let mut session = Session::start(spec, functions, (seed, options.common.run.jobs()), &limited)?;
        measure(&mut session, relations, &Options { shard, ..settings.clone() })
            .map(|scoring| test_files::count_survivors(spec, scoring))
    };
    if !options.sharding.is_used() {
        let seed = options.common.run.seed();
        return output.show(&scoring(None, seed)?, seed, None, cancel);
    }
    let paths = |flag: &str, paths: &[PathBuf]| {
        paths.iter().map(|path| format!("{flag}={}", portable(path))).collect::<Vec<_>>()
    };
    let mut files = [paths("--mutate", &options.mutate), paths("--faulty", &options.faulty)].concat();
    files.extend(options.since.iter().map(|commit| format!("--since={commit}")));
    files.extend(options.sample.map(|count| format!("--sample={count}")));
    let modes = [
        ("--first-kill", options.first_kill),
        ("--exhaustive", options.exhaustive),
        ("--no-confine", options.no_confine),
    ];
    files.extend(modes.into_iter().filter(|it| it.1).map(|it| it.0.to_string()));
    let flags = [
        ("--groups", options.groups.to_string()),
        ("--only", options.only.join(",")),
        ("choice of files", files.join(" ")),
    ];
    let mut arguments = vec!["score".into(), portable(&spec.path), format!("--groups={}", options.groups)];
    arguments.extend(options.only.iter().map(|name| format!("--only={name}")).chain(files));
    let errand =
        Errand { specs: vec![spec], arguments, extras: [&options.mutate[..], &options.faulty].concat() };
    let mut work = |shard, seed, _: &[Piece]| Ok(Content::Score(scoring(Some(shard), seed)?));
    match spread((&options.sharding, &options.common.run), errand, (&flags, u64::MAX), cancel, &mut work)? {
        Spread::Whole(Content::Score(scoring), seed) => {
            output.show(&Scoring { path: spec.path.clone(), ..scoring }, seed, None, cancel)
        }
        Spread::One(piece) => match &piece.content {
            // Only the whole score can be held to a minimum.
            Content::Score(scoring) => {
                Output { min: None, ..output }.show(scoring, piece.seed, Some(&piece), cancel)
            }
            Content::Check(_) => Err(Refusal::new("the kept shard is of a check", None)),
        },
        _ => Ok(Exit::Interrupted),
    }
}

/// Where a score goes.
pub struct Output<'a> {
    pub format: Format,
    pub page: &'a Page,
    pub all: bool,
    pub min: Option<f64>,
    pub start: Instant,
}

impl Output<'_> {
    pub fn show(
        &self,
        scoring: &Scoring,
        seed: u64,
        piece: Option<&Piece>,
        cancel: &Cancel,
    ) -> Result<Exit, Refusal> {
        let time = self.start.elapsed();
        say(match self.format {
            Format::Human => format!(
                "{}\n{}",
                report::score::human(scoring, self.all),
                report::score::summary(scoring, seed, time)
            ),
            Format::Json => report::score::json(scoring, seed, cancel.is_requested(), piece),
        });
        let extent =
            report::html::Extent { is_interrupted: cancel.is_requested(), shard: piece.map(|it| it.shard) };
        self.page
            .write("score", (seed, time), || extent.above(report::html::score::run(scoring, &read_source)))?;
        let missed = self.min.and_then(|least| Some((score::shortfall(scoring, least)?, least)));
        missed.iter().for_each(|(cause, least)| {
            note(format!("{cause} the {}% of `--min`.", (least * 1e4).round() / 1e2))
        });
        let has_no_score = scoring.is_cut_short && scoring.mutants.is_empty();
        Ok(Exit::after(missed.is_some() || has_no_score, cancel))
    }
}
