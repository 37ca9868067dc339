//! `mumt score` and `mumt discover --score`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::support::{Project, assert_has, spec};

const FEE: &str =
    "def f(x):\n    if x > 50:\n        return 3 * x\n    return 2 * x\n\ndef unused(x):\n    return x + 1\n";

fn score(project: &Project, flags: &str) -> Json {
    project.run(&format!("score --format json --seed 1 {flags}")).json()
}

fn mutants(report: &Json) -> &[Json] {
    report["mutants"].as_array().unwrap()
}

#[track_caller]
fn mutant<'a>(report: &'a Json, id: &str) -> &'a Json {
    let ids: Vec<&Json> = mutants(report).iter().map(|it| &it["id"]).collect();
    mutants(report).iter().find(|it| it["id"] == id).unwrap_or_else(|| panic!("no {id} in {ids:#?}"))
}

fn fee() -> Project {
    Project::python(FEE, &(spec(&["x: int(0, 100)"], "f(x + 1) == f(x) + 2") + "when = 'x < 50'\n"))
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder.read_dir().unwrap().map(|it| it.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap_or_default())).collect()
}

#[test]
fn statuses_are_honest_and_only_mutants_that_can_differ_count() {
    let project = fee();
    let report = score(&project, "");
    assert_eq!(mutant(&report, "f: 2 -> 3")["killed_by"], json!(["r"]));
    let unreached = mutant(&report, "f: 3 -> 4");
    assert_eq!((&unreached["status"], &unreached["line"]), (&json!("unreached"), &json!(3)));
    let exhaustive = score(&project, "--exhaustive");
    let missed = mutant(&exhaustive, "f: 3 -> 4");
    let x = missed["difference"]["args"][0].as_i64().unwrap();
    assert_eq!(
        (&missed["status"], &missed["difference"]["mutant"]["result"]),
        (&json!("missed"), &json!(4 * x))
    );
    // It divides by zero at 0, and violates the relation elsewhere.
    assert_eq!(mutant(&report, "f: 2 * x -> 2 / x")["status"], "killed");
    assert!(mutants(&report).iter().all(|it| it["line"].as_u64() < Some(5)), "`unused` was mutated");
    let count = |status: &str| report["counts"][status].as_f64().unwrap();
    assert_eq!(report["score"], count("killed") / (count("killed") + count("missed") + count("unreached")));
    assert_eq!(report["relations"][0]["mdp"], report["counts"]["killed"]);
    assert_eq!(mutant(&report, "f: 2 -> 3")["kills"]["r"]["mdm"], 1.0);
    assert_eq!([project.run("score --min 99%").code, project.run("score --min 0.1").code], [1, 0]);
    assert!(mutants(&score(&project, "--mutate code.py")).iter().any(|it| it["line"] == 7));
}

#[test]
fn a_user_can_mark_a_mutant_as_equivalent() {
    let project = Project::python(
        "def f(x):\n    return x if x > 0 else -x\n",
        &spec(&["x: int(-9, 9)"], "f(-x) == f(x)"),
    );
    assert_eq!(mutant(&score(&project, ""), "f: x > 0 -> x >= 0")["status"], "no_difference");
    project.write(
        "a.mumt.toml",
        project.read("a.mumt.toml") + "[equivalent]\n'f: x > 0 -> x >= 0' = '-0 is 0'\n'gone' = 'old'",
    );
    let report = score(&project, "");
    assert_eq!(mutant(&report, "f: x > 0 -> x >= 0")["status"], "equivalent");
    assert_has(&report["notes"].to_string(), "`gone`");
}

#[test]
fn each_language_has_the_operators_that_it_has_constructs_for() {
    let body = "{\n  int s = 0; int i = x;\n  if (!(x < 0) && x != 7) { s += -x * 2; s = (s << 1) | ~i++; } else { s = 1; }\n  return s + y;\n}";
    let rest = spec(&["x: int(-50, 50)", "y: int(0, 50)"], "f(x, y + 1) == f(x, y) + 1");
    let all = "AODS AODU AOIS AOIU AORB AORS ASRS BDL COD COI CONST COR LOD LOI LOR ROR SDL SOR SWAP";
    let python = "def f(x: int, y: int):\n    s = 0\n    if not x < 0 and x != 7:\n        s += -x * 2\n        s = (s << 1) | ~x\n    return s + y\n";
    for (project, operators) in [
        (Project::compiled("code.c", &format!("int f(int x, int y) {body}"), &rest), all.to_string()),
        (
            Project::compiled(
                "Code.java",
                &format!("class Code {{ static int f(int x, int y) {body} }}"),
                &rest,
            ),
            all.into(),
        ),
        (
            Project::node(&format!("exports.f = (x, y) => {}", body.replace("int ", "let ")), &rest),
            all.into(),
        ),
        (Project::python(python, &rest), all.replace("AODS ", "").replace("AOIS ", "").replace("AORS ", "")),
    ] {
        let report = score(&project, "--groups 30");
        let viable = mutants(&report).iter().filter(|it| it["status"] != "unviable");
        let seen: BTreeSet<&str> = viable.map(|it| it["operator"].as_str().unwrap()).collect();
        assert_eq!(Vec::from_iter(seen).join(" "), operators);
        assert_eq!(mutant(&report, "f: s + y -> s - y")["status"], "killed");
        assert_eq!(mutant(&report, "f: 2 -> 3")["status"], "missed");
    }
}

#[test]
fn a_mutant_that_does_not_compile_spoils_no_other() {
    let source = "class Code { static int f(int x) {\n  int y;\n  y = 2 * x;\n  return y;\n} }";
    let report =
        score(&Project::compiled("Code.java", source, &spec(&["x: int(0, 99)"], "f(x + 1) == f(x) + 2")), "");
    assert_eq!(mutant(&report, "f: y = 2 * x; -> {}")["status"], "unviable");
    assert_eq!(mutant(&report, "f: 2 -> 3")["status"], "killed");
}

#[test]
fn a_mutant_that_loops_or_exhausts_memory_costs_only_itself() {
    let project = fee();
    project.replace("a.mumt.toml", "params", "memory = 20\nparams");
    for (name, first) in [
        ("loops", "while True: pass"),
        ("grows", "all = [b'x' * 10**6 + b'y' for _ in iter(int, 1)]"),
        ("same", "pass"),
        ("wrong", "x *= 2"),
        ("broken", "if"),
    ] {
        project.write(&format!("{name}.py"), FEE.replacen("    if", &format!("    {first}\n    if"), 1));
    }
    project.replace("grows.py", "10**6", "(x + 10**6)");
    let report = score(&project, "--jobs 1 --faulty loops.py grows.py broken.py same.py wrong.py");
    let statuses: Vec<&str> = mutants(&report).iter().map(|it| it["status"].as_str().unwrap()).collect();
    assert!(["crashed", "timed_out"].contains(&statuses[1]), "{statuses:?}");
    assert_eq!(
        [statuses[0], statuses[2], statuses[3], statuses[4]],
        ["timed_out", "unviable", "no_difference", "killed"]
    );
    assert_eq!(report["score"], 1.0);
}

#[test]
fn the_tree_is_unchanged_after_a_run_and_after_a_kill() {
    let project = Project::example("java");
    let before = files(&project.path(""));
    let report = score(&project, "--groups 10");
    assert!(report["score"].as_f64() > Some(0.5));
    assert_eq!((&report["relations"][0]["name"], &report["notes"]), (&json!("area_expected"), &json!([])));
    assert_eq!(files(&project.path("")), before);

    // Each load leaves a mark outside the project. By the tenth, mutants are running.
    let outside = Project::new(&[]);
    let source = format!("import os\nopen(os.environ['LOADS'], 'a').write('.')\n{FEE}");
    let project = fee().with("LOADS", outside.path("loads"));
    project.write("code.py", source.replace("    if x", "    __import__('time').sleep(1e-3)\n    if x"));
    project.replace("a.mumt.toml", "params", "confine = false\nparams");
    let before = files(&project.path(""));
    let mut running = project
        .command("score --exhaustive --no-confine")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while outside.path("loads").metadata().map_or(0, |it| it.len()) < 10 {
        assert!(running.try_wait().unwrap().is_none(), "it ended before the kill");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    running.kill().unwrap();
    running.wait().unwrap();
    assert_eq!(files(&project.path("")), before);
}

#[test]
fn a_failing_relation_is_left_out_and_unloaded_mutants_are_refused() {
    let project = fee();
    project
        .write("a.mumt.toml", project.read("a.mumt.toml") + "[relations.wrong]\nholds = 'f(x + 1) == f(x)'");
    let report = score(&project, "");
    assert_has(&report["notes"].to_string(), "`wrong` is left out");
    assert_eq!(report["minimal_set"], json!(["r"]));
    assert_has(&project.refusal("score --only wrong"), "nothing to score");
    project.write("other.py", FEE);
    assert_has(&project.refusal("score --mutate other.py"), "reaches none");
    assert_has(&project.refusal("score --mutate other.py --faulty code.py"), "reaches none");
}

#[test]
fn a_function_with_no_source_gets_faults_in_its_outputs() {
    let function = "[functions.f]\npython = 'math:sin'\n";
    let project = Project::new(&[(
        "a.mumt.toml",
        &(function.to_string() + &spec(&["x: float(-9, 9)"], "f(-x) ~= -f(x)")),
    )]);
    let report = score(&project, "");
    assert_eq!((&report["score"], mutants(&report).len()), (&Json::Null, 0));
    assert_eq!(mutant(&report["outputs"], "f: x -> x + 1 everywhere")["status"], "killed");
    assert_eq!(mutant(&report["outputs"], "f: x -> 2 * x everywhere")["status"], "missed");
}

#[test]
fn discovery_adds_what_kills_missed_mutants_and_ranks_by_kills() {
    let source = "def f(x):\n    return 3 * x + 40\n";
    let scored = |flags: &str| {
        let project = Project::python(source, "params = ['x: float(0, 100)']\n");
        let relations = project.discover(&format!("--write --operators increment,double {flags}"));
        (relations, mutant(&score(&project, ""), "f: 40 -> 41")["status"].clone())
    };
    assert_eq!(scored("").1, "missed");
    let (relations, status) = scored("--score");
    assert_eq!(status, "killed");
    let kills: Vec<u64> = relations.iter().map(|it| it["kills"].as_u64().unwrap()).collect();
    assert!(kills.is_sorted_by(|a, b| a >= b), "{kills:?}");
}
