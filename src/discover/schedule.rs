//! One function's time, and the calls that still fit in it. Discovery reads the clock here alone.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// No step of discovery asks for more calls than this to be affordable.
pub const AMPLE: usize = 24_000;

#[derive(Clone)]
pub struct Clock(pub Arc<dyn Fn() -> Instant + Send + Sync>);

impl Default for Clock {
    fn default() -> Self {
        Self(Arc::new(Instant::now))
    }
}

pub struct Schedule {
    clock: Clock,
    deadline: Instant,
    /// The calls that were timed, and the seconds that they took. Older ones count for less.
    calls: f64,
    seconds: f64,
    /// The clock has made some step smaller.
    pub is_hurried: Cell<bool>,
}

impl Schedule {
    pub fn new(clock: &Clock, time: Duration) -> Self {
        let deadline = clock.0() + time;
        Self { clock: clock.clone(), deadline, calls: 0.0, seconds: 0.0, is_hurried: Cell::new(false) }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(self.clock.0())
    }

    /// Notes that `calls` were made since `time_left` was left.
    pub fn note(&mut self, calls: u64, time_left: Duration) {
        self.calls = self.calls * 0.5 + calls as f64;
        self.seconds = self.seconds * 0.5 + time_left.saturating_sub(self.time_left()).as_secs_f64();
    }

    /// How many of `calls_left` there is time for, up to [`AMPLE`].
    pub fn affordable(&self, calls_left: u64) -> usize {
        let by_count = calls_left.min(AMPLE as u64) as usize;
        let seconds_per_call = (self.seconds / self.calls.max(1.0)).max(1e-7);
        let by_time = (self.time_left().as_secs_f64() / seconds_per_call) as usize;
        // The first few calls say more of the start of a process than of the function.
        if (by_time < by_count && self.calls > 50.0) || by_time < 300 {
            self.is_hurried.set(true);
        }
        by_count.min(by_time)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use super::*;

    #[test]
    fn the_clock_changes_nothing_unless_it_says_so() {
        for (milliseconds, affordable, is_hurried) in
            [(10, AMPLE, false), (40, AMPLE, false), (1000, 900, true)]
        {
            let (start, passed) = (Instant::now(), Arc::new(AtomicU64::new(0)));
            let read = passed.clone();
            let clock = Clock(Arc::new(move || start + Duration::from_millis(read.load(Relaxed))));
            let mut schedule = Schedule::new(&clock, Duration::from_secs(10));
            passed.store(milliseconds, Relaxed);
            schedule.note(100, Duration::from_secs(10));
            assert_eq!((schedule.affordable(u64::MAX), schedule.is_hurried.get()), (affordable, is_hurried));
            assert_eq!(schedule.affordable(500), 500);
        }
    }
}
