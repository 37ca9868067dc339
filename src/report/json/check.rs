//! `mumt check` and `mumt cases`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::shared::{Call, Example, VERSION, Vars, call, example, of_run, one_line, under, vars, versioned};
use crate::check::{Case, PassRate, Phase, RelationReport, SpecReport, Unreached};
use crate::commands::Chosen;
use crate::commands::check::CheckRun;
use crate::explain::SuspiciousLine;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_counterexamples: Vec<Other<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a str>,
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
struct Other<'a> {
    status: &'static str,
    message: Option<&'a str>,
    #[serde(flatten)]
    example: Example<'a>,
}

#[derive(Serialize)]
struct Checked<'a> {
    relations: Vec<Relation<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreached: Vec<&'a Unreached>,
}

#[derive(Serialize)]
struct Wrong<'a> {
    #[serde(flatten)]
    call: Call<'a>,
    condition: Option<&'a str>,
}

pub fn check(run: &CheckRun) -> String {
    let all = run.found.iter().flat_map(|spec| spec.relations.iter().map(|report| relation(spec, report)));
    of_run(
        run,
        Checked {
            relations: all.collect(),
            unreached: run.found.iter().flat_map(|spec| &spec.unreached).collect(),
        },
    )
}

fn relation<'a>(spec: &SpecReport, report: &'a RelationReport) -> Relation<'a> {
    let zone = report.zone.iter().flatten().next();
    Relation {
        name: &report.name,
        spec: spec.path.display().to_string(),
        line: report.line,
        holds: &report.holds,
        when: report.when.as_deref(),
        status: report.status.name(),
        message: report.message.as_deref(),
        groups: report.groups,
        discarded: report.discarded,
        rounding: report.rounding,
        pass_rate: report.pass_rate,
        replayed: report.replayed,
        counterexample: report.counterexample.as_ref().map(example),
        other_counterexamples: Vec::from_iter(report.others.iter().map(|other| Other {
            status: other.status.name(),
            message: other.message.as_deref(),
            example: example(&other.counterexample),
        })),
        why: report.why.as_deref(),
        condition: zone.map(|zone| zone.condition.as_str()),
        precision: zone.map(|zone| zone.sought.precision()),
        recall: zone
            .filter(|zone| zone.accuracy.hits + zone.accuracy.misses > 0)
            .map(|zone| zone.accuracy.recall()),
        wrong_call: report.wrong_call.as_ref().map(|wrong| Wrong {
            call: call(&wrong.function, &wrong.args, None),
            condition: wrong.zone.as_ref().map(|zone| zone.condition.as_str()),
        }),
        lines: &report.lines,
        cause: report.cause,
        xfail: report.xfail.as_deref(),
        time_ran_out: &report.cut_short,
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    spec: String,
    line: usize,
    holds: String,
    xfail: Option<&'a str>,
}

/// `mumt check --list`.
pub fn listing(all: &[Chosen<'_>]) -> String {
    let relations = all.iter().flat_map(Chosen::texts).map(|(spec, text)| Listed {
        name: &text.name,
        spec: spec.path.display().to_string(),
        line: spec.line_of_relation(text),
        holds: text.holds.one_line(),
        xfail: text.xfail.as_deref(),
    });
    versioned(under("relations", Vec::from_iter(relations)))
}

#[derive(Serialize)]
struct Exported<'a> {
    relation: &'a str,
    vars: Vars<'a>,
    calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'a str>,
}

/// Cases are written as they come, since there may be millions. So the report around them is written in two parts.
pub fn start_of_cases(seed: u64) -> String {
    format!("{{\"version\": {VERSION}, \"seed\": {seed}, \"cases\": [\n")
}

pub const END_OF_CASES: &str = "]}\n";

pub fn case(relation: &str, case: &Case) -> String {
    let calls = case.calls.iter().map(|(function, args, result)| call(function, args, result.as_ref()));
    one_line(&Exported { relation, vars: vars(&case.vars), calls: calls.collect(), verdict: case.verdict })
}
