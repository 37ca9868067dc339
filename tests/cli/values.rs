//! Workers take what real code returns, from wherever real code lives.

use crate::support::{Project, spec};

#[test]
fn python_results_arrive_as_values() {
    let prelude = "import collections, dataclasses, enum, fractions\n@dataclasses.dataclass\nclass P:\n    x: int\n    tags: tuple\n\
        N = collections.namedtuple('N', 'lo hi')\nC = enum.Enum('C', 'RED')\nshared = []\n\
        def reuse(n):\n    shared[:] = [n]\n    return shared\nasync def later(n): return n\n";
    for (body, holds) in [
        ("(n, [None, True])", "f(n) == [n, [None, True]]"),
        ("P(n, ('a',))", "f(n).x == n and f(n).tags == ['a']"),
        ("N(n, 9)", "f(n).lo == n and f(n)[1] == 9 and f(n) == [n, 9]"),
        ("{n: {'$int': {1}}}", "f(n) == {n: {'$int': {1}}}"),
        (
            "[float('inf'), -0.0, float('nan')]",
            "f(n)[0] == inf and copysign(1, f(n)[1]) < 0 and isnan(f(n)[2])",
        ),
        ("7 ** 9000 + n", "f(n) == 7 ** 9000 + n"),
        ("2 ** 70 if n > 5 else n", "f(n) in [n, 2 ** 70]"),
        (
            "(x for x in [C.RED, b'a', fractions.Fraction(1, 2), 1j])",
            "f(n) == ['RED', b'a', 0.5, {'real': 0, 'imag': 1}]",
        ),
        ("reuse(n)", "f(n) == [n]"),
        ("later(n)", "f(n) == n"),
    ] {
        Project::python(&format!("{prelude}def f(n): return {body}"), &spec(&["n: int(0, 9)"], holds))
            .expect("holds", "--groups 50");
    }
}

#[test]
fn node_results_arrive_as_values() {
    for (body, holds) in [
        ("2n ** 100n + BigInt(n)", "f(n) == 2 ** 100 + n"),
        (
            "[undefined, -0, -Infinity, NaN]",
            "f(n)[0] == None and copysign(1, f(n)[1]) < 0 and f(n)[2] == -inf and isnan(f(n)[3])",
        ),
        ("new Float64Array([n, 0.5])", "f(n) == [n, 0.5]"),
        ("new Promise(done => setTimeout(done, 1, n))", "f(n) == n"),
        (
            "({ when: new Date(1), seen: new Set([n]), by: new Map([[1, 2]]) })",
            "f(n) == {'when': datetime('1970-01-01T00:00:00.001Z'), 'seen': {n}, 'by': {1: 2}}",
        ),
        ("n", "str(f(n)) == str(n)"),
    ] {
        Project::node(&format!("exports.f = n => {body};"), &spec(&["n: int(0, 9)"], holds))
            .expect("holds", "--groups 50");
    }
}

#[test]
fn integers_beyond_a_float_reach_node_as_bigint() {
    Project::node("exports.f = n => n * 2n;", &spec(&["n: int(0, 2 ** 80)"], "f(n) == 2 * n"))
        .expect("holds", "");
    Project::node(
        "exports.f = n => n * 2n;",
        &format!("bigint = true\n{}", spec(&["n: int(0, 9)"], "f(n) == 2 * n")),
    )
    .expect("holds", "");
}

#[test]
fn code_is_found_from_the_specs_folder() {
    let files = [
        ("lib/pkg/__init__.py", ""),
        ("lib/pkg/rates.py", "RATE = 2"),
        ("lib/pkg/fees.py", "from .rates import RATE\ndef f(n): return n * RATE"),
        ("lib/json.py", "def f(n): return n * 2"),
        ("lib/m.mjs", "await 0; export default n => n * 2;"),
        ("lib/c.cjs", "module.exports = { by: 2, f(n) { return n * this.by; } };"),
        ("node_modules/only-esm/package.json", r#"{"type": "module", "exports": {"import": "./i.js"}}"#),
        ("node_modules/only-esm/i.js", "export const f = n => n * 2;"),
    ];
    for location in [
        "python = 'pkg/fees.py:f'",
        "python = 'pkg.fees:f'",
        "python = 'json.py:f'",
        "node = 'm.mjs:default'",
        "node = './c.cjs:f'",
        "node = 'only-esm:f'",
    ] {
        let project = Project::new(&files);
        project.write(
            "lib/a.mumt.toml",
            format!("[functions.f]\n{location}\n{}", spec(&["n: int(0, 9)"], "f(n) == 2 * n")),
        );
        project.expect("holds", "--groups 20");
        assert!(!project.path("lib/pkg/__pycache__").exists());
    }
}
