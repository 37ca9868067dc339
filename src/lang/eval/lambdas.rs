//! From a `lambda` to the recipe from which a worker makes the function.

use super::{Evaluator, Outcome, Siblings, at};
use crate::lang::ast::Callee;
use crate::lang::lambda::{is_open, mistake_in, node_of};
use crate::lang::{Expr, Fault, Kind, Recipe, Step, Value};

/// A node of the tree, as `workers/README.md` has it.
fn node(kind: &str, name: &str, operands: Vec<Value>, words: impl IntoIterator<Item = Value>) -> Value {
    Value::list([kind.into(), name.into(), Value::list(operands), Value::list(words)])
}

fn constant(value: Value) -> Value {
    node("constant", "", vec![value], [])
}

impl Evaluator<'_> {
    pub(super) fn lambda(&mut self, params: &[String], body: &Expr) -> Outcome {
        // The resolver has counted them among the locals.
        let outer = self.locals.len();
        self.locals.resize(outer + params.len(), Value::None);
        let closed = self.closed(body, params);
        self.locals.truncate(outer);
        let body = closed?;
        let text = format!("lambda {}: {body}", params.join(", "));
        Ok(function(&text, params, &body, false))
    }

    /// `root` once `change` has run, where `change` calls it `name`.
    pub(super) fn changed_through(&mut self, root: Value, name: String, change: &Expr) -> Outcome<Recipe> {
        let params = [name];
        if let Some(mistake) = mistake_in(change, &params) {
            return Err(at(mistake.span)(Fault::new("`after` cannot follow its subject through this")));
        }
        let body = self.closed(change, &params)?;
        let change = function(&format!("lambda {}: {body}", params[0]), &params, &body, true);
        Ok(Recipe::new(Step::Change, "after", &[root, change]))
    }

    /// A copy in which all that does not depend on `params` is a literal.
    fn closed(&mut self, expr: &Expr, params: &[String]) -> Outcome<Expr> {
        match &expr.kind {
            _ if !is_open(expr, params) => {
                let value = self.eval(expr)?.without_bounds();
                if value.holds(&|part| part.as_object().is_some_and(|object| object.recipe.is_none())) {
                    return Err(at(expr.span)(Fault::new("this object cannot be built again in the worker")));
                }
                Ok(Expr { kind: Kind::Literal(value.to_recipes()), span: expr.span })
            }
            // The branch that is not taken may have no value.
            Kind::If(parts) if !is_open(&parts[1], params) => {
                let branch = if self.test(&parts[1])? { &parts[0] } else { &parts[2] };
                self.closed(branch, params)
            }
            _ => {
                let (mut copy, mut siblings) = (expr.clone(), Siblings::default());
                for part in copy.children_mut() {
                    let closed = self.closed(part, params);
                    *part = siblings.take(closed, self.host)?.unwrap_or_default();
                }
                siblings.finish(copy)
            }
        }
    }
}

/// `is_watched`: the caller wants to see what the body does to its parameter.
fn function(text: &str, params: &[String], body: &Expr, is_watched: bool) -> Value {
    let names = Value::list(params.iter().map(|name| name.as_str().into()));
    Recipe::new(Step::Lambda, text, &[names, tree(body, is_watched)]).into()
}

fn tree(expr: &Expr, is_watched: bool) -> Value {
    if let Kind::Literal(value) = &expr.kind {
        return constant(value.clone());
    }
    let (kind, name) = node_of(expr).unwrap_or_default();
    let operands: Vec<Value> = expr.children().into_iter().map(|part| tree(part, is_watched)).collect();
    match &expr.kind {
        Kind::Compare(_, rest, _) => {
            node(kind, name, operands, rest.iter().map(|(op, _)| op.symbol().into()))
        }
        Kind::Call(call) if let Callee::Function(site) = &call.callee => {
            let places = (0..call.positional_count()).chain(site.keyword_positions.iter().copied());
            let mut placed: Vec<(usize, Value)> = places.zip(operands).collect();
            placed.sort_by_key(|(place, _)| *place);
            let callee = Recipe {
                args: vec![Value::Bool(is_watched)],
                ..Recipe::of_function(site.function, &call.name)
            };
            let args = placed.into_iter().map(|(_, operand)| operand);
            node(kind, name, [constant(callee.into())].into_iter().chain(args).collect(), [])
        }
        Kind::Call(call) => {
            node(kind, name, operands, call.keywords.iter().map(|(word, _)| word.as_str().into()))
        }
        _ => node(kind, name, operands, []),
    }
}
