//! One group: its variables, its calls, and how its sides differ.

use maud::{Markup, html};

use super::diff::diff;
use super::picture::picture;
use super::value::{WIDTH as VALUE_WIDTH, beyond_its_line, table};
use super::{Tone, badge, cut, more, wide};
use crate::explain::{CallReport, Counterexample, Zone};
use crate::lang::Value;
use crate::report::contrast::of_failure;
use crate::report::table::Grid;
use crate::report::terminal::zone_words;

const ROWS_IN_A_SAMPLE: usize = 4;
const MOST_LINES: usize = 12;

fn called(call: &CallReport, width: usize) -> String {
    cut(&call.text(width), 3 * width)
}

fn answer(result: &Result<Value, String>, width: usize) -> String {
    result.as_ref().map_or_else(
        |cause| format!("failed: {}", cut(cause, width)),
        |value| format!("= {}", value.abridged(width)),
    )
}

pub fn titled(title: &str, example: &Counterexample) -> Markup {
    let shown = example.telling_calls(MOST_LINES);
    html! {
        h4 { (title) }
        ul.values {
            @for (name, value) in example.vars.iter().take(2 * MOST_LINES) {
                li { code { b { (name) } " = " (value.abridged(VALUE_WIDTH)) } (beyond_its_line(value, name)) }
            }
            @for (name, origin) in &example.origins {
                li { code { b { (name) } } " is from " (origin) }
            }
        }
        ul.calls {
            @for call in &shown {
                @let grid = call.result.as_ref().ok().and_then(Grid::of_table);
                li { code {
                    (called(call, VALUE_WIDTH)) " "
                    b { @match &grid { Some(grid) => { "= " (grid.title) }, None => (answer(&call.result, VALUE_WIDTH)) } }
                    @if let Some(other) = &call.repeated {
                        ", but when repeated " b { (answer(other, VALUE_WIDTH)) }
                    }
                }
                @for arg in &call.args { (picture(arg, "argument")) }
                @if let Some(grid) = &grid { (table(grid)) } @else if let Ok(result) = &call.result { (beyond_its_line(result, "the result")) } }
            }
            @for (text, value) in &example.sides {
                li { code { (cut(text, VALUE_WIDTH)) " " b { "= " (value.abridged(VALUE_WIDTH)) } } }
            }
        }
        (more(example.calls.len(), shown.len()))
        @if let Some([(left, _), (right, _)]) = &example.compared { (diff([left, right], &of_failure(example))) }
        @if !example.code.is_empty() {
            h4 { "As code" }
            pre.command { (cut(&example.code.join("\n"), 4000)) }
        }
        @if !example.commands.is_empty() {
            h4 { "Requests" }
            @for command in example.commands.iter().take(6) { pre.command { (cut(command, 2000)) } }
        }
    }
}

pub fn condition(zone: Option<&Zone>) -> Markup {
    let words = zone.map(zone_words);
    html! {
        h4 { "Fails when" }
        @match words {
            Some((condition, evidence)) => p {
                code.condition { (cut(condition, 1000)) } " " span.quiet { (evidence) }
            },
            None => p.quiet { "No simple condition was found." },
        }
    }
}

pub fn samples(groups: &[(bool, Counterexample)]) -> Markup {
    if groups.is_empty() {
        return html! {};
    }
    html! {
        h4 { "Sample groups" }
        (wide("Sample groups", html! {
            table.samples { tbody {
                @for (failed, group) in groups {
                    tr {
                        td { (if *failed { badge(Tone::Bad, "fails") } else { badge(Tone::Good, "passes") }) }
                        td {
                            @for call in group.calls.iter().take(4) {
                                @match call.result.as_ref().ok().and_then(Grid::of_table) {
                                    Some(grid) => {
                                        code { (called(call, 60)) " " b { "= " (grid.title) } }
                                        (table(&grid.head(ROWS_IN_A_SAMPLE)))
                                    }
                                    None => code { (called(call, 60)) " " b { (answer(&call.result, 80)) } },
                                }
                            }
                        }
                    }
                }
            } }
        }))
    }
}
