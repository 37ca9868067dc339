//! One mutant against all relations, and then against the original's answers.

use super::Options;
use super::original::{Original, Passing, fresh};
use super::result::{Cell, Difference, Mutant, Status};
use super::sample::agree;
use super::seeded::{Labs, Seeded, Way};
use crate::engine::{Judge, Label};
use crate::groups::{Allowance, Evaluation, Reason};
use crate::lang::Value;
use crate::languages::{LoadCause, Variant};
use crate::sorting::Sorting;
use crate::target::{FailureKind, Halt, Lab, Outcome};

/// For each mutant, shared among its relations, since each costs a wait and a worker.
pub const MOST_TIME_OUTS: usize = 4;
/// For each relation: the allowance for fatal calls, which is that of 16 crashes.
const FATAL_SHARE: f64 = 0.399;

/// To find a first kill, each relation's groups are run up to these places in turn, since most mutants die early.
const ROUNDS: [usize; 3] = [4, 32, usize::MAX];
const SPARE_ROUNDS: [usize; 3] = [16, 64, usize::MAX];

/// Of a sample that never enters the mutant's routine. They would show state that it leaves in a library.
const CALLS_APART: usize = 16;

/// How one mutant is to be judged.
#[derive(Clone, Copy)]
pub struct Trial<'t> {
    pub unchanged: &'t Original<'t>,
    pub seeded: &'t Seeded,
    pub options: &'t Options,
    pub way: Way,
    pub most_time_outs: usize,
}

pub struct Verdict {
    pub mutant: Mutant,
    pub way: Way,
    pub had_new_process: bool,
    pub has_timed_out: bool,
}

struct MutantRun<'t> {
    lab: &'t mut Lab,
    trial: Trial<'t>,
    mutant: Mutant,
    time_outs: usize,
    /// Why no difference would not show that there is none.
    doubt: Option<String>,
}

impl Trial<'_> {
    fn blank(&self) -> Mutant {
        let cell = |at: usize| Cell {
            reached: self.seeded.reach.as_ref().map(|it| it.groups[at].len()),
            ..Cell::default()
        };
        Mutant {
            cells: (0..self.unchanged.relations.len()).map(cell).collect(),
            ..self.seeded.mutant.clone()
        }
    }

    fn is_unreached(&self) -> bool {
        self.seeded.reach.as_ref().is_some_and(|it| it.is_empty())
    }

    fn has_spares(&self) -> bool {
        self.unchanged.leading().len() < self.unchanged.relations.len()
    }

    /// The mutant with its status, if that takes no call.
    pub fn without_running(&self) -> Option<Mutant> {
        match self.seeded.mutant.status {
            Status::Unviable | Status::Unreached => Some(self.blank()),
            _ => (self.seeded.shortcuts.trusts_reach && self.is_unreached() && !self.has_spares())
                .then(|| Mutant { status: Status::Unreached, ..self.blank() }),
        }
    }

    /// `None` if the run was interrupted, or time ran out.
    pub fn run(self, labs: &mut Labs) -> Option<Verdict> {
        let (functions, starts) = (&self.unchanged.functions, labs.starts());
        let switched = self.seeded.change.switch_on(labs, self.way, functions);
        let way = *switched.as_ref().unwrap_or(&self.way);
        let loaded =
            switched.and_then(|way| functions.iter().try_for_each(|&it| labs.of(way).load(it).map(drop)));
        let had_new_process = labs.starts() > starts;
        let doubt = self
            .seeded
            .is_untraced
            .then(|| "its file could not be traced, so it is not known whether any group ran it".into());
        let mut run = MutantRun { lab: labs.of(way), trial: self, mutant: self.blank(), time_outs: 0, doubt };
        match loaded.and_then(|()| run.run()) {
            Ok(()) => {}
            Err(Halt::Cancelled) => return None,
            Err(Halt::CannotLoad(error)) => run.note(status_of(&error.cause), error.diagnostic.message),
        }
        let MutantRun { mut mutant, time_outs, doubt, lab, .. } = run;
        let was_hurried = std::mem::take(&mut lab.was_hurried);
        match mutant.status {
            _ if mutant.is_killed() => (mutant.status, mutant.message) = (Status::Killed, None),
            _ if was_hurried => return None,
            Status::NoDifference if self.is_unreached() => mutant.status = Status::Unreached,
            Status::NoDifference if doubt.is_some() => {
                (mutant.status, mutant.message) = (Status::Undecided, doubt)
            }
            _ => {}
        }
        mutant.difference.take_if(|_| mutant.status != Status::Missed);
        Some(Verdict { mutant, way, had_new_process, has_timed_out: time_outs > 0 })
    }
}

fn status_of(cause: &LoadCause) -> Status {
    match cause {
        LoadCause::Malformed(_) => Status::Unviable,
        LoadCause::TimedOut => Status::TimedOut,
        LoadCause::Unbuilt | LoadCause::Other => Status::Crashed,
    }
}

/// Whether the variant stops the code from loading, or some relation's first groups from running.
pub fn fails(lab: &mut Lab, unchanged: &Original<'_>, variant: Variant) -> Result<bool, Halt> {
    lab.vary(Some(variant));
    for passing in unchanged.leading() {
        match passing.holds(lab, passing.groups.iter()) {
            Ok(true) => {}
            Err(Halt::Cancelled) => return Err(Halt::Cancelled),
            _ => return Ok(true),
        }
    }
    Ok(false)
}

impl MutantRun<'_> {
    /// The first crash or time-out stands, but for a refusal.
    fn note(&mut self, status: Status, message: String) {
        if matches!(self.mutant.status, Status::NoDifference | Status::Missed) || status == Status::Refused {
            (self.mutant.status, self.mutant.message) = (status, Some(message));
        }
    }

    fn compare(&mut self, function: &str, args: &[Value], original: &Outcome, mutant: &Outcome) {
        let unread = mutant.value().and_then(|it| it.objects().into_iter().find_map(|it| it.unread.clone()));
        if self.mutant.status == Status::NoDifference && agree(original, mutant) {
            // What was not read may differ, so it cannot be set aside as making no difference.
            self.doubt = self.doubt.take().or_else(|| unread.map(|it| format!("mumt cannot read {it}")));
        } else if self.mutant.status == Status::NoDifference {
            self.mutant.status = Status::Missed;
            self.mutant.difference = Some(Difference {
                function: function.into(),
                args: args.into(),
                original: original.clone(),
                mutant: mutant.clone(),
            });
        }
    }

    fn run(&mut self) -> Result<(), Halt> {
        let Trial { unchanged, seeded, .. } = self.trial;
        let reach = seeded.reach.as_deref().filter(|_| seeded.shortcuts.trusts_reach);
        let reached = |at: usize| {
            reach.map_or_else(
                || Vec::from_iter(0..unchanged.relations[at].groups.len()),
                |it| it.groups[at].clone(),
            )
        };
        let mut places: Vec<Vec<usize>> = (0..unchanged.leading().len()).map(reached).collect();
        self.meet_groups(&places)?;
        // State that tracing does not show may carry the change to other groups, so a survivor meets them too.
        if !self.mutant.is_killed() && self.time_outs == 0 {
            for (places, passing) in places.iter_mut().zip(&unchanged.relations) {
                *places = (0..passing.groups.len()).filter(|at| places.binary_search(at).is_err()).collect();
            }
            self.meet_groups(&places)?;
        }
        if !self.mutant.is_killed() {
            self.compare_samples()?;
        }
        if self.mutant.status == Status::Missed { self.meet_spares() } else { Ok(()) }
    }

    /// All of them meet it in each round, since the choice among them wants to know of each that kills it.
    fn meet_spares(&mut self) -> Result<(), Halt> {
        let Trial { unchanged, most_time_outs, .. } = self.trial;
        let mut start = 0;
        for end in SPARE_ROUNDS {
            for (at, spare) in unchanged.relations.iter().enumerate().skip(unchanged.leading().len()) {
                if self.time_outs < most_time_outs {
                    let places = Vec::from_iter(start..end.min(spare.groups.len()));
                    let (violated, _) = self.violations(spare, &places, 1)?;
                    let first = violated.first().map(|&at| places[at]);
                    self.mutant.cells[at] = Cell { first, violated: violated.len(), reached: None };
                }
            }
            if self.mutant.is_killed() {
                break;
            }
            start = end;
        }
        Ok(())
    }

    /// Runs the groups at these places of each leading relation.
    fn meet_groups(&mut self, places: &[Vec<usize>]) -> Result<(), Halt> {
        let Trial { unchanged, options, most_time_outs, .. } = self.trial;
        let (rounds, mut start) = (if options.stops_at_first_kill { &ROUNDS[..] } else { &ROUNDS[2..] }, 0);
        let time_outs = (most_time_outs / places.len()).max(1);
        let mut given_up = vec![false; unchanged.relations.len()];
        for &end in rounds {
            for (at, passing) in unchanged.leading().iter().enumerate() {
                let is_settled = options.stops_at_first_kill && self.mutant.is_killed();
                if is_settled || given_up[at] || self.time_outs >= most_time_outs {
                    continue;
                }
                let places: Vec<usize> = places[at].iter().copied().take(end).skip(start).collect();
                let (violated, is_whole) = self.violations(passing, &places, time_outs)?;
                let cell = &mut self.mutant.cells[at];
                (cell.first, cell.violated, given_up[at]) =
                    (violated.first().map(|&it| places[it]), violated.len(), !is_whole);
                cell.reached = cell.reached.map(|it| it.max(violated.len()));
            }
            start = end;
        }
        Ok(())
    }

    fn compare_samples(&mut self) -> Result<(), Halt> {
        let Trial { unchanged, seeded, .. } = self.trial;
        let is_trusted = seeded.shortcuts.trusts_reach && seeded.shortcuts.trusts_samples;
        let is_apart = |at: usize| seeded.samples_apart.contains(&at);
        let mut samples = Vec::from_iter(unchanged.samples.iter().enumerate());
        samples.order_by_key(|(at, _)| is_apart(*at));
        for (at, sample) in samples {
            let count = if is_trusted && is_apart(at) {
                CALLS_APART.min(sample.calls.len())
            } else {
                sample.calls.len()
            };
            let (name, mut rest, mut size) =
                (&unchanged.spec.functions[sample.function].name, &sample.calls[..count], 16);
            while let Some(chunk) = rest
                .split_off(..size.min(rest.len()))
                .filter(|it| !it.is_empty() && self.mutant.status == Status::NoDifference)
            {
                let rows: Vec<&[Value]> = chunk.iter().map(|it| &it.0[..]).collect();
                for ((args, original), outcome) in chunk.iter().zip(self.lab.call(sample.function, &rows)?) {
                    self.time_outs +=
                        usize::from(outcome.failure().is_some_and(|it| it.kind == FailureKind::TimedOut));
                    self.compare(name, args, original, &outcome);
                }
                size *= 4;
            }
            self.doubt = self.doubt.take().or_else(|| sample.shortfall(name));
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
                    let outcome = group.calls.records[*at].outcome.as_ref();
                    let Some(failure) = outcome.and_then(Outcome::failure) else { continue };
                    match failure.kind {
                        FailureKind::TimedOut => self.note(Status::TimedOut, failure.to_string()),
                        FailureKind::Blocked => self.note(
                            Status::Crashed,
                            "it was stopped as it tried to act outside its process".into(),
                        ),
                        _ => self.note(Status::Crashed, failure.to_string()),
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
                Evaluation::Discarded(Reason::Unread) => {
                    self.doubt.get_or_insert_with(|| {
                        "a relation could not tell whether its results are equal".into()
                    });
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
