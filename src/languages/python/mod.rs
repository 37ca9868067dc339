//! Python.

mod launch;
mod pytest;
#[cfg(feature = "cli")]
mod syntax;
#[cfg(feature = "cli")]
mod testing;

pub use launch::interpreter;

use super::language::{Debugger, Language};
use super::snippet::{Dialect, joined};
use crate::lang::{Recipe, Step, Value};
use crate::spec::Runtime;

pub static PYTHON: Language = Language {
    runtime: Runtime::Python,
    name: "Python",
    extensions: &["py"],
    is_library: |_| false,
    launch: launch::LAUNCH,
    #[cfg(feature = "cli")]
    syntax: syntax::SYNTAX,
    dialect: Some(DIALECT),
    has_methods_of: |_| true,
    shows_changed_lists: true,
    watches: super::language::Watched::Collections,
    framework: Some(&pytest::PYTEST),
    debugger: Some(Debugger::Pdb),
    math: Some(("ops.py", include_str!("../../../workers/math/ops.py"))),
    math_location: |_| None,
    has_keywords: true,
    recorder: Some(launch::record),
    #[cfg(feature = "cli")]
    reading: Some(&super::reading::PYTHON),
    #[cfg(feature = "cli")]
    projects: None,
};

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
    attempt: |line| vec![format!("try: {line}"), "except Exception as error: print(repr(error))".into()],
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
        Value::Recipe(recipe) if recipe.step == Step::Lambda => (None, recipe.name.to_string()),
        Value::Recipe(recipe) if recipe.step == Step::Omitted => (None, "...".into()),
        Value::Recipe(recipe) if recipe.step == Step::Pattern => {
            let (pattern, flags) = (recipe.args[0].as_text()?, recipe.args[1].as_text()?);
            let flagged = if flags.is_empty() { pattern.into() } else { format!("(?{flags}){pattern}") };
            (Some("import re"), format!("re.compile({})", Value::from(flagged).to_python_repr()))
        }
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
        (Step::Builtin, crate::lang::recipe::UNDEFINED, _) => "None".into(),
        (Step::Builtin, "slice", [bounds]) => format!("slice(*{bounds})"),
        (_, name, _) => format!("{name}({})", operands.join(", ")),
    })
}
