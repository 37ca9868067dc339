//! Built-ins on dates.

use jiff::Span;
use jiff::civil::Date;

use super::{Arguments, Builtin, general};
use crate::lang::ast::BinaryOp;
use crate::lang::{Fallible, Fault, Value};

pub const TABLE: &[Builtin] = &[
    general("date", 1, 3, make),
    general("add_months", 2, 2, |a| moved_like(&a[0], Span::new().try_months(a[1].index()?))),
    general("add_years", 2, 2, |a| moved_like(&a[0], Span::new().try_years(a[1].index()?))),
    general("weekday", 1, 1, |a| Ok(Value::Int(date(&a[0])?.weekday().to_monday_zero_offset().into()))),
    general("isoweekday", 1, 1, |a| Ok(Value::Int(date(&a[0])?.weekday().to_monday_one_offset().into()))),
    general("isoformat", 1, 1, |a| {
        Ok(if let Value::Moment(moment) = &a[0] {
            moment.iso_text().into()
        } else {
            date(&a[0])?.to_string().into()
        })
    }),
    general("strftime", 2, 2, |a| crate::lang::format::styled(&a[0], a[1].text()?).map(Value::from)),
];

fn date(value: &Value) -> Fallible<Date> {
    value.as_moment().map(|moment| moment.wall.date()).ok_or_else(|| Fault::expected("a date", value))
}

fn make(args: &Arguments<'_>) -> Fallible<Value> {
    let text = match args.positional {
        [Value::Date(_) | Value::Moment(_)] => return date(&args[0]).map(Value::Date),
        [year, month, day] => format!("{:04}-{:02}-{:02}", year.index()?, month.index()?, day.index()?),
        _ => args[0].text()?.into(),
    };
    text.parse()
        .map(Value::Date)
        .map_err(|_| Fault::new(format!("{text} is not a date; write it as 2024-12-31")))
}

fn moved(from: Date, by: Result<Span, jiff::Error>) -> Fallible<Value> {
    let to = by.and_then(|by| from.checked_add(by)).ok().filter(|to| to.year() >= 1);
    to.map(Value::Date).ok_or_else(|| Fault::new("the date is outside the years 1 to 9999"))
}

/// A datetime keeps its time of day.
fn moved_like(from: &Value, by: Result<Span, jiff::Error>) -> Fallible<Value> {
    let to = moved(date(from)?, by)?;
    let Value::Moment(moment) = from else { return Ok(to) };
    moment.with_wall(date(&to)?.to_datetime(moment.wall.time())).map(Value::from)
}

/// A date plus or minus days, or the days between two.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Fallible<Value>> {
    Some(match (op, left, right) {
        (BinaryOp::Sub, Value::Date(a), Value::Date(b)) => Ok(Value::Int((*a - *b).get_days().into())),
        (BinaryOp::Sub, Value::Date(from), days) => {
            moved(*from, Span::new().try_days(days.as_i64()?.saturating_neg()))
        }
        (BinaryOp::Add, Value::Date(from), days) | (BinaryOp::Add, days, Value::Date(from)) => {
            moved(*from, Span::new().try_days(days.as_i64()?))
        }
        _ => return None,
    })
}
