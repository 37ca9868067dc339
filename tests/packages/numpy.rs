//! What numpy returns.

use crate::install::pip;
use crate::support::{Project, spec};

pub const NUMPY: &str = "numpy==2.2.6";

fn holds(body: &str, holds: &str) {
    let source = format!("import numpy as np\ndef f(x): return {body}");
    Project::python(&source, &spec(&["x: float(-100, 100)"], holds))
        .with("PYTHONPATH", pip(NUMPY))
        .expect("holds", "");
}

#[test]
fn scalars_and_arrays_arrive_as_values() {
    holds("np.abs(x)", "f(x) == abs(x)");
    holds(
        "(np.int64(3), np.bool_(True), np.array([[x, 1]]), np.array(2.0))",
        "f(x) == [3, True, [[x, 1]], 2]",
    );
}

#[test]
fn float32_results_raise_no_alarm() {
    holds("np.sin(np.float32(x))", "f(x + 2 * pi) ~= f(x)");
    holds("np.float32(x) * np.float32(x)", "f(3 * x) ~= 9 * f(x)");
    holds("np.array([x, 1], dtype='float32') / 3", "f(x / 7)[0] * 7 ~= f(x)[0]");
}

#[test]
fn arrays_arrive_with_their_dtype_and_have_elementwise_arithmetic() {
    let source = "def f(a):\n    assert a.dtype == 'int16' and a.shape[1] == 2\n    return a";
    let holds = "f(-a) + 1 == 1 - a and f(a[::-1]).T == a.T[:, ::-1] and f(a[:, [1, 0]])[0, 1] == a[0][0] and abs(f(a)) >= 0";
    let project = Project::python(source, &spec(&["a: array(int(-9, 9), [[1, 4], 2], 'int16')"], holds))
        .with("PYTHONPATH", pip(NUMPY));
    project.expect("holds", "--groups 500");
    project.replace("a.mumt.toml", ">= 0", "<= 3");
    assert_eq!(project.expect("violated", "")["counterexample"]["vars"]["a"], serde_json::json!([[0, 4]]));
}

#[test]
fn a_batch_arrives_as_one_array() {
    let project = Project::python(
        "import numpy\ndef f(rows): return rows.sum(axis=1)",
        &format!("batch = 64\n{}", spec(&["v: array(float(0, 9), 3)"], "f(2 * v) ~= 2 * sum(v)")),
    );
    project.with("PYTHONPATH", pip(NUMPY)).expect("holds", "");
}

#[test]
fn the_examples_hold() {
    for (example, groups) in [("numpy", 3000), ("classifier", 300)] {
        let project = Project::example(example);
        let packages = pip(project.read("requirements.txt").trim());
        assert!(
            project.with("PYTHONPATH", packages).expect_all_hold(&format!("--groups {groups}")).len() >= 2
        );
    }
}

#[test]
fn a_decomposition_that_iterates_to_a_tolerance_raises_no_alarm() {
    let source = "import numpy\ndef f(a):\n    u, s, v = numpy.linalg.svd(a)\n    return (u * s) @ v";
    let project = Project::python(source, &spec(&["a: array(float(-1000, 1000), [3, 3])"], "f(a) ~= a"))
        .with("PYTHONPATH", pip(NUMPY));
    // LAPACK leaves 4e-12 in place of one of its zeros.
    let flags = r#"--groups 3000 --input {"a":[[85,0,0],[0,355,0],[556,3,1]]}"#;
    project.expect("holds", flags);
    project.replace("code.py", "@ v", "@ v + 1e-11 * abs(a).max()");
    project.expect("violated", flags);
}
