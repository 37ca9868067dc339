//! Shards, merging, and going on after a kill.

use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::support::server::Running;
use crate::support::{Project, assert_has, spec, verdicts};

/// Writes `parts/K.json` for each shard.
fn run_shards(project: &Project, command: &str, count: usize) {
    let _ = std::fs::remove_dir_all(project.path("parts"));
    for shard in 1..=count {
        project.write(
            &format!("parts/{shard}.json"),
            project.run(&format!("{command} --shard {shard}/{count} --format json")).stdout,
        );
    }
}

fn merges_to_one_run(project: &Project, flags: &str, count: usize) -> Vec<Json> {
    let single = project.check(flags);
    let _ = std::fs::remove_dir_all(project.path(".mumt"));
    run_shards(project, &format!("check --no-explain {flags}"), count);
    let run = project.run("merge parts --format json");
    let merged = run.json()["relations"].as_array().unwrap().clone();
    assert_eq!(verdicts(&merged), verdicts(&single), "{flags}");
    assert_eq!(run.code, i32::from(single.iter().any(|it| it["status"] != "holds")));
    assert!(
        merged
            .iter()
            .zip(&single)
            .all(|(merged, single)| merged["groups"].as_u64() >= single["groups"].as_u64()),
        "{merged:#?}"
    );
    merged
}

#[test]
fn merged_shards_give_the_verdicts_and_counterexamples_of_one_run() {
    let project = Project::example("triangle");
    assert!(
        merges_to_one_run(&project, "--seed 3 --groups 500", 3)
            .iter()
            .all(|it| it["groups"].as_u64() < Some(550))
    );
    project.replace("triangle.py", "a * a / 4", "a * a / 2");
    merges_to_one_run(&project, "--seed 3 --groups 500", 4);
    assert_has(&project.run("check --no-explain").stdout, "saved by an earlier run");
}

#[test]
fn the_first_failure_wins_when_calls_are_refused_and_failures_are_rare() {
    // Each failure is isolated, so it cannot shrink to another's counterexample.
    let code = "import zlib\ndef f(s):\n    n = zlib.crc32(s.encode()) % 120\n    if n < 60: raise \
        ValueError\n    if n == 61: raise KeyError\n    return n != 60";
    let project =
        Project::python(code, &format!("rejects = ['ValueError']\n{}", spec(&["s: text(20, 20)"], "f(s)")));
    let statuses = (1..=10).map(|seed| {
        merges_to_one_run(&project, &format!("--seed {seed} --groups 40"), 3)[0]["status"].to_string()
    });
    assert_eq!(statuses.collect::<std::collections::HashSet<_>>().len(), 3);
}

#[test]
fn shards_allow_for_a_rare_discard_in_another() {
    let rest =
        "params = ['n: int(0, 1000000)']\n[relations]\nr = { holds = 'f(n) >= 0', when = 'f(n) != 7' }";
    let project = Project::python("import zlib\ndef f(n): return zlib.crc32(b'%d' % n) % 100", rest);
    let merged =
        (1..=4).map(|seed| merges_to_one_run(&project, &format!("--seed {seed} --groups 200"), 4).remove(0));
    let uneven: Vec<Json> = merged.filter(|it| (1..4).contains(&it["discarded"].as_u64().unwrap())).collect();
    assert!(!uneven.is_empty() && uneven.iter().all(|it| it["message"].is_null()), "{uneven:#?}");
}

#[test]
fn noisy_stateful_and_untested_relations_merge_too() {
    let rest = "params = ['n: int(0, 1000000)']\n[functions.g]\npython = 'code.py:f'\n\
        params = ['n: int(0, 9)']\nstateful = true\nreset = 'clear'\n[relations]\n\
        noisy = { holds = 'f(n) != 3', min_pass_rate = 0.5 }\nstate = 'g(n) == g(n + 7)'\n\
        never = { holds = 'f(n) == 1', when = 'n < 0' }\nsame = 'f(n) == f(n)'";
    let project = Project::python("def f(n): return n % 7\ndef clear(): pass", rest);
    let merged = merges_to_one_run(&project, "--seed 1 --groups 100", 3);
    assert_eq!(merged[0]["pass_rate"], project.check("--groups 100")[0]["pass_rate"]);
    assert_eq!(merged[1]["groups"], 100);
    merges_to_one_run(&project, "--seed 1 --groups 2 --only state,same", 5);
}

#[test]
fn a_missing_repeated_or_mismatched_shard_is_refused_by_name() {
    let project = Project::example("triangle");
    run_shards(&project, "check --seed 1 --groups 10", 3);
    assert_has(&project.refusal("merge parts/1.json parts/3.json"), "shard 2/3 is missing");
    assert_has(&project.refusal("merge parts parts/2.json"), "shard 2/3 is repeated");
    let refused_with = |flags: &str, cause: &str| {
        project.write("odd.json", project.run(&format!("{flags} --format json")).stdout);
        let message = project.refusal("merge parts/1.json parts/2.json odd.json");
        assert!(message.contains("odd.json") && message.contains(cause), "{message}");
    };
    refused_with("check --seed 2 --groups 10 --shard 3/3", "its seed is 2, not 1");
    refused_with("check --seed 1 --groups 11 --shard 3/3", "its --groups is 11, not 10");
    refused_with("check --seed 1 --groups 10 --shard 3/4", "number of shards");
    refused_with("score --seed 1 --groups 10 --shard 3/3", "its command is score");
    refused_with("check --seed 1 --groups 10", "not from a run with `--shard`");
    project.replace("triangle.py", "sqrt(3)", "3 ** 0.5");
    refused_with("check --seed 1 --groups 10 --shard 3/3", "code's digest");
    assert_has(&project.refusal("check --shard 1/2"), "--seed");
    assert_has(&project.refusal("check --seed 1 --shard 0/2"), "K from 1 to N");
}

#[test]
fn the_shards_of_a_score_merge_to_the_whole() {
    let (project, command) =
        (Project::example("triangle"), "score --seed 1 --groups 20 --only swap_ab,double");
    let single = project.run(&format!("{command} --format json")).json();
    run_shards(&project, command, 3);
    assert_eq!(project.run("merge parts --format json").json(), single);
    assert_eq!(project.run("merge parts --min 100%").code, 1);
}

#[test]
fn reports_name_files_alike_in_every_checkout() {
    let spec = "[functions.f]\npython = '../src/code.py:f'\nparams = ['n: int(0, 99)']\n[relations]\n\
        rises = 'f(n + 1) > f(n)'\nnatural = 'f(n) >= 0'";
    let code = "def f(n):\n    if n > 50:\n        return 0\n    return n + 1\n";
    let project = Project::new(&[("src/code.py", code), ("tests/a.mumt.toml", spec)]);
    assert_eq!(
        project.run("check --format json").json()["relations"][0]["lines"][0]["file"],
        "../src/code.py"
    );
    let scored = project.run("score --only natural --format json --html score.html").json();
    assert_eq!(scored["mutants"][0]["file"], "../src/code.py");
    assert_has(&std::fs::read_to_string(project.path("score.html")).unwrap(), "def f(n):");
}

#[test]
fn a_killed_run_goes_on_from_its_finished_shards() {
    // A worker dies a moment after mumt, so each run counts its calls in a file of its own.
    let code = "import os, time\nLOG = 'resumed' if os.path.exists('resumed') else 'calls'\n\
        def f(n):\n    with open(LOG, 'a') as log: log.write('.')\n    \
        while LOG == 'calls' and os.path.getsize(LOG) > 45: time.sleep(0.01)\n    return n";
    let project =
        Project::python(code, &format!("confine = false\n{}", spec(&["n: int(0, 1000000)"], "f(n) >= 0")));
    let running = Running(
        project.command("check --groups 80 --shards 8 --jobs 1").stderr(Stdio::null()).spawn().unwrap(),
    );
    project.wait_until(|| std::fs::read(project.path("calls")).is_ok_and(|calls| calls.len() > 45));
    drop(running);
    project.write("resumed", "");
    assert_has(&project.refusal("check --groups 90 --resume"), "its --groups is 80, not 90");
    let run = project.run("check --groups 80 --resume --jobs 1 --format json");
    assert_has(&run.stderr, "Resuming with 4 of 8 shards");
    // Each shard judges its 10 groups and a tenth more.
    assert_eq!(
        (run.code, &run.json()["relations"][0]["groups"], project.read("resumed").len()),
        (0, &json!(8 * 11), 4 * 11)
    );
    assert_has(&project.run("check --groups 80 --resume").stderr, "nothing was run again");
}

#[test]
fn shards_run_in_turn_stop_at_a_failure_that_is_known() {
    let project = Project::example("median");
    let single = project.check("");
    assert_eq!(verdicts(&project.check("--shards 5")), verdicts(&single));
}

#[test]
fn a_pass_rate_is_that_of_one_run_however_the_groups_are_dealt() {
    let rest = "rejects = ['ValueError']\nparams = ['n: int(0, 1000000)']\n[relations]\n\
        r = { holds = 'f(n) > 2', min_pass_rate = 0.9 }";
    let project = Project::python("def f(n):\n    if n % 11 == 1: raise ValueError\n    return n % 7", rest);
    for (flags, count) in
        [("--seed 1 --groups 40", 8), ("--seed 2 --groups 24", 6), ("--seed 3 --groups 3", 7)]
    {
        let merged = merges_to_one_run(&project, flags, count);
        assert_eq!(merged[0]["pass_rate"], project.check(flags)[0]["pass_rate"], "{flags}");
    }
}

#[test]
fn a_cause_that_the_shards_share_stays_one_cause() {
    let project = Project::example("triangle");
    project.replace("triangle.py", "a * a / 4", "a * a / 2");
    let causes = |relations: &[Json]| {
        let numbers = relations.iter().filter_map(|it| it["cause"].as_u64());
        std::collections::BTreeSet::from_iter(numbers).len()
    };
    let single = causes(&project.check("--explain --seed 3 --groups 500"));
    std::fs::remove_dir_all(project.path(".mumt")).unwrap();
    run_shards(&project, "check --seed 3 --groups 500", 3);
    let merged = project.run("merge parts --format json").json();
    assert_eq!((single, causes(merged["relations"].as_array().unwrap())), (1, 1));
}
