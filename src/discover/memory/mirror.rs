//! A relation's mirror takes the same step backwards: `f(2 * x) == 4 * f(x)` and `f(x / 2) == f(x) / 4`.

use std::cell::RefCell;

use crate::lang::ast::{BinaryOp, Clause, Collection, CompareOp, Pattern, UnaryOp};
use crate::lang::{Expr, Kind};

/// The same text for a relation and its mirror. `None` unless its sides differ by factors and offsets alone.
pub fn step_of(expr: &Expr) -> Option<String> {
    let Kind::Compare(left, rest, _) = &expr.kind else { return None };
    let [(op, right)] = &rest[..] else { return None };
    let (left, right) = (Side::of(left), Side::of(right));
    let (rising, is_strict) = match op {
        CompareOp::Eq | CompareOp::Close => (0.0, false),
        CompareOp::Gt | CompareOp::Ge => (1.0, *op == CompareOp::Gt),
        CompareOp::Lt | CompareOp::Le => (-1.0, *op == CompareOp::Lt),
        _ => return None,
    };
    let step = |new: &Side, old: &Side, rising: f64| {
        let inputs = new.inputs.iter().zip(&old.inputs).map(|(new, old)| old.undone().then(*new));
        let maps: Vec<String> =
            inputs.chain([old.output.then(new.output.undone())]).map(Linear::text).collect();
        format!("{} {maps:?} {} {is_strict}", new.core, rising * new.output.factor.signum() + 0.0)
    };
    (left.core == right.core).then(|| step(&left, &right, rising).min(step(&right, &left, -rising)))
}

/// One side of a comparison, without the factors and offsets on its names and on its value.
struct Side {
    core: String,
    inputs: Vec<Linear>,
    output: Linear,
}

impl Side {
    fn of(expr: &Expr) -> Self {
        let ((core, output), inputs) = (Linear::peeled(expr), RefCell::new(Vec::new()));
        let core = core.rewritten(&|part| {
            let (inner, map) = mapped_list(part).unwrap_or_else(|| Linear::peeled(part));
            matches!(inner.kind, Kind::Name(..) | Kind::Field(..) | Kind::Index(..))
                .then_some(inner)
                .filter(|inner| !has_call(inner))
                .inspect(|_| inputs.borrow_mut().push(map))
                .cloned()
        });
        Self { core: core.to_string(), inputs: inputs.into_inner(), output }
    }
}

/// For `[2 * x for x in xs]`: the list, and what is done to each item.
fn mapped_list(expr: &Expr) -> Option<(&Expr, Linear)> {
    let Kind::Comprehension(it) = &expr.kind else { return None };
    let [Clause::For(Pattern::Name(item), list)] = &it.clauses[..] else { return None };
    let (inner, map) = Linear::peeled(&it.element);
    matches!(&inner.kind, Kind::Name(name, _) if name == item && it.collection == Collection::List)
        .then_some((list, map))
}

fn has_call(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found |= matches!(part.kind, Kind::Call(_)));
    found
}

/// `factor * x + offset`.
#[derive(Clone, Copy)]
struct Linear {
    factor: f64,
    offset: f64,
}

impl Linear {
    /// The expression inside any arithmetic with plain numbers, and what that does to it.
    fn peeled(expr: &Expr) -> (&Expr, Self) {
        let number = |it: &Expr| {
            if let Kind::Literal(value) = &it.kind { value.as_f64().filter(|x| *x != 0.0) } else { None }
        };
        let (inner, factor, offset) = match &expr.kind {
            Kind::Unary(UnaryOp::Minus, inner) => (&**inner, -1.0, 0.0),
            Kind::Binary(op, sides) => match (op, number(&sides[0]), number(&sides[1])) {
                (BinaryOp::Add, _, Some(x)) => (&sides[0], 1.0, x),
                (BinaryOp::Sub, _, Some(x)) => (&sides[0], 1.0, -x),
                (BinaryOp::Mul, _, Some(x)) => (&sides[0], x, 0.0),
                (BinaryOp::Div, _, Some(x)) => (&sides[0], 1.0 / x, 0.0),
                (BinaryOp::Add, Some(x), _) => (&sides[1], 1.0, x),
                (BinaryOp::Sub, Some(x), _) => (&sides[1], -1.0, x),
                (BinaryOp::Mul, Some(x), _) => (&sides[1], x, 0.0),
                _ => return (expr, Self::IDENTITY),
            },
            _ => return (expr, Self::IDENTITY),
        };
        let (core, first) = Self::peeled(inner);
        (core, first.then(Self { factor, offset }))
    }

    const IDENTITY: Self = Self { factor: 1.0, offset: 0.0 };

    fn then(self, next: Self) -> Self {
        Self { factor: next.factor * self.factor, offset: next.factor * self.offset + next.offset }
    }

    fn undone(self) -> Self {
        Self { factor: 1.0 / self.factor, offset: -self.offset / self.factor }
    }

    /// With too few digits for rounding to show.
    fn text(self) -> String {
        format!("{:.9e} {:.9e}", self.factor, self.offset + 0.0)
    }
}
