//! A value of any type that mumt has no plain value for.

use std::any::{type_name, Any, TypeId};
use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::failure::{Failure, Outcome};
use crate::kept::{keep_object, release};
use crate::value::Value;

pub type Binary<R> = fn(&dyn Any, &dyn Any) -> Option<R>;
pub type Unary<R> = fn(&dyn Any) -> Option<R>;

/// The standard traits that a type has.
#[derive(Clone, Copy)]
pub struct Traits {
    pub eq: Option<Binary<bool>>,
    pub partial_cmp: Option<Binary<Option<Ordering>>>,
    pub cmp: Option<Binary<Ordering>>,
    pub hash: Option<Unary<i64>>,
    pub clone: Option<Unary<*mut dyn Any>>,
    pub debug: Option<Unary<String>>,
    pub display: Option<Unary<String>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Owned,
    /// It is wanted again, so a call that takes it by value gets a clone.
    Retained,
    Shared,
    Lent,
    Moved,
}

pub struct Object {
    pointer: Cell<*mut dyn Any>,
    hold: Cell<Hold>,
    pub kind: TypeId,
    pub traits: Traits,
    path: &'static str,
}

impl Object {
    fn value<T: Any>(pointer: *mut dyn Any, hold: Hold, traits: Traits) -> Value {
        let (pointer, hold) = (Cell::new(pointer), Cell::new(hold));
        Value::Object(Rc::new(Self {
            pointer,
            hold,
            kind: TypeId::of::<T>(),
            traits,
            path: type_name::<T>(),
        }))
    }

    pub fn owned<T: Any>(traits: Traits, value: T) -> Value {
        Self::value::<T>(keep_object(value), Hold::Owned, traits)
    }

    pub fn shared<T: Any>(traits: Traits, value: &'static T) -> Value {
        Self::value::<T>((value as *const T).cast_mut(), Hold::Shared, traits)
    }

    pub fn lent<T: Any>(traits: Traits, value: &'static mut T) -> Value {
        Self::value::<T>(value as *mut T, Hold::Lent, traits)
    }

    pub fn of(value: &Value) -> Option<&Self> {
        match value {
            Value::Object(object) => object.downcast_ref(),
            _ => None,
        }
    }

    /// Its type's name, without the path and the arguments.
    pub fn class(&self) -> &'static str {
        short_name(self.path)
    }

    /// `None` once a call has taken it by value.
    pub fn get(&self) -> Option<&'static dyn Any> {
        // SAFETY: it is kept until the row ends, or is part of something that is.
        (self.hold.get() != Hold::Moved).then(|| unsafe { &*self.pointer.get() })
    }

    pub fn cloned(&self) -> Option<Value> {
        let (pointer, hold) = (Cell::new(self.traits.clone?(self.get()?)?), Cell::new(Hold::Owned));
        Some(Value::Object(Rc::new(Self { pointer, hold, ..*self })))
    }

    /// From now on a call that takes it by value gets a clone, if there can be one.
    pub fn retain(&self) {
        if self.hold.get() == Hold::Owned && self.traits.clone.is_some() {
            self.hold.set(Hold::Retained);
        }
    }

    /// Whether it is the very same value.
    pub fn is(&self, other: &Self) -> bool {
        self.kind == other.kind && std::ptr::addr_eq(self.pointer.get(), other.pointer.get())
    }

    fn clone_pointer(&self) -> Outcome<*mut dyn Any> {
        let clone = self.traits.clone.zip(self.get()).and_then(|(clone, own)| clone(own));
        clone.ok_or_else(|| {
            Failure::Lacks(format!("this `{}` is only borrowed, and has no `clone`", self.class()))
        })
    }
}

fn short_name(path: &'static str) -> &'static str {
    path.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(path)
}

fn object_of<T: Any>(value: &Value) -> Outcome<&Object> {
    let wanted = || short_name(type_name::<T>());
    match (Object::of(value), value) {
        (Some(object), _) if object.get().is_none() => {
            Err(Failure::Lacks(format!("this `{}` has been moved", object.class())))
        }
        (Some(object), _) if object.kind == TypeId::of::<T>() => Ok(object),
        // Its maker gave `None`, which is that function's way to refuse.
        (_, Value::None) => Err(Failure::OutOfRange(format!("there is no `{}`", wanted()))),
        (other, _) => Err(Failure::Misfit(format!(
            "expected a `{}`, found {}",
            wanted(),
            other.map_or(value.kind(), |other| other.path)
        ))),
    }
}

pub fn borrowed<T: Any>(value: &Value) -> Outcome<&'static T> {
    // SAFETY: it has this type, and is kept until the row ends.
    Ok(unsafe { &*object_of::<T>(value)?.pointer.get().cast() })
}

pub fn lent<T: Any>(value: &Value) -> Outcome<&'static mut T> {
    let object = object_of::<T>(value)?;
    if object.hold.get() == Hold::Shared {
        object.pointer.set(object.clone_pointer()?);
        object.hold.set(Hold::Owned);
    }
    // SAFETY: as in `borrowed`. A recipe is a tree, so no other argument of the call is this object.
    Ok(unsafe { &mut *object.pointer.get().cast() })
}

pub fn moved<T: Any>(value: &Value) -> Outcome<T> {
    let object = object_of::<T>(value)?;
    let pointer = match object.hold.get() {
        Hold::Owned => {
            object.hold.set(Hold::Moved);
            object.pointer.get()
        }
        _ => object.clone_pointer()?,
    };
    release(pointer).ok_or_else(|| Failure::Lacks(format!("this `{}` cannot be moved", object.class())))
}

/// Stands for a value of which nothing can be seen, such as a trait object.
pub fn unreadable() -> Value {
    struct TraitObject;
    let traits = Traits {
        eq: None,
        partial_cmp: None,
        cmp: None,
        hash: None,
        clone: None,
        debug: None,
        display: None,
    };
    Object::owned(traits, TraitObject)
}

/// The same in every process.
pub fn hash_of<T: Hash + ?Sized>(value: &T) -> i64 {
    let mut hasher = std::collections::hash_map::DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as i64
}
