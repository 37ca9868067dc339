//! No verdict rests on too few groups, or on the machine's load.
//! Each subject sleeps or works for far longer than its limit, so no outcome depends on the machine's speed.

use serde_json::json;

use crate::support::{Project, assert_has, spec};

const SLEEPY: &str = "import time\ndef f(n):\n    time.sleep(0.1)\n    return n";

#[test]
fn a_relation_that_time_stops_before_100_groups_is_untested() {
    let project = Project::python(SLEEPY, &spec(&["n: int(0, 10 ** 6)"], "f(n) == n"));
    let relation = project.expect("untested", "--groups 2000 --time 2s --jobs 1");
    assert_eq!(relation["time_ran_out"].as_array().unwrap().last(), Some(&json!("search")));
    for words in ["time ran out", "`--time`"] {
        assert_has(relation["message"].as_str().unwrap(), words);
    }
    let complete = project.expect("holds", "--groups 3");
    assert_eq!((&complete["message"], &complete["time_ran_out"]), (&json!(null), &json!([])));
}

#[test]
fn a_few_groups_are_enough_if_no_others_exist() {
    let project = Project::python(SLEEPY, &spec(&["n: bool()"], "f(n) == n"));
    let relation = project.expect("holds", "--groups 500 --time 5s --jobs 1");
    assert_has(relation["message"].as_str().unwrap(), "every possible input");
}

#[test]
fn every_report_says_that_time_ran_out() {
    let project = Project::python("def f(n): return n", &spec(&["n: int(0, 10 ** 6)"], "f(n) == n"));
    let run = project.run("check --groups 10000000000 --time 3s --junit junit.xml --html page.html");
    assert_eq!(run.code, 0, "{}", run.stdout);
    assert_has(&run.stdout, "1 holds; time ran out for 1 relation");
    for report in [run.stdout, project.read("junit.xml"), project.read("page.html")] {
        assert_has(&report, "time ran out after");
    }
}

#[test]
fn shards_that_time_stops_have_no_verdict_together() {
    let project = Project::python(SLEEPY, &spec(&["n: int(0, 10 ** 6)"], "f(n) == n"));
    let relation = project.expect("untested", "--groups 500 --time 1s --jobs 1 --shards 2");
    assert_has(relation["message"].as_str().unwrap(), "time ran out");
}

#[test]
fn a_relation_that_hangs_starves_no_other() {
    let source = "import time\ndef f(n): return 2 * n + (n > 40) if n >= 0 else time.sleep(600)";
    let rest = "params = ['n: int(-99, 99)']\n[relations]\nhangs = { holds = 'f(n) == 0', when = 'n < 0' }\n\
        grows = { holds = 'f(n + 1) > f(n)', when = 'n >= 0' }\nsteps = { holds = 'f(n + 1) == f(n) + 2', when = 'n >= 0' }";
    let project = Project::python(source, rest);
    let statuses: Vec<_> =
        project.check("--groups 900 --time 9s --jobs 1").iter().map(|it| it["status"].clone()).collect();
    assert_eq!(statuses, ["untested", "holds", "violated"]);
}

#[test]
fn one_long_evaluation_ends_at_the_limit_of_work_or_of_time() {
    let project = |holds: &str| Project::python("def f(n): return n", &spec(&["n: int(0, 9)"], holds));
    let too_much =
        project("f(n) <= sum(len('a' * (1000000 + n)) for i in range(1000))").expect("error", "--groups 1");
    assert_has(too_much["message"].as_str().unwrap(), "too much work");
    let slow = project("f(n) <= sum((3 ** 200000 + i) ** 3 % 7 for i in range(1000))")
        .expect("untested", "--time 1s");
    assert_has(slow["message"].as_str().unwrap(), "time ran out");
}

#[test]
fn a_sleeping_call_still_times_out() {
    let rest = format!("timeout = 0.2\n{}", spec(&["n: int(0, 9)"], "f(n) == n"));
    let relation =
        Project::python("import time\ndef f(n): time.sleep(600)", &rest).expect("error", "--groups 1");
    assert_has(&relation.to_string(), "timed out");
}

#[test]
fn a_draft_says_that_time_ran_out() {
    let project = Project::new(&[("subject.py", SLEEPY)]);
    assert_has(
        &project.run("discover subject.py --time 3s --seed 1").stderr,
        "while the inputs of `f` were learnt",
    );
}
