//! Work that runs the user's code: in the background, one job at a time, with progress and a way to cancel.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value as Json, json};

use crate::check::suite::Watcher;
use crate::engine::Progress;
use crate::target::Cancel;
use crate::threads::STACK_SIZE;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

pub struct Job {
    pub cancel: Cancel,
    /// What it is doing, how far it is, and how far it has to go.
    step: Mutex<(String, Progress, Option<u64>)>,
    result: Mutex<Option<Result<Json, String>>>,
}

/// The latest job of each kind.
#[derive(Default)]
pub struct Jobs {
    latest: Mutex<HashMap<String, Arc<Job>>>,
    /// Two jobs at once could disturb a stateful target.
    turn: Arc<Mutex<()>>,
}

impl Job {
    pub fn begin(&self, step: &str, total: Option<u64>, progress: &Progress) {
        *lock(&self.step) = (step.into(), progress.clone(), total);
    }
}

impl Watcher for &Job {
    fn during<T>(
        &mut self,
        step: &str,
        total: Option<u64>,
        progress: &Progress,
        work: impl FnOnce() -> T,
    ) -> T {
        self.begin(step, total, progress);
        work()
    }

    fn note(&mut self, text: String) {
        eprintln!("{}", crate::report::style::plain(text));
    }
}

impl Jobs {
    /// Cancels the last job of this kind.
    pub fn start(
        &self,
        kind: &str,
        cancel: &Cancel,
        work: impl FnOnce(&Job) -> Result<Json, String> + Send + 'static,
    ) -> Result<(), String> {
        let job = Arc::new(Job {
            cancel: cancel.child(),
            step: Mutex::new(("waiting".into(), Progress::default(), None)),
            result: Mutex::default(),
        });
        lock(&self.latest).insert(kind.into(), job.clone()).inspect(|earlier| earlier.cancel.request());
        let turn = self.turn.clone();
        let run = move || {
            let _turn = lock(&turn);
            job.begin("loading", None, &Progress::default());
            let attempt = std::panic::AssertUnwindSafe(|| {
                if job.cancel.is_requested() { Err("Cancelled.".into()) } else { work(&job) }
            });
            *lock(&job.result) = Some(
                std::panic::catch_unwind(attempt)
                    .unwrap_or(Err("mumt failed; its terminal has the details".into())),
            );
        };
        std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn(run)
            .map(drop)
            .map_err(|error| error.to_string())
    }

    pub fn cancel(&self, kind: &str) {
        lock(&self.latest).get(kind).inspect(|job| job.cancel.request());
    }

    pub fn poll(&self, kind: &str) -> Result<Json, String> {
        let job = lock(&self.latest).get(kind).cloned().ok_or("no such job was started")?;
        let (result, (step, progress, total)) = (lock(&job.result).clone(), lock(&job.step).clone());
        Ok(json!({"result": result.transpose()?, "step": step, "done": progress.done(), "total": total}))
    }
}
