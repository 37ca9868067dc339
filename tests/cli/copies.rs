//! A fresh Python process is a fork of one that has imported the code, and nothing else shows that.

use std::collections::BTreeSet;

use crate::support::{Project, git, spec};

/// What `first()` gives when a process first calls it, in several failures that fresh processes confirm.
fn results_of_failures(source: &str) -> Vec<serde_json::Value> {
    let source =
        &format!("{source}\nKEPT = []\ndef f(x):\n    KEPT[:] = KEPT or [first()]\n    return KEPT[0]");
    let relations = String::from_iter((0..6).map(|n| format!("r{n} = 'f(x) == -1 - {n}'\n")));
    let project = Project::python(source, &format!("params = ['x: int(0, 9)']\n[relations]\n{relations}"));
    let relations = project.check("--jobs 1");
    relations.iter().for_each(|relation| assert_eq!(relation["status"], "violated", "{relation:#}"));
    relations.iter().map(|relation| relation["counterexample"]["calls"][0]["result"].clone()).collect()
}

#[test]
fn many_fresh_processes_take_one_import() {
    let source = "import os\nIMPORTER = os.getpid()\ndef f(x):\n    raise ValueError(IMPORTER)";
    let relations = String::from_iter((0..6).map(|n| format!("r{n} = 'f(x) == {n}'\n")));
    let project = Project::python(source, &format!("params = ['x: int(0, 9)']\n[relations]\n{relations}"));
    let relations = project.check("--jobs 1");
    let importer = |relation: &serde_json::Value| relation["counterexample"]["calls"][0]["error"].to_string();
    assert_eq!(BTreeSet::from_iter(relations.iter().map(importer)).len(), 1, "{relations:#?}");
}

#[test]
fn a_copy_has_the_generator_that_the_import_seeded() {
    let source = "import random\nrandom.seed(7)\ndef first(): return random.getrandbits(30)";
    assert_eq!(results_of_failures(source), [347_712_782; 6]);
}

#[test]
fn a_copy_finds_nothing_that_another_left() {
    let source = "import os, tempfile\ndef first():\n    \
        count = len(os.listdir(tempfile.gettempdir()))\n    tempfile.mkstemp()\n    return count";
    assert_eq!(results_of_failures(source), [0; 6]);
}

#[test]
fn a_file_that_the_import_opened_is_read_from_its_start() {
    let source = "OWN = open(__file__)\ndef first(): return len(OWN.readline())";
    assert_eq!(results_of_failures(source), [21; 6]);
}

#[test]
fn a_thread_that_the_import_started_still_runs() {
    let source = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\n\
        POOL.submit(int).result()\ndef first(): return POOL.submit(abs, 5).result()";
    assert_eq!(results_of_failures(source), [5; 6]);
}

#[test]
fn what_an_import_draws_is_neither_a_bug_nor_a_difference() {
    let source = "import random\nSALT = random.random()\ndef f(x: int): return x + SALT";
    let project = Project::python(source, &spec(&["x: int(0, 9)"], "f(x) == x"));
    project.expect("flaky", "--jobs 1");
    ["init -q", "add -A", "commit -qm first"].iter().for_each(|step| drop(git(&project, step)));
    project.replace("code.py", "x + SALT", "SALT + x");
    let run = project.run("diff --format json --seed 1");
    assert_eq!(run.code, 3, "{}", run.stdout);
}
