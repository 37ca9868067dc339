//! Functions that take a batch, and relations that need only hold in most groups.

use serde_json::json;

use crate::support::{Project, assert_has, spec};

#[test]
fn a_batch_is_one_call_and_its_guilty_row_is_found() {
    let source = "def f(a, b):\n    open('log', 'a').write('.')\n    return [x // y for x, y in zip(a, b)]";
    let with = |b: &str| {
        Project::python(
            source,
            &format!(
                "confine = false\nbatch = true\n{}",
                spec(&["a: int(0, 999)", b], "f(a, b) == a // max(b, 1)")
            ),
        )
    };
    let project = with("b: int(1, 999)");
    project.expect("holds", "--groups 2000");
    assert!(project.read("log").len() < 30);
    assert_eq!(
        with("b: int(0, 999)").expect("error", "--groups 500")["counterexample"]["vars"],
        json!({"a": 0, "b": 0})
    );
}

#[test]
fn a_pass_rate_is_judged_with_its_confidence_interval() {
    let source = "import random\nrandom.seed(1)\ndef f(x): return random.random() < 0.95";
    let with = |least: f64| {
        Project::python(source, &format!("{}min_pass_rate = {least}", spec(&["x: float(0, 1)"], "f(x)")))
    };
    let rate = &with(0.9).expect("holds", "--groups 2000")["pass_rate"];
    assert!(rate["low"].as_f64() > Some(0.9) && rate["low"].as_f64() < rate["observed"].as_f64());
    assert!(with(0.99).expect("violated", "--groups 2000")["counterexample"].is_object());
    assert_has(
        with(0.9).expect("untested", "--groups 10 --jobs 1")["message"].as_str().unwrap(),
        "more groups",
    );
}
