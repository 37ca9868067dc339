//! Exact decimal arithmetic, with the meaning of Python's `Decimal`.

use std::num::NonZeroU64;
use std::sync::Arc;

pub use bigdecimal::{BigDecimal, RoundingMode};
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::ast::BinaryOp;
use super::limits::check_bits;
use super::{Fallible, Fault, Value};

/// Digits in a quotient or a power, as in Python's default context.
const PRECISION: NonZeroU64 = NonZeroU64::new(28).expect("28 is not zero");

impl From<BigDecimal> for Value {
    fn from(number: BigDecimal) -> Self {
        Self::Decimal(Arc::new(number))
    }
}

impl Value {
    pub fn is_decimal(&self) -> bool {
        matches!(self.bare(), Self::Decimal(_))
    }

    /// A float is read as it is written, so that `0.1` beside a decimal is exactly a tenth.
    pub fn as_decimal(&self) -> Option<BigDecimal> {
        match self.bare() {
            Self::Decimal(number) => Some(BigDecimal::clone(number)),
            Self::Float(x) => format!("{x:e}").parse().ok(),
            other => other.as_big().map(BigDecimal::from),
        }
    }
}

/// `None` if `text` is no number, or has so large an exponent that its digits would not fit the limit.
pub fn parse(text: &str) -> Option<BigDecimal> {
    text.trim().parse().ok().filter(|number| check_size(number).is_ok())
}

fn check_size(number: &BigDecimal) -> Fallible<()> {
    check_bits(
        number.digits().saturating_add(number.fractional_digit_count().unsigned_abs()).saturating_mul(4),
    )
}

pub fn whole(number: &BigDecimal, mode: RoundingMode) -> Value {
    number.with_scale_round(0, mode).into_bigint_and_exponent().0.into()
}

pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Fallible<Value>> {
    let (a, b) = (left.as_decimal()?, right.as_decimal()?);
    let result = match op {
        BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Mod if b.is_zero() => {
            return Some(Err(Fault::new("division by zero")));
        }
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => rounded(a / b),
        // As in Python, these two round toward zero for decimals.
        BinaryOp::FloorDiv => (&(&a - &a % &b) / &b).with_scale(0),
        BinaryOp::Mod => a % b,
        BinaryOp::Pow if right.is_float() && !b.is_integer() => return None,
        BinaryOp::Pow => return Some(power(&a, &b)),
        _ => return None,
    };
    Some(check_size(&result).map(|()| result.into()))
}

fn rounded(number: BigDecimal) -> BigDecimal {
    if number.digits() > PRECISION.get() {
        number.with_precision_round(PRECISION, RoundingMode::HalfEven)
    } else {
        number
    }
}

fn power(base: &BigDecimal, exponent: &BigDecimal) -> Fallible<Value> {
    if base.is_zero() && exponent.is_negative() {
        return Err(Fault::new("division by zero"));
    }
    let count = exponent.abs().to_u64().unwrap_or(u64::MAX);
    let length = base.digits() + base.fractional_digit_count().unsigned_abs();
    check_bits(count.saturating_mul(length * 4))?;
    let result = if exponent.is_integer() {
        let (digits, places) = base.as_bigint_and_exponent();
        let exact = BigDecimal::new(digits.pow(count as u32), places * count as i64);
        if exponent.is_negative() { BigDecimal::one() / exact } else { exact }
    } else if base.is_negative() {
        return Err(Fault::new("a negative number has no fractional power"));
    } else {
        fractional_power(base, exponent).ok_or_else(|| Fault::new("the power has no value"))?
    };
    Ok(rounded(result).into())
}

/// With digits to spare, so that rounding it again is right.
fn fractional_power(base: &BigDecimal, exponent: &BigDecimal) -> Option<BigDecimal> {
    let [base, exponent] = [base, exponent].map(|it| it.to_plain_string().parse::<dashu_float::DBig>().ok());
    let context =
        dashu_float::Context::<dashu_float::round::mode::HalfEven>::new(2 * PRECISION.get() as usize);
    parse(&context.powf(base?.repr(), exponent?.repr(), None).ok()?.value().to_string())
}
