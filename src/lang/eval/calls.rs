//! Calls of the spec's functions, of methods and of built-ins.

use super::{Evaluator, Outcome, Siblings, Stop, Support, at};
use crate::lang::ast::{Binding, Call, Callee, Collection, Site};
use crate::lang::builtins::{self, Arguments, Builtin, OnObject};
use crate::lang::suggest::did_you_mean;
use crate::lang::{Expr, Fault, KEYWORDS, Kind, Recipe, Span, Step, Value};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Outcome {
        match &call.callee {
            Callee::Function(site) => {
                let args = self.placed_arguments(call, site)?;
                self.host.call(site, args).map_err(|stop| match stop {
                    Stop::Fault(fault) => Stop::Fault(fault.at(span)),
                    other => other,
                })
            }
            Callee::Builtin(builtin) => self.builtin(builtin, call, None, span),
            Callee::Method(builtin) => self.method(call, *builtin, span),
            Callee::After => self.after(call, span),
            Callee::Raises(stance) => {
                // In a chain, an error of an object's maker would pass for that of the call.
                let fuses_steps = std::mem::take(&mut self.fuses_steps);
                let result = self.raises(call, *stance);
                self.fuses_steps = fuses_steps;
                result
            }
            Callee::Sequence(step) => self.sequence(*step, call, span),
            Callee::Unbound => Err(at(span)(Fault::new(format!("unknown function `{}`", call.name)))),
        }
    }

    /// Those of a call of one of the spec's functions, in the order of its parameters.
    #[inline]
    pub(super) fn placed_arguments(&mut self, call: &Call, site: &Site) -> Outcome<Vec<Value>> {
        let mut args = self.arguments(&call.args)?;
        if !call.keywords.is_empty() {
            place_keywords(&mut args, call, site);
        }
        Ok(args)
    }

    /// `receiver` is the first argument, if that has been evaluated. In a chain of methods it must not be again.
    fn builtin(&mut self, builtin: &Builtin, call: &Call, receiver: Option<Outcome>, span: Span) -> Outcome {
        if let ("all" | "any", [Expr { kind: Kind::Comprehension(loops), .. }]) =
            (builtin.name, &call.args[..])
            && loops.collection == Collection::Generator
        {
            return self.quantify(loops, builtin.name == "any").map(Value::Bool);
        }
        let (positional, named) = call.args.split_at(call.positional_count());
        let mut siblings = Siblings::default();
        let first = receiver.map(|receiver| siblings.take(receiver, self.host)).transpose()?;
        let others = &positional[usize::from(first.is_some())..];
        let others = if builtin.is_reduction() { self.arguments(others) } else { self.all(others) };
        let others = siblings.take(others, self.host)?;
        let mut positional = siblings.finish(others.unwrap_or_default())?;
        positional.splice(..0, first.flatten());
        if let Some(result) = self.of_own_decimal(builtin, call, &positional)? {
            return Ok(result);
        }
        if let Some(result) = self.prepare_objects(builtin, &mut positional, span)? {
            self.support = Support::Absolute;
            return Ok(result);
        }
        let has_subject = builtin.on_object != OnObject::Ordered || positional.len() == 1;
        if let Some(subject) = positional.first_mut().filter(|_| has_subject) {
            *subject = std::mem::take(subject).into_operand();
        }
        let mut keywords = Vec::new();
        for ((name, _), arg) in call.keywords.iter().zip(named) {
            let value = match &arg.kind {
                Kind::Lambda(_, body) => self.keys(body, &positional)?,
                _ => self.eval(arg)?.untyped(),
            };
            keywords.push((name.as_str(), value));
        }
        if let Some(result) = self.combine_objects(builtin, &positional, &mut keywords, span)? {
            return Ok(result);
        }
        let arguments = Arguments {
            positional: &positional,
            keywords: &keywords,
            is_method: call.is_method,
            bounded: self.doubt.is_some(),
        };
        self.support =
            if builtin.is_settled_by_emptiness(&positional) { Support::Empty } else { Support::Absolute };
        let visited =
            if builtin.name == "len" { 0 } else { positional.iter().filter_map(Value::length).sum() };
        let result = self.steps.spend(visited).and_then(|()| builtin.apply(&arguments));
        result.and_then(|value| self.built(value)).map_err(at(span))
    }

    /// Only the code's own decimal has a negative zero, or an exponent to print.
    fn of_own_decimal(&mut self, builtin: &Builtin, call: &Call, args: &[Value]) -> Outcome<Option<Value>> {
        let is_own = |arg: &Value| matches!(arg, Value::Typed(typed) if typed.value.is_decimal());
        let method = match builtin.on_object {
            _ if !args.iter().any(is_own) || !call.keywords.is_empty() => return Ok(None),
            OnObject::Text if call.is_method => builtin.name.into(),
            OnObject::Text if args.len() == 1 => "__str__".into(),
            OnObject::Text | OnObject::Own => format!("__{}__", builtin.name),
            _ => return Ok(None),
        };
        self.operate(Recipe::new(Step::PlainMethod, &method, args))
    }

    /// A `key=` function's value for each item that the built-in will look at.
    fn keys(&mut self, body: &Expr, positional: &[Value]) -> Outcome {
        let items = match positional {
            [one] => one.items().map_err(at(body.span))?,
            several => several.into(),
        };
        let (mut siblings, mut keys) = (Siblings::default(), Vec::new());
        for item in items.iter() {
            self.locals.push(item.clone());
            let key = self.eval(body);
            self.locals.pop();
            let plain = |key: Value| if key.is_named_member() { key } else { key.untyped() };
            keys.extend(siblings.take(key, self.host)?.map(plain));
        }
        siblings.finish(Value::List(keys.into()))
    }

    /// The receiver's own method, or else the built-in of that name.
    fn method(&mut self, call: &Call, builtin: Option<&Builtin>, span: Span) -> Outcome {
        let receiver = self.operand(&call.args[0]);
        let has_builtin = builtin
            .is_some_and(|known| call.keywords.iter().all(|(keyword, _)| known.takes_keyword(keyword)));
        // A built-in's `key` is evaluated here, so an object's method of that name cannot be given it.
        let has_lambda = builtin.is_some()
            && call.args[call.positional_count()..].iter().zip(&call.keywords).any(|(arg, (keyword, _))| {
                keyword == "key" && matches!(arg.kind, Kind::Lambda(..)) && has_builtin
            });
        let own = match &receiver {
            _ if has_lambda => None,
            Ok(Value::Object(_)) => self.own_method(Step::Method, call)?,
            Ok(plain)
                if !has_builtin || (prefers_own_methods(plain) && self.may_be_result(&call.args[0])) =>
            {
                let recipe = self.step_of_method(Step::PlainMethod, call)?;
                self.operate_on_plain(plain, recipe)?
            }
            _ => None,
        };
        if let Some(result) = own {
            self.support = Support::Absolute;
            return Ok(result);
        }
        let Some(builtin) = builtin else {
            let receiver = receiver?;
            if call.name == crate::lang::lambda::INVOKE {
                return Err(at(span)(Fault::new(format!("`{}` cannot be called", call.args[0]))));
            }
            let owner = receiver
                .as_object()
                .map_or(receiver.type_name().into(), |object| format!("`{}`", object.class));
            let help = did_you_mean(&call.name, builtins::names()).filter(|_| receiver.as_object().is_none());
            let help = help.map(|help| format!("; {help}")).unwrap_or_default();
            return Err(at(span)(Fault::new(format!("{owner} has no method `{}`{help}", call.name))));
        };
        if let Some((keyword, _)) = call.keywords.iter().find(|(keyword, _)| !builtin.takes_keyword(keyword))
        {
            receiver?;
            return Err(at(span)(Fault::new(format!("`{}` has no keyword `{keyword}`", call.name))));
        }
        let plain =
            receiver.as_ref().ok().filter(|value| value.as_object().is_none() && !has_lambda).cloned();
        match (self.builtin(builtin, call, Some(receiver), span), plain) {
            // The built-in of that name may be for other kinds of values, as `get` is not for Java's lists.
            (Err(Stop::Fault(fault)), Some(plain))
                if !fault.is_limit() && !self.host.is_sequential() && self.may_be_result(&call.args[0]) =>
            {
                let own = self
                    .step_of_method(Step::PlainMethod, call)
                    .and_then(|step| self.operate_on_plain(&plain, step));
                match own {
                    Ok(Some(result)) => Ok(result),
                    Err(Stop::Pending) => Err(Stop::Pending),
                    _ => Err(Stop::Fault(fault)),
                }
            }
            (result, _) => result,
        }
    }

    fn may_be_result(&self, expr: &Expr) -> bool {
        self.builds_variables
            || expr.has_part(&|part| match &part.kind {
                Kind::Name(_, binding) => matches!(binding, Binding::Let(_) | Binding::Local(_)),
                kind => matches!(kind, Kind::Call(call) if matches!(call.callee, Callee::Function(_))),
            })
    }

    /// `None` if the receiver lacks the method.
    pub(super) fn own_method(&mut self, step: Step, call: &Call) -> Outcome<Option<Value>> {
        let recipe = self.step_of_method(step, call)?;
        self.operate(recipe)
    }

    pub(super) fn step_of_method(&mut self, step: Step, call: &Call) -> Outcome<Recipe> {
        let names =
            (!call.keywords.is_empty()).then(|| call.keywords.iter().map(|(name, _)| name.clone()).collect());
        let args = self.arguments(&call.args)?;
        Ok(Recipe { names, ..Recipe::new(step, &call.name, &args) })
    }
}

/// The built-ins follow the methods of Python's collections and texts, but not those of these.
fn prefers_own_methods(plain: &Value) -> bool {
    match plain {
        Value::Decimal(_) | Value::Fraction(_) => true,
        Value::Typed(typed) => matches!(typed.value, Value::Text(_) | Value::Member(_) | Value::Decimal(_)),
        _ => false,
    }
}

/// Moves keyword arguments to their parameters' places. A function that declares no parameters
/// gets them in a last argument, `{"**": {name: value}}`, which its worker spreads.
fn place_keywords(args: &mut Vec<Value>, call: &Call, site: &Site) {
    let named = args.split_off(args.len() - call.keywords.len());
    if site.keyword_positions.is_empty() {
        let names = call.keywords.iter().map(|(name, _)| Value::from(name.as_str()));
        args.push(Value::record([(KEYWORDS.into(), Value::record(names.zip(named)))]));
        return;
    }
    let mut placed: Vec<_> = site.keyword_positions.iter().zip(named).collect();
    placed.sort_by_key(|(position, _)| **position);
    args.extend(placed.into_iter().map(|(_, value)| value));
}
