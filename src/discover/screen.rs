//! Screening: a few pairs of calls for each follow-up, shared among all of the rules.

use super::Options;
use super::baseline::Baseline;
use super::bench::Bench;
use super::candidate::Candidate;
use super::form::Form;
use super::memory::essence;
use super::operators::{FollowUp, follow_ups};
use super::profile::Profile;
use super::rules::{Evidence, Pair};
use super::{compounds, identities, listing};
use crate::lang::compare::equal;
use crate::target::Halt;

const PAIRS: usize = 200;
/// For all follow-ups together.
const ALL_PAIRS: usize = 10_000;
/// Fewer pairs than this show nothing, so a slow function gets fewer follow-ups instead.
const LEAST_PAIRS: usize = 10;
/// Most periods are wrong, which a glance shows.
const GLANCE: usize = 24;

/// The candidates, and the operators for which there was no time or calls.
pub fn screen(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    (options, profile): (&Options, &Profile),
) -> Result<(Vec<Candidate>, Vec<String>), Halt> {
    let source = bench.probe(&[&super::slots::call(bench.function, &[])], &[], None);
    let hints = source.map(|relation| bench.session.hints(&relation)).unwrap_or_default();
    let mut all = follow_ups(bench.function, &baseline.slots, &bench.spec.operators, &hints);
    all.retain(|_| !baseline.views.is_empty());
    let is_chosen = |operator: &str| {
        options.operators.as_ref().is_none_or(|chosen| chosen.iter().any(|it| it == operator))
    };
    all.retain(|it| is_chosen(&it.operator));
    // Objects as they are made are often alike where it matters, as empty collections are. So that any other object
    // gives the same result says how they were made, and not that the function ignores their state.
    let has_objects = |at: &usize| {
        let param = baseline.slots[*at].param;
        baseline.groups.iter().any(|group| group.calls.records[0].args[param].holds_recipes())
    };
    all.retain(|it| it.identity.form != Form::Replace || !it.slots.iter().any(has_objects));
    for follow_up in &mut all {
        // A switch names its values, and a replacement may be `None` as well.
        let changed = if matches!(follow_up.identity.form, Form::Switch | Form::Replace) {
            &[]
        } else {
            &follow_up.slots[..]
        };
        follow_up.when = baseline.presence(
            changed,
            &format!("[{}, {}]", follow_up.new, follow_up.old),
            follow_up.when.take(),
        );
    }
    let mut candidates = Vec::new();
    if bench.function.is_service() && listing::OPERATORS.into_iter().any(is_chosen) {
        candidates
            .extend(listing::candidates(bench, baseline)?.into_iter().filter(|it| is_chosen(&it.operator)));
    }
    // The rest of the allowance is for refuting what is found.
    let reserve = bench.affordable() * 3 / 5;
    let (time_reserve, calls_reserve) = (bench.time_left() * 3 / 5, bench.session.calls_left() / 5 * 3);
    let is_hurried = bench.affordable() < super::bench::AMPLE;
    let pairs = (if is_hurried {
        reserve / 3
    } else if bench.has_guessed_inputs {
        ALL_PAIRS / 4
    } else {
        ALL_PAIRS
    } / all.len().max(1))
    .clamp(LEAST_PAIRS, if bench.has_guessed_inputs { PAIRS / 2 } else { PAIRS });
    let mut untried = indexmap::IndexSet::new();
    for follow_up in &all {
        if bench.time_left() < time_reserve || bench.session.calls_left() < calls_reserve {
            untried.insert(follow_up.operator.clone());
            continue;
        }
        let is_hopeless = follow_up.identity.form == Form::Period
            && pairs > GLANCE
            && of(bench, baseline, follow_up, GLANCE, false)?.iter().all(|it| it.share < 0.5);
        if !is_hopeless {
            candidates.extend(of(bench, baseline, follow_up, pairs, options.all)?);
        }
    }
    if options.operators.is_none() {
        if bench.affordable() < 200 {
            untried.insert("round trips".into());
        } else {
            for law in compounds::candidates(bench, baseline, profile)? {
                let is_same =
                    |it: &&mut Candidate| essence(&it.text.holds.content) == essence(&law.text.holds.content);
                match candidates.iter_mut().find(is_same) {
                    Some(same) => same.sign = law.sign.or(same.sign.take()),
                    None => candidates.push(law),
                }
            }
        }
        if bench.affordable() < identities::LEAST_CALLS {
            untried.insert("identities".into());
        }
        candidates.extend(identities::candidates(bench, baseline, &candidates)?);
    }
    Ok((candidates, untried.into_iter().collect()))
}

fn of(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    follow_up: &FollowUp,
    count: usize,
    is_wide: bool,
) -> Result<Vec<Candidate>, Halt> {
    let FollowUp { new, old, vars, when, .. } = follow_up;
    let Some(probe) = bench.probe(&[new, old], vars, when.as_ref()) else { return Ok(Vec::new()) };
    let groups = bench.observe(&probe, count)?;
    let count = groups.len();
    let pair = |group: crate::groups::Group| match &group.calls.records[..] {
        [new, old, ..] if !new.args.iter().zip(&old.args).all(|(a, b)| equal(a, b)) => {
            Some(Pair { new: new.value()?.clone(), old: old.value()?.clone(), vars: group.vars })
        }
        _ => None,
    };
    let (pairs, names): (Vec<Pair>, _) =
        (groups.into_iter().filter_map(pair).collect(), probe.variable_names());
    let candidates = baseline.views.iter().enumerate().flat_map(|view| {
        let mut evidence = Evidence::new(follow_up, view, &names, &pairs);
        (evidence.has_fixed_points, evidence.is_wide) = (pairs.len() < count, is_wide);
        evidence.candidates(&bench.spec.rules)
    });
    Ok(candidates.collect())
}
