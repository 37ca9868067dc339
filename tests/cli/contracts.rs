//! Errors, functions, changed arguments and sequences of calls, and how their failures are shown.

use serde_json::{Value, json};

use crate::support::{Project, assert_has, spec};

fn contracts(language: &str) -> Project {
    Project::copy_of(&format!("tests/contracts/{language}"))
}

fn smallest(project: &Project, relation: &str, seed: u64) -> Value {
    let report = project.expect("violated", &format!("--only {relation} --seed {seed} --no-explain"));
    report["counterexample"].clone()
}

#[test]
fn each_form_gives_its_verdict_and_its_saved_failure_fails_again() {
    for language in ["python", "node", "java"] {
        let project = contracts(language);
        project.expect_named_verdicts(1, "--groups 900 --no-explain");
        let again = project.run("check --groups 900 --no-explain --seed 2 --format json").json();
        let violated = Vec::from_iter(
            again["relations"].as_array().unwrap().iter().filter(|relation| relation["status"] == "violated"),
        );
        assert!(
            !violated.is_empty() && violated.iter().all(|relation| relation["replayed"] == true),
            "{violated:#?}"
        );
    }
}

#[test]
fn a_sequence_shrinks_to_the_calls_that_matter_and_prints_as_a_script() {
    for seed in 1..=3 {
        let example = smallest(&contracts("node"), "false_like_model", seed);
        assert_eq!(example["vars"]["ops"].as_array().unwrap().len(), 4, "{example}");
        assert_has(&example["code"].to_string(), "console.log(subject1.pop());");
        let example = smallest(&contracts("python"), "false_like_model", seed);
        assert_eq!(example["vars"]["ops"].as_array().unwrap().len(), 5, "{example}");
    }
}

#[test]
fn a_recursive_value_shrinks_toward_its_leaves() {
    for seed in 1..=3 {
        assert_eq!(smallest(&contracts("python"), "false_recursive", seed)["vars"]["tree"], json!([[[]]]));
    }
}

#[test]
fn a_sequence_fails_alike_in_shards() {
    let flags = "--only false_like_model --seed 1 --groups 2000 --no-explain";
    let [whole, parts] = ["", "--shards 3"].map(|more| contracts("python").check(&format!("{flags} {more}")));
    assert_eq!(whole[0]["status"], "violated");
    assert_eq!(whole[0]["counterexample"], parts[0]["counterexample"]);
}

#[test]
fn each_emitted_test_fails_as_its_relation_does() {
    let project = contracts("python");
    project.check("--groups 900 --no-explain --seed 1 --only false_raises_another,false_own_comparator,false_unchanged_list,false_left_out,false_like_model,false_applied");
    assert_has(&project.run("failures --emit pytest --output found.py").stderr, "Wrote 6 tests");
    let runner = "import found\nfor name in [name for name in dir(found) if name.startswith('test_')]:\n  \
        try: getattr(found, name)()\n  except AssertionError: print('fails')";
    let run = std::process::Command::new("python3")
        .args(["-B", "-c", runner])
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&run.stdout), "fails\n".repeat(6), "{run:?}");
}

#[test]
fn the_new_forms_are_written_for_junit() {
    let project = contracts("java");
    let more = "wrong_order = 'ordered(xs, lambda a, b: b - a) == sorted(xs)'\nrefuses = 'raises(apply(Stack(False), ops).pop())'";
    project.write("a.mumt.toml", project.read("a.mumt.toml") + more);
    project.check("--groups 900 --only false_like_model,wrong_order,refuses");
    assert_has(&project.run("failures --emit junit --output FoundTest.java").stderr, "Wrote 3 tests");
    let source = project.read("FoundTest.java");
    let bare = source
        .lines()
        .filter(|line| !line.contains("import ") || !line.contains("junit"))
        .filter(|line| line.trim() != "@Test");
    let main = "static void assertTrue(boolean claim, String about) { System.out.println(claim); }\n\
        public static void main(String[] args) throws Exception { for (var test : FoundTest.class.getDeclaredMethods()) \
        if (test.getName().startsWith(\"test_\")) test.invoke(new FoundTest()); }";
    project.write(
        "FoundTest.java",
        Vec::from_iter(bare).join("\n").replace("class FoundTest {", &format!("class FoundTest {{ {main}")),
    );
    let script = "javac -d classes *.java && java -cp classes FoundTest";
    let run =
        std::process::Command::new("sh").args(["-c", script]).current_dir(project.path("")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&run.stdout), "false\n".repeat(3), "{run:?}");
}

#[test]
fn a_mistake_in_a_new_form_names_its_cause() {
    for (rest, cause) in [
        ("[domains]\na = 'tuple(a, a)'", "only endless values"),
        ("[domains]\na = 'either(int(0, 9), a)'", "one of its own choices"),
        ("[domains]\na = 'calls(put=int(0, 9))'", "needs a list"),
        ("[vars]\nn = 'itn(0, 9)'", "unknown domain `itn`"),
        ("[relations]\nr = 'f(lambda x: shuffled(x, 1)) == 1'", "cannot do this with its parameters"),
        ("[relations]\nr = 'raises(1 / 0)'", "takes a call of the code"),
        ("[relations]\nr = 'after(f([1]), [2]) == [2]'", "one of its arguments"),
    ] {
        assert_has(&Project::python("def f(x): return x", rest).refusal("check"), cause);
    }
}

#[test]
fn an_extreme_failure_does_not_hide_an_ordinary_one() {
    let source = "def f(x):\n    if x == 9: return 1 // 0\n    if x < 1e-12: return float('inf')\n    return x + (2 < x < 2.3)";
    for seed in 1..=3 {
        let project = Project::python(source, &spec(&["x: float(0, 9)"], "f(x) == x"));
        let report = project.expect("violated", &format!("--seed {seed} --no-explain"));
        assert_eq!(report["counterexample"]["vars"]["x"], 2.1, "{report}");
        let others = report["other_counterexamples"].as_array().unwrap();
        let shown =
            Vec::from_iter(others.iter().map(|other| (other["status"].clone(), other["vars"]["x"].clone())));
        assert_eq!(shown, [(json!("violated"), json!(0.0)), (json!("error"), json!(9.0))]);
    }
}

#[test]
fn relations_that_fail_on_one_call_are_folded_with_no_explaining() {
    let rest = "params = ['n: int(0, 9)']\n[relations]\na = 'f(n) == n'\nb = 'f(n) < 10'\nc = 'f(n) > 0'";
    let project = Project::python("def f(n): return 99 if n == 7 else n", rest);
    let causes =
        Vec::from_iter(project.check("--no-explain").iter().map(|relation| relation["cause"].clone()));
    assert_eq!(causes, [0, 0, 1]);
}

#[test]
fn after_a_pass_the_lines_that_never_ran_are_named() {
    let source =
        "def f(n):\n    if n > 99:\n        return 0\n    if n == 3:\n        return 3\n    return n";
    let project = Project::python(source, &spec(&["n: int(0, 9)"], "f(n) == n"));
    assert_has(&project.run("check --groups 500").stdout, "no call of `f` ran code.py:3\n");
    project.write("code.py", "def f(n): return n");
    assert!(project.run("check --groups 500 --format json").json().get("unreached").is_none());
}

#[test]
fn a_brief_report_has_the_inputs_the_sides_and_the_reason_as_they_were_written() {
    let rest = "params = ['n: int(0, 9)']\n[relations]\nfine = 'f(n) >= 0'\n\
        each = { holds = 'all(f\"{f(k)}\" == str(k) for k in range(n))', why = 'the docs say so' }";
    let project = Project::python("def f(n): return 99 if n == 2 else n", rest);
    let report = project.run("check --format brief --seed 1").stdout;
    for part in [
        "violated each a.mumt.toml:6",
        "n = 3, k = 2",
        "f\"{f(k)}\" = \"99\"",
        "why: the docs say so",
        "1 violated, 1 holds",
    ] {
        assert_has(&report, part);
    }
    assert!(!report.contains("fine") && report.lines().count() < 9, "{report}");
}

#[test]
fn a_report_has_the_names_and_the_keywords_of_the_relation() {
    let project = contracts("python");
    assert_has(&project.run("check --only false_left_out --no-explain").stdout, "pad(\"\", width=1) = \"-\"");
    project.write(
        "a.mumt.toml",
        project.read("a.mumt.toml")
            + "own = { let = ['full = after(Model(n).put(1, 2))'], holds = 'full.get(1) == 3' }",
    );
    assert_has(&project.run("check --only own --no-explain").stdout, "full.get(1) = 2");
}

#[test]
fn a_lambda_means_in_each_worker_what_it_means_in_the_relation() {
    let bodies = [
        "(x - 7) // 2",
        "(x - 7) % 3",
        "-x if 2 < x <= 4 else abs(x - 9)",
        "max(x, 3) * (x or 5)",
        "len(str(x * 7))",
    ];
    for language in ["python", "node", "java"] {
        let (project, mut spec) = (contracts(language), String::new());
        for (number, body) in bodies.iter().enumerate() {
            let here = format!("[{body} for x in [{body} for x in [n]]][0]");
            spec += &format!("same_{number} = 'twice(lambda x: {body}, n) == {here}'\n");
        }
        project.write("a.mumt.toml", project.read("a.mumt.toml") + &spec);
        project.expect_all_hold("--only same_0,same_1,same_2,same_3,same_4");
    }
}

#[test]
fn a_class_that_changes_gets_a_sequence_and_its_laws_are_tried_after_it() {
    let source = "class Bag:\n  def __init__(self): self.items, self.size, self.gone = [], 0, 0\n  \
        def add(self, item: int): self.items.append(item); self.size += 1\n  \
        def drop(self): self.items.pop(); self.gone += 1; self.size -= self.gone < 3\n  \
        def __len__(self): return self.size\n  def __iter__(self): return iter(self.items)\n\
        class Point:\n  def __init__(self, x: int): self.x = x\n  def moved(self, by: int): return Point(self.x + by)";
    let project = Project::new(&[("code.py", source)]);
    let draft = project.run("init code.py --output -").stdout;
    assert_has(&draft, "bag_calls = \"calls(add=[int(-1000, 1000)], drop=[], max=12)\"");
    assert!(!draft.contains("point_calls"), "{draft}");
    let report = project.run("discover code.py:Bag --seed 1 --format json").json();
    let mut suspects =
        report["relations"].as_array().unwrap().iter().filter(|found| found["status"] == "suspect");
    assert!(
        suspects.any(|found| found["counterexample"]["vars"]["ops"]
            .as_array()
            .is_some_and(|calls| calls.len() == 6)),
        "{report:#}"
    );
}
