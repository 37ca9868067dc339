//! Text to tokens.

use num_bigint::BigInt;
use num_traits::Num;

use super::quoted::{self, Prefix};
use super::{Mistake, Span, Value, limits};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Literal(Value),
    /// An f-string: its template for `format`, and where in it the expression of each field stands.
    Template(String, Vec<Span>),
    Name(&'a str),
    /// An operator, a bracket or a keyword.
    Symbol(&'a str),
    End,
}

const KEYWORDS: [&str; 9] = ["and", "or", "not", "in", "is", "if", "else", "for", "lambda"];
/// Longer symbols come first.
const SYMBOLS: [&str; 32] = [
    "...", "**", "//", "==", "!=", "~=", "<=", ">=", "<<", ">>", "+", "-", "*", "/", "%", "<", ">", "(", ")",
    "[", "]", "{", "}", ",", ":", ".", "=", "|", "&", "^", "~", "@",
];
const FOREIGN: [(&str, &str); 12] = [
    ("===", "=="),
    ("!==", "!="),
    ("&&", "and"),
    ("||", "or"),
    ("=~", "~="),
    ("=<", "<="),
    ("=>", ">="),
    ("≈", "~="),
    ("≤", "<="),
    ("≥", ">="),
    ("−", "-"),
    ("×", "*"),
];

pub fn is_identifier(text: &str) -> bool {
    matches!(tokenize(text, 0).as_deref(), Ok([(Token::Name(name), _), _]) if *name == text)
}

/// The tokens of `text` from the offset `from` on. Those in an f-string's fields are left to the parser.
pub fn tokenize(text: &str, from: usize) -> Result<Vec<(Token<'_>, Span)>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = &text[from..];
    loop {
        rest = rest.trim_start();
        if rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
            continue;
        }
        let start = text.len() - rest.len();
        if rest.is_empty() {
            let end = text.trim_end().len();
            tokens.push((Token::End, Span::new(end, end)));
            return Ok(tokens);
        }
        let (token, length) = next_token(rest).map_err(|mut mistake| {
            mistake.span = Span::new(start + mistake.span.start, start + mistake.span.end);
            mistake
        })?;
        tokens.push((token, Span::new(start, start + length)));
        rest = &rest[length..];
    }
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

fn next_token(text: &str) -> Result<(Token<'_>, usize), Mistake> {
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        return number(text).map(|(value, length)| (Token::Literal(value), length));
    }
    let word = &text[..word_length(text)];
    if let Some(prefix) = Prefix::of(word).filter(|_| text[word.len()..].starts_with(['"', '\''])) {
        return quoted::read(text, prefix);
    }
    let token = match word {
        "" => return symbol(text).map(|symbol| (Token::Symbol(symbol), symbol.len())),
        "True" => Token::Literal(Value::Bool(true)),
        "False" => Token::Literal(Value::Bool(false)),
        "None" => Token::Literal(Value::None),
        _ if KEYWORDS.contains(&word) => Token::Symbol(word),
        _ => Token::Name(word),
    };
    Ok((token, word.len()))
}

fn symbol(text: &str) -> Result<&'static str, Mistake> {
    if let Some((foreign, ours)) = FOREIGN.iter().find(|(foreign, _)| text.starts_with(foreign)) {
        let mistake = Mistake::new(Span::new(0, foreign.len()), format!("`{foreign}` is not an operator"));
        return Err(mistake.help(format!("write `{ours}`")));
    }
    SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)).ok_or_else(|| {
        let c = text.chars().next().unwrap_or_default();
        let help = match c {
            '!' => Some("write `not`"),
            '?' => Some("write `x if condition else y`"),
            '“' | '”' | '‘' | '’' => Some("use straight quotes"),
            _ => None,
        };
        Mistake::new(Span::new(0, c.len_utf8()), format!("unexpected character `{}`", c.escape_debug()))
            .help(help.map(String::from))
    })
}

fn number(text: &str) -> Result<(Value, usize), Mistake> {
    let radix = match text.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ => 10,
    };
    let mut length = word_length(text);
    if radix == 10 {
        if text[length..].starts_with('.') {
            length += 1 + word_length(&text[length + 1..]);
        }
        if text[..length].ends_with(['e', 'E']) && text[length..].starts_with(['+', '-']) {
            length += 1 + word_length(&text[length + 1..]);
        }
    }
    let span = Span::new(0, length);
    limits::check_bits(length as u64 * 4).map_err(|fault| fault.into_mistake(span))?;
    let digits = text[if radix == 10 { 0 } else { 2 }..length].replace('_', "");
    let value = BigInt::from_str_radix(&digits, radix).map(Value::from).ok();
    match value.or_else(|| digits.parse().ok().filter(|_| radix == 10).map(Value::Float)) {
        Some(value) => Ok((value, length)),
        None => Err(Mistake::new(span, format!("`{}` is not a number", &text[..length]))
            .help("a product needs its `*`, as in `2 * x`".to_string())),
    }
}
