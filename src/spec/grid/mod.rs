//! A file of the user's data as rows of cells, with the columns in the order that is asked for.

pub mod numerals;

use std::path::{Path, PathBuf};

use crate::lang::Value;

const LARGEST_FILE: u64 = 100 << 20;
pub const MOST_ROWS: usize = 1_000_000;
/// The header is looked for in this many rows, below any title.
const TITLE_ROWS: usize = 50;
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Empty,
    /// As typed: what it means depends on its parameter's domain.
    Typed(String),
    Value(Value),
}

type Rows = Vec<(usize, Vec<Cell>)>;

pub struct Grid {
    /// Each row's number in the file; its cell for each parameter, and then for `expected`.
    pub rows: Rows,
    pub separator: Option<u8>,
}

/// Why the rows cannot be read.
struct Problem {
    message: String,
    /// No row is a header, as when the separator is another.
    lacks_header: bool,
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self { message, lacks_header: false }
    }
}

impl Cell {
    fn of(text: &str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Typed(text.into()) }
    }

    pub fn as_typed(&self) -> Option<&str> {
        if let Self::Typed(text) = self { Some(text) } else { None }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Empty) || matches!(self, Self::Typed(text) if text.trim().is_empty())
    }
}

impl Grid {
    pub fn read(path: &Path, sheet: Option<&str>, names: &[String]) -> Result<Self, String> {
        let bytes = bytes_of(path)?;
        let rows = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "xlsx" | "xlsm" | "xls" | "ods" => workbook(bytes, sheet, names)?,
            "json" | "jsonl" | "ndjson" => json(&text_of(&bytes)?, names)?,
            _ => return separated(&text_of(&bytes)?, names),
        };
        Ok(Self { rows, separator: None })
    }

    /// What all the columns of its file show, and not only those that were asked for.
    pub fn has_decimal_comma(&self, path: &Path) -> Option<bool> {
        let (separator, text) = (self.separator?, text_of(&bytes_of(path).ok()?).ok()?);
        let reader =
            csv::ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(text.as_bytes());
        let records: Vec<csv::StringRecord> = reader.into_records().collect::<Result<_, _>>().ok()?;
        numerals::have_decimal_comma(records.iter().flatten())
    }
}

/// `Unit Price (EUR)` and `unit_price` are the same heading.
fn column_of(name: &str, headings: &[&str]) -> Result<Option<usize>, String> {
    let letters =
        |text: &str| text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|heading| heading.trim() == name, &|heading| letters(heading) == letters(name), &|heading| {
            heading.split_once(['(', '[']).is_some_and(|(start, _)| letters(start) == letters(name))
        }];
    for test in tests {
        let matching: Vec<usize> = (0..headings.len()).filter(|&at| test(headings[at])).collect();
        match matching[..] {
            [] => {}
            [only] => return Ok(Some(only)),
            _ => return Err(format!("more than one column is headed `{name}`")),
        }
    }
    Ok(None)
}

/// The column of each parameter and of `expected`, where there is one.
fn columns(headings: &[&str], names: &[String]) -> Result<Vec<Option<usize>>, String> {
    let expected = if names.iter().any(|name| name == "expected") { "expected_2" } else { "expected" };
    names.iter().map(String::as_str).chain([expected]).map(|name| column_of(name, headings)).collect()
}

/// The rows below the header, and the header's width.
fn below_header(all: &Rows, names: &[String]) -> Result<(Rows, usize), Problem> {
    let mut closest: Vec<&String> = names.iter().collect();
    for (at, (_, header)) in all.iter().enumerate().take(TITLE_ROWS) {
        let headings: Vec<&str> = header.iter().map(|cell| cell.as_typed().unwrap_or_default()).collect();
        let found = columns(&headings, names)?;
        let missing: Vec<&String> =
            names.iter().zip(&found).filter(|(_, column)| column.is_none()).map(|(name, _)| name).collect();
        if !missing.is_empty() {
            closest = if missing.len() < closest.len() { missing } else { closest };
            continue;
        }
        let body =
            all[at + 1..].iter().filter(|(_, cells)| cells != header && !cells.iter().all(Cell::is_blank));
        let pick = |cells: &[Cell], column: &Option<usize>| {
            column.and_then(|at| cells.get(at)).cloned().unwrap_or(Cell::Empty)
        };
        let rows = body.map(|(number, cells)| match cells.get(header.len()..).is_some_and(|rest| !rest.iter().all(Cell::is_blank)) {
            true => Err(format!("row {number} has more cells than the header; is a decimal comma or a separator in text not quoted?")),
            false => Ok((*number, found.iter().map(|column| pick(cells, column)).collect())),
        });
        return Ok((rows.collect::<Result<_, String>>()?, header.len()));
    }
    let missing: Vec<String> = closest.iter().map(|name| format!("`{name}`")).collect();
    Err(Problem { message: format!("it has no column headed {}", missing.join(" or ")), lacks_header: true })
}

/// The separator is the one that gives the widest header with all of the parameters in it.
fn separated(text: &str, names: &[String]) -> Result<Grid, String> {
    let attempt = |separator: u8| {
        let is_padded = text.lines().take(TITLE_ROWS).any(|line| {
            let headings: Vec<&str> = line.split(char::from(separator)).collect();
            headings.iter().any(|heading| heading.trim() != *heading)
                && columns(&headings, names)
                    .is_ok_and(|found| found[..names.len()].iter().all(Option::is_some))
        });
        let trim = if is_padded { csv::Trim::All } else { csv::Trim::None };
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).trim(trim);
        let (mut line, mut counted) = (1, 0);
        let rows = builder.from_reader(text.as_bytes()).into_records().map(|record| {
            let record = record.map_err(|error| error.to_string())?;
            // The reader's own position lies before any empty lines, and inside a CRLF.
            let after = record.position().map_or(0, |position| position.byte() as usize);
            let start = text.len() - text[after..].trim_start_matches(['\r', '\n']).len();
            (line, counted) =
                (line + text[counted..start].replace("\r\n", "\n").matches(['\r', '\n']).count(), start);
            Ok((line, record.iter().map(Cell::of).collect()))
        });
        below_header(&rows.collect::<Result<Rows, String>>()?, names)
    };
    let (mut best, mut problem) = (None::<(Grid, usize)>, None::<Problem>);
    for separator in SEPARATORS {
        match attempt(separator) {
            Ok((rows, width)) if best.as_ref().is_none_or(|best| width > best.1) => {
                best = Some((Grid { rows, separator: Some(separator) }, width))
            }
            Ok(_) => {}
            // The separator that came closest has the fewest columns missing.
            Err(cause) => {
                problem = problem
                    .into_iter()
                    .chain([cause])
                    .min_by_key(|problem| (problem.lacks_header, problem.message.len()))
            }
        }
    }
    best.map(|(grid, _)| grid).ok_or(problem.map(|problem| problem.message).unwrap_or_default())
}

/// A list of objects or of argument lists; alone, under one key, or one to a line.
fn json(text: &str, names: &[String]) -> Result<Rows, String> {
    let values: Vec<Value> = serde_json::Deserializer::from_str(text)
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|error| format!("invalid JSON: {error}"))?;
    let heads_first = |key: &str| column_of(&names[0], &[key]).is_ok_and(|at| at.is_some());
    let is_row = |value: &Value| {
        value.items().is_ok_and(|keys| keys.iter().filter_map(Value::as_text).any(heads_first))
    };
    let items: &[Value] = match &values[..] {
        [Value::List(items)] => items,
        [only @ Value::Record(fields)] if !is_row(only) => {
            match fields.values().filter_map(Value::as_list).collect::<Vec<_>>()[..] {
                [items] => items,
                _ => &values,
            }
        }
        _ => &values,
    };
    // A missing parameter is `None`, which only an optional one allows.
    let cell = |(at, value): (usize, Option<&Value>)| match value {
        None if at >= names.len() => Cell::Empty,
        _ => Cell::Value(value.cloned().unwrap_or_default()),
    };
    let row = |(number, item): (usize, &Value)| {
        let cells: Vec<Option<&Value>> = match (item, item.as_list()) {
            (Value::Record(fields), _) => {
                let headings: Vec<&str> =
                    fields.keys().map(|key| key.0.as_text().unwrap_or_default()).collect();
                columns(&headings, names)?.into_iter().map(|column| column.map(|at| &fields[at])).collect()
            }
            _ if names.len() == 1 => vec![Some(item)],
            (_, Some(args)) if args.len() == names.len() => args.iter().map(Some).collect(),
            _ => {
                return Err(format!(
                    "row {number} is neither an object nor a list of {} arguments",
                    names.len()
                ));
            }
        };
        Ok((number, cells.into_iter().enumerate().map(cell).collect()))
    };
    (1..).zip(items).map(row).collect()
}

#[cfg(feature = "cli")]
fn workbook(bytes: Vec<u8>, sheet: Option<&str>, names: &[String]) -> Result<Rows, String> {
    use calamine::{Data, Reader};
    let mut book = calamine::open_workbook_auto_from_rs(std::io::Cursor::new(bytes))
        .map_err(|error| error.to_string())?;
    let cell = |data: &Data| match data {
        Data::Empty => Cell::Empty,
        Data::Int(n) => Cell::Value(Value::Int(*n)),
        Data::Float(x) => Cell::Value(Value::Float(*x)),
        Data::Bool(flag) => Cell::Value(Value::Bool(*flag)),
        Data::DateTime(span) if span.is_duration() => {
            Cell::Typed(format!("{:.3} seconds", span.as_f64() * 86_400.0))
        }
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => Cell::Typed(format!("{year:04}-{month:02}-{day:02}")),
            (year, month, day, hour, minute, second, milli) => {
                let decimals = if milli == 0 { String::new() } else { format!(".{milli:03}") };
                Cell::Typed(format!(
                    "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{decimals}"
                ))
            }
        },
        other => Cell::of(&other.to_string()),
    };
    let (mut found, mut problem) = (Vec::new(), format!("it has no sheet `{}`", sheet.unwrap_or_default()));
    for (name, range) in book
        .worksheets()
        .into_iter()
        .rev()
        .filter(|(name, _)| sheet.is_none_or(|sheet| sheet.eq_ignore_ascii_case(name)))
    {
        let first = range.start().map_or(1, |(row, _)| row as usize + 1);
        match below_header(
            &(first..).zip(range.rows().map(|row| row.iter().map(cell).collect())).collect(),
            names,
        ) {
            Ok((rows, _)) => found.push((name, rows)),
            Err(cause) => problem = cause.message,
        }
    }
    if found.len() > 1 {
        let sheets: Vec<&str> = found.iter().rev().map(|(name, _)| name.as_str()).collect();
        return Err(format!(
            "the sheets {} all have these columns; choose one with `seeds = {{ file = ..., sheet = ... }}`",
            sheets.join(", ")
        ));
    }
    found.pop().map(|(_, rows)| rows).ok_or(problem)
}

#[cfg(not(feature = "cli"))]
fn workbook(_: Vec<u8>, _: Option<&str>, _: &[String]) -> Result<Rows, String> {
    Err("reading a workbook needs mumt's `cli` feature; save it as CSV".into())
}

/// The files that `pattern` names, each with its path from `folder`.
pub fn files_matching(folder: &Path, pattern: &str) -> Result<Vec<(PathBuf, String)>, String> {
    let start = glob::Pattern::escape(&folder.to_string_lossy());
    let paths = glob::glob(&Path::new(&start).join(pattern).to_string_lossy());
    let paths = paths.map_err(|error| format!("`{pattern}` is not a valid pattern: {error}"))?;
    let paths: Vec<PathBuf> = paths.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    let name = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    Ok(paths.iter().filter(|path| path.is_file()).map(|path| (path.clone(), name(path))).collect())
}

pub fn bytes_of(path: &Path) -> Result<Vec<u8>, String> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return Err(format!("it is larger than the limit of {} MB", LARGEST_FILE >> 20));
    }
    std::fs::read(path).map_err(|error| error.to_string())
}

pub fn text_of(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        (_, _, false) => Err("it has a NUL character, so it is not UTF-8 text; save it as UTF-8".into()),
        _ => Err("it is not UTF-8; save it as UTF-8".into()),
    }
}
