//! Fields, indexes and slices.

use super::pick::{Axis, pick};
use super::suggest::unknown;
use super::time::{FIELDS, Moment};
use super::{Fallible, Fault, Key, Value, array};

pub fn field(subject: &Value, name: &str) -> Fallible<Value> {
    let (found, known): (_, Vec<&str>) = match subject {
        Value::Record(fields) => match fields.get(&Key(name.into())) {
            Some(value) => return Ok(value.clone()),
            None => (None, fields.keys().filter_map(|key| key.0.as_text()).take(20).collect()),
        },
        Value::Array(_) | Value::List(_) if name == "T" => return array::transpose(subject),
        Value::Array(_) if name == "shape" => {
            return Ok(Value::list(subject.shape().into_iter().map(Value::from)));
        }
        Value::Member(member) if name == "name" => return Ok(Value::Text(member.0.clone())),
        Value::Member(member) if name == "value" => return Ok(member.1.clone()),
        Value::Array(_) if name == "ndim" => return Ok(subject.shape().len().into()),
        Value::Array(_) if name == "size" => return Ok(subject.shape().iter().product::<usize>().into()),
        Value::Int(_) | Value::Big(_) | Value::Fraction(_) if matches!(name, "numerator" | "denominator") => {
            let (above, below) = subject.as_fraction().unwrap_or_default().into_raw();
            return Ok(if name == "numerator" { above } else { below }.into());
        }
        // So Python's `(b - a).days` holds for two dates, which differ by a number.
        Value::Int(_) if name == "days" => return Ok(subject.clone()),
        Value::Recipe(recipe) => (
            recipe.argument(name).cloned(),
            recipe.names.iter().flat_map(|names| names.iter()).map(String::as_str).collect(),
        ),
        Value::Moment(moment) => (moment.field(name), [&FIELDS[..], &["tzinfo", "fold"]].concat()),
        Value::Duration(duration) => (duration.field(name), vec!["days", "seconds", "microseconds"]),
        Value::Date(date) => {
            let known = &FIELDS[..3];
            (Moment::naive((*date).into()).field(name).filter(|_| known.contains(&name)), known.into())
        }
        Value::Row(row) => {
            let place = row.names.iter().position(|known| known == name);
            (place.map(|at| row.items[at].clone()), row.names.iter().map(String::as_str).collect())
        }
        _ => return Err(Fault::new(format!("{} has no field `{name}`", subject.type_name()))),
    };
    found.ok_or_else(|| Fault::new(unknown("field", name, known)))
}

pub fn index(subject: &Value, key: &Value) -> Fallible<Value> {
    match (subject, key) {
        (Value::Record(_) | Value::Row(_), Value::Text(name)) => return field(subject, name),
        (Value::Array(_), Value::List(_) | Value::Array(_) | Value::None) => {
            return pick(subject, &[Axis::At(key.clone())]);
        }
        (Value::Array(_), Value::Bool(_)) => {
            return Err(Fault::new("an array's mask is a list of bools, or one comparison such as `a > 0`"));
        }
        (Value::Member(_), _) => return index(subject.bare(), key),
        (Value::Record(_), Value::Member(member)) => {
            return index(subject, &member.1).or_else(|_| field(subject, &member.0));
        }
        (Value::Record(fields), _) => {
            let missing = || Fault::new(format!("there is no key {}", key.abridged(40)));
            return fields.get(&Key(key.clone())).cloned().ok_or_else(missing);
        }
        _ => {}
    }
    let at = position(key, sequence_length(subject)?)?;
    Ok(match subject {
        Value::Text(text) => text.chars().skip(at).take(1).collect::<String>().into(),
        Value::Bytes(bytes) => Value::Int(bytes[at].into()),
        _ => subject.items()?[at].clone(),
    })
}

/// The position that an index, which may count from the end, stands for.
pub(super) fn position(key: &Value, length: usize) -> Fallible<usize> {
    let given = key.index()?;
    let at =
        usize::try_from(if given < 0 { given + length as i64 } else { given }).ok().filter(|&at| at < length);
    at.ok_or_else(|| Fault::new(format!("index {given} is out of range for a length of {length}")))
}

fn sequence_length(subject: &Value) -> Fallible<usize> {
    match (subject, subject.length()) {
        (Value::Recipe(call), _) if call.step == super::Step::Planned => Ok(1 + call.args.len()),
        (Value::Set(_) | Value::Record(_), _) | (_, None) => {
            Err(Fault::new(format!("cannot index {}{}", subject.type_name(), subject.time_advice())))
        }
        (_, Some(length)) => Ok(length),
    }
}

pub(super) fn slice_positions(
    length: usize,
    start: &Value,
    stop: &Value,
    step: &Value,
) -> Fallible<impl Iterator<Item = usize> + use<>> {
    let length = length as i64;
    let step = if *step == Value::None { 1 } else { step.index()? };
    if step == 0 {
        return Err(Fault::new("a slice's step cannot be 0"));
    }
    let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let end = |given: &Value, default: i64| match given {
        Value::None => Ok(default),
        _ => given.index().map(|at| if at < 0 { at + length } else { at }.clamp(lowest, highest)),
    };
    let (first, last) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
    let (start, stop) = (end(start, first)?, end(stop, last)?);
    Ok(std::iter::successors(Some(start), move |at| at.checked_add(step))
        .take_while(move |&at| if step > 0 { at < stop } else { at > stop })
        .map(|at| at as usize))
}

pub fn slice(subject: &Value, start: &Value, stop: &Value, step: &Value) -> Fallible<Value> {
    let places = slice_positions(sequence_length(subject)?, start, stop, step)?;
    Ok(match subject.bare() {
        Value::Text(text) => {
            let chars: Vec<char> = text.chars().collect();
            places.map(|at| chars[at]).collect::<String>().into()
        }
        Value::Bytes(bytes) => Value::Bytes(places.map(|at| bytes[at]).collect()),
        _ => {
            let items = subject.items()?;
            subject.like(places.map(|at| items[at].clone()))
        }
    })
}
