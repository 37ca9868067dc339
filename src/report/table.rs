//! A frame, a series or a list of records, as rows and columns of text.

use super::style::{counted, padded, width_of};
use crate::lang::Value;

const MOST_ROWS: usize = 50;
const MOST_COLUMNS: usize = 20;
const CELL_WIDTH: usize = 40;
/// A terminal shows fewer.
const MOST_LINES: usize = 10;

pub struct Grid {
    /// `DataFrame of 3 rows`.
    pub title: String,
    pub headings: Vec<String>,
    /// Each starts with its label. There may be more than these.
    pub rows: Vec<Vec<String>>,
    pub length: usize,
}

impl Grid {
    fn new(
        kind: &str,
        labels: &[Value],
        names: &[Option<Value>],
        cell: impl Fn(usize, usize) -> Option<Value>,
    ) -> Self {
        let (shown, text) = (&names[..names.len().min(MOST_COLUMNS)], |own: &Value| own.abridged(CELL_WIDTH));
        let row = |(at, label): (usize, &Value)| {
            let cells =
                (0..shown.len()).map(|column| cell(at, column).as_ref().map(text).unwrap_or_default());
            [text(label)].into_iter().chain(cells).collect()
        };
        let headings = shown.iter().map(|name| name.as_ref().map(Value::to_python_str).unwrap_or_default());
        let more = (shown.len() < names.len())
            .then(|| format!(", with {} of its {} columns", shown.len(), names.len()));
        Self {
            title: format!("{kind} of {}{}", counted(labels.len() as u64, "row"), more.unwrap_or_default()),
            headings: [String::new()].into_iter().chain(headings).collect(),
            rows: labels.iter().enumerate().take(MOST_ROWS).map(row).collect(),
            length: labels.len(),
        }
    }

    pub fn of_table(value: &Value) -> Option<Self> {
        let (object, table) = value.as_object().and_then(|own| Some((own, own.as_table()?)))?;
        let names = Vec::from_iter(table.columns.iter().map(|(name, _)| name.clone()));
        Some(Self::new(&object.class, &table.labels, &names, |row, column| {
            table.columns[column].1.get(row).cloned()
        }))
    }

    /// A frame is drawn as such a list.
    pub fn of_records(value: &Value) -> Option<Self> {
        let fields = |item: &Value| if let Value::Record(own) = item { Some(own.clone()) } else { None };
        let records = value
            .as_list()
            .filter(|items| items.len() > 1)?
            .iter()
            .map(fields)
            .collect::<Option<Vec<_>>>()?;
        let keys = Vec::from_iter(records[0].keys());
        let are_alike = !keys.is_empty() && records.iter().all(|own| own.keys().eq(keys.iter().copied()));
        let (labels, names) = (
            Vec::from_iter((0..records.len()).map(Value::from)),
            Vec::from_iter(keys.iter().map(|key| Some(key.0.clone()))),
        );
        are_alike.then(|| {
            Self::new("list", &labels, &names, |row, column| records[row].get(keys[column]).cloned())
        })
    }

    /// Its first rows. The title still says how many there are.
    pub fn head(mut self, rows: usize) -> Self {
        self.rows.truncate(rows);
        Self { length: self.rows.len(), ..self }
    }

    pub fn lines(&self) -> Vec<String> {
        let headings = Some(&self.headings).filter(|all| all.iter().any(|own| !own.is_empty()));
        let shown = Vec::from_iter(headings.into_iter().chain(self.rows.iter().take(MOST_LINES)));
        let width = |column: usize| shown.iter().map(|row| width_of(&row[column])).max().unwrap_or(0) + 2;
        let line = |row: &&Vec<String>| {
            String::from_iter(row.iter().enumerate().map(|(at, cell)| padded(cell, width(at))))
                .trim_end()
                .to_string()
        };
        let more = self
            .length
            .checked_sub(MOST_LINES + 1)
            .map(|more| format!("… and {}", counted(more as u64 + 1, "more row")));
        shown.iter().map(line).chain(more).collect()
    }
}
