//! Indexing along several axes, with numpy's meaning.

use super::access::{self, position, slice_positions};
use super::{Fallible, Fault, Key, Value, array, limits};

/// What is written for one axis.
pub enum Axis {
    /// A position, positions, a mask, or `None` for a new axis.
    At(Value),
    /// Start, stop and step.
    Range([Value; 3]),
    /// `...`: all of the axes that are not named.
    Rest,
}

/// What is chosen along one axis of the subject.
enum Choice {
    /// It makes an axis of the result.
    Each(Vec<usize>),
    /// These go in step with all other such choices, and together make the axes of their shape.
    Together(Value),
    /// An axis of the result alone, of length one.
    New,
}

fn is_mask(key: &Value) -> bool {
    key.as_list().is_some() && matches!(key.own_leaves()[..], [Value::Bool(_), ..])
}

pub fn pick(subject: &Value, axes: &[Axis]) -> Fallible<Value> {
    let is_single =
        |axis: &Axis| matches!(axis, Axis::At(key) if key.as_list().is_none() && *key != Value::None);
    let keys = || axes.iter().filter_map(|axis| if let Axis::At(key) = axis { Some(key) } else { None });
    if axes.iter().all(is_single) {
        let whole = if let Value::Record(fields) = subject {
            fields.get(&Key(Value::list(keys().cloned())))
        } else {
            None
        };
        return whole.map_or_else(
            || keys().try_fold(subject.clone(), |part, key| access::index(&part, key)),
            |it| Ok(it.clone()),
        );
    }
    let mut choices = choices(&subject.shape(), axes)?;
    // As in numpy, positions that stand apart put their axes first.
    let is_together = |axis: &Axis| matches!(axis, Axis::At(key) if *key != Value::None);
    let are_apart =
        axes.chunk_by(|a, b| is_together(a) == is_together(b)).filter(|run| is_together(&run[0])).count() > 1;
    let place =
        choices.iter().position(|it| matches!(it, Choice::Together(_))).filter(|_| !are_apart).unwrap_or(0);
    let common = choices.iter().try_fold(Value::Int(0), |so_far, choice| match choice {
        Choice::Together(key) => array::paired(&so_far, key, &|zero, _| Ok(zero.clone())),
        _ => Ok(so_far),
    })?;
    for choice in &mut choices {
        if let Choice::Together(key) = choice {
            *key = array::paired(&common, key, &|_, own| Ok(own.clone()))?;
        }
    }
    let length = |choice: &Choice| match choice {
        Choice::Each(positions) => Some(positions.len()),
        Choice::New => Some(1),
        Choice::Together(_) => None,
    };
    let (mut shape, shared) = (choices.iter().filter_map(length).collect::<Vec<_>>(), common.shape());
    shape.splice(place..place, shared.iter().copied());
    limits::check_items(shape.iter().fold(1, |count, &size| size.saturating_mul(count)))?;
    subject.tabulated(&shape, &|at: &[usize]| {
        let mut own = at[..place].iter().chain(&at[place + shared.len()..]).copied();
        choices
            .iter()
            .try_fold(subject, |part, choice| {
                let chosen = match choice {
                    Choice::New => return Ok(own.next().map_or(part, |_| part)),
                    Choice::Each(positions) => positions[own.next().unwrap_or_default()],
                    Choice::Together(key) => {
                        position(key.cell(&at[place..place + shared.len()])?, part.length().unwrap_or(0))?
                    }
                };
                part.cell(&[chosen])
            })
            .cloned()
    })
}

fn choices(shape: &[usize], axes: &[Axis]) -> Fallible<Vec<Choice>> {
    let covered = |axis: &Axis| match axis {
        Axis::Rest | Axis::At(Value::None) => 0,
        Axis::At(key) if is_mask(key) => key.shape().len(),
        _ => 1,
    };
    let too_many = || Fault::new(format!("there are too many indexes for the shape {shape:?}"));
    let mut spare = shape.len().checked_sub(axes.iter().map(covered).sum()).ok_or_else(too_many)?;
    let (mut choices, mut sizes) = (Vec::new(), shape);
    for axis in axes.iter().chain([&Axis::Rest]) {
        let count = if let Axis::Rest = axis { std::mem::take(&mut spare) } else { covered(axis) };
        let own;
        (own, sizes) = sizes.split_at(count);
        match axis {
            Axis::Rest => choices.extend(own.iter().map(|&size| Choice::Each((0..size).collect()))),
            Axis::Range([start, stop, step]) => {
                choices.push(Choice::Each(slice_positions(own[0], start, stop, step)?.collect()))
            }
            Axis::At(Value::None) => choices.push(Choice::New),
            Axis::At(mask) if is_mask(mask) => {
                if mask.shape() != own {
                    return Err(Fault::new(format!(
                        "a mask of shape {:?} does not fit {own:?}",
                        mask.shape()
                    )));
                }
                let flags = mask.own_leaves();
                for (at, size) in own.iter().enumerate() {
                    let stride: usize = own[at + 1..].iter().product();
                    let set = (0..flags.len()).filter(|&flat| flags[flat].truthy());
                    choices.push(Choice::Together(Value::list(
                        set.map(|flat| Value::from(flat / stride % size)),
                    )));
                }
            }
            Axis::At(key) => choices.push(Choice::Together(key.clone())),
        }
    }
    Ok(choices)
}
