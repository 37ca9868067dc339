//! Which shards run where, and keeping those that finish.

use std::path::{Path, PathBuf};

use crate::check::{save_failure, stored_path};
use crate::commands::{Context, Event, Refusal, Run};
use crate::engine::Shard;
use crate::shard::cluster::{self, portable};
use crate::shard::{self, Content, Facts, Piece, VERSION_FACT, files};
use crate::spec::{Spec, write_atomically};

/// Enough that a kill loses little; and on a cluster, that all workers end at about the same time.
const USUAL_SHARDS: u64 = 16;
const CLUSTER_SHARDS: u64 = 64;
const AFRESH: &str = "leave out `--resume` to start afresh";

#[derive(Default, PartialEq)]
pub struct Sharding {
    /// Run this one alone.
    pub own: Option<Shard>,
    pub count: Option<u64>,
    /// The address of a Dask scheduler.
    pub cluster: Option<String>,
    /// Go on from the shards that an earlier run finished.
    pub resumes: bool,
}

/// A command to run in shards.
pub struct Division<'a> {
    pub command: &'static str,
    pub specs: Vec<&'a Spec>,
    /// With which a cluster's worker runs it.
    pub flags: Vec<String>,
    /// The settings that decide its result. One that was not given is empty.
    pub facts: [(&'static str, String); 3],
    /// Further files and folders that a cluster's worker needs.
    pub extras: Vec<PathBuf>,
    /// With more, some would have nothing to do.
    pub most_shards: u64,
}

impl Division<'_> {
    fn all_facts(&self) -> Facts {
        let own = [
            (VERSION_FACT, env!("CARGO_PKG_VERSION").into()),
            ("command", self.command.into()),
            ("spec", self.specs.iter().map(|spec| spec.name()).collect::<Vec<_>>().join(", ")),
            ("spec's digest", files::digest(self.specs.iter().map(|spec| &spec.source))),
            ("code's digest", files::code_digest(self.specs.iter().copied())),
        ];
        let given = |value: &String| if value.is_empty() { "not given".into() } else { value.clone() };
        own.iter().chain(&self.facts).map(|(what, value)| (what.to_string(), given(value))).collect()
    }

    fn arguments(&self, context: &Context<'_>) -> Vec<String> {
        let mut arguments = vec![self.command.to_string()];
        arguments.extend(self.specs.iter().map(|spec| portable(&spec.path)).chain(self.flags.clone()));
        // A Dask thread stands for one core.
        let jobs = context.given_jobs.unwrap_or(1);
        arguments.extend([format!("--seed={}", context.seed), format!("--jobs={jobs}")]);
        arguments
    }
}

/// `work` runs one shard here, knowing those that have finished. `None` if the run was interrupted with shards
/// still to run.
pub fn spread(
    division: &Division<'_>,
    sharding: &Sharding,
    context: &Context<'_>,
    work: impl Fn(Shard, &[Piece], &Context<'_>) -> Result<Content, Refusal>,
) -> Result<Option<Run<Content>>, Refusal> {
    let facts = division.all_facts();
    let names = ["cache", "shards", division.command, &facts["spec"]];
    let folder = stored_path(division.specs[0].folder(), &names).with_extension("");
    let mut pieces = kept_pieces(&folder, sharding)?;
    let usual = if sharding.cluster.is_some() { CLUSTER_SHARDS } else { USUAL_SHARDS };
    let count = (sharding.own.map(|own| own.count).or(sharding.count))
        .or(pieces.first().map(|piece| piece.shard.count))
        .unwrap_or(usual.min(division.most_shards));
    let seed = context.given_seed.or(pieces.first().map(|piece| piece.seed)).unwrap_or(context.seed);
    let context = &Context { seed, ..context.clone() };
    let is_wanted = |shard: &Shard| sharding.own.is_none_or(|own| own.index == shard.index);
    pieces.retain(|piece| is_wanted(&piece.shard));
    for piece in &pieces {
        if let Some(difference) = piece.difference((seed, count, &facts)) {
            let message = format!("the kept shard {} is of another run: {difference}", piece.shard);
            return Err(Refusal::with_help(message, AFRESH));
        }
    }
    if sharding.resumes {
        context.remark(match pieces.len() as u64 {
            finished if finished < count => {
                format!("Resuming with {finished} of {count} shards finished, seed {seed}.")
            }
            _ => format!(
                "All {count} shards had finished, so this is their earlier result: nothing was run again."
            ),
        });
    }
    let mut left: Vec<Shard> = (0..count).map(|index| Shard { index, count }).filter(is_wanted).collect();
    left.retain(|shard| pieces.iter().all(|piece| piece.shard != *shard));
    let finish = |piece: Piece, pieces: &mut Vec<Piece>| {
        keep(&folder, &piece).unwrap_or_else(|warning| context.warn(warning));
        pieces.push(piece);
    };
    if let Some(address) = sharding.cluster.as_ref().filter(|_| !left.is_empty()) {
        context.during("shards", Some(count), |progress| {
            pieces.iter().for_each(|_| progress.advance());
            let files = cluster::bundle(&division.specs, &division.extras)?;
            cluster::run(
                address,
                (files, &division.arguments(context)),
                &left,
                &context.cancel,
                |shard, report| {
                    let piece =
                        Piece::parse(report.as_bytes()).map_err(|cause| format!("shard {shard} {cause}"))?;
                    // The worker's copy is of these very files.
                    finish(Piece { facts: facts.clone(), ..piece }, &mut pieces);
                    progress.advance();
                    context.tell(Event::Log(format!(
                        "shard {shard} finished, {} to go",
                        count - progress.done()
                    )));
                    Ok(())
                },
            )
        })?;
    }
    for shard in left.into_iter().filter(|_| sharding.cluster.is_none() && !context.cancel.is_requested()) {
        let content = work(shard, &pieces, context)?;
        let interrupted = context.cancel.is_requested();
        let piece = Piece { shard, seed, facts: facts.clone(), interrupted, content };
        match (interrupted, sharding.own) {
            (true, Some(_)) => return Ok(Some(alone(piece))),
            (true, None) => break,
            (false, Some(_)) => finish(piece, &mut pieces),
            (false, None) => {
                finish(piece, &mut pieces);
                context.remark(format!("shard {shard} finished"));
            }
        }
    }
    if context.cancel.is_requested() {
        let finished = pieces.len();
        context.remark(format!(
            "Interrupted with {finished} of {count} shards finished. `--resume` goes on from there."
        ));
        return Ok(None);
    }
    if let Some(piece) = pieces.pop_if(|_| sharding.own.is_some()) {
        context.remark(format!(
            "This is shard {} alone. `mumt merge` joins the shards' JSON reports, or those kept in {}.",
            piece.shard,
            folder.display()
        ));
        return Ok(Some(alone(piece)));
    }
    let (mut content, _) =
        shard::merge(pieces.into_iter().map(|piece| ("a kept report".into(), piece)).collect())?;
    // A cluster's workers know the specs by other paths.
    content
        .spec_paths()
        .into_iter()
        .zip(&division.specs)
        .for_each(|(path, spec)| path.clone_from(&spec.path));
    Ok(Some(whole(content, seed, context)))
}

/// The shards to go on from. A fresh run of all shards clears them.
fn kept_pieces(folder: &Path, sharding: &Sharding) -> Result<Vec<Piece>, Refusal> {
    let kept = if folder.is_dir() { shard::reports_at(folder) } else { Vec::new() };
    if sharding.resumes {
        let read = |path: &PathBuf| Piece::read(path).map_err(|cause| Refusal::with_help(cause, AFRESH));
        return kept.iter().map(read).collect();
    }
    if sharding.own.is_none() {
        let cleared = kept.iter().try_for_each(std::fs::remove_file);
        cleared.map_err(|error| format!("cannot clear {}: {error}", folder.display()))?;
    }
    Ok(Vec::new())
}

fn keep(folder: &Path, piece: &Piece) -> Result<(), String> {
    let path = folder.join(format!("{}.json", piece.shard.index + 1));
    let written =
        serde_json::to_vec(&indexmap::IndexMap::from([("shard", piece)])).map_err(std::io::Error::other);
    written
        .and_then(|bytes| write_atomically(&path, &bytes))
        .map_err(|error| format!("cannot keep the shard in {}: {error}", path.display()))
}

fn alone(piece: Piece) -> Run<Content> {
    Run { seed: piece.seed, interrupted: piece.interrupted, found: piece.content.clone(), piece: Some(piece) }
}

/// Shards save no failure, since the next shard would replay it. The whole run's are saved here.
pub fn whole(content: Content, seed: u64, context: &Context<'_>) -> Run<Content> {
    for spec in content.as_check().unwrap_or_default().iter().filter(|spec| spec.path.is_file()) {
        for report in &spec.relations {
            save_failure(&spec.path, report).unwrap_or_else(|warning| context.warn(warning));
        }
    }
    Run { seed, interrupted: false, piece: None, found: content }
}
