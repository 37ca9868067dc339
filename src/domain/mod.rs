//! Domains: the sets that inputs come from. Draw a value, test one, simplify one.

mod dice;
mod display;
mod draw;
mod draw_numbers;
mod draw_text;
mod hints;
mod matcher;
pub mod naming;
mod narrow;
mod pattern;
pub mod simplify;
mod template;
#[cfg(test)]
mod tests;
mod units;

use std::sync::Arc;

use num_bigint::BigInt;

pub use dice::Dice;
pub use display::written_record;
pub use draw::Drawer;
pub use hints::Hints;
pub use pattern::Pattern;
pub use template::Template;

use crate::lang::{Key, Value, arith, compare, decimal};

/// All bounds are inclusive.
#[derive(Clone, Debug)]
pub enum Domain {
    Int(i64, i64),
    /// Integers with a bound that does not fit `Int`.
    Big(BigInt, BigInt),
    /// `places` shapes what is drawn; membership is by range alone.
    Float {
        lo: f64,
        hi: f64,
        places: Option<u32>,
    },
    /// Counts of the last decimal place: 0.00 to 9.99 is `Int(0, 999)` with 2 places.
    Decimal(Arc<Domain>, u32),
    /// Days since 1970.
    Date(Arc<Domain>),
    /// Nested lists, and numpy's name for the type of their numbers.
    Array(Arc<Domain>, Arc<str>),
    Bool,
    OneOf(Vec<Value>),
    Text(Lengths, Option<Arc<[char]>>),
    Bytes(Lengths),
    Regex(Arc<Pattern>),
    List(Arc<Domain>, Lengths),
    Tuple(Vec<Arc<Domain>>),
    Record(Vec<(Key, Arc<Domain>)>),
    /// With the percentage of draws that are `None`.
    Optional(Arc<Domain>, u8),
    Either(Vec<Arc<Domain>>),
}

/// How often an optional value is `None`, in percent, unless its domain says otherwise.
const USUALLY_ABSENT: u8 = 20;

#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub min: usize,
    pub max: usize,
}

impl Lengths {
    pub fn allow(self, length: usize) -> bool {
        (self.min..=self.max).contains(&length)
    }
}

/// Ordered from best to worst, so a collection's is the greatest of its items'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Membership {
    Inside,
    /// Inside once its numbers have the domain's types: `2.0` for an int, `2` for a float.
    Convertible,
    Outside,
}

impl Domain {
    /// Whether `value` is a member. If so, its numbers are converted to the domain's types.
    #[inline]
    pub fn admit(&self, value: &mut Value) -> bool {
        match (self, &*value) {
            (Self::Float { lo, hi, .. }, Value::Float(x)) => lo <= x && x <= hi,
            (Self::Int(lo, hi), Value::Int(n)) => lo <= n && n <= hi,
            _ => {
                let membership = self.membership(value);
                if membership == Membership::Convertible {
                    *value = self.converted(value);
                }
                membership != Membership::Outside
            }
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        self.membership(value) != Membership::Outside
    }

    fn membership(&self, value: &Value) -> Membership {
        let rate = |is_member: bool, has_type: bool| match (is_member, has_type) {
            (false, _) => Membership::Outside,
            (true, false) => Membership::Convertible,
            (true, true) => Membership::Inside,
        };
        let is_int = matches!(value, Value::Int(_) | Value::Big(_));
        match (self, value, value.as_list()) {
            (Self::Text(..) | Self::Regex(_), Value::Member(member), _) => {
                rate(self.contains(&member.1), false)
            }
            (Self::Int(lo, hi), ..) => {
                rate(whole(value).and_then(|n| n.as_i64()).is_some_and(|n| (*lo..=*hi).contains(&n)), is_int)
            }
            (Self::Big(lo, hi), ..) => {
                rate(whole(value).and_then(|n| n.as_big()).is_some_and(|n| *lo <= n && n <= *hi), is_int)
            }
            (Self::Float { lo, hi, .. }, ..) => {
                rate(value.as_f64().is_some_and(|x| (*lo..=*hi).contains(&x)), value.is_float())
            }
            (Self::Decimal(units, _) | Self::Date(units), ..) => {
                let has_type = match (self, value) {
                    (Self::Decimal(_, places), Value::Decimal(it)) => {
                        it.fractional_digit_count() == i64::from(*places)
                    }
                    _ => matches!(value, Value::Date(_)),
                };
                rate(self.to_units(value).is_some_and(|count| units.contains(&count)), has_type)
            }
            (Self::Array(lists, dtype), ..) => lists
                .membership(value)
                .max(rate(true, matches!(value, Value::Array(it) if it.dtype == *dtype))),
            (Self::Bool, Value::Bool(_), _) | (Self::Optional(..), Value::None, _) => Membership::Inside,
            (Self::Optional(inner, _), ..) => inner.membership(value),
            (Self::Either(kinds), ..) => {
                kinds.iter().map(|kind| kind.membership(value)).min().unwrap_or(Membership::Outside)
            }
            (Self::OneOf(options), ..) if options.contains(value) => Membership::Inside,
            (Self::OneOf(options), ..) => rate(options.iter().any(|it| compare::equal(it, value)), false),
            (Self::Text(lengths, alphabet), Value::Text(text), _) => {
                let spelt = |letters: &Arc<[char]>| text.chars().all(|c| letters.contains(&c));
                rate(lengths.allow(text.chars().count()) && alphabet.as_ref().is_none_or(spelt), true)
            }
            (Self::Bytes(lengths), Value::Bytes(bytes), _) => rate(lengths.allow(bytes.len()), true),
            (Self::Regex(pattern), Value::Text(text), _) => rate(pattern.matches(text), true),
            (Self::List(item, lengths), _, Some(items)) if lengths.allow(items.len()) => {
                worst(items.iter().map(|it| item.membership(it)))
            }
            (Self::Tuple(parts), _, Some(items)) if parts.len() == items.len() => {
                worst(parts.iter().zip(items).map(|(part, it)| part.membership(it)))
            }
            (Self::Record(parts), Value::Record(fields), _)
                if fields.keys().all(|key| parts.iter().any(|(name, _)| name == key)) =>
            {
                // An absent field counts as `None`, which only an optional one allows.
                worst(
                    parts
                        .iter()
                        .map(|(name, part)| part.membership(fields.get(name).unwrap_or(&Value::None))),
                )
            }
            _ => Membership::Outside,
        }
    }

    fn converted(&self, value: &Value) -> Value {
        match (self, value, value.as_list()) {
            (Self::Int(..) | Self::Big(..), ..) => whole(value).unwrap_or_default(),
            (Self::Float { .. }, ..) => value.as_f64().map(Value::Float).unwrap_or_default(),
            (Self::Decimal(..) | Self::Date(_), ..) => {
                self.to_units(value).map(|count| self.of_units(&count)).unwrap_or_default()
            }
            (Self::Array(lists, dtype), ..) => lists.converted(value).to_array(dtype),
            (Self::OneOf(options), ..) if !options.contains(value) => {
                options.iter().find(|option| compare::equal(option, value)).cloned().unwrap_or_default()
            }
            (Self::Optional(inner, _), ..) if *value != Value::None => inner.converted(value),
            (Self::Either(kinds), ..) => {
                let best = kinds.iter().min_by_key(|kind| kind.membership(value));
                best.map(|kind| kind.converted(value)).unwrap_or_default()
            }
            (Self::List(item, _), _, Some(items)) => Value::list(items.iter().map(|it| item.converted(it))),
            (Self::Tuple(parts), _, Some(items)) => {
                Value::list(parts.iter().zip(items).map(|(part, it)| part.converted(it)))
            }
            (Self::Record(parts), Value::Record(fields), _) => Value::record(
                parts
                    .iter()
                    .filter_map(|(name, part)| Some((name.0.clone(), part.converted(fields.get(name)?)))),
            ),
            _ => value.clone().into_operand(),
        }
    }

    /// Its members other than `None`, if there are only a few. Otherwise nothing.
    pub fn options(&self) -> Vec<Value> {
        match self {
            Self::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Self::OneOf(options) => options.iter().filter(|it| **it != Value::None).cloned().collect(),
            Self::Int(lo, hi) if hi.abs_diff(*lo) < 12 => (*lo..=*hi).map(Value::Int).collect(),
            Self::Optional(inner, _) => inner.options(),
            _ => Vec::new(),
        }
    }

    /// The bounds of a numeric domain.
    pub fn range(&self) -> Option<(f64, f64)> {
        match self {
            Self::Int(lo, hi) => Some((*lo as f64, *hi as f64)),
            Self::Big(lo, hi) => Value::from(lo.clone()).as_f64().zip(Value::from(hi.clone()).as_f64()),
            Self::Float { lo, hi, .. } => Some((*lo, *hi)),
            Self::Decimal(units, places) => {
                units.range().map(|(lo, hi)| (lo / power_of_ten(*places), hi / power_of_ten(*places)))
            }
            _ => None,
        }
    }

    /// Whether the domain, at any depth, has integers of more than this size.
    pub fn has_integers_beyond(&self, size: u64) -> bool {
        match self {
            Self::Int(lo, hi) => lo.unsigned_abs().max(hi.unsigned_abs()) > size,
            Self::Big(..) => true,
            Self::List(inner, _) | Self::Optional(inner, _) => inner.has_integers_beyond(size),
            Self::Tuple(parts) | Self::Either(parts) => {
                parts.iter().any(|part| part.has_integers_beyond(size))
            }
            Self::Record(parts) => parts.iter().any(|(_, part)| part.has_integers_beyond(size)),
            _ => false,
        }
    }

    /// The most items that a member can have, at all depths.
    fn greatest_weight(&self) -> usize {
        match self {
            Self::Text(lengths, _) | Self::Bytes(lengths) => lengths.max,
            Self::List(item, lengths) => lengths.max.saturating_mul(item.greatest_weight().max(1)),
            Self::Tuple(parts) => parts.iter().map(|part| part.greatest_weight()).sum(),
            Self::Record(parts) => parts.iter().map(|(_, part)| part.greatest_weight()).sum(),
            Self::Either(kinds) => kinds.iter().map(|kind| kind.greatest_weight()).max().unwrap_or(1),
            Self::Optional(inner, _) | Self::Array(inner, _) => inner.greatest_weight(),
            _ => 1,
        }
    }
}

fn worst(items: impl Iterator<Item = Membership>) -> Membership {
    items.max().unwrap_or(Membership::Inside)
}

/// The integer that a number equals, if it does.
fn whole(value: &Value) -> Option<Value> {
    match value {
        Value::Int(_) | Value::Big(_) => Some(value.clone()),
        Value::Decimal(exact) => {
            exact.is_integer().then(|| decimal::whole(exact, decimal::RoundingMode::Down))
        }
        _ => value.as_f64().filter(|x| x.fract() == 0.0).and_then(|x| arith::to_integer(x).ok()),
    }
}

/// Up to 15 places. A table, since `powi` took an eighth of a run's time.
fn power_of_ten(places: u32) -> f64 {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    POWERS[places.min(15) as usize]
}

/// `x` rounded to decimal places, as the float that the decimal would be read as.
pub fn round_to(x: f64, places: u32) -> f64 {
    let scale = power_of_ten(places);
    let scaled = x * scale;
    if scaled.abs() < 4e15 { (scaled + 0.5f64.copysign(scaled)) as i64 as f64 / scale } else { x }
}
