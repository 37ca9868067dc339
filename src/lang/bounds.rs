//! Arithmetic that carries a bound on its own rounding: step 1 of the second look.
//!
//! The bounds use the true error of each operation where it can be had, so an exact operation
//! (`2 * x`, `1 + 2.5`) leaves a bound of zero. That is how a really rounded argument is told apart.

use std::sync::Arc;

use super::ast::BinaryOp;
use super::{Fallible, Value, arith};

/// The distance to the next float of larger size.
pub fn ulp(x: f64) -> f64 {
    if x.is_finite() { x.abs().next_up().min(f64::MAX) - x.abs().min(f64::MAX.next_down()) } else { 0.0 }
}

/// The size of the largest finite number in `values`, at any depth.
pub fn largest<'v>(values: impl IntoIterator<Item = &'v Value>) -> f64 {
    let numbers = values.into_iter().flat_map(Value::own_leaves).filter_map(Value::as_f64);
    numbers.filter(|x| x.is_finite()).map(f64::abs).fold(0.0, f64::max)
}

pub fn error_of(number: &Value) -> f64 {
    match number {
        Value::Bounded(_, error) => *error,
        Value::Typed(typed) => error_of(&typed.value),
        _ => 0.0,
    }
}

/// `number`, known to within `error`.
pub fn within(number: Value, error: f64) -> Value {
    if error == 0.0 || !number.is_number() {
        return number;
    }
    let error = if error.is_nan() { f64::INFINITY } else { error };
    Value::Bounded(Arc::new(number.bare().clone()), error)
}

/// Bits from the highest set bit of `x` to the lowest.
pub fn significant_bits(x: f64) -> u32 {
    if x == 0.0 { 0 } else { 53 - (x.to_bits() | 1 << 52).trailing_zeros() }
}

/// A literal or a named constant: `0.1` and `pi` stand for numbers that no float equals.
pub fn constant(value: Value) -> Value {
    match value {
        Value::Float(x) if x.fract() != 0.0 && significant_bits(x) > 32 => within(value, ulp(x) / 2.0),
        _ => value,
    }
}

pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Fallible<Value> {
    if let Some(result) = arith::on_arrays(op, left, right, binary) {
        return result;
    }
    let is_exact = left.is_decimal()
        || right.is_decimal()
        || left
            .as_fraction()
            .and(right.as_fraction())
            .is_some_and(|_| left.is_fraction() || right.is_fraction());
    let (Some(a), Some(b), false) = (left.as_f64(), right.as_f64(), is_exact) else {
        return arith::binary(op, left, right);
    };
    let operands = [left.clone(), right.clone()];
    let plain = |pair: &[Value]| arith::binary(op, &pair[0], &pair[1]);
    if !matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) {
        let own = |result: f64| match op {
            BinaryOp::Div if result.is_normal() => (result.mul_add(b, -a) / b).abs(),
            BinaryOp::Pow if b == 2.0 && result.is_normal() => a.mul_add(a, -result).abs(),
            BinaryOp::Mod if result == a % b => 0.0,
            BinaryOp::FloorDiv if result.abs() < 9e15 => 0.0,
            _ if a == 0.0 || (op == BinaryOp::Pow && b == 0.5 && result.mul_add(result, -a) == 0.0) => 0.0,
            _ => ulp(result),
        };
        return apply(&operands, plain, own);
    }
    let result = plain(&operands)?;
    let (ea, eb) = (conversion_error(left, &result), conversion_error(right, &result));
    let inherited =
        if op == BinaryOp::Mul { product(a, eb) + product(b, ea) + product(ea, eb) } else { ea + eb };
    let own = match result {
        Value::Float(r) if !r.is_finite() => overflow(a.is_finite() && b.is_finite()),
        Value::Float(r) if op == BinaryOp::Mul && !r.is_normal() && a != 0.0 && b != 0.0 => ulp(r),
        Value::Float(r) if op == BinaryOp::Mul => a.mul_add(b, -r).abs(),
        Value::Float(sum) => {
            // Knuth's two-sum: the exact error of an addition.
            let b = if op == BinaryOp::Sub { -b } else { b };
            let taken = sum - a;
            ((a - (sum - taken)) + (b - taken)).abs()
        }
        _ => 0.0,
    };
    Ok(within(result, inherited + own))
}

/// A product in which zero times infinity is zero.
fn product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { (a * b).abs() }
}

fn overflow(operands_were_finite: bool) -> f64 {
    if operands_were_finite { f64::INFINITY } else { 0.0 }
}

/// An operand's bound, plus the rounding of a long integer that becomes a float.
fn conversion_error(operand: &Value, result: &Value) -> f64 {
    let size = operand.as_f64().unwrap_or_default().abs();
    let rounds = result.is_float() && !operand.is_float() && size > 9e15;
    error_of(operand) + if rounds { ulp(size) } else { 0.0 }
}

/// Applies a numeric function, and bounds its result by trying each argument at both ends of its own bound.
/// `own` is the function's rounding for a float result.
pub fn apply(
    args: &[Value],
    function: impl Fn(&[Value]) -> Fallible<Value>,
    own: impl Fn(f64) -> f64,
) -> Fallible<Value> {
    let bare: Vec<Value> = args.iter().map(|arg| arg.bare().clone()).collect();
    let moved = |at: usize, share: f64| {
        let (x, error) = (bare[at].as_f64().unwrap_or_default(), error_of(&args[at]));
        let mut moved = bare.clone();
        moved[at] = Value::Float(x + share.signum() * (share.abs() * error).max(ulp(x)));
        function(&moved).ok().and_then(|result| result.as_f64())
    };
    let uncertain = (0..args.len()).filter(|&at| error_of(&args[at]) > 0.0);
    let result = function(&bare).map_err(|fault| {
        let avoidable = uncertain.clone().any(|at| moved(at, 1.0).or(moved(at, -1.0)).is_some());
        if avoidable { fault.due_to_rounding() } else { fault }
    })?;
    let Some(centre) = result.as_f64() else { return Ok(result) };
    let spread = |at: usize| {
        // The inner points catch a function that comes back to its value at both ends.
        let tries = [-1.0, -0.382, 0.618, 1.0].into_iter().filter_map(|share| moved(at, share));
        let widest = tries.map(|other| (other - centre).abs()).reduce(f64::max);
        widest.filter(|_| error_of(&args[at]).is_finite()).unwrap_or(f64::INFINITY)
    };
    let own = match result {
        Value::Float(r) if r.is_infinite() => {
            overflow(bare.iter().all(|x| x.as_f64().is_some_and(f64::is_finite)))
        }
        Value::Float(r) => own(r),
        _ => 0.0,
    };
    Ok(within(result, uncertain.map(spread).sum::<f64>() + own))
}
