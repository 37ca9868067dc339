//! Keeps what a row has made until the row ends, so that anything in it may borrow from anything else.
//!
//! Within a row such values pass for `'static`. That is sound because nothing made in a row outlives it, unless the
//! code under test stores a `&'static` argument in a static of its own: those are given leaked values.

use std::any::Any;
use std::cell::RefCell;

type Shelf = RefCell<Vec<*mut dyn Any>>;

thread_local! {
    static OBJECTS: Shelf = const { RefCell::new(Vec::new()) };
    static ARGUMENTS: Shelf = const { RefCell::new(Vec::new()) };
}

fn put<T: Any>(shelf: &Shelf, value: T) -> *mut T {
    let pointer = Box::into_raw(Box::new(value));
    shelf.borrow_mut().push(pointer);
    pointer
}

/// For an argument that is passed by reference.
pub fn keep<T: Any>(value: T) -> &'static mut T {
    // SAFETY: the box is new, and is freed only when the row ends.
    unsafe { &mut *ARGUMENTS.with(|shelf| put(shelf, value)) }
}

/// As [`keep`], with a way to look at the argument once the call has ended.
pub fn watch<T: Any>(value: T) -> (&'static mut T, impl FnOnce() -> &'static T) {
    let pointer = ARGUMENTS.with(|shelf| put(shelf, value));
    // SAFETY: as in `keep`. The second is used only once the call's result has been taken apart.
    (unsafe { &mut *pointer }, move || unsafe { &*pointer })
}

pub fn keep_object<T: Any>(value: T) -> *mut dyn Any {
    OBJECTS.with(|shelf| put(shelf, value))
}

/// Takes an object back, if it is kept here and is no part of another.
pub fn release<T: Any>(object: *mut dyn Any) -> Option<T> {
    let found = OBJECTS.with(|shelf| {
        let at = shelf.borrow().iter().rposition(|own| std::ptr::addr_eq(*own, object))?;
        Some(shelf.borrow_mut().remove(at))
    })?;
    // SAFETY: it came from `Box::into_raw`, and the shelf no longer has it.
    unsafe { Box::from_raw(found) }.downcast().ok().map(|object| *object)
}

/// Ends the row. An object may refer to an argument or to an earlier object as it is dropped, so those go last.
pub fn drop_all() {
    for shelf in [&OBJECTS, &ARGUMENTS] {
        while let Some(pointer) = shelf.with(|shelf| shelf.borrow_mut().pop()) {
            // SAFETY: it came from `Box::into_raw`, and the shelf no longer has it.
            drop(unsafe { Box::from_raw(pointer) });
        }
    }
}
