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
            |items| array(dtype, items.iter().map(|it| it.to_array(dtype)).collect()),
        )
    }

    /// A list of `items`, or an array if `self` is one.
    pub fn like(&self, items: impl IntoIterator<Item = Value>) -> Value {
        match self {
            Self::Array(own) => array(&own.dtype, items.into_iter().collect()),
            _ => Self::list(items),
        }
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

/// `apply` on each pair of numbers, with numpy's broadcasting.
pub fn elementwise(op: BinaryOp, left: &Value, right: &Value, apply: Apply) -> Fallible<Value> {
    let (a, b) = (left.as_list().unwrap_or_default(), right.as_list().unwrap_or_default());
    let each = |x: &Value, y: &Value| elementwise(op, x, y, apply);
    match left.shape().len().cmp(&right.shape().len()) {
        std::cmp::Ordering::Greater => computed(a.iter().map(|x| each(x, right))),
        std::cmp::Ordering::Less => computed(b.iter().map(|y| each(left, y))),
        _ if left.as_list().is_none() => apply(op, left, right),
        _ if a.len() == b.len() || (a.len().min(b.len()) == 1) => {
            computed((0..a.len().max(b.len())).map(|at| each(&a[at % a.len()], &b[at % b.len()])))
        }
        _ => Err(mismatch(left, right)),
    }
}

fn mismatch(left: &Value, right: &Value) -> Fault {
    Fault::new(format!("the shapes {:?} and {:?} do not match", left.shape(), right.shape()))
}

/// Rows for columns. A vector stays as it is.
pub fn transpose(subject: &Value) -> Fallible<Value> {
    let rows = subject.as_list().ok_or_else(|| Fault::expected("an array", subject))?;
    let Some(width) = rows.first().and_then(Value::as_list).map(<[Value]>::len) else {
        return Ok(subject.clone());
    };
    let cells: Option<Vec<&[Value]>> =
        rows.iter().map(|row| row.as_list().filter(|it| it.len() == width)).collect();
    let cells = cells.ok_or_else(|| Fault::new("the rows differ in length"))?;
    Ok(subject.like((0..width).map(|at| subject.like(cells.iter().map(|row| row[at].clone())))))
}

/// `left @ right`, for vectors and matrices.
pub fn product(left: &Value, right: &Value, apply: Apply) -> Fallible<Value> {
    let (a, b) = (left.shape(), right.shape());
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
