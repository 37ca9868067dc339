//! HTML views of results. They have no script, and the templates escape all text. Each view caps what it
//! shows, so a page stays small however long the run.

pub mod check;
pub mod diamond;
mod diff;
pub mod discovery;
mod frame;
mod group;
mod picture;
mod plot;
mod scale;
pub mod score;
mod source;
mod value;
pub mod versions;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::style::{cut, thousands};
use crate::commands::Run;

pub use source::Sources;

pub const STYLE: &str = include_str!("style.css");
/// Bytes for a page's findings in full, and for each of its other lists.
const ROOM_FOR_DETAILS: usize = 900_000;
const ROOM_FOR_LIST: usize = 350_000;
const LONGEST_NAME: usize = 400;
/// Two cards fill a screen.
const LEAST_INDEXED: usize = 3;

/// A file that opens offline, and may load nothing.
pub fn page(command: &str, effort: &str, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                title { "mumt " (command) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header.top { h1 { span.brand { "mumt" } " " (command) } span.quiet { (effort) } }
                main { (content) }
            }
        }
    };
    page.into_string()
}

/// `view`, below a notice if the run is not the whole result.
pub fn with_extent<T>(run: &Run<T>, view: Markup) -> Markup {
    html! {
        @if run.interrupted { p.notice { "The run was interrupted, so this is only part of its result." } }
        @if let Some(piece) = &run.piece {
            p.notice {
                "This is shard " (piece.shard) " alone, so only part of the result. " code { "mumt merge" } " joins the shards."
            }
        }
        (view)
    }
}

#[derive(Clone, Copy)]
enum Tone {
    Good,
    Bad,
    Unsure,
    Neutral,
}

impl Tone {
    fn class(self) -> &'static str {
        ["good", "bad", "unsure", "neutral"][self as usize]
    }

    /// Colour is never the only signal.
    fn mark(self) -> &'static str {
        ["✓", "✗", "?", ""][self as usize]
    }
}

fn badge(tone: Tone, word: &str) -> Markup {
    html! { span.badge.(tone.class()) { span aria-hidden="true" { (tone.mark()) " " } (word) } }
}

/// The counts at the top of a view. Those of zero are left out.
fn tally(counts: impl IntoIterator<Item = (Tone, usize, String)>) -> Markup {
    html! {
        ul.tally {
            @for (tone, count, word) in counts.into_iter().filter(|(_, count, _)| *count > 0) {
                li.(tone.class()) {
                    strong { span aria-hidden="true" { (tone.mark()) " " } (thousands(count as u64)) } " " (word)
                }
            }
        }
    }
}

/// Links to the cards of a page that is too long to take in at once. Each is its anchor and its label.
fn index(entries: impl Iterator<Item = (String, Markup)>) -> Markup {
    let entries: Vec<_> = entries.collect();
    html! {
        @if entries.len() >= LEAST_INDEXED {
            nav.card.index aria-label="Index" {
                @for (anchor, label) in &entries { a href={ "#" (anchor) } { (label) } }
            }
        }
    }
}

/// A region that a keyboard can scroll.
fn wide(label: &str, content: Markup) -> Markup {
    html! { div.wide tabindex="0" role="group" aria-label=(label) { (content) } }
}

/// As many of `parts` as fit in `room` bytes, and how many that is.
fn within(room: usize, parts: impl Iterator<Item = Markup>) -> (Markup, usize) {
    let (mut joined, mut count) = (String::new(), 0);
    for PreEscaped(part) in parts {
        if joined.len() + part.len() > room {
            break;
        }
        (joined, count) = (joined + &part, count + 1);
    }
    (PreEscaped(joined), count)
}

/// The `items` that fit in `room`, and a note on the rest.
fn listed<T>(room: usize, items: &[T], view: impl FnMut(&T) -> Markup) -> [Markup; 2] {
    let (shown, count) = within(room, items.iter().map(view));
    [shown, more(items.len(), count)]
}

/// Names in at most `width` characters, but whole where two would then read the same.
fn cut_apart(names: &[&str], width: usize) -> Vec<String> {
    let short = Vec::from_iter(names.iter().map(|name| cut(name, width)));
    let is_alone = |own: &String| short.iter().filter(|other| *other == own).count() == 1;
    short
        .iter()
        .zip(names)
        .map(|(own, name)| if is_alone(own) { own.clone() } else { cut(name, LONGEST_NAME) })
        .collect()
}

fn more(all: usize, shown: usize) -> Markup {
    html! { @if all > shown { p.quiet { (thousands((all - shown) as u64)) " more are in the JSON report." } } }
}
