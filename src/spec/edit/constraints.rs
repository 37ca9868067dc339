//! Adds to a function's `requires` and `rejects`.

use std::path::Path;

use toml_edit::{Array, Item, value};

use super::layout::{spelling, update_list};
use super::{commit, current, document_of, refusal};
use crate::spec::{Spec, SpecError};

/// Inputs that a function is not to be tested on.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub function: String,
    pub kind: ConstraintKind,
    /// A condition, or the name of an error.
    pub text: String,
    /// For a comment in the spec.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstraintKind {
    Requires,
    Rejects,
}

impl ConstraintKind {
    pub fn key(self) -> &'static str {
        match self {
            Self::Requires => "requires",
            Self::Rejects => "rejects",
        }
    }
}

/// As [`super::add_relations`]. One that the file already has is passed over.
pub fn add_constraints(path: &Path, fallback: &str, constraints: &[Constraint]) -> Result<(), SpecError> {
    if constraints.is_empty() {
        return Ok(());
    }
    let before = current(path, fallback)?;
    commit(&before, source_with(&before, constraints)?)
}

/// The spec as it would be with these constraints. No file changes.
pub fn with_constraints(spec: &Spec, constraints: &[Constraint]) -> Result<Spec, SpecError> {
    let mut constrained = Spec::parse(&spec.path, source_with(spec, constraints)?)?;
    // Flags may have changed how a function is run.
    for (new, old) in constrained.functions.iter_mut().zip(&spec.functions) {
        new.location = old.location.clone();
    }
    Ok(constrained)
}

fn source_with(spec: &Spec, constraints: &[Constraint]) -> Result<String, SpecError> {
    let mut document = document_of(spec)?;
    for Constraint { function, kind, text, reason } in constraints {
        let missing = || refusal(&spec.path, format!("it has no table for the function `{function}`"));
        let entry = document.get_mut("functions").and_then(|it| it.get_mut(function)).ok_or_else(missing)?;
        // An inline table has no room for comments.
        let takes_comments = entry.is_table();
        let table = entry.as_table_like_mut().ok_or_else(missing)?;
        let item = table.entry(kind.key()).or_insert(value(Array::new()));
        if let Some(only) = item.as_str() {
            *item = value(Array::from_iter([only]));
        }
        let Some(list) = Item::as_array_mut(item) else { return Err(missing()) };
        if list.iter().any(|known| known.as_str() == Some(text)) {
            continue;
        }
        let mut longer = list.clone();
        longer.push(text);
        update_list(list, &longer);
        if let Some(mut key) = table.key_mut(kind.key()).filter(|_| takes_comments) {
            let above = spelling(key.leaf_decor().prefix());
            let comment = format!("{above}# {}\n", reason.replace(char::is_control, " "));
            key.leaf_decor_mut().set_prefix(comment);
        }
    }
    Ok(document.to_string())
}
