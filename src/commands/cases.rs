//! The groups that a check would use, for export.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::refusal::unless_cancelled;
use super::{Context, Refusal};
use crate::check::{Case, Cases};
use crate::lang::Kind;
use crate::lang::ast::Callee;
use crate::spec::{Relation, Spec};

pub struct Request {
    /// The names of relations. With none, all are exported.
    pub only: Vec<String>,
    /// For each relation.
    pub groups: u64,
    pub kind: Cases,
    pub keeps_only_failures: bool,
}

/// The columns for the variables of all relations, and for as many calls as most groups make.
pub struct Columns {
    pub variables: IndexSet<String>,
    pub calls: usize,
    pub has_results: bool,
}

pub struct Exported {
    pub columns: Columns,
    pub has_failure: bool,
}

/// Gives `each` every case as soon as it is there, with the name of its relation.
pub fn run(
    specs: &[Spec],
    request: &Request,
    mut each: impl FnMut(&Columns, &str, &Case),
    context: &Context<'_>,
) -> Result<Exported, Refusal> {
    let mut all = context.choose(specs, &request.only)?;
    all.iter_mut().for_each(|chosen| chosen.relations.retain(|relation| !relation.text.is_expectation));
    let relations = || all.iter().flat_map(|chosen| chosen.relations.iter().copied());
    let columns = Columns {
        variables: relations().flat_map(Relation::variable_names).collect(),
        calls: relations().map(call_sites).fold(1, usize::max),
        has_results: request.kind == Cases::Judged,
    };
    let (mut has_failure, mut has_group) = (false, false);
    for chosen in &all {
        let mut session = context.open(chosen.spec, chosen.functions())?;
        for relation in &chosen.relations {
            let given = crate::check::cases(&mut session, relation, request.groups, request.kind, |case| {
                (has_failure, has_group) = (has_failure || case.has_failed, true);
                if case.has_failed || !request.keeps_only_failures {
                    each(&columns, relation.name(), &case);
                }
            });
            unless_cancelled(chosen.spec, given)?;
        }
    }
    if !has_group {
        let help = "`mumt check` names the constraint that discards them";
        return Err(Refusal::with_help("no valid group was found", help));
    }
    Ok(Exported { columns, has_failure })
}

/// The different calls that the relation writes out.
fn call_sites(relation: &Relation) -> usize {
    let (mut sites, guard) = (HashSet::new(), relation.when.iter().map(|guard| &guard.0));
    for expr in relation.lets.iter().chain(guard).chain([&relation.holds]) {
        expr.walk(&mut |node| {
            if matches!(&node.kind, Kind::Call(call) if matches!(call.callee, Callee::Function(_))) {
                sites.insert(node.to_string());
            }
        });
    }
    sites.len()
}
