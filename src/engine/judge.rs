//! From groups to verdicts.

use super::verdict::{Flaw, Verdict};
use crate::groups::{Evaluation, Group, Plan};
use crate::rounding::{Experience, Opinion, SecondLook};
use crate::target::{FailureKind, Halt, Lab};

/// Judges one relation's groups. Threads share it, each with a lab of its own.
pub struct Judge<'a> {
    pub plan: Plan<'a>,
    experience: Experience,
}

impl<'a> Judge<'a> {
    pub fn new(plan: Plan<'a>) -> Self {
        Self { plan, experience: Experience::default() }
    }

    /// Whether some groups may fail by design. They get no second look, since they need not repeat.
    pub fn is_noisy(&self) -> bool {
        self.plan.relation.text.min_pass_rate.is_some()
    }

    /// Whether float32 accounts for most of the groups that `rounding` excused.
    pub fn is_single_precision(&self, rounding: u64) -> bool {
        rounding > 0 && 2 * self.experience.excused_as_single() > rounding
    }

    pub(super) fn second_look(
        &self,
        lab: &mut Lab,
        groups: Vec<Group>,
    ) -> Result<Vec<Option<Opinion>>, Halt> {
        SecondLook { plan: &self.plan, experience: &self.experience }.opinions(lab, groups)
    }

    /// Verdicts in order, up to the first fatal call or the first flaw that is `enough`.
    pub fn judge(
        &self,
        lab: &mut Lab,
        groups: &mut [Group],
        enough: impl Fn(&Flaw) -> bool,
    ) -> Result<Vec<Verdict>, Halt> {
        let evaluations = self.plan.evaluate(lab, groups)?;
        let mut verdicts: Vec<Verdict> =
            evaluations.iter().zip(&*groups).map(|(it, group)| first_look(it, group)).collect();
        let is_doubtful = |&at: &usize| match &evaluations[at] {
            _ if self.is_noisy() => false,
            // Too much work is no matter of rounding, and a second look would repeat it a dozen times.
            Evaluation::Fault(fault) => !fault.is_limit(),
            evaluation => matches!(evaluation, Evaluation::False),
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
            for (&at, opinion) in batch.iter().zip(self.second_look(lab, suspects)?) {
                if let Some(opinion) = opinion {
                    verdicts[at] = opinion.into();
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
            let (kind, name) =
                record.failure().map_or((FailureKind::Raised, ""), |own| (own.kind, &own.name));
            Flaw::CallFailed { function: record.function, kind, name: name.into() }.into()
        }
    }
}
