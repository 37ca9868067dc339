//! Datetimes and durations, with the arithmetic and the fields that Python gives them.
//!
//! Each also has a plain view, which serves the operations that it lacks: ISO text, and a number of days.

use std::cmp::Ordering;
use std::sync::Arc;

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use num_bigint::BigInt;
use num_traits::Zero;

use super::ast::BinaryOp;
use super::decimal::RoundingMode;
use super::fraction::{self, Fraction};
use super::{Fallible, Fault, Value};

/// In microseconds, the unit of both kinds.
pub const SECOND: i128 = 1_000_000;
pub const DAY: i128 = 86_400 * SECOND;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// As a clock on the wall shows it.
    pub wall: DateTime,
    /// `None` if it is naive.
    pub offset: Option<Offset>,
    pub zone: Option<Arc<str>>,
    pub view: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Duration {
    pub microseconds: i128,
    pub view: Value,
}

pub fn zone(name: &str) -> Fallible<TimeZone> {
    TimeZone::get(name).map_err(|_| {
        Fault::new(format!("there is no zone `{name}`; write it as \"Europe/Paris\" or \"UTC\""))
    })
}

fn out_of_range() -> Fault {
    Fault::new("the datetime is outside the years 1 to 9999")
}

impl Moment {
    fn new(wall: DateTime, offset: Option<Offset>, zone: Option<Arc<str>>) -> Self {
        let fraction = if wall.subsec_nanosecond() == 0 {
            String::new()
        } else {
            format!(".{:06}", wall.subsec_nanosecond() / 1000)
        };
        let suffix = offset.map(|offset| {
            let (sign, size) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs());
            let seconds = if size % 60 == 0 { String::new() } else { format!(":{:02}", size % 60) };
            format!("{sign}{:02}:{:02}{seconds}", size / 3600, size / 60 % 60)
        });
        let view =
            format!("{}{fraction}{}", wall.strftime("%Y-%m-%dT%H:%M:%S"), suffix.unwrap_or_default()).into();
        Self { wall, offset, zone, view }
    }

    pub fn naive(wall: DateTime) -> Self {
        Self::new(wall, None, None)
    }

    /// As in Python, a time that a clock change repeats or skips has the offset from before the change.
    pub fn on_wall(wall: DateTime, name: &Arc<str>) -> Fallible<Self> {
        let offset = match zone(name)?.to_ambiguous_timestamp(wall).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        };
        Ok(Self::new(wall, Some(offset), Some(name.clone())))
    }

    /// `instant` counts from 1970 in UTC.
    pub fn at_instant(instant: i128, name: &Arc<str>) -> Fallible<Self> {
        let stamp = Timestamp::from_nanosecond(instant.saturating_mul(1000)).map_err(|_| out_of_range())?;
        let offset = zone(name)?.to_offset(stamp);
        Ok(Self::new(offset.to_datetime(stamp), Some(offset), Some(name.clone())))
    }

    /// From ISO 8601 text, which stays its view. A date alone is its midnight.
    pub fn parse(text: &str, zone: Option<&str>) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let wall = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Some(Self { wall, offset: pieces.to_numeric_offset(), zone: zone.map(Arc::from), view: text.into() })
    }

    /// With the view that Python would write.
    pub fn respelt(self) -> Self {
        Self::new(self.wall, self.offset, self.zone)
    }

    /// Another time on the same clock.
    pub fn with_wall(&self, wall: DateTime) -> Fallible<Self> {
        match &self.zone {
            _ if wall.year() < 1 => Err(out_of_range()),
            Some(name) if zone(name).is_ok() => Self::on_wall(wall, name),
            _ => Ok(Self::new(wall, self.offset, self.zone.clone())),
        }
    }

    pub fn wall_count(&self) -> i128 {
        self.wall.duration_since(EPOCH).as_micros()
    }

    /// From 1970 in UTC. A naive one is taken to be in UTC.
    pub fn instant(&self) -> i128 {
        self.wall_count() - self.offset.map_or(0, |offset| i128::from(offset.seconds()) * SECOND)
    }

    /// Within one zone Python counts by the wall clock, and between two by the instant.
    pub fn since(&self, other: &Self) -> Fallible<i128> {
        match (
            self.offset.is_some() == other.offset.is_some(),
            self.zone.is_some() && self.zone == other.zone,
        ) {
            (false, _) => Err(Fault::new("one datetime is naive, and the other has a zone")),
            (_, true) => Ok(self.wall_count() - other.wall_count()),
            _ => Ok(self.instant() - other.instant()),
        }
    }

    pub fn plus(&self, microseconds: i128) -> Fallible<Self> {
        let by = SignedDuration::from_micros(microseconds.try_into().map_err(|_| out_of_range())?);
        self.with_wall(self.wall.checked_add(by).map_err(|_| out_of_range())?)
    }

    pub fn field(&self, name: &str) -> Option<Value> {
        let wall = self.wall;
        Some(Value::Int(match name {
            "year" => wall.year().into(),
            "month" => wall.month().into(),
            "day" => wall.day().into(),
            "hour" => wall.hour().into(),
            "minute" => wall.minute().into(),
            "second" => wall.second().into(),
            "microsecond" => (wall.subsec_nanosecond() / 1000).into(),
            "fold" => self.with_wall(wall).is_ok_and(|first| first.offset != self.offset).into(),
            "tzinfo" => {
                let fixed = || self.offset.map(|offset| offset.to_string().into());
                return Some(self.zone.clone().map(Value::Text).or_else(fixed).unwrap_or_default());
            }
            _ => return None,
        }))
    }
}

impl Duration {
    pub fn new(microseconds: i128) -> Self {
        let whole = i64::try_from(microseconds / DAY).ok().filter(|_| microseconds % DAY == 0);
        Self {
            microseconds,
            view: whole.map_or(Value::Float(microseconds as f64 / SECOND as f64 / 86_400.0), Value::Int),
        }
    }

    pub fn seconds(&self) -> f64 {
        self.microseconds as f64 / SECOND as f64
    }

    pub fn field(&self, name: &str) -> Option<Value> {
        Some(Value::Int(match name {
            "days" => self.microseconds.div_euclid(DAY),
            "seconds" => self.microseconds.rem_euclid(DAY) / SECOND,
            "microseconds" => self.microseconds.rem_euclid(SECOND),
            _ => return None,
        } as i64))
    }
}

/// `count` times `unit` microseconds, if that is within Python's range of a billion days.
pub fn scaled(count: &Value, unit: i128) -> Fallible<i128> {
    let product = match count.as_i64() {
        Some(whole) => unit.checked_mul(whole.into()),
        None => Some((count.number()? * unit as f64).round_ties_even())
            .filter(|x| x.is_finite())
            .map(|x| x as i128),
    };
    product
        .filter(|size| size.unsigned_abs() < 1_000_000_000 * DAY as u128)
        .ok_or_else(|| Fault::new("the duration is too long"))
}

impl From<Moment> for Value {
    fn from(moment: Moment) -> Self {
        Self::Moment(Arc::new(moment))
    }
}

impl From<Duration> for Value {
    fn from(duration: Duration) -> Self {
        Self::Duration(Arc::new(duration))
    }
}

impl Value {
    #[inline]
    pub fn is_time(&self) -> bool {
        matches!(self, Self::Moment(_) | Self::Duration(_))
    }

    /// The microseconds of a duration, or of a number of days.
    pub fn as_microseconds(&self) -> Option<i128> {
        if let Self::Duration(own) = self { Some(own.microseconds) } else { scaled(self, DAY).ok() }
    }
}

/// Two datetimes, where a date beside one is its midnight in UTC, as JavaScript has it.
fn moments(left: &Value, right: &Value) -> Option<[Moment; 2]> {
    let midnight = |date: &jiff::civil::Date, like: &Moment| {
        Moment::new((*date).into(), like.offset.map(|_| Offset::UTC), None)
    };
    match (left, right) {
        (Value::Moment(a), Value::Moment(b)) => Some([Moment::clone(a), Moment::clone(b)]),
        (Value::Moment(a), Value::Date(b)) => Some([Moment::clone(a), midnight(b, a)]),
        (Value::Date(a), Value::Moment(b)) => Some([midnight(a, b), Moment::clone(b)]),
        _ => None,
    }
}

/// `None` unless both are datetimes, or both are durations.
pub fn order(left: &Value, right: &Value) -> Option<Fallible<Ordering>> {
    if let (Value::Duration(a), Value::Duration(b)) = (left, right) {
        return Some(Ok(a.microseconds.cmp(&b.microseconds)));
    }
    moments(left, right).map(|[a, b]| a.since(&b).map(|gap| gap.cmp(&0)))
}

/// `None` if the operation is one of their views.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Fallible<Value>> {
    let duration = |microseconds: i128| Value::from(Duration::new(microseconds));
    if let Some([a, b]) = moments(left, right).filter(|_| op == BinaryOp::Sub) {
        return Some(a.since(&b).map(duration));
    }
    Some(match (op, left, right) {
        (BinaryOp::Add, Value::Moment(from), by) | (BinaryOp::Add, by, Value::Moment(from)) => {
            from.plus(by.as_microseconds()?).map(Value::from)
        }
        (BinaryOp::Sub, Value::Moment(from), by) => from.plus(-by.as_microseconds()?).map(Value::from),
        (BinaryOp::Add | BinaryOp::Sub, Value::Date(_), Value::Duration(by)) => {
            super::arith::binary(op, left, &by.field("days")?)
        }
        (BinaryOp::Add, ..) => Ok(duration(left.as_microseconds()? + right.as_microseconds()?)),
        (BinaryOp::Sub, ..) => Ok(duration(left.as_microseconds()? - right.as_microseconds()?)),
        (_, Value::Duration(a), Value::Duration(b)) => {
            let [a, b] = [a, b].map(|side| Value::from(BigInt::from(side.microseconds)));
            let result = super::arith::binary(op, &a, &b);
            match op {
                BinaryOp::Div | BinaryOp::FloorDiv => result,
                BinaryOp::Mod => result.and_then(|rest| scaled(&rest, 1)).map(duration),
                _ => return None,
            }
        }
        (BinaryOp::Mul, Value::Duration(own), factor) | (BinaryOp::Mul, factor, Value::Duration(own)) => {
            // What is too long for a duration is a number of days, turned into a smaller unit.
            Ok(duration(times(own.microseconds, exactly(factor)?)?))
        }
        (BinaryOp::Div, Value::Duration(own), divisor) => {
            Ok(duration(times(own.microseconds, exactly(divisor).filter(|it| !it.is_zero())?.recip())?))
        }
        _ => return None,
    })
}

fn exactly(number: &Value) -> Option<Fraction> {
    number.as_fraction().or_else(|| fraction::of_float(number.as_f64()?))
}

/// As in Python, the exact product is rounded once, with halves to even. `None` if it is too long for a duration.
fn times(microseconds: i128, factor: Fraction) -> Option<i128> {
    let nearest = fraction::whole(&(factor * BigInt::from(microseconds)), RoundingMode::HalfEven);
    scaled(&Value::Int(1), nearest.try_into().ok()?).ok()
}
