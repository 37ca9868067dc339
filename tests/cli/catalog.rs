//! The catalog of known relations.

use crate::support::{Project, assert_has, repository};

/// Each entry's name, with the statuses of its relations on the `good` or the `bad` implementation.
fn statuses(side: &str) -> Vec<(String, Vec<serde_json::Value>)> {
    let project = Project::new(&[(
        "subjects.py",
        &std::fs::read_to_string(repository("tests/subjects/catalog.py")).unwrap(),
    )]);
    let listing = project.run("catalog --format json").json();
    let names: Vec<&str> =
        listing["entries"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    let function = |name: &&str| {
        let (like, keys) = match *name {
            "codec" => ("codec(decode)", ""),
            "update" => ("update(read)", "stateful = true\nreset = 'clear'\n"),
            other => (other, ""),
        };
        format!("[functions.my_{name}]\npython = 'subjects.py:{side}.{name}'\nlike = '{like}'\n{keys}")
    };
    project.write(
        "a.mumt.toml",
        names.iter().map(function).collect::<String>()
            + "[functions.decode]\npython = 'subjects.py:decode'\n\
            [functions.read]\npython = 'subjects.py:read'\nstateful = true",
    );
    let relations = project.check("--groups 1500");
    // A relation may call its function in `let` alone, so its name says whose it is.
    let owner = |relation: &serde_json::Value| {
        let starts = |name: &&&str| relation["name"].as_str().unwrap().starts_with(&format!("my_{name}_"));
        *names.iter().filter(starts).max_by_key(|name| name.len()).unwrap()
    };
    let of = |name: &str| relations.iter().filter(|it| owner(it) == name).cloned().collect();
    names.iter().map(|name| (name.to_string(), of(name))).collect()
}

#[test]
fn every_entry_passes_a_correct_implementation() {
    let all = statuses("good");
    assert!(all.len() > 50 && all.iter().all(|(_, relations)| !relations.is_empty()));
    let failed: Vec<_> = all
        .iter()
        .flat_map(|it| &it.1)
        .filter(|it| it["status"] != "holds")
        .map(ToString::to_string)
        .collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn every_entry_catches_a_faulty_implementation() {
    let missed: Vec<_> = statuses("bad")
        .into_iter()
        .filter(|it| it.1.iter().all(|it| it["status"] != "violated"))
        .map(|it| it.0)
        .collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn an_entry_adapts_to_the_functions_names_domains_and_further_parameters() {
    let source = "def f(x, k): return sum(x) / len(x)";
    let project =
        Project::python(source, "params = ['x: list(int(1, 500), 1, 6)', 'k: bool()']\nlike = 'mean'");
    let relations = project.expect_all_hold("--groups 300");
    assert_eq!(relations[2]["holds"], "f([k2 * x_ for x_ in x], k) ~= k2 * f(x, k)");
    assert_has(&project.run("check --groups 10").stderr, "`f_negate` from the catalog is left out");
    project.replace("a.mumt.toml", "'mean'", "'maen'");
    assert_has(&project.refusal("check"), "did you mean `mean`?");
}

#[test]
fn users_add_their_own_files() {
    let project = Project::python("def f(n): return n * n", "like = 'square'");
    project.write("a.mumt.toml", format!("catalogs = ['own.toml']\n{}", project.read("a.mumt.toml")));
    project.write("own.toml", "[square]\nparams = ['x: int(-9, 9)']\nrelations.even = 'f(-x) == f(x)'");
    project.expect("holds", "");
    assert_has(&project.run("catalog square --file own.toml").stdout, "f(-x) == f(x)");
    project.replace("own.toml", "== f(x)", "== f(x");
    assert_has(&project.refusal("check"), "own.toml:3");
}
