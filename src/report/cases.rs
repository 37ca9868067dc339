//! `mumt cases`: groups as CSV.

use crate::check::Case;
use crate::commands::cases::Columns;
use crate::lang::Value;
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

pub fn header(columns: &Columns) -> Vec<u8> {
    let mut cells = vec!["relation".to_string()];
    cells.extend(columns.variables.iter().cloned());
    for number in 1..=columns.calls {
        cells.push(format!("call_{number}"));
        cells.extend(columns.has_results.then(|| format!("result_{number}")));
    }
    cells.extend(columns.has_results.then(|| "verdict".into()));
    line(cells)
}

pub fn row(columns: &Columns, relation: &str, case: &Case) -> Vec<u8> {
    let mut cells = vec![guarded(relation.into())];
    cells.extend(columns.variables.iter().map(|name| {
        case.vars.iter().find(|(own, _)| own == name).map(|(_, value)| cell(value)).unwrap_or_default()
    }));
    for at in 0..columns.calls {
        // The last columns take all the calls that are left.
        let end = if at + 1 == columns.calls { case.calls.len() } else { at + 1 };
        let calls = case.calls.get(at..end).unwrap_or_default();
        let texts = calls.iter().map(|(name, args, _)| Value::call_text(name, args, usize::MAX / 3));
        let results = calls.iter().flat_map(|(.., result)| result);
        let results = results.map(|result| result.as_ref().map_or_else(|cause| guarded(cause.clone()), cell));
        cells.push(Vec::from_iter(texts).join("; "));
        cells.extend(columns.has_results.then(|| Vec::from_iter(results).join("; ")));
    }
    cells.extend(case.verdict.map(String::from));
    line(cells)
}

fn line(cells: Vec<String>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = writer.write_record(cells);
    writer.into_inner().unwrap_or_default()
}
