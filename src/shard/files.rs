//! The files that a spec needs: those in its folder, and those that it names elsewhere.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::languages::{self, build::fingerprint};
use crate::spec::Spec;

const CODE: &[&str] =
    &["py", "pyi", "js", "cjs", "mjs", "ts", "cts", "mts", "tsx", "java", "c", "h", "sh", "jar"];
/// Folders of installed packages and of caches.
const NOT_OURS: [&str; 3] = ["node_modules", "site-packages", "__pycache__"];

/// What is not hidden, git-ignored or installed.
pub fn below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_ours = |entry: &ignore::DirEntry| {
        !NOT_OURS.iter().any(|name| entry.file_name() == *name) && !entry.path().join("pyvenv.cfg").exists()
    };
    let entries = ignore::WalkBuilder::new(folder).parents(false).filter_entry(is_ours).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file())
}

pub fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|extension| CODE.iter().any(|kind| extension == *kind))
}

/// The files that the spec's strings name, and its seeds.
pub fn named(spec: &Spec) -> BTreeSet<PathBuf> {
    let strings = spec.strings();
    let names =
        strings.iter().flat_map(|text| [text.as_str(), text.rsplit_once(':').map_or("", |(file, _)| file)]);
    let libraries = spec.functions.iter().flat_map(|function| languages::built_with(&function.location));
    let own = |name: &str| spec.folder().join(name);
    let seeds = spec.functions.iter().flat_map(|function| &function.seeds.files).cloned();
    let seeds = seeds.chain(spec.functions.iter().take(1).flat_map(|function| function.domains.files()));
    let in_libraries = libraries.flat_map(|entry| below(&own(entry)));
    names.map(own).filter(|path| path.is_file()).chain(in_libraries).chain(seeds).collect()
}

/// Those that it names by a relative path. Any other is a part of each machine.
fn portable(spec: &Spec) -> BTreeSet<PathBuf> {
    named(spec).into_iter().filter(|path| path.starts_with(spec.folder())).collect()
}

/// All that a machine needs to run the spec, installed packages aside.
pub fn needed(spec: &Spec) -> BTreeSet<PathBuf> {
    let mut files = portable(spec);
    // A file elsewhere may import its neighbours.
    let elsewhere: BTreeSet<&Path> =
        files.iter().filter(|file| is_code(file)).filter_map(|file| file.parent()).collect();
    let neighbours: Vec<PathBuf> =
        elsewhere.into_iter().flat_map(below).filter(|path| is_code(path)).collect();
    files.extend(neighbours.into_iter().chain(below(spec.folder())).chain([spec.path.clone()]));
    files
}

/// A short digest of the specs' code, programs, seeds and catalog relations, wherever the checkout is. Other files
/// are left out, since a run may write them.
pub fn code_digest<'a>(specs: impl Iterator<Item = &'a Spec>) -> String {
    let is_program =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0);
    let mut digests = BTreeSet::new();
    for spec in specs {
        let files = needed(spec)
            .into_iter()
            .filter(|path| is_code(path))
            .chain(portable(spec).into_iter().filter(is_program));
        digests.extend(files.map(|path| fingerprint([std::fs::read(path).unwrap_or_default()])));
        digests.insert(fingerprint(
            spec.functions
                .iter()
                .flat_map(|function| function.seeds.rows.iter())
                .map(|seed| format!("{:?}", (&seed.args, &seed.expected))),
        ));
        digests.insert(fingerprint(spec.relations.iter().map(|relation| &relation.text.holds.content)));
    }
    digest(digests.iter())
}

pub fn digest<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    fingerprint(texts).chars().take(12).collect()
}
