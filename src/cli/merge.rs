//! `mumt merge`.

use std::time::Instant;

use super::args::Merge;
use super::{Exit, Refusal, check, outputs, score};
use crate::shard::{self, Content, Piece};
use crate::spec::Spec;
use crate::target::Cancel;

pub fn run(options: &Merge, cancel: &Cancel) -> Result<Exit, Refusal> {
    let start = Instant::now();
    let paths: Vec<_> = options.reports.iter().flat_map(|path| shard::reports_at(path)).collect();
    let pieces = paths
        .iter()
        .map(|path| Ok((path.display().to_string(), Piece::read(path)?)))
        .collect::<Result<Vec<_>, String>>();
    let (content, seed) = pieces.and_then(shard::merge).map_err(|cause| Refusal::new(cause, None))?;
    let named = match &content {
        Content::Check(specs) => specs.iter().map(|it| &it.path).collect(),
        Content::Score(scoring) => vec![&scoring.path],
    };
    let specs: Vec<Spec> = named.into_iter().flat_map(|path| Spec::load(path)).collect();
    outputs::spare(
        &[options.page.output(), ("--junit", options.junit.as_deref())],
        outputs::read_by(&specs).chain(paths),
    )?;
    let (format, page) = (options.common.format, &options.page);
    match content {
        Content::Check(_) if options.min.is_some() || options.all => {
            Err(Refusal::new("`--min` and `--all` are for the shards of a score", None))
        }
        Content::Score(_) if options.junit.is_some() => {
            Err(Refusal::new("`--junit` is for the shards of a check", None))
        }
        Content::Check(specs) => {
            check::Output { format, page, junit: options.junit.as_deref(), start }.merged(specs, seed, cancel)
        }
        Content::Score(scoring) => score::Output { format, page, all: options.all, min: options.min, start }
            .show(&scoring, seed, None, cancel),
    }
}
