//! Tests that download packages. `.ci/run` runs them: `cargo test --test packages`.

mod install;
mod numpy;
mod real_bugs;
#[path = "../support/mod.rs"]
mod support;
