//! Rounding is no bug, and is no excuse for one.

use crate::support::{Project, assert_has, spec};

fn with_math(domain: &str, holds: &str) -> Project {
    let functions = ["sin", "cos", "tan", "log", "exp", "floor", "tanh"]
        .map(|name| format!("[functions.{name}]\npython = 'math:{name}'\n"));
    Project::new(&[(
        "a.mumt.toml",
        &format!("{}[relations.r]\nholds = '{holds}'\nvars = ['x: {domain}']", functions.concat()),
    )])
}

#[test]
fn true_identities_raise_no_alarm_in_100_000_groups() {
    for (domain, holds) in [
        ("float(-1e22, 1e22)", "sin(x) ~= cos(pi / 2 - x)"),
        ("float(-1e6, 1e6)", "sin(x + 2 * pi) ~= sin(x)"),
        ("float(-1e6, 1e6)", "tan(x + pi) ~= tan(x)"),
        ("float(-700, 700)", "log(exp(x)) ~= x"),
        ("float(-1e6, 1e6)", "floor(x + 1) ~= floor(x) + 1"),
    ] {
        let relation = with_math(domain, holds).expect("holds", "--groups 100000");
        assert_eq!(relation["groups"], 100_000);
        assert!(relation["rounding"].as_u64() > Some(0), "{holds} never needed the second look");
    }
}

#[test]
fn poles_zeros_and_huge_arguments_raise_no_alarm() {
    for (domain, holds) in [
        ("float(-1e22, 1e22)", "tan(x + pi) ~= tan(x)"),
        ("float(-5 * pi / 2, 5 * pi / 2)", "tan(x + pi) ~= tan(x)"),
        ("float(-10, 10)", "sin(x) ** 2 + cos(x) ** 2 - 1 ~= 0"),
        ("float(-1e17, 1e17)", "floor(x + 1) ~= floor(x) + 1"),
        ("float(-10, 10)", "not sin(x + 2 * pi) > sin(x)"),
    ] {
        with_math(domain, holds).expect("holds", "--groups 10000");
    }
}

#[test]
fn a_group_whose_bound_is_as_large_as_its_values_is_not_judged() {
    let relation = with_math("float(1e21, 1e22)", "sin(x) ~= cos(pi / 2 - x)").expect("untested", "");
    assert_eq!(relation["groups"], 0);
    assert!(relation["rounding"].as_u64() > Some(100));
}

#[test]
fn randomness_is_never_excused() {
    for body in ["random()", "x + random() * 1e-6", "x + (random() < 0.5)"] {
        let source = format!("from random import random\ndef f(x): return {body}");
        Project::python(&source, &spec(&["x: float(1, 10)"], "f(x + 1) ~= f(x) + 1")).expect("flaky", "");
    }
}

#[test]
fn a_correct_mean_raises_no_alarm() {
    let source = "def f(xs): return sum(x / len(xs) for x in xs)";
    for domain in ["int(-1000, 1000)", "float(-1e6, 1e6)"] {
        for holds in
            ["f(xs[::-1]) ~= f(xs)", "f([x + 1 for x in xs]) ~= f(xs) + 1", "min(xs) <= f(xs) <= max(xs)"]
        {
            Project::python(source, &spec(&[&format!("xs: list({domain}, 1, 40)")], holds))
                .expect("holds", "");
        }
    }
}

#[test]
fn floats_inside_records_are_probed() {
    let source = "import math\ndef f(p): return {'y': [math.sin(p['x'])]}";
    Project::python(source, &spec(&["p: record(x=float(-99, 99))"], "f({'x': p.x + 2 * pi}) ~= f(p)"))
        .expect("holds", "");
}

#[test]
fn a_float32_function_is_judged_as_float32() {
    let source = "exports.f = x => Math.fround(Math.sin(Math.fround(x)) * (x > 50 ? FACTOR : 1));";
    let rest = spec(&["x: float(-100, 100)"], "f(x + 2 * pi) ~= f(x)");
    let relation = Project::node(&source.replace("FACTOR", "1"), &rest).expect("holds", "");
    assert_has(relation["message"].as_str().unwrap(), "float32");
    Project::node(&source.replace("FACTOR", "1.001"), &rest).expect("violated", "");
}

#[test]
fn small_faults_are_not_excused() {
    for body in ["sin(x) * (1 + 1e-7 * (x > 5))", "5.0 if x == 0 else sin(x)", "sin(x) + 1e-7 * x"] {
        let source = format!("from math import sin\ndef f(x): return {body}");
        Project::python(&source, &spec(&["x: float(-10, 10)"], "f(x + 2 * pi) ~= f(x)"))
            .expect("violated", "");
    }
    let parity = "def f(n): return 1.0 if n > 2 ** 52 else (-1.0) ** n";
    Project::python(parity, &spec(&["n: int(0, 2 ** 53 - 1)"], "f(n + 1) ~= -f(n)")).expect("violated", "");
}

#[test]
fn equality_stays_exact_and_suggests_close() {
    let relation =
        Project::python("def f(x): return x / 10", &spec(&["x: float(1, 100)"], "f(3 * x) == 3 * f(x)"))
            .expect("violated", "");
    assert_has(relation["message"].as_str().unwrap(), "write `~=`");
}

#[test]
fn a_strict_ordering_may_tie_by_rounding_but_not_at_a_cap() {
    with_math("float(-100, 100)", "tanh(x + 1) > tanh(x)").expect("holds", "--groups 2000");
    with_math("float(-1, 1)", "exp(x) > 1 + x or x == 0").expect("holds", "--groups 2000");
    for body in ["min(x * 0.005, 50.0)", "7.5"] {
        Project::python(
            &format!("def f(x): return {body}"),
            &spec(&["x: float(0, 50000)"], "f(x + 1) > f(x)"),
        )
        .expect("violated", "");
    }
}

#[test]
fn a_call_with_no_number_in_or_out_gets_its_second_look() {
    Project::python("def f(xs): return xs", &spec(&["xs: list(bool(), 0, 0)"], "f(xs) == [True]"))
        .expect("violated", "");
}

#[test]
fn a_whole_step_of_an_exact_integer_excuses_nothing() {
    let fee = "def f(mode, amount):\n    rate = (0.0, 0.005, 0.005, 0.01)[mode]\n    \
        return round(min(max(rate * amount, 1.0), 50.0), 2) if mode else 0.0";
    let again = spec(
        &["mode: int(0, 3)", "amount: float(0, 50000)"],
        "f(f(mode, amount), amount) ~= f(mode, amount)",
    );
    let project = Project::python(fee, &(again + "when = 'mode == 3 and amount == 200'"));
    project.expect("violated", r#"--groups 10 --input {"mode":3,"amount":200}"#);
    // Nor does a huge result at the next integer.
    let capped = "def f(mode, x): return (1e20, x, 1e20, 1e20)[mode]";
    Project::python(capped, &spec(&["mode: int(0, 3)", "x: float(1, 2)"], "f(1, x) ~= 2 * x"))
        .expect("violated", "");
}

#[test]
fn a_whole_result_in_javascript_is_a_float_to_the_next_function() {
    let source = "exports.f = x => x >= 3 ? x - 1 : 10 * x;";
    let rest = "[relations.r]\nholds = 'f(f(x)) ~= 2'\nvars = ['x: one_of(3)']";
    Project::node(source, rest).expect("violated", "--groups 10");
}
