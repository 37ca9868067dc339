//! Proposes the catalog's relations for a function that has the name of one of its entries.

use super::names;
use crate::discover::candidate::{Candidate, Intent, Nature, Origin};
use crate::discover::rule::Tier;
use crate::discover::weigh::policy::LEAST_FOR_NAMESAKE;
use crate::lang::Expr;
use crate::lang::ast::CompareOp;
use crate::spec::{Catalog, Function, Param, RelationText, RelationTree};

/// Many special functions are meant as approximations.
const TOLERANCE: f64 = 1e-6;

pub fn candidates(function: &Function) -> Vec<Candidate> {
    let Some(entry) = Catalog::namesake(&names::words(function)) else { return Vec::new() };
    let parts = function.params().split_at_checked(entry.params.len());
    // The entry knows nothing of further parameters, so they must be left out.
    let Some((cast, further)) = parts.filter(|(_, further)| further.iter().all(is_optional)) else {
        return Vec::new();
    };
    let absent = further.iter().map(|param| Expr::name(&param.name).compare(CompareOp::Is, &Expr::default()));
    let present =
        cast.iter().filter(|param| is_optional(param)).map(|param| Expr::name(&param.name).is_present());
    let tests = absent.chain(present);
    let candidate = |(place, (known, tree)): (usize, (&RelationText, RelationTree))| {
        let mut tree = tree.provided(tests.clone());
        tree.tolerance.relative = tree.tolerance.relative.max(TOLERANCE);
        let reason = format!("the catalog has this relation for `{}`", entry.name);
        Candidate {
            intent: Some(Intent { least: LEAST_FOR_NAMESAKE, reason }),
            ..Candidate::new(&known.name, Origin::Namesake(place), tree, (Tier::Identity, Nature::Tendency))
        }
    };
    let places: Vec<usize> = (0..cast.len()).collect();
    entry.trees_for(function, &places, &[]).into_iter().enumerate().map(candidate).collect()
}

fn is_optional(param: &Param) -> bool {
    param.written.as_ref().and_then(Expr::as_call).is_some_and(|domain| domain.name == "optional")
}
