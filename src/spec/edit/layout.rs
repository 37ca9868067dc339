//! The spaces and comments between TOML's values, which an edit keeps.

use toml_edit::{Array, RawString};

use crate::alignment;

pub fn spelling(gap: Option<&RawString>) -> &str {
    gap.and_then(RawString::as_str).unwrap_or_default()
}

/// The comments in these gaps between keys and values, each on a line.
pub fn comments<'a>(gaps: impl IntoIterator<Item = Option<&'a RawString>>) -> String {
    let lines = gaps.into_iter().flat_map(|gap| spelling(gap).lines()).map(str::trim);
    lines.filter(|line| line.starts_with('#')).flat_map(|line| [line, "\n"]).collect()
}

/// Changes only the items that differ, so that the layout and the comments stay.
pub fn update_list(list: &mut Array, new: &Array) {
    let texts =
        |items: &Array| Vec::from_iter(items.iter().map(|it| it.as_str().unwrap_or_default().to_string()));
    let (old, new) = (texts(list), texts(new));
    // With no comma after the last item, its comment is kept with it, and would hide a comma that is added.
    let closing = list.iter().last().map(|last| spelling(last.decor().suffix()).to_string());
    if let Some(closing) =
        closing.filter(|it| it.contains('\n') && !list.trailing_comma() && old.len() != new.len())
    {
        list.iter_mut().last().into_iter().for_each(|last| last.decor_mut().set_suffix(""));
        list.set_trailing(closing);
        list.set_trailing_comma(true);
    }
    // A comment is about a name, so entries are lined up by theirs.
    let names = |all: &[String]| {
        Vec::from_iter(
            all.iter().map(|own| own.split([':', '=']).next().unwrap_or_default().trim().to_string()),
        )
    };
    for edit in alignment::edits(&names(&old), &names(&new)).iter().rev() {
        let (gone, come) = (edit.old_range(), &new[edit.new_range()]);
        (gone.start + come.len()..gone.end).rev().for_each(|at| remove_item(list, at));
        for (at, text) in (gone.start..).zip(come) {
            match old.get(at).filter(|_| at < gone.end) {
                Some(known) if known == text => {}
                Some(_) => drop(list.replace(at, text)),
                None => insert_item(list, at, text),
            }
        }
    }
}

/// What stands before this item, or before the closing bracket. It starts with the comment on the previous item.
fn gap(list: &Array, at: usize) -> String {
    spelling(list.get(at).map_or(Some(list.trailing()), |item| item.decor().prefix())).into()
}

fn set_gap(list: &mut Array, at: usize, gap: String) {
    match list.get_mut(at) {
        Some(item) => item.decor_mut().set_prefix(gap),
        None => list.set_trailing(gap),
    }
}

fn indent_of(list: &Array) -> String {
    gap(list, 0).rsplit_once('\n').map_or("    ", |(_, indent)| indent).into()
}

fn remove_item(list: &mut Array, at: usize) {
    let (before, after, indent) = (gap(list, at), gap(list, at + 1), indent_of(list));
    // Its own comments go with it: the lines above it, and the rest of its line.
    let before = before
        .split_once('\n')
        .filter(|(_, above)| above.contains('#'))
        .map_or(before.clone(), |(beside, _)| format!("{beside}\n{indent}"));
    let after = after.find('\n').map_or(after.as_str(), |end| &after[end..]).to_string();
    list.remove(at);
    let rest = after.trim_start_matches([' ', '\t']);
    let joined = match (before.contains('#') || after.contains('#'), rest.starts_with(['\r', '\n'])) {
        (false, _) if at < list.len() => before,
        (false, _) => after,
        (true, true) => format!("{}{rest}", before.trim_end()),
        (true, false) => format!("{}\n{indent}{rest}", before.trim_end()),
    };
    set_gap(list, at, joined);
}

fn insert_item(list: &mut Array, at: usize, text: &str) {
    let before = gap(list, at);
    let (own, next) = match before.split_once('\n') {
        Some((comment, rest)) => (format!("{comment}\n{}", indent_of(list)), format!("\n{rest}")),
        None if at == 0 => (before, if list.is_empty() { "" } else { " " }.into()),
        None => (" ".into(), before),
    };
    set_gap(list, at, next);
    list.insert_formatted(at, toml_edit::Value::from(text).decorated(own, ""));
}
