//! `trace` and `apply`: a sequence of calls on one object, which its worker runs in one go.

use std::sync::Arc;

use super::{Evaluator, Outcome, Stop, at};
use crate::lang::ast::{Call, Callee, Site};
use crate::lang::{Expr, Fallible, Fault, Recipe, Span, Step, Value};

impl Evaluator<'_> {
    pub(super) fn sequence(&mut self, step: Step, call: &Call, span: Span) -> Outcome {
        let unmade = self.unmade(&call.args[0])?;
        let (subject, calls) = match &unmade {
            Some((subject, _)) => (subject.clone(), self.eval(&call.args[1])?),
            None => self.pair(&call.args[0], &call.args[1])?,
        };
        let calls = planned(&calls).map_err(at(call.args[1].span))?;
        let recipe = |step, calls: &[Value]| {
            let name = if step == Step::Trace { "trace" } else { "apply" };
            Recipe::new(step, name, &[subject.clone(), Value::List(calls.into())])
        };
        let whole = recipe(step, &calls);
        let result = match (unmade, subject.as_object()) {
            (Some((_, site)), _) => match self.host.call(site, whole.into_operation()) {
                Err(Stop::Lacks) => None,
                result => Some(result?),
            },
            (None, Some(_)) => self.operate(whole)?,
            (None, None) => self.operate_on_plain(&subject, whole)?,
        };
        let result = result.ok_or_else(|| {
            let names: indexmap::IndexSet<_> =
                calls.iter().filter_map(Value::as_recipe).map(|call| &*call.name).collect();
            let owner = &call.args[0];
            let names = Vec::from_iter(names).join("`, `");
            at(span)(Fault::new(format!("`{owner}` lacks `{names}`, or does not take those arguments")))
        })?;
        if step == Step::Apply || !result.holds_made() {
            return Ok(result);
        }
        // Later calls may change what an earlier one gave, so each result is made again by the calls up to its own.
        let with_own_recipe = |(place, item): (usize, &Value)| {
            let (before, call) = (recipe(Step::Apply, &calls[..place]), calls[place].as_recipe()?);
            let home = before.home.or(subject.home()).or(item.home())?;
            let args = [Value::from(Recipe { home: Some(home), ..before })]
                .into_iter()
                .chain(call.args.iter().cloned());
            let own = Recipe::new(Step::PlainMethod, &call.name, &Vec::from_iter(args));
            Some(item.made_by(home, Some(&Arc::new(own))))
        };
        let items = result.as_list().unwrap_or_default().iter().enumerate();
        Ok(Value::list(items.map(|entry| with_own_recipe(entry).unwrap_or_else(|| entry.1.clone()))))
    }

    /// The recipe of a call of one of the spec's functions. To describe its object would cost more than a sequence does.
    fn unmade<'e>(&mut self, expr: &'e Expr) -> Outcome<Option<(Value, &'e Site)>> {
        let Some(call @ Call { callee: Callee::Function(site), .. }) = expr.as_call() else {
            return Ok(None);
        };
        let given = self.placed_arguments(call, site)?;
        let sent = self.host.for_recipe(site.function, given)?;
        Ok(sent.map(|args| (Recipe::call(site.function, call.name.as_str().into(), args).into(), site)))
    }
}

/// Calls that were drawn, or that a relation writes as `["put", 1, 2]`.
fn planned(calls: &Value) -> Fallible<Vec<Value>> {
    let refuse = || Fault::new("expected calls from `calls(...)`, or lists such as `[\"put\", 1, 2]`");
    let one = |call: &Value| match (call.as_recipe(), call.as_list()) {
        (Some(recipe), _) if recipe.step == Step::Planned => Ok(call.clone()),
        (_, Some([Value::Text(name), args @ ..])) => {
            Ok(Recipe::planned(name, args.iter().map(Value::to_recipes).collect()))
        }
        _ => Err(refuse()),
    };
    calls.as_list().ok_or_else(refuse)?.iter().map(one).collect()
}
