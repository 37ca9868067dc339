//! Which of a spec's functions is meant.

use std::ops::{Index, IndexMut};

/// A function's place in its spec. It indexes any list that has one item for each function.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(transparent)]
pub struct FunctionId(u32);

impl FunctionId {
    pub const fn at(place: usize) -> Self {
        Self(place as u32)
    }

    pub const fn place(self) -> usize {
        self.0 as usize
    }

    /// The id of each item of a list that has one for each function.
    pub fn all<T>(functions: &[T]) -> impl DoubleEndedIterator<Item = Self> + Clone + use<T> {
        (0..functions.len()).map(Self::at)
    }

    /// Each item with its id.
    pub fn each<T>(functions: &[T]) -> impl Iterator<Item = (Self, &T)> {
        Self::all(functions).zip(functions)
    }

    pub fn find<T>(functions: &[T], is_wanted: impl FnMut(&T) -> bool) -> Option<Self> {
        functions.iter().position(is_wanted).map(Self::at)
    }
}

impl<T> Index<FunctionId> for [T] {
    type Output = T;

    fn index(&self, function: FunctionId) -> &T {
        &self[function.place()]
    }
}

impl<T> Index<FunctionId> for Vec<T> {
    type Output = T;

    fn index(&self, function: FunctionId) -> &T {
        &self[function.place()]
    }
}

impl<T> IndexMut<FunctionId> for Vec<T> {
    fn index_mut(&mut self, function: FunctionId) -> &mut T {
        &mut self[function.place()]
    }
}
