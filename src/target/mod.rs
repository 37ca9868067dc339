//! Runs the code under test: a batch of calls in, outcomes out. It knows nothing of relations.

mod batch;
pub mod build;
mod c;
mod cancel;
mod closure;
mod command;
mod confinement;
mod java;
mod lab;
mod launch;
mod packed;
mod process;
#[cfg(feature = "cli")]
mod service;
#[cfg(feature = "cli")]
mod strays;
#[cfg(test)]
mod tests;
mod wire;
mod worker;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value as Json;

pub use cancel::Cancel;
pub use closure::{Closure, Closures};
pub use confinement::kernel_confines;
pub use lab::{Distortion, Lab};
pub use launch::python;
pub use process::Family;
#[cfg(feature = "cli")]
pub use strays::Sweeper;

use crate::lang::Value;
use crate::spec::{Diagnostic, Runtime};

const HOW_TO_ALLOW: &str =
    "To allow that, set `confine = false` in its spec, or pass `--no-confine` if it has none";

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Outcome {
    Value(Value),
    Failed(Box<Failure>),
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The exception's type, or what became of the process.
    pub name: String,
    pub message: String,
    /// `file:line` in the user's code, relative to the spec.
    pub place: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum FailureKind {
    /// An error listed in `rejects`: the input is not valid.
    Rejected,
    Raised,
    Crashed,
    OutOfMemory,
    TimedOut,
    /// A confined call tried to act outside its process.
    Blocked,
}

impl FailureKind {
    /// Whether the call took its worker with it.
    pub fn is_fatal(self) -> bool {
        !matches!(self, Self::Rejected | Self::Raised)
    }
}

impl Outcome {
    pub fn failed(kind: FailureKind, name: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Failed(Box::new(Failure { kind, name: name.into(), message: message.into(), place: None }))
    }

    pub fn timed_out(timeout: std::time::Duration) -> Self {
        Self::failed(
            FailureKind::TimedOut,
            "timed out",
            format!("no answer in {} s (`timeout`)", timeout.as_secs_f64()),
        )
    }

    pub fn out_of_memory(megabytes: usize) -> Self {
        Self::failed(
            FailureKind::OutOfMemory,
            "out of memory",
            format!("the worker grew by over {megabytes} MB (`memory`)"),
        )
    }

    /// `effect` completes "it tried to".
    pub fn blocked(effect: &str) -> Self {
        Self::failed(FailureKind::Blocked, "skipped", format!("it tried to {effect}. {HOW_TO_ALLOW}"))
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    pub fn is_rejection(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind == FailureKind::Rejected)
    }

    pub fn is_effect(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind == FailureKind::Blocked)
    }

    pub fn is_fatal(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind.is_fatal())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        if !self.message.is_empty() {
            write!(out, ": {}", self.message)?;
        }
        self.place.as_ref().map_or(Ok(()), |place| write!(out, " (at {place})"))
    }
}

/// Why no more calls can be made.
#[derive(Debug)]
pub enum Halt {
    Cancelled,
    CannotLoad(Diagnostic),
}

/// What loading a function tells about it.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub sources: Vec<PathBuf>,
    pub constants: Vec<Value>,
}

/// Other text for one source file: a mutant, or the source with tracing put in.
#[derive(Clone, Debug)]
pub struct Variant {
    pub runtime: Runtime,
    /// The file's real path. The file itself is never written.
    pub path: PathBuf,
    pub text: Arc<str>,
    /// Which of the mutants compiled into `text` is on; 0 for none.
    pub switch: usize,
    pub traces: bool,
    /// The code keeps state that one mutant could leave for the next.
    pub needs_restart: bool,
}

/// Something that runs some of a spec's functions, which it knows by their position in the spec.
pub trait Target: Send {
    fn load(&mut self, function: usize, cancel: &Cancel) -> Result<Loaded, Halt>;

    /// Outcomes in the order of `calls`. A fatal one is the last: the calls after it are not made.
    fn call(&mut self, function: usize, calls: &[&[Value]], cancel: &Cancel) -> Result<Vec<Outcome>, Halt>;

    /// Runs a stateful function's `reset`.
    fn reset(&mut self, function: usize, cancel: &Cancel) -> Result<Outcome, Halt>;

    /// A request other than a load or a call, such as `signatures`. `request` is an object with its own keys.
    fn ask(&mut self, _function: usize, op: &str, _request: Json, _: &Cancel) -> Result<Json, Halt> {
        Err(Halt::CannotLoad(Diagnostic::new(None, format!("this kind of target has no {op}"))))
    }

    /// From now on runs this variant, or the code as it is.
    fn vary(&mut self, _: Option<&Variant>) {}

    /// Forgets all state: the next call is made in a fresh process.
    fn restart(&mut self);
}

/// The line of a dying process's output that most likely gives the cause.
fn telling_line(output: &str) -> String {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.clone().rfind(|line| line.to_lowercase().contains("error") && !line.starts_with("at "));
    line.or(lines.next_back()).unwrap_or_default().chars().take(300).collect()
}
