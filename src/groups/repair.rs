//! Moves an invalid attempt toward its constraints, for those that drawing almost never meets:
//! `a + b == 100`, `x % 1000 == 0`, `xs == sorted(xs)`, a window a millionth wide.

use super::calls::Reason;
use super::group::{Evaluation, Group};
use crate::domain::{Dice, Domain, round_to};
use crate::lang::ast::CompareOp;
use crate::lang::{Evaluator, NoCalls, Sides, Span, Value};
use crate::spec::{Function, Relation};

const ROUNDS: usize = 8;

/// The comparison that discards a group: `left op right` is false.
struct Obstacle {
    /// Which comparison it is, to know it again after a change.
    identity: (Reason, Span),
    left: Value,
    op: CompareOp,
    right: Value,
}

enum Screening {
    Valid,
    Blocked(Obstacle),
    Hopeless,
}

pub fn repair(relation: &Relation, functions: &[Function], vars: &mut Vec<Value>, dice: &mut Dice) {
    let screen = |vars: &[Value]| screen(relation, functions, vars);
    for _ in 0..ROUNDS {
        let Screening::Blocked(obstacle) = screen(vars) else { return };
        let moved = assign(&obstacle, vars, dice).or_else(|| solve(&obstacle, relation, vars, dice, screen));
        if let Some(mut moved) = moved
            && relation.admit(&mut moved)
        {
            *vars = moved;
        }
    }
}

fn screen(relation: &Relation, functions: &[Function], vars: &[Value]) -> Screening {
    let trace = Group::new(vars.to_vec()).trace(relation, functions);
    let Some(Evaluation::Discarded(reason)) = trace.evaluation else { return Screening::Valid };
    let last_false = |comparisons: Vec<Sides>| {
        let Sides { values: [left, right], spans, op, .. } =
            comparisons.into_iter().rfind(|sides| !sides.held)?;
        Some(Obstacle { identity: (reason, spans[1]), left, op, right })
    };
    let obstacle = match reason {
        Reason::Constraint(function, number) => {
            let (function, number) = (&functions[function], number as usize);
            match function.params().get(number) {
                Some(param) => param
                    .domain
                    .build(&trace.refused[..number])
                    .ok()
                    .and_then(|domain| outside(&domain, &trace.refused[number], reason)),
                None => {
                    let mut host = NoCalls;
                    let mut evaluator = Evaluator::new(&trace.refused, &mut host);
                    evaluator.comparisons = Some(Vec::new());
                    let held = evaluator.test(&function.requires[number - function.params().len()].1);
                    held.ok().and(evaluator.comparisons).and_then(last_false)
                }
            }
        }
        _ => last_false(trace.comparisons),
    };
    obstacle.map_or(Screening::Hopeless, Screening::Blocked)
}

/// A number outside its domain, as a comparison with the nearest member.
fn outside(domain: &Domain, value: &Value, reason: Reason) -> Option<Obstacle> {
    let ((lo, hi), x) = (domain.range()?, value.as_f64()?);
    let (op, bound) = match x {
        _ if x < lo => (CompareOp::Ge, lo),
        _ if x > hi => (CompareOp::Le, hi),
        _ => (CompareOp::Eq, x.floor()),
    };
    Some(Obstacle {
        identity: (reason, Span::new(op as usize, 0)),
        left: value.clone(),
        op,
        right: Value::Float(bound),
    })
}

/// Where one side of an equality is a variable's value, gives that variable the other side.
fn assign(obstacle: &Obstacle, vars: &[Value], dice: &mut Dice) -> Option<Vec<Value>> {
    let Obstacle { left, right, .. } = obstacle;
    let options = match obstacle.op {
        CompareOp::Eq | CompareOp::Close => vec![(left, right.clone()), (right, left.clone())],
        CompareOp::In => vec![(left, dice.pick(&right.items().ok()?)?.clone())],
        _ => return None,
    };
    let moves: Vec<_> = options
        .iter()
        .filter_map(|(old, new)| Some((vars.iter().rposition(|it| it == *old)?, new)))
        .collect();
    // A variable may equal a side by chance, so some rounds go to the other method.
    let (at, new) = dice.pick(&moves).filter(|_| !left.is_number() || dice.percent(70))?;
    Some(crate::domain::simplify::replaced(vars, *at, (*new).clone()))
}

/// One secant step on one number, toward where the comparison's sides meet.
fn solve(
    obstacle: &Obstacle,
    relation: &Relation,
    vars: &[Value],
    dice: &mut Dice,
    screen: impl Fn(&[Value]) -> Screening,
) -> Option<Vec<Value>> {
    let gap = |obstacle: &Obstacle| Some(obstacle.left.as_f64()? - obstacle.right.as_f64()?);
    let &(place, leaf) = dice.pick(&Value::placed_numbers(vars))?;
    let x = leaf.as_f64()?;
    let at =
        |x: f64| Value::with_leaf(vars, place, &Value::Float(if leaf.is_float() { x } else { x.round() }));
    let step = dice.sign() * if leaf.is_float() { x.abs().max(1e-3) / 1024.0 } else { 1.0 };
    let mut near = at(x + step);
    if !relation.admit(&mut near) {
        return None;
    }
    let slope = match screen(&near) {
        Screening::Valid => return Some(near),
        Screening::Blocked(other) if other.identity == obstacle.identity => {
            (gap(&other)? - gap(obstacle)?) / step
        }
        _ => return None,
    };
    // Most constraints are linear with a round slope, and an equality needs it exact.
    let slope =
        Some(round_to(slope, 3)).filter(|round| (round - slope).abs() < 1e-6 * slope.abs()).unwrap_or(slope);
    let overshoot =
        if obstacle.op.is_ordering() && dice.percent(80) { dice.magnitude(1e-12, 1.0) } else { 0.0 };
    let distance = -gap(obstacle)? / slope * (1.0 + overshoot);
    let is_strict = matches!(obstacle.op, CompareOp::Lt | CompareOp::Gt);
    let distance =
        if is_strict && !leaf.is_float() { distance.trunc() + distance.signum() } else { distance };
    distance.is_finite().then(|| at(x + distance))
}
