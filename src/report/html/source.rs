//! Source code with some of its lines marked.

use std::collections::BTreeMap;
use std::path::Path;

use maud::{Markup, html};

use super::{cut, wide};

/// Gives a file's text. The views read no file themselves.
pub type Sources<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// A line's sign in the margin, and what stands below it.
pub type Marks = BTreeMap<usize, (String, Markup)>;

/// The marked lines, and those within `context` of one.
pub fn listing(file: &str, text: &str, marks: &Marks, context: usize) -> Markup {
    let is_near =
        |number: usize| marks.range(number.saturating_sub(context)..=number + context).next().is_some();
    let lines = (1..).zip(text.lines()).filter(|(number, _)| is_near(*number));
    html! {
        div.source {
            div.file { (file) }
            (wide(file, html! {
                div.lines {
                    @for (number, line) in lines {
                        @if number > 1 && !is_near(number - 1) && marks.keys().next() < Some(&number) {
                            span.same { i { "⋮" } }
                        }
                        @let mark = marks.get(&number);
                        span.(if mark.is_some() { "marked" } else { "plain" }) {
                            i { (number) } b { (mark.map_or("", |it| &it.0)) } (cut(line, 200))
                        }
                        @if let Some((_, below)) = mark { (below) }
                    }
                }
            }))
        }
    }
}
