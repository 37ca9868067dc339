//! The second look: does rounding account for a failure? The README here explains the method.

mod lesson;
mod probe;
mod profile;
mod sensitivity;
#[cfg(test)]
mod tests;
mod ties;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::groups::{Group, Plan, Recorder, run_relation, stages};
use crate::lang::ast::{CompareOp, Stance};
use crate::lang::compare::Doubt;
use crate::lang::{Evaluator, Sides, Stop, Value};
use crate::target::{Halt, Lab};
use lesson::Lesson;
use probe::Prober;
use profile::Profile;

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
    /// It allows for the rounding of float32.
    single: bool,
}

/// What the second look makes of a failure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opinion {
    /// Rounding accounts for the gap. With a bound of a hundredth of its values it is not `informative`.
    Rounding { informative: bool },
    /// An `==` that `~=` would have passed.
    Inexact,
    /// The same calls gave other answers the second time.
    Flaky,
}

/// What second looks at one relation have learnt of one version of the code. Threads share it.
#[derive(Default)]
pub struct Experience {
    profile: Lesson<Profile>,
    ties_are_rounding: Lesson<bool>,
    excused_as_single: AtomicU64,
}

impl Experience {
    /// The groups that were excused with the rounding of float32.
    pub fn excused_as_single(&self) -> u64 {
        self.excused_as_single.load(Relaxed)
    }
}

pub struct SecondLook<'a> {
    pub plan: &'a Plan<'a>,
    pub experience: &'a Experience,
}

impl SecondLook<'_> {
    /// For each failing group, the opinion that replaces its first verdict; `None` lets that stand.
    pub fn opinions(&self, lab: &mut Lab, mut groups: Vec<Group>) -> Result<Vec<Option<Opinion>>, Halt> {
        // Noise would read as sensitivity, and excuse `random()`.
        let mut repeats: Vec<Group> = groups.iter().map(|group| Group::new(group.vars.clone())).collect();
        self.plan.evaluate_within(lab, &mut repeats, &mut self.plan.allowance(f64::INFINITY))?;
        let pairs = groups.iter_mut().zip(&mut repeats);
        let mut opinions: Vec<_> =
            pairs.map(|(a, b)| (!self.plan.fail_alike(a, b)).then_some(Opinion::Flaky)).collect();

        // Probes and the profile cost calls. Most groups are settled by a few probes, or by assuming the least or the
        // most that the profile could say.
        let mut open: Vec<usize> = (0..groups.len()).filter(|&at| opinions[at].is_none()).collect();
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
            opinions[at] = Some(Opinion::Inexact);
        }
        for (at, excuse) in excuses.into_iter().enumerate() {
            if let Some(Excuse { informative, tied, single }) = excuse
                && (!tied
                    || ties::is_from_rounding(
                        self.plan,
                        &self.experience.ties_are_rounding,
                        lab,
                        &mut groups[at],
                    )?)
            {
                self.experience.excused_as_single.fetch_add(single.into(), Relaxed);
                opinions[at] = Some(Opinion::Rounding { informative: informative && !tied });
            }
        }
        Ok(opinions)
    }

    fn profile(&self, lab: &mut Lab) -> Result<Profile, Halt> {
        self.experience.profile.learn(|| {
            let mut sample = self.plan.sample(PROFILE_GROUPS);
            self.plan.evaluate(lab, &mut sample)?;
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
        let Plan { relation, functions, .. } = *self.plan;
        let mut prober = Prober::new(Recorder::new(functions, relation, &mut group.calls), profile);
        let scale_at_zero = prober.largest_result();
        let mut evaluator = Evaluator::new(&group.vars, &mut prober);
        evaluator.doubt =
            Some(Doubt { covers_equality: scope == Scope::AlsoEquality, scale_at_zero, ..Doubt::default() });
        evaluator.comparisons = Some(Vec::new());
        let result = run_relation(relation, &mut evaluator);
        let (doubt, comparisons) = (evaluator.doubt.take().unwrap_or_default(), evaluator.comparisons.take());
        let says_nothing = Some(Excuse { informative: false, tied: false, single: false });
        Some(match result {
            Err(Stop::Pending) => return None,
            Ok(Some(true)) => {
                Some(Excuse { informative: !doubt.is_coarse, tied: doubt.tied, single: prober.met_single })
            }
            Ok(Some(false)) if prober.is_unstable => {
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
