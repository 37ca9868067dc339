//! Plain evaluations of a plan's groups, with no second look.

use super::allowance::Allowance;
use super::calls::CallRecord;
use super::group::{Evaluation, Group};
use super::plan::Plan;
use super::stages;
use crate::lang::compare::alike;
use crate::target::{Halt, Lab};

impl Plan<'_> {
    /// Plain evaluations, up to the first group with a fatal call.
    pub fn evaluate(&self, lab: &mut Lab, groups: &mut [Group]) -> Result<Vec<Evaluation>, Halt> {
        let Plan { relation, functions, .. } = *self;
        stages::run_afresh(lab, (relation, functions), groups, |group| group.evaluate(relation, functions))
    }

    /// Whether two runs of a group compared the same values. Parts of a result that the relation
    /// never reads, such as a timestamp, may differ.
    pub fn fail_alike(&self, first: &mut Group, second: &mut Group) -> bool {
        let [a, b] = [first, second].map(|group| group.trace(self.relation, self.functions));
        let kind = |evaluation: &Option<Evaluation>| evaluation.as_ref().map(std::mem::discriminant);
        kind(&a.evaluation) == kind(&b.evaluation) && a.comparisons == b.comparisons
    }

    pub fn calls_a_service(&self) -> bool {
        self.called().any(|function| function.is_service())
    }

    /// Whether the sides of a failed group's last comparison agree to five digits, or are both tiny.
    pub fn is_near_miss(&self, group: &mut Group) -> bool {
        let comparisons = group.trace(self.relation, self.functions).comparisons;
        comparisons.last().is_some_and(|sides| {
            let mut has_floats = false;
            let agree = alike(&sides.values[0], &sides.values[1], &mut |a, b| {
                has_floats |= a.is_float() || b.is_float();
                let (a, b) = (a.as_f64().unwrap_or_default(), b.as_f64().unwrap_or_default());
                a == b || (a - b).abs() <= (1e-5 * a.abs().max(b.abs())).max(1e-9)
            });
            agree && has_floats
        })
    }

    /// Plain evaluations. `None` for the groups that are left once `allowance` is spent.
    pub fn evaluate_within(
        &self,
        lab: &mut Lab,
        groups: &mut [Group],
        allowance: &mut Allowance,
    ) -> Result<Vec<Option<Evaluation>>, Halt> {
        let mut evaluations = Vec::new();
        while evaluations.len() < groups.len() && !allowance.is_spent() {
            evaluations.extend(self.evaluate(lab, &mut groups[evaluations.len()..])?.into_iter().map(Some));
            let records = groups[evaluations.len() - 1].calls.records.iter();
            records.filter_map(CallRecord::failure).for_each(|failure| allowance.charge(failure.kind));
        }
        evaluations.resize(groups.len(), None);
        Ok(evaluations)
    }

    /// This share of a search's allowance, which has room for about ten seconds of time-outs.
    pub fn allowance(&self, share: f64) -> Allowance {
        let timeouts = self.called().map(|function| function.timeout);
        Allowance::new(share, (timeouts.max().unwrap_or_default().as_secs_f64() / 10.0).max(0.2))
    }
}
