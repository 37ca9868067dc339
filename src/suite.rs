//! Checks a spec's relations together: shares the time among them, and explains their failures side by side.

use std::time::{Duration, Instant};

use crate::check::{Budget, Progress, RelationReport, Session, Status, explaining_time};
use crate::locate::diagnose;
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

/// The relations to check, and those from the catalog to leave out.
pub fn fitting<'r>(
    session: &mut Session<'_>,
    relations: &[&'r Relation],
) -> (Vec<&'r Relation>, Vec<&'r Relation>) {
    // The catalog cannot know a function's domain: `f(-x)` has no place if `x` must be positive.
    let (fitting, unfit): (Vec<&Relation>, Vec<&Relation>) =
        relations.iter().partition(|it| !it.text.is_from_catalog || session.can_draw(it));
    let is_covered = |it: &&Relation| fitting.iter().any(|other| other.text.place == it.text.place);
    let (unfit, uncovered): (Vec<&Relation>, Vec<&Relation>) = unfit.into_iter().partition(is_covered);
    ([fitting, uncovered].concat(), unfit)
}

pub fn check(
    session: &mut Session<'_>,
    relations: &[&Relation],
    effort: Effort,
    watcher: &mut impl Watcher,
) -> Result<Vec<RelationReport>, SpecError> {
    let start = Instant::now();
    let (mut fitting, unfit) = fitting(session, relations);
    for relation in unfit {
        watcher.note(format!(
            "note: `{}` from the catalog is left out, since the domains allow it no input",
            relation.name()
        ));
    }
    fitting.retain(|relation| session.has_share(relation));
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
            .during(relation.name(), total, &progress, || session.check(relation, budget, &progress))?;
        report.warnings.iter().for_each(|warning| watcher.note(format!("warning: {warning}")));
        watcher.checked(&report);
        reports.push(report);
    }
    if session.explains && reports.iter().any(|report| report.status != Status::Holds) {
        // Blaming and tracing take this long each.
        let time = explaining_time(effort.time).min(session.cancel().time_left() / 3);
        let explain = || session.within(3 * time, |session| diagnose(session, &mut reports, time));
        watcher.during("explaining", None, &Progress::default(), explain);
    }
    Ok(reports)
}
