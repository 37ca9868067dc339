//! Python's spellings that mean a simpler expression: `map`, `filter`, `dict(a=1)`, `isinstance`, `f(**r)`.

use super::ast::{BinaryOp, Binding, Call, Clause, Collection, Comprehension, Pattern};
use super::builtins::kinds::TYPES;
use super::suggest::closest_or_all;
use super::{Expr, Kind, Mistake, Span, Value};

/// Whether the argument at this position of a call to a built-in is a function.
pub fn takes_function(call: &Call, at: usize) -> bool {
    match at.checked_sub(call.positional_count()) {
        Some(keyword) => call.keywords[keyword].0 == "key" && call.name != "dict",
        None => at == 0 && !call.is_method && matches!(call.name.as_str(), "map" | "filter"),
    }
}

/// The parameters and the body of a function of `count` arguments: `abs` is `lambda item: abs(item)`.
pub fn as_lambda(function: &Expr, count: usize) -> Option<(Vec<String>, Expr)> {
    let node = |kind| Expr { kind, span: function.span };
    let names: Vec<String> = (0..count).map(|at| format!("item{}", "_".repeat(at + 1))).collect();
    let mut args: Vec<Expr> =
        names.iter().map(|name| node(Kind::Name(name.clone(), Binding::Unbound))).collect();
    let call = match &function.kind {
        Kind::Lambda(own, body) => return (own.len() == count).then(|| (own.clone(), Expr::clone(body))),
        Kind::Literal(Value::None) if count == 1 => return Some((names, args.remove(0))),
        Kind::Name(name, _) => Call::new(name, function.span, args),
        Kind::Field(owner, name) => {
            args.insert(0, Expr::clone(owner));
            Call { is_method: true, ..Call::new(name, function.span, args) }
        }
        _ => return None,
    };
    Some((names, node(Kind::Call(Box::new(call)))))
}

/// What a call to a built-in stands for, if it is one of these spellings.
pub fn call(call: &Call, span: Span) -> Result<Option<Kind>, Mistake> {
    let (positional, named) = call.args.split_at(call.positional_count());
    let node = |kind| Expr { kind, span };
    let builtin = |name: &str, args: Vec<Expr>| {
        Kind::Call(Box::new(Call { is_method: true, ..Call::new(name, call.name_span, args) }))
    };
    Ok(Some(match (call.name.as_str(), positional) {
        ("map", [function, lists @ ..]) | ("filter", [function, lists @ ..]) if named.is_empty() => {
            let count = if call.name == "map" { lists.len().max(1) } else { 1 };
            let (mut names, body) =
                as_lambda(function, count).filter(|_| lists.len() == count).ok_or_else(|| {
                    Mistake::new(
                        span,
                        format!("`{}` takes a function and a list for each of its arguments", call.name),
                    )
                })?;
            let item = node(Kind::Name(names[0].clone(), Binding::Unbound));
            let each = match lists {
                [one] => Clause::For(Pattern::Name(names.remove(0)), one.clone()),
                _ => Clause::For(
                    Pattern::Items(names.into_iter().map(Pattern::Name).collect()),
                    node(builtin("zip", lists.to_vec())),
                ),
            };
            let (element, clauses) =
                if call.name == "map" { (body, vec![each]) } else { (item, vec![each, Clause::If(body)]) };
            Kind::Comprehension(Box::new(Comprehension {
                collection: Collection::Generator,
                element,
                clauses,
            }))
        }
        ("dict", [] | [_]) if !named.is_empty() => {
            let none = || node(Kind::Literal(Value::None));
            let given = positional
                .iter()
                .map(|it| [node(Kind::Spread(node(builtin("dict", vec![it.clone()])).into())), none()]);
            let fields = call.keywords.iter().zip(named).map(|((name, _), value)| match value.kind {
                Kind::Spread(_) => [value.clone(), none()],
                _ => [node(Kind::Literal(name.as_str().into())), value.clone()],
            });
            Kind::Record(given.chain(fields).flatten().collect())
        }
        ("isinstance", [subject, types]) if named.is_empty() => {
            let names = Kind::Literal(Value::list(type_names(types)?));
            builtin("isinstance", vec![subject.clone(), Expr { kind: names, span: types.span }])
        }
        _ => return Ok(None),
    }))
}

/// `int`, `(int, float)` or `int | None`.
fn type_names(types: &Expr) -> Result<Vec<Value>, Mistake> {
    let name = match &types.kind {
        Kind::List(_) | Kind::Binary(BinaryOp::BitOr, _) => {
            return Ok(types.children().into_iter().map(type_names).collect::<Result<Vec<_>, _>>()?.concat());
        }
        Kind::Name(name, _) | Kind::Field(_, name) => name.clone(),
        Kind::Literal(Value::Text(name)) => name.to_string(),
        _ => types.to_string(),
    };
    if TYPES.iter().any(|(known, _)| *known == name) {
        return Ok(vec![name.into()]);
    }
    let help = closest_or_all(&name, "types", TYPES.iter().map(|(known, _)| *known));
    Err(Mistake::new(types.span, format!("unknown type `{name}`")).help(help))
}

/// In `f(a, **r)` the record gives the parameters that the call does not.
pub fn spread_keywords(call: &mut Call, params: &[String], omissible: &[(String, Value)]) {
    let Some(Expr { kind: Kind::Spread(fields), span }) =
        call.args.pop_if(|last| matches!(last.kind, Kind::Spread(_)))
    else {
        return;
    };
    call.keywords.pop();
    for name in params.iter().skip(call.positional_count()) {
        if call.keywords.iter().all(|(keyword, _)| keyword != name) {
            call.keywords.push((name.clone(), span));
            let kind = match omissible.iter().find(|(own, _)| own == name) {
                Some((_, absent)) => {
                    let rest = [name.as_str().into(), absent.clone()]
                        .map(|value| Expr { kind: Kind::Literal(value), span });
                    let args = [Expr::clone(&fields)].into_iter().chain(rest).collect();
                    Kind::Call(Box::new(Call { is_method: true, ..Call::new("get", span, args) }))
                }
                None => Kind::Field(fields.clone(), name.clone()),
            };
            call.args.push(Expr { kind, span });
        }
    }
}
