//! `near(example, ...)`: values that are shaped like examples.

use std::iter::empty;

use super::runs::{self, Run};
use super::simplify::{Candidates, simpler_numbers, simpler_sequences, simplicity};
use super::{Drawer, round_to};
use crate::lang::Value;
use crate::lang::time::{Duration, SECOND};

#[derive(Clone, Debug)]
pub struct Near {
    /// At least one. Those at one place in the domains of one call belong together.
    pub examples: Vec<Value>,
}

/// Whether a function that takes one would take the other's type.
pub fn are_kin(a: &Value, b: &Value) -> bool {
    let is_sequence = |value: &Value| value.as_list().is_some();
    a.type_name() == b.type_name() || (a.is_number() && b.is_number()) || (is_sequence(a) && is_sequence(b))
}

impl Near {
    pub(super) fn has_kind_of(&self, value: &Value) -> bool {
        self.examples.iter().any(|example| are_kin(example, value))
    }

    /// Whether `value` has nothing that the examples lack: in a text, no other sign, and no runs side by side that
    /// they never have so.
    pub fn has_shape_of(&self, value: &Value) -> bool {
        if let Some((list, items)) = value.as_list().zip(self.items()) {
            let lengths = || self.examples.iter().filter_map(Value::length);
            let is_fixed = lengths().min() == lengths().max() && lengths().max() <= Some(4);
            return (!is_fixed || lengths().max() == Some(list.len()))
                && list.iter().all(|item| items.has_shape_of(item));
        }
        let Value::Text(text) = value else { return self.has_kind_of(value) };
        let joints = |text: &str| {
            let kinds: Vec<String> = runs::split(text).iter().map(Run::kind).collect();
            [&[String::new()], &kinds[..], &[String::new()]]
                .concat()
                .windows(2)
                .map(<[String]>::to_vec)
                .collect::<Vec<_>>()
        };
        let known: Vec<Vec<String>> =
            self.examples.iter().filter_map(Value::as_text).flat_map(joints).collect();
        joints(text).iter().all(|joint| known.contains(joint))
    }

    /// The items of its examples, if all are lists and any has one.
    pub fn items(&self) -> Option<Self> {
        let lists: Option<Vec<&[Value]>> = self.examples.iter().map(Value::as_list).collect();
        Some(Self { examples: lists?.concat() }).filter(|items| !items.examples.is_empty())
    }

    pub(super) fn simplest(&self) -> Value {
        let order = |a: &&Value, b: &&Value| simplicity(std::slice::from_ref(a), std::slice::from_ref(b));
        self.examples.iter().min_by(order).cloned().unwrap_or_default()
    }

    pub(super) fn simpler(&self, value: &Value) -> Candidates<'_> {
        Box::new(self.examples.iter().take(50).cloned().chain(simpler_in_shape(value)))
    }
}

fn simpler_in_shape(value: &Value) -> Candidates<'static> {
    match (value, value.as_list()) {
        (Value::Text(text), _) => {
            let simpler =
                simpler_sequences(runs::split(text), 0, |_, run| Box::new(run.simpler().into_iter()));
            Box::new(simpler.map(|runs| runs::joined(&runs).into()))
        }
        (Value::Bytes(bytes), _) => {
            let shorter = simpler_sequences(bytes.to_vec(), 0, |_, _| Box::new(empty()));
            Box::new(shorter.map(|bytes| Value::Bytes(bytes.into())))
        }
        (Value::Record(fields), _) => {
            let pairs = fields.iter().map(|(key, field)| (key.0.clone(), field.clone())).collect();
            let simpler = simpler_sequences(pairs, 0, |_, (key, field): &(Value, Value)| {
                let key = key.clone();
                Box::new(simpler_in_shape(field).map(move |field| (key.clone(), field)))
            });
            Box::new(simpler.map(Value::record))
        }
        (_, Some(items)) => {
            Box::new(simpler_sequences(items.to_vec(), 0, |_, item| simpler_in_shape(item)).map(Value::list))
        }
        (Value::Duration(_), _) => Box::new(super::times::simpler_durations(value, 1000).into_iter()),
        _ if value.is_number() => Box::new(simpler_numbers(value, &Value::Int(0)).into_iter()),
        _ => Box::new(empty()),
    }
}

impl Drawer<'_> {
    pub(super) fn near(&mut self, near: &Near) -> Value {
        let fresh = self.dice.word() as usize >> 8;
        // The arguments of one example may only make sense together.
        let (place, unchanged) = match self.example {
            Some(earlier) if self.dice.percent(60) => (earlier, 30),
            _ => (fresh, 10),
        };
        self.example = Some(place);
        let example = near.examples[place % near.examples.len()].clone();
        if self.dice.percent(unchanged) { example } else { self.reshaped(near, example) }
    }

    /// `value` after a few changes that keep its shape.
    pub(super) fn reshaped(&mut self, near: &Near, mut value: Value) -> Value {
        let peers: Vec<&Value> = near.examples.iter().collect();
        for _ in 0..[1, 1, 1, 2, 2, 3, 5][self.dice.below(7)] {
            value = self.changed(&value, &peers);
        }
        value
    }

    /// `peers` are what the examples have in the same place.
    fn changed(&mut self, value: &Value, peers: &[&Value]) -> Value {
        let kin: Vec<&Value> = peers.iter().copied().filter(|peer| are_kin(peer, value)).collect();
        let shift = |this: &mut Self| {
            let unit = [1, 60, 3600, 86_400, 86_400, 30 * 86_400][this.dice.below(6)];
            i128::from(this.dice.between(-40, 40) * unit) * SECOND
        };
        let changed = match (value, value.as_list()) {
            (Value::Bool(flag), _) => Some(Value::Bool(!flag)),
            (Value::Text(text), _) => {
                let others = kin.iter().filter_map(|peer| peer.as_text());
                let other = self.dice.pick(&others.collect::<Vec<_>>()).map(|other| runs::split(other));
                let runs = self.changed_runs(runs::split(text), &other.unwrap_or_default());
                Some(runs::joined(&runs).into())
            }
            (Value::Bytes(bytes), _) => {
                let mut bytes = bytes.to_vec();
                let at = self.dice.below(bytes.len());
                match self.dice.below(4) {
                    0 if !bytes.is_empty() => drop(bytes.remove(at)),
                    1 | 2 if !bytes.is_empty() => bytes[at] = self.dice.word() as u8,
                    _ => bytes.insert(at, self.dice.between(32, 126) as u8),
                }
                Some(Value::Bytes(bytes.into()))
            }
            (Value::Date(date), _) => {
                let days = self.dice.sign() * self.dice.magnitude(1.0, 4000.0);
                date.checked_add(jiff::Span::new().days(days as i64)).ok().map(Value::Date)
            }
            (Value::Moment(moment), _) => moment.plus(shift(self)).ok().map(Value::from),
            (Value::Duration(own), _) => Some(Duration::new((own.microseconds() + shift(self)).abs()).into()),
            (Value::Record(_), _) => Some(self.changed_record(value, &kin)),
            (_, Some(items)) => Some(value.like(self.changed_items(items.to_vec(), &kin))),
            _ if value.is_number() => self.changed_number(value, &kin),
            _ => None,
        };
        changed.or_else(|| self.dice.pick(peers).map(|&peer| peer.clone())).unwrap_or_else(|| value.clone())
    }

    /// It stays within ten times the largest example, since a size may decide how long a call takes.
    fn changed_number(&mut self, number: &Value, kin: &[&Value]) -> Option<Value> {
        let known =
            || kin.iter().copied().chain([number]).filter_map(Value::as_f64).filter(|x| x.is_finite());
        let (x, largest) = (number.as_f64()?, known().fold(1.0, |most, x| x.abs().max(most)));
        let widest =
            10.0 * kin.iter().filter_map(|peer| peer.as_f64()).fold(1.0, |most, x| x.abs().max(most));
        let least = if known().any(|x| x < 0.0) { -widest } else { 0.0 };
        let new = match self.dice.below(10) {
            0..2 => x + self.dice.sign(),
            2..4 => x * self.dice.magnitude(0.1, 10.0),
            4 => self.dice.pick(self.hints.numbers_in(least, widest)).map_or(0.0, |&named| named),
            5 => -x,
            _ => least.max(-largest) + self.dice.unit() * (largest - least.max(-largest)) * 1.2,
        };
        let new = Some(new.clamp(least, widest)).filter(|new| new.is_finite())?;
        match number {
            Value::Float(_) => Some(Value::Float(round_to(new, [1, 2, 3, 6, 15][self.dice.below(5)]))),
            Value::Decimal(_) => Value::Float(round_to(new, 2)).as_decimal().map(Value::from),
            _ => super::whole(&Value::Float(new.round())),
        }
    }

    fn changed_items(&mut self, mut items: Vec<Value>, kin: &[&Value]) -> Vec<Value> {
        let lists: Vec<&[Value]> = kin.iter().filter_map(|peer| peer.as_list()).collect();
        let at = self.dice.below(items.len());
        // A few items that no example has more or fewer of are probably a point or a pair.
        let is_tuple = items.len() <= 4 && lists.iter().all(|list| list.len() == items.len());
        let pool: Vec<&Value> = match is_tuple {
            true => lists.iter().filter_map(|list| list.get(at)).collect(),
            false => lists.iter().copied().flatten().take(200).collect(),
        };
        match self.dice.below(if is_tuple { 60 } else { 10 }) {
            0 if items.len() > 1 => drop(items.remove(at)),
            1 | 2 if let Some(&model) = self.dice.pick(&pool) => {
                let item = if self.dice.percent(40) { model.clone() } else { self.changed(model, &pool) };
                items.insert(self.dice.below(items.len() + 1), item);
            }
            3 if items.len() > 1 && !is_tuple => items.swap(at, self.dice.below(at + 1)),
            _ if !items.is_empty() => items[at] = self.changed(&items[at], &pool),
            _ => items.extend(self.dice.pick(&pool).map(|&item| item.clone())),
        }
        items
    }

    fn changed_record(&mut self, record: &Value, kin: &[&Value]) -> Value {
        let fields_of = |value: &Value| {
            if let Value::Record(fields) = value { (**fields).clone() } else { Default::default() }
        };
        let (mut fields, others) =
            (fields_of(record), kin.iter().map(|peer| fields_of(peer)).collect::<Vec<_>>());
        let donor = self.dice.pick(&others).filter(|_| self.dice.percent(30)).unwrap_or(&fields);
        if let Some((key, field)) = donor.get_index(self.dice.below(donor.len())) {
            let pool: Vec<&Value> = others.iter().filter_map(|other| other.get(key)).collect();
            let (key, field) = (key.clone(), self.changed(field, &pool));
            match pool.len() < others.len() && self.dice.percent(30) {
                true => drop(fields.shift_remove(&key)),
                false => drop(fields.insert(key, field)),
            }
        }
        Value::Record(fields.into())
    }

    /// One change to a text. `other` is an example.
    fn changed_runs(&mut self, mut own: Vec<Run>, other: &[Run]) -> Vec<Run> {
        let places = |test: fn(&Run) -> bool| (0..own.len()).filter(|&at| test(&own[at])).collect::<Vec<_>>();
        let (numbers, words) = (places(Run::is_number), places(Run::is_word));
        let (number, word) = (self.dice.pick(&numbers).copied(), self.dice.pick(&words).copied());
        let (start, hints) = (self.dice.below(own.len()), self.hints);
        let end = own.len().min(start + 1 + self.dice.below(3));
        let named =
            self.dice.pick(hints.texts()).filter(|text| text.len() <= 12).map(|text| runs::split(text));
        match (self.dice.below(100), number, word) {
            (0..45, Some(at), _) => own[at] = own[at].another(&mut self.dice, hints),
            (45..49, Some(at), _) if at > 0 && own[at - 1].text == "-" => drop(own.remove(at - 1)),
            (45..49, Some(_), _) => own.insert(numbers[0], runs::split("-").remove(0)),
            (0..30 | 49..55, _, Some(at)) => own[at] = own[at].another(&mut self.dice, hints),
            (30..38 | 55..62, _, Some(at)) => {
                let theirs: Vec<&Run> = other.iter().chain(&own).filter(|run| run.is_word()).collect();
                own[at] = self.dice.pick(&theirs).map_or(&own[at], |run| *run).clone();
            }
            (38..45 | 62..67, _, Some(at)) if let Some(named) = named.clone() => {
                drop(own.splice(at..=at, named))
            }
            (67..70, _, Some(at)) => own[at] = own[at].in_another_case(&mut self.dice),
            (70..77, ..) if own.len() > 1 => drop(own.drain(start..end)),
            (77..84, ..) if !own.is_empty() => drop(own.splice(end..end, own[start..end].to_vec())),
            (84..89, ..) if let Some(named) = named => {
                let at = [0, start, own.len()][self.dice.below(3)];
                own.splice(at..at, named);
            }
            // A splice, at runs that play the same part if there are any.
            _ => {
                let is_alike = |&at: &usize| own.get(start).is_some_and(|run| run.is_like(&other[at]));
                let joints: Vec<usize> = (0..other.len()).filter(is_alike).collect();
                let joint = self.dice.pick(&joints).copied().unwrap_or_else(|| self.dice.below(other.len()));
                own.splice(start.., other[joint..].iter().cloned());
            }
        }
        own
    }
}
