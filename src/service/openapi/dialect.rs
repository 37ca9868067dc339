//! JSON Schema's patterns are JavaScript's, which takes as plain letters much that Rust's syntax reserves.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// An escape, a class, a repetition count, or a brace that is none.
static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\[pPu]\{[^}]*\}|\\.|\[((?:\\.|[^\]\\])*)\]|\{\d+(?:,\d*)?\}|[{}]")
        .expect("the pattern is valid")
});
/// In a class: a dash beside a shorthand, an escape, or a letter that Rust reads as an operator.
static MEMBERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\[wdsWDS]-|-\\[wdsWDS]|\\.|[\[&~]").expect("the pattern is valid"));

pub fn translated(pattern: &str) -> String {
    let member = |found: &Captures<'_>| match &found[0] {
        reserved @ ("[" | "&" | "~") => format!("\\{reserved}"),
        dashed if dashed.len() == 3 && dashed.is_ascii() => dashed.replace('-', "\\-"),
        escape => escape.into(),
    };
    let part = |found: &Captures<'_>| match (found.get(1), &found[0]) {
        (Some(members), _) => format!("[{}]", MEMBERS.replace_all(members.as_str(), member)),
        (_, brace @ ("{" | "}")) => format!("\\{brace}"),
        (_, angle @ (r"\<" | r"\>")) => angle[1..].into(),
        (_, other) => other.into(),
    };
    PARTS.replace_all(pattern, part).into()
}

#[test]
fn what_javascript_takes_as_letters_stays_letters() {
    for (pattern, text) in [
        (r"^{[0-9]{2}}$", "{12}"),
        (r"^[\w-.]+$", "a-.b"),
        (r"^[[a&&~]+$", "[&~"),
        (r"^\<\p{L}\/\>$", "<é/>"),
    ] {
        assert!(Regex::new(&translated(pattern)).unwrap().is_match(text), "{pattern}");
    }
}
