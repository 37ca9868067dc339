//! One equality, in specs, collections and `diff`.

use crate::support::differential::{Readable, expect_one_equality};
use crate::support::{Project, assert_has, git};

#[test]
fn objects_are_compared_by_one_rule_and_values_keep_their_types() {
    Project::copy_of("tests/verdicts/equality").expect_named_verdicts(1, "--groups 60 --jobs 1");
}

#[test]
fn pythons_own_types_equal_their_copies_and_nothing_changed() {
    let makers = "ordered_dict counter chain_map typed_array byte_stream text_stream element document message path
        identifier network pattern match generator_of_numbers namespace waiting_line partial error time_of_day matcher
        context complex_number order long_chain service database lazy_holder";
    let unread = [("database", Readable::Nothing), ("lazy_holder", Readable::Nothing)];
    expect_one_equality(
        &Project::copy_of("tests/subjects/equality"),
        ("python", "standard.py"),
        makers,
        &unread,
    );
}

#[test]
fn javascripts_own_types_equal_their_copies_and_nothing_changed() {
    let makers =
        "url regexp error typed_array private_fields weak_map_fields keyed_by_objects closure lazy_holder";
    let unread = [("lazy_holder", Readable::Nothing)];
    expect_one_equality(
        &Project::copy_of("tests/subjects/equality"),
        ("node", "standard.js"),
        makers,
        &unread,
    );
}

#[test]
fn javas_own_types_equal_their_copies_and_nothing_changed() {
    let makers =
        "tree_map deque priority_queue set_of_objects keyed_by_objects bit_set identifier random builder
        period closure lazy_holder";
    let unread = [("lazy_holder", Readable::Nothing)];
    expect_one_equality(
        &Project::copy_of("tests/subjects/equality"),
        ("java", "Standard.java"),
        makers,
        &unread,
    );
}

#[test]
fn an_old_spelling_gets_the_new_one() {
    let source = "class f:\n    def __init__(self, n): self.n = n";
    for (holds, advice) in [
        ("f(n) == {'n': n}", "compare `fields(x)`"),
        ("f(n)['n'] == n", "`x.name`"),
        ("len(f(n)) == 1", "`fields(x)`"),
    ] {
        let spec = crate::support::spec(&["n: int(0, 9)"], holds);
        assert_has(
            Project::python(source, &spec).expect("error", "--groups 5")["message"].as_str().unwrap(),
            advice,
        );
    }
}

#[test]
fn a_few_groups_of_unknown_equality_are_enough_to_withhold_the_pass() {
    let source = "class Lazy:\n    def __init__(self, n): self._items = (it for it in [n])
def f(n): return Lazy(n) if n > 90 else 0";
    let spec = crate::support::spec(&["n: int(0, 99)"], "f(n) == f(99 if n > 90 else 0)");
    let relation = Project::python(source, &spec).expect("untested", "--groups 300");
    assert_has(relation["message"].as_str().unwrap(), "cannot read the state of `generator` in `Lazy`");
}

#[test]
fn diff_sees_all_state_and_calls_nothing_the_same_that_it_could_not_read() {
    let source = "import io
class Money:
    def __init__(self, amount): self._amount, self.currency = amount, 'EUR'
    def __eq__(self, other): return self._amount == other._amount
class Lazy:
    def __init__(self, items): self._items = items
def money(n: int): return Money(n + 1)
def report(n: int): return io.StringIO(str(n + 1))
def lazy(n: int): return Lazy(it + 1 for it in [n])
";
    let project = Project::new(&[("shop.py", source)]);
    for command in ["init -q", "add -A", "commit -qm first"] {
        git(&project, command);
    }
    project.replace("shop.py", "+ 1", "+ 2");
    let report = project.run("diff --seed 1 --groups 100 --format json").json();
    let status = |name: &str| {
        report["functions"].as_array().unwrap().iter().find(|function| function["name"] == name).unwrap()["status"]
            .clone()
    };
    assert_eq!(["money", "report", "lazy"].map(status), ["differs", "differs", "shallow"]);
}

#[test]
fn a_failure_says_that_an_object_is_not_the_same_each_time() {
    let source = "import os
class f:
    def __init__(self, n): self._key = os.urandom(8)
    def seal(self, n): return self._key.hex() + str(n)
    def accepts(self, sealed): return sealed.startswith(self._key.hex())";
    let spec = crate::support::spec(&["n: int(0, 9)"], "f(n).accepts(f(n).seal(1))");
    let relation = Project::python(source, &spec).expect("violated", "");
    assert_has(relation["message"].as_str().unwrap(), "`f` gives another object each time");
}
