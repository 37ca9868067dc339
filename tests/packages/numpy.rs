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
