//! A relation as the page's fields have it, and its mistakes by field.

use serde::{Deserialize, Serialize};

use crate::lang::compare::Tolerance;
use crate::lang::is_identifier;
use crate::spec::{Diagnostic, Relation, RelationText, Spec, Text};

/// Each entry of each field gets this much room in one numbering, so that a mistake's place tells its entry.
const ROOM: usize = 1 << 24;

/// In `vars` and `lets` each entry starts a line, and may go on in the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    pub name: String,
    pub holds: String,
    when: String,
    vars: String,
    lets: String,
    rel_tol: String,
    abs_tol: String,
}

#[derive(Serialize)]
pub struct Mistake {
    field: &'static str,
    pub message: String,
    /// The line, split before and after the part that is wrong.
    line: Option<[String; 3]>,
}

/// As a text area gives it back.
fn shown(text: &Text) -> String {
    text.content.replace("\r\n", "\n").replace('\r', "\n")
}

/// Whether the line starts with `name:` or `name =`, with no indent.
fn starts_entry(line: &str) -> bool {
    line.split_once([':', '='])
        .is_some_and(|(name, rest)| is_identifier(name.trim_end()) && !rest.starts_with('='))
}

/// Its later lines are indented where they would read as new entries.
fn shown_entry(text: &Text) -> String {
    let content = shown(text);
    let indented =
        |(at, line): (usize, &str)| format!("{}{line}", if at > 0 && starts_entry(line) { "  " } else { "" });
    content.trim().lines().enumerate().map(indented).collect::<Vec<_>>().join("\n")
}

/// The entries of a field. One that reads as it was shown keeps the very text that it has in `known`.
pub fn entries(field: &str, known: &[Text]) -> Vec<String> {
    let mut typed: Vec<String> = Vec::new();
    for line in field.trim().lines() {
        match typed.last_mut().filter(|_| !starts_entry(line)) {
            Some(entry) => *entry += &format!("\n{line}"),
            None => typed.push(line.into()),
        }
    }
    let spelt = |entry: &String| {
        known
            .iter()
            .find(|text| shown_entry(text) == entry.trim_end())
            .map_or(entry.trim_end(), |text| &text.content)
            .to_string()
    };
    typed.iter().map(spelt).collect()
}

impl From<&RelationText> for Form {
    fn from(text: &RelationText) -> Self {
        let lines = |texts: &[Text]| texts.iter().map(shown_entry).collect::<Vec<_>>().join("\n");
        let (own, usual) = (text.tolerance, Tolerance::default());
        let number = |own: f64, usual: f64| if own == usual { String::new() } else { format!("{own:?}") };
        Self {
            name: text.name.clone(),
            holds: shown(&text.holds),
            when: text.when.as_ref().map(shown).unwrap_or_default(),
            // That of a seeds file stands for a column, and is no variable of the user's.
            vars: if text.is_expectation { String::new() } else { lines(&text.vars) },
            lets: lines(&text.lets),
            rel_tol: number(own.relative, usual.relative),
            abs_tol: number(own.absolute, usual.absolute),
        }
    }
}

impl Form {
    /// The fields that have several entries.
    pub const LISTS: [&str; 2] = ["vars", "lets"];

    pub fn fields(&mut self) -> [(&'static str, &mut String); 7] {
        let Self { name, holds, when, vars, lets, rel_tol, abs_tol } = self;
        [
            ("name", name),
            ("holds", holds),
            ("when", when),
            ("vars", vars),
            ("lets", lets),
            ("rel_tol", rel_tol),
            ("abs_tol", abs_tol),
        ]
    }

    /// `base` has the keys that the form lacks.
    pub fn compile(&self, spec: &Spec, base: RelationText) -> Result<Relation, Vec<Mistake>> {
        let (mut lines, mut mistakes) = (Vec::<(&'static str, String)>::new(), Vec::new());
        let mut text = |field: &'static str, content: &str| {
            lines.push((field, content.into()));
            Text::at(content, (lines.len() - 1) * ROOM)
        };
        let unplaced = |field, message: &str| Mistake { field, message: message.into(), line: None };
        let mut number = |field: &'static str, given: &str, usual: f64| match given.trim().parse::<f64>() {
            _ if given.trim().is_empty() => usual,
            Ok(x) if x >= 0.0 && x.is_finite() => x,
            _ => {
                mistakes.push(unplaced(field, "expected a number of at least 0, such as 1e-9"));
                usual
            }
        };
        let (usual, is_written) = (Tolerance::default(), |line: &&str| !line.trim().is_empty());
        let written = RelationText {
            name: self.name.trim().into(),
            holds: text("holds", &self.holds),
            when: Some(self.when.as_str()).filter(is_written).map(|when| text("when", when)),
            vars: entries(&self.vars, &base.vars).iter().map(|entry| text("vars", entry)).collect(),
            lets: entries(&self.lets, &base.lets).iter().map(|entry| text("lets", entry)).collect(),
            tolerance: Tolerance {
                relative: number("rel_tol", &self.rel_tol, usual.relative),
                absolute: number("abs_tol", &self.abs_tol, usual.absolute),
                ..base.tolerance
            },
            ..base
        };
        mistakes.extend(written.name.is_empty().then(|| unplaced("name", "a relation needs a name")));
        let placed = |Diagnostic { message, place, help }: Diagnostic| {
            let place = place.filter(|place| place.start / ROOM < lines.len()).unwrap_or_default();
            let (field, line) = &lines[place.start / ROOM];
            let [start, end] =
                [place.start, place.end].map(|at| line.floor_char_boundary((at % ROOM).saturating_sub(1)));
            let message = help.map_or(message.clone(), |help| format!("{message}; {help}"));
            Mistake {
                field,
                message,
                line: Some(
                    [&line[..start], &line[start..end.max(start)], &line[end.max(start)..]].map(String::from),
                ),
            }
        };
        match Relation::compile(written, &spec.functions) {
            Ok(relation) if mistakes.is_empty() => Ok(relation),
            other => Err(other.err().into_iter().flatten().map(placed).chain(mistakes).collect()),
        }
    }
}
