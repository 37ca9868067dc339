//! Builds values from their recipes.

use std::cell::Cell;

use crate::failure::{caught, Failure, Outcome};
use crate::object::Object;
use crate::operations::lacks;
use crate::state::State;
use crate::table::{call_first, Entry, Table};
use crate::value::Value;

/// One of the spec's functions.
pub struct Function<'t> {
    pub entries: Vec<&'t Entry>,
    /// Of several, the last that was tried.
    pub chosen: Cell<&'t Entry>,
    /// Arguments that every call gets, each with its place, in that order.
    pub fixed: Vec<(usize, Value)>,
    pub rejects: Vec<Value>,
}

pub struct Builder<'b, 't> {
    pub table: &'t Table,
    pub functions: &'b [Option<Function<'t>>],
}

/// The step, its name and its arguments.
fn recipe_in(value: &Value) -> Option<(&str, &Value, &[Value])> {
    let Value::Tagged(tag, recipe) = value else { return None };
    match recipe.as_list() {
        [Value::Text(step), name, Value::List(args), ..] if tag == "$do" => Some((step, name, args)),
        _ => None,
    }
}

fn is_something(value: &Value) -> bool {
    match value {
        Value::None => false,
        Value::Text(text) => !text.is_empty(),
        Value::Bytes(bytes) => !bytes.is_empty(),
        Value::List(items) | Value::Set(items) => !items.is_empty(),
        Value::Map(fields) => !fields.is_empty(),
        _ => true,
    }
}

/// The numbers and the variants in an error, as it prints. Its texts are only messages.
fn codes_in(printed: &str) -> Value {
    let unescaped = printed.replace("\\\\", "").replace("\\\"", "");
    let outside = unescaped.split('"').step_by(2);
    let words = outside
        .flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric() && !"_.-".contains(letter)));
    let codes = words.filter(|word| {
        word.starts_with(|first: char| !first.is_lowercase()) || ["true", "false"].contains(word)
    });
    Value::List(codes.map(Value::text).collect())
}

impl Builder<'_, '_> {
    pub fn call(&self, id: &Value, args: &mut Vec<Value>) -> Outcome {
        let function = id.as_place().and_then(|id| self.functions.get(id)?.as_ref());
        let function = function.ok_or_else(|| Failure::Misfit("the function is not loaded".into()))?;
        function.fixed.iter().for_each(|(place, value)| args.insert(args.len().min(*place), value.clone()));
        let outcome =
            call_first(function.entries.iter().copied().inspect(|entry| function.chosen.set(entry)), args);
        function.fixed.iter().rev().for_each(|(place, _)| drop(args.remove((args.len() - 1).min(*place))));
        outcome.unwrap_or_else(|| Err(Failure::Misfit(format!("it does not take {} arguments", args.len()))))
    }

    pub fn build_all(&self, values: &[Value]) -> Outcome<Vec<Value>> {
        values.iter().map(|value| self.build(value)).collect()
    }

    pub fn build(&self, value: &Value) -> Outcome {
        match (value, recipe_in(value)) {
            (Value::List(items), _) => self.build_all(items).map(Value::List),
            (Value::Set(items), _) => self.build_all(items).map(Value::Set),
            (Value::Map(fields), _) => fields
                .iter()
                .map(|(key, field)| Ok((self.build(key)?, self.build(field)?)))
                .collect::<Outcome<_>>()
                .map(Value::Map),
            (Value::Tagged(_, recipe), Some(_)) if recipe.as_list().len() > 3 => {
                Err(Failure::Misfit("Rust has no keyword arguments; give them by position".into()))
            }
            (_, Some(("argument", _, [inner, place]))) => {
                let (step, name, operands) = recipe_in(inner).ok_or_else(|| lacks(inner, "after"))?;
                let mut args = self.build_all(operands)?;
                let at =
                    place.as_place().filter(|at| *at < args.len()).ok_or_else(|| lacks(inner, "after"))?;
                Object::of(&args[at]).into_iter().for_each(Object::retain);
                self.step(step, name, &mut args).map(|_| args.swap_remove(at))
            }
            (_, Some((step, name, operands))) => self.step(step, name, &mut self.build_all(operands)?),
            _ => Ok(value.clone()),
        }
    }

    fn step(&self, step: &str, id: &Value, args: &mut Vec<Value>) -> Outcome {
        let (table, name) = (self.table, id.as_text().unwrap_or_default());
        match (step, &mut args[..]) {
            ("call", _) => self.call(id, args),
            ("callback", _) => Ok(Value::Tagged("$callback".into(), Box::new(id.clone()))),
            ("lambda" | "function", _) => {
                Err(Failure::Misfit("a Rust function can be given only a `callback(...)`".into()))
            }
            ("planned", _) => Ok(Value::List([id.clone()].into_iter().chain(args.drain(..)).collect())),
            (_, []) => Err(lacks(&Value::None, step)),
            ("method" | "plainmethod", _) => table.method(name, args),
            ("after", [subject, ..]) => {
                Object::of(subject).into_iter().for_each(Object::retain);
                table.method(name, args).map(|_| args.swap_remove(0))
            }
            ("attribute", _) => table.attribute(name, args),
            ("operator", [_, _]) => table.operator(name, args),
            ("builtin", _) => table.builtin(name, args),
            ("trace", [subject, calls]) => {
                self.run(subject, calls.as_list(), &|result| self.described(result))
            }
            ("apply", [subject, calls]) => {
                self.run(subject, calls.as_list(), &|_| Value::None).map(|_| subject.clone())
            }
            ("observe", [Value::List(given), places]) => self.observe(id, given, places.as_list()),
            ("part" | "entry", [whole, place]) => {
                part_of(whole, place, step == "entry").ok_or_else(|| lacks(whole, step))
            }
            ("same", [left, right]) => {
                let mut state = State::default();
                Ok(Value::Bool(
                    is_something(left) && table.are_equal(left, right, &mut state) && state.unread.is_none(),
                ))
            }
            ("classes", [items]) => Ok(self.classes_of(items.as_list())),
            // An object's state is all that this worker could compare, and mumt has it already.
            (_, [subject, ..]) => Err(lacks(subject, step)),
        }
    }

    /// Each call's result, or its error's name. A method that takes `self` and gives its like hands the subject on.
    fn run(&self, subject: &mut Value, calls: &[Value], keep: &dyn Fn(&Value) -> Value) -> Outcome {
        let mut results = Vec::new();
        for call in calls.iter().map(Value::as_list) {
            let name = call.first().and_then(Value::as_text).unwrap_or_default();
            let object = Object::of(subject).ok_or_else(|| lacks(subject, name))?;
            let hands_on = self.table.members(object, name).any(|entry| entry.hands_on);
            object.retain();
            let mut args: Vec<Value> = [&*subject].into_iter().chain(call.iter().skip(1)).cloned().collect();
            results.push(match caught(|| self.table.method(name, &mut args)) {
                Ok(result) if hands_on || Object::of(&result).is_some_and(|own| own.is(object)) => {
                    *subject = if hands_on { result } else { subject.clone() };
                    Value::record(vec![("self", Value::Bool(true))])
                }
                Ok(result) => keep(&result),
                Err(Failure::Misfit(cause) | Failure::Lacks(cause)) => return Err(Failure::Lacks(cause)),
                Err(failure) => Value::record(vec![("error", Value::text(failure.name()))]),
            });
        }
        Ok(Value::List(results))
    }

    /// A result as it is now, since the next call may change or free what it borrows.
    fn described(&self, value: &Value) -> Value {
        let mut bytes = Vec::new();
        crate::packed::write(value, &|object| self.table.describe(object), &mut bytes);
        crate::packed::read(&mut &bytes[..]).unwrap_or(Value::None)
    }

    fn observe(&self, id: &Value, args: &mut Vec<Value>, places: &[Value]) -> Outcome {
        args.iter().filter_map(Object::of).for_each(Object::retain);
        let (kind, error) = match self.call(id, args) {
            Ok(_) => (
                id.as_place().and_then(|at| Some(self.functions.get(at)?.as_ref()?.chosen.get().result)),
                Value::None,
            ),
            Err(Failure::Refusal(_, printed)) => (None, codes_in(&printed)),
            Err(failure) => return Err(failure),
        };
        // What it printed, its warnings, its result's type, the codes in its error, and its changes to the module.
        let effects = [Value::None, Value::None, kind.map_or(Value::None, Value::text), error, Value::None];
        let watched = places
            .iter()
            .map(|place| place.as_place().and_then(|at| args.get(at).cloned()).unwrap_or(Value::None));
        Ok(Value::List(watched.chain(effects).collect()))
    }

    /// For each item the place of the first that equals it; or what could not be read.
    fn classes_of(&self, items: &[Value]) -> Value {
        let mut state = State::default();
        let first_like = |(at, item): (usize, &Value)| {
            items[..at].iter().position(|other| self.table.are_equal(other, item, &mut state)).unwrap_or(at)
                as i64
        };
        let places = Value::numbers(items.iter().enumerate().map(first_like));
        state.unread.map_or(places, Value::Text)
    }
}

fn part_of(whole: &Value, place: &Value, is_entry: bool) -> Option<Value> {
    match (whole, place) {
        (Value::Map(_), Value::Text(name)) => Some(whole.get(name).clone()),
        (Value::Map(fields), _) if is_entry => {
            fields.get(place.as_place()?).map(|(key, field)| Value::List(vec![key.clone(), field.clone()]))
        }
        _ => whole.as_list().get(place.as_place()?).cloned(),
    }
}
