//! Findings about expressions, kept in `.mumt/expressions.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::result::Analysis;
use crate::check::{read_versioned, stored_path};
use crate::lang::Value;
use crate::spec::write_atomically;

const KEPT: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
struct File {
    version: u32,
    /// The newest first.
    findings: Vec<Saved>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub expression: String,
    /// A record of the expression's variables.
    pub at: Value,
    pub node: String,
    pub level: usize,
    pub cause: String,
    /// The relation that failed at the node, if one did, and a record of its variables; or else the node's arguments.
    pub relation: Option<String>,
    pub inputs: Value,
}

pub fn saved(folder: &Path) -> Result<Vec<Saved>, String> {
    read_versioned::<File>(&stored_path(folder, &["expressions"])).map(|file| file.findings)
}

pub fn save(folder: &Path, analyses: &[Analysis]) -> Result<(), String> {
    let mut findings = Vec::new();
    for analysis in analyses {
        for (at, node) in analysis.nodes.iter().enumerate() {
            let (cause, breach) =
                (analysis.culprit.filter(|it| it.0 == at).map(|it| it.1.describe().0), node.breaches.first());
            let arguments =
                || Value::list(node.children.iter().map(|&child| Value::Float(analysis.nodes[child].value)));
            findings.extend(cause.or(breach.map(|_| "defect")).map(|cause| Saved {
                expression: analysis.text.clone(),
                at: Value::record(
                    analysis.at.iter().map(|(name, x)| (name.as_str().into(), Value::Float(*x))),
                ),
                node: node.text.clone(),
                level: node.level,
                cause: cause.into(),
                relation: breach.map(|it| it.relation.clone()),
                inputs: breach.map_or_else(arguments, |it| {
                    Value::record(it.inputs.iter().map(|(name, x)| (name.as_str().into(), x.clone())))
                }),
            }));
        }
    }
    if findings.is_empty() {
        return Ok(());
    }
    let older: Vec<Saved> = saved(folder)?.into_iter().filter(|old| !findings.contains(old)).collect();
    findings.extend(older);
    findings.truncate(KEPT);
    let (path, text) =
        (stored_path(folder, &["expressions"]), serde_json::to_string_pretty(&File { version: 1, findings }));
    text.map_err(std::io::Error::other)
        .and_then(|text| write_atomically(&path, (text + "\n").as_bytes()))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
