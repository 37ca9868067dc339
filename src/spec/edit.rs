//! Adds relations to a spec, keeping all that the user wrote.

use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Table, value};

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
    let refuse = |cause: String| {
        SpecError::new(
            path,
            String::new(),
            vec![Diagnostic::new(None, format!("cannot write {}: {cause}", path.display()))],
        )
    };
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
    let mut text = document.to_string() + &closing;
    Spec::parse(path, text.clone())?;
    if before.source.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    write_atomically(path, text.as_bytes()).map_err(|error| refuse(error.to_string()))?;
    Ok(names)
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
