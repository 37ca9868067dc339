//! Finds saved failures and suspects, and joins them to their relations.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::test_files::{self, Assertions};
use super::{Refusal, note};
use crate::check::{Store, Suspects, admitted, failures_path, saved_failures, saved_suspects};
use crate::lang::Value;
use crate::spec::{Relation, SUFFIX, Spec};

/// A spec, and those of its relations and suspects that have failed.
pub struct Saved {
    pub spec: Spec,
    /// Each with its groups, the newest first.
    pub relations: Vec<(Relation, Vec<Vec<Value>>)>,
}

/// The folders at or below `path` that have a store.
pub fn folders(path: &Path) -> Result<Vec<PathBuf>, Refusal> {
    if !path.exists() {
        return Err(Refusal::new(format!("there is no `{}`", path.display()), None));
    }
    let root =
        if path.is_file() { path.parent().filter(|it| it.is_dir()).unwrap_or(Path::new(".")) } else { path };
    let all = ignore::WalkBuilder::new(root)
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .max_depth(path.is_file().then_some(0))
        .build();
    Ok(all
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|folder| folder.join(".mumt").is_dir())
        .collect())
}

/// What is stored for one spec or test file. Nothing has been loaded.
#[derive(Default)]
pub struct Stored {
    failed: Vec<String>,
    suspects: Suspects,
}

impl Stored {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.failed.iter().chain(self.suspects.suspects.iter().map(|it| &it.name)).map(String::as_str)
    }
}

/// By the path of the spec or the test file. A `path` that is a file stands for itself alone.
pub fn stored(path: &Path) -> Result<IndexMap<PathBuf, Stored>, Refusal> {
    let mut all = IndexMap::<PathBuf, Stored>::new();
    let tidy = |file: PathBuf| file.strip_prefix(".").map_or(file.clone(), PathBuf::from);
    for folder in folders(path)? {
        let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let owners: Vec<PathBuf> =
            files.filter(|it| it.extension().is_some_and(|it| it == "toml" || it == "py")).collect();
        let (failures, warnings) = saved_failures(&folder);
        warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
        for failure in failures {
            let is_owner =
                |file: &&PathBuf| tidy(failures_path(file, &failure.relation)) == tidy(failure.path.clone());
            let Some(owner) = owners.iter().find(is_owner) else { continue };
            let failed = &mut all.entry(tidy(owner.clone())).or_default().failed;
            failed.extend((!failed.contains(&failure.relation)).then_some(failure.relation));
        }
        for file in saved_suspects(&folder) {
            match file {
                Ok((_, suspects))
                    if suspects.spec.ends_with(SUFFIX) || folder.join(&suspects.spec).is_file() =>
                {
                    let spec = tidy(folder.join(&suspects.spec));
                    all.entry(spec).or_default().suspects = suspects;
                }
                Ok(_) => {}
                Err(warning) => note(format!("warning: {warning}")),
            }
        }
    }
    all.retain(|file, _| !path.is_file() || file.file_name() == path.file_name());
    Ok(all)
}

/// Those that no longer fit the spec are left out, with a note.
pub fn load(path: &Path, stored: &Stored, is_wanted: impl Fn(&str) -> bool) -> Result<Saved, Refusal> {
    let spec = match &stored.suspects.draft {
        _ if test_files::is_test_file(path) => test_files::load(path, Assertions::Raised)?,
        Some(draft) if !path.exists() => Spec::parse(path, draft.clone())?,
        _ => Spec::load(path)?,
    };
    let failures = stored.failed.iter().filter(|name| is_wanted(name)).map(|name| {
        let found = spec.relations.iter().find(|it| it.name() == name).and_then(|relation| {
            Some((relation.clone(), Store::open(&spec, relation).ok()?.groups().collect::<Vec<_>>()))
        });
        (name, found)
    });
    let is_new = |name: &String| is_wanted(name) && !stored.failed.contains(name);
    let suspects = stored.suspects.suspects.iter().filter(|it| is_new(&it.name)).map(|suspect| {
        let found = Relation::compile(suspect.text(), &spec.functions).ok().map(|relation| {
            let groups = Vec::from_iter(admitted(&relation, &suspect.inputs));
            (relation, groups)
        });
        (&suspect.name, found)
    });
    let mut relations = Vec::new();
    for (name, found) in failures.chain(suspects) {
        match found.filter(|(_, groups)| !groups.is_empty()) {
            Some(found) => relations.push(found),
            None => note(format!("note: what is saved for `{name}` no longer fits {}", path.display())),
        }
    }
    Ok(Saved { spec, relations })
}
