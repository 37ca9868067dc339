//! Slots: the places in a function's arguments that an operator can change.

use std::sync::Arc;

use crate::domain::Domain;
use crate::lang::Value;
use crate::lang::rewrite::{field_of, unused_name};
use crate::spec::{Function, Subject};

const DEEPEST: usize = 3;
const MOST_SLOTS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Field(Value),
    /// A place in a tuple, and the tuple's length.
    Item(usize, usize),
    /// Every item of a list.
    Each,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub param: usize,
    path: Vec<Step>,
    /// A word for it, for names.
    pub label: String,
    /// The expression for its value; `None` if it has one in each item of a list.
    pub read: Option<String>,
    /// A dependent domain is here as it was for one input.
    pub domain: Arc<Domain>,
    /// The domain to declare for another value of it.
    pub declared: String,
    pub is_dependent: bool,
    /// What may be `None`, from the parameter down to it. Its `domain` is that of its other values.
    pub optional: Vec<String>,
    /// Where it may be of several kinds: the tests for the kind of its `domain`.
    pub kind_tests: Vec<String>,
}

/// What an operator makes of a slot, given the expression for its value.
pub type Change<'a> = (&'a Slot, &'a dyn Fn(&str) -> String);

impl Slot {
    pub fn subject(&self) -> Subject {
        match *self.domain {
            Domain::Near(ref near) => {
                let all = |test: fn(&Value) -> bool| near.examples.iter().all(test);
                type Test = fn(&Value) -> bool;
                let tests: [(Test, Subject); 3] = [
                    (Value::is_number, Subject::Number),
                    (|it| it.as_list().is_some(), Subject::List),
                    (|it| matches!(it, Value::Text(_)), Subject::Text),
                ];
                tests.into_iter().find(|(test, _)| all(*test)).map_or(Subject::Any, |(_, subject)| subject)
            }
            Domain::Int(..) | Domain::Big(..) | Domain::Float { .. } | Domain::Decimal(..) => Subject::Number,
            Domain::List(..) => Subject::List,
            Domain::Moment(_) => Subject::Datetime,
            Domain::Text(..) | Domain::Regex(_) | Domain::Bytes(_) => Subject::Text,
            _ => Subject::Any,
        }
    }

    pub fn is_whole(&self) -> bool {
        match &*self.domain {
            Domain::Array(_, dtype) => !dtype.starts_with("float"),
            Domain::Near(near) => !near.examples.iter().any(Value::is_float),
            domain => {
                matches!(domain, Domain::Int(..) | Domain::Big(..) | Domain::Decimal(..) | Domain::Date(_))
            }
        }
    }

    pub fn is_param(&self) -> bool {
        self.path.is_empty()
    }

    /// Whether changing one slot changes part of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.param == other.param && self.path.iter().zip(&other.path).all(|(a, b)| a == b)
    }

    /// Its values, if it has only a few.
    pub fn options(&self) -> Vec<Value> {
        match &*self.domain {
            _ if self.is_dependent => Vec::new(),
            Domain::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Domain::OneOf(options) if options.len() <= 6 => options.clone(),
            Domain::Int(lo, hi) if hi.abs_diff(*lo) < 5 => (*lo..=*hi).map(Value::Int).collect(),
            _ => Vec::new(),
        }
    }

    fn with_parts(mut self, slots: &mut Vec<Slot>) {
        if let (Domain::Optional(inner, _), Some(read)) = (&*self.domain, &self.read) {
            self.optional.push(read.clone());
            self.domain = inner.clone();
        }
        if let (Domain::Either(kinds), Some(read)) = (&*self.domain.clone(), &self.read) {
            let name_of = |kind: &Arc<Domain>| match (Slot { domain: kind.clone(), ..self.clone() }).subject()
            {
                Subject::Number => Some("Number"),
                Subject::List => Some("list"),
                Subject::Text if !matches!(**kind, Domain::Bytes(_)) => Some("str"),
                _ => None,
            };
            if let Some(name) = name_of(&kinds[0]) {
                let is_mixed = kinds.iter().any(|kind| name_of(kind) != Some(name));
                self.kind_tests.extend(is_mixed.then(|| format!("isinstance({read}, {name})")));
                self.domain = kinds[0].clone();
            }
        }
        let part = |step: Step, word: String, read: Option<String>, domain: &Arc<Domain>| Slot {
            param: self.param,
            path: self.path.iter().cloned().chain([step]).collect(),
            label: word,
            read,
            domain: domain.clone(),
            declared: domain.to_string(),
            is_dependent: self.is_dependent,
            optional: self.optional.clone(),
            kind_tests: self.kind_tests.clone(),
        };
        let parts: Vec<Slot> = match &*self.domain {
            _ if self.path.len() >= DEEPEST => Vec::new(),
            Domain::List(item, _) => {
                let is_nested = matches!(**item, Domain::List(..));
                vec![part(
                    Step::Each,
                    format!("{}{}", self.label, if is_nested { "_rows" } else { "" }),
                    None,
                    item,
                )]
            }
            Domain::Tuple(items) => (items.iter().enumerate())
                .map(|(at, item)| {
                    let read = self.read.as_ref().map(|read| format!("{read}[{at}]"));
                    part(Step::Item(at, items.len()), format!("{}{at}", self.label), read, item)
                })
                .collect(),
            Domain::Record(fields) => (fields.iter())
                .map(|(key, field)| {
                    let word = key.0.to_python_str().replace(|c: char| !c.is_alphanumeric(), "_");
                    part(
                        Step::Field(key.0.clone()),
                        word,
                        self.read.as_ref().map(|read| field_of(read, &key.0)),
                        field,
                    )
                })
                .collect(),
            _ => Vec::new(),
        };
        slots.push(self);
        parts.into_iter().for_each(|part| part.with_parts(slots));
    }
}

/// `example` is one valid input, which settles the domains that depend on other parameters.
pub fn slots(function: &Function, example: &[Value]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (at, param) in function.params().iter().enumerate() {
        let Ok(domain) = param.domain.build(&example[..at]) else { continue };
        let declared = param.written.as_ref().map_or_else(|| domain.to_string(), ToString::to_string);
        let (label, read) = (param.name.clone(), Some(param.name.clone()));
        Slot {
            param: at,
            path: Vec::new(),
            label,
            read,
            domain: domain.into_owned(),
            declared,
            is_dependent: param.domain.fixed().is_none(),
            optional: Vec::new(),
            kind_tests: Vec::new(),
        }
        .with_parts(&mut slots);
    }
    slots.truncate(MOST_SLOTS);
    slots
}

/// The call to `function` with these changes to its parameters.
pub fn call(function: &Function, changes: &[Change<'_>]) -> String {
    let names = function.param_names().unwrap_or_default();
    let args = names.iter().enumerate().map(|(at, name)| {
        let own: Vec<Change<'_>> = changes.iter().copied().filter(|(slot, _)| slot.param == at).collect();
        changed(name, &own, 0, &names)
    });
    format!("{}({})", function.name, args.collect::<Vec<_>>().join(", "))
}

fn changed(subject: &str, changes: &[Change<'_>], depth: usize, taken: &[String]) -> String {
    let Some((slot, change)) = changes.first() else { return subject.into() };
    let below = |step: &Step, subject: &str, taken: &[String]| {
        let own: Vec<_> =
            changes.iter().copied().filter(|(slot, _)| slot.path.get(depth) == Some(step)).collect();
        changed(subject, &own, depth + 1, taken)
    };
    match slot.path.get(depth) {
        None => change(subject),
        Some(Step::Item(_, length)) => {
            let item = |at| below(&Step::Item(at, *length), &format!("{subject}[{at}]"), taken);
            format!("[{}]", (0..*length).map(item).collect::<Vec<_>>().join(", "))
        }
        Some(Step::Each) => {
            let is_row = slot.path.get(depth + 1) == Some(&Step::Each);
            let local =
                unused_name(if is_row { "row" } else { "x" }, |name| taken.iter().any(|it| it == name));
            let taken = [taken, std::slice::from_ref(&local)].concat();
            format!("[{} for {local} in {subject}]", below(&Step::Each, &local, &taken))
        }
        Some(Step::Field(_)) => {
            let fields = changes.iter().filter_map(|(slot, _)| match slot.path.get(depth) {
                Some(step @ Step::Field(key)) => {
                    Some(format!("{key}: {}", below(step, &field_of(subject, key), taken)))
                }
                _ => None,
            });
            let fields: Vec<String> = fields.collect::<indexmap::IndexSet<_>>().into_iter().collect();
            format!("{subject} | {{{}}}", fields.join(", "))
        }
    }
}
