//! Workers that have imported the code and run nothing, kept so that a fresh process costs a fork and no import.
//! Workers that can load the code anew wait here too.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::process::{Process, resident};

/// The idle templates are kept within these limits; the one that has waited longest goes first.
const MOST_FOR_A_CORE: usize = 8;
const MOST_BYTES: u64 = 4 << 30;

static SHARED: Mutex<Weak<Templates>> = Mutex::new(Weak::new());

/// A digest of all that decides what an import does.
pub type ImportKey = [u8; 32];

/// Copies share whatever the code drew or read as it was imported.
#[derive(Clone, Copy, Debug, Default)]
pub enum Import {
    #[default]
    First,
    /// For telling whether a result repeats.
    Second,
}

struct Idle {
    key: ImportKey,
    bytes: u64,
    process: Process,
}

#[derive(Default)]
pub struct Templates(Mutex<VecDeque<Idle>>);

impl Templates {
    /// While the result lives, all labs share it. That is for a command during which the code does not change.
    pub fn share() -> Arc<Self> {
        let templates = Arc::default();
        *SHARED.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&templates);
        templates
    }

    pub(super) fn shared_or_new() -> Arc<Self> {
        SHARED.lock().unwrap_or_else(PoisonError::into_inner).upgrade().unwrap_or_default()
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<Idle>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A fresh copy of an idle template.
    pub(super) fn copy_of(self: &Arc<Self>, key: ImportKey) -> Option<Lease> {
        let mut process = self.take(key)?;
        process.fork().ok()?.then(|| Lease { process: Some(process), lender: Some((self.clone(), key)) })
    }

    pub(super) fn take(&self, key: ImportKey) -> Option<Process> {
        let mut idle = self.idle();
        let at = idle.iter().rposition(|idle| idle.key == key)?;
        Some(idle.remove(at)?.process)
    }

    pub(super) fn keep(&self, key: ImportKey, process: Process) {
        let most = MOST_FOR_A_CORE * std::thread::available_parallelism().map_or(1, usize::from);
        let mut idle = self.idle();
        idle.push_back(Idle { key, bytes: resident(process.id()), process });
        while idle.len() > most || idle.iter().map(|idle| idle.bytes).sum::<u64>() > MOST_BYTES {
            idle.pop_front();
        }
    }
}

/// A process. If it is a copy, its template is kept when this is dropped.
pub(super) struct Lease {
    /// `None` only while it is being dropped.
    process: Option<Process>,
    lender: Option<(Arc<Templates>, ImportKey)>,
}

impl Lease {
    pub fn new(process: Process) -> Self {
        Self { process: Some(process), lender: None }
    }

    pub fn into_process(mut self) -> Option<Process> {
        self.process.take()
    }

    pub fn is_lent(&self) -> bool {
        self.lender.is_some()
    }

    pub fn return_to(&mut self, templates: &Arc<Templates>, key: ImportKey) {
        self.lender = Some((templates.clone(), key));
    }
}

impl Deref for Lease {
    type Target = Process;

    fn deref(&self) -> &Process {
        self.process.as_ref().expect("only dropping takes it")
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Process {
        self.process.as_mut().expect("only dropping takes it")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let (Some(mut process), Some((templates, key))) = (self.process.take(), &self.lender)
            && process.end_copy()
        {
            templates.keep(*key, process);
        }
    }
}
