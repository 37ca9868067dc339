//! Exact fractions, with the meaning of Python's `Fraction`.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::ast::BinaryOp;
use super::decimal::{self, RoundingMode};
use super::limits::check_bits;
use super::{Fallible, Fault, Value, arith};

pub type Fraction = num_rational::Ratio<BigInt>;

impl From<Fraction> for Value {
    fn from(number: Fraction) -> Self {
        Self::Fraction(Arc::new(number))
    }
}

impl Value {
    pub fn is_fraction(&self) -> bool {
        matches!(self.bare(), Self::Fraction(_))
    }

    /// The exact value of any number but a float.
    pub fn as_fraction(&self) -> Option<Fraction> {
        match self.bare() {
            Self::Fraction(number) => Some(Fraction::clone(number)),
            Self::Decimal(number) => {
                let text = number.to_plain_string();
                let places = text.split_once('.').map_or(0, |(_, digits)| digits.len());
                Some(Fraction::new(text.replace('.', "").parse().ok()?, BigInt::from(10).pow(places as u32)))
            }
            other => other.as_big().map(Fraction::from_integer),
        }
    }
}

pub fn to_float(number: &Fraction) -> f64 {
    let overflow = if number.is_negative() { f64::NEG_INFINITY } else { f64::INFINITY };
    arith::quotient(number.numer(), number.denom()).unwrap_or(overflow)
}

/// The exact value of a finite float.
pub fn of_float(x: f64) -> Option<Fraction> {
    let (digits, power, sign) = num_traits::Float::integer_decode(Some(x).filter(|x| x.is_finite())?);
    Some(
        Fraction::from_integer(BigInt::from(digits) * sign)
            * Fraction::from_integer(2.into()).pow(power.into()),
    )
}

/// `3/4`, or a decimal.
pub fn parse(text: &str) -> Option<Fraction> {
    let part = |text: &str| Value::from(decimal::parse(text)?).as_fraction();
    match text.split_once('/') {
        Some((above, below)) => Some(part(above)? / part(below).filter(|it| !it.is_zero())?),
        None => part(text),
    }
}

pub fn whole(number: &Fraction, mode: RoundingMode) -> BigInt {
    match mode {
        RoundingMode::Floor => number.floor().to_integer(),
        RoundingMode::Ceiling => number.ceil().to_integer(),
        RoundingMode::Down => number.to_integer(),
        _ if *number.denom() == 2.into() => (number / BigInt::from(2)).round().to_integer() * 2,
        _ => number.round().to_integer(),
    }
}

/// `None` if the result is no fraction, as beside a float.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Fallible<Value>> {
    let (a, b) = (left.as_fraction()?, right.as_fraction()?);
    let bits = |number: &Fraction| number.numer().bits().max(number.denom().bits());
    let divides_by_zero = match op {
        BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Mod => b.is_zero(),
        BinaryOp::Pow => a.is_zero() && b.is_negative(),
        _ => false,
    };
    let result = match op {
        _ if divides_by_zero => return Some(Err(Fault::new("division by zero"))),
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::FloorDiv => return Some(Ok((a / b).floor().to_integer().into())),
        BinaryOp::Mod => &a - (&a / &b).floor() * b,
        BinaryOp::Pow if b.is_integer() => {
            let count = i32::try_from(b.to_integer()).unwrap_or(i32::MAX);
            if let Err(fault) = check_bits(bits(&a).saturating_mul(count.unsigned_abs().into())) {
                return Some(Err(fault));
            }
            a.pow(count)
        }
        _ => return None,
    };
    Some(check_bits(bits(&result)).map(|()| result.into()))
}
