//! `mumt check`.

use super::Exit;
use super::args::{Check, Format};
use super::console::{say, tell};
use super::output::Output;
use crate::check::Settings;
use crate::commands::check::{self, Request};
use crate::commands::{Chosen, Context, Effort, Event, Refusal, shards, specs};
use crate::engine::Status;
use crate::report::json;
use crate::report::terminal::{self, Layout};
use crate::target::Cancel;

pub fn run(options: Check, cancel: &Cancel) -> Result<Exit, Refusal> {
    let output = Output::new(&options.common, &options.page, cancel).with_junit(options.junit.as_deref());
    let context = &output.context;
    let specs = specs::load(&options.paths, context)?;
    if options.list {
        let all = check::list(&specs, context)?;
        match output.format {
            Format::Json => say(json::listing(&all)),
            Format::Human | Format::Brief | Format::Github => {
                terminal::listing(&all).into_iter().for_each(say)
            }
        }
        return Ok(Exit::Clean);
    }
    let request = Request {
        only: options.only,
        effort: Effort { groups: options.groups, time: options.time },
        input: options.input,
        settings: Settings {
            explains: !options.no_explain,
            looks_further: true,
            plots: output.plots(),
            ..Settings::default()
        },
    };
    if let Some(sharding) = options.sharding.request() {
        return output.of_shards(shards::check(&specs, &request, &sharding, context)?);
    }
    let sink = |event: Event<'_>| match output.format {
        Format::Human => print_as_it_goes(event, context.seed),
        Format::Brief | Format::Github | Format::Json => tell(event),
    };
    output.check(&check::run(&specs, &request, &Context { sink: &sink, ..context.clone() })?)
}

/// A relation that holds is printed at once. Failures wait for each other, so that those with one cause stand together.
fn print_as_it_goes<'a>(event: Event<'a>, seed: u64) {
    let layout = |chosen: &Chosen<'a>| Layout::of(&chosen.spec.path, seed, chosen.names());
    match event {
        Event::SpecBegun { chosen, earlier, count: 2.. } => say(terminal::title(&chosen.spec.path, earlier)),
        Event::Checked(chosen, report) if report.status == Status::Holds => {
            say(terminal::relation(report, &layout(chosen)));
        }
        Event::SpecChecked(chosen, reports) => {
            terminal::failures(reports, &layout(chosen)).into_iter().for_each(say)
        }
        other => tell(other),
    }
}
