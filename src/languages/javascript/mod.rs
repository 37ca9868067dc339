//! JavaScript, on Node.

mod launch;
#[cfg(feature = "cli")]
mod syntax;
#[cfg(feature = "cli")]
mod testing;
mod vitest;

use super::language::{Debugger, Language};
use super::snippet::{Dialect, joined};
use crate::lang::{Step, Value};
use crate::spec::Runtime;

pub static JAVASCRIPT: Language = Language {
    runtime: Runtime::Node,
    name: "JavaScript",
    extensions: &["js", "cjs", "mjs", "ts", "cts", "mts", "tsx"],
    is_library: |_| false,
    launch: launch::LAUNCH,
    #[cfg(feature = "cli")]
    syntax: syntax::SYNTAX,
    dialect: Some(DIALECT),
    has_methods_of: |value| !matches!(value, Value::Fraction(_) | Value::Array(_) | Value::Decimal(_)),
    shows_changed_lists: true,
    watches: super::language::Watched::Collections,
    framework: Some(&vitest::VITEST),
    debugger: Some(Debugger::Inspector),
    math: Some(("ops.js", include_str!("../../../workers/math/ops.js"))),
    math_location: |_| None,
    has_keywords: false,
    recorder: Some(launch::record),
    #[cfg(feature = "cli")]
    reading: Some(&super::reading::JAVASCRIPT),
    #[cfg(feature = "cli")]
    projects: None,
};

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
            _ if value.is_omitted() || value.is_undefined() => "undefined".into(),
            Value::Recipe(recipe) if recipe.step == Step::Pattern => {
                let parts = serde_json::to_string(&recipe.args).ok()?;
                format!("new RegExp(...{parts})")
            }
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
        (Step::Builtin, crate::lang::recipe::UNDEFINED, _) => Some("undefined".into()),
        (Step::Builtin, "setattr", [subject, name, value]) => Some(format!("{subject}[{name}] = {value}")),
        (Step::Builtin, "str", [subject]) => Some(format!("String({subject})")),
        (Step::Builtin, "list", [subject]) => Some(format!("[...{subject}]")),
        _ => None,
    },
    print: |text| format!("console.log({text})"),
    attempt: |line| vec![format!("try {{ {line} }} catch (error) {{ console.log(String(error)); }}")],
    new: "new ",
    declare: "const ",
    end: ";",
};
