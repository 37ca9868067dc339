//! Runs the unit tests of the Python and Node workers, which need only each language's standard library.

use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Both runners succeed when they find no test, so `count` is a pattern for the line that says how many ran.
fn assert_passes(command: &mut Command, count: &str) {
    let output = command.current_dir(ROOT).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && regex::Regex::new(count).unwrap().is_match(&said), "{said}");
}

#[test]
fn the_python_worker_passes_its_unit_tests() {
    let mut python = Command::new("python3");
    python.args(["-B", "-m", "unittest", "discover", "--start-directory", "tests/workers/python"]);
    assert_passes(python.env("PYTHONPATH", Path::new(ROOT).join("python")), "(?m)^Ran [1-9]");
}

#[test]
fn the_node_worker_passes_its_unit_tests() {
    let files =
        Path::new(ROOT).join("tests/workers/node").read_dir().unwrap().map(|file| file.unwrap().path());
    let tests = files.filter(|file| file.to_string_lossy().ends_with(".test.js"));
    assert_passes(
        Command::new("node").args(["--test", "--test-reporter=tap"]).args(tests),
        "(?m)^# pass [1-9]",
    );
}
