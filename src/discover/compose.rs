//! Two relations into one: the first applied to the second's follow-up.

use std::collections::HashSet;

use super::candidate::{Candidate, Nature, Tier};
use super::constants::tidy;
use super::memory::essence;
use super::slots::call;
use crate::lang::ast::CompareOp;
use crate::lang::{Expr, Kind};
use crate::spec::{Function, RelationText};

/// The compositions of `relations` that are about `function`, each pair once.
pub fn compositions(function: &Function, relations: &[RelationText]) -> Vec<Candidate> {
    let pairs = relations
        .iter()
        .enumerate()
        .flat_map(|(at, first)| relations[..at].iter().map(move |second| (first, second)));
    let mut seen: HashSet<String> = relations.iter().map(|it| essence(&it.holds.content)).collect();
    let composed = pairs.filter_map(|(a, b)| compose(function, a, b).or_else(|| compose(function, b, a)));
    composed.filter(|it| seen.insert(essence(&it.text.holds.content))).collect()
}

/// With `inner` as `f(T(x)) == R(f(x))`: `outer` at `T(x)`, and then `R(f(x))` for `f(T(x))`.
fn compose(function: &Function, outer: &RelationText, inner: &RelationText) -> Option<Candidate> {
    let (source, names) = (call(function, &[]), function.param_names()?);
    let Kind::Compare(left, rest, _) = oriented(inner, &source)?.kind else { return None };
    let (Kind::Call(follow_up), [(op @ (CompareOp::Eq | CompareOp::Close), right)]) = (&left.kind, &rest[..])
    else {
        return None;
    };
    let name_of =
        |text: &crate::spec::Text| text.content.split(':').next().map(|name| name.trim().to_string());
    let shares_a_variable = outer.vars.iter().any(|a| inner.vars.iter().any(|b| name_of(a) == name_of(b)));
    let is_plain = follow_up.name == function.name
        && follow_up.keywords.is_empty()
        && follow_up.args.len() == names.len();
    let has_lets = !outer.lets.is_empty() || !inner.lets.is_empty();
    if !is_plain || shares_a_variable || has_lets || !right.to_string().contains(&source) {
        return None;
    }
    let holes: Vec<(&str, Expr)> =
        names.iter().map(String::as_str).zip(follow_up.args.iter().cloned()).collect();
    let moved = oriented(outer, &source)?.substituted(&holes);
    let mut composed = moved.rewritten(&|part| (part.to_string() == left.to_string()).then(|| right.clone()));
    if let (CompareOp::Close, Kind::Compare(_, rest, _)) = (op, &mut composed.kind) {
        rest.iter_mut().filter(|(op, _)| *op == CompareOp::Eq).for_each(|(op, _)| *op = CompareOp::Close);
    }
    let holds = Some(tidy(&composed.to_string()))
        .filter(|holds| holds.contains(&source) && *holds != moved.to_string())?;
    let guards = [
        inner.when.as_ref().map(|it| it.parse()),
        outer.when.as_ref().map(|it| it.parse().map(|it| it.substituted(&holes))),
    ];
    let guards: Vec<String> =
        guards.into_iter().flatten().flatten().map(|guard| format!("({guard})")).collect();
    let mut candidate =
        Candidate::new(format!("{}_then_{}", inner.name, outer.name), holds, Tier::Bound, Nature::Tendency);
    candidate.operator = "compose".into();
    candidate.text.when = (!guards.is_empty()).then(|| tidy(&guards.join(" and ")).into());
    candidate.text.vars = inner.vars.iter().chain(&outer.vars).map(|it| it.content.as_str().into()).collect();
    candidate.text.tolerance.relative = outer.tolerance.relative.max(inner.tolerance.relative);
    candidate.text.tolerance.absolute = outer.tolerance.absolute + 2.0 * inner.tolerance.absolute;
    Some(candidate)
}

/// The relation, turned round if it is an equality with the source call on its left.
fn oriented(relation: &RelationText, source: &str) -> Option<Expr> {
    let mut expr = relation.holds.parse().ok()?;
    if let Kind::Compare(left, rest, _) = &mut expr.kind
        && let [(CompareOp::Eq | CompareOp::Close, right)] = &mut rest[..]
        && left.to_string() == source
    {
        std::mem::swap(&mut **left, right);
    }
    Some(expr)
}
