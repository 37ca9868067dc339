//! Objects as recipes, on the same classes in Python, JavaScript and Java.

use std::process::Command;

use serde_json::{Value as Json, json};

use crate::support::{Project, assert_has, verdicts};

const LANGUAGES: [&str; 3] = ["python", "node", "java"];
const OVERLAP: &str = "r = { holds = 'a.overlaps(b) == b.overlaps(a)', vars = ['a: span', 'b: span'] }";

fn project(language: &str, relations: &str) -> Project {
    let file = if language == "node" { "shapes.js" } else { "shapes.py" };
    let [span, point, widest, pile, drain] = match language {
        "java" => {
            ["Span.java:Span", "Span.java:point", "Span.java:widest", "Pile.java:Pile", "Pile.java:drain"]
                .map(String::from)
        }
        _ => ["Span", "Span.point", "widest", "Pile", "drain"].map(|name| format!("{file}:{name}")),
    };
    let project = Project::copy_of("tests/subjects/objects");
    let spec = format!(
        "[domains]
        span = 'result_of(Span)'
        pile = 'result_of(Pile)'
        [functions]
        Span = {{ {language} = '{span}', params = ['lo: int(0, 20)', 'hi: int(lo, 30)'] }}
        point = {{ {language} = '{point}', params = ['at: int(0, 20)'] }}
        widest = {{ {language} = '{widest}', params = ['spans: list(span, 1, 5)'] }}
        Pile = {{ {language} = '{pile}', params = ['items: list(int(0, 9), 0, 5)'] }}
        drain = {{ {language} = '{drain}', params = ['p: pile'] }}
        [relations]
        {relations}"
    );
    project.write("a.mumt.toml", spec);
    project
}

/// What a counterexample's code prints when it runs without mumt.
fn printed(project: &Project, language: &str, relation: &Json) -> String {
    let lines = relation["counterexample"]["code"].as_array().unwrap().iter();
    let code = lines.map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join("\n");
    project
        .write("Main.java", format!("class Main {{ public static void main(String[] args) {{ {code} }} }}"));
    let words: [&str; 3] = match language {
        "python" => ["python3", "-c", &code],
        "node" => ["node", "-e", &code],
        _ => ["sh", "-c", "javac *.java && java Main"],
    };
    let output = Command::new(words[0]).args(&words[1..]).current_dir(project.path("")).output().unwrap();
    assert!(output.status.success(), "{code}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().to_lowercase()
}

#[test]
fn methods_properties_and_equality_are_the_objects_own() {
    for language in LANGUAGES {
        project(language, include_str!("../subjects/objects/relations.toml"))
            .expect_named_verdicts(1, "--groups 40 --jobs 1");
    }
}

#[test]
fn operators_are_the_objects_own() {
    let relations = "true_or = { holds = 'a | b == b | a == a.hull(b)', vars = ['a: span', 'b: span'] }
        true_sum = 'sum(spans).width >= widest(spans)'
        true_left_operand = { holds = 'after(p + q, p) == p', vars = ['p: pile', 'q: pile'] }
        false_right_operand = { holds = 'after(p + q, q) == q', vars = ['p: pile', 'q: pile'] }
        broken_no_operator = { holds = 'a * a == a', vars = ['a: span'] }";
    project("python", relations).expect_named_verdicts(1, "--groups 40");
}

#[test]
fn a_failure_shrinks_to_the_least_recipes_and_its_code_runs() {
    let relations = format!(
        "{OVERLAP}
        listed = 'widest(spans) < 3 or len(spans) < 2'
        changed = {{ holds = 'after(after(p.push(7)).take(q), q) == q or after(p.push(7)).pop() == 0', vars = ['p: pile', 'q: pile'] }}"
    );
    for language in LANGUAGES {
        let project = project(language, &relations);
        let [overlap, listed, changed] = project.check("--groups 200 --jobs 1").try_into().unwrap();
        assert_eq!(overlap["counterexample"]["vars"], json!({"a": "Span(0, 2)", "b": "Span(1, 1)"}));
        assert_eq!(listed["counterexample"]["vars"], json!({"spans": ["Span(0, 0)", "Span(0, 3)"]}));
        assert_eq!(changed["counterexample"]["vars"], json!({"p": "Pile([])", "q": "Pile([0])"}));
        assert_eq!(printed(&project, language, &overlap), "true\nfalse\n");
        assert!(printed(&project, language, &changed).ends_with("\n7\n"));
    }
}

#[test]
fn code_shows_the_objects_of_a_step_that_the_language_cannot_write() {
    let project = project("java", "r = 'Span(lo, hi).width < 3'");
    assert_eq!(printed(&project, "java", &project.expect("violated", "--jobs 1")), "[0, 3]\n");
}

#[test]
fn code_tells_a_package_from_a_file() {
    let project = Project::new(&[
        (
            "node_modules/box.js/index.js",
            "exports.Box = class { constructor(n) { this.n = n; } twice() { return 2 * this.n; } };",
        ),
        (
            "a.mumt.toml",
            "functions.Box = { node = 'box.js:Box', params = ['n: int(0, 9)'] }\nrelations.r = 'Box(n).twice() < 5'",
        ),
    ]);
    assert_eq!(printed(&project, "node", &project.expect("violated", "")), "6\n");
}

#[test]
fn an_object_that_cannot_print_itself_shows_its_fields() {
    for (language, shown) in LANGUAGES.into_iter().zip(["_items", "#items", "items"]) {
        let report = project(language, "r = 'Pile(items) == Pile(items[::-1])'")
            .run("check --seed 1 --no-explain --jobs 1");
        assert_has(&report.stdout, &format!("Pile([1, 0]) = Pile({{\"{shown}\": [1, 0]"));
    }
}

#[test]
fn a_recipe_is_saved_and_replayed() {
    let project = project("python", OVERLAP);
    let found = project.expect("violated", "");
    let again = &project.run("check --groups 1 --seed 2 --no-explain --format json").json()["relations"][0];
    assert_eq!((&again["counterexample"], &again["replayed"]), (&found["counterexample"], &true.into()));
    project.replace("shapes.py", "self.contains(other.hi)", "other.contains(self.lo)");
    assert_eq!(project.run("check --groups 100").code, 0);
}

#[test]
fn objects_outlive_their_worker() {
    for language in ["python", "node"] {
        let relations = "r = { holds = 'a.hull(a).crash() == a.lo', vars = ['a: span'] }";
        let relation = project(language, relations).expect("error", "--groups 10 --jobs 1");
        assert_eq!(relation["counterexample"]["vars"], json!({"a": "Span(7, 7)"}));
    }
}

#[test]
fn shards_find_what_one_run_does() {
    let project = project("python", OVERLAP);
    let single = project.check("--groups 100");
    std::fs::remove_dir_all(project.path(".mumt")).unwrap();
    for shard in 1..=2 {
        let run =
            project.run(&format!("check --seed 1 --groups 100 --no-explain --shard {shard}/2 --format json"));
        project.write(&format!("parts/{shard}.json"), run.stdout);
    }
    let merged = project.run("merge parts --format json").json();
    assert_eq!(verdicts(merged["relations"].as_array().unwrap()), verdicts(&single));
}

#[test]
fn a_condition_names_the_numbers_of_a_recipe() {
    let project = project("python", "r = { holds = 'not a.ends()[0].contains(12)', vars = ['a: span'] }");
    assert_eq!(project.expect("violated", "--explain")["condition"], "a.lo == 12");
}

#[test]
fn the_second_look_nudges_the_numbers_of_a_recipe() {
    let source = "class Line:\n    def __init__(self, x): self._x = x\n    def past(self, y): return (self._x + y) - y";
    let with = |slope: &str| {
        let spec = format!(
            "functions.Line = {{ python = 'code.py:Line', params = ['x: float(0.5, 1)'] }}
            relations.r = {{ holds = 'a.past(1) - a.past(3) * {slope} ~= 0', vars = ['a: result_of(Line)'] }}"
        );
        Project::new(&[("code.py", source), ("a.mumt.toml", &spec)])
    };
    assert!(with("1").expect("holds", "--groups 200")["rounding"].as_u64() > Some(10));
    with("1.000001").expect("violated", "--groups 200");
}

#[test]
fn after_must_name_an_argument() {
    let project =
        project("python", "r = { holds = 'after(p.push(1), q) == q', vars = ['p: pile', 'q: pile'] }");
    assert_has(&project.refusal("check"), "a call and one of its arguments");
}

#[test]
fn a_chain_that_is_run_in_one_request_keeps_its_verdict() {
    let source = "
class Bag:
    def __init__(self, n):
        self.n = n
    def add(self, by):
        return Bag(self.n + by)
    def touch(self):
        pass
    def items(self):
        return []
def f(bag):
    return bag.n
def nothing(bag):
    pass
def broken(n):
    raise KeyError(n)
";
    let rest = "params = ['bag: result_of(Bag)']
[functions]
Bag = { python = 'code.py:Bag', params = ['n: int(0, 999)'] }
broken = { python = 'code.py:broken', params = ['n: int(0, 999)'], rejects = ['KeyError'] }
huge = { python = 'code.py:f', params = ['bag: result_of(Bag)'], requires = ['bag.n > 5000'] }
nothing = { python = 'code.py:nothing', params = ['bag: result_of(Bag)'] }
[vars]
a = 'result_of(Bag)'
lost = 'result_of(broken)'
k = 'int(1, 9)'
[relations]
true_chain = 'a.add(by=k + 1).add(by=-k - 1) == a'
true_call = 'f(a.add(k)) == f(a) + k'
false_chain = 'a.add(by=k).add(by=-1) == a'
false_call = 'f(a.add(k)) == f(a)'
empty_itself = 'f(a) == f(a)'
empty_nothing = 'nothing(a.add(k)) == nothing(a)'
empty_touch = 'a.add(1).touch() == a.add(2).touch()'
empty_items = 'a.add(1).items() == a.add(2).items()'
empty_required = 'huge(a.add(k)) == huge(a) + k'
empty_maker = 'raises(lost.touch())'
";
    Project::python(source, rest).expect_named_verdicts(1, "--groups 200");
}
