//! Built-ins on text and bytes.

use super::{Arguments, Builtin, general};
use crate::lang::limits::check_items;
use crate::lang::{Fallible, Fault, Value};

pub const TABLE: &[Builtin] = &[
    general("str", 1, 1, |a| Ok(a[0].to_python_str().into())),
    general("lower", 1, 1, |a| Ok(a[0].text()?.to_lowercase().into())),
    general("upper", 1, 1, |a| Ok(a[0].text()?.to_uppercase().into())),
    general("swapcase", 1, 1, |a| Ok(a[0].text()?.chars().map(swap_case).collect::<String>().into())),
    general("strip", 1, 2, |a| strip(a, |text, cut| text.trim_matches(cut))),
    general("lstrip", 1, 2, |a| strip(a, |text, cut| text.trim_start_matches(cut))),
    general("rstrip", 1, 2, |a| strip(a, |text, cut| text.trim_end_matches(cut))),
    general("split", 1, 2, split),
    general("splitlines", 1, 1, |a| Ok(Value::list(a[0].text()?.lines().map(Value::from)))),
    general("join", 2, 2, join),
    general("replace", 3, 3, replace),
    general("startswith", 2, 2, |a| Ok(Value::Bool(a[0].text()?.starts_with(a[1].text()?)))),
    general("endswith", 2, 2, |a| Ok(Value::Bool(a[0].text()?.ends_with(a[1].text()?)))),
    general("find", 2, 2, |a| Ok(position(a[0].text()?, a[1].text()?).map_or(Value::Int(-1), Value::from))),
    general("isdigit", 1, 1, |a| every(a, |c| c.is_ascii_digit())),
    general("isalpha", 1, 1, |a| every(a, char::is_alphabetic)),
    general("isalnum", 1, 1, |a| every(a, char::is_alphanumeric)),
    general("isspace", 1, 1, |a| every(a, char::is_whitespace)),
    general("isascii", 1, 1, |a| Ok(Value::Bool(a[0].text()?.is_ascii()))),
    general("islower", 1, 1, |a| cased(a, char::is_lowercase, char::is_uppercase)),
    general("isupper", 1, 1, |a| cased(a, char::is_uppercase, char::is_lowercase)),
    general("ord", 1, 1, |a| match a[0].text()?.parse::<char>() {
        Ok(c) => Ok(Value::Int(u32::from(c).into())),
        Err(_) => Err(Fault::new("`ord` takes one character")),
    }),
    general("chr", 1, 1, |a| {
        let c = u32::try_from(a[0].index()?).ok().and_then(char::from_u32);
        c.map(|c| c.to_string().into()).ok_or_else(|| Fault::new(format!("{} is no character's code", a[0])))
    }),
    general("encode", 1, 1, |a| Ok(Value::Bytes(a[0].text()?.as_bytes().into()))),
    general("decode", 1, 1, |a| match &a[0] {
        Value::Bytes(bytes) => str::from_utf8(bytes).map(Value::from).map_err(|e| Fault::new(e.to_string())),
        other => Err(Fault::expected("bytes", other)),
    }),
];

/// Where `part` first occurs, in characters.
pub fn position(text: &str, part: &str) -> Option<usize> {
    text.find(part).map(|at| text[..at].chars().count())
}

fn swap_case(c: char) -> String {
    if c.is_lowercase() { c.to_uppercase().collect() } else { c.to_lowercase().collect() }
}

fn every(args: &Arguments<'_>, test: fn(char) -> bool) -> Fallible<Value> {
    args[0].text().map(|text| Value::Bool(!text.is_empty() && text.chars().all(test)))
}

fn cased(args: &Arguments<'_>, some: fn(char) -> bool, none: fn(char) -> bool) -> Fallible<Value> {
    args[0].text().map(|text| Value::Bool(text.contains(some) && !text.contains(none)))
}

fn strip(
    args: &Arguments<'_>,
    trim: for<'a> fn(&'a str, &dyn Fn(char) -> bool) -> &'a str,
) -> Fallible<Value> {
    let chars = args.optional(1, "chars").map(Value::text).transpose()?;
    Ok(trim(args[0].text()?, &|c| chars.map_or(c.is_whitespace(), |chars| chars.contains(c))).into())
}

fn split(args: &Arguments<'_>) -> Fallible<Value> {
    let text = args[0].text()?;
    match args.optional(1, "sep").map(Value::text).transpose()? {
        None => Ok(Value::list(text.split_whitespace().map(Value::from))),
        Some("") => Err(Fault::new("cannot split at an empty separator")),
        Some(separator) => Ok(Value::list(text.split(separator).map(Value::from))),
    }
}

fn join(args: &Arguments<'_>) -> Fallible<Value> {
    let (separator, items) = (args[0].text()?, args[1].items()?);
    check_items(separator.len().saturating_mul(items.len()))?;
    Ok(items.iter().map(Value::text).collect::<Fallible<Vec<_>>>()?.join(separator).into())
}

fn replace(args: &Arguments<'_>) -> Fallible<Value> {
    let (text, old, new) = (args[0].text()?, args[1].text()?, args[2].text()?);
    check_items(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new).into())
}
