//! What discovery writes passes `check`, and a crash is neither lost nor blamed on another function.

use serde_json::Value;

use crate::support::{Project, assert_has, found};

#[track_caller]
fn report(project: &Project, flags: &str) -> Value {
    project.run(&format!("discover --format json --seed 1 {flags}")).json()
}

/// The functions of the suspects and questions that say no more than that a call fails.
fn blamed(report: &Value) -> Vec<&str> {
    let all = ["relations", "questions"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    all.filter(|it| it["operator"] == "no_error").map(|it| it["function"].as_str().unwrap()).collect()
}

#[test]
fn a_crash_is_asked_about_and_kept_out_of_the_written_spec() {
    let source = "def render(name: str, template: str) -> str:\n    if '%d' in template:\n        \
        return template.replace('%d', str(name.day))\n    return template";
    let project = Project::new(&[("m.py", source)]);
    assert_eq!(blamed(&report(&project, "m.py:render --write --operators replace")), ["render"]);
    assert_has(&project.read("render.mumt.toml"), "crashes with AttributeError");
    assert!(!project.expect_all_hold("--seed 2").is_empty());
}

#[test]
fn a_refusal_is_written_as_rejects_and_a_crash_at_a_condition_as_requires() {
    let source = "def f(n):\n    if n == 400: raise ValueError(n)\n    return 3 * n + 0 // (n < 950)";
    let project = Project::python(source, "params = ['n: int(0, 999)']  # mine\n");
    assert_eq!(blamed(&report(&project, "--write --operators increment"))[0], "f");
    for part in ["# mine", "rejects = [\"ValueError\"]", "requires = [\"not n >"] {
        assert_has(&project.read("a.mumt.toml"), part);
    }
    assert!(!project.expect_all_hold("--seed 2").is_empty());
}

#[test]
fn no_constraint_weakens_a_relation_that_the_spec_has() {
    let own = "params = ['n: int(0, 999)']\n[relations]\nmine = 'f(n) >= 0'\n";
    let project = Project::python("def f(n): return 3 * n + 0 // (n - 400)", own);
    let before = project.read("a.mumt.toml");
    assert_has(&project.run("discover --seed 1 --write --operators increment").stdout, "not offered");
    assert_eq!(project.read("a.mumt.toml"), before);
}

#[test]
fn a_relation_that_fails_too_seldom_for_exploring_is_a_question_and_is_not_written() {
    let source = "import zlib\ndef f(x): return 2 * x + (zlib.crc32(repr(x).encode()) % 30_011 == 0)";
    let project = Project::python(source, "params = ['x: near(1234.5, 9876.25)']");
    let holds = "f(2 * x) ~= 2 * f(x)";
    found(&project.discover("--operators double"), "holds", holds);
    found(report(&project, "--write --operators double")["questions"].as_array().unwrap(), "question", holds);
    assert!(!project.read("a.mumt.toml").contains(holds));
}

#[test]
fn what_there_were_no_calls_left_to_check_is_not_written() {
    let project =
        Project::python("def f(a, b): return a * b", "params = ['a: float(1, 99)', 'b: float(1, 99)']");
    let before = project.read("a.mumt.toml");
    assert_has(&project.run("discover --seed 1 --write --calls 3000").stdout, "before the check");
    assert_eq!(project.read("a.mumt.toml"), before);
}

#[test]
fn a_crash_while_an_argument_is_made_is_the_makers() {
    let source = "class Span:\n    def __init__(self, lo, hi):\n        self.lo, self.hi, self.slope = lo, hi, 1 / (lo - 7)\n\
        def width(span): return span.hi - span.lo";
    let spec = "[functions]\nSpan = { python = 'm.py:Span', params = ['lo: int(0, 40)', 'hi: int(lo, 60)'] }\n\
        width = { python = 'm.py:width', params = ['span: result_of(Span)'] }";
    let project = Project::new(&[("m.py", source), ("s.mumt.toml", spec)]);
    for flags in ["", "--only width"] {
        assert_eq!(blamed(&report(&project, flags)), ["Span"]);
    }
}

#[test]
fn a_crash_on_inputs_of_the_declared_types_is_a_question_however_frequent() {
    for body in ["1 / (n % 2)", "[1, 2, 3][n]", "n.days", "int('9' * (n % 2)) + n"] {
        let project = Project::new(&[("m.py", &format!("def f(n: int): return {body}"))]);
        assert_eq!(blamed(&report(&project, "m.py --operators double")), ["f"], "{body}");
    }
    let refusing = "def f(n: int):\n    if n % 2: raise ValueError(n)\n    return n";
    assert_eq!(blamed(&report(&Project::new(&[("m.py", refusing)]), "m.py --operators double")), [""; 0]);
    let always = Project::node("exports.f = n => n.days.count;", "params = ['n: int(0, 99)']");
    assert_eq!(blamed(&report(&always, "")), ["f"]);
    assert_eq!(always.run("discover").code, 2, "nothing was explored");
}

#[test]
fn a_draft_names_the_crash_that_its_constraints_keep_out() {
    let project = Project::new(&[("m.py", "def f(n: int): return int('9' * (n % 2)) + n")]);
    assert_has(&project.run("init m.py --output -").stdout, "# Some inputs crash it with ValueError");
}

#[test]
fn no_relation_holds_by_ignoring_all_that_its_objects_contain() {
    let class = "class Offset:\n    def __init__(self, hours: int, minutes: int):\n        \
        self.name, self.__minutes = 'UTC', 60 * hours + minutes\n    \
        def __repr__(self): return f'Offset({self.__minutes})'\n";
    for equality in ["", "    def __eq__(self, other): return self.name == other.name"] {
        let project = Project::new(&[("m.py", &format!("{class}{equality}"))]);
        assert_eq!(
            report(&project, "m.py --operators replace,double,swap")["relations"],
            Value::Array(Vec::new())
        );
    }
}

#[test]
fn a_method_is_not_said_to_ignore_its_object() {
    let source = "class Shelf:\n    def __init__(self, name: str): self.name, self.books = name, []\n    \
        def count_with(self, more: int): return len(self.books) + more";
    let relations = Project::new(&[("m.py", source)]).discover("m.py --all");
    found(&relations, "holds", "Shelf_count_with(self, more + 1) == Shelf_count_with(self, more) + 1");
    assert!(
        relations.iter().all(|it| !it["holds"].as_str().unwrap().contains("other_self")),
        "{relations:#?}"
    );
}

#[test]
fn relabelling_runs_and_an_operator_that_cannot_is_named() {
    let params =
        "params = [\"s: text(0, 12, alphabet='abcde ')\"]\n[operators.odd]\non = 'text'\napply = 'x + 1'";
    let project = Project::python("def f(s): return len(s.split())", params);
    let holds = "f(s.translate(maketrans(\"abcde\", \"bcdea\"))) == f(s)";
    found(&project.discover("--operators relabel"), "holds", holds);
    assert_has(&project.run("discover --operators odd").stdout, "could not be tried: cannot apply `+`");
}
