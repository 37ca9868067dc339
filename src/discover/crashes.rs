//! Calls that fail with no `raise` of the code's own. Each function that has one gets at least a question.

use std::time::Duration;

use super::candidate::Candidate;
use super::examine::confirm;
use super::memory::Memory;
use super::oddity::Oddity;
use super::result::{Discovery, Found, Suspicion};
use super::weigh::Reason;
use crate::engine::{Finding, Flaw, Session};
use crate::groups::{CallRecord, Draws, Group};
use crate::lang::{FunctionId, Value};
use crate::spec::{Relation, Spec};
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
        failed.find(|call| {
            call.function == *function && call.failure.kind == *kind && call.failure.name == *name
        })
    }

    fn of_record(record: &'g CallRecord) -> Option<Self> {
        let failure = record.outcome.as_ref()?.failure().filter(|_| record.is_call())?;
        Some(Self { function: record.function, args: &record.args, failure })
    }
}

/// The relation that says no more than that the function gives a result.
pub fn no_error(spec: &Spec, function: FunctionId) -> Option<Relation> {
    let Candidate { tree, name, .. } = Candidate::of_oddity(Oddity::Crash, &spec.functions[function]);
    Relation::compile(tree.text(&name), &spec.functions).ok()
}

/// Calls each of `functions`, and asks about a crash of its own, unless `discovery` already has one.
pub fn look_for_crashes(session: &mut Session<'_>, functions: &[FunctionId], discovery: &mut Discovery) {
    for &function in functions {
        let name = &session.spec.functions[function].name;
        let Some(relation) = no_error(session.spec, function).filter(|_| !discovery.has_crash_of(name))
        else {
            continue;
        };
        let judge = session.judge(&relation, Draws { patient: true, ..session.draws("crashes") });
        let mut groups = judge.plan.sample(CALLS);
        let before = session.calls_left();
        let evaluated = session.within(MOST_TIME, |session| session.evaluate(&judge, &mut groups));
        let is_crash = |call: Culprit<'_>| {
            let has_crashed = matches!(call.failure.kind, FailureKind::Raised | FailureKind::Crashed);
            call.function == function && has_crashed && !call.failure.is_deliberate
        };
        let has_crash =
            |group: &&Group| group.calls.records.iter().filter_map(Culprit::of_record).any(is_crash);
        let crashed: Vec<&Group> = groups.iter().filter(has_crash).collect();
        let share = crashed.len() as f64 / groups.len().max(1) as f64;
        let asked =
            crashed.first().map_or(Ok(()), |group| ask(session, (function, &group.vars), share, discovery));
        if evaluated.is_err() || asked.is_err() {
            discovery.note(name, "time ran out, or `--calls` did, while looking for crashes");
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
    let (spec, name) = (session.spec, &session.spec.functions[function].name);
    let Candidate { tree, operator, .. } = Candidate::of_oddity(Oddity::Crash, &spec.functions[function]);
    let is_news = !discovery.has_crash_of(name) && !Memory::of(spec).knows(&tree);
    let Some(relation) = no_error(spec, function).filter(|_| is_news) else { return Ok(()) };
    let judge = session.judge(&relation, session.draws("crashes"));
    let is_own = |failure: &Finding| Culprit::of(failure).is_some_and(|culprit| culprit.function == function);
    let Some(failure) = session.first_finding(&judge, vec![args.to_vec()])?.filter(is_own) else {
        return Ok(());
    };
    let Some((confirmed, _)) = confirm(session, &judge, failure)? else { return Ok(()) };
    let suspicion =
        Some(Suspicion { failing: share, is_crash: true, reason: Reason::Unmeant.to_string(), ..confirmed });
    let wanted = if spec.functions.len() > 1 { format!("{name}_{operator}") } else { operator.clone() };
    let text = tree.text(&discovery.free_name(spec, &wanted));
    discovery.questions.insert(
        0,
        Found {
            function: name.clone(),
            operator,
            origin: super::result::Source::Law,
            text,
            groups: 0,
            suspicion,
            kills: None,
        },
    );
    Ok(())
}
