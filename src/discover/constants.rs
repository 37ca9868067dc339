//! Fits constants, and writes them as a person would: `4`, `1 / 2`, `2 * pi`.

use std::f64::consts::{E, LN_2, LOG10_2, PI, SQRT_2};

use indexmap::IndexMap;

use crate::domain::round_to;
use crate::lang::ast::{BinaryOp, UnaryOp};
use crate::lang::{Expr, Kind, Value};
use crate::sorting::Sorting;
use crate::spec::Function;

/// Wide enough for a function that computes in float32.
const AGREEMENT: f64 = 2e-6;
/// A longer constant describes the sample more than the code.
const WIDEST: usize = 40;

/// How many characters it takes to read.
pub fn width(expr: &Expr) -> usize {
    expr.to_string().len()
}

pub fn number_in(constant: &Expr) -> Option<f64> {
    constant.constant()?.as_f64()
}

/// The simple expression that `x` is, to six digits.
pub fn snap(x: f64) -> Option<Expr> {
    let is_near = |y: f64| (x - y).abs() <= AGREEMENT * x.abs().min(1e3) + 1e-15 * x.abs();
    if x.abs() < 1e-11 {
        return Some(Expr::number(0.0));
    }
    let short: f64 = format!("{x:.3e}").parse().ok()?;
    let multiple = |(unit, formula): (f64, &'static str), divisors: &[u32], largest: f64| {
        let divisor = divisors.iter().map(|&divisor| f64::from(divisor)).find(|divisor| {
            let count = (x / unit * divisor).round();
            count.abs() <= largest && is_near(count * unit / divisor)
        })?;
        let count = Expr::number((x / unit * divisor).round());
        Some(tidied(&Expr::template(formula, &[("count", &count), ("divisor", &Expr::number(divisor))])))
    };
    let plain = (1.0, "count / divisor");
    (multiple(plain, &[1], 1e15))
        .or_else(|| multiple(plain, &[2, 3, 4, 8, 16], 1.0))
        .or_else(|| is_near(short).then(|| Expr::number(short)))
        .or_else(|| multiple(plain, &[3, 6, 7, 9, 12, 60], 24.0))
        .or_else(|| multiple((PI, "count * pi / divisor"), &[1, 2, 3, 4, 6, 180], 8.0))
        .or_else(|| multiple((SQRT_2, "count * sqrt(2) / divisor"), &[1, 2], 2.0))
        .or_else(|| multiple((LN_2, "count * log(2)"), &[1], 2.0))
        .or_else(|| {
            let named = [(E, "e"), (1.0 / E, "1 / e"), (180.0 / PI, "180 / pi"), (LOG10_2, "log10(2)")];
            named
                .into_iter()
                .find(|(value, _)| is_near(*value))
                .map(|(_, formula)| Expr::template(formula, &[]))
        })
}

/// The `most` commonest of `values` that at least `least` share.
pub fn commonest(values: Vec<Value>, least: usize, most: usize) -> Vec<Expr> {
    let (numbers, others): (Vec<Value>, Vec<Value>) = values.into_iter().partition(Value::is_number);
    let mut tally = IndexMap::<Value, usize>::new();
    others.into_iter().for_each(|value| *tally.entry(value).or_default() += 1);
    tally.retain(|_, count| *count >= least);
    let mut counts: IndexMap<Expr, usize> =
        tally.into_iter().map(|(value, count)| (Expr::value(value), count)).collect();
    let mut numbers: Vec<f64> = numbers.iter().filter_map(Value::as_f64).filter(|x| x.is_finite()).collect();
    numbers.order_by(f64::total_cmp);
    let mut rest = &numbers[..];
    while let [first, ..] = rest {
        let (run, later) =
            rest.split_at(rest.partition_point(|x| x - first <= AGREEMENT * first.abs() + 1e-11));
        let middle = run[run.len() / 2];
        if run.len() >= least {
            // A constant that is not simple is believed only if most of the values agree on it.
            let exact = || format!("{middle:.11e}").parse().ok().filter(|_| 2 * run.len() > numbers.len());
            counts.extend(
                snap(middle).or_else(|| exact().map(Expr::number)).map(|constant| (constant, run.len())),
            );
        }
        rest = later;
    }
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts.into_keys().filter(|constant| width(constant) < WIDEST).take(most).collect()
}

/// The step to which outputs were rounded, such as 0.01, if they span many steps.
pub fn rounding_step(outputs: &[f64]) -> Option<f64> {
    let places = (0..=4).find(|&places| {
        outputs.iter().all(|&x| (round_to(x, places) - x).abs() <= 1e-12 * x.abs().max(1.0))
    })?;
    let step = round_to(0.1f64.powi(places as i32), places);
    (outputs.iter().filter(|x| x.abs() >= 40.0 * step).count() * 4 >= outputs.len()).then_some(step)
}

/// Without the clutter that a fitted constant leaves: `1 * a`, `1 / 2 * a`, `a + -3`.
pub fn tidied(expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    expr.children_mut().into_iter().for_each(|child| *child = tidied(child));
    let Kind::Binary(op, sides) = &expr.kind else { return expr };
    let [left, right] = &**sides;
    match (op, whole_number(left), whole_number(right), &left.kind) {
        (BinaryOp::Mul, Some(1), ..) => right.clone(),
        (BinaryOp::Mul, Some(-1), ..) | (BinaryOp::Sub, Some(0), ..) => right.unary(UnaryOp::Minus),
        (BinaryOp::Pow | BinaryOp::Div, _, Some(1), _) | (BinaryOp::Add, _, Some(0), _) => left.clone(),
        (BinaryOp::Mul, .., Kind::Binary(BinaryOp::Div, parts)) if whole_number(&parts[0]) == Some(1) => {
            right.binary(BinaryOp::Div, &parts[1])
        }
        (BinaryOp::Add, ..) if let Some(size) = without_minus(right) => {
            tidied(&left.binary(BinaryOp::Sub, &size))
        }
        _ => expr,
    }
}

fn whole_number(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        Kind::Literal(Value::Int(number)) => Some(*number),
        Kind::Unary(UnaryOp::Minus, size) => whole_number(size)?.checked_neg(),
        _ => None,
    }
}

/// The opposite of a product that begins with a minus.
pub fn without_minus(expr: &Expr) -> Option<Expr> {
    match &expr.kind {
        Kind::Unary(UnaryOp::Minus, size) => Some(Expr::clone(size)),
        Kind::Binary(op @ (BinaryOp::Mul | BinaryOp::Div), sides) => {
            Some(without_minus(&sides[0])?.binary(*op, &sides[1]))
        }
        _ => None,
    }
}

/// With a number in place of each constant, such as `log(2)`, that would call one of `functions` and not the built-in.
pub fn unhidden(expr: &Expr, functions: &[Function]) -> Expr {
    expr.rewritten(&|part| {
        let call = part
            .as_call()
            .filter(|call| matches!(&call.args[..], [only] if whole_number(only) == Some(2)))?;
        functions.iter().find(|function| function.name == call.name)?;
        part.constant().map(Expr::value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_written_as_a_person_would() {
        let quarter = -PI / 4.0;
        for (x, written) in [
            (4.0, "4"),
            (-0.5, "-1 / 2"),
            (0.015, "0.015"),
            (5.0 / 9.0, "5 / 9"),
            (2.0 * PI, "2 * pi"),
            (quarter, "-pi / 4"),
        ] {
            assert_eq!(snap(x * (1.0 + 1e-9)).map(|constant| constant.to_string()).as_deref(), Some(written));
        }
        assert_eq!(snap(0.123_456_7), None);
    }

    #[test]
    fn a_fitted_constant_leaves_no_clutter() {
        for (fitted, tidy) in [
            ("1 * a + -3", "a - 3"),
            ("1 / 2 * a", "a / 2"),
            ("a + -1 * b ** 1", "a - b"),
            ("a + -2 * f(x - 1)", "a - 2 * f(x - 1)"),
        ] {
            assert_eq!(tidied(&Expr::template(fitted, &[])).to_string(), tidy);
        }
    }
}
