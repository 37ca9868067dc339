//! Datetimes and durations: Python's arithmetic, and each language's own types.

use crate::support::{Project, assert_has, spec};

const ZONED: &str =
    "datetime('1990-01-01', '2035-01-01', zones=['Europe/Paris', 'UTC', 'Australia/Lord_Howe'])";

#[test]
fn arithmetic_and_fields_are_cpythons() {
    let expressions = [
        "[a + d, a - d, (a + d) - a, a - b, a < b, a == b, min(a, b), len({a, b})]",
        "[n + d, n + timedelta(days=k), n.date() + d, datetime(2024, 2, 29, 1, 2) - n]",
        "[d + e, d - e, -d, abs(d), d < e, bool(d), sorted([d, e]), sum([d, e], timedelta())]",
        "[d * k, k * d, d * 0.3, d / (k or 1), d / 0.3, timedelta(hours=k, seconds=0.5)]",
        "[d / e, d // e, d % e, divmod(d, e)] if e else []",
        "[d / timedelta(days=1), d // timedelta(weeks=1), d % timedelta(days=1), timedelta(days=k) / 7]",
        "[d.days, d.seconds, d.microseconds, d.total_seconds()]",
        "[a.year, a.month, a.day, a.hour, a.minute, a.second, a.microsecond, a.fold, a.weekday()]",
        "[a.isoformat(), a.timestamp(), a.utcoffset(), a.date(), a.strftime('%Y-%m-%d %H:%M %z')]",
        "[a.replace(hour=12, minute=30), a.replace(tzinfo=None), n.replace(microsecond=0)]",
    ];
    let mut rest = format!(
        "params = [\"text: text(0, 200)\", \"a: {ZONED}\", \"b: {ZONED}\", \"n: datetime('1990-01-01', '2035-01-01')\",
            'd: duration(-1e7, 1e7)', 'e: duration(-1e7, 1e7)', 'k: int(-50, 50)']\n[relations]\n"
    );
    for (at, expression) in expressions.iter().enumerate() {
        rest += &format!("r{at} = {:?}\n", format!("f({expression:?}, a, b, n, d, e, k) == ({expression})"));
    }
    let source = "from datetime import *\ndef f(text, a, b, n, d, e, k): return eval(text)";
    assert_eq!(Project::python(source, &rest).expect_all_hold("--groups 150").len(), expressions.len());
}

#[test]
fn a_clock_change_is_found_and_shrunk() {
    let source = "from datetime import timedelta\ndef f(t): return t + timedelta(days=1)";
    let rest = spec(
        &["t: datetime('2024-01-01', '2024-06-01', zones=['Europe/Paris'])"],
        "f(t).timestamp() - t.timestamp() == 86400",
    );
    let relation = Project::python(source, &rest).expect("violated", "--groups 300");
    assert_has(relation["counterexample"]["vars"]["t"].as_str().unwrap(), "2024-03-3");
}

#[test]
fn javascript_gets_a_date_and_milliseconds() {
    let source = "exports.f = (t, d) => new Date(t.getTime() + d);";
    let params = ["t: datetime('2000-01-01', '2030-01-01', zones=['UTC'])", "d: duration(0, 1e6)"];
    let rest = spec(&params, "abs(f(t, d) - (t + d)) <= timedelta(milliseconds=2)");
    Project::node(source, &rest).expect("holds", "--groups 200");
}

#[test]
fn java_gets_the_types_of_java_time() {
    let source = "import java.time.*;
        public class Clock { public static ZonedDateTime f(ZonedDateTime t, Duration d) { return t.plus(d); } }";
    let holds = "f(t, d).astimezone('UTC') == t.astimezone('UTC') + d and f(t, d).tzinfo == t.tzinfo";
    let params =
        ["t: datetime('2000-01-01', '2020-01-01', zones=['Europe/Paris'])", "d: duration(-1e6, 1e6)"];
    Project::compiled("Clock.java", source, &spec(&params, holds)).expect("holds", "--groups 200");
}

#[test]
fn a_naive_datetime_cannot_be_ordered_with_a_zoned_one() {
    let rest = spec(&[&format!("t: {ZONED}")], "f(t) > datetime(1980, 1, 1)");
    let relation = Project::python("def f(t): return t", &rest).expect("error", "--groups 10");
    assert_has(relation["message"].as_str().unwrap(), "one datetime is naive");
}
