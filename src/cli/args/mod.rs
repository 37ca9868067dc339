//! The commands and their flags.

mod check;
mod finding;
mod score;
mod shared;
mod tools;

use clap::{Parser, Subcommand};

pub use check::{Check, Embedded, Failures, Replay};
pub use finding::{Brief, Diff, Discover, Init, Skill};
pub use score::Score;
pub use shared::{Common, Format, Page};
pub use tools::{Cases, CasesFormat, Catalog, Design, Expr, Merge};

/// Metamorphic testing, for code that has no known right answers.
#[derive(Parser)]
#[command(
    name = "mumt",
    version,
    after_help = "Exit codes: 0 nothing found, 1 a finding, 2 bad usage or a bad spec, 3 a model has yet to answer."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a spec from a function's signature, a WSDL or an OpenAPI description
    Init(Init),
    /// Find relations that hold, and suspects: relations that nearly hold
    Discover(Discover),
    /// Check a spec's relations, and shrink what fails
    Check(Check),
    /// Compare code with an earlier version of it: did a change alter behaviour?
    Diff(Diff),
    /// Measure which seeded faults the relations would catch
    Score(Score),
    /// Say which part of a formula is inaccurate, and why
    Expr(Expr),
    /// Design, try and review relations in a browser
    Design(Design),
    /// Join the JSON reports of a run's shards
    Merge(Merge),
    /// List or clear saved failures and suspects, or write them as plain tests
    Failures(Failures),
    /// Run a saved failure in the foreground, with its output and traceback, or in a debugger
    Replay(Replay),
    /// Export the groups that a check would use
    Cases(Cases),
    /// List the known relations that `like` can give a function
    Catalog(Catalog),
    /// Print what a model or a coding agent needs to write relations for some code
    Brief(Brief),
    /// Print the Agent Skill that teaches a coding agent to use mumt, or install it
    Skill(Skill),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of specs, for an editor
    Schema,
    /// For test runners: check the relations that each line of stdin names, on workers that stay
    #[command(hide = true)]
    Serve(Embedded),
    /// For test runners: check a relation in Python, whose own process is the worker
    #[command(hide = true)]
    Host(Embedded),
}
