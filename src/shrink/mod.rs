//! Shrinks a failing group to a simple one that fails in the same way.
//!
//! Each pass proposes simpler values, and the first that still fails is taken. Every proposal is
//! moved into the domains and validated again, so no call is ever invalid. The passes that change
//! several values at once matter most: an isosceles fault survives only if both sides move together.

mod confirm;
mod passes;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::time::{Duration, Instant};

pub use confirm::{Confirmed, confirm};

use crate::domain::simplify::{replaced, simplicity};
use crate::engine::{Finding, Flaw, Judge, Session, Status};
use crate::groups::{Allowance, Group};
use crate::lang::{Value, arith, ast::BinaryOp};
use crate::sorting::Sorting;
use crate::target::{Halt, Lab};
use passes::{
    Proposals, change_equal_values, cut_at_ends, cut_together, move_pairs, rename_letters, rescale, shift,
    shorten_sequences, swap,
};

/// Only a slow target or a huge input takes this long.
pub const SHRINKING_TIME: Duration = Duration::from_secs(15);
const MOST_GROUPS: usize = 10_000;
const MOST_COMBINATIONS: usize = 700;

/// Whether a simpler group that has the same flaw also fails for the same cause.
pub type Keeps<'a> = &'a dyn Fn(&mut Group) -> bool;

struct Shrinker<'a> {
    judge: &'a Judge<'a>,
    lab: &'a mut Lab,
    best: Finding,
    keeps: Keeps<'a>,
    tried: HashSet<u64>,
    groups: usize,
    allowance: Allowance,
}

/// Shrinking may take `time`, but no more than half of what the run has left.
pub fn shrink_and_confirm(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    found: Finding,
    time: Duration,
) -> Result<Confirmed, Halt> {
    shrink_keeping(session, judge, found, time, &|_| true)
}

pub fn shrink_keeping(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    found: Finding,
    time: Duration,
    keeps: Keeps<'_>,
) -> Result<Confirmed, Halt> {
    let time = time.min(session.cancel().time_left() / 2);
    let (shrunk, is_cut_short) = if found.flaw == Flaw::Flaky || found.flaw.is_effect() {
        (found.clone(), false)
    } else {
        session.within(time, |session| shrink(judge, &mut session.labs()[0], found.clone(), keeps))?
    };
    let lab = &mut session.labs()[0];
    let has_moved = shrunk.group.vars != found.group.vars;
    match confirm(&judge.plan, lab, shrunk)? {
        // Shrinking may have strayed to a failure that needs the old worker's state.
        confirmed if confirmed.status() == Status::Flaky && has_moved => confirm(&judge.plan, lab, found),
        confirmed => Ok(Confirmed { is_cut_short: is_cut_short || confirmed.is_cut_short, ..confirmed }),
    }
}

/// The simplest failure found, and whether the lab was cancelled before the end.
fn shrink(
    judge: &Judge<'_>,
    lab: &mut Lab,
    finding: Finding,
    keeps: Keeps<'_>,
) -> Result<(Finding, bool), Halt> {
    let mut shrinker = Shrinker {
        judge,
        lab,
        best: finding,
        keeps,
        tried: HashSet::new(),
        groups: 0,
        allowance: judge.plan.allowance(1.0),
    };
    match shrinker.run() {
        Ok(()) => Ok((shrinker.best, false)),
        Err(Halt::Cancelled) => Ok((shrinker.best, true)),
        Err(halt) => Err(halt),
    }
}

impl Shrinker<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        self.take_first(self.small_combinations())?;
        loop {
            let before = self.best.group.vars.clone();
            for pass in [cut_together, cut_at_ends, rescale, change_equal_values, rename_letters] {
                self.exhaust(pass)?;
            }
            for at in 0..before.len() {
                while self.simplify_variable(at)? {}
            }
            for pass in [shift, move_pairs, swap, shorten_sequences] {
                self.exhaust(pass)?;
            }
            if self.best.group.vars == before {
                return Ok(());
            }
        }
    }

    fn exhaust(&mut self, pass: for<'v> fn(&'v [Value]) -> Proposals<'v>) -> Result<(), Halt> {
        while self.take_first(pass(&self.best.group.vars.clone()))? {}
        Ok(())
    }

    fn simplify_variable(&mut self, at: usize) -> Result<bool, Halt> {
        let vars = self.best.group.vars.clone();
        let Ok(domain) = self.judge.plan.relation.variables[at].domain.build(&vars[..at]) else {
            return Ok(false);
        };
        self.take_first(Box::new(domain.simpler(&vars[at]).map(|value| replaced(&vars, at, value))))
    }

    /// Every combination of the few simplest numbers, the other values staying as they are.
    fn small_combinations(&self) -> Proposals<'static> {
        let vars = &self.best.group.vars;
        let numeric: Vec<usize> = (0..vars.len()).filter(|&at| vars[at].is_number()).collect();
        let each =
            (1..=7).rfind(|each: &usize| each.saturating_pow(numeric.len() as u32) <= MOST_COMBINATIONS);
        let mut combinations = vec![vars.clone()];
        for at in numeric {
            let Ok(domain) = self.judge.plan.relation.variables[at].domain.build(&vars[..at]) else {
                continue;
            };
            let near = |offset| arith::binary(BinaryOp::Add, &domain.simplest(), &Value::Int(offset)).ok();
            let offsets = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5].into_iter();
            let small: Vec<Value> =
                offsets.filter_map(near).filter(|it| domain.contains(it)).take(each.unwrap_or(1)).collect();
            combinations = combinations
                .iter()
                .flat_map(|it| small.iter().map(|n| replaced(it, at, n.clone())))
                .collect();
        }
        let largest =
            |vars: &[Value]| vars.iter().filter_map(Value::as_f64).fold(0.0, |size, x| x.abs().max(size));
        combinations.order_by(|a, b| largest(a).total_cmp(&largest(b)).then_with(|| simplicity(a, b)));
        Box::new(combinations.into_iter())
    }

    fn is_spent(&self) -> bool {
        // A hang is not begun unless the allowance can pay for it.
        self.groups >= MOST_GROUPS || !self.allowance.affords(self.best.flaw.fatal_kind())
    }

    /// Takes the first proposal that is simpler and fails in the same way.
    fn take_first(&mut self, mut proposals: Proposals<'_>) -> Result<bool, Halt> {
        let (relation, functions) = (self.judge.plan.relation, self.judge.plan.functions);
        let fingerprint =
            |vars: &[Value]| std::hash::BuildHasher::hash_one(&fnv::FnvBuildHasher::default(), vars);
        let (mut groups, mut size) = (Vec::<Group>::new(), 1);
        while !self.is_spent() {
            while groups.len() < size
                && let Some(proposal) = proposals.next()
            {
                if self.lab.cancel.is_requested() {
                    return Err(Halt::Cancelled);
                }
                let is_new = |vars: &Vec<Value>| {
                    !self.tried.contains(&fingerprint(vars)) && groups.iter().all(|it| it.vars != *vars)
                };
                let simpler = relation
                    .fit(proposal)
                    .filter(|vars| is_new(vars) && simplicity(vars, &self.best.group.vars).is_lt());
                groups.extend(
                    simpler
                        .map(Group::new)
                        .and_then(|mut it| it.screen(relation, functions).is_none().then_some(it)),
                );
            }
            if groups.is_empty() {
                break;
            }
            let start = Instant::now();
            let verdicts = self.judge.judge(self.lab, &mut groups, |flaw| *flaw == self.best.flaw)?;
            for (verdict, mut group) in verdicts.iter().zip(groups.drain(..verdicts.len())) {
                self.groups += 1;
                self.tried.insert(fingerprint(&group.vars));
                let fatal = verdict.flaw().and_then(|flaw| flaw.fatal_kind());
                fatal.into_iter().for_each(|kind| self.allowance.charge(kind));
                if verdict.flaw() == Some(&self.best.flaw) && (self.keeps)(&mut group) {
                    self.best.group = group;
                    return Ok(true);
                }
                if self.is_spent() {
                    break;
                }
            }
            size = if start.elapsed() < Duration::from_millis(20) { (size * 4).min(64) } else { 1 };
        }
        Ok(false)
    }
}
