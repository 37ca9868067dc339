//! Drafting steers clear of inputs that crash. Where a function's types allow those inputs, the crash is still asked about.

use super::crashes::look_for_crashes;
use super::result::Discovery;
use crate::domain::TypeKind;
use crate::engine::Session;
use crate::init::{Draft, DraftFunction};
use crate::lang::FunctionId;
use crate::spec::{Spec, SpecError};
use crate::target::Cancel;

/// Specs with inputs that a draft leaves out, and in each the functions whose types allow those inputs.
#[derive(Default)]
pub struct Unconstrained(Vec<(Spec, Vec<FunctionId>)>);

impl Unconstrained {
    /// One spec has the domains of the `declared` types, and one those that were `learnt`, without their constraints.
    pub fn of(declared: Draft, learnt: &Draft) -> Result<Self, SpecError> {
        let mut widened = learnt.clone();
        let is_typed = |function: &DraftFunction| {
            let params = function.signature.iter().flat_map(|signature| &signature.params);
            params.filter(|param| !param.optional).all(|param| param.kind.kind != TypeKind::Unknown)
        };
        for function in widened.functions.iter_mut().filter(|function| is_typed(function)) {
            function.requires.clear();
            function.rejects =
                function.signature.iter().flat_map(|signature| signature.raises.clone()).collect();
        }
        let inputs = |it: &DraftFunction| {
            (
                it.params.iter().map(|param| param.declaration()).collect::<Vec<_>>(),
                it.requires.iter().map(ToString::to_string).collect::<Vec<_>>(),
                it.rejects.clone(),
            )
        };
        let is_wider = |function: &DraftFunction| {
            is_typed(function)
                && learnt
                    .functions
                    .iter()
                    .any(|other| other.name == function.name && inputs(other) != inputs(function))
        };
        let mut specs = Vec::new();
        for draft in [declared, widened] {
            let wider: Vec<FunctionId> =
                FunctionId::all(&draft.functions).filter(|&at| is_wider(&draft.functions[at])).collect();
            if !wider.is_empty() {
                specs.push((Spec::parse(&draft.path, draft.to_toml())?, wider));
            }
        }
        Ok(Self(specs))
    }

    /// The crashes of the functions with these names, in at most so many calls.
    pub fn crashes(
        &self,
        names: &[&String],
        (seed, calls): (u64, u64),
        cancel: &Cancel,
    ) -> Result<Discovery, SpecError> {
        let mut found = Discovery::default();
        for (spec, typed) in &self.0 {
            let chosen: Vec<FunctionId> =
                typed.iter().copied().filter(|&at| names.contains(&&spec.functions[at].name)).collect();
            let mut session = Session::start(spec, chosen.clone(), (seed, 1), cancel)?;
            session.limit(cancel, calls - found.calls);
            look_for_crashes(&mut session, &chosen, &mut found);
        }
        Ok(found)
    }
}
