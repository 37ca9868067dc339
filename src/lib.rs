//! Metamorphic testing, for code that has no known right answers.
//!
//! `ARCHITECTURE.md` maps the code. Imports run one way: from the top of this list to the bottom.

#[cfg(feature = "cli")]
mod cli;

mod report;

#[cfg(feature = "cli")]
mod discover;

#[cfg(feature = "cli")]
mod init;

mod check;

mod target;

mod spec;

mod domain;

mod lang;

/// The `mumt` binary's entry point. It is not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
