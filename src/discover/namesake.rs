//! Proposes the catalog's relations for a function that has the name of one of its entries.

use super::candidate::{Candidate, Nature, Sign, Tier};
use super::laws::Idea;
use super::names;
use crate::lang::Kind;
use crate::lang::rewrite::conjunction;
use crate::spec::{Catalog, Function, Param, RelationText};

/// These relations hardly ever hold by chance, so a function that keeps one this often is of that kind.
const LEAST: f64 = 0.3;
/// Many special functions are meant as approximations.
const TOLERANCE: f64 = 1e-6;

pub fn ideas(function: &Function) -> Vec<Idea> {
    let entry = Catalog::namesake(&names::words(function));
    let Some((entry, others)) = entry.and_then(|it| Some((it, function.params().get(it.params.len()..)?)))
    else {
        return Vec::new();
    };
    // The entry knows nothing of further parameters, so they must be left out.
    if !others.iter().all(is_optional) {
        return Vec::new();
    }
    let idea = |(mut text, known): (RelationText, &RelationText)| {
        let present = function.params()[..entry.params.len()].iter().filter(|it| is_optional(it));
        let present = present.map(|it| format!("{} is not None", it.name));
        let absent = others.iter().map(|it| format!("{} is None", it.name)).chain(present);
        text.when = conjunction(absent.chain(text.when.map(|it| it.content))).map(Into::into);
        text.tolerance.relative = text.tolerance.relative.max(TOLERANCE);
        let candidate = Candidate {
            sign: Some(Sign {
                least: LEAST,
                reason: format!("the catalog has this relation for `{}`", entry.name),
            }),
            text: RelationText { name: known.name.clone(), is_from_catalog: false, ..text },
            ..Candidate::new(&known.name, String::new(), Tier::Identity, Nature::Tendency)
        };
        Idea { candidate, telling: None, is_protocol: false }
    };
    let places: Vec<usize> = (0..entry.params.len()).collect();
    entry.relations_for(function, &places, &[]).into_iter().zip(&entry.relations).map(idea).collect()
}

fn is_optional(param: &Param) -> bool {
    matches!(param.written.as_ref().map(|it| &it.kind), Some(Kind::Call(call)) if call.name == "optional")
}
