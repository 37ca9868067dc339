//! Whether a relation that holds in part is a probable bug, or holds that often by chance.
//!
//! Chance is measured with a control: the same group, but with a follow-up that is changed by about
//! as much in an arbitrary way. On a step function any small change leaves the output equal, so the
//! control passes as often as the relation does, and nothing is reported.

use std::time::Instant;

use super::bench::Bench;
use super::candidate::{Candidate, Nature};
use super::slots::call;
use crate::domain::Dice;
use crate::engine::{Finding, Flaw, Judge, Label};
use crate::groups::{CallRecord, Draws, Evaluation, Group};
use crate::lang::Value;
use crate::spec::Relation;
use crate::target::Halt;

const SURVEYED: usize = 400;
/// With fewer groups that say anything, a share means little.
const LEAST_GROUPS: usize = 16;

pub struct Case {
    /// The share of groups that fail, and one that does.
    pub failing: f64,
    pub finding: Option<Finding>,
}

/// `None` if chance explains how often the relation holds.
pub fn weigh(
    bench: &mut Bench<'_, '_>,
    candidate: &Candidate,
    relation: &Relation,
) -> Result<Option<Case>, Halt> {
    // The most groups that may fail, and how many times as many the control must.
    let (most, margin) = match candidate.nature {
        Nature::Structural => (0.55, 2.0),
        Nature::Spelling => (0.92, 1.0),
        Nature::Contract => (1.0, 0.0),
        Nature::Law if candidate.is_piecewise => return Ok(None),
        Nature::Law => (0.6, 1.6),
        Nature::Tendency => return Ok(None),
    };
    let mut case = None;
    // Special values make relations hold by coincidence, so plain inputs must tell the same story.
    for plain in [false, true].into_iter().filter(|plain| !plain || candidate.nature != Nature::Spelling) {
        let judge = bench.session.judge(relation, Draws { plain, ..bench.session.draws("suspects") });
        let count = SURVEYED.min(bench.affordable() / 40);
        let mut groups = bench.session.survey(&judge, count, Instant::now() + bench.time_left() / 12)?;
        groups.retain(|(_, label)| matches!(label, Label::Pass | Label::Violation));
        if groups.len() < LEAST_GROUPS {
            return Ok(case);
        }
        let failures = || groups.iter().filter(|(_, label)| *label == Label::Violation);
        let failing = failures().count() as f64 / groups.len() as f64;
        // A law that mostly holds as `0 == 0 * y` is that of a function in pieces.
        let flat =
            groups.iter().filter(|(group, label)| *label == Label::Pass && is_on_plateau(group)).count();
        let is_piecewise = candidate.nature == Nature::Law && 2 * flat > groups.len() - failures().count();
        if failing > most || is_piecewise {
            return Ok(None);
        }
        let finding =
            failures().next().map(|(group, _)| Finding { flaw: Flaw::Violated, group: group.clone() });
        let judged: Vec<&Group> = groups.iter().map(|(group, _)| group).collect();
        let control = candidate.chance.map_or_else(|| control_failures(bench, &judge, &judged), Ok)?;
        if control < margin * failing || (control < 0.25 && !plain) {
            return Ok(None);
        }
        case = case.or(Some(Case { failing, finding }));
    }
    Ok(case)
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
        (Value::List(_) | Value::Text(_), _) if new.length() == old.length() && other.truthy() => {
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
