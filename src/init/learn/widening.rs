//! Wider forms of a domain, as a spec writes them.

use crate::init::draft::DraftFunction;
use crate::init::examples::{Given, call};
use crate::lang::rewrite::identifier;
use crate::lang::{Expr, Kind, Value, parse};

/// The arguments of `domain`, if it is made by this constructor.
pub fn arguments_of(constructor: &str, domain: &str) -> Option<Vec<Expr>> {
    let Kind::Call(call) = parse(domain).ok()?.kind else { return None };
    (call.name == constructor).then_some(call.args)
}

/// A domain with the members of both. Examples of text are pooled, so that it stays a domain of one kind.
pub fn united(own: &str, other: &str) -> String {
    let joined = |parts: Vec<Expr>| parts.iter().map(Expr::to_string).collect::<Vec<_>>().join(", ");
    let texts = |domain: &str| {
        arguments_of("near", domain)
            .filter(|args| args.iter().all(|it| matches!(it.kind, Kind::Literal(Value::Text(_)))))
    };
    match texts(own).zip(texts(other)) {
        Some((own, other)) => format!("near({})", joined([own, other].concat())),
        None => format!("either({}, {other})", arguments_of("either", own).map_or(own.into(), joined)),
    }
}

pub type Widening = fn(&str) -> String;

/// Ways to widen a domain, each with whether it is worth keeping just because the function accepts it.
pub fn widenings(domain: &str) -> Vec<(Widening, bool)> {
    let empty: Widening = |domain| {
        rewritten(domain, |name, args| match (name, args) {
            ("list", [item, least, most]) if least != most => Some(format!("list({item}, 0, {most})")),
            _ => None,
        })
    };
    let signed: Widening = |domain| {
        rewritten(domain, |name, args| match (name, args) {
            ("int" | "float", [_, most]) => Some(format!("{name}(-{most}, {most})")),
            _ => None,
        })
    };
    let fractional: Widening = |domain| {
        rewritten(domain, |name, args| match (name, args) {
            ("int", [least, most]) => Some(format!("float({least}, {most})")),
            _ => None,
        })
    };
    let larger: Widening = |domain| {
        rewritten(domain, |name, args| match (name, args) {
            ("int" | "float", [least, most]) => {
                Some(format!("{name}({least}, {})", Value::Float(most.parse::<f64>().ok()? * 10.0)))
            }
            _ => None,
        })
    };
    let all = [(empty, false), (signed, true), (fractional, false), (larger, false)];
    let unchanged = rewritten(domain, |_, _| None);
    all.into_iter().filter(|(wider, _)| wider(domain) != unchanged).collect()
}

fn rewritten(domain: &str, change: impl Fn(&str, &[String]) -> Option<String>) -> String {
    let step = |expr: &Expr| {
        let Kind::Call(call) = &expr.kind else { return None };
        parse(&change(&call.name, &call.args.iter().map(Expr::to_string).collect::<Vec<_>>())?).ok()
    };
    parse(domain).map_or(domain.into(), |expr| expr.rewritten(&step).to_string())
}

/// The same kinds of value, with empty ones, both signs, and numbers up to `size`.
fn stretched(domain: &str, size: f64) -> String {
    rewritten(domain, |name, args| match (name, args) {
        ("int" | "float", [_, most]) => {
            let most = Value::Float(most.parse::<f64>().ok()?.abs().max(size).ceil());
            Some(format!("{name}(-{most}, {most})"))
        }
        ("near", [first, ..]) if first.starts_with(['"', '\'']) => {
            Some(format!("either(near({0}), near({0}), text(0, 12))", args.join(", ")))
        }
        ("list", [item, least, most]) if least != most => {
            Some(format!("list({}, 0, {most})", stretched(item, size)))
        }
        _ => None,
    })
}

/// Gives a function all inputs that some version of it may take: other refusals, and every kind that has examples.
pub fn widen(function: &mut DraftFunction, size: f64) {
    function.requires.clear();
    let signature = function.signature.clone().unwrap_or_default();
    for param in &mut function.params {
        let declared = signature.params.iter().find(|it| identifier(&it.name) == param.name);
        // What happens outside the bounds that a type declares is no behaviour to keep.
        if declared.is_some_and(|it| it.kind.is_bounded()) {
            continue;
        }
        let declared = declared.filter(|it| !it.optional);
        let kinds =
            declared.and_then(|it| Given::to(it, &signature)).map(|it| it.kinds()).filter(|it| it.len() > 1);
        let others = kinds.into_iter().flatten().map(|values| call("near", &values));
        param.domain = stretched(&others.fold(param.domain.clone(), |all, other| united(&all, &other)), size);
    }
}
