//! `mumt catalog`.

use super::Exit;
use super::args::{self, Format};
use super::console::say;
use crate::commands::Refusal;
use crate::report::{discovery, json};
use crate::spec::{Catalog, Diagnostic};

pub fn run(options: args::Catalog) -> Result<Exit, Refusal> {
    let catalog = Catalog::load(&options.file)?;
    let unknown =
        |name| Diagnostic::new(None, format!("the catalog has no `{name}`")).help(catalog.advice(name));
    let entries = match &options.name {
        None => catalog.0.iter().collect(),
        Some(name) => vec![catalog.find(name).ok_or_else(|| unknown(name))?],
    };
    say(match options.common.format {
        Format::Human | Format::Brief | Format::Github => discovery::catalog(&entries),
        Format::Json => json::catalog(&entries),
    });
    Ok(Exit::Clean)
}
