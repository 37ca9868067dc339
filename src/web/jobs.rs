//! Work that runs the user's code: in the background, one job at a time, with progress and a way to cancel.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use serde::{Deserialize, Serialize};

use super::form::Form;
use crate::discover::design::Menu;
use crate::engine::Progress;
use crate::target::Cancel;
use crate::threads::STACK_SIZE;

/// Ended jobs are kept for their pages to fetch, which they do at once, until this many have been started since.
const KEPT: u64 = 64;
pub const CANCELLED: &str = "Cancelled.";

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Menu,
    Try,
    Check,
    Score,
    Discover,
}

/// A job's result.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Finished {
    Menu { menu: Menu },
    View { html: String },
    Proposals { html: String, forms: Vec<Form> },
}

/// The answer to a poll.
#[derive(Serialize)]
pub struct State<'a> {
    result: Option<&'a Finished>,
    verdict: Option<String>,
    step: String,
    done: u64,
    total: Option<u64>,
}

pub struct Job {
    pub id: u64,
    kind: Kind,
    pub cancel: Cancel,
    has_begun: AtomicBool,
    /// What it is doing, how far it is, and how far it has to go.
    step: Mutex<(String, Progress, Option<u64>)>,
    /// A trial's view, while its explanation is still being worked out.
    pub verdict: Mutex<Option<String>>,
    result: OnceLock<Result<Finished, String>>,
}

#[derive(Default)]
pub struct Jobs {
    /// The oldest first.
    all: Mutex<Vec<Arc<Job>>>,
    /// Two jobs at once could disturb a stateful target.
    turn: Arc<Mutex<()>>,
}

impl Job {
    pub fn begin(&self, step: &str, total: Option<u64>, progress: &Progress) {
        *lock(&self.step) = (step.into(), progress.clone(), total);
    }

    fn is_running(&self) -> bool {
        self.has_begun.load(Ordering::Relaxed) && self.result.get().is_none()
    }
}

impl Jobs {
    /// Returns the job's id.
    pub fn start(
        &self,
        kind: Kind,
        cancel: &Cancel,
        work: impl FnOnce(&Job) -> Result<Finished, String> + Send + 'static,
    ) -> Result<u64, String> {
        let mut all = lock(&self.all);
        let id = all.last().map_or(1, |last| last.id + 1);
        let job = Arc::new(Job {
            id,
            kind,
            cancel: cancel.child(),
            has_begun: AtomicBool::new(false),
            step: Mutex::new(("loading".into(), Progress::default(), None)),
            verdict: Mutex::default(),
            result: OnceLock::new(),
        });
        // A review may be open for hours.
        let is_last_review = |old: &Job| old.kind == Kind::Discover && kind != Kind::Discover;
        all.retain(|old| old.id + KEPT > id || old.result.get().is_none() || is_last_review(old));
        all.push(job.clone());
        let turn = self.turn.clone();
        let run = move || {
            let _turn = lock(&turn);
            job.has_begun.store(true, Ordering::Relaxed);
            let attempt = std::panic::AssertUnwindSafe(|| {
                if job.cancel.is_requested() { Err(CANCELLED.into()) } else { work(&job) }
            });
            let result = std::panic::catch_unwind(attempt);
            job.result
                .get_or_init(|| result.unwrap_or(Err("mumt failed; its terminal has the details".into())));
        };
        std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn(run)
            .map(|_| id)
            .map_err(|error| error.to_string())
    }

    /// The job with this id; or with none, the latest of this kind.
    pub fn find(&self, id: Option<u64>, kind: Option<Kind>) -> Result<Arc<Job>, String> {
        let is_meant = |job: &&Arc<Job>| id.map_or(Some(job.kind) == kind, |id| job.id == id);
        lock(&self.all).iter().rfind(is_meant).cloned().ok_or("no such job was started".into())
    }

    fn awaited_by(&self, job: &Job) -> Option<Arc<Job>> {
        lock(&self.all)
            .iter()
            .find(|other| !job.has_begun.load(Ordering::Relaxed) && other.is_running())
            .cloned()
    }

    /// Also stops the job that it is waiting for, since that is the work that the user sees going on.
    pub fn cancel(&self, job: &Job) {
        job.cancel.request();
        self.awaited_by(job).inspect(|running| running.cancel.request());
    }

    pub fn poll<'a>(&self, job: &'a Job) -> Result<State<'a>, String> {
        let result = job.result.get().map(Result::as_ref).transpose()?;
        let (step, progress, total) = lock(&job.step).clone();
        let step = self.awaited_by(job).map_or(step, |_| "waiting for another run to end".into());
        Ok(State { result, verdict: lock(&job.verdict).clone(), step, done: progress.done(), total })
    }
}
