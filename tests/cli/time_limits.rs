//! `--time` and Ctrl-C end every phase. Each subject would take many minutes without them, so `wait_until` would fail.

use std::process::{Child, Command, Stdio};

use crate::support::{Project, Run, assert_has, spec};

fn start(project: &Project, arguments: &str) -> Child {
    let stdout = std::fs::File::create(project.path("stdout")).unwrap();
    project.command(arguments).stdout(stdout).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(project: &Project, child: Child) -> Run {
    let child = std::cell::RefCell::new(child);
    project.wait_until(|| child.borrow_mut().try_wait().unwrap().is_some());
    Run { stdout: project.read("stdout"), ..child.into_inner().wait_with_output().unwrap().into() }
}

#[test]
fn a_failure_is_reported_as_it_is_when_there_is_no_time_to_shrink_it() {
    let source = "import time\ndef f(xs):\n    time.sleep(0.3)\n    return len(set(xs))";
    let project = Project::python(source, &spec(&["xs: list(int(0, 10 ** 9), 30, 400)"], "f(xs) < 20"));
    let run = finish(&project, start(&project, "check --time 5s --seed 1"));
    assert_eq!(run.code, 1, "{}", run.stderr);
    assert_has(&run.stdout, "time ran out while shrinking");
}

#[test]
fn a_huge_failure_gets_its_verdict() {
    let project = Project::python(
        "def f(xs): return sum(xs)",
        &spec(&["xs: list(float(1, 2), 100000, 100000)"], "f(xs) ~= 2 * sum(xs)"),
    );
    let run = finish(&project, start(&project, "check --time 20s --seed 1 --format json"));
    assert_eq!(run.json()["relations"][0]["status"], "violated");
}

#[test]
fn time_covers_drafting() {
    let source = "import time\ndef f(a, b, c):\n    time.sleep(1)\n    return a * b + c";
    let project = Project::new(&[("subject.py", source)]);
    let run = finish(&project, start(&project, "discover subject.py --score --time 2s --seed 1"));
    assert_eq!(run.code, 2, "nothing can be explored in that time");
    assert_has(&run.stdout, "time ran out while its inputs were learnt");
}

#[test]
fn time_covers_scoring() {
    let source = "import time\ndef f(n):\n    time.sleep(0.005)\n    return 3 * n + 2 * n + 7 * n + 1";
    let project = Project::python(source, "params = ['n: int(0, 9999)']");
    let run = finish(&project, start(&project, "discover --score --time 6s --seed 1 --operators increment"));
    assert_has(&run.stdout, "f(n + 1) == f(n) + 12");
    assert_has(&run.stdout, "the relations were not scored: `--time` ran out");
}

#[test]
fn ctrl_c_ends_a_run_whose_call_never_returns() {
    let source = "import signal, time\nsignal.signal(2, signal.SIG_IGN)\ndef f(n):\n    open('started', 'w')\n    time.sleep(999)";
    let project = Project::python(
        source,
        &format!("timeout = 999\nconfine = false\n{}", spec(&["n: int(0, 9)"], "f(n) == n")),
    );
    for command in ["check", "discover", "score --no-confine"] {
        let child = start(&project, command);
        project.wait_until(|| std::fs::remove_file(project.path("started")).is_ok());
        assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
        assert_eq!(finish(&project, child).code, 130, "{command}");
        let _ = std::fs::remove_file(project.path("started"));
    }
}

#[test]
fn a_short_time_is_spent_on_some_of_many_functions() {
    let source = String::from_iter((0..60).map(|n| format!("def f{n}(a: float):\n    return a * {n}\n")));
    let report =
        Project::new(&[("many.py", &source)]).run("discover many.py --time 4s --jobs 2 --format json").json();
    assert_eq!(report.to_string().matches("has no room for it").count(), 48);
}
