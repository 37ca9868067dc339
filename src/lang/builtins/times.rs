//! Built-ins on datetimes and durations.

use std::sync::Arc;

use jiff::civil::DateTime;

use super::{Arguments, Builtin, general};
use crate::lang::time::{DAY, Duration, FIELDS, Moment, SECOND, scaled};
use crate::lang::{Fallible, Fault, Value};

/// In the order of Python's parameters.
const UNITS: [&str; 7] = ["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"];
const UNIT_SIZES: [i128; 7] = [DAY, SECOND, 1, 1000, 60 * SECOND, 3600 * SECOND, 7 * DAY];

pub const TABLE: &[Builtin] = &[
    general("datetime", 1, 7, make).with(&["zone"]),
    general("timedelta", 0, 3, timedelta).with(&UNITS),
    general("timestamp", 1, 1, |a| Ok(Value::Float(moment(&a[0])?.instant() as f64 / SECOND as f64))),
    general("astimezone", 2, 2, |a| {
        Moment::at_instant(moment(&a[0])?.instant(), &a[1].text()?.into()).map(Value::from)
    }),
    general("utcoffset", 1, 1, |a| {
        Ok(moment(&a[0])?
            .offset
            .map(|offset| Duration::new(i128::from(offset.seconds()) * SECOND).into())
            .unwrap_or_default())
    }),
    general("total_seconds", 1, 1, |a| match &a[0] {
        Value::Duration(duration) => Ok(Value::Float(duration.seconds())),
        other => Err(Fault::expected("a duration", other)),
    }),
];

fn moment(value: &Value) -> Fallible<Moment> {
    value.as_moment().ok_or_else(|| Fault::expected("a datetime", value))
}

/// `field` gives each of [`FIELDS`] by its place.
fn wall_of(field: impl Fn(usize) -> Value) -> Fallible<DateTime> {
    let parts = (0..FIELDS.len()).map(|at| field(at).index()).collect::<Fallible<Vec<_>>>()?;
    let text = format!(
        "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}",
        parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
    );
    let wall = text.parse().ok().filter(|_| parts[0] >= 1 && parts[5] < 60 && parts[6] < SECOND as i64);
    wall.ok_or_else(|| Fault::new(format!("{text} is not a datetime")))
}

fn make(args: &Arguments<'_>) -> Fallible<Value> {
    let given = match args.positional {
        [Value::Text(text)] => Moment::parse(text, None)
            .ok_or_else(|| Fault::new(format!("{text} is not a datetime; write it as 2024-12-31T23:59")))?,
        [one] => moment(one)?,
        parts => Moment::naive(wall_of(|at| parts.get(at).cloned().unwrap_or(Value::Int(0)))?),
    };
    let Some(zone) = args.optional(FIELDS.len(), "zone") else { return Ok(given.into()) };
    let zone: Arc<str> = zone.text()?.into();
    // An offset tells the two passes through a repeated hour apart.
    if given.offset.is_some() {
        Moment::at_instant(given.instant(), &zone)
    } else {
        Moment::on_wall(given.wall, &zone)
    }
    .map(Value::from)
}

fn timedelta(args: &Arguments<'_>) -> Fallible<Value> {
    let given = (0..UNITS.len()).filter_map(|at| Some((args.optional(at, UNITS[at])?, UNIT_SIZES[at])));
    let total: i128 = given.map(|(count, unit)| scaled(count, unit)).sum::<Fallible<_>>()?;
    Duration::checked(1000 * total).map(Value::from)
}

pub fn replace(args: &Arguments<'_>) -> Fallible<Value> {
    let old = moment(&args[0])?;
    let wall = wall_of(|at| args.keyword(FIELDS[at]).cloned().or(old.field(FIELDS[at])).unwrap_or_default())?;
    match (&args[0], args.keyword("tzinfo")) {
        (Value::Date(_), _) if wall.time() == jiff::civil::Time::midnight() => Ok(Value::Date(wall.date())),
        (_, None) => old.with_wall(wall).map(Value::from),
        (_, Some(Value::None)) => Ok(Moment::naive(wall).into()),
        (_, Some(zone)) => Moment::on_wall(wall, &zone.text()?.into()).map(Value::from),
    }
}
