//! What a worker is sent for an argument that an earlier call made.

use crate::lang::{Fallible, Fault, Value};
use crate::spec::Function;

pub(super) struct Destination<'a> {
    pub functions: &'a [Function],
    pub function: &'a Function,
}

impl Destination<'_> {
    /// An object or a typed value can be built only beside the code that made it.
    fn is_near(&self, made: &Value) -> bool {
        made.home().is_some_and(|home| self.functions[home].location.shares_process(&self.function.location))
    }

    /// `admitted` is `given` as its parameter's domain converts it. What the code made stays as it is.
    pub fn sent(&self, given: &Value, admitted: Option<&Value>) -> Fallible<Value> {
        if !given.holds_made() {
            return Ok(admitted.unwrap_or(given).clone());
        }
        match given {
            Value::Object(_) if self.is_near(given) => Ok(given.to_recipes()),
            Value::Object(object) => match &object.content {
                Some(content) => self.sent(content, admitted.filter(|it| it.as_object().is_none())),
                None => Err(Fault::new(format!(
                    "a `{}` cannot be built again for `{}`, since {}; pass plain values, such as its fields",
                    object.class,
                    self.function.name,
                    match object.recipe {
                        Some(_) => "that runs in another process",
                        None => "the function that made it is `stateful` or takes a `batch`",
                    }
                ))),
            },
            _ if let Some(array @ Value::Array(_)) = admitted => Ok(array.clone()),
            Value::Typed(typed)
                if self.is_near(given) || (given.is_undefined() && self.function.has_objects()) =>
            {
                match typed.recipe {
                    Some(_) => Ok(given.to_recipes()),
                    None => Ok(typed.made_of(self.sent(&typed.value, admitted)?)),
                }
            }
            Value::Typed(typed) => self.sent(&typed.value, admitted),
            Value::Record(fields) => {
                let own = if let Some(Value::Record(own)) = admitted { Some(own) } else { None };
                let pairs = fields.iter().map(|(key, field)| {
                    Ok((self.sent(&key.0, None)?, self.sent(field, own.and_then(|own| own.get(key)))?))
                });
                pairs.collect::<Fallible<Vec<_>>>().map(Value::record)
            }
            _ => {
                let mut own = admitted.and_then(Value::as_list).unwrap_or_default().iter();
                given.try_map_items(|item| self.sent(item, own.next()))
            }
        }
    }
}
