//! A spec in which each function's call in both versions is one more function, so that their likeness is a relation.

use super::likeness::Likeness;
use crate::lang::compare::Tolerance;
use crate::lang::{FunctionId, Value};
use crate::spec::{Function, Relation, RelationText, Spec};

pub struct Pairs {
    /// The functions; then their pairs; then, with wider domains, their pairs again.
    pub spec: Spec,
    count: usize,
}

impl Pairs {
    /// `wide` declares the same functions.
    pub fn new(spec: &Spec, wide: Option<&Spec>) -> Self {
        let pair = |(turn, function): (usize, &Function)| Function {
            name: format!("mumt_both{turn}"),
            // What the old code does not repeat is discarded.
            rejects: vec![Likeness::Unknown.word()],
            ..function.clone()
        };
        let originals = spec.functions.iter().chain(wide.iter().flat_map(|wide| &wide.functions));
        let functions = spec.functions.iter().cloned().chain(originals.enumerate().map(pair)).collect();
        Self { spec: Spec { functions, relations: Vec::new(), ..spec.clone() }, count: spec.functions.len() }
    }

    pub fn originals(&self) -> impl Iterator<Item = FunctionId> {
        FunctionId::all(&self.spec.functions).take(self.count)
    }

    /// A function's pairs, that with the widest domains last.
    pub fn of(&self, function: FunctionId) -> Vec<FunctionId> {
        FunctionId::all(&self.spec.functions)
            .skip(function.place() + self.count)
            .step_by(self.count)
            .collect()
    }

    /// That the versions are alike; or with a `kind`, that they do not differ in this way.
    pub fn relation(&self, pair: FunctionId, kind: Option<&Likeness>) -> Option<Relation> {
        let function = &self.spec.functions[pair];
        let call = format!("{}({})", function.name, function.param_names()?.join(", "));
        let close = format!("{call}['new'] ~= {call}['old']");
        let holds = match kind {
            None => format!("{call}['kind'] == 'alike' and {close}"),
            Some(Likeness::Alike) => format!("{call}['kind'] != 'alike' or {close}"),
            Some(kind) => format!("{call}['kind'] != {:#}", Value::from(kind.word())),
        };
        let tolerance = Tolerance { allow_nan: true, ..Tolerance::default() };
        let text =
            RelationText { name: "alike".into(), holds: holds.into(), tolerance, ..RelationText::default() };
        Relation::compile(text, &self.spec.functions).ok()
    }
}
