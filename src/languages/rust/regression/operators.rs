//! A relation's operators and built-in functions, on terms.

use super::calls::{Caller, Wanted, Written};
use super::terms::{Term, common, plain, real, whole};
use crate::lang::Value;
use crate::lang::ast::CompareOp;
use crate::lang::compare::Tolerance;
use crate::languages::framework::Code;
use crate::languages::rust::api::{Borrow, Type};

fn lacking(operation: &str) -> String {
    format!("`{operation}` on a result has no plain spelling in this language")
}

fn is_object(term: &Term) -> bool {
    term.kind().success().class().is_some()
}

fn borrowed(term: &Term) -> Code {
    term.to(&Type::Ref(Borrow::Shared, term.kind().success().referent().clone().into()))
}

/// The type in which two operands meet. An empty list that meets nothing is taken to be of integers.
fn meeting(left: &Term, right: &Term) -> Type {
    let own = common(&left.kind(), &right.kind());
    if own.within().contains(&&Type::Phantom) { common(&own, &Type::vec(whole())) } else { own }
}

pub fn truth(term: &Term) -> Code {
    Ok(match term.plain()? {
        (code, Type::Bool) => code,
        (code, Type::Int(_)) => format!("({code} != 0)"),
        (code, Type::Text { .. } | Type::List(..) | Type::Map(..)) => format!("(!{code}.is_empty())"),
        (code, Type::Option(inner)) if inner.class().is_some() => format!("{code}.is_some()"),
        _ => return Err(lacking("bool")),
    })
}

pub fn arithmetic(caller: Caller<'_>, symbol: &str, left: &Term, right: &Term) -> Written {
    if is_object(left) || is_object(right) {
        let sides = [left.clone(), right.clone()];
        return caller
            .first_of(caller.operators(symbol), &sides, Wanted::Value)
            .unwrap_or_else(|| Err(lacking(symbol)));
    }
    let own = if symbol == "/" { real() } else { meeting(left, right).success().clone() };
    let (a, b) = (left.to(&own)?, right.to(&own)?);
    let code = match (&own, symbol) {
        (Type::Int(_), "//") => format!("floor_div({a}, {b})"),
        (Type::Int(_), "%") => format!("modulo({a}, {b})"),
        (Type::Int(_), "**") => format!("{a}.pow({b} as u32)"),
        (Type::Float(_), "**") => format!("{a}.powf({b})"),
        (Type::Int(_), "+" | "-" | "*" | "&" | "|" | "^" | "<<" | ">>")
        | (Type::Float(_), "+" | "-" | "*" | "/") => format!("({a} {symbol} {b})"),
        (Type::Bool, "&" | "|" | "^") => format!("({a} {symbol} {b})"),
        (Type::Text { .. }, "+") => format!("({a} + &{b})"),
        (Type::List(path, _), "+") if path == "Vec" => format!("Vec::from_iter({a}.into_iter().chain({b}))"),
        (Type::List(path, _), "&" | "|" | "^" | "-") if path != "Vec" => format!("(&{a} {symbol} &{b})"),
        _ => return Err(lacking(symbol)),
    };
    Ok(Term::Typed(code, own))
}

pub fn comparison(
    caller: Caller<'_>,
    op: CompareOp,
    [left, right]: [&Term; 2],
    tolerance: Tolerance,
) -> Code {
    if let CompareOp::In | CompareOp::NotIn = op {
        return Ok(format!(
            "({}{})",
            if op == CompareOp::In { "" } else { "!" },
            membership(caller, left, right)?
        ));
    }
    let is_negated = matches!(op, CompareOp::Ne | CompareOp::IsNot);
    let is_equality = is_negated || matches!(op, CompareOp::Eq | CompareOp::Is | CompareOp::Close);
    if let ([Term::Known(Value::None), other] | [other, Term::Known(Value::None)], true) =
        ([left, right], is_equality)
    {
        let (code, own) = if let Term::Typed(code, own @ Type::Option(_)) = other {
            (code.clone(), own.clone())
        } else {
            other.plain()?
        };
        let is_none = if let Type::Option(_) = own {
            format!("{code}.is_none()")
        } else {
            format!("({{ {code}; {} }})", own == Type::UNIT)
        };
        return Ok(if is_negated { format!("(!{is_none})") } else { is_none });
    }
    let own = meeting(left, right);
    let (a, b) = (left.to(&own)?, right.to(&own)?);
    let lacks_equality = |part: &&Type| part.class().is_some() && caller.members(part, "eq").next().is_none();
    Ok(match op {
        CompareOp::Close => closeness(&a, &b, &own, tolerance)?,
        _ if !is_equality => format!("({a} {} {b})", op.symbol()),
        _ => {
            let sign = if is_negated { "!=" } else { "==" };
            match own.within().iter().any(lacks_equality) {
                true => format!("(format!(\"{{:?}}\", {a}) {sign} format!(\"{{:?}}\", {b}))"),
                false if tolerance.allow_nan && own.within().contains(&&real()) => {
                    let exact = Tolerance { relative: 0.0, absolute: 0.0, ..tolerance };
                    format!("({} {sign} true)", closeness(&a, &b, &own, exact)?)
                }
                false => format!("({a} {sign} {b})"),
            }
        }
    })
}

fn closeness(a: &str, b: &str, own: &Type, tolerance: Tolerance) -> Code {
    let Tolerance { relative, absolute, allow_nan } = tolerance;
    Ok(match own {
        Type::Float(_) | Type::Int(_) => {
            format!("close({a} as f64, {b} as f64, {relative:?}, {absolute:?}, {allow_nan})")
        }
        Type::List(_, item) => {
            let each = closeness("a", "b", item, tolerance)?;
            format!(
                "({{ let (a, b) = ({a}, {b}); a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| {each}) }})"
            )
        }
        Type::Option(inner) => {
            format!(
                "(match ({a}, {b}) {{ (Some(a), Some(b)) => {}, (a, b) => a.is_none() && b.is_none() }})",
                closeness("a", "b", inner, tolerance)?
            )
        }
        Type::Tuple(parts) if !parts.is_empty() => {
            let each = parts
                .iter()
                .enumerate()
                .map(|(at, part)| closeness(&format!("a.{at}"), &format!("b.{at}"), part, tolerance));
            format!("({{ let (a, b) = ({a}, {b}); {} }})", each.collect::<Result<Vec<_>, _>>()?.join(" && "))
        }
        _ if own.class().is_some() || matches!(own, Type::Map(..)) => return Err(lacking("~=")),
        _ => format!("({a} == {b})"),
    })
}

fn membership(caller: Caller<'_>, item: &Term, all: &Term) -> Code {
    let sides = [all.clone(), item.clone()];
    if let Some(own) =
        ["contains", "contains_key"].iter().find_map(|name| caller.member(name, &sides, Wanted::Value))
    {
        return truth(&own?);
    }
    if plain(&all.kind()) == Type::string() {
        return Ok(format!("{}.contains(&{})", all.plain()?.0, item.to(&Type::string())?));
    }
    let (items, own) = items_of(caller, all)?.items()?;
    let shared = common(&own, &item.kind());
    Ok(format!(
        "{}.contains(&{})",
        Term::Typed(items, Type::vec(own)).to(&Type::vec(shared.clone()))?,
        item.to(&shared)?
    ))
}

/// What a loop over it goes through.
pub fn items_of(caller: Caller<'_>, term: &Term) -> Written {
    let own = ["iter", "into_iter"]
        .iter()
        .find_map(|name| caller.member(name, std::slice::from_ref(term), Wanted::Value));
    own.unwrap_or_else(|| Ok(term.clone()))
}

/// Items of this type, as a text again if that is what they came from.
pub fn like(whole: &Term, items: String, item: Type) -> Term {
    match plain(&whole.kind()) == Type::string() {
        true => Term::Typed(format!("{items}.concat()"), item),
        false => Term::Typed(items, Type::vec(item)),
    }
}

pub fn builtin(caller: Caller<'_>, name: &str, args: &[Term]) -> Written {
    let typed = |code: String, own: Type| Ok(Term::Typed(code, own));
    let [first, rest @ ..] = args else { return Err(lacking(name)) };
    if is_object(first) && rest.is_empty() {
        match name {
            "str" => return typed(format!("{}.to_string()", borrowed(first)?), Type::string()),
            "repr" => return typed(format!("(format!(\"{{:?}}\", {}))", borrowed(first)?), Type::string()),
            "hash" => return typed(format!("hash_of({})", borrowed(first)?), Type::int("i64")),
            "len" | "abs" | "neg" | "invert" => {
                return caller.member(name, args, Wanted::Value).unwrap_or_else(|| Err(lacking(name)));
            }
            _ => {}
        }
    }
    let items = || items_of(caller, first)?.items();
    let (text, number) = (|| first.to(&Type::string()), || first.to(&real()));
    let other_text = || rest.first().ok_or_else(|| lacking(name))?.to(&Type::string());
    let texts = || Type::vec(Type::string());
    let own = plain(first.kind().success());
    match (name, rest.len()) {
        ("len", 0) => typed(format!("{}.len()", items()?.0), Type::int("usize")),
        ("list", 0) => items().map(|(code, item)| Term::Typed(code, Type::vec(item))),
        ("sorted", 0) => items().map(|(code, item)| Term::Typed(format!("sorted({code})"), Type::vec(item))),
        ("reversed", 0) => items().map(|(code, item)| {
            Term::Typed(format!("Vec::from_iter({code}.into_iter().rev())"), Type::vec(item))
        }),
        ("set", 0) => items().map(|(code, item)| {
            Term::Typed(
                format!("std::collections::BTreeSet::from_iter({code})"),
                Type::List("std::collections::BTreeSet".into(), item.into()),
            )
        }),
        ("sum", 0) => {
            items().map(|(code, item)| Term::Typed(format!("{code}.into_iter().sum::<{item}>()"), item))
        }
        ("min" | "max", 0) => items().map(|(code, item)| {
            Term::Typed(format!("item_at(sorted({code}), {})", -i8::from(name == "max")), item)
        }),
        ("min" | "max", 1) => {
            let own = meeting(first, &rest[0]);
            typed(
                format!(
                    "item_at(sorted(vec![{}, {}]), {})",
                    first.to(&own)?,
                    rest[0].to(&own)?,
                    -i8::from(name == "max")
                ),
                own,
            )
        }
        ("all" | "any", 0) => {
            let (code, item) = items()?;
            typed(
                format!("{code}.into_iter().{name}(|x| {})", truth(&Term::Typed("x".into(), item))?),
                Type::Bool,
            )
        }
        ("same_items", 1) => typed(
            format!("(sorted({}) == sorted({}))", items()?.0, items_of(caller, &rest[0])?.items()?.0),
            Type::Bool,
        ),
        ("bool", 0) => typed(truth(first)?, Type::Bool),
        ("abs", 0) => typed(format!("{}.abs()", first.to(&own)?), own),
        ("neg", 0) => typed(format!("(-{})", first.to(&own)?), own),
        ("invert", 0) => typed(format!("(!{})", first.to(&whole())?), whole()),
        ("str", 0) if matches!(own, Type::Int(_) | Type::Text { .. }) => {
            typed(format!("{}.to_string()", first.to(&own)?), Type::string())
        }
        ("int" | "float", 0) if own == Type::string() => {
            let own = if name == "int" { whole() } else { real() };
            typed(format!("{}.trim().parse::<{own}>().unwrap()", text()?), own)
        }
        ("int", 0) => typed(format!("({} as i128)", first.to(&own)?), whole()),
        ("float", 0) => typed(number()?, real()),
        ("floor" | "ceil", 0) => typed(format!("({}.{name}() as i128)", number()?), whole()),
        (
            "sqrt" | "cbrt" | "exp" | "log10" | "log2" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan",
            0,
        ) => typed(format!("{}.{name}()", number()?), real()),
        ("log", 0) => typed(format!("{}.ln()", number()?), real()),
        ("isnan" | "isfinite", 0) => typed(format!("{}.is_{}()", number()?, &name[2..]), Type::Bool),
        ("lower" | "upper", 0) => typed(format!("{}.to_{name}case()", text()?), Type::string()),
        ("strip", 0) => typed(format!("{}.trim().to_string()", text()?), Type::string()),
        ("startswith" | "endswith", 1) => typed(
            format!("{}.{}_with(&{})", text()?, name.trim_end_matches("with"), other_text()?),
            Type::Bool,
        ),
        ("split", 0) => {
            typed(format!("Vec::from_iter({}.split_whitespace().map(String::from))", text()?), texts())
        }
        ("split", 1) => {
            typed(format!("Vec::from_iter({}.split(&{}).map(String::from))", text()?, other_text()?), texts())
        }
        ("join", 1) => typed(format!("{}.join(&{})", rest[0].to(&texts())?, text()?), Type::string()),
        ("replace", 2) => typed(
            format!("{}.replace(&{}, &{})", text()?, other_text()?, rest[1].to(&Type::string())?),
            Type::string(),
        ),
        ("index", 1) if plain(&first.kind()) != Type::string() => {
            let (code, item) = items()?;
            typed(
                format!(
                    "({{ let wanted = {}; {code}.iter().position(|x| *x == wanted).unwrap() }})",
                    rest[0].to(&item)?
                ),
                Type::int("usize"),
            )
        }
        _ => Err(lacking(name)),
    }
}

pub fn item(caller: Caller<'_>, subject: &Term, place: &Term) -> Written {
    if let Some(own) = caller.member("[]", &[subject.clone(), place.clone()], Wanted::Value) {
        return own;
    }
    let own = plain(subject.kind().success());
    Ok(match (&own, place) {
        (Type::Tuple(parts), Term::Known(Value::Int(at))) if !parts.is_empty() => {
            let at = at.rem_euclid(parts.len() as i64) as usize;
            Term::Typed(format!("{}.{at}", subject.to(&own)?), parts[at].clone())
        }
        (Type::Own(_), Term::Known(at)) => caller
            .member(&format!(".{}", at.to_python_str()), std::slice::from_ref(subject), Wanted::Value)
            .ok_or_else(|| lacking("[]"))??,
        (Type::Map(_, sides), _) => Term::Typed(
            format!("{}.remove(&{}).unwrap()", subject.to(&own)?, place.to(&sides[0])?),
            sides[1].clone(),
        ),
        _ => {
            let (items, item) = subject.items()?;
            Term::Typed(format!("item_at({items}, {})", place.to(&whole())?), item)
        }
    })
}
