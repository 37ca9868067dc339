//! A few pairs of calls for each follow-up, shared among all of the rules.

use indexmap::IndexSet;

use super::fit::{Breadth, Fit, Pair};
use super::naming::name_of;
use super::operators::{FollowUp, follow_ups};
use crate::discover::baseline::Baseline;
use crate::discover::bench::Bench;
use crate::discover::candidate::Candidate;
use crate::discover::schedule::AMPLE;
use crate::groups::Group;
use crate::lang::compare::equal;
use crate::lang::{Expr, Value};
use crate::spec::Form;
use crate::target::Halt;

const PAIRS: usize = 200;
/// For all follow-ups together.
const ALL_PAIRS: usize = 10_000;
/// Fewer pairs than this show nothing, so a slow function gets fewer follow-ups instead.
const LEAST_PAIRS: usize = 10;
/// Most periods are wrong, which a glance shows.
const GLANCE: usize = 24;

/// The candidates, and the operators for which there was no time or calls.
pub fn candidates(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
) -> Result<(Vec<Candidate>, IndexSet<String>), Halt> {
    let hints = bench.source().map(|source| bench.session.hints(&source)).unwrap_or_default();
    let mut all = follow_ups(bench.function, &baseline.slots, &bench.spec.operators, &hints);
    // Objects as they are made are often alike where it matters, as empty collections are. So that any other object
    // gives the same result says how they were made, and not that the function ignores their state.
    let replaces_objects = |follow_up: &FollowUp| {
        let has_objects =
            |&at: &usize| baseline.arguments(baseline.slots[at].param).any(Value::holds_recipes);
        follow_up.operator.form == Form::Replace && follow_up.slots.iter().any(has_objects)
    };
    all.retain(|follow_up| {
        !baseline.views.is_empty()
            && bench.options.allows(&follow_up.operator.name)
            && !replaces_objects(follow_up)
    });
    // The rest of the allowance is for refuting what is found.
    let (time_reserve, calls_reserve) =
        (bench.schedule.time_left() * 3 / 5, bench.session.calls_left() / 5 * 3);
    let (total, most) =
        if bench.inputs.are_guessed() { (ALL_PAIRS / 4, PAIRS / 2) } else { (ALL_PAIRS, PAIRS) };
    let total = if bench.affordable() < AMPLE { bench.affordable() / 5 } else { total };
    let pairs = (total / all.len().max(1)).clamp(LEAST_PAIRS, most);
    let breadth = if bench.options.all { Breadth::Wide } else { Breadth::Readable };
    let (mut candidates, mut untried) = (Vec::new(), IndexSet::new());
    for mut follow_up in all {
        if bench.schedule.time_left() < time_reserve || bench.session.calls_left() < calls_reserve {
            untried.insert(follow_up.operator.name);
            continue;
        }
        // A switch names its values, and a replacement may be `None` as well.
        let changed = if matches!(follow_up.operator.form, Form::Switch | Form::Replace) {
            &[]
        } else {
            &follow_up.slots[..]
        };
        let tests = baseline.presence(changed, &follow_up.probe().holds);
        follow_up.when = Expr::all(tests.into_iter().chain(follow_up.when));
        let is_hopeless = follow_up.operator.form == Form::Period
            && pairs > GLANCE
            && fitted(bench, baseline, &follow_up, GLANCE, Breadth::Readable)?
                .iter()
                .all(|found| found.share < Some(0.5));
        if !is_hopeless {
            candidates.extend(fitted(bench, baseline, &follow_up, pairs, breadth)?);
        }
    }
    Ok((candidates, untried))
}

fn fitted(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    follow_up: &FollowUp,
    count: usize,
    breadth: Breadth,
) -> Result<Vec<Candidate>, Halt> {
    let Some(probe) = bench.compile(&follow_up.probe()) else { return Ok(Vec::new()) };
    let groups = bench.observe(&probe, count)?;
    let count = groups.len();
    let pair = |group: Group| match &group.calls.records[..] {
        [new, old, ..] if !new.args.iter().zip(&old.args).all(|(a, b)| equal(a, b)) => {
            Some(Pair { new: new.value()?.clone(), old: old.value()?.clone(), vars: group.vars })
        }
        _ => None,
    };
    let pairs: Vec<Pair> = groups.into_iter().filter_map(pair).collect();
    let mut candidates = Vec::new();
    for view in baseline.views.iter().enumerate() {
        let mut fit = Fit::new(follow_up, view, &probe.variable_names(), &pairs);
        (fit.has_fixed_points, fit.breadth) = (pairs.len() < count, breadth);
        candidates.extend(fit.candidates(&bench.spec.rules));
    }
    for candidate in &mut candidates {
        candidate.name =
            candidate.derivation().map(|derivation| name_of(derivation, baseline)).unwrap_or_default();
    }
    Ok(candidates)
}
