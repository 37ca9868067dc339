//! What a group, or a whole relation, came to.

use serde::{Deserialize, Serialize};

use crate::groups::{Group, Reason};
use crate::lang::{FunctionId, Span};
use crate::rounding::Opinion;
use crate::target::FailureKind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Holds,
    Violated,
    Error,
    Flaky,
    #[default]
    Untested,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Violated, Self::Error, Self::Flaky, Self::Untested, Self::Holds];

    pub fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Violated => "violated",
            Self::Error => "error",
            Self::Flaky => "flaky",
            Self::Untested => "untested",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// See [`crate::groups::Evaluation::True`].
    Pass {
        trivial: bool,
        empty: bool,
    },
    /// It failed, but rounding accounts for the gap. With a bound of a hundredth of its values it is not `informative`.
    Rounding {
        informative: bool,
    },
    Discard(Reason),
    /// It belongs to another shard.
    Elsewhere,
    Fail(Box<Flaw>),
}

/// A kind of failure. Shrinking keeps to one.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    Violated,
    /// An `==` that `~=` would have passed.
    Inexact,
    /// The same calls gave other answers the second time.
    Flaky,
    CallFailed {
        function: FunctionId,
        kind: FailureKind,
        name: String,
    },
    /// The relation itself cannot be evaluated, at this part of it.
    Unevaluable(Option<Span>),
}

impl Flaw {
    /// An error does not end the search, since a violation would outrank it.
    pub fn is_error(&self) -> bool {
        matches!(self, Self::CallFailed { .. } | Self::Unevaluable(_))
    }

    /// Whether a confined call tried to act outside its process.
    pub fn is_effect(&self) -> bool {
        self.fatal_kind() == Some(FailureKind::Blocked)
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Flaky => Status::Flaky,
            Self::Violated | Self::Inexact => Status::Violated,
            Self::CallFailed { kind: FailureKind::Blocked, .. } => Status::Untested,
            Self::CallFailed { .. } | Self::Unevaluable(_) => Status::Error,
        }
    }

    pub fn fatal_kind(&self) -> Option<FailureKind> {
        match self {
            Self::CallFailed { kind, .. } if kind.is_fatal() => Some(*kind),
            _ => None,
        }
    }
}

impl Verdict {
    pub fn flaw(&self) -> Option<&Flaw> {
        if let Self::Fail(flaw) = self { Some(flaw) } else { None }
    }
}

impl From<Flaw> for Verdict {
    fn from(flaw: Flaw) -> Self {
        Self::Fail(Box::new(flaw))
    }
}

/// A failing group.
#[derive(Clone, Debug)]
pub struct Finding {
    pub flaw: Flaw,
    pub group: Group,
}

impl From<Opinion> for Verdict {
    fn from(opinion: Opinion) -> Self {
        match opinion {
            Opinion::Rounding { informative } => Self::Rounding { informative },
            Opinion::Inexact => Flaw::Inexact.into(),
            Opinion::Flaky => Flaw::Flaky.into(),
        }
    }
}
