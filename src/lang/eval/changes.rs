//! `after`: a value as a call has left it.

use super::{Evaluator, Outcome, Stop, at};
use crate::lang::ast::{Call, Callee};
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, Fault, Kind, Recipe, Span, Step};

impl Evaluator<'_> {
    pub(super) fn after(&mut self, call: &Call, span: Span) -> Outcome {
        if let [change, root] = &call.args[..] {
            return self.root_after(change, root, span);
        }
        let Kind::Call(inner) = &call.args[0].kind else {
            return Err(at(span)(Fault::new("`after` takes a call")));
        };
        let lacking =
            || at(span)(Fault::new(format!("`after` needs an object that has a method `{}`", inner.name)));
        self.own_method(Step::After, inner)?.ok_or_else(lacking)
    }

    /// `after(a + b, b)`, `after(d[k].update(r), d)`.
    fn root_after(&mut self, change: &Expr, root: &Expr, span: Span) -> Outcome {
        let refuse =
            |cause: &str| at(span)(Fault::new(format!("`after` cannot see `{root}` change: {cause}")));
        if self.host.is_sequential() {
            return Err(refuse("a `stateful` function cannot be run again"));
        }
        // Running it as written validates a function's arguments.
        self.eval(change)?;
        let value = self.eval(root)?;
        let recipe = match self.direct_change(change, root)? {
            Some((inner, place)) => Recipe::new(Step::Argument, "after", &[inner.into(), place.into()]),
            None => {
                let name = unused_name("it", |name| change.has_part(&|part| part.as_name() == Some(name)));
                let through =
                    change.with_root(root, &Expr::name(&name)).ok_or_else(|| refuse("it is not used"))?;
                self.changed_through(value.clone(), name, &through)?
            }
        };
        match recipe.home {
            Some(home) if self.host.shows_changes(home, &value) => {}
            Some(_) => return Err(refuse("that code gets a copy of it")),
            None => return Err(refuse("no code of the spec's runs on it")),
        }
        self.operate(recipe)?
            .ok_or_else(|| refuse("the call gets a copy of that part, or the object has no such operation"))
    }

    /// The step and the place of `root`, if that is one of the step's own operands.
    fn direct_change(&mut self, change: &Expr, root: &Expr) -> Result<Option<(Recipe, usize)>, Stop> {
        let Some(at) = change.children().into_iter().position(|part| part == root) else { return Ok(None) };
        Ok(match &change.kind {
            Kind::Binary(op, sides) => {
                Some((Recipe::new(Step::Operator, op.symbol(), &self.all(&sides[..])?), at))
            }
            Kind::Call(call) if crate::lang::resolve::has_star(call) => None,
            Kind::Call(call) => match (&call.callee, at.checked_sub(call.positional_count())) {
                (Callee::Function(site), keyword) => {
                    let place =
                        keyword.map_or(Some(at), |keyword| site.keyword_positions.get(keyword).copied());
                    let given = self.placed_arguments(call, site)?;
                    let sent = self.host.as_sent(site.function, given)?;
                    place.map(|place| (Recipe::call(site.function, call.name.as_str().into(), sent), place))
                }
                (Callee::Method(_), None) => Some((self.step_of_method(Step::Method, call)?, at)),
                _ => None,
            },
            _ => None,
        })
    }
}
