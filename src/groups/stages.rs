//! Runs many groups in stages: each goes on until it needs results, and the waiting calls are sent together.

use super::group::Group;
use crate::lang::{FunctionId, Value};
use crate::spec::{Function, Relation};
use crate::target::{Halt, Lab};

/// Runs `step` on each group until it has an answer; `None` means that the group waits for calls.
///
/// A call that kills its worker may have cost a whole `timeout`, so its group is the last to be
/// answered: the caller decides whether the rest are worth running.
pub fn run<T>(
    lab: &mut Lab,
    groups: &mut [Group],
    mut step: impl FnMut(&mut Group) -> Option<T>,
) -> Result<Vec<T>, Halt> {
    let first_step = |group: &mut Group| if group.calls.are_awaited() { None } else { step(group) };
    let mut answers: Vec<Option<T>> = lab.cancel.supervise(|| groups.iter_mut().map(first_step).collect())?;
    let mut waiting: Vec<usize> = (0..groups.len()).filter(|&at| answers[at].is_none()).collect();
    while !waiting.is_empty() {
        if let Some(last) = send(lab, groups, &waiting)? {
            answers.truncate(last + 1);
            waiting.retain(|&at| at <= last);
        }
        lab.cancel.supervise(|| {
            waiting.retain(|&at| {
                answers[at] = step(&mut groups[at]);
                answers[at].is_none()
            })
        })?;
    }
    Ok(answers.into_iter().flatten().collect())
}

/// Makes the calls that the `waiting` groups need. Returns the group of a fatal call, if there is one.
fn send(lab: &mut Lab, groups: &mut [Group], waiting: &[usize]) -> Result<Option<usize>, Halt> {
    let mut by_function: Vec<Vec<(usize, usize)>> = Vec::new();
    for &group in waiting {
        for (at, record) in
            groups[group].calls.records.iter().enumerate().filter(|(_, it)| it.outcome.is_none())
        {
            // Each function's calls come first, and then the operations on its objects.
            let batch = 2 * record.function.place() + usize::from(!record.is_call());
            if by_function.len() <= batch {
                by_function.resize_with(batch + 1, Vec::new);
            }
            by_function[batch].push((group, at));
        }
    }
    for (batch, places) in by_function.iter().enumerate().filter(|(_, places)| !places.is_empty()) {
        let rows: Vec<&[Value]> =
            places.iter().map(|&(group, at)| &groups[group].calls.records[at].args[..]).collect();
        let outcomes = lab.call(FunctionId::at(batch / 2), &rows)?;
        let fatal = outcomes.last().is_some_and(|last| last.is_fatal()).then(|| places[outcomes.len() - 1].0);
        for (&(group, at), outcome) in places.iter().zip(outcomes) {
            groups[group].calls.records[at].outcome = Some(outcome);
        }
        if fatal.is_some() {
            return Ok(fatal);
        }
    }
    Ok(None)
}

/// As [`run`] from the start of each group; but with a stateful function, one group at a time, each after a reset.
pub fn run_afresh<T>(
    lab: &mut Lab,
    (relation, functions): (&Relation, &[Function]),
    groups: &mut [Group],
    mut step: impl FnMut(&mut Group) -> Option<T>,
) -> Result<Vec<T>, Halt> {
    if !relation.functions.iter().any(|&function| functions[function].is_stateful()) {
        return run(lab, groups, step);
    }
    let mut answers = Vec::new();
    for group in groups {
        if step(group).is_none() {
            // A failed reset is the outcome of the call that it was to prepare.
            group.calls.records[0].outcome = lab.reset(&relation.functions)?;
        }
        answers.extend(run(lab, std::slice::from_mut(group), &mut step)?);
        if group.calls.records.iter().flat_map(|record| &record.outcome).any(|outcome| outcome.is_fatal()) {
            break;
        }
    }
    Ok(answers)
}
