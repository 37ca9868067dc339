//! `mumt discover`.

use std::io::IsTerminal;

use super::args::{Discover, Format};
use super::console::{note, say, tell};
use super::output::Output;
use super::{Exit, review};
use crate::commands::discover::{self, Purpose, Request};
use crate::commands::{Context, Event, Refusal};
use crate::discover::Reading;
use crate::report::{discovery, drafts, html, json};
use crate::target::Cancel;

pub fn run(options: Discover, cancel: &Cancel) -> Result<Exit, Refusal> {
    let output = Output::new(&options.common, &options.page, cancel);
    let is_human = output.format != Format::Json;
    // They come after the findings.
    let guesses = std::sync::OnceLock::new();
    let sink = |event: Event<'_>| match event {
        Event::Drafted(draft) => drop(guesses.set(drafts::guesses(draft))),
        Event::Explored { discovery: found, count } if is_human => {
            let title = (count > 1).then(|| found.path.display().to_string());
            title.into_iter().chain(discovery::listing(found)).for_each(say);
        }
        other => tell(other),
    };
    let model = options.reader.options();
    // Another seed would find other counterexamples, and each is a new question to pay for.
    let seed = if model.is_some() { options.common.run.seed.unwrap_or(0) } else { output.context.seed };
    let context = &Context { sink: &sink, seed, ..output.context.clone() };
    let request = Request {
        only: options.only,
        operators: options.operators,
        explain: options.explain,
        dismiss: options.dismiss,
        accept: options.accept,
        all: options.all,
        compose: options.compose,
        scores: options.score,
        allows_unconfined: options.confinement.no_confine,
        features: options.features.chosen(),
        purpose: if options.write { Purpose::Write } else { Purpose::Show },
        time: options.time,
        calls: options.calls,
        plots: output.plots(),
        is_read: model.is_some(),
        model,
        since: options.since,
        url: options.url,
    };
    let (mut specs, drafting) = discover::load(&options.paths, &request, context)?;
    let run = discover::run(&mut specs, drafting, &request, context);
    guesses.get().into_iter().flatten().for_each(note);
    let run = run?;
    say(match output.format {
        Format::Human | Format::Brief | Format::Github => {
            format!("\n{}", discovery::summary(&run, context.start.elapsed()))
        }
        Format::Json => json::discovery(&run),
    });
    let view = || html::with_extent(&run, html::discovery::run(&run.found, &|_| maud::html! {}));
    output.write_page("discover", run.seed, view)?;
    let reading = Reading::of_all(&run.found).unwrap_or_default();
    if run.found.iter().any(discover::is_waiting) {
        note(discovery::missing(&reading));
        return Ok(if cancel.is_requested() { Exit::Interrupted } else { Exit::Unfinished });
    }
    let has_suspect = discover::settle(&specs, &run.found, &request, context)?;
    let is_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let asks_user = is_human && !options.write;
    for (spec, found) in specs.iter().zip(&run.found).filter(|_| asks_user && !cancel.is_requested()) {
        if is_terminal && !options.no_review {
            review::run(spec, found, context)?;
        } else if found.relations.iter().any(|relation| relation.suspicion.is_none()) {
            say(format!(
                "Review them on a terminal, or add them all to {} with --write.",
                spec.path.display()
            ));
        }
    }
    Ok(match output.exit(has_suspect) {
        Exit::Clean if reading.is_unfinished => Exit::Unfinished,
        other => other,
    })
}
