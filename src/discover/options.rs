//! What a run of discovery is asked to do.

use std::time::Duration;

use super::schedule::Clock;
use crate::engine::Progress;
use crate::explain::Plots;

#[derive(Clone, Default)]
pub struct Options {
    /// Only these operators, and nothing beyond two calls.
    pub operators: Option<Vec<String>>,
    /// Keep the implied and the trivial.
    pub all: bool,
    /// With `all`: what would not be shown otherwise is set apart as spare.
    pub sets_spares_apart: bool,
    pub compose: bool,
    /// The domains were drafted, and nobody has checked them.
    pub has_guessed_inputs: bool,
    /// A model has read the functions, so the fixed laws are not all that is learnt of them.
    pub follows_a_model: bool,
    /// The drafted functions of which the author gave no example.
    pub without_examples: Vec<String>,
    /// Keep the fate of each candidate.
    pub explains: bool,
    /// No function but these is called.
    pub only: Option<Vec<String>>,
    /// For all functions together.
    pub time: Option<Duration>,
    pub calls: Option<u64>,
    pub clock: Clock,
    pub plots: Plots,
    /// It counts the functions that are done.
    pub progress: Progress,
}

impl Options {
    pub(super) fn allows(&self, operator: &str) -> bool {
        self.operators.as_ref().is_none_or(|chosen| chosen.iter().any(|name| name == operator))
    }

    /// Whether the report has room for every suspect and question.
    pub(super) fn shows_all(&self) -> bool {
        self.all && !self.sets_spares_apart
    }
}
