//! Text and bytes as one type, so that each of their methods is written once.

use std::borrow::Cow;

use super::Arguments;
use crate::lang::{Fallible, Fault, Value};

/// Bytes are the characters up to U+00FF, of which only the ASCII ones have a case or a class.
pub struct Letters<'a> {
    pub text: Cow<'a, str>,
    pub are_bytes: bool,
}

impl<'a> Letters<'a> {
    pub fn of(value: &'a Value) -> Fallible<Self> {
        match value {
            Value::Bytes(bytes) => {
                Ok(Self { text: bytes.iter().map(|&byte| char::from(byte)).collect(), are_bytes: true })
            }
            other => Ok(Self { text: other.text()?.into(), are_bytes: false }),
        }
    }

    /// An argument, which must be of the same kind. Among bytes a number stands for one.
    pub fn alike<'v>(&self, value: &'v Value) -> Fallible<Cow<'v, str>> {
        match (self.are_bytes, value) {
            (true, Value::Bytes(_)) | (false, Value::Text(_)) => Ok(Letters::of(value)?.text),
            (true, Value::Int(byte @ 0..256)) => Ok(char::from(*byte as u8).to_string().into()),
            _ => Err(Fault::expected(if self.are_bytes { "bytes" } else { "text" }, value)),
        }
    }

    pub fn optional<'v>(
        &self,
        args: &'v Arguments<'_>,
        position: usize,
        name: &str,
    ) -> Fallible<Option<Cow<'v, str>>> {
        args.optional(position, name).map(|value| self.alike(value)).transpose()
    }

    /// A result of the same kind.
    pub fn value(&self, text: &str) -> Value {
        if self.are_bytes { Value::Bytes(text.chars().map(|c| c as u8).collect()) } else { text.into() }
    }

    pub fn values<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Value {
        Value::list(texts.into_iter().map(|text| self.value(text)))
    }

    pub fn is(&self, c: char, class: fn(char) -> bool) -> bool {
        class(c) && (c.is_ascii() || !self.are_bytes)
    }

    pub fn is_space(&self, c: char) -> bool {
        self.is(c, if self.are_bytes { char::is_whitespace } else { crate::lang::unicode::is_space })
    }
}
