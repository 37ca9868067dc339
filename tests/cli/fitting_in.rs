//! What editors, shells and test runners need: known failures, a list, a schema and completions.

use crate::support::{Project, assert_has, repository, spec};

#[test]
fn a_known_failure_is_shown_but_is_no_finding() {
    let project = Project::python(
        "def f(n): return n",
        &(spec(&["n: int(0, 9)"], "f(n) < 5") + "xfail = 'see the tracker'"),
    );
    let run = project.run("check --junit out.xml --no-explain");
    assert_eq!(run.code, 0);
    ["see the tracker", "f(5) = 5", "1 known failure"].iter().for_each(|part| assert_has(&run.stdout, part));
    assert_has(&project.read("out.xml"), "<skipped");
    let relation = &project.run("check --format json").json()["relations"][0];
    assert_eq!(
        (relation["status"].as_str(), relation["xfail"].as_str()),
        (Some("violated"), Some("see the tracker"))
    );
    project.replace("a.mumt.toml", "< 5", "< 50");
    assert_has(project.expect("holds", "")["message"].as_str().unwrap(), "remove `xfail`");
    project.replace("a.mumt.toml", "< 50", "== f(n)");
    project.expect("untested", "");
}

#[test]
fn relations_are_listed_without_loading_the_code() {
    let project = Project::python(
        "raise SystemExit",
        "params = ['x: float(1, 9)']\nlike = 'sin'\n[relations]\nown = 'f(x) < 2'",
    );
    let listing = project.run("check --list --format json").json();
    let names: Vec<&str> =
        listing["relations"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert!(names.contains(&"own") && names.contains(&"f_period") && !names.contains(&"f_odd"), "{names:?}");
}

#[test]
fn the_committed_schema_is_fresh() {
    let committed = std::fs::read_to_string(repository("mumt.schema.json")).unwrap();
    assert!(Project::new(&[]).run("schema").stdout == committed, "run `mumt schema > mumt.schema.json`");
}

#[test]
fn bash_completes_a_flag() {
    let project = Project::new(&[]);
    let script = project.run("completions bash").stdout
        + "COMP_WORDS=(mumt check --res); COMP_CWORD=2; _mumt mumt --res check; echo ${COMPREPLY[@]}";
    project.write("try.sh", script);
    assert_eq!(
        std::process::Command::new("bash").arg(project.path("try.sh")).output().unwrap().stdout,
        b"--resume\n"
    );
}
