//! The designer's jobs. Each runs what a command runs, and gives that command's HTML view.

use std::time::Duration;

use maud::{Markup, html};
use serde_json::{Value as Json, json};

use super::designer::{Designer, Request, explained};
use super::form::Form;
use super::jobs::{CANCELLED, Job, lock};
use crate::check::suite::{self, Effort};
use crate::check::{Checker, Memory, RelationReport, Settings, SpecReport};
use crate::discover::design::Outputs;
use crate::discover::{self, Vetting, discover, vet_briefly};
use crate::engine::{Progress, Session, random_seed};
use crate::explain::Plots;
use crate::lang::FunctionId;
use crate::languages::LoadError;
use crate::report::{CheckRun, html as view};
use crate::score::{self, USUAL_GROUPS};
use crate::spec::{Relation, Spec, read_source};
use crate::target::Halt;

/// Enough to show most faults, and short enough to try after every change.
const TRIAL: Effort = Effort { groups: Some(2000), time: Some(Duration::from_secs(2)) };
/// Under a limit, shrinking takes only what the search has left of a trial's time. The limit itself is far off.
const LONGEST_TRIAL: Duration = Duration::from_secs(600);

fn shown(job: &Job, markup: Markup) -> Json {
    let extent = view::Extent { is_interrupted: job.cancel.is_requested(), shard: None };
    json!({"html": extent.above(markup).into_string()})
}

impl Designer {
    pub(super) fn work(&self, request: &Request, mut job: &Job) -> Result<Json, String> {
        let (spec, seed) = (self.spec()?, self.seed.unwrap_or_else(random_seed));
        let open = |functions: Vec<FunctionId>| {
            Session::start(&spec, functions, (seed, self.workers), &job.cancel).map_err(explained)
        };
        let relations: Vec<&Relation> = spec.relations.iter().collect();
        let called = relations.iter().flat_map(|it| it.functions.iter().copied()).collect();
        match request.job.as_str() {
            "check" | "score" if relations.is_empty() => {
                Err("The spec has no relations yet. Design one, or accept one in the review.".into())
            }
            "menu" => {
                let function = FunctionId::find(&spec.functions, |it| it.name == request.function)
                    .ok_or("the spec has no such function")?;
                self.menu(&mut open(vec![function])?, function, job)
            }
            "try" => {
                let relation = request.relation(&spec)?;
                trial(open(relation.functions.clone())?, &relation, job)
            }
            "check" => {
                let mut session = open(called)?;
                let mut checker =
                    Checker::new(&mut session, Settings { plots: Plots::Failures, ..Settings::default() });
                let relations =
                    suite::check(&mut checker, &relations, Effort::default(), &mut job).map_err(explained)?;
                let run = CheckRun {
                    seed,
                    specs: vec![SpecReport { path: spec.path.clone(), relations }],
                    interrupted: job.cancel.is_requested(),
                };
                Ok(shown(job, view::check::run(&run, &read_source)))
            }
            "score" => {
                let (mut session, progress) = (open(called)?, Progress::default());
                job.begin("mutants", None, &progress);
                let options = score::Options { groups: USUAL_GROUPS, ..score::Options::default() };
                Ok(shown(
                    job,
                    view::score::run(
                        &score::score(&mut session, &relations, &options, &progress).map_err(explained)?,
                        &read_source,
                    ),
                ))
            }
            "discover" => queue(&spec, open(FunctionId::all(&spec.functions).collect())?, job),
            other => Err(format!("there is no job `{other}`")),
        }
    }

    fn menu(&self, session: &mut Session<'_>, function: FunctionId, job: &Job) -> Result<Json, String> {
        let (spec, function, found) =
            (session.spec, &session.spec.functions[function], Outputs::of(session, function));
        let outputs = match found {
            Ok(outputs) => {
                outputs.map_err(|cause| format!("`{}` has no output to relate: {cause}", function.name))?
            }
            Err(Halt::CannotLoad(LoadError { diagnostic, .. })) => {
                return Err(explained(spec.error(vec![diagnostic])));
            }
            Err(Halt::Cancelled) => return Err(CANCELLED.into()),
        };
        let menu = json!({"menu": outputs.menu(spec, function)});
        lock(&self.outputs).push((job.id, function.name.clone(), outputs));
        Ok(menu)
    }
}

fn trial(mut session: Session<'_>, relation: &Relation, job: &Job) -> Result<Json, String> {
    let spec = session.spec;
    let card = |report: &RelationReport| view::check::card(report, &spec.path, None, &read_source);
    let on_verdict = |report: &RelationReport| {
        *lock(&job.verdict) = Some(card(report).into_string());
        job.begin("explaining", None, &Progress::default());
    };
    session.limit(&job.cancel.within(Some(LONGEST_TRIAL)), u64::MAX);
    let settings = Settings { plots: Plots::All, memory: Memory::Ignore, ..Settings::default() };
    let mut checker = Checker::new(&mut session, settings).telling(&on_verdict);
    let reports = suite::check(&mut checker, &[relation], TRIAL, &mut &*job).map_err(explained)?;
    Ok(shown(job, card(&reports[0])))
}

fn queue(spec: &Spec, mut session: Session<'_>, job: &Job) -> Result<Json, String> {
    job.begin("exploring", None, &Progress::default());
    let options = discover::Options { plots: Plots::Failures, ..Default::default() };
    let testable: Vec<FunctionId> =
        FunctionId::all(&spec.functions).filter(|&at| !spec.functions[at].params().is_empty()).collect();
    let mut found = discover(&mut session, &testable, &options, &job.cancel).map_err(explained)?;
    let (seed, jobs, progress) = (session.seed, session.labs().len(), Progress::default());
    drop(session);
    job.begin("checking", None, &progress);
    let vetting =
        Vetting { seed, jobs, calls: u64::MAX, cancel: &job.cancel, accepted: &[], progress: &progress };
    vet_briefly(spec, &mut found, &vetting).map_err(explained)?;
    let forms: Vec<Form> = found.relations.iter().map(|it| Form::from(&it.text)).collect();
    let actions = |at: usize| {
        html! {
            div.actions data-found=(at) {
                @for (action, word) in [("accept", "Accept"), ("reject", "Reject"), ("edit", "Edit")] {
                    button.primary[action == "accept"] type="button" data-action=(action) aria-label={
                        (word) " " (forms[at].name)
                    }
                    { (word) }
                }
                span.outcome role="status" {}
            }
        }
    };
    let mut answer = shown(job, view::discovery::run(std::slice::from_ref(&found), &actions));
    answer["forms"] = json!(forms);
    Ok(answer)
}
