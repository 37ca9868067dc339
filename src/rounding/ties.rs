//! Exact ties under `<` and `>`.
//!
//! `tanh(x + 1) > tanh(x)` ties at 30 because floats have run out; `fee(x + 1) > fee(x)` ties because
//! the fee has a cap. Close up the two look the same. They differ in how the tie ends: move the
//! inputs, and rounding lets go a few ulp at a time, while a cap lets go with a visible step.

use super::lesson::Lesson;
use crate::groups::{Evaluation, Group, Plan};
use crate::lang::ast::CompareOp;
use crate::lang::{Sides, Value};
use crate::target::{Halt, Lab};

/// A gap this small, relative to the sides, is a few hundred ulp at most.
const TINY_GAP: f64 = 1.0 / (1u64 << 44) as f64;
/// Inputs move by at least this share of their size. Any kink would show a tiny gap at a finer scale.
const RESOLUTION: f64 = 1.0 / (1u64 << 20) as f64;
const MOST_NUMBERS: usize = 8;
const POINTS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Tie,
    Tiny,
    /// A visible gap, or no valid group.
    Other,
}

/// A walk away from the tie along one number: it still ties at `near`, and is not known to before `far`.
struct Walk {
    place: usize,
    direction: f64,
    near: f64,
    far: f64,
}

fn is_strict_tie(sides: &Sides) -> bool {
    let [a, b] = sides.values.each_ref().map(Value::as_f64);
    matches!(sides.op, CompareOp::Lt | CompareOp::Gt) && a.is_some() && a == b
}

pub fn is_from_rounding(
    plan: &Plan<'_>,
    always_is: &Lesson<bool>,
    lab: &mut Lab,
    group: &mut Group,
) -> Result<bool, Halt> {
    // Where ties are common, a few that all end gently speak for the rest.
    let always = |lab: &mut Lab| {
        let mut sample = plan.sample(48);
        let evaluations = plan.evaluate(lab, &mut sample)?;
        let mut gentle = 0;
        for (group, _) in sample.iter_mut().zip(evaluations).filter(|(_, it)| matches!(it, Evaluation::False))
        {
            if !ends_gently(plan, lab, group)? {
                return Ok(false);
            }
            gentle += 1;
        }
        Ok(gentle >= 4)
    };
    if always_is.known() == Some(true) {
        return Ok(true);
    }
    Ok(ends_gently(plan, lab, group)? | always_is.learn(|| always(lab))?)
}

fn ends_gently(plan: &Plan<'_>, lab: &mut Lab, group: &mut Group) -> Result<bool, Halt> {
    let comparisons = group.trace(plan.relation, plan.functions).comparisons;
    let Some(position) = comparisons.iter().rposition(is_strict_tie) else { return Ok(true) };
    let tie = (position, &comparisons[position]);
    let leaves = Value::leaves(&group.vars);
    let size = |place: usize| leaves[place].as_f64().unwrap_or_default().abs();
    let places = (0..leaves.len()).filter(|&place| leaves[place].is_number()).take(MOST_NUMBERS);
    let mut walks: Vec<Walk> = (places.flat_map(|place| [(place, 1.0), (place, -1.0)]))
        .map(|(place, direction)| {
            let near = RESOLUTION * if size(place) == 0.0 { 1.0 } else { size(place) };
            Walk { place, direction, near, far: (size(place).max(1.0) * 1e18).min(f64::MAX) }
        })
        .collect();
    for _ in 0..4 {
        let distance = |walk: &Walk, point: usize| {
            let share = point as f64 / (POINTS - 1) as f64;
            (walk.near.ln() * (1.0 - share) + walk.far.ln() * share).exp()
        };
        let moved = walks.iter().flat_map(|walk| {
            let leaf = leaves[walk.place];
            (0..POINTS).map(|point| {
                let x = leaf.as_f64().unwrap_or_default() + walk.direction * distance(walk, point);
                Value::with_leaf(
                    &group.vars,
                    walk.place,
                    &Value::Float(if leaf.is_float() { x } else { x.round() }),
                )
            })
        });
        let gaps = gaps(plan, lab, moved.collect::<Vec<_>>(), tie)?;
        if gaps.contains(&Gap::Tiny) {
            return Ok(true);
        }
        let narrowed = walks.iter().zip(gaps.chunks(POINTS)).filter_map(|(walk, gaps)| {
            let end = gaps.iter().position(|gap| *gap != Gap::Tie).filter(|&end| end > 0)?;
            let (near, far) = (distance(walk, end - 1), distance(walk, end));
            let is_coarse = far - near > POINTS as f64 * RESOLUTION * size(walk.place).max(far);
            is_coarse.then_some(Walk { near, far, ..*walk })
        });
        walks = narrowed.collect();
    }
    Ok(false)
}

/// The gap of the comparison that tied, at other values of the variables.
fn gaps(
    plan: &Plan<'_>,
    lab: &mut Lab,
    points: Vec<Vec<Value>>,
    (position, tie): (usize, &Sides),
) -> Result<Vec<Gap>, Halt> {
    let (relation, functions) = (plan.relation, plan.functions);
    let mut gaps = vec![Gap::Other; points.len()];
    let level = tie.values[0].as_f64().unwrap_or_default();
    let valid = points
        .into_iter()
        .enumerate()
        .filter_map(|(at, mut vars)| relation.admit(&mut vars).then(|| (at, Group::new(vars))));
    let (places, mut groups): (Vec<usize>, Vec<Group>) = valid.unzip();
    let answered = plan.evaluate(lab, &mut groups)?.len();
    for (at, group) in places.into_iter().zip(&mut groups[..answered]) {
        let comparisons = group.trace(relation, functions).comparisons;
        let sides = comparisons.get(position).filter(|sides| sides.spans == tie.spans);
        gaps[at] = match sides.and_then(|sides| sides.values[0].as_f64().zip(sides.values[1].as_f64())) {
            // A tie at quite another level lies beyond the end of this one.
            Some((a, b)) if a == b && (a - level).abs() > level.abs() / 16.0 => Gap::Other,
            Some((a, b)) if a == b => Gap::Tie,
            // The absolute floor is for a tie at zero that comes from underflow.
            Some((a, b)) if (a - b).abs() <= (TINY_GAP * a.abs().min(b.abs())).max(1e-300) => Gap::Tiny,
            _ => Gap::Other,
        };
    }
    Ok(gaps)
}
