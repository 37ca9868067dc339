//! `mumt failures`.

use std::path::Path;

use super::Exit;
use super::args::{Failures, Format};
use super::console::{note, say};
use crate::commands::outputs::write_file;
use crate::commands::{Context, Refusal, failures};
use crate::languages::framework::Framework;
use crate::report::style::counted;
use crate::report::{self, json};
use crate::target::Cancel;

pub fn run(options: Failures, cancel: &Cancel) -> Result<Exit, Refusal> {
    let context = options.common.run.context(cancel);
    if let Some(framework) = options.emit {
        return emit(&options, framework, &context);
    }
    let mut saved = failures::list(&options.path, &context)?;
    if options.clear {
        saved.clear()?;
    }
    say(match options.common.format {
        Format::Human | Format::Brief | Format::Github => report::failures::listing(&saved),
        Format::Json => json::failures(&saved),
    });
    Ok(Exit::Clean)
}

fn emit(options: &Failures, framework: &'static Framework, context: &Context<'_>) -> Result<Exit, Refusal> {
    let output = options.output.as_deref();
    if let Some(path) = output.filter(|path| path.is_file()) {
        return Err(Refusal::with_help(format!("{} exists already", path.display()), "name another file"));
    }
    let folder = output.and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty());
    let file = failures::emit(&options.path, framework, folder.unwrap_or(Path::new(".")), context)?;
    if context.cancel.is_requested() {
        return Ok(Exit::Interrupted);
    }
    let text =
        file.text(&output.and_then(Path::file_stem).unwrap_or("FailuresTest".as_ref()).to_string_lossy());
    match output {
        Some(path) => {
            write_file(path, &text)?;
            note(format!("Wrote {} to {}.", counted(file.count() as u64, "test"), path.display()));
        }
        None => say(text.trim_end()),
    }
    Ok(Exit::Clean)
}
