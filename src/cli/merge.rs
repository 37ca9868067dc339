//! `mumt merge`.

use std::time::Instant;

use super::args::Merge;
use super::{Exit, Refusal, check, score};
use crate::shard::{self, Content, Piece};
use crate::target::Cancel;

pub fn run(options: &Merge, cancel: &Cancel) -> Result<Exit, Refusal> {
    let start = Instant::now();
    let paths = options.reports.iter().flat_map(|path| shard::reports_at(path));
    let pieces = paths
        .map(|path| Ok((path.display().to_string(), Piece::read(&path)?)))
        .collect::<Result<Vec<_>, String>>();
    let (content, seed) = pieces.and_then(shard::merge).map_err(|cause| Refusal::new(cause, None))?;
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
