//! Drafts of classes, and of names that two languages have.

use crate::support::{Project, assert_has};

const SPANS: &str = r#"
import socket

class Span:
    def __init__(self, lo: int, hi: int):
        self.lo, self.hi = min(lo, hi), max(lo, hi)
    def union(self, other: "Span") -> "Span":
        return Span(min(self.lo, other.lo), max(self.hi, other.hi))
    def width(self) -> int:
        return self.hi - self.lo
    def send(self, to: socket.socket): ...
"#;

#[test]
fn a_class_is_drafted_with_its_methods() {
    let project = Project::new(&[("spans.py", SPANS)]);
    let run = project.run("init spans.py:Span --output -");
    for wanted in
        ["span = \"result_of(Span)\"", "[functions.Span_union]", "\"self: span\"", "\"other: span\""]
    {
        assert_has(&run.stdout, wanted);
    }
    assert_has(&run.stderr, "`Span.send` is left out");
    let chosen = project.run("init spans.py --operation Span_width --output -").stdout;
    assert!(chosen.contains("[functions.Span]") && !chosen.contains("Span_union"), "{chosen}");
}

#[test]
fn the_draft_of_a_class_runs() {
    let project = Project::new(&[("spans.py", SPANS)]);
    project.run("init spans.py:Span");
    let relation = "[relations]\ncommutes = \"Span_union(self, other) == Span_union(other, self)\"";
    project.write("Span.mumt.toml", project.read("Span.mumt.toml") + relation);
    project.expect("holds", "--groups 200");
}

fn twins() -> Project {
    Project::new(&[
        ("twin.py", "def parse(text: str): ..."),
        ("node_modules/twin/index.js", "exports.parse = (x) => x; exports.valid = (x) => x;"),
        ("own.js", "exports.f = (x) => x;"),
    ])
}

#[test]
fn a_name_in_two_languages_is_refused_until_one_is_chosen() {
    let project = twins();
    assert_has(&project.refusal("init twin"), "`python:twin` or `node:twin`");
    assert_has(&project.refusal("init twin:valid"), "`python:twin:valid` or `node:twin:valid`");
    assert_has(&project.run("init node:twin --output -").stdout, "node = \"twin:valid\"");
    project.run("init python:twin:parse");
    assert_has(&project.read("parse.mumt.toml"), "python = \"twin:parse\"");
}

#[test]
fn other_targets_settle_the_language() {
    let run = twins().run("init twin:parse own.js --output -");
    assert_has(&run.stdout, "node = \"twin:parse\"");
    assert_has(&run.stderr, "it is taken as `node:twin:parse`");
}

#[test]
fn the_modules_of_node_itself_are_no_rivals() {
    assert_has(&twins().run("init zlib:crc32 --output -").stdout, "python = \"zlib:crc32\"");
}

#[test]
fn the_error_is_that_of_the_language_that_has_the_module() {
    let project = Project::new(&[("node_modules/broken/index.js", "throw new Error('no licence');")]);
    assert_has(&project.refusal("init broken"), "no licence");
    assert_has(&project.refusal("init Math:flor"), "did you mean `floor`?");
}

const PILE: &str = "
class Pile:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def top(self):
        return self.items[-1]
    def size(self):
        return min(len(self.items), 3)
";

#[test]
fn a_method_that_has_no_use_for_a_new_object_gets_one_that_was_filled() {
    let project = Project::new(&[("piles.py", PILE)]);
    assert_has(&project.run("init piles.py --output -").stdout, "\"self: apply(pile, pile_calls)\"");
    let report = project.run("discover piles.py --format json --seed 1").json();
    for function in report["functions"].as_array().unwrap() {
        assert_eq!(function["status"], "explored", "{function}");
    }
}

#[test]
fn a_filled_object_shrinks_to_the_calls_that_matter_and_is_replayed() {
    let spec = "[functions.Pile]\npython = 'piles.py:Pile'\nparams = []\n[relations.grows]\n\
        holds = 'after(p.push(0)).size() == p.size() + 1'\nvars = ['p: apply(result_of(Pile), calls(push=[int(0, 9)], size=[]))']";
    let project = Project::new(&[("piles.py", PILE), ("a.mumt.toml", spec)]);
    project.expect("violated", "");
    assert_has(
        &project.run("check --groups 1 --seed 2").stdout,
        "apply(Pile(), [push(0), push(0), push(0)])",
    );
    assert_has(&project.run("failures --emit pytest").stdout, "applied(");
}

#[test]
fn an_optional_callback_and_a_common_format_are_drafted() {
    let source = "import ipaddress
def best(numbers: list[int], key=None):
    if key is None:
        return max(numbers)
    return max(numbers, key=lambda number: key(number))
def version_of(text):
    return ipaddress.ip_address(text.strip()).version
";
    let draft = Project::new(&[("code.py", source)]).run("init code.py --output -").stdout;
    assert_has(&draft, "key: optional(one_of(callback(\"identity\")");
    assert_has(&draft, "192.168.0.1");
}
