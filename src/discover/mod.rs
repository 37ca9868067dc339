//! Finds relations by data mutation: operators make follow-ups, and rules say what became of the output.
//! `docs/discover.md` explains the method.

mod baseline;
mod bench;
mod candidate;
mod compose;
mod compounds;
mod constants;
#[cfg(feature = "cli")]
pub mod design;
mod explore;
mod guards;
mod identities;
mod listing;
mod memory;
pub mod operators;
#[cfg(feature = "cli")]
mod refine;
mod refute;
mod result;
mod rules;
mod screen;
mod slots;
mod suspects;
mod views;

use std::time::{Duration, Instant};

pub use memory::reject;
#[cfg(feature = "cli")]
pub use refine::refine;
pub use result::{Discovery, Found, Suspicion};

use crate::engine::Session;
use crate::explain::Plots;
use crate::languages::LoadError;
use crate::spec::{Relation, RelationText, SpecError};
use crate::target::{Cancel, Halt};
use bench::Bench;
use candidate::{Candidate, Tier};
use explore::{Explorer, MOST_SHOWN};
use memory::Memory;

const USUAL_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Only these operators, and nothing beyond two calls.
    pub operators: Option<Vec<String>>,
    /// Keep the implied and the trivial.
    pub all: bool,
    pub compose: bool,
    /// No function but these is called.
    pub only: Option<Vec<String>>,
    /// For all functions together.
    pub time: Option<Duration>,
    pub calls: Option<u64>,
    pub plots: Plots,
}

/// Explores `functions`, in a session that has loaded all of the spec's.
pub fn discover(
    session: &mut Session<'_>,
    functions: &[usize],
    options: &Options,
    cancel: &Cancel,
) -> Result<Discovery, SpecError> {
    let (spec, start) = (session.spec, Instant::now());
    let memory = Memory::of(spec);
    let mut discovery = Discovery { path: spec.path.clone(), ..Discovery::default() };
    discovery.notes.extend(memory.warning.clone().map(|warning| (spec.name(), warning)));
    for (done, &function) in functions.iter().enumerate().filter(|_| !cancel.is_requested()) {
        let left = (functions.len() - done) as u32;
        let deadline = Instant::now()
            + options.time.map_or(USUAL_TIME, |time| time.saturating_sub(start.elapsed()) / left);
        let calls = options.calls.map_or(u64::MAX, |calls| (calls - discovery.calls) / u64::from(left));
        session.limit(&cancel.until(Some(deadline)), calls);
        session.labs().iter_mut().for_each(|lab| lab.isolate(function));
        let bench = Bench::new(session, function, deadline, options.time.is_some());
        let (held, suspects, notes, oddities, labels) = Default::default();
        let mut explorer =
            Explorer { bench, options, memory: &memory, held, suspects, notes, oddities, labels };
        let mut ending = explorer.run();
        let first = discovery.relations.len();
        gather(&mut explorer, &mut discovery);
        if options.compose && ending.is_ok() {
            let found =
                discovery.relations[first..].iter().filter(|it| it.suspicion.is_none()).map(|it| &it.text);
            let accepted: Vec<RelationText> =
                spec.relations.iter().map(|it| &it.text).chain(found).cloned().collect();
            ending = explorer.compose(&accepted).map(|composed| explorer.held = composed);
            gather(&mut explorer, &mut discovery);
        }
        let name = &spec.functions[function].name;
        discovery.notes.extend(
            explorer.notes.into_iter().chain(explorer.bench.broken.take()).map(|note| (name.clone(), note)),
        );
        match ending {
            Err(Halt::CannotLoad(LoadError { diagnostic, .. })) => return Err(spec.error(vec![diagnostic])),
            Err(Halt::Cancelled) if !cancel.is_requested() => {
                discovery
                    .notes
                    .push((name.clone(), "not all was tried: `--time` or `--calls` ran out".into()));
            }
            _ => {}
        }
        discovery.calls += calls - session.calls_left();
    }
    session.limit(cancel, u64::MAX);
    for (at, function) in spec.functions.iter().enumerate() {
        if let Some(effect) = session.labs()[0].effect_of(at) {
            let calls_it = |text: &RelationText| {
                Relation::compile(text.clone(), &spec.functions).is_ok_and(|it| it.functions.contains(&at))
            };
            discovery.relations.retain(|it| !calls_it(&it.text));
            discovery.notes.retain(|note| note.0 != function.name);
            discovery.notes.push((function.name.clone(), format!("skipped: {effect}")));
        }
    }
    // If decoding undoes encoding, the other way round holds only for canonical inputs.
    let trips = discovery.relations.iter().filter(|it| it.operator == "round_trip" && it.suspicion.is_none());
    let sound: Vec<String> = trips
        .map(|it| &it.text)
        .chain(spec.relations.iter().map(|it| &it.text))
        .map(|it| it.holds.content.clone())
        .collect();
    discovery.relations.retain(|it| {
        let partner = it.text.holds.content.split('(').next().unwrap_or_default();
        let reverse = format!("{}({partner}(", it.function);
        it.suspicion.is_none()
            || it.operator != "round_trip"
            || !sound.iter().any(|holds| holds.replace('*', "").starts_with(&reverse))
    });
    discovery.relations.sort_by_key(|found| found.suspicion.is_none());
    Ok(discovery)
}

/// Moves the explorer's findings to the report: ranked, cut to a readable number, and named.
fn gather(explorer: &mut Explorer<'_, '_, '_>, discovery: &mut Discovery) {
    let (spec, function) = (explorer.bench.spec, &explorer.bench.function.name);
    let mut held = std::mem::take(&mut explorer.held);
    held.sort_by_key(|(candidate, _)| candidate.tier);
    while held.len() > MOST_SHOWN && !explorer.options.all {
        // Guards are what piecewise code has to show, so the best two keep their places.
        let spared =
            held.iter().position(|(it, _)| it.tier == Tier::Guarded).map_or(0..0, |first| first..first + 2);
        let last = (0..held.len()).rfind(|at| !spared.contains(at)).unwrap_or(0);
        held.remove(last);
    }
    let suspects =
        std::mem::take(&mut explorer.suspects).into_iter().map(|(it, suspicion)| (it, 0, Some(suspicion)));
    for (candidate, groups, suspicion) in
        suspects.chain(held.into_iter().map(|(it, groups)| (it, groups, None)))
    {
        if explorer.memory.knows(&candidate.text) {
            discovery.known += 1;
            continue;
        }
        let prefix = if spec.functions.len() > 1 && candidate.operator != "compose" {
            format!("{function}_")
        } else {
            String::new()
        };
        let name = discovery.free_name(spec, &(prefix + &name_of(&candidate, &explorer.labels)));
        let text = RelationText { name, ..candidate.text };
        discovery.relations.push(Found {
            function: function.clone(),
            operator: candidate.operator,
            text,
            groups,
            suspicion,
            kills: None,
        });
    }
}

fn name_of(candidate: &Candidate, (slots, views): &(Vec<String>, Vec<String>)) -> String {
    if candidate.slots.is_empty() {
        return candidate.text.name.clone();
    }
    let verb = match (candidate.operator.as_str(), candidate.rule.as_str(), candidate.slots.len()) {
        ("negate", "equal", 1) => "even",
        ("negate", "same", 1) => "odd",
        ("period", "scaled", _) => "half_period",
        ("replace", ..) => "ignores",
        ("increment", "greater" | "at_least", _) => "rises_with",
        ("increment", "less" | "at_most", _) => "falls_with",
        (operator, ..) => operator,
    };
    let named = if verb == "ignores" { &candidate.slots[..1] } else { &candidate.slots };
    let labels: Vec<&str> = named.iter().map(|&at| slots[at].as_str()).collect();
    let subject = match labels.len() {
        1 if slots.iter().all(|label| *label == slots[0]) && !verb.ends_with("with") => String::new(),
        count if count > 2 && count == slots.len() => "all".into(),
        _ => labels.join("_"),
    };
    let effect = match candidate.rule.as_str() {
        _ if verb.ends_with("with") => "",
        "greater" | "at_least" => "raises",
        "less" | "at_most" => "lowers",
        "at_least_scaled" | "at_least_same" => "lower_bound",
        "at_most_scaled" | "at_most_same" => "upper_bound",
        "unequal" => "changes",
        _ => "",
    };
    [verb, &subject, effect, &views[candidate.view]]
        .into_iter()
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}
