//! `mumt diff`.

use serde::Serialize;

use super::shared::{Lines, Vars, lines, of_run, vars};
use crate::commands::Run;
use crate::diff::{self, ChangedLine, Compared, Comparisons, FileReport, Replayed};
use crate::lang::json::Readable;
use crate::report::diff::sides;

#[derive(Serialize)]
struct Report<'a> {
    against: &'a str,
    functions: Vec<Function<'a>>,
    differences: Vec<Difference<'a>>,
    files: &'a [FileReport],
    notes: &'a [String],
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    status: &'static str,
    reason: &'a str,
    inputs: usize,
    unreached: Vec<Lines<'a>>,
    differences: Vec<Difference<'a>>,
}

#[derive(Serialize)]
struct Difference<'a> {
    function: &'a str,
    args: Vec<Readable<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier: Vec<Vec<Readable<'a>>>,
    old: Side<'a>,
    new: Side<'a>,
    condition: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<&'a Replayed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    zone: Option<&'a str>,
    lines: &'a [ChangedLine],
}

/// Of fresh inputs that meet a condition.
#[derive(Serialize)]
struct Counts {
    differing: u64,
    tried: u64,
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
        #[serde(skip_serializing_if = "Option::is_none")]
        effects: Option<Vars<'a>>,
    },
    /// As in the listing. An object is written as its view, which may lack the part that differs.
    Text(String),
}

pub fn diff(run: &Run<Comparisons>) -> String {
    let Comparisons { against, functions, files, notes, .. } = &run.found;
    let own = functions.iter().map(|function| Function {
        name: &function.name,
        status: function.standing.name(),
        reason: &function.reason,
        inputs: function.inputs,
        unreached: function.unreached.iter().map(lines).collect(),
        differences: differences(function).collect(),
    });
    let differences = functions.iter().flat_map(differences).collect();
    of_run(run, Report { against, functions: own.collect(), differences, files, notes })
}

fn differences(function: &Compared) -> impl Iterator<Item = Difference<'_>> {
    function.differences.iter().map(|difference| {
        let [mut old, mut new] = [&difference.old, &difference.new].map(side);
        if serde_json::to_value(&old).ok() == serde_json::to_value(&new).ok() {
            [old, new] = sides(difference).map(Side::Text);
        }
        let condition = difference.condition.as_ref();
        Difference {
            function: &function.name,
            args: difference.args.iter().map(Readable).collect(),
            earlier: difference.earlier.iter().map(|args| args.iter().map(Readable).collect()).collect(),
            old,
            new,
            condition: condition.map(|own| own.text.as_str()),
            counts: condition.map(|own| Counts { differing: own.differing, tried: own.tried }),
            test: difference.test.as_ref(),
            zone: difference.zone,
            lines: &difference.lines,
        }
    })
}

fn side(diff::Side { result, after, effects }: &diff::Side) -> Side<'_> {
    match result {
        Err(error) => Side::Error { error },
        Ok(result) if after.is_empty() && effects.is_empty() => Side::Result(Readable(result)),
        Ok(result) => Side::ChangedArguments {
            result: Readable(result),
            after: vars(after),
            effects: (!effects.is_empty()).then(|| vars(effects)),
        },
    }
}
