//! Which parameters are functions, and which of the simple functions fit them.

use crate::domain::{Type, TypeKind};
use crate::lang::Value;
use crate::languages::Signature;
use crate::languages::reading::{Code, Reading, regex};

/// A parameter of no useful type is a function if the code calls it, unless its default is a plain value.
pub fn find(signature: &mut Signature, reading: &Reading) {
    let source = signature.source.clone();
    let code = std::cell::LazyCell::new(|| (reading.function)(&source));
    for param in &mut signature.params {
        let is_callback = param.kind.within().iter().any(|part| part.kind == TypeKind::Callback);
        if !is_callback
            && (param.default != Value::None
                || !matches!(param.kind.kind, TypeKind::Unknown | TypeKind::Json))
        {
            continue;
        }
        let name = |arg: &Code| arg.path().unwrap_or_default().concat();
        let args = code.call_of(&param.name).map(|args| {
            let is_positional = |arg: &&Code| !matches!(arg, Code::Pair(_));
            let has_spread = args.iter().any(|arg| matches!(arg, Code::Spread(_)));
            args.iter()
                .filter(is_positional)
                .take(if has_spread { 1 } else { usize::MAX })
                .map(name)
                .collect::<Vec<_>>()
        });
        if args.is_some() && !is_callback {
            param.kind = TypeKind::Callback.into();
        }
        fill_in(&mut param.kind, &param.name, args.map_or(1, |args| arity(&args, reading)));
    }
}

/// How many of these arguments a function is meant to use. An index is passed along for the few that want it.
pub fn arity(names: &[String], reading: &Reading) -> usize {
    match names {
        [_, second] if !(reading.may_omit_arguments && regex!("^(i|index|key)$").is_match(second)) => 2,
        _ if reading.may_omit_arguments => 1,
        _ => names.len(),
    }
}

/// Lists the functions that fit each callback within a type. A hint gives a callback's result and parameters as its parts.
pub fn fill_in(of: &mut Type, name: &str, arity: usize) {
    use TypeKind::{Bool, Bytes, Decimal, Float, Int, Json, List, Text, Unknown};
    if of.kind != TypeKind::Callback || !of.values.is_empty() {
        return of.of.iter_mut().for_each(|part| fill_in(part, name, arity));
    }
    let arity = if of.of.len() > 1 { of.of.len() - 1 } else { arity };
    let [gives, takes] = [0, 1].map(|at| of.of.get(at).map_or(Unknown, |part| part.main().kind));
    let is_numeric = |kind| matches!(kind, Unknown | Json | Int | Float | Decimal);
    let is_sequence = matches!(takes, Text | Bytes | List);
    let is_untyped = of.of.is_empty();
    let fitting: &[&str] = match arity {
        _ if regex!("(?i)compar|cmp").is_match(name) && is_numeric(gives) && (arity == 2 || is_untyped) => {
            &["compare"]
        }
        _ if regex!("(?i)reduc|combin|merge|fold").is_match(name) && is_untyped => &["add"],
        1 if gives == Bool || regex!("(?i:pred|test|filter|cond)|^is[A-Z_]").is_match(name) => {
            if is_numeric(takes) { &["is_positive"] } else { &[] }
        }
        1 if is_numeric(gives) && is_numeric(takes) => &["identity", "negate", "double"],
        1 if gives == takes || matches!(gives, Unknown | Json) => {
            &["identity", "double"][..1 + usize::from(is_sequence)]
        }
        2 if is_numeric(gives) && !is_numeric(takes) => &["compare"],
        2 if gives == Int => &["add", "compare"],
        2 if is_numeric(gives) || (gives == takes && is_sequence) => &["add"],
        _ => &[],
    };
    *of = match fitting {
        [] => Type::named(TypeKind::Unsupported, "Callable"),
        names => Type::listing(TypeKind::Callback, names.iter().copied()),
    };
}
