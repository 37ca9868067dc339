//! Charts, as SVG. Their series differ in shape as well as in colour.

use maud::{Markup, html};

use super::cut;
use crate::explain::{Axis, Scatter};
use crate::report::style::thousands;

const SIZE: (f64, f64) = (420.0, 320.0);
const LEFT: f64 = 66.0;
const RIGHT: f64 = 410.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 276.0;
/// The share of an axis that is left empty at each end.
const MARGIN: f64 = 0.04;

/// From a value to a share of an axis.
struct Scale {
    ends: (f64, f64),
    /// Past this size the scale is logarithmic.
    knee: Option<f64>,
    /// How far points are spread around a value, where many have the same one.
    jitter: f64,
    ticks: Vec<(f64, String)>,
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
    fn of(axis: &Axis) -> Self {
        if !axis.categories.is_empty() {
            let ticks =
                axis.categories.iter().enumerate().map(|(at, name)| (at as f64, cut(name, 8))).collect();
            return Self { ends: (-0.4, axis.categories.len() as f64 - 0.6), knee: None, jitter: 0.3, ticks };
        }
        let values = || axis.values.iter().flatten().copied();
        let (lo, hi) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        let mut sizes: Vec<f64> = values().map(f64::abs).filter(|x| *x > 0.0).collect();
        sizes.sort_by(f64::total_cmp);
        let size_at = |tenths: usize| sizes.get(sizes.len() * tenths / 10).copied().unwrap_or(1.0);
        let knee = (size_at(6) * 100.0 < hi - lo).then(|| 10f64.powf(size_at(1).log10().floor().max(-290.0)));
        let is_coarse = hi - lo <= 40.0 && values().all(|x| x.fract() == 0.0);
        let mut scale =
            Self { ends: (lo, hi), knee, jitter: if is_coarse { 0.25 } else { 0.0 }, ticks: Vec::new() };
        let least = ((hi - lo) / 5.0).max(if is_coarse { 1.0 } else { 1e-300 });
        let step = [1.0, 2.0, 5.0]
            .map(|it| it * 10f64.powf(least.log10().floor()))
            .into_iter()
            .find(|it| *it >= least)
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

    fn share(&self, x: f64) -> f64 {
        let bent = |x: f64| self.knee.map_or(x, |knee| ((x.abs() + knee).ln() - knee.ln()).copysign(x));
        let share = (bent(x) - bent(self.ends.0)) / (bent(self.ends.1) - bent(self.ends.0));
        MARGIN + (1.0 - 2.0 * MARGIN) * if share.is_finite() { share } else { 0.5 }
    }

    fn title(&self, label: &str) -> String {
        format!("{}{}", cut(label, 36), if self.knee.is_some() { " (log scale)" } else { "" })
    }
}

fn across(share: f64) -> f64 {
    (LEFT + share * (RIGHT - LEFT)).round()
}

fn up(share: f64) -> f64 {
    (BOTTOM - share * (BOTTOM - TOP)).round()
}

/// Each side is a title, and labels at shares of its length.
fn frame(summary: &str, [bottom, side]: [(String, Vec<(f64, String)>); 2], content: Markup) -> Markup {
    html! {
        svg.chart viewBox=(format!("0 0 {} {}", SIZE.0, SIZE.1)) role="img" aria-label=(summary) {
            rect.frame x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(BOTTOM - TOP) {}
            @for (share, label) in &bottom.1 {
                path.grid d=(format!("M{} {TOP}V{BOTTOM}", across(*share))) {}
                text x=(across(*share)) y=(BOTTOM + 16.0) text-anchor="middle" { (label) }
            }
            @for (share, label) in &side.1 {
                path.grid d=(format!("M{LEFT} {}H{RIGHT}", up(*share))) {}
                text x=(LEFT - 6.0) y=(up(*share) + 4.0) text-anchor="end" { (label) }
            }
            text.title x=(across(0.5)) y=(SIZE.1 - 6.0) text-anchor="middle" { (bottom.0) }
            text.title transform=(format!("translate(12 {}) rotate(-90)", up(0.5))) text-anchor="middle" {
                (side.0)
            }
            (content)
        }
    }
}

pub fn scatter(scatter: &Scatter) -> Markup {
    let Some(first) = scatter.axes.first() else { return html! {} };
    // With one input, the verdict itself is the other axis.
    let verdicts = Axis {
        label: String::new(),
        values: scatter.failed.iter().map(|it| Some(f64::from(*it))).collect(),
        categories: vec!["pass".into(), "fail".into()],
    };
    let axes = [first, scatter.axes.get(1).unwrap_or(&verdicts)];
    let scales = axes.map(Scale::of);
    let point = |at: usize| {
        let share = |side: usize, stride: f64| {
            let spread = 2.0 * (at as f64 * stride).fract() - 1.0;
            Some(scales[side].share(axes[side].values[at]? + spread * scales[side].jitter))
        };
        Some((across(share(0, 0.754_877)?), up(share(1, 0.569_840)?)))
    };
    let points = |failed: bool| {
        (0..scatter.failed.len()).filter(move |&at| scatter.failed[at] == failed).filter_map(point)
    };
    let marks = |failed: bool, shape: &str| {
        points(failed).map(|(x, y)| format!("M{x} {y}{shape}")).collect::<String>()
    };
    let [passing, failing] = [false, true].map(|failed| thousands(points(failed).count() as u64));
    let sides = [0, 1].map(|side| {
        (
            scales[side].title(&axes[side].label),
            scales[side].ticks.iter().map(|(x, label)| (scales[side].share(*x), label.clone())).collect(),
        )
    });
    let summary =
        format!("{passing} passing and {failing} failing groups, by {} {}", axes[0].label, axes[1].label);
    let smallest = scatter.smallest.and_then(point);
    html! {
        figure.plot {
            (frame(&summary, sides, html! {
                path.pass d=(marks(false, "h0")) {}
                path.fail d=(marks(true, "m-3-3l6 6m0-6l-6 6")) {}
                @if let Some((x, y)) = smallest { circle.smallest cx=(x) cy=(y) r="9" {} }
            }))
            figcaption {
                span { b.pass { "●" } " " (passing) " pass" }
                span { b.fail { "✕" } " " (failing) " fail" }
                @if smallest.is_some() { span { b { "◯" } " smallest" } }
                span.quiet {
                    @if scatter.is_enriched {
                        "a sample, with more drawn near the failures"
                    } @else {
                        "a fresh sample"
                    }
                }
            }
        }
    }
}

/// Scores from 0 to 1 at each of `sizes`. The first series is the main one.
pub fn curves(sizes: &[usize], series: &[(&str, &[f64])]) -> Markup {
    let longest = (sizes.last().copied().unwrap_or(1).max(2) as f64).ln();
    let along = |size: usize| MARGIN + (1.0 - 2.0 * MARGIN) * (size as f64).ln() / longest;
    let height = |score: f64| MARGIN + (1.0 - 2.0 * MARGIN) * score;
    let bottom = sizes.iter().map(|&size| (along(size), size.to_string())).collect();
    let side =
        (0..=4).map(|quarter| (height(f64::from(quarter) / 4.0), format!("{}%", 25 * quarter))).collect();
    let line = |scores: &[f64]| {
        sizes
            .iter()
            .zip(scores)
            .map(|(&size, &score)| format!("{},{} ", across(along(size)), up(height(score))))
            .collect::<String>()
    };
    let sides = [("groups for each relation (log scale)".into(), bottom), ("score".into(), side)];
    let words: Vec<String> = sizes
        .iter()
        .zip(series[0].1)
        .map(|(size, score)| format!("{:.0}% at {size}", 100.0 * score))
        .collect();
    html! {
        figure.plot {
            (frame(&format!("Score by groups: {}", words.join(", ")), sides, html! {
                @for (at, (_, scores)) in series.iter().enumerate().rev() {
                    polyline.curve.(format!("series{at}")) points=(line(scores)) {}
                }
                @for (&size, &score) in sizes.iter().zip(series[0].1) {
                    circle.knot cx=(across(along(size))) cy=(up(height(score))) r="3.5" {}
                }
            }))
            figcaption {
                @for (at, (name, _)) in series.iter().enumerate() {
                    span {
                        svg.key viewBox="0 0 30 8" aria-hidden="true" {
                            path.curve.(format!("series{at}")) d="M0 4H30" {}
                        } " " (cut(name, 40))
                    }
                }
            }
        }
    }
}
