//! Bounds the rounding in a call's result by calling the function next to its arguments.

use std::sync::Arc;

use super::group::{Group, Recorder};
use crate::lang::ast::Site;
use crate::lang::bounds::{error_of, significant_bits, ulp, within};
use crate::lang::compare::alike;
use crate::lang::{Host, Stop, Value};
use crate::spec::Function;

/// The slack of every step: 4 ulp, and 4 times the sensitivity.
const SLACK: f64 = 4.0;
/// Past this many numbers in the arguments, several are moved at once.
const MOST_DIRECTIONS: usize = 32;
/// An ulp of a float32, in ulps of a float64.
const SINGLE: f64 = (1u64 << 29) as f64;

/// What is known of each function's results in general.
#[derive(Clone)]
pub enum Profile {
    /// Assumes nothing that would widen a bound.
    Least,
    /// Assumes everything that would.
    Most,
    Measured(Arc<[Habits]>),
}

#[derive(Clone, Copy)]
pub struct Habits {
    typical_size: f64,
    single_precision: bool,
}

impl Profile {
    pub fn of(sample: &[Group], function_count: usize) -> Self {
        let habits = |function: usize| {
            let records =
                sample.iter().flat_map(|group| &group.calls.records).filter(|it| it.function == function);
            let mut sizes = Vec::new();
            for result in records.filter_map(|record| record.outcome.as_ref()?.value()) {
                result.for_each_leaf(&mut |leaf| {
                    sizes.extend(leaf.as_f64().filter(|x| x.is_finite()).map(f64::abs))
                });
            }
            sizes.sort_by(f64::total_cmp);
            let typical_size = sizes.get(sizes.len() * 9 / 10).copied().unwrap_or(0.0);
            Habits { typical_size, single_precision: sizes.iter().filter(|&&x| shows_single(x)).count() >= 2 }
        };
        Self::Measured((0..function_count).map(habits).collect())
    }

    fn habits(&self, function: usize) -> Habits {
        match self {
            Self::Least => Habits { typical_size: 0.0, single_precision: false },
            Self::Most => Habits { typical_size: f64::MAX, single_precision: true },
            Self::Measured(habits) => habits[function],
        }
    }
}

fn fits_single(x: f64) -> bool {
    f64::from(x as f32) == x
}

/// A float32 is recognised by its bits, so one that its runtime has widened is too. Whole numbers and
/// short fractions fit a float32 by chance, and prove nothing.
fn shows_single(x: f64) -> bool {
    let is_long = significant_bits(x) >= 18 && ((x * 32.0).fract() != 0.0 || x.abs() > 1e12);
    x.is_finite() && fits_single(x) && (is_long || (x as f32).is_subnormal())
}

/// Answers a relation's calls with results that carry rounding bounds.
pub struct Prober<'a> {
    recorder: Recorder<'a>,
    profile: &'a Profile,
    unstable: bool,
}

/// One call, as the probes see it.
struct Centre<'a> {
    function: usize,
    args: &'a [Value],
    result: &'a Value,
    /// For each leaf of `args`, the bound that the relation's own arithmetic put on it.
    errors: Vec<f64>,
    /// An ulp of the arguments, in ulps of a float64.
    grain: f64,
}

impl<'a> Prober<'a> {
    pub fn new(recorder: Recorder<'a>, profile: &'a Profile) -> Self {
        Self { recorder, profile, unstable: false }
    }

    /// Whether the rounding of an argument could have changed a result's text or shape.
    pub fn is_unstable(&self) -> bool {
        self.unstable
    }

    pub fn largest_result(&self) -> f64 {
        largest(self.recorder.calls.records.iter().filter_map(|record| record.outcome.as_ref()?.value()))
    }

    /// The result with the leaves at `places` moved by `shift` of each; `None` if that is no valid call.
    fn probe(
        &mut self,
        centre: &Centre<'_>,
        places: &[usize],
        shift: impl Fn(f64, f64) -> f64,
    ) -> Result<Option<Value>, Stop> {
        let moved = Value::with_leaves(centre.args, |place, leaf| {
            let x = leaf.as_f64().filter(|_| places.binary_search(&place).is_ok())?;
            let distance =
                shift(if leaf.is_float() { ulp(x) * centre.grain } else { 0.0 }, centre.errors[place]);
            Some(match leaf.as_i64() {
                Some(n) => Value::Int(n.saturating_add(distance.abs().ceil().copysign(distance) as i64)),
                None => Value::Float(x + distance),
            })
        });
        match self.recorder.locate(centre.function, moved).and_then(|at| self.recorder.result(at)) {
            Err(Stop::Pending) => Err(Stop::Pending),
            result => Ok(result.ok()),
        }
    }

    /// Each result leaf's sensitivity to the argument leaves at `places`; `None` if they cannot be moved.
    fn sensitivity(&mut self, centre: &Centre<'_>, places: &[usize]) -> Result<Option<Vec<f64>>, Stop> {
        let rounded = places.iter().any(|&place| centre.errors[place] > 0.0);
        // From left to right. The points at ±1 span just the argument's own rounding, if it has any.
        let points = [-4, -3, -2, -1, 1, 2, 3, 4].map(|point: i32| match point.abs() {
            1 if !rounded => Ok(None),
            1 => self.probe(centre, places, |ulp, error| error.max(ulp) * f64::from(point)),
            _ => self.probe(centre, places, |ulp, error| {
                (error + SLACK * ulp) * f64::from(point - point.signum())
            }),
        });
        let points = points.into_iter().collect::<Result<Vec<_>, _>>()?;
        let same_shape =
            |other: &Value| alike(centre.result, other, &mut |a, b| a.is_number() && b.is_number() || a == b);
        self.unstable |= rounded && points[2..6].iter().flatten().any(|near| !same_shape(near));
        let numbers = |value: &Value| {
            Value::leaves(std::slice::from_ref(value)).iter().map(|leaf| leaf.as_f64()).collect::<Vec<_>>()
        };
        let points: Vec<Option<Vec<Option<f64>>>> =
            points.iter().map(|it| it.as_ref().filter(|it| same_shape(it)).map(numbers)).collect();
        if points.iter().all(Option::is_none) {
            return Ok(None);
        }
        let of_leaf = |(leaf, middle): (usize, &Option<f64>)| {
            let line: Vec<Option<f64>> =
                points.iter().map(|point| point.as_ref()?[leaf].filter(|y| !y.is_nan())).collect();
            middle.map_or(0.0, |middle| steepness(&line, middle, rounded))
        };
        Ok(Some(numbers(centre.result).iter().enumerate().map(of_leaf).collect()))
    }

    fn bounded(&mut self, declared: &Function, centre: &Centre<'_>) -> Result<Value, Stop> {
        let leaves = Value::leaves(centre.args);
        let is_movable = |&place: &usize| leaves[place].is_float() || centre.errors[place] > 0.0;
        let (mut movable, fixed): (Vec<usize>, Vec<usize>) =
            (0..leaves.len()).filter(|&at| leaves[at].is_number()).partition(is_movable);
        let mut unprobed: Vec<&Value> = fixed.iter().map(|&place| leaves[place]).collect();
        if self.recorder.is_sequential() {
            // A stateful call cannot be probed, and any earlier argument may be part of its result.
            unprobed = self.recorder.calls.records.iter().flat_map(|record| &record.args).collect();
            movable.clear();
        }
        let (mut unprobed_count, mut unprobed_size) = (unprobed.len(), largest(unprobed.into_iter()));
        let mut sums = vec![0.0; Value::leaves(std::slice::from_ref(centre.result)).len()];
        let mut waiting = false;
        for direction in 0..movable.len().min(MOST_DIRECTIONS) {
            let places: Vec<usize> =
                movable.iter().copied().skip(direction).step_by(MOST_DIRECTIONS).collect();
            match self.sensitivity(centre, &places) {
                Ok(Some(steps)) => sums.iter_mut().zip(steps).for_each(|(sum, step)| *sum += step),
                Ok(None) => {
                    unprobed_count += places.len();
                    unprobed_size = unprobed_size.max(largest(places.iter().map(|&place| leaves[place])));
                }
                Err(_) => waiting = true,
            }
        }
        if waiting {
            return Err(Stop::Pending);
        }
        // Numbers that could not be probed may still cancel inside the function, as in a mean of integers.
        let typical = self.profile.habits(centre.function).typical_size;
        let floor =
            ulp(typical.min(unprobed_size.max(unprobed_size.powi(2)))) * SLACK.max(unprobed_count as f64);
        let mut sums = sums.into_iter();
        Ok(centre.result.map_leaves(&mut |leaf| {
            let (x, sum) = (leaf.as_f64().unwrap_or_default(), sums.next().unwrap_or_default());
            let may_be_rounded = leaf.is_float() || declared.location.runtime.has_only_floats();
            // A short result of whole arguments, such as a Julian day's 2449777.5, is exact.
            let looks_exact = movable.is_empty()
                && centre.grain == 1.0
                && (x * 256.0).fract() == 0.0
                && (1.0..1e12).contains(&x.abs());
            let grain = if fits_single(x) { centre.grain } else { 1.0 };
            let underflow = if grain > 1.0 { SLACK * f64::from(f32::from_bits(1)) } else { 0.0 };
            let own = if may_be_rounded && !looks_exact {
                (SLACK * ulp(x) + floor) * grain + underflow
            } else {
                0.0
            };
            within(leaf.clone(), SLACK * sum + own)
        }))
    }
}

impl Host for Prober<'_> {
    fn call(&mut self, site: &Site, args: Vec<Value>) -> Result<Value, Stop> {
        let at = self.recorder.locate(site.function, args.iter().map(Value::without_bounds).collect())?;
        if self.recorder.is_sequential() && self.recorder.calls.records[at].outcome.is_none() {
            // The group's state is gone, so a call that only the second look reaches cannot be made.
            return Err(Stop::Discard);
        }
        let result = self.recorder.result(at)?;
        let plain = self.recorder.calls.records[at].args.clone();
        let mut errors: Vec<f64> = Value::leaves(&args).into_iter().map(error_of).collect();
        errors.resize(Value::leaves(&plain).len(), 0.0);
        let is_habit = self.profile.habits(site.function).single_precision;
        let mut is_single = false;
        result.for_each_leaf(&mut |leaf| {
            is_single |= leaf.is_number()
                && leaf.as_f64().is_some_and(|x| shows_single(x) || (is_habit && fits_single(x)));
        });
        let grain = if is_single { SINGLE } else { 1.0 };
        if is_single {
            // The function rounds its own arguments to float32.
            for (error, leaf) in
                errors.iter_mut().zip(Value::leaves(&plain)).filter(|(_, leaf)| leaf.is_float())
            {
                *error += leaf.as_f64().map_or(0.0, |x| (x - f64::from(x as f32)).abs().min(ulp(x) * SINGLE));
            }
        }
        let functions = self.recorder.functions;
        self.bounded(
            &functions[site.function],
            &Centre { function: site.function, args: &plain, result: &result, errors, grain },
        )
    }

    fn is_sequential(&self) -> bool {
        self.recorder.is_sequential()
    }
}

fn largest<'v>(values: impl Iterator<Item = &'v Value>) -> f64 {
    let mut size = 0.0f64;
    for value in values {
        value.for_each_leaf(&mut |leaf| {
            size = size.max(leaf.as_f64().filter(|x| x.is_finite()).map_or(0.0, f64::abs))
        });
    }
    size
}

/// How far a result moves when its argument does. `line` has the results at eight points, left to right.
///
/// Steps are taken between neighbours on one side, and the largest is dropped: a branch such as
/// `a == b` sits at the point itself or at one neighbour, and must not pass for sensitivity.
/// The jump from the point counts only if the argument was `rounded`, since the true one may lie beyond it.
fn steepness(line: &[Option<f64>], middle: f64, rounded: bool) -> f64 {
    let distance = |a: f64, b: f64| if a == b { 0.0 } else { (a - b).abs() };
    let step = |at: usize| Some(distance(line[at]?, line[at + 1]?));
    let mut steps: Vec<f64> = [0, 1, 5, 6].into_iter().filter_map(step).collect();
    steps.sort_by(|a, b| b.total_cmp(a));
    let usual = steps.get(1).or(steps.first()).copied().unwrap_or(0.0);
    if !rounded {
        return usual;
    }
    let values: Vec<f64> =
        line[..4].iter().copied().chain([Some(middle)]).chain(line[4..].iter().copied()).flatten().collect();
    if is_unresolved(&values, usual) {
        return f64::INFINITY;
    }
    line[2..6].iter().flatten().map(|&near| distance(near, middle)).fold(usual, f64::max)
}

/// Whether the function has a pole or swings wildly within the rounding, so that any result is possible.
fn is_unresolved(values: &[f64], usual_step: f64) -> bool {
    let rises: Vec<bool> =
        values.windows(2).filter(|pair| pair[0] != pair[1]).map(|pair| pair[0] < pair[1]).collect();
    let turns = rises.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let mut sizes: Vec<f64> = values.iter().map(|y| y.abs()).collect();
    let ends = sizes[0].max(sizes[sizes.len() - 1]);
    sizes.sort_by(f64::total_cmp);
    let has_peak = sizes[sizes.len() - 1] > 2.0 * ends;
    usual_step > 0.0 && (has_peak || (turns >= 2 && usual_step * SLACK >= sizes[sizes.len() / 2]))
}
