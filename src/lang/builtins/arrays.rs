//! Built-ins on arrays, with numpy's meaning.

use super::{Arguments, Builtin, MANY, OnObject, general};
use crate::lang::access::position;
use crate::lang::ast::BinaryOp;
use crate::lang::limits::check_items;
use crate::lang::{Fallible, Fault, Value, array};

pub const TABLE: &[Builtin] = &[
    general("array", 1, 1, |a| Ok(Value::list(a[0].items()?.iter().cloned()).to_array(&"".into()))),
    general("tolist", 1, 1, |a| Ok(a[0].to_lists())),
    general("transpose", 1, MANY, transpose),
    general("flatten", 1, 1, |a| Ok(a[0].like(numbers(&a[0])))),
    general("ravel", 1, 1, |a| Ok(a[0].like(numbers(&a[0])))),
    general("reshape", 2, MANY, reshape),
    general("dot", 2, 2, |a| match a[0].shape().len().max(a[1].shape().len()) {
        ..=2 => a.arithmetic()(BinaryOp::MatMul, &a[0], &a[1]),
        _ => Err(Fault::new("`dot` takes vectors and matrices; `@` takes stacks of them")),
    }),
    general("diagonal", 1, 1, |a| Ok(a[0].like(diagonal(&a[0])?))),
    general("trace", 1, 1, |a| total(a, &diagonal(&a[0])?)),
    general("eye", 1, 1, |a| {
        let size = usize::try_from(a[0].index()?).unwrap_or(0);
        check_items(size.saturating_mul(size))?;
        let model = Value::list([]).to_array(&"".into());
        model.tabulated(&[size, size], &|at| Ok(Value::Float(f64::from(at[0] == at[1]))))
    }),
    general("mean", 1, 2, |a| {
        let mean = |items: &[Value]| a.arithmetic()(BinaryOp::Div, &total(a, items)?, &items.len().into());
        if a[0].is_array() { reduced(a, &mean) } else { mean(&a[0].items()?) }
    })
    .with(&["axis"])
    .objects(OnObject::Items),
];

/// Whether a sum or its like is numpy's, over all numbers or along an axis. Python's is over the rows.
pub fn is_reduction(args: &Arguments<'_>) -> bool {
    args.keyword("axis").is_some() || (args.is_method && args[0].is_array())
}

pub fn reduced(args: &Arguments<'_>, reduce: &dyn Fn(&[Value]) -> Fallible<Value>) -> Fallible<Value> {
    let Some(axis) = args.optional(1, "axis") else { return reduce(&numbers(&args[0])) };
    let mut shape = args[0].shape();
    let axis = position(axis, shape.len())?;
    let length = shape.remove(axis);
    args[0].tabulated(&shape, &|at| {
        let line = (0..length).map(|own| args[0].cell(&[&at[..axis], &[own], &at[axis..]].concat()).cloned());
        reduce(&line.collect::<Fallible<Vec<_>>>()?)
    })
}

fn total(args: &Arguments<'_>, items: &[Value]) -> Fallible<Value> {
    items.iter().try_fold(Value::Int(0), |sum, item| args.arithmetic()(BinaryOp::Add, &sum, item))
}

fn numbers(subject: &Value) -> Vec<Value> {
    subject.own_leaves().into_iter().cloned().collect()
}

fn diagonal(matrix: &Value) -> Fallible<Vec<Value>> {
    let [rows, columns] = matrix.shape()[..] else { return Err(Fault::expected("a matrix", matrix)) };
    (0..rows.min(columns)).map(|at| matrix.cell(&[at, at]).cloned()).collect()
}

/// The arguments after the first, given one by one or as a list.
fn sizes<'a>(args: &'a Arguments<'_>) -> &'a [Value] {
    if let [_, only] = args.positional
        && let Some(items) = only.as_list()
    {
        items
    } else {
        &args.positional[1..]
    }
}

fn transpose(args: &Arguments<'_>) -> Fallible<Value> {
    if args.positional.len() == 1 {
        return array::transpose(&args[0]);
    }
    let count = args[0].shape().len();
    let order = sizes(args).iter().map(|axis| position(axis, count)).collect::<Fallible<Vec<_>>>()?;
    if order.len() != count || !(0..count).all(|axis| order.contains(&axis)) {
        return Err(Fault::new(format!("expected each of the {count} axes once")));
    }
    array::with_axes(&args[0], &order)
}

/// One size may be -1, for what is left.
fn reshape(args: &Arguments<'_>) -> Fallible<Value> {
    let (items, given) =
        (numbers(&args[0]), sizes(args).iter().map(Value::index).collect::<Fallible<Vec<_>>>()?);
    let product = |sizes: &[usize]| sizes.iter().fold(1, |count, &size| size.saturating_mul(count));
    let known: Vec<usize> = given.iter().filter_map(|&size| size.try_into().ok()).collect();
    let rest = items.len() / product(&known).max(1);
    let shape: Vec<usize> = given.iter().map(|&size| size.try_into().unwrap_or(rest)).collect();
    if product(&shape) != items.len() || items.is_empty() || given.len() > known.len() + 1 {
        return Err(Fault::new(format!("{} numbers do not fill the shape {given:?}", items.len())));
    }
    args[0].tabulated(&shape, &|at| {
        Ok(items[at.iter().zip(&shape).fold(0, |flat, (at, size)| flat * size + at)].clone())
    })
}
