//! Rust: builds a worker around a crate, which stays as it is. `docs/rust.md` says what a user sees of it.

#[cfg(feature = "cli")]
mod api;
#[cfg(feature = "cli")]
mod build;
#[cfg(feature = "cli")]
mod cargo;
#[cfg(feature = "cli")]
mod harness;
#[cfg(feature = "cli")]
mod inputs;
#[cfg(feature = "cli")]
mod instrument;
#[cfg(feature = "cli")]
mod layout;
#[cfg(feature = "cli")]
mod package;
#[cfg(feature = "cli")]
mod regression;
#[cfg(feature = "cli")]
mod schemata;
#[cfg(feature = "cli")]
mod signatures;
#[cfg(feature = "cli")]
mod syntax;

use std::process::Command;
use std::sync::Arc;

use super::language::Language;
use super::launch::{Encoding, Imports, Launch, Start};
use crate::spec::Runtime;

pub static RUST: Language = Language {
    runtime: Runtime::Rust,
    name: "Rust",
    extensions: &["rs"],
    is_library: |_| false,
    launch: Launch {
        advice: ADVICE,
        #[cfg(feature = "cli")]
        build: Some(build::worker),
        #[cfg(not(feature = "cli"))]
        build: Some(|_, _, _| {
            Err(crate::spec::Diagnostic::new(None, "a crate needs mumt's `cli` feature").into())
        }),
        command,
        encoding: Encoding::Packed,
        can_switch: |old, new| old.is_some_and(|old| Arc::ptr_eq(&old.text, &new.text)) && !new.needs_restart,
        imports: Imports::OneFile,
        can_cover: true,
        #[cfg(feature = "cli")]
        signatures: Some(signatures::read),
        ..Launch::PLAIN
    },
    #[cfg(feature = "cli")]
    syntax: syntax::SYNTAX,
    dialect: None,
    has_methods_of: |_| false,
    shows_changed_lists: true,
    watches: super::language::Watched::Everything,
    #[cfg(feature = "cli")]
    framework: Some(&regression::CARGO_TEST),
    #[cfg(not(feature = "cli"))]
    framework: None,
    debugger: None,
    math: None,
    math_location: |_| None,
    has_keywords: false,
    recorder: None,
    #[cfg(feature = "cli")]
    reading: Some(&super::reading::RUST),
    #[cfg(feature = "cli")]
    projects: Some(&layout::PROJECTS),
};

const ADVICE: &str = "install Rust, so that `cargo` is on PATH";

/// What was built is the program, and then the crate's own folder.
fn command(start: &Start<'_>) -> Command {
    let mut command = Command::new(&start.built[0]);
    command.args(&start.built[1..]).arg(&start.function.location.container);
    command
}
