//! The unchanged code's run: the groups that every mutant meets, and the answers that it is compared with.

use std::collections::BTreeSet;
use std::time::Duration;

use super::sample::{Sample, take_sample};
use super::{Options, refusal};
use crate::engine::{Judge, Label, Session};
use crate::groups::{Draws, Evaluation, Group};
use crate::lang::FunctionId;
use crate::spec::Relation;
use crate::target::{Halt, Stopwatch};

/// A mutant may take this many times as long as a whole relation took, and at least the time below.
const SLOWDOWN: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_millis(400);
/// For each function's sample. Every mutant that shows no difference takes up to half as long again.
const SAMPLING_TIME: Duration = Duration::from_secs(3);

/// A relation's groups that plainly hold, with the original's answers.
pub struct Passing<'a> {
    pub judge: Judge<'a>,
    pub groups: Vec<Group>,
}

pub struct Original<'a> {
    pub relations: Vec<Passing<'a>>,
    pub samples: Vec<Sample>,
    pub functions: BTreeSet<FunctionId>,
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
        for relation in relations {
            let (cancel, draws) =
                (session.cancel().clone(), Draws { patient: true, ..session.draws(relation.name()) });
            let judge = cancel.supervise(|| session.judge(relation, draws))?;
            let (groups, time) =
                Stopwatch::measure(|| cancel.supervise(|| passing_groups(session, &judge, options.groups)));
            match groups?? {
                Ok(groups) => {
                    passing.push(Passing { judge, groups });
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
        let groups = || passing.iter().flat_map(|it| &it.groups);
        let time = if options.is_exhaustive { Duration::MAX } else { SAMPLING_TIME };
        let time = time.min(session.cancel().time_left() / (8 * functions.len().max(1)) as u32);
        let samples = functions
            .iter()
            .map(|&function| take_sample(session, function, groups(), time))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            relations: passing,
            samples,
            functions,
            slowest,
            patience: LEAST_PATIENCE.max(SLOWDOWN * slowest),
        })
    }

    pub fn is_stateful(&self) -> bool {
        self.functions.iter().any(|&it| self.relations[0].judge.plan.functions[it].is_stateful())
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
    let mut groups = if is_special {
        crate::check::special_groups(session, judge)?
    } else {
        judge.plan.sample(count + count / 2 + 10)
    };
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
