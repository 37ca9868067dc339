//! Finds and loads the specs that a command names.

use std::path::{Path, PathBuf};

use super::test_files::{self, Assertions};
use super::{Refusal, all_known, gather, note};
use crate::spec::{Relation, SUFFIX, Spec};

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
    let (tests, files): (Vec<_>, Vec<_>) = files.iter().partition(|file| test_files::is_test_file(file));
    let mut specs = gather(files.into_iter().map(|file| Spec::load(file)))?;
    for file in tests {
        specs.push(test_files::load(file, Assertions::Judged)?);
    }
    Ok(specs)
}

/// Otherwise it names code: a function, a module, or a package's folder that has no spec.
pub fn is_spec_or_has_one(path: &Path) -> bool {
    match path.is_dir() {
        true => crate::init::entry_of(&path.to_string_lossy()).is_none() || !search(path).is_empty(),
        false => path.extension().is_some_and(|it| it == "toml"),
    }
}

/// For a command that takes one spec. `needs` is the start of the sentence.
pub fn too_many<'a>(needs: &str, specs: impl ExactSizeIterator<Item = &'a Spec>) -> Refusal {
    let message = format!("{needs} one spec, and there are {}", specs.len());
    let names: Vec<String> = specs.take(5).map(|it| it.path.display().to_string()).collect();
    Refusal::new(message, format!("name one, such as {}", names.join(" or ")))
}

/// The specs below `folder`, in order of name, leaving out what is hidden or ignored.
pub fn search(folder: &Path) -> Vec<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|it| !VENDORED.iter().any(|name| it.file_name() == *name));
    let is_spec = |path: &PathBuf| path.is_file() && path.to_string_lossy().ends_with(SUFFIX);
    let paths = walker.build().flatten().map(ignore::DirEntry::into_path).filter(is_spec);
    paths.map(|path| path.strip_prefix(".").map_or(path.clone(), PathBuf::from)).collect()
}

/// The relations to check, by spec. Checking nothing is refused, since it would look like a pass.
pub fn choose<'a>(specs: &'a [Spec], only: &[String]) -> Result<Vec<(&'a Spec, Vec<&'a Relation>)>, Refusal> {
    let known: Vec<&str> = specs.iter().flat_map(|spec| &spec.relations).map(Relation::name).collect();
    let split = |given: &'_ String| -> Vec<String> {
        if known.contains(&given.as_str()) {
            vec![given.clone()]
        } else {
            given.split(',').map(|it| it.trim().into()).collect()
        }
    };
    let only: Vec<String> = only.iter().flat_map(split).collect();
    all_known(&only, "relation", &known)?;
    if known.is_empty() {
        let help = "`mumt discover --write` finds some, or add your own under `[relations]`".to_string();
        return Err(Refusal::new(format!("{} has no relations to check", specs[0].path.display()), help));
    }
    for spec in specs.iter().filter(|spec| spec.relations.is_empty()) {
        note(format!("warning: {} has no relations to check", spec.path.display()));
    }
    let is_chosen = |relation: &&Relation| only.is_empty() || only.iter().any(|name| name == relation.name());
    let chosen = specs.iter().map(|spec| (spec, spec.relations.iter().filter(is_chosen).collect::<Vec<_>>()));
    Ok(chosen.filter(|(_, relations)| !relations.is_empty()).collect())
}
