//! Keeps code apart that could not share a process: two copies of a package, or two helpers of one name.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::language::Language;
use super::launch::Imports;
use crate::spec::Function;

/// Sets the root of each function in this language: the folder that its imports start from, or its own file.
pub fn assign(language: &Language, folder: &Path, functions: &mut [Function]) {
    let mut own: Vec<&mut Function> =
        functions.iter_mut().filter(|it| it.location.runtime == language.runtime).collect();
    let (package_marker, prefers_one) = match language.launch.imports {
        Imports::Paths => return,
        Imports::OneFile => {
            return own.iter_mut().for_each(|it| it.location.root = it.location.container.clone().into());
        }
        Imports::Names { package_marker, prefers_one } => (package_marker, prefers_one),
    };
    let is_package = |folder: &Path| package_marker.is_some_and(|marker| folder.join(marker).is_file());
    let root = |file: PathBuf| {
        let own = file.parent().filter(|_| file.is_file()).unwrap_or(folder);
        let own = own.canonicalize().unwrap_or(own.into());
        own.ancestors().find(|folder| !(file.is_file() && is_package(folder))).unwrap_or(&own).to_path_buf()
    };
    let mut roots = HashMap::new();
    for function in &own {
        let container = &function.location.container;
        roots.entry(container.clone()).or_insert_with(|| root(folder.join(container)));
    }
    let names = |root: &PathBuf| -> BTreeSet<OsString> {
        let paths = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let code = paths.filter(|path| language.is_source(path) || is_package(path));
        code.filter_map(|path| path.file_stem().map(OsString::from)).collect()
    };
    let mut seen = BTreeSet::new();
    let mut share_a_name =
        || BTreeSet::from_iter(roots.values()).into_iter().flat_map(names).any(|name| !seen.insert(name));
    // Stateful files in different folders may be meant to share their state.
    if !(prefers_one || own.iter().any(|it| it.is_stateful())) || share_a_name() {
        own.iter_mut().for_each(|it| it.location.root = roots[&it.location.container].clone());
    }
}
