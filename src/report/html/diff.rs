//! Two structured values, line by line.

use maud::{Markup, html};
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use super::{cut, wide};
use crate::lang::Value;

const MOST_COMPARED: usize = 3000;
const MOST_SHOWN: usize = 50;
const WIDTH: usize = 72;

/// A line for each item. Only a part too long for its line is opened up.
fn lines(value: &Value, lead: String, depth: usize, out: &mut Vec<String>) {
    let (indent, text) = ("  ".repeat(depth), value.abridged(2 * WIDTH));
    let (brackets, parts): ([char; 2], Vec<(String, &Value)>) = match (value, value.as_list()) {
        _ if out.len() >= MOST_COMPARED => return,
        _ if depth > 0 && text.len() < WIDTH => return out.push(format!("{indent}{lead}{text}")),
        (Value::Record(fields), _) => {
            (['{', '}'], fields.iter().map(|(key, it)| (format!("{}: ", key.0.abridged(40)), it)).collect())
        }
        (Value::Row(row), _) => {
            (['(', ')'], row.names.iter().map(|name| format!("{name}: ")).zip(&row.items).collect())
        }
        (_, Some(items)) => (['[', ']'], items.iter().map(|it| (String::new(), it)).collect()),
        _ => return out.push(format!("{indent}{lead}{value:#}")),
    };
    out.push(format!("{indent}{lead}{}", brackets[0]));
    parts.into_iter().for_each(|(lead, part)| lines(part, lead, depth + 1, out));
    out.push(format!("{indent}{}", brackets[1]));
}

/// Nothing, unless both sides have parts and differ.
pub fn diff(sides: &[(String, Value); 2]) -> Markup {
    let [old, new] = sides.each_ref().map(|(_, value)| {
        let mut out = Vec::new();
        lines(value, String::new(), 0, &mut out);
        out
    });
    let hunks = group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), 2);
    let mut rows = Vec::new();
    for hunk in &hunks {
        rows.extend((hunk[0].old_range().start > 0).then(|| ("same", "  ⋮".to_string())));
        rows.extend(hunk.iter().flat_map(|op| op.iter_changes(&old, &new)).map(
            |change| match change.tag() {
                ChangeTag::Equal => ("same", format!("  {}", change.value())),
                ChangeTag::Delete => ("minus", format!("− {}", change.value())),
                ChangeTag::Insert => ("plus", format!("+ {}", change.value())),
            },
        ));
    }
    let is_cut = rows.len() > MOST_SHOWN
        || hunks.last().and_then(|hunk| hunk.last()).is_some_and(|op| op.old_range().end < old.len());
    html! {
        @if old.len() > 1 && new.len() > 1 && !rows.is_empty() {
            h4 { "Difference" }
            (wide("Difference", html! {
                pre.lines.diff {
                    span.minus.head { "− " (cut(&sides[0].0, 200)) }
                    span.plus.head { "+ " (cut(&sides[1].0, 200)) }
                    @for (class, text) in rows.iter().take(MOST_SHOWN) { span.(class) { (cut(text, 200)) } }
                    @if is_cut { span.same { "  ⋮" } }
                }
            }))
        }
    }
}
