//! Values as the tagged bytes of a `P` frame.

use crate::value::Value;

fn split<'a>(input: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    let first = input.get(..count)?;
    *input = &input[count..];
    Some(first)
}

fn word<const N: usize>(input: &mut &[u8]) -> Option<[u8; N]> {
    split(input, N)?.try_into().ok()
}

pub fn read(input: &mut &[u8]) -> Option<Value> {
    let [tag] = word(input)?;
    Some(match tag {
        b'n' => Value::None,
        b't' | b'f' => Value::Bool(tag == b't'),
        b'd' => Value::Float(f64::from_le_bytes(word(input)?)),
        b'q' => Value::Int(i64::from_le_bytes(word(input)?).into()),
        b'x' => Value::Tagged(read(input)?.as_text()?.into(), Box::new(read(input)?)),
        _ => {
            let count = u32::from_le_bytes(word(input)?) as usize;
            match tag {
                b'l' => Value::List((0..count).map(|_| read(input)).collect::<Option<_>>()?),
                b'S' => Value::Set((0..count).map(|_| read(input)).collect::<Option<_>>()?),
                b'm' => Value::Map((0..count).map(|_| read(input).zip(read(input))).collect::<Option<_>>()?),
                b'y' => Value::Bytes(split(input, count)?.into()),
                _ => {
                    let text = String::from_utf8_lossy(split(input, count)?).into_owned();
                    match tag {
                        b'I' | b'D' => text.parse().map_or(Value::Digits(text), Value::Int),
                        _ => Value::Text(text),
                    }
                }
            }
        }
    })
}

pub fn head(tag: u8, count: usize, out: &mut Vec<u8>) {
    out.push(tag);
    out.extend((count as u32).to_le_bytes());
}

fn bytes(tag: u8, content: &[u8], out: &mut Vec<u8>) {
    head(tag, content.len(), out);
    out.extend(content);
}

/// `describe` gives what stands for an object.
pub fn write(value: &Value, describe: &dyn Fn(&Value) -> Value, out: &mut Vec<u8>) {
    match value {
        Value::None => out.push(b'n'),
        Value::Bool(flag) => out.push(if *flag { b't' } else { b'f' }),
        Value::Int(number) => match i64::try_from(*number) {
            Ok(small) => out.extend([b'q'].into_iter().chain(small.to_le_bytes())),
            Err(_) => bytes(b'I', number.to_string().as_bytes(), out),
        },
        Value::Digits(digits) => bytes(b'I', digits.as_bytes(), out),
        Value::Float(number) => out.extend([b'd'].into_iter().chain(number.to_le_bytes())),
        Value::Text(text) => bytes(b's', text.as_bytes(), out),
        Value::Bytes(content) => bytes(b'y', content, out),
        Value::List(items) | Value::Set(items) => {
            head(if matches!(value, Value::Set(_)) { b'S' } else { b'l' }, items.len(), out);
            items.iter().for_each(|item| write(item, describe, out));
        }
        Value::Map(fields) => {
            head(b'm', fields.len(), out);
            fields.iter().flat_map(|(key, field)| [key, field]).for_each(|part| write(part, describe, out));
        }
        Value::Tagged(tag, content) => {
            out.push(b'x');
            bytes(b's', tag.as_bytes(), out);
            write(content, describe, out);
        }
        Value::Object(_) => write(&describe(value), describe, out),
    }
}
