//! `mumt init`.

use std::path::Path;

use super::args::{Format, Init};
use super::{Exit, Refusal, all_known, note, say, write_file};
use crate::init;
use crate::report::drafts;
use crate::spec::Spec;
use crate::target::Cancel;

pub fn run(options: &Init, cancel: &Cancel) -> Result<Exit, Refusal> {
    let is_printed = options.output.as_deref() == Some(Path::new("-"));
    let path =
        options.output.clone().filter(|_| !is_printed).unwrap_or_else(|| init::usual_path(&options.targets));
    let is_written = !options.list && !is_printed;
    if is_written && path.metadata().is_ok_and(|file| file.len() > 0) && !options.force {
        let help = "name another with `--output`, or replace it with `--force`".to_string();
        return Err(Refusal::new(format!("{} already exists", path.display()), help));
    }
    let mut draft = init::draft(&options.targets, &options.classpath, &path, cancel)?;
    all_known(
        &options.operation,
        "function",
        &draft.functions.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
    )?;
    draft.functions.retain(|it| options.operation.is_empty() || options.operation.contains(&it.name));
    drafts::skipped(&draft).into_iter().for_each(note);
    if is_written {
        write_file(&path, &Spec::parse(&path, draft.to_toml())?.source)?;
    }
    say(match options.common.format {
        _ if is_printed => draft.to_toml().trim_end().to_string(),
        Format::Json => drafts::json(&draft, is_written),
        Format::Human if is_written => drafts::written(&draft),
        Format::Human => drafts::functions(&draft),
    });
    Ok(Exit::Clean)
}
