//! Programs, and the user's own workers.

use serde_json::json;

use crate::support::{Project, assert_has, spec};

fn command(keys: &str, params: &[&str], holds: &str) -> Project {
    Project::new(&[("a.mumt.toml", &format!("[functions.f]\n{keys}\n{}", spec(params, holds)))])
}

#[test]
fn the_examples_hold() {
    assert_eq!(Project::example("commands").expect_all_hold("--groups 60").len(), 8);
    Project::example("worker").expect("holds", "");
}

#[test]
fn each_way_in_and_out_works() {
    let (xs, n) = ("xs: list(int(-9, 9), 1, 4)", "n: int(0, 99)");
    for (keys, params, holds) in [
        ("command = ['cat']\nstdin = 'json'", &[xs, "s: text(0, 5)"][..], "f(xs, s) == {'xs': xs, 's': s}"),
        ("command = ['printf', '%s\\n', '{xs}']\nparse = 'lines'", &[xs], "f(xs) == [str(x) for x in xs]"),
        (
            "command = ['printf', '%s', '{s}']\nparse = 'text'",
            &["s: text(0, 9, alphabet='a $;`\"*')"],
            "f(s) == s",
        ),
        (
            "command = ['cp', 'in/x', 'y']\nfiles = { 'in/x' = \"a,b\\n{n},{{n}}\" }\noutput = 'y'\nparse = 'csv'",
            &[n],
            "f(n) == [{'a': n, 'b': '{n}'}]",
        ),
        (
            "command = ['echo', 'E = 0; E = {x} eV']\npattern = 'E = (\\S+?)[; ]'",
            &["x: float(-1e-9, 1e30)"],
            "float(f(x)) == x",
        ),
        ("command = ['sh', '-c', 'echo {n}; exit 4']\nexit_codes = [4]", &[n], "f(n) == n"),
        ("command = ['sh', '-c', 'echo {n}; exit $(({n} % 2))']\nrejects = ['1']", &[n], "f(n) % 2 == 0"),
    ] {
        command(keys, params, holds).expect("holds", "--groups 30");
    }
}

#[test]
fn an_exit_code_and_a_hang_are_findings() {
    for (script, wanted) in
        [("echo bad input >&2; exit 3", "exit code 3: bad input"), ("sleep 60", "timed out")]
    {
        let project = command(
            &format!("command = ['sh', '-c', '[ {{n}} -lt 1 ] && echo 1 && exit; {script}']\ntimeout = 0.3"),
            &["n: int(0, 3)"],
            "f(n) == 1",
        );
        let relation = project.expect("error", "--groups 20");
        assert_has(relation["message"].as_str().unwrap(), wanted);
        assert_eq!(relation["counterexample"]["vars"], json!({"n": 1}));
    }
}

#[test]
fn mistakes_are_refused() {
    for (keys, wanted) in [
        ("command = ['no-such-program', '{name}']", "there is no program `no-such-program`"),
        ("command = ['echo', '{nmae}']", "did you mean `name`?"),
        ("command = ['echo']", "the command never gets `name`"),
        ("command = ['sh', '-c', 'echo {name}']", "the shell would run the text"),
        ("command = 'sort -n'", "no shell splits it"),
        ("command = ['cat']\nfiles = { '../x' = '{name}' }", "inside the call's own folder"),
    ] {
        assert_has(&command(keys, &["name: text(0, 3)"], "f(name) == 1").refusal("check"), wanted);
    }
}

#[test]
fn cached_calls_are_made_once_until_the_script_changes() {
    let project =
        command("command = ['sh', 'run.sh', '{n}']\ncache = true", &["n: int(0, 999)"], "f(n) == n");
    let calls = |script: &str| {
        project.write("run.sh", script);
        project.write("log", "");
        assert_eq!(project.run("check --seed 1 --groups 10 --jobs 1").code, 0);
        project.read("log").len()
    };
    assert!(calls("echo >> log; echo $1") > 0);
    assert_eq!(calls("echo >> log; echo $1"), 0);
    assert!(calls("echo >> log; echo $1 # edited") > 0);
}

#[test]
fn raw_and_bytes_keep_all_of_the_output() {
    let n = ["n: int(0, 9)"];
    command("command = ['printf', '{n}\\n\\n']\nparse = 'raw'", &n, "f(n) == str(n) + '\\n\\n'")
        .expect("holds", "--groups 5");
    command("command = ['printf', '\\377{n}\\n']\nparse = 'bytes'", &n, "list(f(n)) == [255, 48 + n, 10]")
        .expect("holds", "--groups 5");
}
