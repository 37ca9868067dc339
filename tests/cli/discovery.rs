//! What discovery finds with no help, and what it does with it.

use crate::support::{Project, assert_has, found};

fn library(target: &str, params: &[&str]) -> Project {
    Project::new(&[("a.mumt.toml", &format!("[functions.f]\npython = {target:?}\nparams = {params:?}\n"))])
}

#[track_caller]
fn finds(project: &Project, flags: &str, wanted: &[&str]) {
    let relations = project.discover_no_suspect(flags);
    wanted.iter().for_each(|holds| assert!(found(&relations, "holds", holds)["when"].is_null(), "{holds}"));
    assert!(relations.len() <= 12 || flags.contains("--"));
}

#[test]
fn the_papers_table_1_is_found_for_a_rectangle() {
    finds(
        &library("operator:mul", &["a: float(1, 100)", "b: float(1, 100)"]),
        "--operators paper --all",
        &[
            "f(b, a) ~= f(a, b)",
            "f(a + 1, b) > f(a, b)",
            "f(a - 1, b) < f(a, b)",
            "f(2 * a, b) ~= 2 * f(a, b)",
            "f(2 * a, b) > f(a, b)",
            "f(a / 2, b) ~= f(a, b) / 2",
            "f(a / 2, b) < f(a, b)",
        ],
    );
}

#[test]
fn the_papers_table_4_is_found_for_the_transfer() {
    finds(
        &Project::example("fee"),
        "fee.py:transfer --operators paper --all",
        &[
            "transfer(mode, amount + 1).payee > transfer(mode, amount).payee",
            "transfer(mode, amount - 1).payee < transfer(mode, amount).payee",
            "transfer(mode, 2 * amount).payee >= 2 * transfer(mode, amount).payee",
            "transfer(mode, amount / 2).payee <= transfer(mode, amount).payee / 2",
        ],
    );
}

#[test]
fn the_fields_of_a_returned_object_have_relations() {
    let paid = "transfer(sender, receiver, mode, 2 * amount).receiver ~= 2 * transfer(sender, receiver, mode, amount).receiver";
    found(
        &Project::example("papers")
            .discover("atm.mumt.toml --operators double --all --calls 20000 --time 10m"),
        "holds",
        paid,
    );
    let source = "import dataclasses\n@dataclasses.dataclass\nclass Box:\n    edge: float\n    area: float\n\
        def f(x):\n    return Box(x + 1, x * x)";
    let project = Project::python(source, "params = ['x: float(1, 100)']");
    finds(&project, "--operators paper", &["f(2 * x).area ~= 4 * f(x).area"]);
}

#[test]
fn rounding_in_one_direction_raises_no_suspect() {
    for target in ["math:floor", "math:ceil"] {
        finds(&library(target, &["x: float(-100, 100)"]), "", &["f(x + 1) ~= f(x) + 1"]);
    }
}

#[test]
fn identities_and_periods_are_found() {
    let real = ["x: float(-100, 100)"];
    finds(&library("math:sin", &real), "", &["f(-x) ~= -f(x)", "f(x + 2 * pi) ~= f(x)"]);
    finds(&library("math:cos", &real), "", &["f(2 * x) ~= 2 * f(x) ** 2 - 1"]);
    finds(&library("math:gamma", &["x: float(0.1, 50)"]), "", &["f(x + 1) ~= x * f(x)"]);
    finds(
        &library("math:gcd", &["a: int(0, 500)", "b: int(0, 500)"]),
        "",
        &["f(b, a) == f(a, b)", "f(a, a) == a"],
    );
}

#[test]
fn statistics_get_permutation_shift_and_scale() {
    for (name, shifted) in [("mean", " + c"), ("median", " + c"), ("stdev", "")] {
        finds(
            &library(&format!("statistics:{name}"), &["xs: list(float(-100, 100), 2, 10)"]),
            "",
            &[
                "f(shuffled(xs, seed)) ~= f(xs)",
                "f([k * x for x in xs]) ~= k * f(xs)",
                &format!("f([x + c for x in xs]) ~= f(xs){shifted}"),
            ],
        );
    }
}

#[test]
fn a_round_trip_is_found_with_a_partner_that_declares_nothing() {
    let project = library("base64:b64encode", &["data: bytes(0, 20)"]);
    project.write(
        "a.mumt.toml",
        project.read("a.mumt.toml") + "[functions.decode]\npython = 'base64:b64decode'",
    );
    finds(&project, "", &["decode(f(data)) == data"]);
}

#[test]
fn the_fees_guard_is_sound_and_covers_the_linear_part() {
    let project = Project::example("fee");
    let relations = project.discover("fee.py:fee --write --operators double");
    let doubling = found(&relations, "holds", "fee(mode, 2 * amount) ~= 2 * fee(mode, amount)");
    assert_eq!(doubling["abs_tol"], 0.01);
    let covers = format!("fee(mode, amount) > 0 and ({})", doubling["when"].as_str().unwrap());
    let own = format!(
        "[relations.covers]\nholds = {covers:?}\nvars = ['mode: int(1, 3)', 'amount: float(200, 2500)']"
    );
    project.write("fee.mumt.toml", project.read("fee.mumt.toml") + &own);
    project.expect_all_hold("--seed 2 --groups 20000");
}

#[test]
fn a_guard_never_pins_the_stepped_parameter_to_one_value() {
    let project = Project::python(
        "def f(n, x):\n    return 300 * max(n - 1, 0) + x * x",
        "params = ['n: int(1, 6)', 'x: int(0, 99)']",
    );
    let relations = project.discover("--operators paper --all");
    found(&relations, "holds", "f(n + 1, x) == f(n, x) + 300");
    assert_eq!(found(&relations, "holds", "f(n, 2 * x) == 4 * f(n, x)")["when"], "n == 1");
    let pinned = |relation: &&serde_json::Value| {
        let text = |key: &str| relation[key].as_str().unwrap_or_default();
        !text("holds").starts_with("f(n, ") && text("when").starts_with("n == ")
    };
    assert_eq!(relations.iter().find(pinned), None);
}

#[test]
fn writing_keeps_comments_and_a_second_run_adds_nothing() {
    let project = Project::example("triangle");
    let head = project.read("triangle.mumt.toml").split("[relations]").next().unwrap().to_string();
    let own = format!("# mine\n{head}[relations]\nmine = 'area(a,b,c) ~= area(b,a,c)'  # why\n\n# the end\n")
        .replace('\n', "\r\n");
    project.write("triangle.mumt.toml", &own);
    finds(
        &project,
        "--write --operators swap,double",
        &[
            "area(c, b, a) ~= area(a, b, c)",
            "area(a, c, b) ~= area(a, b, c)",
            "area(2 * a, 2 * b, 2 * c) ~= 4 * area(a, b, c)",
        ],
    );
    let written = project.read("triangle.mumt.toml");
    assert!(written.starts_with(&own) && !written.contains("area(b, a, c)"), "{written}");
    let again = project.run("discover --seed 1 --write --operators swap,double");
    assert_has(&again.stdout, "0 new relations, 4 already in the spec");
    assert_eq!(project.read("triangle.mumt.toml"), written);
    finds(
        &project,
        "--compose --write --operators swap,double",
        &["area(2 * b, 2 * a, 2 * c) ~= 4 * area(a, b, c)"],
    );
    project.expect_all_hold("--groups 1000");
}

#[test]
fn a_rejected_relation_is_not_proposed_again() {
    let project = library("math:atan", &["x: float(-9, 9)"]);
    found(&project.discover(""), "holds", "f(-x) ~= -f(x)");
    project.write(".mumt/rejected/a.json", r#"{"version": 1, "rejected": ["f(-x) ~= -f(x)"]}"#);
    assert!(project.discover_no_suspect("").iter().all(|relation| relation["operator"] != "negate"));
}

#[test]
fn users_add_their_own_operators_and_rules() {
    let project = library("math:exp", &["x: float(-5, 5)"]);
    let own = "[operators.fifth]\non = 'number'\napply = 'x / 5'\n[rules.root]\nholds = 'new ** k ~= old'\nfit = 'log(old) / log(new)'\n";
    project.write("a.mumt.toml", project.read("a.mumt.toml") + own);
    finds(&project, "--operators fifth", &["f(x / 5) ** 5 ~= f(x)"]);
    project.replace("a.mumt.toml", "~= old", "~= odl");
    assert_has(&project.refusal("discover"), "did you mean `old`?");
}

#[test]
fn constant_and_random_functions_get_a_message() {
    for (body, wanted) in [("7", "it returned 7 for all"), ("x + random.random()", "it is random")] {
        let project = Project::python(
            &format!("import random\ndef f(x): return {body}"),
            "params = ['x: float(0, 9)']",
        );
        assert_has(&project.run("discover --seed 1").stdout, wanted);
        assert_eq!(project.run("discover --seed 1 --format json").json()["relations"], serde_json::json!([]));
    }
}

#[test]
fn calls_are_bounded_and_the_rest_is_named() {
    let source = "def f(a, b):\n    with open('log', 'a') as log: log.write('.')\n    return a * b";
    let project = Project::python(source, "confine = false\nparams = ['a: float(1, 99)', 'b: float(1, 99)']");
    let run = project.run("discover --calls 400 --seed 1");
    assert!(project.read("log").len() <= 400);
    assert_has(&run.stdout, "f(b, a) ~= f(a, b)");
    assert_has(&run.stdout, "not tried");
}

/// What discovery writes for `right` must hold for it, and not for `wrong`.
#[track_caller]
fn tells_apart(right: &str, wrong: &str, params: &str) {
    let project = Project::python(right, &format!("params = {params}"));
    project.discover_no_suspect("--write");
    project.expect_all_hold("--groups 300");
    project.write("code.py", wrong);
    let relations = project.check("--groups 300 --no-explain");
    assert!(relations.iter().any(|relation| relation["status"] == "violated"), "{relations:?}");
}

#[test]
fn a_result_that_is_twice_too_large_does_not_pass() {
    let source = |factor: i32| format!("import math\ndef f(x): return {factor} * math.asinh(x)");
    tells_apart(&source(1), &source(2), "['x: float(-100, 100)']");
}

#[test]
fn a_result_that_is_always_empty_does_not_pass() {
    tells_apart(
        "def f(xs): return list(dict.fromkeys(xs))",
        "def f(xs): return []",
        "['xs: list(int(0, 9), 0, 8)']",
    );
}

#[test]
fn a_few_integers_of_both_signs_are_negated() {
    let project =
        Project::python("def f(n, x): return n * n * n * x", "params = ['n: int(-1, 1)', 'x: float(1, 9)']");
    finds(&project, "", &["f(-n, x) ~= -f(n, x)"]);
}

#[test]
fn a_guard_has_a_row_for_each_case_of_a_table() {
    let source = "def f(plan, minutes):\n    free = {'a': 50, 'b': 240, 'c': 900, 'd': 1180}[plan]\n    \
        return max(minutes - free, 0) * 0.25";
    let project = Project::python(
        source,
        "params = ['plan: one_of(\"a\", \"b\", \"c\", \"d\")', 'minutes: int(0, 3000)']",
    );
    let relations = project.discover_no_suspect("--operators increment");
    let guard =
        found(&relations, "holds", "f(plan, minutes + 1) ~= f(plan, minutes) + 1 / 4")["when"].to_string();
    ["50", "240", "900", "1180"].iter().for_each(|edge| assert_has(&guard, edge));
}

#[test]
fn two_runs_at_once_write_each_relation_once() {
    let project = Project::python("def f(x): return 3 * x", "params = ['x: int(-99, 99)']\n");
    let start = |seed| {
        project
            .command(&format!("discover --write --seed {seed}"))
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    [start(1), start(2)].iter_mut().for_each(|run| assert!(run.wait().unwrap().success()));
    let relations = project.expect_all_hold("--groups 5");
    let claims = std::collections::BTreeSet::from_iter(relations.iter().map(|it| it["holds"].to_string()));
    assert_eq!(claims.len(), relations.len(), "{}", project.read("a.mumt.toml"));
}
