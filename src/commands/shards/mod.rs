//! A check or a score in shards, and the merging of shards' reports.

mod spread;

use std::fmt::Display;
use std::path::PathBuf;

pub use spread::Sharding;
use spread::{Division, spread, whole};

use super::score::Prepared;
use super::{Context, Effort, Refusal, Run, check, outputs, score};
use crate::explain::Plots;
use crate::shard::cluster::portable;
use crate::shard::{self, Content, Piece};
use crate::spec::Spec;

/// `--name=value` for each value.
fn flags<T: Display>(name: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
    values.into_iter().map(|value| format!("--{name}={value}")).collect()
}

/// Those that are on.
fn switches<const N: usize>(all: [(&str, bool); N]) -> Vec<String> {
    all.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into()).collect()
}

/// `None` if it was interrupted with shards still to run.
pub fn check(
    specs: &[Spec],
    request: &check::Request,
    sharding: &Sharding,
    context: &Context<'_>,
) -> Result<Option<Run<Content>>, Refusal> {
    let all = context.choose(specs, &request.only)?;
    let Effort { groups, time } = request.effort;
    let seconds = time.map(|time| time.as_secs_f64().to_string());
    // A shard samples groups for a plot only if it has a page to write.
    let has_page = request.settings.plots != Plots::None;
    let modes = switches([("--no-explain", !request.settings.explains), ("--html=/dev/null", has_page)]);
    let division = Division {
        command: "check",
        specs: all.iter().map(|chosen| chosen.spec).collect(),
        flags: [flags("groups", groups), flags("time", &seconds), flags("only", &request.only), modes]
            .concat(),
        facts: [
            ("--groups", groups.map(|groups| groups.to_string()).unwrap_or_default()),
            ("--time", seconds.unwrap_or_default()),
            ("--only", request.only.join(",")),
        ],
        extras: Vec::new(),
        most_shards: groups.unwrap_or(u64::MAX),
    };
    spread(&division, sharding, context, |shard, finished, context| {
        let finished = Vec::from_iter(finished.iter().filter_map(|piece| piece.content.as_check()));
        check::check_all(&all, request, Some((shard, &finished)), context).map(Content::Check)
    })
}

/// `None` if it was interrupted with shards still to run.
pub fn score(
    specs: &[Spec],
    request: &score::Request,
    sharding: &Sharding,
    context: &Context<'_>,
) -> Result<Option<Run<Content>>, Refusal> {
    let (prepared, options) = (Prepared::new(specs, request, context)?, &request.options);
    let choice = [
        flags("mutate", options.mutate.iter().map(|path| portable(path))),
        flags("faulty", options.faulty.iter().map(|path| portable(path))),
        flags("since", &request.since),
        flags("sample", options.sample),
        switches([
            ("--first-kill", options.stops_at_first_kill),
            ("--exhaustive", options.is_exhaustive),
            ("--no-confine", options.allows_unconfined),
        ]),
    ]
    .concat();
    let division = Division {
        command: "score",
        specs: vec![prepared.chosen.spec],
        facts: [
            ("--groups", options.groups.to_string()),
            ("--only", request.only.join(",")),
            ("choice of files", choice.join(" ")),
        ],
        flags: [flags("groups", [options.groups]), flags("only", &request.only), choice].concat(),
        extras: [&options.mutate[..], &options.faulty].concat(),
        most_shards: u64::MAX,
    };
    spread(&division, sharding, context, |shard, _, context| {
        prepared.score(Some(shard), context).map(Content::Score)
    })
}

/// Joins the shards' JSON reports that are at these paths, or in these folders.
pub fn merge(reports: &[PathBuf], context: &Context<'_>) -> Result<Run<Content>, Refusal> {
    let paths: Vec<PathBuf> = reports.iter().flat_map(|path| shard::reports_at(path)).collect();
    let read = |path: &PathBuf| Piece::read(path).map(|piece| (path.display().to_string(), piece));
    let (mut content, seed) = shard::merge(paths.iter().map(read).collect::<Result<_, _>>()?)?;
    let specs: Vec<Spec> = content.spec_paths().into_iter().flat_map(|path| Spec::load(path)).collect();
    outputs::spare(&context.outputs, outputs::read_by(&specs).chain(paths))?;
    Ok(whole(content, seed, context))
}
