//! Which groups run each statement of the unchanged code, and what that code remembers between calls.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::original::Original;
use super::sample::Sample;
use crate::groups::CallRecord;
use crate::lang::{FunctionId, Value};
use crate::sorting::Sorting;
use crate::source::{SiteKind, Source, Tracer};
use crate::target::{Halt, Lab};

/// Calls that are traced in one request.
const TRACED_AT_ONCE: usize = 1000;

/// What runs a mutant's statement.
pub struct Reach {
    /// For each relation, the places of its groups that do.
    pub groups: Vec<Vec<usize>>,
    pub runs_at_load: bool,
}

impl Reach {
    pub fn is_empty(&self) -> bool {
        !self.runs_at_load && self.groups.iter().all(Vec::is_empty)
    }
}

/// How long a file's code remembers earlier calls, as a cache does. It shows in the statements that a call skips.
#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    None,
    UntilLoadedAgain,
    /// It is kept elsewhere, as in a library.
    UntilRestart,
}

/// What the groups passed through.
pub struct Traces {
    tracer: Tracer,
    /// For each relation: by site, the places of the groups that pass it.
    passing: Vec<HashMap<usize, Vec<usize>>>,
    /// For each function's sample, a site of each routine that it enters. `None` where that is not known.
    sampled: Vec<Option<HashSet<usize>>>,
    /// The files of which other statements ran when the calls were repeated; and when the code had been loaded again.
    remembering: [HashSet<PathBuf>; 2],
    known: HashMap<Vec<usize>, Arc<Reach>>,
}

/// One call of a group, with the places of its relation and of that group.
type Call<'a> = ([usize; 2], &'a CallRecord);

fn calls_of<'a>(unchanged: &'a Original<'_>) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    for (relation, passing) in unchanged.leading().iter().enumerate() {
        for (at, group) in passing.groups.iter().enumerate() {
            calls.extend(group.calls.records.iter().map(|record| ([relation, at], record)));
        }
    }
    calls
}

/// For each function, the places of its calls and their arguments.
fn by_function<'a>(calls: &[Call<'a>]) -> IndexMap<FunctionId, (Vec<usize>, Vec<&'a [Value]>)> {
    let mut all = IndexMap::<FunctionId, (Vec<usize>, Vec<&[Value]>)>::new();
    for (at, (_, record)) in calls.iter().enumerate() {
        let (places, rows) = all.entry(record.function).or_default();
        places.push(at);
        rows.push(&record.args);
    }
    all
}

fn start(source: &Source, lab: &Lab, unchanged: &Original<'_>) -> Result<Tracer, Halt> {
    Tracer::start(source, lab.twin(), unchanged.spec, unchanged.functions.iter().copied())
}

fn unless_unloadable<T>(result: Result<T, Halt>) -> Result<Option<T>, Halt> {
    if let Err(Halt::CannotLoad(_)) = result { Ok(None) } else { result.map(Some) }
}

/// What all groups together run of one file whose statements must be marked.
pub struct Glance {
    pub statements: Vec<Range<usize>>,
    /// The files that the worker loaded, or that the code which ran names.
    pub loaded: Vec<PathBuf>,
}

impl Glance {
    /// `None` if the marked file does not load.
    pub fn take(source: &Source, lab: &Lab, unchanged: &Original<'_>) -> Result<Option<Self>, Halt> {
        let calls = calls_of(unchanged);
        let look = || {
            let (mut tracer, mut sites) = (start(source, lab, unchanged)?, Vec::new());
            for (function, (_, rows)) in by_function(&calls) {
                sites.extend(tracer.trace(function, &rows)?);
            }
            let statements = Vec::from_iter(sites.into_iter().map(|site| tracer.sites[site].range.clone()));
            let loaded = tracer.files.into_iter().chain(source.files_named(&statements)).collect();
            Ok(Self { statements, loaded })
        };
        unless_unloadable(look())
    }
}

impl Traces {
    /// `None` if the code cannot be traced.
    pub fn take(source: &Source, lab: &Lab, unchanged: &Original<'_>) -> Result<Option<Self>, Halt> {
        let traces = unless_unloadable(
            start(source, lab, unchanged).and_then(|tracer| Self::record(tracer, unchanged)),
        )?;
        Ok(traces.filter(|traces| !traces.tracer.has_lost_calls))
    }

    fn record(mut tracer: Tracer, unchanged: &Original<'_>) -> Result<Self, Halt> {
        let calls = calls_of(unchanged);
        let (first, second) = (trace(&mut tracer, &calls)?, trace(&mut tracer, &calls)?);
        let loaded_again = tracer.load()?;
        let third = trace(&mut tracer, &calls)?;
        let sampled = sample_sites(&mut tracer, &unchanged.samples)?;
        tracer.stop();
        let file_of = |site: &usize| tracer.sites[*site].path.clone();
        let mut remembering = [second, third].map(|later| {
            let differing = first.iter().zip(&later).filter(|(a, b)| a != b);
            let sites = differing
                .flat_map(|(a, b)| &BTreeSet::from_iter(a.to_vec()) ^ &BTreeSet::from_iter(b.to_vec()));
            BTreeSet::from_iter(sites).iter().map(file_of).collect::<HashSet<PathBuf>>()
        });
        remembering[1].extend(tracer.at_load.symmetric_difference(&loaded_again).map(file_of));
        let mut passing = vec![HashMap::<usize, Vec<usize>>::new(); unchanged.relations.len()];
        for (([relation, group], _), path) in calls.iter().zip(&first) {
            for site in path.iter() {
                let groups = passing[*relation].entry(*site).or_default();
                groups.extend((groups.last() != Some(group)).then_some(*group));
            }
        }
        Ok(Self { tracer, passing, sampled, remembering, known: HashMap::new() })
    }

    pub fn memory(&self, path: &Path) -> Memory {
        match self.remembering.each_ref().map(|files| files.contains(path)) {
            [_, true] => Memory::UntilRestart,
            [true, _] => Memory::UntilLoadedAgain,
            _ => Memory::None,
        }
    }

    /// The bytes of each statement that a group ran, by file.
    pub fn statements_run(&self) -> IndexMap<PathBuf, Vec<Range<usize>>> {
        let sites: BTreeSet<usize> =
            self.passing.iter().flat_map(|by_site| by_site.keys().copied()).collect();
        let mut all = IndexMap::<PathBuf, Vec<Range<usize>>>::new();
        for site in sites
            .into_iter()
            .map(|site| &self.tracer.sites[site])
            .filter(|site| site.kind != SiteKind::Missing)
        {
            all.entry(site.path.clone()).or_default().push(site.range.clone());
        }
        all
    }

    /// Whether some of this text ran while the code was loaded, so that a change to it needs a new import.
    pub fn ran_at_load(&self, path: &Path, text: &Range<usize>) -> bool {
        self.tracer
            .at_load
            .iter()
            .map(|&site| &self.tracer.sites[site])
            .any(|site| site.path == path && text.contains(&site.range.start))
    }

    /// The places of the samples that never enter the routine at these bytes.
    pub fn samples_apart(&self, path: &Path, routine: &Range<usize>) -> Vec<usize> {
        let is_in = |site: &usize| {
            let site = &self.tracer.sites[*site];
            site.path == path && site.range.start < routine.end && routine.start < site.range.end
        };
        (0..self.sampled.len())
            .filter(|&at| self.sampled[at].as_ref().is_some_and(|sites| !sites.iter().any(is_in)))
            .collect()
    }

    /// The statements of a file, by their first bytes.
    pub fn index(&mut self, path: &Path) -> Vec<(Range<usize>, usize)> {
        self.tracer.meet(path);
        let own = self
            .tracer
            .sites
            .iter()
            .zip(0..)
            .filter(|(site, _)| site.kind != SiteKind::Missing && site.path == path);
        let mut all: Vec<_> = own.map(|(site, place)| (site.range.clone(), place)).collect();
        all.order_by_key(|(range, _)| range.start);
        all
    }

    /// Of the statements at these bytes of the file that has this `index`. `None` if one is in no statement.
    pub fn reach(&mut self, index: &[(Range<usize>, usize)], offsets: &[usize]) -> Option<Arc<Reach>> {
        let innermost = |offset: &usize| {
            let earlier = &index[..index.partition_point(|(range, _)| range.start <= *offset)];
            earlier.iter().rfind(|(range, _)| range.contains(offset)).map(|(_, site)| *site)
        };
        let sites: Vec<usize> = offsets
            .iter()
            .map(innermost)
            .collect::<Option<_>>()
            .filter(|sites: &Vec<_>| !sites.is_empty())?;
        let (passing, at_load) = (&self.passing, &self.tracer.at_load);
        let reach = self.known.entry(sites).or_insert_with_key(|sites| {
            let places = |by_site: &HashMap<usize, Vec<usize>>| {
                let all = sites.iter().filter_map(|site| by_site.get(site)).flatten().copied();
                Vec::from_iter(BTreeSet::from_iter(all))
            };
            let runs_at_load = sites.iter().any(|site| at_load.contains(site));
            Arc::new(Reach { groups: passing.iter().map(places).collect(), runs_at_load })
        });
        Some(reach.clone())
    }
}

fn sample_sites(tracer: &mut Tracer, samples: &[Sample]) -> Result<Vec<Option<HashSet<usize>>>, Halt> {
    if samples.len() == 1 || tracer.has_lost_calls {
        return Ok(Vec::new());
    }
    tracer.coarsen()?;
    let sites = |sample: &Sample| {
        let rows = Vec::from_iter(sample.calls.iter().map(|(args, _)| &args[..]));
        let sites = HashSet::from_iter(tracer.trace(sample.function, &rows)?);
        Ok((!std::mem::take(&mut tracer.has_lost_calls)).then_some(sites))
    };
    samples.iter().map(sites).collect()
}

/// The sites that each call passes.
fn trace(tracer: &mut Tracer, calls: &[Call<'_>]) -> Result<Vec<Arc<[usize]>>, Halt> {
    let mut paths = vec![Arc::default(); calls.len()];
    for (function, (places, rows)) in by_function(calls) {
        for (places, rows) in places.chunks(TRACED_AT_ONCE).zip(rows.chunks(TRACED_AT_ONCE)) {
            places.iter().zip(tracer.trace_each(function, rows)?).for_each(|(&at, path)| paths[at] = path);
        }
    }
    Ok(paths)
}
