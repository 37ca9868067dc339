//! One walk over an object and all that it holds.

use crate::failure::Outcome;
use crate::value::Value;

/// What mumt takes. A cycle ends here too.
const DEEPEST: usize = 24;
const MOST_OBJECTS: usize = 100_000;

#[derive(Default)]
pub struct State {
    /// What could not be read, and so may hide a difference.
    pub unread: Option<String>,
    depth: usize,
    count: usize,
}

/// A struct's fields; or an enum's, after the name of its variant.
type Fields<'a> = &'a dyn Fn(&mut State) -> Outcome<Vec<(&'static str, Value)>>;

impl State {
    pub fn object(&mut self, class: &str, fields: Fields<'_>) -> Value {
        self.count += 1;
        self.depth += 1;
        let found =
            (self.depth <= DEEPEST && self.count <= MOST_OBJECTS).then(|| fields(self).ok()).flatten();
        self.depth -= 1;
        match found {
            Some(fields) => {
                Value::record([("__class__", Value::text(class))].into_iter().chain(fields).collect())
            }
            None => self.lacks(format!("all of a `{class}` that is so large")),
        }
    }

    /// Of another crate's type, which is taken to print all that it holds unless it says otherwise.
    pub fn printed(&mut self, class: &str, text: Option<String>) -> Value {
        match text {
            Some(text) if !text.contains(".. }") && !text.contains("(..)") && !text.contains("0x") => {
                Value::Text(text)
            }
            _ => self.lacks(format!("the state of `{class}`")),
        }
    }

    pub fn lacks(&mut self, what: String) -> Value {
        self.unread.get_or_insert(what);
        Value::None
    }
}
