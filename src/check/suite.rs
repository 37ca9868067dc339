//! Checks a spec's relations together: shares the time among them, and explains their failures side by side.

use std::time::{Duration, Instant};

use super::causes::diagnose;
use super::checker::Checker;
use super::result::RelationReport;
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
    let judge = session.judge(relation, Draws { patient: true, ..session.draws(relation.name()) });
    let mut sample = judge.plan.sample(20);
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
    let mut reports = Vec::new();
    for relation in &fitting {
        let share = effort
            .time
            .map(|time| time.saturating_sub(start.elapsed()) / (fitting.len() - reports.len()) as u32);
        let budget = match (effort.groups, share) {
            (None, None) => Budget::USUAL,
            (groups, time) => Budget { groups: groups.unwrap_or(u64::MAX), time },
        };
        let (progress, total) =
            (Progress::default(), Some(budget.groups).filter(|&groups| groups < u64::MAX));
        let report = watcher
            .during(relation.name(), total, &progress, || checker.check(relation, budget, &progress))?;
        report.warnings.iter().for_each(|warning| watcher.note(format!("warning: {warning}")));
        watcher.checked(&report);
        reports.push(report);
    }
    let session = &mut *checker.session;
    if checker.settings.explains && reports.iter().any(|report| report.status != Status::Holds) {
        // Blaming and tracing take this long each.
        let time = explaining_time(effort.time).min(session.cancel().time_left() / 3);
        let explain = || session.within(3 * time, |session| diagnose(session, &mut reports, time));
        watcher.during("explaining", None, &Progress::default(), explain);
    }
    Ok(reports)
}
