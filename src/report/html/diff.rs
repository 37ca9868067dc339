//! The parts in which two values differ.

use std::ops::Range;

use maud::{Markup, html};

use super::cut;
use crate::report::contrast::Change;
use crate::report::style::counted;

const MOST_SHOWN: usize = 25;
const WIDTH: usize = 240;

/// Nothing, if there is no change. `names` say what the sides are.
pub fn diff([left, right]: [&str; 2], found: &[Change]) -> Markup {
    html! {
        @if !found.is_empty() {
            h4 { "Difference" }
            pre.lines.diff {
                span.minus.head { "− " (cut(left, 200)) }
                span.plus.head { "+ " (cut(right, 200)) }
                @for change in found.iter().take(MOST_SHOWN) {
                    @let [old, new] = change.texts(WIDTH);
                    @let [gone, come] = change.marks([&old, &new]);
                    @if !change.path.is_empty() { span.same { "  at " (cut(&change.path, 200)) } }
                    @if change.sides[0].is_some() { span.minus { "− " (marked(&old, &gone)) } }
                    @if change.sides[1].is_some() { span.plus { "+ " (marked(&new, &come)) } }
                }
                @if found.len() > MOST_SHOWN { span.same { "  and " (counted((found.len() - MOST_SHOWN) as u64, "more change")) } }
            }
        }
    }
}

fn marked(text: &str, parts: &[Range<usize>]) -> Markup {
    let ends = [0].into_iter().chain(parts.iter().map(|part| part.end));
    html! {
        @for (done, part) in ends.zip(parts) { (text[done..part.start]) mark { (text[part.clone()]) } }
        (text[parts.last().map_or(0, |part| part.end)..])
    }
}
