//! A sample of passing and failing groups, laid over the two inputs that best tell them apart.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::condition::Example;
use super::counterexample::{Counterexample, show};
use super::zone::neighbours;
use crate::domain::Dice;
use crate::engine::{Finding, Label, Session};
use crate::groups::{Draws, Group};
use crate::lang::Value;
use crate::lang::rewrite::field_of;
use crate::sorting::Sorting;
use crate::spec::Relation;
use crate::target::Halt;

/// The relations that get a sample to plot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Plots {
    #[default]
    None,
    Failures,
    All,
}

const SURVEYED: usize = 500;
/// With fewer failures than this, more are sought next to those known.
const ENOUGH_FAILURES: usize = 25;
const SHOWN_GROUPS: usize = 6;
const MOST_INPUTS: usize = 10;
const MOST_CATEGORIES: usize = 8;
const BINS: usize = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scatter {
    /// None, one or two. Each has a value for every group.
    pub axes: Vec<Axis>,
    pub failed: Vec<bool>,
    /// The place of the counterexample among them.
    pub smallest: Option<usize>,
    /// Failures were rare, so some were sought out.
    pub is_enriched: bool,
    /// A few groups in full, each with whether it failed.
    pub samples: Vec<(bool, Counterexample)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    pub values: Vec<Option<f64>>,
    /// If there are any, a value is a place among them.
    pub categories: Vec<String>,
    /// A value is a time on the calendar, in seconds since 1970.
    #[serde(default)]
    pub is_time: bool,
}

pub fn scatter(
    session: &mut Session<'_>,
    relation: &Relation,
    finding: Option<&Finding>,
    time: Duration,
) -> Result<Scatter, Halt> {
    let (start, judge) =
        (Instant::now(), session.judge(relation, Draws { patient: true, ..session.draws("plot") }));
    let mut groups = session.survey(&judge, SURVEYED, start + time / 2)?;
    groups.retain(|(_, label)| *label != Label::Silent);
    let shown = groups
        .iter()
        .take(SHOWN_GROUPS)
        .map(|(group, label)| (*label != Label::Pass, show(&judge.plan, group.clone())));
    let mut scatter = Scatter { samples: shown.collect(), ..Scatter::default() };
    let example = |(group, label): (Group, Label)| Example { vars: group.vars, inside: label != Label::Pass };
    let mut known: Vec<Example> = groups.into_iter().map(example).collect();
    if let Some(finding) = finding {
        known.retain(|it| it.vars != finding.group.vars);
        scatter.smallest = Some(known.len());
        known.push(Example { vars: finding.group.vars.clone(), inside: true });
        scatter.is_enriched = known.iter().filter(|it| it.inside).count() < ENOUGH_FAILURES;
    }
    if scatter.is_enriched {
        let mut points = neighbours(&known, Dice::new(session.seed, 0));
        points.truncate((time.saturating_sub(start.elapsed()).as_secs_f64() / session.pace()) as usize);
        known.extend(
            session.label_points(&judge, points)?.into_iter().filter(|it| it.1 != Label::Silent).map(example),
        );
    }
    scatter.failed = known.iter().map(|it| it.inside).collect();
    let mut inputs = Vec::new();
    for (at, name) in relation.variable_names().iter().enumerate() {
        measure(name, &known.iter().map(|it| &it.vars[at]).collect::<Vec<_>>(), &mut inputs);
    }
    inputs.retain(|axis| axis.values.iter().any(|it| *it != axis.values[0]));
    inputs.truncate(MOST_INPUTS);
    scatter.axes = most_telling(inputs, &scatter.failed);
    Ok(scatter)
}

/// Adds the ways to put `values` on an axis.
fn measure(label: &str, values: &[&Value], axes: &mut Vec<Axis>) {
    let is_time = values.iter().any(|it| seconds(it).is_some());
    let mut add = |label: String, of: &dyn Fn(&Value) -> Option<f64>| {
        let values: Vec<Option<f64>> = values.iter().map(|it| of(it).filter(|x| x.abs() < 1e300)).collect();
        axes.extend((values.iter().flatten().count() * 2 > values.len()).then(|| Axis {
            label,
            values,
            is_time,
            ..Axis::default()
        }));
    };
    let mut kinds = Vec::from_iter(values.iter().copied().collect::<indexmap::IndexSet<_>>());
    let present = || values.iter().filter(|it| ***it != Value::None);
    let numbers = |value: &Value| {
        value.as_list().map(|items| items.iter().filter_map(Value::as_f64).collect::<Vec<_>>())
    };
    match present().next() {
        Some(_) if kinds.len() <= MOST_CATEGORIES => {
            kinds.order_by(|a, b| {
                a.as_f64()
                    .unwrap_or(f64::MIN)
                    .total_cmp(&b.as_f64().unwrap_or(f64::MIN))
                    .then_with(|| a.to_string().cmp(&b.to_string()))
            });
            let places = values
                .iter()
                .map(|value| kinds.iter().position(|it| it == value).map(|at| at as f64))
                .collect();
            axes.push(Axis {
                label: label.into(),
                values: places,
                categories: kinds.iter().map(|it| it.to_string()).collect(),
                is_time: false,
            });
        }
        Some(Value::Recipe(recipe)) => {
            for name in recipe.names.iter().flat_map(|names| names.iter()).take(MOST_INPUTS) {
                let column: Vec<&Value> = values
                    .iter()
                    .map(|it| it.as_recipe().and_then(|own| own.argument(name)).unwrap_or(&Value::None))
                    .collect();
                measure(&format!("{label}.{name}"), &column, axes);
            }
        }
        Some(Value::Record(fields)) => {
            for key in fields.keys().take(MOST_INPUTS) {
                let column: Vec<&Value> =
                    values.iter().map(|it| it.get(&key.0.to_python_str()).unwrap_or(&Value::None)).collect();
                measure(&field_of(label, &key.0), &column, axes);
            }
        }
        Some(Value::List(items))
            if items.len() <= 4 && present().all(|it| it.length() == Some(items.len())) =>
        {
            for at in 0..items.len() {
                let column: Vec<&Value> =
                    values.iter().map(|it| it.as_list().map_or(&Value::None, |items| &items[at])).collect();
                measure(&format!("{label}[{at}]"), &column, axes);
            }
        }
        Some(Value::Date(_) | Value::Moment(_)) => add(label.into(), &seconds),
        Some(first) if first.is_number() => add(label.into(), &Value::as_f64),
        _ => {
            add(format!("len({label})"), &|it| it.length().map(|length| length as f64));
            add(format!("len(set({label}))"), &|it| {
                Some(it.items().ok()?.iter().collect::<std::collections::HashSet<_>>().len() as f64)
            });
            add(format!("min({label})"), &|it| numbers(it)?.into_iter().reduce(f64::min));
            add(format!("max({label})"), &|it| numbers(it)?.into_iter().reduce(f64::max));
        }
    }
}

/// Since 1970, by the calendar and the clock on the wall.
fn seconds(value: &Value) -> Option<f64> {
    let wall = match value {
        Value::Moment(moment) => moment.wall,
        Value::Date(date) => date.at(0, 0, 0, 0),
        _ => return None,
    };
    Some(wall.duration_since(jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0)).as_secs_f64())
}

/// Each value's bin: by rank, with the signs and zero kept apart.
fn bins(axis: &Axis) -> Vec<(i8, usize)> {
    let mut sorted: Vec<f64> = axis.values.iter().flatten().copied().collect();
    sorted.order_by(f64::total_cmp);
    let bin = |x: f64| {
        (
            x.partial_cmp(&0.0).map_or(0, |it| it as i8),
            sorted.partition_point(|it| *it < x) * BINS / sorted.len(),
        )
    };
    axis.values
        .iter()
        .map(|value| {
            value.map_or((2, 0), |x| if axis.categories.is_empty() { bin(x) } else { (0, x as usize) })
        })
        .collect()
}

/// The two inputs whose cells mix passing and failing groups least. A difference of two must earn its place.
fn most_telling(mut axes: Vec<Axis>, failed: &[bool]) -> Vec<Axis> {
    let plain = axes.len();
    for (a, b) in (0..plain).flat_map(|b| (0..b).map(move |a| (a, b))) {
        if axes[a].categories.is_empty()
            && axes[b].categories.is_empty()
            && axes[a].is_time == axes[b].is_time
        {
            let (unit, remark) = if axes[a].is_time { (86_400.0, " (days)") } else { (1.0, "") };
            let values = axes[a]
                .values
                .iter()
                .zip(&axes[b].values)
                .map(|(x, y)| Some(((*x)? - (*y)?) / unit))
                .collect();
            axes.push(Axis {
                label: format!("{} - {}{remark}", axes[a].label, axes[b].label),
                values,
                ..Axis::default()
            });
        }
    }
    let binned: Vec<_> = axes.iter().map(bins).collect();
    let failures = failed.iter().filter(|it| **it).count();
    let rarer = failures.min(failed.len() - failures) as f64;
    let mixing = |&(a, b): &(usize, usize)| {
        let mut cells = HashMap::<_, [u32; 2]>::new();
        (0..failed.len()).for_each(|at| {
            cells.entry((binned[a][at], binned[b][at])).or_default()[usize::from(failed[at])] += 1
        });
        let mixed: u32 = cells.values().map(|[pass, fail]| 100 * pass * fail / (pass + fail)).sum();
        mixed + (8.0 * rarer) as u32 * (u32::from(a >= plain) + u32::from(b >= plain))
    };
    let Some((mut x, mut y)) = (0..axes.len()).flat_map(|b| (0..b).map(move |a| (a, b))).min_by_key(mixing)
    else {
        return axes;
    };
    // Names read better down the side.
    if !axes[x].categories.is_empty() {
        (x, y) = (y, x);
    }
    vec![axes[x].clone(), axes[y].clone()]
}
