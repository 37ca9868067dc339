//! The second look: does rounding account for a failure? `docs/rounding.md` explains the method.

use super::group::{self, Evaluation, Group, Recorder};
use super::judge::{Flaw, Judge, Verdict, learn};
use super::plan::Plan;
use super::probe::Prober;
use super::profile::Profile;
use super::stages;
use crate::lang::ast::{CompareOp, Stance};
use crate::lang::compare::Doubt;
use crate::lang::{Evaluator, Sides, Stop, Value};
use crate::target::{Halt, Lab};

/// Groups whose results show a function's precision and typical size.
const PROFILE_GROUPS: usize = 32;

/// Which comparisons get the benefit of the doubt.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Approximate,
    AlsoEquality,
}

/// A relation that came out true once rounding was allowed for.
#[derive(Clone, Copy)]
struct Excuse {
    informative: bool,
    /// It rests on an exact tie under `<` or `>`, which needs a test of its own.
    tied: bool,
}

impl Judge<'_> {
    /// For each failing group, the verdict that replaces the first; `None` lets that one stand.
    pub(super) fn second_look(
        &self,
        lab: &mut Lab,
        mut groups: Vec<Group>,
    ) -> Result<Vec<Option<Verdict>>, Halt> {
        // Noise would read as sensitivity, and excuse `random()`.
        let mut repeats: Vec<Group> = groups.iter().map(|group| Group::new(group.vars.clone())).collect();
        self.evaluate_all(lab, &mut repeats)?;
        let pairs = groups.iter_mut().zip(&mut repeats);
        let mut verdicts: Vec<_> =
            pairs.map(|(a, b)| (!self.fail_alike(a, b)).then(|| Flaw::Flaky.into())).collect();

        // Probes and the profile cost calls. Most groups are settled by a few probes, or by assuming the least or the
        // most that the profile could say.
        let mut open: Vec<usize> = (0..groups.len()).filter(|&at| verdicts[at].is_none()).collect();
        let mut excuses = vec![None; groups.len()];
        let mut try_with =
            |lab: &mut Lab, groups: &mut [Group], which: &[usize], profile: &Profile, scope| {
                let found = self.excuses(lab, groups, which, profile, scope)?;
                which.iter().zip(&found).for_each(|(&at, excuse)| excuses[at] = *excuse);
                Ok(which.iter().copied().partition::<Vec<usize>, _>(|&at| excuses[at].is_some()))
            };
        for profile in [Profile::Glance(0), Profile::Glance(1), Profile::Glance(4), Profile::Least] {
            open = try_with(lab, &mut groups, &open, &profile, Scope::Approximate)?.1;
        }
        let (unsettled, mut failing) = try_with(lab, &mut groups, &open, &Profile::Most, Scope::Approximate)?;
        if !unsettled.is_empty() {
            let profile = self.profile(lab)?;
            failing.extend(try_with(lab, &mut groups, &unsettled, &profile, Scope::Approximate)?.1);
        }
        let inexact = self.excuses(lab, &mut groups, &failing, &Profile::Least, Scope::AlsoEquality)?;
        for (&at, _) in failing.iter().zip(inexact).filter(|(_, excuse)| excuse.is_some_and(|it| !it.tied)) {
            verdicts[at] = Some(Flaw::Inexact.into());
        }
        for (at, excuse) in excuses.into_iter().enumerate() {
            if let Some(Excuse { informative, tied }) = excuse
                && (!tied || self.is_tie_from_rounding(lab, &mut groups[at])?)
            {
                verdicts[at] = Some(Verdict::Rounding { informative: informative && !tied });
            }
        }
        Ok(verdicts)
    }

    /// Whether two runs of a group compared the same values. Parts of a result that the relation
    /// never reads, such as a timestamp, may differ.
    pub(super) fn fail_alike(&self, first: &mut Group, second: &mut Group) -> bool {
        let [a, b] = [first, second].map(|group| group.trace(self.plan.relation, self.plan.functions));
        let kind = |evaluation: &Option<Evaluation>| evaluation.as_ref().map(std::mem::discriminant);
        kind(&a.evaluation) == kind(&b.evaluation) && a.comparisons == b.comparisons
    }

    fn profile(&self, lab: &mut Lab) -> Result<Profile, Halt> {
        learn(&self.profile, || {
            let mut sample = self.plan.sample(PROFILE_GROUPS);
            self.evaluate(lab, &mut sample)?;
            Ok(Profile::of(&sample, self.plan.functions.len()))
        })
    }

    /// Evaluates the groups at `which` again with rounding bounds.
    fn excuses(
        &self,
        lab: &mut Lab,
        groups: &mut [Group],
        which: &[usize],
        profile: &Profile,
        scope: Scope,
    ) -> Result<Vec<Option<Excuse>>, Halt> {
        let mut chosen: Vec<Group> = which.iter().map(|&at| std::mem::take(&mut groups[at])).collect();
        let mut excuses = Vec::new();
        while excuses.len() < chosen.len() {
            let step = |group: &mut Group| self.excuse(group, profile, scope);
            excuses.extend(stages::run(lab, &mut chosen[excuses.len()..], step)?);
        }
        which.iter().zip(chosen).for_each(|(&at, group)| groups[at] = group);
        Ok(excuses)
    }

    /// The outer `None` means that the group waits for probes.
    fn excuse(&self, group: &mut Group, profile: &Profile, scope: Scope) -> Option<Option<Excuse>> {
        let Plan { relation, functions, .. } = self.plan;
        let mut prober = Prober::new(Recorder::new(functions, relation, &mut group.calls), profile);
        let scale_at_zero = prober.largest_result();
        let mut evaluator = Evaluator::new(&group.vars, &mut prober);
        evaluator.doubt =
            Some(Doubt { covers_equality: scope == Scope::AlsoEquality, scale_at_zero, ..Doubt::default() });
        evaluator.comparisons = Some(Vec::new());
        let result = group::run(relation, &mut evaluator);
        let (doubt, comparisons) = (evaluator.doubt.take().unwrap_or_default(), evaluator.comparisons.take());
        let says_nothing = Some(Excuse { informative: false, tied: false });
        Some(match result {
            Err(Stop::Pending) => return None,
            Ok(Some(true)) => Some(Excuse { informative: !doubt.is_coarse, tied: doubt.tied }),
            Ok(Some(false)) if prober.is_unstable() => {
                says_nothing.filter(|_| comparisons.iter().flatten().all(|sides| is_forgivable(sides, scope)))
            }
            Err(Stop::Fault(fault)) if fault.is_rounding() => says_nothing,
            // Having forgiven one comparison, the evaluation reached a call that is not valid.
            Err(Stop::Discard) => says_nothing,
            _ => None,
        })
    }
}

/// Whether a comparison could have gone the relation's way, had a result's text or shape been otherwise.
fn is_forgivable(sides: &Sides, scope: Scope) -> bool {
    let is_exact = !sides.op.is_ordering() && sides.op != CompareOp::Close;
    let failed = sides.stance != Stance::Neutral && sides.held != (sides.stance == Stance::Claim);
    !failed || !(sides.values.iter().any(Value::has_nan) || (is_exact && scope == Scope::Approximate))
}
