//! `mumt diff`.

use super::Exit;
use super::args::{Diff, Format};
use super::console::say;
use super::output::Output;
use crate::commands::Refusal;
use crate::commands::diff::{self, Request, Verdict};
use crate::commands::outputs::write_file;
use crate::report::{self, html, json, junit, markdown};
use crate::target::Cancel;

pub fn run(options: Diff, cancel: &Cancel) -> Result<Exit, Refusal> {
    let output = Output::new(&options.common, &options.page, cancel).with_junit(options.junit.as_deref());
    let context = output.context.clone().writing("--markdown", options.markdown.as_deref());
    let request = Request {
        targets: options.targets,
        against: options.against,
        groups: options.groups as usize,
        time: options.time,
        is_confined: !options.confinement.no_confine,
        features: options.features.chosen(),
        accepts: options.accept,
        tests: options.tests,
        model: options.reader.options(),
    };
    let run = diff::run(&request, &context)?;
    say(match output.format {
        Format::Human | Format::Brief => report::diff::listing(&run, context.start.elapsed()),
        Format::Github => report::annotations::diff(&run),
        Format::Json => json::diff(&run),
    });
    output.write_junit(|| junit::diff(&run))?;
    options.markdown.iter().try_for_each(|path| write_file(path, &markdown::diff(&run)))?;
    output.write_page("diff", run.seed, || html::versions::run(&run))?;
    let verdict = diff::verdict(&request, &run)?;
    Ok(match output.exit(verdict == Verdict::Differs) {
        Exit::Clean if verdict == Verdict::Incomplete && !options.allow_incomplete => Exit::Unfinished,
        exit => exit,
    })
}
