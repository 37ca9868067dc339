//! From groups to verdicts.

use std::sync::Mutex;

use super::group::{Evaluation, Group, Reason};
use super::plan::Plan;
use super::profile::Profile;
use super::result::Status;
use super::stages;
use crate::lang::Span;
use crate::target::{FailureKind, Halt, Lab};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// See [`Evaluation::True`].
    Pass {
        trivial: bool,
        empty: bool,
    },
    /// It failed, but rounding accounts for the gap. With a bound of a hundredth of its values it is not `informative`.
    Rounding {
        informative: bool,
    },
    Discard(Reason),
    /// It belongs to another shard.
    Elsewhere,
    Fail(Box<Flaw>),
}

/// A kind of failure. Shrinking keeps to one.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    Violated,
    /// An `==` that `~=` would have passed.
    Inexact,
    /// The same calls gave other answers the second time.
    Flaky,
    CallFailed {
        function: usize,
        kind: FailureKind,
        name: String,
    },
    /// The relation itself cannot be evaluated, at this part of it.
    Unevaluable(Option<Span>),
}

impl Flaw {
    /// An error does not end the search, since a violation would outrank it.
    pub fn is_error(&self) -> bool {
        matches!(self, Self::CallFailed { .. } | Self::Unevaluable(_))
    }

    /// Whether a confined call tried to act outside its process.
    pub fn is_effect(&self) -> bool {
        self.fatal_kind() == Some(FailureKind::Blocked)
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Flaky => Status::Flaky,
            Self::Violated | Self::Inexact => Status::Violated,
            Self::CallFailed { kind: FailureKind::Blocked, .. } => Status::Untested,
            Self::CallFailed { .. } | Self::Unevaluable(_) => Status::Error,
        }
    }

    pub fn fatal_kind(&self) -> Option<FailureKind> {
        match self {
            Self::CallFailed { kind, .. } if kind.is_fatal() => Some(*kind),
            _ => None,
        }
    }
}

impl Verdict {
    pub fn flaw(&self) -> Option<&Flaw> {
        if let Self::Fail(flaw) = self { Some(flaw) } else { None }
    }
}

impl From<Flaw> for Verdict {
    fn from(flaw: Flaw) -> Self {
        Self::Fail(Box::new(flaw))
    }
}

/// A failing group.
#[derive(Clone, Debug)]
pub struct Finding {
    pub flaw: Flaw,
    pub group: Group,
}

/// Judges one relation's groups. Threads share it, each with a lab of its own.
pub struct Judge<'a> {
    pub plan: Plan<'a>,
    /// These two cost calls, so each is learnt when a second look first needs it.
    pub(super) profile: Mutex<Option<Profile>>,
    pub(super) ties_are_rounding: Mutex<Option<bool>>,
}

impl<'a> Judge<'a> {
    pub fn new(plan: Plan<'a>) -> Self {
        Self { plan, profile: Mutex::default(), ties_are_rounding: Mutex::default() }
    }

    /// Whether some groups may fail by design. They get no second look, since they need not repeat.
    pub fn is_noisy(&self) -> bool {
        self.plan.relation.text.min_pass_rate.is_some()
    }

    pub fn calls_a_service(&self) -> bool {
        self.plan.relation.functions.iter().any(|&function| self.plan.functions[function].is_service())
    }

    /// Plain evaluations, up to the first group with a fatal call.
    pub fn evaluate(&self, lab: &mut Lab, groups: &mut [Group]) -> Result<Vec<Evaluation>, Halt> {
        let Plan { relation, functions, .. } = self.plan;
        stages::run_afresh(lab, (relation, functions), groups, |group| group.evaluate(relation, functions))
    }

    /// Plain evaluations of all the groups, whatever their calls do.
    pub(super) fn evaluate_all(&self, lab: &mut Lab, groups: &mut [Group]) -> Result<Vec<Evaluation>, Halt> {
        let mut evaluations = Vec::new();
        while evaluations.len() < groups.len() {
            evaluations.extend(self.evaluate(lab, &mut groups[evaluations.len()..])?);
        }
        Ok(evaluations)
    }

    /// Verdicts in order, up to the first fatal call or the first flaw that is `enough`.
    pub fn judge(
        &self,
        lab: &mut Lab,
        groups: &mut [Group],
        enough: impl Fn(&Flaw) -> bool,
    ) -> Result<Vec<Verdict>, Halt> {
        let evaluations = self.evaluate(lab, groups)?;
        let mut verdicts: Vec<Verdict> =
            evaluations.iter().zip(&*groups).map(|(it, group)| first_look(it, group)).collect();
        let is_doubtful = |&at: &usize| {
            !self.is_noisy() && matches!(evaluations[at], Evaluation::False | Evaluation::Fault(_))
        };
        let doubtful: Vec<usize> = (0..verdicts.len()).filter(is_doubtful).collect();
        // A second look costs many calls, and the first real failure ends the work: start small.
        let (mut rest, mut size, mut settled) = (&doubtful[..], 1, 0);
        loop {
            let end = rest.first().copied().unwrap_or(verdicts.len());
            if let Some(last) = (settled..end).find(|&at| verdicts[at].flaw().is_some_and(&enough)) {
                verdicts.truncate(last + 1);
                return Ok(verdicts);
            }
            let Some(batch) = rest.split_off(..size.min(rest.len())).filter(|batch| !batch.is_empty()) else {
                return Ok(verdicts);
            };
            let suspects = batch.iter().map(|&at| groups[at].clone()).collect();
            for (&at, verdict) in batch.iter().zip(self.second_look(lab, suspects)?) {
                if let Some(verdict) = verdict {
                    verdicts[at] = verdict;
                }
            }
            (settled, size) = (end, (size * 4).min(256));
        }
    }
}

fn first_look(evaluation: &Evaluation, group: &Group) -> Verdict {
    match evaluation {
        &Evaluation::True { trivial, empty } => Verdict::Pass { trivial, empty },
        Evaluation::Discarded(reason) => Verdict::Discard(*reason),
        Evaluation::False => Flaw::Violated.into(),
        Evaluation::Fault(fault) => Flaw::Unevaluable(fault.span()).into(),
        Evaluation::CallFailed(at) => {
            let record = &group.calls.records[*at];
            let failure = record.outcome.as_ref().and_then(|outcome| outcome.failure());
            let (kind, name) = failure.map_or((FailureKind::Raised, ""), |it| (it.kind, &it.name));
            Flaw::CallFailed { function: record.function, kind, name: name.into() }.into()
        }
    }
}

/// The value in `cell`, which the first thread to ask works out.
pub(super) fn learn<T: Clone>(
    cell: &Mutex<Option<T>>,
    work: impl FnOnce() -> Result<T, Halt>,
) -> Result<T, Halt> {
    let mut cell = cell.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let value = cell.take().map_or_else(work, Ok)?;
    Ok(cell.insert(value).clone())
}
