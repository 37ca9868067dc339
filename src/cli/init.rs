//! `mumt init`.

use std::path::Path;

use super::Exit;
use super::args::{Format, Init};
use super::console::{note, say};
use crate::commands::Refusal;
use crate::commands::init::{self, Request, Saving};
use crate::init::Loading;
use crate::report::{drafts, json};
use crate::target::Cancel;

pub fn run(options: Init, cancel: &Cancel) -> Result<Exit, Refusal> {
    let is_printed = options.output.as_deref() == Some(Path::new("-"));
    let saving = match (options.list || is_printed, options.force) {
        (true, _) => Saving::Never,
        (false, false) => Saving::AsNewFile,
        (false, true) => Saving::Overwriting,
    };
    let (classpath, tests) = (&options.classpath, options.tests.as_deref());
    let is_confined = !options.confinement.no_confine;
    let features = options.features.chosen();
    let request = Request {
        targets: &options.targets,
        path: options.output.as_deref().filter(|_| !is_printed),
        saving,
        only: &options.operation,
        is_listing: options.list,
        loading: Loading {
            classpath,
            tests,
            is_confined,
            features: &features.names,
            without_default_features: features.are_defaults_off,
            ..Loading::default()
        },
        url: options.url.as_deref(),
        headers: &options.header,
        ca: options.ca.as_deref(),
        port: options.port.as_deref(),
    };
    let draft = init::run(&request, &options.common.run.context(cancel))?;
    drafts::skipped(&draft).into_iter().for_each(note);
    say(match options.common.format {
        _ if is_printed => draft.to_toml().trim_end().to_string(),
        Format::Json => json::draft(&draft, saving),
        Format::Human | Format::Brief | Format::Github if saving == Saving::Never => {
            drafts::functions(&draft)
        }
        Format::Human | Format::Brief | Format::Github => drafts::written(&draft),
    });
    Ok(Exit::Clean)
}
