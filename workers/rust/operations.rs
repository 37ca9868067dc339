//! What a relation's methods, operators and built-in functions mean for an object.

use std::cmp::Ordering;

use crate::failure::{Failure, Outcome};
use crate::give::drained;
use crate::object::{Binary, Object, Traits};
use crate::state::State;
use crate::table::{call_first, Entry, Table};
use crate::value::Value;

pub fn lacks(value: &Value, operation: &str) -> Failure {
    let owner = Object::of(value).map_or("a plain value", Object::class);
    Failure::Lacks(format!("{owner} has no `{operation}`"))
}

fn of_both<R>(args: &[Value], pick: fn(&Traits) -> Option<Binary<R>>) -> Option<R> {
    let [left, right] = args else { return None };
    let (left, right) = (Object::of(left)?, Object::of(right)?);
    pick(&left.traits)?(left.get()?, right.get()?)
}

/// A method of a standard trait.
fn standard(name: &str, args: &[Value]) -> Option<Value> {
    let (object, sign) = (Object::of(&args[0])?, |order: Ordering| Value::Int(order as i128));
    match (name, args.len()) {
        ("eq", _) => of_both(args, |traits| traits.eq).map(Value::Bool),
        ("cmp", _) => of_both(args, |traits| traits.cmp).map(sign),
        ("partial_cmp", _) => {
            of_both(args, |traits| traits.partial_cmp).map(|order| order.map_or(Value::None, sign))
        }
        ("clone", 1) => object.cloned(),
        ("to_string", 1) => object.traits.display?(object.get()?).map(Value::Text),
        _ => None,
    }
}

/// Where arguments of another kind only mean that this is not the operation.
fn fitting(outcome: Option<Outcome>) -> Option<Outcome> {
    outcome.filter(|outcome| !matches!(outcome, Err(Failure::Misfit(_))))
}

impl Table {
    fn own_method(&self, name: &str, args: &mut [Value]) -> Option<Outcome> {
        let entries = self.members(Object::of(&args[0])?, name).collect::<Vec<_>>();
        call_first(entries, args)
    }

    fn first_method(&self, names: &[&str], args: &mut [Value]) -> Option<Outcome> {
        names.iter().find_map(|name| fitting(self.own_method(name, args)))
    }

    pub fn method(&self, name: &str, args: &mut [Value]) -> Outcome {
        let own = self.own_method(name, args);
        let found = match own {
            None | Some(Err(Failure::Misfit(_))) => standard(name, args).map(Ok).or(own),
            own => own,
        };
        found.unwrap_or_else(|| Err(lacks(&args[0], name)))
    }

    pub fn attribute(&self, name: &str, args: &mut [Value]) -> Outcome {
        self.own_method(&format!(".{name}"), args).unwrap_or_else(|| Err(lacks(&args[0], name)))
    }

    pub fn operator(&self, name: &str, args: &mut [Value]) -> Outcome {
        let order = |args: &[Value], holds: fn(Ordering) -> bool| {
            of_both(args, |traits| traits.partial_cmp).map(|order| Ok(Value::Bool(order.is_some_and(holds))))
        };
        let found = match name {
            _ if args.iter().all(|arg| Object::of(arg).is_none()) => None,
            "==" => standard("eq", args).map(Ok),
            "<" => order(args, Ordering::is_lt),
            "<=" => order(args, Ordering::is_le),
            ">" => order(args, Ordering::is_gt),
            ">=" => order(args, Ordering::is_ge),
            "in" => self.first_method(&["contains", "contains_key"], &mut [args[1].clone(), args[0].clone()]),
            "[]" => self
                .first_method(&[name], args)
                .or_else(|| self.own_method(&format!(".{}", args[1].as_place()?), &mut args[..1])),
            _ => None,
        };
        let found = found.or_else(|| fitting(call_first(self.operators(name), args)));
        found.unwrap_or_else(|| Err(lacks(&args[0], name)))
    }

    pub fn builtin(&self, name: &str, args: &mut [Value]) -> Outcome {
        let subject = args[0].clone();
        let Some((object, own)) = Object::of(&subject).and_then(|object| Some((object, object.get()?)))
        else {
            return Err(lacks(&subject, name));
        };
        let found = match name {
            "neg" | "invert" | "abs" | "len" => self.first_method(&[name], args),
            "str" => object
                .traits
                .display
                .or(object.traits.debug)
                .and_then(|print| print(own))
                .map(Value::Text)
                .map(Ok),
            "repr" => object.traits.debug.and_then(|print| print(own)).map(Value::Text).map(Ok),
            "hash" => object.traits.hash.and_then(|hash| hash(own)).map(|hash| Ok(Value::Int(hash.into()))),
            "bool" => {
                self.first_method(&["is_empty"], args).map(|is_empty| Ok(Value::Bool(!is_empty?.is_true())))
            }
            "methods" => Some(Ok(self.plain_methods(object))),
            "list" => self.items_of(args),
            "fields" => Some(self.fields_of(object, args)),
            _ => None,
        };
        found.unwrap_or_else(|| Err(lacks(&subject, name)))
    }

    /// Those that take no argument.
    fn plain_methods(&self, object: &Object) -> Value {
        let is_own = |entry: &&Entry| {
            entry.params.len() == 1 && entry.receiver.is_some_and(|kind| kind() == object.kind)
        };
        let names = self.entries.iter().filter(is_own).filter_map(|entry| entry.operations.first());
        Value::List(
            names
                .filter(|name| name.starts_with(char::is_alphabetic))
                .map(|name| Value::text(name))
                .collect(),
        )
    }

    fn items_of(&self, args: &mut [Value]) -> Option<Outcome> {
        if let Some(items) = self.first_method(&["iter", "into_iter"], args) {
            return Some(items);
        }
        self.members(Object::of(&args[0])?, "next").next()?;
        let next = || self.own_method("next", args).filter(|item| !matches!(item, Ok(Value::None)));
        Some(drained(std::iter::from_fn(next)))
    }

    fn fields_of(&self, object: &Object, args: &mut [Value]) -> Outcome {
        let own =
            self.entries.iter().filter(|entry| entry.receiver.is_some_and(|kind| kind() == object.kind));
        let fields = own.filter_map(|entry| Some((entry.operations.first()?.strip_prefix('.')?, entry)));
        fields.map(|(name, entry)| Ok((name, (entry.call)(args)?))).collect::<Outcome<_>>().map(Value::record)
    }

    /// Whether two values are equal, by their own `==` or else by all state.
    pub fn are_equal(&self, left: &Value, right: &Value, state: &mut State) -> bool {
        let mut all = |a: &[Value], b: &[Value]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.are_equal(a, b, state))
        };
        match (left, right) {
            (Value::Object(_), Value::Object(_)) => {
                of_both(&[left.clone(), right.clone()], |traits| traits.eq).unwrap_or_else(|| {
                    let (left, right) = (self.state_of(left, state), self.state_of(right, state));
                    self.are_equal(&left, &right, state)
                })
            }
            (Value::List(a), Value::List(b)) | (Value::Set(a), Value::Set(b)) => all(a, b),
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len()
                    && a.iter()
                        .zip(b)
                        .all(|(a, b)| self.are_equal(&a.0, &b.0, state) && self.are_equal(&a.1, &b.1, state))
            }
            (Value::Tagged(_, a), Value::Tagged(_, b)) => self.are_equal(a, b, state),
            (Value::Text(a), Value::Text(b)) | (Value::Digits(a), Value::Digits(b)) => a == b,
            (Value::Bytes(a), Value::Bytes(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::None, Value::None) => true,
            _ => false,
        }
    }
}
