//! The JSON reports. These types are the promise: keys may be added, and none is ever removed or changed.

mod check;
#[cfg(feature = "cli")]
mod diamond;
#[cfg(feature = "cli")]
mod diff;
mod discovery;
#[cfg(feature = "cli")]
mod drafts;
#[cfg(feature = "cli")]
mod failures;
#[cfg(feature = "cli")]
mod runners;
#[cfg(feature = "cli")]
mod score;
mod shared;
#[cfg(all(test, feature = "cli"))]
mod tests;

pub use check::{END_OF_CASES, case, check, listing, start_of_cases};
pub use discovery::{catalog, discovery};
pub use shared::{address, pretty};
#[cfg(feature = "cli")]
pub use {
    diamond::expressions,
    diff::diff,
    drafts::draft,
    failures::failures,
    runners::{hosted, served},
    score::score,
};
