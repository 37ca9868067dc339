//! Typed access to a TOML document that records each mistake and carries on.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml_edit::{Document, Item, TableLike};

use super::Text;
use super::diagnostic::{Diagnostic, Place};
use crate::lang::compare::Tolerance;
use crate::lang::suggest::closest_or_all;
use crate::lang::{Mistake, Value};

#[derive(Default)]
pub struct Reader<'a> {
    source: &'a str,
    pub diagnostics: Vec<Diagnostic>,
    /// Where the paths in the document start.
    pub folder: PathBuf,
    /// The functions that the library has closures for.
    pub bound: Vec<String>,
}

/// A table whose keys have been checked. A value of another type reads as an empty one.
#[derive(Default)]
pub struct Table<'d>(Option<&'d dyn TableLike>);

/// One entry of a table whose keys the user chooses.
pub struct Entry<'d> {
    pub name: &'d str,
    pub place: Place,
    pub item: &'d Item,
}

impl<'d> Table<'d> {
    pub fn get(&self, key: &str) -> Option<&'d Item> {
        self.0?.get(key)
    }

    pub fn key_place(&self, key: &str) -> Place {
        self.0?.key(key)?.span()
    }

    fn entries(&self) -> Vec<Entry<'d>> {
        let entries = self.0.into_iter().flat_map(|table| table.iter());
        entries.map(|(name, item)| Entry { name, place: self.key_place(name), item }).collect()
    }
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, ..Self::default() }
    }

    pub fn document(&mut self) -> Option<Document<&'a str>> {
        let parsed = Document::parse(self.source);
        parsed.map_err(|error| self.report(error.span(), format!("invalid TOML: {}", error.message()))).ok()
    }

    pub fn report(&mut self, place: Place, message: impl Into<String>) {
        self.advise(place, message, None);
    }

    pub fn advise(&mut self, place: Place, message: impl Into<String>, help: impl Into<Option<String>>) {
        self.diagnostics.push(Diagnostic::new(place, message).help(help));
    }

    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.diagnostics.push(diagnostic)).ok()
    }

    pub fn report_in(&mut self, text: &Text, mistakes: Vec<Mistake>) {
        self.diagnostics.extend(mistakes.into_iter().map(|mistake| text.diagnostic(mistake)));
    }

    /// The value of `key` if it is present and `read` accepts it; `what` names what is expected.
    pub fn typed<'d, T>(
        &mut self,
        table: &Table<'d>,
        key: &str,
        what: &str,
        read: impl FnOnce(&'d Item) -> Option<T>,
    ) -> Option<T> {
        let item = table.get(key)?;
        let value = read(item);
        if value.is_none() {
            self.report(item.span().or_else(|| table.key_place(key)), format!("`{key}` must be {what}"));
        }
        value
    }

    pub fn table<'d>(&mut self, item: &'d Item, what: &str, keys: &[&str]) -> Table<'d> {
        let table = Table(item.as_table_like());
        if table.0.is_none() {
            self.report(item.span(), format!("{what} must be a table"));
        }
        for Entry { name, place, .. } in
            table.entries().into_iter().filter(|entry| !keys.contains(&entry.name))
        {
            self.advise(
                place,
                format!("unknown key `{name}` in {what}"),
                closest_or_all(name, "keys", keys.iter().copied()),
            );
        }
        table
    }

    pub fn entries<'d>(&mut self, table: &Table<'d>, key: &str) -> Vec<Entry<'d>> {
        Table(self.typed(table, key, &format!("a table, as in `[{key}.NAME]`"), Item::as_table_like))
            .entries()
    }

    fn text_of(&self, value: &toml_edit::Value) -> Option<Text> {
        Some(Text::in_file(value.as_str()?, self.source, value.span()))
    }

    /// An entry's value, if that is a string.
    pub fn entry_text(&self, entry: &Entry<'_>) -> Option<Text> {
        self.text_of(entry.item.as_value()?)
    }

    /// An entry's name, where it stands.
    pub fn key_text(&self, entry: &Entry<'_>) -> Text {
        Text::in_file(entry.name, self.source, entry.place.clone())
    }

    /// The content of the file that `path` names.
    pub fn file(&mut self, path: &Text) -> Option<String> {
        let content = super::read_text(&self.folder.join(&path.content));
        self.keep(
            content.map_err(|mut error| Diagnostic { place: path.place(), ..error.diagnostics.remove(0) }),
        )
    }

    pub fn text(&mut self, table: &Table<'_>, key: &str) -> Option<Text> {
        let value =
            self.typed(table, key, "a string", |item| item.as_value().filter(|value| value.is_str()))?;
        self.text_of(value)
    }

    pub fn string(&mut self, table: &Table<'_>, key: &str) -> Option<String> {
        self.text(table, key).map(|text| text.content)
    }

    pub fn strings(&mut self, table: &Table<'_>, key: &str) -> Option<Vec<String>> {
        Some(self.texts(table, key)?.into_iter().map(|text| text.content).collect())
    }

    /// A list of strings. One string stands for a list of one.
    pub fn texts(&mut self, table: &Table<'_>, key: &str) -> Option<Vec<Text>> {
        let values = self.typed(table, key, "a list of strings", |item| {
            let value = item.as_value()?;
            let values: Vec<_> = value.as_array().map_or_else(|| vec![value], |array| array.iter().collect());
            values.iter().all(|value| value.is_str()).then_some(values)
        })?;
        values.into_iter().map(|value| self.text_of(value)).collect()
    }

    pub fn flag(&mut self, table: &Table<'_>, key: &str) -> bool {
        self.typed(table, key, "true or false", Item::as_bool).unwrap_or(false)
    }

    /// `rel_tol` and `abs_tol`.
    pub fn tolerance(&mut self, table: &Table<'_>) -> Tolerance {
        let non_negative = |item: &Item| number(item).filter(|x| *x >= 0.0);
        let mut read = |key| self.typed(table, key, "a number of at least 0", non_negative);
        let usual = Tolerance::default();
        Tolerance {
            relative: read("rel_tol").unwrap_or(usual.relative),
            absolute: read("abs_tol").unwrap_or(usual.absolute),
            ..usual
        }
    }

    pub fn count(&mut self, table: &Table<'_>, key: &str) -> Option<usize> {
        let read = |item: &Item| usize::try_from(item.as_integer()?).ok().filter(|&count| count > 0);
        self.typed(table, key, "a whole number of at least 1", read)
    }

    pub fn seconds(&mut self, table: &Table<'_>, key: &str) -> Option<Duration> {
        let read = |item: &Item| number(item).filter(|x| *x > 0.0 && *x <= 1e7).map(Duration::from_secs_f64);
        self.typed(table, key, "a number of seconds, above 0 and at most 1e7", read)
    }
}

/// The variant of an enum that a file spells so.
pub fn variant<'de, T: Deserialize<'de>>(word: &'de str) -> Option<T> {
    T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(word)).ok()
}

fn number(item: &Item) -> Option<f64> {
    item.as_float().or(item.as_integer().map(|n| n as f64)).filter(|x| x.is_finite())
}

/// TOML data as a value of the language.
pub fn data(item: &Item) -> Value {
    fn convert(value: &toml_edit::Value) -> Value {
        match value {
            toml_edit::Value::String(text) => text.value().as_str().into(),
            toml_edit::Value::Integer(n) => Value::Int(*n.value()),
            toml_edit::Value::Float(x) => Value::Float(*x.value()),
            toml_edit::Value::Boolean(flag) => Value::Bool(*flag.value()),
            toml_edit::Value::Datetime(moment) => moment.value().to_string().into(),
            toml_edit::Value::Array(items) => Value::list(items.iter().map(convert)),
            toml_edit::Value::InlineTable(fields) => {
                Value::record(fields.iter().map(|(k, v)| (k.into(), convert(v))))
            }
        }
    }
    item.clone().into_value().map(|value| convert(&value)).unwrap_or_default()
}

/// An entry as one value on one line, with no comments.
pub fn plain_toml(item: &Item) -> Option<toml_edit::Value> {
    use toml_edit::Value as Toml;
    let inner = |value: &Toml| plain_toml(&Item::Value(value.clone()));
    Some(match item.clone().into_value().ok()? {
        Toml::String(text) => text.value().into(),
        Toml::Array(items) => items.iter().filter_map(inner).collect(),
        Toml::InlineTable(table) => table.iter().filter_map(|(key, own)| Some((key, inner(own)?))).collect(),
        scalar => scalar.decorated("", ""),
    })
}
