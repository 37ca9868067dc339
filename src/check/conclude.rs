//! The verdict on a relation that never failed: it holds, or here is why it was not tested.

use crate::engine::{Ending, FEW_INPUTS, Judge, Status, Tally};
use crate::groups::{Plan, Reason};
use crate::spec::Text;

/// The status of a relation that never failed, and what the user should know about it.
pub fn without_failure(judge: &Judge<'_>, tally: &Tally) -> (Status, Option<String>) {
    let plan = &judge.plan;
    let worst = tally.discards.iter().max_by_key(|(_, count)| **count);
    let cause = match worst {
        Some((reason, count)) if *count > tally.rounding => {
            format!("{count} of {} attempts were discarded by {}", tally.attempts, name_reason(plan, *reason))
        }
        _ if tally.rounding > 0 => {
            format!("in {} groups the rounding left fewer than two digits to compare", tally.rounding)
        }
        _ => "time ran out first; raise `--time`".to_string(),
    };
    let untested = |message: String| (Status::Untested, Some(message));
    match tally.ending {
        Some(Ending::Interrupted) if tally.groups == tally.trivial => untested("interrupted".into()),
        _ if tally.unjudged() > 0 => untested(format!(
            "in {} of {} groups it is unknown whether the results are equal: mumt cannot read {}. \
             Compare what their methods or attributes give",
            tally.unjudged(),
            tally.unjudged() + tally.groups,
            tally.unread.as_deref().unwrap_or("all of their state")
        )),
        _ if plan.calls_a_service() && tally.is_mostly_refused() => untested(format!(
            "the service refused {} of {} groups, first with {}",
            tally.refused,
            tally.refused + tally.groups,
            tally.refusal.as_deref().unwrap_or_default()
        )),
        _ if tally.groups == 0 => untested(format!("no group was judged: {cause}")),
        _ if plan.relation.functions.is_empty() => untested("it calls none of the spec's functions".into()),
        _ if tally.groups == tally.trivial => {
            let discards = worst.map(|_| format!("; {cause}")).unwrap_or_default();
            let empty = if plan.calls_a_service() { ", got only empty lists" } else { "" };
            untested(format!(
                "every group compared a call with the very same call{empty}, or made none{discards}"
            ))
        }
        _ if tally.groups == tally.trivial + tally.empty => untested(
            "every group compared only `None`, empty results or no items, so the relation could not fail"
                .into(),
        ),
        _ if tally.unresolved > 19 * tally.groups => untested(format!(
            "in {} of {} groups the rounding left fewer than two digits to compare",
            tally.unresolved,
            tally.unresolved + tally.groups
        )),
        Some(Ending::Starved) => (Status::Holds, Some(format!("stopped early: {cause}"))),
        Some(Ending::Interrupted) => (Status::Holds, Some("interrupted".into())),
        _ if worst.is_some()
            && tally.inputs.len() < FEW_INPUTS
            && tally.groups > 100 * tally.inputs.len().max(1) as u64
            && tally.rounding == 0 =>
        {
            let inputs = if tally.inputs.len() == 1 {
                "one input".into()
            } else {
                format!("{} different inputs", tally.inputs.len())
            };
            (Status::Holds, Some(format!("all groups had only {inputs}: {cause}")))
        }
        _ if judge.is_single_precision(tally.rounding) => {
            (Status::Holds, Some("the results are float32, so only about six digits were compared".into()))
        }
        _ => (Status::Holds, None),
    }
}

fn name_reason(plan: &Plan<'_>, reason: Reason) -> String {
    let (relation, functions) = (plan.relation, plan.functions);
    match reason {
        Reason::EmptyDomain(at) => {
            format!("`{}`, which had no value", relation.variables[at as usize].text.one_line())
        }
        Reason::Unread => "state that cannot be read".into(),
        Reason::Exhausted => "the end of the corpus".into(),
        Reason::Guard => {
            format!("`when = {}`", relation.text.when.as_ref().map(Text::one_line).unwrap_or_default())
        }
        Reason::Rejected(at) => {
            let function = &functions[at];
            format!("`{}` raising {} (`rejects`)", function.name, function.rejects.join(" or "))
        }
        Reason::Constraint(at, number) => {
            let function = &functions[at];
            let constraint = function.constraint(number as usize).map(Text::one_line).unwrap_or_default();
            format!("`{constraint}` in a call to `{}`", function.name)
        }
    }
}
