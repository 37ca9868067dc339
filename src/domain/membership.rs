//! Whether a value is in a domain, and its form there.

use std::sync::Arc;

use super::{Domain, Purpose, edits, json, whole};
use crate::lang::{Value, compare};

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
        let same = |admitted: Option<Value>| rate(admitted.is_some(), admitted.as_ref() == Some(value));
        match (self, value, value.as_list()) {
            _ if !self.takes_as_it_is(value) => self.membership(view_of(value)).max(Membership::Convertible),
            (Self::ResultOf(_, Purpose::Parameter) | Self::Applied(_, Purpose::Parameter), ..)
            | (Self::Frame(_), Value::Object(_), _) => Membership::Inside,
            (Self::Applied(applied, _), ..) => rate(applied.admitted(value).is_some(), false),
            // A recipe that has been read from a file does not yet know its function.
            (Self::ResultOf(maker, _), ..) => rate(maker.admitted(value).is_some(), false),
            (Self::Corpus(corpus, Purpose::Variable), ..) => rate(corpus.items.contains_key(value), true),
            (Self::Corpus(corpus, _), ..) => {
                rate(corpus.items.keys().take(1).any(|item| super::are_kin(item, value)), true)
            }
            (Self::Moment(moments), ..) => same(moments.admitted(value)),
            (Self::Duration(lo, hi, _), ..) => {
                rate(value.as_microseconds().is_some_and(|size| (*lo..=*hi).contains(&size)), true)
            }
            (Self::Frame(rows), ..) => rows.membership(value),
            (Self::Unique(list), _, Some(items))
                if Value::set(items.iter().cloned()).length() == Some(items.len()) =>
            {
                list.membership(value)
            }
            (Self::Sorted(list), _, Some(items)) if super::order::is_ascending(items) => {
                list.membership(value)
            }
            (Self::EditOf(original), ..) => rate(edits::is_edit_of(original, value), !value.holds_recipes()),
            (Self::Calls(sequence), ..) => rate(sequence.admitted(value).is_some(), false),
            (Self::Recursive(recursion), ..) => {
                recursion.inner().map_or(Membership::Outside, |inner| inner.membership(value))
            }
            (Self::Json, ..) => rate(json::is_json(value), true),
            (Self::Near(near), ..) => rate(near.has_kind_of(value), true),
            (Self::Dict(keys, values, lengths), Value::Record(fields), _) if lengths.allow(fields.len()) => {
                worst(fields.iter().map(|(key, field)| keys.membership(&key.0).max(values.membership(field))))
            }
            (Self::Options(parts), Value::Record(fields), _) => worst(fields.iter().map(|(key, field)| {
                parts
                    .iter()
                    .find(|(name, _)| name == key)
                    .map_or(Membership::Outside, |(_, part)| part.membership(field))
            })),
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
            // What was drawn has all fields, in order, and needs no search for each.
            (Self::Record(parts), Value::Record(fields), _)
                if parts.iter().map(|(name, _)| name).eq(fields.keys()) =>
            {
                worst(parts.iter().zip(fields.values()).map(|((_, part), field)| part.membership(field)))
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
            _ if !self.takes_as_it_is(value) => self.converted(view_of(value)),
            (Self::ResultOf(_, Purpose::Parameter) | Self::Applied(_, Purpose::Parameter), ..)
            | (Self::Frame(_), Value::Object(_), _) => value.clone(),
            (Self::Applied(applied, _), ..) => applied.admitted(value).unwrap_or_default(),
            (Self::ResultOf(maker, _), ..) => maker.admitted(value).unwrap_or_default(),
            (Self::Moment(moments), ..) => moments.admitted(value).unwrap_or_default(),
            (Self::Frame(rows) | Self::Unique(rows) | Self::Sorted(rows), ..) => rows.converted(value),
            (Self::Recursive(recursion), ..) => {
                recursion.inner().map(|inner| inner.converted(value)).unwrap_or_default()
            }
            (Self::Calls(sequence), ..) => sequence.admitted(value).unwrap_or_default(),
            (Self::EditOf(Value::Recipe(original)), Value::Recipe(own), _) => {
                original.with_args(own.args.clone())
            }
            (Self::Dict(keys, values, _), Value::Record(fields), _) => Value::record(
                fields.iter().map(|(key, field)| (keys.converted(&key.0), values.converted(field))),
            ),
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
            (Self::Record(parts) | Self::Options(parts), Value::Record(fields), _) => Value::record(
                parts
                    .iter()
                    .filter_map(|(name, part)| Some((name.0.clone(), part.converted(fields.get(name)?)))),
            ),
            _ => value.clone().into_operand(),
        }
    }

    /// Whether it takes an object as it is. The other domains take its view.
    fn takes_as_it_is(&self, value: &Value) -> bool {
        match (self, value) {
            (
                Self::ResultOf(..)
                | Self::Applied(..)
                | Self::Optional(..)
                | Self::Either(_)
                | Self::Recursive(_),
                _,
            ) => true,
            (Self::Frame(_), Value::Object(object)) => object.is_table,
            (_, Value::Object(object)) => object.shown().is_none(),
            _ => true,
        }
    }
}

fn view_of(value: &Value) -> &Value {
    value
        .as_object()
        .and_then(|object| object.content.as_ref().or(object.view.as_ref()))
        .unwrap_or(value.bare())
}

fn worst(items: impl Iterator<Item = Membership>) -> Membership {
    items.max().unwrap_or(Membership::Inside)
}
