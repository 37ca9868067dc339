//! The attempt at refutation that every reported relation has survived.

use indexmap::IndexSet;

use super::bench::Bench;
use super::candidate::{Candidate, Nature};
use super::rule::{Rule, Tier};
use super::weigh::{Evidence, Failure, Ruling, Trial};
use crate::domain::simplify::replaced;
use crate::engine::{Budget, Finding, Flaw, Judge, Label, Progress};
use crate::lang::Value;
use crate::target::Halt;

/// For numbers, and for values that take several times as long to draw, send and compare.
const GROUPS: u64 = 2000;
const STRUCTURED_GROUPS: u64 = 500;
/// How many times as many are tried on domains that a person wrote, and when the user gives a time.
const WITH_DECLARED_INPUTS: u64 = 6;
const WITH_TIME_GIVEN: u64 = 16;
const WIDE_TOLERANCE: f64 = 1e-6;

/// The judge's ruling, and a group that failed, which may be only a call without a result. A relation that misses
/// only in its last digits gets a tolerance, and another try.
pub fn refute(
    bench: &mut Bench<'_, '_>,
    candidate: &mut Candidate,
) -> Result<(Ruling, Option<Finding>), Halt> {
    loop {
        let Some(relation) = bench.compile(&candidate.tree) else {
            return Ok((bench.weigh(candidate, Evidence::Trial(Trial::default())), None));
        };
        bench.refutations += 1;
        let judge = bench.judge(&relation, &format!("refutation {}", bench.refutations));
        let (trial, mut failure) = attempt(bench, &judge, candidate)?;
        let ruling = bench.weigh(candidate, Evidence::Trial(trial));
        let Some(Finding { flaw, group }) = failure.as_mut().filter(|_| ruling == Ruling::Fails) else {
            return Ok((ruling, failure));
        };
        // The two sides of an operator's symmetry make the same steps, so a gap between them is no noise.
        let is_symmetry = candidate.tier == Tier::Symmetry && candidate.derivation().is_some();
        let noise = candidate.noise.filter(|_| !is_symmetry && candidate.tier <= Tier::Identity);
        let (loosened, tolerance) = (candidate.tree.holds.loosened(), &mut candidate.tree.tolerance);
        match noise {
            _ if *flaw == Flaw::Inexact && loosened != candidate.tree.holds => {
                candidate.tree.holds = loosened
            }
            Some(noise) if tolerance.relative < WIDE_TOLERANCE && judge.plan.is_near_miss(group) => {
                (tolerance.relative, tolerance.absolute) = (WIDE_TOLERANCE, tolerance.absolute.max(noise));
            }
            _ => return Ok((ruling, failure)),
        }
    }
}

fn attempt(
    bench: &mut Bench<'_, '_>,
    judge: &Judge<'_>,
    candidate: &Candidate,
) -> Result<(Trial, Option<Finding>), Halt> {
    let model = judge.plan.sample(1).pop().map(|group| group.vars).unwrap_or_default();
    let mut points = corners(judge, &model);
    points.truncate((bench.affordable() / 72).max(2));
    if candidate.rule() == Some(Rule::Equal) && !model.is_empty() {
        let (params, variables) = (bench.function.params(), &judge.plan.relation.variables);
        for row in bench.steps()? {
            let from_row = |name: &str| params.iter().position(|param| param.name == name).map(|at| &row[at]);
            points.push(
                variables
                    .iter()
                    .zip(&model)
                    .map(|(var, own)| from_row(&var.name).unwrap_or(own).clone())
                    .collect(),
            );
        }
    }
    if let Some((group, _)) =
        bench.session.label_points(judge, points)?.into_iter().find(|(_, label)| *label == Label::Violation)
    {
        return Ok((
            Trial { failure: Some(Failure::Violation), ..Trial::default() },
            Some(Finding { flaw: Flaw::Violated, group }),
        ));
    }
    // A broken symmetry is the likeliest bug, and a guard the likeliest to be a little off.
    let is_likely = candidate.nature == Nature::Structural
        || candidate.tier == Tier::Guarded
        || candidate.intent.is_some();
    let are_numbers = bench.reach.calls.first().is_some_and(|(row, outcome)| {
        row.iter()
            .chain(outcome.value())
            .all(|value| matches!(value, Value::Int(_) | Value::Float(_) | Value::Bool(_)))
    });
    let groups = if are_numbers { GROUPS } else { STRUCTURED_GROUPS }
        * if is_likely { 2 } else { 1 }
        * if bench.inputs.are_guessed() { 1 } else { WITH_DECLARED_INPUTS }
        * if bench.options.time.is_some() { WITH_TIME_GIVEN } else { 1 };
    let budget = Budget {
        groups: groups.min(bench.session.calls_left() / 24).max(4),
        time: Some(bench.schedule.time_left() / 10),
    };
    let tally = bench.session.search(judge, budget, None, &Progress::default())?;
    let kind = |failure: &Finding| {
        if matches!(failure.flaw, Flaw::CallFailed { .. }) { Failure::Call } else { Failure::Violation }
    };
    let trial = Trial {
        groups: tally.groups,
        passes: tally.groups - tally.errors - tally.trivial,
        errors: tally.errors,
        rounded: tally.rounding,
        failure: tally.finding.as_ref().map(kind),
    };
    Ok((trial, tally.finding))
}

/// The valid group `model` with each number at each of its bounds, and with all of them at once.
fn corners(judge: &Judge<'_>, model: &[Value]) -> Vec<Vec<Value>> {
    let (mut points, mut extremes) = (IndexSet::new(), [model.to_vec(), model.to_vec()]);
    for (at, variable) in judge.plan.relation.variables.iter().enumerate().take(model.len()) {
        let Some((lo, hi)) = variable.domain.build(&model[..at]).ok().and_then(|domain| domain.range())
        else {
            continue;
        };
        for (bound, all) in [lo, hi].map(Value::Float).into_iter().zip(&mut extremes) {
            points.insert(replaced(model, at, bound.clone()));
            all[at] = bound;
        }
    }
    points.extend(extremes.into_iter().filter(|_| !model.is_empty()));
    points.into_iter().collect()
}
