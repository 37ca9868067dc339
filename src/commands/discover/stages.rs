//! What discovery does with one spec, within its share of the time and the calls.

use std::time::Duration;

use super::request::{Drafting, NO_ROOM, Purpose, Request};
use crate::commands::Context;
use crate::discover::{self, Discovery, Found, Options, Vetting};
use crate::engine::Exploration;
use crate::lang::FunctionId;
use crate::spec::{RelationText, Spec, SpecError};
use crate::target::Cancel;

/// What is left of the request's time and calls, for one of the specs that are still to be explored.
pub(super) struct Share {
    pub cancel: Cancel,
    pub specs_left: u32,
    pub calls_left: Option<u64>,
}

impl Share {
    /// The calls that it may still make, after it has `spent` some.
    pub fn calls(&self, spent: u64) -> Option<u64> {
        self.calls_left.map(|left| left.saturating_sub(spent) / u64::from(self.specs_left))
    }
}

/// `cancel`, which is also requested after one of `parts` equal parts of its time.
pub(super) fn part_of(cancel: &Cancel, parts: u32) -> Cancel {
    cancel.within(Some(cancel.time_left()).filter(|&time| time < Duration::MAX).map(|time| time / parts))
}

pub(super) struct Stages<'a> {
    pub request: &'a Request,
    pub drafting: &'a Drafting,
    pub options: &'a Options,
    pub share: &'a Share,
}

impl Stages<'_> {
    /// A score takes as long again as exploring does, and the check before writing twice as long.
    fn passes(&self) -> u32 {
        1 + u32::from(self.request.scores) + 2 * u32::from(self.request.purpose == Purpose::Write)
    }

    /// It is also requested after one of so many equal parts of the spec's time.
    pub fn part(&self, parts: u32) -> Cancel {
        part_of(&self.share.cancel, parts)
    }

    /// Tries operators and laws. If `own` names functions, no other is called.
    pub fn explore(
        &self,
        spec: &Spec,
        own: Option<Vec<String>>,
        context: &Context<'_>,
    ) -> Result<Discovery, SpecError> {
        let Self { request, drafting, options, share } = *self;
        let only = options.only.clone().or(own.clone());
        let is_chosen = |&id: &FunctionId| {
            let (function, name) = (&spec.functions[id], &spec.functions[id].name);
            !function.params().is_empty()
                && !function.is_reference
                && !drafting.helpers.contains(name)
                && [&only, &own].into_iter().flatten().all(|names| names.contains(name))
                && request.explain.as_ref().is_none_or(|explained| explained == name)
        };
        let mut chosen: Vec<FunctionId> = FunctionId::all(&spec.functions).filter(is_chosen).collect();
        let late = chosen.split_off(request.room(context.jobs).min(chosen.len()));
        #[cfg(feature = "cli")]
        let crashes = drafting.unconstrained.crashes(
            &Vec::from_iter(chosen.iter().filter(|_| own.is_none()).map(|&id| &spec.functions[id].name)),
            (context.seed, share.calls(0).map_or(u64::MAX, |calls| calls / 4)),
            &self.part(4),
        )?;
        #[cfg(not(feature = "cli"))]
        let crashes = Discovery::default();
        let left = |time: Duration| time.saturating_sub(context.start.elapsed());
        let time = request.time.map(|time| left(time) / share.specs_left / self.passes());
        let is_written = request.purpose == Purpose::Write;
        let calls = share.calls(crashes.calls).map(|calls| if is_written { calls / 3 } else { calls });
        let loaded = FunctionId::all(&spec.functions).filter(|id| only.is_none() || chosen.contains(id));
        let (step, total) = (format!("exploring {}", spec.name()), Some(chosen.len() as u64));
        let mut discovery = context.during(&step, total, |progress| {
            let mut session = context.open(spec, loaded)?;
            let options =
                Options { time, calls, only: only.clone(), progress: progress.clone(), ..options.clone() };
            discover::discover(&mut session, &chosen, &options, &context.cancel)
        })?;
        discovery.adopt_crashes(spec, crashes);
        discovery
            .functions
            .extend(late.iter().map(|&id| Exploration::skipped(&spec.functions[id].label(), NO_ROOM)));
        Ok(discovery)
    }

    /// Chooses and ranks the relations by their kills. Returns the mutants that they miss.
    #[cfg(feature = "cli")]
    pub fn strengthen(
        &self,
        spec: &Spec,
        discovery: &mut Discovery,
        context: &Context<'_>,
    ) -> Result<Vec<crate::score::Mutant>, SpecError> {
        let texts = holding(discovery).chain(&discovery.spare).map(|found| found.text.clone());
        let relations = texts
            .flat_map(|text| crate::spec::Relation::compile(text, &spec.functions))
            .chain(spec.relations.clone());
        let mut session =
            context.open(spec, Vec::from_iter(relations.flat_map(|relation| relation.functions)))?;
        session.limit(&self.part(self.passes() - 1), u64::MAX);
        context.during("mutants", None, |judged| {
            crate::score::strengthen(&mut session, discovery, self.request.allows_unconfined, judged)
        })
    }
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
