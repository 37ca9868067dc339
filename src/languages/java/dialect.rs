//! How a call is written in Java.

use crate::lang::{Step, Value};
use crate::languages::snippet::{self, Dialect};

pub const DIALECT: Dialect = Dialect {
    import: |location, _| {
        let class = location.container.rsplit('/').next().unwrap_or_default().trim_end_matches(".java");
        let member = location.symbol.rsplit('.').next().unwrap_or_default();
        let is_constructor = member == "new" || class.rsplit('.').next() == Some(member);
        (None, if is_constructor { class.into() } else { format!("{class}.{member}") })
    },
    scalar: |value| match value {
        Value::Int(n) if i32::try_from(*n).is_err() => Some((None, format!("{n}L"))),
        Value::Float(x) if x.is_finite() => Some((None, format!("{value:#}"))),
        Value::Decimal(_) => Some((None, format!("new java.math.BigDecimal(\"{value}\")"))),
        Value::Date(date) => Some((None, format!("java.time.LocalDate.parse(\"{date}\")"))),
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Text(_) => {
            Some((None, serde_json::to_string(value).ok()?))
        }
        _ => None,
    },
    list: |items| format!("java.util.List.of({})", items.join(", ")),
    record: |pairs| format!("java.util.Map.of({})", snippet::joined(pairs, ", ")),
    keywords: |pairs| pairs.iter().map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(", "),
    operation: |recipe, operands| match (recipe.step, &*recipe.name, operands) {
        (Step::Operator, "==", [left, right]) => Some(format!("{left}.equals({right})")),
        (Step::Operator, symbol @ ("<" | "<=" | ">" | ">="), [left, right]) => {
            Some(format!("{left}.compareTo({right}) {symbol} 0"))
        }
        (Step::Builtin, "hash", [subject]) => Some(format!("{subject}.hashCode()")),
        (Step::Builtin, "str", [subject]) => Some(format!("{subject}.toString()")),
        _ => None,
    },
    print: |text| format!("System.out.println({text})"),
    attempt: |line| {
        vec![format!("try {{ {line} }} catch (Exception error) {{ System.out.println(error); }}")]
    },
    new: "new ",
    declare: "var ",
    end: ";",
};
