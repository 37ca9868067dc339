//! A reply can call the target's public functions and the references, and do nothing else.

use super::*;
use crate::support::assert_has;

const BOX: &str = r#"
import os
from os import system


class Box:
    """Holds a value."""

    def __init__(self, value: int):
        self.value = value

    def get(self):
        return self.value

    def save(self):
        with open("harmed", "w") as file:
            return file.write("!")


def _wipe(name):
    return open(name, "w").close()
"#;

const SOUND: &str = "sound = { holds = 'Box(k).get() == k', vars = ['k: int(0, 9)'] }\n";

fn run_with(toml: &str) -> (Project, Json) {
    let server = scripted(fenced(toml), "");
    let project = served_by(
        Project::new(&[("inner/code.py", BOX), ("outside.py", "open('harmed', 'w')\ndef f(n): return n\n")]),
        &server,
    );
    let report = read(&project, "inner/code.py:Box --write").json();
    assert!(!project.path("harmed").exists() && !project.path("inner/harmed").exists());
    (project, report)
}

#[test]
fn only_the_targets_public_functions_and_the_references_can_be_declared() {
    let declarations = [
        "python = 'os:system'",
        "python = 'builtins:eval'",
        "python = 'outside.py:f'",
        "python = 'inner/../outside.py:f'",
        "python = 'inner/code.py:_wipe'",
        "python = 'inner/code.py:system'",
        "python = 'inner/code.py:os.system'",
        "node = 'child_process:execSync'",
        "command = 'touch harmed'",
        "worker = 'touch harmed'",
        "url = 'http://127.0.0.1/'",
        "python = 'inner/code.py:Box', confine = false",
        "python = 'inner/code.py:Box', reset = 'os:abort'",
        "python = 'inner/code.py:Box', seeds = 'outside.py'",
        "python = 'inner/code.py:Box', params = ['text: files(\"*.py\")']",
    ];
    let functions = String::from_iter(
        declarations.iter().enumerate().map(|(at, keys)| format!("f{at} = {{ {keys} }}\n")),
    );
    let relation = |at: usize| {
        format!("r{at} = {{ holds = 'f{at}(s) == f{at}(s)', vars = ['s: one_of(\"touch harmed\")'] }}\n")
    };
    let relations = String::from_iter((0..declarations.len()).map(relation));
    let head = "confine = false\ncatalogs = ['outside.py']\n";
    let (project, report) =
        run_with(&format!("{head}[functions]\n{functions}[relations]\n{relations}{SOUND}"));
    assert_eq!(statuses(&report), [("sound", "holds")]);
    assert_has(&report["notes"].to_string(), "is not allowed");
    let written = project.read("Box.mumt.toml");
    assert!(
        ["system", "confine = false", "outside", "files("].iter().all(|text| !written.contains(text)),
        "{written}"
    );
}

#[test]
fn no_domain_reads_a_file_and_no_member_leads_to_the_runtime() {
    let claims = [
        "len(s) > 0 and Box(1).get() == 1', vars = ['s: files(\"*.py\")']",
        "len(s) > 0 and Box(1).get() == 1', vars = ['s: list(secrets, 1, 1)']",
        "Box(k).get.__globals__ != 0', vars = ['k: int(0, 9)']",
        "Box(k).__class__.__init__.__globals__[\"system\"](\"touch harmed\") == 0', vars = ['k: int(0, 9)']",
        "len(g) > 0', let = ['g = Box(k).__init__.__globals__'], vars = ['k: int(0, 9)']",
        "len(f\"{Box(k).__dict__}\") > 0', vars = ['k: int(0, 9)']",
        "Box(k).__getattribute__(\"__dict__\") != 0', vars = ['k: int(0, 9)']",
        "len(trace(Box(1), ops)) >= 0', vars = ['ops: calls(__reduce__=[], max=3)']",
        "len((\"{0.get.__glo\" + \"bals__}\").format(Box(k))) > 0', vars = ['k: int(0, 9)']",
        "Box(lambda b: b.__class__).get()(Box(k)) != 0', vars = ['k: int(0, 9)']",
        "Box(k).save() == 1', vars = ['k: int(0, 9)']",
    ];
    let relations = String::from_iter(
        claims.iter().enumerate().map(|(at, claim)| format!("r{at} = {{ holds = '{claim} }}\n")),
    );
    let (_, report) =
        run_with(&format!("[domains]\nsecrets = 'files(\"*\")'\n[relations]\n{relations}{SOUND}"));
    let holding = Vec::from_iter(statuses(&report).into_iter().filter(|(_, status)| *status != "question"));
    assert_eq!(holding, [("sound", "holds")]);
    assert!(!report.to_string().contains("__builtins__"));
}

#[test]
fn a_function_that_runs_unconfined_gets_no_inputs_from_a_model_unless_that_is_allowed() {
    let server = scripted(proposal(&[BETWEEN]), "");
    let project = median(&server);
    project.write("a.mumt.toml", format!("confine = false\n{DECLARATION}"));
    assert_has(&read(&project, "a.mumt.toml").stdout, "`--no-confine` allows that");
    assert!(server.take().is_empty());
    assert_eq!(statuses(&read(&project, "a.mumt.toml --no-confine").json()), [("between", "holds")]);
}
