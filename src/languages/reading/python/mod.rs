//! How Python is read.

mod code;
mod docstring;

use super::{Arguments, Reading};
use crate::lang::ast::Call;
use crate::lang::{Expr, Kind, Span, Value};

pub static PYTHON: Reading = Reading {
    module_noun: "a Python module",
    entry: |folder| Some(folder.join("__init__.py")).filter(|file| file.is_file()),
    is_installed: |_| false,
    complete: docstring::complete,
    example: code::read,
    function: code::read,
    fences: &["py", "python", "python3", "py3", "pycon", "ipython", "console", "doctest", "text"],
    constant: |path| match path {
        [module, name] if module == "math" => Expr::name(name).constant(),
        [.., name] if name == "utc" || name == "UTC" => Some("UTC".into()),
        _ => None,
    },
    computed,
    searches: &[
        "startswith",
        "endswith",
        "split",
        "rsplit",
        "partition",
        "rpartition",
        "find",
        "rfind",
        "index",
        "rindex",
        "strip",
        "lstrip",
        "rstrip",
        "removeprefix",
        "removesuffix",
        "count",
        "replace",
        "get",
    ],
    may_omit_arguments: false,
    has_sure_types: false,
    zones: &[],
};

/// Relations have these constructors too, so their evaluator does the work.
fn computed(path: &[String], args: &Arguments) -> Option<Value> {
    let name = match path {
        [.., class, method] if method == "fromisoformat" => class,
        _ => path.last()?,
    };
    let builtin = match name.as_str() {
        "tuple" => "list",
        "frozenset" => "set",
        "Decimal" => "decimal",
        own @ ("range" | "list" | "set" | "dict" | "float" | "int" | "str" | "Fraction") => own,
        own @ ("date" | "datetime" | "timedelta") => own,
        _ => return None,
    };
    let keyword = |name: &str| (if name == "tzinfo" { "zone" } else { name }.to_string(), Span::default());
    let values = args.positional.iter().chain(args.named.iter().map(|(_, value)| value));
    let call = Call {
        keywords: args.named.iter().map(|(name, _)| keyword(name)).collect(),
        ..Call::new(builtin, Span::default(), values.cloned().map(Expr::value).collect())
    };
    Expr::from(Kind::Call(call.into())).constant()
}
