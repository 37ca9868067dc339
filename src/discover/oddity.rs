//! How a call can fail to give an answer.

use serde::{Deserialize, Serialize};

use crate::lang::Value;
use crate::target::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Oddity {
    /// An error that the code does not raise itself.
    Crash,
    Refusal,
    NotANumber,
    /// `None`.
    Nothing,
}

impl Oddity {
    /// An error that the spec lists in `rejects` is none.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        match outcome.result() {
            _ if outcome.is_rejection() => None,
            Err(failure) if failure.is_deliberate => Some(Self::Refusal),
            Err(_) => Some(Self::Crash),
            Ok(Value::None) => Some(Self::Nothing),
            Ok(value) => value.has_nan().then_some(Self::NotANumber),
        }
    }
}
