//! Specs whose relations are named for their right verdicts, and that need packages or another Python.

use crate::install::{npm, pip, python};
use crate::support::{Project, repository, spec};

pub const SCIENCE: &str = "numpy==2.2.6 scipy==1.15.3 pandas==2.3.3 lxml==6.0.2";
pub const TYPESCRIPT: &str = "typescript@5.9.3";

fn with_packages(folder: &str) -> Project {
    Project::copy_of(&format!("tests/verdicts/{folder}")).with("PYTHONPATH", pip(SCIENCE))
}

#[test]
fn rounding_excuses_no_fault_and_raises_no_alarm() {
    with_packages("rounding").expect_named_verdicts(3, "--groups 3000");
}

#[test]
fn numpy_scipy_and_statistics_keep_their_laws_and_small_faults_in_them_are_found() {
    with_packages("science").expect_named_verdicts(1, "--groups 300");
}

#[test]
fn arrays_and_text_mean_what_they_do_in_python() {
    with_packages("language").expect_named_verdicts(3, "--groups 1000");
}

#[test]
fn soap_replies_lose_nothing_and_requests_are_valid() {
    with_packages("soap").expect_named_verdicts(3, "--groups 100");
}

#[test]
fn objects_times_frames_and_corpora_need_no_wrapper() {
    with_packages("objects").expect_named_verdicts(3, "--groups 100");
}

#[test]
fn typescript_runs_with_no_build_step() {
    let project = Project::copy_of("tests/verdicts/typescript").with("NODE_PATH", npm(TYPESCRIPT));
    project.expect_named_verdicts(3, "--groups 1000");
}

#[test]
fn frames_reach_pandas_or_polars_and_keep_their_index() {
    let packages = std::env::join_paths([pip(SCIENCE), pip("polars==2.2.0")]).unwrap();
    let project = Project::copy_of("tests/verdicts/frames").with("PYTHONPATH", packages);
    project.expect_named_verdicts(1, "--groups 40 --jobs 1");
}

#[test]
fn the_one_cell_in_which_arrays_or_frames_differ_is_shown() {
    let source =
        "import numpy, pandas\ndef f(n):\n    cells = numpy.ones((40, 3))\n    cells[31, 2] = n\n    return ";
    for result in ["cells", "pandas.DataFrame(cells, columns=['a', 'b', 'total'])"] {
        let project =
            Project::python(&format!("{source}{result}"), &spec(&["n: int(5, 99)"], "f(n) ~= f(n + 1)"));
        let shown = project.with("PYTHONPATH", pip(SCIENCE)).run("check --no-explain --groups 5").stdout;
        let listed = shown.split_once("    differs").unwrap_or_else(|| panic!("{shown}")).1;
        let listed = listed.split("replay").next().unwrap();
        assert!(listed.contains("[31]") && listed.lines().count() < 6, "{shown}");
    }
}

#[test]
fn hints_are_followed_on_the_oldest_and_the_newest_python() {
    for version in ["3.9", "3.14"] {
        for folder in [&format!("python-{version}"), "hints", "shapes"] {
            let project = Project::copy_of(&format!("tests/verdicts/{folder}"));
            // A union of classes outside quotes needs Python 3.10.
            if folder != "hints" || version != "3.9" {
                project.with("MUMT_PYTHON", python(version)).expect_named_verdicts(3, "--groups 1000");
            }
        }
    }
}

#[test]
fn random_expressions_have_the_values_that_cpython_and_numpy_give() {
    let project = Project::new(&[]).with("PYTHONPATH", pip(SCIENCE));
    std::fs::copy(repository("tests/subjects/expressions.py"), project.path("expressions.py")).unwrap();
    let mut generate = std::process::Command::new("python3");
    let spec = generate.arg(project.path("expressions.py")).env("PYTHONPATH", pip(SCIENCE)).output().unwrap();
    assert!(spec.stdout.len() > 100_000, "{}", String::from_utf8_lossy(&spec.stderr));
    project.write("a.mumt.toml", spec.stdout);
    project.expect_named_verdicts(1, "--groups 1 --jobs 1");
}
