//! Metamorphic testing, for code that has no known right answers.
//!
//! Start at [`Test`], which checks relations between runs of Rust functions inside `cargo test`.

// Some of the code below serves only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Imports run one way: from the top of this list to the bottom.
#[cfg(feature = "cli")]
mod cli;

#[cfg(feature = "cli")]
mod web;

mod api;

mod report;

mod commands;

#[cfg(feature = "cli")]
mod reader;

#[cfg(feature = "cli")]
mod shard;

#[cfg(feature = "cli")]
mod diff;

#[cfg(feature = "cli")]
mod diamond;

#[cfg(feature = "cli")]
mod score;

#[cfg(feature = "cli")]
mod emit;

mod discover;

#[cfg(feature = "cli")]
mod init;

mod check;

mod explain;

mod shrink;

mod engine;

mod rounding;

mod groups;

#[cfg(feature = "cli")]
mod source;

mod model;

mod target;

mod languages;

mod spec;

#[cfg(feature = "cli")]
mod service;

mod domain;

mod lang;

mod alignment;

mod quoting;

mod scratch;

mod threads;

mod sorting;

pub use api::{Error, Function, Report, Test};

/// The `mumt` binary's entry point. It is not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
