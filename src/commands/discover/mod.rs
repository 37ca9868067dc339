//! Finds relations and suspects, in specs or in a draft of the functions that the user names.

#[cfg(feature = "cli")]
mod drafting;
mod explore;
#[cfg(feature = "cli")]
mod proposals;
#[cfg(feature = "cli")]
mod reading;
mod request;
mod stages;

#[cfg(feature = "cli")]
pub use drafting::load;
pub use explore::{is_waiting, run};
#[cfg(feature = "cli")]
pub use proposals::{Review, as_known_failure, settle};
#[cfg(feature = "cli")]
pub use reading::briefs;
pub use request::{Drafting, Purpose, Request};
