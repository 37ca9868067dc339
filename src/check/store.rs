//! Saved failures: `.mumt/failures/SPEC/RELATION.json` beside the spec. They hold values, not seeds,
//! so they outlive any change to the generator.

use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::result::RelationReport;
use crate::domain::Dice;
use crate::lang::{Key, Value};
use crate::spec::{Relation, Spec, write_atomically};

pub(super) const VERSION: u32 = 1;
/// Failures that have been fixed stay as regression cases, up to this many for a relation.
const KEPT: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Failures {
    version: u32,
    pub relation: String,
    /// The newest first.
    pub failures: Vec<Failure>,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub holds: String,
    pub status: String,
    /// A record of the variables.
    pub vars: Value,
}

/// The saved groups that are still in the relation's domains. A file that cannot be read is an error, so that it is
/// never overwritten.
pub fn saved_groups(spec: &Spec, relation: &Relation) -> Result<Vec<Vec<Value>>, String> {
    let file: Failures = read_versioned(&failures_path(&spec.path, relation.name()))?;
    Ok(file.failures.iter().filter_map(|saved| admitted(relation, &saved.vars)).collect())
}

/// The group that a saved record of variables stands for, if it is in the relation's domains.
pub fn admitted(relation: &Relation, saved: &Value) -> Option<Vec<Value>> {
    let Value::Record(fields) = saved else { return None };
    let value = |name: &str| fields.get(&Key(name.into())).cloned();
    let mut vars =
        relation.variables.iter().map(|variable| value(&variable.name)).collect::<Option<Vec<_>>>()?;
    relation.admit(&mut vars).then_some(vars)
}

pub fn failures_path(spec: &Path, relation: &str) -> PathBuf {
    let spec = Spec { path: spec.into(), ..Spec::default() };
    stored_path(spec.folder(), &["failures", &spec.name(), relation])
}

/// Saves the report's failure beside the spec at this path, if it has a new one.
pub fn save_failure(spec: &Path, report: &RelationReport) -> Result<(), String> {
    let Some(example) = report.counterexample.as_ref().filter(|_| report.is_savable && !report.replayed)
    else {
        return Ok(());
    };
    let path = failures_path(spec, &report.name);
    let mut file = Failures { version: VERSION, relation: report.name.clone(), ..read_versioned(&path)? };
    let vars = Value::record(example.vars.iter().map(|(name, value)| (name.as_str().into(), value.clone())));
    file.failures.retain(|saved| saved.vars != vars);
    let status = report.status.name().into();
    file.failures.insert(0, Failure { holds: report.holds.clone(), status, vars });
    file.failures.truncate(KEPT);
    write_json(&path, &file)
        .map_err(|error| format!("cannot save the failure in {}: {error}", path.display()))
}

/// A relation's saved failures follow it to its new name, ahead of any that are left there.
pub fn rename_failures(spec: &Path, old: &str, new: &str) -> Result<(), String> {
    let [from, to] = [old, new].map(|name| failures_path(spec, name));
    if from == to || !from.exists() {
        return Ok(());
    }
    let mut file = Failures { relation: new.into(), ..read_versioned(&from)? };
    file.failures.extend(read_versioned::<Failures>(&to)?.failures);
    let moved = write_json(&to, &file).and_then(|()| std::fs::remove_file(&from));
    moved.map_err(|error| format!("cannot move the saved failures to {}: {error}", to.display()))
}

pub(super) fn write_json(path: &Path, content: &impl Serialize) -> io::Result<()> {
    write_atomically(path, (serde_json::to_string_pretty(content)? + "\n").as_bytes())
}

/// Each file of failures for the specs in `folder`. `warn` is told of those that cannot be read.
pub fn saved_failures(folder: &Path, warn: impl Fn(String)) -> Vec<(PathBuf, Failures)> {
    read_all(folder, "failures/*/*.json", warn)
}

/// The files in the `.mumt` of `folder` that match `pattern`, and can be read.
pub(super) fn read_all<T: Default + DeserializeOwned>(
    folder: &Path,
    pattern: &str,
    warn: impl Fn(String),
) -> Vec<(PathBuf, T)> {
    let pattern = format!("{}/.mumt/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    let paths = glob::glob(&pattern).into_iter().flatten().flatten();
    paths
        .filter_map(|path| read_versioned(&path).map_err(&warn).ok().map(|content| (path, content)))
        .collect()
}

/// `.mumt/A/B.json` in `folder`, for the names A and B.
pub fn stored_path(folder: &Path, names: &[&str]) -> PathBuf {
    folder
        .join(".mumt")
        .join(names.iter().map(|name| file_name(name)).collect::<Vec<_>>().join("/") + ".json")
}

/// A stored file's content, or the default if there is no file. The error is a warning for the user.
pub fn read_versioned<T: Default + DeserializeOwned>(path: &Path) -> Result<T, String> {
    read(path).map_err(|cause| format!("{} is not used, and is left as it is: {cause}", path.display()))
}

fn read<T: Default + DeserializeOwned>(path: &Path) -> io::Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
        bytes => bytes?,
    };
    match serde_json::from_slice::<Header>(&bytes)?.version {
        VERSION => Ok(serde_json::from_slice(&bytes)?),
        other => Err(io::Error::other(format!("it has format {other}, from a newer mumt"))),
    }
}

/// A name that every file system takes, and that no other name maps to, even where case is ignored.
fn file_name(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-".contains(c);
    let plain: String =
        name.to_lowercase().chars().map(|c| if is_plain(c) { c } else { '_' }).take(80).collect();
    if plain == name && !name.is_empty() {
        plain
    } else {
        format!("{plain}.{:08x}", Dice::stream(0, name) as u32)
    }
}
