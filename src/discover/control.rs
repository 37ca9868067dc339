//! How often a relation would fail by chance.
//!
//! A control is the same group, but with a follow-up that is changed by about as much in an arbitrary way. On a step
//! function any small change leaves the output equal, so the control passes as often as the relation does.

use super::bench::Bench;
use super::weigh::policy::LEAST_GROUPS;
use crate::domain::Dice;
use crate::engine::Judge;
use crate::groups::{CallRecord, Evaluation, Group};
use crate::lang::{Recipe, Value};
use crate::target::Halt;

/// The share of `groups` that fail once the follow-up's result is that of a control.
pub fn control_failures(
    bench: &mut Bench<'_, '_>,
    judge: &Judge<'_>,
    groups: &[&Group],
) -> Result<f64, Halt> {
    let (relation, mut dice) = (judge.plan.relation, Dice::new(bench.session.seed, 0));
    let lead = |group: &Group| group.calls.records.iter().position(CallRecord::is_lead);
    let (mut controlled, mut calls) = (Vec::new(), Vec::new());
    for (at, &group) in groups.iter().enumerate() {
        let donor = groups[(at + 1) % groups.len()];
        let Some((own, theirs)) = lead(group).zip(lead(donor)) else { continue };
        let (follow_up, donor) = (&group.calls.records[own], &donor.calls.records[theirs]);
        let source =
            group.calls.records.get(1).filter(|source| own == 0 && source.function == follow_up.function);
        // The control is a call of the function itself, and no operation on an object.
        let source = source.filter(|source| {
            source.function == bench.id
                && Recipe::operation(&source.args).is_none()
                && Recipe::operation(&follow_up.args).is_none()
        });
        let donor_args = if donor.args.len() == follow_up.args.len() { &donor.args } else { &follow_up.args };
        let mut copy = group.clone();
        copy.calls.records[own].outcome.clone_from(&donor.outcome);
        calls.push(source.map(|source| {
            let triples = follow_up.args.iter().zip(&source.args).zip(donor_args);
            Group::new(triples.map(|((new, old), other)| control(new, old, other, &mut dice)).collect())
        }));
        controlled.push(copy);
    }
    let failure_rate = |groups: &mut [Group]| {
        let evaluations: Vec<_> =
            groups.iter_mut().filter_map(|group| group.evaluate(relation, judge.plan.functions)).collect();
        let failed = evaluations.iter().filter(|evaluation| matches!(evaluation, Evaluation::False)).count();
        let passed =
            evaluations.iter().filter(|evaluation| matches!(evaluation, Evaluation::True { .. })).count();
        failed as f64 / (failed + passed).max(LEAST_GROUPS / 2) as f64
    };
    // If most inputs have one output, another group's result passes as well.
    let with_any_result = failure_rate(&mut controlled);
    if let Some(source) = bench.source() {
        let mut made: Vec<Group> = calls.iter().flatten().cloned().collect();
        let plain = bench.judge(&source, "sources");
        bench.session.evaluate(&plain, &mut made)?;
        for (group, made) in controlled
            .iter_mut()
            .zip(&calls)
            .filter(|(_, call)| call.is_some())
            .map(|(group, _)| group)
            .zip(made)
        {
            let is_new =
                |record: &&CallRecord| group.calls.records.iter().all(|known| known.args != record.args);
            group.calls.records[0].outcome =
                made.calls.records.first().filter(is_new).and_then(|record| record.outcome.clone());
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
                items.map(|letter| letter.to_python_str()).collect::<String>().into()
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
