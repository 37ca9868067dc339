//! JavaScript, on Node.

use std::process::Command;

use super::language::{Encoding, Extension, Hook, Language, Launch, Start, Syntax, setting};
use super::snippet::{Dialect, joined};
use crate::lang::{Step, Value};
use crate::spec::Runtime;

pub static JAVASCRIPT: Language = Language {
    runtime: Runtime::Node,
    extensions: &["js", "cjs", "mjs", "ts", "cts", "mts", "tsx"],
    is_library: |_| false,
    launch: Launch {
        advice: "install Node.js, or set MUMT_NODE to the program",
        script: Some(("worker.cjs", SCRIPT)),
        command,
        encoding: Encoding::Json,
        code,
        can_switch: |old, new| old.is_some_and(|old| old.path == new.path),
        covers_from_start: true,
        ..Launch::PLAIN
    },
    syntax: Syntax {
        #[cfg(feature = "cli")]
        grammar: |path| match path.extension().and_then(|extension| extension.to_str()) {
            Some("ts" | "cts" | "mts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX.into(),
            _ => tree_sitter_javascript::LANGUAGE.into(),
        },
        truths: ["false", "true"],
        not: "!",
        empty_statement: "{}",
        failure: "throw new Error()",
        shifts: &["<<", ">>", ">>>"],
        has_increments: true,
        has_not_in: false,
        is_typed: false,
        implicit_methods: None,
        marker: Some(Hook { name: "mumt_hit", prelude: "" }),
        switch: None,
        needs_prototypes: false,
    },
    dialect: Some(DIALECT),
    math: ("ops.js", include_str!("../../workers/math/ops.js")),
    math_location: |_| None,
    has_keywords: false,
    recorder: Some(record),
};

/// The worker, after a table of its parts, which are compiled when they are first used.
/// It has no path in stack traces, so that it is never taken for the user's code.
macro_rules! script {
    ($($part:literal),*) => {
        concat!(
            "const MODULES = {",
            $("\"./", $part, ".js\": function (module, require) {", include_str!(concat!("../../workers/", $part, ".js")), "},",)*
            "}; (() => {", include_str!("../../workers/worker.js"), "})();\n//# sourceURL=[mumt]\n"
        )
    };
}

const SCRIPT: &str = script!(
    "classes",
    "declarations",
    "equality",
    "esm",
    "hidden",
    "jsdoc",
    "objects",
    "operations",
    "parameters",
    "parts",
    "privates",
    "recipes",
    "state",
    "transpilers",
    "tsconfig",
    "typescript",
    "values"
);

fn command(start: &Start<'_>) -> Command {
    let mut command = Command::new(setting("MUMT_NODE").unwrap_or_else(|| "node".into()));
    // Under `node -e`, `require` and every built-in module would be globals of the code under test.
    command.args(start.built).envs(start.covers.then_some(("MUMT_COVERS", "1")));
    command
}

fn record(folder: &std::path::Path, command: &mut Command) -> std::io::Result<()> {
    let (script, known) = (folder.join("record.js"), std::env::var("NODE_OPTIONS").unwrap_or_default());
    command.env("NODE_OPTIONS", format!("--require {script:?} {known}"));
    std::fs::write(script, include_str!("../../workers/record.js"))
}

/// An extension, after the parts that it requires.
macro_rules! parts {
    ($($part:literal),*; $last:literal) => {
        concat!(
            $("// part: ./", $part, ".js\n", include_str!(concat!("../../workers/", $part, ".js")), "\0",)*
            include_str!(concat!("../../workers/", $last, ".js"))
        )
    };
}

fn code(extension: Extension) -> &'static str {
    match extension {
        Extension::Confinement => include_str!("../../workers/confinement.js"),
        Extension::Conversion | Extension::Objects | Extension::Swaps => "",
        Extension::Signatures => {
            parts!("tokens", "closures", "literals", "documents", "examples", "prose", "vocabulary", "harvest"; "signatures")
        }
        Extension::Coverage => parts!("tokens", "closures", "blocks"; "coverage"),
        Extension::Variants => include_str!("../../workers/variants.js"),
    }
}

const DIALECT: Dialect = Dialect {
    import: |location, folder| {
        // A package's name may end in `.js` too.
        let is_file =
            folder.join(&location.container).is_file() && !location.container.starts_with(['/', '.']);
        let name = crate::lang::rewrite::identifier(
            location.container.rsplit('/').next().unwrap_or_default().split('.').next().unwrap_or_default(),
        );
        let path =
            serde_json::Value::from(format!("{}{}", if is_file { "./" } else { "" }, location.container));
        let member =
            if location.symbol == "default" { String::new() } else { format!(".{}", location.symbol) };
        (Some(format!("const {name} = require({path});")), name + &member)
    },
    scalar: |value| {
        let text = match value {
            Value::Float(x) if !x.is_finite() => x.to_string().replace("inf", "Infinity"),
            Value::Big(number) => format!("{number}n"),
            Value::Bytes(bytes) => format!("Buffer.from(\"{}\", \"hex\")", const_hex::encode(bytes)),
            Value::Date(date) => format!("new Date(\"{date}\")"),
            Value::Moment(moment) => format!("new Date({})", moment.instant() / 1000),
            Value::Duration(duration) => duration.count_of(1000).to_string(),
            Value::Decimal(_) => format!("\"{value}\""),
            Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Text(_) => {
                serde_json::to_string(&crate::lang::json::Plain(value)).ok()?
            }
            _ => return None,
        };
        Some((None, text))
    },
    list: |items| format!("[{}]", items.join(", ")),
    record: |pairs| format!("{{{}}}", joined(pairs, ": ")),
    keywords: |pairs| format!("{{{}}}", joined(pairs, ": ")),
    operation: |recipe, operands| match (recipe.step, &*recipe.name, operands) {
        (Step::Attribute, name, [subject]) => Some(format!("{subject}.{name}")),
        (Step::Operator, "==", [left, right]) => Some(format!("{left}.equals({right})")),
        (Step::Part, _, [subject, key]) => Some(format!("{subject}[{key}]")),
        (Step::Builtin, "str", [subject]) => Some(format!("String({subject})")),
        (Step::Builtin, "list", [subject]) => Some(format!("[...{subject}]")),
        _ => None,
    },
    print: |text| format!("console.log({text})"),
    new: "new ",
    declare: "const ",
    end: ";",
};
