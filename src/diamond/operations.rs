//! The operations that an expression may use.

pub struct Operation {
    pub name: &'static str,
    pub arity: usize,
    /// The IEEE result, for a runtime that raises or that lacks the function.
    pub own: fn(&[f64]) -> f64,
    /// Its entry in the catalog, if any.
    pub like: &'static str,
}

const fn operation(
    name: &'static str,
    arity: usize,
    like: &'static str,
    own: fn(&[f64]) -> f64,
) -> Operation {
    Operation { name, arity, own, like }
}

pub const OPERATIONS: &[Operation] = &[
    operation("add", 2, "", |x| x[0] + x[1]),
    operation("sub", 2, "", |x| x[0] - x[1]),
    operation("mul", 2, "", |x| x[0] * x[1]),
    operation("div", 2, "", |x| x[0] / x[1]),
    operation("neg", 1, "", |x| -x[0]),
    operation("pow", 2, "pow", |x| x[0].powf(x[1])),
    operation("fma", 3, "", |x| x[0].mul_add(x[1], x[2])),
    operation("fmin", 2, "", |x| x[0].min(x[1])),
    operation("fmax", 2, "", |x| x[0].max(x[1])),
    operation("fmod", 2, "", |x| x[0] % x[1]),
    operation("copysign", 2, "", |x| x[0].copysign(x[1])),
    operation("atan2", 2, "atan2", |x| x[0].atan2(x[1])),
    operation("hypot", 2, "hypot", |x| x[0].hypot(x[1])),
    operation("exp2", 1, "exp", |x| x[0].exp2()),
    operation("log2", 1, "log", |x| x[0].log2()),
    operation("log10", 1, "log", |x| x[0].log10()),
    operation("abs", 1, "abs", |x| x[0].abs()),
    operation("sqrt", 1, "sqrt", |x| x[0].sqrt()),
    operation("cbrt", 1, "cbrt", |x| x[0].cbrt()),
    operation("exp", 1, "exp", |x| x[0].exp()),
    operation("sin", 1, "sin", |x| x[0].sin()),
    operation("cos", 1, "cos", |x| x[0].cos()),
    operation("tan", 1, "tan", |x| x[0].tan()),
    operation("asin", 1, "asin", |x| x[0].asin()),
    operation("acos", 1, "acos", |x| x[0].acos()),
    operation("atan", 1, "atan", |x| x[0].atan()),
    operation("sinh", 1, "sinh", |x| x[0].sinh()),
    operation("cosh", 1, "cosh", |x| x[0].cosh()),
    operation("tanh", 1, "tanh", |x| x[0].tanh()),
    operation("floor", 1, "floor", |x| x[0].floor()),
    operation("ceil", 1, "ceil", |x| x[0].ceil()),
    operation("trunc", 1, "trunc", |x| x[0].trunc()),
    operation("log", 1, "log", |x| x[0].ln()),
    operation("expm1", 1, "expm1", |x| x[0].exp_m1()),
    operation("log1p", 1, "log1p", |x| x[0].ln_1p()),
    operation("gamma", 1, "gamma", |x| libm::tgamma(x[0])),
    operation("asinh", 1, "asinh", |x| libm::asinh(x[0])),
    operation("acosh", 1, "acosh", |x| libm::acosh(x[0])),
    operation("atanh", 1, "atanh", |x| libm::atanh(x[0])),
    operation("erf", 1, "erf", |x| libm::erf(x[0])),
    operation("erfc", 1, "erfc", |x| libm::erfc(x[0])),
    operation("lgamma", 1, "lgamma", |x| libm::lgamma(x[0])),
];

/// Other names for them, in C, numpy and textbooks.
const ALIASES: [(&str, &str); 17] = [
    ("ln", "log"),
    ("fabs", "abs"),
    ("absolute", "abs"),
    ("power", "pow"),
    ("tgamma", "gamma"),
    ("min", "fmin"),
    ("max", "fmax"),
    ("minimum", "fmin"),
    ("maximum", "fmax"),
    ("copySign", "copysign"),
    ("arcsin", "asin"),
    ("arccos", "acos"),
    ("arctan", "atan"),
    ("arctan2", "atan2"),
    ("arcsinh", "asinh"),
    ("arccosh", "acosh"),
    ("arctanh", "atanh"),
];

pub fn find(name: &str) -> Option<&'static Operation> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, own)| own);
    OPERATIONS.iter().find(|operation| operation.name == name)
}

/// The relations that test a join: commuting, undoing and regrouping.
pub fn join_relations(name: &str) -> &'static [(&'static str, &'static str)] {
    match name {
        "add" => &[
            ("commute", "add(y, x) ~= add(x, y)"),
            ("inverse", "sub(add(x, y), y) ~= x"),
            ("regroup", "add(add(x, y / 2), y / 2) ~= add(x, y)"),
        ],
        "sub" => &[
            ("commute", "sub(y, x) ~= -sub(x, y)"),
            ("inverse", "add(sub(x, y), y) ~= x"),
            ("regroup", "sub(sub(x, y / 2), y / 2) ~= sub(x, y)"),
        ],
        "mul" => &[
            ("commute", "mul(y, x) ~= mul(x, y)"),
            ("inverse", "div(mul(x, y), y) ~= x"),
            ("regroup", "mul(mul(x, 3), y) ~= mul(x, mul(3, y))"),
        ],
        "div" => {
            &[("inverse", "mul(div(x, y), y) ~= x"), ("regroup", "div(div(x, 3), y) ~= div(x, mul(3, y))")]
        }
        _ => &[],
    }
}
