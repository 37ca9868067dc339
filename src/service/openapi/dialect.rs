//! JSON Schema's patterns are JavaScript's, which takes as plain letters much that Rust's syntax reserves.
//! Descriptions made from Java or Python code have those languages' escapes too.

use regex::{Captures, regex};

const JAVA_CLASSES: [&str; 10] =
    ["Alnum", "Alpha", "Blank", "Digit", "Graph", "Lower", "Print", "Punct", "Upper", "XDigit"];

fn escape(text: &str) -> String {
    let class = JAVA_CLASSES.iter().find(|name| text == format!(r"\p{{{name}}}"));
    let octal = text
        .strip_prefix('\\')
        .filter(|digits| digits.starts_with('0'))
        .and_then(|digits| u8::from_str_radix(digits, 8).ok());
    match (text, class, octal) {
        (_, Some(name), _) => format!("[[:{}:]]", name.to_lowercase()),
        (.., Some(code)) => format!(r"\x{code:02x}"),
        (r"\Z", ..) => r"\z".into(),
        (r"\<" | r"\>", ..) => text[1..].into(),
        _ => text.into(),
    }
}

/// A pattern need match only a part of a text, so one that is too short for `minLength` is given more letters.
pub fn lengthened(pattern: String, min_length: usize) -> String {
    let longest = regex_syntax::parse(&pattern).ok().and_then(|tree| tree.properties().maximum_len());
    let is_short = longest.is_some_and(|longest| longest < min_length);
    if is_short { format!("(?:{pattern})[a-z0-9]*") } else { pattern }
}

pub fn translated(pattern: &str) -> String {
    // An escape, a class, a repetition count, or a brace that is none.
    let parts = regex!(r"\\[pPu]\{[^}]*\}|\\0[0-7]{0,2}|\\.|\[((?:\\.|[^\]\\])*)\]|\{\d+(?:,\d*)?\}|[{}]");
    // In a class: a dash beside a shorthand, an escape, or a letter that Rust reads as an operator.
    let in_class = regex!(r"\\[wdsWDS]-|-\\[wdsWDS]|\\p\{\w*\}|\\0[0-7]{0,2}|\\.|[\[&~]");
    let member = |found: &Captures<'_>| match &found[0] {
        reserved @ ("[" | "&" | "~") => format!("\\{reserved}"),
        dashed if dashed.len() == 3 && dashed.is_ascii() => dashed.replace('-', "\\-"),
        other => escape(other),
    };
    let part = |found: &Captures<'_>| match (found.get(1), &found[0]) {
        (Some(members), _) => format!("[{}]", in_class.replace_all(members.as_str(), member)),
        (_, brace @ ("{" | "}")) => format!("\\{brace}"),
        (_, other) => escape(other),
    };
    parts.replace_all(pattern, part).into()
}

#[test]
fn letters_and_escapes_mean_what_their_authors_meant() {
    for (pattern, text) in [
        (r"^{[0-9]{2}}$", "{12}"),
        (r"^[\w-.]+$", "a-.b"),
        (r"^[[a&&~]+$", "[&~"),
        (r"^\<\p{L}\/\>$", "<é/>"),
        (r"\A\p{Print}[\p{Alnum}_]+\Z", "~a_1"),
        (r"^[^\000-\037]\040$", "a "),
    ] {
        assert!(regex::Regex::new(&translated(pattern)).unwrap().is_match(text), "{pattern}");
    }
}
