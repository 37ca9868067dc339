//! `mumt discover`: suspects first, then the relations that hold.

use maud::{Markup, html};

use super::{ROOM_FOR_DETAILS, ROOM_FOR_LIST, Tone, badge, cut, group, index, listed, plot, tally, wide};
use crate::discover::{Discovery, Found};
use crate::engine::Depth;
use crate::report::discovery::{CAUTION, code_place, shared_notes, status, suspicion_words, terms};
use crate::report::style::counted;

const MOST_NOTES: usize = 100;

/// `footer` gives what stands below the relation at this place among all of them.
pub fn run(all: &[Discovery], footer: &dyn Fn(usize) -> Markup) -> Markup {
    let (suspects, holding): (Vec<_>, Vec<_>) = all
        .iter()
        .flat_map(|discovery| &discovery.relations)
        .enumerate()
        .partition(|(_, found)| found.suspicion.is_some());
    let plural = |count: usize, word: &str| format!("{word}{}", if count == 1 { "" } else { "s" });
    let questions = Vec::from_iter(all.iter().flat_map(|discovery| &discovery.questions));
    let parts = [
        ("questions", "Questions", questions.len()),
        ("holding", "Relations that hold", holding.len()),
        ("explored", "What was explored", 1),
    ];
    let links = (suspects.iter().take(MOST_NOTES))
        .map(|(at, found)| {
            (format!("suspect-{at}"), html! { "? " (cut(&found.text.name, super::LONGEST_NAME)) })
        })
        .chain(
            parts
                .into_iter()
                .filter(|(.., count)| *count > 0)
                .map(|(anchor, title, _)| (anchor.into(), html! { (title) })),
        );
    let specs: Vec<String> =
        all.iter().filter(|own| !own.has_guessed_inputs).map(|own| own.path.display().to_string()).collect();
    let known: usize = all.iter().map(|discovery| discovery.known).sum();
    html! {
        (tally([
            (Tone::Unsure, suspects.len(), plural(suspects.len(), "suspect")),
            (Tone::Good, holding.len(), plural(holding.len(), "new relation")),
            (Tone::Good, known, "already in the spec or rejected".into()),
        ]))
        p.quiet {
            @if specs.is_empty() { "With no spec, on " a href="#inputs" { "guessed inputs" } "." } @else { "For " code { (cut(&specs.join(", "), 500)) } }
        }
        @if let Some(reading) = crate::discover::Reading::of_all(all) { p.quiet { (crate::report::discovery::usage(&reading.usage)) } }
        (index(links))
        @if !suspects.is_empty() { h2 { "Suspects" } }
        @for part in listed(ROOM_FOR_DETAILS, &suspects, |(at, found)| html! { div id={ "suspect-" (at) } { (card(found, footer(*at))) } }) { (part) }
        @if !questions.is_empty() { h2 #questions { "Questions" } }
        @for part in listed(ROOM_FOR_LIST, &questions, |found| card(found, html! {})) { (part) }
        @if !holding.is_empty() { h2 #holding { "Relations that hold" } p.quiet { (CAUTION) } }
        @for part in listed(2 * ROOM_FOR_LIST, &holding, |(at, found)| card(found, footer(*at))) { (part) }
        h2 #explored { "What was explored" }
        @for (note, names) in all.iter().flat_map(shared_notes).take(MOST_NOTES) {
            p.notice { b { (cut(&names.join(", "), 500)) } ": " (cut(note, 500)) }
        }
        (statuses(all))
        @for discovery in all.iter().filter(|own| own.has_guessed_inputs) {
            h2 #inputs { "Guessed inputs" }
            p.quiet { "There is no spec, so these domains are guesses. " code { "mumt init" } " writes them out to edit." }
            div.card { @for part in listed(ROOM_FOR_LIST, &discovery.inputs, |own| html! { p { code { (cut(own, 1000)) } } }) { (part) } }
        }
    }
}

fn statuses(all: &[Discovery]) -> Markup {
    let functions = Vec::from_iter(all.iter().flat_map(|discovery| &discovery.functions));
    let [rows, rest] = listed(ROOM_FOR_LIST, &functions, |function| {
        html! { tr {
            td { (match function.depth {
                Depth::Explored => badge(Tone::Good, "explored"),
                Depth::Shallow => badge(Tone::Unsure, "shallow"),
                Depth::Skipped => badge(Tone::Unsure, "skipped"),
            }) }
            td { b { (function.name) } }
            td {
                (cut(&function.reason, 300))
                @if let Some(body) = &function.unreached { "; never ran " code { (crate::report::exploration::lines(body)) } }
            }
        } }
    });
    html! {
        (wide("Functions", html! { table.card.relations {
            thead { tr { th { "Status" } th { "Name" } th { "Reason" } } }
            tbody { (rows) }
        } }))
        (rest)
    }
}

fn card(found: &Found, footer: Markup) -> Markup {
    let tone = if found.suspicion.is_some() { Tone::Unsure } else { Tone::Good };
    html! {
        article.card.finding.(tone.class()) {
            header {
                h3 { (badge(tone, status(found))) " " (found.text.name) }
                span.quiet {
                    (found.operator)
                    @if found.groups > 0 { " · " (counted(found.groups, "group")) }
                    @if let Some(kills) = found.kills { " · kills " (counted(kills as u64, "mutant")) }
                }
            }
            pre.equation { (cut(&found.text.holds.one_line(), 600)) }
            @for (label, text) in terms(&found.text) { p { span.quiet { (label) " " } code { (cut(&text, 300)) } } }
            @if let Some(suspicion) = &found.suspicion {
                p.notice { "It " (suspicion_words(suspicion)) }
                @if let Some(message) = &suspicion.message { p.notice { (cut(message, 1000)) } }
                div.columns {
                    div {
                        (group::titled("Smallest group", &suspicion.counterexample))
                        @for other in &suspicion.others { (group::titled("Also fails for", other)) }
                        @if suspicion.zone.is_some() { (group::condition(suspicion.zone.as_ref())) }
                        @if let Some(place) = code_place(suspicion) { h4 { "Code at" } p { code { (place) } } }
                    }
                    @if let Some(scatter) = &suspicion.scatter { (plot::scatter(scatter)) }
                }
            }
            (footer)
        }
    }
}
