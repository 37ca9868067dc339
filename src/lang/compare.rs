//! Comparisons: Python's, `~=`, and the benefit of the doubt that the second look gives.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use super::ast::{CompareOp, Stance};
use super::bounds::{error_of, largest};
use super::{Fallible, Fault, Key, Set, Value, array, time};

/// A bound of this share of the values leaves fewer than two digits to compare.
const COARSE: f64 = 0.01;

/// How one relation compares.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
    pub allow_nan: bool,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { relative: 1e-9, absolute: 0.0, allow_nan: false }
    }
}

impl Tolerance {
    fn allowed_gap(&self, a: f64, b: f64) -> f64 {
        let size = a.abs().max(b.abs());
        // 4.43 - 4.42 is a little over 0.01 in floats, and must pass for one cent.
        let slack = (4.0 * f64::EPSILON * size).min(self.absolute);
        (self.relative * size).max(self.absolute + slack)
    }

    /// How far `a <= b` may miss in the second look. The default `rel_tol` would hide a real step
    /// backward, so only a few hundred ulp are allowed unless the relation names a tolerance.
    fn allowed_overshoot(&self, a: &Value, b: &Value) -> f64 {
        let is_inexact = error_of(a) + error_of(b) > 0.0;
        let relative = match self.relative {
            own if own != Self::default().relative => own,
            _ if is_inexact => 1e-13,
            _ => 0.0,
        };
        Self { relative, ..*self }.allowed_gap(a.as_f64().unwrap_or_default(), b.as_f64().unwrap_or_default())
    }

    /// For two integers in an object's state, whether they are close. They count or name something, as in a UUID,
    /// so the default `rel_tol` does not apply.
    pub fn close_if_whole(&self, a: &Value, b: &Value) -> Option<bool> {
        let gap = (a.as_big()? - b.as_big()?).magnitude().to_f64()?;
        let relative = if self.relative > Self::default().relative { self.relative } else { 0.0 };
        Some(gap <= Self { relative, ..*self }.allowed_gap(a.as_f64()?, b.as_f64()?))
    }

    #[inline]
    pub fn close(&self, a: f64, b: f64) -> bool {
        a == b || (a.is_finite() && b.is_finite() && (a - b).abs() <= self.allowed_gap(a, b))
    }
}

/// What the second look forgave.
#[derive(Clone, Debug, Default)]
pub struct Doubt {
    /// Forgive `==` too, to learn whether rounding alone broke it.
    pub covers_equality: bool,
    /// The size that stands in for a side that is exactly zero, as in `f(x) + f(-x) ~= 0`.
    pub scale_at_zero: f64,
    /// The largest number in the comparison under way.
    pub scale: f64,
    /// A gap was forgiven by a bound so wide that it would have hidden a plain mistake too.
    pub is_coarse: bool,
    /// A strict ordering was forgiven an exact tie.
    pub tied: bool,
}

impl Doubt {
    /// Whether rounding bounds of the two numbers cover their gap beyond `allowed`.
    fn covers(&mut self, left: &Value, right: &Value, allowed: f64) -> bool {
        let (Some(a), Some(b)) = (left.as_f64(), right.as_f64()) else { return false };
        let bound = error_of(left) + error_of(right);
        let is_covered = (bound > 0.0 || allowed > 0.0) && (a - b).abs() <= allowed + bound;
        let is_zero = |side: &Value, x: f64| x == 0.0 && error_of(side) == 0.0;
        let floor = if is_zero(left, a) || is_zero(right, b) { self.scale_at_zero } else { 0.0 };
        self.is_coarse |= is_covered && (a - b).abs() > allowed && bound >= COARSE * self.scale.max(floor);
        is_covered
    }
}

pub fn compare(
    (left, op, right): (&Value, CompareOp, &Value),
    stance: Stance,
    tolerance: &Tolerance,
    doubt: Option<&mut Doubt>,
) -> Fallible<bool> {
    time::refuse_mixed(left, op, right)?;
    let searches = matches!(op, CompareOp::In | CompareOp::NotIn);
    let allows_nan = tolerance.allow_nan || matches!(op, CompareOp::Is | CompareOp::IsNot);
    if !allows_nan && (left.has_nan() || (!searches && right.has_nan())) {
        // A NaN must fail the relation even under a `not`.
        return Ok(stance == Stance::Denial);
    }
    let mut doubt = doubt.filter(|_| stance != Stance::Denial || op.is_ordering());
    if let Some(doubt) = &mut doubt {
        doubt.scale = largest([left, right]);
    }
    compare_at_scale((left, op, right), stance, tolerance, doubt)
}

fn compare_at_scale(
    (left, op, right): (&Value, CompareOp, &Value),
    stance: Stance,
    tolerance: &Tolerance,
    mut doubt: Option<&mut Doubt>,
) -> Fallible<bool> {
    let is_broadcast = (left.is_array() && right.is_number()) || (left.is_number() && right.is_array());
    match op {
        CompareOp::Is | CompareOp::IsNot => Ok((left.bare() == right.bare()) == (op == CompareOp::Is)),
        CompareOp::Eq | CompareOp::Close if is_broadcast => {
            each_number((left, op, right), stance, tolerance, doubt)
        }
        CompareOp::Ne if is_broadcast => {
            each_number((left, CompareOp::Eq, right), Stance::Neutral, tolerance, None).map(|same| !same)
        }
        CompareOp::In | CompareOp::NotIn => Ok(contains(right, left)? == (op == CompareOp::In)),
        CompareOp::Ne => Ok(!alike(left, right, &mut same_number)),
        CompareOp::Eq => Ok(alike(left, right, &mut |a, b| {
            same_number(a, b) || doubt.as_mut().is_some_and(|d| d.covers_equality && d.covers(a, b, 0.0))
        })),
        CompareOp::Close => Ok(alike(left, right, &mut |a, b| {
            let (x, y) = (a.as_f64().unwrap_or_default(), b.as_f64().unwrap_or_default());
            let covered = doubt.as_mut().is_some_and(|doubt| doubt.covers(a, b, tolerance.allowed_gap(x, y)));
            let finite = x.is_finite() && y.is_finite();
            let overflowed = error_of(a).max(error_of(b)).is_infinite();
            same_number(a, b) || (finite && tolerance.close(x, y)) || (covered && (finite || overflowed))
        })),
        _ if left.is_array() || right.is_array() => each_number((left, op, right), stance, tolerance, doubt),
        _ => {
            let holds = ordered(left, op, right)?;
            let wanted = stance == Stance::Claim;
            let Some(doubt) = doubt.filter(|_| stance != Stance::Neutral) else { return Ok(holds) };
            let is_loose = matches!(op, CompareOp::Le | CompareOp::Ge) == wanted;
            let allowed = if is_loose { tolerance.allowed_overshoot(left, right) } else { 0.0 };
            if holds != wanted && doubt.covers(left, right, allowed) {
                doubt.tied |= same_number(left, right);
                return Ok(wanted);
            }
            Ok(holds)
        }
    }
}

/// A comparison of arrays holds if it does for each of their numbers.
fn each_number(
    (left, op, right): (&Value, CompareOp, &Value),
    stance: Stance,
    tolerance: &Tolerance,
    mut doubt: Option<&mut Doubt>,
) -> Fallible<bool> {
    let pairs = [array::paired(left, right, &|a, b| Ok(Value::list([a.clone(), b.clone()])))?];
    Value::leaves(&pairs).chunks_exact(2).try_fold(true, |so_far, pair| {
        Ok(compare_at_scale((pair[0], op, pair[1]), stance, tolerance, doubt.as_deref_mut())? && so_far)
    })
}

/// Equal numbers. Two NaNs count, since a comparison that forbids them never gets here.
fn same_number(a: &Value, b: &Value) -> bool {
    number_order(a, b).map_or_else(|| a.has_nan() && b.has_nan(), Ordering::is_eq)
}

/// Python's `==`.
pub fn equal(left: &Value, right: &Value) -> bool {
    alike(left, right, &mut |a, b| number_order(a, b) == Some(Ordering::Equal))
}

/// The same shape and the same content, with `numbers` deciding for each pair of numbers.
pub fn alike(left: &Value, right: &Value, numbers: &mut impl FnMut(&Value, &Value) -> bool) -> bool {
    match (left, right) {
        (Value::Float(_) | Value::Int(_), Value::Float(_) | Value::Int(_)) => return numbers(left, right),
        (Value::Typed(typed), _) => return alike(&typed.value, right, numbers),
        (_, Value::Typed(typed)) => return alike(left, &typed.value, numbers),
        (Value::Object(a), Value::Object(b)) => return alike(&a.state, &b.state, numbers),
        (Value::Object(object), _) => {
            return object.content.as_ref().is_some_and(|content| alike(content, right, numbers));
        }
        (_, Value::Object(object)) => {
            return object.content.as_ref().is_some_and(|content| alike(left, content, numbers));
        }
        (Value::Set(a), Value::Set(b)) => return a == b || are_alike_in_order(a, b, numbers),
        _ if left.is_time() || right.is_time() => return time::alike(left, right, numbers),
        _ => {}
    }
    // Beside another view or a set, a view is a set. Items that differ by rounding are found only in order, below.
    if matches!(
        (left, right),
        (Value::View(_), Value::View(_) | Value::Set(_)) | (Value::Set(_), Value::View(_))
    ) && left.as_set() == right.as_set()
    {
        return true;
    }
    if let (Some(a), Some(b)) = (left.as_list(), right.as_list()) {
        return a.len() == b.len() && a.iter().zip(b).all(|(x, y)| alike(x, y, numbers));
    }
    match (left, right) {
        (Value::Record(a), Value::Record(b)) => {
            a.len() == b.len() && a.iter().all(|(key, x)| b.get(key).is_some_and(|y| alike(x, y, numbers)))
        }
        (Value::Member(member), Value::Text(name)) | (Value::Text(name), Value::Member(member))
            if member.0 == *name =>
        {
            true
        }
        _ if left.as_f64().is_some() && right.as_f64().is_some() => numbers(left, right),
        _ => left.bare() == right.bare(),
    }
}

/// Two sets item by item, which finds the items that differ by rounding, and objects with the same state.
fn are_alike_in_order(left: &Set, right: &Set, numbers: &mut impl FnMut(&Value, &Value) -> bool) -> bool {
    let [left, right] = [left, right].map(|set| by_numbers(set.iter().map(|item| &item.0)));
    left.len() == right.len() && left.iter().zip(&right).all(|(a, b)| alike(a, b, numbers))
}

/// The items of a set in an order that a small change to their numbers keeps.
pub fn by_numbers<'v>(items: impl Iterator<Item = &'v Value>) -> Vec<&'v Value> {
    let mut items: Vec<&Value> = items.collect();
    // The bits of a float32, turned so that they sort as it does.
    let rank = |x: f64| ((x as f32).to_bits() as i32) ^ (((x as f32).to_bits() as i32 >> 31) & i32::MAX);
    items.sort_by_cached_key(|item| {
        let leaves = item.own_leaves();
        let numbers: Vec<i32> = leaves.iter().filter_map(|leaf| leaf.as_f64()).map(rank).collect();
        (leaves.iter().filter_map(|leaf| leaf.as_text()).collect::<Vec<_>>(), numbers)
    });
    items
}

/// Whether they hold the very same objects, or none.
pub fn are_same_objects(left: &Value, right: &Value) -> bool {
    if !left.holds_objects() && !right.holds_objects() {
        return true;
    }
    let [left, right] = [left, right].map(Value::objects);
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| std::sync::Arc::ptr_eq(a, b))
}

/// Exact, also between a float and an integer that no float equals. `None` with a NaN.
fn number_order(left: &Value, right: &Value) -> Option<Ordering> {
    if let (Some(a), Some(b)) = (left.as_i64(), right.as_i64()) {
        return Some(a.cmp(&b));
    }
    // Beside a float a fraction is the nearest float, so that `f(x) == x / 3` can hold.
    if (left.is_fraction() || right.is_fraction())
        && let (Some(a), Some(b)) = (left.as_fraction(), right.as_fraction())
    {
        return Some(a.cmp(&b));
    }
    if (left.is_decimal() || right.is_decimal())
        && let (Some(a), Some(b)) = (left.as_decimal(), right.as_decimal())
    {
        return Some(a.cmp(&b));
    }
    let (a, b) = (left.as_f64()?, right.as_f64()?);
    if a != b
        || a.abs() < 9e15
        || (left.is_float() && right.is_float())
        || left.is_fraction()
        || right.is_fraction()
    {
        return a.partial_cmp(&b);
    }
    let exact = |number: &Value, x: f64| number.as_big().or_else(|| BigInt::from_f64(x));
    match (exact(left, a), exact(right, b)) {
        (Some(x), Some(y)) => Some(x.cmp(&y)),
        (None, _) => a.partial_cmp(&0.0),
        (_, None) => 0.0.partial_cmp(&b),
    }
}

/// The order of numbers, texts and lists. NaN sorts last, so that sorting is total.
pub fn order(left: &Value, right: &Value) -> Fallible<Ordering> {
    if let Some(order) = time::order(left, right) {
        return order;
    }
    if let (Some(a), Some(b)) = (left.as_list(), right.as_list()) {
        let differing = a.iter().zip(b).find(|(x, y)| !alike(x, y, &mut same_number));
        return differing.map_or(Ok(a.len().cmp(&b.len())), |(x, y)| order(x, y));
    }
    match (left.bare(), right.bare()) {
        (Value::Text(a), Value::Text(b)) => Ok(a.cmp(b)),
        (Value::Date(a), Value::Date(b)) => Ok(a.cmp(b)),
        (Value::Bytes(a), Value::Bytes(b)) => Ok(a.cmp(b)),
        _ if left.as_f64().is_some() && right.as_f64().is_some() => {
            Ok(number_order(left, right).unwrap_or_else(|| left.has_nan().cmp(&right.has_nan())))
        }
        _ => Err(Fault::new(format!("cannot order {} and {}", left.type_name(), right.type_name()))),
    }
}

fn ordered(left: &Value, op: CompareOp, right: &Value) -> Fallible<bool> {
    let (small, large) =
        if matches!(op, CompareOp::Lt | CompareOp::Le) { (left, right) } else { (right, left) };
    let strict = matches!(op, CompareOp::Lt | CompareOp::Gt);
    if let (Some(a), Some(b)) = (small.as_set(), large.as_set()) {
        return Ok(a.is_subset(&b) && !(strict && a.len() == b.len()));
    }
    let ordering = order(small, large)?;
    Ok(small.has_nan() == large.has_nan() && if strict { ordering.is_lt() } else { ordering.is_le() })
}

pub fn contains(container: &Value, item: &Value) -> Fallible<bool> {
    Ok(match (container.bare(), item) {
        (Value::Set(_) | Value::Record(_), Value::Member(member)) => {
            contains(container, &member.1)? || contains(container, &Value::Text(member.0.clone()))?
        }
        (Value::Text(text), _) => text.contains(item.text()?),
        (Value::Bytes(bytes), Value::Bytes(part)) => {
            part.is_empty() || bytes.windows(part.len()).any(|window| *window == **part)
        }
        (Value::Record(fields), _) => fields.contains_key(&Key(item.clone())),
        (Value::Set(items), _) => items.contains(&Key(item.clone())),
        (Value::Array(_), _) if item.is_number() => {
            container.own_leaves().into_iter().any(|other| same_number(other, item))
        }
        _ => container.items()?.iter().any(|other| alike(other, item, &mut same_number)),
    })
}
