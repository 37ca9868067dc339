//! A [`Target`] for the tests of its wrappers.

use super::{Cancel, Halt, Loaded, Outcome, Target};
use crate::lang::{FunctionId, Value};

/// Each call of any function has the outcome that the script gives for its arguments.
pub struct Scripted<F>(F);

impl<F: FnMut(&[Value]) -> Outcome> Scripted<F> {
    pub fn new(script: F) -> Self {
        Self(script)
    }
}

impl<F: FnMut(&[Value]) -> Outcome + Send + 'static> Target for Scripted<F> {
    fn load(&mut self, _: FunctionId, _: &Cancel) -> Result<Loaded, Halt> {
        Ok(Loaded::default())
    }

    fn call(&mut self, _: FunctionId, calls: &[&[Value]], _: &Cancel) -> Result<Vec<Outcome>, Halt> {
        Ok(calls.iter().map(|row| (self.0)(row)).collect())
    }

    fn reset(&mut self, _: FunctionId, _: &Cancel) -> Result<Outcome, Halt> {
        Ok(Outcome::Value(Value::None))
    }

    fn restart(&mut self) {}
}
