//! Runs the code under test: a batch of calls in, outcomes out. It knows nothing of relations.

mod cancel;
mod lab;
mod launch;
mod process;
#[cfg(test)]
mod tests;
mod wire;
mod worker;

use std::fmt;
use std::path::PathBuf;

use serde_json::Value as Json;

pub use cancel::Cancel;
pub use lab::Lab;

use crate::lang::Value;
use crate::spec::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Value(Value),
    Failed(Box<Failure>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// The exception's type, or what became of the process.
    pub name: String,
    pub message: String,
    /// `file:line` in the user's code, relative to the spec.
    pub place: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// An error listed in `rejects`: the input is not valid.
    Rejected,
    Raised,
    Crashed,
    OutOfMemory,
    TimedOut,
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

    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    pub fn is_rejection(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind == FailureKind::Rejected)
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

/// Something that runs some of a spec's functions, which it knows by their position in the spec.
pub trait Target: Send {
    fn load(&mut self, function: usize, cancel: &Cancel) -> Result<Loaded, Halt>;

    /// Outcomes in the order of `calls`. A fatal one is the last: the calls after it are not made.
    fn call(&mut self, function: usize, calls: &[&[Value]], cancel: &Cancel) -> Result<Vec<Outcome>, Halt>;

    /// Runs a stateful function's `reset`.
    fn reset(&mut self, function: usize, cancel: &Cancel) -> Result<Outcome, Halt>;

    /// A request other than a load or a call, such as `signatures`. `request` is an object with its own keys.
    fn ask(&mut self, function: usize, op: &str, request: Json, cancel: &Cancel) -> Result<Json, Halt>;

    /// Forgets all state: the next call is made in a fresh process.
    fn restart(&mut self);
}
