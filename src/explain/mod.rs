//! Explains a failure: shows it, says when it happens, which call is wrong, and which lines to look at.

mod blame;
mod call_graph;
pub mod condition;
mod counterexample;
#[cfg(feature = "cli")]
mod lines;
mod scatter;
mod written;
mod zone;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use blame::{Cause, Violation, WrongCall, blame, is_too_large_to_explain};
pub use counterexample::{CallReport, Counterexample, Equality, as_code, describe};
#[cfg(feature = "cli")]
pub use lines::suspicious_lines;
pub use scatter::{Axis, Plots, Scatter, scatter};
pub use zone::{Zone, examples, zone};

pub const PLOTTING_TIME: Duration = Duration::from_secs(2);

const EXPLAINING_TIME: Duration = Duration::from_secs(3);

/// The time to explain a failure, in a check that may take `limit`.
pub fn explaining_time(limit: Option<Duration>) -> Duration {
    limit.map_or(EXPLAINING_TIME, |time| time.clamp(EXPLAINING_TIME / 10, EXPLAINING_TIME))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuspiciousLine {
    /// From the spec's folder, unless it shares only `/` with that.
    pub file: String,
    pub line: usize,
    pub text: String,
    pub score: f64,
    /// The line is a branch, and what is suspect is that nothing happens when it is not taken.
    pub is_missing_path: bool,
}
