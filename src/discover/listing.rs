//! Relations of a service's list and search operations. They are the catalog's, tried on the parameters that fit.

use indexmap::IndexSet;

use super::baseline::Baseline;
use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use super::slots::call;
use super::views::{Shape, View};
use crate::domain::Domain;
use crate::domain::naming::{Role, role};
use crate::engine::Label;
use crate::groups::Group;
use crate::lang::rewrite::unused_name;
use crate::lang::{Kind, Value, parse};
use crate::spec::{Catalog, RelationText};
use crate::target::Halt;

const SCREENED: usize = 60;
pub const OPERATORS: [&str; 5] = ["sort", "page", "filter", "partition", "fields"];

pub fn candidates(bench: &mut Bench<'_, '_>, baseline: &Baseline) -> Result<Vec<Candidate>, Halt> {
    let mut ideas = Vec::new();
    if let Some(view) = baseline.views.iter().find(|view| matches!(view.shape, Shape::List | Shape::Numbers))
    {
        ideas = from_catalog(bench, baseline, view);
    }
    for slot in baseline.slots.iter().filter(|slot| slot.is_param() && role(&slot.label).is_none()) {
        ideas.extend(named_fields(bench, baseline, slot)?);
    }
    let mut found = Vec::new();
    for mut idea in ideas {
        idea.text.when = baseline
            .presence(&[], &idea.text.holds.content, idea.text.when.take().map(|it| it.content))
            .map(Into::into);
        let Some(relation) = bench.compile(&idea.text) else { continue };
        let judge = bench.session.judge(&relation, bench.session.draws("sources"));
        let mut groups = judge.plan.sample(SCREENED.min(bench.affordable() / 30).max(6));
        bench.run(&judge, &mut groups)?;
        let labels = bench.session.label(&judge, &mut groups)?;
        let count = |wanted: Label| labels.iter().filter(|label| **label == wanted).count() as f64;
        let share = count(Label::Pass) / (count(Label::Pass) + count(Label::Violation)).max(1.0);
        // A parameter that changes nothing is no filter.
        let has_effect =
            |group: &Group| group.calls.records.iter().any(|it| it.outcome != group.calls.records[0].outcome);
        let is_idle = idea.operator == "filter" && !groups.iter().any(has_effect);
        if !is_idle
            && (count(Label::Pass) >= 3.0
                || (idea.nature == Nature::Contract && count(Label::Violation) > 0.0))
        {
            found.push(Candidate { share, ..idea });
        }
    }
    Ok(found)
}

fn from_catalog(bench: &Bench<'_, '_>, baseline: &Baseline, view: &View) -> Vec<Candidate> {
    let (function, catalog) = (bench.function, Catalog::built_in());
    let with_role = |wanted: Option<Role>| {
        (0..function.params().len()).filter(move |&at| role(&function.params()[at].name) == wanted)
    };
    let is_number = |at: &usize| {
        baseline
            .slots
            .iter()
            .any(|slot| slot.param == *at && slot.is_param() && slot.domain.range().is_some())
    };
    let size = with_role(Some(Role::PageSize)).find(is_number);
    // A single page may rightly lose items to another order or filter. All pages may not.
    let is_whole = function.location.follows_pages();
    let on_whole = |nature| if is_whole { nature } else { Nature::Tendency };
    let mut uses: Vec<(&str, &str, Vec<usize>, Nature)> = Vec::new();
    uses.extend(
        with_role(Some(Role::Order)).map(|at| ("sort", "ordered_list", vec![at], on_whole(Nature::Contract))),
    );
    uses.extend(size.filter(|_| is_whole).map(|size| ("page", "all_pages", vec![size], Nature::Contract)));
    for (entry, wanted) in
        [("numbered_page", Role::PageNumber), ("offset_page", Role::Offset)].into_iter().filter(|_| !is_whole)
    {
        let counts_from_one = |at: &usize| {
            wanted == Role::Offset
                || !function.params()[*at].domain.fixed().is_some_and(|it| it.contains(&Value::Int(0)))
        };
        uses.extend(
            with_role(Some(wanted))
                .filter(counts_from_one)
                .find(is_number)
                .zip(size)
                .map(|(at, size)| ("page", entry, vec![at, size], Nature::Contract)),
        );
    }
    for at in with_role(None) {
        let Some(domain @ Domain::Optional(..)) = function.params()[at].domain.fixed() else { continue };
        uses.push(("filter", "filtered_list", vec![at], on_whole(Nature::Structural)));
        uses.extend(
            (2..=12)
                .contains(&domain.options().len())
                .then(|| ("partition", "partitioned_list", vec![at], Nature::Tendency)),
        );
    }
    let seen_through = |holds: &str| {
        let viewed = |expr: &crate::lang::Expr| {
            matches!(&expr.kind, Kind::Call(it) if it.name == function.name)
                .then(|| parse(&view.of_call(&expr.to_string())).ok())
                .flatten()
        };
        parse(holds).map_or(holds.into(), |expr| expr.rewritten(&viewed).to_string())
    };
    let mut ideas = Vec::new();
    for (operator, entry, places, nature) in uses {
        for text in
            catalog.find(entry).into_iter().flat_map(|entry| entry.relations_for(function, &places, &[]))
        {
            let own = text.name.strip_prefix(&format!("{}_", function.name)).unwrap_or(&text.name);
            let name = if operator == "page" {
                own.into()
            } else {
                format!("{own}_by_{}", function.params()[places[0]].name.trim_matches('_'))
            };
            let text = RelationText {
                name,
                holds: seen_through(&text.holds.content).into(),
                is_from_catalog: false,
                ..text
            };
            ideas.push(Candidate {
                operator: operator.into(),
                text,
                tier: Tier::Symmetry,
                nature,
                chance: Some(1.0),
                ..Candidate::default()
            });
        }
    }
    ideas
}

/// That another value of a parameter changes only some fields of the result, if that is what is seen.
fn named_fields(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    slot: &super::slots::Slot,
) -> Result<Option<Candidate>, Halt> {
    let function = bench.function;
    // For a record, discovery already has a view of each field.
    let Some(view) = baseline.views.iter().find(|view| view.shape == Shape::List) else { return Ok(None) };
    let other = unused_name("other", |name| function.params().iter().any(|param| param.name == name));
    let [new, old] = [call(function, &[(slot, &|_| other.clone())]), call(function, &[])];
    let vars = [format!("{other}: {}", slot.declared)];
    let Some(probe) = bench.probe(&[&new, &old], &vars, None) else { return Ok(None) };
    let (mut changed, mut kept) = (IndexSet::new(), IndexSet::new());
    for group in bench.observe(&probe, 20.min(bench.affordable() / 100))? {
        let lists: Vec<Value> =
            group.calls.records.iter().filter_map(|it| view.of_output(it.value()?)).collect();
        let [Some(a), Some(b)] = [0, 1].map(|at| lists.get(at).and_then(Value::as_list)) else { continue };
        if a.len() != b.len() {
            return Ok(None);
        }
        for (a, b) in a.iter().zip(b).filter(|(a, _)| matches!(a, Value::Record(_))) {
            for key in [a, b]
                .into_iter()
                .flat_map(|it| it.items().unwrap_or_default().into_owned())
                .map(|key| key.to_python_str())
            {
                if a.get(&key) == b.get(&key) { &mut kept } else { &mut changed }.insert(key);
            }
        }
    }
    if changed.is_empty() || kept.is_subset(&changed) {
        return Ok(None);
    }
    let names = Value::list(changed.into_iter().map(Value::from));
    let holds =
        format!("without({}, {names:#}) == without({}, {names:#})", view.of_call(&new), view.of_call(&old));
    let mut candidate =
        Candidate::new(format!("only_fields_by_{}", slot.label), holds, Tier::Equality, Nature::Tendency);
    (candidate.operator, candidate.text.vars) = ("fields".into(), vars.map(Into::into).into());
    Ok(Some(candidate))
}
