//! Files that released versions wrote, in `tests/released`, still open.

use crate::support::{Project, assert_has};

#[test]
fn the_saved_failures_of_format_1_are_replayed_with_their_values() {
    let project = Project::released("1");
    let then: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
    let now = project.run("check kinds.mumt.toml --groups 1 --seed 99 --no-explain --format json").json();
    let [then, now] = [&then, &now].map(|report| report["relations"].as_array().unwrap());
    assert_eq!(now.len(), then.len());
    assert!(then.iter().any(|relation| relation["status"] == "violated"), "nothing was saved");
    for (then, now) in then.iter().zip(now) {
        assert_eq!((&now["status"], &now["counterexample"]), (&then["status"], &then["counterexample"]));
        assert_eq!(now["replayed"], then["status"] == "violated");
        then.as_object().unwrap().keys().for_each(|key| assert!(now.get(key).is_some(), "no `{key}`"));
    }
    assert_has(&project.run("failures").stdout, "decimals");
}

#[test]
fn a_spec_that_format_1_drafted_and_filled_holds() {
    assert!(Project::copy_of("tests/released/1").expect_all_hold("drafted.mumt.toml --groups 200").len() > 2);
}

#[test]
fn saved_objects_times_and_fractions_are_replayed_with_their_values() {
    Project::released("2").expect_replays("kinds.mumt.toml");
}

#[test]
fn every_saved_failure_and_suspect_is_listed() {
    let project = Project::released("2");
    let run = project.run("failures --format json");
    let counts = ["failures", "suspects"].map(|kind| run.json()[kind].as_array().unwrap().len());
    assert_eq!((counts, run.stderr.as_str()), ([16, 3], ""));
}

#[test]
fn saved_suspects_still_fail_with_or_without_a_spec() {
    let project = Project::released("2");
    for (name, input) in
        [("parse_duration_lossy_round_trip", "87000s"), ("identity", "91"), ("swap_a_b", "91")]
    {
        let run = project.run(&format!("replay {name}"));
        assert_eq!(run.code, 1, "{}", run.stderr);
        assert_has(&run.stdout, input);
    }
}

#[test]
fn a_failure_saved_under_an_old_spelling_is_replayed_under_the_new_one() {
    let (project, spec) = (Project::released("2"), "old_spellings.mumt.toml");
    let saved =
        || ["days", "text"].map(|name| project.read(&format!(".mumt/failures/old_spellings/{name}.json")));
    let before = saved();
    let refused = project.run(&format!("check {spec} --seed 1 --no-explain")).stdout;
    ["timedelta(days=n)", "t.isoformat()"].into_iter().for_each(|advice| assert_has(&refused, advice));
    assert_eq!(saved(), before);
    project.replace(spec, "< 2", "< timedelta(days=2)");
    project.replace(spec, "[:4]", ".isoformat()[:4]");
    let report = project.run(&format!("check {spec} --groups 1 --no-explain --format json")).json();
    for relation in [&report["relations"][0], &report["relations"][1]] {
        assert!(relation["status"] == "violated" && relation["replayed"] == true, "{relation:#}");
    }
}
