//! Finds the sequence of calls after which a class's laws are tried.

use crate::discover::bench::Bench;
use crate::groups::Evaluation;
use crate::lang::Expr;
use crate::spec::{Declaration, Function, Relation, RelationTree};
use crate::target::Halt;

const GROUPS: usize = 12;

/// The domains of a class's objects, and of the calls that change them.
pub struct History {
    pub objects: Expr,
    pub calls: Expr,
    /// Their class has an `==` of its own.
    pub has_equality: bool,
}

/// With the first of the spec's named sequences that changes the objects whose laws are tried with this function.
pub fn history(bench: &mut Bench<'_, '_>, is_constructor: bool) -> Result<Option<History>, Halt> {
    let function = bench.function;
    let objects = match is_constructor {
        true => Expr::call("result_of", [Expr::name(&function.name)]),
        false if let Some(objects) = in_place_of_constructor(function, &bench.spec.functions) => objects,
        false => return Ok(None),
    };
    for calls in function.domains.sequences().map(Expr::name) {
        let domains = [("a", objects.clone()), ("ops", calls.clone())];
        let tree = RelationTree {
            vars: domains.map(|(name, expr)| Declaration { name: name.into(), expr }).into(),
            ..RelationTree::new(Expr::template("apply(a, ops) == a", &[]))
        };
        let Ok(relation) = Relation::compile(tree.text(""), &bench.spec.functions) else { continue };
        let judge = bench.judge(&relation, "sources");
        let mut groups = judge.plan.sample(GROUPS);
        let evaluations = bench.run(&judge, &mut groups)?;
        let cannot_run = evaluations.iter().any(|own| matches!(own, Some(Evaluation::Fault(_))));
        if !cannot_run && evaluations.iter().any(|own| matches!(own, Some(Evaluation::False))) {
            let made = groups
                .iter()
                .flat_map(|group| &group.calls.records)
                .filter_map(|call| call.outcome.as_ref()?.value());
            let has_equality = made.filter_map(|value| value.as_object()).any(|object| object.has_equality);
            return Ok(Some(History { objects, calls, has_equality }));
        }
    }
    Ok(None)
}

/// A constructor with no parameters is not explored, so its laws go to the first function that takes its objects.
fn in_place_of_constructor(function: &Function, functions: &[Function]) -> Option<Expr> {
    let receiver = |function: &Function| {
        let written = function.params().first()?.written.as_ref()?;
        let used = written.as_call().filter(|call| call.name == "apply");
        used.map_or(Some(written), |call| call.args.first()).cloned()
    };
    let objects = receiver(function)
        .filter(|objects| objects.as_call().is_some_and(|call| call.name == "result_of"))?;
    let is_bare =
        function.domains.makers_in(&objects).iter().all(|&maker| functions[maker].params().is_empty());
    let first = functions
        .iter()
        .find(|other| receiver(other).is_some_and(|own| own.to_string() == objects.to_string()))?;
    (is_bare && first.name == function.name).then_some(objects)
}
