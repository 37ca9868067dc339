//! Tests that download packages. `.ci/run` runs them: `cargo test --test packages`.

mod cluster;
mod columns;
mod contracts;
mod diffs;
mod equality;
mod examples;
mod guides;
mod install;
mod loading;
mod numpy;
mod offers;
mod reader;
mod real_bugs;
mod scans;
mod schema;
mod scores;
mod services;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
