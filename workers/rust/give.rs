//! Results as values.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::failure::{Failure, Outcome};
use crate::object::Object;
use crate::packed;
use crate::value::Value;

/// An iterator may have no end.
const MOST_ITEMS: usize = 100_000;

pub trait Plain {
    fn to_value(&self) -> Value;
}

macro_rules! plain {
    ($($($kind:ty),* => |$own:ident| $value:expr;)*) => {$(
        const _: () = {
            macro_rules! each {
                ($one:ty) => {
                    impl Plain for $one {
                        fn to_value(&self) -> Value {
                            let $own = self;
                            $value
                        }
                    }
                };
            }
            $(each!($kind);)*
        };
    )*};
}

plain! {
    i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, Ordering => |own| Value::Int(*own as i128);
    i128 => |own| Value::Int(*own);
    u128 => |own| i128::try_from(*own).map_or_else(|_| Value::Digits(own.to_string()), Value::Int);
    f32 => |own| Value::Float(f64::from(*own));
    f64 => |own| Value::Float(*own);
    bool => |own| Value::Bool(*own);
    () => |_own| Value::None;
    char, str, String, Cow<'_, str>, IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr => |own| Value::Text(own.to_string());
    Path, PathBuf => |own| Value::Text(path_text(own));
    Duration => |own| {
        let parts = vec![own.as_secs().to_value(), Value::Float(f64::from(own.subsec_nanos()) / 1e3)];
        match own.as_secs() < 1 << 50 {
            true => Value::Tagged("$duration".into(), Box::new(Value::List(parts))),
            false => Value::List(parts),
        }
    };
}

impl<T: Plain + ?Sized> Plain for &T {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

impl<T: Plain> Plain for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::None, |own| some(own.to_value()))
    }
}

impl<T: Plain> Plain for Vec<T> {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
}

impl<A: Plain, B: Plain> Plain for (A, B) {
    fn to_value(&self) -> Value {
        Value::List(vec![self.0.to_value(), self.1.to_value()])
    }
}

/// `Some(None)` and `Some(())` must not read as `None`.
pub fn some(value: Value) -> Value {
    match value {
        Value::None => Value::List(vec![Value::None]),
        value => value,
    }
}

/// Each byte that is no part of a character becomes one for private use, so that different paths stay different.
fn path_text(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    let stray = |byte: &u8| char::from_u32(0x10_FE00 + u32::from(*byte));
    chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stray))).collect()
}

pub fn drained(mut items: impl Iterator<Item = Outcome>) -> Outcome {
    fn drain(items: &mut dyn Iterator<Item = Outcome>) -> Outcome {
        let all: Vec<Value> = items.take(MOST_ITEMS + 1).collect::<Outcome<_>>()?;
        let is_endless = all.len() > MOST_ITEMS;
        (!is_endless)
            .then_some(Value::List(all))
            .ok_or_else(|| Failure::Unsupported(format!("it has over {MOST_ITEMS} items, and may never end")))
    }
    drain(&mut items)
}

/// Those of a hash table come in another order each time, and a recipe finds one by its place.
fn in_order(list: Value) -> Vec<Value> {
    let Value::List(mut items) = list else { return Vec::new() };
    let printed = |value: &Value| {
        let text = Object::of(value).and_then(|object| object.traits.debug?(object.get()?));
        text.map_or(Value::None, Value::Text)
    };
    items.sort_by_cached_key(|item| {
        let mut key = Vec::new();
        packed::write(item, &printed, &mut key);
        key
    });
    items
}

/// A set, or else a list whose order means nothing.
pub fn unordered(list: Value, is_set: bool) -> Value {
    if is_set {
        Value::Set(in_order(list))
    } else {
        Value::List(in_order(list))
    }
}

/// A record, from a list of pairs.
pub fn entries(list: Value, is_ordered: bool) -> Value {
    let pairs = if is_ordered { list.as_list().to_vec() } else { in_order(list) };
    Value::Map(pairs.iter().map(|pair| (pair.as_list()[0].clone(), pair.as_list()[1].clone())).collect())
}
