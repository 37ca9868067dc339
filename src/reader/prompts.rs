//! The texts in `prompts/`, and the names under which they are asked.

use sha2::{Digest, Sha256};

use crate::languages::reading::regex;

pub const PROPOSE: &str = include_str!("../../prompts/propose.md");
pub const REVIEW: &str = include_str!("../../prompts/review.md");
pub const HARDEN: &str = include_str!("../../prompts/harden.md");
pub const INPUTS: &str = include_str!("../../prompts/inputs.md");

pub fn card() -> &'static str {
    include_str!("../../prompts/card.md").trim_end()
}

pub fn skill() -> String {
    filled(include_str!("../../prompts/skill.md"), &[("card", card())])
}

/// In one pass, so that a `{{name}}` in the user's text stays text.
pub fn filled(template: &str, parts: &[(&str, &str)]) -> String {
    let part = |hole: &regex::Captures<'_>| {
        parts.iter().find(|(name, _)| *name == &hole[1]).map_or("", |(_, text)| *text).to_string()
    };
    regex!(r"\{\{(\w+)\}\}").replace_all(template, part).trim_end().to_string() + "\n"
}

/// A prompt is known by what it follows from, and not by its very text. That has drawn values and learnt domains, which
/// the clock may change, and a rerun must not ask again for so little.
pub fn id(subject: &str, stage: &str, causes: &[&str]) -> String {
    let mut hash = Sha256::new();
    causes.iter().for_each(|cause| hash.update([&cause.len().to_le_bytes(), cause.as_bytes()].concat()));
    let name: String =
        subject.chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_').take(60).collect();
    format!("{name}-{stage}-{}", const_hex::encode(&hash.finalize()[..6]))
}

/// A block of Markdown that `text` cannot end.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

pub fn clipped(text: &str, most_bytes: usize) -> String {
    match text.len() <= most_bytes {
        true => text.into(),
        false => format!("{} [...]", &text[..text.floor_char_boundary(most_bytes)]),
    }
}
