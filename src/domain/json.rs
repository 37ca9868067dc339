//! `json()`: any value that JSON can hold.

use std::sync::{Arc, LazyLock};

use super::{Domain, Lengths};
use crate::lang::Value;

const DEPTH: usize = 3;

/// What is drawn: a domain of ordinary JSON, a few levels deep.
pub static USUAL: LazyLock<Arc<Domain>> = LazyLock::new(|| {
    let text = |max| Arc::new(Domain::Text(Lengths { min: 0, max }, None));
    let scalars = [
        Domain::OneOf(vec![Value::None]),
        Domain::Bool,
        Domain::Int(-1 << 31, 1 << 31),
        Domain::Float { lo: -1e9, hi: 1e9, places: None },
    ];
    let scalars: Vec<Arc<Domain>> = scalars.into_iter().map(Arc::new).chain([text(12)]).collect();
    (0..DEPTH).fold(Arc::new(Domain::Either(scalars.clone())), |inner, _| {
        let few = Lengths { min: 0, max: 4 };
        let nested = [Domain::List(inner.clone(), few), Domain::Dict(text(6), inner, few)].map(Arc::new);
        Arc::new(Domain::Either([&scalars[..], &nested, &nested].concat()))
    })
});

pub fn is_json(value: &Value) -> bool {
    match value {
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Text(_) => true,
        Value::Float(x) => x.is_finite(),
        Value::Record(fields) => {
            fields.iter().all(|(key, field)| matches!(key.0, Value::Text(_)) && is_json(field))
        }
        _ => value.as_list().is_some_and(|items| items.iter().all(is_json)),
    }
}
