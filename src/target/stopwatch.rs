//! Time that does not depend on how busy the machine is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Reading the kernel's counters costs more than a quick call does, so a wait reads them at most this often.
const SAMPLING_INTERVAL: Duration = Duration::from_millis(20);

/// How long a process and its children have computed, slept or been blocked. Time in which they only waited for a free
/// core is left out. Linux tells that in `/proc`; elsewhere this is the time on the clock.
pub struct Stopwatch {
    process: u32,
    start: Instant,
    /// When the counters were first read, and last.
    sampled: Option<[Instant; 2]>,
    /// Each thread's first counters, and its latest.
    threads: HashMap<PathBuf, [Counters; 2]>,
}

/// A thread's time on a core, and in the queue for one.
#[derive(Clone, Copy, Default)]
struct Counters {
    running: Duration,
    queued: Duration,
}

impl Stopwatch {
    /// It costs nothing until it has run for a moment, and that moment is not counted.
    pub fn new(process: u32) -> Self {
        Self { process, start: Instant::now(), sampled: None, threads: HashMap::new() }
    }

    /// The time of `work`, which mumt's own threads and its workers do.
    pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Duration) {
        let mut stopwatch = Self::new(std::process::id());
        stopwatch.sample();
        let result = work();
        stopwatch.sample();
        (result, stopwatch.counted())
    }

    pub fn has_reached(&mut self, limit: Duration) -> bool {
        if self.sampled.map_or(self.start, |[_, last]| last).elapsed() >= SAMPLING_INTERVAL {
            self.sample();
        }
        self.sampled.is_some() && self.counted() >= limit
    }

    fn sample(&mut self) {
        let mut processes = vec![self.process.to_string()];
        while let Some(process) = processes.pop() {
            for thread in
                Path::new("/proc").join(process).join("task").read_dir().into_iter().flatten().flatten()
            {
                let children = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                processes.extend(children.split_whitespace().map(String::from));
                let Some(now) = Counters::of(&thread.path()) else { continue };
                // All that a thread has done counts, if it began after the first reading.
                let first = if self.sampled.is_some() { Counters::default() } else { now };
                self.threads.entry(thread.path()).or_insert([first; 2])[1] = now;
            }
        }
        let now = Instant::now();
        self.sampled.get_or_insert([now; 2])[1] = now;
    }

    fn counted(&self) -> Duration {
        let passed = self.sampled.map_or(Duration::ZERO, |[first, last]| last - first);
        let sum = |part: fn(&Counters) -> Duration| {
            self.threads.values().map(|[first, last]| part(last).saturating_sub(part(first))).sum()
        };
        without_queueing(passed, Counters { running: sum(|it| it.running), queued: sum(|it| it.queued) })
    }
}

/// Threads may queue side by side, so their sum can exceed the time that was lost. What they computed always counts.
fn without_queueing(passed: Duration, all: Counters) -> Duration {
    passed.saturating_sub(all.queued).max(all.running).min(passed)
}

impl Counters {
    fn of(thread: &Path) -> Option<Self> {
        let text = std::fs::read_to_string(thread.join("schedstat")).ok()?;
        let mut fields = text.split(' ').map(|field| field.parse().ok().map(Duration::from_nanos));
        Some(Self { running: fields.next()??, queued: fields.next()?? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_wait_for_a_core_is_left_out() {
        let counted = |passed, running, queued| {
            let [passed, running, queued] = [passed, running, queued].map(Duration::from_secs);
            without_queueing(passed, Counters { running, queued }).as_secs()
        };
        assert_eq!(counted(10, 2, 8), 2, "one thread on a busy machine");
        assert_eq!(counted(10, 0, 0), 10, "a sleeping thread");
        assert_eq!(counted(10, 80, 0), 10, "eight threads on an idle machine");
        assert_eq!(counted(10, 4, 76), 4, "eight threads on a busy machine");
    }
}
