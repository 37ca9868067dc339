//! What is announced, what is paid for, and what is never paid for twice.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::*;
use crate::support::{assert_has, git};

const NAMES: [&str; 4] = ["north", "south", "east", "west"];

fn module() -> String {
    let function = |name: &str| {
        format!("def {name}(n: int):\n    \"\"\"Never below n.\"\"\"\n    return abs(n) + len('{name}')\n")
    };
    NAMES.map(function).join("\n\n")
}

fn subject_of(prompt: &str) -> &'static str {
    NAMES.into_iter().find(|name| prompt.contains(&format!("The code under test: `{name}`"))).unwrap()
}

fn answer(prompt: &str) -> String {
    fenced(&format!(
        "[relations]\nabove = {{ holds = '{}(k) >= k', vars = ['k: int(-9, 9)'] }}\n",
        subject_of(prompt)
    ))
}

fn asked(server: &Server) -> Vec<&'static str> {
    let mut names = Vec::from_iter(prompts(server).iter().map(|prompt| subject_of(prompt)));
    names.sort();
    names
}

#[test]
fn the_place_and_the_size_are_told_first_and_only_changed_functions_are_asked_again() {
    let server = model(answer);
    let project = served_by(Project::new(&[("code.py", &module())]), &server);
    let first = read(&project, "code.py");
    assert_has(&first.stderr, &format!("Asking mock at {}: 4 of 4 prompts are new, with about ", server.url));
    assert_eq!(asked(&server), ["east", "north", "south", "west"]);
    let again = read(&project, "code.py").json();
    assert!(server.take().is_empty());
    assert_eq!((statuses(&again).len(), statuses(&again)), (4, statuses(&first.json())));
    assert_eq!((&again["model"]["input_tokens"], &again["model"]["cached"]), (&json!(0), &json!(4)));
    project.replace("code.py", "len('south')", "len('south') + 1");
    read(&project, "code.py");
    assert_eq!(asked(&server), ["south"]);
}

#[test]
fn since_picks_the_functions_that_changed_or_whose_helpers_did() {
    let server = model(answer);
    let source = module().replace("len('west')", "_step()") + "\n\ndef _step():\n    return 1\n";
    let project = served_by(Project::new(&[("code.py", &source)]), &server);
    for command in ["init -q", "add .", "commit -qm first"] {
        git(&project, command);
    }
    assert_eq!((read(&project, "code.py --since HEAD").code, asked(&server)), (0, vec![]));
    project.replace("code.py", "return 1", "return 12");
    project.replace("code.py", "len('east')", "len('east') + 1");
    read(&project, "code.py --since HEAD");
    assert_eq!(asked(&server), ["east", "west"]);
    assert_eq!(git(&project, "status --porcelain --untracked-files=all").matches("replies").count(), 0);
}

#[test]
fn since_follows_imports_tables_and_the_constants_of_other_files() {
    let edits = [
        ("from other import STEP", "STEP", ("other.py", "STEP = 1", "STEP = 2")),
        ("import other", "other.STEP", ("other.py", "STEP = 1", "STEP = 2")),
        ("from math import floor as whole", "whole(1.5)", ("code.py", "floor", "ceil")),
        ("from other import TABLE", "TABLE['one']()", ("other.py", "return 1", "return 2")),
    ];
    for (import, usage, (file, old, new)) in edits {
        let server = model(answer);
        let source = format!("{import}\n{}", module().replace("len('west')", usage));
        let other = "STEP = 1\n\ndef one():\n    return 1\n\nTABLE = {'one': one}\n";
        let project = served_by(Project::new(&[("code.py", &source), ("other.py", other)]), &server);
        for command in ["init -q", "add .", "commit -qm first"] {
            git(&project, command);
        }
        project.replace(file, old, new);
        read(&project, "code.py --since HEAD");
        assert_eq!(asked(&server), ["west"], "{import}");
    }
}

#[test]
fn a_run_stops_at_its_limit_on_tokens_and_the_next_goes_on_from_there() {
    let server = model(answer);
    let project = served_by(Project::new(&[("code.py", &module())]), &server);
    let run = read(&project, "code.py --tokens 5500");
    let (report, first) = (run.json(), asked(&server));
    assert!(run.code == 3 && (1..4).contains(&first.len()), "{first:?}");
    assert!(report["model"]["input_tokens"].as_u64() <= Some(5500));
    assert_has(&report["notes"].to_string(), "`--tokens` ran out");
    assert_eq!(read(&project, "code.py").code, 0);
    assert_eq!(first.len() + asked(&server).len(), 4);
}

#[test]
fn prompts_go_out_together_and_an_interrupted_run_keeps_its_replies() {
    let arrivals = (Mutex::new(0), Condvar::new());
    // None is answered until all are there, and the first prompt about `west` never is.
    let server = model(move |prompt| {
        let mut count = arrivals.0.lock().unwrap();
        *count += 1;
        let is_held_back = *count <= 4 && subject_of(prompt) == "west";
        arrivals.1.notify_all();
        drop(
            arrivals
                .1
                .wait_timeout_while(count, Duration::from_secs(600), |count| *count < 4 || is_held_back),
        );
        answer(prompt)
    });
    let project = served_by(Project::new(&[("code.py", &module())]), &server);
    let mut child = project
        .command("discover code.py --model openai:mock")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let replies = || {
        let folders = project.path(".mumt/replies").read_dir().into_iter().flatten().flatten();
        let files = folders.flat_map(|folder| folder.path().read_dir().into_iter().flatten().flatten());
        files.filter(|file| file.file_name().to_string_lossy().ends_with(".reply.md")).count()
    };
    project.wait_until(|| replies() == 3);
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    server.take();
    assert_eq!(statuses(&read(&project, "code.py").json()).len(), 4);
    assert_eq!(asked(&server), ["west"]);
}

#[test]
fn nothing_is_sent_without_the_flag() {
    let server = model(answer);
    let project = median(&server);
    let report = project.run("discover code.py:median --format json").json();
    assert!(server.take().is_empty() && report.get("model").is_none());
    let origins =
        Vec::from_iter(report["relations"].as_array().unwrap().iter().map(|relation| &relation["origin"]));
    assert!(!origins.is_empty() && origins.iter().all(|origin| *origin == "operator" || *origin == "law"));
}

#[test]
fn a_suspect_of_a_fixed_law_is_asked_about_once_whatever_others_turn_up() {
    let source = "def distance(a: int, b: int):\n    \"\"\"How far apart they are.\"\"\"\n    return abs(a - b) + (a > 40 and b < -30)\n";
    let first = "[functions]\ndistance = { python = 'code.py:distance', params = ['a: int(-50, 50)', 'b: int(-50, 50)'] }\n\
        [relations]\nsign = 'distance(a, b) >= 0'\n";
    let verdict = "[verdicts]\n1 = { verdict = 'bug', law = 'symmetry' }\n";
    let server = model(move |prompt| fenced(if is_about_laws(prompt) { verdict } else { first }));
    let project = served_by(Project::new(&[("code.py", source)]), &server);
    let mentions = ["swap", "all", "swap"].map(|operators| {
        assert_eq!(
            project
                .run(&format!("discover code.py:distance --model openai:mock --operators {operators}"))
                .code,
            1
        );
        let about_laws = server
            .take()
            .into_iter()
            .map(|request| prompt_of(&request))
            .filter(|prompt| is_about_laws(prompt));
        about_laws.filter(|prompt| prompt.contains("`distance(b, a) == distance(a, b)`")).count()
    });
    assert_eq!(mentions, [1, 0, 0]);
}
