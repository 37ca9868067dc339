//! What several reports have: the keys around them, and calls, counterexamples and lines of code.

use indexmap::IndexMap;
use serde::Serialize;

use crate::commands::Run;
use crate::explain::Counterexample;
use crate::lang::json::Readable;
use crate::lang::{Recipe, Value};
use crate::target::Body;

pub const VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    report: T,
}

#[derive(Serialize)]
struct OfRun<T, P> {
    seed: u64,
    interrupted: bool,
    #[serde(flatten)]
    report: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<P>,
}

pub fn pretty(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("a report has only text keys")
}

pub fn one_line(report: &impl Serialize) -> String {
    serde_json::to_string(report).expect("a report has only text keys")
}

pub fn versioned(report: impl Serialize) -> String {
    pretty(&Versioned { version: VERSION, report })
}

pub fn of_run<T>(run: &Run<T>, report: impl Serialize) -> String {
    versioned(OfRun { seed: run.seed, interrupted: run.interrupted, report, shard: run.piece.as_ref() })
}

/// A record with one key.
pub fn under(key: &'static str, value: impl Serialize) -> impl Serialize {
    IndexMap::from([(key, value)])
}

/// `mumt design`.
pub fn address(url: &str) -> String {
    one_line(&Versioned { version: VERSION, report: under("url", url) })
}

pub type Vars<'a> = IndexMap<&'a str, Readable<'a>>;

pub fn vars(all: &[(String, Value)]) -> Vars<'_> {
    all.iter().map(|(name, value)| (name.as_str(), Readable(value))).collect()
}

#[derive(Serialize)]
pub struct Example<'a> {
    vars: Vars<'a>,
    calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    origins: IndexMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    curl: &'a [String],
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    code: &'a [String],
}

pub fn example(example: &Counterexample) -> Example<'_> {
    let calls = example.calls.iter().map(|made| call(&made.function, &made.args, Some(&made.result)));
    Example {
        vars: vars(&example.vars),
        calls: calls.collect(),
        origins: example.origins.iter().map(|(name, origin)| (name.as_str(), origin.as_str())).collect(),
        curl: &example.commands,
        code: &example.code,
    }
}

#[derive(Serialize)]
pub struct Call<'a> {
    function: &'a str,
    args: Vec<Readable<'a>>,
    #[serde(flatten)]
    answer: Option<Answer<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer<'a> {
    Result(Readable<'a>),
    Error(String),
}

pub fn call<'a>(function: &'a str, args: &'a [Value], result: Option<&'a Result<Value, String>>) -> Call<'a> {
    let (function, args) = Recipe::operation(args).map_or((function, args), |step| (&step.name, &step.args));
    let answer = result.map(|result| match result {
        Ok(value) => Answer::Result(Readable(value)),
        Err(error) => Answer::Error(error.clone()),
    });
    Call { function, args: args.iter().map(Readable).collect(), answer }
}

#[derive(Serialize)]
pub struct Lines<'a> {
    file: String,
    lines: &'a [usize],
}

pub fn lines(body: &Body) -> Lines<'_> {
    Lines { file: body.file.display().to_string(), lines: &body.lines }
}
