//! `mumt init`.

use serde::Serialize;

use super::shared::versioned;
use crate::commands::init::Saving;
use crate::init::Draft;

#[derive(Serialize)]
struct Report<'a> {
    spec: Option<String>,
    domains: Vec<Domain<'a>>,
    operations: Vec<Operation<'a>>,
    skipped: Vec<Skipped<'a>>,
}

#[derive(Serialize)]
struct Domain<'a> {
    name: &'a str,
    domain: String,
}

#[derive(Serialize)]
struct Operation<'a> {
    name: &'a str,
    params: Vec<&'a String>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    name: &'a str,
    reason: &'a str,
}

pub fn draft(draft: &Draft, saving: Saving) -> String {
    let operations = draft.functions.iter().map(|function| Operation {
        name: &function.name,
        params: function.params.iter().map(|param| &param.name).collect(),
    });
    versioned(Report {
        spec: (saving != Saving::Never).then(|| draft.path.display().to_string()),
        domains: draft.domains.iter().map(|own| Domain { name: &own.name, domain: own.text() }).collect(),
        operations: operations.collect(),
        skipped: draft.skipped.iter().map(|(name, reason)| Skipped { name, reason }).collect(),
    })
}
