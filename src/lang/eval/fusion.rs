//! A shortcut for groups that pass: `a | b == b | a` is one request to the worker, where step by step it is five. The
//! objects in between are neither described nor built again.
//!
//! A step that meets no object, or one that lacks it, makes the whole lacking. The evaluator then takes the usual way.

use super::{Evaluator, Outcome, Stop};
use crate::lang::ast::{Binding, Call, Callee, CompareOp, Site};
use crate::lang::builtins::OnObject;
use crate::lang::{Expr, Kind, Recipe, Step, Value};

fn may_be_object(value: &Value) -> bool {
    value.as_recipe().is_some_and(|recipe| recipe.home.is_some())
}

impl Evaluator<'_> {
    pub(super) fn fused_value(&mut self, expr: &Expr) -> Outcome<Option<Value>> {
        // A call of a spec's function is never part of a chain: its record tells whether it was compared with itself.
        if let Some(call @ Call { callee: Callee::Function(site), .. }) = expr.as_call() {
            return self.call_on_recipes(call, site);
        }
        self.step_of(expr)?.map_or(Ok(None), |recipe| self.operate(recipe))
    }

    /// `None` unless the worker alone can tell.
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
        if is_plain(right) || !(op.is_ordering() || matches!(op, CompareOp::Eq | CompareOp::In)) {
            return Ok(None);
        }
        let recipe = self.step(Step::Operator, op.symbol(), &[left, right])?;
        let Some(mut recipe) = recipe.filter(|recipe| may_be_object(&recipe.args[1])) else {
            return Ok(None);
        };
        if op != CompareOp::Eq {
            return Ok(self.operate(recipe)?.map(|held| held.truthy()));
        }
        recipe.step = Step::Same;
        Ok(self.operate(recipe)?.filter(Value::truthy).map(|_| true))
    }

    /// The expression as a value or a recipe, if it takes no call to tell.
    fn unbuilt(&mut self, expr: &Expr) -> Outcome<Option<Value>> {
        match &expr.kind {
            Kind::Name(_, Binding::Variable(slot)) => Ok(Some(self.variables[*slot].clone())),
            Kind::Literal(value) => Ok(Some(value.clone())),
            _ if !self.may_call(expr) && !expr.may_be_mask() => self.eval(expr).map(Some),
            _ => Ok(self.step_of(expr)?.map(Value::from)),
        }
    }

    fn may_call(&self, expr: &Expr) -> bool {
        expr.has_part(&|part| match &part.kind {
            Kind::Name(_, Binding::Variable(slot)) => self.variables[*slot].holds_recipes(),
            Kind::Name(_, Binding::Let(_) | Binding::Local(_)) | Kind::Lambda(..) | Kind::Star(_) => true,
            Kind::Call(call) => !matches!(call.callee, Callee::Builtin(_)),
            _ => false,
        })
    }

    fn step_of(&mut self, expr: &Expr) -> Outcome<Option<Recipe>> {
        let call = match &expr.kind {
            Kind::Binary(op, sides) => {
                return self.step(Step::Operator, op.symbol(), &[&sides[0], &sides[1]]);
            }
            Kind::Field(subject, name) => return self.step(Step::Attribute, name, &[subject]),
            Kind::Call(call) => call,
            _ => return Ok(None),
        };
        match (&call.callee, call.args.first().map(|first| &first.kind)) {
            (Callee::Method(_), _) => self.on_receiver(Step::Method, call),
            (Callee::After, Some(Kind::Call(inner)))
                if call.args.len() == 1 && matches!(inner.callee, Callee::Method(_)) =>
            {
                self.on_receiver(Step::After, inner)
            }
            (Callee::Builtin(builtin), Some(_))
                if builtin.on_object == OnObject::Own && call.keywords.is_empty() =>
            {
                self.on_receiver(Step::Builtin, call)
            }
            _ => Ok(None),
        }
    }

    fn on_receiver(&mut self, step: Step, call: &Call) -> Outcome<Option<Recipe>> {
        let recipe = self.step(step, &call.name, &Vec::from_iter(&call.args))?;
        let names =
            (!call.keywords.is_empty()).then(|| call.keywords.iter().map(|(name, _)| name.clone()).collect());
        Ok(recipe.filter(|recipe| may_be_object(&recipe.args[0])).map(|recipe| Recipe { names, ..recipe }))
    }

    /// Makes the call with its objects unbuilt, if they are known to be valid without that.
    fn call_on_recipes(&mut self, call: &Call, site: &Site) -> Outcome<Option<Value>> {
        let recipe = self.step(Step::Call, &call.name, &Vec::from_iter(&call.args))?;
        let Some(Recipe { args, .. }) = recipe.filter(|_| call.keywords.is_empty()) else { return Ok(None) };
        match self.host.for_recipe(site.function, args) {
            Err(Stop::Discard) => Ok(None),
            sent => sent?.map(|args| self.host.call(site, args)).transpose(),
        }
    }

    fn step(&mut self, step: Step, name: &str, operands: &[&Expr]) -> Outcome<Option<Recipe>> {
        // Otherwise each level of a plain expression would evaluate all below it once more.
        if !operands.iter().any(|operand| self.may_call(operand)) {
            return Ok(None);
        }
        let mut args = Vec::with_capacity(operands.len() + 1);
        for operand in operands {
            let Some(arg) = self.unbuilt(operand)? else { return Ok(None) };
            args.push(arg);
        }
        let home = args.iter().find_map(|arg| arg.as_recipe()?.home);
        Ok(home.map(|home| Recipe { step, name: name.into(), args, names: None, home: Some(home) }))
    }
}
