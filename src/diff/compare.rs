//! Compares some functions of one spec with their old versions, each in processes of its own.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use super::changes::Changes;
use super::deadline::{Deadline, LATE};
use super::edges::Freedom;
use super::pairs::Pairs;
use super::result::{Compared, Standing};
use super::search::{Evidence, Search};
use super::standing::compare_one;
use crate::engine::{Progress, Session};
use crate::lang::{FunctionId, Value};
use crate::languages::{self, syntax::Topic};
use crate::spec::{Diagnostic, Elsewhere, Function, Runtime, Spec, SpecError};
use crate::target::{Cancel, Halt, Lab, Loaded};
use crate::threads::share_out;

pub const USUAL_GROUPS: usize = 6000;
const LEAST_GROUPS: usize = 1200;
const FEW_FUNCTIONS: usize = 4;
/// For the search in one function, and in all.
const USUAL_TIME: Duration = Duration::from_secs(6);
const USUAL_TOTAL: Duration = Duration::from_secs(60);

/// Its clocks change, and are never a whole hour from UTC.
const ODD_ZONE: &str = "America/St_Johns";

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub elsewhere: &'a Elsewhere,
    pub seed: u64,
    pub jobs: usize,
    pub groups: usize,
    /// For the search of all functions together.
    pub time: Option<Duration>,
    pub deadline: &'a Deadline,
    pub cancel: &'a Cancel,
    pub progress: &'a Progress,
}

impl Settings<'_> {
    /// Many functions share the effort of a few, so that a change to a busy helper is answered as soon.
    pub fn groups_for(&self, functions: usize) -> usize {
        let shared = (FEW_FUNCTIONS * USUAL_GROUPS / functions.max(1)).clamp(LEAST_GROUPS, USUAL_GROUPS);
        if self.groups == USUAL_GROUPS && self.time.is_none() { shared } else { self.groups }
    }
}

/// A spec whose functions have been loaded in both versions.
pub struct Loads {
    /// Those that can be compared, with their files in the new version and the old.
    pub ready: Vec<(FunctionId, Option<[PathBuf; 2]>)>,
    pub others: Vec<Compared>,
    /// Why the new version's project cannot be built.
    broken_build: Option<Diagnostic>,
    /// The new version's lab, and the old one's.
    labs: [Lab; 2],
}

impl Loads {
    pub fn of(spec: &Spec, functions: &[FunctionId], settings: Settings<'_>) -> Self {
        let old = spec.moved(settings.elsewhere);
        let mut labs = [spec, &old].map(|spec| Lab::new(spec, settings.cancel.clone()));
        let (mut ready, mut others, mut broken_build) = (Vec::new(), Vec::new(), None);
        for &at in functions {
            let function = &spec.functions[at];
            let needed = crate::spec::with_makers([at].into(), &spec.functions);
            let mut load = |version: usize| {
                let loads =
                    needed.iter().map(|&id| labs[version].load(id)).collect::<Result<Vec<Loaded>, Halt>>();
                loads.map(|mut loads| loads.swap_remove(0)).map_err(|halt| match halt {
                    Halt::CannotLoad(error) => {
                        let has_projects = languages::of(function.location.runtime)
                            .is_some_and(|own| own.projects.is_some());
                        if version == 0 && has_projects && error.cause.is_of_build() {
                            broken_build = Some(error.diagnostic.clone());
                        }
                        format!(
                            "{} does not load: {}",
                            ["it", "its old version"][version],
                            error.diagnostic.message
                        )
                    }
                    Halt::Cancelled => "the run ended before its turn".into(),
                })
            };
            let files = obstacle(function, [spec, &old], settings.elsewhere)
                .map_or_else(|| Ok((load(0)?, load(1)?)), Err)
                .and_then(|(new, old)| {
                    let real = |loaded: &Loaded| loaded.sources.first()?.canonicalize().ok();
                    match real(&new).zip(real(&old)) {
                        Some((new, old)) if new == old => {
                            Err(format!("both versions load the same file, {}", new.display()))
                        }
                        files => Ok(files.map(|(new, old)| [new, old])),
                    }
                });
            match files {
                Ok(files) => ready.push((at, files)),
                Err(reason) => others.push(Compared::skipped(&function.label(), reason)),
            }
        }
        Self { ready, others, broken_build, labs }
    }

    pub fn unless_unbuilt(mut self, spec: &Spec) -> Result<Self, SpecError> {
        self.broken_build.take().map_or(Ok(self), |cause| Err(spec.error(vec![cause])))
    }
}

/// Why both versions would be one and the same code, or cannot be called.
fn obstacle(function: &Function, [spec, old]: [&Spec; 2], elsewhere: &Elsewhere) -> Option<String> {
    let (location, is_url) = (&function.location, matches!(elsewhere, Elsewhere::Url(_)));
    let starts_service = location.endpoint.as_ref().is_some_and(|endpoint| !endpoint.access.start.is_empty());
    let words: Vec<&str> = match (&location.command, location.runtime) {
        (Some(line), _) => line.args.iter().filter_map(|arg| arg.literal()).collect(),
        (_, Runtime::Worker) => location.options.iter().map(String::as_str).collect(),
        _ => languages::built_with(location).chain([location.container.as_str()]).collect(),
    };
    // Such code tells which files it has loaded.
    let is_found_by_name = languages::of(location.runtime).is_some_and(|language| {
        !language.is_compiled() || language.projects.is_some_and(|own| own.is_one_container)
    });
    let is_moved = |word: &&str| {
        let [new, old] = [spec, old].map(|spec| spec.folder().join(word).canonicalize().ok());
        new.is_some() && new != old
    };
    Some(match location.runtime {
        _ if function.params.is_none() => "it has no `params`",
        Runtime::Service if !is_url && !starts_service => "it is a service with no `start`; give `--against` the old one's URL",
        Runtime::Service => return None,
        _ if is_url => "it is no service, so it has no URL",
        _ if is_found_by_name || words.iter().any(is_moved) => return None,
        _ => "it names no file that the old version has a copy of; build that in a folder, and name it with `--against`",
    }
    .into())
}

/// What is tried beyond the domains of a spec that was drafted.
#[derive(Default)]
pub struct Guesses {
    /// It declares the same functions with wider domains.
    pub wide: Option<Spec>,
    /// The calls that tests show. An argument that one does not show is drawn.
    pub shown: HashMap<FunctionId, Vec<Vec<Option<Value>>>>,
    /// The parameters that keep their defaults in every call.
    pub left_out: HashMap<FunctionId, Vec<String>>,
    pub freedoms: HashMap<FunctionId, Vec<Freedom>>,
}

/// Where a change is about local time and shows no difference, it is compared in another zone too.
pub fn compare(
    (spec, guesses): (&Spec, &Guesses),
    loads: Loads,
    changes: &Changes,
    settings: Settings<'_>,
) -> Vec<Compared> {
    let ready = Vec::from_iter(loads.ready.iter().map(|(function, _)| *function));
    let mut all = compare_in_zone((spec, guesses), loads, changes, settings);
    let is_open = |own: &Compared| {
        matches!(own.standing, Standing::Same | Standing::Shallow)
            && own.vouched.iter().any(|id| changes.changed[id].concerns.has(Topic::Zones))
    };
    let is_about_zones =
        |at: &FunctionId| all.iter().any(|own| own.name == spec.functions[*at].label() && is_open(own));
    let chosen = Vec::from_iter(ready.into_iter().filter(is_about_zones));
    if !chosen.is_empty() {
        let spec = Spec { zone: Some(ODD_ZONE), ..spec.clone() };
        let settings = Settings { progress: &Progress::default(), ..settings };
        take_differences(
            &mut all,
            compare_in_zone((&spec, guesses), Loads::of(&spec, &chosen, settings), changes, settings),
        );
    }
    all
}

/// Of a further comparison, only a difference replaces what is known of a function.
pub fn take_differences(all: &mut [Compared], further: Vec<Compared>) {
    for again in further.into_iter().filter(|again| again.standing == Standing::Differs) {
        all.iter_mut().filter(|known| known.name == again.name).for_each(|known| *known = again.clone());
    }
}

fn compare_in_zone(
    (spec, guesses): (&Spec, &Guesses),
    loads: Loads,
    changes: &Changes,
    settings: Settings<'_>,
) -> Vec<Compared> {
    let Loads { ready, mut others, labs: [lab, old_lab], .. } = loads;
    let (pairs, old_spec) = (Pairs::new(spec, guesses.wide.as_ref()), spec.moved(settings.elsewhere));
    let places =
        crate::spec::with_makers(ready.iter().map(|(function, _)| *function).collect(), &spec.functions);
    let open = |spec, lab| Session::with_lab(spec, places.iter().copied(), (settings.seed, 1), lab).ok();
    let Some((new, old)) = open(&pairs.spec, lab).zip(open(&old_spec, old_lab)) else {
        let lost = |(at, _): &(FunctionId, _)| {
            Compared::skipped(&spec.functions[*at].label(), "it loaded only once")
        };
        others.extend(ready.iter().map(lost));
        return others;
    };
    // State may live outside the process, and a service has its own limit on requests.
    let must_wait = spec
        .functions
        .iter()
        .any(|function| function.is_stateful() || function.is_service() || function.workers == 1);
    let jobs = if must_wait { 1 } else { settings.jobs.min(ready.len()).max(1) };
    let turns = ready.len().div_ceil(jobs).max(1) as u32;
    let time =
        settings.time.map_or((USUAL_TOTAL / turns).clamp(USUAL_TIME / 6, USUAL_TIME), |time| time / turns);
    let groups = settings.groups_for(ready.len());
    let (settings, is_one_of_many) = (Settings { groups, ..settings }, ready.len() > FEW_FUNCTIONS);
    let mut blanks: Vec<_> = (0..jobs).map(|_| (new.fork(), old.fork())).collect();
    let deadline = settings.deadline;
    others.extend(share_out(
        &mut blanks,
        ready.iter().enumerate(),
        |(new, old), (turn, (function, files))| {
            if deadline.has_passed() && turn >= jobs {
                return Compared::skipped(&spec.functions[*function].label(), LATE);
            }
            let (mut session, file) = (new.fork(), files.as_ref().map(|files| files[0].as_path()));
            let mut search = Search {
                session: &mut session,
                pairs: &pairs,
                function: *function,
                time: deadline.grant(time),
                deadline,
                freedoms: guesses.freedoms.get(function).map_or(&[], Vec::as_slice),
                is_one_of_many,
                shown: guesses.shown.get(function).map_or(&[], Vec::as_slice),
                evidence: Evidence::default(),
            };
            let left_out = guesses.left_out.get(function).map_or(&[][..], Vec::as_slice);
            let compared = compare_one(
                &mut search,
                old.fork(),
                (changes, file, left_out),
                (settings.groups, settings.cancel),
            );
            settings.progress.advance();
            compared
        },
    ));
    others
}
