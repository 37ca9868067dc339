//! The commands through which a test runner uses mumt: `serve` for a spec, and `host` for a relation in Python.

use std::cell::RefCell;
use std::io::BufRead;

use super::Exit;
use super::args::Embedded;
use super::console::say;
use crate::commands::check::Request;
use crate::commands::{Context, Effort, Event, Refusal, hosted, specs};
use crate::report::json;
use crate::spec::TestFile;
use crate::target::{Cancel, Items};

fn bad_request(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("cannot read the request: {error}"))
}

/// Each line of stdin is a list of relations to check, or an empty one for all. Each gets a line of JSON.
pub fn serve(options: Embedded, cancel: &Cancel) -> Result<Exit, Refusal> {
    let (context, notices) = (options.run.context(cancel), RefCell::new(Vec::new()));
    let sink = |event: Event<'_>| notices.borrow_mut().extend(event.notice());
    let specs = specs::load(&[options.path], &context)?;
    let effort = Effort { groups: options.groups, time: options.time };
    let request = Request { only: options.only, effort, ..Request::default() };
    let lines = std::io::stdin().lock().lines();
    let asked = lines.map(|line| serde_json::from_str(&line.map_err(bad_request)?).map_err(bad_request));
    let answer = |result, time| say(json::served(result, time, notices.take()));
    hosted::serve(&specs, &request, asked, answer, &Context { sink: &sink, ..context })?;
    Ok(Exit::after(false, cancel))
}

/// Checks the one test that stdin describes. Its worker is the process that asks.
pub fn host(options: Embedded, cancel: &Cancel) -> Result<Exit, Refusal> {
    let file: TestFile = serde_json::from_reader(std::io::stdin().lock()).map_err(bad_request)?;
    let (spec, context) = (file.into_spec(&options.path)?, options.run.context(cancel));
    let (report, args) =
        hosted::check_test(&spec, Effort { groups: options.groups, time: options.time }, &context)?;
    let row = args.and_then(|args| serde_json::to_string(&Items(&args)).ok());
    say(json::hosted(&report, context.seed, row));
    Ok(Exit::after(false, cancel))
}
