//! The binary, run on temporary projects. Needs `python3` and `node`, and no packages.

mod bad_specs;
mod bad_targets;
mod catalog;
mod discovery;
mod docs;
mod generation;
mod init;
mod output;
mod papers;
mod rounding;
mod saved_failures;
mod shrinking;
#[path = "../support/mod.rs"]
mod support;
mod suspects;
mod values;
mod verdicts;
