//! `--shard`, `--shards`, `--cluster` and `--resume`: which shards run where, and keeping those that finish.

use std::path::{Path, PathBuf};

use super::args::{Run, Sharding};
use super::{Refusal, note, progress};
use crate::check::stored_path;
use crate::engine::{Progress, Shard, random_seed};
use crate::shard::cluster::{self, Errand};
use crate::shard::{self, Content, Facts, Piece, VERSION_FACT, files};
use crate::spec::write_atomically;
use crate::target::Cancel;

/// Enough that a kill loses little; and on a cluster, that all workers end at about the same time.
const USUAL_SHARDS: u64 = 16;
const CLUSTER_SHARDS: u64 = 64;

/// Runs one shard here, for a seed, knowing the shards that have finished.
pub type Work<'a> = &'a mut dyn FnMut(Shard, u64, &[Piece]) -> Result<Content, Refusal>;

pub enum Spread {
    /// The one shard that was asked for.
    One(Box<Piece>),
    /// All of them merged, and the seed.
    Whole(Content, u64),
    Interrupted,
}

impl Sharding {
    pub fn is_used(&self) -> bool {
        self.shard.is_some() || self.shards.is_some() || self.cluster.is_some() || self.resume
    }
}

fn refusal(cause: String) -> Refusal {
    Refusal::new(cause, None)
}

/// `flags` are those of the command that decide its result.
fn facts(errand: &Errand<'_>, flags: &[(&str, String)]) -> Facts {
    let own = [
        (VERSION_FACT, env!("CARGO_PKG_VERSION").into()),
        ("command", errand.arguments[0].clone()),
        ("spec", errand.specs.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")),
        ("spec's digest", files::digest(errand.specs.iter().map(|it| &it.source))),
        ("code's digest", files::code_digest(errand.specs.iter().copied())),
    ];
    let given = |value: &String| if value.is_empty() { "not given".into() } else { value.clone() };
    own.iter().chain(flags).map(|(what, value)| (what.to_string(), given(value))).collect()
}

fn keep(folder: &Path, piece: &Piece) -> Result<(), String> {
    let path = folder.join(format!("{}.json", piece.shard.index + 1));
    let written =
        serde_json::to_vec(&indexmap::IndexMap::from([("shard", piece)])).map_err(std::io::Error::other);
    written
        .and_then(|bytes| write_atomically(&path, &bytes))
        .map_err(|error| format!("cannot keep the shard in {}: {error}", path.display()))
}

/// `most` is the number of shards beyond which some would have nothing to do.
pub fn spread(
    (options, run): (&Sharding, &Run),
    mut errand: Errand<'_>,
    (flags, most): (&[(&str, String)], u64),
    cancel: &Cancel,
    work: Work<'_>,
) -> Result<Spread, Refusal> {
    let facts = facts(&errand, flags);
    let folder: PathBuf =
        stored_path(errand.specs[0].folder(), &["cache", "shards", &facts["command"], &facts["spec"]])
            .with_extension("");
    let kept = if folder.is_dir() { shard::reports_at(&folder) } else { Vec::new() };
    let afresh = || "leave out `--resume` to start afresh".to_string();
    let read = kept
        .iter()
        .filter(|_| options.resume)
        .map(|path| Piece::read(path).map_err(|cause| Refusal::new(cause, afresh())));
    let mut pieces = read.collect::<Result<Vec<Piece>, _>>()?;
    let usual = if options.cluster.is_some() { CLUSTER_SHARDS } else { USUAL_SHARDS }.min(most);
    let count = options
        .shard
        .map(|it| it.count)
        .or(options.shards)
        .or(pieces.first().map(|it| it.shard.count))
        .unwrap_or(usual);
    let seed = run.seed.or(pieces.first().map(|it| it.seed)).unwrap_or_else(random_seed);
    pieces.retain(|piece| options.shard.is_none_or(|own| own.index == piece.shard.index));
    if let Some((piece, difference)) =
        pieces.iter().find_map(|piece| Some((piece, piece.difference((seed, count, &facts))?)))
    {
        return Err(Refusal::new(
            format!("the kept shard {} is of another run: {difference}", piece.shard),
            afresh(),
        ));
    }
    if options.resume && pieces.len() as u64 == count {
        note(format!(
            "All {count} shards had finished, so this is their earlier result: nothing was run again."
        ));
    } else if options.resume {
        note(format!("Resuming with {} of {count} shards finished, seed {seed}.", pieces.len()));
    } else if options.shard.is_none() {
        kept.iter()
            .try_for_each(std::fs::remove_file)
            .map_err(|error| refusal(format!("cannot clear {}: {error}", folder.display())))?;
    }
    let wanted = (0..count)
        .map(|index| Shard { index, count })
        .filter(|shard| options.shard.is_none_or(|own| own == *shard));
    let left: Vec<Shard> = wanted.filter(|shard| pieces.iter().all(|it| it.shard != *shard)).collect();
    let finish = |piece: Piece, pieces: &mut Vec<Piece>| {
        keep(&folder, &piece).unwrap_or_else(|warning| note(format!("warning: {warning}")));
        pieces.push(piece);
    };
    if let Some(address) = options.cluster.as_ref().filter(|_| !left.is_empty()) {
        // A Dask thread stands for one core.
        errand.arguments.extend([format!("--seed={seed}"), format!("--jobs={}", run.jobs.unwrap_or(1))]);
        let (done, earlier) = (Progress::default(), pieces.len() as u64);
        let arrived = |shard: &str, report: &str| {
            let piece = Piece::parse(report.as_bytes()).map_err(|cause| format!("shard {shard} {cause}"))?;
            // The worker's copy is of these very files.
            finish(Piece { facts: facts.clone(), ..piece }, &mut pieces);
            done.advance();
            progress::log(format!("shard {shard} finished, {} to go", count - earlier - done.done()));
            Ok(())
        };
        progress::showing(
            "shards",
            Some(count),
            || earlier + done.done(),
            || cluster::run(address, &errand, &left, cancel, arrived),
        )
        .map_err(refusal)?;
    }
    for shard in left.into_iter().filter(|_| options.cluster.is_none() && !cancel.is_requested()) {
        let content = work(shard, seed, &pieces)?;
        let piece = Piece { shard, seed, facts: facts.clone(), interrupted: cancel.is_requested(), content };
        match (piece.interrupted, options.shard) {
            (true, Some(_)) => return Ok(Spread::One(piece.into())),
            (true, None) => break,
            (false, Some(_)) => finish(piece, &mut pieces),
            (false, None) => {
                finish(piece, &mut pieces);
                note(format!("shard {shard} finished"));
            }
        }
    }
    if cancel.is_requested() {
        note(format!(
            "Interrupted with {} of {count} shards finished. `--resume` goes on from there.",
            pieces.len()
        ));
        return Ok(Spread::Interrupted);
    }
    if let Some(piece) = pieces.pop_if(|_| options.shard.is_some()) {
        note(format!(
            "This is shard {} alone. `mumt merge` joins the shards' JSON reports, or those kept in {}.",
            piece.shard,
            folder.display()
        ));
        return Ok(Spread::One(piece.into()));
    }
    let (content, seed) =
        shard::merge(pieces.into_iter().map(|it| ("a kept report".into(), it)).collect()).map_err(refusal)?;
    Ok(Spread::Whole(content, seed))
}
