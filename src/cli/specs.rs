//! Finds and loads the specs that a command names.

use std::path::{Path, PathBuf};

use super::{Refusal, gather};
use crate::spec::{SUFFIX, Spec};

/// Folders of other people's code, which are often not in an ignore file.
const VENDORED: [&str; 2] = ["node_modules", "site-packages"];

pub fn load(paths: &[PathBuf]) -> Result<Vec<Spec>, Refusal> {
    let here = [PathBuf::from(".")];
    let mut files = indexmap::IndexSet::new();
    for path in if paths.is_empty() { &here[..] } else { paths } {
        let found = if path.is_dir() { search(path) } else { vec![path.clone()] };
        if found.is_empty() {
            let help = format!("a spec is a file named NAME{SUFFIX}");
            return Err(Refusal::new(format!("there is no spec under `{}`", path.display()), help));
        }
        files.extend(found);
    }
    gather(files.iter().map(|file| Spec::load(file)))
}

/// The specs below `folder`, in order of name, leaving out what is hidden or ignored.
fn search(folder: &Path) -> Vec<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|it| !VENDORED.iter().any(|name| it.file_name() == *name));
    let is_spec = |path: &PathBuf| path.is_file() && path.to_string_lossy().ends_with(SUFFIX);
    let paths = walker.build().flatten().map(ignore::DirEntry::into_path).filter(is_spec);
    paths.map(|path| path.strip_prefix(".").map_or(path.clone(), PathBuf::from)).collect()
}
