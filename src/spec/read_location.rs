//! Reads where a function's code is, and the keys that only its kind of target has.

use std::sync::Arc;

use super::Text;
use super::command;
use super::location::{Location, NO_DEFAULT_FEATURES};
use super::param::Inputs;
use super::reader::{Entry, Reader, Table};
use super::runtime::{KEYS, Key, Runtime};
#[cfg(feature = "cli")]
pub use super::service::Services;
use crate::lang::suggest::did_you_mean;

#[cfg(not(feature = "cli"))]
pub struct Services;

#[cfg(not(feature = "cli"))]
impl Services {
    pub fn read(_: &mut Reader<'_>, _: &Table<'_>) -> Self {
        Self
    }
}

pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    let further = KEYS.iter().flat_map(|key| key.further).copied();
    KEYS.iter().map(|key| key.name).chain(further.collect::<indexmap::IndexSet<_>>())
}

/// Those of a function's table that say where its code is. It should have one.
pub(super) fn keys_in(table: &Table<'_>) -> impl Iterator<Item = &'static Key> {
    KEYS.iter().filter(|key| table.get(key.name).is_some())
}

pub(super) fn read(
    reader: &mut Reader<'_>,
    entry: &Entry<'_>,
    table: &Table<'_>,
    #[cfg_attr(not(feature = "cli"), expect(unused_variables))] services: &Services,
    inputs: Inputs<'_>,
) -> Location {
    let own = Location { symbol: entry.name.into(), text: reader.key_text(entry), ..Location::default() };
    if reader.bound.iter().any(|name| name == entry.name) {
        return Location { runtime: Runtime::Closure, ..own };
    }
    let given: Vec<_> = keys_in(table).collect();
    let is_misspelt = |(key, _): (&str, _)| did_you_mean(key, KEYS.iter().map(|key| key.name)).is_some();
    let &Key { runtime, name: key, further, .. } = match given[..] {
        [only] => only,
        [first, second, ..] => {
            reader.report(
                table.key_place(second.name),
                format!("a function has `{}` or `{}`, not both", first.name, second.name),
            );
            return own;
        }
        [] => {
            if entry.item.as_table_like().is_some_and(|table| !table.iter().any(is_misspelt)) {
                let help = format!("add a line such as `python = \"file.py:{}\"`", entry.name);
                reader.advise(
                    entry.place.clone(),
                    format!("`{}` does not say where its code is", entry.name),
                    help,
                );
            }
            return own;
        }
    };
    for Key { name: owner, further: keys, .. } in
        KEYS.iter().filter(|key| !matches!(key.name, "wsdl" | "http"))
    {
        for stray in keys.iter().filter(|name| !further.contains(name) && table.get(name).is_some()) {
            reader.report(table.key_place(stray), format!("`{stray}` goes with `{owner}`, not with `{key}`"));
        }
    }
    let own = Location { runtime, ..own };
    match runtime {
        Runtime::Command => Location {
            container: entry.name.into(),
            command: command::read(reader, table, inputs).map(Arc::new),
            ..own
        },
        #[cfg(feature = "cli")]
        Runtime::Service => services.location(reader, table, key, own, inputs),
        #[cfg(not(feature = "cli"))]
        Runtime::Service => {
            reader.report(table.key_place(key), "a service needs mumt's `cli` feature");
            own
        }
        Runtime::Worker => {
            let options = reader.strings(table, key).unwrap_or_default();
            if options.is_empty() {
                reader.report(table.key_place(key), "`worker` needs a program");
            }
            let symbol = reader.string(table, "symbol").unwrap_or(own.symbol);
            Location { container: options.join(" "), symbol, options, ..own }
        }
        _ => {
            let Some(text) = reader.text(table, key) else { return own };
            let (container, symbol) = split(reader, runtime, &text).unwrap_or_default();
            let is_file = |name: &str| {
                name.contains('/') || [".c", ".o", ".a", ".so"].iter().any(|end| name.ends_with(end))
            };
            let [classpath, cflags, link, features] = ["classpath", "cflags", "link", "features"]
                .map(|key| reader.strings(table, key).unwrap_or_default());
            let linked = link
                .into_iter()
                .map(|name| if is_file(&name) || name.starts_with('-') { name } else { format!("-l{name}") });
            let has_defaults =
                table.get("default_features").is_none() || reader.flag(table, "default_features");
            let features = features.into_iter().chain((!has_defaults).then(|| NO_DEFAULT_FEATURES.into()));
            let options = classpath.into_iter().chain(cflags).chain(linked).chain(features).collect();
            let project = reader.string(table, "project").map(Into::into);
            let (signature, bigint) = (reader.string(table, "signature"), reader.flag(table, "bigint"));
            Location { container, symbol, text, options, project, bigint, signature, ..own }
        }
    }
}

/// `container:symbol`.
pub(super) fn split(reader: &mut Reader<'_>, runtime: Runtime, text: &Text) -> Option<(String, String)> {
    let parts = runtime.split(&text.content);
    if parts.is_none() {
        let help = runtime.row().map(|key| format!("write {}", key.form));
        let message = format!("expected where the code is, `{}`, and its name", runtime.separator());
        reader.advise(text.place(), message, help);
    }
    parts
}
