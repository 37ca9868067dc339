//! The library's public face. All of it is a promise.

mod convert;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::commands::discover::Drafting;
use crate::commands::{Context, Effort, Event, Refusal, check, discover};
use crate::lang::resolve::wrong_count;
use crate::report::diagnostics::explained;
use crate::report::style::unstyled;
use crate::report::terminal::{self, Layout, Replay};
use crate::report::{discovery, json};
use crate::spec::{Diagnostic, Spec, SpecError, read_text};
use crate::target::{Cancel, Closure};
use crate::threads::STACK_SIZE;

/// A spec whose functions are Rust closures, for use in a test.
///
/// ```
/// mumt::Test::new()
///     .function("hypot", &["x: float(-100, 100)", "y: float(-100, 100)"], |x: f64, y: f64| x.hypot(y))
///     .relation("scale", "hypot(2 * x, 2 * y) ~= 2 * hypot(x, y)")
///     .assert();
/// ```
#[derive(Default)]
#[must_use]
pub struct Test {
    file: Option<PathBuf>,
    /// What was built in code, as the text of a spec.
    added: Vec<String>,
    /// The position in `added` of the last function.
    last_function: Option<(usize, Vec<String>)>,
    closures: HashMap<String, Closure>,
    groups: Option<u64>,
    seed: Option<u64>,
}

/// A closure or a function of up to eight arguments that can be deserialized, whose result can be serialized.
pub trait Function<Args>: sealed::Bind<Args> {}

impl<Args, F: sealed::Bind<Args>> Function<Args> for F {}

mod sealed {
    pub struct Bound(pub(super) crate::target::Closure);

    pub trait Bind<Args> {
        fn bind(self, name: String) -> Bound;
    }
}

macro_rules! bind_arities {
    ($($count:literal: ($($kind:ident $at:tt)*))*) => {$(
        impl<F, R: Serialize, $($kind: DeserializeOwned),*> sealed::Bind<($($kind,)*)> for F
        where
            F: Fn($($kind),*) -> R + Send + Sync + 'static,
        {
            fn bind(self, name: String) -> sealed::Bound {
                sealed::Bound(Arc::new(move |args| match args.len() {
                    $count => convert::result(&self($(convert::argument::<$kind>(&args[$at])?),*)),
                    given => Err(("bad argument", wrong_count(&name, stringify!($count), given))),
                }))
            }
        }
    )*};
}

bind_arities! {
    0: ()
    1: (A 0)
    2: (A 0 B 1)
    3: (A 0 B 1 C 2)
    4: (A 0 B 1 C 2 D 3)
    5: (A 0 B 1 C 2 D 3 E 4)
    6: (A 0 B 1 C 2 D 3 E 4 G 5)
    7: (A 0 B 1 C 2 D 3 E 4 G 5 H 6)
    8: (A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7)
}

/// What a run found. It prints as the command line's report does.
#[must_use]
pub struct Report {
    passed: bool,
    text: String,
    json: String,
}

/// The mistakes in a spec.
pub struct Error(String);

impl Test {
    /// A spec to be built in code.
    pub fn new() -> Self {
        Self::default()
    }

    /// The spec in a file. A function that is bound needs no key for where its code is.
    pub fn load(path: impl AsRef<Path>) -> Self {
        Self { file: Some(path.as_ref().into()), ..Self::default() }
    }

    /// Makes `function` the code of the spec's function `name`.
    pub fn bind<Args>(mut self, name: &str, function: impl Function<Args>) -> Self {
        self.closures.insert(name.into(), function.bind(name.into()).0);
        self
    }

    /// Declares a function with its `"name: domain"` parameters, and binds it.
    pub fn function<Args>(mut self, name: &str, params: &[&str], function: impl Function<Args>) -> Self {
        self.last_function = Some((self.added.len() + 1, Vec::new()));
        let params = toml_edit::Array::from_iter(params.iter().copied());
        self.added
            .extend([format!("[functions.{}]\nparams = {params}", toml_edit::Key::new(name)), String::new()]);
        self.bind(name, function)
    }

    /// Adds a constraint to the function declared last.
    pub fn requires(mut self, constraint: &str) -> Self {
        match &mut self.last_function {
            Some((at, all)) => {
                all.push(constraint.into());
                self.added[*at] = format!("requires = {}", toml_edit::Array::from_iter(&*all));
                self
            }
            None => self.toml(&format!("requires = {}", toml_edit::Value::from(constraint))),
        }
    }

    pub fn relation(self, name: &str, holds: &str) -> Self {
        self.toml(&format!(
            "[relations.{}]\nholds = {}",
            toml_edit::Key::new(name),
            toml_edit::Value::from(holds)
        ))
    }

    /// Adds text to the spec: further keys for the function or the relation before it, or whole tables.
    pub fn toml(mut self, text: &str) -> Self {
        self.added.push(text.into());
        self
    }

    /// Groups to judge for each relation. The default is 10,000, or as many as 10 seconds allow.
    pub fn groups(self, groups: u64) -> Self {
        Self { groups: Some(groups.max(1)), ..self }
    }

    /// Fixes the inputs, and so the result. The default is random.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Checks the relations, and panics with the report unless all hold.
    #[track_caller]
    pub fn assert(&self) {
        match self.check() {
            Ok(report) => {
                assert!(report.passed, "\n{report}\n");
                // It says so if time ran out, or if few inputs were valid.
                println!("{report}");
            }
            Err(error) => panic!("\n{error}\n"),
        }
    }

    /// As `mumt check`.
    pub fn check(&self) -> Result<Report, Error> {
        self.run(|specs, context| {
            if specs[0].relations.is_empty() {
                return Err(Refusal::new("there are no relations to check"));
            }
            let effort = Effort { groups: self.groups, time: None };
            let run = check::run(specs, &check::Request { effort, ..Default::default() }, context)?;
            let names = run.relations().map(|report| report.name.as_str());
            let layout = Layout { replay: Replay::Code, ..Layout::of(&specs[0].path, run.seed, names) };
            let mut lines = Vec::from_iter(run.relations().map(|report| terminal::relation(report, &layout)));
            lines.push(terminal::summary(&run, context.start.elapsed()));
            Ok(Report { passed: !run.has_finding(), text: lines.join("\n"), json: json::check(&run) })
        })
    }

    /// As `mumt discover`, with no review. It passes if there is no suspect.
    pub fn discover(&self) -> Result<Report, Error> {
        self.run(|specs, context| {
            let run = discover::run(
                &mut specs.to_vec(),
                Drafting::default(),
                &discover::Request::default(),
                context,
            )?;
            let summary = discovery::summary(&run, context.start.elapsed());
            Ok(Report {
                passed: run.found[0].relations.iter().all(|found| found.suspicion.is_none()),
                text: format!("{}\n{summary}", discovery::listing(&run.found[0]).join("\n")),
                json: json::discovery(&run),
            })
        })
    }

    fn spec(&self) -> Result<Spec, SpecError> {
        let own = self.file.as_deref().map(read_text).transpose()?;
        let added = self.added.iter().filter(|text| !text.is_empty()).cloned();
        let source = Vec::from_iter(own.into_iter().chain(added)).join("\n");
        // The name keeps apart the saved failures of different tests.
        let name = std::thread::current().name().unwrap_or("test").replace("::", "-");
        let path = self.file.as_deref().unwrap_or(Path::new(&name));
        let spec = Spec::parse_with(path, source, self.closures.keys().cloned().collect())?;
        let is_unknown = |name: &&String| spec.functions.iter().all(|function| function.name != **name);
        if let Some(name) = self.closures.keys().find(is_unknown) {
            let message = format!("a closure is bound to `{name}`, but the spec has no such function");
            return Err(spec.error(vec![Diagnostic::new(None, message)]));
        }
        Ok(spec)
    }

    fn run(
        &self,
        command: impl FnOnce(&[Spec], &Context<'_>) -> Result<Report, Refusal> + Send,
    ) -> Result<Report, Error> {
        let specs = [self.spec().map_err(explained).map_err(Error)?];
        let run = || {
            let notices = RefCell::new(Vec::new());
            let sink = |event: Event<'_>| notices.borrow_mut().extend(event.notice());
            let mut context = Context::new(self.seed, None, &Cancel::default(), &sink);
            context.closures = Arc::new(self.closures.clone());
            let report = command(&specs, &context).map_err(explained).map_err(Error)?;
            Ok(Report { text: unstyled(&[vec![report.text], notices.take()].concat().join("\n")), ..report })
        };
        // A test's own stack is too small for deeply nested values.
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run);
            let thread = thread.map_err(|error| Error(format!("cannot start a thread: {error}")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

impl Report {
    /// Whether nothing was found.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// The same JSON as `--format json` gives.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// As [`fmt::Display`], so that `unwrap` shows the mistakes with their carets.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
