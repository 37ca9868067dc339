//! A spelling of an earlier release gets an error that shows today's.

use crate::support::{Project, assert_has, spec};

const CODE: &str = "from datetime import datetime, timedelta
def gap(n): return timedelta(days=n)
def noon(n): return datetime(2020, 1, n, 12)
def same(x): return x";

const FUNCTIONS: &str = "[functions]
gap = { python = 'code.py:gap', params = ['n: int(1, 28)'] }
noon = { python = 'code.py:noon', params = ['n: int(1, 28)'] }
of_text = { python = 'code.py:same', params = ['text: text(0, 40)'] }
of_days = { python = 'code.py:same', params = ['days: int(0, 99)'] }
of_span = { python = 'code.py:same', params = ['span: duration(0, 1e7)'] }
[relations]\n";

/// Each case is an old spelling, a part of its error, and the new spelling.
#[track_caller]
fn check(cases: &[[&str; 3]]) {
    let relations =
        cases.iter().enumerate().map(|(at, [old, _, new])| format!("old{at} = {old:?}\nnew{at} = {new:?}\n"));
    let spec = FUNCTIONS.to_string() + &relations.collect::<String>();
    let reports = Project::new(&[("code.py", CODE), ("a.mumt.toml", &spec)]).check("--groups 20 --jobs 1");
    assert_eq!(reports.len(), 2 * cases.len());
    for ([_, advice, _], pair) in cases.iter().zip(reports.chunks(2)) {
        assert_eq!([&pair[0]["status"], &pair[1]["status"]], ["error", "holds"], "{pair:#?}");
        assert_has(pair[0]["message"].as_str().unwrap(), advice);
    }
}

#[test]
fn a_duration_is_no_number_of_days() {
    check(&[
        ["gap(n) == n", "timedelta(days=n)", "gap(n) == timedelta(days=n)"],
        ["gap(n) != 0", "timedelta(days=n)", "gap(n) != timedelta()"],
        ["gap(n) not in [0, 99]", "d.days", "gap(n).days not in [0, 99]"],
        ["gap(n) + 1 > gap(n)", "timedelta(days=n)", "gap(n) + timedelta(days=1) > gap(n)"],
        ["int(gap(n)) == n", "d / timedelta(days=1)", "gap(n) / timedelta(days=1) == n"],
        ["gap(n) // 7 == n // 7", "timedelta(days=n)", "gap(n) // timedelta(days=7) == n // 7"],
        [
            "noon(n).date() - noon(1).date() == gap(n - 1)",
            "d.days",
            "noon(n).date() - noon(1).date() == gap(n - 1).days",
        ],
        ["of_days(gap(n)) == n", "d.days", "of_days(gap(n).days) == n"],
        ["gap(n) == of_span(n)", "timedelta(days=n)", "gap(n) == of_span(timedelta(days=n))"],
    ]);
}

#[test]
fn a_datetime_is_neither_text_nor_a_date() {
    check(&[
        ["noon(n) != '2020-01-01T00:00:00'", "datetime(text)", "noon(n) != datetime('2020-01-01T00:00:00')"],
        ["noon(n) > '2019'", "t.isoformat()", "noon(n).isoformat() > '2019'"],
        ["noon(n)[:4] == '2020'", "t.isoformat()", "noon(n).isoformat()[:4] == '2020'"],
        ["'T' in noon(n)", "t.isoformat()", "'T' in noon(n).isoformat() and ' ' in str(noon(n))"],
        ["noon(n).endswith(':00')", "t.isoformat()", "noon(n) != 'never'"],
        ["noon(n) + 1 > noon(n)", "t + timedelta(days=n)", "noon(n) + timedelta(days=1) > noon(n)"],
        ["noon(n) != date(2020, 1, n)", "t.date()", "noon(n).date() == date(2020, 1, n)"],
        ["noon(n) and of_text(noon(n))", "t.isoformat()", "len(of_text(noon(n).isoformat())) == 19"],
    ]);
}

#[test]
fn a_seed_for_a_duration_needs_its_unit() {
    let project =
        Project::python("def f(d): return 2 * d", "params = ['d: duration(0, 1e6)']\nseeds = 'cases.csv'");
    project.write("cases.csv", "d,expected\n2,4\n");
    assert_has(
        &project.refusal("check"),
        "`2` is not a duration; write it as `1:30:00`, `90 min` or `2 days`",
    );
    project.write("cases.csv", "d,expected\n2 days,P4D\n1:30:00,3h\ntimedelta(seconds=5),0:00:10\n");
    assert_eq!(project.expect("holds", "")["groups"], 3);
}

#[test]
fn cases_have_no_human_format() {
    let project = Project::python("def f(n): return n", &spec(&["n: int(0, 9)"], "f(n) == n"));
    assert_has(&project.refusal("cases --format human"), "csv, jsonl, json");
}
