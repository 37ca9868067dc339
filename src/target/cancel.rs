//! A request to stop, seen by every thread that waits for a target.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Halt;
use crate::lang::limits;

#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Flag>);

#[derive(Debug, Default)]
struct Flag {
    raised: AtomicBool,
    parent: Option<Cancel>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// A request that can be made alone, and is also made by this one.
    pub fn child(&self) -> Self {
        self.until(None)
    }

    /// A child that is also requested by the clock.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self(Arc::new(Flag { raised: AtomicBool::new(false), parent: Some(self.clone()), deadline }))
    }

    pub fn request(&self) {
        self.0.raised.store(true, Ordering::Relaxed);
    }

    /// Whether it was requested by someone, and not by the clock alone.
    pub fn is_interrupted(&self) -> bool {
        self.0.raised.load(Ordering::Relaxed) || self.0.parent.as_ref().is_some_and(Self::is_interrupted)
    }

    /// Until the clock requests it.
    pub fn time_left(&self) -> Duration {
        let own = self
            .0
            .deadline
            .map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        self.0.parent.as_ref().map_or(own, |parent| parent.time_left().min(own))
    }

    /// A child that the clock requests after this long, if there is a limit.
    pub fn within(&self, time: Option<Duration>) -> Self {
        self.until(time.and_then(|time| Instant::now().checked_add(time)))
    }

    /// Whether the clock has requested it.
    pub fn is_late(&self) -> bool {
        self.time_left().is_zero()
    }

    /// Runs `work`, and gives it up if the request comes in the middle of a long evaluation.
    pub fn supervise<T>(&self, work: impl FnOnce() -> T) -> Result<T, Halt> {
        let cancel = self.clone();
        limits::supervised(move || cancel.is_requested(), work).ok_or(Halt::Cancelled)
    }

    pub fn is_requested(&self) -> bool {
        self.is_interrupted() || self.is_late()
    }
}
