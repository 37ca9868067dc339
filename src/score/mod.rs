//! Measures relations by the seeded faults that they catch. `docs/score.md` explains the method.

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

use std::path::PathBuf;

pub use metrics::{Metrics, cover};
pub use result::{Difference, Mutant, Scoring, Status};
pub use strengthen::strengthen;

use crate::engine::{Progress, Session, Shard};
use crate::languages::LoadError;
use crate::spec::{Diagnostic, Relation, SpecError};
use crate::target::{Halt, Lab};
use crate::threads::share_out;
use original::Original;
use seeded::Seeded;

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
}

/// Scores `relations`, in a session that has loaded their functions. `done` counts the mutants judged.
pub fn score(
    session: &mut Session<'_>,
    relations: &[&Relation],
    options: &Options,
    done: &Progress,
) -> Result<Scoring, SpecError> {
    let spec = session.spec;
    let mut scoring = Scoring { path: spec.path.clone(), groups: options.groups, ..Scoring::default() };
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
    let mut labs = vec![Lab::new(&hurried, session.labs()[0].cancel.clone())];
    let seeded = mutants::seed(session, &unchanged, &mut labs[0], options, &mut scoring.notes)?;
    if seeded.is_empty() {
        return Err(refusal("there is nothing to mutate", "`--mutate` names source files".to_string()));
    }
    let ids: Vec<String> = seeded.iter().map(|it| it.mutant.id.clone()).collect();
    let mut seeded: Vec<Seeded> = (0..)
        .zip(seeded)
        .filter(|it| options.shard.is_none_or(|shard| shard.owns(it.0)))
        .map(|it| it.1)
        .collect();
    reach::fill_in(&mut session.labs()[0], &unchanged, &mut seeded, &hurried);
    let jobs = relations.iter().map(|it| session.jobs_for(it)).min().unwrap_or(1);
    while labs.len() < jobs {
        labs.push(labs[0].twin());
    }
    let cancel = session.cancel();
    let turns = seeded.iter().take_while(|_| !cancel.is_requested());
    let judged = share_out(&mut labs, turns, |lab, mutant| {
        judging::judge(lab, &unchanged, mutant).inspect(|_| done.advance())
    });
    let judged: Vec<Mutant> = judged.into_iter().flatten().collect();
    if judged.len() < seeded.len() {
        scoring.notes.push(format!(
            "interrupted: only {} of {} mutants were judged",
            judged.len(),
            seeded.len()
        ));
    }
    scoring.mutants = judged;
    for (id, reason) in &session.spec.equivalent {
        match scoring.mutants.iter_mut().find(|it| it.id == *id) {
            Some(it) if matches!(it.status, Status::Missed | Status::NoDifference) => {
                (it.status, it.message) = (Status::Equivalent, Some(reason.clone()))
            }
            Some(it) => scoring
                .notes
                .push(format!("`{id}` is marked as equivalent, but its status is {}", it.status.name())),
            None if ids.contains(id) => {}
            None => {
                scoring.notes.push(format!("`[equivalent]` names `{id}`, which is not among the mutants"))
            }
        }
    }
    Ok(())
}
