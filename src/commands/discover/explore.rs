//! Takes each spec through discovery, with its share of the time and the calls.

use std::time::Duration;

use crate::commands::refusal::all_known;
use crate::commands::{Context, Event, Refusal, Run};
use crate::discover::{self, Discovery, Found, Options, Vetting, operators};
use crate::engine::Exploration;
use crate::explain::Plots;
use crate::lang::FunctionId;
use crate::spec::{RelationText, Spec, SpecError};
use crate::target::Cancel;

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
    pub purpose: Purpose,
    pub time: Option<Duration>,
    pub calls: Option<u64>,
    pub plots: Plots,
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
    #[cfg(feature = "cli")]
    pub(super) unconstrained: discover::Unconstrained,
}

/// What is left of the request's time and calls, for one of the specs that are still to be explored.
struct Share {
    cancel: Cancel,
    specs_left: u32,
    calls_left: Option<u64>,
}

impl Share {
    /// The calls that it may still make, after it has `spent` some.
    fn calls(&self, spent: u64) -> Option<u64> {
        self.calls_left.map(|left| left.saturating_sub(spent) / u64::from(self.specs_left))
    }
}

/// `cancel`, which is also requested after one of `parts` equal parts of its time.
pub(super) fn part_of(cancel: &Cancel, parts: u32) -> Cancel {
    cancel.within(Some(cancel.time_left()).filter(|&time| time < Duration::MAX).map(|time| time / parts))
}

pub fn run(
    specs: &[Spec],
    mut drafting: Drafting,
    request: &Request,
    context: &Context<'_>,
) -> Result<Run<Vec<Discovery>>, Refusal> {
    let declared = specs.iter().flat_map(|spec| &spec.functions).map(|function| function.name.as_str());
    let names = declared.chain(drafting.notes.iter().map(|(name, _)| name.as_str()));
    all_known(&[&request.only, request.explain.as_slice()].concat(), "function", names)?;
    let options = Options {
        operators: chosen_operators(&request.operators, specs)?,
        all: request.all || request.scores,
        sets_spares_apart: request.scores && !request.all,
        compose: request.compose,
        has_guessed_inputs: drafting.has_guessed_inputs,
        without_examples: drafting.without_examples.clone(),
        explains: request.explain.is_some(),
        only: (!request.only.is_empty()).then(|| request.only.clone()),
        plots: request.plots,
        ..Options::default()
    };
    let (limited, mut calls, mut all) = (context.cancel_after(request.time), drafting.calls, Vec::new());
    for spec in specs {
        let specs_left = (specs.len() - all.len()) as u32;
        let calls_left = request.calls.map(|most| most.saturating_sub(calls));
        let share = Share { cancel: part_of(&limited, specs_left), specs_left, calls_left };
        let mut discovery = explore(spec, &drafting, (request, &options), &share, context)?;
        let doubts = discovery.relations.iter().chain(&discovery.questions).map(|found| &found.text);
        let accepted = Vec::from_iter(doubts.filter(|text| request.accept.contains(&text.name)).cloned());
        let limits = (share.calls(discovery.calls).unwrap_or(u64::MAX), &share.cancel);
        vet(spec, &mut discovery, (request.purpose, &accepted), limits, context)?;
        calls += discovery.calls;
        discovery.notes.append(&mut drafting.notes);
        discovery.functions.append(&mut drafting.left_out);
        context.tell(Event::Explored { discovery: &discovery, count: specs.len() });
        all.push(discovery);
    }
    Ok(context.report(all))
}

fn explore(
    spec: &Spec,
    drafting: &Drafting,
    (request, options): (&Request, &Options),
    share: &Share,
    context: &Context<'_>,
) -> Result<Discovery, SpecError> {
    let is_chosen = |&id: &FunctionId| {
        let name = &spec.functions[id].name;
        !spec.functions[id].params().is_empty()
            && !drafting.helpers.contains(name)
            && (request.only.is_empty() || request.only.contains(name))
            && request.explain.as_ref().is_none_or(|explained| explained == name)
    };
    let chosen: Vec<FunctionId> = FunctionId::all(&spec.functions).filter(is_chosen).collect();
    #[cfg(feature = "cli")]
    let crashes = drafting.unconstrained.crashes(
        &Vec::from_iter(chosen.iter().map(|&id| &spec.functions[id].name)),
        (context.seed, share.calls(0).map_or(u64::MAX, |calls| calls / 4)),
        &part_of(&share.cancel, 4),
    )?;
    #[cfg(not(feature = "cli"))]
    let crashes = Discovery::default();
    // A score takes as long again for its mutants, and the check before writing twice as long.
    let is_written = request.purpose == Purpose::Write;
    let passes = 1 + u32::from(request.scores) + 2 * u32::from(is_written);
    let time =
        request.time.map(|time| time.saturating_sub(context.start.elapsed()) / share.specs_left / passes);
    let calls = share.calls(crashes.calls).map(|calls| if is_written { calls / 3 } else { calls });
    let loaded = FunctionId::all(&spec.functions).filter(|id| request.only.is_empty() || chosen.contains(id));
    let (step, total) = (format!("exploring {}", spec.name()), Some(chosen.len() as u64));
    #[cfg_attr(not(feature = "cli"), allow(unused_mut, unused_variables))]
    let (mut session, mut discovery) = context.during(&step, total, |progress| {
        let mut session = context.open(spec, loaded)?;
        let options = Options { time, calls, progress: progress.clone(), ..options.clone() };
        discover::discover(&mut session, &chosen, &options, &context.cancel).map(|found| (session, found))
    })?;
    discovery.adopt_crashes(spec, crashes);
    #[cfg(feature = "cli")]
    if request.scores {
        session.limit(&part_of(&share.cancel, passes - 1), u64::MAX);
        context.during("mutants", None, |judged| {
            crate::score::strengthen(&mut session, &mut discovery, request.allows_unconfined, judged)
        })?;
    }
    Ok(discovery)
}

/// Leaves in `discovery` only the relations that pass the check for their purpose. The `accepted` ones will be
/// written whatever it finds.
pub(super) fn vet(
    spec: &Spec,
    discovery: &mut Discovery,
    (purpose, accepted): (Purpose, &[RelationText]),
    (calls, cancel): (u64, &Cancel),
    context: &Context<'_>,
) -> Result<(), SpecError> {
    let check = match purpose {
        Purpose::Show => return Ok(()),
        Purpose::Offer => discover::vet_briefly,
        Purpose::Write => discover::vet,
    };
    context.during("checking", Some(holding(discovery).count() as u64), |progress| {
        let Context { seed, jobs, .. } = *context;
        check(spec, discovery, &Vetting { seed, jobs, calls, cancel, accepted, progress })
    })
}

pub(super) fn holding(discovery: &Discovery) -> impl Iterator<Item = &Found> {
    discovery.relations.iter().filter(|found| found.suspicion.is_none())
}

/// `None` stands for all of them.
fn chosen_operators(given: &[String], specs: &[Spec]) -> Result<Option<Vec<String>>, Refusal> {
    let own = specs.iter().flat_map(|spec| &spec.operators).map(|operator| operator.name.as_str());
    let built_in = ["paper", "all"].into_iter().chain(operators::names().map(|name| name as &str));
    all_known(given, "operator", built_in.chain(own))?;
    let has = |word: &str| given.iter().any(|name| name == word);
    let paper = operators::PAPER.map(String::from).into_iter().filter(|_| has("paper"));
    Ok((!given.is_empty() && !has("all")).then(|| given.iter().cloned().chain(paper).collect()))
}
