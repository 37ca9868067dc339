//! What runs a function: the key that says so in a spec, and what follows from it for the function's values.

/// Code outside `src/languages` never asks which language it is: it asks for what it needs to know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Runtime {
    #[default]
    Python,
    Node,
    Java,
    C,
    Rust,
    Command,
    /// The user's own worker.
    Worker,
    Service,
    /// One that was given to the library.
    Closure,
}

const COMMAND_KEYS: &[&str] = &["stdin", "files", "output", "parse", "pattern", "exit_codes", "cache", "env"];

/// A key that says where a function's code is.
pub(super) struct Key {
    pub name: &'static str,
    pub runtime: Runtime,
    /// The keys that go with it.
    pub further: &'static [&'static str],
    /// How `container:symbol` is written, for a language.
    pub form: &'static str,
    /// What stands between a container and its symbol.
    separator: &'static str,
    has_objects: bool,
    has_only_floats: bool,
    clock: Clock,
}

/// How finely the code's language tells times apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clock {
    Microseconds,
    /// That of a JavaScript `Date`.
    Milliseconds,
}

pub(super) const KEYS: &[Key] = &[
    Key {
        form: "\"file.py:function\" or \"module:function\"",
        has_objects: true,
        ..Key::new("python", Runtime::Python, &[])
    },
    Key {
        form: "\"file.js:export\" or \"package:export\"; the default export is `default`",
        has_objects: true,
        has_only_floats: true,
        clock: Clock::Milliseconds,
        ..Key::new("node", Runtime::Node, &["bigint"])
    },
    Key {
        form: "\"File.java:method\" or \"package.Class:method\"",
        has_objects: true,
        ..Key::new("java", Runtime::Java, &["classpath"])
    },
    Key {
        form: "\"file.c:function\" or \"libm.so.6:sin\"",
        ..Key::new("c", Runtime::C, &["link", "cflags", "signature"])
    },
    Key {
        form: "\"crate::module::function\" or \"crate::Type::method\"",
        separator: "::",
        has_objects: true,
        ..Key::new("rust", Runtime::Rust, &["project", "features", "default_features"])
    },
    Key { has_only_floats: true, ..Key::new("command", Runtime::Command, COMMAND_KEYS) },
    Key { has_only_floats: true, ..Key::new("worker", Runtime::Worker, &["symbol"]) },
    Key { has_only_floats: true, ..Key::new("wsdl", Runtime::Service, SERVICE_KEYS) },
    Key { has_only_floats: true, ..Key::new("openapi", Runtime::Service, SERVICE_KEYS) },
    Key { has_only_floats: true, ..Key::new("http", Runtime::Service, SERVICE_KEYS) },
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

impl Key {
    const fn new(name: &'static str, runtime: Runtime, further: &'static [&'static str]) -> Self {
        let clock = Clock::Microseconds;
        Self {
            name,
            runtime,
            further,
            form: "",
            separator: ":",
            has_objects: false,
            has_only_floats: false,
            clock,
        }
    }
}

impl Runtime {
    pub(super) fn can_omit_arguments(self) -> bool {
        matches!(self, Self::Python | Self::Node)
    }

    /// A closure has none: a spec only names it.
    pub(super) fn row(self) -> Option<&'static Key> {
        KEYS.iter().find(|key| key.runtime == self)
    }

    /// The key that names such a function in a spec.
    pub fn key(self) -> &'static str {
        self.row().map_or("closure", |key| key.name)
    }

    pub(super) fn separator(self) -> &'static str {
        self.row().map_or(":", |key| key.separator)
    }

    /// The container and the symbol that a spec's text names. A symbol has dots between its parts.
    pub fn split(self, text: &str) -> Option<(String, String)> {
        let (container, symbol) = match self.separator() {
            ":" => text.rsplit_once(':').map(|(container, symbol)| (container, symbol.to_string()))?,
            own => text.split_once(own).map(|(container, symbol)| (container, symbol.replace(own, ".")))?,
        };
        Some((container.trim().to_string(), symbol.trim().to_string()))
            .filter(|(container, symbol)| !container.is_empty() && !symbol.is_empty())
    }

    /// The reverse of [`Self::split`].
    pub fn join(self, container: &str, symbol: &str) -> String {
        match self.separator() {
            ":" => format!("{container}:{symbol}"),
            own => format!("{container}{own}{}", symbol.replace('.', own)),
        }
    }

    /// Whether its functions may have this key, which those of some other runtime may not.
    pub fn has_key(self, name: &str) -> bool {
        self.row().is_some_and(|key| key.further.contains(&name))
    }

    pub fn has_objects(self) -> bool {
        self.row().is_some_and(|key| key.has_objects)
    }

    /// Whether a whole result may be a rounded float.
    pub fn has_only_floats(self) -> bool {
        self.row().is_some_and(|key| key.has_only_floats)
    }

    pub(super) fn clock(self) -> Clock {
        self.row().map_or(Clock::Microseconds, |key| key.clock)
    }
}
