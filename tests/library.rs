//! The Rust API.

use mumt::Test;

fn text(test: Test) -> String {
    test.seed(1).check().unwrap().to_string()
}

/// A spec file in a temporary folder keeps saved failures out of the checkout.
fn in_folder(folder: &tempfile::TempDir, spec: &str) -> Test {
    std::fs::write(folder.path().join("a.toml"), spec).unwrap();
    Test::load(folder.path().join("a.toml"))
}

#[test]
fn a_closure_is_bound_to_a_specs_function_and_its_failure_is_shrunk() {
    let folder = tempfile::tempdir().unwrap();
    let spec = "[functions.f]\nparams = ['xs: list(int(-9, 9), 1, 9)', 's: text(0, 3)']\n[relations]\nr = 'f(xs[::-1], s) == f(xs, s)'";
    let report = text(in_folder(&folder, spec).bind("f", |xs: Vec<i8>, s: String| (xs[0], s)));
    assert!(report.contains("xs = [0, 1], s = \"\"") && report.contains(".seed(1)"), "{report}");
}

#[test]
fn panics_errors_and_hangs_are_findings() {
    let run = |extra: &str, function: fn(u32) -> Result<u32, String>| {
        let folder = tempfile::tempdir().unwrap();
        text(
            in_folder(&folder, "")
                .function("f", &["n: int(0, 99)"], function)
                .toml(extra)
                .relation("r", "f(n) == n")
                .groups(200),
        )
    };
    let report = run("", |n| if n > 40 { panic!("too many") } else { Ok(n) });
    assert!(report.contains("n = 41") && report.contains("panic: too many (at tests/library.rs"), "{report}");
    assert!(run("", |n| if n == 0 { Err("none".into()) } else { Ok(n) }).contains("Err: none"));
    assert!(
        run("rejects = ['Err']", |n| if n == 0 { Err("none".into()) } else { Ok(n) }).contains("1 holds")
    );
    let stuck = |n| {
        std::thread::sleep(std::time::Duration::from_secs(if n == 0 { 600 } else { 0 }));
        Ok(n)
    };
    assert!(run("timeout = 0.2", stuck).contains("timed out"));
}

#[test]
fn mistakes_are_errors_and_discovery_works() {
    let test = || Test::new().function("f", &["x: float(-9, 9)"], f64::sinh);
    assert!(test().relation("r", "f(y) > 0").check().unwrap_err().to_string().contains("unknown name `y`"));
    assert!(test().check().unwrap_err().to_string().contains("no relations"));
    assert!(test().discover().unwrap().to_json().contains("f(-x) ~= -f(x)"));
}
