//! Reads the user's own inputs for `files(...)` and `column(...)`.

use std::path::Path;

use indexmap::IndexMap;

use super::grid::{Cell, Grid, MOST_ROWS, bytes_of, text_of};
use crate::domain::{Content, Corpus, CorpusRequest};
use crate::lang::json::parse_plain;
use crate::lang::{Value, limits};

const MOST_BYTES: usize = 500 << 20;

pub fn read(folder: &Path, request: &CorpusRequest) -> Result<Corpus, String> {
    let found = match request {
        CorpusRequest::Files { pattern, content } => files(folder, pattern, *content)?,
        CorpusRequest::Column { file, heading } => {
            column(folder, file, heading).map_err(|cause| format!("cannot read `{file}`: {cause}"))?
        }
    };
    let mut items = IndexMap::new();
    for (item, origin) in found {
        items.entry(item).or_insert(origin);
    }
    Ok(Corpus { request: request.clone(), items })
}

fn files(folder: &Path, pattern: &str, content: Content) -> Result<Vec<(Value, String)>, String> {
    let start = glob::Pattern::escape(&folder.to_string_lossy());
    let paths = glob::glob(&Path::new(&start).join(pattern).to_string_lossy());
    let paths = paths.map_err(|error| format!("`{pattern}` is not a valid pattern: {error}"))?;
    let (mut items, mut total) = (Vec::new(), 0);
    for path in paths {
        let path = path.map_err(|error| error.to_string())?;
        if !path.is_file() {
            continue;
        }
        let name = path.strip_prefix(folder).unwrap_or(&path).display().to_string();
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

/// Its cells that are not empty: numbers if each is plainly one, and otherwise text.
fn column(folder: &Path, file: &str, heading: &str) -> Result<Vec<(Value, String)>, String> {
    let grid = Grid::read(&folder.join(file), None, &[heading.into()])?;
    if grid.rows.len() > MOST_ROWS {
        return Err(format!("it has more than the limit of {MOST_ROWS} rows"));
    }
    let cells = || grid.rows.iter().map(|(row, cells)| (row, &cells[0])).filter(|(_, cell)| !cell.is_blank());
    let number = |text: &str| parse_plain(text).ok().filter(Value::is_number);
    let typed =
        || cells().filter_map(|(_, cell)| if let Cell::Typed(text) = cell { Some(text) } else { None });
    let are_numbers = typed().all(|text| number(text).is_some());
    if !are_numbers && typed().all(|text| number(&text.replacen(',', ".", 1)).is_some()) {
        return Err(format!(
            "the numbers of `{heading}` have commas, which may mark decimals or thousands; write them as 1234.5"
        ));
    }
    let item = |(row, cell): (&usize, &Cell)| {
        let value = match cell {
            Cell::Typed(text) => number(text).filter(|_| are_numbers).unwrap_or(text.as_str().into()),
            Cell::Value(value) => value.clone(),
            Cell::Empty => Value::None,
        };
        (value, format!("{file}, row {row}"))
    };
    let items: Vec<_> = cells().map(item).collect();
    if items.is_empty() { Err(format!("its column `{heading}` is empty")) } else { Ok(items) }
}
