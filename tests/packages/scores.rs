//! Scores of code that uses real packages.

use crate::install::pip;
use crate::support::{Project, spec};

#[test]
fn a_cache_of_another_library_changes_no_status() {
    let source = "from cachetools import LRUCache, cached\n@cached(LRUCache(maxsize=4096))\n\
        def rate(n):\n    return n * 3 if n > 20 else n * 2\ndef f(n):\n    return rate(n) + 1";
    let project = Project::python(source, &spec(&["n: int(0, 40)"], "f(n + 1) > f(n)"))
        .with("PYTHONPATH", pip("cachetools==5.5.2"));
    let [quick, full] = ["", "--exhaustive"]
        .map(|flag| project.run(&format!("score --seed 1 --jobs 1 --format json {flag}")).json());
    assert!(full["counts"]["missed"].as_u64() > Some(0));
    assert_eq!(quick["counts"], full["counts"]);
}
