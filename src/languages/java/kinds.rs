//! What a function's domains hold, by which the worker chooses among overloads.

use crate::domain::Domain;
use crate::lang::{Expr, Kind, Value};
use crate::spec::Function;

/// What each parameter's domain holds, as the worker names it: `int`, `list:float`.
pub fn kinds(function: &Function) -> Vec<String> {
    let column = if function.batch.is_some() { "list:" } else { "" };
    let kind = |param: &crate::spec::Param| {
        param
            .domain
            .fixed()
            .map_or_else(|| param.written.as_ref().map_or("any".into(), of_written), of_domain)
    };
    function.params().iter().map(|param| format!("{column}{}", kind(param))).collect()
}

fn of_domain(domain: &Domain) -> String {
    match domain {
        Domain::Int(lo, hi) if i32::try_from(*lo).and(i32::try_from(*hi)).is_err() => "long".into(),
        Domain::Big(..) => "big".into(),
        Domain::List(item, _) => format!("list:{}", of_domain(item)),
        Domain::Optional(inner, _)
        | Domain::Array(inner, _)
        | Domain::Unique(inner)
        | Domain::Sorted(inner) => of_domain(inner),
        _ => crate::lang::parse(&domain.to_string()).map_or("any".into(), |written| of_written(&written)),
    }
}

fn of_written(domain: &Expr) -> String {
    let (name, first) = match &domain.kind {
        Kind::If(parts) => return of_written(&parts[0]),
        Kind::Call(call) => (call.name.as_str(), call.args.first()),
        Kind::Literal(Value::Text(_)) => ("text", None),
        Kind::Literal(Value::Int(_)) => ("int", None),
        Kind::Literal(Value::Float(_)) => ("float", None),
        _ => ("any", None),
    };
    match (name, first) {
        ("list", Some(item)) => format!("list:{}", of_written(item)),
        ("tuple" | "array", _) => "list:any".into(),
        ("optional" | "one_of", Some(inner)) => of_written(inner),
        ("regex", _) => "text".into(),
        ("result_of" | "apply", _) => "object".into(),
        ("either", Some(first)) if of_written(first) == "object" => "object".into(),
        ("callback" | "datetime" | "duration", _) => name.into(),
        ("dict" | "options", _) => "record".into(),
        ("int" | "float" | "bool" | "text" | "bytes" | "decimal" | "date" | "record", _) => name.into(),
        _ => "any".into(),
    }
}
