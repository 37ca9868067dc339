//! The relations that need not be proposed again: those in the spec, and those rejected in a review,
//! which are kept in `.mumt/rejected/SPEC.json`.

mod mirror;

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::check::{read_versioned, stored_path};
use crate::lang::ast::CompareOp;
use crate::lang::{Kind, parse};
use crate::spec::{RelationText, Spec, write_atomically};

#[derive(Default, Serialize, Deserialize)]
struct File {
    version: u32,
    rejected: Vec<String>,
}

pub struct Memory {
    known: HashSet<String>,
    /// Set if the file of rejections cannot be read.
    pub warning: Option<String>,
}

impl Memory {
    pub fn of(spec: &Spec) -> Self {
        let file = read_versioned::<File>(&path(spec));
        let own = spec.relations.iter().map(|relation| &relation.text.holds.content);
        let known =
            own.chain(file.iter().flat_map(|file| &file.rejected)).map(|holds| claim(holds)).collect();
        Self { known, warning: file.err() }
    }

    /// Guards and tolerances do not count, since they vary with the seed and users edit them.
    pub fn knows(&self, relation: &RelationText) -> bool {
        self.known.contains(&claim(&relation.holds.content))
    }
}

pub fn reject(spec: &Spec, relation: &RelationText) -> Result<(), String> {
    let path = path(spec);
    let mut file = File { version: 1, ..read_versioned(&path)? };
    let holds = relation.holds.one_line();
    if !file.rejected.contains(&holds) {
        file.rejected.push(holds);
    }
    let text = serde_json::to_string_pretty(&file).map_err(std::io::Error::other);
    text.and_then(|text| write_atomically(&path, (text + "\n").as_bytes()))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn path(spec: &Spec) -> PathBuf {
    stored_path(spec.folder(), &["rejected", &spec.name()])
}

/// The same text for relations that differ in spacing, in `==` for `~=`, or in the order of their sides.
pub fn essence(holds: &str) -> String {
    let Ok(expr) = parse(holds) else { return holds.into() };
    let Kind::Compare(left, rest, _) = &expr.kind else { return expr.to_string() };
    let [(op, right)] = &rest[..] else { return expr.to_string() };
    let (left, right) = (left.to_string(), right.to_string());
    match op {
        CompareOp::Eq | CompareOp::Close => format!("{} == {}", (&left).min(&right), (&left).max(&right)),
        CompareOp::Gt | CompareOp::Ge => format!("{right} {} {left}", op.symbol().replace('>', "<")),
        _ => expr.to_string(),
    }
}

/// As [`essence`], and also the same for a relation and its mirror.
fn claim(holds: &str) -> String {
    parse(holds).ok().as_ref().and_then(mirror::step_of).unwrap_or_else(|| essence(holds))
}

#[cfg(test)]
mod tests {
    use super::claim;

    #[test]
    fn a_mirror_is_the_same_claim_and_nothing_else_is() {
        let kinds = [
            ["f(m, x + 1) >= f(m, x)", "f(m, x - 1) <= f(m, x)"],
            ["f(m, x + 1) <= f(m, x)", "f(m, x) <= f(m, x - 1)"],
            ["f(m + 1, x) >= f(m, x)", "f(m, x) >= f(m - 1, x)"],
            ["f(2 * x).area == 4 * f(x).area", "f(x / 2).area ~= 0.25 * f(x).area"],
            ["f(2 * x).area == 2 * f(x).area", "f(x / 2).area == f(x).area / 2"],
            ["f([v + 1 for v in xs]) == f(xs) + 1", "f([v - 1 for v in xs]) == f(xs) - 1"],
            ["f(-x) == -f(x)", "f(x) == -f(-x)"],
            ["f(-x) == f(x)", "f(x) ~= f(-x)"],
        ];
        kinds.iter().for_each(|[one, mirror]| assert_eq!(claim(one), claim(mirror)));
        assert_eq!(std::collections::HashSet::from(kinds.map(|it| claim(it[0]))).len(), kinds.len());
    }
}
