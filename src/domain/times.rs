//! Datetimes and durations.

use std::sync::Arc;

use jiff::civil::{DateTime, DateTimeRound, Time};
use jiff::{RoundMode, Timestamp, Unit};

use super::draw::Mood;
use super::{Domain, Drawer};
use crate::lang::time::{self, DAY, Duration, Moment, SECOND};
use crate::lang::{Fallible, Fault, Value};

const HOUR: i128 = 3600 * SECOND;

/// Datetimes between two times on the wall clock.
#[derive(Clone, Debug)]
pub struct Moments {
    pub lo: DateTime,
    pub hi: DateTime,
    /// With none they are naive.
    pub zones: Vec<Arc<str>>,
    /// Each is a whole number of this many microseconds.
    pub step: i128,
    /// The dates from `lo` to `hi`.
    days: Arc<Domain>,
}

fn as_moment(value: &Value) -> Option<Moment> {
    value.as_moment().or_else(|| Moment::parse(value.as_text()?, None))
}

impl Moments {
    pub(super) fn new(bounds: [&Value; 2], zones: &Value, step: i128) -> Fallible<Self> {
        let wall = |bound: &Value| {
            as_moment(bound)
                .map(|moment| moment.wall)
                .ok_or_else(|| Fault::new("expected a datetime in quotes, such as \"2024-12-31T23:59\""))
        };
        let rounded = |bound: &Value, mode: RoundMode| {
            let rule = DateTimeRound::new().smallest(Unit::Microsecond).mode(mode);
            let rule = match step {
                SECOND => rule.smallest(Unit::Second),
                1000.. => rule.smallest(Unit::Millisecond).increment(step as i64 / 1000),
                _ => rule.increment(step as i64),
            };
            wall(bound)?.round(rule).map_err(|error| Fault::new(error.to_string()))
        };
        let (lo, hi) = (rounded(bounds[0], RoundMode::Ceil)?, rounded(bounds[1], RoundMode::Floor)?);
        let names = match zones {
            Value::None => &[],
            one => one.as_list().unwrap_or(std::slice::from_ref(one)),
        };
        let zone = |name: &Value| name.text().and_then(|name| time::zone(name).map(|_| Arc::from(name)));
        let [first, last] = [lo, hi].map(|end| Domain::day_count(&Value::Date(end.date())));
        let days = Arc::new(Domain::Date(Arc::new(Domain::integers(&first?, &last?))));
        Ok(Self { lo, hi, zones: names.iter().map(zone).collect::<Fallible<_>>()?, step, days })
    }

    /// `value` as a member, if it is one. What has no zone gets the first.
    pub(super) fn admitted(&self, value: &Value) -> Option<Value> {
        let given = as_moment(value)?;
        let moment = match (self.zones.first(), &given.zone, given.offset) {
            (None, _, None) => given,
            (None, ..) if given.is_instant => Moment::naive(given.wall),
            (None, ..) => return None,
            (Some(first), Some(utc), _) if given.is_instant => {
                Moment::at_instant(given.instant(), if self.zones.contains(utc) { utc } else { first })
                    .ok()?
            }
            (Some(first), _, None) => Moment::on_wall(given.wall, first).ok()?,
            (Some(_), Some(own), _) => self.zones.contains(own).then_some(given)?,
            (Some(first), None, Some(_)) => Moment::at_instant(given.instant(), first).ok()?,
        };
        ((self.lo..=self.hi).contains(&moment.wall) && moment.wall_count() % self.step == 0)
            .then(|| moment.into())
    }

    /// A time that exists: one that a clock change skips moves past the change.
    fn at(&self, wall: DateTime, zone: Option<&Arc<str>>) -> Option<Value> {
        let Some(zone) = zone else { return Some(Moment::naive(wall).into()) };
        Moment::at_instant(Moment::on_wall(wall, zone).ok()?.instant(), zone).ok().map(Value::from)
    }

    pub(super) fn simplest(&self) -> Value {
        let Value::Date(day) = self.days.simplest() else { return Value::None };
        self.at(DateTime::from(day).max(self.lo), self.zones.first()).unwrap_or_default()
    }

    pub(super) fn simpler(&self, value: &Value) -> Vec<Value> {
        let Value::Moment(own) = value else { return Vec::new() };
        let (date, time) = (own.wall.date(), own.wall.time());
        let (hour, minute) = (time.hour(), time.minute());
        let coarser =
            (0..=hour).map(|hour| (hour, 0, 0)).chain([(hour, minute, 0), (hour, minute, time.second())]);
        let times = coarser.filter_map(|(hour, minute, second)| Time::new(hour, minute, second, 0).ok());
        let dates = self.days.simpler(&Value::Date(date)).filter_map(|day| as_moment(&day));
        let walls = times
            .map(|time| date.to_datetime(time))
            .chain(dates.map(|day| day.wall.date().to_datetime(time)));
        let rezoned = self
            .zones
            .iter()
            .take_while(|zone| own.zone.as_ref() != Some(zone))
            .filter_map(|zone| self.at(own.wall, Some(zone)));
        rezoned.chain(walls.filter_map(|wall| self.at(wall, own.zone.as_ref()))).collect()
    }
}

impl Drawer<'_> {
    /// Besides the ends of months and leap days, draws gather at midnight, at whole hours and around clock changes.
    pub(super) fn moment(&mut self, domain: &Moments) -> Option<Value> {
        let (day, zone) = (as_moment(&self.draw(&domain.days)?)?, self.dice.pick(&domain.zones));
        let is_plain = self.mood == Mood::Uniform;
        let second = self.dice.below(86_400) as i128 * SECOND;
        let time_of_day = match self.dice.below(100) {
            _ if is_plain => second,
            0..12 => 0,
            12..18 => DAY - SECOND,
            18..21 => DAY - 1,
            21..45 => second / HOUR * HOUR,
            45..55 => second / (60 * SECOND) * 60 * SECOND,
            55..65 => second + self.dice.below(1000) as i128 * 1000,
            _ => second,
        };
        let usual = domain.at(
            day.plus(time_of_day / domain.step * domain.step).ok()?.wall.clamp(domain.lo, domain.hi),
            zone,
        );
        let near_change = zone
            .filter(|_| !is_plain && self.dice.percent(30))
            .and_then(|zone| self.near_clock_change(&day, zone));
        // A clock change may skip the upper bound itself.
        let last_resort = std::iter::once_with(|| domain.simplest());
        [near_change, usual]
            .into_iter()
            .flatten()
            .chain(last_resort)
            .find_map(|value| domain.admitted(&value))
    }

    fn near_clock_change(&mut self, after: &Moment, zone: &Arc<str>) -> Option<Value> {
        let start = Timestamp::from_microsecond(after.instant().try_into().ok()?).ok()?;
        let change = time::zone(zone).ok()?.following(start).next()?.timestamp();
        let reach = if self.dice.percent(60) { 3 } else { 52 };
        let half_hours = self.dice.below(2 * reach + 1) as i128 - reach as i128;
        let just_before = if self.dice.percent(15) { SECOND } else { 0 };
        Moment::at_instant(i128::from(change.as_microsecond()) + half_hours * HOUR / 2 - just_before, zone)
            .ok()
            .map(Value::from)
    }

    /// Most durations that people use are whole in some unit.
    pub(super) fn duration(&mut self, lo: i128, hi: i128, step: i128) -> Value {
        let drawn = (self.float(lo as f64 / 1e6, hi as f64 / 1e6, None) * 1e6).round() as i128 / step * step;
        let unit =
            self.dice.pick(&[1, 1000, SECOND, SECOND, SECOND, 60 * SECOND, HOUR, DAY]).copied().unwrap_or(1);
        let whole = drawn / unit * unit;
        Duration::new(if whole != 0 && (lo..=hi).contains(&whole) { whole } else { drawn.clamp(lo, hi) })
            .into()
    }
}

/// Shorter or rounder durations, in steps of at least `step` microseconds.
pub(super) fn simpler_durations(value: &Value, step: i128) -> Vec<Value> {
    let own = value.as_microseconds().unwrap_or_default();
    let in_unit = |unit: i128| {
        let count = Value::Int((own / unit) as i64);
        let counts = super::simplify::simpler_numbers(&count, &Value::Int(0)).into_iter().chain([count]);
        counts.filter_map(move |count| time::scaled(&count, unit).ok())
    };
    [SECOND, 60 * SECOND, HOUR, DAY, step]
        .into_iter()
        .flat_map(in_unit)
        .map(|size| Duration::new(size).into())
        .collect()
}
