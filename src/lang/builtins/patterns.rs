//! Python's `re`. A match is the list of its groups, the whole first, and no match is `None`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use fancy_regex::{Captures, Regex};

use super::{Arguments, Builtin, general};
use crate::lang::{Fallible, Fault, Recipe, Step, Value};

const MOST_COMPILED: usize = 64;

pub const TABLE: &[Builtin] = &[
    general("re.search", 2, 2, |args| first_match(args, ("", ""))),
    general("re.match", 2, 2, |args| first_match(args, (r"\A", ""))),
    general("re.fullmatch", 2, 2, |args| first_match(args, (r"\A", r"\z"))),
    general("re.findall", 2, 2, find_all),
    general("re.compile", 1, 2, |args| {
        let flags = args.optional(1, "flags").map_or(Ok(""), Value::text)?;
        Ok(Recipe::new(Step::Pattern, "re.compile", &[args[0].text()?.into(), flags.into()]).into())
    }),
    general("group", 1, 2, |args| {
        let place = usize::try_from(args.optional_index(1, "group")?.unwrap_or(0)).ok();
        let groups = args[0].as_list().ok_or_else(|| Fault::expected("a match", &args[0]))?;
        place
            .and_then(|place| groups.get(place).cloned())
            .ok_or_else(|| Fault::new("the pattern has no such group"))
    }),
    general("groups", 1, 1, |args| {
        let groups = args[0].as_list().ok_or_else(|| Fault::expected("a match", &args[0]))?;
        Ok(Value::list(groups.iter().skip(1).cloned()))
    }),
];

/// The pattern in the engine's spelling. Python's `$` also matches before a last line break.
fn respelt(pattern: &str) -> String {
    let (mut spelt, mut letters, mut class_start) = (String::new(), pattern.chars().enumerate(), None);
    while let Some((at, letter)) = letters.next() {
        match (letter, class_start) {
            ('\\', _) => match letters.next().map(|(_, next)| next) {
                Some('Z') => spelt += r"\z",
                Some(next @ ('<' | '>')) => spelt.push(next),
                next => spelt.extend(['\\'].into_iter().chain(next)),
            },
            ('[', None) => {
                class_start = Some(at + 1);
                spelt.push(letter);
            }
            ('^', Some(start)) if at == start && spelt.ends_with('[') => {
                class_start = Some(at + 1);
                spelt.push(letter);
            }
            (']', Some(start)) if at > start => {
                class_start = None;
                spelt.push(letter);
            }
            ('[' | ']' | '&' | '~', Some(_)) => spelt.extend(['\\', letter]),
            ('$', None) => spelt += r"(?:$|(?=\n\z))",
            _ => spelt.push(letter),
        }
    }
    spelt
}

fn compiled(pattern: &Value, (before, after): (&str, &str)) -> Fallible<Rc<Regex>> {
    thread_local!(static KNOWN: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default());
    let source = format!("{before}(?:{}){after}", respelt(pattern.text()?));
    KNOWN.with_borrow_mut(|known| {
        if let Some(regex) = known.get(&source) {
            return Ok(regex.clone());
        }
        let regex =
            Regex::new(&source).map_err(|error| Fault::new(format!("the pattern is not valid: {error}")))?;
        if known.len() >= MOST_COMPILED {
            known.clear();
        }
        Ok(known.entry(source).or_insert(Rc::new(regex)).clone())
    })
}

fn too_slow(error: fancy_regex::Error) -> Fault {
    Fault::limit(format!("the pattern takes too many steps: {error}"))
}

fn first_match(args: &Arguments<'_>, anchors: (&str, &str)) -> Fallible<Value> {
    let regex = compiled(&args[0], anchors)?;
    let found = regex.captures(args[1].text()?).map_err(too_slow)?;
    let groups = |found: Captures<'_, str>| {
        Value::list(found.iter().map(|group| group.map_or(Value::None, |group| group.as_str().into())))
    };
    Ok(found.map(groups).unwrap_or_default())
}

fn find_all(args: &Arguments<'_>) -> Fallible<Value> {
    let (regex, text) = (compiled(&args[0], ("", ""))?, args[1].text()?);
    let (mut all, mut start) = (Vec::new(), 0);
    // The engine's own iterator leaves out an empty match just after another match, which Python has.
    while start <= text.len()
        && let Some(found) = regex.captures_from_pos(text, start).map_err(too_slow)?
    {
        let groups: Vec<Value> =
            found.iter().map(|group| group.map_or("", |group| group.as_str()).into()).collect();
        all.push(match &groups[..] {
            [one] | [_, one] => one.clone(),
            several => Value::list(several[1..].iter().cloned()),
        });
        let whole = found.get(0).map_or(start..start, |whole| whole.range());
        let next = text[whole.end..].chars().next().map_or(1, char::len_utf8);
        start = whole.end + if whole.is_empty() { next } else { 0 };
    }
    Ok(Value::list(all))
}
