//! All that a model has proposed for one subject.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use toml_edit::{Key, Value as Toml};

use super::expressions::{Mentions, mentions};

pub const SECTIONS: [&str; 4] = ["domains", "vars", "functions", RELATIONS];
pub const RELATIONS: &str = "relations";
const MOST_ENTRIES: usize = 200;

/// A section, and a name in it.
pub type Entry = (&'static str, String);

#[derive(Clone, Default)]
pub struct Proposal {
    pub entries: IndexMap<Entry, Toml>,
}

/// The evidence for a relation names nothing.
fn without_evidence(entry: &Toml) -> String {
    let mut entry = entry.clone();
    entry.as_inline_table_mut().map(|table| table.remove("why"));
    entry.to_string()
}

impl Proposal {
    /// The error is a mistake to tell the model of.
    pub fn put(&mut self, section: &str, name: String, entry: Toml) -> Result<(), String> {
        let section = SECTIONS
            .into_iter()
            .find(|own| *own == section)
            .ok_or(format!("`[{section}]` is not allowed in a reply"))?;
        if self.entries.len() >= MOST_ENTRIES && !self.entries.contains_key(&(section, name.clone())) {
            return Err(format!("the limit is {MOST_ENTRIES} entries"));
        }
        self.entries.insert((section, name), entry);
        Ok(())
    }

    pub fn relations(&self) -> impl Iterator<Item = &String> {
        self.entries.keys().filter(|(section, _)| *section == RELATIONS).map(|(_, name)| name)
    }

    /// What a relation says, as its own entry has it.
    pub fn claim(&self, relation: &str) -> String {
        self.entries.get(&(RELATIONS, relation.into())).map(without_evidence).unwrap_or_default()
    }

    /// Its claim, and every entry that it may depend on. While that stays the same, so does its verdict.
    pub fn fingerprint(&self, relation: &str) -> String {
        let (mut reached, mut done) = (IndexSet::from([(RELATIONS, relation.to_string())]), 0);
        while let Some((entry, own)) =
            reached.get_index(done).and_then(|entry| self.entries.get_key_value(entry))
        {
            let Mentions { calls, names } = mentions(entry.0, own);
            let is_named = |other: &&Entry| {
                other.0 != RELATIONS && (calls.contains(&other.1) || names.contains(&other.1))
            };
            reached.extend(self.entries.keys().filter(is_named).cloned());
            done += 1;
        }
        let needed = reached.iter().skip(1).map(|entry| format!("\n{} {}", entry.1, self.entries[entry]));
        self.claim(relation) + &String::from_iter(needed)
    }

    /// As the model wrote it, with only those relations that `is_shown`.
    pub fn text(&self, is_shown: impl Fn(&str) -> bool) -> String {
        let shown =
            self.entries.iter().filter(|((section, name), _)| *section != RELATIONS || is_shown(name));
        written(&shown.map(|(entry, own)| (entry.clone(), own.clone())).collect(), String::new()).0
    }
}

/// The text of a spec, and where each entry stands in it.
pub fn written(entries: &IndexMap<Entry, Toml>, mut text: String) -> (String, Vec<(Entry, Range<usize>)>) {
    let mut places = Vec::new();
    for section in SECTIONS.into_iter().filter(|section| entries.keys().any(|entry| entry.0 == *section)) {
        text += &format!("[{section}]\n");
        for (entry, own) in entries.iter().filter(|(entry, _)| entry.0 == section) {
            let start = text.len();
            text += &format!("{} = {}\n", Key::new(&entry.1), own.to_string().trim());
            places.push((entry.clone(), start..text.len()));
        }
    }
    (text, places)
}
