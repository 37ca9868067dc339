//! The generator finds rare inputs, meets narrow constraints, and is fixed by the seed.

use serde_json::json;

use crate::support::{Project, spec};

#[test]
fn a_threshold_in_the_source_is_hit() {
    let project = Project::python(
        "from rates import LIMIT\ndef f(x): return 0 if x == LIMIT + 1 else x",
        &spec(&["x: int(0, 10 ** 9)"], "f(x) == x"),
    );
    project.write("rates.py", "LIMIT = 7 * 73_019");
    assert_eq!(project.expect("violated", "")["counterexample"]["vars"], json!({"x": 511_134}));
}

#[test]
fn narrow_constraints_yield_all_their_groups_with_varied_values() {
    // The file counts the distinct inputs.
    let source = "seen = set()\ndef f(*args):\n    seen.add(repr(args))\n    if len(seen) == 200: open('varied', 'w')\n    return 1";
    for (params, requires) in [
        (&["a: float(0, 50000)", "b: bool()"][..], "200 <= a <= 2500"),
        (&["a: float(0, 1e6)", "b: float(0, 1e6)"], "a == b"),
        (&["a: float(0, 100)", "b: float(0, 100)"], "a + b == 100"),
        (&["a: int(0, 10 ** 7)", "b: int(0, 10 ** 7)"], "a % 9973 == 5 and b == 3 * a"),
        (&["a: float(0, 1e6)", "b: float(0, 1e6)"], "123456.7 < 7 * a < 123456.8"),
        (&["a: list(int(0, 999), 12, 20)", "b: text(9, 30)"], "a == sorted(a) and b == b.upper()"),
    ] {
        let project = Project::python(
            source,
            &format!("confine = false\nrequires = [{requires:?}]\n{}", spec(params, "f(a, b) == 1")),
        );
        assert_eq!(project.expect("holds", "--groups 1000 --jobs 1")["groups"], 1000, "{requires}");
        assert!(project.path("varied").exists(), "{requires}");
    }
}

#[test]
fn a_follow_up_that_is_valid_only_at_a_bound_is_tested() {
    let rest = spec(&["lon: float(-180, 180)"], "f(lon - 360) == f(lon)");
    assert_eq!(
        Project::python("def f(lon): return lon % 360", &rest).expect("holds", "--groups 10000")["groups"],
        10_000
    );
    assert_eq!(
        Project::python("def f(lon): return lon", &rest).expect("violated", "")["counterexample"]["vars"]["lon"],
        180.0
    );
}

#[test]
fn domains_may_depend_on_earlier_parameters() {
    let source = "def f(plan, rate, xs, ws):\n    return len(xs) == len(ws) and (rate <= 0.2 if plan == 'A' else rate >= 0.2)";
    let params = [
        "plan: one_of('A', 'B')",
        "rate: float(0.1, 0.2) if plan == 'A' else float(0.2, 0.3)",
        "xs: list(bool(), 0, 9)",
        "ws: list(int(1, 10), len(xs), len(xs))",
    ];
    assert_eq!(
        Project::python(source, &spec(&params, "f(plan, rate, xs, ws)")).expect("holds", "")["discarded"],
        0
    );
}

#[test]
fn the_seed_fixes_the_result_whatever_the_jobs() {
    let project = Project::example("triangle");
    project.replace(
        "triangle.py",
        "    match = 0",
        "    match = 0\n    if 71.3 < a * 1.1 < 71.9 and b < c: return 1",
    );
    let one = project.check("--jobs 1 --seed 5");
    assert!(one.iter().any(|it| it["status"] == "violated"));
    assert_eq!(one, project.check("--jobs 4 --seed 5"));
    let alone = &project.check("--jobs 2 --seed 5 --only swap_ac")[0];
    ["groups", "discarded", "counterexample"].iter().for_each(|key| assert_eq!(one[2][key], alone[key]));
    assert_ne!(one, project.check("--jobs 1 --seed 6"));
}
