//! What a function's refusals say: conditions for `requires`, and errors for `rejects`.

use indexmap::IndexSet;

use crate::engine::{Reach, answer};
use crate::explain::condition::{Aim, Condition, Example, learn};
use crate::lang::{Formula, Value};
use crate::target::{Failure, FailureKind, Outcome};

/// Errors by which code, or a library that it calls, says that an input is not valid.
const REFUSALS: [&str; 5] =
    ["ValueError", "RangeError", "OverflowError", "IllegalArgumentException", "NumberFormatException"];
/// From this share on, crashes and NaNs mark inputs that are not valid. Fewer may be a bug, which must not be hidden.
const OFTEN: f64 = 0.2;
/// A condition that so few refusals speak for may be chance.
const LEAST_REFUSALS: usize = 3;

fn is_refusal(outcome: &Outcome) -> bool {
    outcome
        .failure()
        .is_some_and(|failure| failure.is_deliberate || REFUSALS.contains(&failure.name.as_str()))
}

pub fn rejects(reach: &Reach, documented: &[String]) -> Vec<String> {
    let seen =
        reach.calls.values().filter(|it| is_refusal(it)).filter_map(Outcome::failure).map(|it| &it.name);
    seen.chain(documented).cloned().collect::<IndexSet<_>>().into_iter().collect()
}

pub fn crash(reach: &Reach, documented: &[String]) -> Option<String> {
    let mut failures = reach.calls.values().filter_map(Outcome::failure);
    let is_crash =
        |it: &&Failure| it.kind == FailureKind::Raised && !it.is_deliberate && !documented.contains(&it.name);
    failures.find(is_crash).map(|it| it.name.clone())
}

pub fn requires(names: &[String], reach: &Reach) -> Vec<String> {
    let has_no_answer = |outcome: &Outcome| outcome.value().is_none_or(Value::has_nan);
    let crashes = reach.calls.values().filter(|it| has_no_answer(it) && !is_refusal(it)).count();
    let are_invalid = crashes as f64 >= OFTEN * reach.calls.len() as f64;
    let rows = |test: &dyn Fn(&Outcome) -> bool| {
        reach.calls.iter().filter(|(_, outcome)| test(outcome)).map(|(row, _)| row).collect::<Vec<_>>()
    };
    let accepted = rows(&|outcome| answer(outcome).is_some());
    let mut refused = rows(&|outcome| is_refusal(outcome) || (are_invalid && has_no_answer(outcome)));
    let Some(model) = accepted.first().filter(|_| accepted.len() >= 5) else { return Vec::new() };
    let formulas =
        templates(names, model).into_iter().filter_map(|text| Some((Formula::new(&text, names)?, text)));
    let sound: Vec<_> =
        formulas.filter(|(formula, _)| accepted.iter().all(|row| formula.is_true(row))).collect();
    let mut found = Vec::new();
    loop {
        let explained = |formula: &Formula| refused.iter().filter(|row| !formula.is_true(row)).count();
        // Of equals the first is taken, which asks least.
        let best = sound.iter().rev().max_by_key(|(formula, _)| explained(formula));
        let is_telling = |formula: &Formula| {
            explained(formula) >= LEAST_REFUSALS.min(refused.len()).max(refused.len() / 10).max(1)
        };
        let Some((formula, text)) = best.filter(|(formula, _)| is_telling(formula)) else { break };
        refused.retain(|row| formula.is_true(row));
        found.push(text.clone());
    }
    if found.is_empty() && refused.len() as f64 >= OFTEN * reach.calls.len() as f64 {
        let example = |inside: bool| move |row: &&Vec<Value>| Example { vars: row.to_vec(), inside };
        let examples: Vec<Example> =
            accepted.iter().map(example(true)).chain(refused.iter().map(example(false))).collect();
        let is_sign = |it: &Condition| {
            it.is_accidental() && !it.is_scattered() && it.accuracy(names, &examples).recall() > 0.9
        };
        let are_numbers = model.iter().all(Value::is_number);
        found.extend(
            are_numbers
                .then(|| learn(names, &examples, Aim::Sound))
                .flatten()
                .filter(is_sign)
                .map(|it| it.to_string()),
        );
    }
    found
}

/// The usual preconditions on arguments like those of `model`, the weaker first.
fn templates(names: &[String], model: &[Value]) -> Vec<String> {
    let those =
        |test: fn(&Value) -> bool| names.iter().zip(model).filter(move |(_, it)| test(it)).map(|it| it.0);
    let (numbers, lists) = (|| those(Value::is_number), || those(|it| it.as_list().is_some()));
    let sized = || those(|it| it.length().is_some());
    let mut all = Vec::new();
    for x in numbers() {
        all.extend(
            ["!= 0", ">= 0", "> 0", ">= 1", ">= 2", "<= 1", "< 1", ">= -1", "<= 100"]
                .map(|bound| format!("{x} {bound}")),
        );
        all.extend(numbers().filter(|y| *y != x).flat_map(|y| ["<=", "<"].map(|op| format!("{x} {op} {y}"))));
        all.extend(sized().flat_map(|xs| ["<=", "<"].map(|op| format!("{x} {op} len({xs})"))));
    }
    for xs in lists() {
        all.extend((1..=5).map(|least| format!("len({xs}) >= {least}")));
        all.extend([">= 0", "> 0"].map(|bound| format!("all(item {bound} for item in {xs})")));
        all.extend([format!("{xs} == sorted({xs})"), format!("len(set({xs})) > 1")]);
    }
    all.extend(those(|it| it.as_text().is_some()).map(|text| format!("len({text}) >= 1")));
    for (at, xs) in sized().enumerate() {
        all.extend(sized().skip(at + 1).map(|ys| format!("len({xs}) == len({ys})")));
    }
    all
}
