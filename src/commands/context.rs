//! What every command is given besides its request, and what every report of a run has.

use std::path::Path;
use std::time::{Duration, Instant};

use super::refusal::all_known;
use super::{Chosen, Event, Refusal};
use crate::engine::{Progress, Session, random_seed};
use crate::lang::FunctionId;
#[cfg(feature = "cli")]
use crate::shard::Piece;
use crate::spec::{Relation, Spec, SpecError};
use crate::target::{Cancel, Closures, Lab};

/// The library runs no shards.
#[cfg(not(feature = "cli"))]
type Piece = ();

#[derive(Clone)]
pub struct Context<'a> {
    pub seed: u64,
    pub jobs: usize,
    /// As the user gave them. Some commands have defaults of their own.
    pub given_seed: Option<u64>,
    pub given_jobs: Option<usize>,
    pub start: Instant,
    pub cancel: Cancel,
    pub sink: &'a dyn Fn(Event<'_>),
    /// The code of the functions that the library has bound.
    pub closures: Closures,
    /// The files that the front will write, each with the user's name for it. None may be an input.
    pub outputs: Vec<(&'static str, &'a Path)>,
}

/// The report of one run.
pub struct Run<T> {
    pub seed: u64,
    pub interrupted: bool,
    /// If the run is one shard alone: what merging needs.
    pub piece: Option<Piece>,
    pub found: T,
}

impl<'a> Context<'a> {
    /// By default the seed is random, and there is a job for each core.
    pub fn new(seed: Option<u64>, jobs: Option<usize>, cancel: &Cancel, sink: &'a dyn Fn(Event<'_>)) -> Self {
        Self {
            seed: seed.unwrap_or_else(random_seed),
            jobs: jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
            given_seed: seed,
            given_jobs: jobs,
            start: Instant::now(),
            cancel: cancel.clone(),
            sink,
            closures: Closures::default(),
            outputs: Vec::new(),
        }
    }

    pub fn writing(mut self, name: &'static str, path: Option<&'a Path>) -> Self {
        self.outputs.extend(path.map(|path| (name, path)));
        self
    }

    /// It is also requested when `time` has passed since the command's start.
    pub(super) fn cancel_after(&self, time: Option<Duration>) -> Cancel {
        self.cancel.until(time.and_then(|time| self.start.checked_add(time)))
    }

    pub(super) fn tell(&self, event: Event<'_>) {
        (self.sink)(event);
    }

    /// Trouble that does not stop the command.
    pub(super) fn warn(&self, text: String) {
        self.remark(format!("warning: {text}"));
    }

    /// Something that was left out.
    pub(super) fn note(&self, text: String) {
        self.remark(format!("note: {text}"));
    }

    pub(super) fn remark(&self, text: String) {
        self.tell(Event::Notice(text));
    }

    /// Runs `work` as a step, whose progress it counts.
    pub(super) fn during<T>(&self, name: &str, total: Option<u64>, work: impl FnOnce(&Progress) -> T) -> T {
        let progress = Progress::default();
        self.tell(Event::StepBegun { name, total, progress: &progress });
        let result = work(&progress);
        self.tell(Event::StepEnded);
        result
    }

    /// The relations named in `only`, or with no names all, by spec. To check nothing would look like a pass, so it is
    /// refused.
    pub(super) fn choose<'s>(&self, specs: &'s [Spec], only: &[String]) -> Result<Vec<Chosen<'s>>, Refusal> {
        let known: Vec<&str> = specs.iter().flat_map(|spec| &spec.relations).map(Relation::name).collect();
        let split = |given: &String| match known.contains(&given.as_str()) {
            true => vec![given.clone()],
            false => given.split(',').map(|name| name.trim().into()).collect(),
        };
        let only: Vec<String> = only.iter().flat_map(split).collect();
        all_known(&only, "relation", known.iter().copied())?;
        let lack = |spec: &Spec| format!("{} has no relations to check", spec.path.display());
        if known.is_empty() {
            let help = "`mumt discover --write` finds some, or add your own under `[relations]`";
            return Err(Refusal::with_help(lack(&specs[0]), help));
        }
        specs.iter().filter(|spec| spec.relations.is_empty()).for_each(|spec| self.warn(lack(spec)));
        let all = specs.iter().map(|spec| Chosen::all_of(spec).only(&only));
        Ok(all.filter(|chosen| !chosen.relations.is_empty()).collect())
    }

    /// Starts the workers, and loads `functions` in them.
    pub(super) fn open<'s>(
        &self,
        spec: &'s Spec,
        functions: impl IntoIterator<Item = FunctionId>,
    ) -> Result<Session<'s>, SpecError> {
        let lab = Lab::with_closures(spec, self.cancel.clone(), self.closures.clone());
        Session::with_lab(spec, functions, (self.seed, self.jobs), lab)
    }

    pub(super) fn report<T>(&self, found: T) -> Run<T> {
        Run { seed: self.seed, interrupted: self.cancel.is_requested(), piece: None, found }
    }
}
