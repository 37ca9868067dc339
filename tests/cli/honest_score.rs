//! A score counts every mutant, and no shortcut changes it.

use serde_json::Value;

use crate::support::{Project, assert_has, git};

/// It notices few faults.
const WEAK: &str = "params = ['n: int(0, 60)']\n[relations]\ngrows = 'f(n + 1) > f(n)'\n";
const EXACT: &str = "params = ['n: int(0, 60)']\n[relations]\nexact = 'f(n) == 2 * n + 1'\n";

fn score(project: &Project, flags: &str) -> Value {
    project.run(&format!("score --seed 1 --jobs 1 --groups 20 --format json {flags}")).json()
}

fn statuses(report: &Value) -> Vec<[&str; 2]> {
    let mutants = report["mutants"].as_array().unwrap();
    assert!(!mutants.is_empty(), "{report:#}");
    mutants.iter().map(|mutant| ["id", "status"].map(|key| mutant[key].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_status(report: &Value, id: &str, status: &str) {
    assert!(statuses(report).contains(&[id, status]), "no {status} `{id}` in {:#?}", statuses(report));
}

fn project(function: &str, files: &[(&str, &str)], rest: &str) -> Project {
    let project = Project::new(files);
    project.write("a.mumt.toml", format!("[functions.f]\n{function}\n{rest}"));
    project
}

fn commit(project: &Project) {
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(project, step);
    }
}

/// The exit code of a check of the changes since the last commit.
fn gate(project: &Project) -> i32 {
    project.run("score --seed 1 --jobs 1 --groups 20 --since HEAD --min 90%").code
}

#[test]
fn code_that_no_relation_runs_lowers_the_score() {
    let python =
        Project::python("def f(n):\n    return n + n + 1\n\ndef tax(n):\n    return n * 3 // 10\n", EXACT);
    let node = Project::node("exports.f = (n) => n + n + 1;\nexports.tax = (n) => n * 3 / 10;\n", EXACT);
    python.write("other.py", "def fee(n):\n    return n * 7\n");
    node.write("other.js", "exports.fee = (n) => n * 7;\n");
    for project in [python, node] {
        let report = score(&project, "--mutate .");
        assert_status(&report, "tax: 3 -> 4", "unreached");
        assert_status(&report, "fee: 7 -> 8", "unreached");
        assert!(report["score"].as_f64() < Some(0.5) && report["score"] == report["reached"], "{report:#}");
        assert_eq!(report["score_of_reached"], 1.0);
        let run = project.run("score --groups 20 --mutate . --min 90%");
        assert_eq!(run.code, 1);
        assert_has(&run.stdout, "and catch 100.0% of those");
    }
}

#[test]
fn state_outside_the_project_passes_from_no_mutant_to_the_next() {
    let library = "KEPT = {}\nSCALE = [1]\nclass Box:\n    def __init__(self): self.items = {}\n";
    let sources = [
        // A library's object as a cache, a cache in the library itself, and a setting that only a mutant changes.
        "import lib\nBOX = lib.Box()\ndef rate(n):\n    return n * 2\ndef f(n):\n    if n not in BOX.items: BOX.items[n] = rate(n)\n    return BOX.items[n]",
        "import lib\ndef rate(n):\n    return n * 2\ndef f(n):\n    if n not in lib.KEPT:\n        lib.KEPT[n] = rate(n)\n    return lib.KEPT[n]",
        "import lib\ndef f(n):\n    lib.SCALE[0] *= 1\n    return n * 2 * lib.SCALE[0]",
    ];
    for source in sources {
        let project = Project::python(source, WEAK);
        project.write("site-packages/lib.py", library);
        let path = project.path("site-packages");
        let project = project.with("PYTHONPATH", path);
        assert_eq!(statuses(&score(&project, "")), statuses(&score(&project, "--exhaustive")), "{source}");
    }
}

#[test]
fn es_imports_are_followed_to_any_depth() {
    let files = [
        ("code.mjs", "import { rate } from './all.mjs';\nexport const f = (n) => rate(n) + 1;\n"),
        ("all.mjs", "export { twice as rate } from './deep/rate.mjs';\n"),
        ("deep/rate.mjs", "export const twice = (n) => n * 2;\nexport const idle = (n) => n * 9;\n"),
    ];
    let project = project("node = 'code.mjs:f'", &files, WEAK);
    let report = score(&project, "");
    assert_status(&report, "twice: 2 -> 3", "missed");
    assert!(!report.to_string().contains("idle"));
    commit(&project);
    project.replace("deep/rate.mjs", "n * 2", "n * 3 + 7");
    assert_eq!(gate(&project), 1);
}

#[test]
fn imports_are_followed_between_commonjs_and_es_modules() {
    let files = [
        ("code.cjs", "exports.f = async (n) => (await import('./rate.mjs')).rate(n);\n"),
        ("rate.mjs", "import base from './base.cjs';\nexport const rate = (n) => base(n) + 7;\n"),
        ("base.cjs", "module.exports = function base(n) { return n + n; };\n"),
    ];
    let report = score(&project("node = 'code.cjs:f'", &files, WEAK), "");
    assert_status(&report, "rate: 7 -> 8", "missed");
    assert_status(&report, "base: n + n -> n - n", "killed");
    assert_status(&report, "base: n + n -> n * n", "missed");
}

#[test]
fn a_mutant_whose_results_cannot_be_read_is_neither_caught_nor_equivalent() {
    let source = "class Pile:\n    def __init__(self, n):\n        self.size, self.rest = n, (it * 5 for it in range(n))\n\
        def f(n):\n    return Pile(n)";
    let rest = "params = ['n: int(0, 60)']\n[relations]\nsize = 'f(n).size == n'";
    assert_status(&score(&Project::python(source, rest), ""), "__init__: 5 -> 6", "undecided");
}

#[test]
fn java_methods_are_followed_into_other_files() {
    let span = "package a;\nimport a.b.*;\npublic class Span {\n  final int n;\n  private Span(int n) { this.n = n; }\n  \
        public static Span f(int n) { return new Span(n); }\n  public int width() { return Rates.of(n) + 5; }\n}";
    let rates = "package a.b;\npublic class Rates { public static int of(int n) { return n * 2; } }";
    let rest = "params = ['n: int(0, 60)']\n[relations]\nnatural = 'f(n).width() >= 0'";
    let report = score(
        &project("java = 'a/Span.java:f'", &[("a/Span.java", span), ("a/b/Rates.java", rates)], rest),
        "",
    );
    assert_status(&report, "width: 5 -> 6", "missed");
    assert_status(&report, "of: 2 -> 3", "missed");
}

#[test]
fn a_folder_that_is_named_like_installed_code_is_the_projects_own() {
    let files = [
        ("python-packages/code.py", "from rates import rate\ndef f(n):\n    return rate(n) + 1\n"),
        ("python-packages/rates.py", "def rate(n):\n    return n * 2\n"),
    ];
    let report = score(&project("python = 'python-packages/code.py:f'", &files, WEAK), "");
    assert_status(&report, "rate: 2 -> 3", "missed");
}

#[test]
fn no_changed_code_is_overlooked() {
    let source = "from rates import RATE\ndef f(n):\n    n = abs(n)\n    return n * RATE + 1\n";
    let project = Project::python(source, WEAK);
    let files = [
        ("code.py", source),
        ("rates.py", "RATE = 2\n"),
        ("other.py", ""),
        ("fast.pyx", ""),
        ("test_code.py", ""),
    ];
    files.iter().for_each(|(name, text)| project.write(name, text));
    commit(&project);
    for (name, text, code) in [
        ("code.py", source.replace("def f(n):\n", "def f(n):\n    # A remark.\n"), 0),
        ("test_code.py", "def test_f():\n    assert 1 + 1 == 2\n".into(), 0),
        ("rates.py", "RATE = 3\n".into(), 1),
        ("fast.pyx", "cdef int rate = 3\n".into(), 1),
        ("code.py", source.replace("    n = abs(n)\n", ""), 1),
        ("code.py", format!("{source}def tax(n):\n    return n * 3\n"), 1),
        ("other.py", "def tax(n):\n    return n * 3\n".into(), 1),
        ("other.py", "def tax(n):\n    return round(n)\n".into(), 1),
    ] {
        let before = project.read(name);
        project.write(name, &text);
        assert_eq!(gate(&project), code, "{name}: {text}");
        project.write(name, before);
    }
    project.write("a.mumt.toml", project.read("a.mumt.toml") + "exact = 'f(n) == 3 * n + 1'");
    project.write("rates.py", "RATE = 3\n");
    assert_eq!(gate(&project), 0);
}

#[test]
fn time_ends_the_first_run_and_earns_no_score() {
    let project = Project::python(
        "import time\ndef f(n):\n    time.sleep(1)\n    return n + 1",
        &WEAK.replace("60", "99999"),
    );
    let run = project.run("score --time 2s --format json");
    assert_eq!(
        (run.code, &run.json()["time_ran_out"], &run.json()["score"]),
        (1, &true.into(), &Value::Null)
    );
}

#[test]
fn a_mutant_that_was_compared_on_too_few_inputs_is_not_taken_for_equivalent() {
    let source = "from time import sleep\nPAUSE = 0.01\ndef f(n):\n    sleep(PAUSE)\n    return n + 0";
    let project = Project::python(source, &WEAK.replace("60", "99999"));
    commit(&project);
    project.replace("code.py", "n + 0", "n if n != -5 else n");
    let report = score(&project, "--since HEAD --sample 3");
    assert!(
        report["counts"]["undecided"].as_u64() > Some(0) && report["counts"]["no_difference"] == 0,
        "{report:#}"
    );
    assert_has(&report["notes"].to_string(), "time ran out");
}

#[test]
fn the_mutants_of_an_unconfined_function_need_consent() {
    let project = Project::python("def f(n): return n + n + 1", &format!("confine = false\n{EXACT}"));
    for command in ["score", "discover --score"] {
        assert_has(&project.run(command).stderr, "`--no-confine`");
    }
    assert_eq!(score(&project, "--no-confine --shards 2")["score"], 1.0);
}

#[test]
fn a_survivor_meets_the_inputs_of_every_function_that_runs_it() {
    let source = "def _rate(n):\n    return 3 if n == 4711 else 2\ndef f(n):\n    return _rate(n) * n\ndef g(n):\n    return _rate(n) + n\n\
        def h(n):\n    return n + 0\n";
    let rest = "params = ['n: int(0, 60)']\n[functions]\ng = { python = 'code.py:g', params = ['n: int(0, 5000)'] }\n\
        h = { python = 'code.py:h', params = ['n: int(0, 5000)'] }\n[relations]\na = 'f(n + 1) > f(n)'\nb = 'g(n) > -9'\nc = 'h(n) > -9'\n";
    let project = Project::python(source, rest);
    let report = score(&project, "");
    assert_status(&report, "_rate: 3 -> 4", "missed");
    assert_eq!(statuses(&report), statuses(&score(&project, "--exhaustive")));
}
