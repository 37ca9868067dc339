//! Finds out at compile time which traits a type has. A method of `Probe` whose bound is met hides that of `Lacking`.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::marker::PhantomData;

use crate::failure::Outcome;
use crate::give::{drained, Plain};
use crate::kept::keep_object;
use crate::object::{hash_of, Binary, Unary};
use crate::value::Value;

pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

macro_rules! probes {
    ($($name:ident: $result:ty, where [$($bounds:tt)*] => $function:expr;)*) => {
        pub trait Lacking<T: ?Sized> {
            $(fn $name(&self) -> Option<$result> where T: Sized {
                None
            })*
        }

        $(impl<T> Probe<T> where $($bounds)* {
            pub fn $name(&self) -> Option<$result> {
                Some($function)
            }
        })*
    };
}

impl<T: ?Sized> Lacking<T> for Probe<T> {}

probes! {
    equality: Binary<bool>, where [T: PartialEq + Any] => |a, b| Some(a.downcast_ref::<T>()? == b.downcast_ref::<T>()?);
    partial_order: Binary<Option<Ordering>>, where [T: PartialOrd + Any] =>
        |a, b| Some(PartialOrd::partial_cmp(a.downcast_ref::<T>()?, b.downcast_ref::<T>()?));
    order: Binary<Ordering>, where [T: Ord + Any] => |a, b| Some(Ord::cmp(a.downcast_ref::<T>()?, b.downcast_ref::<T>()?));
    hashing: Unary<i64>, where [T: Hash + Any] => |own| own.downcast_ref::<T>().map(hash_of);
    cloning: Unary<*mut dyn Any>, where [T: Clone + Any] => |own| own.downcast_ref::<T>().cloned().map(keep_object);
    debugging: Unary<String>, where [T: Debug + Any] => |own| own.downcast_ref::<T>().map(|own| format!("{own:?}"));
    displaying: Unary<String>, where [T: Display + Any] => |own| own.downcast_ref::<T>().map(ToString::to_string);
    debug_text: fn(&T) -> String, where [T: Debug] => |own| format!("{own:?}");
    plain_value: fn(&T) -> Value, where [T: Plain] => Plain::to_value;
    plain_items: fn(T) -> Outcome, where [T: Iterator, T::Item: Plain] => |items| drained(items.map(|item| Ok(item.to_value())));
}

/// The [`Traits`](crate::Traits) of what this reference leads to.
#[macro_export]
macro_rules! traits {
    ($reference:expr) => {{
        let probe = $crate::Probe::of($reference);
        $crate::Traits {
            eq: probe.equality(),
            partial_cmp: probe.partial_order(),
            cmp: probe.order(),
            hash: probe.hashing(),
            clone: probe.cloning(),
            debug: probe.debugging(),
            display: probe.displaying(),
        }
    }};
}

/// How what this reference leads to prints, if it can.
#[macro_export]
macro_rules! debug_text {
    ($reference:expr) => {
        $crate::Probe::of($reference).debug_text().map(|text| text($reference))
    };
}

/// The value of a result whose type mumt could not read from the crate's documentation.
#[macro_export]
macro_rules! foreign {
    ($result:expr) => {{
        let result = $result;
        let probe = $crate::Probe::of(&result);
        match (probe.plain_value(), probe.plain_items()) {
            (Some(value), _) => value(&result),
            (_, Some(items)) => items(result)?,
            _ => $crate::Object::owned($crate::traits!(&result), result),
        }
    }};
}
