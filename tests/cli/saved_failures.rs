//! Failures under `.mumt/` are replayed first, and no version of the file is ever lost.

use crate::support::{Project, assert_has, spec};

const FILE: &str = ".mumt/failures/a/r.json";

fn project() -> Project {
    Project::python("def f(x): return hash(x) % 9973 != 4321", &spec(&["x: int(0, 10 ** 9)"], "f(x)"))
}

#[test]
fn a_failure_is_replayed_whatever_the_seed_until_it_is_fixed() {
    let project = project();
    let found = project.expect("violated", "");
    let again = &project.run("check --groups 1 --seed 2 --format json").json()["relations"][0];
    assert_eq!((&again["counterexample"], &again["replayed"]), (&found["counterexample"], &true.into()));
    project.write("code.py", "def f(x): return True");
    assert_eq!(project.run("check").code, 0);
}

#[test]
fn format_1_opens() {
    let project = project();
    project.write(FILE, r#"{"version": 1, "relation": "r", "failures": [{"holds": "f(x)", "status": "violated", "vars": {"x": 14294}}]}"#);
    assert_has(&project.run("check --groups 1").stdout, "x = 14294");
    project.replace("a.mumt.toml", "10 ** 9", "100");
    assert_eq!(project.run("check").code, 0, "a value outside the domain must not be called");
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_left_alone() {
    for content in ["{\"version\": 1, \"fail", "{\"version\": 99}"] {
        let project = project();
        project.write(FILE, content);
        let run = project.run("check --seed 1");
        assert_has(&run.stderr, "left as it is");
        assert_eq!((run.code, project.read(FILE).as_str()), (1, content));
    }
}
