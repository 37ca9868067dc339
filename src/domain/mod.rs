//! Domains: the sets that inputs come from. Draw a value, test one, simplify one.

mod applied;
mod columns;
mod construction;
mod dice;
mod display;
mod drafted;
mod draw;
mod draw_numbers;
mod draw_text;
mod edits;
mod guess;
mod hints;
mod json;
mod matcher;
mod membership;
mod mutate;
pub mod naming;
mod narrow;
mod near;
mod order;
mod pattern;
mod recursion;
mod runs;
mod sequence;
pub mod simplify;
mod sources;
mod template;
#[cfg(test)]
mod tests;
mod times;
mod types;
mod units;

use std::sync::Arc;

use num_bigint::BigInt;

pub use columns::FrameLayout;
pub use dice::Dice;
pub use drafted::{DraftDomain, DraftLengths};
pub use draw::Drawer;
pub use guess::{Guesser, Lack, Usual, ZONES};
pub use hints::Hints;
pub use near::{Near, are_kin};
pub use pattern::Pattern;
pub use recursion::Recursion;
pub use sources::{Cells, Content, Corpus, CorpusRequest, Maker, MakerInputs, NoSources, Purpose, Sources};
pub use template::{Template, domain_arguments, is_constructor};
pub use types::{Type, TypeKind};

use crate::lang::{Key, Value, arith, decimal};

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
    Moment(times::Moments),
    /// In microseconds: the bounds, and the finest step that is drawn.
    Duration(i128, i128, i128),
    /// A list of records, which a call gets as a data frame.
    Frame(Arc<Domain>),
    /// Keys and values.
    Dict(Arc<Domain>, Arc<Domain>, Lengths),
    /// A record whose fields may each be absent.
    Options(Vec<(Key, Arc<Domain>)>),
    Json,
    Near(Near),
    ResultOf(Arc<Maker>, Purpose),
    Corpus(Arc<Corpus>, Purpose),
    /// A `List` in which no two items are equal.
    Unique(Arc<Domain>),
    /// A `List` or a `Unique` whose items never fall.
    Sorted(Arc<Domain>),
    EditOf(Value),
    Calls(Arc<sequence::Sequence>),
    Applied(applied::Applied, Purpose),
    /// A named domain that uses itself.
    Recursive(Arc<Recursion>),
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

impl Domain {
    /// Its members other than `None`, if there are only a few. Otherwise nothing.
    pub fn options(&self) -> Vec<Value> {
        match self {
            Self::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Self::OneOf(options) => options.iter().filter(|own| **own != Value::None).cloned().collect(),
            Self::Int(lo, hi) if hi.abs_diff(*lo) < 12 => (*lo..=*hi).map(Value::Int).collect(),
            Self::Optional(inner, _) => inner.options(),
            _ => Vec::new(),
        }
    }

    /// Whether it has a few values, which are no range of numbers.
    pub fn is_enumeration(&self) -> bool {
        !self.options().is_empty() && self.range().is_none()
    }

    /// The domain without its `None`.
    pub fn required(&self) -> &Self {
        if let Self::Optional(inner, _) = self { inner.required() } else { self }
    }

    /// The domain with repeats and any order allowed, if it is of unique or sorted items.
    pub fn with_repeats(&self) -> &Self {
        if let Self::Unique(list) | Self::Sorted(list) = self { list.with_repeats() } else { self }
    }

    /// Whether it is a float, or lists of floats at any depth.
    pub fn is_of_floats(&self) -> bool {
        match self {
            Self::Float { .. } => true,
            Self::List(item, _) | Self::Array(item, _) | Self::Unique(item) | Self::Sorted(item) => {
                item.is_of_floats()
            }
            Self::Tuple(parts) => parts.iter().all(|part| part.is_of_floats()),
            _ => false,
        }
    }

    pub fn as_corpus(&self) -> Option<&Corpus> {
        if let Self::Corpus(corpus, _) = self { Some(corpus) } else { None }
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
            Self::List(inner, _)
            | Self::Optional(inner, _)
            | Self::Dict(_, inner, _)
            | Self::Sorted(inner)
            | Self::Unique(inner) => inner.has_integers_beyond(size),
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
            Self::List(item, lengths) | Self::Dict(_, item, lengths) => {
                lengths.max.saturating_mul(item.greatest_weight().max(1))
            }
            Self::Tuple(parts) => parts.iter().map(|part| part.greatest_weight()).sum(),
            Self::Record(parts) => parts.iter().map(|(_, part)| part.greatest_weight()).sum(),
            Self::Either(kinds) => kinds.iter().map(|kind| kind.greatest_weight()).max().unwrap_or(1),
            Self::Optional(inner, _)
            | Self::Array(inner, _)
            | Self::Frame(inner)
            | Self::Unique(inner)
            | Self::Sorted(inner) => inner.greatest_weight(),
            _ => 1,
        }
    }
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
