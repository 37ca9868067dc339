//! What designing a relation needs: the outputs of a function, and a quick trial.

use std::path::PathBuf;
use std::time::Duration;

use super::refusal::unless_cancelled;
use super::{Chosen, Context, Effort, Event, Refusal, Run, specs, suite};
use crate::check::{Checker, Memory, RelationReport, Settings};
use crate::discover::design::Outputs;
use crate::explain::Plots;
use crate::lang::FunctionId;
use crate::spec::{Relation, Spec};

/// Enough to show most faults, and short enough to try after every change.
const TRIAL: Effort = Effort { groups: Some(2000), time: Some(Duration::from_secs(2)) };
/// Under a limit, shrinking takes only what the search has left of a trial's time. The limit itself is far off.
const LONGEST_TRIAL: Duration = Duration::from_secs(600);

/// The one spec at these paths.
pub fn load(paths: &[PathBuf], context: &Context<'_>) -> Result<Spec, Refusal> {
    let [spec] = specs::load(paths, context)?
        .try_into()
        .map_err(|all: Vec<Spec>| specs::too_many("the designer opens", all.iter()))?;
    if spec.functions.iter().all(|function| function.params().is_empty()) {
        let help = "the designer needs a function with `params`; `mumt init` writes one";
        return Err(Refusal::with_help(
            format!("{} has no function to design for", spec.path.display()),
            help,
        ));
    }
    Ok(spec)
}

/// The outputs that a relation can be about, or why there are none. `None` if it was cancelled.
pub fn outputs(
    spec: &Spec,
    function: FunctionId,
    context: &Context<'_>,
) -> Result<Option<Result<Outputs, String>>, Refusal> {
    unless_cancelled(spec, Outputs::of(&mut context.open(spec, [function])?, function))
}

/// Checks a relation that need not be in the spec. No failure is replayed or saved.
pub fn trial(
    spec: &Spec,
    relation: &Relation,
    context: &Context<'_>,
) -> Result<Run<RelationReport>, Refusal> {
    let chosen = Chosen { spec, relations: vec![relation] };
    let mut session = context.open(spec, chosen.functions())?;
    session.limit(&context.cancel.within(Some(LONGEST_TRIAL)), u64::MAX);
    let settings = Settings { plots: Plots::All, memory: Memory::Ignore, ..Settings::default() };
    let on_verdict = |report: &RelationReport| context.tell(Event::Judged(report));
    let mut checker = Checker::new(&mut session, settings);
    checker.on_verdict = &on_verdict;
    let report = suite::check(&mut checker, &chosen, TRIAL, context)?.remove(0);
    Ok(context.report(report))
}
