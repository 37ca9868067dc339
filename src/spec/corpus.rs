//! Reads the user's own inputs for `files(...)` and `column(...)`.

use std::path::Path;

use indexmap::IndexMap;

use super::grid::numerals::{Ambiguous, Marks, have_decimal_comma, is_missing};
use super::grid::{Cell, Grid, MOST_ROWS, bytes_of, files_matching, text_of};
use crate::domain::{Cells, Content, Corpus, CorpusRequest};
use crate::lang::decimal::{self, RoundingMode};
use crate::lang::{Value, limits};

const MOST_BYTES: usize = 500 << 20;

pub fn read(folder: &Path, request: &CorpusRequest) -> Result<Corpus, String> {
    let found = match request {
        CorpusRequest::Files { pattern, content } => files(folder, pattern, *content)?,
        CorpusRequest::Column { file, heading, cells } => {
            column(folder, file, heading, *cells).map_err(|cause| format!("cannot read `{file}`: {cause}"))?
        }
    };
    let mut items = IndexMap::new();
    for (item, origin) in found {
        items.entry(item).or_insert(origin);
    }
    Ok(Corpus { request: request.clone(), items })
}

fn files(folder: &Path, pattern: &str, content: Content) -> Result<Vec<(Value, String)>, String> {
    let (mut items, mut total) = (Vec::new(), 0);
    for (path, name) in files_matching(folder, pattern)? {
        let item = match content {
            Content::Path => Ok(name.as_str().into()),
            Content::Bytes => bytes_of(&path).map(|bytes| Value::Bytes(bytes.into())),
            Content::Text => bytes_of(&path).and_then(|bytes| text_of(&bytes)).map(Value::from),
        };
        let item = item.map_err(|cause| format!("cannot read `{name}`: {cause}"))?;
        total += item.weight();
        if item.weight() > limits::ITEMS || total > MOST_BYTES || items.len() >= MOST_ROWS {
            let limit = format!(
                "{} bytes in a file, and {} MB and {MOST_ROWS} files in all",
                limits::ITEMS,
                MOST_BYTES >> 20
            );
            return Err(format!(
                "`{pattern}` is past the limit of {limit} at `{name}`; `\"path\"` has no limit of size"
            ));
        }
        items.push((item, name));
    }
    if items.is_empty() { Err(format!("no file matches `{pattern}`")) } else { Ok(items) }
}

/// Its cells that are not empty: all as numbers, or all as text. JSON keeps its own types.
fn column(folder: &Path, file: &str, heading: &str, stated: Cells) -> Result<Vec<(Value, String)>, String> {
    let grid = Grid::read(&folder.join(file), None, &[heading.into()])?;
    if grid.rows.len() > MOST_ROWS {
        return Err(format!("it has more than the limit of {MOST_ROWS} rows"));
    }
    let cells: Vec<(usize, &Cell)> = grid
        .rows
        .iter()
        .map(|(row, cells)| (*row, &cells[0]))
        .filter(|(_, cell)| !cell.is_blank() && **cell != Cell::Value(Value::None))
        .collect();
    let typed = || cells.iter().filter_map(|(_, cell)| cell.as_typed());
    let mut marks = Marks {
        has_decimal_comma: have_decimal_comma(typed()),
        has_semicolons: grid.separator == Some(b';'),
    };
    if typed().any(|text| marks.number(text, false).is_err()) {
        marks.has_decimal_comma = grid.has_decimal_comma(&folder.join(file));
    }
    let numbers: Vec<(usize, &Cell, Reading)> = cells
        .iter()
        .filter(|(_, cell)| !matches!(cell, Cell::Typed(text) if is_missing(text)))
        .map(|&(row, cell)| (row, cell, number(cell, marks)))
        .collect();
    let are_numbers = match stated {
        Cells::Unstated => {
            let count = numbers.iter().filter(|(.., reading)| !matches!(reading, Ok(None))).count();
            typed().next().is_some() && 2 * count > numbers.len() && !typed().any(is_code)
        }
        _ => stated == Cells::Numbers,
    };
    let as_number = |(row, cell, reading): (usize, &Cell, Reading)| {
        let shown = as_text(cell).abridged(40);
        let or_text = format!(
            "or read it as text: `column({}, {}, \"text\")`",
            Value::from(file),
            Value::from(heading)
        );
        match reading {
            Ok(Some(number)) => Ok((row, number)),
            Ok(None) => {
                Err(format!("`{heading}` has numbers, but row {row} has {shown}; mend that cell, {or_text}"))
            }
            Err(Ambiguous) => Err(format!(
                "{shown} in row {row} may have decimals or thousands; write the column as 1234.5, {or_text}"
            )),
        }
    };
    let as_it_is = |&(row, cell): &(usize, &Cell)| match cell {
        Cell::Value(value) if stated == Cells::Unstated && typed().next().is_none() => (row, value.clone()),
        _ => (row, as_text(cell)),
    };
    let items: Vec<(usize, Value)> = match are_numbers {
        true => numbers.into_iter().map(as_number).collect::<Result<_, _>>()?,
        false => cells.iter().map(as_it_is).collect(),
    };
    if items.is_empty() {
        return Err(format!("its column `{heading}` is empty"));
    }
    Ok(items.into_iter().map(|(row, item)| (item, format!("{file}, row {row}"))).collect())
}

type Reading = Result<Option<Value>, Ambiguous>;

/// An int if it is written with no decimals, and otherwise a float.
fn number(cell: &Cell, marks: Marks) -> Reading {
    let exact = match cell {
        Cell::Value(value) if value.is_number() => return Ok(Some(value.clone())),
        _ => marks.number(&as_text(cell).to_python_str(), false)?,
    };
    Ok(exact.and_then(|exact| match exact.as_decimal()? {
        whole if whole.fractional_digit_count() == 0 => Some(decimal::whole(&whole, RoundingMode::Down)),
        _ => exact.as_f64().map(Value::Float),
    }))
}

fn as_text(cell: &Cell) -> Value {
    match cell {
        Cell::Typed(text) => text.as_str().into(),
        Cell::Value(text @ Value::Text(_)) => text.clone(),
        Cell::Value(value) => value.to_string().into(),
        Cell::Empty => "".into(),
    }
}

/// Digits with a zero in front, as in a postcode. As a number it would lose the zero.
fn is_code(text: &str) -> bool {
    matches!(text.trim().as_bytes(), [b'0', b'0'..=b'9', ..])
}
