//! `apply(objects, calls)`: objects on which some methods have run.

use std::sync::Arc;

use super::simplify::Candidates;
use super::{Domain, Drawer};
use crate::lang::{Recipe, Step, Value};

#[derive(Clone, Debug)]
pub struct Applied {
    pub(super) objects: Arc<Domain>,
    pub(super) calls: Arc<Domain>,
}

/// The object and the calls. Any other value stands for an object on which nothing has run.
fn parts(value: &Value) -> (&Value, Option<&Value>) {
    match value.as_recipe() {
        Some(Recipe { step: Step::Apply, args, .. }) if let [object, calls] = &args[..] => {
            (object, Some(calls))
        }
        _ => (value, None),
    }
}

fn joined(object: Value, calls: Option<Value>) -> Value {
    match calls.filter(|calls| !calls.is_nothing()) {
        Some(calls) => Recipe::new(Step::Apply, "apply", &[object, calls]).into(),
        None => object,
    }
}

impl Applied {
    /// `value` as a member, if it is one.
    pub(super) fn admitted(&self, value: &Value) -> Option<Value> {
        let admitted = |domain: &Domain, part: &Value| {
            Some(part.clone()).and_then(|mut own| domain.admit(&mut own).then_some(own))
        };
        match parts(value) {
            (object, Some(calls)) => {
                Some(joined(admitted(&self.objects, object)?, Some(admitted(&self.calls, calls)?)))
            }
            (object, None) => admitted(&self.objects, object),
        }
    }

    pub(super) fn draw(&self, drawer: &mut Drawer<'_>) -> Option<Value> {
        Some(joined(drawer.draw(&self.objects)?, drawer.draw(&self.calls)))
    }

    /// The same object, with one call dropped, moved to the end, or given another argument.
    pub(super) fn mutated(&self, drawer: &mut Drawer<'_>, value: &Value) -> Option<Value> {
        let (object, calls) = parts(value);
        let mut calls = calls.and_then(Value::as_list).unwrap_or_default().to_vec();
        if calls.is_empty() {
            return self.draw(drawer);
        }
        let at = drawer.dice.below(calls.len());
        match (drawer.dice.below(4), &*self.calls) {
            (0, _) => drop(calls.remove(at)),
            (1, _) => calls[at..].rotate_left(1),
            (_, Domain::Calls(sequence)) => calls[at] = sequence.mutated_call(drawer, &calls[at])?,
            _ => {}
        }
        self.admitted(&joined(object.clone(), Some(Value::list(calls))))
    }

    pub(super) fn simplest(&self) -> Value {
        joined(self.objects.simplest(), Some(self.calls.simplest()))
    }

    pub(super) fn fit(&self, value: &Value) -> Value {
        let (object, calls) = parts(value);
        joined(self.objects.fit(object.clone()), calls.map(|calls| self.calls.fit(calls.clone())))
    }

    pub(super) fn simpler(&self, value: &Value) -> Candidates<'_> {
        let (object, calls) = parts(value);
        let (same_object, same_calls) = (object.clone(), calls.cloned());
        let shorter = calls.map(|calls| self.calls.simpler(calls)).into_iter().flatten();
        let shorter = shorter.map(move |calls| joined(same_object.clone(), Some(calls)));
        Box::new(
            shorter.chain(self.objects.simpler(object).map(move |object| joined(object, same_calls.clone()))),
        )
    }
}
