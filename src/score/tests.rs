use std::path::Path;
use std::sync::{Arc, Mutex};

use super::distortion::{Distorted, Distortion};
use super::result::Cell;
use super::sample::agree;
use super::{Metrics, Mutant, Scoring, Status, cover, shortfall};
use crate::lang::{Formula, FunctionId, Value};
use crate::spec::Spec;
use crate::target::{Cancel, FailureKind, Outcome, Scripted, Target};

/// A mutant from its row of the kill matrix: for each relation, the digit of its first violated group or a dot.
fn killed(row: &str) -> Mutant {
    let cell = |mark: char| {
        let first = mark.to_digit(10).map(|group| group as usize);
        Cell { first, violated: usize::from(first.is_some()), reached: Some(4) }
    };
    Mutant { cells: row.chars().map(cell).collect(), ..with_status(Status::Killed) }
}

fn with_status(status: Status) -> Mutant {
    Mutant { status, place: Some(("a.py".into(), 1)), ..Mutant::default() }
}

fn scoring(relations: &[&str], mutants: impl IntoIterator<Item = Mutant>) -> Scoring {
    let relations = relations.iter().map(|name| name.to_string()).collect();
    Scoring { groups: 10, relations, mutants: mutants.into_iter().collect(), ..Scoring::default() }
}

fn metrics(scoring: &Scoring) -> Metrics {
    Metrics::new(scoring, &scoring.leading())
}

#[test]
fn each_status_counts_for_the_score_or_against_it_or_not_at_all() {
    // Beside one killed mutant and one missed.
    let scores = [
        (Status::Killed, 2.0 / 3.0),
        (Status::Missed, 1.0 / 3.0),
        (Status::Refused, 2.0 / 3.0),
        (Status::Unreached, 1.0 / 3.0),
        (Status::Undecided, 1.0 / 3.0),
        (Status::Crashed, 0.5),
        (Status::TimedOut, 0.5),
        (Status::NoDifference, 0.5),
        (Status::Equivalent, 0.5),
        (Status::Unviable, 0.5),
    ];
    assert_eq!(scores.map(|(status, _)| status), Status::ALL);
    for (status, score) in scores {
        let mutants = [Status::Killed, Status::Missed, status].map(with_status);
        assert_eq!(metrics(&scoring(&[], mutants)).score, Some(score), "{status:?}");
    }
    assert_eq!(metrics(&scoring(&[], [with_status(Status::Crashed)])).score, None);
}

#[test]
fn the_kill_matrix_gives_the_papers_metrics() {
    let mutants = [killed("0."), killed("47"), killed(".5"), with_status(Status::Unreached)];
    let found = metrics(&scoring(&["swap_a_b", "swap_b_c"], mutants));
    assert_eq!((found.score, found.reached, found.score_of_reached), (Some(0.75), Some(0.75), Some(1.0)));
    assert_eq!((found.sizes, found.curve), (vec![1, 5, 10], vec![0.25, 0.5, 0.75]));
    let [first, second] = &found.relations[..] else { panic!("there are two relations") };
    assert_eq!(
        (first.mdp, first.unique, first.mdm, &first.curve[..]),
        (2, 1, Some(0.25), &[0.25, 0.5, 0.5][..])
    );
    assert_eq!(second.curve, [0.0, 0.0, 0.5]);
    assert_eq!(found.operators["swap"][1..], [(0.25, 0.125f64.sqrt()), (0.5, 0.0)]);
    assert_eq!(found.interval, None);
}

#[test]
fn a_cover_kills_all_that_can_be_killed_with_nothing_needless() {
    let cases: [(&[&str], &[usize], &[usize]); 4] = [
        (&["00.", ".00", ".0."], &[], &[1]),
        (&["00", "00"], &[], &[0]),
        (&["00", ".0"], &[0], &[0, 1]),
        // The first relation kills the most, and the other two then make it needless.
        (&["00.", "00.", "0.0", "0.0", ".0.", "..0"], &[], &[1, 2]),
    ];
    for (rows, given, expected) in cases {
        let mutants = Vec::from_iter(rows.iter().map(|row| killed(row)));
        let candidates = Vec::from_iter(0..rows[0].len());
        assert_eq!(cover(&Vec::from_iter(&mutants), &candidates, given.into()), expected, "{rows:?}");
    }
}

#[test]
fn a_least_score_is_met_only_with_evidence() {
    let good =
        || scoring(&[], [Status::Killed, Status::Killed, Status::Killed, Status::Missed].map(with_status));
    let mut missed_in_change = good();
    missed_in_change.mutants[3].is_changed_code = true;
    let cases = [
        (good(), 0.75, None),
        (good(), 0.76, Some("The score is under")),
        (scoring(&[], []), 0.9, None),
        (scoring(&[], [with_status(Status::Crashed)]), 0.0, Some("The score is under")),
        (missed_in_change, 0.5, Some("The score of the changed lines")),
        (Scoring { unscored: vec!["a.h".into()], ..good() }, 0.5, Some("Some changed code has no score")),
        (Scoring { is_cut_short: true, population: Some(99), ..good() }, 0.5, Some("Time ran out")),
        (Scoring { is_cut_short: true, population: Some(99), ..good() }, 0.2, None),
    ];
    for (number, (scoring, least, expected)) in cases.into_iter().enumerate() {
        let found = shortfall(&scoring, least);
        let is_right =
            found.zip(expected).map_or(found == expected, |(found, start)| found.starts_with(start));
        assert!(is_right, "case {number}: {found:?}");
    }
}

/// A value, or else an error of this name.
fn outcome(text: &str) -> Outcome {
    let value = Formula::new(text, &[]).and_then(|formula| formula.value(&[]));
    value.map_or(Outcome::failed(FailureKind::Raised, text, ""), Outcome::Value)
}

#[test]
fn outcomes_agree_within_rounding_and_errors_by_name() {
    let cases = [
        ("[0.1 + 0.2]", "[0.3]", true),
        ("nan", "nan", true),
        ("1.0", "1.001", false),
        ("10 ** 12", "10 ** 12 + 1", false),
        ("KeyError", "KeyError", true),
        ("KeyError", "TypeError", false),
        ("KeyError", "None", false),
    ];
    for (original, mutant, expected) in cases {
        assert_eq!(agree(&outcome(original), &outcome(mutant)), expected, "{original} and {mutant}");
    }
}

#[test]
fn a_distortion_changes_only_its_region_and_no_call_is_made_twice() {
    let spec = Spec::parse(Path::new("a.mumt.toml"), "[functions.f]\ncommand = 'true'".into()).unwrap();
    let (function, calls) = (FunctionId::at(0), Arc::new(Mutex::new(0)));
    let counted = calls.clone();
    let real = Box::new(Scripted::new(move |row| {
        *counted.lock().unwrap() += 1;
        Outcome::Value(Value::list([row[0].clone(), "a".into()]))
    }));
    let mut target = Distorted { real, functions: spec.functions, known: Arc::default(), distortion: None };
    let cases = [
        ("n > 1", "x + 1", ["[1, 'a']", "[3, 'a']"]),
        ("True", "x + '!'", ["[1, 'a!']", "[2, 'a!']"]),
        ("n == 1", "x[1:]", ["['a']", "[2, 'a']"]),
    ];
    for (region, fault, expected) in cases {
        target.distortion = Distortion::new(function, &["n".into()], region, fault).map(Arc::new);
        let found = target.call(function, &[&[Value::Int(1)], &[Value::Int(2)]], &Cancel::default());
        assert_eq!(found.unwrap(), expected.map(outcome), "{fault} when {region}");
    }
    assert_eq!(*calls.lock().unwrap(), 2);
}
