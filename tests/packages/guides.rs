//! Each guide's commands run in the example that it names, and print what it shows.

use std::process::Command;

use crate::install::pip;
use crate::services::SERVERS;
use crate::support::{Project, assert_has, git, repository};
use crate::verdicts::SCIENCE;

fn blocks(page: &str, language: &str) -> Vec<String> {
    let fence = format!("```{language}\n");
    let all = page.split(&fence).skip(1).filter_map(|rest| rest.split("```").next());
    all.map(|block| block.trim().to_string()).collect()
}

fn follow(guide: &str) {
    let page = std::fs::read_to_string(repository(&format!("docs/guides/{guide}.md"))).unwrap();
    // A section that names an example of its own starts afresh there.
    let starts = page.match_indices("\n## ").map(|(at, _)| at);
    let own_start = starts.filter(|&at| page[at + 1..].split("\n## ").next().unwrap().contains("`examples/"));
    let cuts = Vec::from_iter([0].into_iter().chain(own_start).chain([page.len()]));
    cuts.windows(2).for_each(|ends| follow_part(guide, &page[ends[0]..ends[1]]));
}

fn follow_part(guide: &str, page: &str) {
    let project = Project::copy_of(page.split('`').find(|part| part.starts_with("examples/")).unwrap());
    for step in ["init -q", "add -A", "commit -qm example"] {
        git(&project, step);
    }
    let mut shell = Command::new("bash");
    if project.path("requirements.txt").exists() {
        let wanted = project.read("requirements.txt").trim().replace('\n', " ");
        // The other tests have installed these sets, which hold what two of the examples need.
        let known =
            [SCIENCE, SERVERS].into_iter().find(|set| wanted.split(' ').all(|package| set.contains(package)));
        shell.env("PYTHONPATH", pip(known.unwrap_or(&wanted)));
    }
    assert!(blocks(page, "sh").iter().any(|block| block.contains("mumt ")), "{guide} has no command");
    // The packages are there already, and exit code 1 is a finding.
    let script = format!(
        "set -e\npip() {{ :; }}\nmumt() {{ \"$MUMT\" \"$@\" || test $? = 1; }}\n{}",
        blocks(page, "sh").join("\n")
    );
    shell
        .args(["-c", &script])
        .env("MUMT", env!("CARGO_BIN_EXE_mumt"))
        .env("HF_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/models"));
    let output = shell.current_dir(project.path("")).output().unwrap();
    assert!(output.status.success(), "{guide}: {}", String::from_utf8_lossy(&output.stderr));
    blocks(page, "text").iter().for_each(|shown| assert_has(&String::from_utf8_lossy(&output.stdout), shown));
    for spec in blocks(page, "toml") {
        project.write("shown.mumt.toml", spec);
        assert_eq!(project.run("check shown.mumt.toml --list").code, 0, "{guide}");
    }
}

#[test]
fn the_guides_that_need_no_spec_can_be_followed() {
    ["scan", "refactoring"].into_iter().for_each(follow);
}

#[test]
fn the_guides_for_projects_can_be_followed() {
    ["rust", "java"].into_iter().for_each(follow);
}

#[test]
fn the_guides_with_a_spec_can_be_followed() {
    ["class", "pipeline", "model", "files", "service"].into_iter().for_each(follow);
}
