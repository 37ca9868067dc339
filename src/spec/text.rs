//! A string from a spec that knows where each of its characters stands in the file.

use super::diagnostic::{Diagnostic, Place};
use crate::lang::{Expr, Mistake, Span, is_identifier, parse};

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub content: String,
    /// The string as the file spells it, quotes included, and its offset there.
    spelling: Option<(String, usize)>,
}

impl<T: Into<String>> From<T> for Text {
    fn from(content: T) -> Self {
        Self { content: content.into(), spelling: None }
    }
}

impl Text {
    pub(super) fn in_file(content: &str, source: &str, place: Place) -> Self {
        Self {
            content: content.into(),
            spelling: place.map(|place| (source[place.clone()].into(), place.start)),
        }
    }

    /// Text from outside any file, as if it stood in quotes at `offset`.
    pub fn at(content: &str, offset: usize) -> Self {
        Self { content: content.into(), spelling: Some((format!("|{content}|"), offset)) }
    }

    /// Where the whole string stands in the file.
    pub fn place(&self) -> Place {
        self.spelling.as_ref().map(|(spelling, start)| *start..start + spelling.len())
    }

    pub fn diagnostic(&self, mistake: Mistake) -> Diagnostic {
        let place = self.spelling.as_ref().map(|(spelling, start)| {
            let [from, to] =
                [mistake.span.start, mistake.span.end].map(|at| start + spelt_offset(spelling, at));
            from..to
        });
        Diagnostic::new(place, mistake.message).help(mistake.help)
    }

    pub fn parse(&self) -> Result<Expr, Diagnostic> {
        parse(&self.content).map_err(|mistake| self.diagnostic(mistake))
    }

    /// Splits `name: domain` or `name = value`.
    pub fn declaration(
        &self,
        separator: char,
        example: &str,
    ) -> Result<(String, Result<Expr, Diagnostic>), Diagnostic> {
        let split = self.content.split_once(separator).filter(|(name, _)| is_identifier(bare_name(name)));
        let Some((name, rest)) = split else {
            let message = format!("expected a name, then `{separator}`");
            let mistake = Mistake::new(Span::new(0, self.content.len()), message);
            return Err(self.diagnostic(mistake.help(format!("for example, \"{example}\""))));
        };
        // Blanks in place of the name keep the expression's offsets.
        let expr = parse(&format!("{}{rest}", " ".repeat(name.len() + 1)));
        Ok((bare_name(name).to_string(), expr.map_err(|mistake| self.diagnostic(mistake))))
    }

    /// Whether it declares `name?: domain`.
    pub fn declares_optional(&self) -> bool {
        self.content.split_once(':').is_some_and(|(name, _)| name.trim_end().ends_with('?'))
    }

    /// The content on one line, without its comments, which would seem to swallow what follows them.
    pub fn one_line(&self) -> String {
        self.content
            .lines()
            .map(|line| before_comment(line).trim())
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn bare_name(written: &str) -> &str {
    let name = written.trim();
    name.strip_suffix('?').unwrap_or(name).trim_end()
}

fn before_comment(line: &str) -> &str {
    let (mut quote, mut is_escaped) = (None, false);
    for (at, c) in line.char_indices() {
        match (c, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', Some(_)) => is_escaped = true,
            ('#', None) => return &line[..at],
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            _ => {}
        }
    }
    line
}

/// The offset in a TOML string's spelling of byte `wanted` of its content.
fn spelt_offset(spelling: &str, wanted: usize) -> usize {
    let has_escapes = spelling.starts_with('"');
    let is_long = spelling.len() >= 6 && (spelling.starts_with("\"\"\"") || spelling.starts_with("'''"));
    let mut rest = &spelling[if is_long { 3 } else { 1 }..];
    if is_long {
        rest = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest);
    }
    let mut taken = 0;
    loop {
        let escape = rest.strip_prefix('\\').filter(|_| has_escapes).and_then(|after| after.chars().next());
        let (spelt, meant) = match (escape, rest.chars().next()) {
            (Some(c), _) if c.is_whitespace() => (rest.len() - rest[1..].trim_start().len(), 0),
            (Some(c @ ('x' | 'u' | 'U')), _) => {
                let end = [('x', 4), ('u', 6)].iter().find(|width| width.0 == c).map_or(10, |width| width.1);
                let code = rest.get(2..end).and_then(|digits| u32::from_str_radix(digits, 16).ok());
                (end, code.and_then(char::from_u32).map_or(1, char::len_utf8))
            }
            (Some(_), _) => (2, 1),
            (None, Some(c)) => (c.len_utf8(), c.len_utf8()),
            (None, None) => return spelling.len(),
        };
        if taken >= wanted && meant > 0 {
            return spelling.len() - rest.len();
        }
        taken += meant;
        rest = rest.get(spelt..).unwrap_or_default();
    }
}
