//! Durations, with the fields and the text that Python gives them.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use num_bigint::BigInt;

use super::decimal::{BigDecimal, RoundingMode};
use super::fraction::{self, Fraction};
use super::{Fallible, Fault, Value};

/// In microseconds, the unit that Python counts in.
pub const SECOND: i128 = 1_000_000;
pub const DAY: i128 = 86_400 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration {
    /// Java's durations are this fine.
    pub nanoseconds: i128,
}

fn too_long() -> Fault {
    Fault::new("the duration is too long")
}

impl Duration {
    pub fn new(microseconds: i128) -> Self {
        Self { nanoseconds: microseconds * 1000 }
    }

    /// Python's range is a billion days.
    pub(super) fn checked(nanoseconds: i128) -> Fallible<Self> {
        let fits = nanoseconds.unsigned_abs() / 1000 < 1_000_000_000 * DAY as u128;
        fits.then_some(Self { nanoseconds }).ok_or_else(too_long)
    }

    pub fn microseconds(self) -> i128 {
        self.nanoseconds.div_euclid(1000)
    }

    pub fn seconds(self) -> f64 {
        fraction::to_float(&Fraction::new(self.nanoseconds.into(), (1000 * SECOND).into()))
    }

    pub fn exact_seconds(self) -> Value {
        BigDecimal::new(self.nanoseconds.into(), 9).into()
    }

    /// How many of `unit` microseconds it has: an int if that is whole.
    pub fn count_of(self, unit: i128) -> Value {
        let count = Fraction::new(self.nanoseconds.into(), (1000 * unit).into());
        if count.is_integer() { count.to_integer().into() } else { Value::Float(fraction::to_float(&count)) }
    }

    pub fn field(self, name: &str) -> Option<Value> {
        let microseconds = self.microseconds();
        Some(Value::Int(match name {
            "days" => microseconds.div_euclid(DAY),
            "seconds" => microseconds.rem_euclid(DAY) / SECOND,
            "microseconds" => microseconds.rem_euclid(SECOND),
            _ => return None,
        } as i64))
    }

    /// The microseconds past the second, with a fraction if it has nanoseconds.
    pub fn past_second(self) -> Value {
        Self { nanoseconds: self.nanoseconds.rem_euclid(1000 * SECOND) }.count_of(1)
    }

    /// As in Python, the exact product is rounded once, to microseconds unless the duration is finer.
    pub(super) fn times(self, factor: &Fraction, mode: RoundingMode) -> Fallible<Self> {
        let step = if self.nanoseconds % 1000 == 0 { 1000 } else { 1 };
        let steps = fraction::whole(&(factor * BigInt::from(self.nanoseconds / step)), mode);
        Self::checked((steps * step).try_into().map_err(|_| too_long())?)
    }
}

/// Python's `str`: `-1 day, 23:59:59.500000`.
impl Display for Duration {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (days, rest) =
            (self.microseconds().div_euclid(DAY), self.microseconds().rem_euclid(DAY) / SECOND);
        if days != 0 {
            write!(out, "{days} day{}, ", if days.abs() == 1 { "" } else { "s" })?;
        }
        let past_second = decimals(self.nanoseconds.rem_euclid(1000 * SECOND) as i32);
        write!(out, "{}:{:02}:{:02}{past_second}", rest / 3600, rest / 60 % 60, rest % 60)
    }
}

/// The point and the digits after a second: none, six, or nine where six would lose some.
pub(super) fn decimals(nanoseconds: i32) -> String {
    match nanoseconds {
        0 => String::new(),
        _ if nanoseconds % 1000 == 0 => format!(".{:06}", nanoseconds / 1000),
        _ => format!(".{nanoseconds:09}"),
    }
}

/// `count` times `unit` microseconds, if that is within Python's range.
pub fn scaled(count: &Value, unit: i128) -> Fallible<i128> {
    let product = match count.as_i64() {
        Some(whole) => unit.checked_mul(whole.into()),
        None => Some((count.number()? * unit as f64).round_ties_even())
            .filter(|x| x.is_finite())
            .map(|x| x as i128),
    };
    Duration::checked(product.ok_or_else(too_long)?.saturating_mul(1000)).map(Duration::microseconds)
}

impl From<Duration> for Value {
    fn from(duration: Duration) -> Self {
        Self::Duration(Arc::new(duration))
    }
}
