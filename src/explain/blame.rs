//! Which of a failing group's calls is the wrong one, and which relations fail for one cause.

use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::call_graph::{Call, Graph};
use super::condition::{Accuracy, Aim, Condition, learn_by_experiment};
use super::zone::{LEAST_HITS, Zone};
use crate::engine::Session;
use crate::lang::{FunctionId, Value};
use crate::spec::Relation;
use crate::target::Halt;

const SURVEYED: usize = 200;
const SAMPLED: usize = 400;
const LEAST_ACCURACY: f64 = 0.9;

/// Relations that fail together, and groups of theirs: whether each failed, and its calls.
pub struct Cause {
    /// Their places among the violations.
    pub violations: Vec<usize>,
    pub groups: Vec<(bool, Vec<Call>)>,
    /// For each violation, the calls of its relation's own failing groups; those of its counterexample first.
    pub failures: Vec<Vec<Vec<Call>>>,
}

/// The call in a counterexample that is likely the wrong one, and the arguments for which such calls are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrongCall {
    pub function: String,
    pub args: Vec<Value>,
    pub zone: Option<Zone>,
}

/// A relation's counterexample, and the call in it that [`blame`] finds to be wrong.
pub struct Violation<'a> {
    pub relation: &'a str,
    pub vars: Vec<Value>,
    pub wrong_call: Option<WrongCall>,
}

/// An explanation takes hundreds of copies of the counterexample.
pub fn is_too_large_to_explain(vars: &[Value]) -> bool {
    vars.iter().map(Value::weight).sum::<usize>() > 10_000
}

/// Names the wrong call of each violation, and sorts them by cause. The relations named in `erring` are not run.
pub fn blame<'a>(
    session: &mut Session<'a>,
    violations: &mut [Violation<'_>],
    erring: &[&str],
    time: Duration,
) -> Result<Vec<Cause>, Halt> {
    let spec = session.spec;
    let is_plain = |it: &&Relation| {
        let is_repeatable =
            |function: &FunctionId| session.is_loaded(*function) && !spec.functions[*function].is_stateful();
        it.text.min_pass_rate.is_none() && !it.text.is_expectation && it.functions.iter().all(is_repeatable)
    };
    let mut relations: Vec<&Relation> = spec.relations.iter().filter(is_plain).collect();
    let place = |violation: &Violation<'_>, among: &[&Relation]| {
        among.iter().position(|it| it.name() == violation.relation)
    };
    let functions: Vec<FunctionId> = violations
        .iter()
        .filter_map(|it| place(it, &relations))
        .flat_map(|at| relations[at].functions.clone())
        .collect();
    // A relation that errs or hangs would only slow the others down.
    relations.retain(|it| {
        it.functions.iter().any(|function| functions.contains(function)) && !erring.contains(&it.name())
    });
    let failed: Vec<(usize, usize)> = violations
        .iter()
        .enumerate()
        .filter_map(|(at, violation)| Some((at, place(violation, &relations)?)))
        .collect();
    let with_samples = |relation: &&'a Relation| {
        let judge = session.judge(relation, session.draws("blame"));
        let samples = judge.plan.sample(16).into_iter().map(|group| group.vars).collect();
        (judge, samples)
    };
    let (start, judges) = (Instant::now(), relations.iter().map(with_samples).collect());
    let mut graph = Graph {
        judges,
        nodes: IndexMap::new(),
        edges: IndexMap::new(),
        groups: IndexSet::new(),
        deadline: start + time,
    };
    let mut blamed = Vec::new();
    for (turn, &(violation, relation)) in (1..).zip(&failed) {
        let vars = violations[violation].vars.clone();
        if is_too_large_to_explain(&vars) {
            continue;
        }
        let own = session.label_points(&graph.judges[relation].0, vec![vars])?;
        let calls: Vec<usize> = own
            .iter()
            .flat_map(|it| &it.0.calls.records)
            .filter(|it| it.is_telling())
            .map(|it| graph.node((it.function, it.args.clone())))
            .collect();
        graph.add(relation, own);
        let needed = relations.len().pow(2) * calls.len();
        // Each violation has its part of the time. The survey comes first, since the lines to look at need only that.
        let (part, deadline) = (time / failed.len() as u32, start + time * turn / failed.len() as u32);
        let surveyed =
            session.survey(&graph.judges[relation].0, SURVEYED, (Instant::now() + part / 2).min(deadline))?;
        graph.add(relation, surveyed);
        if session.fitting_in(part, needed) == needed {
            graph.explore(session, &calls)?;
        }
        blamed.push((violation, relation, calls));
    }
    let mut causes: Vec<(Vec<usize>, Vec<usize>)> = Vec::new();
    for (violation, relation, calls) in &blamed {
        let wrong = calls
            .iter()
            .copied()
            .filter(|&it| graph.is_wrong(it) == Some(true))
            .max_by(|&a, &b| graph.suspicion(a).total_cmp(&graph.suspicion(b)));
        // A call in one group alone looks worst only because nothing else was tried with it.
        violations[*violation].wrong_call = wrong
            .filter(|&node| calls.len() > 1 && graph.nodes[node].edges.len() > 1)
            .and_then(|node| graph.nodes.get_index(node))
            .map(|((function, args), _)| WrongCall {
                function: spec.functions[*function].name.clone(),
                args: args.clone(),
                zone: None,
            });
        // Two relations have one cause if a call that is blamed for one breaks the other too.
        let suspects = wrong.as_ref().map_or(&calls[..], std::slice::from_ref);
        let mut kin: Vec<usize> = suspects
            .iter()
            .flat_map(|&node| graph.failures(node))
            .flat_map(|edge| graph.edges[edge].clone())
            .chain([*relation])
            .collect();
        let mut members = vec![*violation];
        for (others, theirs) in
            causes.extract_if(.., |(_, theirs)| theirs.iter().any(|it| kin.contains(it))).collect::<Vec<_>>()
        {
            members.extend(others);
            kin.extend(theirs);
        }
        members.sort_unstable();
        causes.push((members, kin));
    }
    causes.sort();
    let mut found = Vec::new();
    for (members, kin) in causes {
        let named = members
            .iter()
            .find_map(|&at| violations[at].wrong_call.as_ref())
            .filter(|it| crate::lang::Recipe::operation(&it.args).is_none())
            .map(|it| it.function.clone());
        if let Some(function) = FunctionId::find(&spec.functions, |known| Some(&known.name) == named.as_ref())
        {
            let learnt = zone_of_calls(session, &mut graph, function, &kin)?;
            let names = spec.functions[function].param_names().unwrap_or_default();
            let zone_around = |args: &[Value]| {
                let (condition, accuracy) = learnt.as_ref().filter(|it| it.0.covers(&names, args))?;
                let is_accidental = condition.is_accidental();
                Some(Zone {
                    condition: condition.to_string(),
                    is_accidental,
                    length: condition.atom_count(),
                    accuracy: *accuracy,
                    sought: *accuracy,
                })
                .filter(Zone::is_worth_showing)
            };
            for &at in &members {
                violations[at]
                    .wrong_call
                    .iter_mut()
                    .filter(|it| Some(&it.function) == named.as_ref())
                    .for_each(|it| it.zone = zone_around(&it.args));
            }
        }
        let calls = |nodes: &[usize]| -> Vec<Call> {
            nodes
                .iter()
                .filter_map(|&node| graph.nodes.get_index(node))
                .map(|(call, _)| call.clone())
                .collect()
        };
        let groups = graph
            .groups
            .iter()
            .filter(|(relation, ..)| kin.contains(relation))
            .map(|&(_, edge, failed)| (failed, calls(graph.ends(edge))));
        let own_failures = |(_, relation, counterexample): &(usize, usize, Vec<usize>)| {
            let edges = graph.groups.iter().filter(|(own, _, failed)| own == relation && *failed);
            [calls(counterexample)].into_iter().chain(edges.map(|it| calls(graph.ends(it.1)))).collect()
        };
        let failures = blamed.iter().filter(|it| members.contains(&it.0)).map(own_failures).collect();
        found.push(Cause { violations: members, groups: groups.collect(), failures });
    }
    Ok(found)
}

/// The arguments for which `function` is wrong in the way that breaks the relations in `kin`.
fn zone_of_calls(
    session: &mut Session<'_>,
    graph: &mut Graph<'_>,
    function: FunctionId,
    kin: &[usize],
) -> Result<Option<(Condition, Accuracy)>, Halt> {
    let declared = &session.spec.functions[function];
    let names = declared.param_names().unwrap_or_default();
    let belongs = |graph: &Graph<'_>, node: usize| {
        graph.failures(node).any(|edge| graph.edges[edge].iter().any(|it| kin.contains(it)))
    };
    let drawn = |session: &mut Session<'_>, graph: &mut Graph<'_>, stream: &str| {
        let calls = session.sample_calls(function, stream, SAMPLED).into_iter().map(|args| (function, args));
        graph.examples(session, calls.collect(), &belongs)
    };
    let failing = graph.nodes.keys().enumerate().filter(|(node, call)| {
        call.0 == function && crate::lang::Recipe::operation(&call.1).is_none() && belongs(graph, *node)
    });
    let failing: Vec<Call> = failing.map(|(_, call)| call.clone()).take(SAMPLED / 4).collect();
    let mut known = drawn(session, graph, "wrong calls")?;
    known.extend(graph.examples(session, failing, &belongs)?);
    let label = |points: Vec<Vec<Value>>| {
        let valid = points
            .into_iter()
            .filter_map(|mut args| declared.validate(&mut args).is_ok().then_some((function, args)));
        graph.examples(session, valid.collect(), &belongs)
    };
    let Some(condition) = learn_by_experiment(&names, &mut known, Aim::Fitting, label)? else {
        return Ok(None);
    };
    let accuracy = condition.accuracy(&names, &drawn(session, graph, "fresh calls")?);
    let is_good = condition.is_short()
        && accuracy.hits >= LEAST_HITS
        && accuracy.precision().min(accuracy.recall()) >= LEAST_ACCURACY;
    Ok(is_good.then_some((condition, accuracy)))
}
