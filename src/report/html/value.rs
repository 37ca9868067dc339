//! What one line cannot show of a value: its picture, its table, or all of its text.

use maud::{Markup, html};

use super::picture::picture;
use super::{more, wide};
use crate::lang::Value;
use crate::report::table::Grid;

/// A value's line has room for so many characters.
pub const WIDTH: usize = 300;
const LONGEST: usize = 60_000;

pub fn table(grid: &Grid) -> Markup {
    html! {
        (wide(&grid.title, html! {
            table.grid {
                @if grid.headings.iter().any(|own| !own.is_empty()) {
                    thead { tr { @for heading in &grid.headings { th { (heading) } } } }
                }
                tbody { @for row in &grid.rows { tr { th scope="row" { (row[0]) } @for cell in &row[1..] { td { (cell) } } } } }
            }
        }))
        (more(grid.length, grid.rows.len()))
    }
}

/// What goes below the value's line.
pub fn beyond_its_line(value: &Value, label: &str) -> Markup {
    let whole = value.abridged(LONGEST);
    html! {
        (picture(value, label))
        @if let Some(grid) = Grid::of_records(value) { (table(&grid)) }
        @if value.as_picture().is_none() && whole.chars().nth(WIDTH).is_some() {
            details { summary { "Show all of " (label) } pre.command { (whole) } }
        }
    }
}
