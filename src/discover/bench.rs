//! Discovery's access to one function: shared calls, the allowance of time and calls, and the record of each verdict.

use std::cell::RefCell;
use std::time::Instant;

use indexmap::IndexSet;

use super::candidate::Candidate;
use super::options::Options;
use super::ordinary::is_ordinary;
use super::profile::FEW_FUNCTIONS;
use super::schedule::Schedule;
use super::weigh::{Evidence, Fate, Inputs, Ruling, weigh};
use crate::engine::{ENOUGH_INPUTS, Effort, Judge, Label, Reach, Session};
use crate::groups::{CallRecord, Evaluation, Group};
use crate::lang::{FunctionId, Value};
use crate::spec::{Function, Relation, RelationTree, Spec};
use crate::target::{CallCache, Halt, Outcome};

pub struct Bench<'s, 'a> {
    pub session: &'s mut Session<'a>,
    pub options: &'s Options,
    pub spec: &'a Spec,
    pub function: &'a Function,
    pub id: FunctionId,
    pub inputs: Inputs,
    pub reach: Reach,
    pub schedule: Schedule,
    /// Each candidate, and what became of it.
    pub fates: Vec<(RelationTree, Fate)>,
    /// What to tell the user of each candidate that could not be compiled or evaluated.
    pub broken: RefCell<IndexSet<String>>,
    /// The inputs on both sides of the function's steps, once they have been sought.
    pub steps: Option<Vec<Vec<Value>>>,
    /// The attempts at refutation so far. Each has a stream of its own.
    pub refutations: usize,
    known: CallCache,
}

impl<'s, 'a> Bench<'s, 'a> {
    pub fn new(
        session: &'s mut Session<'a>,
        id: FunctionId,
        options: &'s Options,
        schedule: Schedule,
    ) -> Self {
        let (spec, function) = (session.spec, &session.spec.functions[id]);
        let inputs = match options.has_guessed_inputs || function.uses_domain("near") {
            false => Inputs::Declared,
            true if spec.functions.len() > FEW_FUNCTIONS => Inputs::GuessedInScan,
            true => Inputs::Guessed,
        };
        let (reach, fates, broken, steps, refutations, known) = Default::default();
        Self {
            session,
            options,
            spec,
            function,
            id,
            inputs,
            reach,
            schedule,
            fates,
            broken,
            steps,
            refutations,
            known,
        }
    }

    /// The judge's ruling. Its evidence goes to the debug log, in the form that the judge's tests read.
    pub fn weigh(&self, candidate: &Candidate, evidence: Evidence) -> Ruling {
        let ruling = weigh(&evidence);
        log::debug!(
            "{}: {ruling:?} on {}",
            candidate.tree.holds,
            serde_json::to_string(&evidence).unwrap_or_default()
        );
        ruling
    }

    /// Whether the judge lets the candidate go on. If not, its fate is noted.
    pub fn passes(&mut self, candidate: &Candidate, evidence: Evidence) -> bool {
        let Ruling::Ends(fate) = self.weigh(candidate, evidence) else { return true };
        self.tell(candidate, fate);
        false
    }

    /// Notes what became of a candidate, for `--explain`.
    pub fn tell(&mut self, candidate: &Candidate, fate: Fate) {
        self.fates.extend(self.options.explains.then(|| (candidate.tree.clone(), fate)));
    }

    /// A tree is compiled from its text, as a user's relation is, so what is reported is exactly what was tested.
    pub fn compile(&self, tree: &RelationTree) -> Option<Relation> {
        let compiled = Relation::compile(tree.text(""), &self.spec.functions);
        compiled.map_err(|mistakes| self.note_broken(&tree.holds, &mistakes[0].message)).ok()
    }

    fn note_broken(&self, holds: &impl std::fmt::Display, cause: &str) {
        self.broken.borrow_mut().insert(format!("`{holds}` could not be tried: {cause}"));
    }

    /// The relation that only calls the function.
    pub fn source(&self) -> Option<Relation> {
        Relation::of_call(self.id, &self.spec.functions)
    }

    pub fn judge<'r>(&mut self, relation: &'r Relation, stream: &str) -> Judge<'r>
    where
        'a: 'r,
    {
        self.session.judge(relation, self.session.draws(stream))
    }

    pub fn is_own_call(&self, record: &CallRecord) -> bool {
        record.function == self.id && record.is_call()
    }

    pub fn is_ordinary(&self, args: &[Value]) -> bool {
        is_ordinary(self.function, &self.spec.functions, args)
    }

    /// Whether the function's source call, which has the group's own variables, or else all of its calls are ordinary.
    pub fn is_ordinary_group(&self, group: &Group) -> bool {
        let own = || group.calls.records.iter().filter(|record| self.is_own_call(record));
        match own().find(|call| call.args.iter().all(|arg| group.vars.contains(arg))) {
            Some(source) => self.is_ordinary(&source.args),
            None => own().all(|call| self.is_ordinary(&call.args)),
        }
    }

    /// The calls that the time and the calls left both allow.
    pub fn affordable(&self) -> usize {
        self.schedule.affordable(self.session.calls_left())
    }

    /// Grows the function's corpus, or if its code cannot be watched, goes by its first `groups`.
    pub fn measure_reach(&mut self, groups: &[Group]) -> Result<(), Halt> {
        let outcomes = groups
            .iter()
            .filter_map(|group| Some((group.vars.clone(), group.calls.records.first()?.outcome.clone()?)));
        self.reach.calls.extend(outcomes);
        let most = Effort::OF_DISCOVERY.most.min(self.affordable() / 8);
        let has_effect = self.reach.calls.values().any(Outcome::is_effect);
        self.reach.is_exhausted = groups.len() < 2 * ENOUGH_INPUTS && self.affordable() > 1000;
        if self.session.labs()[0].can_cover(self.id) && most >= 100 && !has_effect {
            let (id, sampled) = (self.id, std::mem::take(&mut self.reach.calls));
            self.reach = self.session.within(self.schedule.time_left() / 4, |session| {
                session.grow(id, Effort { most, ..Effort::OF_DISCOVERY })
            })?;
            self.session.probe_refusals(id, &mut self.reach)?;
            for (row, outcome) in sampled {
                self.reach.calls.entry(row).or_insert(outcome);
            }
        }
        Ok(())
    }

    /// The first `count` groups of the judge's stream with their labels, or as many as there is time for.
    pub fn survey(&mut self, judge: &Judge<'_>, count: usize) -> Result<Vec<(Group, Label)>, Halt> {
        self.session.survey(judge, count, Instant::now() + self.schedule.time_left())
    }

    /// The first `count` groups of the one stream that all probes share, so that their sources coincide.
    pub fn observe(&mut self, probe: &Relation, count: usize) -> Result<Vec<Group>, Halt> {
        let judge = self.judge(probe, "sources");
        let mut groups = judge.plan.sample(count);
        let evaluations = self.run(&judge, &mut groups)?;
        if let [Some(Evaluation::Fault(fault)), others @ ..] = &evaluations[..]
            && others.iter().all(|other| matches!(other, Some(Evaluation::Fault(_))))
        {
            self.note_broken(&probe.text.holds.content, fault.message());
        }
        let answered = |(group, evaluation)| {
            matches!(evaluation, Some(Evaluation::True { .. } | Evaluation::CallFailed(_))).then_some(group)
        };
        Ok(groups.into_iter().zip(evaluations).filter_map(answered).collect())
    }

    /// Evaluates groups that wait for their first calls, and makes only those that were not made before.
    pub fn run(&mut self, judge: &Judge<'_>, groups: &mut [Group]) -> Result<Vec<Option<Evaluation>>, Halt> {
        let relation = judge.plan.relation;
        let is_stateful = relation.functions.iter().any(|&called| self.spec.functions[called].is_stateful());
        for records in groups.iter_mut().map(|group| &mut group.calls.records).filter(|_| !is_stateful) {
            for record in records.iter_mut().filter(|record| record.outcome.is_none()) {
                record.outcome = self.known.get(record.function, &record.args).cloned();
            }
        }
        let (time_left, calls_left) = (self.schedule.time_left(), self.session.calls_left());
        let running = |session: &mut Session<'_>| session.labs().iter().filter(|lab| lab.is_warm()).count();
        let were_running = running(self.session).max(1);
        let evaluations = self.session.evaluate(judge, groups)?;
        let made = calls_left - self.session.calls_left();
        // The start of a further process must not count as the function's pace.
        if made > 0 && running(self.session) <= were_running {
            self.schedule.note(made, time_left);
        }
        for record in groups.iter().flat_map(|group| &group.calls.records).filter(|_| !is_stateful) {
            if let Some(outcome) = &record.outcome {
                self.known.insert(record.function, &record.args, outcome.clone());
            }
        }
        groups.iter_mut().filter(|_| relation.has_recipes).for_each(|group| group.calls.put_written_first());
        Ok(evaluations)
    }
}
