//! Text in quotes: prefixes, escapes, and the fields of f-strings.

use super::lexer::Token;
use super::{Mistake, Span, Value};

/// What the letters before the quote say.
#[derive(Clone, Copy)]
pub struct Prefix {
    length: usize,
    is_raw: bool,
    is_bytes: bool,
    is_template: bool,
}

impl Prefix {
    pub fn of(word: &str) -> Option<Self> {
        let is_known =
            ["", "r", "b", "f", "u", "rb", "br", "rf", "fr"].iter().any(|it| word.eq_ignore_ascii_case(it));
        is_known.then(|| Self {
            length: word.len(),
            is_raw: word.contains(['r', 'R']),
            is_bytes: word.contains(['b', 'B']),
            is_template: word.contains(['f', 'F']),
        })
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    prefix: Prefix,
    content: String,
    fields: Vec<Span>,
}

/// The literal that `text` starts with, and its length.
pub fn read(text: &str, prefix: Prefix) -> Result<(Token<'static>, usize), Mistake> {
    let opening = &text[prefix.length..];
    let mark =
        ["\"\"\"", "\'\'\'"].into_iter().find(|long| opening.starts_with(long)).unwrap_or(&opening[..1]);
    let mut reader =
        Reader { text, at: prefix.length + mark.len(), prefix, content: String::new(), fields: Vec::new() };
    while !reader.eat(mark) {
        match reader.next() {
            None => {
                return Err(Mistake::new(
                    Span::new(prefix.length, prefix.length + 1),
                    "this text has no closing quote",
                ));
            }
            Some('\\') => reader.escape()?,
            Some('{') if prefix.is_template && !reader.eat("{") => reader.field(0)?,
            Some('}') if prefix.is_template && !reader.eat("}") => {
                return Err(reader.mistake(reader.at - 1, "a `}` in an f-string is written `}}`"));
            }
            Some(c) => reader.push(c),
        }
    }
    let quoted = if prefix.is_template {
        Token::Template(reader.content, reader.fields)
    } else if prefix.is_bytes {
        let bytes: Result<Vec<u8>, _> = reader.content.chars().map(u8::try_from).collect();
        Token::Literal(Value::Bytes(bytes.map_err(|_| reader.mistake(0, "bytes go up to \\xff"))?.into()))
    } else {
        Token::Literal(reader.content.into())
    };
    Ok((quoted, reader.at))
}

impl Reader<'_> {
    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let is_next = self.rest().starts_with(wanted);
        self.at += if is_next { wanted.len() } else { 0 };
        is_next
    }

    fn mistake(&self, start: usize, message: impl Into<String>) -> Mistake {
        Mistake::new(Span::new(start, self.at), message)
    }

    fn push(&mut self, c: char) {
        let copies = if self.prefix.is_template && "{}".contains(c) { 2 } else { 1 };
        self.content.extend(std::iter::repeat_n(c, copies));
    }

    fn escape(&mut self) -> Result<(), Mistake> {
        const SIMPLE: [(char, char); 10] = [
            ('n', '\n'),
            ('r', '\r'),
            ('t', '\t'),
            ('a', '\x07'),
            ('b', '\x08'),
            ('f', '\x0c'),
            ('v', '\x0b'),
            ('\\', '\\'),
            ('"', '"'),
            ('\'', '\''),
        ];
        let start = self.at - 1;
        let Some(letter) = self.rest().chars().next() else { return Ok(()) };
        let (skipped, width, radix) = match letter {
            '\\' | '"' | '\'' if self.prefix.is_raw => {
                self.at += 1;
                self.content.extend(['\\', letter]);
                return Ok(());
            }
            _ if self.prefix.is_raw => (0, 0, 0),
            '\n' => (1, 0, 0),
            '0'..='7' => {
                (0, self.rest().bytes().take(3).take_while(|it| (b'0'..=b'7').contains(it)).count(), 8)
            }
            'x' => (1, 2, 16),
            'u' if !self.prefix.is_bytes => (1, 4, 16),
            'U' if !self.prefix.is_bytes => (1, 8, 16),
            'N' if !self.prefix.is_bytes => {
                let mistake = self.mistake(start, "characters have no names here");
                return Err(mistake.help("write its code, as in `\\u00e9`".to_string()));
            }
            _ => match SIMPLE.iter().find(|it| it.0 == letter) {
                Some(&(_, meant)) => {
                    self.content.push(meant);
                    (1, 0, 0)
                }
                None => (0, 0, 0),
            },
        };
        self.at += skipped;
        if width > 0 {
            let digits = self.rest().get(..width).filter(|digits| !digits.starts_with('+'));
            let code = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, radix).ok()?));
            let refuse = || {
                self.mistake(start, format!("`\\{letter}` needs a character's code in {width} hex digits"))
            };
            self.push(code.ok_or_else(refuse)?);
            self.at += width;
        } else if skipped == 0 {
            // As in Python an unknown escape keeps its backslash, so that `"\d+"` works in a pattern.
            self.content.push('\\');
        }
        Ok(())
    }

    /// A field after its `{`. Its format may have fields of its own.
    fn field(&mut self, depth: usize) -> Result<(), Mistake> {
        let start = self.at;
        let unclosed = || Mistake::new(Span::new(start - 1, start), "this field has no closing `}`");
        self.at += expression_length(self.rest()).filter(|_| depth < 2).ok_or_else(unclosed)?;
        let written = &self.text[start..self.at];
        // `{x=}` shows its own text first.
        let named = written.trim_end().strip_suffix('=');
        self.fields.push(Span::new(start, start + named.unwrap_or(written).len()));
        named.into_iter().flat_map(|_| written.chars()).for_each(|c| self.push(c));
        self.content += if named.is_some() && self.rest().starts_with('}') { "{!r" } else { "{" };
        loop {
            match self.next().ok_or_else(unclosed)? {
                '{' => self.field(depth + 1)?,
                '}' => break,
                c => self.content.push(c),
            }
        }
        self.content.push('}');
        Ok(())
    }
}

/// Up to the first `}`, `:` or `!` outside brackets and quotes.
fn expression_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
    let ends = |&(at, c): &(usize, char)| {
        match c {
            _ if quote.is_some() => quote = quote.filter(|&open| open != c),
            '"' | '\'' => quote = Some(c),
            '}' | ':' if depth == 0 => return true,
            '!' => return depth == 0 && !text[at..].starts_with("!="),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        false
    };
    text.char_indices().find(ends).map(|(at, _)| at)
}
