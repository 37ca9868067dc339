//! Which statements a call runs. This is all that `explain`, `score` and `diff` know of how that is found out.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Source;
use super::sites::{Finder, Site, SitesByLine};
use crate::lang::{FunctionId, Value};
use crate::languages::Variant;
use crate::spec::Spec;
use crate::target::{Halt, Hits, Lab, Outcome, Watching};

pub struct Tracer {
    pub sites: Vec<Site>,
    /// The sites that ran while the code was loaded.
    pub at_load: BTreeSet<usize>,
    /// The files that a worker has loaded, if it can tell.
    pub files: BTreeSet<PathBuf>,
    /// A traced call ended its worker, so what it ran is not known.
    pub has_lost_calls: bool,
    lab: Lab,
    variant: Variant,
    /// The functions that are in the source's language.
    traced: Vec<FunctionId>,
    folder: PathBuf,
    /// The worker reports the lines of all files by itself, for each call of a batch.
    reports_lines: bool,
    /// For each file of which a line has been reported.
    by_line: HashMap<String, SitesByLine>,
}

impl Tracer {
    /// Traces the source in calls to `functions`, with the processes of `lab`.
    pub fn start(
        source: &Source,
        lab: Lab,
        spec: &Spec,
        functions: impl IntoIterator<Item = FunctionId>,
    ) -> Result<Self, Halt> {
        let is_traced =
            |&function: &FunctionId| spec.functions[function].location.runtime == source.language.runtime;
        let mut sites = Vec::new();
        let marked = source
            .syntax()
            .marker
            .map(|marker| Finder::new(source, spec.folder(), &mut sites).marked(marker));
        let mut tracer = Self {
            sites,
            at_load: BTreeSet::new(),
            files: BTreeSet::new(),
            has_lost_calls: false,
            lab,
            variant: Variant { traces: true, ..source.variant(marked.as_deref().unwrap_or(&source.text)) },
            traced: functions.into_iter().filter(is_traced).collect(),
            folder: spec.folder().into(),
            reports_lines: source.traces_itself(),
            by_line: HashMap::new(),
        };
        tracer.at_load = tracer.load()?;
        Ok(tracer)
    }

    /// Loads the code as a mutant would be loaded, and gives the sites that this ran.
    pub fn load(&mut self) -> Result<BTreeSet<usize>, Halt> {
        self.lab.vary(Some(self.variant.clone()));
        let mut sites = BTreeSet::new();
        for function in self.traced.clone() {
            self.lab.load(function)?;
            sites.extend(self.trace(function, &[])?);
        }
        Ok(sites)
    }

    /// From now on a routine that is entered may show only one of its sites.
    pub fn coarsen(&mut self) -> Result<(), Halt> {
        self.variant.is_coarse = true;
        self.load().map(drop)
    }

    /// Ends its processes, and keeps the sites.
    pub fn stop(&mut self) {
        self.lab.restart();
    }

    /// Makes the calls, and gives the sites that any of them passed.
    pub fn trace(&mut self, function: FunctionId, rows: &[&[Value]]) -> Result<Vec<usize>, Halt> {
        if !self.traced.contains(&function) {
            return Ok(Vec::new());
        }
        let covered = self.lab.cover(function, rows, Watching::default())?;
        self.has_lost_calls |= covered.outcomes.iter().any(Outcome::is_fatal);
        self.files.extend(covered.hits.files);
        Ok(self.sites_of(covered.hits.markers, &covered.hits.lines))
    }

    /// The sites that each call passed: all at once, where the worker can tell its calls apart.
    pub fn trace_each(&mut self, function: FunctionId, rows: &[&[Value]]) -> Result<Vec<Arc<[usize]>>, Halt> {
        if self.reports_lines && self.traced.contains(&function) {
            let Hits { paths, calls, .. } = self.lab.cover(function, rows, Watching::default())?.hits;
            let paths: Vec<Arc<[usize]>> =
                paths.iter().map(|lines| self.sites_of(Vec::new(), lines).into()).collect();
            if calls.len() == rows.len() {
                return Ok(calls.into_iter().map(|at| paths.get(at).cloned().unwrap_or_default()).collect());
            }
        }
        rows.iter().map(|row| self.trace(function, &[row]).map(Arc::from)).collect()
    }

    /// Gives a file its sites even if none of its lines has run, where the worker traces all files.
    pub fn meet(&mut self, path: &Path) {
        if self.reports_lines && self.sites.iter().all(|site| site.path != path) {
            self.add_sites_of(path);
        }
    }

    fn add_sites_of(&mut self, file: &Path) -> SitesByLine {
        let source = Source::read(&self.folder.join(file));
        source.map(|source| Finder::new(&source, &self.folder, &mut self.sites).by_line()).unwrap_or_default()
    }

    fn sites_of(&mut self, mut sites: Vec<usize>, lines: &[(String, usize)]) -> Vec<usize> {
        for (file, line) in lines {
            if !self.by_line.contains_key(file) {
                let by_line = self.add_sites_of(file.as_ref());
                self.by_line.insert(file.clone(), by_line);
            }
            let has_run = |wanted: usize| lines.iter().any(|(other, line)| *line == wanted && other == file);
            let is_taken = |site: &&usize| !self.sites[**site].unless_line.is_some_and(has_run);
            sites.extend(self.by_line[file].get(line).into_iter().flatten().filter(is_taken));
        }
        sites.retain(|&site| site < self.sites.len());
        sites.sort_unstable();
        sites.dedup();
        sites
    }
}
