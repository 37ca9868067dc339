//! Masks. As an index, an argument or a receiver, a comparison of an array or a series has an answer for each item.

use super::{Evaluator, Outcome, at};
use crate::lang::ast::{CompareOp, Stance};
use crate::lang::compare::compare;
use crate::lang::pick::{Axis, pick};
use crate::lang::{Expr, Kind, Recipe, Span, Step, Value, array};

fn is_table(value: &Value) -> bool {
    value.as_object().is_some_and(|object| object.is_table)
}

impl Evaluator<'_> {
    /// As [`Self::eval`], in a place where a mask may stand.
    #[inline]
    pub(super) fn operand(&mut self, expr: &Expr) -> Outcome {
        match &expr.kind {
            _ if !expr.may_be_mask() => self.eval(expr),
            Kind::Compare(first, rest, _) => {
                let (left, right) = self.pair(first, &rest[0].1)?;
                self.mask([left, right], rest[0].0, expr.span)
            }
            Kind::Binary(op, sides) => {
                let sides = [self.operand(&sides[0])?, self.operand(&sides[1])?];
                self.apply(*op, sides, expr.span)
            }
            Kind::Unary(op, inner) => self.operand(inner).and_then(|inner| self.unary(*op, inner, expr.span)),
            _ => self.eval(expr),
        }
    }

    fn mask(&mut self, sides: [Value; 2], op: CompareOp, span: Span) -> Outcome {
        if sides.iter().any(is_table)
            && let Some(own) = self.operate(Recipe::new(Step::Mask, op.symbol(), &sides))?
        {
            return Ok(own);
        }
        let [left, right] = sides.each_ref().map(Value::bare);
        if !left.is_array() && !right.is_array() {
            return self.compare_objects(sides.each_ref(), op, Stance::Neutral, span).map(Value::Bool);
        }
        let test = |a: &Value, b: &Value| {
            compare((a, op, b), Stance::Neutral, &self.tolerance, None).map(Value::Bool)
        };
        array::paired(left, right, &test).map(|mask| mask.to_array(&"bool".into())).map_err(at(span))
    }

    /// `subject[i, j]`, which an object does itself if it can.
    pub(super) fn picked(&mut self, subject: &Expr, axes: &[Expr], span: Span) -> Outcome {
        let subject = self.eval(subject)?;
        let axes = axes.iter().map(|axis| self.axis(axis)).collect::<Outcome<Vec<_>>>()?;
        if subject.as_object().is_some() {
            let made = |name: &str, parts: &[Value]| {
                Value::from(Recipe::new(Step::Builtin, name, &[Value::list(parts.iter().cloned())]))
            };
            let key = |axis: &Axis| match axis {
                Axis::At(place) => Some(place.clone()),
                Axis::Range(bounds) => Some(made("slice", bounds)),
                Axis::Rest => None,
            };
            if let Some(keys) = axes.iter().map(key).collect::<Option<Vec<_>>>()
                && let Some(own) =
                    self.operate(Recipe::new(Step::Operator, "[]", &[subject.clone(), made("tuple", &keys)]))?
            {
                return Ok(own);
            }
        }
        let plain = |axis| match axis {
            Axis::At(place) => {
                Axis::At(place.as_object().and_then(|it| it.content.clone()).unwrap_or(place.untyped()))
            }
            other => other,
        };
        let axes: Vec<Axis> = axes.into_iter().map(plain).collect();
        subject
            .to_content("`[i, j]`")
            .and_then(|subject| pick(&subject, &axes))
            .and_then(|part| self.built(part))
            .map_err(at(span))
    }

    fn axis(&mut self, axis: &Expr) -> Outcome<Axis> {
        Ok(match &axis.kind {
            Kind::Ellipsis => Axis::Rest,
            Kind::Range(parts) => {
                Axis::Range([self.eval(&parts[0])?, self.eval(&parts[1])?, self.eval(&parts[2])?])
            }
            _ => Axis::At(self.operand(axis)?),
        })
    }
}
