//! Says when a relation fails: learns a condition, and measures it on groups that played no part in that.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::condition::{Accuracy, Aim, Condition, Example, learn_by_experiment};
use crate::domain::simplify::replaced;
use crate::domain::{Dice, Drawer};
use crate::engine::{Finding, Judge, Label, Session};
use crate::groups::{Draws, Group};
use crate::lang::{Formula, Value, arith, ast::BinaryOp};
use crate::spec::Relation;
use crate::target::Halt;

const LEARNING_GROUPS: usize = 800;
const TESTING_GROUPS: usize = 4000;
/// With fewer failures than this, more are sought next to those known.
const ENOUGH_FAILURES: usize = 80;
/// A condition with less precision or recall than this would mislead.
const LEAST_ACCURACY: f64 = 0.8;
const CLOSE_FIT: f64 = 0.95;
const NEAR_EXACT_FIT: f64 = 0.98;
/// A condition that is right half of the time meets this many failures in a row less than once in 200 tries.
pub(super) const LEAST_HITS: u64 = 8;
/// If this share of the groups fail, a condition can only describe the few that pass.
const NEARLY_ALL: f64 = 0.95;

/// When a relation fails, and how well that held on fresh groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Zone {
    pub condition: String,
    /// It turns on signs, ties, residues and single values alone.
    pub is_accidental: bool,
    /// The comparisons that a reader sees in it.
    #[serde(default)]
    pub length: usize,
    /// On groups as they come.
    pub accuracy: Accuracy,
    /// The same, or on groups sought out for meeting the condition if few of those did.
    pub sought: Accuracy,
}

impl Zone {
    /// The condition of a relation that fails always, or nearly.
    pub const EVERYWHERE: &str = "True";

    /// A long condition that is also inexact describes the sample, and not the fault.
    pub fn is_worth_showing(&self) -> bool {
        let fit =
            self.sought.precision().min(if self.accuracy.misses == 0 { 1.0 } else { self.accuracy.recall() });
        self.length <= 2
            || (self.length <= 4 && fit >= CLOSE_FIT)
            || (self.length <= 6 && fit >= NEAR_EXACT_FIT)
    }

    fn everywhere(examples: &[Example], least: u64) -> Option<Self> {
        let hits = examples.iter().filter(|it| it.inside).count() as u64;
        let accuracy = Accuracy { hits, false_hits: examples.len() as u64 - hits, ..Accuracy::default() };
        (hits >= least && accuracy.precision() >= NEARLY_ALL).then(|| Self {
            condition: Self::EVERYWHERE.into(),
            is_accidental: false,
            length: 0,
            accuracy,
            sought: accuracy,
        })
    }
}

/// `None` if no simple condition covers the finding and tells failing groups from passing ones, on enough of them.
pub fn zone(
    session: &mut Session<'_>,
    relation: &Relation,
    finding: &Finding,
    time: Duration,
) -> Result<Option<Zone>, Halt> {
    let (start, names) = (Instant::now(), relation.variable_names());
    let sides = [if finding.flaw.is_error() { Label::Error } else { Label::Violation }, Label::Pass];
    let [first, second, fresh] = ["learning", "correcting", "testing"].map(|stage| {
        session.judge(
            relation,
            Draws { patient: true, ..session.draws(&format!("{stage} {}", relation.name())) },
        )
    });
    let mut known = examples(session.survey(&first, LEARNING_GROUPS, start + time / 8)?, sides);
    if known.iter().all(|it| it.inside) {
        let mut more = examples(session.survey(&second, LEARNING_GROUPS, start + time / 2)?, sides);
        more.retain(|new| known.iter().all(|it| it.vars != new.vars));
        known.extend(more);
    }
    // A relation may have fewer inputs than that in all.
    let inputs = fresh.plan.sample(2 * LEAST_HITS as usize).len().max(1) as u64;
    let everywhere = Zone::everywhere(&known, LEAST_HITS.min(inputs));
    if known.iter().all(|it| it.inside) && everywhere.is_some() {
        return Ok(everywhere);
    }
    let own = Example { vars: finding.group.vars.clone(), inside: true };
    known.push(own.clone());
    let deadline = start + time * 3 / 4;
    let label = |session: &mut Session<'_>, mut points: Vec<Vec<Value>>| {
        points.truncate(
            session.fitting_in(deadline.saturating_duration_since(Instant::now()) / 3, points.len()),
        );
        session.label_points(&first, points).map(|labelled| examples(labelled, sides))
    };
    for round in 0..4 {
        if known.iter().filter(|it| it.inside).count() < ENOUGH_FAILURES {
            let points = neighbours(&known, Dice::new(session.seed, round));
            known.extend(label(session, points)?);
        }
    }
    let learn = |session: &mut Session<'_>, known: &mut Vec<Example>| {
        learn_by_experiment(&names, known, Aim::Fitting, |points| label(session, points))
    };
    let Some(draft) = learn(session, &mut known)? else { return Ok(everywhere) };
    let mut more = examples(session.survey(&second, LEARNING_GROUPS, deadline)?, sides);
    more.extend(examples(inside(session, &second, &draft, deadline)?, sides));
    let fits = |condition: &Condition| condition.covers(&names, &own.vars);
    if !fits(&draft) {
        // Shrinking may have led to a part of the zone that the draws seldom reach.
        let around: Vec<Example> = known.iter().filter(|it| !it.inside).chain([&own]).cloned().collect();
        more.extend(
            label(session, neighbours(&around, Dice::new(session.seed, 0)))?.into_iter().chain([own.clone()]),
        );
    }
    let Accuracy { false_hits, misses, .. } = draft.accuracy(&names, &more);
    known.extend(more);
    let corrected = if false_hits + misses > 0 { learn(session, &mut known)? } else { Some(draft) };
    let Some(condition) = corrected.filter(fits) else { return Ok(everywhere) };

    let accuracy =
        condition.accuracy(&names, &examples(session.survey(&fresh, TESTING_GROUPS, start + time)?, sides));
    let (mut sought, mut is_exhausted) = (accuracy, false);
    if accuracy.hits + accuracy.false_hits < 30 {
        let found = inside(session, &fresh, &condition, start + time)?;
        is_exhausted = (found.len() as u64) < LEAST_HITS;
        sought = condition.accuracy(&names, &examples(found, sides));
    }
    let recall =
        if accuracy.hits + accuracy.misses >= 5 { accuracy } else { condition.accuracy(&names, &known) }
            .recall();
    // Almost anything tells one file of a corpus from the others.
    let has_corpus =
        relation.variables.iter().any(|it| it.domain.fixed().is_some_and(|it| it.as_corpus().is_some()));
    let is_chance = has_corpus && sought.hits < 3;
    // Where only a few inputs meet the condition, the groups outside it must be the evidence.
    let support = if is_exhausted { accuracy.others } else { sought.hits };
    let has_evidence = accuracy.others > 0
        && (support >= LEAST_HITS || (is_exhausted && sought.hits + accuracy.others >= inputs));
    let is_good = has_evidence && !is_chance && sought.precision().min(recall) >= LEAST_ACCURACY;
    let zone = is_good.then(|| Zone {
        condition: condition.to_string(),
        is_accidental: condition.is_accidental(),
        length: condition.atom_count(),
        accuracy,
        sought,
    });
    Ok(zone.or(everywhere))
}

/// Draws that meet the condition, however rare they are: at least [`LEAST_HITS`], if there are so many. Finding them
/// costs no calls.
fn inside(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    condition: &Condition,
    deadline: Instant,
) -> Result<Vec<(Group, Label)>, Halt> {
    let formula = Formula::new(&condition.to_string(), &judge.plan.relation.variable_names());
    let wanted =
        session.fitting_in(deadline.saturating_duration_since(Instant::now()), 150).max(LEAST_HITS as usize);
    let (mut drawer, mut points) = (Drawer::new(&judge.plan.hints), indexmap::IndexSet::new());
    let mut weight = 0;
    for attempt in 0..60_000 {
        let mut vars = Vec::new();
        let is_drawn = judge.plan.draw(attempt, &mut drawer, &mut vars).is_ok();
        weight += vars.iter().map(Value::weight).sum::<usize>();
        if is_drawn && formula.as_ref().is_some_and(|it| it.is_true(&vars)) {
            points.insert(vars);
        }
        if points.len() >= wanted || weight > 1_000_000 {
            break;
        }
    }
    session.label_points(judge, points.into_iter().collect())
}

/// New points next to the failing ones: one variable taken from another example, or all numbers moved alike.
pub fn neighbours(known: &[Example], mut dice: Dice) -> Vec<Vec<Value>> {
    let failing: Vec<&Example> = known.iter().filter(|it| it.inside).collect();
    let mut one = || {
        let (vars, other) = (&dice.pick(&failing)?.vars, &dice.pick(known)?.vars);
        let at = dice.below(vars.len());
        let op = *dice.pick(&[BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul])?;
        let (by, only) =
            (Value::Int(dice.magnitude(1.0, 100.0) as i64), dice.below(Value::leaves(vars).len()));
        let moved = |leaf: &Value| arith::binary(op, leaf, &by).ok().filter(|_| leaf.is_number());
        Some(match dice.below(4) {
            0 => replaced(vars, at, other.get(at)?.clone()),
            1 => Value::with_leaves(vars, |_, leaf| moved(leaf)),
            2 => Value::with_leaves(vars, |place, leaf| moved(leaf).filter(|_| place == only)),
            _ => replaced(other, at, vars.get(at)?.clone()),
        })
    };
    let mut points: indexmap::IndexSet<_> = (0..250).filter_map(|_| one()).collect();
    for example in known {
        points.swap_remove(&example.vars);
    }
    points.into_iter().collect()
}

/// The groups with one of the two labels, for the condition learner.
pub fn examples(labelled: Vec<(Group, Label)>, [inside, outside]: [Label; 2]) -> Vec<Example> {
    let telling = labelled.into_iter().filter(|(_, label)| [inside, outside].contains(label));
    telling.map(|(group, label)| Example { vars: group.vars, inside: label == inside }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_condition_is_shown_only_if_it_fits() {
        let is_shown = |length, false_hits| {
            let accuracy = Accuracy { hits: 90, false_hits, misses: 0, others: 900 };
            Zone { condition: String::new(), is_accidental: false, length, accuracy, sought: accuracy }
                .is_worth_showing()
        };
        assert_eq!(
            [is_shown(1, 10), is_shown(6, 0), is_shown(6, 10), is_shown(9, 0)],
            [true, true, false, false]
        );
    }
}
