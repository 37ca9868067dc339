//! The shortest edits from one list to another.

use std::hash::Hash;

use indexmap::IndexSet;
use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// The items are numbered first, so that the large algorithm is compiled for one type alone.
pub fn edits<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let mut known = IndexSet::new();
    let numbers = Vec::from_iter(old.iter().chain(new).map(|item| known.insert_full(item).0));
    edits_of_numbers(&numbers[..old.len()], &numbers[old.len()..])
}

fn edits_of_numbers(old: &[usize], new: &[usize]) -> Vec<DiffOp> {
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut found, old, 0..old.len(), new, 0..new.len());
    found.into_inner().into_inner().into_ops()
}
