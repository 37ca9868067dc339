//! The verdict on a relation that need only hold in most groups.

use super::result::PassRate;
use crate::engine::Status;

/// Standard deviations. A false alarm must be rarer than 1 in 1,000; a pass takes 95% confidence.
const TO_FAIL: f64 = 3.1;
const TO_PASS: f64 = 1.645;

/// One end of Wilson's score interval: the upper for a positive `z`.
pub fn wilson(rate: f64, count: f64, z: f64) -> f64 {
    let spread = (rate * (1.0 - rate) / count + z * z / (4.0 * count * count)).sqrt();
    ((rate + z * z / (2.0 * count) + z * spread) / (1.0 + z * z / count)).clamp(0.0, 1.0)
}

pub fn verdict(passed: u64, groups: u64, least: f64) -> (Status, PassRate, String) {
    let (observed, count) = (passed as f64 / groups as f64, groups as f64);
    let rate =
        PassRate { observed, low: wilson(observed, count, -TO_PASS), high: wilson(observed, count, TO_FAIL) };
    let (status, ending) = match least {
        _ if rate.high < least => (Status::Violated, "which is below"),
        _ if rate.low >= least => (Status::Holds, "which meets"),
        _ => (Status::Untested, "and only more groups can tell that from"),
    };
    let [observed, low, high] = [observed, rate.low, rate.high].map(|share| 100.0 * share);
    (
        status,
        rate,
        format!(
            "it held in {observed:.1}% of groups ({low:.1}% to {high:.1}%), {ending} `min_pass_rate = {least}`"
        ),
    )
}
