//! A shortcut for groups that pass: `a | b == b | a` is one request to the worker, where step by step it is five.
//!
//! A step that meets no object, or one that lacks it, makes the whole lacking. The evaluator then takes the usual way.

use super::{Evaluator, Outcome};
use crate::lang::ast::{Binding, Call, Callee, CompareOp};
use crate::lang::builtins::OnObject;
use crate::lang::{Expr, Kind, Recipe, Step, Value};

fn may_be_object(value: &Value) -> bool {
    value.as_recipe().is_some_and(|recipe| recipe.home.is_some())
}

impl Evaluator<'_> {
    pub(super) fn fused_value(&mut self, expr: &Expr) -> Outcome<Option<Value>> {
        self.step_of(expr).map_or(Ok(None), |recipe| self.operate(recipe))
    }

    pub(super) fn fused_comparison(
        &mut self,
        left: &Expr,
        op: CompareOp,
        right: &Expr,
    ) -> Outcome<Option<bool>> {
        // Fields and lengths are seldom objects, so asking would mostly be wasted.
        let is_plain = |side: &Expr| match &side.kind {
            Kind::Call(call) => matches!(call.callee, Callee::Builtin(_)),
            kind => matches!(kind, Kind::Field(..) | Kind::Literal(_)),
        };
        let is_own = op.is_ordering() || matches!(op, CompareOp::Eq | CompareOp::In);
        let recipe =
            self.step(Step::Operator, op.symbol(), [left, right]).filter(|_| is_own && !is_plain(right));
        let Some(recipe) = recipe.filter(|recipe| may_be_object(&recipe.args[1])) else { return Ok(None) };
        Ok(self.operate(recipe)?.map(|held| held.truthy()))
    }

    /// The expression as a value or a recipe, if it takes no call to tell.
    fn unbuilt(&self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            Kind::Name(_, Binding::Variable(slot)) => Some(self.variables[*slot].clone()),
            Kind::Literal(value) => Some(value.clone()),
            _ => self.step_of(expr).map(Value::from),
        }
    }

    fn step_of(&self, expr: &Expr) -> Option<Recipe> {
        let on_receiver = |step: Step, call: &Call| {
            self.step(step, &call.name, &call.args)
                .filter(|recipe| call.keywords.is_empty() && may_be_object(&recipe.args[0]))
        };
        match &expr.kind {
            Kind::Binary(op, sides) => self.step(Step::Operator, op.symbol(), &sides[..]),
            Kind::Field(subject, name) => self.step(Step::Attribute, name, [&**subject]),
            Kind::Call(call) => match (&call.callee, call.args.first().map(|first| &first.kind)) {
                (Callee::Method(_), _) => on_receiver(Step::Method, call),
                (Callee::After, Some(Kind::Call(inner))) if call.args.len() == 1 => {
                    on_receiver(Step::After, inner)
                }
                (Callee::Builtin(builtin), Some(_)) if builtin.on_object == OnObject::Own => {
                    on_receiver(Step::Builtin, call)
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn step<'e>(&self, step: Step, name: &str, args: impl IntoIterator<Item = &'e Expr>) -> Option<Recipe> {
        let args: Vec<Value> = args.into_iter().map(|arg| self.unbuilt(arg)).collect::<Option<_>>()?;
        let home = args.iter().find_map(|arg| arg.as_recipe()?.home)?;
        Some(Recipe { step, name: name.into(), args, names: None, home: Some(home) })
    }
}
