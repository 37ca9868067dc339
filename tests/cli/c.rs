//! C sources and shared libraries.

use serde_json::json;

use crate::support::{Project, assert_has, found, spec};

fn c(source: &str, params: &[&str], holds: &str) -> Project {
    Project::compiled("code.c", source, &spec(params, holds))
}

#[test]
fn the_examples_hold_and_libm_raises_no_alarm() {
    assert_eq!(Project::example("c").expect_all_hold("").len(), 10);
    assert!(Project::example("libm").expect_all_hold("").len() > 80);
}

#[test]
fn numbers_strings_and_arrays_cross_both_ways() {
    let numbers = "xs: list(int(-99, 99), 0, 9)";
    for (source, params, holds) in [
        (
            "#include <stdint.h>\nstatic uint64_t f(uint64_t n) { return n; }\nint main() {}",
            &["n: int(0, 2 ** 64 - 1)"][..],
            "f(n) == n",
        ),
        (
            "typedef float real; real f(real x, _Bool flip) { return flip ? -x : x; }",
            &["x: float(-9, 9)", "b: bool()"],
            "f(x, b) ~= (-x if b else x)",
        ),
        (
            "#include <string.h>\nconst char *f(const char *s) { return strchr(s, 'a'); }",
            &["s: text(0, 9)"],
            "f(s) == (s[s.find('a'):] if 'a' in s else None)",
        ),
        (
            "long f(int n, const int xs[]) { long t = 0; while (n--) t += xs[n]; return t; }",
            &[numbers],
            "f(xs) == sum(xs)",
        ),
        (
            "void f(double *v, unsigned long size, double k) { while (size--) v[size] *= k; }",
            &[numbers, "by: int(1, 5)"],
            "f(xs, by) == [by * x for x in xs]",
        ),
        (
            "int f(const int *xs, int n, int *out) { for (int i = 0; i < n; i++) out[i] = -xs[i]; return n; }",
            &[numbers],
            "f(xs) == [len(xs), [-x for x in xs]]",
        ),
        (
            "#include <stdio.h>\nvoid f(int n, char *buf, int size) { snprintf(buf, size, \"%d\", n); }",
            &["n: int(-999, 999)"],
            "f(n) == str(n)",
        ),
    ] {
        c(source, params, holds).expect("holds", "--groups 300");
    }
}

#[test]
fn a_segfault_a_hang_and_an_argument_that_does_not_fit_are_findings_with_their_inputs() {
    for (body, param, wanted, n) in [
        ("return n > 40 ? *(int *)0 : n;", "n: int(0, 99)", "segmentation fault", 41_i64),
        ("while (n == 7) {} return n;", "n: int(0, 99)", "timed out", 7),
        ("return n;", "n: int(0, 2 ** 31)", "does not fit", 1 << 31),
    ] {
        let project = Project::compiled(
            "code.c",
            &format!("int f(int n) {{ {body} }}"),
            &format!("timeout = 0.3\n{}", spec(&[param], "f(n) == n")),
        );
        let relation = project.expect("error", "");
        assert_has(relation["message"].as_str().unwrap(), wanted);
        assert_eq!(relation["counterexample"]["vars"], json!({"n": n}));
    }
}

#[test]
fn load_errors_name_their_cause() {
    let x = ["x: float(0, 1)"];
    assert_has(&c("double f(double x) { return y; }", &x, "f(x) > 0").refusal("check"), "code.c:1:29");
    assert_has(
        &c("double ff(double x) { return x; }", &x, "f(x) > 0").refusal("check"),
        "has no function `f`",
    );
    assert_has(
        &c("double f(double x, double y) { return x; }", &x, "f(x) > 0").refusal("check"),
        "it is `double f(double x, double y)`",
    );
    assert_has(
        &c("double g(double); double f(double x) { return g(x); }", &x, "f(x) > 0").refusal("check"),
        "undefined reference",
    );
}

#[test]
fn a_shared_library_needs_a_signature_and_a_header_change_rebuilds() {
    let project =
        c("#include \"k.h\"\nfloat f(float x) { return K * x; }", &["x: float(1, 9)"], "f(x) ~= 2 * x");
    for (factor, status) in [(3, "violated"), (2, "holds")] {
        project.write("k.h", format!("#define K {factor}"));
        project.expect(status, "--groups 200");
    }
    assert!(
        std::process::Command::new("cc")
            .args(["-shared", "-fPIC", "-o", "libk.so", "code.c"])
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
    project.replace("a.mumt.toml", "code.c:f", "libk.so:f");
    assert_has(&project.refusal("check"), "give it as `signature");
    project.replace("a.mumt.toml", "params", "signature = 'float f(float)'\nparams");
    project.expect("holds", "--groups 200");
}

#[test]
fn discovery_reads_the_prototype() {
    let project = Project::new(&[(
        "s.c",
        "double total(const double *xs, int n) { return n ? *xs + total(xs + 1, n - 1) : 0; }",
    )]);
    found(
        &project.discover("s.c:total --operators negate"),
        "holds",
        "total([-x for x in xs]) ~= -total(xs)",
    );
}

#[test]
fn integers_of_64_bits_arrive_whole() {
    let source = "unsigned long long f(unsigned long long n) { return n; }";
    Project::compiled("code.c", source, &spec(&["n: int(2 ** 64 - 99, 2 ** 64 - 1)"], "f(n) == n"))
        .expect("holds", "--groups 200");
}
