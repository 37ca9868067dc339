//! What is left of `--time`. Its clock starts at the first question, by which time the code has loaded.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A step that has begun gets at least this, so that what it found is not lost.
const LEAST_STEP: Duration = Duration::from_millis(200);

pub const LATE: &str = "`--time` ran out before its turn";

pub struct Deadline {
    time: Option<Duration>,
    start: OnceLock<Instant>,
}

impl Deadline {
    pub fn after(time: Option<Duration>) -> Self {
        Self { time, start: OnceLock::new() }
    }

    fn left(&self) -> Duration {
        let spent = self.start.get_or_init(Instant::now).elapsed();
        self.time.map_or(Duration::MAX, |time| time.saturating_sub(spent))
    }

    pub fn has_passed(&self) -> bool {
        self.left().is_zero()
    }

    /// As much of `wanted` as is left.
    pub fn grant(&self, wanted: Duration) -> Duration {
        wanted.min(self.left().max(LEAST_STEP))
    }
}
