//! `isinstance`, and the built-ins that the resolver turns into other expressions.

use super::{ANY_KEYWORD, Builtin, MANY, general};
use crate::lang::{Fault, Value};

type Test = fn(&Value) -> bool;

pub const TYPES: &[(&str, Test)] = &[
    ("None", |it| *it == Value::None),
    ("type(None)", |it| *it == Value::None),
    ("bool", |it| matches!(it, Value::Bool(_))),
    ("int", |it| it.as_big().is_some()),
    ("float", Value::is_float),
    ("Decimal", Value::is_decimal),
    ("Fraction", Value::is_fraction),
    ("Number", |it| it.as_f64().is_some()),
    ("str", |it| it.as_text().is_some()),
    ("bytes", |it| matches!(it, Value::Bytes(_))),
    ("date", |it| matches!(it, Value::Date(_))),
    ("list", |it| matches!(it, Value::List(_) | Value::Row(_))),
    ("tuple", |it| matches!(it, Value::List(_) | Value::Row(_))),
    ("ndarray", Value::is_array),
    ("dict", |it| matches!(it, Value::Record(_))),
    ("set", |it| matches!(it, Value::Set(_))),
    ("frozenset", |it| matches!(it, Value::Set(_))),
];

pub const TABLE: &[Builtin] = &[
    general("isinstance", 2, 2, |a| {
        let names = a[1].items()?;
        let is_named = |name: &str| names.iter().any(|it| it.as_text() == Some(name));
        Ok(Value::Bool(TYPES.iter().any(|(name, test)| is_named(name) && test(&a[0]))))
    }),
    general("map", 2, MANY, |_| Err(Fault::new("write `map(function, items)`"))),
    general("filter", 2, 2, |_| Err(Fault::new("write `filter(function, items)`"))),
    general("dict", 0, 1, super::collections::dict).with(&[ANY_KEYWORD]),
];
