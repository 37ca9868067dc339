//! `mumt replay`.

use super::args::Replay;
use super::saved::{self, Saved};
use super::{Exit, Refusal, all_known, note, say};
use crate::engine::{Finding, Session};
use crate::explain::describe;
use crate::groups::{CallRecord, Group};
use crate::lang::{FunctionId, Recipe, Value};
use crate::report::style::{BAD, GOOD, NAME, paint, plain};
use crate::shrink::Confirmed;
use crate::spec::{Reset, Runtime, Spec};
use crate::target::{Cancel, Debugger, Foreground, Halt, Outcome};

const VALUE_WIDTH: usize = 2000;

pub fn run(options: &Replay, cancel: &Cancel) -> Result<Exit, Refusal> {
    let Saved { spec, relations } = find(options)?;
    let Some((relation, groups)) = relations.first() else {
        return Err(Refusal::new(format!("`{}` cannot be replayed", options.name), None));
    };
    let runs_on =
        |runtime| relation.functions.iter().any(|&at| spec.functions[at].location.runtime == runtime);
    if options.pdb && !runs_on(Runtime::Python) || options.inspect.is_some() && !runs_on(Runtime::Node) {
        let message = format!("`{}` calls no code that this debugger can follow", options.name);
        return Err(Refusal::new(message, "`--pdb` is for Python, and `--inspect` for Node".to_string()));
    }
    // A first run, out of sight, tells which calls the group makes.
    let mut session = Session::start(&spec, relation.functions.iter().copied(), (0, 1), cancel)?;
    let judge = session.judge(relation, session.draws(relation.name()));
    let evaluated = session.first_finding(&judge, groups.clone()).and_then(|finding| {
        let mut newest = [Group::new(groups[0].clone())];
        match &finding {
            Some(finding) => newest[0] = finding.group.clone(),
            None => drop(judge.plan.evaluate(&mut session.labs()[0], &mut newest)?),
        }
        Ok((finding, newest))
    });
    let (finding, [group]) = match evaluated {
        Ok(evaluated) => evaluated,
        Err(Halt::Cancelled) => return Ok(Exit::Interrupted),
        Err(Halt::CannotLoad(error)) => return Err(spec.error(vec![error.diagnostic]).into()),
    };
    session.labs()[0].restart();
    say(format!("{}   {}", paint(NAME, relation.name()), plain(relation.text.holds.one_line())));
    for (variable, value) in relation.variables.iter().zip(&group.vars) {
        say(plain(format!("{} = {}", variable.name, value.abridged(VALUE_WIDTH))));
    }
    let debugger = match (options.pdb, options.inspect) {
        (true, _) if finding.as_ref().is_some_and(is_raised) => Debugger::PdbAtError,
        (true, _) => Debugger::PdbAtCalls,
        (_, Some(port)) => Debugger::Inspector { port },
        _ => Debugger::None,
    };
    if !finding.as_ref().is_some_and(|it| it.flaw.is_effect()) {
        show_calls(&spec, &group, debugger)?;
    }
    let Some(finding) = finding else {
        say(format!("\n{}", paint(GOOD, "It no longer fails.")));
        return Ok(Exit::Clean);
    };
    let status = finding.flaw.status();
    let (example, message) = describe(&judge.plan, Confirmed::as_seen(finding));
    let sides = example.sides.iter().map(|(text, value)| format!("{text} = {}", value.abridged(VALUE_WIDTH)));
    say(format!("\n{}", paint(BAD, status.name())));
    sides.chain(message).chain(example.commands).for_each(|line| say(format!("    {}", plain(line))));
    Ok(Exit::Finding)
}

fn is_raised(finding: &Finding) -> bool {
    matches!(finding.flaw, crate::engine::Flaw::CallFailed { .. }) && finding.flaw.fatal_kind().is_none()
}

fn find(options: &Replay) -> Result<Saved, Refusal> {
    let all = saved::stored(&options.path)?;
    let names: Vec<&str> = all.values().flat_map(saved::Stored::names).collect();
    if names.is_empty() {
        let help = "`mumt check` saves failures, and `mumt discover` suspects".to_string();
        return Err(Refusal::new(format!("nothing is saved under `{}`", options.path.display()), help));
    }
    all_known(std::slice::from_ref(&options.name), "saved failure", &names)?;
    let owners: Vec<_> = all.iter().filter(|(_, it)| it.names().any(|name| name == options.name)).collect();
    let [(path, stored)] = owners[..] else {
        let paths: Vec<String> = owners.iter().map(|(path, _)| path.display().to_string()).collect();
        let message = format!("several specs have a saved failure `{}`", options.name);
        return Err(Refusal::new(message, format!("name one after it: {}", paths.join(" or "))));
    };
    saved::load(path, stored, |name| name == options.name)
}

fn show_calls(spec: &Spec, group: &Group, debugger: Debugger) -> Result<(), Refusal> {
    let mut foreground = Foreground::new(spec, debugger);
    let is_made = |record: &&CallRecord| record.outcome.is_some() && record.is_telling();
    let records: Vec<&CallRecord> = group.calls.records.iter().filter(is_made).collect();
    let called: indexmap::IndexSet<FunctionId> = records.iter().map(|record| record.function).collect();
    let refuse = |cause: String| Refusal::new(cause, None);
    for function in called {
        let own = &spec.functions[function];
        if !Foreground::can_run(own) {
            note(format!("note: `{}` is not code that mumt loads, so only its results are shown", own.name));
        } else if matches!(&own.reset, Some(Reset::Call(reset)) if reset.runtime == own.location.runtime) {
            foreground.call(spec.functions.len() + function.place(), &[]).map_err(refuse)?;
        }
    }
    for record in records {
        let function = &spec.functions[record.function];
        let call = Recipe::operation(&record.args)
            .map_or_else(|| Value::call_text(&function.name, &record.args, VALUE_WIDTH), Recipe::to_string);
        say(format!("\n{}", paint(NAME, plain(format!(">>> {call}")))));
        let outcome = match Foreground::can_run(function) {
            true => foreground.call(record.function.place(), &record.args).map_err(refuse)?,
            false => record.outcome.clone(),
        };
        match outcome.as_ref().map(Outcome::result) {
            Some(Ok(value)) => say(plain(value.abridged(VALUE_WIDTH))),
            Some(Err(failure)) => say(plain(format!("failed: {failure}"))),
            None => {}
        }
        if outcome.is_none_or(|it| it.is_fatal()) {
            break;
        }
    }
    Ok(())
}
