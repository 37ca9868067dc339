//! `discover --score`: chooses and ranks discovered relations by the mutants that they kill.

use super::{Metrics, Mutant, Options, USUAL_GROUPS, cover, score};
use crate::discover::Discovery;
use crate::engine::{Progress, Session};
use crate::sorting::Sorting;
use crate::spec::{Relation, RelationText, SpecError};

/// Adds to `found` those of its spare relations that kill what it and the spec miss, and ranks all by their kills.
/// Returns the mutants that are still missed.
pub fn strengthen(
    session: &mut Session<'_>,
    found: &mut Discovery,
    allows_unconfined: bool,
    done: &Progress,
) -> Result<Vec<Mutant>, SpecError> {
    let spec = session.spec;
    let (mut candidates, suspects): (Vec<_>, Vec<_>) =
        found.relations.drain(..).partition(|found| found.suspicion.is_none());
    let (own, shown) = (spec.relations.len(), spec.relations.len() + candidates.len());
    candidates.append(&mut found.spare);
    // A name decides a relation's draws, and names may repeat between the two lists.
    let numbered = candidates
        .iter()
        .zip(own..)
        .map(|(found, at)| RelationText { name: format!("#{at}"), ..found.text.clone() });
    let compiled: Vec<Relation> = numbered
        .map(|text| Relation::compile(text, &spec.functions))
        .collect::<Result<_, _>>()
        .map_err(|mistakes| spec.error(mistakes))?;
    let relations: Vec<&Relation> = spec.relations.iter().chain(&compiled).collect();
    found.relations = suspects;
    if compiled.is_empty() {
        return Ok(Vec::new());
    }
    let usual = Options { groups: USUAL_GROUPS, allows_unconfined, ..Options::default() };
    let scoring = score(session, &relations, &Options { first_spare: Some(shown), ..usual.clone() }, done)?;
    if session.cancel().is_requested() {
        candidates.truncate(shown - own);
        found.relations.extend(candidates);
        found.notes.push((
            spec.name(),
            "the relations were not scored: `--time` ran out, or the run was interrupted".into(),
        ));
        return Ok(Vec::new());
    }
    let places = &scoring.places;
    let (given, further): (Vec<usize>, Vec<usize>) =
        (0..places.len()).partition(|&column| places[column] < shown);
    let mutants = scoring.leading();
    let metrics = Metrics::new(&scoring, &mutants);
    let mut kills: Vec<usize> = metrics.relations.iter().map(|relation| relation.mdp).collect();
    let mut chosen = cover(&mutants, &further, given);
    // The spare ones have met only the mutants that the others miss, so those that are kept now meet all.
    let added: Vec<usize> = chosen.iter().copied().filter(|column| further.contains(column)).collect();
    if !added.is_empty() {
        let kept: Vec<&Relation> = added.iter().map(|&column| relations[places[column]]).collect();
        let again = score(session, &kept, &usual, done)?;
        for (&at, relation) in again.places.iter().zip(Metrics::new(&again, &again.leading()).relations) {
            kills[added[at]] = kills[added[at]].max(relation.mdp);
        }
    }
    chosen.order_by_key(|&column| std::cmp::Reverse(kills[column]));
    for column in chosen.into_iter().filter(|&column| places[column] >= own) {
        let mut relation = candidates[places[column] - own].clone();
        relation.text.name = found.free_name(spec, &relation.text.name);
        relation.kills = Some(kills[column]);
        found.relations.push(relation);
    }
    found.score = metrics.score;
    Ok(mutants.into_iter().filter(|mutant| mutant.is_uncaught()).cloned().collect())
}
