//! Finds relations and suspects, in specs or in a draft of the functions that the user names.

#[cfg(feature = "cli")]
mod drafting;
mod explore;
#[cfg(feature = "cli")]
mod proposals;

#[cfg(feature = "cli")]
pub use drafting::load;
pub use explore::{Drafting, Purpose, Request, run};
#[cfg(feature = "cli")]
pub use proposals::{Review, as_known_failure, settle};
