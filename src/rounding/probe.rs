//! Bounds the rounding in a call's result by calling the function next to its arguments.

use super::profile::{Profile, fits_single, is_full_single};
use super::sensitivity::{FAR, Line, SLACK, is_slope};
use crate::groups::Recorder;
use crate::lang::ast::Site;
use crate::lang::bounds::{error_of, largest, significant_bits, ulp, within};
use crate::lang::compare::alike;
use crate::lang::{Catching, FunctionId, Host, Stop, Value};
use crate::spec::Function;

/// Past this many numbers in the arguments, several are moved at once.
const MOST_DIRECTIONS: usize = 32;
/// The size of a call times its directions. Each direction copies the call a dozen times.
const MOST_ITEMS: usize = 32_000;
/// An ulp of a float32, in ulps of a float64.
const SINGLE: f64 = (1u64 << 29) as f64;
/// Rounding of terms of some size leaves noise near their ulp. A result this far below that was computed otherwise.
const FAR_BELOW: f64 = 1.0 / 4096.0;
/// The bits that `SLACK` ulps take to write, counted in half ulps.
const RESIDUE_BITS: u32 = 3;

/// The ulps of its largest number by which a matrix is moved. LAPACK's decompositions are exact for a matrix near the
/// given one: they iterate until what is left is under about 100 ulp of its norm, and drop that.
const MATRIX_SLACK: f64 = 64.0;

/// Answers a relation's calls with results that carry rounding bounds.
pub struct Prober<'a> {
    recorder: Recorder<'a>,
    profile: &'a Profile,
    /// How many of a call's directions are probed. Fewer give a narrower bound, at less cost.
    probed_directions: usize,
    /// Whether the rounding of an argument could have changed a result's text or shape.
    pub is_unstable: bool,
    /// Whether some result was taken for a float32.
    pub met_single: bool,
}

/// One call, as the probes see it.
struct Centre<'a> {
    function: FunctionId,
    args: &'a [Value],
    result: &'a Value,
    /// For each leaf of `args`, the bound that the relation's own arithmetic put on it.
    errors: Vec<f64>,
    /// For each leaf of `args`, the range of the list or array that it is in.
    ranges: Vec<Range>,
    /// An ulp of the arguments, in ulps of a float64.
    grain: f64,
}

#[derive(Clone, Copy)]
struct Range {
    least: f64,
    most: f64,
    is_matrix: bool,
}

impl Range {
    fn size(self) -> f64 {
        self.least.abs().max(self.most.abs())
    }
}

/// Adds a range for each leaf. The numbers of a list or an array share one, since code rounds them to its largest.
fn add_ranges(value: &Value, ranges: &mut Vec<Range>) {
    fn is_numeric(value: &Value) -> bool {
        value.as_object().is_none()
            && value.as_list().map_or(value.is_number(), |items| items.iter().all(is_numeric))
    }
    match (value, value.as_list()) {
        (Value::Recipe(recipe), _) if !value.is_function() => {
            recipe.args.iter().for_each(|arg| add_ranges(arg, ranges))
        }
        (Value::Object(object), _) => object.parts().for_each(|part| add_ranges(part, ranges)),
        (Value::Typed(typed), _) => add_ranges(&typed.value, ranges),
        (Value::Record(fields), _) => fields.values().for_each(|field| add_ranges(field, ranges)),
        (_, Some(items)) if !is_numeric(value) => items.iter().for_each(|item| add_ranges(item, ranges)),
        _ => {
            let numbers = numbers(value);
            let finite = || numbers.iter().flatten().copied().filter(|x| x.is_finite());
            let [least, most] = [f64::min, f64::max].map(|pick| finite().reduce(pick).unwrap_or(0.0));
            let is_matrix = value.shape().len() >= 2;
            ranges.extend(numbers.iter().map(|_| Range { least, most, is_matrix }));
        }
    }
}

fn ranges(values: &[Value]) -> Vec<Range> {
    let mut ranges = Vec::new();
    values.iter().for_each(|value| add_ranges(value, &mut ranges));
    ranges
}

fn numbers(value: &Value) -> Vec<Option<f64>> {
    value.own_leaves().iter().map(|leaf| leaf.as_f64().filter(|x| !x.is_nan())).collect()
}

/// Whether `x` is what is left where terms cancel to zero, as in `1 - cosine` of parallel vectors: a bit or two, at
/// the level of their `noise`. A small value that was really computed has all its bits.
fn is_residue(x: f64, noise: f64) -> bool {
    x.abs() <= noise && significant_bits(x) <= RESIDUE_BITS
}

/// For each leaf, the greatest of its values on the sides.
fn greatest(sides: impl Iterator<Item = Vec<f64>>) -> Option<Vec<f64>> {
    sides.reduce(|left, right| left.into_iter().zip(right).map(|(a, b)| a.max(b)).collect())
}

impl Centre<'_> {
    fn ulp_at(&self, place: usize) -> f64 {
        ulp(self.ranges[place].size()) * self.grain
    }

    /// The rounding that the argument's leaf may have had.
    fn step_at(&self, place: usize) -> f64 {
        let range = self.ranges[place];
        let dropped = if range.is_matrix { MATRIX_SLACK * ulp(range.size()) } else { 0.0 };
        self.errors[place] + dropped.max(SLACK * self.ulp_at(place))
    }

    /// The arguments with the leaves at `places` moved by `shift` of each place.
    fn moved(&self, places: &[usize], shift: &dyn Fn(usize) -> f64) -> Vec<Value> {
        Value::with_leaves(self.args, |place, leaf| {
            let x = leaf.as_f64().filter(|_| places.binary_search(&place).is_ok())?;
            let mut distance = shift(place);
            if leaf.as_i64().is_some() {
                distance = distance.abs().ceil().copysign(distance);
            }
            if places.len() > 1 {
                // Moving all the same way could cancel, and one that left its domain would void the call.
                let Range { least, most, .. } = self.ranges[place];
                distance *=
                    if (place as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 63 == 0 { 1.0 } else { -1.0 };
                distance *=
                    if least < most && !(least..=most).contains(&(x + distance)) { -1.0 } else { 1.0 };
            }
            Some(
                leaf.as_i64()
                    .map_or(Value::Float(x + distance), |n| Value::Int(n.saturating_add(distance as i64))),
            )
        })
    }

    fn has_shape_of(&self, other: &Value) -> bool {
        alike(self.result, other, &mut |a, b| a.is_number() && b.is_number() || a == b)
            && (!other.holds_objects() || numbers(self.result).len() == numbers(other).len())
    }
}

impl<'a> Prober<'a> {
    pub fn new(recorder: Recorder<'a>, profile: &'a Profile) -> Self {
        let probed_directions = if let Profile::Glance(count) = profile { *count } else { MOST_DIRECTIONS };
        Self { recorder, profile, probed_directions, is_unstable: false, met_single: false }
    }

    pub fn largest_result(&self) -> f64 {
        largest(self.recorder.calls.records.iter().filter_map(|record| record.value()))
    }

    /// The result for each of these arguments; `None` where that is no valid call.
    fn probe(
        &mut self,
        centre: &Centre<'_>,
        points: impl IntoIterator<Item = Option<Vec<Value>>>,
    ) -> Result<Vec<Option<Value>>, Stop> {
        let mut result_at = |args| match self
            .recorder
            .locate(centre.function, args)
            .and_then(|at| self.recorder.result(at))
        {
            Err(Stop::Pending) => Err(Stop::Pending),
            result => Ok(result.ok()),
        };
        // All are asked for before any is waited for, so that they share a batch.
        let results: Vec<_> = points.into_iter().map(|args| args.map_or(Ok(None), &mut result_at)).collect();
        results.into_iter().collect()
    }

    /// Each result leaf's sensitivity to the argument leaves at `places`; `None` if they cannot be moved.
    fn sensitivity(&mut self, centre: &Centre<'_>, places: &[usize]) -> Result<Option<Vec<f64>>, Stop> {
        let is_rounded = places.iter().any(|&place| centre.errors[place] > 0.0);
        let points = [-1.0, 1.0].into_iter().flat_map(|side: f64| {
            let at =
                move |steps: f64| Some(centre.moved(places, &|place| side * steps * centre.step_at(place)));
            let own = || centre.moved(places, &|place| side * centre.errors[place].max(centre.ulp_at(place)));
            // The far points are no multiple of each other, or a periodic function could come back at both.
            [is_rounded.then(own), at(1.0), at(2.0), at(3.0), at(FAR), at(FAR * (1.3 + side / 7.0))]
        });
        let results = self.probe(centre, points)?;
        let mut inner = results.chunks(6).flat_map(|side| side[..2].iter().flatten());
        self.is_unstable |= is_rounded && inner.any(|near| !centre.has_shape_of(near));
        let results: Vec<Option<Vec<Option<f64>>>> =
            results.iter().map(|it| it.as_ref().filter(|it| centre.has_shape_of(it)).map(numbers)).collect();
        let of_leaf = |(leaf, middle): (usize, Option<f64>)| {
            let at = |point: usize| results[point].as_ref()?[leaf];
            let (near, far) = (
                [[0, 1, 2, 3], [6, 7, 8, 9]].map(|side| side.map(at)),
                [[4, 5], [10, 11]].map(|side| side.map(at)),
            );
            middle.map_or(0.0, |middle| Line { middle, near, far }.sensitivity(is_rounded))
        };
        let is_movable = results.iter().any(Option::is_some);
        Ok(is_movable.then(|| numbers(centre.result).into_iter().enumerate().map(of_leaf).collect()))
    }

    /// How far each result leaf is from the centre's, with the leaves at `places` moved by each multiple of `shift`.
    fn changes<const N: usize>(
        &mut self,
        centre: &Centre<'_>,
        places: &[usize],
        multiples: [f64; N],
        shift: &dyn Fn(usize) -> f64,
    ) -> Result<[Option<Vec<f64>>; N], Stop> {
        let point = |multiple: f64| Some(centre.moved(places, &|place| multiple * shift(place)));
        let (results, middles) = (self.probe(centre, multiples.map(point))?, numbers(centre.result));
        let change = |(y, middle): (Option<f64>, &Option<f64>)| {
            y.zip(*middle).map(|(y, middle)| (y - middle).abs()).filter(|it| it.is_finite()).unwrap_or(0.0)
        };
        Ok(std::array::from_fn(|at| {
            let result = results[at].as_ref().filter(|it| centre.has_shape_of(it))?;
            Some(numbers(result).into_iter().zip(&middles).map(change).collect())
        }))
    }

    /// As [`Self::sensitivity`], from one far point on each side, for a call too large to make a dozen times.
    fn far_slope(&mut self, centre: &Centre<'_>, places: &[usize]) -> Result<Option<Vec<f64>>, Stop> {
        let sides = self.changes(centre, places, [-FAR, FAR], &|place| centre.step_at(place))?;
        Ok(greatest(sides.into_iter().flatten().map(|side| side.iter().map(|it| it / FAR).collect())))
    }

    /// As [`Self::sensitivity`], for exact integers. They have no rounding of their own, but the function rounds the
    /// terms that grow with them. A slope shows such a term. A jump, as from one mode to the next, shows none.
    fn whole_slope(&mut self, centre: &Centre<'_>, places: &[usize]) -> Result<Option<Vec<f64>>, Stop> {
        let whole = |place: usize| (FAR * centre.step_at(place)).ceil().max(1.0);
        let share = |&place: &usize| centre.step_at(place).max(f64::EPSILON) / whole(place);
        let share = places.iter().map(share).fold(0.0, f64::max);
        let [left, further_left, right, further_right] =
            self.changes(centre, places, [-1.0, -2.0, 1.0, 2.0], &whole)?;
        let slope = |(one, two): (f64, f64)| if is_slope(one, two) { one * share } else { 0.0 };
        let sides = [left.zip(further_left), right.zip(further_right)].into_iter().flatten();
        Ok(greatest(sides.map(|(one, two)| one.into_iter().zip(two).map(slope).collect())))
    }

    /// The sum of each result leaf's sensitivities to these leaves, and the `movable` ones that could not be moved.
    fn summed(
        &mut self,
        centre: &Centre<'_>,
        movable: &[usize],
        integers: &[usize],
    ) -> Result<(Vec<f64>, Vec<usize>), Stop> {
        let (mut sums, mut stuck, mut is_waiting) =
            (vec![0.0; numbers(centre.result).len()], Vec::new(), false);
        let affordable = MOST_ITEMS / (centre.errors.len() + sums.len()).max(1);
        let directions = affordable.clamp(1, MOST_DIRECTIONS);
        for (all, are_integers) in [(movable, false), (integers, true)] {
            for direction in 0..all.len().min(directions).min(self.probed_directions) {
                let places: Vec<usize> = all.iter().copied().skip(direction).step_by(directions).collect();
                let found = match (are_integers, affordable) {
                    (true, _) => self.whole_slope(centre, &places),
                    (_, 0) => self.far_slope(centre, &places),
                    _ => self.sensitivity(centre, &places),
                };
                match found {
                    Ok(Some(mut steps)) => {
                        // In a single direction the moves may cancel for some number of a large result.
                        if affordable == 0 {
                            steps = vec![steps.iter().copied().fold(0.0, f64::max); steps.len()];
                        }
                        // Moves of random sign add up to the root of their number.
                        let weight = (places.len() as f64).sqrt();
                        sums.iter_mut().zip(steps).for_each(|(sum, step)| *sum += weight * step);
                    }
                    Ok(None) => stuck.extend(places.into_iter().filter(|_| !are_integers)),
                    Err(_) => is_waiting = true,
                }
            }
        }
        if is_waiting { Err(Stop::Pending) } else { Ok((sums, stuck)) }
    }

    fn bounded(&mut self, declared: &Function, centre: &Centre<'_>) -> Result<Value, Stop> {
        let (leaves, is_stateful) = (Value::leaves(centre.args), self.recorder.is_sequential());
        let is_movable = |&place: &usize| leaves[place].is_float() || centre.errors[place] > 0.0;
        let (movable, exact): (Vec<usize>, Vec<usize>) =
            (0..leaves.len()).filter(|&at| leaves[at].is_number() && !is_stateful).partition(is_movable);
        let may_be_rounded = |leaf: &Value| {
            let x = leaf.as_f64().unwrap_or_default();
            // A short result of whole arguments, such as a Julian day's 2449777.5, is exact.
            let looks_exact = movable.is_empty()
                && centre.grain == 1.0
                && (x * 256.0).fract() == 0.0
                && (1.0..1e12).contains(&x.abs());
            (leaf.is_float() || declared.location.runtime.has_only_floats()) && !looks_exact
        };
        let results = std::slice::from_ref(centre.result);
        let has_noise = Value::leaves(results)
            .into_iter()
            .any(|leaf| may_be_rounded(leaf) && leaf.as_f64().is_some_and(|x| x != 0.0));
        let integers: Vec<usize> =
            exact.iter().copied().filter(|&place| has_noise && leaves[place].as_i64().is_some()).collect();
        let (sums, stuck) = self.summed(centre, &movable, &integers)?;
        // Numbers that cannot be nudged may still cancel inside the function, as in a mean of integers.
        let typical = self.profile.habits(centre.function).typical_size;
        let floor_for = |unprobed: Vec<&Value>| {
            let (count, size) = (unprobed.len() as f64, largest(unprobed));
            typical.map(|typical| ulp(typical.min(size.max(size * size))) * SLACK.max(count))
        };
        let at_places = |places: &[usize]| places.iter().map(|&place| leaves[place]).collect();
        // Any earlier argument may be part of a stateful call's result.
        let earlier = || self.recorder.calls.records.iter().flat_map(|record| &record.args).collect();
        let ([_, floor], exact_floor) = (
            floor_for(if is_stateful { earlier() } else { at_places(&stuck) }),
            floor_for(at_places(&exact)),
        );
        let mut parts = sums.into_iter().zip(ranges(results));
        Ok(centre.result.map_leaves(&mut |leaf| {
            let (x, Some((sum, range))) = (leaf.as_f64().unwrap_or_default(), parts.next()) else {
                return leaf.clone();
            };
            let grain = if fits_single(x) { centre.grain } else { 1.0 };
            let underflow = if grain > 1.0 { SLACK * f64::from(f32::from_bits(1)) } else { 0.0 };
            let if_felt = |[least, most]: [f64; 2]| if x.abs() >= least * FAR_BELOW { most } else { 0.0 };
            let noise = if_felt(exact_floor) + if_felt([SLACK * ulp(range.size()); 2]);
            let usual_noise = if_felt(typical.map(|size| SLACK * ulp(size) * grain));
            let residue = if is_residue(x, usual_noise) { x.abs() } else { 0.0 };
            let own = if may_be_rounded(leaf) {
                ((SLACK * ulp(x)).max(noise) + floor) * grain + underflow + residue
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
        let mut plain = self.recorder.calls.records[at].args.clone();
        let sent: Vec<Value> = args.iter().map(Value::to_recipes).collect();
        let mut errors: Vec<f64> = Value::leaves(&sent).into_iter().map(error_of).collect();
        errors.resize(Value::leaves(&plain).len(), 0.0);
        let functions = self.recorder.functions;
        let declared = &functions[site.function];
        if declared.params.is_none() && declared.location.runtime.has_only_floats() {
            // There a computed 2 is a float that happens to be whole.
            plain = Value::with_leaves(&plain, |place, leaf| {
                leaf.as_i64().filter(|_| errors[place] > 0.0).map(|n| Value::Float(n as f64))
            });
        }
        for (error, leaf) in errors.iter_mut().zip(Value::leaves(&plain)) {
            // An integer is exact unless its bound reaches another integer.
            if leaf.as_i64().is_some() && *error < 0.5 {
                *error = 0.0;
            }
        }
        let is_habit = self.profile.habits(site.function).single_precision;
        let mut floats =
            result.own_leaves().into_iter().filter(|leaf| leaf.is_number()).flat_map(Value::as_f64);
        let is_single = floats.any(|x| is_full_single(x) || (is_habit && fits_single(x)));
        self.met_single |= is_single;
        let grain = if is_single { SINGLE } else { 1.0 };
        if is_single {
            // The function rounds its own arguments to float32.
            for (error, leaf) in
                errors.iter_mut().zip(Value::leaves(&plain)).filter(|(_, leaf)| leaf.is_float())
            {
                *error += leaf.as_f64().map_or(0.0, |x| (x - f64::from(x as f32)).abs().min(ulp(x) * SINGLE));
            }
        }
        self.bounded(
            declared,
            &Centre {
                function: site.function,
                args: &plain,
                result: &result,
                errors,
                ranges: ranges(&plain),
                grain,
            },
        )
    }

    fn homes_for(&self, value: &Value) -> Vec<FunctionId> {
        self.recorder.homes_for(value)
    }

    fn catch(&mut self, catching: Option<Catching>) {
        self.recorder.catch(catching);
    }

    fn as_sent(&mut self, function: FunctionId, args: Vec<Value>) -> Result<Vec<Value>, Stop> {
        self.recorder.as_sent(function, args.iter().map(Value::without_bounds).collect())
    }

    fn shows_changes(&self, home: FunctionId, value: &Value) -> bool {
        self.recorder.shows_changes(home, value)
    }

    fn is_sequential(&self) -> bool {
        self.recorder.is_sequential()
    }
}
