//! What a reply says besides its items: a status, counts and paging.

use crate::domain::naming;
use crate::lang::Value;

/// Whether the reply has lists, all of them empty, and says nothing else.
pub fn found_nothing(reply: &Value) -> bool {
    empty_lists(reply) > Some(0)
}

/// How many empty lists a reply has, if it says nothing else. A record may also have zeros, a status and its paging.
fn empty_lists(reply: &Value) -> Option<usize> {
    let is_wrapping =
        |name: &str| naming::role(name).is_some() || ["status", "ok", "success"].contains(&name);
    match reply {
        Value::List(items) => items.is_empty().then_some(1),
        Value::Record(fields) => fields
            .iter()
            .map(|(key, it)| match it {
                Value::List(_) | Value::Record(_) => empty_lists(it),
                _ => empty_lists(it).or(key.0.as_text().is_some_and(is_wrapping).then_some(0)),
            })
            .sum(),
        Value::None | Value::Bool(false) | Value::Int(0) => Some(0),
        _ => None,
    }
}
