//! `[functions.NAME]`: the code under test, and which calls to it are valid.

use std::time::Duration;

use super::Text;
use super::location::{self, Location, Runtime};
use super::reader::{Entry, Reader, Table, data};
use super::seeds::Seeds;
use crate::domain::Template;
use crate::lang::ast::Stance;
use crate::lang::resolve::{Scope, resolve};

use crate::lang::{Evaluator, Expr, NoCalls, Value, is_identifier};

pub(super) const KEYS: &[&str] = &[
    "params",
    "requires",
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

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub location: Location,
    /// `None` takes any arguments.
    pub params: Option<Vec<Param>>,
    pub requires: Vec<(Text, Expr)>,
    /// Entries of the catalog.
    pub like: Vec<Text>,
    /// A record of keyword arguments for every call.
    pub fixed: Value,
    pub rejects: Vec<String>,
    /// Present on a stateful function.
    pub reset: Option<Reset>,
    pub timeout: Duration,
    pub load_timeout: Duration,
    /// Megabytes that a worker may grow by.
    pub memory: usize,
    pub workers: usize,
    /// The most calls that it takes at once, each parameter as a column.
    pub batch: Option<usize>,
    pub seeds: Option<Seeds>,
}

/// How a stateful function gets a clean start for each group.
#[derive(Clone, Debug)]
pub enum Reset {
    Call(Location),
    Restart,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub text: Text,
    /// The domain with its names unbound, for relations to inherit. `None` only in a spec with mistakes.
    pub written: Option<Expr>,
    pub domain: Template,
}

impl Function {
    pub fn params(&self) -> &[Param] {
        self.params.as_deref().unwrap_or_default()
    }

    pub fn param_names(&self) -> Option<Vec<String>> {
        self.params.as_ref().map(|params| params.iter().map(|param| param.name.clone()).collect())
    }

    /// Whether some parameter's domain has this constructor in it, such as `array`.
    pub fn uses_domain(&self, constructor: &str) -> bool {
        let mut found = false;
        for written in self.params().iter().filter_map(|param| param.written.as_ref()) {
            written.walk(&mut |expr| {
                found |= matches!(&expr.kind, crate::lang::Kind::Call(call) if call.name == constructor)
            });
        }
        found
    }

    pub fn seed_rows(&self) -> &[super::Seed] {
        self.seeds.as_ref().map_or(&[], |seeds| &seeds.rows)
    }

    /// The files that are each a seed.
    pub fn seed_files(&self) -> &[std::path::PathBuf] {
        self.seeds.as_ref().map_or(&[], |seeds| &seeds.files)
    }

    pub fn is_service(&self) -> bool {
        self.location.runtime == Runtime::Service
    }

    /// A call to a service may leave out the parameters that are optional.
    pub(super) fn omissible(&self) -> Vec<String> {
        let is_optional = |param: &&Param| {
            self.is_service() && param.domain.fixed().is_none_or(|it| it.contains(&Value::None))
        };
        self.params().iter().filter(is_optional).map(|param| param.name.clone()).collect()
    }

    pub fn is_stateful(&self) -> bool {
        self.reset.is_some()
    }

    pub(super) fn expressions(&self) -> impl Iterator<Item = &Text> {
        self.params().iter().map(|param| &param.text).chain(self.requires.iter().map(|(text, _)| text))
    }

    /// The domains, then `requires`: what [`Self::validate`] numbers.
    pub fn constraint(&self, number: usize) -> Option<&Text> {
        self.expressions().nth(number)
    }

    /// Converts `args` to the parameters' types, or gives the number of the first constraint that they
    /// break. A constraint that cannot be evaluated is broken.
    #[inline]
    pub fn validate(&self, args: &mut [Value]) -> Result<(), usize> {
        let params = self.params();
        for (at, param) in params.iter().enumerate() {
            let (earlier, rest) = args.split_at_mut(at);
            let admitted = match &param.domain {
                Template::Fixed(domain) => domain.admit(&mut rest[0]),
                dependent => dependent.build(earlier).is_ok_and(|domain| domain.admit(&mut rest[0])),
            };
            if !admitted {
                return Err(at);
            }
        }
        if self.requires.is_empty() {
            return Ok(());
        }
        let mut host = NoCalls;
        let mut evaluator = Evaluator::new(args, &mut host);
        let broken = self.requires.iter().position(|(_, expr)| !matches!(evaluator.test(expr), Ok(true)));
        broken.map_or(Ok(()), |at| Err(params.len() + at))
    }
}

pub(super) fn read_all(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<Function> {
    let entries = reader.entries(root, "functions");
    let mut functions: Vec<Function> = entries.iter().map(|entry| read(reader, entry)).collect();
    super::roots::assign(&reader.folder, &mut functions);
    // A bare `reset = "clear"` is the spec's function of that name, if there is one.
    let locations: Vec<_> = functions.iter().map(|it| (it.name.clone(), it.location.clone())).collect();
    for function in &mut functions {
        if let Some(Reset::Call(reset)) = &mut function.reset
            && let Some((_, location)) = locations.iter().find(|(name, _)| *name == reset.text.content)
        {
            *reset = location.clone();
        }
    }
    functions
}

fn read(reader: &mut Reader<'_>, entry: &Entry<'_>) -> Function {
    if !is_identifier(entry.name) {
        let help = "use letters, digits and `_`, so that a relation can call it".to_string();
        reader.report(
            entry.place.clone(),
            format!("`{}` cannot be a function's name", entry.name),
            Some(help),
        );
    }
    let keys: Vec<&str> = location::keys().chain(KEYS.iter().copied()).collect();
    let table = reader.table(entry.item, &format!("`[functions.{}]`", entry.name), &keys);
    let params = reader.texts(&table, "params").map(|texts| read_params(reader, texts));
    let fixed = reader.typed(&table, "fixed", "a table", |item| item.is_table_like().then(|| data(item)));
    let fixed = fixed.unwrap_or_else(|| Value::record([]));
    let location = location::read(reader, entry, &table, (params.as_deref(), &fixed));
    let location = Location {
        confine: reader.typed(&table, "confine", "true or false", toml_edit::Item::as_bool),
        ..location
    };
    if location.is_confined() && matches!(location.runtime, Runtime::Service | Runtime::Rust) {
        reader.report(
            table.key_place("confine"),
            "only code that mumt starts for each function can be confined",
            None,
        );
    }
    let requires = reader.texts(&table, "requires").unwrap_or_default();
    #[cfg(feature = "cli")]
    let (location, params, requires) = {
        let mut location = location;
        match params.is_none().then(|| super::service::described_params(reader, &mut location)).flatten() {
            Some((texts, described)) => {
                (location, Some(read_params(reader, texts)), [described, requires].concat())
            }
            None => (location, params, requires),
        }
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
    Function {
        name: entry.name.into(),
        requires,
        batch: reader.typed(&table, "batch", "true, or the size of a batch", batch).flatten(),
        seeds: Seeds::read(reader, &table),
        like: reader.texts(&table, "like").unwrap_or_default(),
        params,
        fixed,
        rejects: rejects(reader, &table).unwrap_or_else(|| {
            USUAL_REFUSALS.iter().filter(|_| is_service).map(|it| it.to_string()).collect()
        }),
        reset: read_reset(reader, &table, &location),
        timeout: reader.seconds(&table, "timeout").unwrap_or(Duration::from_secs(20)),
        load_timeout: reader.seconds(&table, "load_timeout").unwrap_or(Duration::from_secs(60)),
        memory: reader.count(&table, "memory").unwrap_or(2048),
        workers: reader.count(&table, "workers").unwrap_or(if is_service {
            USUAL_CONNECTIONS
        } else {
            usize::MAX
        }),

        location,
    }
}

/// A status or an exit code may be written as a number.
fn rejects(reader: &mut Reader<'_>, table: &Table<'_>) -> Option<Vec<String>> {
    reader.typed(table, "rejects", "a list of strings", |item| {
        let given = data(item);
        let word = |it: &Value| matches!(it, Value::Text(_) | Value::Int(_)).then(|| it.to_python_str());
        given.as_list().unwrap_or(std::slice::from_ref(&given)).iter().map(word).collect()
    })
}

fn read_reset(reader: &mut Reader<'_>, table: &Table<'_>, own: &Location) -> Option<Reset> {
    let (stateful, text) = (reader.flag(table, "stateful"), reader.text(table, "reset"));
    match text {
        None => stateful.then_some(Reset::Restart),
        Some(_) if !stateful => {
            let help = "add `stateful = true`".to_string();
            reader.report(table.key_place("reset"), "only a stateful function has a `reset`", Some(help));
            None
        }
        #[cfg(feature = "cli")]
        Some(text) if own.runtime == Runtime::Service => super::service::sibling(own, text).map(Reset::Call),
        Some(text) if text.content.contains(':') => {
            let (container, symbol) = location::split(reader, own.runtime, &text)?;
            Some(Reset::Call(Location { container, symbol, text, ..own.clone() }))
        }
        Some(text) => Some(Reset::Call(Location { symbol: text.content.clone(), text, ..own.clone() })),
    }
}

pub(super) fn read_params(reader: &mut Reader<'_>, texts: Vec<Text>) -> Vec<Param> {
    let (mut params, mut names) = (Vec::new(), Vec::new());
    for text in texts {
        let (name, written) = match reader.keep(text.declaration(':', "x: float(0, 100)")) {
            Some((name, written)) => (name, reader.keep(written)),
            // The first word is the best guess at the name, and spares the relations a mistake each.
            None => (text.content.split([' ', '=']).next().unwrap_or_default().to_string(), None),
        };
        if names.contains(&name) {
            reader.report(text.place(), format!("there is already a parameter `{name}`"), None);
        }
        let scope = Scope {
            variables: &names,
            advice: Some("a domain may use only earlier parameters"),
            ..Scope::default()
        };
        let compiled = written.as_ref().map(|expr| Template::compile(expr, scope));
        let domain =
            compiled.and_then(|result| result.map_err(|mistakes| reader.report_in(&text, mistakes)).ok());
        names.push(name.clone());
        let written = written.filter(|_| domain.is_some());
        params.push(Param { name, text, written, domain: domain.unwrap_or_default() });
    }
    params
}
