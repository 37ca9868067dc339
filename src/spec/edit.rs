//! Adds and changes relations in a spec, keeping all that the user wrote.

use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::reader::data;
use super::{Diagnostic, RelationText, Spec, SpecError, read_text, write_atomically};
use crate::lang::compare::Tolerance;
use crate::lang::rewrite::unused_name;

/// Adds to the file as it is now, so that a change made since it was loaded is kept. `fallback` is
/// its text if there is no file yet. Returns the names given, which are changed where they are taken.
pub fn add_relations(
    path: &Path,
    fallback: &str,
    relations: &[RelationText],
) -> Result<Vec<String>, SpecError> {
    let refuse = |cause: String| refusal(path, cause);
    let before = Spec::parse(path, if path.exists() { read_text(path)? } else { fallback.into() })?;
    let mut document: DocumentMut = before.source.parse().map_err(|error| refuse(format!("{error}")))?;
    // Comments at the end of the file stay where they are, and do not slide below what is added.
    let mut closing = document.trailing().as_str().unwrap_or_default().to_string();
    document.set_trailing("");
    let section = document.entry("relations").or_insert_with(|| Item::Table(Table::new()));
    if let Some(table) = section.as_table_mut().filter(|table| table.is_empty() && table.position().is_none())
    {
        table.set_implicit(true);
    }
    let section = section.as_table_like_mut().ok_or_else(|| refuse("`relations` is not a table".into()))?;
    let mut names = Vec::new();
    for relation in relations {
        let is_taken =
            |name: &str| section.contains_key(name) || before.relations.iter().any(|it| it.name() == name);
        let name = unused_name(&relation.name, is_taken);
        let mut table = table_of(relation);
        table.decor_mut().set_prefix(std::mem::take(&mut closing) + "\n");
        table.set_position(Some(isize::MAX));
        section.insert(&name, Item::Table(table));
        names.push(name);
    }
    commit(&before, document.to_string() + &closing)?;
    Ok(names)
}

/// Gives the spec's own relation of that name these expressions and tolerances. Its other keys and its comments stay.
pub fn replace_relation(before: &Spec, relation: &RelationText) -> Result<(), SpecError> {
    let refuse = |cause: String| refusal(&before.path, cause);
    let mut document: DocumentMut = before.source.parse().map_err(|error| refuse(format!("{error}")))?;
    let entry = document
        .get_mut("relations")
        .and_then(Item::as_table_like_mut)
        .and_then(|section| section.get_mut(&relation.name));
    let entry = entry.ok_or_else(|| refuse(format!("it has no relation `{}`", relation.name)))?;
    let new = table_of(relation);
    let Some(table) = entry.as_table_like_mut() else {
        assign(entry, if new.len() == 1 { new["holds"].clone() } else { value(new.into_inline_table()) });
        return commit(before, document.to_string());
    };
    for key in ["holds", "when", "vars", "let", "rel_tol", "abs_tol"] {
        match (new.get(key), table.get_mut(key)) {
            (Some(item), Some(old)) => assign(old, item.clone()),
            (Some(item), None) => drop(table.insert(key, item.clone())),
            (None, _) => drop(table.remove(key)),
        }
    }
    commit(before, document.to_string())
}

/// Changes a value, and keeps the comment beside it. One that means the same keeps its spelling too.
fn assign(old: &mut Item, mut new: Item) {
    if let (Some(old), Some(new)) = (old.as_value(), new.as_value_mut()) {
        *new.decor_mut() = old.decor().clone();
    }
    if data(old) != data(&new) {
        *old = new;
    }
}

fn refusal(path: &Path, cause: String) -> SpecError {
    SpecError::new(
        path,
        String::new(),
        vec![Diagnostic::new(None, format!("cannot write {}: {cause}", path.display()))],
    )
}

/// Writes `text` if it is a valid spec, and the file is still as `before` has it.
fn commit(before: &Spec, mut text: String) -> Result<(), SpecError> {
    let path = &before.path;
    Spec::parse(path, text.clone())?;
    if before.source.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if path.exists() && read_text(path)? != before.source {
        return Err(refusal(path, "it has just been changed by another program; try again".into()));
    }
    write_atomically(path, text.as_bytes()).map_err(|error| refusal(path, error.to_string()))
}

fn table_of(relation: &RelationText) -> Table {
    let mut table = Table::new();
    table["holds"] = value(&relation.holds.content);
    if let Some(when) = &relation.when {
        table["when"] = value(&when.content);
    }
    for (key, texts) in [("vars", &relation.vars), ("let", &relation.lets)] {
        if !texts.is_empty() {
            table[key] = value(Array::from_iter(texts.iter().map(|text| &text.content)));
        }
    }
    if let Some(reason) = &relation.xfail {
        table["xfail"] = value(reason);
    }
    let (own, default) = (relation.tolerance, Tolerance::default());
    for (key, own, default) in
        [("rel_tol", own.relative, default.relative), ("abs_tol", own.absolute, default.absolute)]
    {
        if own != default {
            // Parsed from its text, so that 1e-12 is not written out in full.
            table[key] = format!("{own:?}").parse().unwrap_or_else(|_| value(own));
        }
    }
    table
}
