//! mumt overwrites none of its inputs, hides no failed write, and leaves no process behind.

use std::process::Stdio;

use crate::support::{Project, Run, assert_has, repository, spec};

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
    let project =
        Project::python(source, &format!("confine = false\n{}", spec(&["n: int(0, 9)"], "f(n) == n")));
    project.expect("holds", "--groups 5 --jobs 1");
    // A zombie, which only waits for its parent, has no command line.
    let command_line = format!("/proc/{}/cmdline", project.read("child"));
    project.wait_until(|| std::fs::read(&command_line).unwrap_or_default().is_empty());
}

#[test]
fn a_mutant_that_loses_its_guard_deletes_nothing() {
    let source = "import os\ndef f(keep, dry_run=True):\n    names = sorted(os.listdir('reports'))[keep:]\n    \
                  if not dry_run:\n        for name in names:\n            os.remove(f'reports/{name}')\n    \
                  return len(names)";
    let project = Project::python(source, &spec(&["keep: int(0, 5)"], "f(keep + 1) <= f(keep)"));
    project.write("reports/first.txt", "kept");
    project.write("tidy.py", source);
    let test =
        "import mumt, tidy\n@mumt.relation(keep='int(0, 5)')\ndef test_fewer(keep): assert tidy.f(keep) <= 1";
    project.write("test_tidy.py", test);
    let project = project.with("PYTHONPATH", repository("python"));
    for arguments in ["", "--exhaustive", "test_tidy.py"] {
        let run = project.run(&format!("score --seed 1 {arguments}"));
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_eq!(project.read("reports/first.txt"), "kept");
    }
    project.write("test_tidy.py", format!("mumt_confine = False\n{test}"));
    assert_has(&project.refusal("score test_tidy.py"), "--no-confine");
}

#[test]
fn a_later_run_removes_the_temporary_folders_of_a_killed_one_and_no_others() {
    let source = "const fs = require('fs'), os = require('os');
        exports.g = (n) => n;
        exports.f = (n) => new Promise((done) => { fs.writeFileSync(`${os.tmpdir()}/started`, ''); setTimeout(done, 6e5); });";
    let rest = "timeout = 600\nparams = ['n: int(0, 1)']\n[functions.g]\nnode = 'code.js:g'\n\
                [relations]\nhangs = 'f(1) == 1'\nquick = 'g(0) == 0'";
    let project = Project::node(source, rest);
    project.write("tmp/mumt-notes/kept.txt", "kept");
    let project = {
        let folder = project.path("tmp");
        project.with("TMPDIR", folder)
    };
    let pattern = project.path("tmp/**/started").display().to_string();
    let has_folder = || glob::glob(&pattern).unwrap().any(|found| found.is_ok());
    let mut hanging = project.command("check --only hangs --jobs 1").stdout(Stdio::null()).spawn().unwrap();
    project.wait_until(has_folder);
    project.expect("holds", "--only quick");
    assert!(has_folder(), "a live run lost its folder");
    hanging.kill().unwrap();
    hanging.wait().unwrap();
    project.expect("holds", "--only quick");
    let left: Vec<_> = project.path("tmp").read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    assert_eq!(left, ["mumt-notes"]);
}

#[test]
fn ctrl_c_during_the_tests_of_init_is_an_interruption() {
    use std::os::unix::process::CommandExt;
    let project = Project::new(&[("f.py", "def f(x: int): return x")]);
    let mut command = project.command("init f.py --tests");
    let child = command.arg("touch started; exec sleep 600").process_group(0).stderr(Stdio::null()).spawn();
    let mut child = child.unwrap();
    project.wait_until(|| project.path("started").exists());
    let mut interrupt = std::process::Command::new("kill");
    assert!(interrupt.args(["-s", "INT", "--", &format!("-{}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(!project.path("f.mumt.toml").exists());
}
