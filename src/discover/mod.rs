//! Finds relations by data mutation: operators make follow-ups, and rules say what became of the output.
//! `docs/discover.md` explains the method.

mod baseline;
mod bench;
mod candidate;
mod compose;
mod compounds;
mod constants;
mod crashes;
#[cfg(feature = "cli")]
pub mod design;
mod explore;
mod form;
mod guards;
mod identities;
mod laws;
mod listing;
mod memory;
mod names;
mod namesake;
mod observe;
pub mod operators;
mod ordinary;
mod profile;
mod refute;
mod result;
mod rules;
mod screen;
mod select;
mod slots;
mod steps;
mod suspects;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
mod unconstrained;
mod vetting;
mod views;
mod weigh;

use std::time::{Duration, Instant};

pub use memory::reject;
pub use result::{Discovery, Found, Suspicion};
#[cfg(feature = "cli")]
pub use unconstrained::Unconstrained;
pub use vetting::{Vetting, vet, vet_briefly};

use crate::engine::{Exploration, Progress, Session};
use crate::explain::Plots;
use crate::lang::FunctionId;
use crate::spec::{Relation, RelationText, SpecError};
use crate::target::Cancel;
use crate::threads::share_out;
use explore::Findings;
use memory::Memory;
use profile::Profile;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// For one function. With guessed inputs, one that is slow more likely has bad inputs than much to show.
const USUAL_TIME: Duration = Duration::from_secs(20);
const TIME_IN_A_SCAN: Duration = Duration::from_secs(6);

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
    /// The drafted functions of which the author gave no example.
    pub without_examples: Vec<String>,
    /// Keep the fate of each candidate.
    pub explains: bool,
    /// No function but these is called.
    pub only: Option<Vec<String>>,
    /// For all functions together.
    pub time: Option<Duration>,
    pub calls: Option<u64>,
    pub plots: Plots,
    /// It counts the functions that are done.
    pub progress: Progress,
}

/// Explores `functions`, in a session that has loaded all of the spec's.
pub fn discover(
    session: &mut Session<'_>,
    functions: &[FunctionId],
    options: &Options,
    cancel: &Cancel,
) -> Result<Discovery, SpecError> {
    let (spec, memory) = (session.spec, Memory::of(session.spec));
    let mut discovery = Discovery { path: spec.path.clone(), ..Discovery::default() };
    discovery.notes.extend(memory.warning.clone().map(|warning| (spec.name(), warning)));
    // State may live outside the process, and a service has its own limit on requests.
    let must_wait = spec.functions.iter().any(|it| it.is_stateful() || it.is_service() || it.workers == 1);
    let jobs = if must_wait { 1 } else { session.labs().len().min(functions.len()).max(1) };
    let profile = if options.operators.is_none() {
        Profile::of(session, options.only.as_deref(), options.calls)
    } else {
        Profile::default()
    };
    let is_scan = options.has_guessed_inputs && functions.len() > profile::FEW_FUNCTIONS;
    let usual = if is_scan { TIME_IN_A_SCAN } else { USUAL_TIME };
    let is_slow = |at: &FunctionId| {
        options.operators.is_none() && !profile.0.contains_key(at) && !spec.functions[*at].params().is_empty()
    };
    discovery.notes.extend(functions.iter().copied().filter(is_slow).map(|at| {
        (
            spec.functions[at].name.clone(),
            "time ran out for some calls, so it was not tried with other functions".into(),
        )
    }));
    let (start, started) = (Instant::now(), AtomicUsize::new(0));
    let explore = |session: &mut Session<'_>, function: FunctionId| {
        let turns = (functions.len() - started.fetch_add(1, Relaxed)).div_ceil(jobs) as u32;
        let time = options.time.map_or(usual, |time| time.saturating_sub(start.elapsed()) / turns);
        let calls = options.calls.map_or(u64::MAX, |calls| calls / functions.len() as u64);
        let findings =
            explore::function(session, function, (options, &memory, &profile), (time, calls), cancel);
        options.progress.advance();
        findings
    };
    let all: Vec<Result<Findings, SpecError>> = match jobs {
        1 => functions.iter().map(|&function| explore(session, function)).collect(),
        _ => {
            let mut blanks: Vec<Session<'_>> = (0..jobs).map(|_| session.fork()).collect();
            share_out(&mut blanks, functions.iter(), |blank, &function| explore(&mut blank.fork(), function))
        }
    };
    for findings in all {
        select::add(&mut discovery, findings?, (spec, options, &memory));
    }
    // A function that only makes arguments is not explored, but its crashes are still its own.
    let makers =
        functions.iter().flat_map(|&at| spec.functions[at].makers()).filter(|at| !functions.contains(at));
    let makers = Vec::from_iter(makers.collect::<std::collections::BTreeSet<_>>());
    let time_left = options.time.map(|time| time.saturating_sub(start.elapsed()));
    session.limit(
        &cancel.within(time_left),
        options.calls.map_or(u64::MAX, |most| most.saturating_sub(discovery.calls)),
    );
    crashes::look_for_crashes(session, &makers, &mut discovery);
    session.limit(cancel, u64::MAX);
    for (at, function) in FunctionId::each(&spec.functions) {
        if let Some(effect) = session.labs()[0].effect_of(at) {
            let calls_it = |text: &RelationText| {
                Relation::compile(text.clone(), &spec.functions).is_ok_and(|it| it.functions.contains(&at))
            };
            discovery.relations.retain(|it| !calls_it(&it.text));
            discovery.questions.retain(|it| !calls_it(&it.text));
            discovery.notes.retain(|note| note.0 != function.name);
            discovery.notes.push((function.name.clone(), format!("skipped: {effect}")));
            let own = discovery.functions.iter_mut().filter(|it| it.name == function.label());
            own.for_each(|own| *own = Exploration::skipped(&own.name, &effect));
        }
    }
    select::across_functions(&mut discovery, spec);
    Ok(discovery)
}
