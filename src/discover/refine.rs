//! Corrects a draft's guesses by calling its functions: the kinds of untyped parameters, and which inputs are valid.

use std::time::{Duration, Instant};

use super::baseline::{self, FEW, Oddity};
use super::bench::Bench;
use crate::engine::Session;
use crate::explain::condition::{Aim, Example, learn};
use crate::init::{ALTERNATIVES, Draft};
use crate::lang::Value;
use crate::languages::LoadError;
use crate::spec::{Spec, SpecError};
use crate::target::{Cancel, Halt};

/// Errors by which code says that an input is not valid.
const REFUSALS: [&str; 4] = ["ValueError", "RangeError", "OverflowError", "IllegalArgumentException"];
const TRIAL_TIME: Duration = Duration::from_secs(3);

struct Trial {
    examples: Vec<Example>,
    /// The refusals seen, and whether any other error was.
    refusals: Vec<String>,
    has_errors: bool,
    /// The share of calls that gave an answer; much less if it was always the same one.
    merit: f64,
    returns_bytes: bool,
    /// What confinement stopped.
    effect: Option<String>,
}

/// Returns the calls that it made, which are at most `calls`, and a note for each function that it took out.
pub fn refine(
    draft: &mut Draft,
    seed: u64,
    calls: u64,
    cancel: &Cancel,
) -> Result<(u64, Vec<(String, String)>), SpecError> {
    let (mut left, mut bytes_are_made, mut skipped) = (calls, false, Vec::new());
    for function in (0..draft.functions.len()).take_while(|_| !cancel.is_requested()) {
        // What one function encodes, the next may decode.
        if let Some(first) =
            draft.functions[function].params.first_mut().filter(|it| it.is_untyped && bytes_are_made)
        {
            first.domain = "bytes(0, 64)".into();
        }
        let mut best = trial(draft, function, (seed, &mut left), cancel)?;
        let untyped: Vec<usize> = (0..draft.functions[function].params.len())
            .filter(|&at| draft.functions[function].params[at].is_untyped)
            .collect();
        let singles = untyped.iter().map(|&at| vec![at]).filter(|_| untyped.len() > 1);
        for chosen in [untyped.clone()].into_iter().chain(singles).filter(|chosen| !chosen.is_empty()) {
            for domain in ALTERNATIVES {
                if best.merit > 0.4 || best.effect.is_some() || cancel.is_requested() {
                    break;
                }
                let mut changed = draft.clone();
                chosen.iter().for_each(|&at| changed.functions[function].params[at].domain = domain.into());
                let other = trial(&changed, function, (seed, &mut left), cancel)?;
                let has_wrong_kind = best.has_errors || best.refusals.is_empty();
                if other.effect.is_some()
                    || (other.merit > best.merit + 0.1 && (has_wrong_kind || best.merit < 0.05))
                {
                    (*draft, best) = (changed, other);
                }
            }
        }
        bytes_are_made |= best.returns_bytes;
        let own = &mut draft.functions[function];
        skipped.extend(best.effect.map(|effect| (own.name.clone(), format!("skipped: {effect}"))));
        own.rejects = best.refusals;
        let names: Vec<String> = own.params.iter().map(|param| param.name.clone()).collect();
        let invalid =
            best.examples.iter().filter(|it| !it.inside).count() as f64 / best.examples.len().max(1) as f64;
        let condition = learn(&names, &best.examples, Aim::Sound).filter(|_| invalid >= FEW / 2.0);
        let is_sign = |it: &crate::explain::condition::Condition| {
            it.is_accidental() && !it.is_scattered() && it.accuracy(&names, &best.examples).recall() > 0.9
        };
        own.requires.extend(condition.filter(is_sign).map(|it| it.to_string()));
    }
    draft.functions.retain(|it| skipped.iter().all(|(name, _)| *name != it.name));
    Ok((calls - left, skipped))
}

fn trial(
    draft: &Draft,
    function: usize,
    (seed, calls): (u64, &mut u64),
    cancel: &Cancel,
) -> Result<Trial, SpecError> {
    let mut spec = Spec::parse(&draft.path, draft.to_toml())?;
    spec.functions[function].rejects = REFUSALS.map(String::from).to_vec();
    let mut session = Session::start(&spec, [function], (seed, 1), cancel)?;
    let deadline = Instant::now() + TRIAL_TIME;
    session.limit(&cancel.until(Some(deadline)), *calls);
    let groups = match baseline::sample(&mut Bench::new(&mut session, function, deadline, false)) {
        Err(Halt::CannotLoad(LoadError { diagnostic, .. })) => return Err(spec.error(vec![diagnostic])),
        groups => groups.unwrap_or_default(),
    };
    *calls = session.calls_left();
    let outcomes: Vec<_> = groups.iter().filter_map(baseline::outcome).collect();
    let answers: Vec<_> = outcomes.iter().filter(|it| Oddity::of(it).is_none()).collect();
    let varies = answers.iter().any(|it| *it != answers[0]);
    let example = |(group, outcome): (&crate::groups::Group, &&_)| Example {
        vars: group.vars.clone(),
        inside: Oddity::of(outcome).is_none(),
    };
    // An error of another name was caught as a subclass of the runtime's usual one.
    let usual =
        crate::languages::of(spec.functions[function].location.runtime).map_or("", |it| it.usual_refusal);
    let refused = outcomes.iter().filter(|it| it.is_rejection()).filter_map(|it| it.failure());
    let refusals =
        refused.map(|it| if REFUSALS.contains(&it.name.as_str()) { it.name.clone() } else { usual.into() });
    Ok(Trial {
        effect: session.labs()[0].effect_of(function),
        examples: groups.iter().zip(&outcomes).map(example).collect(),
        refusals: refusals.collect::<indexmap::IndexSet<_>>().into_iter().collect(),
        has_errors: outcomes.iter().any(|it| it.failure().is_some() && !it.is_rejection()),
        returns_bytes: varies && answers.iter().all(|it| matches!(it.value(), Some(Value::Bytes(_)))),
        merit: answers.len() as f64 / outcomes.len().max(1) as f64 * if varies { 1.0 } else { 0.3 },
    })
}
