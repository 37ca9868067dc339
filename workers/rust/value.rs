//! What mumt sends and is sent.

use std::any::Any;
use std::rc::Rc;

#[derive(Clone)]
pub enum Value {
    None,
    Bool(bool),
    Int(i128),
    /// A decimal, or an integer that `Int` cannot hold.
    Digits(String),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Set(Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// One of the protocol's `$` keys, and its content.
    Tagged(String, Box<Value>),
    /// An [`Object`](crate::Object).
    Object(Rc<dyn Any>),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn record(fields: Vec<(&str, Value)>) -> Self {
        Self::Map(fields.into_iter().map(|(name, field)| (Self::text(name), field)).collect())
    }

    pub fn numbers(numbers: impl IntoIterator<Item = i64>) -> Self {
        Self::List(numbers.into_iter().map(|number| Self::Int(number.into())).collect())
    }

    pub fn get(&self, name: &str) -> &Self {
        let Self::Map(fields) = self else { return &Self::None };
        fields.iter().find(|(key, _)| key.as_text() == Some(name)).map_or(&Self::None, |(_, field)| field)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> &[Self] {
        match self {
            Self::List(items) | Self::Set(items) => items,
            _ => &[],
        }
    }

    pub fn as_place(&self) -> Option<usize> {
        match self {
            Self::Int(number) => usize::try_from(*number).ok(),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Bool(_) => "a bool",
            Self::Int(_) | Self::Digits(_) | Self::Float(_) => "a number",
            Self::Text(_) => "text",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a record",
            Self::Tagged(..) => "a time or a function",
            Self::Object(_) => "an object",
        }
    }
}
