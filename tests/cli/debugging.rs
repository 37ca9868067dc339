//! `mumt replay`, and `mumt failures --emit`. `tests/install` runs emitted tests under their frameworks.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{Project, Run, assert_has, spec};

const PYTHON: &str =
    "def inner(n):\n    return 1 // (n - 7)\ndef f(n):\n    print('given', n)\n    return inner(n)\n";

fn failing(project: Project, status: &str) -> Project {
    project.expect(status, "");
    project
}

fn typing(project: &Project, arguments: &str, typed: &str) -> Run {
    let mut command = project.command(arguments);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

/// Calls each test of the emitted file, which needs no pytest for that.
fn passes(project: &Project) -> bool {
    let script =
        "import found\nfor name in dir(found):\n    name.startswith('test_') and getattr(found, name)()";
    let output =
        Command::new("python3").args(["-B", "-c", script]).current_dir(project.path("")).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() || errors.ends_with("AssertionError\n"),
        "{errors}\n{}",
        project.read("found.py")
    );
    output.status.success()
}

#[test]
fn a_replay_shows_the_codes_output_and_its_whole_traceback() {
    let project = failing(Project::python(PYTHON, &spec(&["n: int(0, 9)"], "f(n) < 9")), "error");
    let run = project.run("replay r");
    assert_eq!((run.code, run.stdout.matches("given 7").count()), (1, 1));
    ["line 5, in f", "line 2, in inner", "ZeroDivisionError"]
        .iter()
        .for_each(|it| assert_has(&run.stderr, it));
    assert_has(&typing(&project, "replay r --pdb", "p ('seen', n)\nc\n").stdout, "('seen', 7)");
    assert_has(&project.refusal("replay rr"), "did you mean `r`");
    assert_has(&project.refusal("replay r --inspect"), "`--inspect` for Node");
    project.replace("code.py", "n - 7", "n + 7");
    assert_eq!(project.run("replay r").code, 0);
}

#[test]
fn pdb_stops_in_each_call_of_a_violation() {
    let project = failing(
        Project::python("def f(n):\n    return n\n", &spec(&["n: int(0, 9)"], "f(n) == f(9 - n)")),
        "violated",
    );
    let run = typing(&project, "replay r --pdb", "p ('seen', n)\nc\np ('seen', n)\nc\n");
    ["code.py(2)f()", "('seen', 0)", "('seen', 9)"].iter().for_each(|it| assert_has(&run.stdout, it));
}

#[test]
fn node_and_java_show_their_stacks() {
    let node = "function inner() { throw new Error('no'); }\nexports.f = (n) => { console.log('given', n); inner(); };";
    let java = "class Code { static void inner() { throw new Error(); }
        static int f(int n) { System.out.println(\"given \" + n); inner(); return n; } }";
    let rest = spec(&["n: int(3, 9)"], "f(n) < 9");
    for project in [Project::node(node, &rest), Project::compiled("Code.java", java, &rest)] {
        let run = failing(project, "error").run("replay r");
        assert_has(&run.stdout, "given 3");
        assert_has(&run.stderr, "inner");
    }
}

#[test]
fn the_inspector_waits_for_a_debugger_and_stops_before_the_call() {
    let project =
        failing(Project::node("exports.f = (n) => n;", &spec(&["n: int(0, 9)"], "f(n) < 5")), "violated");
    let mut replay =
        project.command("replay r --inspect=0").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(replay.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address =
        errors.find_map(|line| Some(line.split_once("ws://")?.1.split('/').next()?.to_string())).unwrap();
    let mut command = Command::new("node");
    let mut debugger =
        command.args(["inspect", &address]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut shown = BufReader::new(debugger.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(shown.any(|line| line.contains("Step into this call")));
    debugger.kill().and_then(|()| debugger.wait()).unwrap();
    assert_eq!(replay.wait().unwrap().code(), Some(1));
}

#[test]
fn an_emitted_test_calls_the_code_as_a_check_does() {
    let code = "import dataclasses, enum
class Unit(enum.Enum):\n    ONE = 1
@dataclasses.dataclass
class Box:
    size: int
    @property
    def double(self): return 2 * self.size + (self.size > 4)
def f(box: Box, unit: Unit, unused=0, times=1):
    if unused or times > 50: raise ValueError
    return (times * box.double * unit.value, 'cm')\n";
    let rest = r#"params = ["box: record(size=int(0, 9))", "unit: one_of('ONE')", "times: int(1, 9)"]
        rejects = ["ValueError"]
        [functions.Box]
        python = "code.py:Box"
        params = ["size: int(0, 9)"]
        [functions.double]
        python = "code.py:Box.double"
        params = ["self: result_of(Box)"]
        [relations]
        "a \"b\"\n" = "f(box, unit, times) == [2 * times * shuffled([box.size], 1)[0], 'cm']"
        even = "double(self) % 2 == 0"
        scaled = "f(box, unit, times=times)[0] ~= 2 * f(box, unit, times)[0] / 2 and Box(box.size).double % 2 == 0""#;
    let project = Project::python(code, rest);
    let relations = project.check("");
    assert_eq!(relations[1]["counterexample"]["code"][1], "print(Box(5).double)");
    assert_has(&project.run("failures --emit pytest --output found.py").stderr, "Wrote 3 tests");
    assert_has(&project.refusal("failures --emit pytest --output code.py"), "exists already");
    assert_has(&project.refusal("failures --emit vitest"), "`f` is not `node` code");
    assert!(!passes(&project));
    project.replace("code.py", " + (self.size > 4)", "");
    assert!(passes(&project));
}

#[test]
fn a_suspect_is_replayed_and_emitted_even_with_no_spec() {
    let code = "def distance(a: int, b: int) -> int:\n    return abs(a - b) + (a > 900 > b)\n";
    let project = Project::new(&[("space.py", code)]);
    let relations = project.discover("space.py");
    let suspect = relations.iter().find(|it| it["status"] == "suspect").unwrap()["name"].as_str().unwrap();
    assert_eq!(project.run("failures --format json").json()["suspects"][0]["name"], suspect);
    assert_eq!(project.run(&format!("replay {suspect}")).code, 1);
    project.write("found.py", project.run("failures --emit pytest").stdout);
    assert!(!passes(&project));
    project.replace("space.py", " + (a > 900 > b)", "");
    assert!(passes(&project));
    project.run("failures --clear");
    assert_has(&project.refusal(&format!("replay {suspect}")), "nothing is saved");
}
