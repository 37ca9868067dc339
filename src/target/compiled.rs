//! What workers have compiled in this run, for those that start later. Loading a compiler may take longer than all
//! else that a worker does, and a confined one can keep nothing itself.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::spec::Runtime;

/// Each new worker is sent all of it.
const MOST_BYTES: usize = 16 << 20;

/// By a key that the worker makes of all that decides the output.
pub type Compiled = BTreeMap<String, String>;

static KEPT: Mutex<Vec<(Runtime, Compiled)>> = Mutex::new(Vec::new());

pub fn keep(runtime: Runtime, new: Compiled) {
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let size: usize =
        kept.iter().flat_map(|(_, own)| own.values()).chain(new.values()).map(String::len).sum();
    match kept.iter_mut().find(|(own, _)| *own == runtime) {
        _ if new.is_empty() || size > MOST_BYTES => {}
        Some((_, known)) => known.extend(new),
        None => kept.push((runtime, new)),
    }
}

pub fn known(runtime: Runtime) -> Option<Compiled> {
    let kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.iter().find(|(own, _)| *own == runtime).map(|(_, known)| known.clone())
}
