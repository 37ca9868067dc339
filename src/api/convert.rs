//! Between mumt's values and any type that serde knows.

use ciborium::Value as Data;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::lang::Value;

pub type Refusal = (&'static str, String);

pub fn argument<T: DeserializeOwned>(value: &Value) -> Result<T, Refusal> {
    data(value).deserialized().map_err(|error| {
        ("bad argument", format!("{} is not a `{}`: {error}", value.abridged(60), std::any::type_name::<T>()))
    })
}

/// `Ok(x)` is `x`, and `Err` is a failure.
pub fn result(result: &impl Serialize) -> Result<Value, Refusal> {
    match Data::serialized(result).map_err(|error| ("bad result", error.to_string()))? {
        Data::Map(fields) if fields.len() == 1 && fields[0].0.as_text() == Some("Err") => {
            Err(("Err", value(&fields[0].1).to_python_str()))
        }
        Data::Map(fields) if fields.len() == 1 && fields[0].0.as_text() == Some("Ok") => {
            Ok(value(&fields[0].1))
        }
        data => Ok(value(&data)),
    }
}

fn data(value: &Value) -> Data {
    match value {
        Value::Float(x) => Data::Float(*x),
        Value::Int(n) => Data::from(*n),
        Value::None => Data::Null,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Bytes(bytes) => Data::Array(bytes.iter().map(|&byte| byte.into()).collect()),
        Value::Big(n) => i128::try_from(&**n)
            .map(Data::from)
            .or(u128::try_from(&**n).map(Data::from))
            .unwrap_or_else(|_| Data::Text(n.to_string())),
        Value::Record(fields) => {
            Data::Map(fields.iter().map(|(key, item)| (data(&key.0), data(item))).collect())
        }
        Value::Text(_) | Value::Decimal(_) | Value::Date(_) => Data::Text(value.to_python_str()),
        _ if let Some(plain) = value.time_as_plain() => data(&plain),
        _ => Data::Array(value.items().unwrap_or_default().iter().map(data).collect()),
    }
}

fn value(data: &Data) -> Value {
    let big = |n: Option<num_bigint::BigInt>| n.map(Value::from).unwrap_or_default();
    match data {
        Data::Float(x) => Value::Float(*x),
        Data::Integer(n) => i64::try_from(*n).map_or_else(|_| big(Some(i128::from(*n).into())), Value::Int),
        Data::Bool(flag) => Value::Bool(*flag),
        Data::Text(text) => text.as_str().into(),
        Data::Bytes(bytes) => Value::Bytes(bytes[..].into()),
        Data::Array(items) => Value::list(items.iter().map(value)),
        Data::Map(fields) => Value::record(fields.iter().map(|(key, item)| (value(key), value(item)))),
        Data::Tag(..) => big(data
            .deserialized::<i128>()
            .map(Into::into)
            .or(data.deserialized::<u128>().map(Into::into))
            .ok()),
        _ => Value::None,
    }
}
