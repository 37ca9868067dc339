//! The relations that need not be proposed again: those in the spec, and those rejected in a review,
//! which are kept in `.mumt/rejected/SPEC.json`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::essence::are_same_or_mirrors;
use crate::check::{read_versioned, stored_path};
use crate::lang::{Expr, parse};
use crate::spec::{RelationText, RelationTree, Spec, write_atomically};

#[derive(Default, Serialize, Deserialize)]
struct File {
    version: u32,
    rejected: Vec<String>,
}

pub struct Memory {
    known: Vec<Expr>,
    /// Set if the file of rejections cannot be read.
    pub warning: Option<String>,
}

impl Memory {
    pub fn of(spec: &Spec) -> Self {
        let file = read_versioned::<File>(&path(spec));
        let own = spec.relations.iter().filter_map(|relation| claim_of(&relation.text));
        let known =
            own.chain(file.iter().flat_map(|file| &file.rejected).flat_map(|holds| parse(holds))).collect();
        Self { known, warning: file.err() }
    }

    /// Guards and tolerances do not count, since they vary with the seed and users edit them.
    pub fn knows(&self, relation: &RelationTree) -> bool {
        self.known.iter().any(|known| are_same_or_mirrors(known, &relation.holds))
    }

    pub fn knows_text(&self, relation: &RelationText) -> bool {
        claim_of(relation).is_some_and(|claim| self.knows(&RelationTree::new(claim)))
    }
}

/// What must hold, with each `let` written out, since `a == b` alone could be any relation.
pub(super) fn claim_of(relation: &RelationText) -> Option<Expr> {
    // Each name may double the size.
    const MOST_LETS: usize = 12;
    let RelationTree { holds, lets, .. } = RelationTree::parse(relation)?;
    Some(
        lets.iter()
            .rev()
            .take(MOST_LETS)
            .fold(holds, |claim, own| claim.substituted(&[(&own.name, &own.expr)])),
    )
}

pub fn reject(spec: &Spec, relation: &RelationText) -> Result<(), String> {
    let path = path(spec);
    let mut file = File { version: 1, ..read_versioned(&path)? };
    let whole = claim_of(relation).filter(|_| !relation.lets.is_empty());
    let holds = whole.map_or_else(|| relation.holds.one_line(), |claim| claim.to_string());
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
