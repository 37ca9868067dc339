//! A line that a reported counterexample runs must not be said never to have run.

use super::result::Discovery;
use crate::lang::{FunctionId, Recipe};
use crate::spec::Spec;
use crate::target::{Cancel, Lab, Watching};

const MOST_CALLS: usize = 200;

/// Follow-ups, shrinking and the search for crashes all make calls that nothing watched.
pub fn credit_counterexamples(spec: &Spec, discovery: &mut Discovery, cancel: &Cancel) {
    let suspicions =
        discovery.relations.iter().chain(&discovery.questions).flat_map(|found| &found.suspicion);
    let calls =
        suspicions.flat_map(|own| own.others.iter().chain([&own.counterexample])).flat_map(|own| &own.calls);
    let calls = Vec::from_iter(calls.filter(|call| Recipe::operation(&call.args).is_none()).take(MOST_CALLS));
    let mut lab = Lab::new(spec, cancel.clone());
    for exploration in discovery.functions.iter_mut().filter(|own| own.unreached.is_some()) {
        let name = exploration.name.clone();
        // Overloads share a label, but not their lines.
        for function in FunctionId::all(&spec.functions).filter(|&at| spec.functions[at].label() == name) {
            let own = &spec.functions[function];
            let rows = Vec::from_iter(
                calls.iter().filter(|call| call.function == own.name).map(|call| call.args.as_slice()),
            );
            if !rows.is_empty() && own.location.is_confined() && !own.is_stateful() {
                let covered = lab.cover(function, &rows, Watching { is_fresh: true, by_row: false });
                exploration.add_features(&covered.map(|own| own.reached.concat()).unwrap_or_default());
            }
        }
    }
}
