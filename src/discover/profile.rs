//! What each function returns, from a few calls: enough to tell which can feed which.

use std::collections::HashMap;

use crate::engine::{Session, answer};
use crate::lang::Value;
use crate::target::Halt;

const CALLS: usize = 8;
/// Among so few functions it is as cheap to try every pair, and a near miss is seldom chance.
pub const FEW_FUNCTIONS: usize = 4;

/// The functions that may be called as partners, with some of their results if those are known.
#[derive(Default)]
pub struct Profile(pub HashMap<usize, Vec<Value>>);

impl Profile {
    /// The calls are made in processes of their own, which are then dropped.
    pub fn of(session: &Session<'_>, only: Option<&[String]>, calls: Option<u64>) -> Self {
        let functions = &session.spec.functions;
        let is_callable = |at: &usize| {
            only.is_none_or(|only| only.contains(&functions[*at].name))
                && functions[*at].params.as_ref().is_none_or(|it| !it.is_empty())
        };
        let (callable, mut session) =
            ((0..functions.len()).filter(is_callable).collect::<Vec<_>>(), session.fork());
        let is_limited = calls.is_some_and(|calls| calls < (100 * CALLS * callable.len()) as u64);
        let mut results = |function: usize| -> Result<Vec<Value>, Halt> {
            if callable.len() <= FEW_FUNCTIONS || is_limited || !functions[function].has_objects() {
                return Ok(Vec::new());
            }
            let rows = session.sample_calls(function, "profile", CALLS);
            let outcomes =
                session.labs()[0].call(function, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
            Ok(outcomes.iter().filter_map(answer).cloned().collect())
        };
        Self(callable.iter().map(|&function| (function, results(function).unwrap_or_default())).collect())
    }
}
