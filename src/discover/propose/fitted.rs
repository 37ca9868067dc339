//! Relations whose parts are chosen by what calls return: a constant, a comparison, or a way back to the input.

use super::operators::Slots;
use crate::discover::baseline::Baseline;
use crate::discover::bench::Bench;
use crate::discover::candidate::{Candidate, Fitted, Nature, Origin};
use crate::discover::constants::{commonest, number_in};
use crate::discover::profile::Profile;
use crate::discover::rule::{Rule, Tier};
use crate::discover::slots::{Slot, call};
use crate::discover::views::{Shape, View};
use crate::discover::weigh::policy::LEAST_PASSES;
use crate::lang::ast::CompareOp;
use crate::lang::builtins::real_functions;
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, FunctionId, Value};
use crate::spec::{Declaration, RelationTree, Subject};
use crate::target::Halt;

pub fn candidates(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    profile: &Profile,
) -> Result<Vec<Candidate>, Halt> {
    let Some(whole) = baseline.views.first() else { return Ok(Vec::new()) };
    let params: Vec<&Slot> = baseline.slots.iter().filter(|slot| slot.is_param()).collect();
    let mut found = Vec::new();
    if let [only] = params[..]
        && baseline.outputs().filter(|output| only.domain.contains(output)).count() * 4
            >= baseline.groups.len()
    {
        found.extend(orderings(bench, &Expr::name(&only.label), profile)?);
    }
    if let [a, b, ..] = params[..]
        && a.subject() == b.subject()
        && (a.subject() != Subject::Any || a.declared == b.declared)
    {
        found.extend(between_points(bench, baseline, &[(a, b)])?);
    }
    for pairs in (Slots { function: bench.function, slots: &baseline.slots }).as_two_points() {
        let pairs: Vec<_> = pairs.iter().map(|&(a, b)| (&baseline.slots[a], &baseline.slots[b])).collect();
        found.extend(between_points(bench, baseline, &pairs)?);
    }
    found.extend(params.iter().filter(|_| whole.is_whole()).flat_map(|input| anchors(bench, input, whole)));
    Ok(found)
}

fn candidate(name: &str, kind: Fitted, holds: Expr, nature: Nature) -> Candidate {
    Candidate::new(name, Origin::Fitted(kind), RelationTree::new(holds), (Tier::Identity, nature))
}

/// That another function, which compares two values, always puts the result on one side of the input.
fn orderings(bench: &mut Bench<'_, '_>, input: &Expr, profile: &Profile) -> Result<Vec<Candidate>, Halt> {
    let (source, mut found) = (bench.function.source_call(), Vec::new());
    let is_verdict = |result: &Value| matches!(result, Value::Bool(_) | Value::Int(-1..=1));
    for (id, partner) in FunctionId::each(&bench.spec.functions) {
        if partner.params().len() != 2
            || !profile.0.get(&id).is_some_and(|results| results.iter().all(is_verdict))
        {
            continue;
        }
        let [forward, backward] =
            [[&source, input], [input, &source]].map(|args| Expr::call(&partner.name, args.map(Expr::clone)));
        // A comparison that says the same both ways round says nothing of the function.
        if let Some(verdict) = usual_result(bench, &forward)?
            && usual_result(bench, &backward)?.is_some_and(|other| other != verdict)
        {
            let ordered = candidate(
                "ordered",
                Fitted::Ordered,
                forward.compare(CompareOp::Eq, &verdict),
                Nature::Structural,
            );
            found.push(Candidate { chance: Some(0.6), ..ordered });
        }
    }
    Ok(found)
}

/// For a function of two points, each of whose coordinates is one of `pairs`: its value where they coincide, and if
/// it is like a distance, the triangle inequality.
fn between_points(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    pairs: &[(&Slot, &Slot)],
) -> Result<Vec<Candidate>, Halt> {
    let function = bench.function;
    let with = |from: &[Expr], to: &[Expr]| {
        let changes =
            pairs.iter().enumerate().flat_map(|(at, &(a, b))| [(a, from[at].clone()), (b, to[at].clone())]);
        call(function, &changes.collect::<Vec<_>>())
    };
    let (from, to): (Vec<Expr>, Vec<Expr>) =
        pairs.iter().map(|(a, b)| (Expr::name(&a.label), Expr::name(&b.label))).unzip();
    let twice = with(&from, &from);
    let constant = usual_result(bench, &twice)?;
    let diagonal = |value| {
        candidate(
            "diagonal",
            Fitted::Diagonal,
            twice.compare(baseline.views[0].equals(), value),
            Nature::Arithmetic,
        )
    };
    let mut found: Vec<Candidate> =
        constant.iter().chain(from.iter().filter(|_| pairs.len() == 1)).map(diagonal).collect();
    if constant.as_ref().and_then(number_in) == Some(0.0)
        && baseline.outputs().all(|output| output.as_f64() >= Some(0.0))
    {
        let waypoint = |(_, b): &(&Slot, &Slot)| {
            let wanted = if pairs.len() == 1 { "via".into() } else { format!("via_{}", b.label) };
            Declaration {
                name: unused_name(&wanted, |name| function.has_param(name)),
                expr: b.declared.clone(),
            }
        };
        let vars: Vec<Declaration> = pairs.iter().map(waypoint).collect();
        let via: Vec<Expr> = vars.iter().map(|var| Expr::name(&var.name)).collect();
        let legs =
            [("direct", &with(&from, &to)), ("first", &with(&from, &via)), ("second", &with(&via, &to))];
        let holds = Expr::template("direct <= first + second", &legs);
        let mut triangle = candidate("triangle_inequality", Fitted::Triangle, holds, Nature::Tendency);
        triangle.tree.vars = vars;
        found.push(triangle);
    }
    Ok(found)
}

/// Twice the right result, or an empty list, keeps most relations between outputs. These compare it with an input.
fn anchors(bench: &Bench<'_, '_>, input: &Slot, output: &View) -> Vec<Candidate> {
    let (new, old) = (bench.function.source_call(), Expr::name(&input.label));
    let anchor = |name: &str, holds| candidate(name, Fitted::Anchor, holds, Nature::Tendency);
    let is_built_in = |name: &str| bench.spec.functions.iter().all(|function| function.name != name);
    match (input.subject(), output.shape) {
        (Subject::Number, Shape::Number) if bench.function.params().len() == 1 => {
            let undoing = |name: &str| Expr::call(name, [new.clone()]).compare(CompareOp::Close, &old);
            let telling =
                Some(Expr::template("abs(new - old) > 1e-3 * abs(old)", &[("new", &new), ("old", &old)]));
            let inverse = |name: &str| Candidate {
                telling: telling.clone(),
                ..anchor(&format!("undone_by_{name}"), undoing(name))
            };
            real_functions().filter(|name| is_built_in(name)).map(inverse).collect()
        }
        (Subject::List, Shape::List | Shape::Numbers) => {
            let with_input = |formula: &Expr| formula.substituted(&[("new", &new), ("old", &old)]);
            let telling = Some(with_input(&Expr::template(
                "len(new) > 0 and len(old) > 0 and len(new) != len(old)",
                &[],
            )));
            let inclusion = |(name, rule): (&str, Rule)| {
                Some(Candidate {
                    telling: telling.clone(),
                    ..anchor(&format!("{name}_{}", input.label), with_input(&rule.row()?.holds))
                })
            };
            [("has_all_of", Rule::Superset), ("has_only", Rule::Subset)]
                .into_iter()
                .filter_map(inclusion)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// What the outermost call gives for most inputs, if anything.
fn usual_result(bench: &mut Bench<'_, '_>, call: &Expr) -> Result<Option<Expr>, Halt> {
    let Some(probe) = bench.compile(&RelationTree::of_calls([call.clone()])) else { return Ok(None) };
    let groups = bench.observe(&probe, 40.min(bench.affordable() / 60))?;
    let results: Vec<Value> =
        groups.iter().filter_map(|group| group.calls.records.last()?.value().cloned()).collect();
    let least = (results.len() / 2 + 1).max(LEAST_PASSES);
    Ok(commonest(results, least, 1).pop())
}
