//! Text to tokens.

use num_bigint::BigInt;
use num_traits::Num;

use super::{Mistake, Span, Value, limits};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Literal(Value),
    Name(&'a str),
    /// An operator, a bracket or a keyword.
    Symbol(&'a str),
    End,
}

const KEYWORDS: [&str; 9] = ["and", "or", "not", "in", "is", "if", "else", "for", "lambda"];
/// Longer symbols come first.
const SYMBOLS: [&str; 31] = [
    "**", "//", "==", "!=", "~=", "<=", ">=", "<<", ">>", "+", "-", "*", "/", "%", "<", ">", "(", ")", "[",
    "]", "{", "}", ",", ":", ".", "=", "|", "&", "^", "~", "@",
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
    matches!(tokenize(text).as_deref(), Ok([(Token::Name(name), _), _]) if *name == text)
}

pub fn tokenize(text: &str) -> Result<Vec<(Token<'_>, Span)>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text;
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
    if text[word.len()..].starts_with(['"', '\'']) {
        if matches!(word, "" | "r" | "b") {
            return string(text, word).map(|(value, length)| (Token::Literal(value), length));
        }
        if word == "f" {
            let mistake = Mistake::new(Span::new(0, 2), "f-strings are not part of the language");
            return Err(mistake.help("join the parts with `+` and `str(...)`".to_string()));
        }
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

fn string(text: &str, prefix: &str) -> Result<(Value, usize), Mistake> {
    let mut chars = text.char_indices().skip(prefix.len());
    let mark = chars.next().map(|(_, c)| c);
    let mut content = String::new();
    while let Some((at, c)) = chars.next() {
        if Some(c) == mark {
            if prefix != "b" {
                return Ok((content.into(), at + 1));
            }
            let bytes: Result<Vec<u8>, _> = content.chars().map(u8::try_from).collect();
            let bytes = bytes.map_err(|_| Mistake::new(Span::new(0, at + 1), "bytes go up to \\xff"))?;
            return Ok((Value::Bytes(bytes.into()), at + 1));
        }
        if c != '\\' {
            content.push(c);
            continue;
        }
        let Some((_, escape)) = chars.next() else { break };
        match escape {
            _ if prefix == "r" => content.extend([c, escape]),
            'n' => content.push('\n'),
            'r' => content.push('\r'),
            't' => content.push('\t'),
            '0' => content.push('\0'),
            '\\' | '"' | '\'' => content.push(escape),
            'x' | 'u' | 'U' => {
                let width = [('x', 2), ('u', 4)].iter().find(|w| w.0 == escape).map_or(8, |w| w.1);
                let digits: String = chars.by_ref().take(width).map(|(_, digit)| digit).collect();
                let code = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                let message = format!("`\\{escape}` needs a character's code in {width} hex digits");
                content.push(code.ok_or_else(|| Mistake::new(Span::new(at, at + 2), message))?);
            }
            // As in Python, so that `"\d+"` works in a pattern.
            _ => content.extend([c, escape]),
        }
    }
    Err(Mistake::new(Span::new(prefix.len(), prefix.len() + 1), "this text has no closing quote"))
}
