//! `calls(...)`: sequences of calls of an object's methods.

use std::sync::Arc;

use super::simplify::{Candidates, simpler_sequences};
use super::{Domain, Drawer, Lengths};
use crate::lang::{Recipe, Step, Value};

#[derive(Clone, Debug)]
pub struct Sequence {
    pub(super) methods: Vec<Method>,
    pub(super) lengths: Lengths,
    /// How many different domains the arguments have.
    kinds: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Method {
    pub name: Arc<str>,
    /// Each argument's domain, and a number that equal domains share.
    pub params: Vec<(Arc<Domain>, usize)>,
}

impl Sequence {
    /// Each method has a tuple for its arguments.
    pub(super) fn new(names: &[String], arguments: &[Arc<Domain>], lengths: Lengths) -> Self {
        let mut kinds = indexmap::IndexSet::new();
        let mut method = |(name, tuple): (&String, &Arc<Domain>)| {
            let parts = if let Domain::Tuple(parts) = &**tuple { &parts[..] } else { &[] };
            let params = parts.iter().map(|part| (part.clone(), kinds.insert_full(part.to_string()).0));
            Method { name: name.as_str().into(), params: params.collect() }
        };
        let methods = names.iter().zip(arguments).map(&mut method).collect();
        Self { methods, lengths, kinds: kinds.len() }
    }

    /// The method and the arguments of one call.
    fn read<'v>(&self, call: &'v Value) -> Option<(&Method, &'v [Value])> {
        let call = call.as_recipe().filter(|recipe| recipe.step == Step::Planned)?;
        let fits = |method: &&Method| method.name == call.name && method.params.len() == call.args.len();
        Some((self.methods.iter().find(fits)?, &call.args))
    }

    /// `value` with each argument as `change` makes it for its domain.
    fn mapped(&self, value: &Value, change: impl Fn(&Domain, Value) -> Option<Value>) -> Option<Value> {
        let one = |call: &Value| {
            let (method, args) = self.read(call)?;
            let args = method.params.iter().zip(args).map(|((domain, _), arg)| change(domain, arg.clone()));
            Some(Recipe::planned(&method.name, args.collect::<Option<_>>()?))
        };
        let calls = value.as_list().filter(|calls| self.lengths.allow(calls.len()))?;
        calls.iter().map(one).collect::<Option<Vec<_>>>().map(Value::list)
    }

    pub(super) fn admitted(&self, value: &Value) -> Option<Value> {
        self.mapped(value, |domain, mut arg| domain.admit(&mut arg).then_some(arg))
    }

    pub(super) fn fit(&self, value: &Value) -> Option<Value> {
        self.mapped(value, |domain, arg| Some(domain.fit(arg)))
    }

    /// The call with one of its arguments changed, if it has any.
    pub(super) fn mutated_call(&self, drawer: &mut Drawer<'_>, call: &Value) -> Option<Value> {
        let (method, args) = self.read(call)?;
        let (mut args, at) = (args.to_vec(), drawer.dice.below(method.params.len()));
        if let Some((domain, _)) = method.params.get(at) {
            args[at] = drawer.mutate(domain, &args[at]).or_else(|| drawer.draw(domain))?;
        }
        Some(Recipe::planned(&method.name, args))
    }

    pub(super) fn simplest(&self) -> Value {
        let Method { name, params } = &self.methods[0];
        let call = Recipe::planned(name, params.iter().map(|(domain, _)| domain.simplest()).collect());
        Value::list(std::iter::repeat_n(call, self.lengths.min))
    }

    pub(super) fn simpler(&self, value: &Value) -> Candidates<'_> {
        let simpler_call = |_, call: &Value| -> Candidates<'_> {
            let Some((method, args)) = self.read(call) else { return Box::new(std::iter::empty()) };
            let each =
                simpler_sequences(args.to_vec(), args.len(), |at, arg| method.params[at].0.simpler(arg));
            Box::new(each.map(|args| Recipe::planned(&method.name, args)))
        };
        let calls = value.as_list().unwrap_or_default().to_vec();
        Box::new(simpler_sequences(calls, self.lengths.min, simpler_call).map(Value::list))
    }
}

impl Drawer<'_> {
    /// Each sequence has its own mix of methods, since a fault that needs a full container is seldom met where
    /// items leave as fast as they come. Arguments often repeat earlier ones.
    pub(super) fn sequence(&mut self, sequence: &Sequence) -> Option<Value> {
        let Lengths { min, max } = sequence.lengths;
        let length = match self.dice.below(4) {
            0 => self.length(sequence.lengths, None),
            _ => min + self.dice.below(max - min + 1).max(self.dice.below(max - min + 1)),
        };
        let mut mix: Vec<&Method> = Vec::new();
        for method in &sequence.methods {
            mix.extend(std::iter::repeat_n(method, [0, 1, 1, 1, 2, 4][self.dice.below(6)]));
        }
        if mix.is_empty() {
            mix.extend(&sequence.methods);
        }
        let (repeats, mut earlier) = ([20, 50, 50, 80][self.dice.below(4)], vec![Vec::new(); sequence.kinds]);
        let mut calls = Vec::with_capacity(length);
        for _ in 0..length {
            let method = *self.dice.pick(&mix)?;
            let mut args = Vec::with_capacity(method.params.len());
            for (domain, kind) in &method.params {
                let repeated = match self.dice.percent(repeats) {
                    true => self.dice.pick(&earlier[*kind]).cloned().or_else(|| self.earlier_item(domain)),
                    false => None,
                };
                args.push(repeated.or_else(|| self.draw(domain))?);
                earlier[*kind].extend(args.last().cloned());
            }
            calls.push(Recipe::planned(&method.name, args));
        }
        Some(Value::list(calls))
    }
}
