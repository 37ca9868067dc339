//! Runs the code under test: a batch of calls in, outcomes out. It knows nothing of relations.

mod batch;
mod cache;
mod cancel;
mod channel;
mod closure;
mod command;
mod compiled;
mod confinement;
mod copy;
mod coverage;
mod family;
#[cfg(feature = "cli")]
mod foreground;
mod lab;
mod launch;
mod loading;
mod outcome;
mod packed;
mod pickle;
mod process;
mod recipes;
mod router;
#[cfg(test)]
mod scripted;
#[cfg(feature = "cli")]
mod service;
mod stopwatch;
#[cfg(feature = "cli")]
mod strays;
mod templates;
#[cfg(test)]
mod tests;
mod wire;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

pub use cache::CallCache;
pub use cancel::Cancel;
pub use closure::{Closure, Closures};
pub use coverage::{Body, Covered, Feature, Hits, Watching};
pub use family::{Family, withhold_variables};
#[cfg(feature = "cli")]
pub use foreground::{Debugger, Foreground};
pub use lab::Lab;
#[cfg(feature = "cli")]
pub use loading::Callee;
pub use outcome::{Failure, FailureKind, Outcome};
pub use recipes::Items;
#[cfg(test)]
pub use scripted::Scripted;
pub use stopwatch::Stopwatch;
#[cfg(feature = "cli")]
pub use strays::Sweeper;
pub use templates::{Import, Templates};

use crate::lang::{FunctionId, Value};
use crate::languages::{LoadError, Signatures, Swap, Variant};
use crate::spec::Diagnostic;

/// Why no more calls can be made.
#[derive(Debug)]
pub enum Halt {
    Cancelled,
    CannotLoad(LoadError),
}

impl Halt {
    pub fn cannot_load(diagnostic: Diagnostic) -> Self {
        Self::CannotLoad(diagnostic.into())
    }

    fn no_source() -> Self {
        Self::cannot_load(Diagnostic::new(None, "this kind of target has no source that mumt can read"))
    }
}

/// What loading a function tells about it.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub sources: Vec<PathBuf>,
    pub constants: Vec<Value>,
    pub calling: crate::languages::Calling,
}

/// Something that runs some of a spec's functions, or that wraps another which does.
pub trait Target: std::any::Any + Send {
    fn load(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Loaded, Halt>;

    /// Outcomes in the order of `calls`. A fatal one is the last: the calls after it are not made.
    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt>;

    /// As [`Self::call`], with what the calls ran.
    fn cover(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        _: Watching,
        cancel: &Cancel,
    ) -> Result<Covered, Halt> {
        Ok(Covered { outcomes: self.call(function, calls, cancel)?, ..Covered::default() })
    }

    /// Goes on with other declarations of its functions. Returns whether it can.
    fn adopt(&mut self, _: &Arc<launch::Launcher>) -> bool {
        false
    }

    /// Runs a stateful function's `reset`.
    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt>;

    /// Those of the function's symbol, which may stand for several.
    fn signatures(&mut self, _: FunctionId, _: &Cancel) -> Result<Signatures, Halt> {
        Err(Halt::no_source())
    }

    /// What the traced code has run since it was last asked.
    fn hits(&mut self, _: FunctionId, _: &Cancel) -> Result<Hits, Halt> {
        Err(Halt::no_source())
    }

    /// The real paths of the code that its process has loaded, if it can tell.
    fn files(&mut self, _: FunctionId, _: &Cancel) -> Result<Vec<PathBuf>, Halt> {
        Ok(Vec::new())
    }

    /// From now on runs this variant, or the code as it is.
    fn vary(&mut self, _: Option<&Variant>) {}

    /// Puts one function's mutant in its place, or takes the last one back. Returns whether it could.
    fn swap(&mut self, _: Option<&Swap>, _functions: &[FunctionId], _: &Cancel) -> Result<bool, Halt> {
        Ok(false)
    }

    /// From now on `function` has a fresh process to itself, unless it is meant to share state with others.
    fn isolate(&mut self, _function: FunctionId) {}

    /// Whether its processes are probably running, so that a call need not wait for one.
    fn is_warm(&self) -> bool {
        true
    }

    /// How many lasting processes it has started so far.
    fn starts(&self) -> usize {
        0
    }

    /// Forgets all state: the next call is made in a fresh process.
    fn restart(&mut self);

    /// From now on its processes are no copies of the other import.
    fn choose_import(&mut self, _: Import) {}
}

/// The outcomes of `rows`, up to the first that is fatal. `call` is given the rows that are left, and makes one or more.
fn until_fatal(
    rows: &[&[Value]],
    mut call: impl FnMut(&[&[Value]]) -> Result<Vec<Outcome>, Halt>,
) -> Result<Vec<Outcome>, Halt> {
    let mut outcomes: Vec<Outcome> = Vec::with_capacity(rows.len());
    while outcomes.len() < rows.len() && !outcomes.last().is_some_and(Outcome::is_fatal) {
        outcomes.extend(call(&rows[outcomes.len()..])?);
    }
    Ok(outcomes)
}

/// The line of a dying process's output that most likely gives the cause.
fn telling_line(output: &str) -> String {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.clone().rfind(|line| line.to_lowercase().contains("error") && !line.starts_with("at "));
    line.or(lines.next_back()).unwrap_or_default().chars().take(300).collect()
}
