//! `mumt diff`.

use serde::Serialize;

use super::shared::{Lines, Vars, lines, of_run, vars};
use crate::commands::Run;
use crate::diff::{self, Compared, DiffRun, Standing};
use crate::lang::json::Readable;
use crate::report::diff::sides;

#[derive(Serialize)]
struct Report<'a> {
    against: &'a str,
    functions: Vec<Function<'a>>,
    differences: Vec<Difference<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    status: Standing,
    reason: &'a str,
    inputs: usize,
    unreached: Vec<Lines<'a>>,
    differences: Vec<Difference<'a>>,
}

#[derive(Serialize)]
struct Difference<'a> {
    function: &'a str,
    args: Vec<Readable<'a>>,
    old: Side<'a>,
    new: Side<'a>,
    condition: Option<&'a str>,
    lines: Vec<Line<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Side<'a> {
    Result(Readable<'a>),
    Error {
        error: &'a str,
    },
    ChangedArguments {
        result: Readable<'a>,
        after: Vars<'a>,
    },
    /// As in the listing. An object is written as its view, which may lack the part that differs.
    Text(String),
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    line: usize,
    text: &'a str,
}

pub fn diff(DiffRun { against, seed, interrupted, functions, notes }: &DiffRun) -> String {
    let own = functions.iter().map(|function| Function {
        name: &function.name,
        status: function.standing,
        reason: &function.reason,
        inputs: function.inputs,
        unreached: function.unreached.iter().map(lines).collect(),
        differences: differences(function).collect(),
    });
    let differences = functions.iter().flat_map(differences).collect();
    let run = Run { seed: *seed, interrupted: *interrupted, piece: None, found: () };
    of_run(&run, Report { against, functions: own.collect(), differences, notes })
}

fn differences(function: &Compared) -> impl Iterator<Item = Difference<'_>> {
    function.differences.iter().map(|difference| {
        let [mut old, mut new] = [&difference.old, &difference.new].map(side);
        if serde_json::to_value(&old).ok() == serde_json::to_value(&new).ok() {
            [old, new] = sides(difference).map(Side::Text);
        }
        let lines =
            difference.lines.iter().map(|own| Line { file: &own.file, line: own.line, text: &own.text });
        let (args, condition) =
            (difference.args.iter().map(Readable).collect(), difference.condition.as_deref());
        Difference { function: &function.name, args, old, new, condition, lines: lines.collect() }
    })
}

fn side(diff::Side { result, after }: &diff::Side) -> Side<'_> {
    match result {
        Err(error) => Side::Error { error },
        Ok(result) if after.is_empty() => Side::Result(Readable(result)),
        Ok(result) => Side::ChangedArguments { result: Readable(result), after: vars(after) },
    }
}
