//! Checks relations: draws groups, judges them, takes a second look at rounding, shrinks failures.

mod blame;
mod cases;
mod conclude;
pub mod condition;
mod expectation;
mod group;
mod judge;
mod ledger;
mod pass_rate;
mod plan;
mod probe;
mod profile;
mod repair;
mod result;
mod run;
mod scatter;
mod search;
mod second_look;
mod sensitivity;
mod session;
mod shard;
mod shrink;
mod stages;
mod store;
mod survey;
mod ties;
mod zone;

pub use blame::Call;
pub use group::{CallRecord, Evaluation, Group};
pub use judge::{Finding, Flaw, Judge};
pub use plan::Draws;
pub use result::{
    CallReport, Case, Counterexample, PassRate, RelationReport, SpecReport, Status, SuspiciousLine,
    WrongCall, Zone,
};
pub use scatter::{Axis, Scatter};
pub use search::{Budget, Progress, STACK_SIZE};
pub use session::{GRACE, PLOTTING_TIME, Plots, SHRINKING_TIME, Session, explaining_time};
pub use shard::{Shard, merge};
pub use store::{read_versioned, save_failure, saved_failures, stored_path};
pub use survey::{Label, examples};

/// Short, so that it is easy to type again.
pub fn random_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % 1_000_000
}
