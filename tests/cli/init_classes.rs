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
