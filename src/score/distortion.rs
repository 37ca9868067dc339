//! A [`Target`] that puts a fault into another's results, for code whose source cannot be changed.

use std::sync::{Arc, Mutex, PoisonError};

use crate::lang::{Formula, FunctionId, Value};
use crate::spec::Function;
use crate::target::{CallCache, Cancel, Halt, Loaded, Outcome, Target};

/// What may become of each number, truth value or text `x` in an output, or of an output that is a list.
pub fn faults(value: &Value) -> &'static [&'static str] {
    match value {
        Value::Bool(_) => &["not x"],
        Value::Text(_) => &["x + '!'", "x[1:]"],
        Value::List(_) => &["x[1:]", "x[::-1]"],
        Value::Duration(_) => &["x + timedelta(days=1)", "2 * x", "-x"],
        number if number.is_number() => &["x + 1", "2 * x", "-x"],
        _ => &[],
    }
}

/// One of the [`faults`], in the results of one function for a region of its inputs.
pub struct Distortion {
    function: FunctionId,
    region: Formula,
    fault: &'static str,
    change: Formula,
}

impl Distortion {
    /// `region` is a condition on the parameters with these `names`.
    pub fn new(function: FunctionId, names: &[String], region: &str, fault: &'static str) -> Option<Self> {
        Some(Self {
            function,
            region: Formula::new(region, names)?,
            fault,
            change: Formula::new(fault, &["x".into()])?,
        })
    }

    fn apply(&self, function: FunctionId, args: &[Value], outcome: Outcome) -> Outcome {
        let is_inside = function == self.function && self.region.is_true(args);
        let Some(result) = outcome.value().filter(|_| is_inside) else { return outcome };
        let fits = |value: &Value| faults(value).contains(&self.fault);
        let mut distort = |value: &Value| {
            let changed = fits(value).then(|| self.change.value(std::slice::from_ref(value)));
            changed.flatten().unwrap_or_else(|| value.clone())
        };
        let distorted = if fits(result) { distort(result) } else { result.map_leaves(&mut distort) };
        if distorted == *result { outcome } else { Outcome::Value(distorted) }
    }
}

pub struct Distorted {
    pub real: Box<dyn Target>,
    pub functions: Vec<Function>,
    /// True outcomes so far, which all threads share, so that a slow call is made once.
    pub known: Arc<Mutex<CallCache>>,
    pub distortion: Option<Arc<Distortion>>,
}

impl Target for Distorted {
    fn load(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Loaded, Halt> {
        self.real.load(function, cancel)
    }

    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new =
            |row: &&[Value]| self.functions[function].is_stateful() || known().get(function, row).is_none();
        let new: Vec<&[Value]> = calls.iter().copied().filter(is_new).collect();
        for (row, outcome) in new.iter().zip(self.real.call(function, &new, cancel)?) {
            known().insert(function, row, outcome);
        }
        let mut outcomes: Vec<Outcome> = Vec::new();
        for row in calls {
            match (known().get(function, row).cloned(), &self.distortion) {
                _ if outcomes.last().is_some_and(Outcome::is_fatal) => break,
                (Some(outcome), Some(distortion)) => outcomes.push(distortion.apply(function, row, outcome)),
                (outcome, _) => outcomes.extend(outcome),
            }
        }
        Ok(outcomes)
    }

    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt> {
        self.real.reset(function, cancel)
    }

    fn restart(&mut self) {
        self.real.restart();
    }
}
