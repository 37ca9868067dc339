//! Looks for inputs on which two versions of one function differ: first where coverage leads, then at the
//! constants of the changed lines, then anywhere.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};

use super::pairs::Pairs;
use super::watch::Watch;
use crate::domain::Hints;
use crate::engine::{Effort, Judge, Label, Reach, Session};
use crate::groups::{Draws, Group, Plan};
use crate::lang::{FunctionId, Value};
use crate::target::{FailureKind, Halt, ONE_SIDED, Outcome, UNREAD, Watching};

/// Calls that are traced one by one, in search of the changed lines.
const MOST_TRACED: usize = 400;
/// With this many differences, more inputs would show no new cause.
const ENOUGH_DIFFERENCES: usize = 300;
/// Each hang or crash costs a process.
const MOST_FATAL: usize = 3;

/// What the calls of both versions came to.
#[derive(Default)]
pub struct Evidence {
    pub alike: IndexSet<Vec<Value>>,
    /// Each with the word for its kind of difference.
    pub differing: IndexMap<Vec<Value>, String>,
    /// Inputs for which the old version does not repeat itself.
    pub unrepeatable: usize,
    /// What could not be compared of some result.
    pub unread: Option<String>,
    /// Those of `alike` that are no errors.
    pub answered: usize,
    pub fatal: Vec<(Vec<Value>, Outcome)>,
    /// Enough calls were traced to say which changed lines never ran.
    pub is_traced: bool,
    /// Of the new version.
    pub reach: Reach,
}

pub struct Search<'s, 'a> {
    pub session: &'s mut Session<'a>,
    pub pairs: &'a Pairs,
    pub function: FunctionId,
    /// For the search. The start of processes does not count.
    pub time: Duration,
    /// No further calls are made to learn a condition.
    pub is_one_of_many: bool,
    pub evidence: Evidence,
}

impl<'a> Search<'_, 'a> {
    /// Grows a corpus in each version. From then on the session can call both. Gives the rare inputs, and all.
    pub fn grow(&mut self, mut old: Session<'_>, groups: usize) -> Result<[Vec<Vec<Value>>; 2], Halt> {
        let (function, time) = (self.function, self.time / 4);
        let can_cover = self.session.labs()[0].can_cover(function);
        let grow = |session: &mut Session<'_>| match can_cover {
            true => session.labs()[0].cover(function, &[], Watching::default()).and_then(|_| {
                session.within(time, |session| {
                    session.grow(function, Effort { most: groups / 2, patience: groups / 8 })
                })
            }),
            false => Ok(Reach::default()),
        };
        let reaches = [grow(self.session)?, grow(&mut old)?];
        let lab = &mut self.session.labs()[0];
        lab.compare_with(old.into_lab());
        lab.start_both(function)?;
        let rare = reaches
            .iter()
            .flat_map(|it| it.firsts.iter().filter_map(|(at, _)| Some(it.calls.get_index(*at)?.0.clone())));
        let rare: IndexSet<Vec<Value>> = rare.collect();
        let all: IndexSet<Vec<Value>> =
            rare.iter().chain(reaches.iter().flat_map(|it| it.calls.keys())).cloned().collect();
        [self.evidence.reach, _] = reaches;
        Ok([rare, all].map(Vec::from_iter))
    }

    pub fn run(
        &mut self,
        watch: &mut Watch<'_>,
        [rare, all]: [Vec<Vec<Value>>; 2],
        (hints, groups): (Hints, usize),
    ) -> Result<(), Halt> {
        let pairs = self.pairs.of(self.function);
        let Some(relation) = self.pairs.relation(pairs[0], None) else { return Ok(()) };
        let judge = self.session.judge(&relation, self.session.draws("corpus"));
        self.judge(&judge, all.into_iter().take(groups / 2).map(Group::new).collect())?;
        let mut leading = Vec::new();
        for row in rare
            .iter()
            .take(MOST_TRACED / 2)
            .filter(|row| self.evidence.reach.calls.get(*row).is_none_or(|it| !it.is_fatal()))
        {
            leading.extend((!watch.lines_run(row)?.is_empty()).then(|| row.clone()));
        }
        let aimed = Some(watch.constants()).filter(|_| !watch.near.is_empty());
        let rounds =
            aimed.map(|hints| ("aimed", hints, &leading)).into_iter().chain([("anywhere", hints, &rare)]);
        for ((stream, hints, seeds), &pair) in
            rounds.flat_map(|round| pairs.iter().map(move |pair| (round.clone(), pair)))
        {
            let Some(relation) = self.pairs.relation(pair, None) else { continue };
            let draws = Draws {
                patient: true,
                ..self.session.draws(&format!("{stream} {}", pair.place() / self.pairs.count))
            };
            let mut plan = Plan::new(&relation, &self.pairs.spec.functions, hints, draws);
            plan.add_rare_inputs(pair, seeds);
            let judge = Judge::new(plan);
            self.judge(&judge, judge.plan.sample(groups.div_ceil(2 * pairs.len())))?;
        }
        self.trace_until_reached(watch)
    }

    fn judge(&mut self, judge: &Judge<'_>, mut groups: Vec<Group>) -> Result<(), Halt> {
        groups.retain(|it| {
            !self.evidence.alike.contains(&it.vars) && !self.evidence.differing.contains_key(&it.vars)
        });
        let mut done = 0;
        while done < groups.len()
            && self.evidence.differing.len() < ENOUGH_DIFFERENCES
            && self.evidence.fatal.len() < MOST_FATAL
        {
            let end = groups.len().min(done + (3 * done).clamp(4, 512));
            let labels = self.session.label(judge, &mut groups[done..end])?;
            groups[done..end].iter().zip(labels).for_each(|(group, label)| self.note(group, label));
            done = end;
        }
        Ok(())
    }

    fn note(&mut self, group: &Group, label: Label) {
        let evidence = &mut self.evidence;
        let both = group.calls.records.iter().find(|record| record.function.place() >= self.pairs.count);
        let Some(outcome) = both.and_then(|record| record.outcome.as_ref()) else { return };
        let kind = outcome.value().and_then(|it| it.get("kind")?.as_text());
        match (kind, outcome.failure()) {
            (Some("alike"), _) if label != Label::Violation => {
                let is_answer =
                    outcome.value().and_then(|it| it.get("new")).is_some_and(|it| *it != Value::None);
                evidence.answered += usize::from(evidence.alike.insert(group.vars.clone()) && is_answer);
            }
            (Some(kind), _) => drop(evidence.differing.insert(group.vars.clone(), kind.into())),
            (_, Some(failure)) if failure.name == UNREAD => evidence.unread = Some(failure.message.clone()),
            (_, Some(failure)) if failure.kind == FailureKind::Rejected => evidence.unrepeatable += 1,
            (_, failure) => {
                evidence.fatal.push((group.vars.clone(), outcome.clone()));
                let is_one_sided = failure.is_some_and(|it| it.name == ONE_SIDED);
                evidence.differing.extend(is_one_sided.then(|| (group.vars.clone(), ONE_SIDED.into())));
            }
        }
    }

    /// The inputs are spread over all rounds, so they are traced in even samples.
    fn trace_until_reached(&mut self, watch: &mut Watch<'_>) -> Result<(), Halt> {
        let Evidence { alike, differing, .. } = &self.evidence;
        let survived = differing.iter().filter(|(_, kind)| *kind != ONE_SIDED).map(|(row, _)| row);
        let rows = survived.chain((0..10).flat_map(|start| alike.iter().skip(start).step_by(10)));
        for row in rows.take(if differing.is_empty() { 10 * MOST_TRACED } else { 2 * MOST_TRACED }) {
            if watch.unreached().is_empty() || self.session.cancel().is_requested() {
                break;
            }
            watch.lines_run(row)?;
        }
        self.evidence.is_traced = self.evidence.fatal.is_empty();
        Ok(())
    }
}
