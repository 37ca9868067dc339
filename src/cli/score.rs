//! `mumt score`.

use super::Exit;
use super::args::Score;
use super::output::Output;
use crate::commands::score::{self, Request};
use crate::commands::{Refusal, shards};
use crate::report::score::Detail;
use crate::score::Options;
use crate::target::Cancel;

pub fn run(options: Score, cancel: &Cancel) -> Result<Exit, Refusal> {
    let mut output = Output::new(&options.common, &options.page, cancel);
    output.detail = if options.all { Detail::Full } else { Detail::Brief };
    output.least_score = options.min;
    let (specs, sources) = score::load(options.path.as_deref(), &output.context)?;
    let scoring = Options {
        groups: options.groups as usize,
        mutate: if options.mutate.is_empty() { sources } else { options.mutate },
        faulty: options.faulty,
        sample: options.sample.map(|count| count as usize),
        stops_at_first_kill: options.first_kill,
        is_exhaustive: options.exhaustive,
        allows_unconfined: options.no_confine,
        ..Options::default()
    };
    let request = Request { only: options.only, since: options.since, time: options.time, options: scoring };
    match options.sharding.request() {
        Some(sharding) => output.of_shards(shards::score(&specs, &request, &sharding, &output.context)?),
        None => output.score(&score::run(&specs, &request, &output.context)?),
    }
}
