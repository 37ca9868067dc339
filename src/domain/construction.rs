//! Makes a domain from a constructor and its arguments.

use std::borrow::Cow;
use std::sync::Arc;

use super::applied::Applied;
use super::sequence::Sequence;
use super::template::{Template, value};
use super::times::Moments;
use super::{Domain, Lengths, Pattern, Purpose, USUALLY_ABSENT};
use crate::lang::time::{SECOND, scaled};
use crate::lang::{Expr, Fallible, Fault, Key, Span, Value, limits};

const USUAL_CALLS: usize = 20;
const MOST_CALLS: usize = 10_000;

/// A constructor with its arguments in declared order.
#[derive(Clone, Debug, Default)]
pub struct Construction {
    pub(super) constructor: &'static str,
    pub(super) domains: Vec<Template>,
    /// An optional argument that was not given is `None`.
    pub(super) values: Vec<Option<Expr>>,
    pub(super) field_names: Vec<String>,
    pub(super) span: Span,
    pub(super) purpose: Purpose,
}

/// The domain, given the earlier variables.
pub fn make(written: &Construction, earlier: &[Value]) -> Fallible<Domain> {
    let given = |expr: &Option<Expr>| expr.as_ref().map_or(Ok(Value::None), |expr| value(expr, earlier));
    let values: Vec<Value> = written.values.iter().map(given).collect::<Fallible<_>>()?;
    let built = written.domains.iter().map(|domain| domain.build(earlier).map(Cow::into_owned));
    let mut domains: Vec<Arc<Domain>> = built.collect::<Fallible<_>>()?;
    let span = |place: usize| written.values[place].as_ref().map_or(written.span, |expr| expr.span);
    let at = |place: usize| move |fault: Fault| fault.at(span(place));
    let integer = |place: usize| {
        let whole = super::whole(&values[place]).and_then(|n| n.as_big());
        whole
            .ok_or_else(|| at(place)(Fault::new(format!("expected a whole number, found {}", values[place]))))
    };
    let count = |place: usize, most: usize| {
        let count = usize::try_from(integer(place)?).ok().filter(|&count| count <= most);
        count.ok_or_else(|| at(place)(Fault::new(format!("expected a number from 0 to {most}"))))
    };
    let ordered = |in_order: bool| match in_order {
        true => Ok(()),
        false => {
            Err(Fault::new(format!("the domain is empty: no value is from {} to {}", values[0], values[1])))
        }
    };
    let lengths = || {
        let (min, max) = (count(0, limits::ITEMS)?, count(1, limits::ITEMS)?);
        ordered(min <= max).map(|()| Lengths { min, max })
    };
    let optional_count =
        |place: usize, most: usize| (values[place] != Value::None).then(|| count(place, most)).transpose();
    // In microseconds, from the decimal places of a second.
    let step =
        |place: usize| optional_count(place, 6).map(|places| 10_i128.pow(6 - places.unwrap_or(6) as u32));
    let list = |item: Arc<Domain>| match (Domain::List(item, lengths()?), &values[2]) {
        (list, Value::Bool(true)) => Ok(Domain::Unique(Arc::new(list))),
        (list, Value::Bool(false) | Value::None) => Ok(list),
        (_, other) => Err(at(2)(Fault::expected("`True` or `False`", other))),
    };
    let domain = match written.constructor {
        "int" => {
            let (lo, hi) = (integer(0)?, integer(1)?);
            ordered(lo <= hi)?;
            Domain::integers(&lo.into(), &hi.into())
        }
        "decimal" => {
            let places = count(2, 15)? as u32;
            let [lo, hi] = Domain::decimal_counts([&values[0], &values[1]], places).map_err(at(0))?;
            ordered(lo.as_big() <= hi.as_big())?;
            Domain::Decimal(Arc::new(Domain::integers(&lo, &hi)), places)
        }
        "date" => {
            let (lo, hi) = (
                Domain::day_count(&values[0]).map_err(at(0))?,
                Domain::day_count(&values[1]).map_err(at(1))?,
            );
            ordered(lo.as_i64() <= hi.as_i64())?;
            Domain::Date(Arc::new(Domain::integers(&lo, &hi)))
        }
        "array" => {
            let dtype = dtype(&domains[0], &values[1]).map_err(at(1))?;
            Domain::Array(nested(domains.remove(0), &values[0]).map_err(at(0))?, dtype.into())
        }
        "float" => {
            let (lo, hi) = (values[0].number().map_err(at(0))?, values[1].number().map_err(at(1))?);
            ordered(lo <= hi && lo < f64::INFINITY && hi > f64::NEG_INFINITY)?;
            Domain::Float { lo, hi, places: optional_count(2, 15)?.map(|places| places as u32) }
        }
        "bool" => Domain::Bool,
        "near" => Domain::Near(super::Near { examples: values.clone() }),
        "one_of" => Domain::OneOf(values.clone()),
        "text" if values[2] == Value::None => Domain::Text(lengths()?, None),
        "text" => match values[2].text().map_err(at(2))? {
            "" => return Err(at(2)(Fault::new("the alphabet has no letters"))),
            letters => Domain::Text(lengths()?, Some(letters.chars().collect())),
        },
        "bytes" => Domain::Bytes(lengths()?),
        "regex" => {
            let (min, max) = (optional_count(1, limits::ITEMS)?, optional_count(2, limits::ITEMS)?);
            let lengths =
                min.or(max).map(|_| Lengths { min: min.unwrap_or(0), max: max.unwrap_or(limits::ITEMS) });
            // In quotes `\b` is a backspace, which in a pattern can only be meant as a word's edge.
            let pattern =
                values[0].text().and_then(|source| Pattern::new(&source.replace('\x08', r"\b"), lengths));
            Domain::Regex(Arc::new(pattern.map_err(at(0))?))
        }
        "either" => Domain::Either(domains),
        "list" => match (list(domains.remove(0))?, &values[3]) {
            (list, Value::Bool(true)) => Domain::Sorted(Arc::new(list)),
            (list, Value::Bool(false) | Value::None) => list,
            (_, other) => return Err(at(3)(Fault::expected("`True` or `False`", other))),
        },
        "edit_of" => Domain::EditOf(values[0].clone()),
        "calls" => {
            let min = optional_count(0, MOST_CALLS)?.unwrap_or(0);
            let max = optional_count(1, MOST_CALLS)?.unwrap_or(USUAL_CALLS.max(min));
            ordered(min <= max)?;
            Domain::Calls(Arc::new(Sequence::new(&written.field_names, &domains, Lengths { min, max })))
        }
        "apply" if matches!(*domains[1], Domain::Calls(_)) && domains[0].simplest().as_recipe().is_some() => {
            Domain::Applied(Applied { objects: domains.remove(0), calls: domains.remove(0) }, written.purpose)
        }
        "apply" => return Err(Fault::new("`apply` takes a domain of objects, and then `calls(...)`")),
        "tuple" => Domain::Tuple(domains),
        "record" | "options" => {
            let fields =
                written.field_names.iter().map(|name| Key(name.as_str().into())).zip(domains).collect();
            if written.constructor == "record" { Domain::Record(fields) } else { Domain::Options(fields) }
        }
        "datetime" => {
            let moments = Moments::new([&values[0], &values[1]], &values[2], step(3)?)?;
            ordered(moments.lo <= moments.hi)?;
            Domain::Moment(moments)
        }
        "duration" => {
            let size = |place: usize| match &values[place] {
                Value::Duration(own) => Ok(own.microseconds()),
                seconds => scaled(seconds, SECOND).map_err(at(place)),
            };
            ordered(size(0)? <= size(1)?)?;
            Domain::Duration(size(0)?, size(1)?, step(2)?)
        }
        "frame" if matches!(*domains[0], Domain::Record(_)) => {
            Domain::Frame(Arc::new(list(domains.remove(0))?))
        }
        "frame" => return Err(Fault::new("the rows of a frame are a `record(...)`")),
        "dict" => Domain::Dict(domains.remove(0), domains.remove(0), lengths()?),
        "json" => Domain::Json,
        _ if values[0] == Value::None => Domain::Optional(domains.remove(0), USUALLY_ABSENT),
        _ => {
            let share = values[0].as_f64().filter(|share| (0.0..=1.0).contains(share));
            let share = share.ok_or_else(|| at(0)(Fault::new("expected a share from 0 to 1")))?;
            Domain::Optional(domains.remove(0), (100.0 * share).round() as u8)
        }
    };
    limits::check_items(domain.greatest_weight()).map(|()| domain)
}

/// Lists of `item` in this shape. Only the first size may be a range, or the rows would differ in length.
fn nested(item: Arc<Domain>, shape: &Value) -> Fallible<Arc<Domain>> {
    let sizes = shape.as_list().unwrap_or(std::slice::from_ref(shape));
    let size = |value: &Value| usize::try_from(value.as_i64()?).ok();
    let lengths = |at: usize| match sizes[at].as_list() {
        Some([min, max]) if at == 0 => {
            Some(Lengths { min: size(min)?, max: size(max)? }).filter(|it| it.min <= it.max)
        }
        _ => size(&sizes[at]).map(|exact| Lengths { min: exact, max: exact }),
    };
    let lists =
        (0..sizes.len()).rev().try_fold(item, |item, at| Some(Arc::new(Domain::List(item, lengths(at)?))));
    lists.filter(|_| (1..=32).contains(&sizes.len())).ok_or_else(|| {
        Fault::new("a shape is a list of sizes, of which the first may be a range: `[[2, 9], 3]`")
    })
}

/// The dtype asked for, or the usual one, if it can hold all of `item`.
fn dtype<'v>(item: &Domain, wanted: &'v Value) -> Fallible<&'v str> {
    let usual = match item.simplest() {
        Value::Float(_) => "float64",
        Value::Int(_) => "int64",
        Value::Bool(_) => "bool",
        _ => return Err(Fault::new("an array holds ints, floats or bools")),
    };
    let name = if *wanted == Value::None { usual } else { wanted.text()? };
    let bits = |prefix: &str| {
        name.strip_prefix(prefix)?.parse::<i32>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))
    };
    let (lo, hi) = match (name, bits("int"), bits("uint")) {
        ("float64" | "bool", ..) => (f64::MIN, f64::MAX),
        ("float32", ..) => (f32::MIN.into(), f32::MAX.into()),
        (_, Some(bits), _) => (-(2f64.powi(bits - 1)), 2f64.powi(bits - 1) - 1.0),
        (.., Some(bits)) => (0.0, 2f64.powi(bits) - 1.0),
        _ => {
            return Err(Fault::new("the dtypes are float32, float64, bool, and int or uint of 8 to 64 bits"));
        }
    };
    let holds_kind = name.starts_with("float") || (usual != "float64" && (name != "bool" || usual == "bool"));
    let fits = holds_kind && item.range().is_none_or(|(least, most)| lo <= least && most <= hi);
    if fits { Ok(name) } else { Err(Fault::new(format!("{name} cannot hold all of `{item}`"))) }
}
