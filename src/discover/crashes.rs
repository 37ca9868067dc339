//! Calls that fail with no `raise` of the code's own. Each function that has one gets at least a question.

use std::time::Duration;

use super::baseline::Oddity;
use super::memory::Memory;
use super::result::{Discovery, Found, Suspicion};
use crate::engine::{Finding, Flaw, Session, Status};
use crate::explain;
use crate::groups::{CallRecord, Draws, Group};
use crate::lang::{FunctionId, Value};
use crate::shrink::{SHRINKING_TIME, shrink_and_confirm};
use crate::spec::{Relation, RelationText};
use crate::target::{Failure, FailureKind, Halt};

const CALLS: usize = 320;
const MOST_TIME: Duration = Duration::from_secs(2);

/// The call that ended a group with an error. It may be that of a function which only made an argument.
pub struct Culprit<'g> {
    pub function: FunctionId,
    pub args: &'g [Value],
    pub failure: &'g Failure,
}

impl<'g> Culprit<'g> {
    /// `None` if no call failed, or it was an operation on an object.
    pub fn of(finding: &'g Finding) -> Option<Self> {
        let Flaw::CallFailed { function, kind, name } = &finding.flaw else { return None };
        let mut failed = finding.group.calls.records.iter().filter_map(Self::of_record);
        failed.find(|it| it.function == *function && it.failure.kind == *kind && it.failure.name == *name)
    }

    fn of_record(record: &'g CallRecord) -> Option<Self> {
        let failure = record.outcome.as_ref()?.failure().filter(|_| record.is_call())?;
        Some(Self { function: record.function, args: &record.args, failure })
    }
}

/// The relation that says no more than that the function gives a result.
pub fn no_error(session: &Session<'_>, function: FunctionId) -> Option<Relation> {
    let functions = &session.spec.functions;
    Relation::compile(Oddity::Crash.candidate(&functions[function]).text, functions).ok()
}

/// Calls each of `functions`, and asks about a crash of its own, unless `discovery` already has one.
pub fn look_for_crashes(session: &mut Session<'_>, functions: &[FunctionId], discovery: &mut Discovery) {
    for &function in functions {
        let known = discovery.has_crash_of(&session.spec.functions[function].name);
        let Some(relation) = no_error(session, function).filter(|_| !known) else { continue };
        let judge = session.judge(&relation, Draws { patient: true, ..session.draws("crashes") });
        let mut groups = judge.plan.sample(CALLS);
        let before = session.calls_left();
        let evaluated = session.within(MOST_TIME, |session| session.evaluate(&judge, &mut groups));
        let is_crash = |it: &Culprit<'_>| {
            let has_crashed = matches!(it.failure.kind, FailureKind::Raised | FailureKind::Crashed);
            it.function == function && has_crashed && !it.failure.is_deliberate
        };
        let has_crash = |group: &&Group| {
            group.calls.records.iter().filter_map(Culprit::of_record).any(|it| is_crash(&it))
        };
        let crashed: Vec<&Group> = groups.iter().filter(has_crash).collect();
        let share = crashed.len() as f64 / groups.len().max(1) as f64;
        let asked = crashed.first().map(|group| ask(session, (function, &group.vars), share, discovery));
        if evaluated.is_err() || asked.is_some_and(|it| it.is_err()) {
            let name = session.spec.functions[function].name.clone();
            discovery.notes.push((name, "time ran out, or `--calls` did, while looking for crashes".into()));
        }
        discovery.calls += before - session.calls_left();
    }
}

/// Adds a question about this call, which crashes as do those of a `share` of the function's inputs.
pub fn ask(
    session: &mut Session<'_>,
    (function, args): (FunctionId, &[Value]),
    share: f64,
    discovery: &mut Discovery,
) -> Result<(), Halt> {
    let spec = session.spec;
    let name = &spec.functions[function].name;
    let relation = no_error(session, function).filter(|_| !discovery.has_crash_of(name));
    let Some(relation) = relation.filter(|it| !Memory::of(spec).knows(&it.text)) else { return Ok(()) };
    let judge = session.judge(&relation, session.draws("crashes"));
    let finding = session.first_finding(&judge, vec![args.to_vec()])?;
    let Some(finding) = finding.filter(|it| Culprit::of(it).is_some_and(|it| it.function == function)) else {
        return Ok(());
    };
    let confirmed = shrink_and_confirm(session, &judge, finding, SHRINKING_TIME)?;
    if confirmed.status() == Status::Flaky {
        return Ok(());
    }
    let code = explain::as_code(session, &confirmed.finding.group);
    let (counterexample, message) = explain::describe(&judge.plan, confirmed);
    let suspicion = Suspicion {
        failing: share,
        is_crash: true,
        message,
        ..Suspicion::question(explain::Counterexample { code, ..counterexample }, UNMEANT)
    };
    let operator = relation.text.name.clone();
    let wanted = if spec.functions.len() > 1 { format!("{name}_{operator}") } else { operator.clone() };
    let text = RelationText { name: discovery.free_name(spec, &wanted), ..relation.text.clone() };
    let question = Found {
        function: name.clone(),
        operator,
        partner: None,
        text,
        groups: 0,
        suspicion: Some(suspicion),
        kills: None,
    };
    discovery.questions.insert(0, question);
    Ok(())
}

pub const UNMEANT: &str = "the code does not raise this itself, so it may be a bug";
