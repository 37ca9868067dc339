//! `discover --score`: chooses and ranks discovered relations by the mutants that they kill.

use super::{Metrics, Options, USUAL_GROUPS, cover, score};
use crate::discover::Discovery;
use crate::engine::{Progress, Session};
use crate::spec::{Relation, SpecError};

/// Adds to `found` those of its spare relations that kill what it and the spec miss, and ranks all by their kills.
pub fn strengthen(
    session: &mut Session<'_>,
    found: &mut Discovery,
    allows_unconfined: bool,
    done: &Progress,
) -> Result<(), SpecError> {
    let spec = session.spec;
    let (mut candidates, suspects): (Vec<_>, Vec<_>) =
        found.relations.drain(..).partition(|it| it.suspicion.is_none());
    let shown = spec.relations.len() + candidates.len();
    candidates.append(&mut found.spare);
    // Names may repeat between the two lists, so each candidate goes by its position.
    let numbered = candidates
        .iter()
        .zip(spec.relations.len()..)
        .map(|(it, at)| crate::spec::RelationText { name: format!("#{at}"), ..it.text.clone() });
    let compiled: Vec<Relation> = numbered
        .map(|text| Relation::compile(text, &spec.functions))
        .collect::<Result<_, _>>()
        .map_err(|mistakes| spec.error(mistakes))?;
    let relations: Vec<&Relation> = spec.relations.iter().chain(&compiled).collect();
    found.relations = suspects;
    if compiled.is_empty() {
        return Ok(());
    }
    let usual = Options { groups: USUAL_GROUPS, allows_unconfined, ..Options::default() };
    let spare = (shown..relations.len()).map(|at| format!("#{at}")).collect();
    let scoring = score(session, &relations, &Options { spare, ..usual.clone() }, done)?;
    if session.cancel().is_requested() {
        candidates.truncate(shown - spec.relations.len());
        found.relations.extend(candidates);
        found.notes.push((
            spec.name(),
            "the relations were not scored: `--time` ran out, or the run was interrupted".into(),
        ));
        return Ok(());
    }
    let position = |column: usize| scoring.relations[column].strip_prefix('#')?.parse::<usize>().ok();
    let (given, further): (Vec<usize>, Vec<usize>) =
        (0..scoring.relations.len()).partition(|&it| position(it).is_none_or(|at| at < shown));
    let mutants = scoring.leading();
    let metrics = Metrics::new(&scoring, &mutants);
    let mut chosen = cover(&mutants, &further, given);
    // The spare ones have met only the mutants that the others miss, so those that are kept now meet all.
    let added: Vec<&Relation> = chosen
        .iter()
        .filter_map(|&column| position(column))
        .filter(|&at| at >= shown)
        .map(|at| relations[at])
        .collect();
    let again = (!added.is_empty()).then(|| score(session, &added, &usual, done)).transpose()?;
    let kills = |column: usize| {
        let own = again.iter().find_map(|again| {
            Some((again, again.relations.iter().position(|it| *it == scoring.relations[column])?))
        });
        let all =
            own.map_or(0, |(again, at)| again.leading().iter().filter(|it| it.is_killed_by(at)).count());
        all.max(metrics.relations[column].mdp)
    };
    chosen.sort_by_cached_key(|&column| std::cmp::Reverse(kills(column)));
    for (column, at) in chosen.into_iter().filter_map(|column| Some((column, position(column)?))) {
        let mut relation = candidates[at - spec.relations.len()].clone();
        relation.text.name = found.free_name(spec, &relation.text.name);
        relation.kills = Some(kills(column));
        found.relations.push(relation);
    }
    found.score = metrics.score;
    Ok(())
}
