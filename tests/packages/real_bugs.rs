//! The publicly reported bugs in `examples/bugs` and `tests/bugs`: the pinned release fails, and the fixed one passes.

use crate::install::{npm, pip};
use crate::support::Project;

fn with_release(project: Project, release: &str) -> Project {
    match release.contains('@') {
        true => project.with("NODE_PATH", npm(release)),
        false => project.with("PYTHONPATH", pip(release)),
    }
}

fn check(example: &str, spec: &str, fixed: &str, right_value: &str) {
    let project = || Project::example(&format!("bugs/{example}"));
    let pinned = match std::fs::read_to_string(project().path("requirements.txt")) {
        Ok(requirement) => requirement.trim().to_string(),
        Err(_) => {
            let manifest: serde_json::Value = serde_json::from_str(&project().read("package.json")).unwrap();
            format!("{example}@{}", manifest["dependencies"][example].as_str().unwrap())
        }
    };
    for (release, is_fixed) in [(pinned.as_str(), false), (fixed, true)] {
        let project = with_release(project(), release);
        project
            .write(spec, format!("{}\n[relations.right_value]\nholds = {right_value:?}", project.read(spec)));
        for seed in 1..=3 {
            for relation in project.check(&format!("--seed {seed} --groups 2000")) {
                assert_eq!(
                    relation["status"],
                    if is_fixed { "holds" } else { "violated" },
                    "{release}: {relation:#}"
                );
            }
        }
    }
}

#[test]
fn humanize_misplaces_the_sign_of_a_mixed_fraction() {
    check("humanize", "fractional.mumt.toml", "humanize==4.16.0", "fractional(-4.25) == '-4 1/4'");
}

#[test]
fn semver_bumps_a_prerelease_downward() {
    check(
        "semver",
        "bump.mumt.toml",
        "semver==3.1.0",
        "parse('2.3.4-rc99').bump_prerelease() > parse('2.3.4-rc99')",
    );
}

#[test]
fn ms_cannot_read_a_negative_decimal() {
    check("ms", "parse.mumt.toml", "ms@2.1.2", "ms('-12.5h') == -45000000");
}

#[test]
fn a_union_of_intervals_loses_a_closed_end() {
    check("intervals", "union.mumt.toml", "python-intervals==1.9.0", "0 in closed(0, 0) | open(0, 1)");
}

#[test]
fn bugs_in_classes_are_caught_with_no_wrapper() {
    for (spec, buggy, fixed) in [
        ("boltons", "boltons==26.0.0", Some("boltons==26.1.0")),
        ("croniter", "croniter==6.0.0", Some("croniter==6.2.2")),
        ("dinero", "dinero.js@2.0.0-alpha.13", Some("dinero.js@2.0.0-alpha.14")),
        ("limits", "limits==5.5.0", None),
        ("pendulum", "pendulum==2.1.2", Some("pendulum==3.0.0")),
        ("troposphere", "troposphere==4.9.3", None),
    ] {
        let with = |release| with_release(Project::copy_of("tests/bugs"), release);
        let flags = format!("{spec}.mumt.toml --groups 2000");
        with(buggy).expect("violated", &flags);
        fixed.into_iter().for_each(|release| drop(with(release).expect("holds", &flags)));
    }
}
