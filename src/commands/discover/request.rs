//! What discovery is asked to do, and what it knows of a spec that it drafted.

use std::time::Duration;

use crate::engine::Exploration;
use crate::explain::Plots;

#[derive(Default)]
pub struct Request {
    /// The names of functions. With none, all are explored.
    pub only: Vec<String>,
    /// The names of operators, `paper` or `all`. With none, all are used.
    pub operators: Vec<String>,
    /// Explore this function alone, and keep the fate of each candidate.
    pub explain: Option<String>,
    /// The suspects and questions never to show again.
    pub dismiss: Vec<String>,
    /// The suspects to add to the spec as known failures.
    pub accept: Vec<String>,
    /// Keep the implied and the trivial.
    pub all: bool,
    pub compose: bool,
    /// Add relations that kill further mutants, and rank all by their kills.
    pub scores: bool,
    pub allows_unconfined: bool,
    pub features: crate::spec::Features,
    pub purpose: Purpose,
    pub time: Option<Duration>,
    pub calls: Option<u64>,
    pub plots: Plots,
    #[cfg(feature = "cli")]
    pub model: Option<crate::model::Options>,
    /// Someone will read the code, and can declare the functions for which nothing could be drafted.
    pub is_read: bool,
    /// With a model: only the functions that have changed since this commit.
    pub since: Option<String>,
    /// Where the service is, if its description is given in place of a spec.
    pub url: Option<String>,
}

/// Of one core's time, the least that tells something about a function.
const LEAST_TIME: Duration = Duration::from_millis(700);
/// So few share even a short time.
const FEW_FUNCTIONS: usize = 12;
pub(super) const NO_ROOM: &str = "`--time` has no room for it; raise that, or name it with `--only`";

impl Request {
    /// How many functions are explored. A short `--time` is spent on some, since a moment for each would show nothing.
    pub(super) fn room(&self, jobs: usize) -> usize {
        let fitting = |time: Duration| (jobs as f64 * time.div_duration_f64(LEAST_TIME)) as usize;
        self.time.filter(|_| !self.is_read).map_or(usize::MAX, |time| fitting(time).max(FEW_FUNCTIONS))
    }
}

/// What becomes of the relations that hold, and so how well they are checked first.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Show,
    /// Someone waits for all of them, and can add relations to the spec but no constraints.
    Offer,
    Write,
}

/// What drafting a spec found besides the spec. The default is for specs that the user wrote.
#[derive(Default)]
pub struct Drafting {
    pub(super) has_guessed_inputs: bool,
    pub(super) calls: u64,
    /// The functions that have effects, or that there was no time for, each with a note.
    pub(super) notes: Vec<(String, String)>,
    pub(super) left_out: Vec<Exploration>,
    /// The functions that are there only to make objects.
    pub(super) helpers: Vec<String>,
    pub(super) without_examples: Vec<String>,
    pub(super) with_effects: Vec<String>,
    #[cfg(feature = "cli")]
    pub(super) modules: std::sync::Arc<[crate::init::Listed]>,
    #[cfg(feature = "cli")]
    pub(super) unconstrained: crate::discover::Unconstrained,
}
