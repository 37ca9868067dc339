//! Checks relations: draws groups, judges them, takes a second look at rounding, shrinks failures.

mod conclude;
mod group;
mod judge;
mod ledger;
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
mod ties;

pub use result::{CallReport, Counterexample, RelationReport, SpecReport, Status};
pub use search::{Budget, Progress, STACK_SIZE};
pub use session::Session;
pub use store::write_atomically;
