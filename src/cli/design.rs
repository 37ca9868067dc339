//! `mumt design`.

use super::Exit;
use super::args::{Design, Format};
use super::console::{note, say};
use crate::commands::{Refusal, design};
use crate::report::json;
use crate::target::Cancel;
use crate::web::{Designer, Server};

pub fn run(options: Design, cancel: &Cancel) -> Result<Exit, Refusal> {
    let (context, model) = (options.common.run.context(cancel), options.reader.options());
    let path = design::load(options.path.as_slice(), &context)?.path;
    let refuse = |error: std::io::Error| format!("cannot serve the designer: {error}");
    let server = Server::bind(Designer::new(path.clone(), model, &context), options.port).map_err(refuse)?;
    say(match options.common.format {
        Format::Human | Format::Brief | Format::Github => server.url(),
        Format::Json => json::address(&server.url()),
    });
    note(format!("Open this address to design relations for {}. Ctrl-C stops the server.", path.display()));
    server.run(cancel).map_err(refuse)?;
    Ok(Exit::Clean)
}
