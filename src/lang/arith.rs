//! Arithmetic with Python's meaning.

use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use super::ast::{BinaryOp, UnaryOp};
use super::builtins::dates;
use super::limits::{check_bits, check_items};
use super::{Fallible, Fault, Set, Value, array, decimal, fraction, time};

pub fn unary(op: UnaryOp, operand: &Value) -> Fallible<Value> {
    match (op, operand) {
        (UnaryOp::Not, _) => Ok(Value::Bool(!operand.truthy())),
        (_, Value::Bounded(number, error)) => Ok(Value::Bounded(Arc::new(unary(op, number)?), *error)),
        (UnaryOp::Minus, Value::Duration(own)) => Ok(time::Duration { nanoseconds: -own.nanoseconds }.into()),
        (UnaryOp::Plus, Value::Duration(_)) => Ok(operand.clone()),
        (_, Value::Array(_)) => array::map(operand, &|item| match (op, item) {
            (UnaryOp::Invert, Value::Bool(flag)) => Ok(Value::Bool(!flag)),
            _ => unary(op, item),
        }),
        (UnaryOp::Minus, Value::Decimal(number)) => Ok((-&**number).into()),
        (UnaryOp::Minus, Value::Fraction(number)) => Ok((-&**number).into()),
        (UnaryOp::Plus, Value::Decimal(_) | Value::Fraction(_)) => Ok(operand.clone()),
        (UnaryOp::Minus, Value::Float(x)) => Ok(Value::Float(-x)),
        (UnaryOp::Plus, Value::Float(x)) => Ok(Value::Float(*x)),
        (UnaryOp::Minus, Value::Int(n)) if *n != i64::MIN => Ok(Value::Int(-n)),
        _ => match (op, operand.as_big()) {
            (UnaryOp::Minus, Some(n)) => Ok((-n).into()),
            (UnaryOp::Invert, Some(n)) => Ok((!n).into()),
            (_, Some(n)) => Ok(n.into()),
            (UnaryOp::Minus, None) => Err(Fault::new(format!("cannot negate {}", operand.type_name()))),
            (UnaryOp::Invert, None) => Err(Fault::expected("an int", operand)),
            (_, None) => Err(Fault::expected("a number", operand)),
        },
    }
}

pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Fallible<Value> {
    if let (Some(a), Some(b)) = (left.as_i64(), right.as_i64()) {
        if let Some(n) = small_integers(op, a, b) {
            let is_logic = matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
                && matches!((left, right), (Value::Bool(_), Value::Bool(_)));
            return Ok(if is_logic { Value::Bool(n != 0) } else { Value::Int(n) });
        }
        if op == BinaryOp::Div && a.unsigned_abs().max(b.unsigned_abs()) < 1 << 53 {
            return floats(op, a as f64, b as f64).map(Value::Float);
        }
    }
    let mismatch = || {
        Fault::new(format!(
            "cannot apply `{}` to {} and {}{}",
            op.symbol(),
            left.type_name(),
            right.type_name(),
            if left.is_time() { left } else { right }.time_advice()
        ))
    };
    if let Some(result) = on_arrays(op, left, right, binary) {
        return result;
    }
    if let (BinaryOp::Mod, Value::Text(template)) = (op, left) {
        return super::format::percent(template, right).map(Value::from);
    }
    if left.is_time() || right.is_time() {
        return time::binary(op, left, right).unwrap_or_else(|| Err(mismatch()));
    }
    let inexact = || floats(op, to_float(left)?, to_float(right)?).map(Value::Float);
    if left.is_fraction() || right.is_fraction() {
        let is_arithmetic =
            op.level() >= BinaryOp::Add.level() && left.as_f64().and(right.as_f64()).is_some();
        return fraction::binary(op, left, right)
            .unwrap_or_else(|| if is_arithmetic { inexact() } else { Err(mismatch()) });
    }
    if left.is_decimal() || right.is_decimal() {
        return decimal::binary(op, left, right)
            .unwrap_or_else(|| if op == BinaryOp::Pow { inexact() } else { Err(mismatch()) });
    }
    if left.is_float() || right.is_float() {
        let is_bitwise = op.level() < BinaryOp::Add.level();
        return match (left.as_f64(), right.as_f64()) {
            (Some(_), Some(_)) if !is_bitwise => inexact(),
            _ => Err(mismatch()),
        };
    }
    match (left.as_big(), right.as_big()) {
        (Some(a), Some(b)) => integers(op, a, b),
        _ => collections(op, left, right)
            .or_else(|| dates::binary(op, left, right))
            .unwrap_or_else(|| Err(mismatch())),
    }
}

/// `None` unless the operation is on arrays. `apply` is the arithmetic of their numbers.
#[inline]
pub fn on_arrays(op: BinaryOp, left: &Value, right: &Value, apply: array::Apply) -> Option<Fallible<Value>> {
    match op {
        BinaryOp::MatMul => Some(array::product(left, right, apply)),
        _ => {
            (left.is_array() || right.is_array()).then(|| array::paired(left, right, &|a, b| apply(op, a, b)))
        }
    }
}

pub fn to_float(number: &Value) -> Fallible<f64> {
    match number.number()? {
        x if x.is_infinite() && !number.is_float() => Err(Fault::new("the int is too large for a float")),
        x => Ok(x),
    }
}

/// The integer equal to a whole float.
pub fn to_integer(whole: f64) -> Fallible<Value> {
    if whole.abs() < 9e18 {
        return Ok(Value::Int(whole as i64));
    }
    let error = || Fault::new(format!("cannot make an int of {}", Value::Float(whole)));
    BigInt::from_f64(whole).map(Value::from).ok_or_else(error)
}

fn small_integers(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::FloorDiv if b > 0 => Some(a.div_euclid(b)),
        BinaryOp::Mod if b > 0 => Some(a.rem_euclid(b)),
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        _ => None,
    }
}

pub(super) fn division_by_zero() -> Fault {
    Fault::new("division by zero")
}

fn integers(op: BinaryOp, a: BigInt, b: BigInt) -> Fallible<Value> {
    let count = || b.to_u64().unwrap_or(u64::MAX);
    let result = match op {
        BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Mod if b.is_zero() => return Err(division_by_zero()),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight if b.is_negative() => {
            return Err(Fault::new("cannot shift by a negative count"));
        }
        BinaryOp::Pow if b.is_negative() => {
            return floats(op, to_float(&a.into())?, to_float(&b.into())?).map(Value::Float);
        }
        BinaryOp::Div => return quotient(&a, &b).map(Value::Float),
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::FloorDiv => a.div_floor(&b),
        BinaryOp::Mod => a.mod_floor(&b),
        BinaryOp::Pow if a.bits() <= 1 && !b.is_zero() => a.pow(if b.is_odd() { 1 } else { 2 }),
        BinaryOp::Pow => {
            check_bits(a.bits().saturating_sub(1).saturating_mul(count()))?;
            a.pow(count() as u32)
        }
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::BitAnd => a & b,
        BinaryOp::ShiftLeft => {
            check_bits(count())?;
            a << count()
        }
        BinaryOp::ShiftRight => &a >> count().min(a.bits()),
        BinaryOp::MatMul => return Err(Fault::new("`@` multiplies arrays")),
    };
    check_bits(result.bits())?;
    Ok(result.into())
}

/// `a / b` rounded once, however large the two are.
pub fn quotient(a: &BigInt, b: &BigInt) -> Fallible<f64> {
    let shift = 66 + b.bits() as i64 - a.bits() as i64;
    let (whole, rest) = (a.abs() << shift.max(0)).div_rem(&(b.abs() << (-shift).max(0)));
    // The low bit records a remainder, so that a near tie rounds the right way.
    let sticky = whole.to_u128().unwrap_or(u128::MAX) | u128::from(!rest.is_zero());
    let size = libm::scalbn(sticky as f64, -shift.clamp(-4000, 4000) as i32);
    if size.is_infinite() {
        return Err(Fault::new("the quotient is too large for a float"));
    }
    Ok(if a.is_negative() == b.is_negative() { size } else { -size })
}

fn floats(op: BinaryOp, a: f64, b: f64) -> Fallible<f64> {
    let modulo = || match a % b {
        0.0 => 0.0f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    };
    Ok(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Mod if b == 0.0 => return Err(division_by_zero()),
        BinaryOp::Div => a / b,
        BinaryOp::Mod => modulo(),
        BinaryOp::FloorDiv => match (a - a % b) / b - f64::from(modulo() != a % b) {
            0.0 => 0.0f64.copysign(a / b),
            nearly_whole => nearly_whole.floor() + f64::from(nearly_whole - nearly_whole.floor() > 0.5),
        },
        _ => match a.powf(b) {
            power if power.is_finite() || !a.is_finite() || !b.is_finite() => power,
            _ if a == 0.0 => return Err(division_by_zero()),
            power if power.is_nan() => return Err(Fault::new("a negative number has no fractional power")),
            _ => return Err(Fault::new("the power is too large for a float")),
        },
    })
}

fn collections(op: BinaryOp, left: &Value, right: &Value) -> Option<Fallible<Value>> {
    if op == BinaryOp::Mul {
        let (items, times) = if left.length().is_some() { (left, right) } else { (right, left) };
        return repeat(items, times.as_big()?.max(BigInt::ZERO).to_usize().unwrap_or(usize::MAX));
    }
    let value = match (op, left, right) {
        (BinaryOp::Add, Value::Text(a), Value::Text(b)) => format!("{a}{b}").into(),
        (BinaryOp::Add, Value::Bytes(a), Value::Bytes(b)) => Value::Bytes([&a[..], b].concat().into()),
        (BinaryOp::Add, ..) => Value::list(left.as_list()?.iter().chain(right.as_list()?).cloned()),
        (BinaryOp::BitOr, Value::Record(a), Value::Record(b)) => {
            Value::record(a.iter().chain(b.iter()).map(|(key, value)| (key.0.clone(), value.clone())))
        }
        (_, Value::Set(a), Value::Set(b)) => Value::Set(Arc::new(sets(op, a, b)?)),
        (_, Value::View(_), _) | (.., Value::View(_)) => {
            Value::Set(Arc::new(sets(op, &left.members().ok()?, &right.members().ok()?)?))
        }
        _ => return None,
    };
    Some(check_items(value.weight()).map(|()| value))
}

fn sets(op: BinaryOp, a: &Set, b: &Set) -> Option<Set> {
    match op {
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitXor => Some(a ^ b),
        BinaryOp::Sub => Some(a - b),
        _ => None,
    }
}

fn repeat(items: &Value, times: usize) -> Option<Fallible<Value>> {
    let times = if items.length()? == 0 { 0 } else { times };
    if let Err(fault) = check_items((items.weight() - 1).saturating_mul(times)) {
        return Some(Err(fault));
    }
    Some(Ok(match items {
        Value::Text(text) => text.repeat(times).into(),
        Value::Bytes(bytes) => Value::Bytes(bytes.repeat(times).into()),
        _ => Value::list(std::iter::repeat_n(items.as_list()?, times).flatten().cloned()),
    }))
}
