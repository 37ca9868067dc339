//! Measures relations by the seeded faults that they catch. `docs/score.md` has the statuses, and the README here the shortcuts.

mod choice;
mod distortion;
mod isolation;
mod judging;
mod metrics;
mod mutants;
mod original;
mod outputs;
mod reach;
mod result;
mod sample;
mod seeded;
mod since;
mod strengthen;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

pub use choice::project_of;
pub use metrics::{Metrics, cover, shortfall};
pub use result::{Difference, Mutant, Scoring, Status};
pub use since::ChangedFile;
pub use strengthen::strengthen;

use crate::domain::Dice;
use crate::engine::{Progress, Session, Shard};
use crate::languages::{self, LoadError};
use crate::sorting::Sorting;
use crate::spec::{Diagnostic, Function, Relation, Spec, SpecError, with_makers};
use crate::target::{Halt, Lab};
use crate::threads::share_out;
use original::Original;
use seeded::Labs;

pub const USUAL_GROUPS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For each relation.
    pub groups: usize,
    /// Files to mutate in place of the functions' own.
    pub mutate: Vec<PathBuf>,
    /// Hand-made faulty versions.
    pub faulty: Vec<PathBuf>,
    /// Judge only its share of the mutants.
    pub shard: Option<Shard>,
    /// Mutate only what these changes call for.
    pub changes: Option<Vec<ChangedFile>>,
    /// Judge this many, chosen at random.
    pub sample: Option<usize>,
    pub stops_at_first_kill: bool,
    /// Give each mutant a process of its own, and run every group on it.
    pub is_exhaustive: bool,
    /// The mutants of a function with `confine = false` may run.
    pub allows_unconfined: bool,
    /// The relations from this place on meet only the mutants that the earlier ones miss.
    pub first_spare: Option<usize>,
}

/// Scores `relations`, in a session that has loaded their functions. `done` counts the mutants judged.
pub fn score(
    session: &mut Session<'_>,
    relations: &[&Relation],
    options: &Options,
    done: &Progress,
) -> Result<Scoring, SpecError> {
    let spec = session.spec;
    let mut scoring = Scoring {
        path: spec.path.clone(),
        groups: options.groups,
        stopped_at_first_kill: options.stops_at_first_kill,
        ..Scoring::default()
    };
    match run(session, relations, options, done, &mut scoring) {
        Err(Halt::CannotLoad(LoadError { diagnostic, .. })) => Err(spec.error(vec![diagnostic])),
        Err(Halt::Cancelled) if session.cancel().is_late() => {
            scoring.is_cut_short = true;
            scoring.notes.push(
                "time ran out before any mutant was judged; raise `--time`, or lower `--groups`".into(),
            );
            Ok(scoring)
        }
        Ok(()) | Err(Halt::Cancelled) => Ok(scoring),
    }
}

fn refusal(message: impl Into<String>, help: impl Into<Option<String>>) -> Halt {
    Halt::cannot_load(Diagnostic::new(None, message).help(help))
}

/// A mutant is code that nobody has read: it may have lost the very check that made its function harmless.
fn refuse_unconfined(spec: &Spec, relations: &[&Relation]) -> Result<(), Halt> {
    let called = relations.iter().flat_map(|relation| relation.functions.iter().copied()).collect();
    let is_exposed = |function: &&Function| {
        languages::of(function.location.runtime).is_some() && function.location.confine == Some(false)
    };
    let Some(function) =
        with_makers(called, &spec.functions).iter().map(|&at| &spec.functions[at]).find(is_exposed)
    else {
        return Ok(());
    };
    Err(refusal(
        format!(
            "`{}` has `confine = false`, so its mutants could change files or use the network",
            function.name
        ),
        "remove `confine = false`; or pass `--no-confine`, in a place where nothing can be lost".to_string(),
    ))
}

fn run(
    session: &mut Session<'_>,
    relations: &[&Relation],
    options: &Options,
    done: &Progress,
    scoring: &mut Scoring,
) -> Result<(), Halt> {
    if !options.allows_unconfined {
        refuse_unconfined(session.spec, relations)?;
    }
    let unchanged = Original::new(session, relations, options, &mut scoring.notes)?;
    scoring.relations =
        unchanged.relations.iter().map(|passing| passing.judge.plan.relation.name().to_string()).collect();
    scoring.places = unchanged.relations.iter().map(|passing| passing.place).collect();
    let mut hurried = session.spec.clone();
    hurried
        .functions
        .iter_mut()
        .for_each(|function| function.timeout = function.timeout.min(unchanged.patience));
    let cancel = session.cancel().clone();
    let seeded =
        mutants::seed(session, &unchanged, &mut Lab::new(session.spec, cancel.clone()), options, scoring)?;
    let lab = Lab::new(&hurried, cancel.clone());
    match (seeded.is_empty(), &options.changes) {
        (true, None) => {
            return Err(refusal("there is nothing to mutate", "`--mutate` names source files".to_string()));
        }
        (true, _) if scoring.unscored.is_empty() => scoring.notes.push("no code has changed".into()),
        _ => {}
    }
    let (ids, total): (Vec<String>, _) =
        (seeded.iter().map(|seeded| seeded.mutant.id.clone()).collect(), seeded.len());
    // Any first part of a random order is a fair sample.
    let mut order: Vec<usize> = (0..total).collect();
    let has_deadline = cancel.time_left() < Duration::MAX;
    if options.sample.is_some() || has_deadline {
        order.order_by_key(|&at| Dice::new(Dice::stream(session.seed, &ids[at]), 0).word());
    }
    order.truncate(options.sample.unwrap_or(total));
    let is_sample = order.len() < total;
    if !has_deadline {
        order.sort_unstable();
    }
    let turns = (0..).zip(order).filter(|(turn, _)| options.shard.is_none_or(|shard| shard.owns(*turn)));
    let order: Vec<usize> = turns.map(|(_, at)| at).collect();
    let jobs = relations.iter().map(|relation| session.jobs_for(relation)).min().unwrap_or(1);
    let mut labs = Labs::for_threads(jobs, &lab, &hurried);
    let turns = order.iter().take_while(|_| !cancel.is_requested());
    let judged = share_out(&mut labs, turns, |labs, &at| {
        Some((at, isolation::judge(labs, &unchanged, &seeded[at], options).inspect(|_| done.advance())?))
    });
    let mut judged: Vec<(usize, Mutant)> = judged.into_iter().flatten().collect();
    judged.order_by_key(|(at, _)| *at);
    if judged.len() < order.len() {
        let cause = if session.cancel().is_interrupted() { "interrupted" } else { "time ran out" };
        scoring.notes.push(format!("{cause}: only {} of {} mutants were judged", judged.len(), order.len()));
    }
    scoring.is_cut_short = judged.len() < order.len() && has_deadline;
    scoring.population = (is_sample || scoring.is_cut_short).then_some(total);
    scoring.mutants = judged.into_iter().map(|(_, mutant)| mutant).collect();
    let doubts = scoring
        .mutants
        .iter()
        .filter(|mutant| mutant.status == Status::Undecided)
        .flat_map(|mutant| &mutant.message);
    let doubts: BTreeSet<String> =
        doubts.map(|doubt| format!("some mutants are undecided, and count as not caught: {doubt}")).collect();
    scoring.notes.extend(doubts);
    for (id, reason) in &session.spec.equivalent {
        match scoring.mutants.iter_mut().find(|mutant| mutant.id == *id) {
            Some(mutant) if mutant.is_uncaught() || mutant.status == Status::NoDifference => {
                (mutant.status, mutant.message) = (Status::Equivalent, Some(reason.clone()))
            }
            Some(mutant) => scoring
                .notes
                .push(format!("`{id}` is marked as equivalent, but its status is {}", mutant.status.name())),
            None if ids.contains(id) || options.changes.is_some() => {}
            None => {
                scoring.notes.push(format!("`[equivalent]` names `{id}`, which is not among the mutants"))
            }
        }
    }
    Ok(())
}
