//! A fact about the code that costs calls, and so is worked out only when it is first needed.

use std::sync::{Mutex, PoisonError};

use crate::target::Halt;

pub struct Lesson<T>(Mutex<Option<T>>);

impl<T> Default for Lesson<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Lesson<T> {
    pub fn known(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The first thread to ask does the `work`, and the others wait for it.
    pub fn learn(&self, work: impl FnOnce() -> Result<T, Halt>) -> Result<T, Halt> {
        let mut cell = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = cell.take().map_or_else(work, Ok)?;
        Ok(cell.insert(value).clone())
    }
}
