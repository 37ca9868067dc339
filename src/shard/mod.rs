//! Runs in parts: a shard's result as a file, and the merging of all of a run's.

pub mod cluster;
pub mod files;
mod merge;

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::check::{RelationReport, SpecReport};
use crate::engine::Shard;
use crate::score::Scoring;
use crate::sorting::Sorting;

/// What must be the same in all shards of a run, by the words for it.
pub type Facts = IndexMap<String, String>;

pub const VERSION_FACT: &str = "version of mumt";

/// The `shard` key of a shard's JSON report. Only the same version of mumt reads its `content`.
#[derive(Serialize, Deserialize)]
pub struct Piece<C = Content> {
    pub shard: Shard,
    pub seed: u64,
    pub facts: Facts,
    pub interrupted: bool,
    pub content: C,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Content {
    Check(Vec<SpecReport>),
    Score(Scoring),
}

impl Content {
    pub fn as_check(&self) -> Option<&[SpecReport]> {
        if let Self::Check(specs) = self { Some(specs) } else { None }
    }

    pub fn spec_paths(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Check(specs) => specs.iter_mut().map(|spec| &mut spec.path).collect(),
            Self::Score(scoring) => vec![&mut scoring.path],
        }
    }
}

impl Piece {
    /// The error follows the report's name in a sentence.
    pub fn parse(report: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Report {
            shard: Option<Piece<Box<serde_json::value::RawValue>>>,
        }
        // A shell on Windows puts a byte-order mark before what it redirects, and may write UTF-16.
        let (report, ..) = encoding_rs::UTF_8.decode(report);
        let report: Report = serde_json::from_str(&report)
            .map_err(|error| format!("is not a shard's JSON report: {error}"))?;
        let Piece { shard, seed, facts, interrupted, content } =
            report.shard.ok_or("is not from a run with `--shard`")?;
        if let Some(other) = facts.get(VERSION_FACT).filter(|version| *version != env!("CARGO_PKG_VERSION")) {
            return Err(format!("is from mumt {other}, and this is {}", env!("CARGO_PKG_VERSION")));
        }
        let content = serde_json::from_str(content.get())
            .ok()
            .filter(|_| shard.index < shard.count)
            .ok_or("is damaged")?;
        Ok(Self { shard, seed, facts, interrupted, content })
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("cannot be read: {error}"));
        bytes.and_then(|bytes| Self::parse(&bytes)).map_err(|cause| format!("{} {cause}", path.display()))
    }

    /// How it differs from a shard of the run with this seed, count and facts.
    pub fn difference(&self, (seed, count, facts): (u64, u64, &Facts)) -> Option<String> {
        let numbers = [("seed", self.seed, seed), ("number of shards", self.shard.count, count)];
        if let Some((what, own, other)) = numbers.iter().find(|(_, own, other)| own != other) {
            return Some(format!("its {what} is {own}, not {other}"));
        }
        let (what, other) = facts.iter().find(|(what, other)| self.facts.get(*what) != Some(other))?;
        Some(format!(
            "its {what} is {}, not {other}",
            self.facts.get(what).map_or("not given", String::as_str)
        ))
    }
}

/// The JSON files in or below `path`, or the file itself.
pub fn reports_at(path: &Path) -> Vec<PathBuf> {
    let below =
        ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
    let reports = below
        .map(ignore::DirEntry::into_path)
        .filter(|file| file.is_file() && file.extension().is_some_and(|kind| kind == "json"));
    if path.is_dir() { reports.collect() } else { vec![path.into()] }
}

/// The result of the whole run, and its seed. Each piece comes with its name, for the error.
pub fn merge(mut pieces: Vec<(String, Piece)>) -> Result<(Content, u64), String> {
    let (first_name, first) = pieces.first().ok_or("there is no shard to merge")?;
    for (at, (name, piece)) in pieces.iter().enumerate() {
        if let Some(difference) = piece.difference((first.seed, first.shard.count, &first.facts)) {
            return Err(format!(
                "{name} (shard {}) is not of the same run as {first_name}: {difference}",
                piece.shard
            ));
        } else if let Some((other, _)) = pieces[..at].iter().find(|(_, other)| other.shard == piece.shard) {
            return Err(format!("shard {} is repeated: in {other} and in {name}", piece.shard));
        } else if piece.interrupted {
            return Err(format!("{name} (shard {}) was interrupted; run it again", piece.shard));
        }
    }
    let (count, seed) = (first.shard.count, first.seed);
    let missing = (0..count).filter(|&index| pieces.iter().all(|(_, piece)| piece.shard.index != index));
    match &missing.take(20).map(|index| Shard { index, count }.to_string()).collect::<Vec<_>>()[..] {
        [] => {}
        [one] => return Err(format!("shard {one} is missing")),
        several => {
            return Err(format!(
                "{} shards are missing, among them {}",
                count - pieces.len() as u64,
                several.join(", ")
            ));
        }
    }
    pieces.order_by_key(|(_, piece)| piece.shard.index);
    let (mut checks, mut scorings) = (Vec::new(), Vec::new());
    for (_, piece) in pieces {
        match piece.content {
            Content::Check(specs) => checks.push(specs),
            Content::Score(scoring) => scorings.push(scoring),
        }
    }
    match scorings.is_empty() {
        true => Ok((Content::Check(merge_checks(checks)), seed)),
        false => Ok((Content::Score(merge_scorings(scorings)?), seed)),
    }
}

/// The first shard has a share of every relation.
fn merge_checks(shards: Vec<Vec<SpecReport>>) -> Vec<SpecReport> {
    let merged = |(at, spec): (usize, &SpecReport)| {
        let seen = Vec::from_iter(shards.iter().filter_map(|specs| Some(&specs.get(at)?.relations[..])));
        let relation = |own: &RelationReport| {
            merge::merge(&Vec::from_iter(
                seen.iter().filter_map(|shard| shard.iter().find(|other| other.name == own.name)),
            ))
        };
        let mut relations = Vec::from_iter(spec.relations.iter().map(relation));
        merge::number_causes(&mut relations, &seen);
        SpecReport { path: spec.path.clone(), relations, unreached: Vec::new() }
    };
    shards[0].iter().enumerate().map(merged).collect()
}

/// The mutants were dealt in turn, and are gathered in turn.
fn merge_scorings(shards: Vec<Scoring>) -> Result<Scoring, String> {
    if let Some(index) = shards.iter().position(|shard| shard.relations != shards[0].relations) {
        return Err(format!(
            "other relations passed on the unchanged code in shard {} than in shard 1, so the code is flaky",
            index + 1
        ));
    }
    let mutants = (0..shards[0].mutants.len())
        .flat_map(|turn| shards.iter().filter_map(move |shard| shard.mutants.get(turn).cloned()));
    let notes = shards.iter().flat_map(|shard| shard.notes.clone()).collect::<IndexSet<_>>();
    Ok(Scoring { mutants: mutants.collect(), notes: Vec::from_iter(notes), ..shards[0].clone() })
}
