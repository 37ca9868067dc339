//! Searches one function for differences, and says what the evidence amounts to.

use std::path::{Path, PathBuf};

use super::changes::Changes;
use super::result::{Compared, Standing, shown};
use super::search::Search;
use super::watch::Watch;
use crate::engine::{Depth, ENOUGH_INPUTS, Session};
use crate::lang::Value;
use crate::target::{Cancel, Halt, Outcome};

pub fn compare_one(
    search: &mut Search<'_, '_>,
    mut old: Session<'_>,
    (changes, file, left_out): (&Changes, Option<&Path>, &[String]),
    (groups, cancel): (usize, &Cancel),
) -> Compared {
    let (spec, function) = (&search.pairs.spec, search.function);
    let (name, mut watch) = (spec.functions[function].label(), Watch::new(changes, (spec, function), file));
    let mut hints = crate::domain::Hints::default();
    if let Some(call) = crate::spec::Relation::of_call(function, &spec.functions) {
        [search.session.hints(&call), old.hints(&call)].iter().for_each(|own| hints.merge(own));
    }
    let ending = watch.start(&search.session.labs()[0], spec).and_then(|()| {
        let corpus = search.grow(old, groups)?;
        search.session.limit(&cancel.within(Some(search.deadline.grant(search.time))), u64::MAX);
        search.run(&mut watch, corpus, (hints, groups))
    });
    search.session.limit(cancel, u64::MAX);
    let was_hurried = search.session.take_haste();
    let effect = search.session.labs()[0].effect_of(function);
    let blocked = search.evidence.fatal.iter().find(|(_, outcome)| outcome.is_effect());
    let effect = effect.or_else(|| Some(blocked?.1.failure()?.message.clone()));
    let differences = match (ending.as_ref().err(), effect) {
        (Some(Halt::CannotLoad(error)), _) => {
            return Compared::skipped(&name, &error.diagnostic.message);
        }
        (_, Some(effect)) => return Compared::skipped(&name, effect),
        _ => search.differences(&mut watch).unwrap_or_default(),
    };
    let is_joined = ending.is_ok() && differences.is_empty();
    let old_files =
        if is_joined { search.versions().old_files(cancel).unwrap_or_default() } else { Vec::new() };
    let is_changed =
        |file: &&PathBuf| changes.changed.keys().any(|id| changes.files[id.0].source.path == **file);
    let (evidence, unreached) = (&search.evidence, watch.unreached_by_file());
    let inputs = evidence.alike.len() + evidence.differing.len();
    let haste = if ending.is_err() || was_hurried { "; time ran out" } else { "" };
    let lack = lack(search, &watch, ending.is_ok());
    let needs_other_inputs = lack.is_some() && differences.is_empty();
    let (standing, reason) = match lack {
        _ if !differences.is_empty() && evidence.differing.is_empty() => {
            (Standing::Differs, "after other calls".into())
        }
        _ if !differences.is_empty() => {
            (Standing::Differs, format!("{} of {inputs} inputs differ", evidence.differing.len()))
        }
        _ if let Some(file) = old_files.iter().find(is_changed) => {
            (Standing::Shallow, format!("the old version loaded today's {}", shown(file)))
        }
        Some(lack) => (Standing::Shallow, format!("{lack}{haste}")),
        None if watch.has_untraced_lines() => (
            Standing::Shallow,
            format!("{inputs} inputs gave the same, but changed code that runs on load is not traced{haste}"),
        ),
        None if let Some(name) = watch.changed_macro() => (
            Standing::Shallow,
            format!(
                "{inputs} inputs gave the same, but the lines of the macro `{name}` are not traced{haste}"
            ),
        ),
        None if let Some(param) = watch.unvaried(left_out) => (
            Standing::Shallow,
            format!(
                "{inputs} inputs gave the same, but the change rests on `{param}`, which was never varied{haste}"
            ),
        ),
        None => (Standing::Same, format!("{inputs} inputs gave the same{haste}")),
    };
    let unreached = if standing == Standing::Differs && !evidence.is_traced { Vec::new() } else { unreached };
    let is_explored =
        evidence.reach.exploration("").depth == Depth::Explored && evidence.reach.unreached().is_empty();
    Compared {
        has_passed_by: standing == Standing::Shallow
            && evidence.differing.is_empty()
            && watch.has_passed_by(),
        is_explored,
        has_example_from_tests: standing == Standing::Differs && evidence.differs_in_tests,
        vouched: watch.vouched(standing == Standing::Differs),
        digest: watch.digest(),
        is_caller: watch.is_caller(),
        excerpts: if standing == Standing::Shallow { watch.excerpts() } else { Vec::new() },
        near: watch.near,
        name,
        standing,
        reason,
        inputs,
        unreached,
        needs_other_inputs,
        differences,
    }
}

/// Why no difference is no proof that there is none.
fn lack(
    Search { evidence, freedoms, .. }: &Search<'_, '_>,
    watch: &Watch<'_>,
    is_complete: bool,
) -> Option<String> {
    let (alike, reach) = (evidence.alike.len(), &evidence.reach);
    if let Some(unread) = &evidence.unread {
        return Some(format!("no difference was found, but mumt cannot compare {unread}"));
    }
    if evidence.unrepeatable > alike / 10 || !evidence.differing.is_empty() {
        return Some(
            "the old code does not repeat itself: it is random, or depends on the time or on earlier calls"
                .into(),
        );
    }
    let is_stopped_early = !is_complete && (alike as u64) < crate::check::ENOUGH_GROUPS;
    if is_stopped_early || (alike < ENOUGH_INPUTS && (alike == 0 || !evidence.fatal.is_empty())) {
        let cause = evidence.fatal.first().and_then(|(args, outcome)| {
            Some(format!("; {} ended with {}", Value::call_text("", args, 80), outcome.failure()?))
        });
        return Some(format!("only {alike} inputs could be compared{}", cause.unwrap_or_default()));
    }
    if evidence.answered < ENOUGH_INPUTS.min(alike.div_ceil(4)) {
        let refusal = reach
            .calls
            .values()
            .find_map(Outcome::failure)
            .map(|error| format!("; the first error was {error}"));
        return Some(format!(
            "only {} of {alike} inputs gave a result{}",
            evidence.answered,
            refusal.unwrap_or_default()
        ));
    }
    // A guess may have very few values, such as the one that a test shows.
    let is_guessed = |row: &Vec<Value>| {
        row.iter().zip(*freedoms).any(|(arg, param)| param.is_untyped && !matches!(arg, Value::Bool(_)))
    };
    if (alike as u64) < crate::check::ENOUGH_GROUPS && evidence.alike.iter().any(is_guessed) {
        return Some(format!("only {alike} inputs could be made for its untyped parameters"));
    }
    if evidence.blank == alike {
        return Some("nothing could be observed of it: no result, error, output or changed argument".into());
    }
    if !watch.unreached().is_empty() {
        return Some("some changed lines never ran".into());
    }
    if watch.asks_for_function() && !evidence.alike.iter().flatten().any(|arg| arg.holds(&Value::is_function))
    {
        return Some("the change is about an input that is a function, and none was drawn".into());
    }
    if watch.has_pattern() {
        return Some("a regular expression changed, and no input was found that tells the two apart".into());
    }
    // With no changed line to go by, all of its lines count.
    let exploration = reach.exploration("");
    let is_shallow = !watch.has_lines() && reach.body.is_some() && exploration.depth != Depth::Explored;
    is_shallow.then_some(exploration.reason)
}
