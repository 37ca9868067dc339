//! Measures relations by the seeded faults that they catch. `docs/score.md` explains the method.

mod baseline;
mod metrics;
mod mutants;
mod outputs;
mod probes;
mod reach;
mod result;
mod trial;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use metrics::{Metrics, cover};
pub use result::{Difference, Mutant, Scoring, Status};

use crate::check::{Progress, STACK_SIZE, Session, Shard};
use crate::spec::{Diagnostic, Relation, SpecError};
use crate::target::{Halt, Lab};
use baseline::Baseline;
use mutants::Seeded;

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
        Err(Halt::CannotLoad(diagnostic)) => Err(spec.error(vec![diagnostic])),
        Ok(()) | Err(Halt::Cancelled) => Ok(scoring),
    }
}

fn refusal(message: impl Into<String>, help: impl Into<Option<String>>) -> Halt {
    Halt::CannotLoad(Diagnostic::new(None, message).help(help))
}

fn run(
    session: &mut Session<'_>,
    relations: &[&Relation],
    options: &Options,
    done: &Progress,
    scoring: &mut Scoring,
) -> Result<(), Halt> {
    let baseline = Baseline::new(session, relations, options.groups, &mut scoring.notes)?;
    scoring.relations = baseline.suites.iter().map(|it| it.judge.plan.relation.name().to_string()).collect();
    let mut hurried = session.spec.clone();
    hurried.functions.iter_mut().for_each(|it| it.timeout = it.timeout.min(baseline.patience));
    let mut labs = vec![Lab::new(&hurried, session.labs()[0].cancel.clone())];
    let seeded = mutants::seed(session, &baseline, &mut labs[0], options, &mut scoring.notes)?;
    if seeded.is_empty() {
        return Err(refusal("there is nothing to mutate", "`--mutate` names source files".to_string()));
    }
    let ids: Vec<String> = seeded.iter().map(|it| it.mutant.id.clone()).collect();
    let mut seeded: Vec<Seeded> = (0..)
        .zip(seeded)
        .filter(|it| options.shard.is_none_or(|shard| shard.owns(it.0)))
        .map(|it| it.1)
        .collect();
    reach::fill_in(&mut session.labs()[0], &baseline, &mut seeded, hurried.folder());
    let jobs = relations.iter().map(|it| session.jobs_for(it)).min().unwrap_or(1);
    while labs.len() < jobs {
        labs.push(labs[0].twin());
    }
    let next = AtomicUsize::new(0);
    let work = |lab: &mut Lab| {
        let turns = std::iter::from_fn(|| Some(next.fetch_add(1, Relaxed)).filter(|&at| at < seeded.len()));
        let judged = turns.map_while(|at| Some((at, trial::judge(lab, &baseline, &seeded[at])?)));
        judged.inspect(|_| done.advance()).collect::<Vec<_>>()
    };
    let mut judged: Vec<(usize, Mutant)> = std::thread::scope(|scope| {
        let spawn =
            |lab| std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || work(lab));
        let threads: Vec<_> = labs.iter_mut().filter_map(|lab| spawn(lab).ok()).collect();
        threads
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    judged.sort_by_key(|it| it.0);
    if judged.len() < seeded.len() {
        scoring.notes.push(format!(
            "interrupted: only {} of {} mutants were judged",
            judged.len(),
            seeded.len()
        ));
    }
    scoring.mutants = judged.into_iter().map(|it| it.1).collect();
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
