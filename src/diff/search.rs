//! Looks for inputs on which two versions of one function differ: first where coverage leads, then at the
//! constants of the changed lines, then anywhere.

use std::collections::HashMap;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};

use super::deadline::Deadline;
use super::edges::{Freedom, edged};
use super::likeness::{Comparison, Likeness};
use super::pairs::Pairs;
use super::texts::{with_letters, with_words};
use super::versions::BothVersions;
use super::watch::Watch;
use crate::domain::Hints;
use crate::engine::{Effort, Judge, Label, Reach, Session};
use crate::groups::{Draws, Group, Plan};
use crate::lang::{FunctionId, Value};
use crate::target::{Halt, Outcome, Watching};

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
    /// Each with its kind of difference. `Alike` is a small one, which rounding does not account for.
    pub differing: IndexMap<Vec<Value>, Likeness>,
    /// The inputs that tests show, or else edges that differ. They may lie outside the domains.
    pub shown: Vec<Vec<Value>>,
    pub differs_in_tests: bool,
    /// Inputs for which the old version does not repeat itself.
    pub unrepeatable: usize,
    /// What could not be compared of some result.
    pub unread: Option<String>,
    /// Those of `alike` that are no errors.
    pub answered: usize,
    /// Those of `answered` of which nothing could be observed.
    pub blank: usize,
    pub fatal: Vec<(Vec<Value>, Outcome)>,
    /// Enough calls were traced to say which changed lines never ran.
    pub is_traced: bool,
    /// Of the new version.
    pub reach: Reach,
}

impl Evidence {
    /// `outcome` is that of a pair's call, and `label` the verdict on its relation.
    pub fn note(&mut self, row: Vec<Value>, outcome: &Outcome, comparison: Option<Comparison>, label: Label) {
        let Some(Comparison { likeness, new, is_blank, .. }) = comparison else {
            return self.fatal.push((row, outcome.clone()));
        };
        match likeness {
            Likeness::Alike if label != Label::Violation => {
                let is_first = self.alike.insert(row);
                self.answered += usize::from(is_first && new != Value::None);
                self.blank += usize::from(is_first && is_blank);
            }
            Likeness::Unread(what) => self.unread = Some(what),
            Likeness::Unknown => self.unrepeatable += 1,
            kind => {
                self.fatal.extend(outcome.is_fatal().then(|| (row.clone(), outcome.clone())));
                self.differing.insert(row, kind);
            }
        }
    }
}

pub struct Search<'s, 'a> {
    pub session: &'s mut Session<'a>,
    pub pairs: &'a Pairs,
    pub function: FunctionId,
    /// For the search. The start of processes does not count.
    pub time: Duration,
    /// No further calls are made to learn a condition.
    pub is_one_of_many: bool,
    pub shown: &'a [Vec<Option<Value>>],
    /// For each parameter, if its domain was guessed.
    pub freedoms: &'s [Freedom],
    pub deadline: &'s Deadline,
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
        self.join(old)?;
        let rare = reaches.iter().flat_map(|reach| {
            reach.firsts.iter().filter_map(|(at, _)| Some(reach.calls.get_index(*at)?.0.clone()))
        });
        let rare: IndexSet<Vec<Value>> = rare.collect();
        let all: IndexSet<Vec<Value>> =
            rare.iter().chain(reaches.iter().flat_map(|reach| reach.calls.keys())).cloned().collect();
        [self.evidence.reach, _] = reaches;
        Ok([rare, all].map(Vec::from_iter))
    }

    /// Starts the processes that plain calls need, and makes the session's lab call the pairs in both versions.
    fn join(&mut self, old: Session<'_>) -> Result<(), Halt> {
        let (function, spec) = (self.function, &self.pairs.spec);
        let folders = [old.spec, spec]
            .map(|spec| spec.folder().canonicalize().unwrap_or_default().display().to_string());
        let (new, mut old) = (&mut self.session.labs()[0], old.into_lab());
        for lab in [&mut *new, &mut old] {
            lab.call(function, &[])?;
            lab.load(function)?;
        }
        let again = old.twin_imported_again();
        new.wrap(spec, |new| BothVersions {
            targets: [new, old.into_target(), again.into_target()],
            function,
            declared: spec.functions[function].clone(),
            pairs: self.pairs.of(function),
            folders: vec![folders],
            compared: HashMap::new(),
        });
        Ok(())
    }

    pub fn versions(&mut self) -> &mut BothVersions {
        self.session.labs()[0].wrapper().expect("a search starts by joining the versions")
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
        let drawn = Vec::from_iter(judge.plan.sample(self.shown.len()).into_iter().map(|group| group.vars));
        let complete = |(shown, drawn): (&Vec<Option<Value>>, &Vec<Value>)| {
            Vec::from_iter(shown.iter().zip(drawn).map(|(own, drawn)| own.as_ref().unwrap_or(drawn).clone()))
        };
        let shown = Vec::from_iter(self.shown.iter().zip(drawn.iter().cycle()).map(complete));
        self.try_shown(&shown)?;
        let rare = [shown, rare].concat();
        self.judge(&judge, all.into_iter().take(groups / 2).map(Group::new).collect())?;
        let mut leading = Vec::new();
        for row in rare
            .iter()
            .take(MOST_TRACED / 2)
            .filter(|row| self.evidence.reach.calls.get(*row).is_none_or(|outcome| !outcome.is_fatal()))
        {
            leading.extend((!watch.lines_run(row)?.is_empty()).then(|| row.clone()));
        }
        // The corpus has an input for each path that was found, so further draws will seldom lead to the change.
        let groups = if watch.has_passed_by() { groups / 4 } else { groups };
        let aimed = Some(watch.constants()).filter(|_| !watch.near.is_empty());
        // Only members of a domain can be varied within it.
        let mut rare = rare;
        [&mut leading, &mut rare]
            .into_iter()
            .for_each(|rows| rows.retain(|row| relation.admit(&mut row.clone())));
        let rounds =
            aimed.map(|hints| ("aimed", hints, &leading)).into_iter().chain([("anywhere", hints, &rare)]);
        for ((stream, hints, seeds), (width, &pair)) in
            rounds.flat_map(|round| (1..).zip(&pairs).map(move |pair| (round.clone(), pair)))
        {
            let Some(relation) = self.pairs.relation(pair, None) else { continue };
            let draws = Draws { patient: true, ..self.session.draws(&format!("{stream} {width}")) };
            let mut plan = Plan::new(&relation, &self.pairs.spec.functions, hints, draws);
            plan.add_rare_inputs(pair, seeds);
            let judge = Judge::new(plan);
            self.judge(&judge, judge.plan.sample(groups.div_ceil(2 * pairs.len())))?;
        }
        let (words, constants) = (watch.words(), watch.constants());
        if (watch.has_pattern() || !words.is_empty())
            && let Some(relation) = self.pairs.relation(pairs[pairs.len() - 1], None)
        {
            let judge = self.session.judge(&relation, self.session.draws("edited texts"));
            let answered = self.evidence.reach.calls.iter().filter(|(_, outcome)| outcome.value().is_some());
            let answered = Vec::from_iter(answered.map(|(row, _)| row.as_slice()));
            let lettered =
                watch.has_pattern().then(|| with_letters(&answered, &constants)).into_iter().flatten();
            let rows =
                with_words(&answered, &words).chain(lettered).filter(|row| relation.admit(&mut row.clone()));
            let edited = Vec::from_iter(rows.take(groups).map(Group::new));
            self.judge(&judge, edited)?;
        }
        if self.evidence.differing.is_empty() {
            self.try_edges(watch, &leading)?;
        }
        self.trace_until_reached(watch)
    }

    /// An edge may be no input that the code was meant for, so it counts only if the old version gave a result.
    fn try_edges(&mut self, watch: &Watch<'_>, leading: &[Vec<Value>]) -> Result<(), Halt> {
        let answered = self.evidence.reach.calls.iter().filter(|(_, outcome)| outcome.value().is_some());
        let rows = Vec::from_iter(leading.iter().chain(answered.map(|(row, _)| row)));
        let (rows, cancel) = (edged(&rows, self.freedoms, &watch.concerns()), self.session.cancel().clone());
        let (comparisons, _) =
            self.versions().comparisons(&Vec::from_iter(rows.iter().map(Vec::as_slice)), &cancel)?;
        for (row, Comparison { likeness, .. }) in rows.into_iter().zip(comparisons) {
            if matches!(
                likeness,
                Likeness::OtherResult | Likeness::OtherState | Likeness::OtherError(_, None)
            ) {
                self.evidence.shown.push(row.clone());
                self.evidence.differing.insert(row, likeness);
            }
        }
        Ok(())
    }

    /// They may lie outside the guessed domains, so no relation judges them.
    fn try_shown(&mut self, rows: &[Vec<Value>]) -> Result<(), Halt> {
        let cancel = self.session.cancel().clone();
        let (comparisons, _) =
            self.versions().comparisons(&Vec::from_iter(rows.iter().map(Vec::as_slice)), &cancel)?;
        for (row, comparison) in rows.iter().zip(comparisons) {
            // Whether a small gap is rounding takes a second look.
            if comparison.likeness != Likeness::Alike || comparison.new == comparison.old {
                self.evidence.shown.push(row.clone());
                self.evidence.note(row.clone(), &Outcome::Value(Value::None), Some(comparison), Label::Pass);
            }
        }
        self.evidence.differs_in_tests = !self.evidence.differing.is_empty();
        Ok(())
    }

    fn judge(&mut self, judge: &Judge<'_>, mut groups: Vec<Group>) -> Result<(), Halt> {
        groups.retain(|Group { vars, .. }| {
            !self.evidence.alike.contains(vars) && !self.evidence.differing.contains_key(vars)
        });
        let mut done = 0;
        while done < groups.len()
            && self.evidence.differing.len() < ENOUGH_DIFFERENCES
            && self.evidence.fatal.len() < MOST_FATAL
        {
            let end = groups.len().min(done + (3 * done).clamp(4, 512));
            self.versions().compared.clear();
            let labels = self.session.label(judge, &mut groups[done..end])?;
            groups[done..end].iter().zip(labels).for_each(|(group, label)| self.note(group, label));
            done = end;
        }
        Ok(())
    }

    fn note(&mut self, group: &Group, label: Label) {
        let BothVersions { pairs, compared, .. } = self.versions();
        let Some(call) = group.calls.records.iter().find(|record| pairs.contains(&record.function)) else {
            return;
        };
        let comparison = compared.get(&call.args).cloned();
        if let Some(outcome) = &call.outcome {
            self.evidence.note(group.vars.clone(), outcome, comparison, label);
        }
    }

    /// The inputs are spread over all rounds, so they are traced in even samples.
    fn trace_until_reached(&mut self, watch: &mut Watch<'_>) -> Result<(), Halt> {
        let Evidence { alike, differing, .. } = &self.evidence;
        let survived =
            differing.iter().filter(|(_, kind)| **kind != Likeness::OneSurvives).map(|(row, _)| row);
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
