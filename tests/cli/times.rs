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
        "[d // (k or 1), str(d), repr(d), f'{e}', str(n), repr(n), str(a), repr(a), (a.date() - n.date()).days]",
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
    let rest = spec(&params, "f(t, d) == t + d and f(t, d - d) + d == t + d");
    assert_eq!(Project::node(source, &rest).expect("holds", "--groups 500")["discarded"], 0);
}

#[test]
fn what_knows_no_zone_comes_back_as_what_was_passed() {
    let java = "public class Clock { public static java.time.Instant f(java.time.Instant t) { return t; } }";
    for zones in ["", ", zones=['Asia/Tokyo']"] {
        let param = format!("t: datetime('2024-01-01', '2024-12-31'{zones})");
        let rest = spec(&[&param], "f(t) == t and f(f(t) + timedelta(hours=1)) - t == timedelta(hours=1)");
        Project::node("exports.f = (t) => new Date(+t);", &rest).expect("holds", "--groups 150");
        Project::compiled("Clock.java", java, &rest).expect("holds", "--groups 150");
    }
}

#[test]
fn a_datetime_that_python_puts_in_utc_is_no_longer_naive() {
    let source = "from datetime import timezone\ndef f(t): return t.replace(tzinfo=timezone.utc)";
    Project::python(source, &spec(&["t: datetime('2024-01-01', '2024-12-31')"], "f(t) == t"))
        .expect("violated", "");
}

#[test]
fn a_time_that_a_date_cannot_hold_is_no_input() {
    let params = ["t: datetime('2024-01-01', '2024-12-31', zones=['UTC'])"];
    let later = "f(t + timedelta(microseconds=k)) == t + timedelta(microseconds=k)";
    let rest = spec(&params, later) + "vars = ['k: one_of(1, 1000)']";
    Project::node("exports.f = (t) => new Date(+t);", &rest).expect("holds", "--groups 300");
    let source = "public class Clock { public static java.time.Instant f(java.util.Date t) { return t.toInstant(); } }";
    Project::compiled("Clock.java", source, &rest).expect("holds", "--groups 300");
}

#[test]
fn javas_nanoseconds_are_compared_and_passed_on() {
    let source = "import java.time.*;
        public class Clock { public static Duration f(Duration d) { return d.plusNanos(1); } }";
    let holds = "d < f(d) < f(f(d)) and f(d) != d and 1000 * (f(f(d)) - d) == timedelta(microseconds=2)";
    Project::compiled("Clock.java", source, &spec(&["d: duration(-1e6, 1e6)"], holds))
        .expect("holds", "--groups 150");
}

#[test]
fn an_emitted_test_has_the_wall_time_that_was_passed() {
    let source = "def f(t): return [t.hour, t.fold] not in ([2, 0], [2, 1])";
    for time in [
        "datetime('2024-03-31T02:30', zone='Europe/Paris')",
        "datetime('2024-10-27T02:30+01:00', zone='Europe/Paris')",
    ] {
        let project = Project::python(
            source,
            &format!("[relations.r]\nholds = 'f(t)'\nvars = [\"t: one_of({time})\"]"),
        );
        project.expect("violated", "");
        let emitted = project.run("failures --emit pytest").stdout;
        let fields = if time.contains('+') { "2024, 10, 27, 2, 30, fold=1" } else { "2024, 3, 31, 2, 30" };
        assert_has(
            &emitted,
            &format!("datetime.datetime({fields}, tzinfo=zoneinfo.ZoneInfo(key='Europe/Paris'))"),
        );
    }
}

#[test]
fn a_command_gets_iso_text_and_seconds() {
    let spec = r#"[functions.f]
        command = ["echo", "{t}/{d}"]
        params = ["t: one_of(datetime(2024, 1, 31, 9, 30))", "d: one_of(timedelta(minutes=1.5))"]
        [relations]
        r = "f(t, d) == '2024-01-31T09:30:00/90'""#;
    Project::new(&[("a.mumt.toml", spec)]).expect("holds", "--groups 1");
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
