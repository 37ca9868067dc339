//! What the supervisor of one confined process has seen.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// The runtimes' layers name this effect in the same words.
pub const NETWORK: &str = "use the network";
pub const DOWNLOAD_FIRST: &str =
    "if it downloads a model or data, run it once outside mumt, so that it finds them in its cache";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    /// An effect is only refused, since a module often tries for a cache or a log and does without.
    #[default]
    Loading,
    /// An effect voids the calls.
    Calling,
}

#[derive(Clone, Default)]
pub struct Effects(Arc<Mutex<Seen>>);

#[derive(Default)]
pub struct Seen {
    pub stage: Stage,
    first_of_calls: Option<String>,
    pub last_of_loading: Option<String>,
    copies: Vec<WatchedCopy>,
    /// The files that the process made in shared memory.
    pub shared: HashSet<PathBuf>,
}

/// A copy that the process has open in place of a user's file.
struct WatchedCopy {
    path: PathBuf,
    stamp: (u64, SystemTime),
    /// What a change to it amounts to.
    effect: String,
}

fn stamp(file: Metadata) -> io::Result<(u64, SystemTime)> {
    Ok((file.len(), file.modified()?))
}

impl Effects {
    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `effect` completes "it tried to".
    pub fn record(&self, effect: String, stage: Stage) {
        let mut seen = self.seen();
        match stage {
            Stage::Loading => seen.last_of_loading = Some(effect),
            Stage::Calling => drop(seen.first_of_calls.get_or_insert(effect)),
        }
    }

    /// From now on a change to the file at `path` counts as `effect`, at any stage.
    pub fn watch(&self, path: &Path, effect: String) -> io::Result<()> {
        let stamp = stamp(path.metadata()?)?;
        self.seen().copies.push(WatchedCopy { path: path.into(), stamp, effect });
        Ok(())
    }

    pub fn of_calls(&self) -> Option<String> {
        let seen = self.seen();
        let is_changed = |it: &&WatchedCopy| it.path.metadata().and_then(stamp).ok() != Some(it.stamp);
        seen.first_of_calls.as_ref().or_else(|| Some(&seen.copies.iter().find(is_changed)?.effect)).cloned()
    }
}
