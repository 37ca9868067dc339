//! The library's closures as a [`Target`]. They run on a thread of their own, which is left behind if it hangs.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use super::{Cancel, Failure, FailureKind, Halt, Loaded, Outcome, Stopwatch, Target};
use crate::lang::{FunctionId, Value};
use crate::spec::{Diagnostic, Function, Reset};

/// The error is the name and the message of a failure.
pub type Closure = Arc<dyn Fn(&[Value]) -> Result<Value, (&'static str, String)> + Send + Sync>;
pub type Closures = Arc<HashMap<String, Closure>>;

const TICK: Duration = Duration::from_millis(20);
const STACK_SIZE: usize = 64 << 20;

thread_local! {
    static IS_RUNNER: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<(String, Option<String>)> = RefCell::default();
}

struct Job {
    closure: Closure,
    /// The rows end to end, and where each ends.
    values: Vec<Value>,
    ends: Vec<usize>,
    outcomes: Mutex<Vec<Outcome>>,
    done: AtomicUsize,
}

pub struct Runner {
    functions: Arc<[Function]>,
    closures: Closures,
    thread: Option<(Sender<Arc<Job>>, Receiver<()>)>,
}

impl Runner {
    pub fn new(functions: Arc<[Function]>, closures: Closures) -> Self {
        static HOOK: Once = Once::new();
        // A panic here is a finding, to be reported once with its input and not printed for each call.
        HOOK.call_once(|| {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |info| match IS_RUNNER.get() {
                true => LAST_PANIC.set((
                    info.payload_as_str().unwrap_or_default().into(),
                    info.location().map(|at| format!("{}:{}", at.file(), at.line())),
                )),
                false => usual(info),
            }));
        });
        Self { functions, closures, thread: None }
    }

    fn closure(&self, name: &str) -> Result<Closure, Halt> {
        self.closures.get(name).cloned().ok_or_else(|| {
            Halt::cannot_load(Diagnostic::new(None, format!("no closure is bound to `{name}`")))
        })
    }

    fn run(
        &mut self,
        closure: Closure,
        function: FunctionId,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        let (jobs, finished) = self.thread.take().map_or_else(start, Ok)?;
        let ends =
            rows.iter().scan(0, |end, row| Some(*end + row.len()).inspect(|next| *end = *next)).collect();
        let job = Arc::new(Job {
            closure,
            values: rows.concat(),
            ends,
            outcomes: Mutex::new(Vec::with_capacity(rows.len())),
            done: AtomicUsize::new(0),
        });
        let take = || std::mem::take(&mut *job.outcomes.lock().unwrap_or_else(|it| it.into_inner()));
        let Function { timeout, rejects, .. } = &self.functions[function];
        let (mut seen, mut since) = (0, Stopwatch::new(std::process::id()));
        let _ = jobs.send(job.clone());
        while finished.recv_timeout(TICK).is_err() {
            if job.done.load(Relaxed) > seen {
                (seen, since) = (job.done.load(Relaxed), Stopwatch::new(std::process::id()));
            } else if since.has_reached(*timeout) {
                return Ok(take()
                    .into_iter()
                    .chain([Outcome::timed_out(*timeout)])
                    .take(rows.len())
                    .collect());
            }
            if cancel.is_requested() {
                return Err(Halt::Cancelled);
            }
        }
        self.thread = Some((jobs, finished));
        let mut outcomes = take();
        for outcome in outcomes.iter_mut().filter(|_| !rejects.is_empty()) {
            if let Outcome::Failed(failure) = outcome
                && rejects.contains(&failure.name)
            {
                failure.kind = FailureKind::Rejected;
            }
        }
        Ok(outcomes)
    }
}

fn start() -> Result<(Sender<Arc<Job>>, Receiver<()>), Halt> {
    let ((jobs, inbox), (outbox, finished)) = (channel::<Arc<Job>>(), channel());
    let serve = move || {
        IS_RUNNER.set(true);
        for job in inbox {
            for (at, &end) in job.ends.iter().enumerate() {
                let row = &job.values[at.checked_sub(1).map_or(0, |before| job.ends[before])..end];
                let outcome = match panic::catch_unwind(AssertUnwindSafe(|| (job.closure)(row))) {
                    Ok(Ok(value)) => Outcome::Value(value),
                    Ok(Err((name, message))) => Outcome::raised(name, message).of_classes([name.into()]),
                    Err(_) => {
                        let (message, place) = LAST_PANIC.take();
                        let (kind, name) = (FailureKind::Raised, "panic".into());
                        Failure {
                            kind,
                            name,
                            message,
                            place,
                            is_deliberate: false,
                            classes: vec!["panic".into()],
                        }
                        .into()
                    }
                };
                job.outcomes.lock().unwrap_or_else(|it| it.into_inner()).push(outcome);
                job.done.store(at + 1, Relaxed);
            }
            if outbox.send(()).is_err() {
                return;
            }
        }
    };
    let started = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(serve);
    started
        .map(|_| (jobs, finished))
        .map_err(|error| Halt::cannot_load(Diagnostic::new(None, format!("cannot start a thread: {error}"))))
}

impl Target for Runner {
    fn load(&mut self, function: FunctionId, _: &Cancel) -> Result<Loaded, Halt> {
        self.closure(&self.functions[function].name).map(|_| Loaded::default())
    }

    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        self.run(self.closure(&self.functions[function].name)?, function, calls, cancel)
    }

    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt> {
        let Some(Reset::Call(reset)) = &self.functions[function].reset else {
            return Ok(Outcome::Value(Value::None));
        };
        Ok(self.run(self.closure(&reset.symbol)?, function, &[&[]], cancel)?.remove(0))
    }

    fn restart(&mut self) {
        self.thread = None;
    }
}
