//! Numbers as people and spreadsheets write them.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::{Value, decimal};

const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-"];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([-+(]?)\p{Sc}?(-?)([\d.,]*\d[.,]?)((?i:e)[-+]?\d{1,4})?\p{Sc}?(%?)([-)]?)$")
        .expect("the pattern is valid")
});

/// What a file shows of how it marks decimals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    pub has_decimal_comma: Option<bool>,
    /// Commas do not separate its cells, so one in a number is likely a decimal comma.
    pub has_semicolons: bool,
}

/// The comma of `1,234` may mark decimals or thousands. So may the point of `1.234`, where semicolons separate cells.
pub struct Ambiguous;

/// Whether it is a usual way to write that there is no value.
pub fn is_missing(text: &str) -> bool {
    MISSING.contains(&text.trim().to_lowercase().as_str())
}

/// Whether the numbers among these have a decimal comma, if all that can be read in only one way agree.
pub fn have_decimal_comma<'a>(texts: impl Iterator<Item = &'a str>) -> Option<bool> {
    unanimous(texts.filter_map(|text| shows_comma(&NUMBER.captures(&compact(text))?[3])))
}

pub fn unanimous(mut votes: impl Iterator<Item = bool>) -> Option<bool> {
    votes.next().filter(|&first| votes.all(|vote| vote == first))
}

/// A number's text without grouping spaces, and with a plain minus.
fn compact(text: &str) -> String {
    text.chars()
        .filter(|&c| !c.is_whitespace() && !"'’_".contains(c))
        .map(|c| if "−–".contains(c) { '-' } else { c })
        .collect()
}

/// Whether these digits show a decimal comma or a decimal point; `None` for `1,234` or `12`.
fn shows_comma(digits: &str) -> Option<bool> {
    let last = digits.rfind([',', '.'])?;
    let is_comma = digits[last..].starts_with(',');
    match (digits[..last].contains(if is_comma { ',' } else { '.' }), digits[..last].contains([',', '.'])) {
        (true, _) => Some(!is_comma),
        (_, true) => Some(is_comma),
        _ => (digits.len() - last != 4 || !(1..=3).contains(&last) || digits.starts_with('0'))
            .then_some(is_comma),
    }
}

impl Marks {
    /// An exact number; `None` if the text is no number. `is_whole` says that an integer is expected.
    pub fn number(self, text: &str, is_whole: bool) -> Result<Option<Value>, Ambiguous> {
        let compact = compact(text);
        let Some(parts) = NUMBER.captures(&compact).filter(|it| (&it[1] == "(") == (&it[6] == ")")) else {
            return Ok(None);
        };
        let digits = &parts[3];
        let has_comma = match shows_comma(digits).or(self.has_decimal_comma) {
            Some(known) => known,
            None if self.has_semicolons && !is_whole && digits.contains('.') => return Err(Ambiguous),
            None if !digits.contains(',') => is_whole && self.has_semicolons && !digits.ends_with(".000"),
            None if is_whole => false,
            None if self.has_semicolons => true,
            None => return Err(Ambiguous),
        };
        let (mark, grouping) = if has_comma { (',', '.') } else { ('.', ',') };
        let whole = digits.split(mark).next().unwrap_or_default();
        if whole.contains(grouping) && whole.rsplit(grouping).next().is_some_and(|last| last.len() != 3) {
            return Ok(None);
        }
        let is_negative = [&parts[1], &parts[2], &parts[6]].iter().any(|sign| ["-", "("].contains(sign));
        let power = parts.get(4).and_then(|it| it.as_str()[1..].parse::<i32>().ok()).unwrap_or(0)
            - if parts[5].is_empty() { 0 } else { 2 };
        let plain = digits.replace(grouping, "").replace(mark, ".");
        Ok(decimal::parse(&format!("{}{plain}e{power}", if is_negative { "-" } else { "" })).map(Value::from))
    }
}
