//! When to give up on code whose calls keep killing their worker.

use crate::target::FailureKind;

/// What fatal calls may cost, where a whole search has 1. It does not read the clock, so that a seed fixes the result.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    total: f64,
    spent: f64,
    time_out_cost: f64,
}

impl Allowance {
    pub fn new(total: f64, time_out_cost: f64) -> Self {
        Self { total, spent: 0.0, time_out_cost }
    }

    fn cost(&self, kind: FailureKind) -> f64 {
        match kind {
            FailureKind::Rejected | FailureKind::Raised | FailureKind::Lacks => 0.0,
            FailureKind::Crashed => 0.025,
            FailureKind::OutOfMemory => 0.34,
            FailureKind::TimedOut => self.time_out_cost,
            FailureKind::Blocked => 1.0,
        }
    }

    pub fn charge(&mut self, kind: FailureKind) {
        self.spent += self.cost(kind);
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= self.total
    }

    /// Whether one more call that fails in this way would still fit.
    pub fn affords(&self, kind: Option<FailureKind>) -> bool {
        self.spent + kind.map_or(0.0, |kind| self.cost(kind)) <= self.total
    }
}
