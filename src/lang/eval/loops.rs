//! Comprehensions, `all` and `any`.

use super::{Evaluator, Outcome, Siblings, Support, at};
use crate::lang::ast::{Clause, Collection, Comprehension, Pattern};
use crate::lang::{Fault, Span, Value, limits};

impl Evaluator<'_> {
    pub(super) fn collect(&mut self, it: &Comprehension) -> Outcome {
        let (mut siblings, mut items, mut weight) = (Siblings::default(), Vec::new(), 0);
        self.iterate(&it.clauses, &mut siblings, &mut |this, siblings| {
            if let Some(item) = siblings.take(this.eval(&it.element), this.host)? {
                weight += item.weight();
                limits::check_items(weight).map_err(at(it.element.span))?;
                items.push(item);
            }
            Ok(true)
        })?;
        siblings.finish(())?;
        match it.collection {
            Collection::List | Collection::Generator => Ok(Value::List(items.into())),
            Collection::Set => self.set_of(items),
            Collection::Record => self.record_of(
                items.iter().filter_map(Value::as_list).map(|pair| (pair[0].clone(), pair[1].clone())),
            ),
        }
    }

    /// `any` stops at the first true element and `all` at the first false: the `decisive` one.
    pub(super) fn quantify(&mut self, it: &Comprehension, decisive: bool) -> Outcome<bool> {
        let (mut siblings, mut support) = (Siblings::default(), Support::Empty);
        let finished = self.iterate(&it.clauses, &mut siblings, &mut |this, siblings| {
            let held = siblings.take(this.test(&it.element), this.host)?;
            support = support.max(this.support);
            Ok(held != Some(decisive))
        });
        self.support = support;
        // An element after one that waits may never be reached, so it cannot discard the group yet.
        siblings.finish(())?;
        Ok(finished? != decisive)
    }

    /// Runs `body` for each binding of the clauses, while it returns true.
    fn iterate(
        &mut self,
        clauses: &[Clause],
        siblings: &mut Siblings,
        body: &mut dyn FnMut(&mut Self, &mut Siblings) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let Some((clause, inner)) = clauses.split_first() else { return body(self, siblings) };
        let (Clause::For(_, expr) | Clause::If(expr)) = clause;
        let value = self.eval(expr).and_then(|value| match clause {
            Clause::For(..) => self.iterated(value, expr.span),
            Clause::If(_) => self.truth(&value).map(Value::Bool),
        });
        let Some(value) = siblings.take(value, self.host)? else { return Ok(true) };
        let Clause::For(pattern, _) = clause else {
            return if value.truthy() { self.iterate(inner, siblings, body) } else { Ok(true) };
        };
        let outer = self.locals.len();
        for item in value.items().map_err(at(expr.span))?.iter() {
            self.steps.spend(1).map_err(at(expr.span))?;
            let going =
                self.unpack(pattern, item, expr.span).and_then(|()| self.iterate(inner, siblings, body));
            self.locals.truncate(outer);
            if !going? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn unpack(&mut self, pattern: &Pattern, value: &Value, span: Span) -> Outcome<()> {
        let Pattern::Items(patterns) = pattern else {
            self.locals.push(value.clone());
            return Ok(());
        };
        let value = self.iterated(value.clone(), span)?;
        let items = value.items().map_err(at(span))?;
        if items.len() != patterns.len() {
            return Err(at(span)(Fault::new(format!(
                "cannot unpack {} items into `{pattern}`",
                items.len()
            ))));
        }
        patterns.iter().zip(items.iter()).try_for_each(|(pattern, item)| self.unpack(pattern, item, span))
    }
}
