//! Makes a failure fit to show: shrunk, confirmed, and for a suspect, with when it happens.

use std::time::Duration;

use super::bench::Bench;
use super::result::Suspicion;
use super::schedule::AMPLE;
use crate::engine::{Finding, Judge, Session, Status};
use crate::explain::{self, PLOTTING_TIME, Plots, Zone};
use crate::lang::ast::UnaryOp;
use crate::lang::{Formula, parse};
use crate::shrink::{Confirmed, SHRINKING_TIME, shrink_and_confirm};
use crate::spec::{Relation, RelationTree};
use crate::target::Halt;

const EXPLAINING_TIME: Duration = Duration::from_secs(1);

/// The failure as a question with no reason yet, and its shrunk group. `None` if it does not happen again.
pub fn confirm(
    session: &mut Session<'_>,
    judge: &Judge<'_>,
    failure: Finding,
) -> Result<Option<(Suspicion, Finding)>, Halt> {
    let confirmed = shrink_and_confirm(session, judge, failure, SHRINKING_TIME)?;
    if confirmed.status() == Status::Flaky {
        return Ok(None);
    }
    let shrunk = confirmed.finding.clone();
    let (mut counterexample, message) = explain::describe(&judge.plan, confirmed);
    counterexample.code = explain::as_code(session, &shrunk.group);
    let message = message.filter(|_| counterexample.calls.iter().any(|call| call.result.is_err()));
    Ok(Some((Suspicion { message, ..Suspicion::question(counterexample, "") }, shrunk)))
}

/// As [`confirm`], for a group that has failed this relation or a wider one.
pub fn question(
    bench: &mut Bench<'_, '_>,
    relation: &Relation,
    failure: &Finding,
) -> Result<Option<(Suspicion, Finding)>, Halt> {
    let judge = bench.judge(relation, "suspects");
    let Some(failure) = bench.session.first_finding(&judge, vec![failure.group.vars.clone()])? else {
        return Ok(None);
    };
    let place = bench.reach.body.as_ref().map(|body| (body.file.clone(), body.lines[0]));
    Ok(confirm(bench.session, &judge, failure)?
        .map(|(suspicion, shrunk)| (Suspicion { place, ..suspicion }, shrunk)))
}

pub fn zone(bench: &mut Bench<'_, '_>, relation: &Relation, failure: &Finding) -> Result<Option<Zone>, Halt> {
    explain::zone(bench.session, relation, failure, EXPLAINING_TIME.min(bench.schedule.time_left() / 6))
}

/// The first of `failures` with all that explains it, and failures that may have other causes.
pub fn suspect(
    bench: &mut Bench<'_, '_>,
    tree: &RelationTree,
    failures: &[Finding],
) -> Result<Option<Suspicion>, Halt> {
    let Some(relation) = bench.compile(tree) else { return Ok(None) };
    let Some((mut suspicion, shrunk)) = question(bench, &relation, &failures[0])? else { return Ok(None) };
    // Shrinking may slip to a degenerate input, which fails for a duller reason.
    if bench.inputs.are_guessed()
        && bench.is_ordinary_group(&failures[0].group)
        && !bench.is_ordinary_group(&shrunk.group)
    {
        let judge = bench.judge(&relation, "suspects");
        suspicion.others.push(explain::describe(&judge.plan, Confirmed::as_seen(failures[0].clone())).0);
    }
    if shrunk.flaw.fatal_kind().is_some() {
        return Ok(Some(suspicion));
    }
    if bench.affordable() >= AMPLE {
        suspicion.zone = zone(bench, &relation, &shrunk)?;
    }
    if bench.options.plots != Plots::None {
        let time = PLOTTING_TIME.min(bench.schedule.time_left() / 6);
        suspicion.scatter = explain::scatter(bench.session, &relation, Some(&shrunk), time).ok();
    }
    // A harmless cause must not mask a real one, so a failure that the condition does not cover is shown too.
    if let Some(condition) = suspicion.zone.as_ref().and_then(|zone| parse(&zone.condition).ok())
        && let Some(covers) = Formula::of(&condition, &relation.variable_names())
        && let Some(other) = failures.iter().find(|failure| !covers.is_true(&failure.group.vars))
        && let Some(elsewhere) = bench.compile(&tree.narrowed(condition.unary(UnaryOp::Not)))
    {
        // The condition may name what only drawn values have, and is then itself an error.
        let other = question(bench, &elsewhere, other)?
            .filter(|(_, own)| own.flaw.is_error() == shrunk.flaw.is_error());
        suspicion.others.extend(other.map(|(other, _)| other.counterexample));
    }
    suspicion.zone.take_if(|zone| !zone.is_worth_showing());
    Ok(Some(suspicion))
}
