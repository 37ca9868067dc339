//! One mutant against all relations, and then against the original's answers.

use super::original::{Original, Passing};
use super::result::{Difference, Mutant, Status};
use super::sample::agree;
use super::seeded::Seeded;
use crate::engine::{Judge, Label};
use crate::groups::{Allowance, Evaluation, Group};
use crate::lang::Value;
use crate::languages::{LoadCause, Variant};
use crate::target::{FailureKind, Halt, Lab, Outcome};

/// For each mutant, shared among its relations, since each costs a wait and a worker.
const MOST_TIME_OUTS: usize = 4;
/// For each relation: the allowance for fatal calls, which is that of 16 crashes.
const FATAL_SHARE: f64 = 0.399;

struct MutantRun<'t> {
    lab: &'t mut Lab,
    mutant: Mutant,
    time_outs: usize,
}

/// `None` if the run was interrupted.
pub fn judge(lab: &mut Lab, unchanged: &Original<'_>, seeded: &Seeded) -> Option<Mutant> {
    let mut run = MutantRun { lab, mutant: seeded.mutant.clone(), time_outs: 0 };
    if run.mutant.status == Status::Unviable {
        return Some(run.mutant);
    }
    seeded.change.switch_on(run.lab);
    match run.run(unchanged) {
        Ok(()) => {}
        Err(Halt::Cancelled) => return None,
        Err(Halt::CannotLoad(error)) => {
            let status = match error.cause {
                LoadCause::Malformed(_) => Status::Unviable,
                LoadCause::TimedOut => Status::TimedOut,
                LoadCause::Other => Status::Crashed,
            };
            run.note(status, error.diagnostic.message);
        }
    }
    if run.mutant.is_killed() {
        (run.mutant.status, run.mutant.message) = (Status::Killed, None);
    }
    run.mutant.difference.take_if(|_| run.mutant.status != Status::Missed);
    Some(run.mutant)
}

/// Whether the variant stops the code from loading, or some relation's first groups from running.
pub fn fails(lab: &mut Lab, unchanged: &Original<'_>, variant: Variant) -> Result<bool, Halt> {
    lab.vary(Some(variant));
    for passing in &unchanged.relations {
        match passing.judge.plan.evaluate(lab, &mut fresh(passing)) {
            Ok(evaluations) if evaluations.iter().all(|it| matches!(it, Evaluation::True { .. })) => {}
            Err(Halt::Cancelled) => return Err(Halt::Cancelled),
            _ => return Ok(true),
        }
    }
    Ok(false)
}

fn fresh(passing: &Passing<'_>) -> Vec<Group> {
    passing.groups.iter().map(|it| Group::new(it.vars.clone())).collect()
}

impl MutantRun<'_> {
    /// The first crash or time-out stands.
    fn note(&mut self, status: Status, message: String) {
        if matches!(self.mutant.status, Status::NoDifference | Status::Missed) {
            (self.mutant.status, self.mutant.message) = (status, Some(message));
        }
    }

    fn compare(&mut self, function: &str, args: &[Value], original: &Outcome, mutant: &Outcome) {
        if self.mutant.status == Status::NoDifference && !agree(original, mutant) {
            self.mutant.status = Status::Missed;
            self.mutant.difference = Some(Difference {
                function: function.into(),
                args: args.into(),
                original: original.clone(),
                mutant: mutant.clone(),
            });
        }
    }

    fn run(&mut self, unchanged: &Original<'_>) -> Result<(), Halt> {
        for (at, passing) in unchanged.relations.iter().enumerate() {
            if self.time_outs < MOST_TIME_OUTS {
                let violated =
                    self.violations(passing, (MOST_TIME_OUTS / unchanged.relations.len()).max(1))?;
                let cell = &mut self.mutant.cells[at];
                (cell.first, cell.violated) = (violated.first().copied(), violated.len());
                cell.reached = cell.reached.map(|it| it.max(violated.len()));
            }
        }
        let functions = unchanged.relations[0].judge.plan.functions;
        let is_killed = self.mutant.is_killed();
        for sample in unchanged.samples.iter().filter(|_| !is_killed) {
            for chunk in sample.calls.chunks(500) {
                if self.mutant.status != Status::NoDifference {
                    return Ok(());
                }
                let rows: Vec<&[Value]> = chunk.iter().map(|it| &it.0[..]).collect();
                for ((args, original), outcome) in chunk.iter().zip(self.lab.call(sample.function, &rows)?) {
                    self.compare(&functions[sample.function].name, args, original, &outcome);
                }
            }
        }
        Ok(())
    }

    /// The positions of the relation's violated groups.
    fn violations(&mut self, passing: &Passing<'_>, time_outs: usize) -> Result<Vec<usize>, Halt> {
        let (judge, mut groups) = (&passing.judge, fresh(passing));
        let mut allowance = Allowance::new(FATAL_SHARE, 1.001 * FATAL_SHARE / time_outs as f64);
        let mut evaluations = judge.plan.evaluate_within(self.lab, &mut groups, &mut allowance)?;
        evaluations.retain(Option::is_some);
        let outcomes =
            groups.iter().flat_map(|group| &group.calls.records).flat_map(|record| &record.outcome);
        self.time_outs +=
            outcomes.filter_map(Outcome::failure).filter(|it| it.kind == FailureKind::TimedOut).count();
        for ((group, original), evaluation) in
            groups.iter().zip(&passing.groups).zip(evaluations.iter().flatten())
        {
            match evaluation {
                Evaluation::CallFailed(at) => {
                    if let Some(failure) =
                        group.calls.records[*at].outcome.as_ref().and_then(Outcome::failure)
                    {
                        self.note(
                            if failure.kind == FailureKind::TimedOut {
                                Status::TimedOut
                            } else {
                                Status::Crashed
                            },
                            failure.to_string(),
                        );
                    }
                }
                Evaluation::Fault(_) => {
                    self.note(Status::Crashed, "its result cannot be used in the relation".into())
                }
                // A stateful call means something only in its group, so the larger sample has none.
                _ => {
                    for (new, old) in group.calls.records.iter().zip(&original.calls.records) {
                        if let (Some(after), Some(before)) = (&new.outcome, &old.outcome)
                            && new.args == old.args
                            && judge.plan.functions[new.function].is_stateful()
                        {
                            self.compare(&judge.plan.functions[new.function].name, &new.args, before, after);
                        }
                    }
                }
            }
        }
        let failing: Vec<usize> =
            (0..evaluations.len()).filter(|&at| matches!(evaluations[at], Some(Evaluation::False))).collect();
        if failing.is_empty() || failing.iter().any(|&at| !judge.plan.is_near_miss(&mut groups[at])) {
            return Ok(failing);
        }
        // What a judge learns about rounding belongs to one version of the code.
        let labels = Judge::new(judge.plan.clone()).labels(
            self.lab,
            &mut groups[..evaluations.len()],
            &evaluations,
            0,
        )?;
        Ok(failing.into_iter().filter(|&at| labels[at] == Label::Violation).collect())
    }
}
