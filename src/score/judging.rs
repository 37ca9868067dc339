//! One mutant against all relations, and then against the original's answers.

use super::Options;
use super::original::{Original, Passing};
use super::reach::Reach;
use super::result::{Cell, Difference, Mutant, Status};
use super::sample::agree;
use super::seeded::{Labs, Seeded};
use crate::engine::{Judge, Label};
use crate::groups::{Allowance, Evaluation, Group, Reason};
use crate::lang::Value;
use crate::languages::{LoadCause, Variant};
use crate::target::{FailureKind, Halt, Lab, Outcome};

/// For each mutant, shared among its relations, since each costs a wait and a worker.
const MOST_TIME_OUTS: usize = 4;
/// For each relation: the allowance for fatal calls, which is that of 16 crashes.
const FATAL_SHARE: f64 = 0.399;

/// To find a first kill, each relation's groups are run up to these places in turn, since most mutants die early.
const ROUNDS: [usize; 3] = [4, 32, usize::MAX];

struct MutantRun<'t> {
    lab: &'t mut Lab,
    mutant: Mutant,
    time_outs: usize,
    /// Only the groups and calls that it names need to run.
    reach: Option<&'t Reach>,
    options: &'t Options,
}

/// `None` if the run was interrupted.
pub fn judge(
    labs: &mut Labs,
    unchanged: &Original<'_>,
    seeded: &Seeded,
    options: &Options,
) -> Option<Mutant> {
    let mut mutant = seeded.mutant.clone();
    let reached = |at: usize| seeded.reach.as_ref().map(|reach| reach.groups[at].len());
    mutant.cells =
        (0..unchanged.relations.len()).map(|at| Cell { reached: reached(at), ..Cell::default() }).collect();
    let reach = seeded.reach.as_deref().filter(|it| it.is_sound && !options.is_exhaustive);
    if mutant.status == Status::Unviable {
        return Some(mutant);
    }
    if let Some(reach) = reach.filter(|it| it.groups.iter().all(Vec::is_empty)) {
        let is_reachable = reach.sampled.iter().any(|calls| !calls.is_empty());
        let message = if is_reachable {
            "valid inputs run it, but no group of any relation does"
        } else {
            "no valid input that was tried runs it"
        };
        return Some(Mutant {
            status: Status::Unreached,
            message: Some(message.into()),
            is_reachable,
            ..mutant
        });
    }
    let lab = match seeded.change.switch_on(labs, &Vec::from_iter(unchanged.functions.iter().copied())) {
        Ok(lab) => lab,
        Err(Halt::Cancelled) => return None,
        Err(Halt::CannotLoad(error)) => {
            return Some(Mutant {
                status: status_of(&error.cause),
                message: Some(error.diagnostic.message),
                ..mutant
            });
        }
    };
    let mut run = MutantRun { lab, mutant, time_outs: 0, reach, options };
    match run.run(unchanged) {
        Ok(()) => {}
        Err(Halt::Cancelled) => return None,
        Err(Halt::CannotLoad(error)) => run.note(status_of(&error.cause), error.diagnostic.message),
    }
    if run.mutant.is_killed() {
        (run.mutant.status, run.mutant.message) = (Status::Killed, None);
    }
    run.mutant.difference.take_if(|_| run.mutant.status != Status::Missed);
    Some(run.mutant)
}

fn status_of(cause: &LoadCause) -> Status {
    match cause {
        LoadCause::Malformed(_) => Status::Unviable,
        LoadCause::TimedOut => Status::TimedOut,
        LoadCause::Other => Status::Crashed,
    }
}

/// Whether the variant stops the code from loading, or some relation's first groups from running.
pub fn fails(lab: &mut Lab, unchanged: &Original<'_>, variant: Variant) -> Result<bool, Halt> {
    lab.vary(Some(variant));
    for passing in &unchanged.relations {
        match passing.judge.plan.evaluate(lab, &mut fresh(passing.groups.iter())) {
            Ok(evaluations) if evaluations.iter().all(|it| matches!(it, Evaluation::True { .. })) => {}
            Err(Halt::Cancelled) => return Err(Halt::Cancelled),
            _ => return Ok(true),
        }
    }
    Ok(false)
}

fn fresh<'g>(groups: impl Iterator<Item = &'g Group>) -> Vec<Group> {
    groups.map(|it| Group::new(it.vars.clone())).collect()
}

impl MutantRun<'_> {
    /// The first crash or time-out stands, but for a refusal.
    fn note(&mut self, status: Status, message: String) {
        if matches!(self.mutant.status, Status::NoDifference | Status::Missed) || status == Status::Refused {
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
        let (rounds, mut start) =
            (if self.options.stops_at_first_kill { &ROUNDS[..] } else { &ROUNDS[2..] }, 0);
        let time_outs = (MOST_TIME_OUTS / unchanged.relations.len()).max(1);
        let mut given_up = vec![false; unchanged.relations.len()];
        for &end in rounds {
            for (at, passing) in unchanged.relations.iter().enumerate() {
                let is_spare = self.options.is_spare(passing.judge.plan.relation);
                let is_settled = self.mutant.cells.iter().zip(&unchanged.relations).any(|(cell, other)| {
                    cell.first.is_some()
                        && (self.options.stops_at_first_kill
                            || (is_spare && !self.options.is_spare(other.judge.plan.relation)))
                });
                let places: Vec<usize> = match self.reach {
                    _ if is_settled || given_up[at] || self.time_outs >= MOST_TIME_OUTS => continue,
                    Some(reach) => reach.groups[at].iter().copied().take(end).skip(start).collect(),
                    None => (start..end.min(passing.groups.len())).collect(),
                };
                let (violated, is_whole) = self.violations(passing, &places, time_outs)?;
                let cell = &mut self.mutant.cells[at];
                (cell.first, cell.violated, given_up[at]) =
                    (violated.first().map(|&it| places[it]), violated.len(), !is_whole);
                cell.reached = cell.reached.map(|it| it.max(violated.len()));
            }
            start = end;
        }
        if self.mutant.is_killed() { Ok(()) } else { self.compare_samples(unchanged) }
    }

    fn compare_samples(&mut self, unchanged: &Original<'_>) -> Result<(), Halt> {
        let functions = unchanged.relations[0].judge.plan.functions;
        for (at, sample) in unchanged.samples.iter().enumerate() {
            let calls: Vec<_> = self.reach.map_or_else(
                || sample.calls.iter().collect(),
                |it| it.sampled[at].iter().map(|&call| &sample.calls[call]).collect(),
            );
            let (mut rest, mut size) = (&calls[..], 16);
            while let Some(chunk) = rest
                .split_off(..size.min(rest.len()))
                .filter(|it| !it.is_empty() && self.mutant.status == Status::NoDifference)
            {
                let rows: Vec<&[Value]> = chunk.iter().map(|it| &it.0[..]).collect();
                for ((args, original), outcome) in chunk.iter().zip(self.lab.call(sample.function, &rows)?) {
                    self.compare(&functions[sample.function].name, args, original, &outcome);
                }
                size *= 4;
            }
        }
        Ok(())
    }

    /// Which of the groups at `places` are violated, and whether all were run.
    fn violations(
        &mut self,
        passing: &Passing<'_>,
        places: &[usize],
        time_outs: usize,
    ) -> Result<(Vec<usize>, bool), Halt> {
        let originals = || places.iter().map(|&at| &passing.groups[at]);
        let (judge, mut groups) = (&passing.judge, fresh(originals()));
        let mut allowance = Allowance::new(FATAL_SHARE, 1.001 * FATAL_SHARE / time_outs as f64);
        let mut evaluations = judge.plan.evaluate_within(self.lab, &mut groups, &mut allowance)?;
        evaluations.retain(Option::is_some);
        let is_whole = !allowance.is_spent();
        let outcomes =
            groups.iter().flat_map(|group| &group.calls.records).flat_map(|record| &record.outcome);
        self.time_outs +=
            outcomes.filter_map(Outcome::failure).filter(|it| it.kind == FailureKind::TimedOut).count();
        for ((group, original), evaluation) in
            groups.iter().zip(originals()).zip(evaluations.iter().flatten())
        {
            match evaluation {
                Evaluation::CallFailed(at) => {
                    let is_first = matches!(self.mutant.status, Status::NoDifference | Status::Missed);
                    if let Some(failure) = group.calls.records[*at]
                        .outcome
                        .as_ref()
                        .and_then(Outcome::failure)
                        .filter(|_| is_first)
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
                Evaluation::Discarded(Reason::Rejected(_)) if self.mutant.status != Status::Refused => {
                    let refusal = group
                        .calls
                        .records
                        .iter()
                        .find(|it| it.outcome.as_ref().is_some_and(Outcome::is_rejection));
                    // A call that the original never made may rightly be refused.
                    if let Some(call) =
                        refusal.filter(|it| original.calls.find(it.function, &it.args).is_some())
                    {
                        let text =
                            Value::call_text(&judge.plan.functions[call.function].name, &call.args, 80);
                        self.note(Status::Refused, format!("it refuses {text}, which the original accepts"));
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
            return Ok((failing, is_whole));
        }
        // What a judge learns about rounding belongs to one version of the code.
        let labels = Judge::new(judge.plan.clone()).labels(
            self.lab,
            &mut groups[..evaluations.len()],
            &evaluations,
            0,
        )?;
        Ok((failing.into_iter().filter(|&at| labels[at] == Label::Violation).collect(), is_whole))
    }
}
