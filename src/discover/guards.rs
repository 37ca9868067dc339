//! Guards for piecewise rules: the region in which a relation does hold.

use std::collections::HashMap;

use super::bench::Bench;
use super::candidate::Candidate;
use super::findings::Findings;
use super::refute::refute;
use super::rule::{Rule, Tier};
use super::slots::Slot;
use super::weigh::{Evidence, Fate, GuardFit, Ruling};
use crate::engine::{Finding, Label};
use crate::explain::condition::{Aim, Condition, Example, learn, learn_by_experiment};
use crate::explain::examples;
use crate::groups::Draws;
use crate::lang::Formula;
use crate::sorting::Sorting;
use crate::spec::Form;
use crate::target::Halt;

/// Guards are the costliest step: this many are tried, and this many kept.
const GUARDS: (usize, usize) = (10, 6);
/// For a whole module with guessed domains, where a guard says more of the guess than of the code.
const FEW_GUARDS: (usize, usize) = (1, 1);
const ALL_GUARDS: (usize, usize) = (60, 40);
const LEAST_CALLS: usize = 1500;
const SURVEYED: usize = 700;
const ROUNDS: usize = 4;
/// For a guard, and for one that is a table with a row for each case.
const MOST_ATOMS: usize = 8;
const MOST_ATOMS_IN_A_TABLE: usize = 14;
/// A sum of two inputs fits some rows of a table by accident, so a table is chosen if it covers nearly as much.
const NEARLY_AS_MUCH: f64 = 0.9;
const SIDES: [Label; 2] = [Label::Pass, Label::Violation];

/// Adds the best of `candidates`, which hold in part, under guards.
pub fn add_guarded(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    mut candidates: Vec<Candidate>,
    slots: &[Slot],
) -> Result<(), Halt> {
    let keeps_all = bench.options.all;
    let is_module = bench.inputs.are_guessed() && bench.spec.functions.len() > 1;
    let (mut tries, mut room) = if keeps_all {
        ALL_GUARDS
    } else if is_module {
        FEW_GUARDS
    } else {
        GUARDS
    };
    candidates.retain(|candidate| {
        is_usual(candidate)
            || (keeps_all && candidate.form().is_some() && candidate.rule() != Some(Rule::Unequal))
    });
    // A rate says more than "no change", and one parameter reads better than several.
    candidates.order_by_key(|candidate| {
        let changed = candidate.derivation().map_or(0, |own| own.slots.len());
        let (form, is_no_change) = (candidate.form(), candidate.rule() == Some(Rule::Equal));
        (!candidate.is_exact(), is_no_change, changed, form == Some(Form::Switch), form != Some(Form::Double))
    });
    if keeps_all {
        candidates = in_turns(candidates);
    }
    for candidate in candidates {
        if tries == 0 || room == 0 || bench.affordable() < LEAST_CALLS {
            break;
        }
        let as_guarded = Candidate { tier: Tier::Guarded, ..candidate.clone() };
        let is_repeat = findings.holding().any(|held| extends(&candidate, held))
            || [&candidate, &as_guarded].iter().any(|own| own.is_implied(findings.holding()));
        if is_repeat && !keeps_all {
            continue;
        }
        tries -= 1;
        if let Some((guarded, groups)) = guarded(bench, &candidate, slots)? {
            room -= 1;
            bench.tell(&guarded, Fate::Guarded);
            findings.held.push((guarded, groups));
        }
    }
    Ok(())
}

/// Whether it is worth a guard when only a few can be tried.
fn is_usual(candidate: &Candidate) -> bool {
    match candidate.form() {
        Some(Form::Own(_)) => true,
        Some(Form::Increment) => candidate.tier <= Tier::Order,
        Some(Form::Double | Form::Negate | Form::Swap | Form::Switch | Form::Halve | Form::Decrement) => {
            candidate.is_exact()
        }
        _ => false,
    }
}

/// Whether it only changes further inputs beside the several that `held` changes.
fn extends(candidate: &Candidate, held: &Candidate) -> bool {
    held.derivation().zip(candidate.derivation()).is_some_and(|(theirs, own)| {
        (theirs.operator.form, theirs.rule, theirs.view) == (own.operator.form, own.rule, own.view)
            && theirs.slots.len() > 1
            && theirs.slots.iter().all(|slot| own.slots.contains(slot))
    })
}

/// Each set of changed inputs gets a turn before any gets another, so that one input does not take all the time.
fn in_turns(candidates: Vec<Candidate>) -> Vec<Candidate> {
    let (usual, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_usual);
    let mut turns = HashMap::<_, usize>::new();
    let with_turn = |candidate: Candidate| {
        let turn = turns.entry(candidate.derivation().map(|own| own.slots.clone())).or_default();
        *turn += 1;
        (*turn, candidate)
    };
    let mut numbered: Vec<_> = usual.into_iter().chain(others).map(with_turn).collect();
    numbered.order_by_key(|(turn, _)| *turn);
    numbered.into_iter().map(|(_, candidate)| candidate).collect()
}

/// The kind of condition that suits these examples, and the first such.
fn first_condition(names: &[String], drawn: &[Example], may_be_table: bool) -> (Aim, Option<Condition>) {
    let recall = |learnt: &Option<Condition>| {
        learnt.as_ref().map_or(0.0, |condition| condition.accuracy(names, drawn).recall())
    };
    let aim = Aim::Table { drawn: drawn.len() };
    let table = may_be_table.then(|| learn(names, drawn, aim)).flatten();
    if recall(&table) < NEARLY_AS_MUCH {
        let other = learn(names, drawn, Aim::Sound);
        if recall(&table) <= NEARLY_AS_MUCH * recall(&other) {
            return (Aim::Sound, other);
        }
    }
    (aim, table)
}

/// The candidate with a guard under which it survived refutation, and the groups that it held in.
fn guarded(
    bench: &mut Bench<'_, '_>,
    candidate: &Candidate,
    slots: &[Slot],
) -> Result<Option<(Candidate, u64)>, Halt> {
    let Some(relation) = bench.compile(&candidate.tree) else { return Ok(None) };
    let (names, judge) = (relation.variable_names(), bench.judge(&relation, "guards"));
    let count = SURVEYED.min(bench.affordable() / 30);
    let mut surveyed = bench.survey(&judge, count)?;
    let uniform = bench.session.judge(&relation, Draws { plain: true, ..bench.session.draws("guards") });
    // On guessed domains a long guard says more of the guess than of the code.
    let may_be_table = !bench.inputs.are_guessed();
    if may_be_table {
        // Special values crowd into a few of a table's rows.
        surveyed.extend(bench.survey(&uniform, count)?);
    }
    // `0 == 2 * 0` is no reason to widen a guard.
    surveyed.retain(|(group, label)| {
        let records = &group.calls.records;
        *label != Label::Pass
            || candidate.rule() == Some(Rule::Equal)
            || records.iter().any(|record| record.outcome != records[0].outcome)
    });
    let failures = surveyed.iter_mut().filter(|(_, label)| *label == Label::Violation);
    let are_near: Vec<bool> =
        failures.map(|(group, _)| candidate.is_exact() && judge.plan.is_near_miss(group)).collect();
    let near_misses =
        are_near.iter().filter(|is_near| **is_near).count() as f64 / are_near.len().max(1) as f64;
    let mut known = examples(surveyed, SIDES);
    let drawn = known.clone();
    let plain = uniform.plan.sample(1000).into_iter();
    let plain: Vec<Example> = plain.map(|group| Example { vars: group.vars, inside: true }).collect();
    // A step from one single value is an example, not a rule. A switch is from one value by its nature.
    let stepped = candidate
        .derivation()
        .filter(|own| own.operator.form != Form::Switch)
        .into_iter()
        .flat_map(|own| &own.slots);
    let stepped: Vec<Formula> =
        stepped.filter_map(|&at| Formula::of(slots[at].read.as_ref()?, &names)).collect();
    let (aim, first) = first_condition(&names, &drawn, may_be_table);
    let most_atoms = if aim == Aim::Sound { MOST_ATOMS } else { MOST_ATOMS_IN_A_TABLE };
    let if_useful = |bench: &mut Bench<'_, '_>, learnt: Option<Condition>| {
        let condition = learnt?.cut_to(most_atoms);
        let accuracy = condition.accuracy(&names, &drawn);
        let is_region = !condition.is_scattered()
            && !condition.skips_a_point()
            && condition.atom_count() <= most_atoms
            && !stepped.iter().any(|slot| condition.pins(slot, &names, &drawn));
        let (recall, plain_coverage) = (accuracy.recall(), condition.accuracy(&names, &plain).recall());
        let fit = GuardFit {
            is_region,
            groups: drawn.len(),
            covered: accuracy.hits,
            recall,
            plain_coverage,
            near_misses,
        };
        bench.passes(candidate, Evidence::Guard(fit)).then_some(condition)
    };
    if if_useful(bench, first).is_none() {
        return Ok(None);
    }
    for _ in 0..ROUNDS {
        let label =
            |points| bench.session.label_points(&judge, points).map(|labelled| examples(labelled, SIDES));
        let learnt = learn_by_experiment(&names, &mut known, aim, label)?;
        let Some(condition) = if_useful(bench, learnt) else { break };
        let tree = candidate.tree.narrowed(condition.expr());
        let mut guarded = Candidate { tree, tier: Tier::Guarded, ..candidate.clone() };
        match refute(bench, &mut guarded)? {
            (Ruling::Ends(Fate::Holds(groups)), _) => return Ok(Some((guarded, groups))),
            (Ruling::Fails, Some(Finding { group, .. })) => {
                known.push(Example { vars: group.vars, inside: false })
            }
            _ => break,
        }
        let Some(narrower) = bench.compile(&guarded.tree) else { break };
        let within = bench.judge(&narrower, "guards");
        known.extend(
            examples(bench.survey(&within, count)?, SIDES).into_iter().filter(|example| !example.inside),
        );
    }
    Ok(None)
}
