//! Files that released versions wrote, in `tests/released`, still open.

use crate::support::{Project, assert_has};

#[test]
fn the_saved_failures_of_format_1_are_replayed_with_their_values() {
    let project = Project::copy_of("tests/released/1");
    std::fs::rename(project.path("stored"), project.path(".mumt")).unwrap();
    let then: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
    let now = project.run("check kinds.mumt.toml --groups 1 --seed 99 --no-explain --format json").json();
    for (then, now) in then["relations"].as_array().unwrap().iter().zip(now["relations"].as_array().unwrap())
    {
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
