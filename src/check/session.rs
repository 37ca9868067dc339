//! A spec with its workers running: the way in to checking.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::conclude::Confirmed;
use super::group::Group;
use super::judge::{Finding, Flaw, Judge};
use super::ledger::Tally;
use super::plan::{Draws, Plan};
use super::result::{RelationReport, Status};
use super::search::{Budget, Progress, search};
use super::shard::{Assignment, Shard};
use super::shrink::shrink;
use crate::domain::{Dice, Hints};
use crate::lang::Value;
use crate::spec::{Relation, Spec, SpecError};
use crate::target::{Cancel, Halt, Lab, Loaded};

/// Larger source files are not searched for constants.
const LARGEST_SOURCE: u64 = 1 << 20;
pub const PLOTTING_TIME: Duration = Duration::from_secs(2);
const EXPLAINING_TIME: Duration = Duration::from_secs(3);

/// What work on a failure may take when the time for its search is used up.
pub const GRACE: Duration = Duration::from_secs(1);
/// Only a slow target or a huge input takes this long.
pub const SHRINKING_TIME: Duration = Duration::from_secs(15);

/// The time to explain a failure, in a check that may take `limit`.
pub fn explaining_time(limit: Option<Duration>) -> Duration {
    limit.map_or(EXPLAINING_TIME, |time| time.clamp(EXPLAINING_TIME / 10, EXPLAINING_TIME))
}

/// The relations that get a sample to plot.
#[derive(Clone, Copy, PartialEq)]
pub enum Plots {
    None,
    Failures,
    All,
}

pub struct Session<'a> {
    pub spec: &'a Spec,
    pub seed: u64,
    /// Whether a check works out when a relation fails.
    pub explains: bool,
    pub plots: Plots,
    /// Whether saved failures are run first, and whether a new one is saved.
    pub replays: bool,
    pub saves: bool,
    pub(super) assignment: Assignment,
    pub(super) labs: Vec<Lab>,
    loaded: BTreeMap<usize, Loaded>,
    /// The constants in the source of each set of functions that a relation has called.
    source_hints: BTreeMap<Vec<usize>, Hints>,
    /// Whether the workers have served an earlier relation, which may have left them in another state.
    pub(super) is_used: bool,
    /// Seconds for one group, as last measured.
    pub(super) pace: f64,
}

impl<'a> Session<'a> {
    /// Loads `functions`, and reports all that do not load.
    pub fn start(
        spec: &'a Spec,
        functions: impl IntoIterator<Item = usize>,
        (seed, jobs): (u64, usize),
        cancel: &Cancel,
    ) -> Result<Self, SpecError> {
        Self::with_lab(spec, functions, (seed, jobs), Lab::new(spec, cancel.clone()))
    }

    pub fn with_lab(
        spec: &'a Spec,
        functions: impl IntoIterator<Item = usize>,
        (seed, jobs): (u64, usize),
        lab: Lab,
    ) -> Result<Self, SpecError> {
        let mut labs = vec![lab];
        let (mut loaded, mut diagnostics) = (BTreeMap::new(), Vec::<crate::spec::Diagnostic>::new());
        for function in functions.into_iter().collect::<std::collections::BTreeSet<_>>() {
            match labs[0].load(function) {
                Ok(found) => drop(loaded.insert(function, found)),
                Err(Halt::CannotLoad(new)) if diagnostics.iter().all(|old| old.message != new.message) => {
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
                explains: true,
                plots: Plots::None,
                replays: true,
                saves: true,
                assignment: Assignment::default(),
                labs,
                loaded,
                source_hints: BTreeMap::new(),
                is_used: false,
                pace: 0.0,
            })
        } else {
            Err(spec.error(diagnostics))
        }
    }

    /// From now on a check runs only this shard's groups, and none past a violation that is in `earlier`.
    pub fn take_shard<'r>(&mut self, shard: Shard, earlier: impl Iterator<Item = &'r RelationReport>) {
        (self.assignment, self.saves) = (Assignment::new(shard, earlier), false);
    }

    pub fn has_share(&self, relation: &Relation) -> bool {
        self.assignment.has_share(relation, &self.spec.functions)
    }

    /// The stream of this name, for this session's seed.
    pub fn draws(&self, name: &str) -> Draws {
        Draws { stream: Dice::stream(self.seed, name), plain: false, patient: false }
    }

    pub fn judge<'r>(&mut self, relation: &'r Relation, draws: Draws) -> Judge<'r>
    where
        'a: 'r,
    {
        Judge::new(Plan::new(relation, &self.spec.functions, self.hints(relation), draws))
    }

    pub fn can_draw(&mut self, relation: &Relation) -> bool {
        let judge = self.judge(relation, Draws { patient: true, ..self.draws(relation.name()) });
        let mut sample = judge.plan.sample(20);
        // A relation that is valid only where it compares a call with itself has nothing to test.
        sample.retain(|group| !group.compares_a_call_with_itself());
        !sample.is_empty()
    }

    pub fn search(&mut self, judge: &Judge<'_>, budget: Budget, progress: &Progress) -> Result<Tally, Halt> {
        let jobs = self.jobs_for(judge.plan.relation);
        search(judge, &mut self.labs[..jobs], (budget, None), progress)
    }

    /// How the group with these values fails, if it does.
    pub fn finding_at(&mut self, judge: &Judge<'_>, vars: Vec<Value>) -> Result<Option<Finding>, Halt> {
        replay(judge, &mut self.labs[0], vec![Group::new(vars)])
    }

    /// Shrinking may take `time`, but no more than half of what the run has left.
    pub fn shrink_and_confirm(
        &mut self,
        judge: &Judge<'_>,
        found: Finding,
        time: Duration,
    ) -> Result<Confirmed, Halt> {
        let time = time.min(self.cancel().time_left() / 2);
        let (shrunk, is_cut_short) = if found.flaw == Flaw::Flaky || found.flaw.is_effect() {
            (found.clone(), false)
        } else {
            self.within(time, |session| shrink(judge, &mut session.labs[0], found.clone()))?
        };
        let lab = &mut self.labs[0];
        let has_moved = shrunk.group.vars != found.group.vars;
        match judge.confirm(lab, shrunk)? {
            // Shrinking may have strayed to a failure that needs the old worker's state.
            confirmed if confirmed.status() == Status::Flaky && has_moved => judge.confirm(lab, found),
            confirmed => Ok(Confirmed { is_cut_short, ..confirmed }),
        }
    }

    pub fn cancel(&self) -> &Cancel {
        &self.labs[0].cancel
    }

    /// Runs `work`, whose calls are cancelled once `time` has passed.
    pub fn within<T>(&mut self, time: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, inner) = (self.cancel().clone(), self.cancel().within(Some(time)));
        self.labs.iter_mut().for_each(|lab| lab.cancel = inner.clone());
        let result = work(self);
        self.labs.iter_mut().for_each(|lab| lab.cancel = outer.clone());
        result
    }

    /// From now on `cancel` stops the work, as does the use of this many more calls.
    pub fn limit(&mut self, cancel: &Cancel, calls: u64) {
        self.labs.iter_mut().for_each(|lab| lab.cancel = cancel.clone());
        self.labs[0].calls_left.store(calls, Ordering::Relaxed);
    }

    pub fn is_loaded(&self, function: usize) -> bool {
        self.loaded.contains_key(&function)
    }

    /// The files that a function's code is in, its own first.
    pub fn sources(&self, function: usize) -> &[std::path::PathBuf] {
        self.loaded.get(&function).map_or(&[], |loaded| &loaded.sources)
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
            let loaded = || relation.functions.iter().filter_map(|function| self.loaded.get(function));
            let sources: indexmap::IndexSet<_> = loaded().flat_map(|loaded| &loaded.sources).collect();
            let mut hints = Hints::default();
            for path in
                sources.into_iter().filter(|it| it.metadata().is_ok_and(|it| it.len() <= LARGEST_SOURCE))
            {
                hints.read_source(&String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()));
            }
            loaded().flat_map(|loaded| &loaded.constants).for_each(|constant| hints.add(constant));
            hints
        });
        let mut hints = self.spec.hints(relation);
        hints.merge(from_source);
        hints
    }
}

/// The first saved group that still fails; a violation outranks an error.
pub(super) fn replay(
    judge: &Judge<'_>,
    lab: &mut Lab,
    mut groups: Vec<Group>,
) -> Result<Option<Finding>, Halt> {
    if groups.is_empty() {
        return Ok(None);
    }
    let verdicts = judge.judge(lab, &mut groups, |flaw| !flaw.is_error())?;
    let findings = verdicts
        .iter()
        .zip(groups)
        .filter_map(|(verdict, group)| Some(Finding { flaw: verdict.flaw()?.clone(), group }));
    Ok(findings.min_by_key(|finding| finding.flaw.is_error()))
}
