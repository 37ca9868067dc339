//! Code with effects is skipped before it has any. The subjects act only in the test's folder and on its server.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::harmless::DATABASES;
use crate::support::{Project, Run, assert_has, spec};

const EFFECTS: [&str; 5] = ["erase", "overwrite", "launch", "database", "dial"];

const PYTHON: &str = r#"
import os, socket, sqlite3, subprocess

def erase(n: int) -> int:
    try:
        os.remove("kept.txt")
    except OSError:
        pass
    return n

def overwrite(n: int) -> int:
    return open("kept.txt", "w").write("lost") + n

def launch(n: int) -> int:
    return subprocess.call(["touch", "made.txt"]) + n

def database(n: int) -> int:
    sqlite3.connect("made.db").execute("create table if not exists t (a)")
    return n

def dial(n: int) -> int:
    socket.create_connection(("127.0.0.1", PORT)).close()
    return n

def square(n: int) -> int:
    return n * n
"#;

const NODE: &str = r#"
const fs = require("fs");
exports.erase = (n) => { try { fs.unlinkSync("kept.txt"); } catch {} return n; };
exports.overwrite = (n) => { fs.writeFileSync("kept.txt", "lost"); return n; };
exports.launch = (n) => { require("child_process").execFileSync("touch", ["made.txt"]); return n; };
exports.database = (n) => fs.openSync("made.db", "a+") + n;
exports.dial = (n) => { require("net").connect(PORT, "127.0.0.1"); return n; };
exports.square = (n) => n * n;
"#;

const JAVA: &str = r#"
import java.nio.file.*;
public class Subject {
    public static int erase(int n) { try { Files.delete(Path.of("kept.txt")); } catch (Exception e) {} return n; }
    public static int overwrite(int n) throws Exception { Files.writeString(Path.of("kept.txt"), "lost"); return n; }
    public static int launch(int n) throws Exception { return new ProcessBuilder("touch", "made.txt").start().waitFor() + n; }
    public static int database(int n) throws Exception { new java.io.RandomAccessFile("made.db", "rw").close(); return n; }
    public static int dial(int n) throws Exception { new java.net.Socket("127.0.0.1", PORT).close(); return n; }
    public static long square(int n) { return (long) n * n; }
}
"#;

const C: &str = r#"
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
int erase(int n) { remove("kept.txt"); return n; }
int overwrite(int n) { FILE *file = fopen("kept.txt", "w"); if (file) fclose(file); return n; }
int launch(int n) { return system("touch made.txt") + n; }
int database(int n) { return open("made.db", O_RDWR | O_CREAT, 0600) + n; }
int dial(int n) {
    struct sockaddr_in to = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) + n;
}
long square(int n) { return (long)n * n; }
"#;

fn files_of(project: &Project) -> Vec<String> {
    let entries = project.path("").read_dir().unwrap().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn expect_no_effect(file: &str, source: &str) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let source = source.replace("PORT", &server.local_addr().unwrap().port().to_string());
    let project = Project::new(&[(file, &source), ("kept.txt", "kept")]);
    let before = files_of(&project);
    let run = project.run(&format!("discover {file} --seed 1 --no-review"));
    assert_eq!((files_of(&project), project.read("kept.txt").as_str()), (before, "kept"));
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    let said = run.stdout + &run.stderr;
    for name in EFFECTS {
        let names_it =
            |line: &str| line.starts_with("skipped") && line.contains(&format!("{name}: it tried to"));
        assert!(said.lines().any(names_it), "`{name}` is not named as skipped in:\n{said}");
    }
    assert_eq!(said.matches("--no-confine").count(), 1, "{said}");
    assert_has(&said, "square(2 * n) == 4 * square(n)");
}

#[test]
fn python_functions_with_effects_are_skipped() {
    expect_no_effect("subject.py", PYTHON);
}

#[test]
fn node_functions_with_effects_are_skipped() {
    expect_no_effect("subject.js", NODE);
}

#[test]
fn java_methods_with_effects_are_skipped() {
    expect_no_effect("Subject.java", JAVA);
}

#[test]
fn c_functions_with_effects_are_skipped() {
    expect_no_effect("subject.c", C);
}

/// The message of the only relation, which must be untested, for Python code that has this line in a function.
#[track_caller]
fn skipping(line: &str) -> String {
    let source =
        format!("import ctypes, os, sqlite3\nlibc = ctypes.CDLL(None)\ndef f(n):\n    {line}\n    return n");
    let rest = format!("rejects = ['Exception']\n{}", spec(&["n: int(0, 9)"], "f(n) == n"));
    let project = Project::python(&source, &rest);
    project.write("kept.txt", "kept");
    project.write("databases.py", DATABASES);
    let mut make = std::process::Command::new("python3");
    assert!(make.arg("databases.py").current_dir(project.path("")).status().unwrap().success());
    let state = || {
        let files = files_of(&project).into_iter().filter(|name| name != ".mumt");
        let read = |path: std::path::PathBuf| {
            (std::fs::read(&path).unwrap(), path.metadata().unwrap().permissions())
        };
        files.map(|name| (read(project.path(&name)), name)).collect::<Vec<_>>()
    };
    let before = state();
    let message = project.expect("untested", "--groups 5 --jobs 1")["message"].as_str().unwrap().to_string();
    assert!(state() == before, "`{line}` changed a file");
    message
}

#[test]
fn an_effect_of_compiled_code_is_named_though_the_code_hides_the_refusal() {
    for (line, effect) in [
        ("libc.unlink(b'kept.txt')", "delete `kept.txt`"),
        ("libc.rename(b'kept.txt', b'moved.txt')", "move `kept.txt`"),
        ("libc.creat(b'made.txt', 0o600)", "write `made.txt`"),
        ("libc.chmod(b'kept.txt', 0o400)", "change `kept.txt`"),
        ("libc.system(b'rm -f kept.txt')", "delete `kept.txt`"),
    ] {
        assert_has(&skipping(line), &format!("`f` was skipped: it tried to {effect}"));
    }
}

#[test]
fn writing_to_a_file_that_was_harmless_to_open_is_an_effect() {
    for (line, file) in [
        ("open('kept.txt', 'a').write('more')", "kept.txt"),
        ("open('kept.txt', 'r+').write('lost')", "kept.txt"),
        ("c = sqlite3.connect('plain.db'); c.execute('delete from rates'); c.commit()", "plain.db"),
        ("c = sqlite3.connect('logged.db'); c.execute('delete from rates'); c.commit()", "logged.db"),
    ] {
        assert_has(&skipping(line), &format!("it tried to write `{file}`"));
    }
}

#[test]
fn a_call_may_import_a_module_that_tries_for_a_cache_and_is_judged_again_afterwards() {
    let lazy = "import contextlib, os\nos.system('echo >made.txt')\nwith contextlib.suppress(OSError): open('log', 'w')";
    for (rest, status) in [("", "holds"), ("ctypes.CDLL(None).unlink(b'lazy.py')", "untested")] {
        let source = format!("import ctypes\ndef f(n):\n    import lazy\n    {rest}\n    return n");
        let project = Project::python(&source, &spec(&["n: int(0, 9)"], "f(n) == n"));
        project.write("lazy.py", lazy);
        project.expect(status, "--groups 5 --jobs 1");
        assert!(project.path("lazy.py").exists() && !project.path("made.txt").exists());
    }
}

#[test]
fn a_download_is_refused_with_advice_in_a_call_and_in_a_load() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let fetch = format!(
        "__import__('socket').create_connection(('127.0.0.1', {}))",
        server.local_addr().unwrap().port()
    );
    assert_has(&skipping(&fetch), "run it once outside mumt");
    let source = format!("try: {fetch}\nexcept OSError: pass\nraise RuntimeError('no model')");
    let message = Project::python(&source, &spec(&["n: int(0, 9)"], "f(n) == n")).refusal("check");
    ["no model", "run it once outside mumt", "confine = false"]
        .iter()
        .for_each(|it| assert_has(&message, it));
}

#[test]
fn a_confined_command_that_ignores_a_refusal_is_skipped() {
    let text = "[functions.f]\ncommand = ['sh', '-c', 'rm -f kept.txt; echo {n}']\nconfine = true\n";
    let spec = format!("{text}{}", spec(&["n: int(0, 9)"], "f(n) == n"));
    let project = Project::new(&[("a.mumt.toml", &spec), ("kept.txt", "kept")]);
    assert_has(project.expect("untested", "")["message"].as_str().unwrap(), "it tried to delete `kept.txt`");
    assert_eq!(project.read("kept.txt"), "kept");
}

#[test]
fn an_import_is_confined_but_may_use_temporary_files() {
    let tidy = "import socket, tempfile\ntempfile.NamedTemporaryFile().close()\nsocket.gethostname()\n\
                def f(n: int): return n";
    let rash = "import os\nos.remove('kept.txt')\ndef f(n: int): return n";
    let project = Project::new(&[("tidy.py", tidy), ("rash.py", rash), ("kept.txt", "kept")]);
    assert_eq!(project.run("init tidy.py").code, 0);
    assert_has(&project.refusal("init rash.py"), "--no-confine");
    assert_eq!(project.read("kept.txt"), "kept");
}

#[test]
fn only_a_spec_that_says_so_may_have_effects() {
    let function = "[functions.f]\npython = 'code.py:f'\n";
    let rest = spec(&["n: int(0, 9)"], "f(n) == 1");
    for (top, own, status) in [
        ("", "", "untested"),
        ("", "confine = false\n", "holds"),
        ("confine = false\n", "", "holds"),
        ("confine = false\n", "confine = true\n", "untested"),
    ] {
        let project = Project::new(&[
            ("code.py", "def f(n): return open('made.txt', 'w').write('x')"),
            ("a.mumt.toml", &format!("{top}{function}{own}{rest}")),
        ]);
        project.expect(status, "--groups 5");
        assert_eq!(project.path("made.txt").exists(), status == "holds");
    }
}

/// Runs its arguments where `landlock_create_ruleset`, call 444, gives `ENOSYS`, as on an old kernel.
const WITHOUT_LANDLOCK: &str = r#"
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50000 + 38), (0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl, (NO_NEW_PRIVS, SECCOMP) = ctypes.CDLL(None).prctl, (38, 22)
assert prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == prctl(SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"#;

#[test]
fn without_the_kernels_layer_mumt_warns_and_each_runtime_still_stops_effects() {
    let functions =
        [("python", "subject.py"), ("node", "subject.js"), ("java", "Subject.java"), ("c", "subject.c")].map(
            |(key, file)| format!("in_{key} = {{ {key} = '{file}:erase', params = ['n: int(0, 9)'] }}\n"),
        );
    let relations = ["python", "node", "java", "c"].map(|key| format!("{key} = 'in_{key}(n) == n'\n"));
    let spec = format!("[functions]\n{}[relations]\n{}", functions.concat(), relations.concat());
    let project = Project::new(&[("a.mumt.toml", &spec), ("kept.txt", "kept")]);
    for (file, source) in
        [("subject.py", PYTHON), ("subject.js", NODE), ("Subject.java", JAVA), ("subject.c", C)]
    {
        project.write(file, source.replace("PORT", "0"));
    }
    let check = || {
        let mut command = std::process::Command::new("python3");
        command.args(["-c", WITHOUT_LANDLOCK, env!("CARGO_BIN_EXE_mumt"), "check", "--jobs", "1"]);
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).current_dir(project.path(""));
        Run::from(command.output().unwrap())
    };
    let run = check();
    assert_has(&run.stderr, "warning: this system lacks the kernel's layer");
    assert_eq!(run.stdout.matches("it tried to delete `kept.txt`").count(), 4, "{}", run.stdout);
    let command = "f = { command = ['rm', 'kept.txt', '{n}'], params = ['n: int(0, 9)'], confine = true }";
    project.write("a.mumt.toml", format!("[functions]\n{command}\n[relations]\nr = 'f(n) == n'"));
    let run = check();
    assert_has(&(run.stdout + &run.stderr), "which `confine = true` needs");
    assert_eq!(project.read("kept.txt"), "kept");
}

#[test]
fn only_calls_no_other_function() {
    let source = "def square(n: int): return n * n\ndef other(n: int): open('called.txt', 'w')";
    let project = Project::new(&[("subject.py", source)]);
    assert!(!project.discover("subject.py --only square --no-confine").is_empty());
    assert!(!project.path("called.txt").exists());
}

#[test]
fn a_function_that_changes_its_module_does_not_spoil_the_others() {
    let square = "SHIFT = 0\ndef square(n: int): return (n + SHIFT) ** 2\n";
    let spoilt = format!("def adjust(n: int):\n    global SHIFT\n    SHIFT += 1\n    return n\n{square}");
    let of_square = |source: &str| {
        // With its usual time, a slow machine would try fewer relations.
        let relations = Project::new(&[("subject.py", source)]).discover("subject.py --time 1m");
        let texts = relations.iter().map(|it| it["holds"].to_string());
        texts.filter(|text| !text.contains("adjust")).collect::<Vec<_>>()
    };
    assert!(!of_square(square).is_empty());
    assert_eq!(of_square(&spoilt), of_square(square));
}
