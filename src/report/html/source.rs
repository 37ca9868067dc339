//! Source code with some of its lines marked.

use std::collections::BTreeMap;
use std::path::Path;

use maud::{Markup, html};

use super::{cut, wide};

/// Gives a file's text. The views read no file themselves.
pub type Sources<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// A line's sign in the margin, and what stands below it.
pub type Marks = BTreeMap<usize, (String, Markup)>;

/// Whether `recorded`, which a run saw at this line, still starts there.
pub fn has_line(text: &str, number: usize, recorded: &str) -> bool {
    let first = recorded.lines().next().unwrap_or_default().trim();
    text.lines().nth(number.saturating_sub(1)).is_some_and(|line| line.contains(first))
}

/// The marked lines as the run recorded them, for a file that has changed since or is not here.
pub fn outdated<'a>(file: &str, recorded: impl Iterator<Item = (usize, &'a str)>, marks: &Marks) -> Markup {
    let first_lines = recorded.map(|(number, text)| (number, text.lines().next().unwrap_or_default()));
    let title = format!("{file} (as it was in the run; the file here is different or missing)");
    numbered(&title, &BTreeMap::from_iter(first_lines), marks)
}

/// The marked lines, and those within `context` of one.
pub fn listing(file: &str, text: &str, marks: &Marks, context: usize) -> Markup {
    let is_near =
        |number: usize| marks.range(number.saturating_sub(context)..=number + context).next().is_some();
    numbered(file, &(1..).zip(text.lines()).filter(|(number, _)| is_near(*number)).collect(), marks)
}

fn numbered(file: &str, lines: &BTreeMap<usize, &str>, marks: &Marks) -> Markup {
    html! {
        div.source {
            div.file { (file) }
            (wide(file, html! {
                div.lines {
                    @for (&number, line) in lines {
                        @if lines.range(..number).next_back().is_some_and(|(last, _)| last + 1 < number) {
                            span.same { i { "⋮" } }
                        }
                        @let mark = marks.get(&number);
                        span.(if mark.is_some() { "marked" } else { "plain" }) {
                            i { (number) } b { (mark.map_or("", |(sign, _)| sign)) } (cut(line, 200))
                        }
                        @if let Some((_, below)) = mark { (below) }
                    }
                }
            }))
        }
    }
}
