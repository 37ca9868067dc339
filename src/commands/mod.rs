//! One entry for each thing that mumt does. A request goes in, a report comes out, and progress goes to a
//! sink of [`Event`]s. The terminal, the designer, the library and the test runners are fronts on it.

#[cfg(feature = "cli")]
pub mod cases;
pub mod check;
mod chosen;
mod context;
#[cfg(feature = "cli")]
pub mod design;
#[cfg(feature = "cli")]
pub mod diff;
pub mod discover;
mod event;
#[cfg(feature = "cli")]
pub mod expr;
#[cfg(feature = "cli")]
pub mod failures;
#[cfg(feature = "cli")]
pub mod hosted;
#[cfg(feature = "cli")]
pub mod init;
#[cfg(feature = "cli")]
pub mod outputs;
mod refusal;
#[cfg(feature = "cli")]
pub mod score;
#[cfg(feature = "cli")]
pub mod shards;
#[cfg(feature = "cli")]
pub mod skill;
#[cfg(feature = "cli")]
pub mod specs;
mod suite;
#[cfg(feature = "cli")]
mod test_files;
#[cfg(test)]
mod tests;

pub use chosen::Chosen;
pub use context::{Context, Run};
pub use event::Event;
pub use refusal::Refusal;
pub use suite::Effort;
