//! Colour and wording shared by the terminal views. The stream strips colour where it is not wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

pub use crate::quoting::shell_word;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
pub const NAME: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
/// Half of a narrow terminal.
const WIDEST_NAME: usize = 40;

/// `text` in `style`. Control characters in it are spelt out, so that a target cannot drive the terminal.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", escaped(&text.to_string()))
}

fn escaped(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// The columns that `text` takes once painted. A Chinese character takes two, and an accent none.
pub fn width_of(text: &str) -> usize {
    escaped(text).width()
}

/// `text`, and spaces up to `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(width_of(text))))
}

pub fn plain(text: impl Display) -> String {
    paint(Style::new(), text)
}

/// As [`plain`], for text of several lines.
pub fn plain_lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(|line| escaped(&line.replace('\t', "    ")))).join("\n")
}

pub fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// A name, and spaces up to the column after names of `width`. After a very long one, that is on the next line.
pub fn named(name: &str, width: usize) -> String {
    let column = width.min(WIDEST_NAME);
    match width > column && width_of(name) > column {
        true => format!("{}\n{}", paint(NAME, name), " ".repeat(column + 5)),
        false => format!("{}   ", paint(NAME, padded(name, column))),
    }
}

/// `12,345`.
pub fn thousands(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", thousands(count / 1000), count % 1000) }
}

/// `1 group`, `12,345 groups`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// `text` in at most `width` characters.
pub fn cut(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        text.into()
    } else {
        text.chars().take(width - 1).chain(['…']).collect()
    }
}

/// A line of details: a label, and its text in the column that all share.
pub fn labelled(style: Style, label: &str, text: impl Display) -> String {
    format!("{} {}", paint(style, padded(label, 12)), plain(text))
}
