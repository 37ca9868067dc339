//! Built-ins on lists, sets and records.

use std::borrow::Cow;
use std::cmp::Ordering;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::{Arguments, Builtin, MANY, OnObject, arrays, general, text};
use crate::lang::access::slice_positions;
use crate::lang::ast::BinaryOp;
use crate::lang::compare::{are_same_objects, equal, order};
use crate::lang::limits::check_items;
use crate::lang::{Fallible, Fault, Key, Record, Set, Value, bounds};

pub const TABLE: &[Builtin] = &[
    general("len", 1, 1, |a| {
        a[0].length().map(Value::from).ok_or_else(|| Fault::expected("a list or text", &a[0]))
    })
    .objects(OnObject::Own),
    general("min", 1, MANY, |a| extreme(a, Ordering::Less))
        .with(&["key", "default", "axis"])
        .objects(OnObject::Ordered),
    general("max", 1, MANY, |a| extreme(a, Ordering::Greater))
        .with(&["key", "default", "axis"])
        .objects(OnObject::Ordered),
    general("sum", 1, 2, |a| fold(a, BinaryOp::Add, Value::Int(0)))
        .with(&["start", "axis"])
        .objects(OnObject::Added),
    general("prod", 1, 2, |a| fold(a, BinaryOp::Mul, Value::Int(1)))
        .with(&["start", "axis"])
        .objects(OnObject::Items),
    general("all", 1, 1, |a| over(a, &|items| Ok(Value::Bool(items.iter().flat_map(truths).all(|it| it)))))
        .with(&["axis"])
        .empty_if(|a| a[0].is_nothing())
        .objects(OnObject::Truths),
    general("any", 1, 1, |a| over(a, &|items| Ok(Value::Bool(items.iter().flat_map(truths).any(|it| it)))))
        .with(&["axis"])
        .empty_if(|a| a[0].is_nothing())
        .objects(OnObject::Truths),
    general("sorted", 1, 1, sorted).with(&["key", "reverse"]).objects(OnObject::Ordered),
    general("reversed", 1, 1, |a| Ok(a[0].like(a[0].items()?.iter().rev().cloned()))).objects(OnObject::Own),
    general("shuffled", 2, 2, shuffled).objects(OnObject::Items),
    general("list", 0, 1, |a| Ok(Value::list(items_or_none(a)?.iter().cloned()))).objects(OnObject::Items),
    general("tuple", 0, 1, |a| Ok(Value::list(items_or_none(a)?.iter().cloned()))).objects(OnObject::Items),
    general("range", 1, 3, range),
    general("zip", 0, MANY, zip).objects(OnObject::Items),
    general("enumerate", 1, 2, enumerate).with(&["start"]).objects(OnObject::Items),
    general("count", 2, 4, count).objects(OnObject::Sought),
    general("index", 2, 4, index).objects(OnObject::Sought),
    general("copy", 1, 1, |a| Ok(a[0].clone())).objects(OnObject::Whole),
    general("set", 0, 1, |a| Ok(Value::set(items_or_none(a)?.iter().cloned()))).objects(OnObject::Members),
    general("frozenset", 0, 1, |a| Ok(Value::set(items_or_none(a)?.iter().cloned())))
        .objects(OnObject::Members),
    general("union", 1, MANY, |a| combined(a, |x, y| x | y)).objects(OnObject::Members),
    general("intersection", 1, MANY, |a| combined(a, |x, y| x & y)).objects(OnObject::Members),
    general("difference", 1, MANY, |a| combined(a, |x, y| x - y)).objects(OnObject::Members),
    general("symmetric_difference", 2, 2, |a| combined(a, |x, y| x ^ y)).objects(OnObject::Members),
    general("issubset", 2, 2, |a| on_sets(a, Set::is_subset))
        .empty_if(|a| a[0].is_nothing())
        .objects(OnObject::Members),
    general("issuperset", 2, 2, |a| on_sets(a, Set::is_superset))
        .empty_if(|a| a[1].is_nothing())
        .objects(OnObject::Members),
    general("isdisjoint", 2, 2, |a| on_sets(a, Set::is_disjoint))
        .empty_if(|a| a.iter().any(Value::is_nothing))
        .objects(OnObject::Members),
    general("same_items", 2, 2, |a| Ok(Value::Bool(tally(&a[0])? == tally(&a[1])?)))
        .empty_if(|a| a.iter().all(Value::is_nothing))
        .objects(OnObject::Members),
    general("fields", 1, 1, |a| match &a[0] {
        Value::Row(row) => Ok(Value::record(
            row.names.iter().map(|name| name.as_str().into()).zip(row.items.iter().cloned()),
        )),
        record => fields(record).map(|_| record.clone()),
    })
    .objects(OnObject::Fields),
    general("without", 2, 2, |a| {
        let names = if a[1].as_text().is_some() { Cow::Owned(vec![a[1].clone()]) } else { a[1].items()? };
        Ok(a[0].without(&names.iter().map(|name| vec![name.to_python_str()]).collect::<Vec<_>>()))
    }),
    general("keys", 1, 1, |a| Ok(Value::View(fields(&a[0])?.keys().map(|key| key.0.clone()).collect())))
        .objects(OnObject::Entries),
    general("values", 1, 1, |a| Ok(Value::list(fields(&a[0])?.values().cloned()))).objects(OnObject::Entries),
    general("items", 1, 1, |a| {
        Ok(Value::View(
            fields(&a[0])?.iter().map(|(key, value)| Value::list([key.0.clone(), value.clone()])).collect(),
        ))
    })
    .objects(OnObject::Entries),
    general("get", 2, 3, |a| {
        Ok(fields(&a[0])?.get(&Key(a[1].clone())).or(a.positional.get(2)).cloned().unwrap_or_default())
    })
    .objects(OnObject::Sought),
];

/// The truth value of an item, or that of each number in a row of an array.
fn truths(item: &Value) -> Vec<bool> {
    match item {
        Value::Array(row) => row.items.iter().flat_map(truths).collect(),
        _ => vec![item.truthy()],
    }
}

fn items_or_none<'a>(args: &'a Arguments<'_>) -> Fallible<Cow<'a, [Value]>> {
    args.positional.first().map_or(Ok(Cow::default()), Value::items)
}

fn fields(value: &Value) -> Fallible<&Record> {
    if let Value::Record(fields) = value { Ok(fields) } else { Err(Fault::expected("a record", value)) }
}

fn over(args: &Arguments<'_>, reduce: &dyn Fn(&[Value]) -> Fallible<Value>) -> Fallible<Value> {
    if arrays::is_reduction(args) { arrays::reduced(args, reduce) } else { reduce(&args[0].items()?) }
}

fn extreme(args: &Arguments<'_>, wanted: Ordering) -> Fallible<Value> {
    if args.positional.len() > 1 && !arrays::is_reduction(args) {
        return best(args, args.positional, wanted);
    }
    over(args, &|items| best(args, items, wanted))
}

fn best(args: &Arguments<'_>, items: &[Value], wanted: Ordering) -> Fallible<Value> {
    let keys = args
        .keyword("key")
        .and_then(Value::as_list)
        .filter(|keys| keys.len() == items.len())
        .unwrap_or(items);
    // Python would drop a NaN that is not first, and so hide it from the comparison.
    let mut best = keys.iter().position(Value::has_nan);
    if best.is_none() {
        for (at, key) in keys.iter().enumerate() {
            if best.map_or(Ok(true), |best| order(key, &keys[best]).map(|found| found == wanted))? {
                best = Some(at);
            }
        }
    }
    let Some(best) = best else {
        return args.keyword("default").cloned().ok_or_else(|| Fault::new("an empty list has no min or max"));
    };
    // A rival within its rounding bound could have won.
    let gap = |item: &Value| item.as_f64().zip(items[best].as_f64()).map_or(0.0, |(a, b)| (a - b).abs());
    let error = items.iter().map(|item| bounds::error_of(item) - gap(item)).fold(0.0, f64::max);
    Ok(bounds::within(items[best].clone(), error))
}

fn fold(args: &Arguments<'_>, op: BinaryOp, unit: Value) -> Fallible<Value> {
    let start = args.optional(1, "start").filter(|_| !arrays::is_reduction(args)).unwrap_or(&unit);
    over(args, &|items| {
        items.iter().try_fold(start.clone(), |so_far, item| args.arithmetic()(op, &so_far, item))
    })
}

fn sorted(args: &Arguments<'_>) -> Fallible<Value> {
    let items = args[0].items()?;
    let keys = args.keyword("key").and_then(Value::as_list).unwrap_or(&items);
    let reverse = args.keyword("reverse").is_some_and(Value::truthy);
    let places = merge_sort((0..items.len()).collect(), &|a, b| {
        order(&keys[a], &keys[b]).map(|found| if reverse { found.is_ge() } else { found.is_le() })
    })?;
    Ok(Value::list(places.into_iter().map(|at| items[at].clone())))
}

/// The standard sort cannot stop at items that have no order, and may panic on them.
fn merge_sort(
    mut left: Vec<usize>,
    in_order: &impl Fn(usize, usize) -> Fallible<bool>,
) -> Fallible<Vec<usize>> {
    if left.len() < 2 {
        return Ok(left);
    }
    let right = merge_sort(left.split_off(left.len() / 2), in_order)?;
    let left = merge_sort(left, in_order)?;
    let (mut merged, mut i, mut j) = (Vec::with_capacity(left.len() + right.len()), 0, 0);
    while i < left.len() && j < right.len() {
        let (side, at) = if in_order(left[i], right[j])? { (&left, &mut i) } else { (&right, &mut j) };
        merged.push(side[*at]);
        *at += 1;
    }
    merged.extend(left[i..].iter().chain(&right[j..]));
    Ok(merged)
}

/// The order depends on the seed and the length alone, so lists of one length are shuffled alike.
/// Stored specs and failures rely on it: it must not change.
fn shuffled(args: &Arguments<'_>) -> Fallible<Value> {
    let mut items = args[0].items()?.into_owned();
    let mut words = SplitMix64::seed_from_u64(args[1].index()? as u64);
    for last in (1..items.len()).rev() {
        items.swap(last, (words.next_u64() % (last as u64 + 1)) as usize);
    }
    Ok(args[0].like(items))
}

fn range(args: &Arguments<'_>) -> Fallible<Value> {
    let given =
        args.positional.iter().map(|arg| arg.index().map(i128::from)).collect::<Fallible<Vec<_>>>()?;
    let (start, stop, step) = match given[..] {
        [stop] => (0, stop, 1),
        [_, _, 0] => return Err(Fault::new("a range's step cannot be 0")),
        _ => (given[0], given[1], given.get(2).copied().unwrap_or(1)),
    };
    let length = ((stop - start + step - step.signum()) / step).max(0);
    check_items(length.try_into().unwrap_or(usize::MAX))?;
    Ok(Value::list((0..length).map(|at| Value::Int((start + at * step) as i64))))
}

fn zip(args: &Arguments<'_>) -> Fallible<Value> {
    let lists = args.positional.iter().map(Value::items).collect::<Fallible<Vec<_>>>()?;
    let length = lists.iter().map(|list| list.len()).min().unwrap_or(0);
    Ok(Value::list((0..length).map(|at| Value::list(lists.iter().map(|list| list[at].clone())))))
}

fn enumerate(args: &Arguments<'_>) -> Fallible<Value> {
    let start = args.optional(1, "start").map_or(Ok(0), Value::index)?;
    let pair = |(at, item): (i64, &Value)| Value::list([Value::Int(start.saturating_add(at)), item.clone()]);
    Ok(Value::list((0..).zip(args[0].items()?.iter()).map(pair)))
}

fn is_member(item: &Value, sought: &Value) -> bool {
    equal(item, sought) && are_same_objects(item, sought)
}

fn count(args: &Arguments<'_>) -> Fallible<Value> {
    match &args[0] {
        Value::Text(_) | Value::Bytes(_) => text::count(args),
        list => Ok(list.items()?.iter().filter(|item| is_member(item, &args[1])).count().into()),
    }
}

fn index(args: &Arguments<'_>) -> Fallible<Value> {
    let found = match &args[0] {
        Value::Text(_) | Value::Bytes(_) => text::position(args, text::End::Left)?,
        list => {
            let (items, end) = (list.items()?, |at: usize| args.positional.get(at).unwrap_or(&Value::None));
            slice_positions(items.len(), end(2), end(3), &Value::None)?
                .find(|&at| is_member(&items[at], &args[1]))
        }
    };
    found.map(Value::from).ok_or_else(|| text::absent(args))
}

fn combined(args: &Arguments<'_>, combine: fn(&Set, &Set) -> Set) -> Fallible<Value> {
    let step = |so_far: Set, other: &Value| Ok(combine(&so_far, &other.members()?));
    Ok(Value::Set(args.positional[1..].iter().try_fold(args[0].members()?, step)?.into()))
}

fn on_sets(args: &Arguments<'_>, test: fn(&Set, &Set) -> bool) -> Fallible<Value> {
    Ok(Value::Bool(test(&args[0].members()?, &args[1].members()?)))
}

fn tally(list: &Value) -> Fallible<indexmap::IndexMap<Key, usize>> {
    let mut counts = indexmap::IndexMap::new();
    for item in list.items()?.iter() {
        *counts.entry(Key(item.clone())).or_default() += 1;
    }
    Ok(counts)
}

pub fn dict(args: &Arguments<'_>) -> Fallible<Value> {
    if let [record @ Value::Record(_)] = args.positional {
        return Ok(record.clone());
    }
    let pair = |item: &Value| match item.as_list() {
        Some([key, value]) => Ok((key.clone(), value.clone())),
        _ => Err(Fault::expected("a pair", item)),
    };
    Ok(Value::record(items_or_none(args)?.iter().map(pair).collect::<Fallible<Vec<_>>>()?))
}
