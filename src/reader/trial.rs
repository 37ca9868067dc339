//! Runs a model's relations, as `mumt check` would, but briefly.

use std::time::{Duration, Instant};

use crate::check::{Checker, Memory, RelationReport, Settings, admitted, patient_judge};
use crate::engine::{Budget, Label, Progress, Session, Status};
use crate::explain::{Counterexample, Zone, as_code, describe, zone};
use crate::lang::Value;
use crate::shrink::confirm;
use crate::spec::Relation;
use crate::target::{Cancel, Halt};

/// Groups, and the time for them. The second is for a relation to which the first gave too few: all of its time goes
/// to the search, so that a call that hangs is seen to.
const EFFORTS: [(u64, Duration); 2] = [(3000, Duration::from_millis(600)), (300, Duration::from_secs(6))];
/// Each call is a load on someone else.
const GROUPS_OF_A_SERVICE: u64 = 100;
/// For the work on a failure, and for a call that hangs.
const GRACE: Duration = Duration::from_secs(12);
const SURVEY: (usize, Duration) = (100, Duration::from_millis(200));
const EXPLAINING_TIME: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub enum Standing {
    Holds(u64),
    /// For different causes, and in about this share of the groups.
    Fails(Vec<Failure>, f64),
    /// It tested nothing, or gave no steady verdict.
    Empty(String),
    TooSlow,
}

#[derive(Clone)]
pub struct Failure {
    pub counterexample: Counterexample,
    pub message: Option<String>,
    pub is_error: bool,
}

impl Failure {
    pub fn inputs(&self) -> Value {
        Value::record(
            self.counterexample.vars.iter().map(|(name, value)| (name.as_str().into(), value.clone())),
        )
    }

    /// The relation could not be evaluated, though no call failed.
    pub fn is_of_relation(&self) -> bool {
        self.is_error && self.counterexample.calls.iter().all(|call| call.result.is_ok())
    }
}

pub fn judge(checker: &mut Checker<'_, '_>, relation: &Relation, cancel: &Cancel) -> Standing {
    let functions = &checker.session.spec.functions;
    let is_service = relation.functions.iter().any(|&called| functions[called].is_service());
    let mut report = RelationReport::default();
    for (groups, time) in EFFORTS {
        let budget =
            Budget { groups: if is_service { GROUPS_OF_A_SERVICE } else { groups }, time: Some(time) };
        checker.session.limit(&cancel.within(Some(time + GRACE)), u64::MAX);
        report = match checker.check(relation, budget, &Progress::default()) {
            Ok(report) => report,
            Err(error) => {
                return Standing::Empty(
                    error.diagnostics.first().map(|own| own.message.clone()).unwrap_or_default(),
                );
            }
        };
        if !report.needs_time() {
            break;
        }
    }
    checker.session.limit(cancel, u64::MAX);
    let first = report.counterexample.clone().map(|example| (report.status, example, report.message.clone()));
    match (report.status, first) {
        (Status::Holds, _) => Standing::Holds(report.groups),
        (Status::Violated | Status::Error, Some(first)) => {
            let others =
                report.others.into_iter().map(|other| (other.status, other.counterexample, other.message));
            let failure = |(status, counterexample, message)| Failure {
                counterexample,
                message,
                is_error: status == Status::Error,
            };
            let share = if is_service { 0.0 } else { failing_share(checker.session, relation) };
            Standing::Fails([first].into_iter().chain(others).map(failure).collect(), share)
        }
        _ if report.needs_time() && report.groups > 0 => Standing::TooSlow,
        (status, _) => Standing::Empty(format!("{}: {}", status.name(), report.message.unwrap_or_default())),
    }
}

pub fn settings() -> Settings {
    Settings { explains: false, looks_further: true, memory: Memory::Ignore, ..Settings::default() }
}

fn failing_share(session: &mut Session<'_>, relation: &Relation) -> f64 {
    let (judge, (count, time)) = (patient_judge(session, relation), SURVEY);
    let labels = session
        .within(5 * time, |session| session.survey(&judge, count, Instant::now() + time))
        .unwrap_or_default();
    let count_of =
        |wanted: &[Label]| labels.iter().filter(|(_, label)| wanted.contains(label)).count() as f64;
    let failing = count_of(&[Label::Violation, Label::Error]);
    failing / (failing + count_of(&[Label::Pass])).max(1.0)
}

/// The failure that these inputs give now, in a fresh worker too; and when the relation fails, if `explains`.
pub fn repeat(
    session: &mut Session<'_>,
    relation: &Relation,
    inputs: &Value,
    explains: bool,
) -> Result<Option<(Failure, f64, Option<Zone>)>, Halt> {
    let judge = patient_judge(session, relation);
    let Some(finding) = session.first_finding(&judge, Vec::from_iter(admitted(relation, inputs)))? else {
        return Ok(None);
    };
    let confirmed = confirm(&judge.plan, &mut session.labs()[0], finding)?;
    let (status, finding) = (confirmed.status(), confirmed.finding.clone());
    if !matches!(status, Status::Violated | Status::Error) {
        return Ok(None);
    }
    let (mut counterexample, message) = describe(&judge.plan, confirmed);
    if finding.group.calls.records.iter().any(|record| !record.is_call()) {
        counterexample.code = as_code(session, &finding.group);
    }
    let failure = Failure { counterexample, message, is_error: status == Status::Error };
    if !explains || finding.flaw.fatal_kind().is_some() || judge.plan.calls_a_service() {
        return Ok(Some((failure, 0.0, None)));
    }
    let zone =
        session.within(2 * EXPLAINING_TIME, |session| zone(session, relation, &finding, EXPLAINING_TIME));
    Ok(Some((failure, failing_share(session, relation), zone.unwrap_or_default())))
}
