//! The code that turns a result into a value of the protocol.

use crate::languages::rust::api::{Borrow, Type, Wrapper, escaped};

/// As [`give`], where an `Err` is the call's refusal.
pub fn result(own: &Type, code: &str) -> String {
    let Type::Result(sides) = own else { return give(own, code) };
    let is_enum = matches!(&sides[1], Type::Own(own) if own.is_enum);
    let refusal = format!("refusal({:?}, {is_enum}, debug_text!(&e))", sides[1].to_string());
    format!("(match {code} {{ Ok(x) => {}, Err(e) => return Err({refusal}) }})", result(&sides[0], "x"))
}

/// An expression of type `Value`, from `code`, which has this type and is evaluated once. It may use `?`.
pub fn give(own: &Type, code: &str) -> String {
    match own {
        Type::Ref(Borrow::Mutable, inner) if matches!(**inner, Type::Own(_)) && inner.class().is_some() => {
            format!("{{ let x = {code}; Object::lent(traits!(&*x), x) }}")
        }
        Type::Ref(_, inner) => borrowed(inner, &format!("(&*{code})")),
        Type::Own(own) if own.names.is_none() => {
            format!("{{ let x = {code}; Object::owned(traits!(&x), x) }}")
        }
        Type::Wrapper(Wrapper::Box, inner) if matches!(**inner, Type::Own(_)) => {
            give(inner, &format!("(*{code})"))
        }
        Type::Option(inner) => {
            format!("(match {code} {{ Some(x) => some({}), None => Value::None }})", give(inner, "x"))
        }
        Type::Result(sides) => either(code, &give(&sides[0], "x")),
        Type::Tuple(parts) if !parts.is_empty() => {
            let each = parts.iter().enumerate().map(|(at, part)| give(part, &format!("t.{at}")) + ",");
            format!("{{ let t = {code}; Value::List(vec![{}]) }}", String::from_iter(each))
        }
        Type::Items(item) => each(code, &give(item, "x")),
        Type::List(path, item) if !own.is_bytes() => {
            collection(path, &each(&format!("{code}.into_iter()"), &give(item, "x")))
        }
        Type::Other { .. } => format!("foreign!({code})"),
        Type::Shown => format!("Value::Text({code}.to_string())"),
        _ if is_scalar(own) => format!("Plain::to_value(&{code})"),
        _ => borrowed(own, &format!("(&*keep({code}))")),
    }
}

fn is_scalar(own: &Type) -> bool {
    use Type::*;
    *own == Type::UNIT
        || matches!(
            own,
            Int(_) | Key | Float(_) | Bool | Char | Text { .. } | Parsed(..) | Duration | Ordering
        )
}

fn each(iterator: &str, item: &str) -> String {
    format!("drained({iterator}.map(|x| Ok({item})))?")
}

/// A `Result` within a result is a value like any other.
fn either(code: &str, success: &str) -> String {
    let error = "Value::record(vec![(\"error\", Value::Text(debug_text!(&e).unwrap_or_default()))])";
    format!("(match {code} {{ Ok(x) => {success}, Err(e) => {error} }})")
}

/// The order of a hash table or a heap is no part of its value.
fn collection(path: &str, list: &str) -> String {
    match path {
        _ if path.ends_with("Set") => format!("unordered({list}, true)"),
        _ if path.ends_with("Heap") => format!("unordered({list}, false)"),
        _ => list.into(),
    }
}

/// As [`give`], where `code` is a reference to a value of this type, and lives as long as the row.
pub fn borrowed(own: &Type, code: &str) -> String {
    let items = |item: &Type| each(&format!("{code}.iter()"), &borrowed(item, "x"));
    match own {
        _ if is_scalar(own) => format!("Plain::to_value({code})"),
        _ if own.is_bytes() => format!("Value::Bytes({code}.to_vec())"),
        Type::NonZero(_) => format!("Plain::to_value(&{code}.get())"),
        Type::Ref(_, inner)
        | Type::Wrapper(Wrapper::Box | Wrapper::Rc | Wrapper::Arc | Wrapper::Cow, inner) => {
            borrowed(inner, &format!("(&**{code})"))
        }
        // To borrow it in the usual way would keep the code from changing it later in the row.
        Type::Wrapper(Wrapper::Cell | Wrapper::RefCell, inner) => {
            borrowed(inner, &format!("(unsafe {{ &*{code}.as_ptr() }})"))
        }
        Type::Wrapper(_, inner) => borrowed(inner, &format!("(&{code}.0)")),
        Type::Tuple(parts) => {
            let each = parts.iter().enumerate().map(|(at, part)| borrowed(part, &format!("(&t.{at})")) + ",");
            format!("{{ let t = {code}; Value::List(vec![{}]) }}", String::from_iter(each))
        }
        Type::Slice(item) | Type::Array(item, _) => items(item),
        Type::List(path, item) => collection(path, &items(item)),
        Type::Map(path, sides) => {
            let pair =
                format!("Value::List(vec![{}, {}])", borrowed(&sides[0], "x.0"), borrowed(&sides[1], "x.1"));
            format!("entries({}, {})", each(&format!("{code}.iter()"), &pair), path.ends_with("BTreeMap"))
        }
        Type::Range(end, has_end) => {
            let [start, last] = if *has_end { ["r.start()", "r.end()"] } else { ["(&r.start)", "(&r.end)"] };
            format!(
                "{{ let r = {code}; Value::List(vec![{}, {}]) }}",
                borrowed(end, start),
                borrowed(end, last)
            )
        }
        Type::Option(inner) => {
            format!("(match {code} {{ Some(x) => some({}), None => Value::None }})", borrowed(inner, "x"))
        }
        Type::Result(sides) => either(code, &borrowed(&sides[0], "x")),
        Type::Own(own) if let Some(names) = &own.names => {
            let arms = String::from_iter(
                names.iter().map(|name| format!("{}::{} => {name:?}, ", own.path, escaped(name))),
            );
            format!("Value::text(match {code} {{ {arms}_ => \"\" }})")
        }
        Type::Phantom => "Value::None".into(),
        Type::Shown => format!("Value::Text({code}.to_string())"),
        Type::Dynamic(_) => format!("{{ {code}; unreadable() }}"),
        _ => format!("{{ let x = {code}; Object::shared(traits!(x), x) }}"),
    }
}
