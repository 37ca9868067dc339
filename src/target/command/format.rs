//! Values into a program's input, and its output back into values.

use regex::Regex;

use crate::lang::json::{Plain, has_long_number, parse_plain};
use crate::lang::{Value, limits};
use crate::spec::{CommandTemplate, Piece, Reading};

/// A number has no exponent, which `bc` and its like do not read. A list's items are joined by
/// spaces, and a list of lists has one on each line.
fn spelt(value: &Value, style: Option<&str>) -> String {
    match (value, value.as_list(), style) {
        (.., Some("json")) | (Value::Record(_), ..) => {
            serde_json::to_string(&Plain(value)).unwrap_or_default()
        }
        (_, Some(items), Some("lines")) => items.iter().map(|item| spelt(item, None) + "\n").collect(),
        (_, Some(items), Some("csv")) => {
            let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
            for row in items {
                // Writing to memory cannot fail.
                let _ = writer.write_record(
                    row.as_list().unwrap_or(std::slice::from_ref(row)).iter().map(|cell| spelt(cell, None)),
                );
            }
            String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
        }
        (_, Some(items), _) => {
            let is_nested = items.iter().any(|item| item.as_list().is_some());
            let between = if is_nested { "\n" } else { style.unwrap_or(" ") };
            items.iter().map(|item| spelt(item, style)).collect::<Vec<_>>().join(between)
        }
        (Value::Float(x), ..) => x.to_string(),
        (Value::Bool(flag), ..) => flag.to_string(),
        (Value::None, ..) => String::new(),
        _ => value.to_plain_text(),
    }
}

pub fn filled(template: &CommandTemplate, values: &[Value]) -> Vec<u8> {
    let piece = |piece: &Piece| match piece {
        Piece::Literal(text) => text.clone().into_bytes(),
        Piece::Hole(formula, style) => match formula.value(values).unwrap_or_default() {
            Value::Bytes(bytes) => bytes.to_vec(),
            value => spelt(&value, style.as_deref()).into_bytes(),
        },
    };
    template.0.iter().flat_map(piece).collect()
}

/// An argument that is a list and nothing else becomes one argument for each item.
pub fn arguments(template: &CommandTemplate, values: &[Value]) -> Vec<Vec<u8>> {
    let whole = if let [Piece::Hole(formula, None)] = &template.0[..] { formula.value(values) } else { None };
    match whole.as_ref().and_then(Value::as_list) {
        Some(items) => items.iter().map(|item| spelt(item, None).into_bytes()).collect(),
        None => vec![filled(template, values)],
    }
}

fn number(text: &str) -> Option<Value> {
    let text = text.trim().replace("\\\n", "");
    let whole = Some(&text)
        .filter(|it| it.len() as u64 <= limits::INTEGER_BITS / 4 && !it.contains('_'))
        .and_then(|it| it.parse::<num_bigint::BigInt>().ok());
    // Fortran writes 1.5D+03.
    whole.map(Value::from).or_else(|| text.replace(['D', 'd'], "e").parse().ok().map(Value::Float))
}

/// A program may use the worker protocol's `$` forms, or print integers of any length.
fn json(text: &str) -> serde_json::Result<Value> {
    if has_long_number(text) && !text.contains("\"$") {
        parse_plain(text)
    } else {
        serde_json::from_str(text)
    }
}

fn word(text: &str) -> Value {
    number(text).unwrap_or_else(|| text.into())
}

/// The error says why the output cannot be read.
pub fn read(output: &[u8], reading: Reading, pattern: Option<&Regex>) -> Result<Value, String> {
    match reading {
        Reading::Bytes => Ok(Value::Bytes(output.into())),
        Reading::Raw => {
            let text = str::from_utf8(output).map_err(|_| "it is not UTF-8; set `parse = \"bytes\"`")?;
            parse(text, reading, pattern)
        }
        _ => parse(&String::from_utf8_lossy(output), reading, pattern),
    }
}

fn parse(output: &str, reading: Reading, pattern: Option<&Regex>) -> Result<Value, String> {
    let shown = || Value::from(output.trim()).abridged(200);
    if let Some(pattern) = pattern {
        // A solver prints its last estimate last.
        let found = pattern
            .captures_iter(output)
            .last()
            .ok_or_else(|| format!("`pattern` matches nothing in {}", shown()))?;
        let part = |at: usize| found.get(at).map_or(Ok(Value::None), |it| parse(it.as_str(), reading, None));
        let names: Vec<(usize, &str)> =
            pattern.capture_names().enumerate().filter_map(|(at, name)| Some((at, name?))).collect();
        return match found.len() {
            _ if !names.is_empty() => names
                .into_iter()
                .map(|(at, name)| Ok((name.into(), part(at)?)))
                .collect::<Result<Vec<_>, _>>()
                .map(Value::record),
            count @ ..=2 => part(count - 1),
            count => (1..count).map(part).collect::<Result<Vec<_>, _>>().map(Value::list),
        };
    }
    let text = output.strip_suffix('\n').map_or(output, |it| it.strip_suffix('\r').unwrap_or(it));
    match reading {
        Reading::Auto => Ok(number(text).or_else(|| json(text).ok()).unwrap_or_else(|| text.into())),
        Reading::Text => Ok(text.into()),
        Reading::Raw | Reading::Bytes => Ok(output.into()),
        Reading::Number => number(text).ok_or_else(|| format!("{} is not a number", shown())),
        Reading::Numbers => {
            let words =
                text.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty());
            words
                .map(number)
                .collect::<Option<Vec<_>>>()
                .map(Value::list)
                .ok_or_else(|| format!("{} is not a list of numbers", shown()))
        }
        Reading::Json => json(text).map_err(|error| format!("{} is not JSON: {error}", shown())),
        Reading::Lines => Ok(Value::list(output.lines().map(Value::from))),
        Reading::Csv => {
            let records = csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes())
                .into_records();
            let rows: Vec<Vec<Value>> = records
                .map(|row| Ok(row?.iter().map(word).collect()))
                .collect::<csv::Result<_>>()
                .map_err(|error| error.to_string())?;
            // A first row of words above numbers is a header.
            let has_header = rows.first().is_some_and(|first| !first.iter().any(Value::is_number))
                && rows[1..].iter().flatten().any(Value::is_number);
            Ok(match rows.split_first() {
                Some((header, body)) if has_header => Value::list(
                    body.iter().map(|row| Value::record(header.iter().cloned().zip(row.iter().cloned()))),
                ),
                _ => Value::list(rows.into_iter().map(Value::list)),
            })
        }
    }
}
