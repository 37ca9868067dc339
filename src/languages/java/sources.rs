//! Java's sources, and the folders that their packages start from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::languages::build::stamp;
use crate::sorting::Sorting;
use crate::spec::Location;

/// The most files and folders that are read below one root.
const MOST_ENTRIES: usize = 20_000;

static PACKAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*package\s+([\w.]+)\s*;").expect("the pattern is valid"));

pub fn is_source(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|own| own == "java")
}

fn package(source: &Path) -> Option<String> {
    Some(PACKAGE.captures(&String::from_utf8_lossy(&std::fs::read(source).ok()?))?[1].into())
}

/// The class's full name.
pub fn class(folder: &Path, location: &Location) -> String {
    let source = folder.join(&location.container);
    match source.file_stem().filter(|_| is_source(&source)).map(|stem| stem.to_string_lossy()) {
        Some(stem) => package(&source).map_or(stem.to_string(), |package| format!("{package}.{stem}")),
        None => location.container.clone(),
    }
}

/// The folder that a source's package starts from, where its neighbours are found.
pub fn root(source: &Path) -> PathBuf {
    let own = source.parent().unwrap_or(source);
    let package = PathBuf::from(package(source).unwrap_or_default().replace('.', "/"));
    let depth = if own.ends_with(&package) { package.components().count() } else { 0 };
    own.ancestors().nth(depth).unwrap_or(own).into()
}

/// The sources that declare classes, and the folders of their packages.
pub fn tree(root: &Path) -> Vec<PathBuf> {
    let (mut all, mut waiting) = (Vec::new(), vec![root.to_path_buf()]);
    while let Some(folder) = waiting.pop().filter(|_| all.len() < MOST_ENTRIES) {
        let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
        entries.order_by_key(|entry| entry.file_name());
        all.push(folder);
        for entry in entries {
            // Packages and classes are named like identifiers, which `module-info` is not.
            let name = entry.file_name().to_string_lossy().replace('$', "_");
            match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                _ if !crate::lang::is_identifier(name.trim_end_matches(".java")) => {}
                true if name != "node_modules" => waiting.push(entry.path()),
                _ => all.extend(is_source(&name).then(|| entry.path())),
            }
        }
    }
    all
}

pub fn below(root: &Path) -> impl Iterator<Item = PathBuf> {
    tree(root).into_iter().filter(|path| is_source(path))
}

/// Their sources' paths, from the root.
pub fn classes_in(root: &Path) -> BTreeSet<PathBuf> {
    below(root).filter_map(|path| Some(path.strip_prefix(root).ok()?.into())).collect()
}

/// What changes when a source in one of these does.
pub fn stamps<'a>(roots: impl IntoIterator<Item = &'a PathBuf>) -> Vec<Vec<u8>> {
    roots.into_iter().flat_map(|root| below(root)).map(|source| stamp(&source)).collect()
}
