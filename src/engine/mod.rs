//! The engine: judges groups on all cores, in a search for a failure or in a survey of many.

mod growth;
mod judge;
mod ledger;
mod reach;
mod search;
mod session;
mod shard;
mod survey;
#[cfg(test)]
pub mod tests;
mod verdict;

pub use growth::Effort;
pub use judge::Judge;
pub use ledger::{Ending, FEW_INPUTS, Tally};
pub use reach::{Depth, ENOUGH_INPUTS, ENOUGH_LINES, Exploration, Reach, answer};
pub use search::{Budget, Progress};
pub use session::{Session, source_hints};
pub use shard::Shard;
pub use survey::Label;
pub use verdict::{Finding, Flaw, Status, Verdict};

/// Short, so that it is easy to type again.
pub fn random_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % 1_000_000
}
