//! Measures relations by the seeded faults that they catch. `docs/score.md` explains the method.

mod choice;
mod judging;
mod metrics;
mod mutants;
mod original;
mod outputs;
mod reach;
mod result;
mod sample;
mod seeded;
mod strengthen;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Instant;

pub use metrics::{Metrics, cover};
pub use result::{Difference, Mutant, Scoring, Status};
pub use strengthen::strengthen;

use crate::domain::Dice;
use crate::engine::{Progress, Session, Shard};
use crate::languages::LoadError;
use crate::spec::{Diagnostic, Relation, SpecError};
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
    /// Mutate only these lines, of these files.
    pub lines: Option<HashMap<PathBuf, BTreeSet<usize>>>,
    /// Judge this many, chosen at random.
    pub sample: Option<usize>,
    pub deadline: Option<Instant>,
    pub stops_at_first_kill: bool,
    /// Load each mutant anew, and run every group on it.
    pub is_exhaustive: bool,
    /// The relations of these names meet only the mutants that no other kills. They come last.
    pub spare: BTreeSet<String>,
}

impl Options {
    fn is_spare(&self, relation: &Relation) -> bool {
        !self.spare.is_empty() && self.spare.contains(relation.name())
    }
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
        Ok(()) | Err(Halt::Cancelled) => Ok(scoring),
    }
}

fn refusal(message: impl Into<String>, help: impl Into<Option<String>>) -> Halt {
    Halt::cannot_load(Diagnostic::new(None, message).help(help))
}

fn run(
    session: &mut Session<'_>,
    relations: &[&Relation],
    options: &Options,
    done: &Progress,
    scoring: &mut Scoring,
) -> Result<(), Halt> {
    let unchanged = Original::new(session, relations, options.groups, &mut scoring.notes)?;
    scoring.relations =
        unchanged.relations.iter().map(|it| it.judge.plan.relation.name().to_string()).collect();
    let mut hurried = session.spec.clone();
    hurried.functions.iter_mut().for_each(|it| it.timeout = it.timeout.min(unchanged.patience));
    let mut lab = Lab::new(&hurried, session.cancel().clone());
    let seeded = mutants::seed(session, &unchanged, &mut lab, options, &mut scoring.notes)?;
    match (seeded.is_empty(), &options.lines) {
        (true, None) => {
            return Err(refusal("there is nothing to mutate", "`--mutate` names source files".to_string()));
        }
        (true, _) => scoring.notes.push("none of the code that the relations run has changed".into()),
        _ => {}
    }
    let (ids, total): (Vec<String>, _) =
        (seeded.iter().map(|it| it.mutant.id.clone()).collect(), seeded.len());
    // Any first part of a random order is a fair sample.
    let mut order: Vec<usize> = (0..total).collect();
    if options.sample.is_some() || options.deadline.is_some() {
        order.sort_by_cached_key(|&at| Dice::new(Dice::stream(session.seed, &ids[at]), 0).word());
    }
    order.truncate(options.sample.unwrap_or(total));
    let is_sample = order.len() < total;
    if options.deadline.is_none() {
        order.sort_unstable();
    }
    let turns = (0..).zip(order).filter(|(turn, _)| options.shard.is_none_or(|shard| shard.owns(*turn)));
    let order: Vec<usize> = turns.map(|(_, at)| at).collect();
    lab.cancel = session.cancel().until(options.deadline);
    let jobs = relations.iter().map(|it| session.jobs_for(it)).min().unwrap_or(1);
    let mut labs: Vec<Labs> = (0..jobs).map(|_| Labs { swapping: lab.twin(), loading: lab.twin() }).collect();
    let cancel = lab.cancel.clone();
    labs[0].loading = lab;
    let turns = order.iter().take_while(|_| !cancel.is_requested());
    let judged = share_out(&mut labs, turns, |labs, &at| {
        Some((at, judging::judge(labs, &unchanged, &seeded[at], options).inspect(|_| done.advance())?))
    });
    let mut judged: Vec<(usize, Mutant)> = judged.into_iter().flatten().collect();
    judged.sort_by_key(|(at, _)| *at);
    if judged.len() < order.len() {
        let cause = if session.cancel().is_interrupted() { "interrupted" } else { "time ran out" };
        scoring.notes.push(format!("{cause}: only {} of {} mutants were judged", judged.len(), order.len()));
    }
    scoring.population =
        (is_sample || (judged.len() < order.len() && options.deadline.is_some())).then_some(total);
    scoring.mutants = judged.into_iter().map(|(_, mutant)| mutant).collect();
    for (id, reason) in &session.spec.equivalent {
        match scoring.mutants.iter_mut().find(|it| it.id == *id) {
            Some(it) if matches!(it.status, Status::Missed | Status::NoDifference | Status::Unreached) => {
                (it.status, it.message) = (Status::Equivalent, Some(reason.clone()))
            }
            Some(it) => scoring
                .notes
                .push(format!("`{id}` is marked as equivalent, but its status is {}", it.status.name())),
            None if ids.contains(id) || options.lines.is_some() => {}
            None => {
                scoring.notes.push(format!("`[equivalent]` names `{id}`, which is not among the mutants"))
            }
        }
    }
    Ok(())
}
