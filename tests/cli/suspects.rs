//! Bugs found before anyone has written a relation, and correct code that raises no suspect.

use serde_json::json;

use crate::support::{Project, assert_has, found};

fn project(body: &str, params: &[&str]) -> Project {
    Project::python(&format!("import math\ndef f({body}"), &format!("params = {params:?}"))
}

#[test]
fn a_symmetry_that_nearly_holds_comes_first_with_its_smallest_counterexample() {
    let relations = project("x): return math.floor(x + 0.5)", &["x: float(-1000, 1000)"]).discover("");
    assert_eq!(relations[0], *found(&relations, "suspect", "f(-x) == -f(x)"));
    assert_eq!(relations[0]["counterexample"]["vars"], json!({"x": 0.5}));
    assert_eq!(relations[0]["condition"], "x % 1 == 0.5");
}

#[test]
fn a_nan_an_exception_or_a_none_on_a_few_inputs_is_a_suspect_that_check_can_run() {
    for (result, holds, status) in [
        ("math.nan", "not isnan(f(x))", "violated"),
        ("1 / 0", "f(x) is not None", "error"),
        ("None", "f(x) is not None", "violated"),
    ] {
        let project = project(&format!("x): return {result} if x > 90 else x * x"), &["x: float(-100, 100)"]);
        let relations = project.discover("");
        assert_eq!(found(&relations, "suspect", holds)["counterexample"]["vars"], json!({"x": 91.0}));
        project.write("a.mumt.toml", project.read("a.mumt.toml") + &format!("\n[relations]\nr = {holds:?}"));
        project.expect(status, "");
    }
}

#[test]
fn a_law_broken_at_one_value_is_a_suspect() {
    let relations = project("n): return 0 if n == 37 else 3 * n", &["n: int(0, 5000)"]).discover("");
    assert_eq!(
        relations.iter().filter(|relation| relation["status"] == "suspect").count(),
        1,
        "{relations:#?}"
    );
}

#[test]
fn steps_plateaus_and_pieces_raise_no_suspect() {
    for (body, params) in [
        ("x): return int(x // 50)", &["x: float(0, 10000)"][..]),
        ("x): return math.floor(x)", &["x: float(-100, 100)"]),
        ("x): return abs(x)", &["x: float(-100, 100)"]),
        ("x): return max(x, 0.0)", &["x: float(-100, 100)"]),
        ("x): return math.tanh(x)", &["x: float(-100, 100)"]),
        ("xs): return xs[0]", &["xs: list(int(0, 9), 1, 12)"]),
        ("xs): return max(xs)", &["xs: list(int(-50, 50), 1, 12)"]),
        ("s): return len(s.split())", &["s: text(0, 20)"]),
    ] {
        project(body, params).discover_no_suspect("");
    }
}

#[test]
fn a_shuffle_that_flips_a_sign_half_of_the_time_is_no_suspect() {
    let body =
        "m): return sum(m[0][i] * (m[1][i - 2] * m[2][i - 1] - m[1][i - 1] * m[2][i - 2]) for i in range(3))";
    let project = project(body, &["m: list(list(int(-9, 9), 3, 3), 3, 3)"]);
    for seed in 1..=6 {
        let run = project.run(&format!("discover --seed {seed} --operators permute_columns,transpose"));
        assert!(run.code == 0 && run.stdout.contains("f(m.T) == f(m)"), "{}", run.stdout);
    }
}

#[test]
fn code_that_is_meant_to_heed_case_is_no_suspect() {
    let code = "import re\ndef f(s): return re.sub('([a-z0-9])([A-Z])', r'\\1_\\2', s).lower()";
    let run = Project::python(code, "params = ['s: text(0, 12)']")
        .run("discover --seed 1 --operators case --explain f");
    assert_eq!(run.code, 0, "{}", run.stdout);
    // It was tried, and fails for some inputs.
    assert_has(&run.stdout, "f(s.swapcase()) == f(s) when s.isascii()\n    holds in part");
}

#[test]
fn a_method_that_returns_nothing_may_change_its_object_whatever_its_name() {
    let source = "class Bag:
    def __init__(self, items: list[int]): self.items = set(items)
    def __eq__(self, other): return self.items == other.items
    def difference_with(self, other: 'Bag') -> None: self.items -= other.items
";
    Project::new(&[("bags.py", source)]).discover_no_suspect("bags.py");
}
