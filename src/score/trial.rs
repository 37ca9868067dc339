//! One mutant against all relations, and then against the original's answers.

use super::baseline::{Baseline, Suite};
use super::mutants::Seeded;
use super::probes::agree;
use super::result::{Difference, Mutant, Status};
use crate::check::{Evaluation, Group, Judge, Label};
use crate::lang::Value;
use crate::target::{FailureKind, Halt, Lab, Outcome, Variant};

/// For each mutant, shared among its relations, since each costs a wait and a worker.
const MOST_TIME_OUTS: usize = 4;
/// For each relation.
const MOST_CRASHES: usize = 16;

struct Trial<'t> {
    lab: &'t mut Lab,
    mutant: Mutant,
    time_outs: usize,
}

/// `None` if the run was interrupted.
pub fn judge(lab: &mut Lab, baseline: &Baseline<'_>, seeded: &Seeded) -> Option<Mutant> {
    let mut trial = Trial { lab, mutant: seeded.mutant.clone(), time_outs: 0 };
    if trial.mutant.status == Status::Unviable {
        return Some(trial.mutant);
    }
    seeded.change.switch_on(trial.lab);
    match trial.run(baseline) {
        Ok(()) => {}
        Err(Halt::Cancelled) => return None,
        Err(Halt::CannotLoad(cause)) => {
            let said = format!("{} {}", cause.message, cause.help.unwrap_or_default());
            let is_malformed =
                ["does not compile", "SyntaxError", "IndentationError"].iter().any(|it| said.contains(it));
            let status = if said.contains("`load_timeout`") { Status::TimedOut } else { Status::Crashed };
            trial.note(if is_malformed { Status::Unviable } else { status }, cause.message);
        }
    }
    if trial.mutant.is_killed() {
        (trial.mutant.status, trial.mutant.message) = (Status::Killed, None);
    }
    trial.mutant.difference.take_if(|_| trial.mutant.status != Status::Missed);
    Some(trial.mutant)
}

/// Whether the variant stops the code from loading, or some relation's first groups from running.
pub fn fails(lab: &mut Lab, baseline: &Baseline<'_>, variant: Variant) -> Result<bool, Halt> {
    lab.vary(Some(variant));
    for suite in &baseline.suites {
        match suite.judge.evaluate(lab, &mut fresh(suite)) {
            Ok(evaluations) if evaluations.iter().all(|it| matches!(it, Evaluation::True { .. })) => {}
            Err(Halt::Cancelled) => return Err(Halt::Cancelled),
            _ => return Ok(true),
        }
    }
    Ok(false)
}

fn fresh(suite: &Suite<'_>) -> Vec<Group> {
    suite.groups.iter().map(|it| Group::new(it.vars.clone())).collect()
}

impl Trial<'_> {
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

    fn run(&mut self, baseline: &Baseline<'_>) -> Result<(), Halt> {
        for (at, suite) in baseline.suites.iter().enumerate() {
            if self.time_outs < MOST_TIME_OUTS {
                let violated = self.violations(suite, (MOST_TIME_OUTS / baseline.suites.len()).max(1))?;
                let cell = &mut self.mutant.cells[at];
                (cell.first, cell.violated) = (violated.first().copied(), violated.len());
                cell.reached = cell.reached.map(|it| it.max(violated.len()));
            }
        }
        let functions = baseline.suites[0].judge.plan.functions;
        let is_killed = self.mutant.is_killed();
        for probes in baseline.probes.iter().filter(|_| !is_killed) {
            for chunk in probes.calls.chunks(500) {
                if self.mutant.status != Status::NoDifference {
                    return Ok(());
                }
                let rows: Vec<&[Value]> = chunk.iter().map(|it| &it.0[..]).collect();
                for ((args, original), outcome) in chunk.iter().zip(self.lab.call(probes.function, &rows)?) {
                    self.compare(&functions[probes.function].name, args, original, &outcome);
                }
            }
        }
        Ok(())
    }

    /// The positions of the relation's violated groups.
    fn violations(&mut self, suite: &Suite<'_>, time_outs: usize) -> Result<Vec<usize>, Halt> {
        let (judge, mut groups, mut evaluations) = (&suite.judge, fresh(suite), Vec::new());
        let most = self.time_outs + time_outs;
        for _ in 0..MOST_CRASHES {
            if evaluations.len() < groups.len() && self.time_outs < most {
                evaluations.extend(
                    judge.evaluate(self.lab, &mut groups[evaluations.len()..])?.into_iter().map(Some),
                );
                let last = groups[evaluations.len() - 1]
                    .calls
                    .records
                    .iter()
                    .filter_map(|it| it.outcome.as_ref()?.failure());
                self.time_outs += last.filter(|it| it.kind == FailureKind::TimedOut).count();
            }
        }
        for ((group, original), evaluation) in
            groups.iter().zip(&suite.groups).zip(evaluations.iter().flatten())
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
        if failing.is_empty() || failing.iter().any(|&at| !judge.is_near_miss(&mut groups[at])) {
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
