//! The terminal, JSON and JUnit reports, and the flags that bound a run.

use crate::support::{Project, assert_has, spec};

#[test]
fn a_failure_shows_its_values_its_calls_and_a_replay_command_that_works() {
    let project = Project::example("median");
    let shown = project.run("check --seed 7 --only swap_uv").stdout;
    let expected = "    u = 0, v = 1, w = 2\n    median(1, 0, 2) = 2\n    median(0, 1, 2) = 1\n";
    assert!(shown.starts_with("✗ swap_uv   median(v, u, w) == median(u, v, w)"), "{shown}");
    assert_has(&shown, &format!("median.mumt.toml:7\n{expected}"));
    let replay = shown.split("replay       mumt ").nth(1).unwrap().lines().next().unwrap();
    assert_has(&Project::example("median").run(replay).stdout, expected);
}

#[test]
fn colour_obeys_no_color() {
    let coloured = |project: Project| {
        let shown = project.with("CLICOLOR_FORCE", "1").run("check --groups 5").stdout;
        assert_has(&shown, "swap_uv");
        shown.contains('\x1b')
    };
    assert!(coloured(Project::example("median").with("NO_COLOR", "")));
    assert!(!coloured(Project::example("median").with("NO_COLOR", "1")));
}

#[test]
fn junit_has_a_case_for_each_relation_and_keeps_text_as_text() {
    let rest = "params = ['n: int(0, 9)']\n[relations]\nok = 'f(0) == 0'\nbad = 'f(0) < 0'\nboom = 'f(n) == 0'\nnone = 'f(n) == 0 or f(0) == f(99)'";
    let project = Project::python(
        "def f(n):\n    if n: raise OSError('</a>]]>\\x00\\x1b[2J')\n    return 0",
        &rest.replace("f(n) == 0 or ", ""),
    );
    let run = project.run("check --junit out/report.xml");
    assert!(!run.stdout.contains('\x1b'));
    let xml = project.read("out/report.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases: Vec<_> = document.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    let kinds: Vec<_> =
        cases.iter().map(|case| case.first_element_child().map(|it| it.tag_name().name())).collect();
    assert_eq!(kinds, [None, Some("failure"), Some("error"), Some("failure")]);
    assert_has(cases[2].first_element_child().unwrap().text().unwrap(), "</a>]]>");
}

#[test]
fn time_ends_a_search_that_groups_would_not() {
    let project = Project::python(
        "import time\ndef f(x):\n    time.sleep(0.01)\n    return x",
        &spec(&["x: float(0, 1)"], "f(x) == x"),
    );
    assert!(project.expect("untested", "--time 0.3 --groups 1000000")["groups"].as_u64().unwrap() < 100);
}

#[test]
fn without_a_path_all_specs_below_the_folder_are_checked() {
    let text = "[functions.f]\npython = 'math:fabs'\nparams = ['x: float(-1, 1)']\n[relations]\neven = 'f(-x) == f(x)'";
    let project = Project::new(&[
        ("a.mumt.toml", text),
        ("deep/b.mumt.toml", text),
        ("node_modules/c.mumt.toml", "?"),
        (".venv/d.mumt.toml", "?"),
    ]);
    let specs: Vec<_> = project.expect_all_hold("--groups 5").iter().map(|it| it["spec"].clone()).collect();
    assert_eq!(specs, ["a.mumt.toml", "deep/b.mumt.toml"]);
}
