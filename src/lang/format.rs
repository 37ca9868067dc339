//! Python's ways to put values into text: `format`, templates with `{}`, and `%`.

use num_bigint::BigInt;
use num_traits::Signed;
use regex::{Captures, Regex, regex};

use super::decimal::RoundingMode;
use super::display::with_python_exponent;
use super::limits::check_items;
use super::{Fallible, Fault, Value, access, arith, fraction};

/// The most digits after the point: a float has no more.
const MOST_PLACES: usize = 1100;

/// What follows the colon in `{x:>+10,.2f}`.
struct Style {
    fill: Option<char>,
    align: Option<char>,
    sign: Option<char>,
    shows_form: bool,
    pads_with_zeros: bool,
    width: usize,
    grouping: Option<char>,
    precision: Option<usize>,
    kind: Option<char>,
}

impl Style {
    fn parse(text: &str) -> Option<Self> {
        let style = regex!(
            r"(?s)^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?([0-9]*)([,_])?(?:\.([0-9]+))?([bcdeEfFgGosxX%])?$"
        );
        let parts = style.captures(text)?;
        let letter = |at: usize| parts.get(at).and_then(|part| part.as_str().chars().next());
        let number = |at: usize| letter(at).map(|_| parts[at].parse().unwrap_or(usize::MAX));
        Some(Self {
            fill: letter(1),
            align: letter(2),
            sign: letter(3).filter(|&sign| sign != '-'),
            shows_form: letter(4).is_some(),
            pads_with_zeros: letter(5).is_some(),
            width: number(6).unwrap_or(0),
            grouping: letter(7),
            precision: number(8),
            kind: letter(9),
        })
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.pads_with_zeros { '0' } else { ' ' })
    }

    /// `head` is a number's sign and prefix, after which `=` puts the padding.
    fn padded(&self, head: &str, body: &str, usual: char) -> String {
        let room = self.width.saturating_sub(head.len() + body.chars().count());
        let pad = |count: usize| self.fill().to_string().repeat(count);
        match self.align.unwrap_or(usual) {
            '<' => format!("{head}{body}{}", pad(room)),
            '^' => format!("{}{head}{body}{}", pad(room / 2), pad(room - room / 2)),
            '=' => format!("{head}{}{body}", pad(room)),
            _ => format!("{}{head}{body}", pad(room)),
        }
    }

    fn number(&self, is_negative: bool, prefix: &str, body: &str) -> String {
        let head: String =
            (if is_negative { Some('-') } else { self.sign }).into_iter().chain(prefix.chars()).collect();
        let (usual, is_decimal) = (
            if self.pads_with_zeros { '=' } else { '>' },
            !self.kind.is_some_and(|kind| "boxX".contains(kind)),
        );
        let (whole, rest) =
            body.split_at(body.find(|c: char| !c.is_ascii_digit() && is_decimal).unwrap_or(body.len()));
        let Some(mark) = self.grouping.filter(|_| !whole.is_empty()) else {
            return self.padded(&head, body, usual);
        };
        // Zeros that pad a number are grouped with its digits.
        let is_zero_padded = self.fill() == '0' && self.align.unwrap_or(usual) == '=';
        let least = if is_zero_padded { self.width.saturating_sub(head.len() + rest.len()) } else { 0 };
        let (mut digits, mut reversed, size) =
            (whole.chars().rev().peekable(), Vec::new(), if is_decimal { 3 } else { 4 });
        while digits.peek().is_some() || reversed.len() < least {
            reversed.extend((reversed.len() % (size + 1) == size).then_some(mark));
            reversed.push(digits.next().unwrap_or('0'));
        }
        self.padded(&head, &(reversed.into_iter().rev().collect::<String>() + rest), usual)
    }

    fn integer(&self, n: &BigInt) -> Option<String> {
        let (prefix, digits) = match self.kind {
            _ if self.precision.is_some() => return None,
            None | Some('d') => ("", n.abs().to_string()),
            Some('b') => ("0b", n.abs().to_str_radix(2)),
            Some('o') => ("0o", n.abs().to_str_radix(8)),
            Some('x') => ("0x", n.abs().to_str_radix(16)),
            Some('X') => ("0X", n.abs().to_str_radix(16).to_uppercase()),
            Some('c') => return Some(self.padded("", &char::from_u32(n.try_into().ok()?)?.to_string(), '>')),
            _ => return None,
        };
        Some(self.number(n.is_negative(), if self.shows_form { prefix } else { "" }, &digits))
    }

    /// A decimal or a fraction with a fixed number of places, rounded once.
    fn exact(&self, number: &Value, places: usize) -> Option<String> {
        let (number, ending) = (number.as_fraction()?, if self.kind == Some('%') { "%" } else { "" });
        let scale = BigInt::from(10).pow((places + 2 * ending.len()) as u32);
        let digits = format!(
            "{:0>1$}",
            fraction::whole(&(number.abs() * scale), RoundingMode::HalfEven).to_string(),
            places + 1
        );
        let (whole, rest) = digits.split_at(digits.len() - places);
        Some(self.number(
            number.is_negative(),
            "",
            &format!("{whole}{}{rest}{ending}", if places > 0 { "." } else { "" }),
        ))
    }

    fn float(&self, x: f64) -> Option<String> {
        let (size, places) = (x.abs(), self.precision.unwrap_or(6));
        let mut body = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            Some('b' | 'c' | 'd' | 'o' | 's' | 'x') => return None,
            _ if !x.is_finite() => Value::Float(size).to_python_str(),
            Some('f') => format!("{size:.places$}"),
            Some('%') => format!("{:.places$}", size * 100.0),
            Some('e') => scientific(size, places),
            None if self.precision.is_none() => Value::Float(size).to_python_str(),
            _ => self.general(size, places.max(1)),
        };
        if self.shows_form && x.is_finite() && !body.contains('.') {
            body.insert(body.find('e').unwrap_or(body.len()), '.');
        }
        body.extend(self.kind.filter(|&kind| kind == '%'));
        let is_upper = self.kind.is_some_and(char::is_uppercase);
        Some(self.number(
            x.is_sign_negative() && !x.is_nan(),
            "",
            &if is_upper { body.to_uppercase() } else { body },
        ))
    }

    /// This many significant digits, with an exponent only if the number is very large or small.
    fn general(&self, size: f64, digits: usize) -> String {
        let long = scientific(size, digits - 1);
        let power: i64 = long.split_once('e').and_then(|(_, power)| power.parse().ok()).unwrap_or(0);
        // With no kind given, a plain number keeps a digit after its point.
        let is_plain = (-4..digits as i64 - i64::from(self.kind.is_none())).contains(&power);
        let text = if is_plain { format!("{size:.*}", (digits as i64 - 1 - power) as usize) } else { long };
        let (number, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
        let short = if number.contains('.') && !self.shows_form {
            number.trim_end_matches('0').trim_end_matches('.')
        } else {
            number
        };
        format!(
            "{short}{}{exponent}",
            if is_plain && self.kind.is_none() && !short.contains('.') { ".0" } else { "" }
        )
    }
}

fn scientific(size: f64, places: usize) -> String {
    with_python_exponent(format!("{size:.places$e}"))
}

/// `format(value, style)`.
pub fn styled(value: &Value, written: &str) -> Fallible<String> {
    let refuse = || Fault::new(format!("`{written}` is not a format for {}", value.type_name()));
    match value {
        _ if written.is_empty() => return Ok(value.to_python_str()),
        Value::Date(date) => return jiff::fmt::strtime::format(written, *date).map_err(|_| refuse()),
        Value::Moment(moment) => {
            let mut parts = jiff::fmt::strtime::BrokenDownTime::from(moment.wall);
            parts.set_offset(moment.offset);
            // Python's `%f` always has six digits.
            return parts.to_string(written.replace("%f", "%6f")).map_err(|_| refuse());
        }
        _ => {}
    }
    let style =
        Style::parse(written).filter(|style| style.precision.is_none_or(|places| places <= MOST_PLACES));
    let style = style.ok_or_else(refuse)?;
    check_items(style.width)?;
    let is_exact = value.is_decimal() || value.is_fraction();
    let own_places = || value.to_python_str().split_once('.').map_or(0, |(_, digits)| digits.len());
    let text = match (value.as_text(), value.as_big(), style.kind) {
        (Some(text), _, None | Some('s'))
            if style.sign.or(style.grouping).is_none() && style.align != Some('=') =>
        {
            Some(style.padded(
                "",
                &text.chars().take(style.precision.unwrap_or(usize::MAX)).collect::<String>(),
                '<',
            ))
        }
        (_, Some(n), None | Some('b' | 'c' | 'd' | 'o' | 'x' | 'X')) => style.integer(&n),
        (.., None | Some('f' | 'F')) if value.is_decimal() && style.precision.is_none() => {
            style.exact(value, own_places())
        }
        (.., Some('f' | 'F' | '%')) if is_exact => style.exact(value, style.precision.unwrap_or(6)),
        _ => arith::to_float(value).ok().and_then(|x| style.float(x)),
    };
    text.ok_or_else(refuse)
}

/// `pattern` with each match replaced.
fn replaced(
    text: &str,
    pattern: &Regex,
    mut replace: impl FnMut(&Captures<'_>) -> Fallible<String>,
) -> Fallible<String> {
    let (mut result, mut done) = (String::new(), 0);
    for found in pattern.captures_iter(text) {
        result += &text[done..found.get_match().start()];
        result += &replace(&found)?;
        check_items(result.len())?;
        done = found.get_match().end();
    }
    Ok(result + &text[done..])
}

fn too_few() -> Fault {
    Fault::new("the template has more fields than there are values")
}

/// `template.format(*values, **named)`.
pub fn filled(template: &str, values: &[Value], named: &[(&str, Value)]) -> Fallible<String> {
    fn fill(
        template: &str,
        next: &mut usize,
        (values, named): (&[Value], &[(&str, Value)]),
    ) -> Fallible<String> {
        let field = regex!(r"\{\{|\}\}|\{([^{}!:]*)(?:!([rs]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]");
        replaced(template, field, |found| {
            let Some(name) = found.get(1).map(|part| part.as_str()) else {
                let single = found[0].get(1..).filter(|brace| !brace.is_empty()).map(String::from);
                return single.ok_or_else(|| Fault::new("a brace in a template is written twice"));
            };
            let value = match name.parse::<usize>() {
                Ok(at) => values.get(at),
                _ if name.is_empty() => values.get(std::mem::replace(next, *next + 1)),
                _ => named.iter().find(|(known, _)| *known == name).map(|(_, value)| value),
            };
            let value = value.ok_or_else(too_few)?;
            let style = fill(found.get(3).map_or("", |part| part.as_str()), next, (values, named))?;
            match found.get(2).map(|part| part.as_str()) {
                Some("r") => styled(&value.to_python_repr().into(), &style),
                Some(_) => styled(&value.to_python_str().into(), &style),
                None => styled(value, &style),
            }
        })
    }
    fill(template, &mut 0, (values, named))
}

/// `template % given`. A list is the values, unless the template has one field and the list has another length.
pub fn percent(template: &str, given: &Value) -> Fallible<String> {
    let conversion = regex!(r"(?s)%(?:\(([^)]*)\))?([-+ #0]*)([0-9]*)(\.[0-9]+)?(.?)");
    let fields =
        conversion.captures_iter(template).filter(|found| &found[5] != "%" && found.get(1).is_none()).count();
    let listed = given.as_list().filter(|items| items.len() == fields || fields != 1);
    let mut values = listed.unwrap_or(std::slice::from_ref(given)).iter();
    let text = replaced(template, conversion, |found| {
        let (flags, width, precision, kind) =
            (&found[2], &found[3], found.get(4).map_or("", |part| part.as_str()), &found[5]);
        let value = match found.get(1) {
            _ if kind == "%" => return Ok("%".into()),
            Some(name) => access::field(given, name.as_str())?,
            None => values.next().ok_or_else(too_few)?.clone(),
        };
        let flag =
            |any: &str| any.chars().find(|&flag| flags.contains(flag)).map(String::from).unwrap_or_default();
        let (align, zeros) = if flags.contains('-') { ("<", String::new()) } else { ("", flag("0")) };
        let numeric = format!("{align}{}{}{zeros}{width}{precision}", flag("+ "), flag("#"));
        let textual = format!("{}{width}{precision}", if align.is_empty() { ">" } else { align });
        match kind {
            "s" => styled(&value.to_python_str().into(), &textual),
            "r" => styled(&value.to_python_repr().into(), &textual),
            "d" | "i" if value.as_big().is_none() => {
                styled(&arith::to_integer(value.number()?.trunc())?, &(numeric + "d"))
            }
            "d" | "i" => styled(&value, &(numeric + "d")),
            "" => Err(Fault::new("a `%` in a template is written twice")),
            _ => styled(&value, &(numeric + kind)),
        }
    })?;
    if values.next().is_some() && !matches!(given, Value::Record(_)) {
        return Err(Fault::new("the template has fewer fields than there are values"));
    }
    Ok(text)
}
