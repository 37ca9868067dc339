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
struct File {
    version: u32,
    relation: String,
    /// The newest first.
    failures: Vec<Saved>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    holds: String,
    status: String,
    /// A record of the variables.
    vars: Value,
}

pub struct Store<'a> {
    relation: &'a Relation,
    file: File,
}

impl<'a> Store<'a> {
    /// A file that cannot be read is an error, so that it is never overwritten.
    pub fn open(spec: &Spec, relation: &'a Relation) -> Result<Self, String> {
        Ok(Self { relation, file: read_versioned(&failures_path(&spec.path, relation.name()))? })
    }

    /// The saved groups that are still in the relation's domains.
    pub fn groups(&self) -> impl Iterator<Item = Vec<Value>> {
        self.file.failures.iter().filter_map(|saved| admitted(self.relation, &saved.vars))
    }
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
    let mut file = File { version: VERSION, relation: report.name.clone(), ..read_versioned(&path)? };
    let vars = Value::record(example.vars.iter().map(|(name, value)| (name.as_str().into(), value.clone())));
    file.failures.retain(|saved| saved.vars != vars);
    file.failures.insert(0, Saved { holds: report.holds.clone(), status: report.status.name().into(), vars });
    file.failures.truncate(KEPT);
    write_json(&path, &file)
        .map_err(|error| format!("cannot save the failure in {}: {error}", path.display()))
}

pub(super) fn write_json(path: &Path, content: &impl Serialize) -> io::Result<()> {
    write_atomically(path, (serde_json::to_string_pretty(content)? + "\n").as_bytes())
}

pub struct Listed {
    pub relation: String,
    pub holds: String,
    pub status: String,
    pub vars: Value,
}

/// All that is saved for the specs in `folder`, each with its file. `warn` is told of files that cannot be read.
pub fn saved_failures(folder: &Path, warn: impl Fn(String)) -> Vec<(PathBuf, Listed)> {
    let mut all = Vec::new();
    for (path, File { relation, failures, .. }) in read_all(folder, "failures/*/*.json", warn) {
        for Saved { holds, status, vars } in failures {
            all.push((path.clone(), Listed { relation: relation.clone(), holds, status, vars }));
        }
    }
    all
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
