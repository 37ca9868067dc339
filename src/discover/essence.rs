//! When two relations say the same: whatever their spacing, their `==` or `~=`, or the order of their sides; or as
//! mirrors, which take one step in opposite directions, as `f(2 * x) == 4 * f(x)` and `f(x / 2) == f(x) / 4` do.

use std::cell::RefCell;

use crate::lang::ast::{BinaryOp, Clause, Collection, CompareOp, Pattern, UnaryOp};
use crate::lang::{Expr, Kind};

/// The comparison with `<`, `<=` or `==` in place of `>`, `>=` or `~=`.
fn normalised(holds: &Expr) -> Option<(&Expr, CompareOp, &Expr)> {
    Some(match holds.as_comparison()? {
        (left, CompareOp::Gt, right) => (right, CompareOp::Lt, left),
        (left, CompareOp::Ge, right) => (right, CompareOp::Le, left),
        (left, CompareOp::Close, right) => (left, CompareOp::Eq, right),
        comparison => comparison,
    })
}

pub fn are_same(a: &Expr, b: &Expr) -> bool {
    match (normalised(a), normalised(b)) {
        (Some((left, op, right)), Some(other)) => {
            (left, op, right) == other || (op == CompareOp::Eq && (right, op, left) == other)
        }
        _ => a == b,
    }
}

pub fn are_same_or_mirrors(a: &Expr, b: &Expr) -> bool {
    are_same(a, b) || Step::of(a).zip(Step::of(b)).is_some_and(|(a, b)| a.is_like(&b))
}

/// A comparison whose sides differ by factors and offsets alone.
struct Step {
    core: Expr,
    op: CompareOp,
    /// Whether the left side falls as its core rises, and the same for the right.
    is_negated: [bool; 2],
    /// From the right side to the left: for each input, and then for the output.
    maps: Vec<Linear>,
}

impl Step {
    fn of(holds: &Expr) -> Option<Self> {
        let (left, op, right) =
            normalised(holds).filter(|(_, op, _)| op.is_ordering() || *op == CompareOp::Eq)?;
        let (left, right) = (Side::of(left), Side::of(right));
        let inputs = left.inputs.iter().zip(&right.inputs).map(|(new, old)| old.undone().then(*new));
        let maps = inputs.chain([right.output.then(left.output.undone())]).collect();
        let is_negated = [&left, &right].map(|side| side.output.factor < 0.0);
        (left.core == right.core).then_some(Self { core: left.core, op, is_negated, maps })
    }

    fn is_like(&self, other: &Self) -> bool {
        let maps = || self.maps.iter().zip(&other.maps);
        let is_equality = self.op == CompareOp::Eq;
        let forwards =
            (is_equality || self.is_negated[0] == other.is_negated[0]) && maps().all(|(a, b)| a.is_near(*b));
        let backwards = (is_equality || self.is_negated[0] != other.is_negated[1])
            && maps().all(|(a, b)| a.is_near(b.undone()));
        (&self.core, self.op) == (&other.core, other.op) && (forwards || backwards)
    }
}

/// One side of a comparison, without the factors and offsets on its names and on its value.
struct Side {
    core: Expr,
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
                .filter(|inner| !inner.has_part(&|part| part.as_call().is_some()))
                .inspect(|_| inputs.borrow_mut().push(map))
                .cloned()
        });
        Self { core, inputs: inputs.into_inner(), output }
    }
}

/// For `[2 * x for x in xs]`: the list, and what is done to each item.
fn mapped_list(expr: &Expr) -> Option<(&Expr, Linear)> {
    let Kind::Comprehension(loops) = &expr.kind else { return None };
    let [Clause::For(Pattern::Name(item), list)] = &loops.clauses[..] else { return None };
    let (inner, map) = Linear::peeled(&loops.element);
    (inner.as_name() == Some(item) && loops.collection == Collection::List).then_some((list, map))
}

/// `factor * x + offset`.
#[derive(Clone, Copy)]
struct Linear {
    factor: f64,
    offset: f64,
}

impl Linear {
    const IDENTITY: Self = Self { factor: 1.0, offset: 0.0 };

    /// The expression inside any arithmetic with plain numbers, and what that does to it.
    fn peeled(expr: &Expr) -> (&Expr, Self) {
        let number = |side: &Expr| {
            if let Kind::Literal(value) = &side.kind { value.as_f64().filter(|x| *x != 0.0) } else { None }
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

    fn then(self, next: Self) -> Self {
        Self { factor: next.factor * self.factor, offset: next.factor * self.offset + next.offset }
    }

    fn undone(self) -> Self {
        Self { factor: 1.0 / self.factor, offset: -self.offset / self.factor }
    }

    /// Apart from rounding.
    fn is_near(self, other: Self) -> bool {
        [(self.factor, other.factor), (self.offset, other.offset)]
            .iter()
            .all(|(a, b)| (a - b).abs() <= 1e-9 * a.abs())
    }
}

#[cfg(test)]
mod tests {
    use super::are_same_or_mirrors;
    use crate::lang::parse;

    #[test]
    fn a_mirror_is_the_same_claim_and_nothing_else_is() {
        let kinds = [
            ["f(m, x + 1) >= f(m, x)", "f(m, x - 1) <= f(m, x)"],
            ["f(m, x + 1) <= f(m, x)", "f(m, x) <= f(m, x - 1)"],
            ["f(m, x + 1) < f(m, x)", "-f(m, x + 1) > -f(m, x)"],
            ["f(m + 1, x) >= f(m, x)", "f(m, x) >= f(m - 1, x)"],
            ["f(2 * x).area == 4 * f(x).area", "f(x / 2).area ~= 0.25 * f(x).area"],
            ["f(2 * x).area == 2 * f(x).area", "f(x / 2).area == f(x).area / 2"],
            ["f([v + 1 for v in xs]) == f(xs) + 1", "f([v - 1 for v in xs]) == f(xs) - 1"],
            ["f(-x) == -f(x)", "f(x) == -f(-x)"],
            ["f(-x) == f(x)", "f(x) ~= f(-x)"],
            ["g(f(x)) == x", "x ~= g( f(x) )"],
        ];
        let all = || {
            kinds.iter().enumerate().flat_map(|(kind, texts)| texts.map(|text| (kind, parse(text).unwrap())))
        };
        for (kind, a) in all() {
            all()
                .for_each(|(other, b)| assert_eq!(are_same_or_mirrors(&a, &b), kind == other, "{a} and {b}"));
        }
    }
}
