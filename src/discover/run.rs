//! A whole run: shares the time and the calls among the functions, and joins what is found.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::crashes::look_for_crashes;
use super::explore::{Run, explore};
use super::findings::Findings;
use super::memory::Memory;
use super::options::Options;
use super::profile::{FEW_FUNCTIONS, Profile};
use super::result::{Discovery, Found};
use super::schedule::Schedule;
use super::select;
use crate::engine::{Exploration, Session};
use crate::lang::FunctionId;
use crate::sorting::Sorting;
use crate::spec::{Function, Relation, SpecError};
use crate::target::Cancel;
use crate::threads::share_out;

/// For one function. With guessed inputs, one that is slow more likely has bad inputs than much to show.
const USUAL_TIME: Duration = Duration::from_secs(20);
const TIME_IN_A_SCAN: Duration = Duration::from_secs(6);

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
    let mut profile = Profile::default();
    if options.operators.is_none() {
        profile = Profile::of(session, options.only.as_deref(), options.calls);
        let slow = functions.iter().filter(|function| !profile.0.contains_key(function));
        for function in
            slow.map(|&function| &spec.functions[function]).filter(|slow| !slow.params().is_empty())
        {
            discovery.note(
                &function.name,
                "time ran out for some calls, so it was not tried with other functions",
            );
        }
    }
    // State may live outside the process, and a service has its own limit on requests.
    let must_wait =
        |function: &Function| function.is_stateful() || function.is_service() || function.workers == 1;
    let jobs = if spec.functions.iter().any(must_wait) {
        1
    } else {
        session.labs().len().min(functions.len()).max(1)
    };
    let is_scan = options.has_guessed_inputs && functions.len() > FEW_FUNCTIONS;
    let usual = if is_scan { TIME_IN_A_SCAN } else { USUAL_TIME };
    let (start, started) = (options.clock.0(), AtomicUsize::new(0));
    let time_left = || options.time.map(|time| time.saturating_sub(options.clock.0() - start));
    let run = Run { options, memory: &memory, profile: &profile, cancel };
    let explore = |session: &mut Session<'_>, function: FunctionId| {
        let turns = (functions.len() - started.fetch_add(1, Relaxed)).div_ceil(jobs) as u32;
        let schedule = Schedule::new(&options.clock, time_left().map_or(usual, |time| time / turns));
        let calls = options.calls.map_or(u64::MAX, |calls| calls / functions.len() as u64);
        let findings = explore(session, function, &run, schedule, calls);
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
    select::add(&mut discovery, all.into_iter().collect::<Result<_, _>>()?, spec, &run);
    // A function that only makes arguments is not explored, but its crashes are still its own.
    let makers: BTreeSet<FunctionId> = functions.iter().flat_map(|&at| spec.functions[at].makers()).collect();
    let makers: Vec<FunctionId> = makers.into_iter().filter(|maker| !functions.contains(maker)).collect();
    let calls_left = options.calls.map_or(u64::MAX, |most| most.saturating_sub(discovery.calls));
    session.limit(&cancel.within(time_left()), calls_left);
    look_for_crashes(session, &makers, &mut discovery);
    session.limit(cancel, u64::MAX);
    skip_effects(session, &mut discovery);
    let likelihood = |found: &Found| found.suspicion.as_ref().map_or(-1.0, |suspicion| suspicion.likelihood);
    for list in [&mut discovery.relations, &mut discovery.questions] {
        list.order_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
    }
    Ok(discovery)
}

/// Takes back all that was found with a function that tried to act outside its process.
fn skip_effects(session: &mut Session<'_>, discovery: &mut Discovery) {
    let spec = session.spec;
    for (id, function) in FunctionId::each(&spec.functions) {
        let Some(effect) = session.labs()[0].effect_of(id) else { continue };
        let is_clear = |found: &Found| {
            let relation = Relation::compile(found.text.clone(), &spec.functions);
            !relation.is_ok_and(|relation| relation.functions.contains(&id))
        };
        discovery.relations.retain(is_clear);
        discovery.questions.retain(is_clear);
        discovery.notes.retain(|(name, _)| *name != function.name);
        discovery.note(&function.name, format!("skipped: {effect}"));
        let own = discovery.functions.iter_mut().filter(|explored| explored.name == function.label());
        own.for_each(|own| *own = Exploration::skipped(&own.name, &effect));
    }
}
