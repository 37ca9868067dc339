//! A few calls of a function as one draft has it, and how good they were.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use crate::domain::{Dice, Hints};
use crate::engine::{Progress, Reach, source_hints};
use crate::groups::{Draws, Plan};
use crate::init::draft::{Draft, DraftFunction};
use crate::lang::{FunctionId, Value};
use crate::spec::{Relation, Spec};
use crate::target::{Cancel, Halt, Lab, Outcome, Watching};

/// A guess that makes a call take this long is a bad one.
pub const TIMEOUT: Duration = Duration::from_millis(500);
/// Each costs a timeout or a new process.
const MOST_FATAL_TRIALS: usize = 3;

/// Makes the trials of one function, in one process.
pub struct Trials<'a> {
    draft: &'a Draft,
    lab: Option<Lab>,
    /// The function's place in the lab's spec.
    place: FunctionId,
    hints: Option<Hints>,
    seed: u64,
    cancel: Cancel,
    calls_left: &'a Arc<AtomicU64>,
    fatal_trials: usize,
    /// What confinement stopped.
    pub effect: Option<String>,
}

impl<'a> Trials<'a> {
    pub fn new(draft: &'a Draft, seed: u64, cancel: Cancel, calls_left: &'a Arc<AtomicU64>) -> Self {
        Self {
            draft,
            lab: None,
            place: FunctionId::default(),
            hints: None,
            seed,
            cancel,
            calls_left,
            fatal_trials: 0,
            effect: None,
        }
    }

    /// `None` if no calls could be made.
    pub fn run(&mut self, function: &DraftFunction, count: usize) -> Option<Reach> {
        self.run_with(function, count, Reach { is_coarse: true, ..Reach::default() })
    }

    /// Further calls of the function as it was last run.
    pub fn call(&mut self, rows: &[Vec<Value>]) -> Option<Vec<Outcome>> {
        self.lab.as_mut()?.call(self.place, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>()).ok()
    }

    pub fn run_with(&mut self, function: &DraftFunction, count: usize, blank: Reach) -> Option<Reach> {
        if self.effect.is_some() || self.fatal_trials >= MOST_FATAL_TRIALS || self.cancel.is_requested() {
            return None;
        }
        let own = self.draft.around(function);
        let mut spec = Spec::parse(&own.path, own.to_toml()).ok()?;
        spec.functions.iter_mut().for_each(|declared| declared.timeout = TIMEOUT);
        let spec = self.draft.elsewhere.iter().fold(spec, |spec, elsewhere| spec.moved(elsewhere));
        let at = FunctionId::find(&spec.functions, |declared| declared.name == function.name)?;
        let lab = self.lab.get_or_insert_with(|| Lab::new(&spec, self.cancel.clone()));
        lab.calls_left = self.calls_left.clone();
        lab.adopt(&spec);
        self.place = at;
        let mut calls = || {
            lab.cover(at, &[], Watching { is_fresh: true, by_row: false })?;
            let loaded = lab.load(at)?;
            let hints = self.hints.get_or_insert_with(|| source_hints([&loaded])).clone();
            let draws = Draws { stream: Dice::stream(self.seed, "trial"), plain: false, patient: false };
            let rows = match Relation::of_call(at, &spec.functions) {
                Some(call) => Plan::new(&call, &spec.functions, hints, draws)
                    .sample(count)
                    .into_iter()
                    .map(|group| group.vars)
                    .collect(),
                None => vec![Vec::new()],
            };
            let mut reach = Reach { is_exhausted: rows.len() < count, ..blank.clone() };
            reach.call(lab, at, &rows)?;
            Ok::<_, Halt>(reach)
        };
        let reach = calls().ok();
        self.effect = lab.effect_of(at);
        self.fatal_trials += usize::from(reach.as_ref().is_some_and(|reach| reach.fatal().is_some()));
        reach
    }
}

/// Enough calls give an answer, and not always the same.
pub fn is_good(reach: &Reach) -> bool {
    reach.acceptance() >= 0.2 && reach.is_varied() && reach.fatal().is_none()
}

/// What was reached counts even with no answer, since getting further into the code is the way to one.
pub fn merit(reach: &Reach) -> f64 {
    let answering = if reach.acceptance() > 0.0 { 0.25 + reach.acceptance() } else { 0.02 };
    let flaws = usize::from(!reach.is_varied())
        + usize::from(reach.calls.len() < 8)
        + 2 * usize::from(reach.fatal().is_some());
    (4 + reach.features.len()) as f64 * (0.5 + reach.line_share()) * answering * 0.3f64.powi(flaws as i32)
}

#[derive(Clone, Copy)]
pub struct Learning<'a> {
    pub seed: u64,
    pub jobs: usize,
    pub calls: u64,
    pub cancel: &'a Cancel,
    /// It counts the functions that are done.
    pub progress: &'a Progress,
}
