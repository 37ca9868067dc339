//! What "simpler" means, and the simpler values near a given one.
//!
//! Shrinking works on values, so a saved failure or a user's own input shrinks as a drawn one does.

use std::cmp::Ordering;
use std::iter::{empty, once, successors};

use jiff::civil::{Date, date};
use num_bigint::BigInt;
use num_traits::Zero;

use super::{Domain, Lengths, round_to};
use crate::lang::Value;
use crate::lang::time::{Duration, Moment, SECOND};

/// Shrinking moves a date toward this one.
pub(super) const SIMPLEST_DATE: Date = date(2000, 1, 1);

pub type Candidates<'a, T = Value> = Box<dyn Iterator<Item = T> + 'a>;

/// Smaller structures first; then, leaf by leaf: whole numbers before fractions, small before large,
/// positive before negative, `a` before `b`.
pub fn simplicity(a: &[Value], b: &[Value]) -> Ordering {
    let weight = |values: &[Value]| Value::leaves(values).iter().map(|leaf| size(leaf)).sum::<usize>();
    let nesting = |values: &[Value]| values.iter().filter_map(Value::length).sum::<usize>();
    let fractions = |values: &[Value]| Value::leaves(values).iter().map(|leaf| places(leaf)).sum::<usize>();
    let by_leaf = || {
        let pairs = Value::leaves(a).into_iter().zip(Value::leaves(b));
        pairs.map(|(x, y)| leaf_order(x, y)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let by_key = || {
        let (a, b) = (keys_in(a), keys_in(b));
        if a == b { Ordering::Equal } else { simplicity(&a, &b) }
    };
    let by_size = (weight(a), nesting(a), fractions(a)).cmp(&(weight(b), nesting(b), fractions(b)));
    by_size.then_with(by_leaf).then_with(by_key).then_with(|| items_in(a).cmp(&items_in(b)))
}

/// How many values there are at any depth, empty lists and records too.
fn items_in<'v>(values: impl IntoIterator<Item = &'v Value>) -> usize {
    let within = |value: &Value| match value {
        Value::Record(fields) => 1 + items_in(fields.values()),
        other => 1 + items_in(other.as_list().unwrap_or_default()),
    };
    values.into_iter().map(within).sum()
}

/// The keys of the records among `values`, at any depth.
fn keys_in<'v>(values: impl IntoIterator<Item = &'v Value>) -> Vec<Value> {
    let within = |value: &Value| match value {
        Value::Record(fields) => {
            fields.keys().map(|key| key.0.clone()).chain(keys_in(fields.values())).collect()
        }
        Value::Recipe(recipe) => keys_in(&recipe.args[..]),
        other => keys_in(other.as_list().unwrap_or_default()),
    };
    values.into_iter().flat_map(within).collect()
}

fn size(leaf: &Value) -> usize {
    if *leaf == Value::None { 1 } else { 2 + leaf.length().unwrap_or(0) }
}

/// Decimal places in the shortest text of a float.
fn places(leaf: &Value) -> usize {
    match leaf {
        Value::Float(x) if x.fract() != 0.0 => {
            x.to_string().split_once('.').map_or(0, |(_, rest)| rest.len())
        }
        Value::Duration(own) => usize::from(own.microseconds() % SECOND != 0),
        Value::Moment(own) => {
            [SECOND, 60 * SECOND, 3600 * SECOND].iter().filter(|&&unit| own.wall_count() % unit != 0).count()
        }
        Value::Decimal(exact) => exact.normalized().fractional_digit_count().max(0) as usize,
        _ => 0,
    }
}

fn letter_rank(c: char) -> (u8, char) {
    let class =
        [c.is_ascii_lowercase(), c.is_ascii_digit(), c.is_ascii_uppercase(), c == ' ', c.is_ascii_graphic()];
    (class.iter().position(|&is| is).unwrap_or(class.len()) as u8, c)
}

fn leaf_order(a: &Value, b: &Value) -> Ordering {
    match (a, b, a.as_f64().zip(b.as_f64())) {
        (.., Some((x, y))) => {
            let exact = || {
                a.as_big().zip(b.as_big()).map_or(Ordering::Equal, |(x, y)| x.magnitude().cmp(y.magnitude()))
            };
            let by_size = places(a).cmp(&places(b)).then(x.abs().total_cmp(&y.abs())).then_with(exact);
            by_size.then(x.is_sign_negative().cmp(&y.is_sign_negative()))
        }
        (Value::Text(x), Value::Text(y), _) => x.chars().map(letter_rank).cmp(y.chars().map(letter_rank)),
        (Value::Bytes(x), Value::Bytes(y), _) => x.cmp(y),
        (Value::Duration(x), Value::Duration(y), _) => {
            let [x, y] = [x, y].map(|span| (span.nanoseconds.abs(), span.nanoseconds < 0));
            x.cmp(&y)
        }
        (Value::Moment(x), Value::Moment(y), _) => {
            let rank = |Moment { zone, wall, .. }: &Moment| {
                (zone.as_deref() != Some("UTC"), remoteness(wall.date()), wall.time())
            };
            rank(x).cmp(&rank(y)).then(x.instant().cmp(&y.instant()))
        }
        (Value::Date(x), Value::Date(y), _) => remoteness(*x).cmp(&remoteness(*y)),
        _ => Ordering::Equal,
    }
}

/// Numbers that might be simpler than `number`, of its type, the boldest first. `origin` is the
/// simplest that its domain allows.
pub fn simpler_numbers(number: &Value, origin: &Value) -> Vec<Value> {
    if number.is_decimal() {
        let floats = simpler_numbers(&Value::Float(number.as_f64().unwrap_or_default()), origin);
        return floats.iter().filter_map(Value::as_decimal).map(Value::from).collect();
    }
    let toward = |n: BigInt, origin: BigInt| {
        let steps = successors(Some(&n - &origin), |step| Some(step / 2)).take_while(|step| !step.is_zero());
        // Long numbers first lose digits by the handful; halving alone would take a step for each bit.
        let shifted = (1..20).rev().map(|power| &origin + ((&n - &origin) >> (1u64 << power)));
        let small = (0..=5).flat_map(|offset| [&origin + offset, &origin - offset]);
        let scaled = [&n / 1000, &n / 10, -&n, &n - 2, &n + 2];
        small
            .chain(shifted)
            .chain(steps.take(70).map(|step| &n - step))
            .chain(scaled)
            .map(Value::from)
            .collect::<Vec<_>>()
    };
    let mut candidates = match (number, origin.as_f64()) {
        (Value::Float(x), Some(origin)) => {
            let whole =
                |x: f64| super::whole(&Value::Float(x.trunc())).and_then(|n| n.as_big()).unwrap_or_default();
            let mut floats: Vec<f64> =
                toward(whole(*x), whole(origin)).iter().filter_map(Value::as_f64).collect();
            floats.extend([origin, -x, x.floor(), x.ceil()]);
            floats.extend(floats.clone().iter().map(|whole| whole + x.fract()));
            floats.extend((0..16).filter_map(|digits| format!("{x:.digits$e}").parse::<f64>().ok()));
            for places in 1..=places(number).min(15) as u32 {
                let unit = 0.1f64.powi(places as i32);
                let near =
                    [*x, x - unit, x + unit, x / 2.0, x * 10.0, x * 1e4, unit.copysign(*x), origin + unit];
                floats.extend(near.map(|y| round_to(y, places)));
            }
            floats.extend([x * 1e3, x * 10.0].iter().filter_map(|y| format!("{y:.0e}").parse::<f64>().ok()));
            floats.into_iter().map(|x| Value::Float(x + 0.0)).collect()
        }
        _ => toward(number.as_big().unwrap_or_default(), origin.as_big().unwrap_or_default()),
    };
    candidates.retain(|candidate| leaf_order(candidate, number).is_lt());
    candidates.sort_by(leaf_order);
    candidates.dedup();
    candidates
}

/// The ranges worth cutting from `length` items while `min` remain, the longest first.
pub fn cuts(length: usize, min: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let sizes = successors(Some(length.saturating_sub(min)), |&size| {
        Some(if size > 4 { size / 2 } else { size.max(1) - 1 })
    });
    sizes.take_while(|&size| size > 0).flat_map(move |size| {
        let starts = (0..=length - size).rev().step_by(if size > 3 { size } else { 1 });
        starts
            .chain((size > 3 && !length.is_multiple_of(size)).then_some(0))
            .map(move |start| start..start + size)
    })
}

pub fn without<T: Clone>(items: &[T], cut: std::ops::Range<usize>) -> Vec<T> {
    [&items[..cut.start], &items[cut.end..]].concat()
}

pub fn replaced<T: Clone>(items: &[T], at: usize, item: T) -> Vec<T> {
    let mut changed = items.to_vec();
    changed[at] = item;
    changed
}

/// Shorter sequences, then those with one item made simpler.
pub(super) fn simpler_sequences<'a, T: Clone + 'a>(
    items: Vec<T>,
    min: usize,
    simpler: impl Fn(usize, &T) -> Candidates<'a, T> + 'a,
) -> impl Iterator<Item = Vec<T>> + 'a {
    let items: std::rc::Rc<[T]> = items.into();
    let (whole, length) = (items.clone(), items.len());
    cuts(length, min).map(move |cut| without(&whole, cut)).chain((0..length).flat_map(move |at| {
        let items = items.clone();
        simpler(at, &items[at]).map(move |item| replaced(&items, at, item))
    }))
}

/// A few letters simpler than `letter`.
pub fn simpler_letters(letter: char, alphabet: Option<&[char]>) -> Vec<char> {
    let mut letters = alphabet.map_or_else(|| "abcd012A ".chars().collect(), <[char]>::to_vec);
    letters.retain(|&other| letter_rank(other) < letter_rank(letter));
    letters.sort_by_key(|&other| letter_rank(other));
    letters.truncate(9);
    letters
}

impl Domain {
    pub fn simplest(&self) -> Value {
        match self {
            Self::Int(lo, hi) => Value::Int(0.clamp(*lo, *hi)),
            Self::Big(lo, hi) => BigInt::ZERO.clamp(lo.clone(), hi.clone()).into(),
            Self::Float { lo, hi, .. } => {
                let nearest = 0.0f64.clamp(*lo, *hi);
                let outward = |places| {
                    let rounded = round_to(nearest, places);
                    [rounded, round_to(rounded + 0.1f64.powi(places as i32).copysign(nearest), places)]
                };
                Value::Float((0..15).flat_map(outward).find(|x| (lo..=hi).contains(&x)).unwrap_or(nearest))
            }
            Self::Decimal(units, _) | Self::Date(units) => self.simplest_of_units(units),
            Self::Array(lists, dtype) => lists.simplest().to_array(dtype),
            Self::Bool => Value::Bool(false),
            Self::OneOf(options) => options.first().cloned().unwrap_or_default(),
            Self::Text(lengths, alphabet) => {
                let first = alphabet
                    .iter()
                    .flat_map(|letters| letters.iter().copied())
                    .min_by_key(|&c| letter_rank(c));
                first.unwrap_or('a').to_string().repeat(lengths.min).into()
            }
            Self::Bytes(lengths) => Value::Bytes(vec![0; lengths.min].into()),
            Self::Regex(pattern) => pattern.simplest.as_str().into(),
            Self::List(item, lengths) => Value::list(std::iter::repeat_n(item.simplest(), lengths.min)),
            Self::Tuple(parts) => Value::list(parts.iter().map(|part| part.simplest())),
            Self::Record(parts) => {
                Value::record(parts.iter().map(|(name, part)| (name.0.clone(), part.simplest())))
            }
            Self::Optional(..) | Self::Json => Value::None,
            Self::Moment(moments) => moments.simplest(),
            Self::Duration(lo, hi, _) => Duration::new(0.clamp(*lo, *hi)).into(),
            Self::Frame(rows) => rows.simplest(),
            Self::Options(_) => Value::record([]),
            Self::Dict(keys, values, lengths) => {
                Value::record((lengths.min > 0).then(|| (keys.simplest(), values.simplest())))
            }
            Self::ResultOf(maker, _) => maker.simplest(),
            Self::Corpus(corpus, _) => corpus.shortest(1).pop().unwrap_or_default(),
            Self::Either(kinds) => kinds
                .iter()
                .min_by_key(|kind| kind.height().unwrap_or(usize::MAX))
                .map(|kind| kind.simplest())
                .unwrap_or_default(),
            Self::Unique(list) => self.simplest_unique(list),
            Self::Sorted(list) => super::order::ascending(list.simplest()),
            Self::EditOf(original) => super::edits::simplest(original).unwrap_or_default(),
            Self::Calls(sequence) => sequence.simplest(),
            Self::Applied(applied, _) => applied.simplest(),
            Self::Recursive(recursion) => recursion.inner().map(Self::simplest).unwrap_or_default(),
            Self::Near(near) => near.simplest(),
        }
    }

    /// With two items or more, it is the first that a fixed stream draws.
    fn simplest_unique(&self, list: &Self) -> Value {
        let (simplest, hints) = (list.simplest(), super::Hints::default());
        if self.contains(&simplest) {
            return simplest;
        }
        let mut drawer = super::Drawer::new(&hints);
        (0..20).filter_map(|_| drawer.draw(self)).min_by_key(Value::weight).unwrap_or(simplest)
    }

    /// The member most like `value`: for when the domain has moved, because it depends on a variable that did.
    pub fn fit(&self, mut value: Value) -> Value {
        if self.admit(&mut value) {
            return value;
        }
        let mut fitted = match (self, value.as_list(), self.range().zip(value.as_f64())) {
            (Self::Decimal(units, _) | Self::Date(units), ..) => self.nearest(units, &value),
            (Self::Array(lists, _) | Self::Frame(lists), ..) => lists.fit(value),
            (Self::Unique(list), ..) => {
                let fitted = Value::set(list.fit(value).as_list().unwrap_or_default().iter().cloned());
                Value::list(fitted.items().unwrap_or_default().iter().cloned())
            }
            (Self::Sorted(list), ..) => super::order::ascending(list.fit(value)),
            (Self::Applied(applied, _), ..) => applied.fit(&value),
            (Self::Calls(sequence), ..) => sequence.fit(&value).unwrap_or_default(),
            (Self::ResultOf(maker, _), ..) => maker.fit(&value).unwrap_or_default(),
            (Self::Either(kinds), ..)
                if let Some(fitted) = kinds.iter().find_map(|kind| {
                    if let Self::ResultOf(maker, _) = &**kind { maker.fit(&value) } else { None }
                }) =>
            {
                fitted
            }
            (.., Some(((lo, hi), x))) => Value::Float(x.clamp(lo, hi)),
            (Self::List(item, Lengths { min, max }), Some(items), _) => {
                let mut items: Vec<Value> =
                    items.iter().take(*max).map(|own| item.fit(own.clone())).collect();
                items.resize(items.len().max(*min), item.simplest());
                Value::list(items)
            }
            (Self::Tuple(parts), Some(items), _) => {
                Value::list(parts.iter().zip(items).map(|(part, own)| part.fit(own.clone())))
            }
            (Self::Text(lengths, _), ..) => {
                value.to_python_str().chars().take(lengths.max).collect::<String>().into()
            }
            _ => value,
        };
        if self.admit(&mut fitted) { fitted } else { self.simplest() }
    }

    /// Of a dict or of options: the entry with a simpler value, or a simpler key.
    fn simpler_entries(&self, (key, field): (Value, Value)) -> Candidates<'_, (Value, Value)> {
        let (keys, fields): (Candidates<'_>, Candidates<'_>) = match self {
            Self::Dict(keys, values, _) => (keys.simpler(&key), values.simpler(&field)),
            Self::Options(parts) if let Some((_, part)) = parts.iter().find(|(name, _)| name.0 == key) => {
                (Box::new(empty()), part.simpler(&field))
            }
            _ => return Box::new(empty()),
        };
        Box::new(fields.map(move |new| (key.clone(), new)).chain(keys.map(move |new| (new, field.clone()))))
    }

    /// Members that may be simpler than `value`, the boldest first.
    pub fn simpler<'a>(&'a self, value: &Value) -> Candidates<'a> {
        let text = |chars: Vec<char>| Value::from(chars.into_iter().collect::<String>());
        let spelling = |chars: &str, min: usize, alphabet: Option<&'a [char]>| {
            let letters = move |_, &c: &char| -> Candidates<'a, char> {
                Box::new(simpler_letters(c, alphabet).into_iter())
            };
            simpler_sequences(chars.chars().collect(), min, letters).map(text)
        };
        let candidates: Candidates<'a> = match (self, value, value.as_list()) {
            (Self::Date(_), ..) => Box::new(self.simpler_dates(value).into_iter()),
            (Self::Array(lists, dtype), ..) => {
                Box::new(lists.simpler(value).map(|list| list.to_array(dtype)))
            }
            (Self::Int(..) | Self::Big(..) | Self::Float { .. } | Self::Decimal(..), ..) => {
                Box::new(simpler_numbers(value, &self.simplest()).into_iter())
            }
            (Self::Moment(moments), ..) => Box::new(moments.simpler(value).into_iter()),
            (Self::Duration(.., step), ..) => {
                Box::new(super::times::simpler_durations(value, *step).into_iter())
            }
            (Self::Frame(rows) | Self::Unique(rows) | Self::Sorted(rows), ..) => rows.simpler(value),
            (Self::EditOf(original), ..) => super::edits::simpler(original, value),
            (Self::Applied(applied, _), ..) => applied.simpler(value),
            (Self::Calls(sequence), ..) => sequence.simpler(value),
            (Self::Recursive(recursion), ..) => recursion.simpler(value),
            (Self::ResultOf(maker, _), ..) => maker.simpler(value),
            (Self::Near(near), ..) => near.simpler(value),
            (Self::Corpus(corpus, _), ..) => Box::new(corpus.shortest(200).into_iter()),
            (Self::Json, ..) => {
                let parts: Vec<Value> = match value {
                    Value::Record(fields) => fields.values().cloned().collect(),
                    _ => value.as_list().unwrap_or_default().into(),
                };
                Box::new(parts.into_iter().chain(super::json::USUAL.simpler(value)))
            }
            (Self::Dict(..) | Self::Options(_), Value::Record(fields), _) => {
                let pairs = fields.iter().map(|(key, field)| (key.0.clone(), field.clone())).collect();
                Box::new(
                    simpler_sequences(pairs, 0, |_, pair| self.simpler_entries(pair.clone()))
                        .map(Value::record),
                )
            }
            (Self::OneOf(options), ..) => Box::new(options.iter().take(50).cloned()),
            (Self::Text(lengths, alphabet), Value::Text(chars), _) => {
                Box::new(spelling(chars, lengths.min, alphabet.as_deref()))
            }
            (Self::Regex(_), Value::Text(chars), _) => Box::new(spelling(chars, 0, None)),
            (Self::Bytes(lengths), Value::Bytes(bytes), _) => {
                let smaller = |_, &b: &u8| -> Candidates<'a, u8> {
                    Box::new([0, b / 2, b.saturating_sub(1)].into_iter())
                };
                Box::new(
                    simpler_sequences(bytes.to_vec(), lengths.min, smaller).map(|b| Value::Bytes(b.into())),
                )
            }
            (Self::List(item, lengths), _, Some(items)) => {
                let mut sorted = items.to_vec();
                sorted.sort_by_cached_key(|own| (own.weight(), own.as_f64().map(|x| x.abs().to_bits())));
                let simpler = simpler_sequences(items.to_vec(), lengths.min, |_, own| item.simpler(own));
                Box::new(simpler.chain(once(sorted)).map(Value::list))
            }
            (Self::Tuple(parts), _, Some(items)) => Box::new(
                simpler_sequences(items.to_vec(), items.len(), |at, own| parts[at].simpler(own))
                    .map(Value::list),
            ),
            (Self::Record(parts), Value::Record(fields), _) => {
                let items =
                    parts.iter().map(|(name, _)| fields.get(name).cloned().unwrap_or_default()).collect();
                let record = |items: Vec<Value>| {
                    Value::record(parts.iter().map(|(name, _)| name.0.clone()).zip(items))
                };
                let simpler = simpler_sequences(items, parts.len(), |at, own| parts[at].1.simpler(own));
                Box::new(simpler.map(record))
            }
            (Self::Optional(inner, _), ..) if *value != Value::None => inner.simpler(value),
            (Self::Either(kinds), ..) => match kinds.iter().find(|kind| kind.contains(value)) {
                Some(kind) => kind.simpler(value),
                None => Box::new(empty()),
            },
            _ => Box::new(empty()),
        };
        let original = value.clone();
        let other_member = move |mut other: Value| {
            let is_member = other != original && self.admit(&mut other);
            // Converting it may have given the original back.
            Some(other).filter(|own| is_member && *own != original)
        };
        Box::new(once(self.simplest()).chain(candidates).filter_map(other_member))
    }
}

/// How far a date is from the simplest.
pub(super) fn remoteness(date: Date) -> u32 {
    (date - SIMPLEST_DATE).get_days().unsigned_abs()
}
