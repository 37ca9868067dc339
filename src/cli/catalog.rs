//! `mumt catalog`.

use super::args::{self, Format};
use super::{Exit, Refusal, say};
use crate::report::discovery;
use crate::spec::Catalog;

pub fn run(options: &args::Catalog) -> Result<Exit, Refusal> {
    let catalog = Catalog::load(&options.file)?;
    let entries = match &options.name {
        None => catalog.0.iter().collect(),
        Some(name) => vec![
            catalog
                .find(name)
                .ok_or_else(|| Refusal::new(format!("the catalog has no `{name}`"), catalog.advice(name)))?,
        ],
    };
    say(match options.common.format {
        Format::Human => discovery::catalog(&entries),
        Format::Json => discovery::catalog_json(&entries),
    });
    Ok(Exit::Clean)
}
