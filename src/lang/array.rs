//! Arrays: lists whose arithmetic is elementwise, as in numpy.

use std::sync::Arc;

use super::ast::BinaryOp;
use super::{Fallible, Fault, Value, limits};

pub type Apply = fn(BinaryOp, &Value, &Value) -> Fallible<Value>;

#[derive(Debug, PartialEq)]
pub struct Array {
    /// numpy's name for the type of its numbers; empty if the runtime is to choose.
    pub dtype: Arc<str>,
    /// Numbers, or arrays of one dimension less.
    pub items: Vec<Value>,
}

impl Value {
    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    /// Nested lists as an array. Anything else stays as it is.
    pub fn to_array(&self, dtype: &Arc<str>) -> Value {
        self.as_list().map_or_else(
            || self.clone(),
            |items| array(dtype, items.iter().map(|item| item.to_array(dtype)).collect()),
        )
    }

    /// An array as nested lists.
    pub(super) fn to_lists(&self) -> Value {
        self.as_list().map_or_else(|| self.clone(), |items| Self::list(items.iter().map(Self::to_lists)))
    }

    /// A list of `items`, or an array if `self` is one.
    pub fn like(&self, items: impl IntoIterator<Item = Value>) -> Value {
        match self {
            Self::Array(own) => array(&own.dtype, items.into_iter().collect()),
            _ => Self::list(items),
        }
    }

    /// What nested lists have at these positions, one for each level.
    pub(super) fn cell(&self, positions: &[usize]) -> Fallible<&Value> {
        let found = positions.iter().try_fold(self, |part, &at| part.as_list()?.get(at));
        found.ok_or_else(|| Fault::new("the rows differ in length"))
    }

    /// Nested lists or an array, as `self` is, of this shape. `cell` gives the item at each position.
    pub(super) fn tabulated(
        &self,
        shape: &[usize],
        cell: &impl Fn(&[usize]) -> Fallible<Value>,
    ) -> Fallible<Value> {
        fn below(
            model: &Value,
            shape: &[usize],
            at: &mut Vec<usize>,
            cell: &impl Fn(&[usize]) -> Fallible<Value>,
        ) -> Fallible<Value> {
            let Some(&size) = shape.get(at.len()) else { return cell(at) };
            let items = (0..size).map(|position| {
                at.push(position);
                let item = below(model, shape, at, cell);
                at.pop();
                item
            });
            Ok(model.like(items.collect::<Fallible<Vec<_>>>()?))
        }
        below(self, shape, &mut Vec::new(), cell)
    }

    pub fn shape(&self) -> Vec<usize> {
        std::iter::successors(self.as_list(), |items| items.first()?.as_list()).map(<[Value]>::len).collect()
    }
}

fn array(dtype: &Arc<str>, items: Vec<Value>) -> Value {
    Value::Array(Arc::new(Array { dtype: dtype.clone(), items }))
}

/// The result's numbers may be of another type than its operands', so its dtype is left open.
fn computed(items: impl Iterator<Item = Fallible<Value>>) -> Fallible<Value> {
    Ok(array(&"".into(), items.collect::<Fallible<_>>()?))
}

pub fn map(subject: &Value, change: &impl Fn(&Value) -> Fallible<Value>) -> Fallible<Value> {
    subject
        .as_list()
        .map_or_else(|| change(subject), |items| computed(items.iter().map(|item| map(item, change))))
}

/// `combine` on each pair of numbers, with numpy's broadcasting.
pub fn paired(
    left: &Value,
    right: &Value,
    combine: &dyn Fn(&Value, &Value) -> Fallible<Value>,
) -> Fallible<Value> {
    if left.as_list().or(right.as_list()).is_none() {
        return combine(left, right);
    }
    let (a, b) = (left.as_list().unwrap_or_default(), right.as_list().unwrap_or_default());
    let each = |x: &Value, y: &Value| paired(x, y, combine);
    match left.shape().len().cmp(&right.shape().len()) {
        std::cmp::Ordering::Greater => computed(a.iter().map(|x| each(x, right))),
        std::cmp::Ordering::Less => computed(b.iter().map(|y| each(left, y))),
        _ if a.len() == b.len() || a.len() == 1 || b.len() == 1 => computed(
            (0..if a.len() == 1 { b.len() } else { a.len() })
                .map(|at| each(&a[at % a.len()], &b[at % b.len()])),
        ),
        _ => Err(mismatch(left, right)),
    }
}

fn mismatch(left: &Value, right: &Value) -> Fault {
    Fault::new(format!("the shapes {:?} and {:?} do not match", left.shape(), right.shape()))
}

/// An array with its axes in reverse order; for nested lists, rows for columns.
pub fn transpose(subject: &Value) -> Fallible<Value> {
    let rows = subject.as_list().ok_or_else(|| Fault::expected("an array", subject))?;
    if rows.iter().any(|row| row.as_list().map(<[Value]>::len) != rows[0].as_list().map(<[Value]>::len)) {
        return Err(Fault::new("the rows differ in length"));
    }
    let count = if subject.is_array() { subject.shape().len() } else { subject.shape().len().min(2) };
    with_axes(subject, &(0..count).rev().collect::<Vec<_>>())
}

/// The subject with its first axes in this order.
pub fn with_axes(subject: &Value, order: &[usize]) -> Fallible<Value> {
    let shape = subject.shape();
    let mut sources: Vec<usize> = (0..order.len()).collect();
    sources.sort_by_key(|&at| order[at]);
    subject.tabulated(&order.iter().map(|&axis| shape[axis]).collect::<Vec<_>>(), &|at: &[usize]| {
        sources.iter().try_fold(subject, |part, &source| part.cell(&[at[source]])).cloned()
    })
}

/// `left @ right`, as numpy has it.
pub fn product(left: &Value, right: &Value, apply: Apply) -> Fallible<Value> {
    let (a, b) = (left.shape(), right.shape());
    // Further axes make a stack of matrices.
    if a.len().max(b.len()) > 2 && a.len().min(b.len()) > 0 {
        let (rows, others) = (left.items()?, right.items()?);
        return match a.len().cmp(&b.len()) {
            std::cmp::Ordering::Greater => computed(rows.iter().map(|x| product(x, right, apply))),
            std::cmp::Ordering::Less => computed(others.iter().map(|y| product(left, y, apply))),
            _ if a[0] == b[0] || a[0].min(b[0]) == 1 => {
                computed((0..a[0].max(b[0])).map(|at| product(&rows[at % a[0]], &others[at % b[0]], apply)))
            }
            _ => Err(mismatch(left, right)),
        };
    }
    if !(1..=2).contains(&a.len()) || !(1..=2).contains(&b.len()) || a.last() != b.first() {
        return Err(mismatch(left, right));
    }
    limits::check_items(left.weight().saturating_mul(*b.get(1).unwrap_or(&1)) / 10)?;
    let columns = transpose(right)?;
    let dot = |x: &Value, y: &Value| {
        let (x, y) = (x.items()?, y.items()?);
        x.iter()
            .zip(y.iter())
            .try_fold(Value::Int(0), |sum, (p, q)| apply(BinaryOp::Add, &sum, &apply(BinaryOp::Mul, p, q)?))
    };
    let row = |x: &Value| {
        if b.len() == 1 { dot(x, right) } else { computed(columns.items()?.iter().map(|y| dot(x, y))) }
    };
    if a.len() == 1 { row(left) } else { computed(left.items()?.iter().map(row)) }
}
