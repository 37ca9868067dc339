//! Surveys a relation that holds in part: how often it fails, and on which inputs.

use std::collections::HashSet;

use super::bench::Bench;
use super::candidate::Candidate;
use super::control::control_failures;
use super::weigh::policy::LEAST_GROUPS;
use super::weigh::{Survey, Surveys};
use crate::domain::Domain;
use crate::engine::{Finding, Flaw, Label};
use crate::groups::{CallRecord, Draws, Group};
use crate::lang::Value;
use crate::sorting::Sorting;
use crate::spec::Relation;
use crate::target::Halt;

const SURVEYED: usize = 400;

/// `failures` has those seen already. It gets those of the surveys before them, and ordinary inputs first.
pub fn survey(
    bench: &mut Bench<'_, '_>,
    (candidate, relation): (&Candidate, &Relation),
    most_failing: f64,
    failures: &mut Vec<Finding>,
) -> Result<Surveys, Halt> {
    let (mut surveys, mut known) = (Surveys::default(), std::mem::take(failures));
    for (plain, survey) in [(false, &mut surveys.mixed), (true, &mut surveys.plain)] {
        let judge = bench.session.judge(relation, Draws { plain, ..bench.session.draws("suspects") });
        let mut groups = bench.survey(&judge, SURVEYED.min(bench.affordable() / 40))?;
        groups.retain(|(_, label)| matches!(label, Label::Pass | Label::Violation));
        if groups.len() < LEAST_GROUPS {
            break;
        }
        // Two calls with no result agree whatever was changed, which would drown both the failures and the control.
        if groups.iter().filter(|(group, _)| has_result(group)).count() >= LEAST_GROUPS {
            groups.retain(|(group, _)| has_result(group));
        }
        // A guessed option under which it never holds asks for another behaviour, and says nothing against it.
        if bench.inputs.are_guessed() {
            let passing = groups.iter().filter(|(_, label)| *label == Label::Pass);
            let passing: HashSet<Vec<Value>> =
                passing.map(|(group, _)| options_in(group, relation)).collect();
            groups.retain(|(group, _)| passing.contains(&options_in(group, relation)));
            if groups.is_empty() {
                break;
            }
            known.retain(|failure| passing.contains(&options_in(&failure.group, relation)));
        }
        let with_label =
            |wanted| groups.iter().filter(move |(_, label)| *label == wanted).map(|(group, _)| group);
        failures.extend(
            with_label(Label::Violation).map(|group| Finding { flaw: Flaw::Violated, group: group.clone() }),
        );
        let failing = with_label(Label::Violation).count() as f64 / groups.len() as f64;
        let is_flat = 2 * with_label(Label::Pass).filter(|group| is_on_plateau(group)).count()
            > with_label(Label::Pass).count();
        let control = match candidate.chance {
            None if failing <= most_failing => {
                control_failures(bench, &judge, &Vec::from_iter(groups.iter().map(|(group, _)| group)))?
            }
            chance => chance.unwrap_or_default(),
        };
        *survey = Some(Survey { failing, control, is_flat });
        if failing > most_failing {
            break;
        }
    }
    failures.append(&mut known);
    let gap = |failure: &Finding| {
        let [left, right] =
            failure.group.clone().trace(relation, &bench.spec.functions).comparisons.pop()?.values;
        left.as_i64()?.checked_sub(right.as_i64()?)?.checked_abs()
    };
    surveys.widest_gap = failures.iter().try_fold(0, |widest, failure| Some(gap(failure)?.max(widest)));
    if bench.inputs.are_guessed() {
        let is_ordinary = |failure: &Finding| bench.is_ordinary_group(&failure.group);
        failures.order_by_key(|failure| !is_ordinary(failure));
        surveys.has_ordinary_failure = failures.first().is_some_and(is_ordinary);
    }
    Ok(Surveys { failures: failures.len(), ..surveys })
}

fn has_result(group: &Group) -> bool {
    let is_result = |record: &CallRecord| {
        record.is_written() && record.value().is_some_and(|value| *value != Value::None)
    };
    group.calls.records.iter().any(is_result)
}

/// The values of the group's enumerations.
fn options_in(group: &Group, relation: &Relation) -> Vec<Value> {
    let all = relation.variables.iter().zip(&group.vars);
    all.filter(|(variable, _)| variable.domain.fixed().is_some_and(Domain::is_enumeration))
        .map(|(_, value)| value.clone())
        .collect()
}

/// Whether the first of three or more calls to one function has the result of another.
fn is_on_plateau(group: &Group) -> bool {
    let [first, others @ ..] = &group.calls.records[..] else { return false };
    others.len() >= 2
        && others.iter().all(|other| other.function == first.function)
        && others.iter().any(|other| other.outcome == first.outcome)
}
