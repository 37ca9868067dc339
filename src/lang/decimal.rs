//! Exact decimal arithmetic, with the meaning of Python's `Decimal`.

use std::num::NonZeroU64;
use std::sync::Arc;

pub use bigdecimal::{BigDecimal, RoundingMode};
use num_bigint::BigInt;
use num_traits::Zero;

use super::ast::BinaryOp;
use super::limits::check_bits;
use super::{Fallible, Fault, Value};

/// Digits in a quotient, as in Python's default context.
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
            other => other.as_big()?.to_string().parse().ok(),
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
    number.with_scale_round(0, mode).to_plain_string().parse::<BigInt>().unwrap_or_default().into()
}

pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Fallible<Value>> {
    let (a, b) = (left.as_decimal()?, right.as_decimal()?);
    let quotient = |a: &BigDecimal, b: &BigDecimal| match a / b {
        long if long.digits() > PRECISION.get() => {
            long.with_precision_round(PRECISION, RoundingMode::HalfEven)
        }
        exact => exact,
    };
    let result = match op {
        BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Mod if b.is_zero() => {
            return Some(Err(Fault::new("division by zero")));
        }
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => quotient(&a, &b),
        // As in Python, these two round toward zero for decimals.
        BinaryOp::FloorDiv => (&(&a - &a % &b) / &b).with_scale(0),
        BinaryOp::Mod => a % b,
        BinaryOp::Pow => {
            let count = right.as_i64()?;
            if let Err(fault) = check_bits(count.unsigned_abs().saturating_mul(a.digits() * 64)) {
                return Some(Err(fault));
            }
            let power = (0..count.unsigned_abs()).fold(BigDecimal::from(1), |power, _| power * &a);
            if count < 0 { return binary(BinaryOp::Div, &Value::Int(1), &power.into()) } else { power }
        }
        _ => return None,
    };
    Some(check_size(&result).map(|()| result.into()))
}
