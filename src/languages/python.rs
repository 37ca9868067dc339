//! Python.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::language::{Encoding, Extension, Imports, Language, Launch, Start, Syntax, setting};
use super::snippet::{Dialect, joined};
use crate::lang::{Recipe, Step, Value};
use crate::spec::Runtime;

pub static PYTHON: Language = Language {
    runtime: Runtime::Python,
    extensions: &["py"],
    is_library: |_| false,
    launch: Launch {
        advice: "install Python 3, or set MUMT_PYTHON to the interpreter",
        command,
        encoding: Encoding::Pickled,
        code,
        can_switch: |old, new| old.is_none_or(|old| old.path == new.path),
        imports: Imports::Names { package_marker: Some("__init__.py"), prefers_one: false },
        ..Launch::PLAIN
    },
    syntax: Syntax {
        #[cfg(feature = "cli")]
        grammar: |_| tree_sitter_python::LANGUAGE.into(),
        truths: ["False", "True"],
        not: "not ",
        empty_statement: "pass",
        failure: "raise SystemError",
        shifts: &["<<", ">>"],
        has_increments: false,
        has_not_in: true,
        is_typed: false,
        implicit_methods: Some("__"),
        marker: None,
        switch: None,
        needs_prototypes: false,
    },
    dialect: Some(DIALECT),
    math: ("ops.py", include_str!("../../workers/math/ops.py")),
    math_location: |_| None,
    has_keywords: true,
    recorder: Some(record),
};

/// One text, so its files share their names and the prelude's lazy annotations.
const WORKER: &str = concat!(
    include_str!("../../workers/prelude.py"),
    include_str!("../../workers/values.py"),
    include_str!("../../workers/errors.py"),
    include_str!("../../workers/loading.py"),
    include_str!("../../workers/batches.py"),
    include_str!("../../workers/worker.py"),
);

fn command(start: &Start<'_>) -> Command {
    let own = &start.function.location.options;
    let usual = || start.interpreter.map_or_else(interpreter, PathBuf::from);
    let mut command = Command::new(own.first().map_or_else(usual, PathBuf::from));
    command.args(own.iter().skip(1));
    // Otherwise the order of a set of strings differs from one worker to the next.
    command.env("PYTHONHASHSEED", env::var_os("PYTHONHASHSEED").unwrap_or_else(|| "0".into()));
    command.args(["-c", WORKER]);
    command
}

/// The files of `workers/` with these names, joined as the worker splits them.
macro_rules! files {
    ($first:literal $(, $more:literal)*) => {
        concat!(include_str!(concat!("../../workers/", $first)) $(, "\0", include_str!(concat!("../../workers/", $more)))*)
    };
}

/// The one equality as a single text, which needs nothing of mumt's Python package.
pub static EQUALITY: LazyLock<String> = LazyLock::new(|| {
    let files = [include_str!("../../python/mumt/state.py"), include_str!("../../python/mumt/equality.py")];
    let is_kept = |line: &&str| !line.starts_with("from mumt.") && !line.starts_with("from __future__");
    files.map(|file| Vec::from_iter(file.lines().skip(1).filter(is_kept)).join("\n")).join("\n\n")
});

static OBJECTS: LazyLock<String> = LazyLock::new(|| {
    let own = files!("states.py", "objects.py", "recipes.py", "columns.py", "comparisons.py");
    format!("from __future__ import annotations\n{}\0{own}", *EQUALITY)
});

fn code(extension: Extension) -> &'static str {
    match extension {
        Extension::Confinement => files!("confinement.py"),
        Extension::Conversion => files!("hints.py", "conversion.py"),
        Extension::Objects => &OBJECTS,
        Extension::Signatures => files!(
            "../python/mumt/state.py",
            "hints.py",
            "kinds.py",
            "exports.py",
            "snippets.py",
            "literals.py",
            "examples.py",
            "docstrings.py",
            "stubs.py",
            "vocabulary.py",
            "harvest.py",
            "signatures.py"
        ),
        Extension::Coverage => files!("coverage.py"),
        Extension::Swaps | Extension::Variants => files!("variants.py", "swaps.py"),
    }
}

/// The one that `MUMT_PYTHON` names, or the active environment's.
fn record(folder: &Path, command: &mut Command) -> std::io::Result<()> {
    let known = env::var_os("PYTHONPATH").unwrap_or_default();
    let paths = [folder.into()].into_iter().chain(env::split_paths(&known).filter(|_| !known.is_empty()));
    command.env("PYTHONPATH", env::join_paths(paths).map_err(std::io::Error::other)?);
    std::fs::write(folder.join("sitecustomize.py"), include_str!("../../workers/record.py"))
}

pub fn interpreter() -> PathBuf {
    let active = || env::var_os("VIRTUAL_ENV").map(|home| Path::new(&home).join("bin/python"));
    setting("MUMT_PYTHON")
        .or_else(|| active().filter(|python| python.exists()))
        .unwrap_or_else(|| "python3".into())
}

const DIALECT: Dialect = Dialect {
    import: |location, _| {
        let path = location.container.strip_suffix(".py").unwrap_or(&location.container);
        let module = path
            .trim_start_matches("./")
            .trim_start_matches("src/")
            .trim_end_matches("/__init__")
            .replace('/', ".");
        let first = location.symbol.split('.').next().unwrap_or_default();
        (Some(format!("from {module} import {first}")), location.symbol.clone())
    },
    scalar,
    list: |items| format!("[{}]", items.join(", ")),
    record: |pairs| format!("{{{}}}", joined(pairs, ": ")),
    keywords: |pairs| joined(pairs, "="),
    operation,
    print: |text| format!("print({text})"),
    new: "",
    declare: "",
    end: "",
};

fn scalar(value: &Value) -> Option<(Option<&'static str>, String)> {
    Some(match value {
        Value::Float(x) if !x.is_finite() => (None, format!("float('{value}')")),
        Value::Decimal(_) => (Some("from decimal import Decimal"), value.to_python_repr()),
        Value::Fraction(_) => (Some("from fractions import Fraction"), value.to_python_repr()),
        Value::Moment(moment) if moment.zone.as_deref().is_some_and(|zone| zone != "UTC") => {
            (Some("import datetime, zoneinfo"), value.to_python_repr())
        }
        Value::Date(_) | Value::Moment(_) | Value::Duration(_) => {
            (Some("import datetime"), value.to_python_repr())
        }
        Value::Array(array) => (
            Some("import numpy"),
            format!(
                "numpy.array({value:#}, dtype={:?})",
                if array.dtype.is_empty() { "float64" } else { &array.dtype }
            ),
        ),
        Value::Recipe(callback) => {
            let bodies = [
                "x, *_: x",
                "x, *_: -x",
                "x, *_: x * 2",
                "x, *_: x > 0",
                "a, b, *_: a + b",
                "a, b: (a > b) - (a < b)",
            ];
            (
                None,
                format!(
                    "lambda {}",
                    bodies[crate::lang::recipe::CALLBACKS.iter().position(|name| **name == *callback.name)?]
                ),
            )
        }
        _ if value.as_list().is_some() => return None,
        _ => (None, value.to_python_repr()),
    })
}

fn operation(recipe: &Recipe, operands: &[String]) -> Option<String> {
    Some(match (recipe.step, &*recipe.name, operands) {
        (Step::Attribute, name, [subject]) => format!("{subject}.{name}"),
        (Step::Operator, "[]", [subject, key]) => format!("{subject}[{key}]"),
        (Step::Part, _, [subject, place]) if recipe.args[1].is_number() => {
            format!("list({subject})[{place}]")
        }
        (Step::Part, _, [subject, key]) => format!("{subject}[{key}]"),
        (Step::Slice, _, [subject, bounds @ ..]) => {
            let given: Vec<&str> =
                bounds.iter().map(|bound| if bound == "None" { "" } else { bound }).collect();
            let all = given.join(":");
            format!("{subject}[{}]", all.strip_suffix(':').unwrap_or(&all))
        }
        (Step::Operator | Step::Mask, symbol, [left, right]) => format!("({left} {symbol} {right})"),
        (Step::Builtin, _, [subject]) if let Some(sign) = recipe.sign() => format!("({sign}{subject})"),
        (Step::Builtin, "slice", [bounds]) => format!("slice(*{bounds})"),
        (_, name, _) => format!("{name}({})", operands.join(", ")),
    })
}
