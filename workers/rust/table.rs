//! What mumt generates for one crate, and the calls that go through it.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicU32, AtomicU8};

use crate::failure::{Failure, Outcome};
use crate::object::Object;
use crate::state::State;
use crate::value::Value;

pub struct Entry {
    /// What a spec may call it.
    pub symbols: &'static [&'static str],
    /// As a method, an operator such as `+`, or a field such as `.start`.
    pub operations: &'static [&'static str],
    /// That of its first parameter, if that is an object.
    pub receiver: Option<fn() -> TypeId>,
    pub params: &'static [&'static str],
    /// The type of its result.
    pub result: &'static str,
    /// It takes `self`, and gives a value of the same type.
    pub hands_on: bool,
    pub is_constructor: bool,
    /// Its place among the files, and its lines. A field or a derived method has none.
    pub file: usize,
    pub lines: Option<(u32, u32)>,
    /// An argument that the call may change is put back in its place.
    pub call: fn(&mut [Value]) -> Outcome,
}

/// Gives the fields of an object of one type. An enum's come after the name of its variant.
pub type Reader = fn(&'static dyn Any) -> Outcome<Vec<(&'static str, Value)>>;

pub struct Table {
    /// The crate's.
    pub name: &'static str,
    pub entries: Vec<Entry>,
    /// Each with the reason.
    pub left_out: &'static [(&'static str, &'static str)],
    pub readers: Vec<(TypeId, Reader)>,
    /// The folder in which the crate was built, and its files from there.
    pub folder: &'static str,
    pub files: &'static [&'static str],
    /// The file and the line of each statement, and a flag that it sets.
    pub sites: &'static [(u32, u32)],
    pub hits: &'static [AtomicU8],
    /// `None` if the crate could be compiled only as it is, with no sites.
    pub mutant: Option<&'static AtomicU32>,
}

/// Calls the first that takes these arguments. `None` if there is none to try.
pub fn call_first<'t>(entries: impl IntoIterator<Item = &'t Entry>, args: &mut [Value]) -> Option<Outcome> {
    let (count, mut best) = (args.len(), None);
    for entry in entries.into_iter().filter(|entry| entry.params.len() == count) {
        match (entry.call)(args) {
            Err(misfit @ Failure::Misfit(_)) => best = best.or(Some(misfit)),
            Err(near @ Failure::OutOfRange(_)) => best = Some(near),
            outcome => return Some(outcome),
        }
    }
    best.map(Err)
}

impl Table {
    pub fn members<'t>(&'t self, object: &Object, name: &'t str) -> impl Iterator<Item = &'t Entry> {
        let kind = object.kind;
        self.operators(name).filter(move |entry| entry.receiver.is_some_and(|own| own() == kind))
    }

    pub fn operators<'t>(&'t self, name: &'t str) -> impl Iterator<Item = &'t Entry> {
        self.entries.iter().filter(move |entry| entry.operations.contains(&name))
    }

    /// `value` with the state of each object in its place.
    pub fn state_of(&self, value: &Value, state: &mut State) -> Value {
        let mut each = |items: &[Value]| items.iter().map(|item| self.state_of(item, state)).collect();
        match (value, Object::of(value)) {
            (Value::List(items), _) => Value::List(each(items)),
            (Value::Set(items), _) => Value::Set(each(items)),
            (Value::Map(fields), _) => Value::Map(
                fields
                    .iter()
                    .map(|(key, field)| (self.state_of(key, state), self.state_of(field, state)))
                    .collect(),
            ),
            (_, Some(object)) => {
                let reader = self.readers.iter().find(|(kind, _)| *kind == object.kind);
                let text = || object.traits.debug.zip(object.get()).and_then(|(debug, own)| debug(own));
                state.object(object.class(), &|state| {
                    let Some(((_, read), own)) = reader.zip(object.get()) else {
                        return Ok(vec![("printed", state.printed(object.class(), text()))]);
                    };
                    let was_whole = state.unread.is_none();
                    let mut fields = read(own)?;
                    fields.iter_mut().for_each(|(_, field)| *field = self.state_of(field, state));
                    // What cannot be read may still show in how its owner prints.
                    if was_whole && state.unread.is_some() {
                        let unread = state.unread.take();
                        fields.push(("printed", state.printed(object.class(), text())));
                        // A type with its own `==` is a value, and is taken to print all that `==` compares.
                        if state.unread.is_some() || object.traits.eq.is_none() {
                            state.unread = unread;
                        }
                    }
                    Ok(fields)
                })
            }
            _ => value.clone(),
        }
    }

    /// An object as the protocol has it.
    pub fn describe(&self, value: &Value) -> Value {
        let Some((object, own)) = Object::of(value).and_then(|object| Some((object, object.get()?))) else {
            return Value::None;
        };
        let mut state = State::default();
        let read = self.state_of(value, &mut state);
        // To print is not what was asked for, so a panic there is no finding.
        let printed = crate::failure::caught(|| {
            Ok(object.traits.debug.or(object.traits.display).and_then(|print| print(own)))
        });
        let text = printed.ok().flatten().map(|text| Value::Text(text.chars().take(200).collect()));
        let fields = vec![
            ("class", Value::text(object.class())),
            ("state", read),
            ("text", text.unwrap_or(Value::None)),
            ("unread", state.unread.map_or(Value::None, Value::Text)),
            ("has_equality", Value::Bool(object.traits.eq.is_some())),
        ];
        Value::Tagged("$object".into(), Box::new(Value::record(fields)))
    }
}
