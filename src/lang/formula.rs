//! An expression over named values that calls none of the spec's functions.

use super::ast::Stance;
use super::compare::Tolerance;
use super::resolve::{Scope, resolve};
use super::{Evaluator, Expr, NoCalls, Value, parse};

#[derive(Clone, Debug)]
pub struct Formula {
    expr: Expr,
    pub tolerance: Tolerance,
}

impl Formula {
    /// `None` if `text` is not an expression over `names`.
    pub fn new(text: &str, names: &[String]) -> Option<Self> {
        Self::of(&parse(text).ok()?, names)
    }

    pub fn of(expr: &Expr, names: &[String]) -> Option<Self> {
        let mut expr = expr.clone();
        let mistakes = resolve(&mut expr, Scope { variables: names, ..Scope::default() }, Stance::Claim);
        mistakes.is_empty().then_some(Self { expr, tolerance: Tolerance::default() })
    }

    pub fn value(&self, values: &[Value]) -> Option<Value> {
        let mut host = NoCalls;
        let mut evaluator = Evaluator::new(values, &mut host);
        evaluator.tolerance = self.tolerance;
        evaluator.eval(&self.expr).ok()
    }

    pub fn is_true(&self, values: &[Value]) -> bool {
        self.value(values).is_some_and(|value| value.truthy())
    }
}
