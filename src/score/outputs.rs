//! Faults put into outputs, in regions of the input, for a function whose source cannot be changed.

use std::sync::Arc;

use super::distortion::{Distortion, faults};
use super::original::Original;
use super::result::Mutant;
use super::seeded::{Change, Seeded, Shortcuts};
use crate::lang::compare::order;
use crate::lang::{FunctionId, Value};
use crate::sorting::Sorting;

pub fn distortions(unchanged: &Original<'_>, function: FunctionId) -> Vec<Seeded> {
    let groups = unchanged.relations.iter().flat_map(|passing| &passing.groups);
    let records = groups.flat_map(|group| &group.calls.records);
    let records: Vec<_> = records.filter(|record| record.function == function && record.is_call()).collect();
    let declared = &unchanged.spec.functions[function];
    let names: Vec<String> = declared.params().iter().map(|param| param.name.clone()).collect();
    let mut regions = indexmap::IndexSet::from(["True".to_string()]);
    for (at, name) in names.iter().enumerate() {
        regions.extend(regions_of(name, records.iter().map(|record| record.args[at].clone()).collect()));
    }
    let mut kinds = indexmap::IndexSet::<&str>::new();
    for output in records.iter().filter_map(|record| record.value()) {
        kinds.extend(faults(output));
        output.for_each_leaf(&mut |leaf| kinds.extend(faults(leaf)));
    }
    let seed = |region: &String, fault: &'static str| {
        let distortion = Distortion::new(function, &names, region, fault)?;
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
            change: Change::Output(Arc::new(distortion)),
            reach: None,
            samples_apart: Vec::new(),
            is_untraced: false,
            shortcuts: Shortcuts { trusts_samples: false, trusts_reach: false, shares_process: true },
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
    sizes.retain(|size| !size.has_nan());
    sizes.order_by(|a, b| order(a, b).unwrap_or(std::cmp::Ordering::Equal));
    let quartiles = [("<=", sizes.len() / 4), (">=", 3 * sizes.len() / 4)];
    quartiles
        .iter()
        .filter_map(|(sign, at)| Some(format!("{measure} {sign} {:#}", sizes.get(*at)?)))
        .collect()
}
