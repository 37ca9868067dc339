//! With no target named: from a project's changed files to the functions that they affect, and back.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::accounting::Ledger;
use super::added_tests::added_tests;
use super::attribution::{add_differences, add_doubts};
use super::callers::nearest_first;
use super::changes::Changes;
use super::compare::{Guesses, Loads, Settings, compare};
use super::drafted::Drafted;
use super::edits::digest;
use super::files::{below, is_product_code};
use super::replay::{Replays, replay};
use super::result::{Compared, FileReport, FileStatus, Standing, shown};
use super::revision::Revision;
use super::scope::{Scope, of_whole_projects};
use super::survey::Survey;
use crate::init::Loading;
use crate::sorting::Sorting;
use crate::spec::{Elsewhere, Spec, SpecError};

/// The public functions that changed or lead to a change, and every changed file. A function that a spec declares
/// keeps its domains.
pub fn of_project(
    (revision, specs): (Option<&Revision>, &[Spec]),
    loading: Loading<'_>,
    settings: Settings<'_>,
) -> Result<(Vec<Compared>, Vec<FileReport>), SpecError> {
    let survey = survey(revision, settings.elsewhere);
    let changes =
        Changes::with_data(&survey.sources, &Vec::from_iter(survey.data.iter().map(|(pair, _)| pair)));
    let tests = added_tests(&survey);
    let read = tests.iter().flat_map(|(test, additions)| test.added_tests(&additions.lines));
    let loading = Loading { shown: &Vec::from_iter(loading.shown.iter().cloned().chain(read)), ..loading };
    let (mut all, commands, replays) = std::thread::scope(|threads| {
        let thread = threads.spawn(|| replay((&survey, &tests), &changes, loading.is_confined, settings));
        let replays =
            LazyCell::new(|| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let (all, commands) = affected(&changes, specs, || &*replays, loading, settings)?;
        Ok::<_, SpecError>((all, commands, Replays::clone(&replays)))
    })?;
    add_differences(&mut all, &replays, &changes);
    // A recorded run has given the calls that could not be replayed.
    if loading.tests.is_none() {
        add_doubts(&mut all, &replays);
    }
    drop_bystanders(&mut all);
    for function in all.iter_mut().filter(|own| own.digest.is_none() && own.standing.needs_acceptance()) {
        function.digest = Some(digest_of_files(&function.name, &survey));
    }
    let mut files = Ledger { changes: &changes, functions: &all, commands: &commands }.files(&survey);
    if let Some(Revision { root, unseen, .. }) = revision {
        files.extend(
            unseen
                .iter()
                .map(|(path, reason)| FileReport::new(&root.join(path), FileStatus::Uncompared, *reason)),
        );
    }
    files.order_by(|a, b| (a.status, &a.path).cmp(&(b.status, &b.path)));
    Ok((all, files))
}

/// Each file that a command names, with whether that command was compared.
type CommandFiles = Vec<(PathBuf, bool)>;

fn affected<'r>(
    changes: &Changes,
    specs: &[Spec],
    replays: impl FnOnce() -> &'r Replays,
    loading: Loading<'_>,
    settings: Settings<'_>,
) -> Result<(Vec<Compared>, CommandFiles), SpecError> {
    let (mut scope, mut all, mut commands) = (Scope::of(changes), Vec::new(), Vec::new());
    for spec in specs {
        let chosen = scope.choose_from(spec, settings.elsewhere);
        if !chosen.is_empty() {
            let loads = Loads::of(spec, &chosen, settings).unless_unbuilt(spec)?;
            let own = compare((spec, &Guesses::default()), loads, changes, settings);
            commands.extend(files_of_commands(spec, &own));
            all.extend(own);
        }
    }
    let targets = scope.targets();
    // Where a project is one container, its listing tells which functions are gone.
    let gone = changes.shrunk.iter().filter(|path| !path.exists() && of_whole_projects(path).is_none());
    all.extend(
        gone.map(|path| {
            Compared::plain(&shown(path), Standing::Removed, "only the old version has this file")
        }),
    );
    all.extend(changes.lost_constants.iter().map(|(name, digest)| Compared {
        digest: Some(*digest),
        ..Compared::plain(name, Standing::Removed, "only the old version has this public constant")
    }));
    if !targets.is_empty() {
        let mut drafted = Drafted::of(&targets, Loading { is_lenient: true, ..loading }, settings)?;
        all.extend(drafted.removed());
        let (candidates, rest) = scope.choose_drafted(&mut drafted.draft);
        all.extend(rest);
        all.extend(nearest_first((&drafted, candidates), changes, replays, settings)?);
    }
    all.extend(scope.orphans(&all));
    Ok((all, commands))
}

/// A function that never ran a change is no caller of it, if its own lines all ran or others have compared that change.
fn drop_bystanders(all: &mut Vec<Compared>) {
    let speaking = all.iter().filter(|own| matches!(own.standing, Standing::Same | Standing::Differs));
    let vouched = BTreeSet::from_iter(speaking.flat_map(|own| own.vouched.clone()));
    all.retain(|own| {
        !own.has_passed_by || !(own.is_explored || own.near.iter().all(|id| vouched.contains(id)))
    });
}

fn survey(revision: Option<&Revision>, elsewhere: &Elsewhere) -> Survey {
    match (revision, elsewhere) {
        (Some(revision), _) => Survey::of(&revision.root, &revision.files, elsewhere),
        (_, Elsewhere::Folder { here, there }) => {
            let mut own =
                Vec::from_iter(below(here, true).filter(|path| !here.join(path).starts_with(there)));
            let paired = BTreeSet::from_iter(own.iter().map(|path| elsewhere.counterpart(&here.join(path))));
            let is_gone = |path: &PathBuf| !paired.contains(&there.join(path)) && !here.join(path).exists();
            own.extend(below(there, true).filter(|path| is_product_code(path)).filter(is_gone));
            Survey::of(here, &own, elsewhere)
        }
        _ => Survey::default(),
    }
}

fn files_of_commands(spec: &Spec, compared: &[Compared]) -> CommandFiles {
    let mut files = Vec::new();
    for function in &spec.functions {
        let own = compared.iter().find(|own| own.name == function.label());
        let Some((line, own)) = function.location.command.as_ref().zip(own) else { continue };
        let named = line.args.iter().filter_map(|arg| spec.folder().join(arg.literal()?).canonicalize().ok());
        files.extend(named.map(|file| (file, matches!(own.standing, Standing::Same | Standing::Differs))));
    }
    files
}

/// For a function whose definition is not known: of the changed code that has its name, or else of all changed code.
fn digest_of_files(name: &str, survey: &Survey) -> u64 {
    let is_code = |file: &PathBuf| {
        crate::languages::of_source(file).is_some() || crate::languages::is_foreign_code(file)
    };
    let is_product = |pair: &&(PathBuf, PathBuf)| {
        survey.sources.contains(pair) || survey.data.iter().any(|(own, _)| own == *pair)
    };
    let pairs = survey.changed.iter().filter(is_product).filter(|(new, _)| is_code(new));
    let texts = BTreeSet::from_iter(
        pairs.map(|(new, old)| [old, new].map(|file| std::fs::read_to_string(file).unwrap_or_default())),
    );
    let word = name.rsplit('.').next().unwrap_or(name);
    let has_name = |texts: &&[String; 2]| texts.iter().any(|text| text.contains(word));
    let is_named = texts.iter().any(|own| has_name(&own));
    digest(texts.iter().filter(|own| !is_named || has_name(own)).flatten().map(String::as_bytes))
}
