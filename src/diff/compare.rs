//! Compares some functions of one spec with their old versions, each in processes of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::changes::Changes;
use super::deadline::{Deadline, LATE};
use super::edges::Freedom;
use super::pairs::Pairs;
use super::result::{Compared, Standing, shown};
use super::search::{Evidence, Search};
use super::watch::Watch;
use crate::engine::{Depth, ENOUGH_INPUTS, Progress, Session};
use crate::lang::{FunctionId, Value};
use crate::languages::{self, syntax::Topic};
use crate::spec::{Elsewhere, Function, Runtime, Spec};
use crate::target::{Cancel, Halt, Lab, Loaded, Outcome};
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
    /// The new version's lab, and the old one's.
    labs: [Lab; 2],
}

impl Loads {
    pub fn of(spec: &Spec, functions: &[FunctionId], settings: Settings<'_>) -> Self {
        let old = spec.moved(settings.elsewhere);
        let mut labs = [spec, &old].map(|spec| Lab::new(spec, settings.cancel.clone()));
        let (mut ready, mut others) = (Vec::new(), Vec::new());
        for &at in functions {
            let function = &spec.functions[at];
            let needed = crate::spec::with_makers([at].into(), &spec.functions);
            let mut load = |version: usize| {
                let loads =
                    needed.iter().map(|&id| labs[version].load(id)).collect::<Result<Vec<Loaded>, Halt>>();
                loads.map(|mut loads| loads.swap_remove(0)).map_err(|halt| match halt {
                    Halt::CannotLoad(error) => format!(
                        "{} does not load: {}",
                        ["it", "its old version"][version],
                        error.diagnostic.message
                    ),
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
        Self { ready, others, labs }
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
    let is_interpreted = languages::of(location.runtime).is_some_and(|language| !language.is_compiled());
    let is_moved = |word: &&str| {
        let [new, old] = [spec, old].map(|spec| spec.folder().join(word).canonicalize().ok());
        new.is_some() && new != old
    };
    Some(match location.runtime {
        _ if function.params.is_none() => "it has no `params`",
        Runtime::Service if !is_url && !starts_service => "it is a service with no `start`; give `--against` the old one's URL",
        Runtime::Service => return None,
        _ if is_url => "it is no service, so it has no URL",
        _ if is_interpreted || words.iter().any(is_moved) => return None,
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
    let Loads { ready, mut others, labs: [lab, old_lab] } = loads;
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
            let compared = one(&mut search, old.fork(), (changes, file, left_out), settings);
            settings.progress.advance();
            compared
        },
    ));
    others
}

fn one(
    search: &mut Search<'_, '_>,
    mut old: Session<'_>,
    (changes, file, left_out): (&Changes, Option<&Path>, &[String]),
    settings: Settings<'_>,
) -> Compared {
    let (spec, function) = (&search.pairs.spec, search.function);
    let (name, mut watch) = (spec.functions[function].label(), Watch::new(changes, (spec, function), file));
    let groups = settings.groups;
    let mut hints = crate::domain::Hints::default();
    if let Some(call) = crate::spec::Relation::of_call(function, &spec.functions) {
        [search.session.hints(&call), old.hints(&call)].iter().for_each(|own| hints.merge(own));
    }
    let ending = watch.start(&search.session.labs()[0], spec).and_then(|()| {
        let corpus = search.grow(old, groups)?;
        search.session.limit(&settings.cancel.within(Some(search.deadline.grant(search.time))), u64::MAX);
        search.run(&mut watch, corpus, (hints, groups))
    });
    search.session.limit(settings.cancel, u64::MAX);
    let was_hurried = search.session.take_haste();
    let effect = search.session.labs()[0].effect_of(function);
    let blocked = search.evidence.fatal.iter().find(|(_, outcome)| outcome.is_effect());
    let effect = effect.or_else(|| Some(blocked?.1.failure()?.message.clone()));
    let differences = match (ending.as_ref().err(), effect) {
        (Some(Halt::CannotLoad(error)), _) => {
            return Compared::skipped(&name, &error.diagnostic.message);
        }
        (_, Some(effect)) => return Compared::skipped(&name, effect),
        _ => search.differences(&mut watch).unwrap_or_default(),
    };
    let is_joined = ending.is_ok() && differences.is_empty();
    let old_files =
        if is_joined { search.versions().old_files(settings.cancel).unwrap_or_default() } else { Vec::new() };
    let is_changed =
        |file: &&PathBuf| changes.changed.keys().any(|id| changes.files[id.0].source.path == **file);
    let (evidence, unreached) = (&search.evidence, watch.unreached_by_file());
    let inputs = evidence.alike.len() + evidence.differing.len();
    let haste = if ending.is_err() || was_hurried { "; time ran out" } else { "" };
    let lack = lack(search, &watch, ending.is_ok());
    let needs_other_inputs = lack.is_some() && differences.is_empty();
    let (standing, reason) = match lack {
        _ if !differences.is_empty() && evidence.differing.is_empty() => {
            (Standing::Differs, "after other calls".into())
        }
        _ if !differences.is_empty() => {
            (Standing::Differs, format!("{} of {inputs} inputs differ", evidence.differing.len()))
        }
        _ if let Some(file) = old_files.iter().find(is_changed) => {
            (Standing::Shallow, format!("the old version loaded today's {}", shown(file)))
        }
        Some(lack) => (Standing::Shallow, format!("{lack}{haste}")),
        None if watch.has_untraced_lines() => (
            Standing::Shallow,
            format!("{inputs} inputs gave the same, but changed code that runs on load is not traced{haste}"),
        ),
        None if let Some(param) = watch.unvaried(left_out) => (
            Standing::Shallow,
            format!(
                "{inputs} inputs gave the same, but the change rests on `{param}`, which was never varied{haste}"
            ),
        ),
        None => (Standing::Same, format!("{inputs} inputs gave the same{haste}")),
    };
    let unreached = if standing == Standing::Differs && !evidence.is_traced { Vec::new() } else { unreached };
    let is_explored =
        evidence.reach.exploration("").depth == Depth::Explored && evidence.reach.unreached().is_empty();
    Compared {
        has_passed_by: standing == Standing::Shallow
            && evidence.differing.is_empty()
            && watch.has_passed_by(),
        is_explored,
        has_example_from_tests: standing == Standing::Differs && evidence.differs_in_tests,
        vouched: watch.vouched(standing == Standing::Differs),
        digest: watch.digest(),
        is_caller: watch.is_caller(),
        excerpts: if standing == Standing::Shallow { watch.excerpts() } else { Vec::new() },
        near: watch.near,
        name,
        standing,
        reason,
        inputs,
        unreached,
        needs_other_inputs,
        differences,
    }
}

/// Why no difference is no proof that there is none.
fn lack(
    Search { evidence, freedoms, .. }: &Search<'_, '_>,
    watch: &Watch<'_>,
    is_complete: bool,
) -> Option<String> {
    let (alike, reach) = (evidence.alike.len(), &evidence.reach);
    if let Some(unread) = &evidence.unread {
        return Some(format!("no difference was found, but mumt cannot compare {unread}"));
    }
    if evidence.unrepeatable > alike / 10 || !evidence.differing.is_empty() {
        return Some(
            "the old code does not repeat itself: it is random, or depends on the time or on earlier calls"
                .into(),
        );
    }
    let is_stopped_early = !is_complete && (alike as u64) < crate::check::ENOUGH_GROUPS;
    if is_stopped_early || (alike < ENOUGH_INPUTS && (alike == 0 || !evidence.fatal.is_empty())) {
        let cause = evidence.fatal.first().and_then(|(args, outcome)| {
            Some(format!("; {} ended with {}", Value::call_text("", args, 80), outcome.failure()?))
        });
        return Some(format!("only {alike} inputs could be compared{}", cause.unwrap_or_default()));
    }
    if evidence.answered < ENOUGH_INPUTS.min(alike.div_ceil(4)) {
        let refusal = reach
            .calls
            .values()
            .find_map(Outcome::failure)
            .map(|error| format!("; the first error was {error}"));
        return Some(format!(
            "only {} of {alike} inputs gave a result{}",
            evidence.answered,
            refusal.unwrap_or_default()
        ));
    }
    // A guess may have very few values, such as the one that a test shows.
    let is_guessed = |row: &Vec<Value>| {
        row.iter().zip(*freedoms).any(|(arg, param)| param.is_untyped && !matches!(arg, Value::Bool(_)))
    };
    if (alike as u64) < crate::check::ENOUGH_GROUPS && evidence.alike.iter().any(is_guessed) {
        return Some(format!("only {alike} inputs could be made for its untyped parameters"));
    }
    if evidence.blank == alike {
        return Some("nothing could be observed of it: no result, error, output or changed argument".into());
    }
    if !watch.unreached().is_empty() {
        return Some("some changed lines never ran".into());
    }
    if watch.asks_for_function() && !evidence.alike.iter().flatten().any(|arg| arg.holds(&Value::is_function))
    {
        return Some("the change is about an input that is a function, and none was drawn".into());
    }
    if watch.has_pattern() {
        return Some("a regular expression changed, and no input was found that tells the two apart".into());
    }
    // With no changed line to go by, all of its lines count.
    let exploration = reach.exploration("");
    let is_shallow = !watch.has_lines() && reach.body.is_some() && exploration.depth != Depth::Explored;
    is_shallow.then_some(exploration.reason)
}
