//! `mumt diff`.

use super::Exit;
use super::args::{Diff, Format};
use super::console::say;
use super::output::Output;
use crate::commands::Refusal;
use crate::commands::diff::{self, Request};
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
    };
    let run = diff::run(&request, &context)?;
    say(match output.format {
        Format::Human | Format::Brief => report::diff::listing(&run, context.start.elapsed()),
        Format::Json => json::diff(&run),
    });
    output.write_junit(|| junit::diff(&run))?;
    options.markdown.iter().try_for_each(|path| write_file(path, &markdown::diff(&run)))?;
    output.write_page("diff", run.seed, || html::versions::run(&run))?;
    Ok(output.exit(diff::has_finding(&request, &run)?))
}
