//! The attempt at refutation that every reported relation has survived.

use std::time::Duration;

use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use crate::domain::simplify::replaced;
use crate::engine::{Budget, Finding, Flaw, Judge, Label, Progress};
use crate::lang::Value;
use crate::target::Halt;

const GROUPS: u64 = 20_000;
const THOROUGH_GROUPS: u64 = 200_000;
const SECONDS: f64 = 0.15;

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
    for (group, label) in bench.session.label_points(judge, corners)? {
        if label == Label::Violation {
            return Ok(Fate::Refuted(Finding { flaw: Flaw::Violated, group }));
        }
    }
    // A broken symmetry is the likeliest bug, and a guard the likeliest to be a little off.
    let weight: u32 =
        if candidate.nature == Nature::Structural || candidate.tier == Tier::Guarded { 2 } else { 1 };
    let usual = Duration::from_secs_f64((SECONDS * f64::from(weight)).max(1000.0 * bench.seconds_per_call()));
    let (groups, time) = match bench.time_left() / 10 {
        share if bench.is_thorough => (THOROUGH_GROUPS, share),
        share => (GROUPS * u64::from(weight), usual.min(share)),
    };
    let budget = Budget { groups: groups.min(bench.session.calls_left() / 24).max(4), time: Some(time) };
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
