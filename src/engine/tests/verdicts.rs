//! The verdict on one group.

use super::{Answer, Subject};
use crate::engine::{Flaw, Status, Verdict};
use crate::groups::{Group, Reason};
use crate::lang::Value;

/// A tenth of `n`, but for three inputs.
fn tenth(args: &[Value]) -> Answer {
    match args[0].as_i64().unwrap() {
        7 => Err(("Refusal", String::new())),
        8 => Err(("Crash", String::new())),
        9 => Ok(Value::None),
        n => Ok(Value::Float(n as f64 / 10.0)),
    }
}

/// Each case is the keys of a relation, and its `n`.
#[track_caller]
fn check(is_right: fn(&Verdict) -> bool, cases: &[(&str, i64)]) {
    for (relation, n) in cases {
        let rest = format!("rejects = ['Refusal']\nparams = ['n: int(0, 9)']\n[relations.r]\n{relation}");
        let subject = Subject::new(&rest, tenth);
        let (mut session, judge) = subject.start(1);
        let mut groups = [Group::new(vec![Value::Int(*n)])];
        let verdicts = judge.judge(&mut session.labs()[0], &mut groups, |_| true).unwrap();
        assert!(matches!(&verdicts[..], [only] if is_right(only)), "{relation} at {n}: {verdicts:?}");
    }
}

#[test]
fn a_pass_says_whether_it_compared_anything() {
    check(
        |verdict| *verdict == Verdict::Pass { trivial: false, empty: false },
        &[("holds = 'f(n + 1) > f(n)'", 1)],
    );
    check(
        |verdict| matches!(verdict, Verdict::Pass { trivial: true, .. }),
        &[("holds = 'f(2 * n) == f(n)'", 0), ("holds = 'n < 5 or f(n) > 9'", 1)],
    );
}

#[test]
fn an_invalid_group_is_discarded_with_its_reason() {
    check(
        |verdict| *verdict == Verdict::Discard(Reason::Guard),
        &[("holds = 'f(n) < 0'\nwhen = 'n > 3'", 1)],
    );
    check(
        |verdict| matches!(verdict, Verdict::Discard(Reason::Constraint(..))),
        &[("holds = 'f(n - 1) < 0'", 0)],
    );
    check(|verdict| matches!(verdict, Verdict::Discard(Reason::Rejected(_))), &[("holds = 'f(n) < 0'", 7)]);
}

#[test]
fn a_false_relation_is_violated_unless_rounding_accounts_for_it() {
    check(
        |verdict| verdict.flaw() == Some(&Flaw::Violated),
        &[("holds = 'f(n + 1) < f(n)'", 1), ("holds = 'f(n + 1) ~= f(n)'", 1)],
    );
    check(|verdict| verdict.flaw() == Some(&Flaw::Inexact), &[("holds = 'f(3 * n) == 3 * f(n)'", 1)]);
    check(|verdict| matches!(verdict, Verdict::Rounding { .. }), &[("holds = 'f(3 * n) >= 3 * f(n)'", 1)]);
    // A relation with a pass rate gets no second look.
    check(
        |verdict| verdict.flaw() == Some(&Flaw::Violated),
        &[("holds = 'f(3 * n) >= 3 * f(n)'\nmin_pass_rate = 0.5", 1)],
    );
}

#[test]
fn a_failed_call_and_a_relation_with_no_value_are_errors() {
    check(
        |verdict| matches!(verdict.flaw(), Some(Flaw::CallFailed { name, .. }) if name == "Crash"),
        &[("holds = 'f(n) == f(n)'", 8)],
    );
    check(|verdict| matches!(verdict.flaw(), Some(Flaw::Unevaluable(_))), &[("holds = '-f(n) < 0'", 9)]);
    check(
        |verdict| verdict.flaw().map(Flaw::status) == Some(Status::Error),
        &[("holds = 'f(n) > 0'", 8), ("holds = 'f(n)[0] > 0'", 1)],
    );
}
