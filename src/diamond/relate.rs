//! Metamorphic tests of the nodes: each relation at the node's own arguments, and then at the
//! follow-ups of those cases that passed.

use indexmap::IndexMap;

use super::exact::{Calculator, has_reference};
use super::machine::Problem;
use super::result::Breach;
use super::split::Part;
use super::{DEFECT_ULPS, operations, ulps};
use crate::engine::{Label, Session};
use crate::groups::{CallRecord, Group};
use crate::lang::{FunctionId, Value};
use crate::target::Halt;

/// Small enough for every near miss to get its second look.
const CHUNK: usize = 96;

#[derive(Clone, Default)]
pub struct Testing {
    pub groups: u64,
    pub breaches: Vec<Breach>,
}

/// A function's arguments at a node, and the nodes that have them.
type Uses = IndexMap<Vec<Value>, Vec<(usize, usize)>>;

pub fn test(
    session: &mut Session<'_>,
    problems: &[Problem],
    values: &[Vec<f64>],
) -> Result<Vec<Vec<Testing>>, Halt> {
    let mut testings: Vec<Vec<Testing>> =
        problems.iter().map(|it| vec![Testing::default(); it.nodes.len()]).collect();
    let (spec, mut calculator) = (session.spec, Calculator::default());
    for (id, function) in FunctionId::each(&spec.functions) {
        let mut uses = Uses::new();
        for (number, problem) in problems.iter().enumerate() {
            let calls = problem.nodes.iter().enumerate().filter(|(place, node)| {
                matches!(&node.part, Part::Call(name) if *name == function.name)
                    && (values[number][*place].is_finite() || !has_reference(&function.name))
            });
            calls.for_each(|(place, node)| {
                uses.entry(node.children.iter().map(|&it| Value::Float(values[number][it])).collect())
                    .or_default()
                    .push((number, place))
            });
        }
        let is_own = |relation: &&crate::spec::Relation| {
            relation.name().starts_with(&format!("{}_", function.name))
                || (relation.text.place.is_some() && relation.functions.contains(&id))
        };
        for is_follow_up in [false, true] {
            let mut next = Uses::new();
            for relation in spec.relations.iter().filter(is_own).filter(|_| !uses.is_empty()) {
                let judge = session.judge(relation, session.draws(relation.name()));
                let (names, samples) = (relation.variable_names(), judge.plan.sample(8));
                let cases = uses.iter().enumerate().filter_map(|(at, (args, places))| {
                    let mut vars = samples.get(at % samples.len().max(1))?.vars.clone();
                    for (param, arg) in function.params().iter().zip(args) {
                        vars[names.iter().position(|name| *name == param.name)?] = arg.clone();
                    }
                    relation.admit(&mut vars).then(|| (Group::new(vars), places))
                });
                let (mut groups, places): (Vec<Group>, Vec<_>) = cases.unzip();
                let labels = groups
                    .chunks_mut(CHUNK)
                    .map(|chunk| session.label(&judge, chunk))
                    .collect::<Result<Vec<_>, _>>()?
                    .concat();
                for ((group, label), places) in groups
                    .iter()
                    .zip(labels)
                    .zip(places)
                    .filter(|it| matches!(it.0.1, Label::Pass | Label::Violation))
                {
                    let is_breach =
                        label == Label::Violation && is_confirmed(group, session, &mut calculator);
                    let inputs = || names.iter().cloned().zip(group.vars.iter().cloned()).collect();
                    for &(number, place) in places {
                        testings[number][place].groups += 1;
                        testings[number][place].breaches.extend(is_breach.then(|| Breach {
                            relation: relation.text.holds.one_line(),
                            inputs: inputs(),
                            is_follow_up,
                        }));
                    }
                    let follow_up = group
                        .calls
                        .records
                        .iter()
                        .find(|it| it.function == id && !uses.contains_key(&it.args));
                    if let Some(record) = follow_up.filter(|_| label == Label::Pass && !is_follow_up) {
                        next.entry(record.args.clone()).or_default().extend(places);
                    }
                }
            }
            uses = next;
        }
    }
    Ok(testings)
}

/// Where true values can be had, a relation is broken only if some call in it is wrong. Otherwise
/// it failed by the overflow or the cancellation in its own arithmetic.
fn is_confirmed(group: &Group, session: &Session<'_>, calculator: &mut Calculator) -> bool {
    let result = |record: &CallRecord| record.value().and_then(Value::as_f64);
    group.calls.records.iter().any(|record| {
        let name = &session.spec.functions[record.function].name;
        let args: Vec<f64> = record.args.iter().filter_map(Value::as_f64).collect();
        if has_reference(name) {
            let truth = calculator.at(name, &args).value();
            return truth.zip(result(record)).is_some_and(|(truth, x)| ulps(x, truth) > DEFECT_ULPS);
        }
        let is_in_range = |x: f64| x.is_normal() || x == 0.0 && operations::find(name).is_none();
        group.calls.records.iter().all(|other| result(other).is_some_and(is_in_range))
    })
}
