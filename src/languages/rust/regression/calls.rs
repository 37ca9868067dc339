//! Calls of the crate's functions, and the recipes of its objects.

use super::terms::{Term, literal};
use crate::lang::{Recipe, Step, Value};
use crate::languages::rust::api::{Api, Borrow, Callable, Form, Type};
use crate::spec::{Function, Spec};

pub type Written = Result<Term, String>;

#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub spec: &'a Spec,
    /// Each by what the spec calls its crate.
    pub apis: &'a [(&'a str, Api)],
}

/// What a call of a function that gives a `Result` stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Value,
    Failure,
}

impl<'a> Caller<'a> {
    pub fn term(self, value: &Value) -> Written {
        match value.as_recipe() {
            Some(recipe) => self.recipe(recipe),
            None => Ok(Term::Known(value.clone())),
        }
    }

    fn terms(self, values: &[Value]) -> Result<Vec<Term>, String> {
        values.iter().map(|value| self.term(value)).collect()
    }

    fn recipe(self, recipe: &Recipe) -> Written {
        match (recipe.step, recipe.home) {
            (Step::Call, Some(home)) => {
                self.declared(&self.spec.functions[home], self.terms(&recipe.args)?, Wanted::Value)
            }
            (Step::Apply, _) => self.apply(self.term(&recipe.args[0])?, &recipe.args[1]),
            _ => Err(format!("{} cannot be written in Rust", Value::from(recipe.clone()).abridged(60))),
        }
    }

    /// The object, once these calls have run on it. One that panics ends the test.
    pub fn apply(self, object: Term, calls: &Value) -> Written {
        let Term::Typed(code, own) = object else { return Err("calls run only on an object".into()) };
        let (own, mut steps) = (
            own.success().clone(),
            format!("let mut subject = {}; ", Term::Typed(code, own.clone()).to(own.success())?),
        );
        for call in calls.as_list().unwrap_or_default().iter().filter_map(Value::as_recipe) {
            let (method, args) = (
                self.members(&own, &call.name).next().ok_or(format!("`{own}` has no `{}`", call.name))?,
                self.terms(&call.args)?,
            );
            let subject = match method.receiver() {
                Some(Type::Ref(borrow, _)) => {
                    format!("&{}subject", if *borrow == Borrow::Mutable { "mut " } else { "" })
                }
                _ if method.hands_on() => "subject".into(),
                _ => "subject.clone()".into(),
            };
            let rest =
                method.params[1..].iter().zip(&args).map(|((_, param), arg)| self.argument(arg, param));
            let code = method.written(&[Ok(subject)].into_iter().chain(rest).collect::<Result<Vec<_>, _>>()?);
            steps += &match (method.hands_on(), &method.result) {
                (true, Type::Result(_)) => format!("subject = {code}.ok()?; "),
                (true, _) => format!("subject = {code}; "),
                _ => format!("let _ = {code}; "),
            };
        }
        Ok(Term::Typed(format!("({{ {steps}subject }})"), own))
    }

    fn argument(self, arg: &Term, param: &Type) -> Result<String, String> {
        match arg {
            Term::Known(value) => literal(value, param, &|object| self.term(object)),
            typed => typed.to(param),
        }
    }

    pub fn overloads(self, function: &'a Function) -> impl Iterator<Item = &'a Callable> {
        let own = self.apis.iter().filter(|(container, _)| *container == function.location.container);
        own.flat_map(|(_, api)| &api.callables)
            .filter(|callable| callable.symbols.contains(&function.location.symbol))
    }

    /// With the spec's `fixed`.
    pub fn arguments_of(self, function: &'a Function, mut args: Vec<Term>) -> Vec<Term> {
        for (at, (name, _)) in
            self.overloads(function).take(1).flat_map(|callable| &callable.params).enumerate()
        {
            function
                .fixed
                .get(name)
                .into_iter()
                .for_each(|value| args.insert(at.min(args.len()), Term::Known(value.clone())));
        }
        args
    }

    pub fn declared(self, function: &'a Function, args: Vec<Term>, wanted: Wanted) -> Written {
        self.first_of(self.overloads(function), &self.arguments_of(function, args), wanted)
            .unwrap_or_else(|| Err(format!("`{}` is not in the crate", function.name)))
    }

    pub fn operators(self, name: &str) -> impl Iterator<Item = &'a Callable> {
        let all = self.apis.iter().flat_map(|(_, api)| &api.callables);
        all.filter(move |callable| callable.operations.iter().any(|own| own == name))
    }

    pub fn members(self, owner: &Type, name: &str) -> impl Iterator<Item = &'a Callable> {
        let class = owner.success().class();
        self.operators(name)
            .filter(move |own| class.is_some() && own.receiver().and_then(Type::class) == class)
    }

    /// A method, or a field with a dot before it. `None` if the first argument has none of that name.
    pub fn member(self, name: &str, args: &[Term], wanted: Wanted) -> Option<Written> {
        self.first_of(self.members(&args.first()?.kind(), name), args, wanted)
    }

    /// A call of the first that takes these arguments.
    pub fn first_of<'c>(
        self,
        callables: impl Iterator<Item = &'c Callable>,
        args: &[Term],
        wanted: Wanted,
    ) -> Option<Written> {
        let calls = Vec::from_iter(
            callables.filter(|own| own.params.len() == args.len()).map(|own| self.call(own, args, wanted)),
        );
        calls.iter().find(|call| call.is_ok()).or(calls.first()).cloned()
    }

    fn call(self, callable: &Callable, args: &[Term], wanted: Wanted) -> Written {
        let args = callable.params.iter().zip(args).map(|((_, param), arg)| self.argument(arg, param));
        let code = callable.written(&args.collect::<Result<Vec<_>, _>>()?);
        let code = if callable.form == Form::Debug { format!("({code})") } else { code };
        let is_result = matches!(callable.result, Type::Result(_));
        Ok(match &callable.result {
            _ if wanted == Wanted::Failure => {
                let ending = if is_result { ".is_err()" } else { "; false" };
                let attempt = format!("std::panic::AssertUnwindSafe(|| Some({{ {code}{ending} }}))");
                Term::Typed(format!("std::panic::catch_unwind({attempt}).unwrap_or(Some(true))?"), Type::Bool)
            }
            Type::Result(sides) => Term::Typed(format!("{code}.ok()?"), sides[0].clone()),
            other => Term::Typed(code, other.clone()),
        })
    }

    /// The argument at a place, once the first of these that fits has run.
    pub fn after<'c>(
        self,
        mut callables: impl Iterator<Item = &'c Callable>,
        args: &[Term],
        place: usize,
    ) -> Written {
        let callable = callables
            .find(|own| self.call(own, args, Wanted::Value).is_ok())
            .ok_or("its call cannot be written")?;
        let Type::Ref(Borrow::Mutable, inner) = &callable.params[place].1 else {
            return Ok(args[place].clone());
        };
        let (own, mut args) = (inner.owned(), args.to_vec());
        let start = self.argument(&args[place], &own)?;
        let stars = if own == **inner { "" } else { "*" };
        args[place] = Term::Typed(format!("&mut {stars}changed"), callable.params[place].1.clone());
        let Term::Typed(call, _) = self.call(callable, &args, Wanted::Value)? else {
            return Err("its call cannot be written".into());
        };
        Ok(Term::Typed(format!("({{ let mut changed = {start}; let _ = {call}; changed }})"), own))
    }
}
