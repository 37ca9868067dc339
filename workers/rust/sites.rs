//! Which statements of the crate have run.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use crate::table::{Entry, Table};
use crate::value::Value;

pub struct Sites<'t> {
    table: &'t Table,
    /// The crate's real folder.
    folder: PathBuf,
    /// The features that have been reported.
    known: BTreeSet<i64>,
    /// While it traces: the sites of each call since it was last asked.
    pub traced: Option<Vec<Vec<usize>>>,
}

impl<'t> Sites<'t> {
    pub fn new(table: &'t Table, folder: PathBuf) -> Self {
        Self { table, folder, known: BTreeSet::new(), traced: None }
    }

    pub fn file(&self, place: usize) -> Value {
        Value::Text(self.folder.join(self.table.files[place]).display().to_string())
    }

    /// A file that the compiler saw, as the user knows it. `None` if it is not the crate's.
    pub fn shown(&self, built: &str) -> Option<String> {
        let real = self.folder.join(Path::new(built).strip_prefix(self.table.folder).ok()?);
        Some(real.strip_prefix(std::env::current_dir().ok()?).unwrap_or(&real).display().to_string())
    }

    /// Those that have run since it was last asked.
    pub fn take(&self) -> Vec<usize> {
        let hit: Vec<usize> =
            (0..self.table.sites.len()).filter(|&site| self.table.hits[site].load(Relaxed) != 0).collect();
        hit.iter().for_each(|&site| self.table.hits[site].store(0, Relaxed));
        hit
    }

    fn own_line(&self, site: usize, entry: &Entry) -> Option<i64> {
        let ((file, line), (first, last)) = (self.table.sites[site], entry.lines?);
        (file as usize == entry.file && (first..=last).contains(&line)).then_some(line.into())
    }

    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// The lines of a function that can run.
    pub fn lines_of(&self, entry: &Entry) -> Value {
        let lines: BTreeSet<i64> =
            (0..self.table.sites.len()).filter_map(|site| self.own_line(site, entry)).collect();
        Value::record(vec![("file", self.file(entry.file)), ("lines", Value::numbers(lines))])
    }

    pub fn new_features(&mut self, entry: &Entry) -> Value {
        let features: Vec<i64> = self
            .take()
            .into_iter()
            .map(|site| self.own_line(site, entry).unwrap_or(-1 - site as i64))
            .collect();
        Value::numbers(features.into_iter().filter(|feature| self.known.insert(*feature)))
    }

    /// The reply to `hits`.
    pub fn traces(&mut self) -> Value {
        let (mut paths, mut places) = (Vec::new(), HashMap::new());
        let calls = self.traced.as_mut().map(std::mem::take).unwrap_or_default().into_iter().map(|path| {
            *places.entry(path).or_insert_with_key(|path| {
                paths.push(path.clone());
                paths.len() as i64 - 1
            })
        });
        let calls = Value::numbers(calls);
        let place = |site: &usize| {
            let (file, line) = self.table.sites[*site];
            Value::List(vec![self.file(file as usize), Value::Int(line.into())])
        };
        let all: BTreeSet<&usize> = paths.iter().flatten().collect();
        Value::record(vec![
            ("lines", Value::List(all.into_iter().map(place).collect())),
            (
                "paths",
                Value::List(paths.iter().map(|path| Value::List(path.iter().map(place).collect())).collect()),
            ),
            ("calls", calls),
        ])
    }
}
