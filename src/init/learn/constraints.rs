//! What a function's refusals say: conditions for `requires`, and errors for `rejects`.

use crate::engine::{Reach, answer};
use crate::explain::condition::{Aim, Condition, Example, learn};
use crate::init::examples::distinct;
use crate::lang::{Expr, Formula, Value, parse};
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
    let seen = reach
        .calls
        .values()
        .filter(|outcome| is_refusal(outcome))
        .filter_map(Outcome::failure)
        .map(|failure| &failure.name);
    distinct(seen.chain(documented).cloned())
}

pub fn crash(reach: &Reach, documented: &[String]) -> Option<String> {
    let mut failures = reach.calls.values().filter_map(Outcome::failure);
    let is_crash = |failure: &&Failure| {
        failure.kind == FailureKind::Raised && !failure.is_deliberate && !documented.contains(&failure.name)
    };
    failures.find(is_crash).map(|failure| failure.name.clone())
}

pub fn requires(names: &[String], reach: &Reach) -> Vec<Expr> {
    let has_no_answer = |outcome: &Outcome| outcome.value().is_none_or(Value::has_nan);
    let crashes =
        reach.calls.values().filter(|outcome| has_no_answer(outcome) && !is_refusal(outcome)).count();
    let are_invalid = crashes as f64 >= OFTEN * reach.calls.len() as f64;
    let rows = |test: &dyn Fn(&Outcome) -> bool| {
        reach.calls.iter().filter(|(_, outcome)| test(outcome)).map(|(row, _)| row).collect::<Vec<_>>()
    };
    let accepted = rows(&|outcome| answer(outcome).is_some());
    let mut refused = rows(&|outcome| is_refusal(outcome) || (are_invalid && has_no_answer(outcome)));
    let Some(model) = accepted.first().filter(|_| accepted.len() >= 5) else { return Vec::new() };
    let formulas = templates(names, model)
        .into_iter()
        .filter_map(|constraint| Some((Formula::of(&constraint, names)?, constraint)));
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
        let Some((formula, constraint)) = best.filter(|(formula, _)| is_telling(formula)) else { break };
        refused.retain(|row| formula.is_true(row));
        found.push(constraint.clone());
    }
    if found.is_empty() && refused.len() as f64 >= OFTEN * reach.calls.len() as f64 {
        let example = |inside: bool| move |row: &&Vec<Value>| Example { vars: row.to_vec(), inside };
        let examples: Vec<Example> =
            accepted.iter().map(example(true)).chain(refused.iter().map(example(false))).collect();
        let is_simple = |condition: &Condition| {
            condition.is_accidental()
                && !condition.is_scattered()
                && condition.accuracy(names, &examples).recall() > 0.9
        };
        let are_numbers = model.iter().all(Value::is_number);
        found.extend(
            are_numbers
                .then(|| learn(names, &examples, Aim::Sound))
                .flatten()
                .filter(is_simple)
                .and_then(|condition| parse(&condition.to_string()).ok()),
        );
    }
    found
}

/// The usual preconditions on arguments like those of `model`, the weaker first.
fn templates(names: &[String], model: &[Value]) -> Vec<Expr> {
    let those = |test: fn(&Value) -> bool| {
        names.iter().zip(model).filter(move |(_, value)| test(value)).map(|(name, _)| name)
    };
    let (numbers, sized) = (|| those(Value::is_number), || those(|value| value.length().is_some()));
    let mut all = Vec::new();
    let mut add = |templates: &[&'static str], own: &[&String]| {
        let own: Vec<Expr> = own.iter().map(|name| Expr::name(name)).collect();
        let holes: Vec<_> = ["a", "b"].into_iter().zip(&own).collect();
        all.extend(templates.iter().map(|template| Expr::template(template, &holes)));
    };
    for x in numbers() {
        add(
            &["a != 0", "a >= 0", "a > 0", "a >= 1", "a >= 2", "a <= 1", "a < 1", "a >= -1", "a <= 100"],
            &[x],
        );
        numbers().filter(|y| *y != x).for_each(|y| add(&["a <= b", "a < b"], &[x, y]));
        sized().for_each(|xs| add(&["a <= len(b)", "a < len(b)"], &[x, xs]));
    }
    for xs in those(|value| value.as_list().is_some()) {
        add(&["len(a) >= 1", "len(a) >= 2", "len(a) >= 3", "len(a) >= 4", "len(a) >= 5"], &[xs]);
        add(&["all(item >= 0 for item in a)", "all(item > 0 for item in a)"], &[xs]);
        add(&["a == sorted(a)", "len(set(a)) > 1"], &[xs]);
    }
    those(|value| value.as_text().is_some()).for_each(|text| add(&["len(a) >= 1"], &[text]));
    for (at, xs) in sized().enumerate() {
        sized().skip(at + 1).for_each(|ys| add(&["len(a) == len(b)"], &[xs, ys]));
    }
    all
}
