//! The shrinker's passes that change several values at once. Each proposes simpler values, the boldest first.

use crate::domain::round_to;
use crate::domain::simplify::{Candidates, cuts, replaced, simpler_letters, simpler_numbers, without};
use crate::lang::{Step, Value, arith, ast::BinaryOp};

pub type Proposals<'a> = Candidates<'a, Vec<Value>>;

/// Cuts the same places out of all lists of one length, such as values and their weights.
pub fn cut_together(vars: &[Value]) -> Proposals<'_> {
    let length =
        |value: &Value| value.as_list().map(<[Value]>::len).or(value.as_text().map(|it| it.chars().count()));
    let mut lengths: Vec<usize> = vars.iter().filter_map(length).collect();
    lengths.sort_unstable();
    lengths.dedup();
    Box::new(lengths.into_iter().flat_map(move |common| {
        cuts(common, 0).flat_map(move |cut| {
            let shorten = |value: &Value, counts: bool| match (value.as_list(), value) {
                (Some(items), _) if items.len() == common => Value::list(without(items, cut.clone())),
                (_, Value::Text(text)) if length(value) == Some(common) => {
                    without(&text.chars().collect::<Vec<_>>(), cut.clone())
                        .into_iter()
                        .collect::<String>()
                        .into()
                }
                // A number may be the length itself, or an index past the cut.
                (_, Value::Int(n)) if counts && (cut.end as i64..=common as i64).contains(n) => {
                    Value::Int(n - cut.len() as i64)
                }
                _ => value.clone(),
            };
            [false, true].map(|counts| vars.iter().map(|value| shorten(value, counts)).collect())
        })
    }))
}

/// Cuts the same piece out of all texts and lists that have it equally far from one of their ends. That keeps the
/// edits by which they differ.
pub fn cut_at_ends(vars: &[Value]) -> Proposals<'_> {
    let pieces = |value: &Value| {
        matches!(value, Value::Text(_) | Value::List(_))
            .then(|| value.items().unwrap_or_default().into_owned())
    };
    let all: Vec<Option<Vec<Value>>> = vars.iter().map(pieces).collect();
    let lead =
        all.iter().flatten().next().filter(|_| all.iter().flatten().count() > 1).cloned().unwrap_or_default();
    Box::new(cuts(lead.len(), 0).filter_map(move |cut| {
        let shorten = |(value, items): (&Value, &Option<Vec<Value>>)| {
            let items = items.as_ref()?;
            let from_end = (cut.start + items.len()).checked_sub(lead.len());
            let has_it = |start: &usize| items.get(*start..start + cut.len()) == Some(&lead[cut.clone()]);
            let start = [Some(cut.start), from_end].into_iter().flatten().find(has_it)?;
            let left = without(items, start..start + cut.len());
            Some(match value {
                Value::Text(_) => left.iter().filter_map(Value::as_text).collect::<String>().into(),
                _ => Value::list(left),
            })
        };
        let shortened: Vec<Option<Value>> = vars.iter().zip(&all).map(shorten).collect();
        let is_shared = shortened.iter().flatten().count() > 1;
        is_shared
            .then(|| shortened.into_iter().zip(vars).map(|(new, old)| new.unwrap_or(old.clone())).collect())
    }))
}

/// Takes calls out of a sequence that can only go together: two of them, or one while a size or a place is lowered,
/// or while an argument becomes that of another call.
pub fn shorten_sequences(vars: &[Value]) -> Proposals<'_> {
    const LONGEST: usize = 24;
    let is_call = |item: &Value| item.as_recipe().is_some_and(|recipe| recipe.step == Step::Planned);
    let sequences = vars.iter().enumerate().filter_map(move |(at, value)| {
        Some((at, value.as_list().filter(|calls| calls.len() <= LONGEST && calls.iter().all(is_call))?))
    });
    Box::new(sequences.flat_map(move |(at, calls)| {
        (0..calls.len()).flat_map(move |gone| {
            let left = without(calls, gone..gone + 1);
            let with = |calls: Vec<Value>| replaced(vars, at, Value::list(calls));
            let mut all: Vec<Vec<Value>> =
                (gone..left.len()).map(|other| with(without(&left, other..other + 1))).collect();
            let shorter = with(left);
            let known: indexmap::IndexSet<&Value> =
                Value::leaves(vars).into_iter().take(2 * LONGEST).collect();
            for (place, leaf) in Value::leaves(&shorter).into_iter().enumerate().take(2 * LONGEST) {
                let steps = leaf
                    .as_i64()
                    .into_iter()
                    .flat_map(|n| [-1, 1].map(|step| Value::Int(n.saturating_add(step))));
                let others = known
                    .iter()
                    .filter(|other| other.type_name() == leaf.type_name())
                    .take(6)
                    .map(|&other| other.clone());
                all.extend(steps.chain(others).map(|new| Value::with_leaf(&shorter, place, &new)));
            }
            all
        })
    }))
}

/// Scales and rounds all numbers alike, which keeps their order and their ties.
pub fn rescale(vars: &[Value]) -> Proposals<'_> {
    let size = Value::placed_numbers(vars)
        .iter()
        .filter_map(|(_, leaf)| leaf.as_f64())
        .fold(0.0, |size, x| x.abs().max(size));
    let factors =
        [1.0, 2.0, 3.0, 5.0, 10.0, 100.0].map(|to| to / size).into_iter().chain([0.1, 0.5, 1.0, 10.0]);
    Box::new((0..3).flat_map(move |places| {
        factors.clone().filter(|factor| factor.is_finite()).map(move |factor| {
            Value::with_leaves(vars, |_, leaf| {
                let x = leaf.as_f64().filter(|_| leaf.is_number())? * factor;
                Some(Value::Float(round_to(x, if leaf.is_float() { places } else { 0 })))
            })
        })
    }))
}

/// Changes all copies of a number or a text at once.
pub fn change_equal_values(vars: &[Value]) -> Proposals<'_> {
    let mut counts = indexmap::IndexMap::<&Value, usize>::new();
    Value::leaves(vars).into_iter().for_each(|leaf| *counts.entry(leaf).or_default() += 1);
    Box::new(counts.into_iter().filter(|(leaf, count)| *count > 1 && leaf.is_number()).flat_map(
        move |(old, _)| {
            let simpler = simpler_numbers(old, &Value::Int(0)).into_iter();
            simpler.map(move |new| Value::with_leaves(vars, |_, leaf| (leaf == old).then(|| new.clone())))
        },
    ))
}

/// Exchanges two letters everywhere, which keeps the pattern of repeats.
pub fn rename_letters(vars: &[Value]) -> Proposals<'_> {
    let letters: indexmap::IndexSet<char> =
        Value::leaves(vars).into_iter().filter_map(Value::as_text).flat_map(str::chars).collect();
    Box::new(letters.into_iter().flat_map(move |old| {
        simpler_letters(old, None).into_iter().map(move |new| {
            let rename = |c| {
                if c == old {
                    new
                } else if c == new {
                    old
                } else {
                    c
                }
            };
            Value::with_leaves(vars, |_, leaf| {
                Some(leaf.as_text()?.chars().map(rename).collect::<String>().into())
            })
        })
    }))
}

/// For each simpler value of `lead`, the step that gets there.
fn steps(lead: &Value) -> impl Iterator<Item = Value> + '_ {
    simpler_numbers(lead, &Value::Int(0))
        .into_iter()
        .filter_map(move |new| arith::binary(BinaryOp::Sub, &new, lead).ok())
}

/// Moves all numbers by the same amount, which keeps their differences.
pub fn shift(vars: &[Value]) -> Proposals<'_> {
    let all = Value::placed_numbers(vars);
    let lead = all.first().filter(|_| all.len() > 1).map(|(_, leaf)| *leaf);
    Box::new(lead.into_iter().flat_map(steps).map(move |step| {
        Value::with_leaves(vars, |_, leaf| {
            arith::binary(BinaryOp::Add, leaf, &step).ok().filter(|_| leaf.is_number())
        })
    }))
}

/// Moves two numbers together, keeping their difference or their sum.
pub fn move_pairs(vars: &[Value]) -> Proposals<'_> {
    let all = Value::placed_numbers(vars);
    let pairs: Vec<_> = (0..all.len().min(6))
        .flat_map(|a| (a + 1..all.len().min(6)).map(move |b| (a, b)))
        .map(|(a, b)| (all[a], all[b]))
        .collect();
    Box::new(pairs.into_iter().flat_map(move |((first, lead), (second, _))| {
        steps(lead).flat_map(move |step| {
            [BinaryOp::Add, BinaryOp::Sub].map(|follow| {
                Value::with_leaves(vars, |place, leaf| {
                    let op = [(first, BinaryOp::Add), (second, follow)]
                        .into_iter()
                        .find(|(at, _)| *at == place)?
                        .1;
                    arith::binary(op, leaf, &step).ok()
                })
            })
        })
    }))
}

/// Exchanges two variables, or two neighbouring leaves.
pub fn swap(vars: &[Value]) -> Proposals<'_> {
    let whole = (0..vars.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let leaves = Value::leaves(vars);
    let neighbours = (1..leaves.len().min(64)).map(move |at| {
        Value::with_leaves(vars, |place, _| {
            (place + 1 == at || place == at).then(|| leaves[2 * at - 1 - place].clone())
        })
    });
    Box::new(
        whole
            .map(|(a, b)| replaced(&replaced(vars, a, vars[b].clone()), b, vars[a].clone()))
            .chain(neighbours),
    )
}
