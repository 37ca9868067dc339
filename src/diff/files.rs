//! Which source files are compared with which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::lang::FunctionId;
use crate::languages;
use crate::spec::Spec;

/// A larger file in a package is a bundle of the others.
const LARGEST_FILE: u64 = 400 << 10;
const MOST_FILES: usize = 300;

/// Folders of other people's code, and of tests.
const LEFT_OUT: [&str; 5] = ["node_modules", "site-packages", "test", "tests", "__tests__"];
/// Deeper down, a folder of such a name may be a part of the product.
const LEFT_OUT_AT_THE_TOP: [&str; 4] = ["docs", "doc", "benchmarks", "benchmark"];

/// A file, and its old copy. Either may be missing.
pub type Pair = (PathBuf, PathBuf);

pub fn differs((new, old): &Pair) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|file| file.len());
    size(new) != size(old) || std::fs::read(new).ok() != std::fs::read(old).ok()
}

/// Whether a path, from a project's root, is source that the project's users call.
pub fn is_product_code(path: &Path) -> bool {
    languages::of_source(path).is_some() && !is_aside(path)
}

/// Whether a path, from a project's root, is that of a test, a tool's settings or other people's code.
pub fn is_aside(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("test_")
        || ["_test.", ".test.", ".spec.", ".bench.", ".test-d.", ".d.ts", ".min.", ".config."]
            .iter()
            .any(|part| name.contains(part))
        || ["conftest.py", "tests.py", "setup.py", "noxfile.py", "__main__.py"].contains(&&*name)
        || path.iter().any(|part| LEFT_OUT.iter().any(|it| part == *it))
        || LEFT_OUT_AT_THE_TOP.iter().any(|folder| path.starts_with(folder))
        || languages::of_source(path)
            .and_then(|language| language.projects)
            .is_some_and(|own| (own.is_aside)(path))
}

fn is_build_output(folder: &Path) -> bool {
    ["target", "build"].iter().any(|name| folder.ends_with(name))
        && folder.parent().is_some_and(languages::is_project)
}

/// The files below a folder, from there. `honours_ignores` is for a project; a package has none.
pub fn below(folder: &Path, honours_ignores: bool) -> impl Iterator<Item = PathBuf> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker.standard_filters(honours_ignores).parents(false).sort_by_file_name(Ord::cmp);
    walker.filter_entry(|entry| {
        entry.depth() == 0
            || (entry.file_name() != "__pycache__"
                && !is_build_output(entry.path())
                && !LEFT_OUT.iter().any(|name| entry.file_name() == *name))
    });
    let files = walker.build().flatten().filter(|entry| entry.path().is_file());
    files.filter_map(move |entry| Some(entry.path().strip_prefix(folder).ok()?.to_path_buf()))
}

/// Each function's file with its old copy, and so the other files of its package. Of a very large package, those
/// are only the files that are named after one of the functions.
pub fn packages_of(spec: &Spec, ready: &[(FunctionId, Option<[PathBuf; 2]>)]) -> Vec<(PathBuf, PathBuf)> {
    let files = ready.iter().flat_map(|(_, files)| files);
    let names: Vec<&str> =
        ready.iter().flat_map(|(at, _)| spec.functions[*at].location.symbol.split('.')).collect();
    let is_namesake =
        |path: &PathBuf| path.with_extension("").iter().any(|part| names.iter().any(|name| part == *name));
    let root = |file: &Path| {
        let folders = || file.ancestors().skip(1);
        let python = folders().take_while(|it| it.join("__init__.py").is_file()).last();
        let is_node = file.extension().is_some_and(|it| it != "py");
        let project = languages::manifest_of(file).and_then(|manifest| Some(manifest.parent()?.into()));
        project.or(python
            .or(folders().find(|it| is_node && it.join("package.json").is_file()))
            .map(PathBuf::from))
    };
    let (mut pairs, mut roots) = (BTreeSet::new(), BTreeSet::new());
    for [new, old] in files {
        pairs.insert((new.clone(), old.clone()));
        if let Some((root, old_root)) = root(new).zip(root(old)).filter(|pair| roots.insert(pair.clone())) {
            let is_small =
                |path: &PathBuf| root.join(path).metadata().is_ok_and(|it| it.len() <= LARGEST_FILE);
            let mut paths: Vec<PathBuf> =
                below(&root, false).filter(|path| is_product_code(path)).filter(is_small).collect();
            if paths.len() > MOST_FILES {
                paths.retain(is_namesake);
            }
            pairs.extend(
                paths
                    .into_iter()
                    .map(|path| (root.join(&path), old_root.join(&path)))
                    .filter(|it| it.0 != *new),
            );
        }
    }
    pairs.into_iter().collect()
}
