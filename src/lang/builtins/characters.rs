//! Built-ins on the case and the class of characters.

use super::letters::Letters;
use super::{Arguments, Builtin, general};
use crate::lang::{Fallible, Fault, Value, unicode};

pub const TABLE: &[Builtin] = &[
    general("lower", 1, 1, |a| recased(a, |_, _| Case::Lower)),
    general("upper", 1, 1, |a| recased(a, |_, _| Case::Upper)),
    general("swapcase", 1, 1, |a| {
        recased(a, |c, _| {
            if c.is_uppercase() {
                Case::Lower
            } else if c.is_lowercase() {
                Case::Upper
            } else {
                Case::Same
            }
        })
    }),
    general("capitalize", 1, 1, |a| {
        recased(a, |_, before| if before.is_none() { Case::Title } else { Case::Lower })
    }),
    general("title", 1, 1, |a| {
        recased(a, |_, before| if before == Some(true) { Case::Lower } else { Case::Title })
    }),
    general("casefold", 1, 1, |a| Ok(unicode::folded(a[0].text()?).into())),
    general("normalize", 2, 2, normalize),
    general("isdigit", 1, 1, |a| every(a, unicode::is_digit)),
    general("isdecimal", 1, 1, |a| every(a, unicode::is_decimal)),
    general("isnumeric", 1, 1, |a| every(a, unicode::is_numeric)),
    general("isalpha", 1, 1, |a| every(a, unicode::is_letter)),
    general("isalnum", 1, 1, |a| every(a, |c| unicode::is_letter(c) || unicode::is_numeric(c))),
    general("isspace", 1, 1, |a| {
        Letters::of(&a[0])
            .map(|it| Value::Bool(!it.text.is_empty() && it.text.chars().all(|c| it.is_space(c))))
    }),
    general("isascii", 1, 1, |a| Ok(Value::Bool(Letters::of(&a[0])?.text.is_ascii()))),
    general("isprintable", 1, 1, |a| Ok(Value::Bool(a[0].text()?.chars().all(unicode::is_printable)))),
    general("isidentifier", 1, 1, |a| Ok(Value::Bool(unicode::is_identifier(a[0].text()?)))),
    general("islower", 1, 1, |a| cased(a, |c, _| c.is_lowercase())),
    general("isupper", 1, 1, |a| cased(a, |c, _| c.is_uppercase())),
    general("istitle", 1, 1, |a| cased(a, |c, is_inside_word| c.is_lowercase() == is_inside_word)),
    general("ord", 1, 1, |a| match Letters::of(&a[0])?.text.parse::<char>() {
        Ok(c) => Ok(Value::Int(u32::from(c).into())),
        Err(_) => Err(Fault::new("`ord` takes one character")),
    }),
    general("chr", 1, 1, |a| character(&a[0]).map(|c| c.to_string().into())),
];

enum Case {
    Lower,
    Upper,
    Title,
    Same,
}

pub fn character(code: &Value) -> Fallible<char> {
    let found = u32::try_from(code.index()?).ok().and_then(char::from_u32);
    found.ok_or_else(|| Fault::new(format!("{code} is no character's code")))
}

/// `choose` gets each character, and whether the one before it has a case.
fn recased(args: &Arguments<'_>, choose: fn(char, Option<bool>) -> Case) -> Fallible<Value> {
    let (letters, mut result, mut before) = (Letters::of(&args[0])?, String::new(), None);
    let lower = letters.text.to_lowercase();
    let mut lower = lower.chars();
    for c in letters.text.chars() {
        // Taken from the whole text, since the lower case of a sigma depends on its neighbours.
        let mut own_lower = lower.by_ref().take(c.to_lowercase().len());
        match if letters.is(c, |_| true) { choose(c, before) } else { Case::Same } {
            Case::Lower => result.extend(&mut own_lower),
            Case::Upper => result.extend(c.to_uppercase()),
            Case::Title => result += &unicode::titled(c),
            Case::Same => result.push(c),
        }
        own_lower.for_each(drop);
        before = Some(letters.is(c, unicode::is_cased));
    }
    Ok(letters.value(&result))
}

fn every(args: &Arguments<'_>, class: fn(char) -> bool) -> Fallible<Value> {
    Letters::of(&args[0])
        .map(|it| Value::Bool(!it.text.is_empty() && it.text.chars().all(|c| it.is(c, class))))
}

/// Whether some characters have a case, and all of them pass. `test` is told if one follows another that has.
fn cased(args: &Arguments<'_>, test: fn(char, bool) -> bool) -> Fallible<Value> {
    let letters = Letters::of(&args[0])?;
    let has_case = |c: char| letters.is(c, |c| c.is_lowercase() || c.is_uppercase() || unicode::is_title(c));
    let pairs = letters.text.chars().zip(" ".chars().chain(letters.text.chars()));
    let mut cased = pairs.filter(|&(c, _)| has_case(c)).peekable();
    Ok(Value::Bool(cased.peek().is_some() && cased.all(|(c, before)| test(c, has_case(before)))))
}

/// `normalize(form, text)` as in Python, or `text.normalize(form)` as in JavaScript.
fn normalize(args: &Arguments<'_>) -> Fallible<Value> {
    let (form, text) = (&args[usize::from(args.is_method)], &args[usize::from(!args.is_method)]);
    let normal = unicode::normalized(form.text()?, text.text()?);
    normal.map(Value::from).ok_or_else(|| Fault::new("the forms are NFC, NFD, NFKC and NFKD"))
}
