//! `mumt cases`: groups as CSV or JSON.

use serde::Serialize;

use super::json::Call;
use crate::check::Case;
use crate::lang::Value;
use crate::lang::json::Readable;
use crate::quoting::needs_guard;

fn guarded(text: String) -> String {
    if needs_guard(&text) { format!("'{text}") } else { text }
}

fn cell(value: &Value) -> String {
    match value {
        Value::None => String::new(),
        Value::Text(text) => guarded(text.to_string()),
        Value::Date(_) => value.to_python_str(),
        _ => value.to_string(),
    }
}

/// The columns for the variables of all relations, and for as many calls as most groups make.
pub struct Columns {
    pub variables: Vec<String>,
    pub calls: usize,
    pub has_results: bool,
}

impl Columns {
    pub fn header(&self) -> Vec<u8> {
        let calls = (1..=self.calls).flat_map(|n| {
            [format!("call_{n}")].into_iter().chain(self.has_results.then(|| format!("result_{n}")))
        });
        line(
            ["relation".into()]
                .into_iter()
                .chain(self.variables.iter().cloned())
                .chain(calls)
                .chain(self.has_results.then(|| "verdict".into())),
        )
    }

    pub fn row(&self, relation: &str, case: &Case) -> Vec<u8> {
        let variable = |name: &String| {
            case.vars.iter().find(|(own, _)| own == name).map(|(_, value)| cell(value)).unwrap_or_default()
        };
        let calls = (0..self.calls).flat_map(|at| {
            // The last columns take all the calls that are left.
            let own = case
                .calls
                .get(at..if at + 1 == self.calls { case.calls.len() } else { at + 1 })
                .unwrap_or_default();
            let texts = own.iter().map(|(name, args, _)| Value::call_text(name, args, usize::MAX / 3));
            let results = own
                .iter()
                .flat_map(|call| &call.2)
                .map(|it| it.as_ref().map_or_else(|cause| guarded(cause.clone()), cell));
            [texts.collect::<Vec<_>>().join("; ")]
                .into_iter()
                .chain(self.has_results.then(|| results.collect::<Vec<_>>().join("; ")))
        });
        line(
            [guarded(relation.into())]
                .into_iter()
                .chain(self.variables.iter().map(variable))
                .chain(calls)
                .chain(case.verdict.map(String::from)),
        )
    }
}

fn line(cells: impl Iterator<Item = String>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = writer.write_record(cells);
    writer.into_inner().unwrap_or_default()
}

#[derive(Serialize)]
struct Line<'a> {
    relation: &'a str,
    vars: indexmap::IndexMap<&'a str, Readable<'a>>,
    calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'a str>,
}

pub fn json(relation: &str, case: &Case) -> Vec<u8> {
    let calls = case.calls.iter().map(|(function, args, result)| Call::new(function, args, result.as_ref()));
    let vars = case.vars.iter().map(|(name, value)| (name.as_str(), Readable(value))).collect();
    serde_json::to_vec(&Line { relation, vars, calls: calls.collect(), verdict: case.verdict })
        .unwrap_or_default()
}
