//! Tests that download packages. `.ci/run` runs them: `cargo test --test packages`.

mod cluster;
mod examples;
mod guides;
mod install;
mod numpy;
mod real_bugs;
mod scans;
mod schema;
mod services;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
