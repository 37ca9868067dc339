//! One thread's access to a spec's functions: it stops on request, counts the calls, and notes their effects.

use std::any::Any;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::launch::Launcher;
use super::router::Router;
use super::{Cancel, Closures, Covered, Halt, Import, Loaded, Outcome, Target, Watching, coverage};
use crate::lang::{FunctionId, Value};
use crate::languages::{Signatures, Swap, Variant};
use crate::spec::{Function, Reset, Spec};

pub struct Lab {
    /// A router, or a wrapper of one; and the functions that it serves.
    target: Box<dyn Target>,
    functions: Arc<[Function]>,
    /// What twins are made from.
    launcher: Arc<Launcher>,
    closures: Closures,
    pub cancel: Cancel,
    /// The clock has cut some of its work short, which a report must say.
    pub was_hurried: bool,
    /// The calls that this lab and its twins may still make.
    pub calls_left: Arc<AtomicU64>,
    /// For each confined function that has tried to act outside its process, in this lab or a twin: what to say.
    effects: Arc<Mutex<HashMap<FunctionId, String>>>,
}

impl Lab {
    pub fn new(spec: &Spec, cancel: Cancel) -> Self {
        Self::with_closures(spec, cancel, Closures::default())
    }

    pub fn with_closures(spec: &Spec, cancel: Cancel, closures: Closures) -> Self {
        Self::like(Arc::new(Launcher::new(spec)), closures, cancel)
    }

    fn like(launcher: Arc<Launcher>, closures: Closures, cancel: Cancel) -> Self {
        Self {
            target: Box::new(Router::new(launcher.clone(), closures.clone())),
            functions: launcher.functions.clone(),
            launcher,
            closures,
            cancel,
            was_hurried: false,
            calls_left: Arc::new(AtomicU64::new(u64::MAX)),
            effects: Arc::default(),
        }
    }

    /// Another lab for the same spec, with processes of its own and no wrapper.
    pub fn twin(&self) -> Self {
        let fresh = Self::like(self.launcher.clone(), self.closures.clone(), self.cancel.clone());
        Self { calls_left: self.calls_left.clone(), effects: self.effects.clone(), ..fresh }
    }

    /// A twin that has this lab's running processes. This one starts others when it needs them.
    pub fn hand_over(&mut self) -> Self {
        let mut twin = self.twin();
        std::mem::swap(&mut twin.target, &mut self.target);
        twin
    }

    /// Goes on with `spec`, which declares the same code in another way. It keeps the processes that it can.
    pub fn adopt(&mut self, spec: &Spec) {
        let mut new = Self { calls_left: self.calls_left.clone(), ..Self::new(spec, self.cancel.clone()) };
        if self.target.adopt(&new.launcher) {
            std::mem::swap(&mut new.target, &mut self.target);
        }
        *self = new;
    }

    pub fn into_target(self) -> Box<dyn Target> {
        self.target
    }

    /// From now on calls go to a wrapper of its target, which serves the functions of `spec`.
    pub fn wrap<W: Target>(&mut self, spec: &Spec, wrap: impl FnOnce(Box<dyn Target>) -> W) {
        self.target = Box::new(wrap(self.hand_over().target));
        self.functions = spec.functions.as_slice().into();
    }

    /// The wrapper, if it has one of this type.
    pub fn wrapper<W: Target>(&mut self) -> Option<&mut W> {
        (&mut *self.target as &mut dyn Any).downcast_mut()
    }

    pub fn load(&mut self, function: FunctionId) -> Result<Loaded, Halt> {
        self.target.load(function, &self.cancel)
    }

    pub fn signatures(&mut self, function: FunctionId) -> Result<Signatures, Halt> {
        self.target.signatures(function, &self.cancel)
    }

    /// See [`Target::call`].
    pub fn call(&mut self, function: FunctionId, calls: &[&[Value]]) -> Result<Vec<Outcome>, Halt> {
        self.spend(calls.len())?;
        self.target
            .call(function, calls, &self.cancel)
            .inspect(|outcomes| self.note_effect(function, outcomes))
    }

    /// As [`Self::call`], with what the calls ran. There is no other way to learn that.
    pub fn cover(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        watching: Watching,
    ) -> Result<Covered, Halt> {
        self.spend(calls.len())?;
        let covered = self.target.cover(function, calls, watching, &self.cancel)?;
        self.note_effect(function, &covered.outcomes);
        Ok(covered)
    }

    /// Whether [`Self::cover`] gives features.
    pub fn can_cover(&self, function: FunctionId) -> bool {
        coverage::has_features(&self.functions[function])
    }

    fn spend(&self, calls: usize) -> Result<(), Halt> {
        let spent = self.calls_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(calls as u64));
        if self.cancel.is_requested() || spent.is_err() { Err(Halt::Cancelled) } else { Ok(()) }
    }

    fn note_effect(&self, function: FunctionId, outcomes: &[Outcome]) {
        if let Some(failure) = outcomes.last().filter(|last| last.is_effect()).and_then(Outcome::failure) {
            let mut effects = self.effects.lock().unwrap_or_else(PoisonError::into_inner);
            effects.entry(function).or_insert_with(|| failure.message.clone());
        }
    }

    pub fn effect_of(&self, function: FunctionId) -> Option<String> {
        self.effects.lock().unwrap_or_else(PoisonError::into_inner).get(&function).cloned()
    }

    /// Gives the stateful ones among `functions` a clean start. Returns the outcome of a reset that fails.
    pub fn reset(&mut self, functions: &[FunctionId]) -> Result<Option<Outcome>, Halt> {
        let (all, mut done) = (&self.functions, Vec::new());
        let with_reset = |function: FunctionId| match &all[function].reset {
            Some(Reset::Call(reset)) => Some((function, (&reset.container, &reset.symbol))),
            _ => None,
        };
        for &function in functions.iter().filter(|&&function| all[function].is_stateful()) {
            // Functions that share a file share the state that its one `reset` clears.
            let is_sibling =
                |other: &FunctionId| all[*other].location.container == all[function].location.container;
            let mut owners = [function].into_iter().chain(FunctionId::all(all).filter(is_sibling));
            let (owner, reset) = owners.find_map(with_reset).unzip();
            if reset.is_some_and(|reset| done.contains(&reset)) {
                continue;
            }
            done.extend(reset);
            if let Outcome::Failed(mut failure) =
                self.target.reset(owner.unwrap_or(function), &self.cancel)?
            {
                failure.message = format!("in `reset`: {}", failure.message);
                return Ok(Some(Outcome::Failed(failure)));
            }
        }
        Ok(None)
    }

    /// See [`Target::swap`].
    pub fn swap(&mut self, swap: Option<&Swap>, functions: &[FunctionId]) -> Result<bool, Halt> {
        self.target.swap(swap, functions, &self.cancel)
    }

    /// See [`Target::vary`].
    pub fn vary(&mut self, variant: Option<Variant>) {
        self.target.vary(variant.as_ref());
    }

    /// See [`Target::isolate`].
    pub fn isolate(&mut self, function: FunctionId) {
        self.target.isolate(function);
    }

    pub fn restart(&mut self) {
        self.target.restart();
    }

    /// See [`Target::choose_import`].
    pub fn choose_import(&mut self, import: Import) {
        self.target.choose_import(import);
    }

    /// A twin for telling whether the code answers alike each time that it is imported.
    pub fn twin_imported_again(&self) -> Self {
        let mut twin = self.twin();
        twin.choose_import(Import::Second);
        twin
    }

    /// See [`Target::starts`].
    pub fn starts(&self) -> usize {
        self.target.starts()
    }

    /// See [`Target::is_warm`].
    pub fn is_warm(&self) -> bool {
        self.target.is_warm()
    }
}
