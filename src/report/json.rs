//! The JSON reports. These types are the promise: keys may be added, and none is ever removed or changed.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::CheckRun;
use crate::check::{PassRate, Phase, RelationReport};
use crate::explain::{Counterexample, SuspiciousLine};
use crate::lang::Value;
use crate::lang::json::Readable;
use crate::spec::{RelationText, Spec};

pub const VERSION: u32 = 1;

#[derive(Serialize)]
struct Check<'a, S> {
    version: u32,
    seed: u64,
    interrupted: bool,
    relations: Vec<Relation<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<S>,
}

#[derive(Serialize)]
struct Relation<'a> {
    name: &'a str,
    spec: String,
    line: usize,
    holds: &'a str,
    when: Option<&'a str>,
    status: &'static str,
    message: Option<&'a str>,
    groups: u64,
    discarded: u64,
    rounding: u64,
    pass_rate: Option<PassRate>,
    replayed: bool,
    counterexample: Option<Example<'a>>,
    condition: Option<&'a str>,
    precision: Option<f64>,
    recall: Option<f64>,
    wrong_call: Option<Wrong<'a>>,
    lines: &'a [SuspiciousLine],
    cause: Option<usize>,
    xfail: Option<&'a str>,
    time_ran_out: &'a BTreeSet<Phase>,
}

#[derive(Serialize)]
struct Wrong<'a> {
    #[serde(flatten)]
    call: Call<'a>,
    condition: Option<&'a str>,
}

#[derive(Serialize)]
pub(super) struct Example<'a> {
    vars: IndexMap<&'a str, Readable<'a>>,
    calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    origins: IndexMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    curl: &'a [String],
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    code: &'a [String],
}

#[derive(Serialize)]
pub(super) struct Call<'a> {
    function: &'a str,
    args: Vec<Readable<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Readable<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

pub fn pretty(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("a report has only text keys")
}

/// `mumt check --list`.
pub fn listing(rows: &[(&Spec, &RelationText)]) -> String {
    let relation = |(spec, text): &(&Spec, &RelationText)| {
        let (path, line, holds) =
            (spec.path.display().to_string(), spec.line_of_relation(text), text.holds.one_line());
        serde_json::json!({"name": text.name, "spec": path, "line": line, "holds": holds, "xfail": text.xfail})
    };
    pretty(
        &serde_json::json!({"version": VERSION, "relations": rows.iter().map(relation).collect::<Vec<_>>()}),
    )
}

pub fn check(run: &CheckRun, shard: Option<impl Serialize>) -> String {
    let relations = run
        .specs
        .iter()
        .flat_map(|spec| spec.relations.iter().map(|it| relation(it, spec.path.display().to_string())));
    pretty(&Check {
        version: VERSION,
        seed: run.seed,
        interrupted: run.interrupted,
        relations: relations.collect(),
        shard,
    })
}

fn relation(it: &RelationReport, spec: String) -> Relation<'_> {
    let zone = it.zone.iter().flatten().next();
    Relation {
        name: &it.name,
        spec,
        line: it.line,
        holds: &it.holds,
        when: it.when.as_deref(),
        status: it.status.name(),
        message: it.message.as_deref(),
        groups: it.groups,
        discarded: it.discarded,
        rounding: it.rounding,
        pass_rate: it.pass_rate,
        replayed: it.replayed,
        counterexample: it.counterexample.as_ref().map(example),
        condition: zone.map(|zone| zone.condition.as_str()),
        wrong_call: it.wrong_call.as_ref().map(|wrong| Wrong {
            call: Call::new(&wrong.function, &wrong.args, None),
            condition: wrong.zone.as_ref().map(|zone| zone.condition.as_str()),
        }),
        lines: &it.lines,
        cause: it.cause,
        xfail: it.xfail.as_deref(),
        time_ran_out: &it.cut_short,
        precision: zone.map(|zone| zone.sought.precision()),
        recall: zone
            .filter(|zone| zone.accuracy.hits + zone.accuracy.misses > 0)
            .map(|zone| zone.accuracy.recall()),
    }
}

pub(super) fn example(it: &Counterexample) -> Example<'_> {
    let vars = it.vars.iter().map(|(name, value)| (name.as_str(), Readable(value))).collect();
    Example {
        vars,
        curl: &it.commands,
        code: &it.code,
        origins: it.origins.iter().map(|(name, origin)| (name.as_str(), origin.as_str())).collect(),
        calls: it.calls.iter().map(|it| Call::new(&it.function, &it.args, Some(&it.result))).collect(),
    }
}

impl<'a> Call<'a> {
    pub(super) fn new(
        function: &'a str,
        args: &'a [Value],
        result: Option<&'a Result<Value, String>>,
    ) -> Self {
        let (function, args) =
            crate::lang::Recipe::operation(args).map_or((function, args), |step| (&step.name, &step.args));
        Self {
            function,
            args: args.iter().map(Readable).collect(),
            result: result.and_then(|it| it.as_ref().ok()).map(Readable),
            error: result.and_then(|it| it.as_ref().err()).map(String::as_str),
        }
    }
}
