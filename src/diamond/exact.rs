//! True values, by rising precision. Each number carries the size of its error, so that a zero from
//! cancellation is never mistaken for an answer.

use std::time::{Duration, Instant};

use dashu_base::{Abs, Approximation, Sign};
use dashu_float::round::mode::HalfEven;
use dashu_float::{ConstCache, Context, DBig, FBig, FpResult};

use super::split::{Node, Part};

type Real = FBig<HalfEven, 2>;

const PRECISIONS: [usize; 5] = [128, 384, 1280, 2560, 8192];
const MOST_TIME: Duration = Duration::from_secs(2);
/// Correct bits that settle a value.
const SURE_BITS: f64 = 66.0;
/// Past this power of two, either way, a float is infinite or zero.
const OUT_OF_RANGE: f64 = 1100.0;
/// A larger argument of an exponential is cut to this power of two: the result is far out of range either way.
const LARGEST_POWER: f64 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth {
    /// The true value rounded to a float, and whether it was in fact too large or too small for one.
    Known(f64, Range),
    Undefined,
    Unsettled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    Within,
    Overflow,
    Underflow,
}

impl Truth {
    pub fn value(self) -> Option<f64> {
        if let Self::Known(x, _) = self { Some(x) } else { None }
    }
}

#[derive(Clone)]
struct Ball {
    value: Real,
    /// The power of two that bounds its error.
    error: f64,
}

/// The power of two just above the number's size.
fn size(x: &Real) -> f64 {
    let repr = x.repr();
    if repr.significand().is_zero() {
        f64::NEG_INFINITY
    } else {
        repr.exponent() as f64 + repr.digits() as f64
    }
}

fn power_of_two(power: f64) -> Real {
    Real::from_parts(1.into(), power.ceil().clamp(-1e17, 1e17) as isize)
}

impl Ball {
    fn exactly(x: f64) -> Result<Self, Truth> {
        let value = Real::try_from(x).ok().filter(|_| x.is_finite()).ok_or(Truth::Undefined)?;
        Ok(Self::exact(value))
    }

    fn exact(value: Real) -> Self {
        Self { value, error: f64::NEG_INFINITY }
    }

    fn truth(&self) -> Truth {
        let size = size(&self.value);
        let is_nonzero = self.error < size - 1.0;
        let x = match size {
            _ if size > OUT_OF_RANGE && is_nonzero => f64::INFINITY,
            _ if size.max(self.error) < -OUT_OF_RANGE => 0.0,
            // The library's own conversion loses the smallest subnormal.
            _ if self.error < size - SURE_BITS && size < -1021.0 => {
                (self.value.clone().abs() << 1074).to_f64().value().round_ties_even() * f64::from_bits(1)
            }
            _ if self.error < size - SURE_BITS => self.value.to_f64().value(),
            _ => return Truth::Unsettled,
        };
        let range = match x.abs() {
            f64::INFINITY => Range::Overflow,
            tiny if tiny < f64::MIN_POSITIVE && is_nonzero => Range::Underflow,
            _ => Range::Within,
        };
        Truth::Known(
            if self.value.sign() == Sign::Negative && is_nonzero { -x.abs() } else { x.abs() },
            range,
        )
    }
}

#[derive(Default)]
pub struct Calculator {
    constants: ConstCache,
}

pub fn has_reference(name: &str) -> bool {
    super::operations::find(name).is_some() && !["erf", "erfc", "gamma", "lgamma"].contains(&name)
}

impl Calculator {
    /// The truth at each node. `given` is the value of a variable, or of a call that has no reference.
    pub fn truths(&mut self, nodes: &[Node], given: impl Fn(usize) -> f64) -> Vec<Truth> {
        let (start, mut truths) = (Instant::now(), vec![Truth::Unsettled; nodes.len()]);
        for bits in PRECISIONS {
            let mut balls: Vec<Result<Ball, Truth>> = Vec::new();
            for (at, node) in nodes.iter().enumerate() {
                let args: Result<Vec<Ball>, Truth> =
                    node.children.iter().map(|&child| balls[child].clone()).collect();
                let ball = match &node.part {
                    _ if start.elapsed() > MOST_TIME => Err(Truth::Unsettled),
                    Part::Literal(text) => literal(text, bits),
                    Part::Pi => Ok(rounded(Context::new(bits).pi(Some(&mut self.constants)), bits)),
                    Part::E => Ball::exactly(1.0).and_then(|one| self.call("exp", &[one], bits)),
                    Part::Call(name) if has_reference(name) => {
                        args.and_then(|args| self.call(name, &args, bits))
                    }
                    _ => Ball::exactly(given(at)),
                };
                if truths[at] == Truth::Unsettled {
                    truths[at] = ball.as_ref().map_or_else(|truth| *truth, Ball::truth);
                }
                balls.push(ball);
            }
            if !truths.contains(&Truth::Unsettled) {
                break;
            }
        }
        truths
    }

    /// The true value of one operation at floats.
    pub fn at(&mut self, name: &str, args: &[f64]) -> Truth {
        let mut attempts = PRECISIONS[..3].iter().map(|&bits| {
            let args: Result<Vec<Ball>, Truth> = args.iter().map(|&x| Ball::exactly(x)).collect();
            args.and_then(|args| self.call(name, &args, bits)).map_or_else(|truth| truth, |ball| ball.truth())
        });
        attempts.find(|truth| *truth != Truth::Unsettled).unwrap_or(Truth::Unsettled)
    }

    /// The result's error is its own rounding, and how far each argument's error can move it.
    fn call(&mut self, name: &str, args: &[Ball], bits: usize) -> Result<Ball, Truth> {
        let values: Vec<Real> = args.iter().map(|arg| arg.value.clone()).collect();
        let context = Context::<HalfEven>::new(bits);
        let uncertain = || (0..args.len()).filter(|&at| args[at].error > f64::NEG_INFINITY);
        let moved = |at: usize, sign: Sign| {
            let step = power_of_two(args[at].error.max(size(&values[at]) - bits as f64 + 1.0)) * sign;
            let mut moved = values.clone();
            moved[at] = context.add(values[at].repr(), step.repr()).map_or(step, |sum| sum.value());
            moved
        };
        let mut result = self.apply(name, &values, bits).map_err(|truth| {
            // An argument may be outside the domain by its error alone.
            let mut near =
                uncertain().flat_map(|at| [Sign::Positive, Sign::Negative].map(|sign| (at, moved(at, sign))));
            let is_avoidable = near.any(|(at, near)| {
                args[at].error > -2.0 * OUT_OF_RANGE && self.apply(name, &near, bits).is_ok()
            });
            if is_avoidable { Truth::Unsettled } else { truth }
        })?;
        for at in uncertain() {
            let spread = match name {
                "add" | "sub" | "neg" | "abs" | "fmin" | "fmax" => args[at].error,
                "mul" => args[at].error + size(&values[1 - at]).max(args[1 - at].error),
                _ => {
                    let sides: &[Sign] =
                        if matches!(name, "floor" | "ceil" | "trunc" | "fmod" | "copysign" | "atan2") {
                            &[Sign::Positive, Sign::Negative]
                        } else {
                            &[Sign::Positive]
                        };
                    let near = sides.iter().map(|&sign| {
                        self.apply(name, &moved(at, sign), bits)
                            .or_else(|_| self.apply(name, &moved(at, -sign), bits))
                    });
                    let gaps = near.map(|near| {
                        near.ok()
                            .and_then(|near| context.sub(near.value.repr(), result.value.repr()).ok())
                            .map_or(f64::INFINITY, |gap| size(&gap.value()))
                    });
                    // The negative base of a whole power is defined only at that power, which is then taken as exact.
                    let gap = gaps.fold(f64::NEG_INFINITY, f64::max);
                    if gap == f64::INFINITY && name == "pow" && at == 1 { continue } else { gap }
                }
            };
            result.error = result.error.max(spread) + 1.0;
        }
        Ok(result)
    }

    fn apply(&mut self, name: &str, args: &[Real], bits: usize) -> Result<Ball, Truth> {
        let (context, cache) = (Context::<HalfEven>::new(bits), Some(&mut self.constants));
        let (x, y) = (args[0].repr(), args[args.len().min(2) - 1].repr());
        let exact = |value: Real| -> FpResult<Real> { Ok(Approximation::Exact(value)) };
        let (is_huge, is_negative) = (size(&args[0]) > LARGEST_POWER, args[0].sign() == Sign::Negative);
        let result = match name {
            "exp" | "expm1" | "sinh" | "cosh" | "tanh" if is_huge => {
                let cut = self.apply(name, &[power_of_two(LARGEST_POWER - 1.0) * args[0].sign()], bits)?;
                let is_out_of_range = size(&cut.value).abs() > OUT_OF_RANGE;
                return Ok(Ball {
                    error: if is_out_of_range { size(&cut.value) - 2.0 } else { cut.error },
                    ..cut
                });
            }
            "sin" | "cos" | "tan" | "fmod" if size(&args[0]) > 20_000.0 => return Err(Truth::Unsettled),
            "tanh" | "expm1" if size(&args[0]) > 14.0 && (is_negative || name == "tanh") => {
                return Ok(Ball { value: Real::ONE * args[0].sign(), error: -16_000.0 });
            }
            "pow"
                if size(&args[1]) + (size(&args[0]).abs() + 1.0).log2() > LARGEST_POWER
                    && !x.significand().is_zero() =>
            {
                let is_whole = size(&args[1]) < 1e5 && args[1] == args[1].trunc();
                let log =
                    self.apply("log", &[args[0].clone().abs()], bits + 64).map_err(|_| Truth::Undefined)?;
                let power = self.call("mul", &[log, Ball::exact(args[1].clone())], bits + 64)?;
                let ball = self.call("exp", &[power], bits).and_then(|ball| {
                    if is_negative && !is_whole { Err(Truth::Undefined) } else { Ok(ball) }
                })?;
                return Ok(Ball {
                    value: if is_negative && y.exponent() == 0 { -ball.value } else { ball.value },
                    ..ball
                });
            }
            "pow" if y.exponent() >= 0 && size(&args[1]) < 60.0 => context.powi(x, args[1].to_int().value()),
            "pow" => context.powf(x, y, cache),
            "exp2" => return self.apply("pow", &[Real::from(2u8), args[0].clone()], bits),
            "log2" | "log10" => {
                let base = Real::from(if name == "log2" { 2u8 } else { 10 });
                let logs = [self.apply("log", args, bits + 8)?, self.apply("log", &[base], bits + 8)?];
                return self.call("div", &logs, bits);
            }
            "fma" => {
                let product = self.apply("mul", args, 2 * bits + 16)?;
                return self.call("add", &[product, Ball::exact(args[2].clone())], bits);
            }
            "fmod" => {
                let whole = Context::<HalfEven>::new(bits + 2200)
                    .div(x, y)
                    .ok()
                    .filter(|_| size(&args[0]) - size(&args[1]) < 2100.0);
                let taken = self.apply(
                    "mul",
                    &[whole.ok_or(Truth::Unsettled)?.value().trunc(), args[1].clone()],
                    bits + 4400,
                )?;
                context.sub(x, taken.value.repr())
            }
            "add" => context.add(x, y),
            "sub" => context.sub(x, y),
            "mul" => context.mul(x, y),
            "div" => context.div(x, y),
            "neg" => exact(-args[0].clone()),
            "abs" => exact(args[0].clone().abs()),
            "copysign" => exact(args[0].clone().abs() * args[1].sign()),
            "fmin" => exact(args[0].clone().min(args[1].clone())),
            "fmax" => exact(args[0].clone().max(args[1].clone())),
            "floor" => exact(args[0].floor()),
            "ceil" => exact(args[0].ceil()),
            "trunc" => exact(args[0].trunc()),
            "sqrt" => context.sqrt(x),
            "cbrt" => context.cbrt(x),
            "hypot" => context.hypot(x, y),
            "atan2" => context.atan2(x, y, cache),
            "exp" => context.exp(x, cache),
            "expm1" => context.exp_m1(x, cache),
            "log" => context.ln(x, cache),
            "log1p" => context.ln_1p(x, cache),
            "sin" => context.sin(x, cache),
            "cos" => context.cos(x, cache),
            "tan" => context.tan(x, cache),
            "asin" => context.asin(x, cache),
            "acos" => context.acos(x, cache),
            "atan" => context.atan(x, cache),
            "sinh" => context.sinh(x, cache),
            "cosh" => context.cosh(x, cache),
            "tanh" => context.tanh(x, cache),
            "asinh" => context.asinh(x, cache),
            "acosh" => context.acosh(x, cache),
            "atanh" => context.atanh(x, cache),
            _ => return Err(Truth::Unsettled),
        };
        result
            .ok()
            .map(|value| rounded(value, bits))
            .filter(|ball| !ball.value.repr().is_infinite())
            .ok_or(Truth::Undefined)
    }
}

fn rounded<E>(result: Approximation<Real, E>, bits: usize) -> Ball {
    match result {
        Approximation::Exact(value) => Ball::exact(value),
        Approximation::Inexact(value, _) => Ball { error: size(&value) - bits as f64, value },
    }
}

fn literal(text: &str, bits: usize) -> Result<Ball, Truth> {
    let plain = crate::lang::decimal::parse(text).map(|number| number.to_scientific_notation());
    let decimal: DBig = plain.and_then(|digits| digits.parse().ok()).ok_or(Truth::Unsettled)?;
    Ok(rounded(decimal.with_rounding::<HalfEven>().with_base_and_precision::<2>(bits), bits))
}
