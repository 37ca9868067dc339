//! Limits that turn runaway input into a quick refusal. `docs/language.md` states them.

use std::cell::{Cell, RefCell};

use super::{Fallible, Fault};

/// Brackets inside brackets, in an expression or a value.
pub const NESTING: usize = 100;
/// Operators applied on top of each other, as in a long sum.
pub const HEIGHT: usize = 500;
pub const INTEGER_BITS: u64 = 1 << 20;
/// Items in one value, counting nested ones and characters.
pub const ITEMS: usize = 5_000_000;
/// Items that one evaluation may build or visit.
const STEPS: usize = 50_000_000;
/// An evaluation asks whether to go on after each run of this many steps.
const STEPS_PER_QUESTION: usize = 64;

/// Says whether this thread's evaluations must stop, and remembers whether one did.
struct Supervisor {
    must_stop: Box<dyn Fn() -> bool>,
    has_stopped: bool,
}

thread_local! {
    static SUPERVISOR: RefCell<Option<Supervisor>> = const { RefCell::new(None) };
    static STEPS_TAKEN: Cell<usize> = const { Cell::new(0) };
}

/// Runs `work`, whose long evaluations end with a fault once `must_stop` says so. Then its result means nothing, and
/// this gives `None`.
pub fn supervised<T>(must_stop: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> Option<T> {
    let outer = SUPERVISOR.replace(Some(Supervisor { must_stop: Box::new(must_stop), has_stopped: false }));
    let result = work();
    SUPERVISOR.replace(outer).is_some_and(|own| !own.has_stopped).then_some(result)
}

/// The steps of all long evaluations in this thread so far: a measure of work that needs no clock.
pub fn steps_taken() -> usize {
    STEPS_TAKEN.get()
}

fn must_stop() -> bool {
    SUPERVISOR.with_borrow_mut(|supervisor| {
        supervisor.as_mut().is_some_and(|it| {
            it.has_stopped |= (it.must_stop)();
            it.has_stopped
        })
    })
}

pub fn check_items(count: usize) -> Fallible<()> {
    if count > ITEMS {
        return Err(Fault::limit(format!("the value is too large: the limit is {ITEMS} items")));
    }
    Ok(())
}

pub fn check_bits(bits: u64) -> Fallible<()> {
    if bits > INTEGER_BITS {
        return Err(Fault::limit(format!("the integer is too large: the limit is {INTEGER_BITS} bits")));
    }
    Ok(())
}

/// The work done so far by one evaluation.
#[derive(Default)]
pub struct Steps(usize);

impl Steps {
    pub fn spend(&mut self, steps: usize) -> Fallible<()> {
        let before = self.0;
        self.0 = before.saturating_add(steps);
        if self.0 / STEPS_PER_QUESTION > before / STEPS_PER_QUESTION {
            STEPS_TAKEN.set(STEPS_TAKEN.get().saturating_add(steps.clamp(STEPS_PER_QUESTION, STEPS)));
            if must_stop() {
                return Err(Fault::limit("the evaluation was stopped".into()));
            }
        }
        if self.0 > STEPS {
            return Err(Fault::limit(format!(
                "the expression does too much work: the limit is {STEPS} steps"
            )));
        }
        Ok(())
    }
}
