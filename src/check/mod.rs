//! `mumt check`: takes each relation from its saved failures to a report.

mod assignment;
mod cases;
mod causes;
mod checker;
mod clock;
mod conclude;
mod expectation;
mod others;
pub mod pass_rate;
mod record;
mod result;
mod store;
mod suspects;
mod unreached;

pub use cases::{Cases, cases};
pub use causes::{diagnose, fold};
pub use checker::{Checker, GRACE, Memory, Settings, patient_judge};
pub use clock::ENOUGH_GROUPS;
pub use expectation::special_groups;
pub use pass_rate::wilson;
pub use result::{Case, Part, PassRate, Phase, RelationReport, SpecReport};
pub use store::{
    Failure, admitted, failures_path, read_versioned, rename_failures, save_failure, saved_failures,
    saved_groups, stored_path,
};
pub use suspects::{Suspect, Suspects, save_suspects, saved_suspects};
pub use unreached::Unreached;
