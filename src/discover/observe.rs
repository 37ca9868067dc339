//! Gathers the evidence on a relation that holds in part: how often it fails, and how often it would by chance.
//!
//! Chance is measured with a control: the same group, but with a follow-up that is changed by about
//! as much in an arbitrary way. On a step function any small change leaves the output equal, so the
//! control passes as often as the relation does, and nothing is reported.

use std::collections::HashSet;

use super::bench::Bench;
use super::candidate::{Candidate, Tier};
use super::profile::FEW_FUNCTIONS;
use super::slots::call;
use super::weigh::{Evidence, Survey, allowance};
use crate::domain::Dice;
use crate::engine::{Finding, Flaw, Judge, Label};
use crate::groups::{CallRecord, Draws, Evaluation, Group};
use crate::lang::Value;
use crate::spec::Relation;
use crate::target::Halt;

const SURVEYED: usize = 400;
/// With fewer groups that say anything, a share means little.
const LEAST_GROUPS: usize = 16;
/// No operator scales by more than 5, so rounding a result moves the other side by less.
const MOST_ROUNDED: i64 = 4;

pub struct Observation {
    pub evidence: Evidence,
    /// Those with ordinary inputs first.
    pub failures: Vec<Finding>,
}

/// `known` is a failure that has been seen already.
pub fn observe(
    bench: &mut Bench<'_, '_>,
    candidate: &Candidate,
    relation: &Relation,
    mut known: Option<Finding>,
) -> Result<Observation, Halt> {
    let Candidate { nature, is_piecewise, .. } = *candidate;
    let mut evidence = Evidence {
        nature,
        sign: candidate.sign.clone(),
        is_piecewise,
        has_guessed_inputs: bench.has_guessed_inputs,
        is_one_of_many: bench.spec.functions.len() > FEW_FUNCTIONS,
        has_operator: !candidate.slots.is_empty() && candidate.tier != Tier::Identity,
        ..Evidence::default()
    };
    let (mut failures, most) = (Vec::new(), allowance(nature).map_or(-1.0, |(most, _)| most));
    for plain in [false, true] {
        let judge = bench.session.judge(relation, Draws { plain, ..bench.session.draws("suspects") });
        let count = SURVEYED.min(bench.affordable() / 40);
        let mut groups = bench.session.survey(&judge, count, bench.deadline)?;
        groups.retain(|(_, label)| matches!(label, Label::Pass | Label::Violation));
        if groups.len() < LEAST_GROUPS {
            break;
        }
        // Two calls with no result agree whatever was changed, which would drown both the failures and the control.
        let has_result = |(group, _): &(Group, Label)| {
            group
                .calls
                .records
                .iter()
                .any(|it| it.is_written() && it.value().is_some_and(|it| *it != Value::None))
        };
        if groups.iter().filter(|it| has_result(it)).count() >= LEAST_GROUPS {
            groups.retain(has_result);
        }
        // An option under which it never holds asks for another behaviour, and says nothing against it.
        let options = |group: &Group| {
            let is_option = |(variable, _): &(&crate::spec::Variable, &Value)| {
                variable.domain.fixed().is_some_and(|it| it.range().is_none() && !it.options().is_empty())
            };
            relation
                .variables
                .iter()
                .zip(&group.vars)
                .filter(is_option)
                .map(|(_, value)| value.clone())
                .collect::<Vec<_>>()
        };
        let passing: HashSet<_> = groups
            .iter()
            .filter(|(_, label)| *label == Label::Pass)
            .map(|(group, _)| options(group))
            .collect();
        groups.retain(|(group, _)| !bench.has_guessed_inputs || passing.contains(&options(group)));
        if groups.is_empty() {
            break;
        }
        known = known.filter(|it| !bench.has_guessed_inputs || passing.contains(&options(&it.group)));
        let failed = || groups.iter().filter(|(_, label)| *label == Label::Violation);
        failures.extend(failed().map(|(group, _)| Finding { flaw: Flaw::Violated, group: group.clone() }));
        let failing = failed().count() as f64 / groups.len() as f64;
        let flat =
            groups.iter().filter(|(group, label)| *label == Label::Pass && is_on_plateau(group)).count();
        let judged: Vec<&Group> = groups.iter().map(|(group, _)| group).collect();
        let control = match candidate.chance {
            None if failing <= most => control_failures(bench, &judge, &judged)?,
            chance => chance.unwrap_or_default(),
        };
        let survey = Some(Survey { failing, control, is_flat: 2 * flat > groups.len() - failed().count() });
        *(if plain { &mut evidence.plain } else { &mut evidence.mixed }) = survey;
        if failing > most {
            break;
        }
    }
    failures.extend(known);
    evidence.is_rounded = failures.iter().all(|finding| {
        let sides = finding.group.clone().trace(relation, &bench.spec.functions).comparisons.pop();
        sides
            .and_then(|it| it.values[0].as_i64()?.checked_sub(it.values[1].as_i64()?))
            .is_some_and(|gap| gap.abs() <= MOST_ROUNDED)
    });
    if bench.has_guessed_inputs {
        // Which of equal items comes first is seldom promised.
        let has_ties = |group: &Group| {
            candidate.sign.is_none()
                && group.vars.iter().any(|it| {
                    it.as_list()
                        .is_some_and(|items| Value::set(items.iter().cloned()).length() < Some(items.len()))
                })
        };
        // A division by zero has no sign to keep.
        let is_singular = |group: &Group| {
            let mut results = group.calls.records.iter().filter_map(|it| it.value()?.as_f64());
            results.any(|result| !result.is_finite())
        };
        let is_ordinary = |Finding { group, .. }: &Finding| {
            bench.is_ordinary_group(group) && !has_ties(group) && !is_singular(group)
        };
        failures.sort_by_cached_key(|finding| !is_ordinary(finding));
        evidence.has_ordinary_failure = failures.first().is_some_and(is_ordinary);
    }
    Ok(Observation { evidence, failures })
}

/// Whether the first of three or more calls to one function has the result of another.
fn is_on_plateau(group: &Group) -> bool {
    let [first, others @ ..] = &group.calls.records[..] else { return false };
    others.len() >= 2
        && others.iter().all(|it| it.function == first.function)
        && others.iter().any(|it| it.outcome == first.outcome)
}

/// The share of `groups` that fail once the follow-up's result is that of a control.
fn control_failures(bench: &mut Bench<'_, '_>, judge: &Judge<'_>, groups: &[&Group]) -> Result<f64, Halt> {
    let (relation, mut dice) = (judge.plan.relation, Dice::new(bench.session.seed, 0));
    let lead = |group: &Group| group.calls.records.iter().position(CallRecord::is_lead);
    let (mut controlled, mut calls) = (Vec::new(), Vec::new());
    for (at, &group) in groups.iter().enumerate() {
        let donor = groups[(at + 1) % groups.len()];
        let Some((own, theirs)) = lead(group).zip(lead(donor)) else { continue };
        let (follow_up, donor) = (&group.calls.records[own], &donor.calls.records[theirs]);
        let source = group.calls.records.get(1).filter(|it| own == 0 && it.function == follow_up.function);
        let mut copy = group.clone();
        copy.calls.records[own].outcome.clone_from(&donor.outcome);
        calls.push(source.map(|source| {
            let triples = follow_up.args.iter().zip(&source.args).zip(&donor.args);
            Group::new(triples.map(|((new, old), other)| control(new, old, other, &mut dice)).collect())
        }));
        controlled.push(copy);
    }
    let failure_rate = |groups: &mut [Group]| {
        let evaluations: Vec<_> =
            groups.iter_mut().filter_map(|group| group.evaluate(relation, judge.plan.functions)).collect();
        let failed = evaluations.iter().filter(|it| matches!(it, Evaluation::False)).count();
        let passed = evaluations.iter().filter(|it| matches!(it, Evaluation::True { .. })).count();
        failed as f64 / (failed + passed).max(LEAST_GROUPS / 2) as f64
    };
    // If most inputs have one output, another group's result passes as well.
    let with_any_result = failure_rate(&mut controlled);
    if let Some(probe) = bench.probe(&[&call(bench.function, &[])], &[], None) {
        let mut made: Vec<Group> = calls.iter().flatten().cloned().collect();
        let plain = bench.session.judge(&probe, bench.session.draws("sources"));
        bench.session.evaluate(&plain, &mut made)?;
        for (group, made) in
            controlled.iter_mut().zip(&calls).filter(|(_, call)| call.is_some()).map(|it| it.0).zip(made)
        {
            let is_new =
                |record: &&CallRecord| group.calls.records.iter().all(|known| known.args != record.args);
            group.calls.records[0].outcome =
                made.calls.records.first().filter(is_new).and_then(|it| it.outcome.clone());
        }
    }
    Ok(failure_rate(&mut controlled).min(with_any_result))
}

/// A value that differs from `old` where `new` does, and by about as much. `other` lends it parts.
fn control(new: &Value, old: &Value, other: &Value, dice: &mut Dice) -> Value {
    let parts = |value: &Value| value.items().map(|items| items.into_owned()).unwrap_or_default();
    match (new, new.as_f64().zip(old.as_f64())) {
        _ if new == old => new.clone(),
        (Value::Bool(_), _) => other.clone(),
        (_, Some((x, from))) => {
            let moved = from + (x - from) * *dice.pick(&[0.43, 0.71, 1.37, -0.83]).unwrap_or(&1.0);
            let whole = if [x, from].contains(&moved.round()) { 2.0 * x - from } else { moved.round() };
            Value::Float(if new.is_float() { moved } else { whole })
        }
        (Value::Text(_), _) if new.length() == Some(1) => parts(other).pop().unwrap_or_else(|| new.clone()),
        (Value::List(_) | Value::Text(_), _) if new.length() == old.length() && !parts(other).is_empty() => {
            let (theirs, pairs) = (parts(other), parts(new).into_iter().zip(parts(old)).enumerate());
            let items = pairs.map(|(at, (new, old))| control(&new, &old, &theirs[at % theirs.len()], dice));
            if new.as_text().is_some() {
                items.map(|it| it.to_python_str()).collect::<String>().into()
            } else {
                Value::list(items)
            }
        }
        (Value::Record(fields), _) => Value::record(fields.iter().map(|(key, new)| {
            let field = |of: &Value| {
                if let Value::Record(fields) = of {
                    fields.get(key).cloned().unwrap_or_default()
                } else {
                    Value::None
                }
            };
            (key.0.clone(), control(new, &field(old), &field(other), dice))
        })),
        _ => other.clone(),
    }
}
