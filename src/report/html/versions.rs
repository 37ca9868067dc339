//! `mumt diff`: differences first, then the other functions.

use maud::{Markup, html};

use super::{ROOM_FOR_DETAILS, ROOM_FOR_LIST, Tone, badge, cut, diff, listed, tally, wide};
use crate::commands::diff::DiffRun;
use crate::diff::{Compared, Standing};
use crate::report::contrast::{changes, is_worth_listing};
use crate::report::diff::{call, counted_word, counts, inert, remarks, sides, uncompared, unreached};

fn tone(standing: Standing) -> Tone {
    match standing {
        Standing::Differs | Standing::Removed | Standing::Incompatible => Tone::Bad,
        Standing::Same => Tone::Good,
        Standing::Accepted => Tone::Neutral,
        Standing::Added | Standing::Shallow | Standing::Skipped => Tone::Unsure,
    }
}

pub fn run(run: &DiffRun) -> Markup {
    let (differing, others): (Vec<_>, Vec<_>) =
        run.found.functions.iter().partition(|function| function.standing == Standing::Differs);
    let [rows, rest] = listed(ROOM_FOR_LIST, &others, |function| {
        html! { tr {
            td { (badge(tone(function.standing), function.standing.name())) }
            td { b { (cut(&function.name, 200)) } }
            td { (cut(&function.reason, 600)) @if let Some(places) = unreached(function) { ": " code { (cut(&places, 600)) } } }
        } }
    });
    html! {
        (tally(counts(run).into_iter().map(|(standing, count)| (tone(standing), count, counted_word(standing, count).into()))))
        p.quiet { "Compared with " code { (run.found.against) } "." @if run.found.functions.is_empty() && uncompared(run).next().is_none() { " No function changed." } }
        @if run.interrupted { p.notice { "The run was interrupted, so this is not all." } }
        @for note in &run.found.notes { p.notice { (note) } }
        @for file in uncompared(run) { p.notice { "Not compared in full: " code { (file.path) } ": " (cut(&file.reason, 600)) } }
        @if let Some(names) = inert(run) { p.quiet { "Changed, with no effect on the code: " (names) } }
        @if !differing.is_empty() { h2 { "Differences" } }
        @for part in listed(ROOM_FOR_DETAILS, &differing, |function| card(function)) { (part) }
        @if !others.is_empty() {
            h2 { "Other functions" }
            (wide("Functions", html! { table.card.relations {
                thead { tr { th { "Status" } th { "Name" } th { "Reason" } } }
                tbody { (rows) }
            } }))
            (rest)
        }
    }
}

fn card(function: &Compared) -> Markup {
    html! {
        article.card.finding.bad {
            header { h3 { (badge(Tone::Bad, "differs")) " " (cut(&function.name, 200)) } span.quiet { (function.reason) } }
            @for difference in &function.differences {
                pre.equation { (cut(&call(difference), 2000)) }
                @let [old, new] = sides(difference);
                ul.calls {
                    @for (label, text) in [("old", old), ("new", new)].into_iter().chain(remarks(difference)) {
                        li { span.quiet { (label) " " } code { (cut(&text, 1000)) } }
                    }
                }
                @if let (Ok(old), Ok(new)) = (&difference.old.result, &difference.new.result) {
                    @if is_worth_listing(old, new) { (diff::diff(["old", "new"], &changes(old, new, Some(Default::default())))) }
                }
            }
            @if let Some(places) = unreached(function) { p.notice { "These changed lines never ran: " code { (cut(&places, 600)) } } }
        }
    }
}
