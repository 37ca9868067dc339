//! Which groups run each statement of the unchanged code. A mutant need meet only those.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::original::Original;
use crate::lang::Value;
use crate::source::{SiteKind, Source, Tracer};
use crate::spec::Spec;
use crate::target::{Halt, Lab};

/// For each file, and more for each call traced. Past that the reach stays unknown.
const TRACING_TIME: Duration = Duration::from_secs(3);
const TIME_PER_CALL: Duration = Duration::from_millis(5);
/// This many calls of each relation are traced again, to see whether the code remembers them.
const REPEATED: usize = 16;

/// The places of the groups of each relation, and of the calls of each sample, that run a mutant's statement.
pub struct Reach {
    pub groups: Vec<Vec<usize>>,
    pub sampled: Vec<Vec<usize>>,
    /// No other group can be affected.
    pub is_sound: bool,
}

/// What one run of all groups and samples passed through.
pub struct Traces {
    tracer: Tracer,
    /// For each relation and then each sample: by site, the places of those that pass it.
    passing: Vec<HashMap<usize, Vec<usize>>>,
    relations: usize,
    /// A call ran other lines the second time, as with a cache: one group's mutant may then spoil another's result.
    pub has_memory: bool,
    known: HashMap<Vec<usize>, Arc<Reach>>,
}

type Call<'a> = (usize, &'a [Value]);

impl Traces {
    /// `None` if the code cannot be traced, or too slowly.
    pub fn take(source: &Source, lab: &Lab, unchanged: &Original<'_>, spec: &Spec) -> Option<Self> {
        let mut lab = lab.twin();
        let tracer = Tracer::start(source, &mut lab, spec, unchanged.functions.iter().copied()).ok()?;
        let mut traces = Self {
            tracer,
            passing: Vec::new(),
            relations: unchanged.relations.len(),
            has_memory: false,
            known: HashMap::new(),
        };
        traces.fill(&mut lab, unchanged).ok().map(|()| traces)
    }

    fn fill(&mut self, lab: &mut Lab, unchanged: &Original<'_>) -> Result<(), Halt> {
        let groups = unchanged.relations.iter().map(|passing| {
            let calls = passing.groups.iter().enumerate().flat_map(|(at, group)| {
                group.calls.records.iter().map(move |it| (at, (it.function, &it.args[..])))
            });
            calls.collect::<Vec<(usize, Call<'_>)>>()
        });
        let samples = unchanged
            .samples
            .iter()
            .map(|sample| sample.calls.iter().map(|it| (sample.function, &it.0[..])).enumerate().collect());
        let mut deadline = Instant::now() + TRACING_TIME;
        for (turn, calls) in groups.chain(samples).enumerate() {
            let (mut by_site, mut first) = (HashMap::<usize, Vec<usize>>::new(), Vec::new());
            for chunk in calls.chunks(1000) {
                let paths = self.trace(lab, chunk)?;
                for ((place, _), path) in chunk.iter().zip(&paths) {
                    for site in path.iter() {
                        let places = by_site.entry(*site).or_default();
                        places.extend((places.last() != Some(place)).then_some(*place));
                    }
                }
                first.extend(paths.into_iter().take(REPEATED - first.len()));
                deadline += TIME_PER_CALL * chunk.len() as u32;
                if Instant::now() > deadline {
                    return Err(Halt::Cancelled);
                }
            }
            self.has_memory |= turn < self.relations && self.trace(lab, &calls[..first.len()])? != first;
            self.passing.push(by_site);
        }
        Ok(())
    }

    fn trace(&mut self, lab: &mut Lab, calls: &[(usize, Call<'_>)]) -> Result<Vec<Arc<[usize]>>, Halt> {
        let mut by_function = IndexMap::<usize, Vec<usize>>::new();
        calls
            .iter()
            .enumerate()
            .for_each(|(at, (_, (function, _)))| by_function.entry(*function).or_default().push(at));
        let mut paths = vec![Arc::default(); calls.len()];
        for (function, places) in by_function {
            let rows: Vec<&[Value]> = places.iter().map(|&at| calls[at].1.1).collect();
            places
                .iter()
                .zip(self.tracer.trace_all(lab, function, &rows)?)
                .for_each(|(&at, path)| paths[at] = path);
        }
        Ok(paths)
    }

    /// The bytes of each statement that a relation's group ran, by file.
    pub fn statements_run(&self) -> IndexMap<PathBuf, Vec<Range<usize>>> {
        let sites: BTreeSet<usize> =
            self.passing[..self.relations].iter().flat_map(|it| it.keys().copied()).collect();
        let mut all = IndexMap::<PathBuf, Vec<Range<usize>>>::new();
        for site in
            sites.into_iter().map(|site| &self.tracer.sites[site]).filter(|it| it.kind != SiteKind::Missing)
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
            .any(|it| it.path == path && text.contains(&it.range.start))
    }

    /// The statements of a file, by their first bytes.
    pub fn index(&self, path: &Path) -> Vec<(Range<usize>, usize)> {
        let own = self
            .tracer
            .sites
            .iter()
            .enumerate()
            .filter(|(_, it)| it.kind != SiteKind::Missing && it.path == path);
        let mut all: Vec<_> = own.map(|(site, it)| (it.range.clone(), site)).collect();
        all.sort_by_key(|(range, _)| range.start);
        all
    }

    /// Of the statements at these bytes of the file that has this `index`. `None` if one is in no statement.
    pub fn reach(&mut self, index: &[(Range<usize>, usize)], offsets: &[usize]) -> Option<Arc<Reach>> {
        let innermost = |offset: &usize| {
            let earlier = &index[..index.partition_point(|(range, _)| range.start <= *offset)];
            earlier.iter().rfind(|(range, _)| range.contains(offset)).map(|(_, site)| *site)
        };
        let sites: Vec<usize> =
            offsets.iter().map(innermost).collect::<Option<_>>().filter(|it: &Vec<_>| !it.is_empty())?;
        let (passing, relations, is_sound) = (&self.passing, self.relations, !self.has_memory);
        let reach = self.known.entry(sites).or_insert_with_key(|sites| {
            let places = |by_site: &HashMap<usize, Vec<usize>>| {
                Vec::from_iter(
                    sites
                        .iter()
                        .filter_map(|site| by_site.get(site))
                        .flatten()
                        .copied()
                        .collect::<BTreeSet<_>>(),
                )
            };
            let mut groups: Vec<Vec<usize>> = passing.iter().map(places).collect();
            Arc::new(Reach { sampled: groups.split_off(relations), groups, is_sound })
        });
        Some(reach.clone())
    }
}
