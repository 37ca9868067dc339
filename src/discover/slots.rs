//! Slots: the places in a function's arguments that an operator can change.

use std::sync::Arc;

use indexmap::IndexSet;

use super::views::word_for;
use crate::domain::Domain;
use crate::lang::ast::BinaryOp;
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, Kind, Value, parse};
use crate::spec::{Function, Subject};

const DEEPEST: usize = 3;
const MOST_SLOTS: usize = 24;
/// In a [`Change`], it stands for the slot's value. No variable can have this name.
pub const VALUE: &str = "<value>";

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
    pub read: Option<Expr>,
    /// A dependent domain is here as it was for one input.
    pub domain: Arc<Domain>,
    /// The domain to declare for another value of it.
    pub declared: Expr,
    pub is_dependent: bool,
    /// What may be `None`, from the parameter down to it. Its `domain` is that of its other values.
    pub optional: Vec<Expr>,
    /// Where it may be of several kinds: the tests for the kind of its `domain`.
    pub kind_tests: Vec<Expr>,
}

/// A slot, and its new value in terms of [`VALUE`].
pub type Change<'a> = (&'a Slot, Expr);

/// A domain as a spec would declare it.
pub fn declaration_of(domain: &Domain) -> Expr {
    parse(&domain.to_string()).unwrap_or_default()
}

fn subject_of(domain: &Domain) -> Subject {
    match domain {
        Domain::Near(near) if near.examples.iter().all(Value::is_number) => Subject::Number,
        Domain::Near(near) if near.examples.iter().all(|example| example.as_list().is_some()) => {
            Subject::List
        }
        Domain::Near(near) if near.examples.iter().all(|example| matches!(example, Value::Text(_))) => {
            Subject::Text
        }
        Domain::Int(..) | Domain::Big(..) | Domain::Float { .. } | Domain::Decimal(..) => Subject::Number,
        Domain::List(..) | Domain::Unique(_) | Domain::Sorted(_) => Subject::List,
        Domain::Moment(_) => Subject::Datetime,
        Domain::Text(..) | Domain::Regex(_) | Domain::Bytes(_) => Subject::Text,
        _ => Subject::Any,
    }
}

impl Slot {
    pub fn subject(&self) -> Subject {
        subject_of(&self.domain)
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

    /// Whether its few values are numbers, one of which has its opposite among them.
    pub fn has_signed_options(&self) -> bool {
        let numbers: Option<Vec<f64>> = self.options().iter().map(Value::as_f64).collect();
        numbers.is_some_and(|numbers| numbers.iter().any(|x| *x < 0.0 && numbers.contains(&-x)))
    }

    fn with_parts(mut self, slots: &mut Vec<Slot>) {
        if let (Domain::Optional(inner, _), Some(read)) = (&*self.domain, &self.read) {
            self.optional.push(read.clone());
            self.domain = inner.clone();
        }
        if let (Domain::Either(kinds), Some(read)) = (&*self.domain.clone(), &self.read) {
            let test_for = |kind: &Arc<Domain>| match subject_of(kind) {
                Subject::Number => Some("isinstance(x, Number)"),
                Subject::List => Some("isinstance(x, list)"),
                Subject::Text if !matches!(**kind, Domain::Bytes(_)) => Some("isinstance(x, str)"),
                _ => None,
            };
            if let Some(test) = test_for(&kinds[0]) {
                let is_mixed = kinds.iter().any(|kind| test_for(kind) != Some(test));
                self.kind_tests.extend(is_mixed.then(|| Expr::template(test, &[("x", read)])));
                self.domain = kinds[0].clone();
            }
        }
        let part = |step: Step, label: String, key: Option<&Value>, domain: &Arc<Domain>| Slot {
            path: self.path.iter().cloned().chain([step]).collect(),
            label,
            read: self.read.as_ref().zip(key).map(|(whole, key)| whole.field(key)),
            domain: domain.clone(),
            declared: declaration_of(domain),
            ..self.clone()
        };
        let parts: Vec<Slot> = match &*self.domain {
            _ if self.path.len() >= DEEPEST => Vec::new(),
            Domain::List(item, _) => {
                let ending = if matches!(**item, Domain::List(..)) { "_rows" } else { "" };
                vec![part(Step::Each, format!("{}{ending}", self.label), None, item)]
            }
            Domain::Tuple(items) => (items.iter().enumerate())
                .map(|(at, item)| {
                    part(Step::Item(at, items.len()), format!("{}{at}", self.label), Some(&at.into()), item)
                })
                .collect(),
            Domain::Record(fields) => (fields.iter())
                .map(|(key, field)| part(Step::Field(key.0.clone()), word_for(&key.0), Some(&key.0), field))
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
        Slot {
            param: at,
            path: Vec::new(),
            label: param.name.clone(),
            read: Some(Expr::name(&param.name)),
            declared: param.written.clone().unwrap_or_else(|| declaration_of(&domain)),
            domain: domain.into_owned(),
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
pub fn call(function: &Function, changes: &[Change<'_>]) -> Expr {
    let names = function.param_names().unwrap_or_default();
    function.call_with(|at| {
        let own: Vec<&Change<'_>> = changes.iter().filter(|(slot, _)| slot.param == at).collect();
        Some(changed(&Expr::name(&names[at]), &own, 0, &names))
    })
}

fn changed(subject: &Expr, changes: &[&Change<'_>], depth: usize, taken: &[String]) -> Expr {
    let Some((slot, change)) = changes.first() else { return subject.clone() };
    let below = |step: &Step, subject: &Expr, taken: &[String]| {
        let own: Vec<_> =
            changes.iter().copied().filter(|(slot, _)| slot.path.get(depth) == Some(step)).collect();
        changed(subject, &own, depth + 1, taken)
    };
    match slot.path.get(depth) {
        None => change.substituted(&[(VALUE, subject)]),
        Some(&Step::Item(_, length)) => Expr::list(
            (0..length).map(|at| below(&Step::Item(at, length), &subject.field(&at.into()), taken)),
        ),
        Some(Step::Each) => {
            let is_row = slot.path.get(depth + 1) == Some(&Step::Each);
            let local =
                unused_name(if is_row { "row" } else { "x" }, |name| taken.iter().any(|own| own == name));
            let taken = [taken, std::slice::from_ref(&local)].concat();
            below(&Step::Each, &Expr::name(&local), &taken).for_each(&local, subject)
        }
        Some(Step::Field(_)) => {
            let fields = changes.iter().filter_map(|(slot, _)| match slot.path.get(depth)? {
                step @ Step::Field(key) => {
                    Some([Expr::value(key.clone()), below(step, &subject.field(key), taken)])
                }
                _ => None,
            });
            let entries = fields.collect::<IndexSet<_>>().into_iter().flatten().collect();
            subject.binary(BinaryOp::BitOr, &Kind::Record(entries).into())
        }
    }
}
