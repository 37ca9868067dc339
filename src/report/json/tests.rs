use crate::commands::Run;
use crate::diff::{self, Compared, Comparisons, Side, Standing};
use crate::lang::Value;
use crate::score::{Mutant, Scoring, Status};

fn without_spaces(json: String) -> String {
    json.split_whitespace().collect()
}

fn difference(args: Vec<Value>, [old, new]: [Side; 2]) -> String {
    let mut function = Compared::plain("f", Standing::Differs, "");
    let (condition, lines) = (None, Vec::new());
    function.differences.push(diff::Difference {
        function: "f".into(),
        args,
        earlier: Vec::new(),
        old,
        new,
        condition,
        lines,
        test: None,
        zone: None,
    });
    let found = Comparisons { against: "HEAD".into(), functions: vec![function], ..Comparisons::default() };
    without_spaces(super::diff(&Run { seed: 1, interrupted: false, piece: None, found }))
}

#[test]
fn a_long_integer_in_a_difference_keeps_all_its_digits() {
    let long = Value::from(num_bigint::BigInt::from(10).pow(25) + 1);
    let sides =
        [0, 1].map(|result| Side { result: Ok(Value::Int(result)), after: Vec::new(), effects: Vec::new() });
    let json = difference(vec![long], sides);
    assert!(json.contains(r#""args":[10000000000000000000000001],"old":0,"new":1"#), "{json}");
}

#[test]
fn a_side_that_failed_or_changed_an_argument_is_a_record() {
    let failed = Side { result: Err("KeyError".into()), after: Vec::new(), effects: Vec::new() };
    let changed = Side {
        result: Ok(Value::None),
        after: vec![("xs".into(), Value::list([Value::Int(1)]))],
        effects: Vec::new(),
    };
    let json = difference(Vec::new(), [failed, changed]);
    assert!(
        json.contains(r#""old":{"error":"KeyError"},"new":{"result":null,"after":{"xs":[1]}}"#),
        "{json}"
    );
}

#[test]
fn a_score_names_the_relations_that_kill_a_mutant_and_counts_groups_from_one() {
    let cells =
        serde_json::from_str(r#"[{"violated": 0}, {"first": 0, "violated": 1, "reached": 4}]"#).unwrap();
    let place = Some(("a.py".into(), 3));
    let mutants = vec![Mutant { place, status: Status::Killed, cells, ..Mutant::default() }];
    let found =
        Scoring { groups: 5, relations: vec!["weak".into(), "strong".into()], mutants, ..Scoring::default() };
    let json = without_spaces(super::score(&Run { seed: 1, interrupted: false, piece: None, found }));
    for part in [
        r#"{"version":1,"seed":1,"interrupted":false,"spec":"","groups":5,"#,
        r#""score_by_groups":{"1":1.0,"5":1.0}"#,
        r#""killed_by":["strong"],"kills":{"strong":{"first":1,"violated":1,"reached":4,"mdm":0.25}}"#,
    ] {
        assert!(json.contains(part), "{part} is not in {json}");
    }
}
