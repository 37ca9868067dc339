//! When a relation fails, which call is wrong, and where in the code.

use serde_json::Value as Json;

use crate::papers::TRIANGLE_FAULTS;
use crate::support::{Project, assert_has, spec};

fn violated(project: &Project, flags: &str) -> Vec<Json> {
    // An explanation has a time limit that no flag raises. If a busy machine reached it, the report says so.
    let is_whole = |relation: &Json| relation["time_ran_out"] == serde_json::json!([]);
    let mut relations = Vec::new();
    for _ in 0..5 {
        relations = project.check(&format!("--explain {flags}"));
        if relations.iter().all(is_whole) {
            break;
        }
    }
    relations.retain(|it| it["status"] == "violated");
    assert!(!relations.is_empty());
    relations
}

fn top_lines(relation: &Json) -> Vec<&str> {
    relation["lines"].as_array().unwrap().iter().take(3).map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn the_medians_zones_come_out_exactly() {
    for (version, zone, branch) in
        [("first", "v <= u < w", "if u < v:"), ("second", "w < u <= v", "if u > v:")]
    {
        let project = Project::example("median");
        project.replace("median.mumt.toml", "without_first", &format!("without_{version}"));
        let relations = violated(&project, "--groups 1000");
        for relation in &relations {
            assert_eq!(relation["wrong_call"]["condition"], zone, "{relation:#}");
            assert_eq!(relation["cause"], relations[0]["cause"]);
        }
        assert_eq!(top_lines(&relations[0])[0], branch);
        assert_eq!(relations[0]["lines"][0]["is_missing_path"], true);
    }
}

#[test]
fn each_triangle_fault_gets_a_condition_and_its_line() {
    for (old, new) in TRIANGLE_FAULTS {
        let project = Project::example("triangle");
        project.replace("triangle.py", old, new);
        let relations = violated(&project, "--groups 1000");
        let is_sharp = |it: &Json| ["precision", "recall"].iter().all(|key| it[key].as_f64() >= Some(0.95));
        assert!(relations.iter().any(is_sharp), "{relations:#?}");
        let faulty = new.lines().next().unwrap();
        assert!(top_lines(&relations[0]).iter().any(|it| it.contains(faulty)), "{:#}", relations[0]);
    }
}

#[test]
fn lines_are_ranked_in_c_java_and_javascript() {
    let body = "{\n  if (x > 40)\n    return 3 * x + 1;\n  return 3 * x;\n}\n";
    let rest = spec(&["x: int(-100, 100)"], "f(-x) == -f(x)");
    for project in [
        Project::compiled("code.c", &format!("int f(int x) {body}"), &rest),
        Project::compiled("Code.java", &format!("public class Code {{ static int f(int x) {body}}}"), &rest),
        Project::node(&format!("exports.f = function (x) {body}"), &rest),
    ] {
        let relation = project.expect("violated", "--explain");
        assert_eq!(top_lines(&relation)[0], "return 3 * x + 1;", "{relation:#}");
        assert_eq!(relation["lines"][0]["line"], 3);
    }
}

#[test]
fn scattered_failures_have_no_simple_condition() {
    let source = "import zlib\ndef f(x): return abs(x) + zlib.crc32(str(x).encode()) % 1009 // 700";
    let project = Project::python(source, &spec(&["x: int(-100000, 100000)"], "f(-x) == f(x)"));
    assert_has(&project.run("check --seed 1").stdout, "no simple condition");
    let unexplained = project.run("check --seed 1 --no-explain");
    assert!(unexplained.code == 1 && !unexplained.stdout.contains("fails when"), "{}", unexplained.stdout);
}

#[test]
fn a_call_is_not_blamed_on_the_strength_of_one_group() {
    let source = "def f(x): return x // 5 if x > 600 else x";
    let project = Project::python(source, &spec(&["x: int(0, 1000)"], "f(x + 100) >= f(x)"));
    let relation = project.expect("violated", "--explain");
    assert!(relation["wrong_call"].is_null(), "{relation:#}");
}

#[test]
fn a_condition_that_leaves_out_its_own_counterexample_is_not_given() {
    // Nearly all failures are of large numbers, but the smallest is not.
    let source = "def f(x): return x * x == 0 or x > 500000";
    let project = Project::python(source, &spec(&["x: int(0, 1000000)"], "not f(x)"));
    let relation = project.expect("violated", "--explain");
    assert_eq!(relation["counterexample"]["vars"]["x"], 0);
    if let Some(condition) = relation["condition"].as_str() {
        project.replace("a.mumt.toml", "not f(x)", &format!("f(x) and ({condition})"));
        project.replace("a.mumt.toml", "int(0, 1000000)", "int(0, 0)");
        project.expect("holds", "--groups 1");
    }
}

#[test]
fn the_zone_of_a_wrong_call_covers_that_call() {
    // In the second, nearly all wrong calls are of large numbers, but the smallest is not.
    for (wrong, smallest) in [("x > 700", 701), ("x > 700 or x == 1", 1)] {
        let source = format!("def f(x): return 2 * x if {wrong} else x");
        let rest = "params = ['x: int(0, 1000)']\n[relations]\n\
            gap = { holds = 'f(x) - f(y) == x - y', vars = ['x: int(0, 1000)', 'y: int(0, 1000)'] }";
        let call = &Project::python(&source, rest).expect("violated", "--explain")["wrong_call"];
        assert_eq!(call["args"][0], smallest, "{call:#}");
        assert!(smallest == 1 || call["condition"].is_string(), "{call:#}");
        if let Some(condition) = call["condition"].as_str() {
            let only = format!("x: int({smallest}, {smallest})");
            Project::python(&source, &spec(&[&only], &format!("f(x) > 0 and ({condition})")))
                .expect("holds", "--groups 1");
        }
    }
}

#[test]
fn a_few_groups_support_no_condition() {
    let source = "import time\ndef f(x):\n    time.sleep(0.1)\n    return x > 300";
    let project = Project::python(source, &spec(&["x: float(0, 1000)"], "f(x)"));
    assert!(project.expect("violated", "--explain --time 2 --jobs 1")["condition"].is_null());
}

#[test]
fn always_is_said_only_of_what_always_fails() {
    for (source, words) in [
        ("import time\ndef f(x): return time.sleep(0.05) or False", "fails when   always"),
        (
            "import zlib\ndef f(x): return zlib.crc32(repr(x).encode()) % 97 == 5",
            "fails when   nearly always",
        ),
    ] {
        let project = Project::python(source, &spec(&["x: float(1, 1000)"], "f(x)"));
        assert_has(&project.run("check --seed 1 --groups 50").stdout, words);
    }
}

#[test]
fn a_small_domain_is_its_own_evidence() {
    for (holds, condition) in [("f(x) < 0", "True"), ("f(x) < 3", "x > 2")] {
        let project = Project::python("def f(x): return x", &spec(&["x: int(0, 6)"], holds));
        assert_eq!(
            project.expect("violated", "--explain")["condition"].as_str().map(|it| it.replace(">= 3", "> 2")),
            Some(condition.into())
        );
    }
}

#[test]
fn each_of_ten_separate_failures_gets_its_condition_and_its_line() {
    let source = (0..10).map(|at| {
        format!("def f{at}(n):\n    if n > {}:\n        return -{at}\n    return n\n", 300 + 50 * at)
    });
    let functions =
        (0..10).map(|at| format!("f{at} = {{ python = 'code.py:f{at}', params = ['n: int(0, 999)'] }}\n"));
    let relations = (0..10).map(|at| format!("r{at} = 'f{at}(n + 1) > f{at}(n)'\n"));
    let spec =
        format!("[functions]\n{}[relations]\n{}", String::from_iter(functions), String::from_iter(relations));
    let project = Project::new(&[("code.py", &String::from_iter(source)), ("a.mumt.toml", &spec)]);
    let relations = violated(&project, "");
    assert_eq!(relations.len(), 10);
    for (at, relation) in relations.iter().enumerate() {
        assert_eq!(top_lines(relation)[0].trim(), format!("return -{at}"));
        assert_eq!(relation["condition"], format!("n >= {}", 300 + 50 * at));
    }
}

#[test]
fn a_report_says_why_it_has_no_line_or_condition() {
    let slow = Project::python(
        "import time\ndef f(n):\n    time.sleep(0.15)\n    return n % 3",
        &spec(&["n: int(0, 999)"], "f(n) < 2"),
    );
    assert_has(&slow.run("check --seed 1 --time 2s").stdout, "time ran out");
    let straight = Project::python("def f(n):\n    return n % 3", &spec(&["n: int(0, 999)"], "f(n) < 2"));
    assert_has(&straight.run("check --seed 1").stdout, "look at");
}
