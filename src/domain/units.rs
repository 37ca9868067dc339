//! Decimals and dates, which are integers underneath: counts of the last place, or of days.

use std::sync::Arc;

use jiff::civil::Date;

use super::simplify::SIMPLEST_DATE;
use super::{Domain, Drawer, power_of_ten};
use crate::lang::ast::BinaryOp;
use crate::lang::decimal::{self, BigDecimal, RoundingMode};
use crate::lang::time::{EPOCH, day_number};
use crate::lang::{Fallible, Fault, Value, arith};

fn ten_to(power: i64) -> BigDecimal {
    BigDecimal::new(1.into(), -power)
}

impl Domain {
    pub(super) fn integers(lo: &Value, hi: &Value) -> Self {
        match (lo.as_i64(), hi.as_i64()) {
            (Some(lo), Some(hi)) => Self::Int(lo, hi),
            _ => Self::Big(lo.as_big().unwrap_or_default(), hi.as_big().unwrap_or_default()),
        }
    }

    /// The counts from `lo` to `hi`, which may be numbers or their text.
    pub(super) fn decimal_counts(bounds: [&Value; 2], places: u32) -> Fallible<[Value; 2]> {
        let count = |bound: &Value, mode| {
            let exact = bound.as_text().map_or_else(|| bound.as_decimal(), decimal::parse);
            Ok(decimal::whole(
                &(exact.ok_or_else(|| Fault::expected("a finite number", bound))? * ten_to(places.into())),
                mode,
            ))
        };
        Ok([count(bounds[0], RoundingMode::Ceiling)?, count(bounds[1], RoundingMode::Floor)?])
    }

    pub(super) fn day_count(bound: &Value) -> Fallible<Value> {
        let count =
            Self::Date(Arc::new(Self::Bool)).to_units(bound).filter(|count| count.as_i64() >= Some(-719_162));
        count.ok_or_else(|| Fault::new("expected a date in quotes, such as \"2024-12-31\""))
    }

    /// `None` if `value` is not of the domain's kind, or has too many places.
    pub(super) fn to_units(&self, value: &Value) -> Option<Value> {
        match (self, value) {
            (Self::Decimal(_, places), _) => {
                super::whole(&(value.as_decimal()? * ten_to((*places).into())).into())
            }
            (_, Value::Date(date)) => Some(Value::Int(day_number(*date))),
            (_, Value::Moment(moment)) => Some(Value::Int(day_number(moment.as_date()?))),
            _ => self.to_units(&Value::Date(value.as_text()?.parse().ok()?)),
        }
    }

    pub(super) fn of_units(&self, count: &Value) -> Value {
        match self {
            Self::Decimal(_, places) => {
                let places = i64::from(*places);
                (count.as_decimal().unwrap_or_default() * ten_to(-places)).with_scale(places).into()
            }
            _ => arith::binary(BinaryOp::Add, &Value::Date(EPOCH.date()), count).unwrap_or_default(),
        }
    }

    /// The member with the nearest count.
    pub(super) fn nearest(&self, units: &Domain, value: &Value) -> Value {
        let rounded = match (self, value.as_decimal()) {
            (Self::Decimal(_, places), Some(exact)) => {
                exact.with_scale_round((*places).into(), RoundingMode::HalfEven).into()
            }
            _ => value.clone(),
        };
        self.of_units(&units.fit(self.to_units(&rounded).unwrap_or_default()))
    }

    pub(super) fn simplest_of_units(&self, units: &Domain) -> Value {
        let Some((lo, hi)) = self.range() else { return self.nearest(units, &Value::Date(SIMPLEST_DATE)) };
        self.nearest(units, &Self::Float { lo, hi, places: None }.simplest())
    }

    /// Dates nearer the simplest one, the boldest first.
    pub(super) fn simpler_dates(&self, value: &Value) -> Vec<Value> {
        let (Value::Date(own), origin @ Value::Date(start)) = (value, &self.simplest()) else {
            return Vec::new();
        };
        let distance = Value::Int(day_number(*own) - day_number(*start));
        let nearer = super::simplify::simpler_numbers(&distance, &Value::Int(0));
        // A fault at the end of a month survives only a move by whole years or months.
        let years = (2000..2005)
            .chain([own.year() - 4, own.year() + 4])
            .filter_map(|year| own.with().year(year).build().ok());
        let months = (1..own.month()).filter_map(|month| own.with().month(month).build().ok());
        let by_days = nearer.into_iter().filter_map(|days| arith::binary(BinaryOp::Add, origin, &days).ok());
        years.chain(months).map(Value::Date).chain(by_days).collect()
    }
}

impl Drawer<'_> {
    /// Drawn as a float where one is exact enough, so that round amounts and the source's constants come up.
    pub(super) fn decimal(&mut self, domain: &Domain, units: &Domain, places: u32) -> Option<Value> {
        let count =
            match domain.range().filter(|(lo, hi)| lo.abs().max(hi.abs()) * power_of_ten(places) < 1e15) {
                Some((lo, hi)) => {
                    units.fit(Value::Float((self.float(lo, hi, Some(places)) * power_of_ten(places)).round()))
                }
                None => self.draw(units)?,
            };
        Some(domain.of_units(&count))
    }

    /// The ends of months and years, and leap days, are where calendars go wrong.
    pub(super) fn date(&mut self, domain: &Domain, units: &Domain) -> Option<Value> {
        let Value::Date(any) = domain.of_units(&self.draw(units)?) else { return None };
        let leap_year = any.year() / 4 * 4;
        let special = match self.dice.below(100) {
            _ if self.mood == super::draw::Mood::Uniform => None,
            0..12 => Some(any.last_of_month()),
            12..18 => Some(any.first_of_month()),
            18..22 => Some(any.last_of_year()),
            22..26 => Some(any.first_of_year()),
            26..32 => Date::new(leap_year, 2, 28 + self.dice.below(2) as i8).ok(),
            32..38 => any.with().day(28 + self.dice.below(3) as i8).build().ok(),
            _ => None,
        };
        Some(special.map(Value::Date).filter(|date| domain.contains(date)).unwrap_or(Value::Date(any)))
    }
}
