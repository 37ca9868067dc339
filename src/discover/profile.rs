//! What each function returns, from a few calls: enough to tell which can feed which.

use std::collections::HashMap;
use std::time::Duration;

use crate::engine::{Session, answer};
use crate::lang::{FunctionId, Value};
use crate::target::Outcome;

const CALLS: usize = 64;
const KEPT_RESULTS: usize = 8;
const MOST_TIME: Duration = Duration::from_secs(1);
/// Among so few functions it is as cheap to try every pair, and a near miss is seldom chance.
pub const FEW_FUNCTIONS: usize = 4;

/// The functions that may be called as partners, with some of their results if those are known.
#[derive(Default)]
pub struct Profile(pub HashMap<FunctionId, Vec<Value>>);

impl Profile {
    /// The calls are made in processes of their own, which are then dropped.
    pub fn of(session: &Session<'_>, only: Option<&[String]>, calls: Option<u64>) -> Self {
        let functions = &session.spec.functions;
        let is_callable = |at: &FunctionId| {
            only.is_none_or(|only| only.contains(&functions[*at].name))
                && functions[*at].params.as_ref().is_none_or(|params| !params.is_empty())
        };
        let (callable, mut session) =
            (FunctionId::all(functions).filter(is_callable).collect::<Vec<_>>(), session.fork());
        let is_limited = calls.is_some_and(|calls| calls < (10 * CALLS * callable.len()) as u64);
        // `None` for a function that would use up the time of those that it is tried with.
        let mut results = |function: FunctionId| -> Option<Vec<Value>> {
            if callable.len() <= FEW_FUNCTIONS || is_limited || !functions[function].has_objects() {
                return Some(Vec::new());
            }
            let rows = session.sample_calls(function, "profile", CALLS);
            let rows: Vec<&[Value]> = rows.iter().map(Vec::as_slice).collect();
            session.labs()[0].load(function).ok()?;
            let outcomes =
                session.within(MOST_TIME, |session| session.labs()[0].call(function, &rows)).ok()?;
            let answers = outcomes.iter().filter_map(answer).take(KEPT_RESULTS).cloned().collect();
            (!outcomes.iter().any(Outcome::is_fatal)).then_some(answers)
        };
        Self(callable.iter().filter_map(|&function| Some((function, results(function)?))).collect())
    }
}
