//! Adds, changes and removes relations in a spec, keeping all that the user wrote.

mod constraints;
mod layout;
mod merge;

use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Key, Table, TableLike, value};

use super::reader::data;
use super::{Relation, RelationText, Spec, SpecError, read_text, write_atomically};
use crate::lang::compare::Tolerance;
use crate::lang::rewrite::unused_name;
pub use constraints::{Constraint, ConstraintKind, add_constraints, with_constraints};
use layout::{comments, spelling, update_list};
pub use merge::{Merged, add_declarations, merge, with_declarations};

/// Adds to the file as it is now, so that a change made since it was loaded is kept. `fallback` is
/// its text if there is no file yet. Returns their names there, which are changed where they are taken. One that the file
/// already has, under any name, is not added again.
pub fn add_relations(
    path: &Path,
    fallback: &str,
    relations: &[RelationText],
) -> Result<Vec<String>, SpecError> {
    let before = current(path, fallback)?;
    let (mut named, mut names) = (Vec::<RelationText>::new(), Vec::new());
    for relation in relations {
        let is_copy =
            |known: &&Relation| !known.text.is_from_catalog && claim(&known.text) == claim(relation);
        if let Some(known) = before.relations.iter().find(is_copy) {
            names.push(known.name().into());
            continue;
        }
        let is_taken =
            |name: &str| before.relations.iter().map(|it| &it.text).chain(&named).any(|it| it.name == name);
        named.push(RelationText { name: unused_name(&relation.name, is_taken), ..relation.clone() });
        names.extend(named.last().map(|own| own.name.clone()));
    }
    if !named.is_empty() {
        append(&before, &named)?;
    }
    Ok(names)
}

/// All that decides its verdict.
fn claim(relation: &RelationText) -> String {
    table_of(&RelationText { why: None, ..relation.clone() }).to_string()
}

fn current(path: &Path, fallback: &str) -> Result<Spec, SpecError> {
    Spec::parse(path, if path.exists() { read_text(path)? } else { fallback.into() })
}

fn append(before: &Spec, relations: &[RelationText]) -> Result<(), SpecError> {
    let mut document = document_of(before)?;
    // Comments at the end of the file stay where they are, and do not slide below what is added.
    let mut closing = document.trailing().as_str().unwrap_or_default().to_string();
    document.set_trailing("");
    let section = document.entry("relations").or_insert_with(|| Item::Table(Table::new()));
    if let Some(table) = section.as_table_mut().filter(|table| table.is_empty() && table.position().is_none())
    {
        table.set_implicit(true);
    }
    let section = section
        .as_table_like_mut()
        .ok_or_else(|| refusal(&before.path, "`relations` is not a table".into()))?;
    for relation in relations {
        let mut table = table_of(relation);
        table.decor_mut().set_prefix(std::mem::take(&mut closing) + "\n");
        table.set_position(Some(isize::MAX));
        section.insert(&relation.name, Item::Table(table));
    }
    commit(before, document.to_string() + &closing)
}

/// Writes what `new` has that `old` does not, its name included, and touches nothing else. If `old` is the catalog's,
/// `new` is added under its name, and so takes its place.
pub fn replace_relation(before: &Spec, old: &RelationText, new: &RelationText) -> Result<(), SpecError> {
    let is_renamed = old.name != new.name;
    if is_renamed && before.relations.iter().any(|it| it.name() == new.name) {
        return Err(refusal(&before.path, format!("it already has a relation `{}`", new.name)));
    } else if old.is_from_catalog {
        return append(before, std::slice::from_ref(new));
    }
    let mut document = document_of(before)?;
    let section = section_with(&mut document, before, &old.name)?;
    if let Some(entry) = section.get_mut(&old.name) {
        update(entry, &table_of(old), table_of(new));
    }
    if is_renamed {
        rename(section, &old.name, &new.name);
    }
    commit(before, document.to_string())
}

/// The comments that touch it go with it. Those that an empty line sets apart stay.
pub fn remove_relation(before: &Spec, name: &str) -> Result<(), SpecError> {
    let mut document = document_of(before)?;
    let whole = document.to_string();
    let section = section_with(&mut document, before, name)?;
    let above = section.get_key_value(name).map(|(key, entry)| {
        let of_table = entry.as_table().and_then(|table| table.decor().prefix());
        format!("{}{}", spelling(key.leaf_decor().prefix()), spelling(of_table))
    });
    section.remove(name);
    let (text, above) = (document.to_string(), above.unwrap_or_default());
    let pairs = text.split_inclusive('\n').zip(whole.split_inclusive('\n'));
    let same = pairs.take_while(|(new, old)| new == old).count();
    let (lines, is_comment) =
        (Vec::from_iter(text.split_inclusive('\n')), |line: &&str| line.trim_start().starts_with('#'));
    let mut apart = Vec::from_iter(above.split_inclusive('\n').filter(|line| line.ends_with('\n')));
    while apart.pop_if(|line| is_comment(&&**line)).is_some() {}
    let apart = if apart.iter().any(is_comment) { apart.concat() } else { String::new() };
    // The lines that both have may run on into the gap before the next entry.
    let place = same - lines[..same].iter().rev().take_while(|line| line.trim().is_empty()).count();
    let below = lines[place..].iter().take_while(|line| is_comment(line)).count();
    let ends_with_gap = lines.get(place + below).is_some_and(|line| line.trim().is_empty());
    let rest = lines[place + if ends_with_gap { below } else { 0 }..].concat();
    let apart = if rest.starts_with(['\r', '\n']) {
        apart.trim_end().to_string() + if apart.is_empty() { "" } else { "\n" }
    } else {
        apart
    };
    commit(before, [lines[..place].concat(), apart, rest].concat())
}

/// Writing replaces the file, which its own permissions would not prevent.
pub fn is_read_only(path: &Path) -> bool {
    let is_denied = |path: &Path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err();
    path.canonicalize().is_ok_and(|file| {
        file.metadata().is_ok_and(|it| it.permissions().readonly()) || file.ancestors().take(2).any(is_denied)
    })
}

fn document_of(spec: &Spec) -> Result<DocumentMut, SpecError> {
    spec.source.parse().map_err(|error| refusal(&spec.path, format!("{error}")))
}

fn section_with<'d>(
    document: &'d mut DocumentMut,
    spec: &Spec,
    name: &str,
) -> Result<&'d mut dyn TableLike, SpecError> {
    let section = document.get_mut("relations").and_then(Item::as_table_like_mut);
    section
        .filter(|it| it.contains_key(name))
        .ok_or_else(|| refusal(&spec.path, format!("it has no relation `{name}` of its own")))
}

/// A table cannot change a key in place, so all are put in again, in their order.
fn rename(section: &mut dyn TableLike, old: &str, new: &str) {
    let entries =
        section.iter().filter_map(|(name, entry)| Some((section.key(name)?.clone(), entry.clone())));
    let entries: Vec<(Key, Item)> = entries.collect();
    section.clear();
    for (mut key, entry) in entries {
        if key.get() == old {
            key = Key::new(new)
                .with_leaf_decor(key.leaf_decor().clone())
                .with_dotted_decor(key.dotted_decor().clone());
        }
        section.entry_format(&key).or_insert(entry);
    }
}

/// Changes the keys of `entry` in which `new` differs from `old`.
fn update(entry: &mut Item, old: &Table, new: Table) {
    let Some(table) = entry.as_table_like_mut() else {
        return assign(
            entry,
            if new.len() == 1 { new["holds"].clone() } else { value(new.into_inline_table()) },
        );
    };
    let keys = ["holds", "when", "vars", "let", "rel_tol", "abs_tol"];
    for key in keys.into_iter().filter(|key| old.get(key).map(data) != new.get(key).map(data)) {
        match (new.get(key), table.get_mut(key)) {
            (Some(item), Some(written)) => match written.as_array_mut().zip(item.as_array()) {
                Some((written, items)) => update_list(written, items),
                None => assign(written, item.clone()),
            },
            (Some(item), None) => {
                // The space before an inline table's closing bracket would come before the new comma.
                let last = table.iter_mut().last().and_then(|(_, last)| last.as_value_mut());
                if let Some(last) = last.filter(|last| spelling(last.decor().suffix()) == " ") {
                    last.decor_mut().set_suffix("");
                }
                table.insert(key, item.clone());
            }
            (None, _) => remove_key(table, key),
        }
    }
}

/// Its comments go above `holds`.
fn remove_key(table: &mut dyn TableLike, name: &str) {
    let Some((key, Item::Value(written))) = table.get_key_value(name) else { return };
    let inside = written.as_array().into_iter().flat_map(|items| {
        items.iter().flat_map(|it| [it.decor().prefix(), it.decor().suffix()]).chain([Some(items.trailing())])
    });
    let kept =
        comments([key.leaf_decor().prefix()].into_iter().chain(inside).chain([written.decor().suffix()]));
    table.remove(name);
    if let Some(mut holds) = table.key_mut("holds").filter(|_| !kept.is_empty()) {
        let prefix = kept + spelling(holds.leaf_decor().prefix());
        holds.leaf_decor_mut().set_prefix(prefix);
    }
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
    SpecError::of_file(path, format!("cannot write {}: {cause}", path.display()))
}

/// Writes `text` if it is a valid spec, and the file is still as `before` has it.
fn commit(before: &Spec, mut text: String) -> Result<(), SpecError> {
    let path = &before.path;
    Spec::parse(path, text.clone())?;
    if is_read_only(path) {
        return Err(refusal(path, "it or its folder is read-only; allow writing, or work on a copy".into()));
    }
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
    if let Some(evidence) = &relation.why {
        table["why"] = value(evidence);
    }
    if let Some(reason) = &relation.xfail {
        table["xfail"] = value(reason);
    }
    if let Some(rate) = relation.min_pass_rate {
        table["min_pass_rate"] = value(rate);
    }
    if relation.tolerance.allow_nan {
        table["allow_nan"] = value(true);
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
