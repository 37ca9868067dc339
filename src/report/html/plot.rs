//! Charts, as SVG. Their series differ in shape as well as in colour.

use maud::{Markup, html};

use super::cut;
use super::frame::{Frame, Side};
use super::scale::{MARGIN, Scale};
use crate::explain::{Axis, Scatter};
use crate::report::style::thousands;

pub fn scatter(scatter: &Scatter) -> Markup {
    let Some(first) = scatter.axes.first() else { return html! {} };
    // With one input, the verdict itself is the other axis.
    let verdicts = Axis {
        values: scatter.failed.iter().map(|failed| Some(f64::from(*failed))).collect(),
        categories: vec!["pass".into(), "fail".into()],
        ..Axis::default()
    };
    let axes = [first, scatter.axes.get(1).unwrap_or(&verdicts)];
    let scales = axes.map(Scale::of);
    let frame = Frame::new([0, 1].map(|side| Side {
        title: scales[side].title(&axes[side].label),
        labels: scales[side].ticks.iter().map(|(x, label)| (scales[side].share(*x), label.clone())).collect(),
    }));
    let point = |at: usize| {
        let share = |side: usize, stride: f64| {
            let spread = 2.0 * (at as f64 * stride).fract() - 1.0;
            Some(scales[side].share(axes[side].values[at]? + spread * scales[side].jitter))
        };
        Some((frame.across(share(0, 0.754_877)?), frame.up(share(1, 0.569_840)?)))
    };
    let points = |failed: bool| {
        (0..scatter.failed.len()).filter(move |&at| scatter.failed[at] == failed).filter_map(point)
    };
    let marks = |failed: bool, shape: &str| {
        points(failed).map(|(x, y)| format!("M{x} {y}{shape}")).collect::<String>()
    };
    let [passing, failing] = [false, true].map(|failed| thousands(points(failed).count() as u64));
    let summary =
        format!("{passing} passing and {failing} failing groups, by {} {}", axes[0].label, axes[1].label);
    let smallest = scatter.smallest.and_then(point);
    html! {
        figure.plot {
            (frame.around(&summary, html! {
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
    let frame = Frame::new([
        Side { title: "groups per relation (log scale)".into(), labels: bottom },
        Side { title: "score".into(), labels: side },
    ]);
    let line = |scores: &[f64]| {
        sizes
            .iter()
            .zip(scores)
            .map(|(&size, &score)| format!("{},{} ", frame.across(along(size)), frame.up(height(score))))
            .collect::<String>()
    };
    let words: Vec<String> = sizes
        .iter()
        .zip(series[0].1)
        .map(|(size, score)| format!("{:.0}% at {size}", 100.0 * score))
        .collect();
    html! {
        figure.plot {
            (frame.around(&format!("Score by groups: {}", words.join(", ")), html! {
                @for (at, (_, scores)) in series.iter().enumerate().rev() {
                    polyline.curve.(format!("series{at}")) points=(line(scores)) {}
                }
                @for (&size, &score) in sizes.iter().zip(series[0].1) {
                    circle.knot cx=(frame.across(along(size))) cy=(frame.up(height(score))) r="3.5" {}
                }
            }))
            figcaption {
                @for (at, (name, _)) in series.iter().enumerate() {
                    span {
                        svg.key viewBox="0 0 30 8" aria-hidden="true" {
                            path.curve.(format!("series{at}")) d="M0 4H30" {}
                        } " " (cut(name, super::LONGEST_NAME))
                    }
                }
            }
        }
    }
}
