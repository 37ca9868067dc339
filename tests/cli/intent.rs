//! Laws, the signs that they were meant, and what a user can do with a suspect.

use serde_json::Value;

use crate::support::{Project, assert_has, found};

fn with_params(source: &str, params: &str) -> Project {
    Project::python(source, &format!("params = {params}"))
}

fn has(relations: &[Value], holds: &str) -> bool {
    relations.iter().any(|it| it["holds"] == holds)
}

#[test]
fn a_name_makes_a_suspect_of_what_is_otherwise_a_question() {
    let source = |name: &str| {
        format!(
            "def {name}(s):\n    '''\n    >>> {name}('one  two three')\n    '''\n    return s.replace('  ', ' ').replace('ee', 'e')"
        )
    };
    let holds = |name: &str| format!("{name}({name}(s)) == {name}(s)");
    let named = Project::new(&[("code.py", &source("normalize"))]).discover("code.py");
    assert_has(found(&named, "suspect", &holds("normalize"))["reason"].as_str().unwrap(), "normal form");
    let run = Project::new(&[("code.py", &source("process"))]).run("discover code.py --seed 1 --format json");
    assert_eq!(run.code, 0);
    assert!(has(run.json()["questions"].as_array().unwrap(), &holds("process")), "{}", run.stdout);
}

#[test]
fn a_collection_must_agree_with_itself_after_a_change() {
    let source = "class Bag:\n    def __init__(self, items: list[int]):\n        self.items, self.size = list(items), len(items)\n    def __len__(self): return self.size\n    def __iter__(self): return (it for it in self.items)\n    def discard(self, item: int):\n        self.size -= item in self.items\n        self.items = [it for it in self.items if it != item]";
    let relations = Project::new(&[("bags.py", source)]).discover("bags.py");
    let suspect = found(
        &relations,
        "suspect",
        "len(after(Bag_discard(self, item), self)) == len(list(after(Bag_discard(self, item), self)))",
    );
    assert_eq!(suspect["operator"], "length_counts_items");
}

#[test]
fn an_operator_means_the_same_under_any_name() {
    let project =
        with_params("import math\ndef f(x): return math.floor(x + 0.5)", "['x: float(-1000, 1000)']");
    project.write(
        "a.mumt.toml",
        project.read("a.mumt.toml") + "\n[operators.mirror]\non = 'number'\napply = '-x'",
    );
    assert_eq!(found(&project.discover(""), "suspect", "f(-x) == -f(x)")["operator"], "mirror");
}

#[test]
fn a_suspect_can_be_dismissed_or_accepted_as_a_known_failure() {
    let project =
        || with_params("import math\ndef f(x): return math.floor(x + 0.5)", "['x: float(-1000, 1000)']");
    let dismissed = project();
    assert_has(&dismissed.run("discover --seed 1 --explain f").stdout, "f(-x) == -f(x)\n    suspect: ");
    dismissed.run("discover --seed 1 --dismiss odd");
    let left = dismissed.discover("");
    assert!(!left.is_empty() && !has(&left, "f(-x) == -f(x)"), "{left:?}");
    let accepted = project();
    accepted.run("discover --seed 1 --accept odd");
    let check = accepted.run("check --seed 1");
    assert!(check.code == 0 && accepted.read("a.mumt.toml").contains("xfail"), "{}", check.stdout);
}

#[test]
fn a_partner_is_found_however_many_stand_before_it() {
    let others: String = (0..14).map(|n| format!("def other{n}(b): return len(b) + {n}\n")).collect();
    let source = format!("{others}def wrap(n): return '#%d' % n\ndef read(b): return int(b[1:])");
    let declared = |name: String| format!("[functions.{name}]\npython = 'code.py:{name}'\n");
    let spec: String =
        (0..14).map(|n| format!("other{n}")).chain(["read".into(), "wrap".into()]).map(declared).collect();
    let project =
        Project::new(&[("code.py", &source), ("a.mumt.toml", &(spec + "params = ['n: int(0, 999)']"))]);
    found(&project.discover(""), "holds", "read(wrap(n)) == n");
}

#[test]
fn what_holds_only_where_nothing_happens_is_not_shown() {
    let cut = with_params(
        "def f(s): return s if len(s) <= 5 else s[:4] + '…'",
        "['s: text(0, 20, alphabet=\"abcdef\")']",
    );
    let shown = cut.discover("");
    assert!(!shown.is_empty() && !has(&shown, "f(f(s)) == s"), "{shown:?}");
    let step = with_params("def f(t): return t // 10_000_000", "['t: int(946684800, 1893456000)']");
    assert_has(&step.run("discover --seed 1 --explain f").stdout, "f(t + 1) == f(t)\n    holds in part");
    let shown = step.discover("");
    let is_period = |holds: &str| holds.starts_with("f(t + ") && holds.ends_with(") == f(t)");
    assert!(!shown.iter().any(|relation| is_period(relation["holds"].as_str().unwrap())));
}

#[test]
fn a_symmetry_that_fails_only_at_a_tie_is_a_suspect_though_most_results_are_none() {
    let source = "def f(a, b):\n    if a[0] == b[0] and a[1] > b[1]: return None\n    lo, hi = max(a[0], b[0]), min(a[0] + a[1], b[0] + b[1])\n    return [lo, hi] if lo < hi else None";
    let project =
        with_params(source, "['a: tuple(int(-30, 30), int(1, 6))', 'b: tuple(int(-30, 30), int(1, 6))']");
    found(&project.discover(""), "suspect", "f(b, a) == f(a, b)");
}

#[test]
fn a_spec_can_have_laws_of_its_own() {
    let source = "def total(xs): return sum(xs[:9])";
    let law = "[laws.of_parts]\nparams = ['xs: list']\nholds = 'f(xs) == f(xs[:1]) + f(xs[1:])'\nnames = 'total'\nleast = 0.3\nbecause = 'totals add up'";
    let spec = format!(
        "[functions.total]\npython = 'code.py:total'\nparams = ['xs: list(int(1, 99), 0, 12)']\n{law}"
    );
    let project = Project::new(&[("code.py", source), ("a.mumt.toml", &spec)]);
    let relations = project.discover("");
    assert_eq!(
        found(&relations, "suspect", "total(xs) == total(xs[:1]) + total(xs[1:])")["reason"],
        "totals add up"
    );
    project.write("a.mumt.toml", spec.replace("xs: list'", "xs: lsit'"));
    assert_has(&project.refusal("discover"), "lsit");
}

#[test]
fn a_folder_stands_for_all_modules_of_its_package() {
    let project = Project::new(&[
        ("src/shop/__init__.py", ""),
        ("src/shop/fees.py", "def fee(amount: float): return amount / 8"),
        ("src/shop/tax/__init__.py", ""),
        (
            "src/shop/tax/rates.py",
            "class Log:\n    def __init__(self, items: list[int]): self.items = items\n    def add(self, item: int): self.items.append(item)",
        ),
        ("src/shop/test_fees.py", "def test_fee(amount: float): return amount"),
    ]);
    let report = project.run("discover src/shop --seed 1 --format json").json();
    let status = |it: &Value| format!("{} {}", it["name"].as_str().unwrap(), it["status"].as_str().unwrap());
    let statuses: Vec<String> = report["functions"].as_array().unwrap().iter().map(status).collect();
    assert_eq!(statuses, ["fee explored", "Log explored", "Log.add explored"]);
}

#[test]
fn the_rounding_of_a_division_is_no_law() {
    let floor = with_params("def f(n): return n // 4", "['n: int(-9999, 9999)']").discover("");
    assert!(!floor.is_empty() && floor.iter().all(|relation| relation["status"] == "holds"), "{floor:?}");
    assert!(!has(&floor, "f(-n) == -1 - f(n)"));
}

#[test]
fn a_function_with_the_name_of_a_catalog_entry_is_held_to_it() {
    let source = "def median(xs: list[float]): return sorted(xs)[len(xs) // 2]";
    let relations = Project::new(&[("code.py", source)]).discover("code.py");
    assert_has(
        found(&relations, "suspect", "median([-x for x in xs]) ~= -median(xs)")["reason"].as_str().unwrap(),
        "catalog",
    );
}

#[test]
fn a_test_of_a_range_is_not_said_to_ignore_a_step() {
    let project = with_params("def f(x): return -9000 <= x <= 9000", "['x: float(-10000, 10000)']");
    let relations = project.discover("");
    assert!(has(&relations, "f(-x) == f(x)"), "{relations:?}");
    assert!(
        !relations
            .iter()
            .any(|it| it["holds"] == "f(x + 1) == f(x)" && it["status"] == "holds" && it["when"].is_null())
    );
}

#[test]
fn a_parser_that_loses_a_minus_is_a_suspect() {
    let source = "def f(text):\n    whole, _, part = text.partition('.')\n    \
        return 100 * int(whole) + int(part or 0) * (-1 if int(whole) < 0 else 1)";
    let project = with_params(source, "['text: regex(\"-?([0-9]{1,3}|[0-9]{2}|[0-9][.][0-9]{2})\")']");
    found(&project.discover(""), "suspect", "f(\"-\" + text) == -f(text)");
}

#[test]
fn no_tolerance_hides_the_small_effect_of_a_parameter() {
    let source = "def f(day, second): return 2451545.0 + day + second / 86400";
    let relations = with_params(source, "['day: int(0, 9000)', 'second: int(0, 59)']").discover("");
    assert!(!relations.is_empty());
    for relation in relations {
        assert!(relation["rel_tol"].as_f64().is_none_or(|it| it < 1e-6), "{relation}");
    }
}

#[test]
fn a_special_zero_and_an_unfit_callback_are_no_suspects() {
    let source = "from typing import Annotated, Callable\n\n\
        def truncate(text: str, most: Annotated[int, 0, 10]):\n    '''\n    >>> truncate('one two three', 4)\n    '''\n    \
        return text[:most] if most else text\n\n\
        def first(items, key: Callable):\n    '''\n    >>> first(['one', 'two', 'three'], len)\n    '''\n    \
        return key(items[0]) if len(items) > 11 else items[0]";
    let run = Project::new(&[("code.py", source)]).run("discover code.py --seed 1");
    assert_eq!(run.code, 0, "{}", run.stdout);
}
