//! A spec with its workers running: the way in to checking.

use std::collections::BTreeMap;
use std::time::Instant;

use super::group::Group;
use super::judge::{Finding, Flaw, Judge};
use super::ledger::{Ending, Tally};
use super::plan::Plan;
use super::result::{RelationReport, Status};
use super::search::{Budget, Progress, search};
use super::shrink::shrink;
use super::store::Store;
use crate::domain::Hints;
use crate::spec::{Relation, Spec, SpecError};
use crate::target::{Cancel, Halt, Lab, Loaded};

/// Larger source files are not searched for constants.
const LARGEST_SOURCE: u64 = 1 << 20;

pub struct Session<'a> {
    pub spec: &'a Spec,
    pub seed: u64,
    labs: Vec<Lab>,
    loaded: BTreeMap<usize, Loaded>,
}

impl<'a> Session<'a> {
    /// Loads `functions`, and reports all that do not load.
    pub fn start(
        spec: &'a Spec,
        functions: impl IntoIterator<Item = usize>,
        (seed, jobs): (u64, usize),
        cancel: &Cancel,
    ) -> Result<Self, SpecError> {
        let mut labs = vec![Lab::new(spec, cancel.clone())];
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
            Ok(Self { spec, seed, labs, loaded })
        } else {
            Err(spec.error(diagnostics))
        }
    }

    /// Replays the saved failures, searches for a new one, and saves it.
    pub fn check(
        &mut self,
        relation: &Relation,
        budget: Budget,
        progress: &Progress,
    ) -> Result<RelationReport, SpecError> {
        let start = Instant::now();
        let mut report = RelationReport {
            name: relation.name().into(),
            holds: relation.text.holds.one_line(),
            when: relation.text.when.as_ref().map(|when| when.one_line()),
            line: relation.text.place.as_ref().map_or(0, |place| self.spec.line_of(place.start)),
            status: Status::Untested,
            groups: 0,
            discarded: 0,
            rounding: 0,
            counterexample: None,
            message: Some("interrupted".into()),
            replayed: false,
            warnings: Vec::new(),
            time: Default::default(),
        };
        match self.fill(&mut report, relation, budget, progress) {
            Err(Halt::CannotLoad(diagnostic)) => Err(self.spec.error(vec![diagnostic])),
            Ok(()) | Err(Halt::Cancelled) => Ok(RelationReport { time: start.elapsed(), ..report }),
        }
    }

    fn fill(
        &mut self,
        report: &mut RelationReport,
        relation: &Relation,
        budget: Budget,
        progress: &Progress,
    ) -> Result<(), Halt> {
        if self.labs[0].cancel.is_requested() {
            return Ok(());
        }
        let judge = Judge::new(Plan::new(relation, &self.spec.functions, self.hints(relation), self.seed));
        let store = Store::open(self.spec, relation).map_err(|warning| report.warnings.push(warning)).ok();
        let saved = replay(
            &judge,
            &mut self.labs[0],
            store.iter().flat_map(Store::groups).map(Group::new).collect(),
        )?;
        let mut tally = Tally::default();
        if saved.as_ref().is_none_or(|finding| finding.flaw.is_error()) {
            let jobs = self.jobs_for(relation);
            tally = search(&judge, &mut self.labs[..jobs], budget, progress)?;
        }
        (report.groups, report.rounding, report.discarded) =
            (tally.groups, tally.rounding, tally.discards.values().sum());
        let lab = &mut self.labs[0];
        let confirmed = match (tally.finding.take(), saved) {
            (Some(found), saved) if saved.is_none() || !found.flaw.is_error() => {
                let shrunk = if found.flaw == Flaw::Flaky {
                    found.clone()
                } else {
                    shrink(&judge, lab, found.clone())?
                };
                let has_moved = shrunk.group.vars != found.group.vars;
                match judge.confirm(lab, shrunk)? {
                    // Shrinking may have strayed to a failure that needs the old worker's state.
                    confirmed if confirmed.status() == Status::Flaky && has_moved => {
                        judge.confirm(lab, found)?
                    }
                    confirmed => confirmed,
                }
            }
            (_, Some(saved)) => {
                (report.replayed, report.groups) = (true, report.groups.max(1));
                judge.confirm(lab, saved)?
            }
            _ => {
                (report.status, report.message) = judge.without_failure(&tally);
                return Ok(());
            }
        };
        report.status = confirmed.status();
        if let Some(store) = store.filter(|_| !report.replayed) {
            report.warnings.extend(store.save(&confirmed.finding.group.vars, report.status.name()).err());
        }
        let (counterexample, message) = judge.describe(confirmed);
        (report.counterexample, report.message) = (Some(counterexample), message);
        if let Some(message) = report.message.as_mut().filter(|_| tally.ending == Some(Ending::TooManyDeaths))
        {
            *message += &format!("; the search stopped after {} such errors", tally.errors);
        }
        Ok(())
    }

    /// State may live outside the worker, in a file or a database, so a stateful function gets one.
    fn jobs_for(&self, relation: &Relation) -> usize {
        let functions = relation.functions.iter().map(|&function| &self.spec.functions[function]);
        functions.map(|it| if it.is_stateful() { 1 } else { it.workers }).fold(self.labs.len(), usize::min)
    }

    fn hints(&self, relation: &Relation) -> Hints {
        let mut hints = self.spec.hints(relation);
        let loaded = || relation.functions.iter().filter_map(|function| self.loaded.get(function));
        let sources: indexmap::IndexSet<_> = loaded().flat_map(|loaded| &loaded.sources).collect();
        for path in
            sources.into_iter().filter(|path| path.metadata().is_ok_and(|file| file.len() <= LARGEST_SOURCE))
        {
            hints.read_source(&String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()));
        }
        loaded().flat_map(|loaded| &loaded.constants).for_each(|constant| hints.add(constant));
        hints
    }
}

/// The first saved group that still fails; a violation outranks an error.
fn replay(judge: &Judge<'_>, lab: &mut Lab, mut groups: Vec<Group>) -> Result<Option<Finding>, Halt> {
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
