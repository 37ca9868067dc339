//! Where a function's code is, and the keys that only its kind of target has.

use std::path::PathBuf;
use std::sync::Arc;

use super::Text;
use super::command::{self, CommandLine};
use super::function::Param;
use super::reader::{Entry, Reader, Table};
use crate::lang::Value;
use crate::lang::suggest::did_you_mean;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Runtime {
    #[default]
    Python,
    Node,
    Java,
    C,
    Command,
    /// The user's own worker.
    Worker,
    Service,
    /// A closure given to the library.
    Rust,
}

/// Each runtime's key, its further keys, and how its key is written.
const RUNTIMES: &[(Runtime, &str, &[&str], &str)] = &[
    (Runtime::Python, "python", &[], "\"file.py:function\" or \"module:function\""),
    (
        Runtime::Node,
        "node",
        &["bigint"],
        "\"file.js:export\" or \"package:export\"; the default export is `default`",
    ),
    (Runtime::Java, "java", &["classpath"], "\"File.java:method\" or \"package.Class:method\""),
    (Runtime::C, "c", &["link", "cflags", "signature"], "\"file.c:function\" or \"libm.so.6:sin\""),
    (Runtime::Command, "command", command::KEYS, ""),
    (Runtime::Worker, "worker", &["symbol"], ""),
    (Runtime::Service, "wsdl", SERVICE_KEYS, ""),
    (Runtime::Service, "openapi", SERVICE_KEYS, ""),
    (Runtime::Service, "http", SERVICE_KEYS, ""),
];
const SERVICE_KEYS: &[&str] = &[
    "operation",
    "port",
    "select",
    "pages",
    "nil",
    "parse",
    "url",
    "headers",
    "query",
    "soap_headers",
    "ca",
    "rate",
    "start",
    "ready",
    "ignore",
];
/// Those that `[service]` may have.
pub(super) const SHARED_SERVICE_KEYS: &[&str] = SERVICE_KEYS.split_at(6).1;

impl Runtime {
    /// The key that names such a function in a spec.
    pub fn key(self) -> &'static str {
        RUNTIMES.iter().find(|row| row.0 == self).map_or("rust", |row| row.1)
    }

    /// Whether a whole result may be a rounded float.
    pub fn has_only_floats(self) -> bool {
        matches!(self, Self::Node | Self::Command | Self::Worker | Self::Service)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    pub runtime: Runtime,
    /// A file, a module, a class or a library.
    pub container: String,
    pub symbol: String,
    pub text: Text,
    /// What its process is built or started with: the class path, the compiler's flags, or the worker's command.
    pub options: Vec<String>,
    /// Pass integers to JavaScript as `BigInt`.
    pub bigint: bool,
    /// As the spec has it, if it says.
    pub confine: Option<bool>,
    /// Code from different roots never shares a process, since two may have a module or a class of one name.
    pub root: PathBuf,
    /// A C prototype.
    pub signature: Option<String>,
    pub command: Option<Arc<CommandLine>>,
    #[cfg(feature = "cli")]
    pub endpoint: Option<Arc<crate::service::Endpoint>>,
}

impl Location {
    /// Whether the two functions run in one process, and so share their state.
    pub fn shares_process(&self, other: &Self) -> bool {
        (self.runtime, &self.options, &self.root, self.is_confined())
            == (other.runtime, &other.options, &other.root, other.is_confined())
    }

    pub fn is_confined(&self) -> bool {
        self.confine == Some(true)
    }
}

#[cfg(feature = "cli")]
impl Location {
    pub fn follows_pages(&self) -> bool {
        self.endpoint.as_ref().is_some_and(|it| it.reading.pages.is_some())
    }

    /// Whether it was called, and its `pages` never led past the first.
    pub fn read_only_first_pages(&self) -> bool {
        self.endpoint
            .as_ref()
            .is_some_and(|it| it.reading.most_pages.load(std::sync::atomic::Ordering::Relaxed) == 1)
    }

    /// The shell command that makes this call, if it is to a service.
    pub fn command_for(&self, args: &[Value]) -> Option<String> {
        self.endpoint.as_ref()?.curl(args)
    }
}

#[cfg(not(feature = "cli"))]
impl Location {
    pub fn read_only_first_pages(&self) -> bool {
        false
    }

    pub fn follows_pages(&self) -> bool {
        false
    }

    pub fn command_for(&self, _: &[Value]) -> Option<String> {
        None
    }
}

pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    let further = RUNTIMES.iter().flat_map(|row| row.2).copied();
    RUNTIMES.iter().map(|row| row.1).chain(further.collect::<indexmap::IndexSet<_>>())
}

pub(super) fn read(
    reader: &mut Reader<'_>,
    entry: &Entry<'_>,
    table: &Table<'_>,
    inputs: (Option<&[Param]>, &Value),
) -> Location {
    let own = Location { symbol: entry.name.into(), text: reader.key_text(entry), ..Location::default() };
    if reader.bound.iter().any(|name| name == entry.name) {
        return Location { runtime: Runtime::Rust, ..own };
    }
    let given: Vec<_> = RUNTIMES.iter().filter(|row| table.get(row.1).is_some()).collect();
    let is_misspelt = |(key, _): (&str, _)| did_you_mean(key, RUNTIMES.iter().map(|row| row.1)).is_some();
    let &&(runtime, key, further, _) = match &given[..] {
        [only] => only,
        [first, second, ..] => {
            reader.report(
                table.key_place(second.1),
                format!("a function has `{}` or `{}`, not both", first.1, second.1),
                None,
            );
            return own;
        }
        [] => {
            if entry.item.as_table_like().is_some_and(|table| !table.iter().any(is_misspelt)) {
                let help = format!("add a line such as `python = \"file.py:{}\"`", entry.name);
                reader.report(
                    entry.place.clone(),
                    format!("`{}` does not say where its code is", entry.name),
                    Some(help),
                );
            }
            return own;
        }
    };
    for (_, owner, keys, _) in RUNTIMES.iter().filter(|row| !matches!(row.1, "wsdl" | "http")) {
        for stray in keys.iter().filter(|it| !further.contains(it) && table.get(it).is_some()) {
            reader.report(
                table.key_place(stray),
                format!("`{stray}` goes with `{owner}`, not with `{key}`"),
                None,
            );
        }
    }
    let words = |reader: &mut Reader<'_>, key: &str| -> Vec<String> {
        reader.texts(table, key).into_iter().flatten().map(|text| text.content).collect()
    };
    let own = Location { runtime, ..own };
    match runtime {
        Runtime::Command => Location {
            container: entry.name.into(),
            command: command::read(reader, table, inputs).map(Arc::new),
            ..own
        },
        #[cfg(feature = "cli")]
        Runtime::Service => super::service::read(reader, table, key, own, inputs),
        #[cfg(not(feature = "cli"))]
        Runtime::Service => {
            reader.report(table.key_place(key), "a service needs mumt's `cli` feature", None);
            own
        }
        Runtime::Worker => {
            let options = words(reader, key);
            if options.is_empty() {
                reader.report(table.key_place(key), "`worker` needs a program", None);
            }
            let symbol = reader.text(table, "symbol").map_or(own.symbol.clone(), |text| text.content);
            Location { container: options.join(" "), symbol, options, ..own }
        }
        _ => {
            let Some(text) = reader.text(table, key) else { return own };
            let (container, symbol) = split(reader, runtime, &text).unwrap_or_default();
            let is_file = |name: &str| {
                name.contains('/') || [".c", ".o", ".a", ".so"].iter().any(|end| name.ends_with(end))
            };
            let linked = words(reader, "link")
                .into_iter()
                .map(|name| if is_file(&name) || name.starts_with('-') { name } else { format!("-l{name}") });
            let options =
                words(reader, "classpath").into_iter().chain(words(reader, "cflags")).chain(linked).collect();
            let signature = reader.text(table, "signature").map(|text| text.content);
            Location {
                container,
                symbol,
                text,
                options,
                bigint: reader.flag(table, "bigint"),
                signature,
                ..own
            }
        }
    }
}

/// `container:symbol`.
pub(super) fn split(reader: &mut Reader<'_>, runtime: Runtime, text: &Text) -> Option<(String, String)> {
    let parts = text
        .content
        .rsplit_once(':')
        .map(|(container, symbol)| (container.trim().to_string(), symbol.trim().to_string()));
    let parts = parts.filter(|(container, symbol)| !container.is_empty() && !symbol.is_empty());
    if parts.is_none() {
        let help = RUNTIMES.iter().find(|row| row.0 == runtime).map(|row| format!("write {}", row.3));
        reader.report(text.place(), "expected where the code is, `:`, and its name", help);
    }
    parts
}
