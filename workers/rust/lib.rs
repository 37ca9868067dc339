//! mumt's Rust worker, less what it generates for each crate: a table with a few lines for each function.
//! See workers/README.md.

mod failure;
mod give;
mod kept;
mod object;
mod operations;
mod packed;
mod probe;
mod recipes;
mod serve;
mod sites;
mod state;
mod table;
mod take;
mod value;

pub use failure::{refusal, Failure, Outcome};
pub use give::{drained, entries, some, unordered, Plain};
pub use kept::{keep, watch};
pub use object::{borrowed, hash_of, lent, moved, unreadable, Object, Traits};
pub use probe::{Lacking, Probe};
pub use serve::serve;
pub use table::{Entry, Reader, Table};
pub use take::*;
pub use value::Value;
