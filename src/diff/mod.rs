//! Compares code with an earlier version of itself. The README here explains the method.

mod accepted;
mod accounting;
mod added_tests;
mod attribution;
mod borrowing;
mod callers;
mod causes;
mod changes;
mod compare;
mod concerns;
mod conditions;
mod deadline;
mod dependence;
mod drafted;
mod edges;
mod edits;
mod files;
mod git;
mod history;
mod likeness;
mod pairs;
mod project;
mod renames;
mod replay;
mod result;
mod revision;
mod scope;
mod screen;
mod search;
mod setup;
mod shadow;
mod standing;
mod survey;
#[cfg(test)]
mod tests;
mod texts;
mod used_objects;
mod versions;
mod watch;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use accepted::Accepted;
pub use compare::{Settings, USUAL_GROUPS};
pub use deadline::Deadline;
pub use project::of_project;
pub use result::{
    ChangedLine, Compared, Comparisons, Condition, Difference, FileReport, FileStatus, Replayed, Side,
    Standing,
};
pub use revision::Revision;

use crate::init::Loading;
use crate::lang::FunctionId;
use crate::spec::{Spec, SpecError};
use changes::Changes;
use compare::{Guesses, Loads, compare};
use drafted::{Drafted, skipped_in};

/// The lines of each definition that has changed since a commit, or that leads to one which has.
pub fn affected_lines(revision: &Revision) -> Vec<(PathBuf, RangeInclusive<usize>)> {
    let (elsewhere, files) = (revision.elsewhere(), revision.files.iter());
    let paths =
        files.filter(|path| crate::languages::of_source(path).is_some()).map(|path| revision.root.join(path));
    let changes =
        Changes::between(&Vec::from_iter(paths.map(|path| (path.clone(), elsewhere.counterpart(&path)))));
    let place =
        |id: changes::Id| (changes.files[id.0].source.path.clone(), changes.definition(id).lines.clone());
    changes.affected().into_keys().map(place).collect()
}

/// All of a spec's functions that have `params`.
pub fn of_spec(spec: &Spec, settings: Settings<'_>) -> Result<Vec<Compared>, SpecError> {
    let chosen: Vec<FunctionId> =
        FunctionId::all(&spec.functions).filter(|&at| spec.functions[at].params.is_some()).collect();
    let loads = Loads::of(spec, &chosen, settings).unless_unbuilt(spec)?;
    let changes = Changes::between(&files::packages_of(spec, &loads.ready));
    Ok(compare((spec, &Guesses::default()), loads, &changes, settings))
}

/// All public functions of these files, modules or classes.
pub fn of_targets(
    targets: &[String],
    loading: Loading<'_>,
    settings: Settings<'_>,
) -> Result<Vec<Compared>, SpecError> {
    let drafted = Drafted::of(targets, loading, settings)?;
    let others: Vec<Compared> = skipped_in(&drafted.draft.skipped).chain(drafted.removed()).collect();
    Ok([drafted.compare(None, settings)?, others].concat())
}
