//! `mumt failures`.

use serde::Serialize;

use super::shared::versioned;
use crate::check;
use crate::commands::failures::{Entry, Listing};
use crate::diamond::store::Saved;
use crate::lang::Value;
use crate::lang::json::Readable;

#[derive(Serialize)]
struct Report<'a> {
    cleared: bool,
    failures: Vec<Failure<'a>>,
    suspects: Vec<Suspect<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "command", rename_all = "lowercase")]
enum Failure<'a> {
    Check {
        file: String,
        name: &'a str,
        status: &'a str,
        relation: &'a str,
        inputs: Readable<'a>,
    },
    Expr {
        file: String,
        expr: &'a str,
        at: &'a Value,
        node: &'a str,
        level: &'a usize,
        cause: &'a str,
        relation: &'a Option<String>,
        inputs: &'a Value,
    },
}

#[derive(Serialize)]
struct Suspect<'a> {
    file: String,
    name: &'a str,
    relation: &'a str,
    inputs: Readable<'a>,
}

pub fn failures(listing: &Listing) -> String {
    let (mut failures, mut suspects) = (Vec::new(), Vec::new());
    for (file, entry) in &listing.entries {
        let file = file.display().to_string();
        match entry {
            Entry::Failure(name, check::Failure { holds, status, vars }) => {
                failures.push(Failure::Check { file, name, status, relation: holds, inputs: Readable(vars) });
            }
            Entry::Expression(Saved { expression: expr, at, node, level, cause, relation, inputs }) => {
                failures.push(Failure::Expr { file, expr, at, node, level, cause, relation, inputs });
            }
            Entry::Suspect(suspect) => {
                let inputs = Readable(&suspect.inputs);
                suspects.push(Suspect { file, name: &suspect.name, relation: &suspect.holds, inputs });
            }
        }
    }
    versioned(Report { cleared: listing.is_cleared, failures, suspects })
}
