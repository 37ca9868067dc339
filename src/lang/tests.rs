//! The language against Python's answers, and properties of the parser and the printer.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::ast::Stance;
use super::resolve::{Scope, resolve};
use super::{Evaluator, NoCalls, Stop, Value, parse};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<i128>().prop_map(|n| num_bigint::BigInt::from(n).into()),
        prop::num::f64::ANY.prop_map(Value::Float),
        "(?s).{0,8}".prop_map(Value::from),
        any::<Vec<u8>>().prop_map(|bytes| Value::Bytes(bytes.into())),
    ];
    leaf.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::list),
            prop::collection::vec(("[$a-c]{1,3}".prop_map(Value::from), inner), 0..4).prop_map(Value::record),
            prop::collection::vec((-9i64..9).prop_map(Value::Int), 0..4).prop_map(Value::set),
        ]
    })
}

pub fn evaluate(text: &str) -> Result<Value, String> {
    let mut expr = parse(text).map_err(|mistake| mistake.message)?;
    if let Some(mistake) = resolve(&mut expr, Scope::default(), Stance::Claim).pop() {
        return Err(mistake.message);
    }
    Evaluator::new(&[], &mut NoCalls).eval(&expr).map_err(|stop| match stop {
        Stop::Fault(fault) => fault.message().into(),
        other => format!("{other:?}"),
    })
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(evaluate(text).map(|value| format!("{value:#}")).as_deref(), Ok(*expected), "{text}");
    }
}

#[test]
fn arithmetic_means_what_it_does_in_python() {
    check(&[
        ("[-7 // 2, 7 // -2, -7 % 3, 7 % -3, 7 / 2]", "[-4, -4, 2, -2, 3.5]"),
        ("[-7.5 // 2, -7.5 % 2, 1 // 0.1, 6 % -3.0]", "[-4.0, 0.5, 9.0, -0.0]"),
        ("[-2 ** 2, 2 ** -1, 2 ** 3 ** 2, (-1) ** (10 ** 30 + 1), 0 ** 0]", "[-4, 0.5, 512, -1, 1]"),
        ("9223372036854775807 + 1", "9223372036854775808"),
        ("10 ** 400 / 10 ** 399", "10.0"),
        ("[2 ** 53 + 1 == 2.0 ** 53, 2 ** 53 + 1 > 2.0 ** 53, 10 ** 400 < inf]", "[False, True, True]"),
        ("[round(2.5), round(3.5), round(2.675, 2), round(1250, -2), round(-0.4)]", "[2, 4, 2.67, 1200, 0]"),
        (
            "[True + True, 6 & 3, 6 | 1, 6 ^ 3, 1 << 70, -5 >> 1, ~5]",
            "[2, 2, 7, 5, 1180591620717411303424, -3, -6]",
        ),
        (
            "[floor(-0.5), int(-1.9), int(' 12 '), comb(5, 2), gcd(12, 18), math.sqrt(4)]",
            "[-1, -1, 12, 10, 6, 2.0]",
        ),
        ("[1_000, 0x1f, 1e3, .5, 5.]", "[1000, 31, 1000.0, 0.5, 5.0]"),
    ]);
}

#[test]
fn collections_mean_what_they_do_in_python() {
    check(&[
        (
            "[[1, 2, 3][::-1], [1, 2, 3][-2:], 'héllo'[1], 'abcde'[4:1:-2], [1][5:]]",
            r#"[[3, 2, 1], [2, 3], "é", "ec", []]"#,
        ),
        ("[x * y for x in range(1, 4) if x != 2 for y in (x, 10)]", "[1, 10, 9, 30]"),
        ("{k: v for k, (v, _) in zip('ab', [[1, 0], [2, 0]])}", r#"{"a": 1, "b": 2}"#),
        ("[{'k': 1}.k, {'k': 1}['k'], {1: 2}[1.0], {'a': 1, 'b': 2} == {'b': 2, 'a': 1}]", "[1, 1, 2, True]"),
        (
            "[sorted([-3, 1, 2], key=abs, reverse=True), max(['a', 'bb'], key=lambda s: len(s))]",
            r#"[[-3, 2, 1], "bb"]"#,
        ),
        (
            "[{1, 2} <= {1, 2, 3}, {1, 2} & {2}, same_items([1, 1, 2], [1, 2, 2]), [*'ab', 1]]",
            r#"[True, {2}, False, ["a", "b", 1]]"#,
        ),
        (
            "[' a b '.split(), '-'.join(['x', 'y']).upper(), 'b' in 'abc', 3 not in [1]]",
            r#"[["a", "b"], "X-Y", True, True]"#,
        ),
        ("[str(1e22), str(1e-7), str(2.0), str(['a', None])]", r#"["1e+22", "1e-07", "2.0", "['a', None]"]"#),
        (
            "[0 or 'x', 0 and 1 / 0, 1 < 2 < 2, 2 < 1 < 1 / 0, any(1 / x for x in [1, 0])]",
            r#"["x", 0, False, False, True]"#,
        ),
    ]);
}

#[test]
fn close_recurses_and_nan_fails_every_comparison() {
    check(&[
        (
            "[{'a': [0.1 + 0.2]} ~= {'a': [0.3]}, [1] ~= [1, 1], 1 ~= 1.001, inf ~= inf, 1e-30 ~= 0]",
            "[True, False, False, True, False]",
        ),
        (
            "[nan == nan, nan != 1, nan ~= nan, [nan] == [nan], nan <= nan, not nan > 0]",
            "[False, False, False, False, False, False]",
        ),
        ("isnan(max(1, nan))", "True"),
    ]);
}

#[test]
fn bad_expressions_name_their_cause() {
    let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let (long, negated) = (vec!["1"; 100_000].join("+"), format!("{}1", "-".repeat(100_000)));
    for (text, expected) in [
        ("-None", "cannot negate None"),
        ("1 / 0", "division by zero"),
        ("sorted([1, 'a'])", "cannot order an int and text"),
        ("[1][1]", "index 1 is out of range"),
        ("{'total': 1}.totl", "did you mean `total`?"),
        ("9 ** 9 ** 9", "the integer is too large"),
        ("[[0] * 10 ** 6] * 10 ** 6", "the value is too large"),
        ("range(10 ** 12)", "the value is too large"),
        ("factorial(10 ** 9)", "the integer is too large"),
        ("(1 + 2", "no closing `)`"),
        ("1 && 2", "not an operator"),
        (&deep, "nested too deeply"),
        (&long, "nested too deeply"),
        (&negated, "nested too deeply"),
    ] {
        let error = evaluate(text).expect_err(text);
        assert!(error.contains(expected), "{error}");
    }
}

/// Fully bracketed text, so that its tree is known without trusting precedence.
fn any_expression() -> impl Strategy<Value = String> {
    let leaf = prop_oneof!["[0-9]", "[1-9]\\.[0-9]", "'[a\"]{0,2}'", "None|True|pi|undefined"];
    leaf.prop_recursive(4, 30, 3, |inner| {
        let operator = "\\+|-|\\*|/|//|%|\\*\\*|&|\\||<<|<|==|~=|in|not in|is not|and|or";
        (0..14, operator, [inner.clone(), inner.clone(), inner]).prop_map(
            |(form, op, [a, b, c])| match form {
                0 => format!("(-{a})"),
                1 => format!("(not {a})"),
                2 => format!("({a} if {b} else {c})"),
                3 => format!("[{a}, *{b}][{c}:]"),
                4 => format!("{{{a}: {b}}}[{c}]"),
                5 => format!("max(({a} for x, (y, z) in {b} if {c}), default=({a}).k)"),
                6 => format!("({a} < {b} <= {c})"),
                7 => format!("raises(f({a}, lambda p, q: {b}, strict={c}), 'E')"),
                8 => format!("after(g({a})({b}).put({c}), d)"),
                _ => format!("({a} {op} {b})"),
            },
        )
    })
}

/// The tree without its spans.
fn shape(text: &str) -> String {
    let spans = regex::Regex::new(r"Span \{[^}]*\}").unwrap();
    spans.replace_all(&format!("{:?}", parse(text).unwrap()), "").into()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn printing_keeps_the_tree(text in any_expression()) {
        prop_assert_eq!(shape(&parse(&text).unwrap().to_string()), shape(&text));
    }

    #[test]
    fn a_mistake_points_inside_its_text(text in "([-+*(){}.,:=<\\[\\]'\\\\ ]|[a1é]|if |for | in |lambda |1e){0,12}") {
        if let Err(mistake) = parse(&text) {
            prop_assert!(text.get(mistake.span.start..mistake.span.end).is_some());
        }
    }

    #[test]
    fn a_printed_value_evaluates_to_itself(value in any_value()) {
        prop_assert_eq!(evaluate(&format!("{value:#}")), Ok(value));
    }

    #[test]
    fn json_keeps_every_value(value in any_value()) {
        prop_assert_eq!(serde_json::from_str::<Value>(&serde_json::to_string(&value).unwrap()).unwrap(), value);
    }
}
