//! A plot's axis: where a value stands on it, and which values get a label.

use jiff::civil::{DateTime, datetime};
use jiff::{SignedDuration, Span};

use crate::explain::Axis;
use crate::sorting::Sorting;

/// The share of an axis that is left empty at each end.
pub const MARGIN: f64 = 0.04;
const LONGEST_CATEGORY: usize = 18;
const MOST_TIME_TICKS: usize = 5;
const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// From a value to a share of an axis.
pub struct Scale {
    ends: (f64, f64),
    /// Past this size the scale is logarithmic.
    knee: Option<f64>,
    /// How far points are spread around a value, where many have the same one.
    pub jitter: f64,
    pub ticks: Vec<(f64, String)>,
}

fn tick_label(x: f64) -> String {
    let rounded: f64 = format!("{x:.9e}").parse().unwrap_or(x) + 0.0;
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

impl Scale {
    pub fn of(axis: &Axis) -> Self {
        if !axis.categories.is_empty() {
            let ticks = axis
                .categories
                .iter()
                .enumerate()
                .map(|(at, name)| (at as f64, shortened(name, LONGEST_CATEGORY)))
                .collect();
            return Self { ends: (-0.4, axis.categories.len() as f64 - 0.6), knee: None, jitter: 0.3, ticks };
        }
        let values = || axis.values.iter().flatten().copied();
        let (lo, hi) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        if axis.is_time {
            return Self { ends: (lo, hi), knee: None, jitter: 0.0, ticks: time_ticks(lo, hi) };
        }
        let mut sizes: Vec<f64> = values().map(f64::abs).filter(|x| *x > 0.0).collect();
        sizes.order_by(f64::total_cmp);
        let size_at = |tenths: usize| sizes.get(sizes.len() * tenths / 10).copied().unwrap_or(1.0);
        let knee = (size_at(6) * 100.0 < hi - lo).then(|| 10f64.powf(size_at(1).log10().floor().max(-290.0)));
        let is_coarse = hi - lo <= 40.0 && values().all(|x| x.fract() == 0.0);
        let mut scale =
            Self { ends: (lo, hi), knee, jitter: if is_coarse { 0.25 } else { 0.0 }, ticks: Vec::new() };
        let least = ((hi - lo) / 5.0).max(if is_coarse { 1.0 } else { 1e-300 });
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * 10f64.powf(least.log10().floor()))
            .into_iter()
            .find(|step| *step >= least)
            .unwrap_or(10f64.powf(least.log10().ceil()));
        let candidates: Vec<f64> = match knee {
            Some(knee) => [0.0]
                .into_iter()
                .chain((1..600).flat_map(|power| [1.0, -1.0].map(|sign| sign * knee * 10f64.powi(power))))
                .collect(),
            None => (0..8).map(|at| ((lo / step).ceil() + f64::from(at)) * step).collect(),
        };
        for x in candidates.into_iter().filter(|x| (lo..=hi).contains(x)) {
            if scale
                .ticks
                .iter()
                .all(|(other, _)| (scale.share(x) - scale.share(*other)).abs() > 0.13 || knee.is_none())
            {
                scale.ticks.push((x, tick_label(x)));
            }
        }
        scale
    }

    pub fn share(&self, x: f64) -> f64 {
        let bent = |x: f64| self.knee.map_or(x, |knee| ((x.abs() + knee).ln() - knee.ln()).copysign(x));
        let share = (bent(x) - bent(self.ends.0)) / (bent(self.ends.1) - bent(self.ends.0));
        MARGIN + (1.0 - 2.0 * MARGIN) * if share.is_finite() { share } else { 0.5 }
    }

    pub fn title(&self, label: &str) -> String {
        format!("{}{}", shortened(label, 56), if self.knee.is_some() { " (log scale)" } else { "" })
    }
}

/// Names that are alike tend to differ at their start or their end, so the middle goes.
fn shortened(text: &str, width: usize) -> String {
    let chars: Vec<char> = text.chars().collect();
    match chars.len() > width {
        true => {
            chars[..width / 2].iter().chain(&['…']).chain(&chars[chars.len() - (width - 1) / 2..]).collect()
        }
        false => text.into(),
    }
}

/// Starts of years, months, days, hours, minutes or seconds: the largest unit of which the range has a few.
fn time_ticks(lo: f64, hi: f64) -> Vec<(f64, String)> {
    let start = SignedDuration::try_from_secs_f64(lo).ok().and_then(|since| EPOCH.checked_add(since).ok());
    let Some(start) = start else { return Vec::new() };
    let (day, one) = (start.start_of_day(), Span::new());
    let at = |hour: i8, minute: i8| day.date().at(hour, minute, 0, 0);
    let units = [
        (day.first_of_year(), one.years(1), "%Y"),
        (day.first_of_month(), one.months(1), "%Y-%m"),
        (day, one.days(1), "%Y-%m-%d"),
        (day, one.hours(1), "%m-%d %H:%M"),
        (at(start.hour(), 0), one.minutes(1), "%H:%M"),
        (at(start.hour(), start.minute()), one.seconds(1), "%H:%M:%S"),
    ];
    let ticks = |(first, step, format): (DateTime, Span, &str)| {
        let placed = first.series(step).map(|time| (time.duration_since(EPOCH).as_secs_f64(), time));
        let all: Vec<_> = placed.take_while(|(x, _)| *x <= hi).filter(|(x, _)| *x >= lo).collect();
        let shown = all.iter().step_by(all.len().div_ceil(MOST_TIME_TICKS).max(1));
        (all.len() >= 3).then(|| shown.map(|(x, time)| (*x, time.strftime(format).to_string())).collect())
    };
    units.into_iter().find_map(ticks).unwrap_or_default()
}
