//! Code with effects is skipped before it has any. The subjects act only in the test's folder and on its server.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::support::{Project, assert_has, spec};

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
        let names_it = |line: &str| line.contains(name) && line.contains("skipped: it tried to");
        assert!(said.lines().any(names_it), "`{name}` is not named as skipped in:\n{said}");
    }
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

#[test]
fn the_kernel_stops_what_the_runtime_does_not_see() {
    let source = "import ctypes\ndef f(n): return ctypes.CDLL(None).unlink(b'kept.txt')";
    let project =
        Project::python(source, &format!("confine = true\n{}", spec(&["n: int(0, 9)"], "f(n) < 0")));
    project.write("kept.txt", "kept");
    project.check("--groups 5");
    assert_eq!(project.read("kept.txt"), "kept");
}

#[test]
fn an_import_is_confined_but_may_use_temporary_files() {
    let tidy = "import socket, tempfile\ntempfile.NamedTemporaryFile().close()\nsocket.gethostname()\n\
                def f(n: int): return n";
    let rash = "import os\nos.remove('kept.txt')\ndef f(n: int): return n";
    let project = Project::new(&[("tidy.py", tidy), ("rash.py", rash), ("kept.txt", "kept")]);
    assert_eq!(project.run("init tidy.py").code, 0);
    assert_has(&project.read("tidy.mumt.toml"), "confine = true");
    assert_has(&project.refusal("init rash.py"), "--no-confine");
    assert_eq!(project.read("kept.txt"), "kept");
}

#[test]
fn a_spec_without_the_key_may_have_effects() {
    let project = Project::python(
        "def f(n): return open('made.txt', 'w').write('x')",
        &spec(&["n: int(0, 9)"], "f(n) == 1"),
    );
    project.expect("holds", "--groups 5");
    project.replace("a.mumt.toml", "params", "confine = true\nparams");
    assert_has(project.expect("untested", "")["message"].as_str().unwrap(), "`f` was skipped: it tried to");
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
        let relations = Project::new(&[("subject.py", source)]).discover("subject.py");
        let texts = relations.iter().map(|it| it["holds"].to_string());
        texts.filter(|text| !text.contains("adjust")).collect::<Vec<_>>()
    };
    assert!(!of_square(square).is_empty());
    assert_eq!(of_square(&spoilt), of_square(square));
}
