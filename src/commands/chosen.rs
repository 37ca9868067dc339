//! The relations that a request names.

use super::refusal::{Refusal, all_known};
use crate::lang::FunctionId;
use crate::spec::{Relation, RelationText, Spec};

/// Some of a spec's relations.
pub struct Chosen<'a> {
    pub spec: &'a Spec,
    pub relations: Vec<&'a Relation>,
}

impl<'a> Chosen<'a> {
    /// To check nothing would look like a pass, so it is refused. `warn` is told of each spec without relations.
    pub(super) fn among(
        specs: &'a [Spec],
        only: &[String],
        warn: impl Fn(String),
    ) -> Result<Vec<Self>, Refusal> {
        let known: Vec<&str> = specs.iter().flat_map(|spec| &spec.relations).map(Relation::name).collect();
        let split = |given: &String| match known.contains(&given.as_str()) {
            true => vec![given.clone()],
            false => given.split(',').map(|name| name.trim().into()).collect(),
        };
        let only: Vec<String> = only.iter().flat_map(split).collect();
        all_known(&only, "relation", known.iter().copied())?;
        let lack = |spec: &Spec| format!("{} has no relations to check", spec.path.display());
        if known.is_empty() {
            let help = "`mumt discover --write` finds some, or add your own under `[relations]`";
            return Err(Refusal::with_help(lack(&specs[0]), help));
        }
        specs.iter().filter(|spec| spec.relations.is_empty()).map(lack).for_each(warn);
        let all = specs.iter().map(|spec| Self::all_of(spec).only(&only));
        Ok(all.filter(|chosen| !chosen.relations.is_empty()).collect())
    }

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
