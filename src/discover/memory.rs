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
        let own = spec.relations.iter().map(|relation| &relation.text.holds.content);
        let known =
            own.chain(file.iter().flat_map(|file| &file.rejected)).flat_map(|holds| parse(holds)).collect();
        Self { known, warning: file.err() }
    }

    /// Guards and tolerances do not count, since they vary with the seed and users edit them.
    pub fn knows(&self, relation: &RelationTree) -> bool {
        self.known.iter().any(|known| are_same_or_mirrors(known, &relation.holds))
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
