//! Values as tagged bytes, for the workers whose languages have no JSON built in.

use super::outcome::{Outcome, Raised};
use crate::lang::time::SECOND;
use crate::lang::{Step, Value, decimal, json, limits};

pub fn head(tag: u8, count: usize, out: &mut Vec<u8>) {
    out.push(tag);
    out.extend((count as u32).to_le_bytes());
}

pub fn write(value: &Value, out: &mut Vec<u8>) {
    let mut word = |tag: u8, bytes: [u8; 8]| {
        out.push(tag);
        out.extend(bytes);
    };
    let bytes = |tag: u8, bytes: &[u8], out: &mut Vec<u8>| {
        head(tag, bytes.len(), out);
        out.extend(bytes);
    };
    match value {
        Value::Float(x) => word(b'd', x.to_le_bytes()),
        Value::Int(n) => word(b'q', n.to_le_bytes()),
        Value::None => out.push(b'n'),
        Value::Bool(flag) => out.push(if *flag { b't' } else { b'f' }),
        Value::Text(text) => bytes(b's', text.as_bytes(), out),
        Value::Bytes(content) => bytes(b'y', content, out),
        Value::Big(_) => bytes(b'I', value.to_python_str().as_bytes(), out),
        Value::Decimal(_) => bytes(b'D', value.to_python_str().as_bytes(), out),
        Value::Date(_) => bytes(b'T', value.to_python_str().as_bytes(), out),
        Value::Fraction(_) => word(b'd', value.as_f64().unwrap_or_default().to_le_bytes()),
        Value::Bounded(..) | Value::Member(_) => write(value.bare(), out),
        Value::Typed(typed) => write(&typed.value, out),
        Value::Object(object) => write(&object.state, out),
        Value::Recipe(recipe) if recipe.step == Step::Evaluate => write(&recipe.args[0], out),
        Value::Recipe(recipe) => tagged("$do", &super::recipes::as_list(recipe), out),
        Value::Moment(moment) => {
            let zone = moment.zone.clone().map(Value::Text).unwrap_or_default();
            tagged("$datetime", &Value::list([moment.iso_text().into(), zone]), out)
        }
        Value::Duration(duration) => tagged("$duration", &json::duration_parts(duration), out),
        Value::Record(fields) => {
            head(b'm', fields.len(), out);
            fields.iter().flat_map(|(key, item)| [&key.0, item]).for_each(|it| write(it, out));
        }
        Value::Set(_) | Value::List(_) | Value::Row(_) | Value::View(_) | Value::Array(_) => {
            let items = value.items().unwrap_or_default();
            head(if matches!(value, Value::Set(_)) { b'S' } else { b'l' }, items.len(), out);
            items.iter().for_each(|item| write(item, out));
        }
    }
}

fn tagged(tag: &str, content: &Value, out: &mut Vec<u8>) {
    out.push(b'x');
    write(&tag.into(), out);
    write(content, out);
}

fn count(input: &mut &[u8]) -> Option<usize> {
    // Each thing counted takes a byte at least, so a wild count cannot exhaust memory.
    Some(u32::from_le_bytes(*input.split_off(..4)?.as_array()?) as usize)
        .filter(|&count| count <= input.len())
}

pub fn read(input: &mut &[u8], depth: usize) -> Option<Value> {
    let tag = *input.split_off_first().filter(|_| depth <= 2 * limits::NESTING)?;
    Some(match tag {
        b'd' => Value::Float(f64::from_le_bytes(*input.split_off(..8)?.as_array()?)),
        b'q' => Value::Int(i64::from_le_bytes(*input.split_off(..8)?.as_array()?)),
        b'u' => num_bigint::BigInt::from(u64::from_le_bytes(*input.split_off(..8)?.as_array()?)).into(),
        b'n' => Value::None,
        b'x' => json::untag(read(input, depth + 1)?.as_text()?, &read(input, depth + 1)?)?,
        b't' | b'f' => Value::Bool(tag == b't'),
        b'l' | b'S' | b'm' => {
            let count = count(input)? * if tag == b'm' { 2 } else { 1 };
            let items: Vec<Value> = (0..count).map(|_| read(input, depth + 1)).collect::<Option<_>>()?;
            match tag {
                b'l' => Value::list(items),
                b'S' => Value::set(items),
                _ => Value::record(items.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone()))),
            }
        }
        _ => {
            let length = count(input)?;
            let bytes = input.split_off(..length)?;
            let text = String::from_utf8_lossy(bytes);
            match tag {
                b'y' => Value::Bytes(bytes.into()),
                b's' => (*text).into(),
                b'I' => decimal::whole(&decimal::parse(&text)?, decimal::RoundingMode::Down),
                b'D' => decimal::parse(&text)?.into(),
                b'T' => text.parse().map_or_else(|_| (*text).into(), Value::Date),
                _ => return None,
            }
        }
    })
}

/// A list in which `e` marks an error: a record as in JSON, or just a message.
pub fn outcomes(mut input: &[u8]) -> Option<Vec<Outcome>> {
    input = input.strip_prefix(b"l")?;
    let rows = count(&mut input)?;
    let outcome = |_| {
        let Some(rest) = input.strip_prefix(b"e") else { return read(&mut input, 0).map(Outcome::Value) };
        input = rest;
        Some(match read(&mut input, 0)? {
            Value::Text(message) => Outcome::raised("bad argument", &*message),
            record => serde_json::from_value::<Raised>(serde_json::to_value(record).ok()?).ok()?.into(),
        })
    };
    (0..rows).map(outcome).collect()
}

/// For the C worker, which reads each number as `d`, `q` or `u`, and each array flat.
pub fn flat_call(id: usize, rows: &[&[Value]], fixed: &Value) -> Vec<u8> {
    fn number(value: &Value, out: &mut Vec<u8>) {
        match (value, value.as_i64()) {
            (Value::Float(_), _) => write(value, out),
            (Value::Duration(duration), _) => write(&duration.count_of(SECOND), out),
            (_, Some(n)) => write(&Value::Int(n), out),
            _ => match value.as_big().and_then(|n| u64::try_from(n).ok()) {
                Some(n) => out.extend([b'u'].into_iter().chain(n.to_le_bytes())),
                None => write(&Value::Float(value.as_f64().unwrap_or(f64::NAN)), out),
            },
        }
    }
    let fixed: Vec<&Value> =
        if let Value::Record(fields) = fixed { fields.values().collect() } else { Vec::new() };
    let mut payload = Vec::with_capacity(16 + 40 * rows.len());
    head(b'l', rows.len() + 1, &mut payload);
    number(&id.into(), &mut payload);
    for row in rows {
        head(b'l', row.len(), &mut payload);
        for value in row.iter().chain(fixed.iter().copied()) {
            match value.bare() {
                time if let Some(plain) = time.time_as_plain() => write(&plain, &mut payload),
                Value::Text(_) | Value::Bytes(_) | Value::None => write(value.bare(), &mut payload),
                _ if value.as_list().is_none() => number(value, &mut payload),
                _ => {
                    let leaves = Value::leaves(std::slice::from_ref(value));
                    head(b'l', leaves.len(), &mut payload);
                    leaves.into_iter().for_each(|leaf| number(leaf, &mut payload));
                }
            }
        }
    }
    payload
}

pub fn call(op: &str, id: usize, rows: &[&[Value]], flags: &[(&str, bool)]) -> Vec<u8> {
    let mut payload = Vec::with_capacity(64 + 40 * rows.len());
    let has_recipes = rows.iter().copied().flatten().any(Value::holds_recipes);
    head(b'm', 4 + flags.len(), &mut payload);
    let keys = [("op", op.into()), ("recipes", Value::Bool(has_recipes)), ("id", id.into())];
    for (key, value) in keys.into_iter().chain(flags.iter().map(|&(key, flag)| (key, Value::Bool(flag)))) {
        write(&key.into(), &mut payload);
        write(&value, &mut payload);
    }
    write(&"rows".into(), &mut payload);
    head(b'l', rows.len(), &mut payload);
    for row in rows {
        head(b'l', row.len(), &mut payload);
        row.iter().for_each(|value| write(value, &mut payload));
    }
    payload
}
