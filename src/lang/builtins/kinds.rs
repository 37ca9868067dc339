//! `isinstance`, and the built-ins that the resolver turns into other expressions.

use std::hash::BuildHasher;

use super::{ANY_KEYWORD, Builtin, MANY, OnObject, general};
use crate::lang::recipe::CALLBACKS;
use crate::lang::{Fault, Recipe, Step, Value};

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
    ("datetime", |it| matches!(it, Value::Moment(_))),
    ("timedelta", |it| matches!(it, Value::Duration(_))),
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
        let subject = a[0].as_object().and_then(|object| object.content.as_ref()).unwrap_or(&a[0]);
        Ok(Value::Bool(TYPES.iter().any(|(name, test)| is_named(name) && test(subject))))
    })
    .objects(OnObject::Whole),
    general("hash", 1, 1, |a| Ok(Value::Int((fnv::FnvBuildHasher::default().hash_one(&a[0]) >> 1) as i64)))
        .objects(OnObject::Own),
    general("callback", 1, 1, |a| match a[0].text()? {
        name if CALLBACKS.contains(&name) => Ok(Recipe::new(Step::Callback, name, &[]).into()),
        _ => Err(Fault::new(format!("the callbacks are {}", CALLBACKS.join(", ")))),
    }),
    general("after", 1, 1, |_| Err(Fault::new("write `after(object.method(...))`"))),
    general("raises", 1, 2, |_| Err(Fault::new("write `raises(f(x))`"))),
    general("apply", 2, 2, |_| Err(Fault::new("write `apply(object, calls)`"))),
    general("setattr", 3, 3, |a| Err(Fault::expected("an object", &a[0]))).objects(OnObject::Changed),
    general("map", 2, MANY, |_| Err(Fault::new("write `map(function, items)`"))),
    general("filter", 2, 2, |_| Err(Fault::new("write `filter(function, items)`"))),
    general("dict", 0, 1, super::collections::dict).with(&[ANY_KEYWORD]).objects(OnObject::Pairs),
];
