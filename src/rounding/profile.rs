//! What a function's results are like in general: their size, and their precision.

use std::sync::Arc;

use crate::groups::{CallRecord, Group};
use crate::lang::bounds::significant_bits;
use crate::lang::{FunctionId, Value};
use crate::sorting::Sorting;

/// What is known of each function's results in general.
#[derive(Clone)]
pub enum Profile {
    /// As `Least`, and counts the rounding of only this many of a call's numbers.
    Glance(usize),
    /// Assumes nothing that would widen a bound.
    Least,
    /// Assumes everything that would.
    Most,
    Measured(Arc<[Habits]>),
}

#[derive(Clone, Copy)]
pub struct Habits {
    /// The least and the most that the typical size of a result may be.
    pub typical_size: [f64; 2],
    pub single_precision: bool,
}

impl Profile {
    pub fn of(sample: &[Group], function_count: usize) -> Self {
        let habits = |function: FunctionId| {
            let records = sample.iter().flat_map(|group| &group.calls.records);
            let results = records.filter(|record| record.function == function).filter_map(CallRecord::value);
            let numbers = results.flat_map(Value::own_leaves).filter_map(Value::as_f64);
            let mut sizes: Vec<f64> = numbers.filter(|x| x.is_finite()).map(f64::abs).collect();
            sizes.order_by(f64::total_cmp);
            let typical_size = [sizes.get(sizes.len() * 9 / 10).copied().unwrap_or(0.0); 2];
            let count = |test: fn(f64) -> bool| sizes.iter().filter(|&&x| test(x)).count();
            // Half of all float32s use their last bit. A float64 that lost its end to cancellation rarely does.
            let full = count(is_full_single);
            Habits {
                typical_size,
                single_precision: full > 0 && count(shows_single) >= 2 && 8 * full >= count(shows_single),
            }
        };
        Self::Measured((0..function_count).map(FunctionId::at).map(habits).collect())
    }

    pub fn habits(&self, function: FunctionId) -> Habits {
        match self {
            Self::Glance(_) | Self::Least => Habits { typical_size: [0.0; 2], single_precision: false },
            Self::Most => Habits { typical_size: [0.0, f64::MAX], single_precision: true },
            Self::Measured(habits) => habits[function],
        }
    }
}

pub fn fits_single(x: f64) -> bool {
    f64::from(x as f32) == x
}

/// A float32 is recognised by its bits, so one that its runtime has widened is too. Whole numbers and
/// short fractions fit a float32 by chance, and prove nothing.
fn shows_single(x: f64) -> bool {
    let is_long = significant_bits(x) >= 18 && ((x * 32.0).fract() != 0.0 || x.abs() > 1e12);
    x.is_finite() && fits_single(x) && (is_long || (x as f32).is_subnormal())
}

/// Whether it is a float32 with no bit to spare.
pub fn is_full_single(x: f64) -> bool {
    shows_single(x) && (significant_bits(x) == f32::MANTISSA_DIGITS || (x as f32).is_subnormal())
}
