//! What all conversations of a run share.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::model::Asker;
use crate::spec::Spec;
use crate::target::Cancel;

pub struct Table<'a> {
    pub asker: &'a Asker,
    pub spec: &'a Spec,
    pub seed: u64,
    /// For one conversation's runs.
    pub jobs: usize,
    pub cancel: &'a Cancel,
    /// How many more conversations may run code now.
    pub turns: (Mutex<usize>, Condvar),
}

impl Table<'_> {
    pub fn in_turn<T>(&self, work: impl FnOnce() -> T) -> T {
        let (free, change) = &self.turns;
        let lock = || free.lock().unwrap_or_else(PoisonError::into_inner);
        *change.wait_while(lock(), |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        let result = work();
        *lock() += 1;
        change.notify_one();
        result
    }
}
