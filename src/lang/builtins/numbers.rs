//! Built-ins on numbers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Num, Signed, Zero};

use super::{Arguments, Builtin, MANY, OnObject, general, numeric, real};
use crate::lang::arith::{binary, to_float, to_integer};
use crate::lang::ast::{BinaryOp, CompareOp, Stance};
use crate::lang::compare::{Tolerance, compare};
use crate::lang::decimal::{self, RoundingMode};
use crate::lang::fraction::{self, Fraction};
use crate::lang::limits::check_bits;
use crate::lang::time::Duration;
use crate::lang::{Fallible, Fault, Value, format, unicode};

pub const TABLE: &[Builtin] = &[
    real("sqrt", f64::sqrt),
    real("cbrt", f64::cbrt),
    real("exp", f64::exp),
    real("exp2", f64::exp2),
    real("expm1", f64::exp_m1),
    real("log2", f64::log2),
    real("log10", f64::log10),
    real("log1p", f64::ln_1p),
    real("sin", f64::sin),
    real("cos", f64::cos),
    real("tan", f64::tan),
    real("asin", f64::asin),
    real("acos", f64::acos),
    real("atan", f64::atan),
    real("sinh", f64::sinh),
    real("cosh", f64::cosh),
    real("tanh", f64::tanh),
    real("asinh", libm::asinh),
    real("acosh", libm::acosh),
    real("atanh", libm::atanh),
    real("erf", libm::erf),
    real("erfc", libm::erfc),
    real("gamma", libm::tgamma),
    real("lgamma", libm::lgamma),
    real("degrees", f64::to_degrees),
    real("radians", f64::to_radians),
    real("fabs", f64::abs),
    numeric("log", 1, 2, |a| checked("log", a.positional, |x| x[0].ln() / x.get(1).map_or(1.0, |b| b.ln()))),
    numeric("atan2", 2, 2, |a| checked("atan2", a.positional, |x| x[0].atan2(x[1]))),
    numeric("hypot", 1, MANY, |a| checked("hypot", a.positional, |x| x.iter().fold(0.0, |h, y| y.hypot(h)))),
    numeric("copysign", 2, 2, |a| checked("copysign", a.positional, |x| x[0].copysign(x[1]))),
    numeric("fmod", 2, 2, |a| checked("fmod", a.positional, |x| x[0] % x[1])),
    numeric("pow", 2, 3, power),
    numeric("abs", 1, 1, absolute).objects(OnObject::Own),
    numeric("sign", 1, 1, |a| a[0].number().map(|x| Value::Int(i64::from(x > 0.0) - i64::from(x < 0.0)))),
    numeric("floor", 1, 1, |a| whole(&a[0], RoundingMode::Floor)),
    numeric("ceil", 1, 1, |a| whole(&a[0], RoundingMode::Ceiling)),
    numeric("trunc", 1, 1, |a| whole(&a[0], RoundingMode::Down)),
    numeric("round", 1, 2, round).with(&["ndigits"]).objects(OnObject::Own),
    numeric("int", 1, 2, int).with(&["base"]).objects(OnObject::Own),
    general("bin", 1, 1, |a| in_base(&a[0], "#b")),
    general("oct", 1, 1, |a| in_base(&a[0], "#o")),
    general("bit_length", 1, 1, |a| Ok(Value::Int(integer(&a[0])?.bits() as i64))),
    general("is_integer", 1, 1, |a| Ok(Value::Bool(exact(&a[0]).is_ok_and(|it| it.is_integer())))),
    general("Fraction", 1, 2, |a| match a.positional {
        [above, below] => binary(BinaryOp::Div, &exact(above)?.into(), &exact(below)?.into()),
        _ => exact(&a[0]).map(Value::from),
    }),
    numeric("float", 1, 1, float).objects(OnObject::Own),
    general("decimal", 1, 1, to_decimal),
    general("Decimal", 1, 1, to_decimal),
    general("bool", 1, 1, |a| Ok(Value::Bool(a[0].truthy()))).objects(OnObject::Truth),
    general("divmod", 2, 2, |a| {
        let apply = a.arithmetic();
        Ok(Value::list([apply(BinaryOp::FloorDiv, &a[0], &a[1])?, apply(BinaryOp::Mod, &a[0], &a[1])?]))
    }),
    general("isnan", 1, 1, |a| Ok(Value::Bool(a[0].has_nan()))),
    general("isinf", 1, 1, |a| to_float(&a[0]).map(|x| Value::Bool(x.is_infinite()))),
    general("isfinite", 1, 1, |a| to_float(&a[0]).map(|x| Value::Bool(x.is_finite()))),
    general("isclose", 2, 2, is_close).with(&["rel_tol", "abs_tol"]),
    general("gcd", 1, MANY, |a| fold_integers(a, 0, |x, y| x.gcd(y))),
    general("lcm", 1, MANY, |a| fold_integers(a, 1, |x, y| x.lcm(y))),
    general("isqrt", 1, 1, |a| Ok(natural(&a[0])?.sqrt().into())),
    general("factorial", 1, 1, |a| falling(&natural(&a[0])?, &natural(&a[0])?).map(Value::from)),
    general("perm", 2, 2, |a| falling(&natural(&a[0])?, &natural(&a[1])?).map(Value::from)),
    general("comb", 2, 2, combinations),
];

pub fn checked(name: &str, args: &[Value], function: impl Fn(&[f64]) -> f64) -> Fallible<Value> {
    let xs = args.iter().map(to_float).collect::<Fallible<Vec<f64>>>()?;
    let result = function(&xs);
    let undefined = result.is_nan() && !xs.iter().any(|x| x.is_nan());
    if undefined || (result.is_infinite() && xs.iter().all(|x| x.is_finite())) {
        let shown: Vec<String> = args.iter().map(|arg| arg.abridged(30)).collect();
        return Err(Fault::new(format!("{name}({}) has no finite value", shown.join(", "))));
    }
    Ok(Value::Float(result))
}

fn integer(value: &Value) -> Fallible<BigInt> {
    value.as_big().ok_or_else(|| Fault::expected("an int", value))
}

fn natural(value: &Value) -> Fallible<BigInt> {
    Some(integer(value)?)
        .filter(|n| !n.is_negative())
        .ok_or_else(|| Fault::new("expected an int of at least 0"))
}

fn whole(number: &Value, mode: RoundingMode) -> Fallible<Value> {
    let rounding = match mode {
        RoundingMode::Floor => f64::floor,
        RoundingMode::Ceiling => f64::ceil,
        RoundingMode::Down => f64::trunc,
        _ => f64::round_ties_even,
    };
    match (number.bare(), number.as_big()) {
        (Value::Decimal(exact), _) => Ok(decimal::whole(exact, mode)),
        (Value::Fraction(exact), _) => Ok(fraction::whole(exact, mode).into()),
        (_, Some(n)) => Ok(n.into()),
        _ => to_integer(rounding(number.number()?)),
    }
}

fn to_decimal(args: &Arguments<'_>) -> Fallible<Value> {
    let exact = args[0].as_text().map_or_else(|| args[0].as_decimal(), decimal::parse);
    exact.map(Value::from).ok_or_else(|| Fault::new(format!("{} is not a decimal", args[0].abridged(40))))
}

fn absolute(args: &Arguments<'_>) -> Fallible<Value> {
    match args[0].as_big() {
        Some(n) => Ok(n.abs().into()),
        None if let Value::Duration(own) = &args[0] => {
            Ok(Duration { nanoseconds: own.nanoseconds.abs() }.into())
        }
        None if args[0].is_decimal() => Ok(args[0].as_decimal().unwrap_or_default().abs().into()),
        None if args[0].is_fraction() => Ok(exact(&args[0])?.abs().into()),
        None => Ok(Value::Float(args[0].number()?.abs())),
    }
}

fn power(args: &Arguments<'_>) -> Fallible<Value> {
    let Some(modulus) = args.positional.get(2) else { return binary(BinaryOp::Pow, &args[0], &args[1]) };
    let (base, exponent, modulus) = (integer(&args[0])?, integer(&args[1])?, integer(modulus)?);
    if modulus.is_zero() {
        return Err(Fault::new("division by zero"));
    }
    // The work grows with the cube of the size.
    check_bits(exponent.bits().max(modulus.bits()).saturating_mul(64))?;
    let base = if exponent.is_negative() { base.modinv(&modulus) } else { Some(base) };
    let base = base.ok_or_else(|| Fault::new("the base has no inverse for this modulus"))?;
    Ok(base.modpow(&exponent.abs(), &modulus).into())
}

fn round(args: &Arguments<'_>) -> Fallible<Value> {
    let Some(places) = args.optional(1, "ndigits") else { return whole(&args[0], RoundingMode::HalfEven) };
    let places = places.index()?.clamp(-400, 400);
    if let Value::Decimal(exact) = &args[0] {
        return Ok(exact.with_scale_round(places, RoundingMode::HalfEven).into());
    }
    if let Value::Fraction(exact) = &args[0] {
        let scale = Fraction::from_integer(10.into()).pow(places as i32);
        return Ok((Fraction::from_integer(fraction::whole(&(&**exact * &scale), RoundingMode::HalfEven))
            / scale)
            .into());
    }
    if places >= 0 {
        let Value::Float(x) = args[0] else { return whole(&args[0], RoundingMode::Down) };
        // Formatting rounds the exact binary value, as Python does: 2.675 gives 2.67.
        return Ok(Value::Float(format!("{x:.*}", places as usize).parse().unwrap_or(x)));
    }
    let step = BigInt::from(10).pow(-places as u32);
    let floor = integer(&whole(&args[0], RoundingMode::Floor)?)?;
    let has_fraction = args[0].number()?.fract() != 0.0 && args[0].is_float();
    let (steps, rest) = floor.div_mod_floor(&step);
    let doubled = rest * 2;
    let up = doubled > step || (doubled == step && (has_fraction || steps.is_odd()));
    let rounded = Value::from((steps + u8::from(up)) * step);
    if let Value::Float(x) = args[0] {
        to_float(&rounded).map(|size| Value::Float(size.copysign(x)))
    } else {
        Ok(rounded)
    }
}

/// The exact value of a number or of its text.
fn exact(number: &Value) -> Fallible<Fraction> {
    let found = match number.bare() {
        Value::Text(text) => fraction::parse(text),
        Value::Float(x) => fraction::of_float(*x),
        other => other.as_fraction(),
    };
    found.ok_or_else(|| Fault::new(format!("{} is not a fraction", number.abridged(40))))
}

pub fn in_base(number: &Value, style: &str) -> Fallible<Value> {
    format::styled(&integer(number)?.into(), style).map(Value::from)
}

/// A number's text without its surrounding spaces and the underscores between its digits.
fn numeral(text: &str, is_digit: fn(&char) -> bool) -> Option<String> {
    let text = unicode::with_ascii_digits(text.trim_matches(unicode::is_space));
    let is_between_digits = |(at, _): (usize, &str)| {
        [text[..at].chars().next_back(), text[at + 1..].chars().next()]
            .iter()
            .all(|it| it.as_ref().is_some_and(is_digit))
    };
    text.match_indices('_').all(is_between_digits).then(|| text.replace('_', ""))
}

fn int(args: &Arguments<'_>) -> Fallible<Value> {
    let Value::Text(text) = &args[0] else { return whole(&args[0], RoundingMode::Down) };
    check_bits(text.len() as u64 * 3)?;
    let base = args.optional_index(1, "base")?.unwrap_or(10);
    let parsed = numeral(text, char::is_ascii_alphanumeric).and_then(|text| {
        let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
        let prefix = [("0b", 2), ("0o", 8), ("0x", 16)].into_iter().find(|&(prefix, own)| {
            [0, own].contains(&base) && digits.get(..2).is_some_and(|it| it.eq_ignore_ascii_case(prefix))
        });
        let (digits, base) =
            prefix.map_or((digits, if base == 0 { 10 } else { base }), |it| (&digits[2..], it.1));
        let is_valid = (2..=36).contains(&base) && !digits.starts_with(['+', '-']);
        is_valid.then(|| BigInt::from_str_radix(&format!("{sign}{digits}"), base as u32).ok()).flatten()
    });
    parsed.map(Value::from).ok_or_else(|| Fault::new(format!("{} is not an int", args[0].abridged(40))))
}

fn float(args: &Arguments<'_>) -> Fallible<Value> {
    let Value::Text(text) = &args[0] else { return to_float(&args[0]).map(Value::Float) };
    let parsed = numeral(text, char::is_ascii_digit).and_then(|text| text.parse().ok());
    parsed.map(Value::Float).ok_or_else(|| Fault::new(format!("{} is not a float", args[0].abridged(40))))
}

fn is_close(args: &Arguments<'_>) -> Fallible<Value> {
    let mut tolerance = Tolerance::default();
    tolerance.relative = args.keyword("rel_tol").map_or(Ok(tolerance.relative), Value::number)?;
    tolerance.absolute = args.keyword("abs_tol").map_or(Ok(tolerance.absolute), Value::number)?;
    compare((&args[0], CompareOp::Close, &args[1]), Stance::Neutral, &tolerance, None).map(Value::Bool)
}

fn fold_integers(args: &Arguments<'_>, start: u8, step: fn(&BigInt, &BigInt) -> BigInt) -> Fallible<Value> {
    let result = args.positional.iter().try_fold(BigInt::from(start), |so_far, arg| {
        let next = step(&so_far, &integer(arg)?);
        check_bits(next.bits()).map(|()| next)
    });
    result.map(Value::from)
}

/// `n * (n - 1) * ...`, with `count` factors.
fn falling(n: &BigInt, count: &BigInt) -> Fallible<BigInt> {
    if count > n {
        return Ok(BigInt::ZERO);
    }
    let count = u64::try_from(count).unwrap_or(u64::MAX);
    check_bits(count.saturating_mul(n.bits().saturating_sub(2)))?;
    Ok((0..count).map(|step| n - step).product())
}

fn combinations(args: &Arguments<'_>) -> Fallible<Value> {
    let (n, k) = (natural(&args[0])?, natural(&args[1])?);
    if k > n {
        return Ok(Value::Int(0));
    }
    let k = (&n - &k).min(k);
    Ok((falling(&n, &k)? / falling(&k, &k)?).into())
}
