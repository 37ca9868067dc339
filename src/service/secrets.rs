//! Keeps the values of environment variables out of what is shown and saved, however a service echoes them.

use std::sync::LazyLock;

use regex::{NoExpand, Regex, RegexBuilder};

use crate::lang::Value;
use crate::sorting::Sorting;

pub(super) static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}").expect("the pattern is valid"));

/// Anything shorter is too likely to stand in a reply by chance.
const SHORTEST_TEXT: usize = 4;
const SHORTEST_NUMBER: usize = 8;

/// The longest first, since one may contain another.
pub struct Secrets(Vec<Secret>);

struct Secret {
    value: String,
    spellings: Regex,
    /// `${NAME}`.
    variable: String,
}

/// A pattern for the letter as it is, or as JSON, a URL or XML escapes it.
fn spellings(letter: char) -> String {
    if letter.is_ascii_alphanumeric() {
        return letter.into();
    }
    let (text, code) = (letter.to_string(), u32::from(letter));
    let in_json: String = text.encode_utf16().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let in_url: String = text.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let named = match letter {
        ' ' => r"|\+".into(),
        '\n' => r"|\\+n".into(),
        '\t' => r"|\\+t".into(),
        '<' | '>' | '&' | '"' | '\'' => format!("|{}", quick_xml::escape::escape(&text)),
        _ => String::new(),
    };
    format!(r"(?:(?i:{in_json}|{in_url}|&#0*{code};|&#x0*{code:x};{named})|\\*{})", regex::escape(&text))
}

impl Secrets {
    /// The variables that `texts` name.
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut all = Vec::new();
        for variable in texts.flat_map(|text| VARIABLE.captures_iter(text)) {
            let whole = std::env::var(&variable[1]).unwrap_or_default();
            // Of "Bearer abc", a service may echo the token alone.
            let token = whole.trim().rsplit(' ').next().unwrap_or_default();
            all.extend([whole.trim(), token].map(|value| (value.to_string(), variable[0].to_string())));
        }
        all.retain(|it| it.0.len() >= SHORTEST_TEXT);
        all.order_by(|a, b| (b.0.len(), b).cmp(&(a.0.len(), a)));
        all.dedup();
        let secret = |(value, variable): (String, String)| {
            let mut pattern = RegexBuilder::new(&value.chars().map(spellings).collect::<String>());
            let spellings = pattern.size_limit(usize::MAX).build().expect("every letter is escaped");
            Secret { value, spellings, variable }
        };
        Self(all.into_iter().map(secret).collect())
    }

    pub fn hide(&self, text: &str) -> String {
        let hide = |text: String, it: &Secret| it.spellings.replace_all(&text, NoExpand(&it.variable)).into();
        self.0.iter().fold(text.into(), hide)
    }

    pub fn hide_in(&self, value: &Value) -> Value {
        match value {
            _ if self.0.is_empty() => value.clone(),
            Value::Text(text) => self.hide(text).into(),
            Value::List(_) | Value::Record(_) => value.map_items(|item| self.hide_in(item)),
            number if number.is_number() => {
                let digits = number.to_python_str();
                let echoed = self.0.iter().find(|it| it.value.len() >= SHORTEST_NUMBER && it.value == digits);
                echoed.map_or_else(|| number.clone(), |it| it.variable.as_str().into())
            }
            other => other.clone(),
        }
    }
}
