//! What each status means.

use crate::support::{Project, assert_has, spec};

const IDENTITY: &str = "def f(x): return x";

#[test]
fn a_relation_that_compares_nothing_is_untested() {
    for holds in ["f(x) == f(x)", "f(x + 0) ~= f(x)", "f(x) - f(1 * x) == 0", "x >= 0 or f(x) == 1"] {
        Project::python(IDENTITY, &spec(&["x: int(0, 9)"], holds)).expect("untested", "");
    }
    for holds in ["f(x) == abs(f(x))", "0 <= f(x) and f(x) <= 9"] {
        Project::python(IDENTITY, &spec(&["x: int(0, 9)"], holds)).expect("holds", "");
    }
}

#[test]
fn an_untested_relation_names_the_constraint_that_discarded_most() {
    let relation =
        Project::python(IDENTITY, &spec(&["x: int(0, 9)"], "f(x + 100) > f(x)")).expect("untested", "");
    assert_eq!(relation["groups"], 0);
    assert_has(relation["message"].as_str().unwrap(), "`x: int(0, 9)` in a call to `f`");
}

#[test]
fn two_equal_errors_are_not_a_pass() {
    let relation =
        Project::python("def f(x): raise KeyError('no')", &spec(&["x: int(-9, 9)"], "f(-x) == f(x)"))
            .expect("error", "");
    assert_has(
        relation["counterexample"]["calls"][0]["error"].as_str().unwrap(),
        "KeyError: 'no' (at code.py:1)",
    );
}

#[test]
fn a_rejected_input_is_discarded() {
    let source = "class Odd(ValueError): pass\ndef f(x):\n    if x % 2: raise Odd\n    return x";
    let relation = Project::python(
        source,
        &format!("rejects = ['ValueError']\n{}", spec(&["x: int(0, 99)"], "f(x) == x")),
    )
    .expect("holds", "--groups 500");
    assert_eq!(relation["groups"], 500);
    assert!(relation["discarded"].as_u64() > Some(100));
}

#[test]
fn a_relation_that_cannot_be_evaluated_is_an_error() {
    let relation =
        Project::python("def f(x): pass", &spec(&["x: int(-9, 9)"], "f(-x) == -f(x)")).expect("error", "");
    assert_has(relation["message"].as_str().unwrap(), "cannot negate None");
}

#[test]
fn an_invalid_source_discards_the_group_even_if_its_follow_up_cannot_be_computed() {
    let rest = |relation: &str| {
        format!("params = ['x: float(-9, 9)']\nrequires = ['x >= 0']\n[relations.r]\n{relation}")
    };
    Project::python(IDENTITY, &rest("holds = 'f(sqrt(x)) ** 2 ~= f(x)'")).expect("holds", "");
    Project::python(IDENTITY, &rest("let = ['y = sqrt(x)']\nholds = 'f(y) ** 2 ~= f(x)'"))
        .expect("holds", "");
}

#[test]
fn nan_fails_unless_it_is_allowed() {
    let (source, rest) = ("def f(x): return float('nan')", spec(&["x: int(1, 9)"], "f(x + 1) ~= f(x)"));
    assert_eq!(
        Project::python(source, &rest).expect("violated", "")["counterexample"]["calls"][0]["result"]["$float"],
        "nan"
    );
    Project::python(source, &format!("{rest}allow_nan = true")).expect("holds", "");
}

#[test]
fn a_call_that_is_not_reached_is_neither_run_nor_validated() {
    let source = "def f(x):\n    if x == 0: open('called', 'w')\n    return x";
    for holds in ["x == 0 or f(x) > 0", "(f(x) if x else f(1)) > 0", "f(x + 1) > 0 or f(-5) > 0"] {
        let project = Project::python(
            source,
            &format!("confine = false\n{}vars = ['x: int(0, 5)']", spec(&["x: int(0, 9)"], holds)),
        );
        assert_eq!(project.expect("holds", "")["discarded"], 0);
        assert!(!project.path("called").exists());
    }
}

#[test]
fn lets_guards_keywords_and_transforms_work_together() {
    let source = "def f(x, *, power, unit): return x ** power * unit\ndef twice(x, by=1): return x * by";
    let rest = r#"params = ["x: int(0, 99)", "power: int(1, 2)"]
        fixed = { unit = 3 }
        [functions.twice]
        python = "code.py:twice"
        [relations.r]
        let = ["base = f(power=power, x=x)", "larger = f(twice(x, by=2), power)"]
        when = "base > 0"
        holds = "larger / base == 2 ** power and base % 3 == 0""#;
    Project::python(source, rest).expect("holds", "");
}

#[test]
fn a_failure_that_needs_earlier_calls_is_flaky() {
    let source = "calls = []\ndef f(x):\n    calls.append(x)\n    return len(calls) < 500";
    Project::python(source, &spec(&["x: int(0, 10 ** 6)"], "f(x)")).expect("flaky", "");
}

#[test]
fn stateful_calls_run_in_order_after_a_reset_and_are_not_merged() {
    let source =
        "total = [0]\ndef f(n):\n    total[0] += n\n    return min(total[0], CAP)\ndef clear(): total[0] = 0";
    let rest = spec(&["n: int(0, 99)"], "[f(n), f(n), f(1)] == [n, 2 * n, 2 * n + 1]");
    for reset in ["reset = 'code.py:clear'", "reset = 'clear'", ""] {
        Project::python(&source.replace("CAP", "999"), &format!("stateful = true\n{reset}\n{rest}"))
            .expect("holds", "--groups 20");
    }
    let capped =
        Project::python(&source.replace("CAP", "100"), &format!("stateful = true\nreset = 'clear'\n{rest}"));
    assert_eq!(capped.expect("violated", "")["counterexample"]["vars"]["n"], 50);
}

#[test]
fn each_relation_gets_the_verdict_that_its_name_gives() {
    for folder in ["silent", "commands", "hints", "shapes", "rest"] {
        Project::copy_of(&format!("tests/verdicts/{folder}")).expect_named_verdicts(3, "--groups 200");
    }
}

#[test]
fn a_keyword_only_parameter_is_passed_by_name_through_a_decorator() {
    let source = "import functools\ndef quiet(f):\n    @functools.wraps(f)\n    def call(*args, **named):\n        \
        try: return f(*args, **named)\n        except TypeError: return -1\n    return call\n\
        @quiet\ndef f(x, *, y): return x - y";
    Project::python(source, &spec(&["x: int(0, 9)", "y: int(0, 9)"], "f(x, y) == f(y, x)"))
        .expect("violated", "");
}
