//! The unchanged code's run: the groups that every mutant meets, and the answers that it is compared with.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::refusal;
use super::sample::{Sample, take_sample};
use crate::engine::{Judge, Label, Session};
use crate::groups::{Draws, Evaluation, Group};
use crate::spec::Relation;
use crate::target::Halt;

/// A mutant may take this many times as long as a whole relation took, and at least the time below.
const SLOWDOWN: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_millis(400);

/// A relation's groups that plainly hold, with the original's answers.
pub struct Passing<'a> {
    pub judge: Judge<'a>,
    pub groups: Vec<Group>,
}

pub struct Original<'a> {
    pub relations: Vec<Passing<'a>>,
    pub samples: Vec<Sample>,
    pub functions: BTreeSet<usize>,
    pub patience: Duration,
    /// What the groups of one relation took, at most.
    pub slowest: Duration,
}

impl<'a> Original<'a> {
    pub fn new<'s: 'a>(
        session: &mut Session<'s>,
        relations: &[&'a Relation],
        count: usize,
        notes: &mut Vec<String>,
    ) -> Result<Self, Halt> {
        let (mut passing, mut slowest) = (Vec::new(), Duration::ZERO);
        for relation in relations {
            let judge = session.judge(relation, Draws { patient: true, ..session.draws(relation.name()) });
            let start = Instant::now();
            match passing_groups(session, &judge, count)? {
                Ok(groups) => {
                    passing.push(Passing { judge, groups });
                    slowest = slowest.max(start.elapsed());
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
        let functions: BTreeSet<usize> =
            passing.iter().flat_map(|it| it.judge.plan.relation.functions.iter().copied()).collect();
        let groups = || passing.iter().flat_map(|it| &it.groups);
        let samples = functions
            .iter()
            .map(|&function| take_sample(session, function, groups()))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            relations: passing,
            samples,
            functions,
            slowest,
            patience: LEAST_PATIENCE.max(SLOWDOWN * slowest),
        })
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
