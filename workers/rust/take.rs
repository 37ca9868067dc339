//! Values as arguments.

use std::str::FromStr;
use std::time::Duration;

use crate::failure::{Failure, Outcome};
use crate::value::Value;

pub fn misfit(wanted: &str, value: &Value) -> Failure {
    Failure::Misfit(format!("expected {wanted}, found {}", value.kind()))
}

pub fn out_of_range(what: &str) -> Failure {
    Failure::OutOfRange(format!("it is no `{what}`"))
}

pub fn int<T: TryFrom<i128> + FromStr>(value: &Value) -> Outcome<T> {
    let found = match value {
        Value::Int(number) => T::try_from(*number).ok(),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e38 => {
            T::try_from(*number as i128).ok()
        }
        Value::Digits(digits) => digits.parse().ok(),
        _ => return Err(misfit("an integer", value)),
    };
    found.ok_or_else(|| out_of_range(std::any::type_name::<T>()))
}

pub fn float(value: &Value) -> Outcome<f64> {
    match value {
        Value::Float(number) => Ok(*number),
        Value::Int(number) => Ok(*number as f64),
        Value::Digits(digits) => digits.parse().map_err(|_| out_of_range("f64")),
        _ => Err(misfit("a number", value)),
    }
}

pub fn flag(value: &Value) -> Outcome<bool> {
    match value {
        Value::Bool(flag) => Ok(*flag),
        _ => Err(misfit("a bool", value)),
    }
}

pub fn text(value: &Value) -> Outcome<String> {
    value.as_text().map(String::from).ok_or_else(|| misfit("text", value))
}

/// A `char`, an address, or any other type that is written as text.
pub fn parsed<T: FromStr>(value: &Value) -> Outcome<T> {
    text(value)?.parse().map_err(|_| out_of_range(std::any::type_name::<T>()))
}

pub fn duration(value: &Value) -> Outcome<Duration> {
    match value {
        Value::Tagged(tag, parts) if tag == "$duration" => {
            let nanoseconds = (1e3 * float(&parts.as_list()[1])?).round() as u64;
            Ok(Duration::from_secs(int(&parts.as_list()[0])?) + Duration::from_nanos(nanoseconds))
        }
        _ => Err(misfit("a duration", value)),
    }
}

/// The items of a list, a set or bytes, or the pairs of a record.
pub fn members(value: &Value) -> Outcome<Vec<Value>> {
    match value {
        Value::List(items) | Value::Set(items) => Ok(items.clone()),
        Value::Bytes(bytes) => Ok(bytes.iter().map(|&byte| Value::Int(byte.into())).collect()),
        Value::Map(fields) => {
            Ok(fields.iter().map(|(key, field)| Value::List(vec![key.clone(), field.clone()])).collect())
        }
        _ => Err(misfit("a list", value)),
    }
}

pub fn items<T>(value: &Value, take: fn(&Value) -> Outcome<T>) -> Outcome<Vec<T>> {
    let mut all = Vec::new();
    for item in &members(value)? {
        all.push(take(item)?);
    }
    Ok(all)
}

pub fn bytes(value: &Value) -> Outcome<Vec<u8>> {
    match value {
        Value::Bytes(bytes) => Ok(bytes.clone()),
        Value::Text(text) => Ok(text.clone().into()),
        _ => items(value, int),
    }
}

/// Of a tuple or a range.
pub fn parts(value: &Value, count: usize) -> Outcome<&[Value]> {
    Some(value.as_list())
        .filter(|parts| parts.len() == count)
        .ok_or_else(|| misfit(&format!("a list of {count}"), value))
}

pub fn array<T, const N: usize>(items: Vec<T>) -> Outcome<[T; N]> {
    items.try_into().map_err(|_| out_of_range(&format!("[_; {N}]")))
}

/// One of the simple functions that every worker has.
pub fn callback(value: &Value) -> Outcome<fn(&[Value]) -> Value> {
    fn number(value: &Value) -> f64 {
        float(value).unwrap_or(f64::NAN)
    }
    fn sum(left: &Value, right: &Value) -> Value {
        match (left, right) {
            (Value::Int(a), Value::Int(b)) => Value::Int(a.saturating_add(*b)),
            (Value::Text(a), Value::Text(b)) => Value::Text(format!("{a}{b}")),
            _ => Value::Float(number(left) + number(right)),
        }
    }
    let Value::Tagged(_, name) = value else { return Err(misfit("a `callback(...)`", value)) };
    Ok(match name.as_text().unwrap_or_default() {
        "identity" => |args| args[0].clone(),
        "negate" => |args| match &args[0] {
            Value::Int(own) => Value::Int(-own),
            other => Value::Float(-number(other)),
        },
        "double" => |args| sum(&args[0], &args[0]),
        "is_positive" => |args| Value::Bool(number(&args[0]) > 0.0),
        "add" => |args| sum(&args[0], &args[1]),
        "compare" => |args| Value::Int(number(&args[0]).total_cmp(&number(&args[1])) as i128),
        _ => return Err(misfit("a `callback(...)`", value)),
    })
}

/// Within a callback, which has no way to return a failure. It goes up to the row without counting as a panic.
pub fn or_unwind<T>(work: impl FnOnce() -> Outcome<T>) -> T {
    work().unwrap_or_else(|failure| std::panic::resume_unwind(Box::new(failure)))
}
