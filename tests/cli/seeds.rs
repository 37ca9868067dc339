//! The user's own inputs, as people really save them; and exported cases.

use serde_json::json;

use crate::support::{Project, assert_has, repository, spec};

const PARAMS: [&str; 4] = [
    "unit_price: float(-5000, 5000)",
    "day: date('2000-01-01', '2030-01-01')",
    "note: text(0, 9)",
    "is_paid: bool()",
];

fn project(file: &str, content: impl AsRef<[u8]>) -> Project {
    let project = Project::python(
        "def f(p, *_): return 2 * p",
        &format!("seeds = '{file}'\n{}", spec(&PARAMS, "f(unit_price, day, note, is_paid) < 1e9")),
    );
    project.write(file, content);
    project
}

#[test]
fn files_as_people_save_them_give_the_same_inputs_first() {
    let utf16: Vec<u8> =
        "\u{feff}unit_price\tday\tnote\tis_paid\n1234.5\t2024-03-04\t007\ttrue\n-2\t2024-01-31\t\tfalse"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
    let workbook = std::fs::read(repository("tests/subjects/seeds.xlsx")).unwrap();
    for (file, content) in [
        ("a.csv", &b"unit_price,day,note,is_paid\n1234.5,2024-03-04,007,true\n-2,2024-01-31,,false\n"[..]),
        ("a.csv", "\u{feff}Prices;;\r\n\r\nID;Unit Price (EUR);DAY;Note;Is paid\r\n1;1.234,5;04.03.2024;007;Yes\r\n;;;;\r\n2;-2;31.01.2024;;no\r\n".as_bytes()),
        ("a.csv", b"note, is_paid, day, unit_price\n007, 1, 3/4/2024, $1234.50\n, 0, 1/31/2024, (2)"),
        ("a.tsv", &utf16),
        ("a.json", br#"[{"Unit price": 1234.5, "day": "2024-03-04", "note": "007", "isPaid": true}, [-2, "2024-01-31", "", false]]"#),
        ("a.jsonl", b"[1234.5, \"4 Mar 2024\", \"007\", true]\n\n[-2, \"Jan 31, 2024\", \"\", false]\n"),
        ("a.jsonl", br#"[1234.5, "04/03/2024", "007", true] [-2, "31/01/2024", "", false]"#),
        ("a.xlsx", &workbook),
    ] {
        let exported = project(file, content).run("cases --groups 2 --format json").json();
        let wanted = [(1234.5, "2024-03-04", "007", true), (-2.0, "2024-01-31", "", false)];
        let cases = exported["cases"].as_array().unwrap();
        assert_eq!(cases.len(), wanted.len(), "{file}");
        for (case, (price, day, note, is_paid)) in cases.iter().zip(wanted) {
            assert_eq!(case["vars"], json!({"unit_price": price, "day": {"$date": day}, "note": note, "is_paid": is_paid}), "{file}");
        }
    }
}

#[test]
fn datetimes_are_read_in_any_usual_form_as_inputs_and_as_expected_values() {
    let source = "from datetime import timedelta\ndef f(t): return t + timedelta(hours=9, minutes=30)";
    let project =
        Project::python(source, "params = [\"t: datetime('2024-01-01', '2025-01-01')\"]\nseeds = 'a.csv'");
    project.write("a.csv", "t,expected\n25/03/2024 14:30,2024-03-26\n02/01/2024 12:05 AM,2 Jan 2024 9:35\n");
    assert_eq!(project.expect("holds", "")["groups"], 2);
    project.replace("a.csv", "9:35", "9:35 PM");
    project.expect("violated", "");
}

#[test]
fn what_is_ambiguous_or_outside_the_domain_is_named_by_row_and_column() {
    for (rows, wanted) in [
        ("\n9999,2024-01-01,,1", "a.csv, row 3, column `unit_price`: 9999 is not in `float(-5000, 5000)`"),
        ("1,03/04/2024,,1", "may have its day or its month first"),
        ("\"1,234\",2024-01-01,,1", "a decimal mark or a thousands mark"),
        ("1,2024-02-30,,1", "column `day`"),
        ("1,5,2024-01-01,,1", "row 2 has more cells than the header"),
        ("", "has no inputs"),
    ] {
        assert_has(
            &project("a.csv", format!("unit_price,day,note,is_paid\r\n{rows}")).refusal("check"),
            wanted,
        );
    }
    assert_has(&project("a.csv", "price,day,note,is_paid").refusal("check"), "no column headed `unit_price`");
}

#[test]
fn the_expected_column_checks_special_values() {
    let project = project(
        "a.csv",
        "unit_price;day;note;is_paid;Expected\n0,1;2024-01-01;;1;0,2\n4;2024-01-01;;1;\n5;2024-01-01;;1;11\n",
    );
    let relations = project.check("--groups 10");
    assert_eq!(
        (&relations[0]["name"], &relations[0]["status"], &relations[0]["groups"]),
        (&json!("f_expected"), &json!("violated"), &json!(2))
    );
    assert_eq!(relations[0]["message"], "a.csv, row 4");
}

#[test]
fn a_glob_gives_each_file_to_a_text_parameter() {
    let project = Project::python(
        "def f(s): return hash(s) != hash(open('docs/b.txt').read())",
        &format!("seeds = 'docs/*.txt'\n{}", spec(&["s: text(0, 999)"], "f(s)")),
    );
    project.write("docs/a.txt", "one");
    project.write("docs/b.txt", "a text\nthat no generator would make");
    assert_eq!(project.expect("violated", "")["groups"], 2);
}

#[test]
fn exported_cases_keep_text_as_text_and_read_back_as_seeds() {
    let project = project("a.csv", "unit_price,day,note,is_paid\n1,2024-01-01,=1+1,1\n2,2024-01-01,007,0");
    let before = project.run("cases --groups 50 --seed 1 --format jsonl").stdout;
    assert_eq!(before.lines().count(), 50);
    project.run("cases --groups 50 --seed 1 --results --output b.csv");
    project.write("a.csv", project.read("b.csv"));
    assert_has(
        &project.read("a.csv"),
        "relation,unit_price,day,note,is_paid,call_1,result_1,verdict\nr,1,2024-01-01,'=1+1,True,",
    );
    assert_has(&project.read("a.csv"), ",'007,False,");
    assert_eq!(project.run("cases --groups 50 --seed 2 --format jsonl").stdout, before);
}
