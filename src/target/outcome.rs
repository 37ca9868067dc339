//! What came of one call.

use std::fmt;

use serde::Deserialize;

use crate::lang::Value;

pub const HOW_TO_ALLOW: &str =
    "To allow that, set `confine = false` in its spec, or pass `--no-confine` if it has none";

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Outcome {
    Value(Value),
    Typed(Box<TypedResult>),
    Failed(Box<Failure>),
}

/// A result that holds typed values, such as tuples. An evaluation passes those on, and all else reads `plain`.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TypedResult {
    pub plain: Value,
    pub typed: Value,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The exception's type, or what became of the process.
    pub name: String,
    pub message: String,
    /// `file:line` in the user's code, relative to the spec.
    pub place: Option<String>,
    /// The code under test raised it with a statement of its own.
    #[serde(default)]
    pub is_deliberate: bool,
    /// The names by which `raises` knows it. Empty unless it is the code's own error.
    #[serde(default)]
    pub classes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum FailureKind {
    /// An error listed in `rejects`: the input is not valid.
    Rejected,
    Raised,
    /// An object has no such operation.
    Lacks,
    Crashed,
    OutOfMemory,
    TimedOut,
    /// A confined call tried to act outside its process.
    Blocked,
}

impl FailureKind {
    /// Whether the call took its worker with it.
    pub fn is_fatal(self) -> bool {
        !matches!(self, Self::Rejected | Self::Raised | Self::Lacks)
    }
}

impl Outcome {
    pub fn returned(value: Value) -> Self {
        match value.holds_typed() {
            true => Self::Typed(Box::new(TypedResult { plain: value.untyped(), typed: value })),
            false => Self::Value(value),
        }
    }

    pub fn result(&self) -> Result<&Value, &Failure> {
        match self {
            Self::Value(value) => Ok(value),
            Self::Typed(result) => Ok(&result.plain),
            Self::Failed(failure) => Err(failure),
        }
    }

    pub fn failed(kind: FailureKind, name: impl Into<String>, message: impl Into<String>) -> Self {
        let (name, message) = (name.into(), message.into());
        Failure { kind, name, message, place: None, is_deliberate: false, classes: Vec::new() }.into()
    }

    /// A failure as the code's own error, of these classes.
    pub fn of_classes(self, classes: impl IntoIterator<Item = String>) -> Self {
        match self {
            Self::Failed(failure) => Failure { classes: classes.into_iter().collect(), ..*failure }.into(),
            other => other,
        }
    }

    pub fn raised(name: impl Into<String>, message: impl Into<String>) -> Self {
        Self::failed(FailureKind::Raised, name, message)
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
        self.result().ok()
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

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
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

/// A failure as a worker reports it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Raised {
    name: String,
    message: String,
    place: Option<String>,
    rejected: bool,
    lacks: bool,
    timed_out: bool,
    is_deliberate: bool,
    classes: Option<Vec<String>>,
}

impl From<Raised> for Outcome {
    fn from(
        Raised { name, message, place, rejected, lacks, timed_out, is_deliberate, classes }: Raised,
    ) -> Self {
        let kind = match (timed_out, lacks, rejected) {
            (true, ..) => FailureKind::TimedOut,
            (_, true, _) => FailureKind::Lacks,
            (.., true) => FailureKind::Rejected,
            _ => FailureKind::Raised,
        };
        let classes =
            if timed_out || lacks { Vec::new() } else { classes.unwrap_or_else(|| vec![name.clone()]) };
        Failure { kind, name, message, place, is_deliberate, classes }.into()
    }
}
