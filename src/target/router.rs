//! All of a spec's functions as one [`Target`]: each call goes to the process that runs its function.

use std::sync::Arc;

use super::closure::Runner;
use super::command::Commands;
use super::launch::Launcher;
use super::worker::Worker;
use super::{
    Cancel, Closures, Covered, FailureKind, Halt, Import, Loaded, Outcome, Target, Watching, batch, recipes,
};
use crate::lang::{FunctionId, Recipe, Value};
use crate::languages::{Signatures, Swap, Variant};
use crate::spec::{Function, Reset, Runtime};

pub struct Router {
    functions: Arc<[Function]>,
    launcher: Arc<Launcher>,
    closures: Closures,
    /// Each with the first function that it was started for. They start when they are first needed.
    targets: Vec<(FunctionId, Box<dyn Target>)>,
    variant: Option<Variant>,
    /// A function that has processes of its own, so that no other's changes to a module's state reach it.
    alone: Option<FunctionId>,
    import: Import,
}

impl Router {
    pub fn new(launcher: Arc<Launcher>, closures: Closures) -> Self {
        let functions = launcher.functions.clone();
        Self {
            functions,
            launcher,
            closures,
            targets: Vec::new(),
            variant: None,
            alone: None,
            import: Import::First,
        }
    }

    fn share_process(&self, function: FunctionId, other: FunctionId) -> bool {
        self.functions[function].location.shares_process(&self.functions[other].location)
    }

    fn target(&mut self, function: FunctionId) -> &mut dyn Target {
        let known = self.targets.iter().position(|&(first, _)| {
            self.share_process(first, function)
                && (self.alone == Some(first)) == (self.alone == Some(function))
        });
        let at = known.unwrap_or_else(|| {
            let functions = self.functions.clone();
            let mut target: Box<dyn Target> = match functions[function].location.runtime {
                Runtime::Command => Box::new(Commands::new(functions, &self.launcher.folder)),
                Runtime::Closure => Box::new(Runner::new(functions, self.closures.clone())),
                #[cfg(feature = "cli")]
                Runtime::Service => Box::new(super::service::Services::new(functions)),
                runtime => Box::new(Worker::new(runtime, self.launcher.clone())),
            };
            target.vary(self.variant.as_ref());
            target.choose_import(self.import);
            self.targets.push((function, target));
            self.targets.len() - 1
        });
        &mut *self.targets[at].1
    }

    /// Whether the row is an operation on objects that `function`'s process cannot make.
    fn has_foreign_objects(&self, function: FunctionId, row: &[Value]) -> bool {
        let is_foreign = |maker: FunctionId| !self.share_process(maker, function);
        Recipe::operation(row).is_some()
            && recipes::functions_in(&[row]).into_iter().flatten().any(is_foreign)
    }
}

impl Target for Router {
    fn load(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Loaded, Halt> {
        self.target(function).load(function, cancel)
    }

    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        let is_foreign = |row: &&[Value]| self.has_foreign_objects(function, row);
        let Some(first) = calls.iter().position(is_foreign) else {
            return match self.functions[function].batch {
                None => self.target(function).call(function, calls, cancel),
                Some(size) => batch::call(self.target(function), function, calls, size, cancel),
            };
        };
        // Objects from two processes cannot meet, so the operation is lacking.
        let count = calls[first..].iter().take_while(|row| is_foreign(row)).count();
        let mut outcomes = self.call(function, &calls[..first], cancel)?;
        if !outcomes.last().is_some_and(Outcome::is_fatal) {
            outcomes.extend(vec![Outcome::failed(FailureKind::Lacks, "", ""); count]);
            outcomes.extend(self.call(function, &calls[first + count..], cancel)?);
        }
        Ok(outcomes)
    }

    fn cover(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        watching: Watching,
        cancel: &Cancel,
    ) -> Result<Covered, Halt> {
        let is_traced = self.variant.as_ref().is_some_and(|variant| variant.traces);
        if !is_traced && super::coverage::has_features(&self.functions[function]) {
            return self.target(function).cover(function, calls, watching, cancel);
        }
        let mut covered = Covered { outcomes: self.call(function, calls, cancel)?, ..Covered::default() };
        if is_traced && !covered.outcomes.iter().any(Outcome::is_fatal) {
            covered.hits = self.target(function).hits(function, cancel)?;
        }
        Ok(covered)
    }

    fn adopt(&mut self, launcher: &Arc<Launcher>) -> bool {
        let functions = &launcher.functions;
        self.targets.retain_mut(|(first, target)| {
            let location = &self.functions[*first].location;
            let heir = FunctionId::find(functions, |function| function.location.shares_process(location));
            *first = heir.unwrap_or(*first);
            heir.is_some() && target.adopt(launcher)
        });
        (self.functions, self.launcher, self.alone) = (functions.clone(), launcher.clone(), None);
        true
    }

    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt> {
        let own = &self.functions[function];
        let Some(Reset::Call(reset)) = &own.reset else {
            self.target(function).restart();
            return Ok(Outcome::Value(Value::None));
        };
        // It may be a function of another kind, such as a command that empties a service's database.
        let is_foreign_reset = |other: &Function| {
            other.location.text.place() == reset.text.place()
                && other.location.runtime != own.location.runtime
        };
        match FunctionId::find(&self.functions, is_foreign_reset) {
            Some(other) => self.call(other, &[&[]], cancel)?.pop().ok_or(Halt::Cancelled),
            None => self.target(function).reset(function, cancel),
        }
    }

    fn signatures(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Signatures, Halt> {
        self.target(function).signatures(function, cancel)
    }

    fn files(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Vec<std::path::PathBuf>, Halt> {
        self.target(function).files(function, cancel)
    }

    fn vary(&mut self, variant: Option<&Variant>) {
        self.targets.iter_mut().for_each(|(_, target)| target.vary(variant));
        self.variant = variant.cloned();
    }

    fn swap(&mut self, swap: Option<&Swap>, functions: &[FunctionId], cancel: &Cancel) -> Result<bool, Halt> {
        let can_swap = |&function: &FunctionId| {
            self.share_process(function, functions[0]) && !self.functions[function].is_stateful()
        };
        Ok(functions.iter().all(can_swap) && self.target(functions[0]).swap(swap, functions, cancel)?)
    }

    fn isolate(&mut self, function: FunctionId) {
        let has_state = FunctionId::each(&self.functions)
            .any(|(other, declared)| declared.is_stateful() && self.share_process(other, function));
        if !has_state && self.functions.len() > 1 && !self.functions[function].is_service() {
            self.targets.retain(|(first, _)| ![self.alone, Some(function)].contains(&Some(*first)));
            self.alone = Some(function);
        }
    }

    fn starts(&self) -> usize {
        self.targets.iter().map(|(_, target)| target.starts()).sum()
    }

    fn is_warm(&self) -> bool {
        !self.targets.is_empty()
    }

    fn restart(&mut self) {
        self.targets.iter_mut().for_each(|(_, target)| target.restart());
    }

    fn choose_import(&mut self, import: Import) {
        self.import = import;
        self.targets.iter_mut().for_each(|(_, target)| target.choose_import(import));
    }
}
