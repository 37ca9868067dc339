//! Wider forms of a domain.

use crate::domain::DraftDomain::{self, Either, Float, Int, List, Near};
use crate::domain::DraftLengths;
use crate::init::draft::DraftFunction;
use crate::init::examples::Given;
use crate::lang::Value;
use crate::lang::rewrite::identifier;

/// A domain with the members of both. Examples of text are pooled, so that it stays a domain of one kind.
pub fn united(own: DraftDomain, other: DraftDomain) -> DraftDomain {
    let are_texts = |values: &[Value]| values.iter().all(|value| value.as_text().is_some());
    match (own, other) {
        (Near(own), Near(other)) if are_texts(&own) && are_texts(&other) => Near([own, other].concat()),
        (Either(members), other) => Either([members, vec![other]].concat()),
        (own, other) => Either(vec![own, other]),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Widening {
    EmptyLists,
    BothSigns,
    Fractions,
    LargerNumbers,
}

impl Widening {
    pub const ALL: [Self; 4] = [Self::EmptyLists, Self::BothSigns, Self::Fractions, Self::LargerNumbers];

    pub fn of(self, domain: &DraftDomain) -> DraftDomain {
        domain.rewritten(&mut |part| match (self, part) {
            (Self::EmptyLists, List(item, DraftLengths::Between(least, most))) if least != most => {
                Some(List(item.clone(), DraftLengths::Between(0, *most)))
            }
            (Self::BothSigns, Int(_, hi)) => Some(Int(0.0 - hi, *hi)),
            (Self::BothSigns, Float(_, hi)) => Some(Float(0.0 - hi, *hi)),
            (Self::Fractions, Int(lo, hi)) => Some(Float(*lo, *hi)),
            (Self::LargerNumbers, Int(lo, hi)) => Some(Int(*lo, 10.0 * hi)),
            (Self::LargerNumbers, Float(lo, hi)) => Some(Float(*lo, 10.0 * hi)),
            _ => None,
        })
    }
}

/// The same kinds of value, with empty ones, both signs, and numbers up to `size`.
fn stretched(domain: &DraftDomain, size: f64) -> DraftDomain {
    let most = |hi: &f64| hi.abs().max(size).ceil();
    domain.rewritten(&mut |part| match part {
        Int(_, hi) => Some(Int(-most(hi), most(hi))),
        Float(_, hi) => Some(Float(-most(hi), most(hi))),
        Near(values) if values.first()?.as_text().is_some() => {
            Some(Either(vec![part.clone(), part.clone(), DraftDomain::text(0, 12)]))
        }
        List(item, DraftLengths::Between(least, most)) if least != most => {
            Some(DraftDomain::list(stretched(item, size), 0, *most))
        }
        _ => None,
    })
}

/// Gives a function all inputs that some version of it may take: other refusals, and every kind that has examples.
pub fn widen(function: &mut DraftFunction, size: f64) {
    function.requires.clear();
    let signature = function.signature.clone().unwrap_or_default();
    for param in &mut function.params {
        let declared = signature.params.iter().find(|declared| identifier(&declared.name) == param.name);
        // What happens outside the bounds that a type declares is no behaviour to keep.
        if declared.is_some_and(|declared| declared.kind.is_bounded()) {
            continue;
        }
        let required = declared.filter(|declared| !declared.optional);
        let given = required.and_then(|required| Given::to(required, &signature));
        let kinds = given.map(|given| given.kinds()).filter(|kinds| kinds.len() > 1);
        let all = kinds.into_iter().flatten().map(Near).fold(param.domain.clone(), united);
        let stretched = stretched(&all, size);
        param.domain = match (declared.and_then(|declared| declared.kind.main().capacity), stretched) {
            (Some(capacity), Int(lo, hi)) => within(capacity, (lo, hi)),
            (_, stretched) => stretched,
        };
    }
}

/// A machine's integer may be any that it holds, but most draws stay in the usual range.
fn within((least, most): (f64, f64), (lo, hi): (f64, f64)) -> DraftDomain {
    let usual = Int(lo.max(least), hi.min(most));
    if least < lo || hi < most { Either(vec![usual, Int(least, most)]) } else { usual }
}

/// For a function that only makes the objects of others: its integers get all that their types hold.
pub fn widen_maker(function: &mut DraftFunction) {
    let signature = function.signature.clone().unwrap_or_default();
    for declared in signature.params.iter().filter(|declared| !declared.kind.is_bounded()) {
        if let Some((at, capacity)) = function.position(declared).zip(declared.kind.capacity)
            && let Int(lo, hi) = function.params[at].domain
        {
            function.params[at].domain = within(capacity, (lo, hi));
        }
    }
}
