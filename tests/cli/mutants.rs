//! The shortcuts of `mumt score`, and what it says of its own reach.

use serde_json::Value;

use crate::support::{Project, assert_has, git};

fn score(project: &Project, flags: &str) -> Value {
    project.run(&format!("score --seed 1 --groups 40 --format json {flags}")).json()
}

fn mutants(report: &Value) -> &Vec<Value> {
    report["mutants"].as_array().unwrap()
}

fn kills(report: &Value) -> Vec<[&Value; 2]> {
    assert!(report["counts"]["killed"].as_u64() > Some(0), "{report:#}");
    mutants(report).iter().map(|mutant| [&mutant["id"], &mutant["killed_by"]]).collect()
}

fn status_of(report: &Value, part: &str) -> String {
    let found = mutants(report).iter().find(|it| it["id"].as_str().unwrap().contains(part));
    found.unwrap_or_else(|| panic!("no {part}: {report:#}"))["status"].as_str().unwrap().into()
}

const SPEC: &str = "params = ['n: int(0, 60)']\n[relations]\nstep = 'f(n + 1) == f(n) + 3'";

#[test]
fn shortcuts_change_no_kill() {
    let sources = [
        // A table that is filled at import, a cache, a default that is changed, and a loop.
        "def row(n): return 3 * n\nTABLE = [row(n) for n in range(70)]\ndef f(n): return TABLE[n] + row(0)",
        "import functools\n@functools.cache\ndef g(n): return 0 if n < 1 else g(n - 1) + 3\ndef f(n): return g(n)",
        "SEEN = [0]\ndef f(n):\n    own = list(SEEN)\n    own[0] += 3 * n\n    own = own or SEEN\n    return own[0]",
        "class Base:\n    def step(self): return 3\nclass Sum(Base):\n    def __of(self, n): return n * super().step()\n    def of(self, n): return self.__of(n)\n\
        def f(n):\n    total = 0\n    while n > 0:\n        n, total = n - 1, total + Sum().of(1)\n    return total",
    ];
    for source in sources {
        let project = Project::python(source, SPEC);
        let (quick, full) = (score(&project, ""), score(&project, "--exhaustive"));
        assert_eq!(kills(&quick), kills(&full), "{source}");
        assert_eq!(score(&project, "--first-kill")["score"], quick["score"], "{source}");
    }
}

#[test]
fn the_code_is_imported_once_for_each_worker() {
    let source =
        "open('imports', 'a').write('.')\ndef f(n):\n    a = n + n\n    b = a + n\n    return b + 1 - 1";
    let project = Project::python(source, &format!("confine = false\n{SPEC}"));
    assert!(mutants(&score(&project, "--jobs 1 --no-confine")).len() > 20);
    assert!(project.read("imports").len() <= 4, "{}", project.read("imports"));
}

#[test]
fn unreached_and_refusing_mutants_have_statuses_of_their_own() {
    let source = "def f(n):\n    if n > 900:\n        raise ValueError\n    if n > 50:\n        return n - 7\n    if n < -5:\n        return n - 8\n    return 3 * n";
    let rest = "rejects = ['ValueError']\nparams = ['n: int(0, 60)']\n[relations]\nstep = { holds = 'f(n + 1) == f(n) + 3', when = 'n < 50' }";
    let report = score(&Project::python(source, rest), "");
    assert_eq!(
        ["n > 900 -> n < 900", "n - 7 -> n + 7", "n - 8 -> n + 8"].map(|id| status_of(&report, id)),
        ["refused", "unreached", "unreached"]
    );
    let count = |status: &str| report["counts"][status].as_f64().unwrap();
    let caught = count("killed") + count("refused");
    assert_eq!(report["score"], caught / (caught + count("missed") + count("unreached")));
    assert_eq!(report["score_of_reached"], caught / (caught + count("missed")));
}

#[test]
fn calls_are_followed_into_the_project_and_a_library_is_warned_of() {
    let wrapper = Project::python("from parts import Scale\ndef f(n): return Scale().of(n)", SPEC);
    wrapper.write("parts.py", "class Scale:\n    def of(self, n):\n        k = 3\n        return k * n\n    def unused(self): return 1");
    let report = score(&wrapper, "");
    assert_eq!(status_of(&report, "of: k * n -> k + n"), "killed");
    assert!(report["files"]["parts.py"].as_u64() > Some(0) && !report.to_string().contains("unused"));
    let library = Project::python("from parts import scale\ndef f(n): return scale(n + 0)", SPEC);
    library.write("site-packages/parts.py", "def scale(n):\n    a = n\n    b = a + n\n    return b + n");
    let path = library.path("site-packages");
    assert_has(
        &library.with("PYTHONPATH", path).run("score --groups 20").stdout,
        "most of the code that ran was not mutated",
    );
}

#[test]
fn a_sample_has_an_interval_and_since_keeps_to_changed_lines() {
    let project = Project::python("def f(n):\n    a = n + n\n    return a + n", SPEC);
    let (all, part) = (score(&project, ""), score(&project, "--sample 6"));
    assert_eq!((mutants(&part).len(), &part["population"]), (6, &mutants(&all).len().into()));
    assert!(
        part["interval"][0].as_f64() <= part["score"].as_f64()
            && part["interval"][0].as_f64() < part["interval"][1].as_f64()
    );
    assert_eq!(mutants(&score(&project, "--time 1m")).len(), mutants(&all).len());
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(&project, step);
    }
    assert_eq!(project.run("score --since HEAD --min 90%").code, 0);
    project.replace("code.py", "n + n", "2 * n");
    let since = score(&project, "--since HEAD");
    assert!(!mutants(&since).is_empty() && mutants(&since).iter().all(|it| it["line"] == 2));
}
