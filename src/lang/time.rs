//! Datetimes, and the arithmetic and the comparisons that Python gives dates, datetimes and durations.

use std::cmp::Ordering;
use std::sync::Arc;

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use super::ast::{BinaryOp, CompareOp};
use super::decimal::RoundingMode;
pub use super::duration::{DAY, Duration, SECOND, scaled};
use super::fraction::{self, Fraction};
use super::{Fallible, Fault, Value, arith, duration};

pub const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// In the order of Python's parameters.
pub(super) const FIELDS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "microsecond"];

#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// As a clock on the wall shows it.
    pub wall: DateTime,
    /// `None` if it is naive.
    pub offset: Option<Offset>,
    pub zone: Option<Arc<str>>,
    /// It came as a JavaScript `Date` or a Java `Instant`, which knows no zone. Dates and naive datetimes are
    /// passed to such code as if in UTC, so it stands for those too.
    pub is_instant: bool,
    /// It came from Java, which tells apart the two times that a clock change shows alike.
    pub ignores_wall: bool,
}

pub fn zone(name: &str) -> Fallible<TimeZone> {
    TimeZone::get(name).map_err(|_| {
        Fault::new(format!("there is no zone `{name}`; write it as \"Europe/Paris\" or \"UTC\""))
    })
}

/// The days from 1970 to `date`.
pub fn day_number(date: jiff::civil::Date) -> i64 {
    date.duration_since(EPOCH.date()).as_hours() / 24
}

fn out_of_range() -> Fault {
    Fault::new("the datetime is outside the years 1 to 9999")
}

impl Moment {
    fn new(wall: DateTime, offset: Option<Offset>, zone: Option<Arc<str>>) -> Self {
        Self { wall, offset, zone, is_instant: false, ignores_wall: false }
    }

    /// As Python's `isoformat` writes it.
    pub fn iso_text(&self) -> String {
        let suffix = self.offset.map(|offset| {
            let (sign, size) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs());
            let seconds = if size % 60 == 0 { String::new() } else { format!(":{:02}", size % 60) };
            format!("{sign}{:02}:{:02}{seconds}", size / 3600, size / 60 % 60)
        });
        let decimals = duration::decimals(self.wall.subsec_nanosecond());
        format!("{}{decimals}{}", self.wall.strftime("%Y-%m-%dT%H:%M:%S"), suffix.unwrap_or_default())
    }

    /// Python's `repr`. It names the time on the wall, which a conversion would move if a clock change skips it.
    pub fn python_repr(&self) -> String {
        let mut counts: Vec<Value> = FIELDS.iter().filter_map(|name| self.field(name)).collect();
        while counts.len() > 5 && counts.pop_if(|last| !last.truthy()).is_some() {}
        let mut parts: Vec<String> = counts.iter().map(Value::to_string).collect();
        parts.extend(self.field("fold").filter(Value::truthy).map(|_| "fold=1".into()));
        parts.extend(self.offset.map(|offset| match self.zone.as_deref() {
            Some(name) if name != "UTC" => {
                format!("tzinfo=zoneinfo.ZoneInfo(key={})", Value::from(name).to_python_repr())
            }
            _ if offset == Offset::UTC => "tzinfo=datetime.timezone.utc".into(),
            _ => {
                let ahead = Value::from(Duration::new(i128::from(offset.seconds()) * SECOND));
                format!("tzinfo=datetime.timezone({})", ahead.to_python_repr())
            }
        }));
        format!("datetime.datetime({})", parts.join(", "))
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

    /// From ISO 8601 text. A date alone is its midnight.
    pub fn parse(text: &str, zone: Option<&str>) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let wall = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Some(Self::new(wall, pieces.to_numeric_offset(), zone.map(Arc::from)))
    }

    /// From ISO 8601 text in UTC.
    pub fn parse_instant(text: &str) -> Option<Self> {
        let given = Self::parse(text, Some("UTC")).filter(|moment| moment.offset == Some(Offset::UTC))?;
        Some(Self { is_instant: true, ..given })
    }

    /// Another time on the same clock.
    pub fn with_wall(&self, wall: DateTime) -> Fallible<Self> {
        match &self.zone {
            _ if wall.year() < 1 => Err(out_of_range()),
            _ if self.is_instant => Ok(Self { wall, ..self.clone() }),
            Some(name) if zone(name).is_ok() => Self::on_wall(wall, name),
            _ => Ok(Self::new(wall, self.offset, self.zone.clone())),
        }
    }

    /// The date that it stands for if it is an instant at midnight, which is how JavaScript holds a date.
    pub fn as_date(&self) -> Option<jiff::civil::Date> {
        let is_midnight = self.wall.time() == jiff::civil::Time::midnight();
        (is_midnight && self.is_instant).then(|| self.wall.date())
    }

    pub fn wall_count(&self) -> i128 {
        self.wall.duration_since(EPOCH).as_micros()
    }

    /// From 1970 in UTC. A naive one is taken to be in UTC.
    pub fn instant(&self) -> i128 {
        self.wall_count() - self.offset.map_or(0, |offset| i128::from(offset.seconds()) * SECOND)
    }

    /// Within one zone Python counts by the wall clock, and between two by the instant.
    pub fn since(&self, other: &Self) -> Fallible<Duration> {
        let on_wall = self.wall.duration_since(other.wall);
        let gap = match (self.offset, other.offset) {
            (None, None) => on_wall,
            (None, _) | (_, None) if self.is_instant || other.is_instant => on_wall,
            (Some(_), Some(_))
                if self.zone.is_some()
                    && self.zone == other.zone
                    && !(self.ignores_wall || other.ignores_wall) =>
            {
                on_wall
            }
            (Some(own), Some(others)) => on_wall - own.duration_since(others),
            _ => return Err(Fault::new("one datetime is naive, and the other has a zone")),
        };
        Ok(Duration { nanoseconds: gap.as_nanos() })
    }

    pub fn plus(&self, microseconds: i128) -> Fallible<Self> {
        self.after(Duration::new(microseconds))
    }

    fn after(&self, by: Duration) -> Fallible<Self> {
        let by = SignedDuration::try_from_nanos_i128(by.nanoseconds).ok_or_else(out_of_range)?;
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

impl From<Moment> for Value {
    fn from(moment: Moment) -> Self {
        Self::Moment(Arc::new(moment))
    }
}

impl Value {
    #[inline]
    pub fn is_time(&self) -> bool {
        matches!(self, Self::Moment(_) | Self::Duration(_))
    }

    /// A datetime, or a date's midnight.
    pub fn as_moment(&self) -> Option<Moment> {
        match self {
            Self::Moment(moment) => Some(Moment::clone(moment)),
            Self::Date(date) => Some(Moment::naive((*date).into())),
            _ => None,
        }
    }

    pub fn as_microseconds(&self) -> Option<i128> {
        if let Self::Duration(own) = self { Some(own.microseconds()) } else { None }
    }

    /// For a program that has no such types: a datetime's ISO text, or a duration's seconds.
    pub fn time_as_plain(&self) -> Option<Value> {
        match self {
            Self::Moment(moment) => Some(moment.iso_text().into()),
            Self::Duration(duration) => Some(duration.count_of(SECOND)),
            _ => None,
        }
    }

    /// How to write what was probably meant, where a time stands in the place of a number or of text.
    pub fn time_advice(&self) -> &'static str {
        match self {
            Self::Moment(_) => "; for its text write `t.isoformat()`, and to move it `t + timedelta(days=n)`",
            Self::Duration(_) => {
                "; write a duration as `timedelta(days=n)`, and its days as `d / timedelta(days=1)` or `d.days`"
            }
            _ => "",
        }
    }
}

/// Two datetimes, where a date beside one is its midnight.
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
        return Some(Ok(a.cmp(b)));
    }
    moments(left, right).map(|[a, b]| a.since(&b).map(|gap| gap.nanoseconds.cmp(&0)))
}

/// Whether two values, of which one is a time, are equal. `numbers` decides for the seconds of two durations.
pub fn alike(left: &Value, right: &Value, numbers: &mut impl FnMut(&Value, &Value) -> bool) -> bool {
    match (left, right) {
        (Value::Duration(a), Value::Duration(b)) => a == b || numbers(&a.exact_seconds(), &b.exact_seconds()),
        (Value::Moment(a), Value::Moment(b)) => a.since(b).is_ok_and(|gap| gap.nanoseconds == 0),
        (Value::Moment(moment), Value::Date(date)) | (Value::Date(date), Value::Moment(moment)) => {
            moment.as_date() == Some(*date)
        }
        _ => false,
    }
}

/// Refuses a comparison that can never be true, though its two sides look alike: `d == 3`, `t == "2024-01-31"`.
/// Python's silent `False` would make `d != 0` hold whatever the code does.
#[inline]
pub fn refuse_mixed(left: &Value, op: CompareOp, right: &Value) -> Fallible<()> {
    match op {
        CompareOp::Is | CompareOp::IsNot => Ok(()),
        CompareOp::In | CompareOp::NotIn => {
            let items = right.as_list().filter(|_| left.is_time()).unwrap_or_default();
            items.iter().try_for_each(|item| refuse_mixed(left, CompareOp::Eq, item))
        }
        _ if left.is_time() => refuse_beside(left, op, right),
        _ if right.is_time() => refuse_beside(right, op, left),
        _ => Ok(()),
    }
}

fn refuse_beside(time: &Value, op: CompareOp, other: &Value) -> Fallible<()> {
    let advice = match (time, other) {
        (Value::Duration(_), _) if other.is_number() => time.time_advice(),
        (Value::Moment(_), Value::Text(text)) if op.is_ordering() || Moment::parse(text, None).is_some() => {
            "; write `datetime(text)`, or `t.isoformat()`"
        }
        (Value::Moment(own), Value::Date(_)) if !op.is_ordering() && !own.is_instant => "; write `t.date()`",
        _ => return Ok(()),
    };
    Err(Fault::new(format!("cannot compare {} with {}{advice}", time.type_name(), other.type_name())))
}

/// `None` if Python has no such operation.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Fallible<Value>> {
    use BinaryOp::{Add, Div, FloorDiv, Mod, Mul, Sub};
    if let Some([a, b]) = moments(left, right).filter(|_| op == Sub) {
        return Some(a.since(&b).map(Value::from));
    }
    let duration = match (op, left, right) {
        (Add, Value::Moment(from), Value::Duration(by)) | (Add, Value::Duration(by), Value::Moment(from)) => {
            return Some(from.after(**by).map(Value::from));
        }
        (Sub, Value::Moment(from), Value::Duration(by)) => {
            return Some(from.after(Duration { nanoseconds: -by.nanoseconds }).map(Value::from));
        }
        (Add | Sub, date @ Value::Date(_), Value::Duration(by))
        | (Add, Value::Duration(by), date @ Value::Date(_)) => {
            return Some(arith::binary(op, date, &by.field("days")?));
        }
        (Div | FloorDiv, Value::Duration(a), Value::Duration(b)) => {
            let [a, b] = [a, b].map(|side| Value::from(BigInt::from(side.nanoseconds)));
            return Some(arith::binary(op, &a, &b));
        }
        (Add, Value::Duration(a), Value::Duration(b)) => Duration::checked(a.nanoseconds + b.nanoseconds),
        (Sub, Value::Duration(a), Value::Duration(b)) => Duration::checked(a.nanoseconds - b.nanoseconds),
        (Mod, Value::Duration(_), Value::Duration(b)) if b.nanoseconds == 0 => Err(arith::division_by_zero()),
        (Mod, Value::Duration(a), Value::Duration(b)) => {
            Duration::checked(a.nanoseconds.mod_floor(&b.nanoseconds))
        }
        (Mul, Value::Duration(own), factor) | (Mul, factor, Value::Duration(own)) => {
            own.times(&exactly(factor)?, RoundingMode::HalfEven)
        }
        (Div | FloorDiv, Value::Duration(own), divisor) => match exactly(divisor)? {
            zero if zero.is_zero() => Err(arith::division_by_zero()),
            divisor if op == Div => own.times(&divisor.recip(), RoundingMode::HalfEven),
            divisor => own.times(&divisor.recip(), RoundingMode::Floor),
        },
        _ => return None,
    };
    Some(duration.map(Value::from))
}

fn exactly(number: &Value) -> Option<Fraction> {
    number.as_fraction().or_else(|| fraction::of_float(number.as_f64()?))
}
