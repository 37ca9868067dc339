//! What a cell means, as people type numbers, dates and flags.

use jiff::civil::{Date, Time};
use regex::regex;

use crate::domain::Domain;
use crate::lang::compare::equal;
use crate::lang::time::{Duration, Moment};
use crate::lang::{Formula, Value, decimal};
use crate::spec::Function;
use crate::spec::grid::numerals::{Ambiguous, Marks, have_decimal_comma, is_missing, unanimous};
use crate::spec::grid::{Cell, Grid};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TRUE: [&str; 6] = ["true", "yes", "y", "t", "1", "on"];
const FALSE: [&str; 6] = ["false", "no", "n", "f", "0", "off"];

/// How a file writes numbers and dates. `None` where it does not show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conventions {
    pub marks: Marks,
    pub has_day_first: Option<bool>,
}

/// The three numbers of a date, and whether its month was a word or its year came first.
fn date_parts(text: &str) -> Option<([i16; 3], bool)> {
    let midnight = regex!(r"[T ](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$");
    let text = midnight.replace(text.trim(), "").to_lowercase();
    let text = if text.len() == 8 && text.bytes().all(|b| b.is_ascii_digit()) {
        format!("{}-{}-{}", &text[..4], &text[4..6], &text[6..])
    } else {
        text
    };
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !word.ends_with("day"))
        .collect();
    let number = |word: &str| word.trim_end_matches(char::is_alphabetic).parse::<i16>().ok();
    let month =
        |word: &str| (1..).zip(MONTHS).find(|(_, name)| word.starts_with(name)).map(|(number, _)| number);
    match words[..] {
        [year, b, day] if year.len() == 4 && number(year).is_some() => {
            Some(([number(year)?, month(b).or(number(b))?, number(day)?], true))
        }
        [a, b, year] if year.len() == 4 => Some(match (month(a), month(b)) {
            (Some(month), _) => ([number(year)?, month, number(b)?], true),
            (_, Some(month)) => ([number(year)?, month, number(a)?], true),
            // With dots the day comes first everywhere.
            _ => ([number(year)?, number(b)?, number(a)?], text.contains('.')),
        }),
        _ => None,
    }
}

impl Conventions {
    /// With what the spec leaves open taken from the cells that can be read in only one way.
    pub fn completed(self, grid: &Grid, function: &Function) -> Self {
        let is_text = |at: usize| {
            let domain = function.params().get(at).and_then(|param| param.domain.fixed());
            use Domain::{Array, List, Regex, Text, Tuple};
            matches!(domain, Some(Text(..) | Regex(_) | List(..) | Tuple(_) | Array(..)))
        };
        let cells =
            grid.rows.iter().flat_map(|(_, cells)| cells.iter().enumerate()).filter(|(at, _)| !is_text(*at));
        let typed = cells.filter_map(|(_, cell)| match cell {
            Cell::Typed(text) => Some(text.as_str()),
            Cell::Value(value) => value.as_text(),
            Cell::Empty => None,
        });
        let numbers = typed.clone().filter(|text| date_parts(text).is_none());
        let dates =
            typed.filter_map(|text| date_parts(without_time(text).0)).filter(|(_, is_settled)| !is_settled);
        let orders = dates
            .filter(|([_, second, first], _)| first.max(second) > &12)
            .map(|([_, _, first], _)| first > 12);
        let has_decimal_comma = self.marks.has_decimal_comma.or_else(|| have_decimal_comma(numbers));
        Self {
            marks: Marks { has_decimal_comma, has_semicolons: grid.separator == Some(b';') },
            has_day_first: self.has_day_first.or_else(|| unanimous(orders)),
        }
    }

    pub fn value(&self, cell: &Cell, domain: &Domain) -> Result<Value, String> {
        let text = match (cell, domain) {
            (Cell::Empty | Cell::Value(Value::None), Domain::Optional(..)) => return Ok(Value::None),
            (Cell::Typed(text), Domain::Optional(inner, _))
                if is_missing(text) && !inner.contains(&text.as_str().into()) =>
            {
                return Ok(Value::None);
            }
            (_, Domain::Optional(inner, _)) => return self.value(cell, inner),
            (Cell::Empty, Domain::Text(..) | Domain::Regex(_) | Domain::Bytes(_)) => String::new(),
            (Cell::Empty, _) => return Err("it is empty".into()),
            (
                Cell::Value(value),
                Domain::Text(..) | Domain::Regex(_) | Domain::Bool | Domain::OneOf(_) | Domain::Duration(..),
            ) if value.is_number() && !domain.contains(value) => value.to_string(),
            (Cell::Value(Value::Text(text)), _) if !domain.contains(&Value::Text(text.clone())) => {
                text.to_string()
            }
            (Cell::Value(value), _) => return Ok(value.clone()),
            (Cell::Typed(text), _) => unguarded(text).into(),
        };
        let word = text.trim().to_lowercase();
        let read = match domain {
            Domain::Text(..) | Domain::Regex(_) => Some(text.as_str().into()),
            Domain::Bytes(_) => Some(
                literal(&text)
                    .filter(|it| matches!(it, Value::Bytes(_)))
                    .unwrap_or(Value::Bytes(text.as_bytes().into())),
            ),
            Domain::Bool => flag(&word),
            Domain::Date(_) => self.date(&text)?,
            Domain::Moment(_) => self.moment(&text)?,
            Domain::Duration(..) => Some(duration(&text).ok_or_else(|| {
                format!("`{text}` is not a duration; write it as `1:30:00`, `90 min` or `2 days`")
            })?),
            Domain::OneOf(options) => {
                let named =
                    |test: &dyn Fn(&Value) -> bool| options.iter().find(|option| test(option)).cloned();
                let other = self.number(&text, false).ok().flatten().or(flag(&word));
                let found = named(&|it| it.to_python_str() == text)
                    .or_else(|| named(&|it| it.to_python_str().to_lowercase() == word));
                found
                    .or_else(|| named(&|it| other.as_ref().is_some_and(|other| equal(it, other))))
                    .or(Some(text.as_str().into()))
            }
            _ if domain.range().is_some() => {
                self.number(&text, matches!(domain, Domain::Int(..) | Domain::Big(..)))?
            }
            _ => literal(&text),
        };
        read.ok_or_else(|| format!("{} cannot be read as `{domain}`", Value::from(text).abridged(60)))
    }

    /// All that an `expected` cell may mean, the likeliest first.
    pub fn readings(&self, cell: &Cell) -> Result<Vec<Value>, String> {
        let readings = match cell {
            Cell::Value(Value::Text(text)) => vec![
                Some(Value::Text(text.clone())),
                text.parse().ok().map(Value::Date),
                Moment::parse(text, None).map(Value::from),
                duration(text),
                decimal::parse(text).map(Value::from),
            ],
            Cell::Value(value) => return Ok(vec![value.clone(), value.to_string().into()]),
            Cell::Typed(text) if !cell.is_blank() => {
                let date = self.date(text)?;
                let is_date = date.is_some() && text.contains(['.', '/']);
                let number = if is_date { None } else { self.number(text, false)? };
                let structure = literal(text).filter(|_| number.is_none() && date.is_none());
                let (moment, flag) = (self.moment(text)?, flag(&text.trim().to_lowercase()));
                vec![number, date, moment, duration(text), flag, structure, Some(unguarded(text).into())]
            }
            _ => Vec::new(),
        };
        Ok(readings.into_iter().flatten().collect())
    }

    /// An exact number, which its domain then converts. `None` if the text is no number.
    fn number(&self, text: &str, is_whole: bool) -> Result<Option<Value>, String> {
        self.marks.number(text, is_whole).map_err(|Ambiguous| {
            format!(
                "`{text}` may have a decimal mark or a thousands mark; say which with `seeds = {{ \
                    file = ..., decimal = \",\" }}`"
            )
        })
    }

    /// ISO 8601, a date in any form with or without a time of day, or a datetime in the language.
    fn moment(&self, text: &str) -> Result<Option<Value>, String> {
        if let Some(moment) = Moment::parse(&text.trim().replace(" UTC", "Z"), None) {
            return Ok(Some(moment.into()));
        }
        let (day, time) = without_time(text);
        let Some(Value::Date(day)) = self.date(day)? else {
            return Ok(literal(text).filter(|it| matches!(it, Value::Moment(_))));
        };
        Ok(time.map(|time| Moment::naive(day.to_datetime(time)).into()))
    }

    fn date(&self, text: &str) -> Result<Option<Value>, String> {
        let Some(([year, second, first], is_settled)) = date_parts(text) else { return Ok(None) };
        let has_day_first = match self.has_day_first {
            _ if is_settled || first == second => true,
            Some(known) => known,
            None if first.max(second) > 12 => first > 12,
            None => {
                return Err(format!(
                    "`{text}` may have its day or its month first; say which with `seeds = {{ file = ..., \
                        dates = \"dmy\" }}`"
                ));
            }
        };
        let [month, day] =
            if has_day_first { [second, first] } else { [first, second] }.map(|part| part.min(99) as i8);
        Ok(Date::new(year, month, day).ok().map(Value::Date))
    }
}

/// What stands before the time of day, and that time: midnight if there is none, and `None` if it is impossible.
fn without_time(text: &str) -> (&str, Option<Time>) {
    let time_of_day = regex!(r"(?i)^(.*?),?[T ]+(\d?\d)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)?$");
    let Some(parts) = time_of_day.captures(text.trim()) else { return (text, Some(Time::midnight())) };
    let hour = parts[2].parse::<u8>().ok().and_then(|hour| match parts.get(4) {
        Some(half) => (1..=12)
            .contains(&hour)
            .then(|| hour % 12 + 12 * u8::from(half.as_str().eq_ignore_ascii_case("pm"))),
        None => Some(hour),
    });
    let time = hour.and_then(|hour| format!("{hour:02}{}", &parts[3]).parse().ok());
    (parts.get(1).map_or(text, |day| day.as_str()), time)
}

/// `1:30:00`, `90 min`, ISO 8601, or a duration in the language. A bare number has no unit, and is none.
fn duration(text: &str) -> Option<Value> {
    let span = text.trim().parse::<jiff::Span>().ok();
    let Some(span) = span else { return literal(text).filter(|it| matches!(it, Value::Duration(_))) };
    let exact = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
    Some(Duration { nanoseconds: exact.as_nanos() }.into())
}

fn flag(word: &str) -> Option<Value> {
    (TRUE.contains(&word) || FALSE.contains(&word)).then(|| Value::Bool(TRUE.contains(&word)))
}

/// JSON, or a value in the language.
fn literal(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().or_else(|| Formula::new(text, &[])?.value(&[]))
}

/// Without the apostrophe that keeps a spreadsheet from reading text as a formula or a number.
fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| crate::quoting::needs_guard(rest)).unwrap_or(text)
}
