//! `mumt score`, and the ranking of `mumt discover --score`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::args::{Format, Score};
use super::check::choose;
use super::{Exit, Refusal, note, progress, say, specs};
use crate::check::Session;
use crate::discover::Discovery;
use crate::report;
use crate::score::{self, Metrics, Options, Scoring, cover};
use crate::spec::{Relation, SpecError};
use crate::target::Cancel;

pub const USUAL_GROUPS: usize = 200;

fn measure(
    session: &mut Session<'_>,
    relations: &[&Relation],
    options: &Options,
) -> Result<Scoring, SpecError> {
    let done = AtomicUsize::new(0);
    progress::showing(
        "mutants",
        None,
        || done.load(Relaxed) as u64,
        || score::score(session, relations, options, &done),
    )
}

pub fn run(options: &Score, cancel: &Cancel) -> Result<Exit, Refusal> {
    let (start, seed, jobs) = (Instant::now(), options.common.run.seed(), options.common.run.jobs());
    let specs = specs::load(options.path.as_slice())?;
    let chosen = choose(&specs, &options.only)?;
    let [(spec, relations)] = &chosen[..] else {
        let names: Vec<String> = chosen.iter().take(5).map(|it| it.0.path.display().to_string()).collect();
        return Err(Refusal::new(
            format!("a score is of one spec, and there are {}", chosen.len()),
            format!("name one, such as {}", names.join(" or ")),
        ));
    };
    let functions = relations.iter().flat_map(|it| it.functions.iter().copied());
    let mut session = Session::start(spec, functions, (seed, jobs), cancel)?;
    let settings = Options {
        groups: options.groups as usize,
        mutate: options.mutate.clone(),
        faulty: options.faulty.clone(),
    };
    let scoring = measure(&mut session, relations, &settings)?;
    say(match options.common.format {
        Format::Human => format!(
            "{}\n{}",
            report::score::human(&scoring, options.all),
            report::score::summary(&scoring, seed, start.elapsed())
        ),
        Format::Json => report::score::json(&scoring, seed, cancel.is_requested()),
    });
    let score = Metrics::new(&scoring, &scoring.leading()).score;
    let missed = options.min.filter(|&least| score < Some(least));
    missed.iter().for_each(|least| {
        note(format!("The score is under the {}% of `--min`.", (least * 1e4).round() / 1e2))
    });
    Ok(Exit::after(missed.is_some(), cancel))
}

/// Adds to `found` those of `pool` that kill what it and the spec miss, and ranks all by their kills.
pub fn strengthen(
    session: &mut Session<'_>,
    found: &mut Discovery,
    pool: Discovery,
) -> Result<(), SpecError> {
    let spec = session.spec;
    let (mut candidates, suspects): (Vec<_>, Vec<_>) =
        found.relations.drain(..).partition(|it| it.suspicion.is_none());
    let shown = spec.relations.len() + candidates.len();
    candidates.extend(pool.relations.into_iter().filter(|it| it.suspicion.is_none()));
    // Names may repeat between the two lists, so each candidate goes by its position.
    let numbered = candidates
        .iter()
        .zip(spec.relations.len()..)
        .map(|(it, at)| crate::spec::RelationText { name: format!("#{at}"), ..it.text.clone() });
    let compiled: Vec<Relation> =
        numbered.flat_map(|text| Relation::compile(text, &spec.functions)).collect();
    let relations: Vec<&Relation> = spec.relations.iter().chain(&compiled).collect();
    (found.relations, found.calls) = (suspects, found.calls + pool.calls);
    if compiled.is_empty() {
        return Ok(());
    }
    let scoring = measure(session, &relations, &Options { groups: USUAL_GROUPS, ..Options::default() })?;
    let position = |column: usize| scoring.relations[column].strip_prefix('#')?.parse::<usize>().ok();
    let (given, further): (Vec<usize>, Vec<usize>) =
        (0..scoring.relations.len()).partition(|&it| position(it).is_none_or(|at| at < shown));
    let mutants = scoring.leading();
    let metrics = Metrics::new(&scoring, &mutants);
    let mut chosen = cover(&mutants, &further, given);
    chosen.sort_by_key(|&column| std::cmp::Reverse(metrics.relations[column].mdp));
    for (column, at) in chosen.into_iter().filter_map(|column| Some((column, position(column)?))) {
        let mut relation = candidates[at - spec.relations.len()].clone();
        relation.text.name = found.free_name(spec, &relation.text.name);
        relation.kills = Some(metrics.relations[column].mdp);
        found.relations.push(relation);
    }
    found.score = metrics.score;
    Ok(())
}
