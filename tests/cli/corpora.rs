//! The user's own inputs, named domains, and domains of JSON.

use serde_json::json;

use crate::support::{Project, assert_has, spec};

const IDENTITY: &str = "def f(x): return x";

fn over(domain: &str, holds: &str) -> Project {
    let project = Project::python(IDENTITY, &spec(&[&format!("x: {domain}")], holds));
    project.write("corpus/a.txt", "one");
    project.write("corpus/deep/b.txt", "two\r\n");
    project.write("corpus/c.md", "three");
    project.write("reviews.csv", "id,text\n1,Good value\n2,\"Late, but fine\"\n3,\n4,Café\n");
    project
}

#[test]
fn each_file_is_used_once_and_nothing_else_is() {
    for (content, members) in [
        ("text", r"['one', 'two\r\n']"),
        ("bytes", r"[b'one', b'two\r\n']"),
        ("path", "['corpus/a.txt', 'corpus/deep/b.txt']"),
    ] {
        let project = over(&format!("files('corpus/**/*.txt', '{content}')"), &format!("f(x) in {members}"));
        assert_eq!(project.expect("holds", "")["groups"], 2);
    }
}

#[test]
fn a_failure_names_its_file_and_gets_no_condition_by_chance() {
    let relation = over("files('corpus/**/*')", "f(x) == x.strip()").expect("violated", "--explain");
    assert_eq!(relation["counterexample"]["origins"], json!({"x": "corpus/deep/b.txt"}));
    assert!(relation["condition"].is_null());
}

#[test]
fn a_column_gives_its_cells_that_are_not_empty() {
    let texts = over("column('reviews.csv', 'text')", "f(x) in ['Good value', 'Late, but fine', 'Café']");
    assert_eq!(texts.expect("holds", "")["groups"], 3);
    texts.write("reviews.csv", "\u{feff}Reviews\r\n\r\nid;text\r\n1;Good value\r\n2;Late, but fine\r\n");
    assert_eq!(texts.expect("holds", "")["groups"], 2);
    let numbers = over("column('reviews.csv', 'id')", "f(x) < 4").expect("violated", "");
    assert_eq!(numbers["counterexample"]["origins"], json!({"x": "reviews.csv, row 5"}));
}

#[test]
fn a_column_is_numbers_however_they_are_written_or_else_a_mistake() {
    let project = over("column('reviews.csv', 'price')", "f(x) in [4.5, 1250.5, -3]");
    for cells in
        ["1,4.5\n2,\"1,250.5\"\n3,-3", "1, $4.50\n2,N/A\n3,1 250.5\n4,(3)", "1,\"4,5\"\n2,\"1.250,5\"\n3,−3"]
    {
        project.write("reviews.csv", format!("id,price\n{cells}\n"));
        assert_eq!(project.expect("holds", "")["groups"], 3);
    }
    project.write("reviews.csv", "id,price\n1,4\n2,\"1,250\"\n");
    assert_has(&project.refusal("check"), "\"1,250\" in row 3 may have decimals or thousands");
    project.write("reviews.csv", "id;price\n1;4\n2;1.250\n");
    assert_has(&project.refusal("check"), "\"1.250\" in row 3 may have decimals or thousands");
    project.write("reviews.csv", "id,price\n1,4.5\n2,7\n3,ask us\n");
    assert_has(&project.refusal("check"), "row 4 has \"ask us\"");
    project.replace("a.mumt.toml", "'price')", "'price', 'text')");
    project.replace("a.mumt.toml", "[4.5, 1250.5, -3]", "['4.5', '7', 'ask us']");
    assert_eq!(project.expect("holds", "")["groups"], 3);
}

#[test]
fn the_other_columns_of_a_file_settle_what_a_point_means() {
    let project = over("column('reviews.csv', 'count')", "f(x) in [2, 1200]");
    project.write("reviews.csv", "price;count\n4,5;2\n9;1.200\n");
    assert_eq!(project.expect("holds", "")["groups"], 2);
}

#[test]
fn a_null_in_json_is_an_empty_cell() {
    let project = over("column('rows.json', 'count')", "f(x) == 2");
    project.write("rows.json", r#"[{"count": 2}, {"count": null}, {"other": 1}]"#);
    assert_eq!(project.expect("holds", "")["groups"], 1);
}

#[test]
fn codes_with_a_zero_in_front_stay_text() {
    let project = over("column('reviews.csv', 'zip')", "len(f(x)) == 5");
    project.write("reviews.csv", "zip\n01234\n75001\n");
    project.expect("holds", "");
}

#[test]
fn all_failing_groups_can_be_exported() {
    let project = over("column('reviews.csv', 'id')", "f(x) % 2 == 1");
    project.write("a.mumt.toml", project.read("a.mumt.toml") + "min_pass_rate = 0.9");
    let exported = project.run("cases --failures --seed 1").stdout;
    let mut inputs: Vec<&str> = exported.lines().skip(1).filter_map(|row| row.split(',').nth(1)).collect();
    inputs.sort();
    assert_eq!(inputs, ["2", "4"], "{exported}");
}

#[test]
fn json_dicts_and_options_shrink_to_their_least_failures() {
    for (domain, holds, least) in [
        ("json()", "not isinstance(f(x), list) or len(x) < 2", json!([null, null])),
        (
            "dict(text(1, 3, alphabet='ab'), int(0, 9), 0, 4)",
            "sum(f(x).values()) < 5 or len(x) > 1",
            json!({"a": 5}),
        ),
        ("options(width=int(1, 9), strict=bool())", "f(x).get('width', 0) < 3", json!({"width": 3})),
    ] {
        assert_eq!(over(domain, holds).expect("violated", "")["counterexample"]["vars"]["x"], least);
    }
}

#[test]
fn json_survives_javascripts_own_round_trip() {
    let source = "exports.f = (x) => JSON.parse(JSON.stringify(x));";
    Project::node(source, &spec(&["x: json()"], "f(x) == x")).expect("holds", "--groups 300");
}

#[test]
fn named_domains_use_each_other_in_any_order() {
    let project = over("digits", "sum(f(x)) < 18");
    project.write(
        "a.mumt.toml",
        project.read("a.mumt.toml") + "[domains]\ndigits = 'list(digit, 2, 2)'\ndigit = 'int(0, 9)'",
    );
    assert_eq!(project.expect("violated", "")["counterexample"]["vars"]["x"], json!([9, 9]));
    project.replace("a.mumt.toml", "x: digits", "x: digitz");
    assert_has(&project.refusal("check"), "did you mean `digit");
}

#[test]
fn mistakes_in_domains_are_reported_together() {
    let mistakes = [
        ("list(d0, 1, 1)", "`d0` has only endless values"),
        ("result_of(g)", "unknown function `g`"),
        ("files('none/*.py')", "no file matches `none/*.py`"),
        ("files('*.py', 'lines')", "expected \"text\", \"bytes\" or \"path\""),
        ("column('reviews.csv', 'txt')", "it has no column headed `txt`"),
        ("datetime('2020-01-01', '2019-01-01')", "the domain is empty"),
        ("datetime('2020-01-01', '2021-01-01', zones=['Paris'])", "there is no zone `Paris`"),
        ("duration(5, 1)", "no value is from 5 to 1"),
        ("frame(int(0, 1), 0, 2)", "the rows of a frame are a `record(...)`"),
        ("options(int(0, 1))", "these are not arguments for `options`"),
    ];
    let project = over("result_of(f)", "f(x) == x");
    let named: Vec<String> =
        mistakes.iter().enumerate().map(|(at, (domain, _))| format!("d{at} = {domain:?}")).collect();
    project.write(
        "a.mumt.toml",
        project.read("a.mumt.toml") + "[domains]\nint = 'bool()'\n" + &named.join("\n"),
    );
    let refusal = project.refusal("check");
    mistakes.iter().for_each(|(_, message)| assert_has(&refusal, message));
    assert_has(&refusal, "`int` cannot be a domain's name");
    assert_has(&refusal, "`f` needs its own result as an input");
}
