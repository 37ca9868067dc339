//! mumt overwrites none of its inputs, hides no failed write, and leaves no process behind.

use std::process::Stdio;

use crate::support::{Project, Run, assert_has, spec};

#[test]
fn no_output_flag_overwrites_an_input() {
    let project = Project::python(
        "def f(n): return n",
        &format!("seeds = 'cases.csv'\n{}", spec(&["n: int(0, 9)"], "f(n) == n")),
    );
    project.write("cases.csv", "n\n1\n");
    std::os::unix::fs::symlink("cases.csv", project.path("link.html")).unwrap();
    let contents = || ["a.mumt.toml", "code.py", "cases.csv"].map(|name| project.read(name));
    let before = contents();
    for command in [
        "check --html a.mumt.toml",
        "check --junit code.py",
        "check --html link.html",
        "check --html out --junit ./out",
        "cases a.mumt.toml -o cases.csv",
        "score --html code.py",
        "discover --html a.mumt.toml",
    ] {
        assert_has(&project.refusal(command), "would overwrite");
    }
    assert_eq!(contents(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let project = Project::example("triangle");
    for command in ["check --groups 5", "check --groups 5 --format json", "catalog", "schema"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let run = Run::from(project.command(command).stdout(full).output().unwrap());
        assert_eq!(run.code, 2, "{command}");
        assert_has(&run.stderr, "No space left");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (project, (reader, writer)) = (Project::example("triangle"), std::io::pipe().unwrap());
    drop(reader);
    let run = Run::from(
        project.command("check --groups 5").stdout(writer).stderr(Stdio::piped()).output().unwrap(),
    );
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_in_a_session_of_its_own_is_ended() {
    let source = "import subprocess\nchild = subprocess.Popen(['sleep', '300'], start_new_session=True, env={})\n\
                  open('child', 'w').write(str(child.pid))\ndef f(n): return n";
    let project = Project::python(source, &spec(&["n: int(0, 9)"], "f(n) == n"));
    project.expect("holds", "--groups 5 --jobs 1");
    // A zombie, which only waits for its parent, has no command line.
    let command_line = format!("/proc/{}/cmdline", project.read("child"));
    project.wait_until(|| std::fs::read(&command_line).unwrap_or_default().is_empty());
}
