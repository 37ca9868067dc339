//! Proposes the catalog's relations for a function that has the name of one of its entries.

use super::candidate::{Candidate, Nature, Sign, Tier};
use super::laws::Idea;
use super::names;
use crate::lang::Value;
use crate::lang::rewrite::conjunction;
use crate::spec::{Catalog, Function, RelationText};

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
    if !others.iter().all(|it| it.domain.fixed().is_some_and(|domain| domain.contains(&Value::None))) {
        return Vec::new();
    }
    let idea = |(mut text, known): (RelationText, &RelationText)| {
        let absent = others.iter().map(|it| format!("{} is None", it.name));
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
