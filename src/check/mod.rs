//! Checks relations: draws groups, judges them, takes a second look at rounding, shrinks failures.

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
mod repair;
mod result;
mod search;
mod second_look;
mod session;
mod shrink;
mod stages;
mod store;
mod survey;
mod ties;
mod zone;

pub use group::{CallRecord, Evaluation, Group};
pub use judge::{Finding, Flaw, Judge};
pub use plan::Draws;
pub use result::{CallReport, Case, Counterexample, PassRate, RelationReport, SpecReport, Status, Zone};
pub use search::{Budget, Progress, STACK_SIZE};
pub use session::Session;
pub use store::{read_versioned, stored_path};
pub use survey::{Label, examples};

/// Short, so that it is easy to type again.
pub fn random_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % 1_000_000
}
