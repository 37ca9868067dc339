//! Code that misbehaves costs one call, and no process is left behind.

use std::process::{Command, Stdio};

use crate::support::{Project, Run, assert_has, spec};

const REST: &str = "memory = 200\nparams = ['n: int(0, 1000)']\n[relations]\nbad = 'f(n) == n'\ngood = 'f(n % 500) == n % 500'";

#[track_caller]
fn finds_the_guilty_call(project: &Project, cause: &str) {
    if cause == "timed out" {
        project.replace("a.mumt.toml", "memory", "timeout = 0.3\nmemory");
    }
    let [bad, good] = project.check("--groups 300").try_into().unwrap();
    assert_eq!((&bad["status"], &good["status"]), (&"error".into(), &"holds".into()), "{bad:#}");
    assert!(bad["counterexample"]["calls"][0]["args"][0].as_i64() > Some(900), "{bad:#}");
    assert_has(bad["message"].as_str().unwrap(), cause);
}

#[test]
fn a_python_call_that_dies_is_found() {
    for (deed, cause) in [
        ("1 / 0", "ZeroDivisionError"),
        ("next(iter([]))", "StopIteration"),
        ("while True: pass", "timed out"),
        ("ctypes.string_at(0)", "segmentation fault"),
        ("sys.exit(3)", "exit(3)"),
        ("os._exit(0)", "exit code 0"),
        ("[b'x' * 10 ** 7 for _ in range(10 ** 6)]", "out of memory"),
        ("input()", "EOFError"),
        ("return itertools.repeat(1)", "too large"),
    ] {
        let source = format!(
            "import ctypes, itertools, os, sys\ndef f(n):\n    if n > 900:\n        {deed}\n    return n"
        );
        let project = Project::python(&source, REST);
        if cause == "too large" {
            project.replace("code.py", "n > 900", "n == 987");
        }
        finds_the_guilty_call(&project, cause);
    }
}

#[test]
fn a_node_call_that_dies_is_found() {
    for (deed, cause) in [
        ("throw 'odd'", "odd"),
        ("return Promise.reject(new RangeError('late'))", "RangeError: late (at code.js:1)"),
        ("return new Promise(() => {})", "can never settle"),
        ("for (;;);", "timed out"),
        ("process.exit(4)", "exit code 4"),
    ] {
        finds_the_guilty_call(
            &Project::node(&format!("exports.f = n => {{ if (n > 900) {{ {deed} }} return n; }};"), REST),
            cause,
        );
    }
}

#[test]
fn printing_and_changing_arguments_are_harmless() {
    let rest = spec(&["xs: list(int(0, 9), 1, 5)"], "f(xs) == xs[-1] and f(xs + [1]) == 1");
    let python = "import os, sys\nprint('hi')\ndef f(xs):\n    print(xs); os.write(1, b'{'); sys.stderr.write('x' * 999); sys.stdin.read()\n    return xs.pop()";
    Project::python(python, &rest).expect("holds", "--groups 1000");
    Project::node(
        "exports.f = xs => { console.log(xs); console.error('x'.repeat(999)); return xs.pop(); };",
        &rest,
    )
    .expect("holds", "--groups 1000");
}

#[test]
fn a_target_that_does_not_load_is_refused_with_the_cause() {
    let rest = spec(&["x: int(0, 9)"], "f(x) == x");
    for (project, cause) in [
        (Project::python("def ff(x): pass", &rest), "`code.py` has no `f`"),
        (
            Project::python("import no_such_module", &rest),
            "code.py:1: ModuleNotFoundError: No module named 'no_such_module'",
        ),
        (Project::python("def f(:", &rest), "SyntaxError"),
        (Project::python("def f(x, y): pass", &rest), "missing a required argument: 'y'"),
        (Project::python("import os; os.abort()", &rest), "aborted"),
        (Project::python("while True: pass", &format!("load_timeout = 0.5\n{rest}")), "raise `load_timeout`"),
        (
            Project::python("def f(x): pass", &rest).with("MUMT_PYTHON", "no-such-python"),
            "cannot start `no-such-python`",
        ),
        (Project::node("exports.g = 1;", &rest), "`code.js` exports no `f`"),
        (Project::node("require('no-such-package');", &rest), "Cannot find module 'no-such-package'"),
        (Project::node("exports.f = (x, y) => x + y;", &rest), "`f(x, y)` takes 2"),
    ] {
        assert_has(&project.refusal("check"), cause);
    }
}

/// Sends `signal` once the target hangs with a child of its own, and sees both go.
fn signalled(signal: &str) -> Run {
    let source = "import os, subprocess, time\ndef f(n):\n    if n < 0:\n        child = subprocess.Popen(['sleep', '600'])\n        \
        with open('p', 'w') as file: file.write(f'{os.getpid()},{child.pid}')\n        os.rename('p', 'pids')\n        time.sleep(600)\n    return n";
    let project = Project::python(
        source,
        "confine = false\ntimeout = 600\nparams = ['n: int(-9, 9)']\n[relations]\nfirst = 'f(abs(n)) == 0'\nsecond = 'f(-1) == 0'",
    );
    let child = project.command("check --jobs 1").stdout(Stdio::piped()).spawn().unwrap();
    project.wait_until(|| project.path("pids").exists());
    assert!(Command::new("kill").args(["-s", signal, &child.id().to_string()]).status().unwrap().success());
    let run = child.wait_with_output().unwrap().into();
    project.wait_until(|| {
        let states =
            Command::new("ps").args(["-o", "stat=", "-p", &project.read("pids")]).output().unwrap().stdout;
        String::from_utf8_lossy(&states).lines().all(|state| state.starts_with('Z'))
    });
    run
}

#[test]
fn ctrl_c_prints_what_was_found_and_leaves_no_process() {
    let run = signalled("INT");
    assert_eq!(run.code, 130);
    assert_has(&run.stdout, "f(1) = 1");
    assert_has(&run.stdout, "interrupted: 1 violated, 1 untested");
}

#[test]
fn no_process_outlives_a_killed_mumt() {
    assert_eq!(signalled("KILL").code, -1);
}
