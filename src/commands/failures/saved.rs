//! Finds saved failures and suspects, and joins them to their relations.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use crate::check::{
    Failure, Suspect, Suspects, admitted, failures_path, saved_failures, saved_groups, saved_suspects,
    stored_path,
};
use crate::commands::specs::without_leading_dot;
use crate::commands::test_files::{self, Assertions};
use crate::commands::{Context, Refusal};
use crate::diamond::store;
use crate::lang::Value;
use crate::spec::{Relation, SUFFIX, Spec, with_declarations};

pub const WHERE_FROM: &str = "`mumt check` saves failures, and `mumt discover` suspects";

pub enum Entry {
    /// With the name of its relation.
    Failure(String, Failure),
    Expression(store::Saved),
    Suspect(Suspect),
}

pub struct Listing {
    /// Each with its file.
    pub entries: Vec<(PathBuf, Entry)>,
    pub is_cleared: bool,
}

/// All that is saved in the folder at `path` or below it, or beside the file there.
pub fn list(path: &Path, context: &Context<'_>) -> Result<Listing, Refusal> {
    let (mut all, warn) = (Vec::new(), |warning| context.warn(warning));
    for folder in folders(path)? {
        let expressions = store::saved(&folder).map_err(warn).unwrap_or_default();
        for (file, saved) in saved_failures(&folder, warn) {
            let entry = |failure| (file.clone(), Entry::Failure(saved.relation.clone(), failure));
            all.extend(saved.failures.into_iter().map(entry));
        }
        let file = stored_path(&folder, &["expressions"]);
        all.extend(expressions.into_iter().map(|saved| (file.clone(), Entry::Expression(saved))));
        for (file, saved) in saved_suspects(&folder, warn) {
            all.extend(saved.suspects.into_iter().map(|suspect| (file.clone(), Entry::Suspect(suspect))));
        }
    }
    Ok(Listing { entries: all, is_cleared: false })
}

impl Listing {
    /// Only files that were read are removed: one from a newer mumt stays.
    pub fn clear(&mut self) -> Result<(), Refusal> {
        for file in self.entries.iter().map(|(file, _)| file).collect::<IndexSet<_>>() {
            std::fs::remove_file(file)
                .map_err(|error| format!("cannot remove {}: {error}", file.display()))?;
        }
        self.is_cleared = true;
        Ok(())
    }
}

/// The folders at or below `path` that have a store.
fn folders(path: &Path) -> Result<Vec<PathBuf>, Refusal> {
    if !path.exists() {
        return Err(Refusal::new(format!("there is no `{}`", path.display())));
    }
    let beside = || path.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    let mut walker = ignore::WalkBuilder::new(if path.is_file() { beside() } else { path });
    walker.parents(false).sort_by_file_name(Ord::cmp).max_depth(path.is_file().then_some(0));
    let all = walker.build().flatten().map(ignore::DirEntry::into_path);
    Ok(all.filter(|folder| folder.join(".mumt").is_dir()).collect())
}

/// What is stored for one spec or test file. Nothing has been loaded.
#[derive(Default)]
pub struct Stored {
    /// The names of relations.
    failed: IndexSet<String>,
    suspects: Suspects,
}

impl Stored {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let suspects = self.suspects.suspects.iter().map(|suspect| &suspect.name);
        self.failed.iter().chain(suspects).map(String::as_str)
    }
}

/// By the path of the spec or the test file. A `path` that is a file stands for itself alone.
pub fn stored(path: &Path, context: &Context<'_>) -> Result<IndexMap<PathBuf, Stored>, Refusal> {
    let (mut all, warn) = (IndexMap::<PathBuf, Stored>::new(), |warning| context.warn(warning));
    for folder in folders(path)? {
        let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let can_own = |file: &PathBuf| file.extension().is_some_and(|kind| kind == "toml" || kind == "py");
        let owners: Vec<PathBuf> = files.filter(can_own).map(|file| without_leading_dot(&file)).collect();
        for (file, saved) in saved_failures(&folder, warn) {
            let (file, relation) = (without_leading_dot(&file), saved.relation);
            let is_owner = |owner: &&PathBuf| without_leading_dot(&failures_path(owner, &relation)) == file;
            if let Some(owner) = owners.iter().find(is_owner).filter(|_| !saved.failures.is_empty()) {
                all.entry(owner.clone()).or_default().failed.insert(relation);
            }
        }
        for (_, suspects) in saved_suspects(&folder, warn) {
            let spec = without_leading_dot(&folder.join(&suspects.spec));
            if suspects.spec.ends_with(SUFFIX) || spec.is_file() {
                all.entry(spec).or_default().suspects = suspects;
            }
        }
    }
    all.retain(|file, _| !path.is_file() || file.file_name() == path.file_name());
    Ok(all)
}

/// A spec, and those of its relations and suspects that have failed.
pub struct Saved {
    pub spec: Spec,
    /// Each with its groups, the newest first.
    pub relations: Vec<(Relation, Vec<Vec<Value>>)>,
}

/// Those that no longer fit the spec are left out, with a note.
pub fn load(
    path: &Path,
    stored: &Stored,
    is_wanted: impl Fn(&str) -> bool,
    context: &Context<'_>,
) -> Result<Saved, Refusal> {
    let spec = match &stored.suspects.draft {
        _ if test_files::is_test_file(path) => test_files::load(path, Assertions::Raised, context)?,
        Some(draft) if !path.exists() => Spec::parse(path, draft.clone())?,
        Some(draft) if let Ok(extended) = Spec::parse(path, draft.clone()) => {
            let suspects = Vec::from_iter(stored.suspects.suspects.iter().map(Suspect::text));
            with_declarations(&Spec::load(path)?, &extended, &suspects)?
        }
        _ => Spec::load(path)?,
    };
    let of_failure = |name: &str| {
        let relation = spec.relations.iter().find(|relation| relation.name() == name)?;
        Some((relation.clone(), saved_groups(&spec, relation).ok()?))
    };
    let of_suspect = |name: &str| {
        let suspect = stored.suspects.suspects.iter().find(|suspect| suspect.name == name)?;
        let relation = Relation::compile(suspect.text(), &spec.functions).ok()?;
        admitted(&relation, &suspect.inputs).map(|group| (relation, vec![group]))
    };
    let mut relations = Vec::new();
    for name in stored.names().filter(|name| is_wanted(name)).collect::<IndexSet<_>>() {
        let found = if stored.failed.contains(name) { of_failure(name) } else { of_suspect(name) };
        match found.filter(|(_, groups)| !groups.is_empty()) {
            Some(found) => relations.push(found),
            None => context.note(format!("what is saved for `{name}` no longer fits {}", path.display())),
        }
    }
    Ok(Saved { spec, relations })
}
