//! The publicly reported bugs in `examples/bugs`: the pinned release fails, and the fixed one gives the right value.

use crate::install::{npm, pip};
use crate::support::Project;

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
        let project = match release.contains('@') {
            true => project().with("NODE_PATH", npm(release)),
            false => project().with("PYTHONPATH", pip(release)),
        };
        project
            .write(spec, format!("{}\n[relations.right_value]\nholds = {right_value:?}", project.read(spec)));
        for seed in 1..=3 {
            for relation in project.check(&format!("--seed {seed}")) {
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
    check("semver", "bump.mumt.toml", "semver==3.1.0", "compare(bump('2.3.4-rc99'), '2.3.4-rc99') == 1");
}

#[test]
fn ms_cannot_read_a_negative_decimal() {
    check("ms", "parse.mumt.toml", "ms@2.1.2", "ms('-12.5h') == -45000000");
}
