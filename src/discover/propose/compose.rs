//! Two relations into one: the first applied to the second's follow-up.

use crate::discover::candidate::{Candidate, Nature, Origin};
use crate::discover::constants::tidied;
use crate::discover::essence::are_same;
use crate::discover::rule::Tier;
use crate::lang::Expr;
use crate::lang::ast::CompareOp;
use crate::spec::{Function, RelationTree};

/// The compositions of these named relations that are about `function`, each pair once.
pub fn compositions(function: &Function, relations: &[(&str, RelationTree)]) -> Vec<Candidate> {
    let pairs = relations.iter().enumerate().flat_map(|(at, a)| relations[..at].iter().map(move |b| (a, b)));
    let candidate = |(outer, inner): (&(&str, RelationTree), &(&str, RelationTree))| {
        let tree = composed(function, &outer.1, &inner.1)?;
        let candidate = Candidate::new("compose", Origin::Composition, tree, (Tier::Bound, Nature::Tendency));
        // It follows from relations that hold, so it needs no screening.
        Some(Candidate { name: format!("{}_then_{}", inner.0, outer.0), share: Some(1.0), ..candidate })
    };
    let is_new =
        |new: &Candidate| !relations.iter().any(|(_, known)| are_same(&known.holds, &new.tree.holds));
    pairs.filter_map(|(a, b)| candidate((a, b)).or_else(|| candidate((b, a)))).filter(is_new).collect()
}

/// With `inner` as `f(T(x)) == R(f(x))`: `outer` at `T(x)`, and then `R(f(x))` for `f(T(x))`.
fn composed(function: &Function, outer: &RelationTree, inner: &RelationTree) -> Option<RelationTree> {
    let (source, names) = (function.source_call(), function.param_names()?);
    let has_source = |expr: &Expr| expr.has_part(&|part| *part == source);
    let equation = oriented(&inner.holds, &source);
    let (left, op @ (CompareOp::Eq | CompareOp::Close), right) = equation.as_comparison()? else {
        return None;
    };
    let follow_up = left.as_call().filter(|call| {
        call.name == function.name && call.keywords.is_empty() && call.args.len() == names.len()
    })?;
    let shares_a_variable = outer.vars.iter().any(|a| inner.vars.iter().any(|b| a.name == b.name));
    if shares_a_variable || !outer.lets.is_empty() || !inner.lets.is_empty() || !has_source(right) {
        return None;
    }
    let holes: Vec<(&String, &Expr)> = names.iter().zip(&follow_up.args).collect();
    let moved = oriented(&outer.holds, &source).substituted(&holes);
    let holds = tidied(&moved.rewritten(&|part| (part == left).then(|| right.clone())));
    if !has_source(&holds) || holds == moved {
        return None;
    }
    let guards = inner.when.iter().cloned().chain(outer.when.iter().map(|guard| guard.substituted(&holes)));
    let mut tree = RelationTree {
        when: Expr::all(guards).as_ref().map(tidied),
        vars: [&inner.vars[..], &outer.vars].concat(),
        ..RelationTree::new(if op == CompareOp::Close { holds.loosened() } else { holds })
    };
    tree.tolerance.relative = outer.tolerance.relative.max(inner.tolerance.relative);
    tree.tolerance.absolute = outer.tolerance.absolute + 2.0 * inner.tolerance.absolute;
    Some(tree)
}

/// Turned round if it is an equality with the source call on its left.
fn oriented(holds: &Expr, source: &Expr) -> Expr {
    match holds.as_comparison() {
        Some((left, op @ (CompareOp::Eq | CompareOp::Close), right)) if left == source => {
            right.compare(op, left)
        }
        _ => holds.clone(),
    }
}
