//! A large array of floats as its bytes, since writing and reading a million numbers as text takes a second.

use std::sync::Arc;

use super::Value;
use super::array::Array;

/// Smaller arrays are as quick as text.
const LEAST_PACKED: usize = 256;

/// The content of `$packed`: the type, the shape, and the little-endian floats in hexadecimal.
pub fn packed(value: &Value) -> Option<(&str, Vec<usize>, String)> {
    fn fill(value: &Value, shape: &[usize], bytes: &mut Vec<u8>) -> Option<()> {
        match (value, shape.split_first()) {
            (Value::Float(x), None) => bytes.extend(x.to_le_bytes()),
            (Value::Array(array), Some((&length, rest))) if array.items.len() == length => {
                array.items.iter().try_for_each(|item| fill(item, rest, bytes))?
            }
            _ => return None,
        }
        Some(())
    }
    let Value::Array(array) = value else { return None };
    let shape = value.shape();
    let mut bytes =
        Vec::with_capacity(8 * Some(shape.iter().product::<usize>()).filter(|count| *count >= LEAST_PACKED)?);
    fill(value, &shape, &mut bytes)?;
    Some((&array.dtype, shape, const_hex::encode(bytes)))
}

pub fn unpacked(content: &Value) -> Option<Value> {
    fn nested(floats: &[[u8; 8]], shape: &[usize], dtype: &Arc<str>) -> Value {
        let items = match shape {
            [length, rest @ ..] if !rest.is_empty() => {
                floats.chunks(floats.len() / length).map(|part| nested(part, rest, dtype)).collect()
            }
            _ => floats.iter().map(|bytes| Value::Float(f64::from_le_bytes(*bytes))).collect(),
        };
        Value::Array(Arc::new(Array { dtype: dtype.clone(), items }))
    }
    let [Value::Text(dtype), shape, Value::Text(digits)] = content.as_list()? else { return None };
    let length = |length: &Value| usize::try_from(length.as_i64()?).ok();
    let shape: Vec<usize> = shape.as_list()?.iter().map(length).collect::<Option<_>>()?;
    let (bytes, count) = (
        const_hex::decode(&**digits).ok()?,
        shape.iter().try_fold(8usize, |size, length| size.checked_mul(*length))?,
    );
    (count > 0 && count == bytes.len() && shape.len() <= 64)
        .then(|| nested(bytes.as_chunks().0, &shape, dtype))
}
