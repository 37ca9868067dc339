//! Compares code with an earlier version of itself. `docs/diff.md` explains the method.

mod causes;
mod changes;
mod compare;
mod drafted;
mod files;
mod likeness;
mod pairs;
mod result;
mod revision;
mod scope;
mod search;
mod setup;
#[cfg(test)]
mod tests;
mod versions;
mod watch;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use compare::{Settings, USUAL_GROUPS};
pub use result::{ChangedLine, Compared, Comparisons, Difference, Side, Standing};
pub use revision::Revision;

use crate::init::Loading;
use crate::lang::FunctionId;
use crate::spec::{Elsewhere, Spec, SpecError};
use changes::Changes;
use compare::{Loads, compare};
use drafted::{Drafted, skipped_in};
use scope::Scope;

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
pub fn of_spec(spec: &Spec, settings: Settings<'_>) -> Vec<Compared> {
    let chosen: Vec<FunctionId> =
        FunctionId::all(&spec.functions).filter(|&at| !spec.functions[at].params().is_empty()).collect();
    let loads = Loads::of(spec, &chosen, settings);
    let changes = Changes::between(&files::packages_of(spec, &loads.ready));
    compare((spec, None), loads, &changes, settings)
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

/// The public functions of a project that changed, or lead to a change. One that a spec declares keeps its domains.
pub fn of_project(
    (revision, specs): (Option<&Revision>, &[Spec]),
    loading: Loading<'_>,
    settings: Settings<'_>,
) -> Result<Vec<Compared>, SpecError> {
    let paths: Vec<PathBuf> = match (revision, settings.elsewhere) {
        (Some(revision), _) => revision
            .files
            .iter()
            .filter(|path| files::is_product_code(path))
            .map(|path| revision.root.join(path))
            .collect(),
        (_, Elsewhere::Folder { here, there }) => files::below(here, true)
            .map(|path| here.join(path))
            .filter(|path| !path.starts_with(there))
            .collect(),
        _ => Vec::new(),
    };
    let with_old_copy = |path: &PathBuf| (path.clone(), settings.elsewhere.counterpart(path));
    let changes = Changes::between(&Vec::from_iter(paths.iter().map(with_old_copy)));
    let (mut scope, mut all) = (Scope::of(&changes), Vec::new());
    for spec in specs {
        let chosen = scope.choose_from(spec, settings.elsewhere);
        if !chosen.is_empty() {
            all.extend(compare((spec, None), Loads::of(spec, &chosen, settings), &changes, settings));
        }
    }
    let targets = scope.targets();
    let gone = changes.shrunk.iter().filter(|path| !path.exists());
    all.extend(gone.map(|path| {
        Compared::plain(&scope::shown(path), Standing::Removed, "only the old version has this file")
    }));
    if !targets.is_empty() {
        let mut drafted = Drafted::of(&targets, Loading { is_lenient: true, ..loading }, settings)?;
        all.extend(drafted.removed());
        all.extend(scope.narrow(&mut drafted.draft));
        all.extend(drafted.compare(Some(&changes), settings)?);
    }
    all.extend(scope.orphans(&all));
    Ok(all)
}
