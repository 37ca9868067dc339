//! Faults put into outputs, in regions of the input, for a function whose source cannot be changed.

use std::sync::Arc;

use super::original::Original;
use super::result::Mutant;
use super::seeded::{Change, Seeded, Shortcuts};
use crate::lang::compare::order;
use crate::lang::{Formula, FunctionId, Value};
use crate::spec::Spec;
use crate::target::Distortion;

/// What becomes of each number, truth value or text `x` in an output, or of an output that is a list.
fn faults(value: &Value) -> &'static [&'static str] {
    match value {
        Value::Bool(_) => &["not x"],
        Value::Text(_) => &["x + '!'", "x[1:]"],
        Value::List(_) => &["x[1:]", "x[::-1]"],
        Value::Duration(_) => &["x + timedelta(days=1)", "2 * x", "-x"],
        number if number.is_number() => &["x + 1", "2 * x", "-x"],
        _ => &[],
    }
}

pub fn distortions(spec: &Spec, unchanged: &Original<'_>, function: FunctionId) -> Vec<Seeded> {
    let records = unchanged.relations.iter().flat_map(|it| &it.groups).flat_map(|it| &it.calls.records);
    let records: Vec<_> = records.filter(|it| it.function == function && it.is_call()).collect();
    let declared = &spec.functions[function];
    let names: Vec<String> = declared.params().iter().map(|it| it.name.clone()).collect();
    let mut regions = indexmap::IndexSet::from(["True".to_string()]);
    for (at, name) in names.iter().enumerate() {
        regions.extend(regions_of(name, records.iter().map(|it| it.args[at].clone()).collect()));
    }
    let mut kinds = indexmap::IndexSet::<&str>::new();
    for output in records.iter().filter_map(|it| it.value()) {
        kinds.extend(faults(output));
        output.for_each_leaf(&mut |leaf| kinds.extend(faults(leaf)));
    }
    let known = Arc::default();
    let seed = |region: &String, fault: &'static str| {
        let (inside, change) = (Formula::new(region, &names)?, Formula::new(fault, &["x".into()])?);
        let apply = Arc::new(move |called: FunctionId, args: &[Value], output: Value| {
            let mut distort = |it: &Value| {
                faults(it)
                    .contains(&fault)
                    .then(|| change.value(std::slice::from_ref(it)))
                    .flatten()
                    .unwrap_or_else(|| it.clone())
            };
            match called == function && inside.is_true(args) {
                true if faults(&output).contains(&fault) => distort(&output),
                true => output.map_leaves(&mut distort),
                false => output,
            }
        });
        let after =
            if region == "True" { format!("{fault} everywhere") } else { format!("{fault} when {region}") };
        let mutant = Mutant {
            id: format!("{}: x -> {after}", declared.name),
            operator: "OUTPUT".into(),
            before: "x".into(),
            after,
            ..Mutant::default()
        };
        Some(Seeded {
            mutant,
            change: Change::Output(Distortion { apply, known: Arc::clone(&known) }),
            reach: None,
            is_untraced: false,
            shortcuts: Shortcuts { trusts_reach: false, shares_process: true },
        })
    };
    regions.iter().flat_map(|region| kinds.iter().filter_map(|fault| seed(region, fault))).collect()
}

/// Each value of a parameter that has few; otherwise its lowest and highest quarters, or those of its length.
fn regions_of(name: &str, values: Vec<Value>) -> Vec<String> {
    let distinct: indexmap::IndexSet<&Value> = values.iter().collect();
    if distinct.len() <= 4 {
        return distinct.iter().map(|value| format!("{name} == {value:#}")).collect();
    }
    let is_number = values.iter().all(Value::is_number);
    let measure = if is_number { name.to_string() } else { format!("len({name})") };
    let mut sizes: Vec<Value> =
        if is_number { values } else { values.iter().filter_map(Value::length).map(Value::from).collect() };
    sizes.retain(|it| !it.has_nan());
    sizes.sort_by(|a, b| order(a, b).unwrap_or(std::cmp::Ordering::Equal));
    let quartiles = [("<=", sizes.len() / 4), (">=", 3 * sizes.len() / 4)];
    quartiles
        .iter()
        .filter_map(|(sign, at)| Some(format!("{measure} {sign} {:#}", sizes.get(*at)?)))
        .collect()
}
