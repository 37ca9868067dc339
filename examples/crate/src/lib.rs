//! Closed ranges of whole numbers. The order of `Span` has a fault, for mumt to find.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    start: i32,
    end: i32,
}

impl Span {
    /// The ends may come in either order.
    ///
    /// ```
    /// assert_eq!(spans::Span::new(7, -2).width(), 9);
    /// ```
    pub fn new(a: i32, b: i32) -> Self {
        Self { start: a.min(b), end: a.max(b) }
    }

    pub fn width(&self) -> u32 {
        self.end.abs_diff(self.start)
    }

    /// The smallest span that has both.
    pub fn hull(&self, other: &Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

impl Ord for Span {
    fn cmp(&self, other: &Self) -> Ordering {
        self.start.cmp(&other.start)
    }
}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
