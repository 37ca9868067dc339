//! The larger sample of calls, which tells a missed mutant from one that shows no difference.

use std::time::Duration;

use crate::engine::Session;
use crate::groups::Group;
use crate::lang::compare::{Tolerance, alike};
use crate::lang::{FunctionId, Recipe, Value};
use crate::languages::{self, Watched};
use crate::spec::Function;
use crate::target::{Halt, Lab, Outcome, Stopwatch};

const MOST_DRAWN: usize = 4000;
const MOST_WATCHED: usize = 100;
/// The floats of an input that are nudged, one at a time.
const MOST_NUDGED: usize = 4;
/// A nudge that moves an output by more than this share of the largest one has met a step, not rounding.
const LARGEST_WOBBLE: f64 = 1e-6;

/// Calls of one function, and the original's answers.
pub struct Sample {
    pub function: FunctionId,
    pub calls: Vec<(Vec<Value>, Outcome)>,
    /// How many inputs were tried, and how many there are.
    extent: [usize; 2],
}

impl Sample {
    /// Why a mutant that agrees with it may still differ from the original.
    pub fn shortfall(&self, function: &str) -> Option<String> {
        match self.extent {
            [tried, all] if tried < all => Some(format!(
                "time ran out: `{function}` was compared with the original on only {tried} of {all} inputs; `--exhaustive` takes all"
            )),
            [tried, _] if tried > 0 && self.calls.is_empty() => {
                Some(format!("`{function}` never gives the same result twice"))
            }
            _ => None,
        }
    }
}

/// Whether two outcomes differ by no more than rounding.
pub fn agree(a: &Outcome, b: &Outcome) -> bool {
    let mut are_close = |a: &Value, b: &Value| match (a.as_f64(), b.as_f64()) {
        (Some(x), Some(y)) if a.is_float() || b.is_float() => {
            (x.is_nan() && y.is_nan()) || x == y || Tolerance::default().close(x, y)
        }
        _ => crate::lang::compare::equal(a, b),
    };
    match (a.result(), b.result()) {
        (Ok(a), Ok(b)) => a == b || alike(a, b, &mut are_close),
        (Err(a), Err(b)) => (a.kind, &a.name) == (b.kind, &b.name),
        _ => false,
    }
}

/// The relations' own calls, and inputs from the whole domain, wherever their guards reach.
pub fn sample_inputs(session: &mut Session<'_>, function: FunctionId, groups: &[&Group]) -> Vec<Vec<Value>> {
    if session.spec.functions[function].is_stateful() {
        return Vec::new();
    }
    let records = groups.iter().flat_map(|group| &group.calls.records);
    let own = records.filter(|record| record.function == function).map(|record| record.args.clone());
    let drawn = session.sample_calls(function, "probes", MOST_DRAWN);
    // Such code often gives its results through its arguments.
    let has_outputs = languages::watched_in(&session.spec.functions[function]) == Watched::Everything;
    let watched = drawn.iter().take(if has_outputs { MOST_WATCHED } else { 0 });
    let watched =
        Vec::from_iter(watched.map(|row| Recipe::observation(function, row, &Vec::from_iter(0..row.len()))));
    indexmap::IndexSet::<_>::from_iter(drawn.into_iter().chain(own).chain(watched)).into_iter().collect()
}

pub fn take_sample(
    lab: &mut Lab,
    (function, declared): (FunctionId, &Function),
    rows: &[Vec<Value>],
    mut time: Duration,
) -> Result<Sample, Halt> {
    let (rows, mut calls, mut tried) = (Vec::from_iter(rows.iter().map(Vec::as_slice)), Vec::new(), 0);
    while tried < rows.len() && !time.is_zero() {
        let chunk = &rows[tried..rows.len().min(2 * tried + 4)];
        let (steady, spent) = Stopwatch::measure(|| steady_calls(lab, (function, declared), chunk));
        calls.extend(steady?);
        (tried, time) = (tried + chunk.len(), time.saturating_sub(spent));
    }
    Ok(Sample { function, calls, extent: [tried, rows.len()] })
}

/// The calls whose answers repeat, and are not mostly rounding: there, another right formula would differ too.
fn steady_calls(
    lab: &mut Lab,
    (function, declared): (FunctionId, &Function),
    rows: &[&[Value]],
) -> Result<Vec<(Vec<Value>, Outcome)>, Halt> {
    let outcomes = lab.call(function, rows)?;
    let mut is_steady: Vec<bool> = outcomes
        .iter()
        .zip(lab.call(function, rows)?)
        .map(|(first, second)| !first.is_fatal() && agree(first, &second))
        .collect();
    let mut largest = 0f64;
    outcomes.iter().filter_map(Outcome::value).for_each(|it| {
        it.for_each_leaf(&mut |leaf| {
            largest = largest.max(leaf.as_f64().filter(|x| x.is_finite()).map_or(0.0, f64::abs))
        })
    });
    for place in 0..MOST_NUDGED {
        let nudge = |(at, row): (usize, &&[Value])| {
            let leaves = Value::leaves(row);
            let (leaf, x) = leaves.iter().enumerate().filter(|it| it.1.is_float()).nth(place)?;
            let mut args =
                Value::with_leaf(row, leaf, &Value::Float(x.as_f64()? * (1.0 - 4.0 * f64::EPSILON)));
            declared.validate(&mut args).is_ok().then_some((at, args))
        };
        let (places, nudged): (Vec<usize>, Vec<Vec<Value>>) =
            rows[..is_steady.len()].iter().enumerate().filter_map(nudge).unzip();
        for (at, moved) in
            places.into_iter().zip(lab.call(function, &nudged.iter().map(Vec::as_slice).collect::<Vec<_>>())?)
        {
            let mut is_wobble = |a: &Value, b: &Value| {
                a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= LARGEST_WOBBLE * largest)
            };
            let wobbles =
                outcomes[at].value().zip(moved.value()).is_some_and(|(a, b)| alike(a, b, &mut is_wobble));
            is_steady[at] &= agree(&outcomes[at], &moved) || !wobbles;
        }
    }
    Ok(rows
        .iter()
        .zip(outcomes)
        .zip(is_steady)
        .filter(|it| it.1)
        .map(|((args, outcome), _)| (args.to_vec(), outcome))
        .collect())
}
