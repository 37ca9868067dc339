//! One thread's access to all of a spec's functions. Processes start when they are first needed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::closure::Runner;
use super::command::Commands;
use super::launch::Launcher;
use super::versions::{Version, Versions};
use super::worker::Worker;
use super::{
    CallCache, Cancel, Closures, Covered, FailureKind, Halt, Hits, Loaded, Outcome, Target, batch, recipes,
};
use crate::lang::{FunctionId, Recipe, Value};
use crate::languages::{self, Signatures, Variant};
use crate::spec::{Function, Reset, Runtime, Spec};

/// A fault put into results, for code whose source cannot be changed.
#[derive(Clone)]
pub struct Distortion {
    /// Takes the function, its arguments and its true result.
    #[allow(clippy::type_complexity)]
    pub apply: Arc<dyn Fn(FunctionId, &[Value], Value) -> Value + Send + Sync>,
    /// True results so far, which all distortions share, so that a slow call is made once.
    pub known: Arc<Mutex<CallCache>>,
}

pub struct Lab {
    functions: Arc<[Function]>,
    launcher: Arc<Launcher>,
    has_several_processes: bool,
    /// Each with the first function that it was started for.
    targets: Vec<(FunctionId, Box<dyn Target>)>,
    pub closures: Closures,
    variant: Option<Variant>,
    pub distortion: Option<Distortion>,
    pub cancel: Cancel,
    /// The clock has cut some of its work short, which a report must say.
    pub was_hurried: bool,
    /// The calls that this lab and its twins may still make.
    pub calls_left: Arc<AtomicU64>,
    /// For each confined function that has tried to act outside its process, in this lab or a twin: what to say.
    effects: Arc<Mutex<HashMap<FunctionId, String>>>,
    /// A function that has processes of its own, so that no other's changes to a module's state reach it.
    alone: Option<FunctionId>,
    /// With it, a function's place plus any multiple of their count stands for its call in both versions.
    old: Option<Box<OldVersion>>,
}

/// An earlier version of the code, with the same functions.
struct OldVersion {
    lab: Lab,
    again: Lab,
    folders: [String; 2],
}

impl Lab {
    pub fn new(spec: &Spec, cancel: Cancel) -> Self {
        let mut functions = spec.functions.clone();
        languages::assign_roots(spec.folder(), &mut functions);
        let functions: Arc<[Function]> = functions.into();
        let launcher = Arc::new(Launcher::new(spec, functions.clone()));
        let calls_left = Arc::new(AtomicU64::new(u64::MAX));
        Self {
            has_several_processes: functions
                .iter()
                .any(|it| !it.location.shares_process(&functions[0].location)),
            functions,
            launcher,
            closures: Closures::default(),
            variant: None,
            distortion: None,
            targets: Vec::new(),
            cancel,
            was_hurried: false,
            calls_left,
            effects: Arc::default(),
            alone: None,
            old: None,
        }
    }

    /// Another lab for the same spec, with processes of its own.
    pub fn twin(&self) -> Self {
        let (functions, launcher) = (self.functions.clone(), self.launcher.clone());
        Self {
            functions,
            launcher,
            closures: self.closures.clone(),
            has_several_processes: self.has_several_processes,
            variant: None,
            distortion: None,
            targets: Vec::new(),
            cancel: self.cancel.clone(),
            was_hurried: false,
            calls_left: self.calls_left.clone(),
            effects: self.effects.clone(),
            alone: None,
            old: self.old.as_ref().map(|old| {
                Box::new(OldVersion {
                    lab: old.lab.twin(),
                    again: old.again.twin(),
                    folders: old.folders.clone(),
                })
            }),
        }
    }

    /// A lab for `spec`, which declares the same code in another way. It keeps the processes that it can.
    pub fn adopt(&mut self, spec: &Spec) {
        let mut new = Self { calls_left: self.calls_left.clone(), ..Self::new(spec, self.cancel.clone()) };
        for (first, mut target) in self.targets.drain(..) {
            let heir = FunctionId::find(&new.functions, |it| {
                it.location.shares_process(&self.functions[first].location)
            });
            if let Some(heir) = heir.filter(|_| target.adopt(&new.functions, &new.launcher)) {
                new.targets.push((heir, target));
            }
        }
        *self = new;
    }

    /// From now on it can compare its functions with those of `lab`.
    pub fn compare_with(&mut self, lab: Lab) {
        let real = |lab: &Lab| lab.launcher.folder.canonicalize().unwrap_or_default().display().to_string();
        let folders = [real(&lab), real(self)];
        self.old = Some(Box::new(OldVersion { again: lab.twin(), lab, folders }));
    }

    /// Calls `function` in one version. Without an old version, nothing is called there.
    pub fn call_in(
        &mut self,
        version: Version,
        function: FunctionId,
        rows: &[&[Value]],
    ) -> Result<Vec<Outcome>, Halt> {
        let lab = match (version, self.old.as_deref_mut()) {
            (Version::New, _) => return self.call(function, rows),
            (Version::Old, Some(old)) => &mut old.lab,
            (Version::OldAgain, Some(old)) => &mut old.again,
            (_, None) => return Err(Halt::Cancelled),
        };
        lab.cancel = self.cancel.clone();
        lab.call(function, rows)
    }

    /// Starts the processes that plain calls of both versions need.
    pub fn start_both(&mut self, function: FunctionId) -> Result<(), Halt> {
        self.call(function, &[]).and_then(|_| self.load(function))?;
        self.old
            .iter_mut()
            .try_for_each(|old| old.lab.call(function, &[]).and_then(|_| old.lab.load(function)).map(drop))
    }

    /// Runs `work` on both versions of `function`.
    pub fn in_both<T>(&mut self, place: FunctionId, work: impl FnOnce(&mut Versions<'_>) -> T) -> T {
        let (functions, folders) = (self.functions.clone(), self.old.as_ref().map(|old| old.folders.clone()));
        let call = &mut |version, rows: &[&[Value]]| self.call_in(version, place, rows);
        work(&mut Versions {
            place,
            function: &functions[place],
            call,
            folders: &folders.unwrap_or_default(),
        })
    }

    fn target(&mut self, function: FunctionId) -> (&mut dyn Target, &Cancel) {
        let (functions, location) = (&self.functions, &self.functions[function].location);
        let at = self
            .targets
            .iter()
            .position(|&(first, _)| {
                functions[first].location.shares_process(location)
                    && (self.alone == Some(first)) == (self.alone == Some(function))
            })
            .unwrap_or_else(|| {
                let mut target: Box<dyn Target> = match location.runtime {
                    Runtime::Command => Box::new(Commands::new(functions.clone(), &self.launcher.folder)),
                    Runtime::Rust => Box::new(Runner::new(functions.clone(), self.closures.clone())),
                    #[cfg(feature = "cli")]
                    Runtime::Service => Box::new(super::service::Services::new(functions.clone())),
                    runtime => Box::new(Worker::new(runtime, functions.clone(), self.launcher.clone())),
                };
                target.vary(self.variant.as_ref());
                self.targets.push((function, target));
                self.targets.len() - 1
            });
        (&mut *self.targets[at].1, &self.cancel)
    }

    /// From now on `function` has a fresh process to itself, unless it is meant to share state with others.
    pub fn isolate(&mut self, function: FunctionId) {
        let location = &self.functions[function].location;
        let has_state =
            self.functions.iter().any(|it| it.is_stateful() && it.location.shares_process(location));
        if !has_state && self.functions.len() > 1 && !self.functions[function].is_service() {
            self.targets.retain(|(first, _)| ![self.alone, Some(function)].contains(&Some(*first)));
            self.alone = Some(function);
        }
    }

    pub fn effect_of(&self, function: FunctionId) -> Option<String> {
        self.effects.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).get(&function).cloned()
    }

    pub fn load(&mut self, function: FunctionId) -> Result<Loaded, Halt> {
        let function = FunctionId::at(function.place() % self.functions.len());
        let (target, cancel) = self.target(function);
        target.load(function, cancel)
    }

    pub fn signatures(&mut self, function: FunctionId) -> Result<Signatures, Halt> {
        let (target, cancel) = self.target(function);
        target.signatures(function, cancel)
    }

    pub fn hits(&mut self, function: FunctionId) -> Result<Hits, Halt> {
        let (target, cancel) = self.target(function);
        target.hits(function, cancel)
    }

    /// See [`Target::call`].
    pub fn call(&mut self, function: FunctionId, calls: &[&[Value]]) -> Result<Vec<Outcome>, Halt> {
        if function.place() >= self.functions.len() {
            return self.in_both(FunctionId::at(function.place() % self.functions.len()), |versions| {
                versions.outcomes(calls)
            });
        }
        let Some(Distortion { apply, known }) = self.distortion.clone() else {
            return self.call_target(function, calls);
        };
        let known = || known.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let is_new =
            |row: &&[Value]| self.functions[function].is_stateful() || known().get(function, row).is_none();
        let new: Vec<&[Value]> = calls.iter().copied().filter(is_new).collect();
        let outcomes = self.call_target(function, &new)?;
        new.iter().zip(outcomes).for_each(|(row, outcome)| known().insert(function, row, outcome));
        let mut outcomes: Vec<Outcome> = Vec::new();
        for row in calls {
            match known().get(function, row).cloned() {
                _ if outcomes.last().is_some_and(Outcome::is_fatal) => break,
                Some(ref outcome) if let Some(value) = outcome.value() => {
                    let distorted = apply(function, row, value.clone());
                    outcomes.push(if distorted == *value {
                        outcome.clone()
                    } else {
                        Outcome::Value(distorted)
                    });
                }
                other => outcomes.extend(other),
            }
        }
        Ok(outcomes)
    }

    /// See [`Target::cover`].
    pub fn cover(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        watching: super::Watching,
    ) -> Result<Covered, Halt> {
        if !self.can_cover(function) {
            return Ok(Covered { outcomes: self.call(function, calls)?, ..Covered::default() });
        }
        self.spend(calls.len())?;
        let (target, cancel) = self.target(function);
        let covered = target.cover(function, calls, watching, cancel)?;
        self.note_effect(function, &covered.outcomes);
        Ok(covered)
    }

    pub fn can_cover(&self, function: FunctionId) -> bool {
        let function = &self.functions[function];
        function.has_objects() && languages::launch(function.location.runtime).has_modules()
    }

    fn spend(&self, calls: usize) -> Result<(), Halt> {
        let spent = self.calls_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(calls as u64));
        if self.cancel.is_requested() || spent.is_err() { Err(Halt::Cancelled) } else { Ok(()) }
    }

    fn note_effect(&self, function: FunctionId, outcomes: &[Outcome]) {
        if let Some(failure) = outcomes.last().filter(|it| it.is_effect()).and_then(Outcome::failure) {
            let mut effects = self.effects.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            effects.entry(function).or_insert_with(|| failure.message.clone());
        }
    }

    /// See [`Target::swap`]. `functions` must share one process.
    pub fn swap(&mut self, swap: Option<&languages::Swap>, functions: &[FunctionId]) -> Result<bool, Halt> {
        let first = &self.functions[functions[0]].location;
        if !functions
            .iter()
            .all(|&it| self.functions[it].location.shares_process(first) && !self.functions[it].is_stateful())
        {
            return Ok(false);
        }
        let (target, cancel) = self.target(functions[0]);
        target.swap(swap, functions, cancel)
    }

    /// See [`Target::vary`].
    pub fn vary(&mut self, variant: Option<Variant>) {
        self.targets.iter_mut().for_each(|(_, target)| target.vary(variant.as_ref()));
        self.variant = variant;
    }

    fn call_target(&mut self, function: FunctionId, calls: &[&[Value]]) -> Result<Vec<Outcome>, Halt> {
        // Objects from two processes cannot meet, so the operation is lacking.
        let is_near = |other: &FunctionId| {
            self.functions[*other].location.shares_process(&self.functions[function].location)
        };
        let is_split = |row: &&[Value]| {
            Recipe::operation(row).is_some()
                && !recipes::functions_in(&[row]).unwrap_or_default().iter().all(is_near)
        };
        if self.has_several_processes
            && let Some(split) = calls.iter().position(is_split)
        {
            let run = calls[split..].iter().take_while(|row| is_split(row)).count();
            let mut outcomes = self.call_target(function, &calls[..split])?;
            if !outcomes.last().is_some_and(Outcome::is_fatal) {
                outcomes.extend(vec![Outcome::failed(FailureKind::Lacks, "", ""); run]);
                outcomes.extend(self.call_target(function, &calls[split + run..])?);
            }
            return Ok(outcomes);
        }
        let outcomes = self.call_in_batches(function, calls)?;
        self.note_effect(function, &outcomes);
        Ok(outcomes)
    }

    fn call_in_batches(&mut self, function: FunctionId, calls: &[&[Value]]) -> Result<Vec<Outcome>, Halt> {
        let size = self.functions[function].batch;
        self.spend(calls.len())?;
        let (target, cancel) = self.target(function);
        let Some(size) = size else { return target.call(function, calls, cancel) };
        let mut outcomes: Vec<Outcome> = Vec::new();
        while outcomes.len() < calls.len() && !outcomes.last().is_some_and(Outcome::is_fatal) {
            let rest = &calls[outcomes.len()..];
            outcomes.extend(batch::call(target, function, &rest[..size.min(rest.len())], cancel)?);
        }
        Ok(outcomes)
    }

    /// Gives the stateful ones among `functions` a clean start. Returns the outcome of a reset that fails.
    pub fn reset(&mut self, functions: &[FunctionId]) -> Result<Option<Outcome>, Halt> {
        let all = self.functions.clone();
        let functions: Vec<FunctionId> =
            functions.iter().map(|function| FunctionId::at(function.place() % all.len())).collect();
        if let Some(old) = &mut self.old {
            old.lab.cancel = self.cancel.clone();
            if let Some(failure) = old.lab.reset(&functions)? {
                return Ok(Some(failure));
            }
        }
        let reset_of = |function: FunctionId| match &all[function].reset {
            Some(Reset::Call(location)) => Some((&location.container, &location.symbol)),
            _ => None,
        };
        let mut done = Vec::new();
        for &function in functions.iter().filter(|&&function| all[function].is_stateful()) {
            // Functions that share a file share the state that its one `reset` clears.
            let is_sibling =
                |other: &FunctionId| all[*other].location.container == all[function].location.container;
            let owner = [function]
                .into_iter()
                .chain(FunctionId::all(&all).filter(is_sibling))
                .find(|&it| reset_of(it).is_some());
            match owner {
                None => self.target(function).0.restart(),
                Some(owner) if done.contains(&reset_of(owner)) => {}
                Some(owner) => {
                    done.push(reset_of(owner));
                    if let Outcome::Failed(mut failure) = self.run_reset(owner)? {
                        failure.message = format!("in `reset`: {}", failure.message);
                        return Ok(Some(Outcome::Failed(failure)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// A `reset` may be a function of another kind, such as a command that empties a service's database.
    fn run_reset(&mut self, owner: FunctionId) -> Result<Outcome, Halt> {
        let own = &self.functions[owner];
        let place = if let Some(Reset::Call(reset)) = &own.reset { reset.text.place() } else { None };
        let is_foreign_reset =
            |it: &Function| it.location.text.place() == place && it.location.runtime != own.location.runtime;
        if let Some(other) = FunctionId::find(&self.functions, is_foreign_reset) {
            return self.call_target(other, &[&[]])?.pop().ok_or(Halt::Cancelled);
        }
        let (target, cancel) = self.target(owner);
        target.reset(owner, cancel)
    }

    pub fn restart(&mut self) {
        self.targets.iter_mut().for_each(|(_, target)| target.restart());
        self.old.iter_mut().flat_map(|old| [&mut old.lab, &mut old.again]).for_each(Lab::restart);
    }

    /// How many workers it has started so far.
    pub fn starts(&self) -> usize {
        self.targets.iter().map(|(_, target)| target.starts()).sum()
    }

    /// Whether the lab has been used, so that its processes are probably running.
    pub fn is_warm(&self) -> bool {
        !self.targets.is_empty()
    }
}
