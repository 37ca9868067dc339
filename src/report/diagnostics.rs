//! Mistakes in a spec, shown as a compiler would show them.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::style::unstyled;
use crate::commands::Refusal;
use crate::spec::SpecError;

const MOST_SHOWN: usize = 100;
/// Of a compiler's messages.
const MOST_LINES: usize = 60;

pub fn render(error: &SpecError) -> String {
    let path = error.path.display().to_string();
    let mut text = String::new();
    for diagnostic in error.diagnostics.iter().take(MOST_SHOWN) {
        let mut group = Group::with_title(Level::ERROR.primary_title(&diagnostic.message));
        if let Some(place) = &diagnostic.place {
            let [start, end] = [place.start, place.end].map(|at| error.source.floor_char_boundary(at));
            let snippet = Snippet::source(&error.source)
                .path(&path)
                .annotation(AnnotationKind::Primary.span(start..end));
            group = group.element(snippet);
        }
        group =
            group.elements(diagnostic.help.iter().map(|help| {
                Level::HELP.message(help.lines().take(MOST_LINES).collect::<Vec<_>>().join("\n"))
            }));
        text += &Renderer::styled().render(&[group]);
        text += "\n\n";
    }
    match error.diagnostics.len() {
        0 | 1 => text.trim_end().to_string(),
        count => format!("{text}{count} mistakes in {path}"),
    }
}

/// For a front that shows no colour.
pub fn explained(refusal: impl Into<Refusal>) -> String {
    unstyled(&Vec::from_iter(refusal.into().0.iter().map(render)).join("\n"))
}
