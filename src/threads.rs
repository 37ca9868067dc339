//! The one way in which work is spread over cores.

use std::sync::{Mutex, PoisonError};

use crate::sorting::Sorting;

/// Deeply nested expressions and values recurse.
pub const STACK_SIZE: usize = 64 << 20;

/// The result of each task, in order. Each of `workers` gets a thread, the first the caller's own, and takes the next
/// task when it is free. A panic in any thread is the caller's.
pub fn share_out<W: Send, T, R: Send>(
    workers: &mut [W],
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut W, T) -> R + Sync,
) -> Vec<R> {
    let tasks = Mutex::new(tasks.enumerate());
    let serve = |worker: &mut W| {
        let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
        std::iter::from_fn(next).map(|(at, task)| (at, work(worker, task))).collect::<Vec<_>>()
    };
    let (first, others) = workers.split_first_mut().expect("there is a worker");
    let mut results = std::thread::scope(|scope| {
        let spawn =
            |worker| std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || serve(worker));
        // If the system refuses a thread, the others do its share.
        let threads: Vec<_> = others.iter_mut().flat_map(spawn).collect();
        let mut results = serve(first);
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.order_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::share_out;

    #[test]
    fn results_keep_the_order_of_their_tasks() {
        assert_eq!(share_out(&mut [(); 3], 0..500, |(), n| 2 * n), Vec::from_iter((0..1000).step_by(2)));
    }

    #[test]
    #[should_panic(expected = "the second worker")]
    fn a_panic_in_another_thread_reaches_the_caller() {
        let both = std::sync::Barrier::new(2);
        share_out(&mut [1, 2], 0..2, |worker, _| {
            both.wait();
            assert_eq!(*worker, 1, "the second worker");
        });
    }
}
