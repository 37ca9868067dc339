//! Checks a spec's relations together: shares the time among them, and explains their failures side by side.

use std::time::{Duration, Instant};

use super::causes::diagnose;
use super::checker::{Checker, GRACE};
use super::result::{Phase, RelationReport};
use crate::engine::{Budget, Progress, Session, Status};
use crate::explain::explaining_time;
use crate::groups::Draws;
use crate::spec::{Relation, SpecError};

/// What the user asked for. With neither, a relation gets [`Budget::USUAL`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// For each relation.
    pub groups: Option<u64>,
    /// For all of them.
    pub time: Option<Duration>,
}

/// Whoever shows the work as it goes.
pub trait Watcher {
    fn during<T>(
        &mut self,
        step: &str,
        total: Option<u64>,
        progress: &Progress,
        work: impl FnOnce() -> T,
    ) -> T;

    fn note(&mut self, text: String);

    fn checked(&mut self, _: &RelationReport) {}
}

impl Checker<'_, '_> {
    /// From now on `cancel` stops its work.
    pub fn limit(&mut self, cancel: &crate::target::Cancel) {
        self.session.limit(cancel, u64::MAX);
    }
}

/// The relations to check, and those from the catalog to leave out.
pub fn fitting<'r>(
    session: &mut Session<'_>,
    relations: &[&'r Relation],
) -> (Vec<&'r Relation>, Vec<&'r Relation>) {
    // The catalog cannot know a function's domain: `f(-x)` has no place if `x` must be positive.
    let (fitting, unfit): (Vec<&Relation>, Vec<&Relation>) =
        relations.iter().partition(|it| !it.text.is_from_catalog || can_draw(session, it));
    let is_covered = |it: &&Relation| fitting.iter().any(|other| other.text.place == it.text.place);
    let (unfit, uncovered): (Vec<&Relation>, Vec<&Relation>) = unfit.into_iter().partition(is_covered);
    ([fitting, uncovered].concat(), unfit)
}

fn can_draw(session: &mut Session<'_>, relation: &Relation) -> bool {
    let (cancel, draws) =
        (session.cancel().clone(), Draws { patient: true, ..session.draws(relation.name()) });
    // If there is no time to tell, it stays, and is reported as untested.
    let Ok(mut sample) = cancel.supervise(|| session.judge(relation, draws).plan.sample(20)) else {
        return true;
    };
    // A relation that is valid only where it compares a call with itself has nothing to test.
    sample.retain(|group| !group.compares_a_call_with_itself());
    !sample.is_empty()
}

pub fn check(
    checker: &mut Checker<'_, '_>,
    relations: &[&Relation],
    effort: Effort,
    watcher: &mut impl Watcher,
) -> Result<Vec<RelationReport>, SpecError> {
    let start = Instant::now();
    let (mut fitting, unfit) = fitting(checker.session, relations);
    for relation in unfit {
        watcher.note(format!(
            "note: `{}` from the catalog is left out, since the domains allow it no input",
            relation.name()
        ));
    }
    fitting.retain(|relation| checker.assignment.has_share(relation, &checker.session.spec.functions));
    let time_left = || effort.time.map(|time| time.saturating_sub(start.elapsed()));
    let mut reports = Vec::new();
    for (at, relation) in fitting.iter().enumerate() {
        let effort = Effort { time: time_left(), ..effort };
        reports.push(take_turn(checker, relation, effort, fitting.len() - at, watcher)?);
    }
    // Those that had too little time share what the others have left.
    let starved: Vec<usize> = (0..reports.len()).filter(|&at| reports[at].needs_time()).collect();
    for (turn, &at) in starved.iter().enumerate() {
        let (effort, waiting) = (Effort { time: time_left(), ..effort }, starved.len() - turn);
        if effort.time.is_some_and(|time| time / waiting as u32 > reports[at].time) {
            reports[at] = take_turn(checker, fitting[at], effort, waiting, watcher)?;
        }
    }
    let session = &mut *checker.session;
    if checker.settings.explains && reports.iter().any(|report| report.status != Status::Holds) {
        // Blaming and tracing take this long each.
        let time = explaining_time(effort.time).min(session.cancel().time_left() / 3);
        session.take_haste();
        let explain = || session.within(3 * time, |session| diagnose(session, &mut reports, time));
        watcher.during("explaining", None, &Progress::default(), explain);
        let haste = session.take_haste().then_some(Phase::Explaining);
        reports
            .iter_mut()
            .filter(|it| it.status == Status::Violated)
            .for_each(|it| it.cut_short.extend(haste));
    }
    Ok(reports)
}

/// Checks one of the `waiting` relations that share the effort's time. Whatever it does, the others keep their parts.
fn take_turn(
    checker: &mut Checker<'_, '_>,
    relation: &Relation,
    effort: Effort,
    waiting: usize,
    watcher: &mut impl Watcher,
) -> Result<RelationReport, SpecError> {
    let budget = match (effort.groups, effort.time) {
        (None, None) => Budget::USUAL,
        (groups, time) => {
            Budget { groups: groups.unwrap_or(u64::MAX), time: time.map(|time| time / waiting as u32) }
        }
    };
    let whole = checker.session.cancel().clone();
    checker.limit(&whole.within(effort.time.map(|time| time.saturating_add(GRACE) / waiting as u32)));
    let (progress, total) = (Progress::default(), Some(budget.groups).filter(|&groups| groups < u64::MAX));
    let report =
        watcher.during(relation.name(), total, &progress, || checker.check(relation, budget, &progress));
    checker.limit(&whole);
    let report = report?;
    report.warnings.iter().for_each(|warning| watcher.note(format!("warning: {warning}")));
    watcher.checked(&report);
    Ok(report)
}
