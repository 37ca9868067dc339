//! A chart's frame, with as much room around it as its labels need.

use maud::{Markup, html};

use crate::report::style::width_of;
use crate::sorting::Sorting;

const WIDTH: f64 = 420.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 276.0;
/// A generous width for a character of a label, and the height of a line of text.
const CHARACTER: f64 = 7.0;
const LINE: f64 = 14.0;
/// The characters of a title that fit along the shorter side.
const TITLE_LINE: usize = 36;

pub struct Side {
    pub title: String,
    /// Each at a share of its length.
    pub labels: Vec<(f64, String)>,
}

pub struct Frame {
    bottom: Side,
    side: Side,
    left: f64,
    right: f64,
}

impl Side {
    fn title_lines(&self) -> Vec<String> {
        let chars: Vec<char> = self.title.chars().collect();
        let lines = chars.len().div_ceil(TITLE_LINE).max(1);
        chars.chunks(chars.len().div_ceil(lines).max(1)).map(String::from_iter).collect()
    }

    fn widest_label(&self) -> f64 {
        CHARACTER * self.labels.iter().map(|(_, label)| width_of(label)).max().unwrap_or(0) as f64
    }
}

impl Frame {
    pub fn new([mut bottom, side]: [Side; 2]) -> Self {
        let left = (LINE * side.title_lines().len() as f64 + side.widest_label() + 14.0)
            .max(bottom.widest_label() / 2.0);
        let right = WIDTH - (bottom.widest_label() / 2.0 - 8.0).max(10.0);
        // Of two labels with no room for a line between them, the later stays.
        bottom.labels.order_by(|a, b| b.0.total_cmp(&a.0));
        bottom.labels.dedup_by(|earlier, later| (later.0 - earlier.0) * (right - left) < LINE);
        Self { bottom, side, left, right }
    }

    pub fn across(&self, share: f64) -> f64 {
        (self.left + share * (self.right - self.left)).round()
    }

    pub fn up(&self, share: f64) -> f64 {
        (BOTTOM - share * (BOTTOM - TOP)).round()
    }

    /// Whether the labels below would touch if they stood side by side.
    fn is_crowded(&self) -> bool {
        self.bottom.labels.windows(2).any(|pair| {
            let needed = CHARACTER * (width_of(&pair[0].1) + width_of(&pair[1].1)) as f64 / 2.0;
            (self.across(pair[0].0) - self.across(pair[1].0)).abs() < needed + 2.0
        })
    }

    pub fn around(&self, summary: &str, content: Markup) -> Markup {
        let Self { bottom, side, left, right } = self;
        let (is_turned, titles) = (self.is_crowded(), bottom.title_lines());
        let below = BOTTOM + 10.0 + if is_turned { bottom.widest_label() } else { LINE };
        let height = below + LINE * titles.len() as f64 + 6.0;
        html! {
            svg.chart viewBox=(format!("0 0 {WIDTH} {height}")) role="img" aria-label=(summary) {
                rect.frame x=(left) y=(TOP) width=(right - left) height=(BOTTOM - TOP) {}
                @for (share, label) in &bottom.labels {
                    @let x = self.across(*share);
                    path.grid d=(format!("M{x} {TOP}V{BOTTOM}")) {}
                    @if is_turned {
                        text transform=(format!("translate({} {}) rotate(-90)", x + 4.0, BOTTOM + 6.0)) text-anchor="end" { (label) }
                    } @else {
                        text x=(x) y=(BOTTOM + 18.0) text-anchor="middle" { (label) }
                    }
                }
                @for (share, label) in &side.labels {
                    path.grid d=(format!("M{left} {}H{right}", self.up(*share))) {}
                    text x=(left - 6.0) y=(self.up(*share) + 4.0) text-anchor="end" { (label) }
                }
                @for (line, text) in (1..).map(f64::from).zip(&titles) {
                    text.title x=(self.across(0.5)) y=(below + LINE * line) text-anchor="middle" { (text) }
                }
                @for (line, text) in (1..).map(f64::from).zip(side.title_lines()) {
                    text.title transform=(format!("translate({} {}) rotate(-90)", LINE * line - 2.0, self.up(0.5))) text-anchor="middle" { (text) }
                }
                (content)
            }
        }
    }
}
