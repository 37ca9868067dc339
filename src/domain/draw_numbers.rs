//! Draws numbers: uniform ones, and the kinds that uniform draws never hit.

use num_bigint::{BigInt, BigUint};
use num_traits::{FromPrimitive, Signed};

use super::draw::{Drawer, Mood};
use super::{power_of_ten, round_to};

/// The numbers of one domain, as the tactics see them.
#[derive(Clone, Copy)]
struct Line {
    lo: f64,
    hi: f64,
    /// The gap between neighbours; zero for any float.
    step: f64,
}

impl Line {
    fn size(self) -> f64 {
        self.lo.abs().max(self.hi.abs())
    }

    /// The smallest size worth drawing near zero. Underflow is explored only in a domain that
    /// itself reaches extreme sizes: elsewhere it would fail correct code on inputs nobody has.
    fn tiniest(self) -> f64 {
        match self.size() {
            _ if self.step > 0.0 => self.step,
            size if size > 1e100 => 1e-300,
            size => size.min(1.0) * 1e-30,
        }
    }
}

impl Drawer<'_> {
    #[inline]
    pub(super) fn float(&mut self, lo: f64, hi: f64, places: Option<u32>) -> f64 {
        let step = places.map_or(0.0, |places| 1.0 / power_of_ten(places));
        let line = Line { lo: lo.max(f64::MIN), hi: hi.min(f64::MAX), step };
        let snap = |x: f64| places.map_or(x, |places| round_to(x, places)) + 0.0;
        let inside = |x: &f64| line.lo <= *x && *x <= line.hi;
        let x = self.special(line).map(snap).filter(inside).unwrap_or_else(|| {
            let x = self.uniform(line);
            let snapped = [x, x + step, x - step].into_iter().map(snap).find(inside);
            snapped.unwrap_or(x)
        });
        self.numbers.push(x);
        x
    }

    pub(super) fn int(&mut self, lo: i64, hi: i64) -> i64 {
        let special = self.special(Line { lo: lo as f64, hi: hi as f64, step: 1.0 }).map(|x| {
            // Floats this large skip integers, the odd ones included.
            let jitter = if x.abs() >= 9e15 { self.dice.between(-2, 2) } else { 0 };
            (round_to(x, 0) as i64).saturating_add(jitter)
        });
        let n = special.filter(|n| (lo..=hi).contains(n)).unwrap_or_else(|| self.dice.between(lo, hi));
        self.numbers.push(n as f64);
        n
    }

    pub(super) fn big(&mut self, lo: &BigInt, hi: &BigInt) -> BigInt {
        let to_float =
            |n: &BigInt| num_traits::ToPrimitive::to_f64(n).unwrap_or(0.0).clamp(f64::MIN, f64::MAX);
        let line = Line { lo: to_float(lo), hi: to_float(hi), step: 1.0 };
        let special = match self.dice.below(100) {
            0..5 => Some(lo + self.dice.below(2)),
            5..10 => Some(hi - self.dice.below(2)),
            _ => self.special(line).and_then(BigInt::from_f64).map(|n| {
                let jitter = if n.abs().bits() > 53 { self.dice.between(-2, 2) } else { 0 };
                n + jitter
            }),
        };
        let n = special.filter(|n| lo <= n && n <= hi).unwrap_or_else(|| {
            let count = hi - lo + 1u8;
            let digits = (0..count.bits() / 32 + 3).map(|_| self.dice.word() as u32).collect();
            lo + BigInt::from(BigUint::new(digits)) % count
        });
        self.numbers.push(to_float(&n));
        n
    }

    #[inline]
    fn uniform(&mut self, Line { lo, hi, .. }: Line) -> f64 {
        let share = self.dice.unit();
        (lo * (1.0 - share) + hi * share).clamp(lo, hi)
    }

    /// A number chosen by one of the tactics, perhaps off the line; `None` asks for a uniform one.
    #[inline]
    fn special(&mut self, line: Line) -> Option<f64> {
        match self.mood {
            Mood::Uniform => return None,
            Mood::Small => return Some(self.small(line, 4)),
            Mood::Mixed => {}
        }
        Some(match self.dice.below(100) {
            0..20 => return None,
            20..33 => self.magnitude(line),
            33..40 => {
                if self.dice.percent(50) {
                    line.lo
                } else {
                    line.hi
                }
            }
            40..43 => {
                let (bound, inward) = if self.dice.percent(50) { (line.lo, 1.0) } else { (line.hi, -1.0) };
                self.neighbour(line, bound, inward)
            }
            43..45 => 0.0,
            45..52 => self.small(line, 10),
            52..56 => round_to(self.any_size(line), 0),
            56..60 => round_to(self.any_size(line), 0) + if line.step < 1.0 { 0.5 } else { 0.0 },
            60..66 => self.round(line),
            66..69 => {
                let base: f64 = if self.dice.percent(50) { 2.0 } else { 10.0 };
                let x = self.magnitude(line);
                let power = base.powi(x.abs().log(base).round() as i32).copysign(x);
                self.around(line, power)
            }
            69..79 => {
                let named = *self.dice.pick(self.hints.numbers_in(line.lo, line.hi))?;
                self.around(line, named)
            }
            // A follow-up often doubles or halves its way to a threshold.
            79..81 => {
                let factor = if self.dice.percent(50) { 2.0 } else { 0.5 };
                let named = *self.dice.pick(self.hints.numbers_in(line.lo * factor, line.hi * factor))?;
                self.around(line, named / factor)
            }
            81..90 => *self.dice.pick(&self.numbers)?,
            _ => self.related(line)?,
        })
    }

    /// A whole number close to zero, or to the bound nearest zero.
    fn small(&mut self, line: Line, reach: i64) -> f64 {
        let origin = round_to(0.0f64.clamp(line.lo, line.hi), 0);
        let offset = self.dice.between(0, reach) as f64;
        let offset = if line.hi - line.lo <= 2.0 && line.step < 1.0 { offset / reach as f64 } else { offset };
        origin + offset * self.direction(line)
    }

    /// A sign that some number on the line has.
    fn direction(&mut self, line: Line) -> f64 {
        match (line.lo < 0.0, line.hi > 0.0) {
            (true, true) => self.dice.sign(),
            (true, false) => -1.0,
            (false, _) => 1.0,
        }
    }

    /// Log-uniform.
    fn magnitude(&mut self, line: Line) -> f64 {
        let sign = self.direction(line);
        let (near, far) = if sign > 0.0 { (line.lo, line.hi) } else { (-line.hi, -line.lo) };
        let smallest = match self.dice.below(100) {
            _ if near > 0.0 => near,
            0..10 => line.tiniest(),
            10..40 => (far.min(1.0) * 1e-9).max(line.step),
            _ => (far.min(1.0) * 1e-2).max(line.step),
        };
        sign * self.dice.magnitude(smallest, far)
    }

    fn any_size(&mut self, line: Line) -> f64 {
        if self.dice.percent(60) { self.uniform(line) } else { self.magnitude(line) }
    }

    /// A number with few digits: 0.3, 12.25, 4000.
    fn round(&mut self, line: Line) -> f64 {
        let x = self.any_size(line);
        if line.step < 1.0 && line.size() < 1e15 && self.dice.percent(70) {
            return round_to(x, 1 + self.dice.below(3) as u32);
        }
        let power = x.abs().log10().floor().max(-308.0) as i32 - self.dice.below(2) as i32;
        match 10f64.powi(power.abs().min(308)) {
            scale if power >= 0 => round_to(x / scale, 0) * scale,
            scale => round_to(x * scale, 0) / scale,
        }
    }

    fn neighbour(&mut self, line: Line, x: f64, direction: f64) -> f64 {
        match self.dice.below(4) {
            0 if line.hi - line.lo > 2.0 => x + direction,
            _ if line.step > 0.0 => x + direction * line.step,
            1 => x + direction * 0.01,
            _ if x == 0.0 => direction * line.tiniest(),
            _ if direction > 0.0 => x.next_up(),
            _ => x.next_down(),
        }
    }

    /// `x` itself, or a neighbour.
    fn around(&mut self, line: Line, x: f64) -> f64 {
        if self.dice.percent(45) {
            return x;
        }
        let direction = self.dice.sign();
        if self.dice.percent(40) { x + direction } else { self.neighbour(line, x, direction) }
    }

    /// A number tied to earlier ones: near one, its mirror, or just off a sum of two.
    fn related(&mut self, line: Line) -> Option<f64> {
        let x = *self.dice.pick(&self.numbers)?;
        let sign = self.dice.sign();
        Some(match self.dice.below(10) {
            0 => -x,
            1 => x * if sign > 0.0 { 2.0 } else { 0.5 },
            2 => self.neighbour(line, x, sign),
            3 | 4 => {
                let combined = x + sign * self.dice.pick(&self.numbers)?;
                self.around(line, if line.lo >= 0.0 { combined.abs() } else { combined })
            }
            5..8 if line.step == 1.0 => x + sign * self.dice.between(1, 64) as f64,
            _ => {
                let width = line.hi / 4.0 - line.lo / 4.0;
                x + sign * self.dice.magnitude((width * 1e-9).max(line.step), width)
            }
        })
    }
}
