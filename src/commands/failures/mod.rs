//! What `check`, `expr` and `discover` have saved: to list, clear, replay, or write as plain tests.

mod emit;
mod replay;
mod saved;

pub use emit::emit;
pub use replay::{Replayed, replay};
pub use saved::{Entry, Listing, list};
