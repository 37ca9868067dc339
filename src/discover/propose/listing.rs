//! Relations of a service's list and search operations. They are the catalog's, tried on the parameters that fit.

use indexmap::IndexSet;

use crate::discover::baseline::Baseline;
use crate::discover::bench::Bench;
use crate::discover::candidate::{Candidate, Fitted, Nature, Origin};
use crate::discover::rule::Tier;
use crate::discover::slots::{Slot, call};
use crate::discover::views::{Shape, View};
use crate::domain::Domain;
use crate::domain::naming::{Role, role};
use crate::lang::ast::CompareOp;
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, Value};
use crate::spec::{Catalog, Declaration, Function, RelationTree};
use crate::target::Halt;

pub const OPERATORS: [&str; 5] = ["sort", "page", "filter", "partition", "fields"];

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Sort,
    Page,
    Filter,
    Partition,
    Fields,
}

impl Use {
    fn operator(self) -> &'static str {
        OPERATORS[self as usize]
    }
}

pub fn candidates(bench: &mut Bench<'_, '_>, baseline: &Baseline) -> Result<Vec<Candidate>, Halt> {
    let list = baseline.views.iter().find(|view| matches!(view.shape, Shape::List | Shape::Numbers));
    let mut found = list.map(|view| from_catalog(bench.function, baseline, view)).unwrap_or_default();
    found.retain(|candidate| bench.options.allows(&candidate.operator));
    for slot in baseline.slots.iter().filter(|slot| slot.is_param() && role(&slot.label).is_none()) {
        if bench.options.allows(Use::Fields.operator()) {
            found.extend(named_fields(bench, baseline, slot)?);
        }
    }
    for Candidate { tree, .. } in &mut found {
        *tree = tree.clone().provided(baseline.presence(&[], &tree.holds));
    }
    Ok(found)
}

/// What the function's parameters seem to be for: each use with its catalog entry, and the parameters that it takes.
fn uses(function: &Function, baseline: &Baseline) -> Vec<(Use, &'static str, Vec<usize>)> {
    let params = function.params();
    let with_role =
        |wanted: Option<Role>| (0..params.len()).filter(move |&at| role(&params[at].name) == wanted);
    let is_number = |at: &usize| {
        baseline
            .slots
            .iter()
            .any(|slot| slot.param == *at && slot.is_param() && slot.domain.range().is_some())
    };
    let mut uses: Vec<_> =
        with_role(Some(Role::Order)).map(|at| (Use::Sort, "ordered_list", vec![at])).collect();
    match with_role(Some(Role::PageSize)).find(is_number) {
        Some(size) if function.location.follows_pages() => uses.push((Use::Page, "all_pages", vec![size])),
        Some(size) => {
            let counts_from_one = |at: &usize| {
                !params[*at].domain.fixed().is_some_and(|domain| domain.contains(&Value::Int(0)))
            };
            let number = with_role(Some(Role::PageNumber)).filter(counts_from_one).find(is_number);
            uses.extend(number.map(|at| (Use::Page, "numbered_page", vec![at, size])));
            uses.extend(
                with_role(Some(Role::Offset))
                    .find(is_number)
                    .map(|at| (Use::Page, "offset_page", vec![at, size])),
            );
        }
        None => {}
    }
    for at in with_role(None) {
        let Some(domain @ Domain::Optional(..)) = params[at].domain.fixed() else { continue };
        uses.push((Use::Filter, "filtered_list", vec![at]));
        uses.extend(
            (2..=12)
                .contains(&domain.options().len())
                .then(|| (Use::Partition, "partitioned_list", vec![at])),
        );
    }
    uses
}

fn from_catalog(function: &Function, baseline: &Baseline, view: &View) -> Vec<Candidate> {
    let (catalog, mut found) = (Catalog::built_in(), Vec::new());
    for (usage, entry, places) in uses(function, baseline) {
        // A single page may rightly lose items to another order or filter. All pages may not.
        let nature = match (usage, function.location.follows_pages()) {
            (Use::Page, _) | (Use::Sort, true) => Nature::Contract,
            (Use::Filter, true) => Nature::Structural,
            _ => Nature::Tendency,
        };
        for (known, mut tree) in
            catalog.find(entry).into_iter().flat_map(|entry| entry.trees_for(function, &places, &[]))
        {
            tree.holds = tree
                .holds
                .rewritten(&|part| (part.as_call()?.name == function.name).then(|| view.of_call(part)));
            let by = function.params()[places[0]].name.trim_matches('_');
            let name =
                if usage == Use::Page { known.name.clone() } else { format!("{}_by_{by}", known.name) };
            // A parameter that changes nothing is no filter.
            let lists = tree.holds.as_call().filter(|_| usage == Use::Filter).map(|call| &call.args);
            found.push(Candidate {
                operator: usage.operator().into(),
                telling: lists.map(|lists| lists[0].compare(CompareOp::Ne, &lists[1])),
                chance: Some(1.0),
                ..Candidate::new(&name, Origin::Listing, tree, (Tier::Symmetry, nature))
            });
        }
    }
    found
}

/// That another value of a parameter changes only some fields of the result, if that is what is seen.
fn named_fields(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    slot: &Slot,
) -> Result<Option<Candidate>, Halt> {
    let function = bench.function;
    // For a record, discovery already has a view of each field.
    let Some(view) = baseline.views.iter().find(|view| view.shape == Shape::List) else { return Ok(None) };
    let other = unused_name("other", |name| function.has_param(name));
    let calls = [call(function, &[(slot, Expr::name(&other))]), function.source_call()];
    let vars = vec![Declaration { name: other, expr: slot.declared.clone() }];
    let mut tree = RelationTree { vars, ..RelationTree::of_calls(calls.clone()) };
    let Some(probe) = bench.compile(&tree) else { return Ok(None) };
    let (mut changed, mut kept) = (IndexSet::new(), IndexSet::new());
    for group in bench.observe(&probe, 20.min(bench.affordable() / 100))? {
        let lists: Vec<Value> =
            group.calls.records.iter().filter_map(|record| view.of_output(record.value()?)).collect();
        let [Some(a), Some(b)] = [0, 1].map(|at| lists.get(at).and_then(Value::as_list)) else { continue };
        if a.len() != b.len() {
            return Ok(None);
        }
        for (a, b) in a.iter().zip(b).filter(|(a, _)| matches!(a, Value::Record(_))) {
            let keys = [a, b].into_iter().flat_map(|record| record.items().unwrap_or_default().into_owned());
            for key in keys.map(|key| key.to_python_str()) {
                if a.get(&key) == b.get(&key) { &mut kept } else { &mut changed }.insert(key);
            }
        }
    }
    if changed.is_empty() || kept.is_subset(&changed) {
        return Ok(None);
    }
    let (names, [new, old]) =
        (Expr::list(changed.into_iter().map(Expr::value)), calls.map(|call| view.of_call(&call)));
    tree.holds = Expr::template(
        "without(new, names) == without(old, names)",
        &[("new", &new), ("old", &old), ("names", &names)],
    );
    let (name, origin) = (format!("only_fields_by_{}", slot.label), Origin::Fitted(Fitted::OnlyFields));
    let candidate = Candidate::new(&name, origin, tree, (Tier::Equality, Nature::Tendency));
    Ok(Some(Candidate { operator: Use::Fields.operator().into(), ..candidate }))
}
