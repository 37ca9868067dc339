//! A spec with its workers running: what every search, survey and explanation runs on.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::judge::Judge;
use super::ledger::Tally;
use super::search::{Budget, Progress, search};
use super::shard::Shard;
use super::verdict::{Finding, Verdict};
use crate::domain::{Dice, Hints};
use crate::groups::{Draws, Group, Plan};
use crate::lang::{FunctionId, Value};
use crate::spec::{Relation, Spec, SpecError};
use crate::target::{Cancel, Halt, Lab, Loaded};

/// Larger source files are not searched for constants.
const LARGEST_SOURCE: u64 = 1 << 20;

pub struct Session<'a> {
    pub spec: &'a Spec,
    pub seed: u64,
    pub(super) labs: Vec<Lab>,
    loaded: BTreeMap<FunctionId, Loaded>,
    /// The constants in the source of each set of functions that a relation has called.
    source_hints: BTreeMap<Vec<FunctionId>, Hints>,
    /// For each function whose corpus has been grown, the inputs that reach what few others do.
    pub(super) grown: BTreeMap<FunctionId, Vec<Vec<Value>>>,
    /// Seconds for one group, as last measured.
    pub(super) pace: f64,
}

impl<'a> Session<'a> {
    /// Loads `functions`, and reports all that do not load.
    pub fn start(
        spec: &'a Spec,
        functions: impl IntoIterator<Item = FunctionId>,
        (seed, jobs): (u64, usize),
        cancel: &Cancel,
    ) -> Result<Self, SpecError> {
        Self::with_lab(spec, functions, (seed, jobs), Lab::new(spec, cancel.clone()))
    }

    pub fn with_lab(
        spec: &'a Spec,
        functions: impl IntoIterator<Item = FunctionId>,
        (seed, jobs): (u64, usize),
        lab: Lab,
    ) -> Result<Self, SpecError> {
        let mut labs = vec![lab];
        let (mut loaded, mut diagnostics) = (BTreeMap::new(), Vec::<crate::spec::Diagnostic>::new());
        for function in functions.into_iter().collect::<std::collections::BTreeSet<_>>() {
            match labs[0].load(function) {
                Ok(found) => drop(loaded.insert(function, found)),
                Err(Halt::CannotLoad(crate::languages::LoadError { diagnostic: new, .. }))
                    if diagnostics.iter().all(|old| old.message != new.message) =>
                {
                    diagnostics.push(new)
                }
                Err(_) => {}
            }
        }
        while labs.len() < jobs {
            labs.push(labs[0].twin());
        }
        if diagnostics.is_empty() {
            Ok(Self {
                spec,
                seed,
                labs,
                loaded,
                source_hints: BTreeMap::new(),
                grown: BTreeMap::new(),
                pace: 0.0,
            })
        } else {
            Err(spec.error(diagnostics))
        }
    }

    /// A session with one process of its own, and its own allowance of calls, for another thread.
    pub fn fork(&self) -> Self {
        let mut lab = self.labs[0].twin();
        lab.calls_left = std::sync::Arc::new(u64::MAX.into());
        Self {
            labs: vec![lab],
            loaded: self.loaded.clone(),
            source_hints: self.source_hints.clone(),
            grown: BTreeMap::new(),
            ..*self
        }
    }

    /// The stream of this name, for this session's seed.
    pub fn draws(&self, name: &str) -> Draws {
        Draws { stream: Dice::stream(self.seed, name), plain: false, patient: false }
    }

    pub fn judge<'r>(&mut self, relation: &'r Relation, draws: Draws) -> Judge<'r>
    where
        'a: 'r,
    {
        let mut plan = Plan::new(relation, &self.spec.functions, self.hints(relation), draws);
        for (function, rows) in
            relation.functions.iter().filter_map(|function| self.grown.get_key_value(function))
        {
            plan.add_rare_inputs(*function, rows);
        }
        Judge::new(plan)
    }

    /// The arguments of up to `count` different valid calls, from the stream of this name. No call is made.
    pub fn sample_calls(&mut self, function: FunctionId, stream: &str, count: usize) -> Vec<Vec<Value>> {
        let Some(call) = Relation::of_call(function, &self.spec.functions) else { return Vec::new() };
        self.judge(&call, self.draws(stream)).plan.sample_rows(count)
    }

    /// With a `shard`, only its attempts are run.
    pub fn search(
        &mut self,
        judge: &Judge<'_>,
        budget: Budget,
        shard: Option<Shard>,
        progress: &Progress,
    ) -> Result<Tally, Halt> {
        let jobs = self.jobs_for(judge.plan.relation);
        search(judge, &mut self.labs[..jobs], (budget, shard), progress)
    }

    /// How the first group with these values fails, if any does. A violation outranks an error.
    pub fn first_finding(
        &mut self,
        judge: &Judge<'_>,
        points: Vec<Vec<Value>>,
    ) -> Result<Option<Finding>, Halt> {
        let mut groups: Vec<Group> = points.into_iter().map(Group::new).collect();
        let verdicts = judge.judge(&mut self.labs[0], &mut groups, |flaw| !flaw.is_error())?;
        let finding =
            |(verdict, group): (&Verdict, Group)| Some(Finding { flaw: verdict.flaw()?.clone(), group });
        Ok(verdicts.iter().zip(groups).filter_map(finding).min_by_key(|finding| finding.flaw.is_error()))
    }

    /// Seconds for one group, as last measured.
    pub fn pace(&self) -> f64 {
        self.pace
    }

    pub fn cancel(&self) -> &Cancel {
        &self.labs[0].cancel
    }

    /// Runs `work`, whose calls are cancelled once `time` has passed.
    pub fn within<T>(&mut self, time: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, inner) = (self.cancel().clone(), self.cancel().within(Some(time)));
        self.labs.iter_mut().for_each(|lab| lab.cancel = inner.clone());
        let result = work(self);
        self.labs[0].was_hurried |= inner.is_late();
        self.labs.iter_mut().for_each(|lab| lab.cancel = outer.clone());
        result
    }

    /// Whether the clock has cut some work short since this was last asked.
    pub fn take_haste(&mut self) -> bool {
        self.labs.iter_mut().fold(false, |any, lab| std::mem::take(&mut lab.was_hurried) | any)
    }

    /// Whether further work may begin. If not, that counts as haste.
    pub fn has_time_until(&mut self, deadline: Instant) -> bool {
        let has_time = Instant::now() < deadline;
        self.labs[0].was_hurried |= !has_time;
        has_time
    }

    /// How many of `groups` fit in `time` at the latest pace. Fewer count as haste.
    pub fn fitting_in(&mut self, time: Duration, groups: usize) -> usize {
        let fitting = (time.as_secs_f64() / self.pace) as usize;
        self.labs[0].was_hurried |= fitting < groups;
        fitting.min(groups)
    }

    /// From now on `cancel` stops the work, as does the use of this many more calls.
    pub fn limit(&mut self, cancel: &Cancel, calls: u64) {
        self.labs.iter_mut().for_each(|lab| lab.cancel = cancel.clone());
        self.labs[0].calls_left.store(calls, Ordering::Relaxed);
    }

    pub fn is_loaded(&self, function: FunctionId) -> bool {
        self.loaded.contains_key(&function)
    }

    /// The files that a function's code is in, its own first.
    pub fn sources(&self, function: FunctionId) -> &[std::path::PathBuf] {
        self.loaded.get(&function).map_or(&[], |loaded| &loaded.sources)
    }

    pub fn calling(&self, function: FunctionId) -> crate::languages::Calling {
        self.loaded.get(&function).map(|loaded| loaded.calling).unwrap_or_default()
    }

    pub fn into_lab(mut self) -> Lab {
        self.labs.swap_remove(0)
    }

    pub fn labs(&mut self) -> &mut [Lab] {
        &mut self.labs
    }

    pub fn calls_left(&self) -> u64 {
        self.labs[0].calls_left.load(Ordering::Relaxed)
    }

    /// State may live outside the worker, in a file or a database, so a stateful function gets one.
    pub fn jobs_for(&self, relation: &Relation) -> usize {
        let functions = relation.functions.iter().map(|&function| &self.spec.functions[function]);
        functions.map(|it| if it.is_stateful() { 1 } else { it.workers }).fold(self.labs.len(), usize::min)
    }

    /// The constants that the relation, its functions and their source name.
    pub fn hints(&mut self, relation: &Relation) -> Hints {
        let from_source = self.source_hints.entry(relation.functions.clone()).or_insert_with(|| {
            source_hints(relation.functions.iter().filter_map(|function| self.loaded.get(function)))
        });
        let mut hints = self.spec.hints(relation);
        hints.merge(from_source);
        hints
    }
}

/// The constants in the source of these functions.
pub fn source_hints<'l>(loaded: impl IntoIterator<Item = &'l Loaded, IntoIter: Clone>) -> Hints {
    let (loaded, mut hints) = (loaded.into_iter(), Hints::default());
    let sources: indexmap::IndexSet<_> = loaded.clone().flat_map(|loaded| &loaded.sources).collect();
    for path in sources.into_iter().filter(|it| it.metadata().is_ok_and(|it| it.len() <= LARGEST_SOURCE)) {
        hints.read_source(&String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()));
    }
    loaded.flat_map(|loaded| &loaded.constants).for_each(|constant| hints.add(constant));
    hints
}
