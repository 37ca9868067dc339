//! Decimals and dates, exact from end to end.

use serde_json::json;

use crate::support::{Project, found, spec};

#[test]
fn decimals_are_exact_and_literals_are_read_exactly_beside_them() {
    let source = "from decimal import Decimal\ndef f(d):\n    assert d.as_tuple().exponent == -2\n    return d * Decimal('0.1')";
    let amount = ["d: decimal(-1e20, 1e20, 2)"];
    Project::python(source, &spec(&amount, "f(d + 0.1) == 0.1 * d + 0.01 and f(d) / 3 == d / 30"))
        .expect("holds", "--groups 2000");
    let relation =
        Project::python(source, &spec(&["d: decimal(0, 99, 2)"], "f(d) < 1.234")).expect("violated", "");
    assert_eq!(relation["counterexample"]["vars"], json!({"d": {"$decimal": "13.00"}}));
}

#[test]
fn dates_have_arithmetic_and_their_month_ends_are_drawn() {
    let day = ["d: date('1990-01-01', '2040-12-31')"];
    let source = "import datetime\ndef f(d): return d + datetime.timedelta(3)";
    let holds = "f(d + 1) - f(d) == 1 and f(d) == d + timedelta(days=3) > d and (f(d) - d).days == 3 and weekday(f(d + 4)) == d.weekday()";
    Project::python(source, &spec(&day, holds)).expect("holds", "--groups 2000");
    Project::node("exports.f = d => new Date(+d + 864e5)", &spec(&day, "f(d) == d + 1"))
        .expect("holds", "--groups 200");
    let project = Project::python(
        "def f(d): return d.replace(year=d.year + 1)",
        &spec(&day, "f(d).year == d.year + 1"),
    );
    assert_eq!(
        project.expect("error", "--groups 300")["counterexample"]["vars"],
        json!({"d": {"$date": "2000-02-29"}})
    );
    assert!(project.run("check --format json").json()["relations"][0]["replayed"] == true);
    found(
        &Project::python("def f(d): return d.weekday()", &format!("params = {day:?}")).discover(""),
        "holds",
        "f(d + 7) == f(d)",
    );
}
