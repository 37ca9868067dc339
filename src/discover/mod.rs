//! Finds relations by data mutation: operators make follow-ups, and rules say what became of the output.
//! The README here explains the method.

mod baseline;
mod bench;
mod candidate;
mod constants;
mod constrain;
mod control;
mod crashes;
#[cfg(feature = "cli")]
pub mod design;
mod essence;
mod examine;
mod explore;
mod findings;
mod guards;
mod implication;
mod memory;
mod observe;
mod oddity;
mod options;
mod ordinary;
mod profile;
mod propose;
mod refute;
mod result;
mod rule;
mod run;
mod schedule;
mod select;
mod shown_lines;
mod slots;
mod steps;
mod suspects;
#[cfg(feature = "cli")]
mod unconstrained;
mod vetting;
mod views;
mod weigh;

pub use memory::{Memory, reject};
pub use options::Options;
pub use propose::operators;
pub use result::{Discovery, Found, Reading, Source, Suspicion};
pub use run::discover;
pub use shown_lines::credit_counterexamples;
#[cfg(feature = "cli")]
pub use unconstrained::Unconstrained;
pub use vetting::{Vetting, vet, vet_briefly};
