//! Counterexamples come out minimal, and no call on the way is invalid.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::support::{Project, spec};

fn smallest(params: &[&str], fails_when: &str, seed: u64) -> serde_json::Value {
    let names = params.iter().map(|param| param.split(':').next().unwrap()).collect::<Vec<_>>().join(", ");
    let project = Project::python(
        &format!("def f({names}): return bool({fails_when})"),
        &spec(params, &format!("not f({names})")),
    );
    project.expect("violated", &format!("--seed {seed}"))["counterexample"]["vars"].clone()
}

#[test]
fn counterexamples_are_the_simplest() {
    for (params, fails_when, expected) in [
        (&["x: float(-1e6, 1e6)"][..], "x > 1234.5", json!({"x": 1235.0})),
        (&["x: float(0, 1)"], "0.31 < x < 0.49", json!({"x": 0.4})),
        (&["n: int(-10 ** 30, 10 ** 30)"], "n < -10 ** 12", json!({"n": -1_000_000_000_001i64})),
        (&["a: int(0, 10 ** 6)", "b: int(0, 10 ** 6)"], "a == b > 700", json!({"a": 701, "b": 701})),
        (&["xs: list(int(-99, 99), 0, 30)"], "xs != xs[::-1]", json!({"xs": [0, 1]})),
        (
            &["xs: list(int(0, 99), 1, 9)", "ws: list(int(1, 9), len(xs), len(xs))"],
            "(50, 1) < max(zip(xs, ws))",
            json!({"xs": [50], "ws": [2]}),
        ),
        (&["s: text(0, 30)"], "len(set(s)) > 2", json!({"s": "abc"})),
        (&["s: regex('[a-z]{2,5}-[0-9]+')"], "s.endswith('7')", json!({"s": "aa-7"})),
        (
            &["r: record(k=optional(int(0, 9)), t=tuple(bool(), one_of('x', 'y')))"],
            "r['k']",
            json!({"r": {"k": 1, "t": [false, "x"]}}),
        ),
    ] {
        for seed in 1..=3 {
            assert_eq!(smallest(params, fails_when, seed), expected, "{fails_when}, seed {seed}");
        }
    }
}

#[test]
fn shrinking_makes_only_valid_calls() {
    let source =
        "def f(a, b):\n    if not (5 <= a < b <= 900 and a % 2): open('invalid', 'w')\n    return b > 300";
    let rest = format!(
        "confine = false\nrequires = ['a < b', 'a % 2 == 1']\n{}",
        spec(&["a: int(5, 900)", "b: int(5, 900)"], "not f(a, b)")
    );
    let project = Project::python(source, &rest);
    assert_eq!(project.expect("violated", "")["counterexample"]["vars"], json!({"a": 5, "b": 301}));
    assert!(!project.path("invalid").exists());
}

#[test]
fn shrinking_keeps_to_one_kind_of_failure() {
    let source = "def f(n):\n    if n < 10: raise ValueError\n    return n < 500";
    let relation = Project::python(source, &spec(&["n: int(0, 1000)"], "f(n)")).expect("violated", "");
    assert_eq!(relation["counterexample"]["vars"]["n"], 500);
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_threshold_shrinks_to_its_edge(lo in 0..1000i64, edge in 1..100_000i64, seed in 0..1000u64) {
        let domain = format!("xs: list(int({lo}, 10 ** 6), 0, 20)");
        let expected = json!({"xs": [edge.max(lo)]});
        prop_assert_eq!(smallest(&[&domain], &format!("any(x * 7 >= {} for x in xs)", edge * 7), seed), expected);
    }
}
