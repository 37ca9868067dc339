//! Operations on objects. Each is the object's own, and its worker runs it.

use super::{Evaluator, Outcome, Siblings, Stop, at};
use crate::lang::ast::{BinaryOp, CompareOp, Site, Stance};
use crate::lang::builtins::{Builtin, OnObject};
use crate::lang::{Fault, Recipe, Span, Step, Value, access};

/// Ordering objects takes a call for each pair.
const MOST_ORDERED: usize = 200;

fn is_object(value: &Value) -> bool {
    matches!(value, Value::Object(_))
}

impl Evaluator<'_> {
    /// The value of a step on an object, or `None` if the object lacks it.
    pub(super) fn operate(&mut self, recipe: Recipe) -> Outcome<Option<Value>> {
        let Some(function) = recipe.home.filter(|_| self.host.has_workers()) else { return Ok(None) };
        match self.host.call(&Site { function, ..Site::default() }, recipe.into_operation()) {
            Err(Stop::Lacks) => Ok(None),
            result => result.map(Some),
        }
    }

    /// As [`Self::operate`], where the receiver is no object, but may have methods and attributes in the code.
    pub(super) fn operate_on_plain(&mut self, receiver: &Value, recipe: Recipe) -> Outcome<Option<Value>> {
        for home in receiver.home().map_or_else(|| self.host.homes_for(receiver), |home| vec![home]) {
            if let Some(result) = self.operate(Recipe { home: Some(home), ..recipe.clone() })? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// If an object among `args` has the operation, its result. Otherwise each becomes the plain value that it is.
    #[inline]
    pub(super) fn own_or_plain(
        &mut self,
        step: Step,
        name: &str,
        args: &mut [Value],
        span: Span,
    ) -> Outcome<Option<Value>> {
        if !args.iter().any(|arg| matches!(arg, Value::Object(_) | Value::Typed(_))) {
            return Ok(None);
        }
        if args.iter().any(is_object)
            && let Some(own) = self.operate(Recipe::new(step, name, args))?
        {
            return Ok(Some(own));
        }
        let operation = format!("`{}`", if name.is_empty() { "[:]" } else { name });
        for arg in args {
            *arg = arg.to_content(&operation).map_err(at(span))?;
        }
        Ok(None)
    }

    /// A variable's value, with each of its recipes built.
    pub(super) fn build(&mut self, value: &Value) -> Outcome {
        if !value.holds_recipes() {
            return Ok(value.clone());
        }
        let mut siblings = Siblings::default();
        let mut part = |this: &mut Self, part: &Value| {
            let built = this.build(part);
            siblings.take(built, this.host).map(Option::unwrap_or_default)
        };
        let Value::Recipe(recipe) = value else {
            let built = value.try_map_items(|item| part(self, item))?;
            return siblings.finish(built);
        };
        let Some(function) = recipe.home else { return Ok(value.clone()) };
        if recipe.step == Step::Apply {
            let misfit =
                || Stop::Fault(Fault::new(format!("`{}` lacks a method of `{value}`", recipe.args[0])));
            return self.operate(Recipe::clone(recipe))?.ok_or_else(misfit);
        }
        let args = recipe.args.iter().map(|arg| part(self, arg)).collect::<Outcome<Vec<_>>>()?;
        self.host.call(&Site { function, ..Site::default() }, siblings.finish(args)?)
    }

    #[inline]
    pub(super) fn truth(&mut self, value: &Value) -> Outcome<bool> {
        if value.as_object().is_none_or(|object| object.is_table) {
            return Ok(value.truthy());
        }
        let own = self.operate(Recipe::new(Step::Builtin, "bool", std::slice::from_ref(value)))?;
        Ok(own.as_ref().unwrap_or(value).truthy())
    }

    pub(super) fn attribute(&mut self, subject: &Value, name: &str, span: Span) -> Outcome {
        let asked = || Recipe::new(Step::Attribute, name, std::slice::from_ref(subject));
        let Value::Object(object) = subject else {
            let plain = if let Value::Typed(typed) = subject { &typed.value } else { subject };
            return match access::field(plain, name) {
                // A record of the relation's has no attributes but its fields.
                Err(fault) if !matches!(subject, Value::Record(_) | Value::Recipe(_) | Value::None) => {
                    self.operate_on_plain(subject, asked())?.ok_or_else(|| at(span)(fault))
                }
                found => found.map_err(at(span)),
            };
        };
        if let Some(field) = object.fields().and_then(|fields| fields.get(name)) {
            return Ok(field.clone());
        }
        let found = match self.operate(asked())? {
            None if object.recipe.is_none() || !self.host.has_workers() => object.stored(name),
            own => own,
        };
        found
            .or_else(|| access::field(object.content.as_ref()?, name).ok())
            .ok_or_else(|| at(span)(Fault::new(format!("`{}` has no attribute `{name}`", object.class))))
    }

    pub(super) fn item(&mut self, mut parts: [Value; 2], span: Span) -> Outcome {
        if !is_object(&parts[0]) {
            let [subject, key] = &mut parts;
            if matches!(subject.bare(), Value::Record(_)) {
                self.unify_with(subject, key)?;
                return match access::index(&subject.clone().into_operand(), &key.untyped()) {
                    // A `defaultdict` has a value for every key.
                    Err(fault) if matches!(subject, Value::Typed(_)) => self
                        .operate(Recipe::new(Step::PlainMethod, "__getitem__", &parts))?
                        .ok_or_else(|| at(span)(fault)),
                    found => found.map_err(at(span)),
                };
            }
        }
        if let Some(own) = self.own_or_plain(Step::Operator, "[]", &mut parts, span)? {
            return Ok(own);
        }
        access::index(&parts[0], &parts[1].untyped()).map_err(at(span))
    }

    /// What a loop over `value` runs through.
    pub(super) fn iterated(&mut self, value: Value, span: Span) -> Outcome {
        self.converted("list", value, span)
    }

    /// What the built-in of this name makes of an object that has it, or else the plain value.
    fn converted(&mut self, name: &str, mut value: Value, span: Span) -> Outcome {
        let own = self.own_or_plain(Step::Builtin, name, std::slice::from_mut(&mut value), span)?;
        Ok(own.unwrap_or(value))
    }

    /// The built-in's result, if an object gives it. Otherwise `args` become what the built-in takes.
    pub(super) fn prepare_objects(
        &mut self,
        builtin: &Builtin,
        args: &mut [Value],
        span: Span,
    ) -> Outcome<Option<Value>> {
        if !args.iter().any(Value::holds_made) {
            return Ok(None);
        }
        let how = builtin.on_object;
        match (how, &mut *args) {
            (OnObject::Whole, _) => return Ok(None),
            (OnObject::Truth, [subject]) => return self.truth(subject).map(|held| Some(Value::Bool(held))),
            (OnObject::Fields, [Value::Object(object)]) if let Some(fields) = object.fields() => {
                return Ok(Some(fields.clone()));
            }
            (OnObject::Own | OnObject::Changed | OnObject::Fields, [Value::Object(_), ..]) => {
                return self.own_or_plain(Step::Builtin, builtin.name, args, span);
            }
            _ => {}
        }
        let compares_arguments = how == OnObject::Ordered && args.len() > 1;
        let takers = match how {
            OnObject::Added | OnObject::Sought => args.len().min(1),
            _ if compares_arguments => 0,
            _ => args.len(),
        };
        for arg in &mut args[..takers] {
            *arg = self.taken_by(builtin, arg.clone(), span)?;
        }
        match (how, args) {
            (OnObject::Members, args) => self.unify(args)?,
            (OnObject::Sought, [text @ (Value::Text(_) | Value::Bytes(_)), sought, ..]) => {
                *sought = sought.to_content(&format!("place in {}", text.type_name())).map_err(at(span))?;
            }
            (OnObject::Sought, [collection, sought, ..]) => self.unify_with(collection, sought)?,
            (OnObject::Pairs, [Value::List(pairs)]) => {
                let pair = |item: &Value| item.as_list()?.as_array().cloned().map(<(Value, Value)>::from);
                if let Some(pairs) = pairs.iter().map(pair).collect::<Option<Vec<_>>>() {
                    return self.record_of(pairs).map(Some);
                }
            }
            (OnObject::Truths, [items]) if items.holds_objects() => {
                let (mut siblings, mut truths) = (Siblings::default(), Vec::new());
                for item in items.items().map_err(at(span))?.iter() {
                    truths.extend(siblings.take(self.truth(item), self.host)?.map(Value::Bool));
                }
                *items = siblings.finish(Value::list(truths))?;
            }
            _ => {}
        }
        Ok(None)
    }

    /// An argument in the form that a built-in takes. One that only moves items about keeps their types.
    fn taken_by(&mut self, builtin: &Builtin, arg: Value, span: Span) -> Outcome {
        let content = |arg: &Value| arg.to_content(&format!("`{}`", builtin.name)).map_err(at(span));
        let is_record = matches!(arg.bare(), Value::Record(_));
        match builtin.on_object {
            OnObject::Content | OnObject::Whole | OnObject::Truth => content(&arg).map(|it| it.untyped()),
            OnObject::Own | OnObject::Changed | OnObject::Fields | OnObject::Entries => content(&arg),
            OnObject::Pairs | OnObject::Sought if is_record => content(&arg),
            OnObject::Sought if arg.as_text().is_some() => content(&arg),
            OnObject::Added => self.iterated(arg, span).map(|items| items.untyped()),
            OnObject::Text if is_object(&arg) && !arg.is_number() => self.converted("str", arg, span),
            OnObject::Text => content(&arg).map(|it| it.untyped()),
            _ => self.iterated(arg, span),
        }
    }

    /// The sum of objects. Or, for a built-in that orders objects, gives it their ranks as its `key`.
    pub(super) fn combine_objects(
        &mut self,
        builtin: &Builtin,
        args: &[Value],
        keywords: &mut Vec<(&str, Value)>,
        span: Span,
    ) -> Outcome<Option<Value>> {
        if !matches!(builtin.on_object, OnObject::Added | OnObject::Ordered) {
            return Ok(None);
        }
        let named =
            |name: &str| keywords.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone());
        let is_sum = builtin.on_object == OnObject::Added;
        let listed = named("key").or(args.first().filter(|_| is_sum || args.len() == 1).cloned());
        let items = listed.as_ref().map_or(args, |list| list.as_list().unwrap_or_default());
        if !items.iter().any(|item| is_object(item) || (!is_sum && item.is_named_member())) {
            return Ok(None);
        }
        if is_sum {
            let mut terms = args.get(1).cloned().or(named("start")).into_iter().chain(items.iter().cloned());
            let first = terms.next().unwrap_or_default();
            return terms.try_fold(first, |sum, term| self.apply(BinaryOp::Add, [sum, term], span)).map(Some);
        }
        if items.len() > MOST_ORDERED {
            return Err(at(span)(Fault::limit(format!("the limit is {MOST_ORDERED} objects to order"))));
        }
        let (mut siblings, mut ranks) = (Siblings::default(), vec![0usize; items.len()]);
        for (own, other) in
            (0..items.len()).flat_map(|a| (0..items.len()).map(move |b| (a, b))).filter(|(a, b)| a != b)
        {
            let is_below =
                self.compare_objects([&items[other], &items[own]], CompareOp::Lt, Stance::Neutral, span);
            ranks[own] += usize::from(siblings.take(is_below, self.host)? == Some(true));
        }
        keywords.retain(|(name, _)| *name != "key");
        keywords.push(("key", Value::list(ranks.into_iter().map(Value::from))));
        siblings.finish(None)
    }
}
