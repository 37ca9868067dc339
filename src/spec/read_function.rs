//! Reads `[functions.NAME]`.

use std::sync::Arc;
use std::time::Duration;

use super::domains::Domains;
use super::function::{Function, Reset, Seeds};
use super::location::Location;
use super::param::{Inputs, read_params};
use super::read_location::{self, Services};
use super::reader::{Entry, Reader, Table, data};
use super::runtime::{Clock, Runtime};
use super::seeds::SeedSource;
use crate::lang::ast::Stance;
use crate::lang::resolve::{Scope, resolve};
use crate::lang::{Value, is_identifier};

pub(super) const KEYS: &[&str] = &[
    "params",
    "requires",
    "validate",
    "reference",
    "like",
    "seeds",
    "fixed",
    "rejects",
    "stateful",
    "reset",
    "batch",
    "timeout",
    "load_timeout",
    "memory",
    "workers",
    "confine",
];

/// Calls in one batch, for `batch = true`.
const USUAL_BATCH: usize = 256;

/// What a service answers to an input that is not valid, unless `rejects` says otherwise.
const USUAL_REFUSALS: [&str; 2] = ["4xx", "Client"];

/// Requests in flight at once, unless `workers` says otherwise.
const USUAL_CONNECTIONS: usize = 4;

/// The functions, and for each where its seeds are still to be read from.
pub(super) fn read_all(
    reader: &mut Reader<'_>,
    root: &Table<'_>,
) -> (Vec<Function>, Vec<Option<SeedSource>>) {
    let services = Services::read(reader, root);
    let entries = reader.entries(root, "functions");
    let domains = Arc::new(Domains::read(reader, root, entries.iter().map(|entry| entry.name)));
    let (mut functions, seeds): (Vec<Function>, _) =
        entries.iter().map(|entry| read(reader, entry, &services, &domains)).unzip();
    // A bare `reset = "clear"` is the spec's function of that name, if there is one.
    let locations: Vec<_> =
        functions.iter().map(|function| (function.name.clone(), function.location.clone())).collect();
    for function in &mut functions {
        if let Some(Reset::Call(reset)) = &mut function.reset
            && let Some((_, location)) = locations.iter().find(|(name, _)| *name == reset.text.content)
        {
            *reset = location.clone();
        }
    }
    (functions, seeds)
}

fn read(
    reader: &mut Reader<'_>,
    entry: &Entry<'_>,
    services: &Services,
    domains: &Arc<Domains>,
) -> (Function, Option<SeedSource>) {
    if !is_identifier(entry.name) {
        let help = "use letters, digits and `_`, so that a relation can call it".to_string();
        reader.advise(entry.place.clone(), format!("`{}` cannot be a function's name", entry.name), help);
    }
    let keys: Vec<&str> = read_location::keys().chain(KEYS.iter().copied()).collect();
    let table = reader.table(entry.item, &format!("`[functions.{}]`", entry.name), &keys);
    let clock = read_location::keys_in(&table).next().map_or(Clock::Microseconds, |key| key.runtime.clock());
    let params = reader.texts(&table, "params").map(|texts| read_params(reader, texts, domains, clock));
    let fixed = reader.typed(&table, "fixed", "a table", |item| item.is_table_like().then(|| data(item)));
    let fixed = fixed.unwrap_or_else(|| Value::record([]));
    let inputs = Inputs { params: params.as_deref(), fixed: &fixed };
    let mut location = read_location::read(reader, entry, &table, services, inputs);
    location.confine = reader.typed(&table, "confine", "true or false", toml_edit::Item::as_bool);
    if location.confine == Some(true) && matches!(location.runtime, Runtime::Service | Runtime::Closure) {
        reader.report(
            table.key_place("confine"),
            "only code that mumt starts for each function can be confined",
        );
    }
    let requires = reader.texts(&table, "requires").unwrap_or_default();
    #[cfg(feature = "cli")]
    let (params, requires) =
        match params.is_none().then(|| super::service::described_params(reader, &mut location)).flatten() {
            Some((texts, described)) => {
                (Some(read_params(reader, texts, domains, clock)), [described, requires].concat())
            }
            None => (params, requires),
        };
    let is_service = location.runtime == Runtime::Service;
    let names: Vec<String> = params.iter().flatten().map(|param| param.name.clone()).collect();
    let scope =
        Scope { variables: &names, advice: Some("`requires` may use only `params`"), ..Scope::default() };
    let requires = requires.into_iter().filter_map(|text| {
        let mut expr = reader.keep(text.parse())?;
        reader.report_in(&text, resolve(&mut expr, scope, Stance::Claim));
        Some((text, expr))
    });
    let requires = requires.collect();
    let batch = |item: &toml_edit::Item| match (item.as_bool(), item.as_integer()) {
        (Some(flag), _) => Some(flag.then_some(USUAL_BATCH)),
        (_, size) => usize::try_from(size?).ok().filter(|&size| size > 0).map(Some),
    };
    let usual_workers = if is_service { USUAL_CONNECTIONS } else { usize::MAX };
    let function = Function {
        name: entry.name.into(),
        requires,
        validates: reader
            .typed(&table, "validate", "true or false", toml_edit::Item::as_bool)
            .unwrap_or(true),
        is_reference: reader.flag(&table, "reference"),
        is_guarded: false,
        batch: reader.typed(&table, "batch", "true, or the size of a batch", batch).flatten(),
        seeds: Seeds::default(),
        domains: domains.clone(),
        like: reader.texts(&table, "like").unwrap_or_default(),
        params,
        fixed,
        rejects: rejects(reader, &table).unwrap_or_else(|| {
            USUAL_REFUSALS.iter().filter(|_| is_service).map(|name| name.to_string()).collect()
        }),
        reset: read_reset(reader, &table, &location),
        timeout: reader.seconds(&table, "timeout").unwrap_or(Duration::from_secs(20)),
        load_timeout: reader.seconds(&table, "load_timeout").unwrap_or(Duration::from_secs(60)),
        memory: reader.count(&table, "memory").unwrap_or(2048),
        workers: reader.count(&table, "workers").unwrap_or(usual_workers),
        location,
    };
    let can_omit = is_service || (function.location.runtime.can_omit_arguments() && function.batch.is_none());
    for param in function.params().iter().filter(|param| param.is_optional && !can_omit) {
        let help =
            "only a service, and Python or JavaScript with no `batch`, can be called without a parameter"
                .to_string();
        reader.advise(param.text.place(), format!("`{}` cannot be left out", param.name), help);
    }
    (function, SeedSource::read(reader, &table))
}

/// A status or an exit code may be written as a number.
fn rejects(reader: &mut Reader<'_>, table: &Table<'_>) -> Option<Vec<String>> {
    reader.typed(table, "rejects", "a list of strings", |item| {
        let given = data(item);
        let word =
            |item: &Value| matches!(item, Value::Text(_) | Value::Int(_)).then(|| item.to_python_str());
        given.as_list().unwrap_or(std::slice::from_ref(&given)).iter().map(word).collect()
    })
}

fn read_reset(reader: &mut Reader<'_>, table: &Table<'_>, own: &Location) -> Option<Reset> {
    let (stateful, text) = (reader.flag(table, "stateful"), reader.text(table, "reset"));
    match text {
        None => stateful.then_some(Reset::Restart),
        Some(_) if !stateful => {
            let help = "add `stateful = true`".to_string();
            reader.advise(table.key_place("reset"), "only a stateful function has a `reset`", help);
            None
        }
        #[cfg(feature = "cli")]
        Some(text) if own.runtime == Runtime::Service => super::service::sibling(own, text).map(Reset::Call),
        Some(text) if text.content.contains(':') => {
            let (container, symbol) = read_location::split(reader, own.runtime, &text)?;
            Some(Reset::Call(Location { container, symbol, text, ..own.clone() }))
        }
        Some(text) => Some(Reset::Call(Location { symbol: text.content.clone(), text, ..own.clone() })),
    }
}
