//! Built-ins that search, cut and join text and bytes.

use super::characters::character;
use super::letters::Letters;
use super::{ANY_KEYWORD, Arguments, Builtin, MANY, OnObject, general};
use crate::lang::limits::check_items;
use crate::lang::{Fallible, Fault, Key, Value, format, unicode};

pub const TABLE: &[Builtin] = &[
    general("repr", 1, 1, |a| Ok(a[0].to_python_repr().into())).objects(OnObject::Own),
    general("format", 1, MANY, |a| match a.positional {
        [template, rest @ ..] if a.is_method => {
            format::filled(template.text()?, rest, a.keywords).map(Value::from)
        }
        [value] => Ok(value.to_python_str().into()),
        [value, style] => format::styled(value, style.text()?).map(Value::from),
        _ => Err(Fault::new("write `format(value, style)` or `template.format(...)`")),
    })
    .with(&[ANY_KEYWORD])
    .objects(OnObject::Text),
    general("strip", 1, 2, |a| strip(a, |text, cut| text.trim_matches(cut))),
    general("lstrip", 1, 2, |a| strip(a, |text, cut| text.trim_start_matches(cut))),
    general("rstrip", 1, 2, |a| strip(a, |text, cut| text.trim_end_matches(cut))),
    general("removeprefix", 2, 2, |a| remove(a, |text, part| text.strip_prefix(part))),
    general("removesuffix", 2, 2, |a| remove(a, |text, part| text.strip_suffix(part))),
    general("split", 1, 3, |a| split(a, End::Left)).with(&["sep", "maxsplit"]),
    general("rsplit", 1, 3, |a| split(a, End::Right)).with(&["sep", "maxsplit"]),
    general("splitlines", 1, 2, lines).with(&["keepends"]),
    general("partition", 2, 2, |a| partition(a, End::Left)),
    general("rpartition", 2, 2, |a| partition(a, End::Right)),
    general("join", 2, 2, join).objects(OnObject::Items),
    general("replace", 1, 4, |a| match a.positional {
        [Value::Moment(_) | Value::Date(_)] => super::times::replace(a),
        [_, _, _, ..] => replace(a),
        _ => Err(Fault::new(
            "`replace` takes text, the old part and the new; or a datetime and its new fields by name",
        )),
    })
    .with(&["count", "year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo"]),
    general("startswith", 2, 4, |a| has_end(a, |text, part| text.starts_with(part)))
        .empty_if(|a| a[1].is_nothing()),
    general("endswith", 2, 4, |a| has_end(a, |text, part| text.ends_with(part)))
        .empty_if(|a| a[1].is_nothing()),
    general("find", 2, 4, |a| Ok(position(a, End::Left)?.map_or(Value::Int(-1), Value::from))),
    general("rfind", 2, 4, |a| Ok(position(a, End::Right)?.map_or(Value::Int(-1), Value::from))),
    general("rindex", 2, 4, |a| position(a, End::Right)?.map(Value::from).ok_or_else(|| absent(a))),
    general("ljust", 2, 3, |a| padded(a, |_, _| 0)),
    general("rjust", 2, 3, |a| padded(a, |room, _| room)),
    general("center", 2, 3, |a| padded(a, |room, width| room / 2 + (room & width & 1))),
    general("zfill", 2, 2, zero_filled),
    general("expandtabs", 1, 2, expand_tabs).with(&["tabsize"]),
    general("maketrans", 1, 3, translation),
    general("translate", 2, 2, translate),
];

/// Where a search starts.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Left,
    Right,
}

pub fn absent(args: &Arguments<'_>) -> Fault {
    Fault::new(format!("{} is not in it", args[1].abridged(40)))
}

/// The part between the optional arguments `start` and `end`, and its position. `None` if `start` is past `end`.
fn window<'t>(text: &'t str, args: &Arguments<'_>) -> Fallible<Option<(&'t str, usize)>> {
    let length = text.chars().count() as i64;
    let counted = |at: i64| if at < 0 { (at + length).max(0) } else { at };
    let start = args.optional_index(2, "start")?.map_or(0, counted);
    let end = args.optional_index(3, "end")?.map_or(length, counted).min(length);
    let offset = |at: i64| text.char_indices().nth(at as usize).map_or(text.len(), |(offset, _)| offset);
    Ok((start <= end).then(|| (&text[offset(start)..offset(end)], start as usize)))
}

pub fn position(args: &Arguments<'_>, from: End) -> Fallible<Option<usize>> {
    let letters = Letters::of(&args[0])?;
    let part = letters.alike(&args[1])?;
    Ok(window(&letters.text, args)?.and_then(|(text, start)| {
        let offset = if from == End::Left { text.find(&*part) } else { text.rfind(&*part) }?;
        Some(start + text[..offset].chars().count())
    }))
}

pub fn count(args: &Arguments<'_>) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let part = letters.alike(&args[1])?;
    Ok(window(&letters.text, args)?.map_or(0, |(text, _)| text.matches(&*part).count()).into())
}

fn has_end(args: &Arguments<'_>, test: fn(&str, &str) -> bool) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let parts = args[1].as_list().unwrap_or(&args.positional[1..2]).iter().map(|part| letters.alike(part));
    let parts = parts.collect::<Fallible<Vec<_>>>()?;
    Ok(Value::Bool(
        window(&letters.text, args)?.is_some_and(|(text, _)| parts.iter().any(|part| test(text, part))),
    ))
}

fn strip(
    args: &Arguments<'_>,
    trim: for<'a> fn(&'a str, &dyn Fn(char) -> bool) -> &'a str,
) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let chars = letters.optional(args, 1, "chars")?;
    Ok(letters
        .value(trim(&letters.text, &|c| chars.as_ref().map_or(letters.is_space(c), |it| it.contains(c)))))
}

fn remove(args: &Arguments<'_>, cut: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    Ok(letters.value(cut(&letters.text, &letters.alike(&args[1])?).unwrap_or(&letters.text)))
}

/// An optional count, where a negative one means no limit.
fn limit(args: &Arguments<'_>, position: usize, name: &str) -> Fallible<usize> {
    Ok(args.optional_index(position, name)?.and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX - 1))
}

fn empty_separator() -> Fault {
    Fault::new("cannot split at an empty separator")
}

fn split(args: &Arguments<'_>, from: End) -> Fallible<Value> {
    let (letters, most) = (Letters::of(&args[0])?, limit(args, 2, "maxsplit")?);
    let mut parts: Vec<&str> = match letters.optional(args, 1, "sep")?.as_deref() {
        None => words(&letters, most, from),
        Some("") => return Err(empty_separator()),
        Some(separator) if from == End::Left => letters.text.splitn(most + 1, separator).collect(),
        Some(separator) => letters.text.rsplitn(most + 1, separator).collect(),
    };
    if from == End::Right {
        parts.reverse();
    }
    Ok(letters.values(parts))
}

/// In the order in which they are found. After `most` of them the rest is one.
fn words<'a>(letters: &'a Letters<'_>, most: usize, from: End) -> Vec<&'a str> {
    let (is_space, mut rest, mut words) = (|c: char| letters.is_space(c), &*letters.text, Vec::new());
    loop {
        rest = if from == End::Left {
            rest.trim_start_matches(is_space)
        } else {
            rest.trim_end_matches(is_space)
        };
        let cut = match from {
            End::Left => rest.split_once(is_space),
            End::Right => rest.rsplit_once(is_space).map(|(before, word)| (word, before)),
        };
        let Some((word, others)) = cut.filter(|_| words.len() < most) else {
            words.extend((!rest.is_empty()).then_some(rest));
            return words;
        };
        words.push(word);
        rest = others;
    }
}

fn lines(args: &Arguments<'_>) -> Fallible<Value> {
    let (letters, keeps_ends) =
        (Letters::of(&args[0])?, args.optional(1, "keepends").is_some_and(Value::truthy));
    let is_break = |c: char| if letters.are_bytes { "\r\n".contains(c) } else { unicode::is_line_break(c) };
    let (mut rest, mut lines) = (&*letters.text, Vec::new());
    while !rest.is_empty() {
        let (end, mark) = rest.match_indices(is_break).next().unwrap_or((rest.len(), ""));
        let next = end + mark.len() + usize::from(rest[end..].starts_with("\r\n"));
        lines.push(&rest[..if keeps_ends { next } else { end }]);
        rest = &rest[next..];
    }
    Ok(letters.values(lines))
}

fn partition(args: &Arguments<'_>, from: End) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let (text, separator) = (&*letters.text, &*letters.alike(&args[1])?);
    let around = |(before, after)| [before, separator, after];
    Ok(letters.values(match from {
        _ if separator.is_empty() => return Err(empty_separator()),
        End::Left => text.split_once(separator).map_or([text, "", ""], around),
        End::Right => text.rsplit_once(separator).map_or(["", "", text], around),
    }))
}

fn join(args: &Arguments<'_>) -> Fallible<Value> {
    let (separator, items) = (Letters::of(&args[0])?, args[1].items()?);
    check_items(separator.text.len().saturating_mul(items.len()))?;
    let parts = items.iter().map(|item| separator.alike(item)).collect::<Fallible<Vec<_>>>()?;
    Ok(separator.value(&parts.join(&*separator.text)))
}

fn replace(args: &Arguments<'_>) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let (old, new, most) = (letters.alike(&args[1])?, letters.alike(&args[2])?, limit(args, 3, "count")?);
    check_items(letters.text.matches(&*old).take(most).count().saturating_mul(new.len()))?;
    Ok(letters.value(&letters.text.replacen(&*old, &new, most)))
}

/// The width asked for, and how many characters the text lacks of it.
fn room(letters: &Letters<'_>, width: &Value) -> Fallible<(usize, usize)> {
    let width = usize::try_from(width.index()?).unwrap_or(0);
    check_items(width).map(|()| (width.saturating_sub(letters.text.chars().count()), width))
}

/// `on_left` gets the room and the width.
fn padded(args: &Arguments<'_>, on_left: fn(usize, usize) -> usize) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let (fill, (room, width)) =
        (letters.optional(args, 2, "fillchar")?.unwrap_or(" ".into()), room(&letters, &args[1])?);
    if fill.chars().count() != 1 {
        return Err(Fault::new("the fill must be one character"));
    }
    let left = on_left(room, width);
    Ok(letters.value(&format!("{}{}{}", fill.repeat(left), letters.text, fill.repeat(room - left))))
}

fn zero_filled(args: &Arguments<'_>) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let (sign, rest) = letters.text.split_at(usize::from(letters.text.starts_with(['+', '-'])));
    Ok(letters.value(&format!("{sign}{}{rest}", "0".repeat(room(&letters, &args[1])?.0))))
}

fn expand_tabs(args: &Arguments<'_>) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let size = usize::try_from(args.optional_index(1, "tabsize")?.unwrap_or(8)).unwrap_or(0);
    check_items(size.saturating_mul(letters.text.matches('\t').count()))?;
    let (mut result, mut column) = (String::new(), 0usize);
    for c in letters.text.chars() {
        let (shown, count) =
            if c == '\t' { (' ', column.checked_rem(size).map_or(0, |past| size - past)) } else { (c, 1) };
        result.extend(std::iter::repeat_n(shown, count));
        column = if "\r\n".contains(c) { 0 } else { column + count };
    }
    Ok(letters.value(&result))
}

/// The table for `translate`, from a record or from the characters to replace, their replacements and those to drop.
fn translation(args: &Arguments<'_>) -> Fallible<Value> {
    let code = |c: char| Value::Int(u32::from(c).into());
    if let [Value::Record(fields)] = args.positional {
        let key = |key: &Value| key.as_text().and_then(|text| text.parse().ok()).map_or(key.clone(), code);
        return Ok(Value::record(fields.iter().map(|(old, new)| (key(&old.0), new.clone()))));
    }
    let [old, new, dropped] = [0, 1, 2].map(|at| args.positional.get(at).map_or(Ok(""), Value::text));
    let (old, new) = (old?.chars(), new?.chars());
    if old.clone().count() != new.clone().count() {
        return Err(Fault::new("the two texts differ in length"));
    }
    Ok(Value::record(
        old.map(code).zip(new.map(code)).chain(dropped?.chars().map(|c| (code(c), Value::None))),
    ))
}

fn translate(args: &Arguments<'_>) -> Fallible<Value> {
    let Value::Record(table) = &args[1] else {
        return Err(Fault::expected("a table from `maketrans`", &args[1]));
    };
    let mut result = String::new();
    for c in args[0].text()?.chars() {
        match table.get(&Key(Value::Int(u32::from(c).into()))) {
            None => result.push(c),
            Some(Value::None) => {}
            Some(Value::Text(text)) => result += text,
            Some(code) => result.push(character(code)?),
        }
        check_items(result.len())?;
    }
    Ok(result.into())
}
