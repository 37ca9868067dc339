//! Mistakes in a spec are all shown at once, where they stand, before anything runs.

use crate::support::{Project, assert_has, spec};

#[test]
fn every_mistake_is_reported_with_a_caret_and_nothing_runs() {
    let rest = r#"params = ["width: flaot(0, 1)", "s: text(1, 5, alphabet=\"é\", max_len=3)", "n: int(9, 1)"]
requirs = []
confine = false
[relations]
one = "f(widht, s, n) == f(width, s)"
two = "f(width, s, n) = 1"
three = "ff(width, s, n) > 0"
"#;
    let project = Project::python("open('loaded', 'w')", rest);
    let message = project.refusal("check");
    for wanted in [
        "unknown domain `flaot`",
        "did you mean `float`?",
        "a.mumt.toml:3:64",
        "the domain is empty",
        "did you mean `requires`?",
        "7 | one = \"f(widht, s, n) == f(width, s)\"\n  |          ^^^^^\n",
        "did you mean `width`?",
        "`f` takes 3 arguments, but is given 2",
        "compare with `==`",
        "unknown function `ff`",
        "8 mistakes",
    ] {
        assert_has(&message, wanted);
    }
    assert!(!project.path("loaded").exists());
}

#[test]
fn each_kind_of_mistake_names_its_cause() {
    let deep = format!("{}x{} == 1", "(".repeat(100_000), ")".repeat(100_000));
    for (rest, cause) in [
        (spec(&["x: int(0, 9)"], "f(x) == y"), "vars = [\"y: float(0, 1)\"]"),
        (spec(&["x: int(0, 9)"], "f(x) - x"), "must be true or false"),
        (spec(&["x: int(0, 9)"], "f(x) < 9 ** 9 ** 9"), "the integer is too large"),
        (spec(&["x: int(0, 9)"], &deep), "nested too deeply"),
        (spec(&["x: list(text(0, 10 ** 6), 0, 10 ** 6)"], "f(x)"), "too large"),
        (spec(&["x: regex('(')"], "f(x)"), "unclosed group"),
        (spec(&["x: regex('(a{100000}){100000}')"], "f(x)"), "more letters than the limit"),
        (spec(&["x: regex('(?!a)a')"], "f(x)"), "no text was found to match"),
        (spec(&["x: int(0, y)", "y: int(0, 9)"], "f(x, y)"), "only earlier parameters"),
        (spec(&["x"], "f(x)"), "expected a name, then `:`"),
        ("timeout = '5'\n[relations.r]\nwhen = 'True'".into(), "has no `holds`"),
        ("params = [".into(), "invalid TOML"),
        (format!("fixed = {}", "[".repeat(100_000)), "invalid TOML"),
        (String::new(), "has no relations"),
    ] {
        let message = Project::python("def f(x): return x", &rest).refusal("check");
        assert_has(&message, cause);
        assert!(message.len() < 5000);
    }
}

#[test]
fn a_spec_saved_on_windows_works_and_keeps_its_positions() {
    let project = Project::example("triangle");
    project.write(
        "triangle.mumt.toml",
        format!("\u{feff}{}", project.read("triangle.mumt.toml").replace('\n', "\r\n")),
    );
    assert_eq!(project.expect_all_hold("--groups 10")[1]["line"], 8);
    project.replace(
        "triangle.mumt.toml",
        "\"area(a, c, b) ~= area(a, b, c)\"",
        "\"\"\"\r\narea(a, c, b)\r\n  ~= \\\r\n  aera(a, b, c)\"\"\"",
    );
    assert_has(&project.refusal("check"), "triangle.mumt.toml:11:3");
}

#[test]
fn checking_nothing_is_refused() {
    assert_has(&Project::new(&[]).refusal("check"), "there is no spec");
    assert_has(&Project::new(&[]).refusal("check gone.mumt.toml"), "cannot read gone.mumt.toml");
    assert_has(&Project::example("triangle").refusal("check --only doubel"), "did you mean `double`?");
    assert_has(&Project::example("triangle").refusal("check --groups 0"), "--groups");
}

#[test]
fn a_service_cannot_be_confined() {
    let spec =
        "[functions.f]\nhttp = 'GET http://127.0.0.1:9/posts'\nconfine = true\n[relations]\nr = 'f() == 1'";
    assert_has(&Project::new(&[("a.mumt.toml", spec)]).refusal("check"), "can be confined");
}
