//! Each failure shrinks to its exact minimal example.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::{Confirmed, shrink_and_confirm};
use crate::engine::Status;
use crate::engine::tests::Subject;
use crate::lang::Value;
use crate::lang::tests::evaluate;

/// `start` is the list of the failing group's values.
fn shrunk(subject: &Subject, start: &str) -> Confirmed {
    let (mut session, judge) = subject.start(1);
    let vars = evaluate(start).unwrap().as_list().unwrap().to_vec();
    let finding = session.first_finding(&judge, vec![vars]).unwrap().expect("the start does not fail");
    shrink_and_confirm(&mut session, &judge, finding, Duration::from_secs(3600)).unwrap()
}

fn values(confirmed: &Confirmed) -> String {
    format!("{:#}", Value::list(confirmed.finding.group.vars.clone()))
}

/// Each case is the variables, the condition under which they fail, a start, and the minimal example.
#[track_caller]
fn check(cases: &[(&[&str], &str, &str, &str)]) {
    for (vars, condition, start, minimal) in cases {
        let rest = format!(
            "params = ['fails: bool()']\n[relations.r]\nvars = {vars:?}\nholds = '''not f(bool({condition}))'''"
        );
        let confirmed = shrunk(&Subject::new(&rest, |args| Ok(args[0].clone())), start);
        assert_eq!(
            (values(&confirmed).as_str(), confirmed.status()),
            (*minimal, Status::Violated),
            "{condition}"
        );
    }
}

#[test]
fn a_number_goes_to_the_edge_of_its_failures_or_of_its_domain() {
    check(&[
        (&["n: int(-10 ** 6, 10 ** 6)"], "n >= 1234", "[987654]", "[1234]"),
        (&["n: int(-10 ** 6, 10 ** 6)"], "abs(n) > 50", "[-987654]", "[51]"),
        (&["n: int(-10 ** 30, 10 ** 30)"], "n < -10 ** 12", "[-10 ** 29]", "[-1000000000001]"),
        (&["n: int(17, 999)"], "n > 0", "[640]", "[17]"),
        (&["x: float(-1e6, 1e6)"], "x > 1234.5", "[98765.4321]", "[1235.0]"),
        (&["x: float(0, 1)"], "0.31 < x < 0.49", "[0.4763219]", "[0.4]"),
        (&["d: decimal(0, 99, 2)"], "d > 12.5", "[decimal('87.65')]", "[decimal(\"13.00\")]"),
    ]);
}

#[test]
fn numbers_that_depend_on_each_other_move_together() {
    let pair: &[&str] = &["a: int(0, 10 ** 6)", "b: int(0, 10 ** 6)"];
    check(&[
        (pair, "a == b > 700", "[654321, 654321]", "[701, 701]"),
        (pair, "a - b == 1000 and b > 9", "[655321, 654321]", "[1010, 10]"),
        (pair, "a + b == 900000", "[654321, 245679]", "[0, 900000]"),
        (pair, "abs(a - b) == 77", "[654321, 654244]", "[0, 77]"),
        (&["lo: int(0, 999)", "hi: int(lo, 999)"], "hi >= lo > 40", "[500, 800]", "[41, 41]"),
        (
            &["a: float(0.1, 99)", "b: float(0.1, 99)", "c: float(0.1, 99)"],
            "a == b != c and a + b > c",
            "[61.37, 61.37, 88.21]",
            "[2.0, 2.0, 1.0]",
        ),
    ]);
}

#[test]
fn a_list_loses_all_that_its_failure_does_not_need() {
    let list: &[&str] = &["xs: list(int(-999, 999), 0, 30)"];
    check(&[
        (list, "xs != xs[::-1]", "[[5, -80, 312, 7, 7]]", "[[0, 1]]"),
        (list, "any(x > 500 for x in xs)", "[[5, -80, 812, 7, 640]]", "[[501]]"),
        (list, "len(set(xs)) > 2", "[[5, -80, 312, 7, 7]]", "[[0, 1, -1]]"),
        (list, "any(xs.count(x) > 1 and x > 99 for x in xs)", "[[312, -80, 312, 7]]", "[[100, 100]]"),
        (&["xs: list(int(0, 9), 3, 9)"], "sum(xs) > 0", "[[4, 8, 1, 5, 9]]", "[[0, 0, 1]]"),
        (
            &["xs: list(int(0, 99), 1, 9)", "ws: list(int(1, 9), len(xs), len(xs))"],
            "any(x >= 50 and w > 1 for x, w in zip(xs, ws))",
            "[[3, 14, 77, 20], [1, 9, 6, 2]]",
            "[[50], [2]]",
        ),
        (
            &["xs: list(int(0, 99), 1, 9)", "at: int(0, len(xs) - 1)"],
            "xs[at] > 50",
            "[[3, 14, 20, 77, 5], 3]",
            "[[51], 0]",
        ),
    ]);
}

#[test]
fn texts_and_records_become_their_simplest_members_that_fail() {
    check(&[
        (&["s: text(0, 30)"], "len(set(s)) > 2", "['Zq9 é!']", "[\"abc\"]"),
        (&["s: text(0, 30)", "t: text(0, 30)"], "s == t != ''", "['Zq9', 'Zq9']", "[\"a\", \"a\"]"),
        (&["s: regex('[a-z]{2,5}-[0-9]+')"], "s.endswith('7')", "['wxyz-90217']", "[\"aa-7\"]"),
        (
            &["r: record(k=optional(int(0, 9)), tag=one_of('x', 'y'))"],
            "r['k']",
            "[{'k': 8, 'tag': 'y'}]",
            "[{\"k\": 1, \"tag\": \"x\"}]",
        ),
    ]);
}

#[test]
fn shrinking_keeps_to_one_kind_of_failure() {
    let subject = Subject::new("params = ['n: int(0, 999)']\n[relations]\nr = 'f(n)'", |args| {
        match args[0].as_i64().unwrap() {
            ..10 => Err(("Small", String::new())),
            10..100 => Err(("Middling", String::new())),
            n => Ok(Value::Bool(n < 500)),
        }
    });
    assert_eq!(
        ["[876]", "[87]", "[8]"].map(|start| values(&shrunk(&subject, start))),
        ["[500]", "[10]", "[0]"]
    );
}

#[test]
fn shrinking_makes_only_valid_calls() {
    static INVALID_CALLS: AtomicU32 = AtomicU32::new(0);
    let rest = "params = ['a: int(5, 900)', 'b: int(5, 900)']\nrequires = ['a < b', 'a % 2 == 1']
        [relations]\nr = 'f(a, b)'";
    let subject = Subject::new(rest, |args| {
        let [a, b] = [0, 1].map(|at| args[at].as_i64().unwrap());
        INVALID_CALLS.fetch_add(u32::from(a < 5 || a >= b || a % 2 == 0), Relaxed);
        Ok(Value::Bool(b <= 300))
    });
    assert_eq!(
        (values(&shrunk(&subject, "[455, 876]")).as_str(), INVALID_CALLS.load(Relaxed)),
        ("[5, 301]", 0)
    );
}

#[test]
fn a_failure_that_does_not_repeat_is_flaky() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    // The search's call and that of the second look fail, and no later one.
    let rest = "params = ['n: int(0, 999)']\n[relations]\nr = 'f(n)'";
    let confirmed =
        shrunk(&Subject::new(rest, |_| Ok(Value::Bool(CALLS.fetch_add(1, Relaxed) >= 2))), "[876]");
    assert_eq!((values(&confirmed).as_str(), confirmed.status()), ("[876]", Status::Flaky));
}
