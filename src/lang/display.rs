//! Values as text, in the language's own syntax.

use std::fmt::{self, Display, Formatter, Write};

use super::{KEYWORDS, Key, Value, unicode};

/// `{}` drops the `.0` of whole floats, for reports. `{:#}` keeps it, so the text parses back as it was.
impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("None"),
            Self::Bool(flag) => out.write_str(if *flag { "True" } else { "False" }),
            Self::Int(n) => write!(out, "{n}"),
            Self::Big(n) => write!(out, "{n}"),
            Self::Float(x) if x.is_nan() => out.write_str("nan"),
            Self::Float(x) => {
                let text = format!("{x:?}");
                let keeps_point = out.alternate() || text == "-0.0";
                out.write_str(if keeps_point { &text } else { text.strip_suffix(".0").unwrap_or(&text) })
            }
            Self::Decimal(number) if out.alternate() => {
                write!(out, "decimal(\"{}\")", number.to_plain_string())
            }
            Self::Decimal(number) => out.write_str(&number.to_plain_string()),
            Self::Fraction(number) => write!(out, "Fraction({}, {})", number.numer(), number.denom()),
            Self::Date(date) => write!(out, "date(\"{date}\")"),
            Self::Moment(moment) => {
                let zone = moment.zone.as_ref().map(|zone| format!(", zone=\"{zone}\"")).unwrap_or_default();
                write!(out, "datetime(\"{}\"{zone})", moment.iso_text())
            }
            Self::Duration(duration) => {
                let whole = |unit| (unit, duration.field(unit).unwrap_or_default());
                let parts = [whole("days"), whole("seconds"), ("microseconds", duration.past_second())];
                let shown = parts
                    .iter()
                    .filter(|(unit, count)| count.truthy() || (!self.truthy() && *unit == "seconds"));
                enclose(out, "timedelta(", shown, ")", |out, (unit, count)| write!(out, "{unit}={count}"))
            }
            Self::Object(object) => object.fmt(out),
            Self::Recipe(recipe) => recipe.fmt(out),
            // Rust's own test for characters that a reader could not see, which counts combining marks too.
            Self::Text(text) => quote(text, '"', |c| c.escape_debug().len() == 1, out),
            Self::Bytes(bytes) => write!(out, "b\"{}\"", bytes.escape_ascii()),
            Self::Row(row) if !out.alternate() => {
                enclose(out, "(", row.names.iter().zip(&row.items), ")", |out, (name, item)| {
                    write!(out, "{name}={item}")
                })
            }
            Self::List(_) | Self::View(_) | Self::Row(_) | Self::Array(_) => {
                enclose(out, "[", self.as_list().into_iter().flatten(), "]", |out, item| item.fmt(out))
            }
            Self::Set(items) if items.is_empty() => out.write_str("set()"),
            Self::Set(items) => enclose(out, "{", items.iter(), "}", |out, item| item.0.fmt(out)),
            Self::Record(fields) => enclose(out, "{", fields.iter(), "}", |out, (key, value)| {
                key.0.fmt(out)?;
                out.write_str(": ")?;
                value.fmt(out)
            }),
            Self::Member(member) => Self::Text(member.0.clone()).fmt(out),
            Self::Bounded(number, _) => number.fmt(out),
            _ if self.is_undefined() => out.write_str(super::recipe::UNDEFINED),
            Self::Typed(typed) => typed.value.fmt(out),
        }
    }
}

impl Value {
    /// What Python's `str` gives.
    pub fn to_python_str(&self) -> String {
        match self.bare() {
            Self::Text(text) => text.to_string(),
            Self::Date(date) => date.to_string(),
            Self::Moment(moment) => moment.iso_text().replacen('T', " ", 1),
            Self::Duration(duration) => duration.to_string(),
            Self::Decimal(number) => number.to_plain_string(),
            number @ Self::Float(_) => with_python_exponent(format!("{number:#}")),
            Self::Fraction(number) => number.to_string(),
            _ => self.to_python_repr(),
        }
    }

    /// As it stands in a command's argument or in a request.
    pub fn to_plain_text(&self) -> String {
        match self.time_as_plain() {
            Some(Self::Float(seconds)) => seconds.to_string(),
            plain => plain.as_ref().unwrap_or(self).to_python_str(),
        }
    }

    /// What Python's `repr` gives.
    pub fn to_python_repr(&self) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        let mark = |has_single: bool, has_double: bool| if has_single && !has_double { '"' } else { '\'' };
        match (self.bare(), self.as_list()) {
            (_, Some(items)) => format!("[{}]", joined(items.iter().map(Self::to_python_repr).collect())),
            (Self::Text(text), _) => fmt::from_fn(|out| {
                quote(text, mark(text.contains('\''), text.contains('"')), unicode::is_printable, out)
            })
            .to_string(),
            (Self::Bytes(bytes), _) => {
                let mark = mark(bytes.contains(&b'\''), bytes.contains(&b'"'));
                let spelt = |&byte: &u8| match char::from(byte) {
                    other @ ('"' | '\'') if other != mark => other.to_string(),
                    _ => byte.escape_ascii().to_string(),
                };
                format!("b{mark}{}{mark}", bytes.iter().map(spelt).collect::<String>())
            }
            (Self::Set(items), _) if !items.is_empty() => {
                format!("{{{}}}", joined(items.iter().map(|item| item.0.to_python_repr()).collect()))
            }
            (Self::Record(fields), _) => {
                let field = |(key, value): (&Key, &Value)| {
                    format!("{}: {}", key.0.to_python_repr(), value.to_python_repr())
                };
                format!("{{{}}}", joined(fields.iter().map(field).collect()))
            }
            (Self::Float(_), _) => self.to_python_str(),
            (Self::Decimal(_), _) => format!("Decimal('{self}')"),
            (Self::Date(date), _) => {
                format!("datetime.date({}, {}, {})", date.year(), date.month(), date.day())
            }
            (Self::Duration(duration), _) if duration.nanoseconds == 0 => "datetime.timedelta(0)".into(),
            (Self::Duration(_), _) => format!("datetime.{self}"),
            (Self::Moment(moment), _) => moment.python_repr(),
            (other, _) => format!("{other:#}"),
        }
    }

    /// A call of `function` as a relation would write it, with each argument cut to about `width` characters.
    pub fn call_text(function: &str, args: &[Value], width: usize) -> String {
        if super::Recipe::operation(args).is_some() {
            return args[0].abridged(3 * width);
        }
        let given = args.iter().rposition(|arg| !arg.is_omitted()).map_or(0, |last| last + 1);
        let written = |arg: &Value| match arg.get(KEYWORDS) {
            Some(Value::Record(named)) if arg.length() == Some(1) => {
                let pairs = named
                    .iter()
                    .map(|(name, value)| format!("{}={}", name.0.to_python_str(), value.abridged(width)));
                Vec::from_iter(pairs).join(", ")
            }
            _ => arg.abridged(width),
        };
        format!("{function}({})", Vec::from_iter(args[..given].iter().map(written)).join(", "))
    }

    /// The value cut to about `width` characters.
    pub fn abridged(&self, width: usize) -> String {
        if let Some(picture) = self.as_picture().filter(|picture| width < picture.width * picture.height * 30)
        {
            return format!("<picture, {} wide and {} high>", picture.width, picture.height);
        }
        let text = self.to_string();
        match text.char_indices().nth(width) {
            Some((end, _)) => format!("{}… ({} characters)", &text[..end], text.chars().count()),
            None => text,
        }
    }
}

/// Python writes a float's exponent with a sign and at least two digits.
pub(super) fn with_python_exponent(float: String) -> String {
    let Some((digits, power)) = float.split_once('e') else { return float };
    format!("{digits}e{:+03}", power.parse::<i32>().unwrap_or(0))
}

pub(super) fn enclose<T>(
    out: &mut Formatter<'_>,
    open: &str,
    items: impl Iterator<Item = T>,
    close: &str,
    mut write: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (place, item) in items.enumerate() {
        if place > 0 {
            out.write_str(", ")?;
        }
        write(out, item)?;
    }
    out.write_str(close)
}

fn quote(text: &str, mark: char, is_visible: fn(char) -> bool, out: &mut Formatter<'_>) -> fmt::Result {
    out.write_char(mark)?;
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' | '\\' => write!(out, "{}", c.escape_default())?,
            _ if c == mark => write!(out, "\\{c}")?,
            _ if c.is_ascii_graphic() || is_visible(c) => out.write_char(c)?,
            _ if u32::from(c) < 0x100 => write!(out, "\\x{:02x}", u32::from(c))?,
            _ if u32::from(c) < 0x10000 => write!(out, "\\u{:04x}", u32::from(c))?,
            _ => write!(out, "\\U{:08x}", u32::from(c))?,
        }
    }
    out.write_char(mark)
}
