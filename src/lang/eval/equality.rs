//! Comparisons of objects, by the rule in `docs/objects.md`: the class's own equality, or else all state.
//!
//! Each pair of objects is reduced to plain values that are equal, or close, just if the objects are.

use std::sync::Arc;

use super::{Evaluator, Outcome, Siblings, at};
use crate::lang::ast::{CompareOp, Stance};
use crate::lang::compare::{alike, by_numbers, compare, equal};
use crate::lang::{Fault, Object, Recipe, Span, Step, Value};

/// One comparison under way.
struct Question {
    op: CompareOp,
    stance: Stance,
    span: Span,
    /// State that was not read, and so may hide a difference.
    unread: Option<Arc<str>>,
}

impl Question {
    fn is_approximate(&self) -> bool {
        self.op == CompareOp::Close
    }

    fn note_unread(&mut self, objects: &[&Object]) {
        self.unread = self.unread.take().or_else(|| objects.iter().find_map(|it| it.unread.clone()));
    }
}

fn answer(are_equal: bool) -> Outcome<[Value; 2]> {
    Ok([Value::Bool(true), Value::Bool(are_equal)])
}

/// Whether they hold members of different enums, which may share their names.
fn hold_other_enums(sides: &[Value; 2]) -> bool {
    let [left, right] = sides.each_ref().map(Value::enums);
    left.len() == right.len() && left != right
}

impl Evaluator<'_> {
    /// A comparison in which a side holds an object or a typed value, at any depth.
    pub(super) fn compare_objects(
        &mut self,
        [left, right]: [&Value; 2],
        op: CompareOp,
        stance: Stance,
        span: Span,
    ) -> Outcome<bool> {
        let mut sides = [left.clone(), right.clone()];
        if op.is_ordering()
            && sides.iter().all(Value::is_named_member)
            && let Some(own) = self.operate(Recipe::new(Step::Operator, op.symbol(), &sides))?
        {
            return Ok(own.truthy());
        }
        match op {
            CompareOp::Eq | CompareOp::Ne | CompareOp::Close if hold_other_enums(&sides) => {
                return Ok(op == CompareOp::Ne);
            }
            // Flags have no items in a relation.
            CompareOp::In | CompareOp::NotIn
                if sides.iter().all(|side| matches!(side, Value::Typed(typed) if typed.class.is_some()))
                    && let Some(own) = self.operate(Recipe::new(
                        Step::PlainMethod,
                        "__contains__",
                        &[right.clone(), left.clone()],
                    ))? =>
            {
                return Ok(own.truthy() == (op == CompareOp::In));
            }
            _ if !sides.iter().any(Value::holds_objects) => {}
            CompareOp::Is | CompareOp::IsNot => return Ok((left == right) == (op == CompareOp::Is)),
            CompareOp::Eq | CompareOp::Ne | CompareOp::Close => {
                return self.equate(sides, Question { op, stance, span, unread: None });
            }
            CompareOp::In | CompareOp::NotIn => {
                return Ok(self.contains(right, left, span)? == (op == CompareOp::In));
            }
            _ => {
                if let Some(own) = self.own_or_plain(Step::Operator, op.symbol(), &mut sides, span)? {
                    return Ok(own.truthy());
                }
                self.unify_sets(&mut sides)?;
            }
        }
        let [left, right] = sides.map(|side| side.untyped());
        compare((&left, op, &right), stance, &self.tolerance, self.doubt.as_mut()).map_err(at(span))
    }

    fn equate(&mut self, sides: [Value; 2], mut question: Question) -> Outcome<bool> {
        let [left, right] = self.comparable(sides, &mut question)?;
        let Question { op, stance, span, unread } = question;
        let held =
            compare((&left, op, &right), stance, &self.tolerance, self.doubt.as_mut()).map_err(at(span))?;
        match unread.filter(|_| held != (op == CompareOp::Ne)) {
            Some(unread) => Err(self.host.cannot_judge(unread)),
            None => Ok(held),
        }
    }

    fn contains(&mut self, container: &Value, item: &Value, span: Span) -> Outcome<bool> {
        let operands = [item.clone(), container.clone()];
        if container.as_object().is_some()
            && let Some(own) = self.operate(Recipe::new(Step::Operator, "in", &operands))?
        {
            return Ok(own.truthy());
        }
        let container = self.iterated(container.clone(), span)?;
        if container.as_text().is_some() {
            let part = item.to_content("text to look for").map_err(at(span))?;
            return crate::lang::compare::contains(&container, &part).map_err(at(span));
        }
        let (mut siblings, mut is_found, mut unread) = (Siblings::default(), false, None);
        for other in container.items().map_err(at(span))?.iter() {
            let mut question = Question { op: CompareOp::Eq, stance: Stance::Neutral, span, unread: None };
            let pair = self.comparable([item.clone(), other.clone()], &mut question);
            if siblings.take(pair, self.host)?.is_some_and(|[a, b]| equal(&a, &b)) {
                is_found |= question.unread.is_none();
                unread = unread.or(question.unread);
            }
        }
        siblings.finish(())?;
        unread.filter(|_| !is_found).map_or(Ok(is_found), |unread| Err(self.host.cannot_judge(unread)))
    }

    /// Plain values that are equal, or close, just if these two are.
    fn comparable(&mut self, sides: [Value; 2], question: &mut Question) -> Outcome<[Value; 2]> {
        match sides.each_ref().map(Value::as_object) {
            [Some(left), Some(right)] => self.of_objects([left, right], &sides, question),
            [Some(object), None] => self.beside_plain(object, 0, &sides, question),
            [None, Some(object)] => self.beside_plain(object, 1, &sides, question),
            _ if !sides.iter().any(Value::holds_objects) => Ok(sides.map(|side| side.untyped())),
            _ => self.of_collections(sides.map(Value::into_operand), question),
        }
    }

    fn of_objects(
        &mut self,
        objects: [&Object; 2],
        sides: &[Value; 2],
        question: &mut Question,
    ) -> Outcome<[Value; 2]> {
        let states = objects.map(|object| object.state.clone());
        let is_read = objects.iter().all(|object| object.unread.is_none());
        let (are_identical, agree) = (equal(&states[0], &states[1]), self.agree(&states, question));
        // Where the states are close and not identical, `~=` holds whatever the class says.
        // A number's state is the nearest float, which may be the same for two that differ by rounding.
        let is_rounded = objects.iter().all(|object| object.content.as_ref().is_some_and(Value::is_number));
        let are_near = question.is_approximate() && is_read && agree && (is_rounded || !are_identical);
        if objects.iter().any(|object| object.has_equality)
            && !are_near
            && let Some(own) = self.operate(Recipe::new(Step::Operator, "==", sides))?
            && (own.truthy() || !question.is_approximate() || (is_read && are_identical))
        {
            return answer(own.truthy());
        }
        let is_settled = match agree {
            true => are_near || (is_read && !objects.iter().any(|object| object.holds_equality)),
            false => !objects.iter().any(|object| object.is_loose),
        };
        let asked = [sides[0].clone(), sides[1].clone(), Value::Bool(question.is_approximate())];
        if !is_settled && let Some(found) = self.operate(Recipe::new(Step::Compare, "==", &asked))? {
            let Some([left, right]) = found.get("numbers").and_then(|it| it.as_list()?.as_array()) else {
                return answer(false);
            };
            if let Some(unread) = found.get("unread").and_then(Value::as_text) {
                question.note_unread(&objects);
                question.unread.get_or_insert(unread.into());
            }
            return self.of_states([left.clone(), right.clone()], question);
        }
        question.note_unread(&objects);
        // One that is too large to describe has no state to differ in.
        if states.contains(&Value::None) { answer(true) } else { self.of_states(states, question) }
    }

    fn of_states(&self, states: [Value; 2], question: &Question) -> Outcome<[Value; 2]> {
        let are_whole_alike = !question.is_approximate()
            || alike(&states[0], &states[1], &mut |a, b| self.tolerance.close_if_whole(a, b) != Some(false));
        if are_whole_alike { Ok(states) } else { answer(false) }
    }

    /// Whether they are equal or close with no allowance for rounding. A NaN is left to the comparison itself.
    fn agree(&self, [left, right]: &[Value; 2], question: &Question) -> bool {
        alike(left, right, &mut |a, b| {
            let close = || a.as_f64().zip(b.as_f64()).is_some_and(|(x, y)| self.tolerance.close(x, y));
            equal(a, b)
                || (a.has_nan() && b.has_nan())
                || (question.is_approximate() && self.tolerance.close_if_whole(a, b).unwrap_or_else(close))
        })
    }

    /// `sides` has the object at `place`, and no object at the other.
    fn beside_plain(
        &mut self,
        object: &Object,
        place: usize,
        sides: &[Value; 2],
        question: &mut Question,
    ) -> Outcome<[Value; 2]> {
        let plain = &sides[1 - place];
        let with = |at: usize, value: Value| {
            let mut sides = sides.clone();
            sides[at] = value;
            sides
        };
        if *plain == Value::None {
            return answer(false);
        }
        if object.content.is_none()
            && let Some(given) = self.as_given(plain, &sides[place])?
        {
            return self.comparable(with(1 - place, given), question);
        }
        let own = match object.has_equality {
            true => self.operate(Recipe::new(Step::Operator, "==", sides))?.map(|own| own.truthy()),
            false => None,
        };
        match (own, &object.content) {
            (Some(true), _) => answer(true),
            (Some(false), Some(content))
                if !question.is_approximate() || (equal(content, plain) && !content.is_number()) =>
            {
                answer(false)
            }
            (_, Some(content)) => self.comparable(with(place, content.clone()), question),
            _ => self.refuse_lookalike(object, plain, question).and_then(|()| answer(false)),
        }
    }

    /// The frame or the dataclass that `plain` is in a call, if a function of the relation makes one of it.
    fn as_given(&mut self, plain: &Value, like: &Value) -> Outcome<Option<Value>> {
        if !matches!(plain, Value::List(_) | Value::Record(_)) || like.home().is_none() {
            return Ok(None);
        }
        let homes = self.host.homes_for(like);
        for &home in &homes {
            let is_last = Value::Bool(homes.last() == Some(&home));
            let recipe = Recipe::new(Step::Given, "", &[plain.clone(), like.clone(), is_last]);
            let given = self.operate(Recipe { home: Some(home), ..recipe })?;
            if let Some(object @ Value::Object(_)) = given {
                return Ok(Some(object));
            }
        }
        Ok(None)
    }

    /// An object never equals the record or text that it looks like. Whoever claims so means its fields or its text.
    fn refuse_lookalike(&self, object: &Object, plain: &Value, question: &Question) -> Outcome<()> {
        let is_claim = question.op != CompareOp::Ne && question.stance != Stance::Denial;
        let looks_alike = |view: &Value| self.agree(&[view.clone(), plain.untyped()], question);
        if !is_claim || !object.view.as_ref().is_some_and(looks_alike) {
            return Ok(());
        }
        let spelling = match plain.bare() {
            Value::Record(_) if object.is_table => "x.to_dict('list')",
            Value::Record(_) => "fields(x)",
            Value::Text(_) => "str(x)",
            number if number.is_number() => "float(x)",
            _ => "list(x)",
        };
        let (class, kind) = (&object.class, plain.type_name());
        Err(at(question.span)(Fault::new(format!(
            "`{class}` is an object, and never equals {kind}; compare `{spelling}` in place of `x`"
        ))))
    }

    fn of_collections(&mut self, mut sides: [Value; 2], question: &mut Question) -> Outcome<[Value; 2]> {
        if sides[0].length() != sides[1].length() {
            return answer(false);
        }
        let is_set = |side: &Value| matches!(side, Value::Set(_) | Value::View(_));
        let are_sets = sides.iter().all(is_set);
        if are_sets || sides.iter().all(|side| matches!(side, Value::Record(_))) {
            let (written, length) = (sides.clone(), sides[0].length());
            self.unify(&mut sides)?;
            match &sides {
                // A set of the code's may hold several objects with one state, which then count as one.
                _ if sides.iter().any(|side| side.length() != length) => sides = written,
                [left, right] if are_sets && left.as_set() == right.as_set() => return answer(true),
                _ => {}
            }
        }
        let pairs: Option<Vec<[Value; 2]>> = match &sides {
            [Value::Record(left), Value::Record(right)] => {
                left.iter().map(|(key, own)| Some([own.clone(), right.get(key)?.clone()])).collect()
            }
            [left, right] if are_sets => {
                let (left, right) = (left.items().unwrap_or_default(), right.items().unwrap_or_default());
                let pairs = by_numbers(left.iter()).into_iter().zip(by_numbers(right.iter()));
                Some(pairs.map(|(a, b)| [a.clone(), b.clone()]).collect())
            }
            [left, right] if let Some((left, right)) = left.as_list().zip(right.as_list()) => {
                Some(left.iter().zip(right).map(|(a, b)| [a.clone(), b.clone()]).collect())
            }
            _ => None,
        };
        let Some(pairs) = pairs else { return answer(false) };
        let (mut siblings, mut plain) = (Siblings::default(), (Vec::new(), Vec::new()));
        for pair in pairs {
            let pair = self.comparable(pair, question);
            plain.extend(siblings.take(pair, self.host)?.map(<(Value, Value)>::from));
        }
        siblings.finish([Value::list(plain.0), Value::list(plain.1)])
    }
}
