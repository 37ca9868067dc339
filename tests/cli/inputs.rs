//! Inputs that are learnt from the author's examples, from tests, from refusals and from coverage.

use serde_json::Value;

use crate::support::{Project, assert_has};

const PERIODS: &str = r#"
import re

def seconds(period):
    """
    >>> seconds("P3DT4H")
    273600
    """
    match = re.fullmatch(r"P(\d+)DT(\d+)H", period)
    if not match:
        raise ValueError(period)
    return int(match[1]) * 86400 + int(match[2]) * 3600

def weighted(xs, weights):
    if len(xs) != len(weights):
        raise ValueError("lengths differ")
    return sum(x * w for x, w in zip(xs, weights))

def nth(xs: list[int], k: int):
    if not 0 <= k < len(xs):
        raise IndexError(k)
    return sorted(xs)[k]

def rounded(x: float, mode="near"):
    if mode == "down":
        return x // 1
    if mode != "near":
        raise ValueError(mode)
    return (x + 0.5) // 1
"#;

fn status<'r>(report: &'r Value, name: &str) -> &'r Value {
    let mut functions = report["functions"].as_array().unwrap().iter();
    &functions.find(|it| it["name"] == name).unwrap_or_else(|| panic!("{name}: {report:#}"))["status"]
}

#[test]
fn a_draft_has_examples_options_and_constraints_and_says_where_they_are_from() {
    let project = Project::new(&[("periods.py", PERIODS)]);
    let spec = project.run("init periods.py --output -").stdout;
    for wanted in [
        "'period: near(\"P3DT4H\")',  # from its doctests",
        "len(xs) == len(weights)",
        "k < len(xs)",
        "mode: one_of(\"near\", \"down\")",
        "rejects = [\"IndexError\"]",
    ] {
        assert_has(&spec, wanted);
    }
    let report = project.run("discover periods.py --seed 1 --format json").json();
    ["seconds", "weighted", "nth", "rounded"]
        .iter()
        .for_each(|name| assert_eq!(status(&report, name), "explored", "{report:#}"));
}

#[test]
fn one_function_is_fed_with_the_results_of_another() {
    let source = "import zlib\ndef pack(text: str): return zlib.compress(text.encode())\ndef unpack(blob): return zlib.decompress(blob).decode()";
    let project = Project::new(&[("packing.py", source)]);
    assert_has(&project.run("init packing.py").stdout, "unpack(blob: pack_result)");
    assert_has(&project.run("discover --seed 1").stdout, "unpack(pack(text)) == text");
}

#[test]
fn a_name_that_suggests_a_fraction_does_not_bound_an_integer() {
    let project = Project::new(&[("code.py", "def ratio(p: int, q: int): return p * q")]);
    assert_has(&project.run("init code.py").stdout, "p: int(-1000, 1000)");
}

#[test]
fn the_calls_of_a_projects_tests_are_recorded() {
    let python = [
        ("tags.py", "def year(tag): return int(tag.split('@')[1].split('/')[0]) + 1"),
        ("test_tags.py", "import tags\nassert tags.year('ann@2020/x') == 2021"),
    ];
    let node = [
        (
            "tags.js",
            "exports.year = function year(tag) { return Number(tag.split('@')[1].split('/')[0]) + 1; };",
        ),
        ("test.js", "require('./tags.js').year('ann@2020/x');"),
    ];
    for (files, runner) in [(python, "python3"), (node, "node")] {
        let project = Project::new(&files);
        project.write("tests.sh", format!("{runner} {}", files[1].0));
        std::fs::set_permissions(
            project.path("tests.sh"),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        assert_has(
            &project.run(&format!("init {} --tests ./tests.sh", files[0].0)).stderr,
            "are stored in the spec",
        );
        assert_has(&project.read("tags.mumt.toml"), "'tag: near(\"ann@2020/x\")',  # from the tests");
        assert_has(&project.refusal(&format!("init {} --force --tests true", files[0].0)), "made no call");
    }
}

#[test]
fn coverage_leads_a_check_to_a_branch_that_chance_would_not_reach() {
    let source = "def f(s):\n    if s[:1] == '<':\n        if s[1:2] == '!':\n            if s[2:3] == '[':\n                if s[3:4] == 'C':\n                    return -1\n    return len(s)";
    let project = Project::python(source, "params = ['s: text(0, 12)']");
    project.write("a.mumt.toml", project.read("a.mumt.toml") + "\n[relations]\nr = 'f(s) >= 0'");
    assert_eq!(project.expect("violated", "--groups 2000")["counterexample"]["vars"]["s"], "<![C");
}

#[test]
fn a_failure_near_an_example_shrinks_in_its_shape() {
    let source = "def f(v):\n    major, minor, patch = map(int, v.split('.'))\n    return minor < 20";
    let project = Project::python(source, "params = ['v: near(\"1.12.3\")']\nrejects = ['ValueError']");
    project.write("a.mumt.toml", project.read("a.mumt.toml") + "\n[relations]\nr = 'f(v)'");
    assert_eq!(project.expect("violated", "")["counterexample"]["vars"]["v"], "0.20.0");
}

#[test]
fn a_run_that_explores_nothing_is_no_success() {
    let source = "def load(session):\n    rows = session.query()\n    return len(rows)";
    let run = Project::new(&[("code.py", source)]).run("discover code.py --seed 1");
    assert_eq!(run.code, 2, "{}", run.stdout);
    assert_has(&run.stdout, "never ran code.py:3");
    assert_has(&run.stderr, "mumt init --tests");
}

#[test]
fn an_option_of_bytes_is_never_random_and_a_function_of_no_result_says_so() {
    let source = "def shift(data: bytes, table: bytes = b'abc' * 86):\n    return bytes(table[it] for it in data)\ndef log(x: int):\n    pass";
    let project = Project::new(&[("tables.py", source)]);
    let spec = project.run("init tables.py --output -").stdout;
    assert!(spec.contains("data: bytes(") && !spec.contains("table: bytes("), "{spec}");
    assert_has(&project.run("discover tables.py --seed 1").stdout, "log: it always returned None");
}

#[test]
fn a_parameter_with_documented_bounds_is_also_tried_as_a_list() {
    let source = "def f(share):\n    \"\"\":param share: a number between 0 and 1\"\"\"\n    \
        if isinstance(share, list):\n        total = sum(share)\n        count = len(share)\n        \
        return total / count\n    return share";
    let run = Project::new(&[("code.py", source)]).run("discover code.py --seed 1 --operators double");
    assert_has(&run.stderr, "either(float(0, 1), list(float(0, 1), 1, 5))");
}
