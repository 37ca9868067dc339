//! Runs a saved failure in the foreground.

use std::path::Path;

use indexmap::IndexSet;

use super::saved::{self, Saved, Stored, WHERE_FROM};
use crate::commands::refusal::{all_known, unless_cancelled};
use crate::commands::{Context, Event, Refusal};
use crate::engine::{Finding, Flaw, Session, Status};
use crate::explain::{Counterexample, describe};
use crate::groups::{CallRecord, Group};
use crate::languages;
use crate::shrink::Confirmed;
use crate::spec::{Reset, Spec};
use crate::target::{Callee, Debugger, Foreground};

pub enum Replayed {
    Interrupted,
    Passes,
    Fails { status: Status, example: Box<Counterexample>, message: Option<String> },
}

/// Replays the failure or the suspect of this name, among those saved at `path`. If the code raised an error,
/// [`Debugger::PdbAtCalls`] stops there instead.
pub fn replay(
    name: &str,
    path: &Path,
    debugger: Debugger,
    context: &Context<'_>,
) -> Result<Replayed, Refusal> {
    let Saved { spec, relations } = find(name, path, context)?;
    let (relation, groups) = relations.first().ok_or(format!("`{name}` cannot be replayed"))?;
    let needed = match debugger {
        Debugger::None => None,
        Debugger::PdbAtCalls | Debugger::PdbAtError => Some(languages::Debugger::Pdb),
        Debugger::Inspector { .. } => Some(languages::Debugger::Inspector),
    };
    let mut used =
        relation.functions.iter().filter_map(|&id| languages::of(spec.functions[id].location.runtime));
    if needed.is_some() && !used.any(|language| language.debugger == needed) {
        let message = format!("`{name}` calls no code that this debugger can follow");
        return Err(Refusal::with_help(message, "`--pdb` is for Python, and `--inspect` for Node"));
    }
    // A first run, out of sight, tells which calls the group makes.
    let mut session = Session::start(&spec, relation.functions.clone(), (0, 1), &context.cancel)?;
    let judge = session.judge(relation, session.draws(relation.name()));
    let evaluated = session.first_finding(&judge, groups.clone()).and_then(|finding| {
        let mut newest = [Group::new(groups[0].clone())];
        match &finding {
            Some(finding) => newest[0] = finding.group.clone(),
            None => drop(judge.plan.evaluate(&mut session.labs()[0], &mut newest)?),
        }
        Ok((finding, newest))
    });
    let Some((finding, [group])) = unless_cancelled(&spec, evaluated)? else {
        return Ok(Replayed::Interrupted);
    };
    session.labs()[0].restart();
    context.tell(Event::Replaying(relation, &group.vars));
    let debugger = match debugger {
        Debugger::PdbAtCalls if finding.as_ref().is_some_and(is_raised) => Debugger::PdbAtError,
        other => other,
    };
    if !finding.as_ref().is_some_and(|finding| finding.flaw.is_effect()) {
        make_calls(&spec, &group, debugger, context)?;
    }
    let Some(finding) = finding else { return Ok(Replayed::Passes) };
    let status = finding.flaw.status();
    let (example, message) = describe(&judge.plan, Confirmed::as_seen(finding));
    Ok(Replayed::Fails { status, example: example.into(), message })
}

fn is_raised(finding: &Finding) -> bool {
    matches!(finding.flaw, Flaw::CallFailed { .. }) && finding.flaw.fatal_kind().is_none()
}

fn find(name: &str, path: &Path, context: &Context<'_>) -> Result<Saved, Refusal> {
    let mut all = saved::stored(path, context)?;
    if all.values().flat_map(Stored::names).next().is_none() {
        return Err(Refusal::with_help(format!("nothing is saved under `{}`", path.display()), WHERE_FROM));
    }
    all_known(&[name.into()], "saved failure", all.values().flat_map(Stored::names))?;
    all.retain(|_, stored| stored.names().any(|other| other == name));
    let [(path, stored)] = Vec::from_iter(&all)[..] else {
        let paths: Vec<String> = all.keys().map(|path| path.display().to_string()).collect();
        let message = format!("several specs have a saved failure `{name}`");
        return Err(Refusal::with_help(message, format!("name one after it: {}", paths.join(" or "))));
    };
    saved::load(path, stored, |other| other == name, context)
}

fn make_calls(spec: &Spec, group: &Group, debugger: Debugger, context: &Context<'_>) -> Result<(), Refusal> {
    let mut foreground = Foreground::new(spec, debugger);
    let is_made = |record: &&CallRecord| record.outcome.is_some() && record.is_telling();
    let records: Vec<&CallRecord> = group.calls.records.iter().filter(is_made).collect();
    for function in records.iter().map(|record| record.function).collect::<IndexSet<_>>() {
        let own = &spec.functions[function];
        if !Foreground::can_run(own) {
            context
                .note(format!("`{}` is not code that mumt loads, so only its results are shown", own.name));
        } else if matches!(&own.reset, Some(Reset::Call(reset)) if reset.runtime == own.location.runtime) {
            foreground.run(Callee::Reset(function), &[])?;
        }
    }
    for record in records {
        let function = &spec.functions[record.function];
        context.tell(Event::Calling(&function.name, &record.args));
        let outcome = match Foreground::can_run(function) {
            true => foreground.run(Callee::Function(record.function), &record.args)?,
            false => record.outcome.clone(),
        };
        outcome.iter().for_each(|outcome| context.tell(Event::Returned(outcome)));
        if outcome.is_none_or(|outcome| outcome.is_fatal()) {
            break;
        }
    }
    Ok(())
}
