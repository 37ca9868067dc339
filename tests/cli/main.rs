//! The binary, run on temporary projects. Needs `python3` and `node`, and no packages.

mod bad_specs;
mod bad_targets;
mod c;
mod catalog;
mod commands;
mod discovery;
mod docs;
mod exact;
mod explaining;
mod expr;
mod generation;
mod init;
mod java;
mod models;
mod output;
mod papers;
mod rounding;
mod saved_failures;
mod score;
mod seeds;
mod shrinking;
#[path = "../support/mod.rs"]
mod support;
mod suspects;
mod values;
mod verdicts;
