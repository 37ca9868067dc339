//! `seeds = "cases.csv"`: the user's own inputs.

mod cells;

use std::path::Path;

use super::grid::numerals::Marks;
use super::grid::{Cell, Grid, MOST_ROWS, bytes_of, files_matching, text_of};
use super::reader::{Reader, Table};
use super::{Function, RelationText, Seed, Text};
use crate::domain::Domain;
use crate::lang::Value;
use crate::lang::compare::Tolerance;
use crate::lang::rewrite::unused_name;
use cells::Conventions;

const MOST_REPORTED: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct SeedSource {
    file: Text,
    sheet: Option<String>,
    conventions: Conventions,
    tolerance: Tolerance,
}

impl SeedSource {
    pub(super) fn read(reader: &mut Reader<'_>, function: &Table<'_>) -> Option<Self> {
        let item = function.get("seeds")?;
        if !item.is_table_like() {
            return Some(Self { file: reader.text(function, "seeds")?, ..Self::default() });
        }
        let table =
            reader.table(item, "`seeds`", &["file", "sheet", "decimal", "dates", "rel_tol", "abs_tol"]);
        if table.get("file").is_none() {
            reader.report(function.key_place("seeds"), "`seeds` has no `file`");
        }
        let either = |options: [&'static str; 2]| {
            move |item: &toml_edit::Item| {
                options.iter().position(|option| Some(*option) == item.as_str()).map(|at| at == 0)
            }
        };
        let has_decimal_comma = reader.typed(&table, "decimal", "\",\" or \".\"", either([",", "."]));
        let has_day_first = reader.typed(&table, "dates", "\"dmy\" or \"mdy\"", either(["dmy", "mdy"]));
        Some(Self {
            sheet: reader.string(&table, "sheet"),
            conventions: Conventions {
                marks: Marks { has_decimal_comma, ..Marks::default() },
                has_day_first,
            },
            tolerance: Tolerance { allow_nan: true, ..reader.tolerance(&table) },
            file: reader.text(&table, "file")?,
        })
    }
}

/// Reads the function's seeds. Returns the relation that checks their `expected` column, if they have one.
pub(super) fn load(
    reader: &mut Reader<'_>,
    seeds: &SeedSource,
    function: &mut Function,
) -> Option<RelationText> {
    let mut own = super::function::Seeds::default();
    let (name, place) = (seeds.file.content.clone(), seeds.file.place());
    let rows = match function.params() {
        [] => Err(vec!["a function with `seeds` needs `params`".into()]),
        _ if name.contains(['*', '?']) => from_files(&reader.folder, &name, function).inspect(|rows| {
            own.files = rows.iter().map(|seed| reader.folder.join(&seed.origin)).collect();
        }),
        _ => from_table(&reader.folder.join(&name), seeds, function),
    };
    let rows = rows.and_then(|rows| match rows.is_empty() {
        true => Err(vec![format!("`{name}` has no inputs")]),
        false => Ok(rows),
    });
    let rows = rows.unwrap_or_else(|mut problems| {
        if problems.len() > MOST_REPORTED {
            let hidden = problems.drain(MOST_REPORTED..).count();
            problems.push(format!("{name}: and {hidden} more rows"));
        }
        problems.into_iter().for_each(|problem| reader.report(place.clone(), problem));
        Vec::new()
    });
    let names = function.param_names().unwrap_or_default();
    let expected = unused_name("expected", |name| function.has_param(name));
    let relation = rows.iter().any(|seed| !seed.expected.is_empty()).then(|| RelationText {
        name: format!("{}_expected", function.name),
        place,
        holds: format!("{}({}) ~= {expected}", function.name, names.join(", ")).into(),
        vars: vec![format!("{expected}: bool()").into()],
        tolerance: seeds.tolerance,
        is_expectation: true,
        ..RelationText::default()
    });
    own.rows = rows.into();
    function.seeds = own;
    relation
}

/// Each file is one value of the first text parameter. Any other parameters take their simplest values.
fn from_files(folder: &Path, pattern: &str, function: &Function) -> Result<Vec<Seed>, Vec<String>> {
    let is_text = |domain: &Domain| matches!(domain, Domain::Text(..) | Domain::Regex(_) | Domain::Bytes(_));
    let Some(chosen) = function.params().iter().position(|param| param.domain.fixed().is_some_and(is_text))
    else {
        return Err(vec![format!("`{pattern}` names files, but `{}` has no text parameter", function.name)]);
    };
    let files = files_matching(folder, pattern).map_err(|cause| vec![cause])?;
    all_or_problems(files.into_iter().map(|(path, origin)| {
        let value = |at: usize, domain: &Domain| match domain {
            _ if at != chosen => Ok(domain.simplest()),
            Domain::Bytes(_) => bytes_of(&path).map(|bytes| Value::Bytes(bytes.into())),
            _ => bytes_of(&path).and_then(|bytes| text_of(&bytes)).map(Value::from),
        };
        Ok(Seed { args: arguments(function, &origin, value)?, expected: Vec::new(), origin })
    }))
}

fn from_table(path: &Path, seeds: &SeedSource, function: &Function) -> Result<Vec<Seed>, Vec<String>> {
    let (name, names) = (&seeds.file.content, function.param_names().unwrap_or_default());
    let grid = Grid::read(path, seeds.sheet.as_deref(), &names)
        .map_err(|cause| vec![format!("cannot read `{name}`: {cause}")])?;
    if grid.rows.len() > MOST_ROWS {
        return Err(vec![format!("`{name}` has more than the limit of {MOST_ROWS} rows")]);
    }
    let conventions = seeds.conventions.completed(&grid, function);
    all_or_problems(grid.rows.iter().map(|(number, cells)| {
        let origin = format!("{name}, row {number}");
        let args = arguments(function, &origin, |at, domain| conventions.value(&cells[at], domain))?;
        let expected = conventions.readings(cells.get(names.len()).unwrap_or(&Cell::Empty));
        Ok(Seed {
            args,
            expected: expected.map_err(|cause| format!("{origin}, column `expected`: {cause}"))?,
            origin,
        })
    }))
}

/// One row's arguments, each read by `value` for its domain, if they make a valid call.
fn arguments(
    function: &Function,
    origin: &str,
    value: impl Fn(usize, &Domain) -> Result<Value, String>,
) -> Result<Vec<Value>, String> {
    let mut args = Vec::new();
    for (at, param) in function.params().iter().enumerate() {
        let refuse = |cause: String| format!("{origin}, column `{}`: {cause}", param.name);
        let domain = param.domain.build(&args).map_err(|fault| refuse(fault.message().into()))?;
        let mut value = value(at, &domain).map_err(refuse)?;
        if !domain.admit(&mut value) {
            return Err(refuse(format!("{} is not in `{domain}`", value.abridged(60))));
        }
        args.push(value);
    }
    match function.validate(&mut args).err().and_then(|number| function.constraint(number)) {
        Some(broken) => Err(format!("{origin}: it breaks `{}`", broken.one_line())),
        None => Ok(args),
    }
}

fn all_or_problems(rows: impl Iterator<Item = Result<Seed, String>>) -> Result<Vec<Seed>, Vec<String>> {
    let mut problems = Vec::new();
    let rows = rows.filter_map(|row| row.map_err(|problem| problems.push(problem)).ok()).collect();
    if problems.is_empty() { Ok(rows) } else { Err(problems) }
}
