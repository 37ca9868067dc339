//! Pairs the source files that were moved, or whose link now leads elsewhere, with their old selves.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::languages;
use crate::sorting::Sorting;

/// As in git, half of the lines must be the same.
const LEAST_SHARED: f64 = 0.5;
/// Of files that are gone, times those that are new.
const MOST_PAIRS: usize = 250_000;

/// Each is the new path and the old one, from the root. Git would not see a file that is not yet added.
pub fn renames(files: &[PathBuf], [root, copy]: [&Path; 2]) -> Vec<(PathBuf, PathBuf)> {
    let sources = || files.iter().filter(|path| languages::of_source(path).is_some());
    let only_in = |own: &Path, other: &Path| -> Vec<(&PathBuf, HashSet<String>)> {
        let alone = sources().filter(|path| other.join(path).symlink_metadata().is_err());
        let lines = |text: String| {
            text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
        };
        alone.filter_map(|path| Some((path, lines(std::fs::read_to_string(own.join(path)).ok()?)))).collect()
    };
    let (added, gone) = (only_in(root, copy), only_in(copy, root));
    let mut pairs = Vec::new();
    for (new, lines) in added.iter().filter(|_| added.len() * gone.len() <= MOST_PAIRS) {
        for (old, old_lines) in gone.iter().filter(|(old, _)| old.extension() == new.extension()) {
            let shared =
                lines.intersection(old_lines).count() as f64 / lines.len().max(old_lines.len()).max(1) as f64;
            pairs.extend((shared >= LEAST_SHARED).then_some((shared, *new, *old)));
        }
    }
    pairs.order_by(|a, b| b.0.total_cmp(&a.0));
    let mut taken = HashSet::new();
    pairs.retain(|(_, new, old)| !taken.contains(old) && taken.insert(*new) && taken.insert(*old));
    let retargeted = sources()
        .filter(|path| root.join(path).is_symlink() || copy.join(path).is_symlink())
        .filter_map(|link| {
            let target = |tree: &Path| {
                Some(tree.join(link).canonicalize().ok()?.strip_prefix(tree).ok()?.to_path_buf())
            };
            Some((target(root)?, target(copy)?)).filter(|(new, old)| new != old)
        });
    pairs.into_iter().map(|(_, new, old)| (new.clone(), old.clone())).chain(retargeted).collect()
}
