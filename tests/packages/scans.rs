//! Whole packages, by name alone: how much is explored, which bugs are found, and how much noise there is.

use serde_json::Value;

use crate::install::{npm, pip};
use crate::support::Project;

fn report(release: &str, arguments: &str) -> Value {
    let project = match release.contains('@') {
        true => Project::new(&[]).with("NODE_PATH", npm(release)),
        false => Project::new(&[]).with("PYTHONPATH", pip(release)),
    };
    project.run(&format!("{arguments} --seed 1 --format json")).json()
}

fn named<'a>(list: &'a Value, status: &str, key: &str) -> Vec<&'a str> {
    let own = list.as_array().unwrap().iter().filter(|entry| entry["status"] == status);
    own.map(|entry| entry[key].as_str().unwrap()).collect()
}

#[test]
fn discovery_finds_known_bugs_and_not_their_fixes() {
    for (target, buggy, fixed) in [
        ("humanize:fractional", "humanize==4.15.0", "humanize==4.16.0"),
        ("humanfriendly:format_number", "humanfriendly==8.2", "humanfriendly==9.0"),
        ("cli-truncate:default", "cli-truncate@6.0.0", "cli-truncate@6.0.1"),
    ] {
        let suspects = |release| {
            let found = report(release, &format!("discover {target}"));
            assert!(!named(&found["functions"], "explored", "name").is_empty(), "{release}: {found:#}");
            named(&found["relations"], "suspect", "holds").len()
        };
        assert!(suspects(buggy) > suspects(fixed), "{target}");
    }
}

#[test]
fn a_scan_explores_most_functions_with_little_noise() {
    let (mut explored, mut suspects) = (0, Vec::new());
    for (module, release, public) in [
        ("inflection", "inflection==0.6.1", 12),
        ("webcolors", "webcolors==25.10.0", 19),
        ("change-case", "change-case@5.4.4", 14),
    ] {
        let found = report(release, &format!("discover {module}"));
        let count = named(&found["functions"], "explored", "name").len();
        assert!(10 * count >= 8 * public, "{module}: {:#}", found["functions"]);
        assert!(!named(&found["relations"], "holds", "holds").is_empty(), "{module}: no relation was found");
        explored += count;
        suspects.extend(named(&found["relations"], "suspect", "holds").into_iter().map(String::from));
    }
    assert!(20 * suspects.len() <= explored, "{suspects:#?}");
}

#[test]
fn two_releases_differ_where_a_bug_was_fixed() {
    let old = pip("humanize==4.15.0");
    let found = report(
        "humanize==4.16.0",
        &format!("diff humanize:fractional humanize:apnumber --against {}", old.display()),
    );
    assert_eq!(named(&found["functions"], "differs", "name"), ["fractional"]);
    assert_eq!(named(&found["functions"], "same", "name"), ["apnumber"]);
}
