//! Groups: draws their values, records their calls and evaluates them in batches. It gives no verdict.

mod allowance;
mod arguments;
mod calls;
mod evaluate;
mod group;
mod guard;
mod plan;
mod repair;
pub mod stages;

pub use allowance::Allowance;
pub use calls::{CallRecord, Calls, Reason, Recorder};
pub use group::{Evaluation, Group, run_relation};
pub use guard::is_forbidden;
pub use plan::{Draws, Plan};
