//! Checks a spec's relations together: shares the time among them, and explains their failures side by side.

use std::time::{Duration, Instant};

use super::{Chosen, Context, Event};
use crate::check::{Checker, GRACE, Phase, RelationReport, diagnose, fold, patient_judge};
use crate::engine::{Budget, Session, Status};
use crate::explain::explaining_time;
use crate::spec::{Relation, SpecError};
use crate::target::Cancel;

/// With many failures, explaining them may take so many times as long as for one.
const MOST_EXPLAINING_TIMES: usize = 5;

/// What the user asked for. With neither, a relation gets [`Budget::USUAL`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// For each relation.
    pub groups: Option<u64>,
    /// For all of them.
    pub time: Option<Duration>,
}

impl Effort {
    /// For one of `count` relations that share the time.
    pub(super) fn budget(self, count: u32) -> Budget {
        match (self.groups, self.time) {
            (None, None) => Budget::USUAL,
            (groups, time) => {
                Budget { groups: groups.unwrap_or(u64::MAX), time: time.map(|time| time / count) }
            }
        }
    }

    /// `cancel`, which is also requested when one of `count` relations has had its time and its grace.
    pub(super) fn limit(self, cancel: &Cancel, count: u32) -> Cancel {
        cancel.within(self.time.map(|time| time.saturating_add(GRACE) / count))
    }
}

/// The relations to check, and those from the catalog to leave out.
pub fn fitting<'r>(
    session: &mut Session<'_>,
    relations: &[&'r Relation],
) -> (Vec<&'r Relation>, Vec<&'r Relation>) {
    // The catalog cannot know a function's domain: `f(-x)` has no place if `x` must be positive.
    let (fitting, unfit): (Vec<&Relation>, Vec<&Relation>) =
        relations.iter().partition(|relation| !relation.text.is_from_catalog || can_draw(session, relation));
    let is_covered = |unfit: &&Relation| fitting.iter().any(|other| other.text.place == unfit.text.place);
    let (unfit, uncovered): (Vec<&Relation>, Vec<&Relation>) = unfit.into_iter().partition(is_covered);
    ([fitting, uncovered].concat(), unfit)
}

fn can_draw(session: &mut Session<'_>, relation: &Relation) -> bool {
    let cancel = session.cancel().clone();
    // If there is no time to tell, it stays, and is reported as untested.
    let Ok(sample) = cancel.supervise(|| patient_judge(session, relation).plan.sample(20)) else {
        return true;
    };
    // A relation that is valid only where it compares a call with itself has nothing to test.
    sample.iter().any(|group| !group.compares_a_call_with_itself())
}

pub fn check(
    checker: &mut Checker<'_, '_>,
    chosen: &Chosen<'_>,
    effort: Effort,
    context: &Context<'_>,
) -> Result<Vec<RelationReport>, SpecError> {
    let start = Instant::now();
    let (mut fitting, unfit) = fitting(checker.session, &chosen.relations);
    for name in unfit.into_iter().map(Relation::name) {
        context.note(format!("`{name}` from the catalog is left out, since the domains allow it no input"));
    }
    fitting.retain(|relation| checker.has_share(relation));
    let time_left = || effort.time.map(|time| time.saturating_sub(start.elapsed()));
    // Whatever one of the `waiting` relations does, the others keep their parts of the time.
    let mut take_turn = |relation: &Relation, waiting: u32| {
        let (effort, whole) = (Effort { time: time_left(), ..effort }, checker.session.cancel().clone());
        let budget = effort.budget(waiting);
        let total = Some(budget.groups).filter(|&groups| groups < u64::MAX);
        checker.session.limit(&effort.limit(&whole, waiting), u64::MAX);
        let checked =
            context.during(relation.name(), total, |progress| checker.check(relation, budget, progress));
        checker.session.limit(&whole, u64::MAX);
        checked.inspect(|report| {
            report.warnings.iter().for_each(|warning| context.warn(warning.clone()));
            context.tell(Event::Checked(chosen, report));
        })
    };
    let mut reports = Vec::new();
    for (at, relation) in fitting.iter().enumerate() {
        reports.push(take_turn(relation, (fitting.len() - at) as u32)?);
    }
    // Those that had too little time share what the others have left.
    let starved: Vec<usize> = (0..reports.len()).filter(|&at| reports[at].needs_time()).collect();
    for (turn, &at) in starved.iter().enumerate() {
        let waiting = (starved.len() - turn) as u32;
        if time_left().is_some_and(|time| time / waiting > reports[at].time) {
            reports[at] = take_turn(fitting[at], waiting)?;
        }
    }
    if checker.settings.explains && reports.iter().any(|report| report.status != Status::Holds) {
        context.during("explaining", None, |_| explain(checker.session, &mut reports, effort));
    } else {
        fold(&mut reports);
    }
    context.tell(Event::SpecChecked(chosen, &reports));
    Ok(reports)
}

fn explain(session: &mut Session<'_>, reports: &mut [RelationReport], effort: Effort) {
    // Blaming and tracing take this long each.
    let violated = reports.iter().filter(|report| report.status == Status::Violated).count();
    let parts = if effort.time.is_some() { 1 } else { violated.div_ceil(2).clamp(1, MOST_EXPLAINING_TIMES) };
    let time = (explaining_time(effort.time) * parts as u32).min(session.cancel().time_left() / 3);
    session.take_haste();
    session.within(3 * time, |session| diagnose(session, reports, time));
    let haste = session.take_haste().then_some(Phase::Explaining);
    for report in reports.iter_mut().filter(|report| report.status == Status::Violated) {
        report.cut_short.extend(haste);
    }
}
