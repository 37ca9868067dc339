//! From a function's results next to a point, how far rounding of its argument can move the result there.

use crate::sorting::Sorting;

/// The slack of every step: 4 ulp, and 4 times the sensitivity.
pub const SLACK: f64 = 4.0;
/// The far points are this many steps out, where a slope has outgrown the function's own noise.
pub const FAR: f64 = 4096.0;
/// From the near points to the far ones a fourth root grows by this much. Noise does not grow at all.
const LEAST_GROWTH: f64 = 8.0;
/// A step that changes this share of the result is not small, as for a sine at 1e15, so no slope can be measured.
const SATURATED: f64 = 0.004;

/// One number of the result along a line through the point. `None` where there is no valid call.
pub struct Line {
    pub middle: f64,
    /// On each side, outward: at the argument's own rounding if it has any, and then at 1, 2 and 3 steps.
    pub near: [[Option<f64>; 4]; 2],
    /// On each side, at `FAR` steps and beyond.
    pub far: [[Option<f64>; 2]; 2],
}

fn distance(a: f64, b: f64) -> f64 {
    if a == b { 0.0 } else { (a - b).abs() }
}

/// Whether a result that changes by `one` in one step and by `two` in two grows like a power, from a root to a cube.
pub fn is_slope(one: f64, two: f64) -> bool {
    (1.25 * one..=8.0 * one).contains(&two)
}

impl Line {
    /// How far the result moves in one step. What a slope does not explain is the function's own error.
    ///
    /// The jump from the point itself counts only if the argument `is_rounded`, since the true one may lie beyond it.
    /// Otherwise a nudge would leave a branch such as `a == b`, and hide a fault in it.
    pub fn sensitivity(&self, is_rounded: bool) -> f64 {
        let (usual, reach) = (self.usual_step(), self.reach());
        let near = || self.near.iter().flatten().flatten().copied();
        let size = near().fold(self.middle.abs(), |size, y| size.max(y.abs()));
        let is_noise = reach.is_some_and(|reach| reach < LEAST_GROWTH * usual) && usual < SATURATED * size;
        let slope = reach.filter(|reach| reach.is_finite()).map_or(0.0, |reach| reach / FAR);
        let smooth = if is_noise { slope } else { usual.max(slope) };
        if !is_rounded {
            return smooth;
        }
        if self.is_unresolved(usual) {
            return f64::INFINITY;
        }
        let inner = self.near.iter().flat_map(|side| side[..2].iter().flatten());
        let jump = inner.map(|&y| distance(y, self.middle)).fold(0.0, f64::max);
        if is_noise && jump < LEAST_GROWTH * usual { smooth } else { smooth.max(jump) }
    }

    /// Between neighbours on one side. The largest is dropped, since a branch may sit at one of them.
    fn usual_step(&self) -> f64 {
        let pairs = self.near.iter().flat_map(|side| side[1..].windows(2));
        let mut steps: Vec<f64> = pairs.filter_map(|pair| Some(distance(pair[0]?, pair[1]?))).collect();
        steps.order_by(|a, b| b.total_cmp(a));
        steps.get(1).or(steps.first()).copied().unwrap_or(0.0)
    }

    /// The most that a far point differs from the near ones on its side.
    fn reach(&self) -> Option<f64> {
        let of_side = |side: usize| {
            let start = self.near[side].iter().rev().flatten().next().copied().unwrap_or(self.middle);
            self.far[side].into_iter().flatten().map(move |y| distance(y, start))
        };
        (0..2).flat_map(of_side).reduce(f64::max)
    }

    /// Whether the function has a pole or swings wildly within the rounding, so that any result is possible.
    fn is_unresolved(&self, usual_step: f64) -> bool {
        let [left, right] = self.near;
        let values: Vec<f64> =
            left.into_iter().rev().chain([Some(self.middle)]).chain(right).flatten().collect();
        let rises: Vec<bool> =
            values.windows(2).filter(|pair| pair[0] != pair[1]).map(|pair| pair[0] < pair[1]).collect();
        let turns = rises.windows(2).filter(|pair| pair[0] != pair[1]).count();
        let mut sizes: Vec<f64> = values.iter().map(|y| y.abs()).collect();
        let ends = sizes[0].max(sizes[sizes.len() - 1]);
        sizes.order_by(f64::total_cmp);
        let has_peak = sizes[sizes.len() - 1] > 2.0 * ends;
        usual_step > 0.0 && (has_peak || (turns >= 2 && usual_step * SLACK >= sizes[sizes.len() / 2]))
    }
}
