//! The unchanged code's run: the groups that every mutant meets, and the answers that it is compared with.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::probes::{Probes, probe};
use super::refusal;
use crate::check::{Draws, Evaluation, Group, Judge, Label, Session};
use crate::spec::Relation;
use crate::target::Halt;

/// A mutant may take this many times as long as a whole relation took, and at least the time below.
const SLOWDOWN: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_millis(400);

/// A relation's groups that plainly hold, with the original's answers.
pub struct Suite<'a> {
    pub judge: Judge<'a>,
    pub groups: Vec<Group>,
}

pub struct Baseline<'a> {
    pub suites: Vec<Suite<'a>>,
    pub probes: Vec<Probes>,
    pub functions: BTreeSet<usize>,
    pub patience: Duration,
}

impl<'a> Baseline<'a> {
    pub fn new<'s: 'a>(
        session: &mut Session<'s>,
        relations: &[&'a Relation],
        count: usize,
        notes: &mut Vec<String>,
    ) -> Result<Self, Halt> {
        let (mut suites, mut slowest) = (Vec::new(), Duration::ZERO);
        for relation in relations {
            let judge = session.judge(relation, Draws { patient: true, ..session.draws(relation.name()) });
            let start = Instant::now();
            match passing_groups(session, &judge, count)? {
                Ok(groups) => {
                    suites.push(Suite { judge, groups });
                    slowest = slowest.max(start.elapsed());
                }
                Err(cause) => notes.push(format!("`{}` is left out: {cause}", relation.name())),
            }
        }
        if suites.is_empty() {
            return Err(refusal(
                "no relation passes on the unchanged code, so there is nothing to score",
                notes.join("\n"),
            ));
        }
        let functions: BTreeSet<usize> =
            suites.iter().flat_map(|it| it.judge.plan.relation.functions.iter().copied()).collect();
        let groups = || suites.iter().flat_map(|it| &it.groups);
        let probes =
            functions.iter().map(|&function| probe(session, function, groups())).collect::<Result<_, _>>()?;
        Ok(Self { suites, probes, functions, patience: LEAST_PATIENCE.max(SLOWDOWN * slowest) })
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
        if is_special { session.special_groups(judge)? } else { judge.plan.sample(count + count / 2 + 10) };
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
