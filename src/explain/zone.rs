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

/// When a relation fails, and how well that held on fresh groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Zone {
    pub condition: String,
    /// It turns on signs, ties, residues and single values alone.
    pub is_accidental: bool,
    /// On groups as they come.
    pub accuracy: Accuracy,
    /// The same, or on groups sought out for meeting the condition if few of those did.
    pub sought: Accuracy,
}

/// `None` if no simple condition tells the failing groups from the passing ones.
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
    if known.len() >= 20 && known.iter().all(|it| it.inside) {
        let tested = examples(session.survey(&fresh, LEARNING_GROUPS, start + time / 2)?, sides);
        let hits = tested.iter().filter(|it| it.inside).count() as u64;
        let accuracy = Accuracy { hits, false_hits: tested.len() as u64 - hits, ..Accuracy::default() };
        return Ok(Some(Zone { condition: "True".into(), is_accidental: false, accuracy, sought: accuracy }));
    }
    known.push(Example { vars: finding.group.vars.clone(), inside: true });
    let deadline = start + time * 3 / 4;
    let label = |session: &mut Session<'_>, mut points: Vec<Vec<Value>>| {
        points.truncate(
            (deadline.saturating_duration_since(Instant::now()).as_secs_f64() / 3.0 / session.pace())
                as usize,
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
    let Some(draft) = learn(session, &mut known)? else { return Ok(None) };
    let mut more = examples(session.survey(&second, LEARNING_GROUPS, deadline)?, sides);
    more.extend(examples(inside(session, &second, &draft, deadline)?, sides));
    let Accuracy { false_hits, misses, .. } = draft.accuracy(&names, &more);
    known.extend(more);
    let corrected = if false_hits + misses > 0 { learn(session, &mut known)? } else { Some(draft) };
    let Some(condition) = corrected else { return Ok(None) };

    let accuracy =
        condition.accuracy(&names, &examples(session.survey(&fresh, TESTING_GROUPS, start + time)?, sides));
    let mut sought = accuracy;
    if accuracy.hits + accuracy.false_hits < 30 {
        sought =
            condition.accuracy(&names, &examples(inside(session, &fresh, &condition, start + time)?, sides));
    }
    let recall =
        if accuracy.hits + accuracy.misses >= 5 { accuracy } else { condition.accuracy(&names, &known) }
            .recall();
    // Almost anything tells one file of a corpus from the others.
    let has_corpus =
        relation.variables.iter().any(|it| it.domain.fixed().is_some_and(|it| it.as_corpus().is_some()));
    let is_chance = has_corpus && sought.hits < 3;
    let is_good = !is_chance && sought.precision().min(recall) >= LEAST_ACCURACY;
    Ok(is_good.then(|| Zone {
        condition: condition.to_string(),
        is_accidental: condition.is_accidental(),
        accuracy,
        sought,
    }))
}

/// Draws that meet the condition, however rare they are. Finding them costs no calls.
fn inside(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    condition: &Condition,
    deadline: Instant,
) -> Result<Vec<(Group, Label)>, Halt> {
    let formula = Formula::new(&condition.to_string(), &judge.plan.relation.variable_names());
    let wanted =
        (deadline.saturating_duration_since(Instant::now()).as_secs_f64() / session.pace()).clamp(4.0, 150.0);
    let (mut drawer, mut points) = (Drawer::new(&judge.plan.hints), indexmap::IndexSet::new());
    let mut weight = 0;
    for attempt in 0..60_000 {
        let mut vars = Vec::new();
        let is_drawn = judge.plan.draw(attempt, &mut drawer, &mut vars).is_ok();
        weight += vars.iter().map(Value::weight).sum::<usize>();
        if is_drawn && formula.as_ref().is_some_and(|it| it.is_true(&vars)) {
            points.insert(vars);
        }
        if points.len() as f64 >= wanted || weight > 1_000_000 {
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
