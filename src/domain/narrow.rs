//! Cuts a domain down to the part in which valid values were seen.

use std::sync::Arc;

use super::{Domain, Lengths};
use crate::lang::Value;

impl Domain {
    /// A part of this domain that covers `seen` with a margin.
    pub fn narrowed(&self, seen: &[&Value]) -> Domain {
        let numbers = || seen.iter().filter_map(|value| value.as_f64());
        let narrow_lengths = |all: &Lengths| {
            let lengths = seen.iter().filter_map(|value| value.length()).map(|length| length as f64);
            let (min, max) = window(all.min as f64, all.max as f64, lengths);
            // Long inputs are drawn rarely and fail more constraints, so not seeing one proves little.
            Lengths { min: min.ceil() as usize, max: if min == max { max as usize } else { all.max } }
        };
        let narrow_part = |part: &Domain, pick: &dyn Fn(&Value) -> Option<&Value>| {
            Arc::new(part.narrowed(&seen.iter().filter_map(|value| pick(value)).collect::<Vec<_>>()))
        };
        match self {
            Self::Int(lo, hi) => {
                let (from, to) = window(*lo as f64, *hi as f64, numbers());
                let whole = |x: f64| (x as i64).clamp(*lo, *hi);
                let exact = || seen.iter().filter_map(|value| value.as_i64());
                let from = exact().fold(whole(from.ceil()), i64::min);
                Self::Int(from, exact().fold(whole(to.floor()), i64::max))
            }
            Self::Float { lo, hi, places } => {
                let (lo, hi) = window(*lo, *hi, numbers());
                Self::Float { lo, hi, places: *places }
            }
            Self::OneOf(options) if !seen.is_empty() => {
                Self::OneOf(options.iter().filter(|option| seen.contains(option)).cloned().collect())
            }
            Self::Text(lengths, alphabet) => Self::Text(narrow_lengths(lengths), alphabet.clone()),
            Self::Bytes(lengths) => Self::Bytes(narrow_lengths(lengths)),
            Self::List(item, lengths) => {
                let items: Vec<&Value> = seen.iter().filter_map(|value| value.as_list()).flatten().collect();
                Self::List(Arc::new(item.narrowed(&items)), narrow_lengths(lengths))
            }
            Self::Tuple(parts) => Self::Tuple(
                (0..)
                    .zip(parts)
                    .map(|(at, part)| narrow_part(part, &|value| value.as_list()?.get(at)))
                    .collect(),
            ),
            Self::Record(parts) => {
                let narrow_field = |(name, part): &(_, Arc<Domain>)| {
                    let narrowed = narrow_part(part, &|value| match value {
                        Value::Record(fields) => fields.get(name),
                        _ => None,
                    });
                    (Clone::clone(name), narrowed)
                };
                Self::Record(parts.iter().map(narrow_field).collect())
            }
            Self::Optional(inner, absent) => {
                Self::Optional(narrow_part(inner, &|v| Some(v).filter(|v| **v != Value::None)), *absent)
            }
            _ => self.clone(),
        }
    }
}

/// The span of `seen` with a margin, which is wider when few were seen. An end near a bound is that bound.
fn window(lo: f64, hi: f64, seen: impl Iterator<Item = f64>) -> (f64, f64) {
    let (least, most, count) = seen.fold((hi, lo, 0.0), |(a, b, n), x| (x.min(a), x.max(b), n + 1.0));
    if count == 0.0 {
        return (lo, hi);
    }
    let margin = (most - least) * (0.02 + 2.0 / count);
    let widen = |end: f64, bound: f64| {
        if (bound - end).abs() <= 5.0 * margin { bound } else { end + margin.copysign(bound - end) }
    };
    (widen(least, lo), widen(most, hi))
}
