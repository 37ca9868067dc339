//! Compares the nearest functions first. Further callers of a change that is known to differ would only repeat that.

use std::collections::BTreeSet;

use super::changes::{Changes, Id};
use super::compare::Settings;
use super::deadline::LATE;
use super::drafted::Drafted;
use super::replay::Replays;
use super::result::{Compared, Standing};
use super::scope::Candidate;
use crate::spec::SpecError;

/// Besides the functions that changed, these are compared whatever the others show.
const FIRST_CALLERS: usize = 4;

/// `replays` waits for the change's own tests.
pub fn nearest_first<'r>(
    (drafted, mut candidates): (&Drafted, Vec<Candidate>),
    changes: &Changes,
    replays: impl FnOnce() -> &'r Replays,
    settings: Settings<'_>,
) -> Result<Vec<Compared>, SpecError> {
    let first = candidates.iter().filter(|candidate| !candidate.is_caller).count() + FIRST_CALLERS;
    let further = candidates.split_off(first.min(candidates.len()));
    let compare = |own: &[Candidate], settings| {
        let names = Vec::from_iter(own.iter().map(|candidate| candidate.name.clone()));
        drafted.only(&names).compare(Some(changes), settings)
    };
    if further.is_empty() {
        return compare(&candidates, settings);
    }
    let groups = settings.groups_for(candidates.len() + further.len());
    let mut all =
        compare(&candidates, Settings { groups, time: settings.time.map(|time| time / 2), ..settings })?;
    let differing = all.iter().filter(|own| own.standing == Standing::Differs).flat_map(|own| &own.vouched);
    let shown =
        BTreeSet::<&Id>::from_iter(differing.chain(replays().found.iter().flat_map(|found| &found.ran)));
    let is_open =
        |id: &Id| !shown.contains(id) && !changes.only_holds_changes(*id) && !changes.changed[id].is_new;
    let (open, settled): (Vec<_>, Vec<_>) = further.into_iter().partition(|candidate| {
        candidate.near.iter().any(is_open) || !candidate.near.iter().any(|id| shown.contains(id))
    });
    let reason = "the change that it leads to is known to differ; name it to compare it";
    all.extend(settled.iter().map(|candidate| Compared::skipped(&candidate.label, reason)));
    if settings.deadline.has_passed() {
        all.extend(open.iter().map(|candidate| Compared::skipped(&candidate.label, LATE)));
        return Ok(all);
    }
    all.extend(compare(&open, Settings { groups, time: settings.time.map(|time| time / 2), ..settings })?);
    Ok(all)
}
