//! The designer's jobs. Each runs a command, and gives that command's HTML view.

use maud::{Markup, html};

use super::designer::{Designer, Request};
use super::form::Form;
use super::jobs::{CANCELLED, Finished, Job, Kind, lock};
use crate::check::Settings;
use crate::commands::discover::{Drafting, Purpose};
use crate::commands::{Context, Event, Refusal, Run, check, design, discover, score};
use crate::discover::Discovery;
use crate::engine::Progress;
use crate::explain::Plots;
use crate::lang::FunctionId;
use crate::report::diagnostics::explained;
use crate::report::html as view;
use crate::score::{Options, USUAL_GROUPS};
use crate::spec::{Spec, read_source};

fn shown<T>(run: &Run<T>, markup: Markup) -> Finished {
    Finished::View { html: view::with_extent(run, markup).into_string() }
}

impl Designer {
    pub(super) fn work(&self, kind: Kind, request: &Request, job: &Job) -> Result<Finished, String> {
        let specs = [self.spec()?];
        let spec = &specs[0];
        let card = |report: &_| view::check::card(report, &spec.path, None, &read_source);
        let sink = |event: Event<'_>| match event {
            Event::StepBegun { name, total, progress } => job.begin(name, total, progress),
            Event::Judged(report) => {
                *lock(&job.verdict) = Some(card(report).into_string());
                job.begin("explaining", None, &Progress::default());
            }
            Event::Notice(text) => eprintln!("{}", crate::report::style::plain(text)),
            _ => {}
        };
        let context = &Context::new(self.seed, Some(self.workers), &job.cancel, &sink);
        match kind {
            Kind::Check | Kind::Score if spec.relations.is_empty() => {
                Err("The spec has no relations yet. Design one, or accept one in the review.".into())
            }
            Kind::Menu => self.menu(spec, &request.function, job.id, context),
            Kind::Try => {
                let spec = &self.spec_with_proposals()?;
                let run = design::trial(spec, &self.relation(request, spec)?, context).map_err(explained)?;
                Ok(shown(&run, card(&run.found)))
            }
            Kind::Check => {
                let settings = Settings { plots: Plots::Failures, ..Settings::default() };
                let request = check::Request { settings, ..Default::default() };
                let run = check::run(&specs, &request, context).map_err(explained)?;
                Ok(shown(&run, view::check::run(&run, &read_source)))
            }
            Kind::Score => {
                let options = Options { groups: USUAL_GROUPS, ..Options::default() };
                let request = score::Request { options, ..Default::default() };
                let run = score::run(&specs, &request, context).map_err(explained)?;
                Ok(shown(&run, view::score::run(&run.found, &read_source)))
            }
            Kind::Discover => self.propose(spec.clone(), context).map_err(explained),
        }
    }

    fn menu(&self, spec: &Spec, name: &str, job: u64, context: &Context<'_>) -> Result<Finished, String> {
        let function = FunctionId::find(&spec.functions, |function| function.name == name)
            .ok_or("the spec has no such function")?;
        let found = design::outputs(spec, function, context).map_err(explained)?.ok_or(CANCELLED)?;
        let outputs = found.map_err(|cause| format!("`{name}` has no output to relate: {cause}"))?;
        let menu = outputs.menu(spec, &spec.functions[function]);
        lock(&self.outputs).push((job, name.into(), outputs));
        Ok(Finished::Menu { menu })
    }

    fn propose(&self, spec: Spec, context: &Context<'_>) -> Result<Finished, Refusal> {
        let (model, mut specs) = (self.model.clone(), [spec]);
        let seed = if model.is_some() { context.given_seed.unwrap_or(0) } else { context.seed };
        let request = discover::Request {
            purpose: Purpose::Offer,
            plots: Plots::Failures,
            model,
            ..Default::default()
        };
        let run =
            discover::run(&mut specs, Drafting::default(), &request, &Context { seed, ..context.clone() })?;
        if let Some(reading) = run.found[0].reading.as_ref().filter(|_| discover::is_waiting(&run.found[0])) {
            return Err(Refusal::new(crate::report::discovery::missing(reading)));
        }
        let ([spec], texts) = (specs, run.found[0].relations.iter().map(|found| found.text.clone()));
        *lock(&self.proposals) = Some((spec, texts.collect()));
        Ok(proposals(&run))
    }
}

fn proposals(run: &Run<Vec<Discovery>>) -> Finished {
    let forms: Vec<Form> = run.found[0].relations.iter().map(|found| Form::from(&found.text)).collect();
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
    let html = view::with_extent(run, view::discovery::run(&run.found, &actions)).into_string();
    Finished::Proposals { html, forms }
}
