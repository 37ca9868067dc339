//! Text in a named format, such as a time or base64, and what patterns, lengths and bounds mean for it.

use super::shape::{Kind, Scalar};
use crate::domain::{Dice, Pattern};

const DAY: &str = "20[0-2][0-9]-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])";
const TIME: &str = "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]Z";
const BASE64: &str = "[A-Za-z0-9+/]";
/// The most bytes past a minimum, and the most days between two bounds, that are drawn from.
const SPREAD: usize = 12;

/// The date of this day, counted from 1970.
pub fn date(day: f64) -> jiff::civil::Date {
    jiff::civil::date(1970, 1, 1)
        .saturating_add(jiff::SignedDuration::from_hours(24 * day.clamp(-1e7, 1e7) as i64))
}

/// Whether `outer` takes what is drawn from `inner`, as far as a sample shows.
fn covers(outer: &str, inner: &str) -> bool {
    let [Ok(outer), Ok(inner)] = [outer, inner].map(|it| Pattern::new(it, None)) else { return false };
    (0..100).filter_map(|at| inner.draw(&mut Dice::new(0, at), true)).all(|text| outer.matches(&text))
}

impl Scalar {
    /// Text in a format that either schema language names.
    pub fn formatted(format: &str) -> Self {
        // Addresses are from the ranges kept for examples, since a service may contact what it is given.
        let pattern = match format {
            "date" => return Self::of(Kind::Date),
            "binary" => return Self::of(Kind::Bytes),
            "date-time" | "dateTime" => &format!("{DAY}T{TIME}"),
            "time" => TIME,
            "duration" => "P[1-9][0-9]?D",
            "gYear" => "20[0-2][0-9]",
            "gYearMonth" => "20[0-2][0-9]-(0[1-9]|1[0-2])",
            "gMonthDay" => "--(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])",
            "gMonth" => "--(0[1-9]|1[0-2])",
            "gDay" => "---(0[1-9]|1[0-9]|2[0-8])",
            "uuid" | "uuid4" => "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}",
            "email" | "idn-email" => "[a-z]{1,8}@example[.]com",
            "hostname" | "idn-hostname" => "[a-z]{1,8}[.]example",
            "uri" | "url" | "iri" | "uri-reference" | "iri-reference" | "uri-template" | "anyURI" => {
                "https://[a-z]{1,8}[.]example/[a-z]{0,8}"
            }
            "ipv4" => "192[.]0[.]2[.][1-9][0-9]?",
            "ipv6" => "2001:db8::[1-9a-f][0-9a-f]{0,3}",
            "json-pointer" => "(/[a-z]{1,8}){0,3}",
            "byte" | "base64" | "base64Binary" => "([A-Za-z0-9+/]{4}){0,4}",
            "hexBinary" => "([0-9A-F]{2}){0,8}",
            "int64" | "uint64" => "0|[1-9][0-9]{0,17}",
            "int32" | "uint32" => "0|[1-9][0-9]{0,8}",
            "language" => "[a-z]{2}",
            "token" | "normalizedString" | "NMTOKEN" | "Name" | "NCName" | "ID" | "IDREF" | "QName" => {
                "[A-Za-z][A-Za-z0-9]*"
            }
            _ => return Self::of(Kind::Text),
        };
        Self { pattern: Some(pattern.into()), format: format.into(), ..Self::default() }
    }

    /// A loose pattern such as `.*Z` does not take the place of what the type demands.
    pub fn narrow(&mut self, pattern: String) {
        let own = if self.kind == Kind::Date { Some(DAY) } else { self.pattern.as_deref() };
        if !own.is_some_and(|own| covers(&pattern, own)) {
            (self.pattern, self.format) = (Some(pattern), String::new());
        }
    }

    /// Beside a number, such text is that number again without its bounds, as in pydantic's schema of a decimal.
    pub fn may_spell_a_number(&self) -> bool {
        let is_text = self.kind == Kind::Text && self.options.is_empty();
        is_text && self.pattern.as_ref().is_none_or(|pattern| covers(pattern, "0[.][1-9]"))
    }

    /// The scalar to draw from, which is the same on the wire. The error is the construct that has no domain.
    pub fn as_drawn(&self) -> Result<Self, String> {
        let text = |pattern: String| Self { pattern: Some(pattern), ..Self::default() };
        let (is_bounded, min) = (self.lo.or(self.hi).is_some(), self.min_length.unwrap_or(0));
        let max = self.max_length.unwrap_or(usize::MAX).min(min.saturating_add(SPREAD));
        Ok(match self.format.as_str() {
            "hexBinary" => text(format!("([0-9A-F]{{2}}){{{min},{max}}}")),
            "base64Binary" if min.div_ceil(3) <= max / 3 => {
                text(format!("({BASE64}{{4}}){{{},{}}}", min.div_ceil(3), max / 3))
            }
            "base64Binary" => {
                let tail = if min % 3 == 1 { "[AQgw]==" } else { "[A-Za-z][AEIMQUYcgkosw048]=" };
                text(format!("({BASE64}{{4}}){{{}}}{BASE64}{tail}", min / 3))
            }
            "gYear" if is_bounded => {
                Self { kind: Kind::Int, capacity: Some((1000.0, 9999.0)), pattern: None, ..self.clone() }
            }
            "dateTime" if is_bounded => text(format!("({})T{TIME}", self.days_within()?.join("|"))),
            _ if self.pattern.is_some() && !is_bounded => Self { kind: Kind::Text, ..self.clone() },
            _ => self.clone(),
        })
    }

    /// Days of which every moment is within its bounds, in any time zone.
    fn days_within(&self) -> Result<Vec<String>, String> {
        let (lo, hi) = (self.lo.map(|it| it.at + 2.0), self.hi.map(|it| it.at - 2.0));
        let first = lo.or(hi.map(|hi| hi - 3650.0)).unwrap_or_default();
        let span = hi.map_or(3650.0, |hi| hi - first);
        let mut days: Vec<String> =
            (0..=SPREAD).map(|at| date(first + span * at as f64 / SPREAD as f64).to_string()).collect();
        days.dedup();
        if span < 0.0 {
            Err("bounds on a `dateTime` that are less than four days apart".into())
        } else {
            Ok(days)
        }
    }
}
