//! `.mumt/accepted.json`: the differences that are meant. An entry is tied to the old and the new code, so it never
//! excuses a later change.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::result::{Compared, Standing};
use crate::spec::write_atomically;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    accepted: BTreeSet<Entry>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    function: String,
    code: String,
}

pub struct Accepted {
    pub path: PathBuf,
    entries: BTreeSet<Entry>,
}

fn entry_of(function: &Compared) -> Option<Entry> {
    let code = function.digest.filter(|_| function.standing.needs_acceptance())?;
    Some(Entry { function: function.name.clone(), code: format!("{code:016x}") })
}

impl Accepted {
    pub fn read(root: &Path) -> Result<Self, String> {
        let path = root.join(".mumt/accepted.json");
        let unreadable = |cause: String| format!("cannot read {}: {cause}", path.display());
        let entries = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => BTreeSet::new(),
            Err(error) => return Err(unreadable(error.to_string())),
            Ok(text) => match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
                Ok(Stored { version: VERSION, accepted }) => accepted,
                Ok(Stored { version, .. }) => {
                    return Err(unreadable(format!("it has version {version}; upgrade mumt")));
                }
                Err(error) => return Err(unreadable(error.to_string())),
            },
        };
        Ok(Self { path, entries })
    }

    /// Earlier entries stay, since a branch may be compared with more than one commit. Returns how many are new.
    pub fn add(&mut self, functions: &[Compared]) -> Result<usize, String> {
        let known = self.entries.len();
        self.entries.extend(functions.iter().filter_map(entry_of));
        if self.entries.len() > known {
            let stored = Stored { version: VERSION, accepted: std::mem::take(&mut self.entries) };
            let text = serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n";
            self.entries = stored.accepted;
            write_atomically(&self.path, text.as_bytes())
                .map_err(|error| format!("cannot write {}: {error}", self.path.display()))?;
        }
        Ok(self.entries.len() - known)
    }

    pub fn mark(&self, functions: &mut [Compared]) {
        for function in functions
            .iter_mut()
            .filter(|own| entry_of(own).is_some_and(|entry| self.entries.contains(&entry)))
        {
            function.standing = Standing::Accepted;
        }
    }
}
