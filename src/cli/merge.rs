//! `mumt merge`.

use super::Exit;
use super::args::Merge;
use super::output::Output;
use crate::commands::{Refusal, shards};
use crate::report::score::Detail;
use crate::shard::Content;
use crate::target::Cancel;

pub fn run(options: Merge, cancel: &Cancel) -> Result<Exit, Refusal> {
    let mut output = Output::new(&options.common, &options.page, cancel).with_junit(options.junit.as_deref());
    output.detail = if options.all { Detail::Full } else { Detail::Brief };
    output.least_score = options.min;
    let run = shards::merge(&options.reports, &output.context)?;
    match run.found {
        Content::Check(_) if options.min.is_some() || options.all => {
            Err(Refusal::new("`--min` and `--all` are for the shards of a score"))
        }
        Content::Score(_) if options.junit.is_some() => {
            Err(Refusal::new("`--junit` is for the shards of a check"))
        }
        _ => output.of_shards(Some(run)),
    }
}
