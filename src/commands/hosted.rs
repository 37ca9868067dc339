//! Checks for a test runner, which asks for one relation or a few at a time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::check::{CheckRun, Request};
use super::refusal::all_known;
use super::{Context, Effort, Refusal, specs, suite};
use crate::check::{Checker, RelationReport, Settings, SpecReport};
use crate::engine::{Progress, Session};
use crate::lang::{FunctionId, Value};
use crate::spec::{Spec, SpecError};
use crate::target::Lab;

/// Checks each list of relations that is `asked` for, on workers that stay, and gives `answer` the result and the
/// time that it took. An empty list stands for all. It ends when the lists do, or it is cancelled.
pub fn serve(
    specs: &[Spec],
    request: &Request,
    asked: impl Iterator<Item = Result<Vec<String>, Refusal>>,
    mut answer: impl FnMut(Result<CheckRun, SpecError>, Duration),
    context: &Context<'_>,
) -> Result<(), Refusal> {
    let [all] = &context.choose(specs, &request.only)?[..] else {
        return Err(specs::too_many("`serve` takes", specs.iter()));
    };
    // A function that does not load fails only the relations that call it.
    let (spec, mut lab) = (all.spec, Lab::new(all.spec, context.cancel.clone()));
    let mut loaded: BTreeSet<FunctionId> = all.functions().collect();
    loaded.retain(|&function| lab.load(function).is_ok());
    let mut session = Session::with_lab(spec, loaded.iter().copied(), (context.seed, context.jobs), lab)?;
    let mut checker = Checker::new(&mut session, request.settings);
    for names in asked {
        let (names, start) = (names?, Instant::now());
        all_known(&names, "relation", all.names())?;
        let chosen = all.only(&names);
        let unloaded = chosen.functions().filter(|function| !loaded.contains(function));
        checker.session.limit(&request.effort.limit(&context.cancel, 1), u64::MAX);
        let reports = Session::start(spec, unloaded, (context.seed, 1), &context.cancel)
            .and_then(|_| suite::check(&mut checker, &chosen, request.effort, context));
        if context.cancel.is_requested() {
            break;
        }
        let report = |relations| {
            context.report(vec![SpecReport { unreached: Vec::new(), path: spec.path.clone(), relations }])
        };
        answer(reports.map(report), start.elapsed());
    }
    Ok(())
}

/// Checks the one relation of a spec whose function is a test. With a failure come the test's arguments.
pub fn check_test(
    spec: &Spec,
    effort: Effort,
    context: &Context<'_>,
) -> Result<(RelationReport, Option<Vec<Value>>), Refusal> {
    let [relation] = &spec.relations[..] else {
        return Err(Refusal::new("cannot read the request: it must describe one test"));
    };
    // Its worker is the process that asks, so there is only one.
    let mut session = Context { jobs: 1, ..context.clone() }.open(spec, relation.functions.clone())?;
    session.limit(&effort.limit(&context.cancel, 1), u64::MAX);
    let mut checker = Checker::new(&mut session, Settings::default());
    let report = checker.check(relation, effort.budget(1), &Progress::default())?;
    let args = report.counterexample.as_ref().and_then(|example| {
        // The variables are in the order of their domains' needs, which may not be the parameters'.
        let value = |param: &String| Some(example.vars.iter().find(|(name, _)| name == param)?.1.clone());
        spec.functions[relation.functions[0]].param_names()?.iter().map(value).collect()
    });
    Ok((report, args))
}
