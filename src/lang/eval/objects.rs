//! Operations on objects. Each is the object's own, run by its worker; one that it lacks is applied to its view.

use super::{Evaluator, Outcome, Siblings, Stop, at};
use crate::lang::ast::{BinaryOp, CompareOp, Site, Stance};
use crate::lang::builtins::{Builtin, OnObject};
use crate::lang::compare::{compare, equal};
use crate::lang::{Fault, Key, Object, Recipe, Span, Step, Value};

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

    /// If an object among `args` has the operation, its result. Otherwise the objects give way to their views.
    #[inline]
    pub(super) fn own_or_views(
        &mut self,
        step: Step,
        name: &str,
        args: &mut [Value],
        span: Span,
    ) -> Outcome<Option<Value>> {
        if !args.iter().any(is_object) {
            return Ok(None);
        }
        let own = self.operate(Recipe::new(step, name, args))?;
        for arg in args.iter_mut().filter(|_| own.is_none()) {
            let lacking = |object: &Object| {
                Fault::new(format!(
                    "`{}` has no `{}`",
                    object.class,
                    if name.is_empty() { "[:]" } else { name }
                ))
            };
            *arg = arg.to_view().map_err(|fault| at(span)(arg.as_object().map_or(fault, lacking)))?;
        }
        Ok(own)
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
            let built = value.try_map_items(|_, item| part(self, item)).transpose()?;
            return siblings.finish(built.unwrap_or_default());
        };
        let Some(function) = recipe.home else { return Ok(value.clone()) };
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

    /// `None` unless `subject` is an object that has this attribute.
    pub(super) fn attribute(&mut self, subject: &Value, name: &str) -> Outcome<Option<Value>> {
        let Value::Object(object) = subject else { return Ok(None) };
        if let Some(field) =
            object.view.as_ref().filter(|_| object.has_fields).and_then(|view| view.get(name))
        {
            return Ok(Some(field.clone()));
        }
        match self.operate(Recipe::new(Step::Attribute, name, std::slice::from_ref(subject)))? {
            None if object.view.is_none() => {
                Err(Stop::Fault(Fault::new(format!("`{}` has no attribute `{name}`", object.class))))
            }
            found => Ok(found),
        }
    }

    /// What a loop over `value` runs through.
    pub(super) fn iterated(&mut self, value: Value, span: Span) -> Outcome {
        let mut args = [value];
        let own = self.own_or_views(Step::Builtin, "list", &mut args, span)?;
        let [plain] = args;
        Ok(own.unwrap_or(plain))
    }

    /// The built-in's result, if an object gives it. Otherwise objects among `args` become what the built-in takes.
    pub(super) fn prepare_objects(
        &mut self,
        builtin: &Builtin,
        args: &mut [Value],
        span: Span,
    ) -> Outcome<Option<Value>> {
        let compares_arguments = builtin.on_object == OnObject::Ordered && args.len() > 1;
        let takers = if builtin.on_object == OnObject::Added { args.len().min(1) } else { args.len() };
        if builtin.on_object == OnObject::Own && args.first().is_some_and(is_object) {
            return self.own_or_views(Step::Builtin, builtin.name, args, span);
        }
        for arg in args[..takers].iter_mut().filter(|arg| is_object(arg) && !compares_arguments) {
            *arg = match builtin.on_object {
                OnObject::View | OnObject::Own => arg.to_view().map_err(at(span))?,
                OnObject::Items | OnObject::Ordered | OnObject::Added => self.iterated(arg.clone(), span)?,
                OnObject::Text if arg.bare().is_number() => arg.bare().clone(),
                OnObject::Text => self
                    .own_or_views(Step::Builtin, "str", std::slice::from_mut(arg), span)?
                    .unwrap_or(arg.clone()),
            };
        }
        Ok(None)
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
        if !items.iter().any(is_object) {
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

    /// A comparison in which a side holds an object, at any depth.
    pub(super) fn compare_objects(
        &mut self,
        [left, right]: [&Value; 2],
        op: CompareOp,
        stance: Stance,
        span: Span,
    ) -> Outcome<bool> {
        let mut sides = [left.clone(), right.clone()];
        match op {
            CompareOp::Is | CompareOp::IsNot => return Ok((left == right) == (op == CompareOp::Is)),
            CompareOp::Eq | CompareOp::Ne | CompareOp::Close => sides = self.comparable(sides, op)?,
            CompareOp::In | CompareOp::NotIn if let Value::List(items) | Value::View(items) = right => {
                let (mut siblings, mut is_found) = (Siblings::default(), false);
                for item in items.iter() {
                    let pair = self.comparable([left.clone(), item.clone()], CompareOp::Eq);
                    is_found |= siblings.take(pair, self.host)?.is_some_and(|[a, b]| equal(&a, &b));
                }
                return siblings.finish(is_found == (op == CompareOp::In));
            }
            _ => {
                let symbol = if op == CompareOp::NotIn { "in" } else { op.symbol() };
                if let Some(own) = self.own_or_views(Step::Operator, symbol, &mut sides, span)? {
                    return Ok(own.truthy() != (op == CompareOp::NotIn));
                }
            }
        }
        compare((&sides[0], op, &sides[1]), stance, &self.tolerance, self.doubt.as_mut()).map_err(at(span))
    }

    /// Plain values that are equal, or close, just if these two are.
    fn comparable(&mut self, [left, right]: [Value; 2], op: CompareOp) -> Outcome<[Value; 2]> {
        let answer = |are_equal: bool| Ok([Value::Bool(true), Value::Bool(are_equal)]);
        let views = left.to_view().ok().zip(right.to_view().ok()).map(<[Value; 2]>::from);
        let is_close = op == CompareOp::Close;
        match (left.as_object(), right.as_object(), &views) {
            (None, None, _) => return self.comparable_parts([left, right], op),
            (Some(a), Some(_), Some(views)) if is_close && !a.is_table => return Ok(views.clone()),
            (Some(Object { state: Some(a), .. }), Some(Object { state: Some(b), .. }), _) => {
                return Ok([a.clone(), b.clone()]);
            }
            // Beside a plain value an object may stand for its view.
            (Some(one), None, Some(views)) | (None, Some(one), Some(views))
                if is_close || one.state.is_some() || equal(&views[0], &views[1]) =>
            {
                return Ok(views.clone());
            }
            _ if left == Value::None || right == Value::None => return answer(false),
            _ => {}
        }
        match self.operate(Recipe::new(Step::Operator, "==", &[left.clone(), right.clone()]))? {
            Some(own) => answer(own.truthy()),
            None => views.map_or_else(|| answer(equal(&left, &right)), Ok),
        }
    }

    fn comparable_parts(&mut self, [left, right]: [Value; 2], op: CompareOp) -> Outcome<[Value; 2]> {
        let pairs: Option<Vec<[&Value; 2]>> = match (&left, &right, left.as_list().zip(right.as_list())) {
            _ if left.length() != right.length() || !(left.holds_objects() || right.holds_objects()) => None,
            (.., Some((a, b))) => Some(a.iter().zip(b).map(<[&Value; 2]>::from).collect()),
            (Value::Record(a), Value::Record(b), _) => {
                a.iter().map(|(key, own): (&Key, _)| Some([own, b.get(key)?])).collect()
            }
            _ => None,
        };
        let Some(pairs) = pairs else { return Ok([left, right]) };
        let (mut siblings, mut plain) = (Siblings::default(), (Vec::new(), Vec::new()));
        for pair in pairs {
            let pair = self.comparable(pair.map(Value::clone), op);
            plain.extend(siblings.take(pair, self.host)?.map(<(Value, Value)>::from));
        }
        siblings.finish([Value::list(plain.0), Value::list(plain.1)])
    }
}
