//! One bug breaks many relations, and is shown once.

use crate::discover::Found;
use crate::explain::{CallReport, Counterexample};

/// Whether the same call raises in both, or they make the same calls.
fn shows_the_same(first: &Counterexample, second: &Counterexample) -> bool {
    let is_in = |call: &CallReport, example: &Counterexample| {
        example.calls.iter().any(|own| (&own.function, &own.args) == (&call.function, &call.args))
    };
    let is_within = |inner: &Counterexample, outer| inner.calls.iter().all(|call| is_in(call, outer));
    first.calls.iter().any(|call| call.result.is_err() && is_in(call, second))
        || (!first.calls.is_empty() && is_within(first, second) && is_within(second, first))
}

fn examples(found: &Found) -> impl Iterator<Item = &Counterexample> {
    found.suspicion.iter().flat_map(|own| [&own.counterexample].into_iter().chain(&own.others))
}

/// Whether `found` is a suspect that shows nothing beyond what the `known` ones do.
pub fn is_repeat(found: &Found, known: &[Found]) -> bool {
    let is_known = |own| known.iter().flat_map(examples).any(|other| shows_the_same(own, other));
    found.suspicion.is_some() && examples(found).all(is_known)
}
