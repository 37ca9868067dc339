//! One failure must not hide the next: looks for failures of a relation that have other causes.

use std::time::{Duration, Instant};

use crate::engine::{Finding, Flaw, Judge, Label, Session, Status};
use crate::groups::{Draws, Evaluation, Group, Plan};
use crate::lang::{FunctionId, Span, Value};
use crate::shrink::{Confirmed, shrink_keeping};
use crate::sorting::Sorting;
use crate::target::Halt;

const MOST_SHOWN: usize = 3;
/// Of ordinary inputs, and as many again with special values.
const SURVEYED: usize = 200;
const TIME: Duration = Duration::from_secs(2);
/// A number beyond these is at the edge of what floats do well.
const ORDINARY_SIZES: std::ops::RangeInclusive<f64> = 1e-9..=1e15;

/// What tells two causes apart.
#[derive(PartialEq)]
struct Symptom {
    place: Place,
    is_extreme: bool,
}

#[derive(PartialEq)]
enum Place {
    /// The comparison that failed, or the part that could not be evaluated.
    Relation(Option<Span>),
    /// An error, by its name and its line.
    Code(FunctionId, String, Option<String>),
}

impl Symptom {
    fn of(plan: &Plan<'_>, group: &mut Group) -> Self {
        let trace = group.trace(plan.relation, plan.functions);
        let place = match trace.evaluation {
            Some(Evaluation::CallFailed(at)) if let Some(failure) = group.calls.records[at].failure() => {
                Place::Code(group.calls.records[at].function, failure.name.clone(), failure.place.clone())
            }
            Some(Evaluation::Fault(fault)) => Place::Relation(fault.span()),
            _ => Place::Relation(trace.comparisons.last().map(|sides| sides.spans[1])),
        };
        let mut inputs = Value::leaves(&group.vars).into_iter().filter_map(Value::as_f64);
        let results = group.calls.records.iter().filter_map(|record| record.value());
        let is_extreme = inputs.any(|x| x != 0.0 && !ORDINARY_SIZES.contains(&x.abs()))
            || results.flat_map(Value::own_leaves).filter_map(Value::as_f64).any(|x| !x.is_finite());
        Self { place, is_extreme }
    }
}

/// `first` and the failures with other symptoms, in the order to show them: violations first, and of those the
/// ones on ordinary inputs. With `is_pinned`, `first` stays first.
pub fn with_others(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    mut first: Confirmed,
    (groups, is_pinned): (u64, bool),
) -> Result<Vec<Confirmed>, Halt> {
    let is_repeatable = first.status() != Status::Flaky && first.finding.flaw.fatal_kind().is_none();
    // Only confined code can be given further calls with no harm.
    if !is_repeatable || !judge.plan.called().all(|function| function.location.is_confined()) {
        return Ok(vec![first]);
    }
    let mut found = vec![(Symptom::of(&judge.plan, &mut first.finding.group), first)];
    let (count, time) = (groups.min(SURVEYED as u64) as usize, TIME.min(session.cancel().time_left() / 4));
    match session.within(time, |session| search(session, judge, count, &mut found)) {
        Ok(()) | Err(Halt::Cancelled) => {}
        Err(halt) => return Err(halt),
    }
    found[usize::from(is_pinned)..]
        .order_by_key(|(symptom, confirmed)| (confirmed.status() != Status::Violated, symptom.is_extreme));
    Ok(found.into_iter().map(|(_, confirmed)| confirmed).collect())
}

fn search(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    count: usize,
    found: &mut Vec<(Symptom, Confirmed)>,
) -> Result<(), Halt> {
    let plan = &judge.plan;
    for plain in [true, false] {
        let draws = Draws { plain, ..session.draws("other failures") };
        let surveyor = Judge::new(Plan::new(plan.relation, plan.functions, plan.hints.clone(), draws));
        for (mut group, label) in session.survey(&surveyor, count, Instant::now() + TIME / 4)? {
            if found.len() >= MOST_SHOWN || !matches!(label, Label::Violation | Label::Error) {
                continue;
            }
            let symptom = Symptom::of(plan, &mut group);
            if found.iter().any(|(known, _)| *known == symptom) {
                continue;
            }
            let is_worth_showing = |finding: &Finding| {
                !matches!(finding.flaw, Flaw::Flaky | Flaw::Inexact) && finding.flaw.fatal_kind().is_none()
            };
            let Some(finding) = session.first_finding(judge, vec![group.vars])?.filter(is_worth_showing)
            else {
                continue;
            };
            // An extreme input that shrinks to an ordinary one has that one's cause.
            let keeps = |group: &mut Group| {
                let own = Symptom::of(plan, group);
                own.place == symptom.place && own.is_extreme <= symptom.is_extreme
            };
            let mut confirmed = shrink_keeping(session, judge, finding, TIME, &keeps)?;
            let shrunk = Symptom::of(plan, &mut confirmed.finding.group);
            if found.iter().any(|(known, _)| *known == shrunk) {
                break;
            }
            if confirmed.status() != Status::Flaky {
                found.push((shrunk, confirmed));
            }
        }
    }
    Ok(())
}
