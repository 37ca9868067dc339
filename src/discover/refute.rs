//! The attempt at refutation that every reported relation has survived.

use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use crate::domain::simplify::replaced;
use crate::engine::{Budget, Finding, Flaw, Judge, Label, Progress};
use crate::lang::Value;
use crate::target::Halt;

/// For numbers, and for values that take several times as long to draw, send and compare.
const GROUPS: u64 = 2000;
const STRUCTURED_GROUPS: u64 = 500;
/// How many times as many are tried when the user gives a time.
const THOROUGHNESS: u64 = 16;

pub enum Fate {
    /// With the groups that it held in, and a call that failed, if one did.
    Survived(u64, Option<Finding>),
    Refuted(Finding),
    /// Too little could be judged to say.
    Untested,
}

/// A relation that misses only in its last digits gets a tolerance, and a second try.
pub fn refute(bench: &mut Bench<'_, '_>, candidate: &mut Candidate) -> Result<Fate, Halt> {
    for _ in 0..3 {
        let Some(relation) = bench.compile(&candidate.text) else { break };
        let stream = format!(
            "refuting {} {:?}",
            candidate.text.holds.content,
            candidate.text.when.as_ref().map(|it| &it.content)
        );
        let judge = bench.session.judge(&relation, bench.session.draws(&stream));
        let mut finding = match attempt(bench, &judge, candidate)? {
            Fate::Refuted(finding) => finding,
            fate => return Ok(fate),
        };
        let is_symmetry = candidate.tier == Tier::Symmetry && !candidate.slots.is_empty();
        let tolerance = &mut candidate.text.tolerance;
        if finding.flaw == Flaw::Inexact && candidate.text.holds.content.contains(" == ") {
            candidate.text.holds = candidate.text.holds.content.replace(" == ", " ~= ").into();
        } else if let Some(noise) = candidate.noise
            && !is_symmetry
            && candidate.tier <= Tier::Identity
            && tolerance.relative < 1e-6
            && judge.plan.is_near_miss(&mut finding.group)
        {
            (tolerance.relative, tolerance.absolute) = (1e-6, tolerance.absolute.max(noise));
        } else {
            return Ok(Fate::Refuted(finding));
        }
    }
    Ok(Fate::Untested)
}

fn attempt(bench: &mut Bench<'_, '_>, judge: &Judge<'_>, candidate: &Candidate) -> Result<Fate, Halt> {
    let affordable = bench.affordable() as u64 / 24;
    let mut corners = corners(judge);
    corners.truncate((affordable as usize / 3).max(2));
    if candidate.rule == "equal" && !candidate.slots.is_empty() {
        let (names, variables) =
            (bench.function.param_names().unwrap_or_default(), judge.plan.relation.variable_names());
        let model = judge.plan.sample(1).pop().map(|group| group.vars).unwrap_or_default();
        for row in bench.steps()?.into_iter().filter(|_| !model.is_empty()) {
            let value = |(name, other): (&String, &Value)| {
                names.iter().position(|it| it == name).map_or(other, |at| &row[at]).clone()
            };
            corners.push(variables.iter().zip(&model).map(value).collect());
        }
    }
    for (group, label) in bench.session.label_points(judge, corners)? {
        if label == Label::Violation {
            return Ok(Fate::Refuted(Finding { flaw: Flaw::Violated, group }));
        }
    }
    // A broken symmetry is the likeliest bug, and a guard the likeliest to be a little off.
    let is_likely =
        candidate.nature == Nature::Structural || candidate.tier == Tier::Guarded || candidate.sign.is_some();
    let are_numbers = bench.reach.calls.first().is_some_and(|(row, outcome)| {
        row.iter()
            .chain(outcome.value())
            .all(|it| matches!(it, Value::Int(_) | Value::Float(_) | Value::Bool(_)))
    });
    // Domains that a person wrote deserve a longer search than guesses.
    let usual =
        if are_numbers { GROUPS } else { STRUCTURED_GROUPS } * if bench.has_guessed_inputs { 1 } else { 6 };
    let groups = usual * (1 + u64::from(is_likely)) * if bench.is_thorough { THOROUGHNESS } else { 1 };
    let budget = Budget {
        groups: groups.min(bench.session.calls_left() / 24).max(4),
        time: Some(bench.time_left() / 10),
    };
    let tally = bench.session.search(judge, budget, None, &Progress::default())?;
    let passed = tally.groups - tally.errors - tally.trivial;
    Ok(match tally.finding {
        Some(finding) if !matches!(finding.flaw, Flaw::CallFailed { .. }) || tally.errors > passed => {
            Fate::Refuted(finding)
        }
        // A relation that rounding mostly explains holds by accident.
        _ if passed < 3 || tally.rounding > 3 * tally.groups => Fate::Untested,
        finding => Fate::Survived(passed, finding),
    })
}

/// A valid group with each number at each of its bounds, and with all of them at once.
fn corners(judge: &Judge<'_>) -> Vec<Vec<Value>> {
    let Some(base) = judge.plan.sample(1).pop().map(|group| group.vars) else { return Vec::new() };
    let (mut points, mut extremes) = (Vec::new(), [base.clone(), base.clone()]);
    for (at, variable) in judge.plan.relation.variables.iter().enumerate() {
        let Some((lo, hi)) = variable.domain.build(&base[..at]).ok().and_then(|domain| domain.range()) else {
            continue;
        };
        for (bound, all) in [lo, hi].map(Value::Float).into_iter().zip(&mut extremes) {
            points.push(replaced(&base, at, bound.clone()));
            all[at] = bound;
        }
    }
    points.into_iter().chain(extremes).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
