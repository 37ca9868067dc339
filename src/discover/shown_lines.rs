//! A line that a reported counterexample runs must not be said never to have run.

use super::result::Discovery;
use crate::lang::{FunctionId, Recipe, Value};
use crate::spec::Spec;
use crate::target::{Cancel, Lab, Watching};

const MOST_CALLS: usize = 200;

/// Follow-ups, shrinking and the search for crashes all make calls that nothing watched.
pub fn credit_counterexamples(spec: &Spec, discovery: &mut Discovery, cancel: &Cancel) {
    let suspicions =
        discovery.relations.iter().chain(&discovery.questions).flat_map(|found| &found.suspicion);
    let calls =
        suspicions.flat_map(|own| own.others.iter().chain([&own.counterexample])).flat_map(|own| &own.calls);
    let as_operation = |call: &crate::explain::CallReport| {
        let function = FunctionId::find(&spec.functions, |own| own.name == call.function)?;
        let plain =
            || Recipe::call(function, call.function.as_str().into(), call.args.clone()).into_operation();
        Some((function, Recipe::operation(&call.args).map_or_else(plain, |_| call.args.clone())))
    };
    let calls: Vec<(FunctionId, Vec<Value>)> = calls.filter_map(as_operation).take(MOST_CALLS).collect();
    let mut lab = Lab::new(spec, cancel.clone());
    for exploration in discovery.functions.iter_mut().filter(|own| own.unreached.is_some()) {
        let name = exploration.name.clone();
        // Overloads share a label, but not their lines.
        for function in FunctionId::all(&spec.functions).filter(|&at| spec.functions[at].label() == name) {
            let (own, location) = (&spec.functions[function], &spec.functions[function].location);
            let near =
                calls.iter().filter(|(caller, _)| spec.functions[*caller].location.shares_process(location));
            let rows = Vec::from_iter(near.map(|(_, row)| row.as_slice()));
            if !rows.is_empty() && location.is_confined() && !own.is_stateful() {
                let covered = lab.cover(function, &rows, Watching { is_fresh: true, by_row: false });
                exploration.add_features(&covered.map(|own| own.reached.concat()).unwrap_or_default());
            }
        }
    }
}
