//! Shrinks a failing group to a simple one that fails in the same way.
//!
//! Each pass proposes simpler values, and the first that still fails is taken. Every proposal is
//! moved into the domains and validated again, so no call is ever invalid. The passes that change
//! several values at once matter most: an isosceles fault survives only if both sides move together.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::group::Group;
use super::judge::{Finding, Judge};
use super::ledger::death_cost;
use crate::domain::round_to;
use crate::domain::simplify::{
    Candidates, cuts, replaced, simpler_letters, simpler_numbers, simplicity, without,
};
use crate::lang::{Value, arith, ast::BinaryOp};
use crate::target::{Halt, Lab};

const MOST_GROUPS: usize = 10_000;
const MOST_COMBINATIONS: usize = 700;

type Proposals<'a> = Candidates<'a, Vec<Value>>;

struct Shrinker<'a> {
    judge: &'a Judge<'a>,
    lab: &'a mut Lab,
    best: Finding,
    tried: HashSet<u64>,
    groups: usize,
    death_cost: f64,
}

/// The simplest failure found, and whether the lab was cancelled before the end.
pub fn shrink(judge: &Judge<'_>, lab: &mut Lab, finding: Finding) -> Result<(Finding, bool), Halt> {
    let mut shrinker =
        Shrinker { judge, lab, best: finding, tried: HashSet::new(), groups: 0, death_cost: 0.0 };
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
            for pass in [cut_together, rescale, change_equal_values, rename_letters] {
                self.exhaust(pass)?;
            }
            for at in 0..before.len() {
                while self.simplify_variable(at)? {}
            }
            for pass in [shift, move_pairs, swap] {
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
        combinations.sort_by(|a, b| largest(a).total_cmp(&largest(b)).then_with(|| simplicity(a, b)));
        Box::new(combinations.into_iter())
    }

    fn is_spent(&self) -> bool {
        // A hang is not begun unless the allowance can pay for it.
        let next_cost =
            self.best.flaw.fatal_kind().map_or(0.0, |kind| death_cost(kind, self.judge.hang_cost()));
        self.groups >= MOST_GROUPS || self.death_cost + next_cost > 1.0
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
            for (verdict, group) in verdicts.iter().zip(groups.drain(..verdicts.len())) {
                self.groups += 1;
                self.tried.insert(fingerprint(&group.vars));
                let fatal = verdict.flaw().and_then(|flaw| flaw.fatal_kind());
                self.death_cost += fatal.map_or(0.0, |kind| death_cost(kind, self.judge.hang_cost()));
                if verdict.flaw() == Some(&self.best.flaw) {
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

fn numbers(vars: &[Value]) -> Vec<(usize, &Value)> {
    Value::leaves(vars).into_iter().enumerate().filter(|(_, leaf)| leaf.is_number()).collect()
}

/// Cuts the same places out of all lists of one length, such as values and their weights.
fn cut_together(vars: &[Value]) -> Proposals<'_> {
    let length =
        |value: &Value| value.as_list().map(<[Value]>::len).or(value.as_text().map(|it| it.chars().count()));
    let mut lengths: Vec<usize> = vars.iter().filter_map(length).collect();
    lengths.sort_unstable();
    lengths.dedup();
    Box::new(lengths.into_iter().flat_map(move |common| {
        cuts(common, 0).flat_map(move |cut| {
            let shorten = |value: &Value, counts: bool| match (value.as_list(), value) {
                (Some(items), _) if items.len() == common => Value::list(without(items, cut.clone())),
                (_, Value::Text(text)) if length(value) == Some(common) => {
                    without(&text.chars().collect::<Vec<_>>(), cut.clone())
                        .into_iter()
                        .collect::<String>()
                        .into()
                }
                // A number may be the length itself, or an index past the cut.
                (_, Value::Int(n)) if counts && (cut.end as i64..=common as i64).contains(n) => {
                    Value::Int(n - cut.len() as i64)
                }
                _ => value.clone(),
            };
            [false, true].map(|counts| vars.iter().map(|value| shorten(value, counts)).collect())
        })
    }))
}

/// Scales and rounds all numbers alike, which keeps their order and their ties.
fn rescale(vars: &[Value]) -> Proposals<'_> {
    let size =
        numbers(vars).iter().filter_map(|(_, leaf)| leaf.as_f64()).fold(0.0, |size, x| x.abs().max(size));
    let factors =
        [1.0, 2.0, 3.0, 5.0, 10.0, 100.0].map(|to| to / size).into_iter().chain([0.1, 0.5, 1.0, 10.0]);
    Box::new((0..3).flat_map(move |places| {
        factors.clone().filter(|factor| factor.is_finite()).map(move |factor| {
            Value::with_leaves(vars, |_, leaf| {
                let x = leaf.as_f64().filter(|_| leaf.is_number())? * factor;
                Some(Value::Float(round_to(x, if leaf.is_float() { places } else { 0 })))
            })
        })
    }))
}

/// Changes all copies of a number or a text at once.
fn change_equal_values(vars: &[Value]) -> Proposals<'_> {
    let mut counts = indexmap::IndexMap::<&Value, usize>::new();
    Value::leaves(vars).into_iter().for_each(|leaf| *counts.entry(leaf).or_default() += 1);
    Box::new(counts.into_iter().filter(|(leaf, count)| *count > 1 && leaf.is_number()).flat_map(
        move |(old, _)| {
            let simpler = simpler_numbers(old, &Value::Int(0)).into_iter();
            simpler.map(move |new| Value::with_leaves(vars, |_, leaf| (leaf == old).then(|| new.clone())))
        },
    ))
}

/// Exchanges two letters everywhere, which keeps the pattern of repeats.
fn rename_letters(vars: &[Value]) -> Proposals<'_> {
    let letters: indexmap::IndexSet<char> =
        Value::leaves(vars).into_iter().filter_map(Value::as_text).flat_map(str::chars).collect();
    Box::new(letters.into_iter().flat_map(move |old| {
        simpler_letters(old, None).into_iter().map(move |new| {
            let rename = |c| {
                if c == old {
                    new
                } else if c == new {
                    old
                } else {
                    c
                }
            };
            Value::with_leaves(vars, |_, leaf| {
                Some(leaf.as_text()?.chars().map(rename).collect::<String>().into())
            })
        })
    }))
}

/// For each simpler value of `lead`, the step that gets there.
fn steps(lead: &Value) -> impl Iterator<Item = Value> + '_ {
    simpler_numbers(lead, &Value::Int(0))
        .into_iter()
        .filter_map(move |new| arith::binary(BinaryOp::Sub, &new, lead).ok())
}

/// Moves all numbers by the same amount, which keeps their differences.
fn shift(vars: &[Value]) -> Proposals<'_> {
    let all = numbers(vars);
    let lead = all.first().filter(|_| all.len() > 1).map(|(_, leaf)| *leaf);
    Box::new(lead.into_iter().flat_map(steps).map(move |step| {
        Value::with_leaves(vars, |_, leaf| {
            arith::binary(BinaryOp::Add, leaf, &step).ok().filter(|_| leaf.is_number())
        })
    }))
}

/// Moves two numbers together, keeping their difference or their sum.
fn move_pairs(vars: &[Value]) -> Proposals<'_> {
    let all = numbers(vars);
    let pairs: Vec<_> = (0..all.len().min(6))
        .flat_map(|a| (a + 1..all.len().min(6)).map(move |b| (a, b)))
        .map(|(a, b)| (all[a], all[b]))
        .collect();
    Box::new(pairs.into_iter().flat_map(move |((first, lead), (second, _))| {
        steps(lead).flat_map(move |step| {
            [BinaryOp::Add, BinaryOp::Sub].map(|follow| {
                Value::with_leaves(vars, |place, leaf| {
                    let op = [(first, BinaryOp::Add), (second, follow)]
                        .into_iter()
                        .find(|(at, _)| *at == place)?
                        .1;
                    arith::binary(op, leaf, &step).ok()
                })
            })
        })
    }))
}

/// Exchanges two variables, or two neighbouring leaves.
fn swap(vars: &[Value]) -> Proposals<'_> {
    let whole = (0..vars.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let leaves = Value::leaves(vars);
    let neighbours = (1..leaves.len().min(64)).map(move |at| {
        Value::with_leaves(vars, |place, _| {
            (place + 1 == at || place == at).then(|| leaves[2 * at - 1 - place].clone())
        })
    });
    Box::new(
        whole
            .map(|(a, b)| replaced(&replaced(vars, a, vars[b].clone()), b, vars[a].clone()))
            .chain(neighbours),
    )
}
