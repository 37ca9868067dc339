//! The parts in which two values differ.

use maud::{Markup, html};

use super::{cut, wide};
use crate::lang::Value;
use crate::lang::compare::Tolerance;
use crate::report::contrast::{changes, is_worth_listing};
use crate::report::style::counted;

const MOST_SHOWN: usize = 25;
const WIDTH: usize = 120;

/// Nothing, unless the sides are too long to compare at a glance.
pub fn diff([(left, a), (right, b)]: &[(String, Value); 2], tolerance: Option<Tolerance>) -> Markup {
    let found = if is_worth_listing(a, b) { changes(a, b, tolerance) } else { Vec::new() };
    html! {
        @if !found.is_empty() {
            h4 { "Difference" }
            (wide("Difference", html! {
                pre.lines.diff {
                    span.minus.head { "− " (cut(left, 200)) }
                    span.plus.head { "+ " (cut(right, 200)) }
                    @for change in found.iter().take(MOST_SHOWN) {
                        @let [old, new] = change.texts(WIDTH);
                        @if !change.path.is_empty() { span.same { "  at " (cut(&change.path, 200)) } }
                        @if change.sides[0].is_some() { span.minus { "− " (old) } }
                        @if change.sides[1].is_some() { span.plus { "+ " (new) } }
                    }
                    @if found.len() > MOST_SHOWN { span.same { "  and " (counted((found.len() - MOST_SHOWN) as u64, "more change")) } }
                }
            }))
        }
    }
}
