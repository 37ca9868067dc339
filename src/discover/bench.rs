//! Discovery's access to the target: shared calls, and the allowance of time and calls.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use crate::engine::{Effort, Judge, Reach, Session};
use crate::groups::{Evaluation, Group};
use crate::lang::FunctionId;
use crate::spec::{Function, Relation, RelationText, Spec, Text};
use crate::target::{CallCache, Halt};

/// No step of discovery asks for more calls than this to be affordable.
pub const AMPLE: usize = 24_000;

pub struct Bench<'s, 'a> {
    pub session: &'s mut Session<'a>,
    pub spec: &'a Spec,
    pub function: &'a Function,
    pub place: FunctionId,
    pub reach: Reach,
    /// Nobody has said that its domains are valid.
    pub has_guessed_inputs: bool,
    /// Each candidate, and what became of it.
    pub fates: Vec<(String, String)>,
    pub steps: Option<Vec<Vec<crate::lang::Value>>>,
    /// The clock has cut some step short.
    pub is_hurried: Cell<bool>,
    pub deadline: Instant,
    /// The user asked for a time, so it may all be used.
    pub is_thorough: bool,
    known: CallCache,
    /// What to tell the user of each candidate that could not be compiled or evaluated.
    pub broken: RefCell<IndexSet<String>>,
    /// Calls made by [`Self::run`], and the seconds that they took. Older ones count for less.
    spent: (f64, f64),
}

impl<'s, 'a> Bench<'s, 'a> {
    pub fn new(
        session: &'s mut Session<'a>,
        function: FunctionId,
        deadline: Instant,
        is_thorough: bool,
    ) -> Self {
        let spec = session.spec;
        Self {
            session,
            spec,
            function: &spec.functions[function],
            place: function,
            reach: Reach::default(),
            has_guessed_inputs: spec.functions[function].uses_domain("near"),
            fates: Vec::new(),
            steps: None,
            is_hurried: Cell::new(false),
            deadline,
            is_thorough,
            known: CallCache::default(),
            broken: RefCell::default(),
            spent: (0.0, 0.0),
        }
    }

    pub fn compile(&self, text: &RelationText) -> Option<Relation> {
        let note = |mistakes: Vec<crate::spec::Diagnostic>| self.note_broken(text, &mistakes[0].message);
        Relation::compile(text.clone(), &self.spec.functions).map_err(note).ok()
    }

    fn note_broken(&self, text: &RelationText, cause: &str) {
        self.broken.borrow_mut().insert(format!("`{}` could not be tried: {cause}", text.holds.one_line()));
    }

    /// A relation that only makes these calls, in this order.
    pub fn probe(&self, calls: &[&str], vars: &[String], when: Option<&String>) -> Option<Relation> {
        self.compile(&RelationText {
            vars: vars.iter().map(Text::from).collect(),
            when: when.map(Text::from),
            ..RelationText::of_calls(calls)
        })
    }

    pub fn is_ordinary(&self, args: &[crate::lang::Value]) -> bool {
        super::ordinary::is_ordinary(self.function, &self.spec.functions, args)
    }

    /// Whether the function's source call, which has the group's own variables, or else all of its calls are ordinary.
    pub fn is_ordinary_group(&self, group: &Group) -> bool {
        let own = || group.calls.records.iter().filter(|it| it.function == self.place && it.is_call());
        let source = own().find(|it| it.args.iter().all(|arg| group.vars.contains(arg)));
        source.map_or_else(|| own().all(|it| self.is_ordinary(&it.args)), |it| self.is_ordinary(&it.args))
    }

    pub fn seconds_per_call(&self) -> f64 {
        (self.spent.1 / self.spent.0.max(1.0)).max(1e-7)
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// The calls that the time and the calls left both allow, up to [`AMPLE`].
    pub fn affordable(&self) -> usize {
        let by_count = self.session.calls_left().min(AMPLE as u64) as usize;
        let by_time = (self.time_left().as_secs_f64() / self.seconds_per_call()) as usize;
        // The first few calls say more of the start of a process than of the function.
        self.is_hurried
            .set(self.is_hurried.get() || (by_time < by_count && self.spent.0 > 50.0) || by_time < 300);
        by_count.min(by_time)
    }

    /// Grows the function's corpus, or if its code cannot be watched, goes by its first `groups`.
    pub fn measure_reach(&mut self, groups: &[Group]) -> Result<(), Halt> {
        let outcomes = groups
            .iter()
            .filter_map(|group| Some((group.vars.clone(), group.calls.records.first()?.outcome.clone()?)));
        self.reach.calls.extend(outcomes);
        let most = Effort::OF_DISCOVERY.most.min(self.affordable() / 8);
        let has_effect = self.reach.calls.values().any(|it| it.is_effect());
        self.reach.is_exhausted = groups.len() < 2 * crate::engine::ENOUGH_INPUTS && self.affordable() > 1000;
        if self.session.labs()[0].can_cover(self.place) && most >= 100 && !has_effect {
            let (place, sampled) = (self.place, std::mem::take(&mut self.reach.calls));
            self.reach = self.session.within(self.time_left() / 4, |session| {
                session.grow(place, Effort { most, ..Effort::OF_DISCOVERY })
            })?;
            self.session.probe_refusals(place, &mut self.reach)?;
            for (row, outcome) in sampled {
                self.reach.calls.entry(row).or_insert(outcome);
            }
        }
        Ok(())
    }

    /// The first `count` groups of the one stream that all probes share, so that their sources coincide.
    pub fn observe(&mut self, probe: &Relation, count: usize) -> Result<Vec<Group>, Halt> {
        let judge = self.session.judge(probe, self.session.draws("sources"));
        let mut groups = judge.plan.sample(count);
        let evaluations = self.run(&judge, &mut groups)?;
        let is_fault = |it: &Option<Evaluation>| matches!(it, Some(Evaluation::Fault(_)));
        if let Some(Some(Evaluation::Fault(fault))) =
            evaluations.first().filter(|_| evaluations.iter().all(is_fault))
        {
            self.note_broken(&probe.text, fault.message());
        }
        let is_answered =
            |it: &Option<Evaluation>| matches!(it, Some(Evaluation::True { .. } | Evaluation::CallFailed(_)));
        Ok(groups
            .into_iter()
            .zip(evaluations)
            .filter(|(_, it)| is_answered(it))
            .map(|(group, _)| group)
            .collect())
    }

    /// Evaluates groups that wait for their first calls, and makes only those that were not made before.
    pub fn run(&mut self, judge: &Judge<'_>, groups: &mut [Group]) -> Result<Vec<Option<Evaluation>>, Halt> {
        let is_stateful =
            judge.plan.relation.functions.iter().any(|&it| self.spec.functions[it].is_stateful());
        for records in groups.iter_mut().map(|group| &mut group.calls.records).filter(|_| !is_stateful) {
            for record in records.iter_mut().filter(|record| record.outcome.is_none()) {
                record.outcome = self.known.get(record.function, &record.args).cloned();
            }
        }
        let (start, before) = (Instant::now(), self.session.calls_left());
        let running = |session: &mut Session<'_>| session.labs().iter().filter(|lab| lab.is_warm()).count();
        let were_running = running(self.session).max(1);
        let evaluations = self.session.evaluate(judge, groups)?;
        let made = (before - self.session.calls_left()) as f64;
        // The start of a further process must not count as the function's pace.
        if made > 0.0 && running(self.session) <= were_running {
            self.spent = (self.spent.0 * 0.5 + made, self.spent.1 * 0.5 + start.elapsed().as_secs_f64());
        }
        for record in groups.iter().flat_map(|group| &group.calls.records).filter(|_| !is_stateful) {
            record
                .outcome
                .iter()
                .for_each(|outcome| self.known.insert(record.function, &record.args, outcome.clone()));
        }
        groups
            .iter_mut()
            .filter(|_| judge.plan.relation.has_recipes)
            .for_each(|group| group.calls.put_written_first());
        Ok(evaluations)
    }
}
