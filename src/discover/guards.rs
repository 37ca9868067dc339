//! Guards for piecewise rules: the region in which a relation does hold.

use super::bench::Bench;
use super::candidate::{Candidate, Tier};
use super::form::Form;
use super::refute::{Fate, refute};
use super::slots::Slot;
use crate::engine::Label;
use crate::explain::condition::{Aim, Condition, Example, learn, learn_by_experiment};
use crate::explain::examples;
use crate::groups::Draws;
use crate::lang::Formula;
use crate::lang::rewrite::fill;
use crate::target::Halt;

const SURVEYED: usize = 700;
const ROUNDS: usize = 4;
const MOST_ATOMS: usize = 8;
/// A guard must cover this share of all groups, and a tenth as much of the plain ones.
const LEAST_COVERAGE: f64 = 0.05;
const SIDES: [Label; 2] = [Label::Pass, Label::Violation];

/// The candidate with a guard under which it survived refutation, and the groups that it held in.
pub fn guarded(
    bench: &mut Bench<'_, '_>,
    candidate: &Candidate,
    slots: &[Slot],
) -> Result<Option<(Candidate, u64)>, Halt> {
    let Some(relation) = bench.compile(&candidate.text) else { return Ok(None) };
    let names = relation.variable_names();
    let judge = bench.session.judge(&relation, bench.session.draws("guards"));
    let count = SURVEYED.min(bench.affordable() / 30);
    let mut surveyed = bench.session.survey(&judge, count, bench.deadline)?;
    // `0 == 2 * 0` is no reason to widen a guard.
    surveyed.retain(|(group, label)| {
        let records = &group.calls.records;
        *label != Label::Pass
            || candidate.rule == "equal"
            || records.iter().any(|it| it.outcome != records[0].outcome)
    });
    // A rule that is only ever approached, as in a limit, has no edge for a guard to stand on.
    let failing = surveyed.iter().filter(|(_, label)| *label == Label::Violation).count();
    let near = surveyed
        .iter_mut()
        .map(|(group, label)| *label == Label::Violation && judge.plan.is_near_miss(group));
    if candidate.is_exact() && near.filter(|is_near| *is_near).count() * 25 > failing {
        return Ok(None);
    }
    let mut known = examples(surveyed, SIDES);
    let drawn = known.clone();
    let plain = bench
        .session
        .judge(&relation, Draws { plain: true, ..bench.session.draws("guards") })
        .plan
        .sample(1000);
    let plain: Vec<Example> =
        plain.into_iter().map(|group| Example { vars: group.vars, inside: true }).collect();
    // A step from one single value is an example, not a rule. A switch is from one value by its nature.
    let stepped: Vec<Formula> = (candidate.slots.iter())
        .filter(|_| candidate.identity.form != Form::Switch)
        .filter_map(|&at| Formula::new(slots[at].read.as_ref()?, &names))
        .collect();
    let is_useful = |condition: &Condition| {
        let accuracy = condition.accuracy(&names, &drawn);
        !condition.is_scattered()
            && !condition.skips_a_point()
            && condition.atom_count() <= MOST_ATOMS
            && accuracy.recall() >= 0.5
            && !stepped.iter().any(|slot| condition.pins(slot, &names, &drawn))
            && accuracy.hits as f64 >= (LEAST_COVERAGE * drawn.len() as f64).max(8.0)
            && condition.accuracy(&names, &plain).recall() >= LEAST_COVERAGE / 10.0
    };
    if !learn(&names, &known, Aim::Sound).is_some_and(|first| is_useful(&first.cut_to(MOST_ATOMS))) {
        return Ok(None);
    }
    for _ in 0..ROUNDS {
        let label = |points| bench.session.label_points(&judge, points).map(|it| examples(it, SIDES));
        let learnt = learn_by_experiment(&names, &mut known, Aim::Sound, label)?;
        let Some(condition) = learnt.map(|it| it.cut_to(MOST_ATOMS)).filter(is_useful) else { break };
        let mut guarded = Candidate { tier: Tier::Guarded, ..candidate.clone() };
        guarded.text.when = Some(match &candidate.text.when {
            Some(own) => fill("a and b", &[("a", &own.content), ("b", &condition.to_string())]).into(),
            None => condition.to_string().into(),
        });
        match refute(bench, &mut guarded)? {
            Fate::Survived(groups, _) => return Ok(Some((guarded, groups))),
            Fate::Untested => break,
            Fate::Refuted(finding) => known.push(Example { vars: finding.group.vars, inside: false }),
        }
        let Some(narrower) = bench.compile(&guarded.text) else { break };
        let within = bench.session.judge(&narrower, bench.session.draws("guards"));
        let mut more = examples(bench.session.survey(&within, count, bench.deadline)?, SIDES);
        more.retain(|example| !example.inside);
        known.extend(more);
    }
    Ok(None)
}
