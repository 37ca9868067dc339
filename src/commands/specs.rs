//! Finds and loads the specs that a command names.

use std::path::{Path, PathBuf};

use super::refusal::gather;
use super::test_files::{self, Assertions};
use super::{Context, Refusal, outputs};
use crate::spec::{SUFFIX, Spec};
use crate::{init, languages};

/// Folders of other people's code, which are often not in an ignore file.
const VENDORED: [&str; 2] = ["node_modules", "site-packages"];

/// The specs and test files named, and the specs in the folders named; with no path, in the current folder.
pub fn load(paths: &[PathBuf], context: &Context<'_>) -> Result<Vec<Spec>, Refusal> {
    let here = [PathBuf::from(".")];
    let mut files = indexmap::IndexSet::new();
    for path in if paths.is_empty() { &here[..] } else { paths } {
        let found = if path.is_dir() { search(path) } else { vec![path.clone()] };
        if found.is_empty() {
            let help = format!("a spec is a file named NAME{SUFFIX}");
            return Err(Refusal::with_help(format!("there is no spec under `{}`", path.display()), help));
        }
        files.extend(found);
    }
    let (tests, files): (Vec<_>, Vec<_>) = files.iter().partition(|file| test_files::is_test_file(file));
    let mut specs = gather(files.into_iter().map(|file| Spec::load(file)))?;
    for file in tests {
        specs.push(test_files::load(file, Assertions::Judged, context)?);
    }
    outputs::spare(&context.outputs, outputs::read_by(&specs))?;
    Ok(specs)
}

/// Otherwise it names code: a function, a module, or a package's folder that has no spec.
pub(super) fn is_spec_or_has_one(path: &Path) -> bool {
    match path.is_dir() {
        true => {
            let name = path.to_string_lossy();
            !search(path).is_empty() || (init::entry_of(&name).is_none() && init::places_of(&name).is_none())
        }
        false => {
            path.extension().is_some_and(|extension| extension == "toml") && !languages::is_project(path)
        }
    }
}

/// Whether `target` names a service's description, and not code.
pub(super) fn is_description(target: &str) -> bool {
    crate::service::is_description(target) && !languages::is_project(target.as_ref())
}

/// For a command that takes one spec. `needs` is the start of the sentence.
pub(super) fn too_many<'a>(needs: &str, specs: impl ExactSizeIterator<Item = &'a Spec>) -> Refusal {
    let message = format!("{needs} one spec, and there are {}", specs.len());
    let names: Vec<String> = specs.take(5).map(|spec| spec.path.display().to_string()).collect();
    Refusal::with_help(message, format!("name one, such as {}", names.join(" or ")))
}

/// The specs below `folder`, in order of name, leaving out what is hidden or ignored.
pub(super) fn search(folder: &Path) -> Vec<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !VENDORED.iter().any(|name| entry.file_name() == *name));
    let is_spec = |path: &PathBuf| path.is_file() && path.to_string_lossy().ends_with(SUFFIX);
    let paths = walker.build().flatten().map(ignore::DirEntry::into_path).filter(is_spec);
    paths.map(|path| without_leading_dot(&path)).collect()
}

pub(super) fn without_leading_dot(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).into()
}
