//! The relations that a request names.

use crate::lang::FunctionId;
use crate::spec::{Relation, RelationText, Spec};

/// Some of a spec's relations.
pub struct Chosen<'a> {
    pub spec: &'a Spec,
    pub relations: Vec<&'a Relation>,
}

impl<'a> Chosen<'a> {
    pub(super) fn all_of(spec: &'a Spec) -> Self {
        Self { spec, relations: spec.relations.iter().collect() }
    }

    /// Those with these names, or with no names all.
    pub(super) fn only(&self, names: &[String]) -> Self {
        let mut relations = self.relations.clone();
        relations.retain(|relation| names.is_empty() || names.iter().any(|name| name == relation.name()));
        Self { spec: self.spec, relations }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.relations.iter().map(|relation| relation.name())
    }

    pub fn texts(&self) -> impl Iterator<Item = (&Spec, &RelationText)> {
        self.relations.iter().map(|relation| (self.spec, &relation.text))
    }

    /// The functions that the relations call.
    pub(super) fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.relations.iter().flat_map(|relation| relation.functions.iter().copied())
    }
}
