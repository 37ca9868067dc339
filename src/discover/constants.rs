//! Fits constants, and writes them as a person would: `4`, `1 / 2`, `2 * pi`.

use std::f64::consts::{E, LN_2, PI, SQRT_2};

use crate::domain::round_to;
use crate::lang::ast::{BinaryOp, UnaryOp};
use crate::lang::{Expr, Kind, Value, parse};

/// Wide enough for a function that computes in float32.
const AGREEMENT: f64 = 2e-6;

/// The simple expression that `x` is, to six digits.
pub fn snap(x: f64) -> Option<String> {
    let is_near = |y: f64| (x - y).abs() <= AGREEMENT * x.abs().min(1e3) + 1e-15 * x.abs();
    if x.abs() < 1e-11 {
        return Some("0".into());
    }
    let short: f64 = format!("{x:.3e}").parse().ok()?;
    let multiple = |unit: f64, name: &str, divisors: &[u32], largest: f64| {
        divisors.iter().map(|&it| f64::from(it)).find_map(|divisor| {
            let count = (x / unit * divisor).round();
            let numerator = match (count.abs(), name) {
                (_, "") => Value::Float(count).to_string(),
                (1.0, _) => format!("{}{name}", if count < 0.0 { "-" } else { "" }),
                _ => format!("{count} * {name}"),
            };
            let text = if divisor == 1.0 { numerator } else { format!("{numerator} / {divisor}") };
            (count.abs() <= largest && is_near(count * unit / divisor)).then_some(text)
        })
    };
    (multiple(1.0, "", &[1], 1e15))
        .or_else(|| multiple(1.0, "", &[2, 3, 4, 8, 16], 1.0))
        .or_else(|| is_near(short).then(|| Value::Float(short).to_string()))
        .or_else(|| multiple(1.0, "", &[3, 6, 7, 9, 12, 60], 24.0))
        .or_else(|| multiple(PI, "pi", &[1, 2, 3, 4, 6, 180], 8.0))
        .or_else(|| multiple(SQRT_2, "sqrt(2)", &[1, 2], 2.0))
        .or_else(|| multiple(LN_2, "log(2)", &[1], 2.0))
        .or_else(|| {
            let named = [(E, "e"), (1.0 / E, "1 / e"), (180.0 / PI, "180 / pi"), (2f64.log10(), "log10(2)")];
            named.into_iter().find(|(value, _)| is_near(*value)).map(|(_, name)| name.into())
        })
}

/// The two commonest of `values` that at least `least` share, each as an expression.
pub fn commonest(values: Vec<Value>, least: usize, most: usize) -> Vec<String> {
    let mut counts = indexmap::IndexMap::<String, usize>::new();
    let (numbers, others): (Vec<Value>, Vec<Value>) = values.into_iter().partition(Value::is_number);
    others.iter().for_each(|value| *counts.entry(format!("{value:#}")).or_default() += 1);
    let mut numbers: Vec<f64> = numbers.iter().filter_map(Value::as_f64).filter(|x| x.is_finite()).collect();
    numbers.sort_by(f64::total_cmp);
    let mut rest = &numbers[..];
    while let [first, ..] = rest {
        let (run, later) =
            rest.split_at(rest.partition_point(|x| x - first <= AGREEMENT * first.abs() + 1e-11));
        let middle = run[run.len() / 2];
        if run.len() >= least {
            // A constant that is not simple is believed only if most of the values agree on it.
            let exact = || format!("{middle:.11e}").parse().ok().filter(|_| 2 * run.len() > numbers.len());
            counts.extend(
                snap(middle)
                    .or_else(|| exact().map(|x| Value::Float(x).to_string()))
                    .map(|it| (it, run.len())),
            );
        }
        rest = later;
    }
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts
        .into_iter()
        .filter(|(text, count)| *count >= least && text.len() < 40)
        .map(|(text, _)| text)
        .take(most)
        .collect()
}

/// The step to which outputs were rounded, such as 0.01, if they span many steps.
pub fn rounding_step(outputs: &[f64]) -> Option<f64> {
    let places = (0..=4).find(|&places| {
        outputs.iter().all(|&x| (round_to(x, places) - x).abs() <= 1e-12 * x.abs().max(1.0))
    })?;
    let step = round_to(0.1f64.powi(places as i32), places);
    (outputs.iter().filter(|x| x.abs() >= 40.0 * step).count() * 4 >= outputs.len()).then_some(step)
}

/// The relation without the clutter that a fitted constant leaves: `1 * a`, `1 / 2 * a`, `a + -3`.
pub fn tidy(text: &str) -> String {
    parse(text).map_or_else(|_| text.into(), |expr| tidied(&expr).to_string())
}

fn tidied(expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    expr.children_mut().into_iter().for_each(|child| *child = tidied(child));
    let Kind::Binary(op, sides) = &expr.kind else { return expr };
    let [left, right] = &**sides;
    let with = |kind| Expr { kind, span: expr.span };
    let binary = |op, a: &Expr, b: &Expr| with(Kind::Binary(op, Box::new([a.clone(), b.clone()])));
    match (op, left.to_string().as_str(), right.to_string().as_str(), &left.kind) {
        (BinaryOp::Mul, "1", ..) => right.clone(),
        (BinaryOp::Mul, "-1", ..) | (BinaryOp::Sub, "0", ..) => {
            with(Kind::Unary(UnaryOp::Minus, Box::new(right.clone())))
        }
        (BinaryOp::Pow, _, "1", _) | (BinaryOp::Add, _, "0", _) => left.clone(),
        (BinaryOp::Mul, .., Kind::Binary(BinaryOp::Div, parts)) if parts[0].to_string() == "1" => {
            binary(BinaryOp::Div, right, &parts[1])
        }
        (BinaryOp::Add, _, text, _) => match text.strip_prefix('-').map(parse) {
            Some(Ok(size)) if right.to_string().matches(['+', '-']).count() == 1 => {
                binary(BinaryOp::Sub, left, &size)
            }
            _ => expr,
        },
        _ => expr,
    }
}

/// `text`, with each constant that calls a built-in written as a number if one of `functions` has that name.
pub fn unhidden(text: &str, functions: &[crate::spec::Function]) -> String {
    let hidden = [("sqrt", SQRT_2), ("log", LN_2), ("log10", std::f64::consts::LOG10_2)]
        .into_iter()
        .filter(|(name, _)| functions.iter().any(|it| it.name == *name));
    hidden.fold(text.into(), |text: String, (name, value)| {
        let number = |part: &Expr| {
            (part.to_string() == format!("{name}(2)"))
                .then(|| Expr { kind: Kind::Literal(Value::Float(value)), span: part.span })
        };
        parse(&text).map_or(text, |expr| expr.rewritten(&number).to_string())
    })
}
