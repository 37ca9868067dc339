//! Keeps code apart that could not share a process: two copies of a package, or two helpers of one name.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::language::Language;
use super::launch::Imports;
use crate::spec::Function;

/// Sets the root of each function in this language: the folder that its imports start from, or its own file.
pub fn assign(language: &Language, folder: &Path, functions: &mut [Function]) {
    let mut own: Vec<&mut Function> =
        functions.iter_mut().filter(|it| it.location.runtime == language.runtime).collect();
    let (root_of, names, prefers_one) = match language.launch.imports {
        Imports::Paths => return,
        Imports::OneFile => {
            return own.iter_mut().for_each(|it| it.location.root = it.location.container.clone().into());
        }
        Imports::Names { root, names, prefers_one } => (root, names, prefers_one),
    };
    let root = |file: PathBuf| match file.canonicalize() {
        Ok(real) if real.is_file() => root_of(&real),
        _ => folder.canonicalize().unwrap_or(folder.into()),
    };
    let mut roots = HashMap::new();
    for function in &own {
        let container = &function.location.container;
        roots.entry(container.clone()).or_insert_with(|| root(folder.join(container)));
    }
    let (distinct, mut seen) = (BTreeSet::from_iter(roots.values()), BTreeSet::new());
    let mut share_a_name =
        || distinct.len() > 1 && distinct.iter().flat_map(|root| names(root)).any(|name| !seen.insert(name));
    // Stateful files in different folders may be meant to share their state.
    if !(prefers_one || own.iter().any(|it| it.is_stateful())) || share_a_name() {
        own.iter_mut().for_each(|it| it.location.root = roots[&it.location.container].clone());
    }
}
