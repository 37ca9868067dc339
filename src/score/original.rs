//! The unchanged code's run: the groups that every mutant meets, and the answers that it is compared with.

use std::collections::BTreeSet;
use std::time::Duration;

use super::sample::{Sample, sample_inputs, take_sample};
use super::{Options, refusal};
use crate::check::{patient_judge, special_groups};
use crate::engine::{Judge, Label, Session};
use crate::groups::{Evaluation, Group};
use crate::lang::FunctionId;
use crate::spec::{Relation, Spec};
use crate::target::{Halt, Lab, Stopwatch};
use crate::threads::share_out;

/// A mutant may take this many times as long as a whole relation took, and at least the time below.
const SLOWDOWN: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_millis(400);
/// For each function's sample. Every mutant that shows no difference takes up to half as long again.
const SAMPLING_TIME: Duration = Duration::from_secs(3);

/// A relation's groups that plainly hold, with the original's answers.
pub struct Passing<'a> {
    /// Among the relations that were given.
    pub place: usize,
    pub judge: Judge<'a>,
    pub groups: Vec<Group>,
    /// It meets only the mutants that the others miss, and is neither traced nor part of a sample.
    pub is_spare: bool,
}

impl Passing<'_> {
    /// Whether these of its groups hold for the code that is in `lab` now.
    pub fn holds<'g>(&self, lab: &mut Lab, groups: impl Iterator<Item = &'g Group>) -> Result<bool, Halt> {
        let evaluations = self.judge.plan.evaluate(lab, &mut fresh(groups))?;
        Ok(evaluations.iter().all(|evaluation| matches!(evaluation, Evaluation::True { .. })))
    }
}

pub fn fresh<'g>(groups: impl Iterator<Item = &'g Group>) -> Vec<Group> {
    groups.map(|group| Group::new(group.vars.clone())).collect()
}

pub struct Original<'a> {
    pub spec: &'a Spec,
    pub relations: Vec<Passing<'a>>,
    pub samples: Vec<Sample>,
    pub functions: Vec<FunctionId>,
    pub patience: Duration,
    /// What the groups of one relation took, at most.
    pub slowest: Duration,
}

impl<'a> Original<'a> {
    pub fn new<'s: 'a>(
        session: &mut Session<'s>,
        relations: &[&'a Relation],
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self, Halt> {
        let (mut passing, mut slowest) = (Vec::new(), Duration::ZERO);
        for (place, relation) in relations.iter().enumerate() {
            let cancel = session.cancel().clone();
            let judge = cancel.supervise(|| patient_judge(session, relation))?;
            let (groups, time) =
                Stopwatch::measure(|| cancel.supervise(|| passing_groups(session, &judge, options.groups)));
            match groups?? {
                Ok(groups) => {
                    let is_spare =
                        !passing.is_empty() && options.first_spare.is_some_and(|first| place >= first);
                    passing.push(Passing { place, judge, groups, is_spare });
                    slowest = slowest.max(time);
                }
                Err(cause) => notes.push(format!("`{}` is left out: {cause}", relation.name())),
            }
        }
        if passing.is_empty() {
            return Err(refusal(
                "no relation passes on the unchanged code, so there is nothing to score",
                notes.join("\n"),
            ));
        }
        let functions: BTreeSet<FunctionId> =
            passing.iter().flat_map(|it| it.judge.plan.relation.functions.iter().copied()).collect();
        let groups = Vec::from_iter(passing.iter().filter(|it| !it.is_spare).flat_map(|it| &it.groups));
        let time = if options.is_exhaustive { Duration::MAX } else { SAMPLING_TIME };
        let time = time.min(session.cancel().time_left() / (8 * functions.len().max(1)) as u32);
        let inputs = Vec::from_iter(
            functions.iter().map(|&function| (function, sample_inputs(session, function, &groups))),
        );
        let (spec, jobs) =
            (session.spec, relations.iter().map(|relation| session.jobs_for(relation)).min().unwrap_or(1));
        let samples = share_out(
            &mut session.labs()[..jobs.min(inputs.len()).max(1)],
            inputs.iter(),
            |lab, (function, rows)| take_sample(lab, (*function, &spec.functions[*function]), rows, time),
        );
        let samples = samples.into_iter().collect::<Result<_, _>>()?;
        let (functions, patience) = (Vec::from_iter(functions), LEAST_PATIENCE.max(SLOWDOWN * slowest));
        Ok(Self { spec: session.spec, relations: passing, samples, functions, slowest, patience })
    }

    /// The relations that every mutant meets. They come first.
    pub fn leading(&self) -> &[Passing<'a>] {
        &self.relations[..self.relations.partition_point(|passing| !passing.is_spare)]
    }

    pub fn is_stateful(&self) -> bool {
        self.functions.iter().any(|&function| self.spec.functions[function].is_stateful())
    }
}

fn passing_groups(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    count: usize,
) -> Result<Result<Vec<Group>, &'static str>, Halt> {
    if judge.is_noisy() {
        return Ok(Err("with `min_pass_rate`, one violated group proves nothing"));
    }
    // Some turn out to be trivial or invalid, so more are drawn.
    let is_special = judge.plan.relation.text.is_expectation;
    let mut groups =
        if is_special { special_groups(session, judge)? } else { judge.plan.sample(count + count / 2 + 10) };
    let labels = session.label(judge, &mut groups)?;
    if labels.iter().any(|it| matches!(it, Label::Violation | Label::Error)) {
        return Ok(Err("it fails on the unchanged code; `mumt check` shows how"));
    }
    // One that only the second look excuses could not tell a mutant from rounding.
    groups.retain_mut(|it| {
        matches!(
            it.evaluate(judge.plan.relation, judge.plan.functions),
            Some(Evaluation::True { trivial: false, .. })
        )
    });
    groups.truncate(count);
    Ok(if groups.is_empty() { Err("no group could be judged") } else { Ok(groups) })
}
