//! `[laws]`: relations that discovery tries on any function that fits their roles.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::Declaration;
use super::reader::{Reader, Table};
use crate::lang::Expr;

pub const KEYS: &[&str] = &[
    "holds",
    "when",
    "vars",
    "params",
    "result",
    "partner",
    "of",
    "telling",
    "strength",
    "names",
    "unless",
    "pairs",
    "needs_name",
    "least",
    "because",
    "operator",
];
/// Where a law does not say in which share of groups it must hold.
const USUAL_LEAST: f64 = 0.8;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Law {
    #[serde(skip)]
    pub name: String,
    /// What reports call it, if not by its name.
    pub operator: Option<String>,
    pub of: Bearer,
    pub params: Vec<Role>,
    pub result: Sort,
    pub partner: Option<Partner>,
    pub holds: Expr,
    pub when: Option<Expr>,
    pub vars: Vec<Declaration>,
    /// It must be true of some groups that pass, or the law held for no good reason.
    pub telling: Option<Expr>,
    pub strength: Strength,
    /// Words in a function's name that suggest the law, and words that speak against it.
    pub names: String,
    pub unless: String,
    /// `encode/decode`: the words by which the names of `f` and `g` differ. `*/un*` is a prefix.
    pub pairs: String,
    /// It is tried only where names suggest it.
    pub needs_name: bool,
    /// A suggested law that holds in this share of groups, and not in all, is a suspect.
    pub least: f64,
    pub because: String,
}

/// What a law is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Bearer {
    #[default]
    #[serde(rename = "functions")]
    Functions,
    #[serde(rename = "objects")]
    Objects,
    /// Their class has an `==` of its own.
    #[serde(rename = "comparable objects")]
    ComparableObjects,
    /// As they are made, and after each method.
    #[serde(rename = "changed objects")]
    ChangedObjects,
}

/// `x: list`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Role {
    pub name: String,
    pub sort: Sort,
}

impl TryFrom<String> for Role {
    type Error = serde::de::value::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (name, sort) = text.split_once(": ").unwrap_or((&text, "any"));
        let sort = Sort::deserialize(IntoDeserializer::<Self::Error>::into_deserializer(sort))?;
        Ok(Self { name: name.into(), sort })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Any,
    /// Anything but `None`.
    Something,
    Number,
    Int,
    Bool,
    Text,
    List,
    Record,
    Object,
    /// Text, bytes or a list.
    Sized,
    /// Of many different values.
    Varied,
    /// A parameter that takes the function's own results.
    Result,
    /// Of the kind of the first role.
    #[serde(rename = "like a")]
    LikeFirst,
}

/// Which functions may be `g`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Partner {
    /// It takes the results of `f`, and gives what `f` takes.
    Undoes,
    /// It takes and gives what `f` does.
    Alike,
    Any,
}

/// What it means if the law holds only in part, where no name suggests it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// Code is seldom meant to keep it in part.
    Structure,
    /// Piecewise code may keep it in one piece.
    Arithmetic,
    /// Nothing, but it says much if it always holds.
    Fact,
    /// Nothing.
    #[default]
    Detail,
}

impl Law {
    pub fn built_in() -> &'static [Self] {
        static LAWS: LazyLock<Vec<Law>> = LazyLock::new(|| {
            let mut file: IndexMap<String, IndexMap<String, Law>> =
                toml_edit::de::from_str(include_str!("../../catalog/discovery/laws.toml"))
                    .expect("the built-in laws are valid");
            file["laws"].drain(..).map(|(name, law)| Law { name, ..law }).collect()
        });
        &LAWS
    }

    /// Whether it says that `g` gives back exactly what `f` was given.
    pub fn is_exact_round_trip(&self) -> bool {
        let ends_in_input = |(_, _, right): (_, _, &Expr)| right.as_name().is_some();
        self.partner == Some(Partner::Undoes) && self.holds.as_comparison().is_some_and(ends_in_input)
    }
}

pub(super) fn read_all(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<Law> {
    let mut laws = Vec::new();
    for entry in reader.entries(root, "laws") {
        let what = format!("`[laws.{}]`", entry.name);
        let table = reader.table(entry.item, &what, KEYS);
        for key in ["holds", "when", "telling"] {
            reader.text(&table, key).and_then(|text| reader.keep(text.parse()));
        }
        let read =
            entry.item.clone().into_value().ok().map(|value| Law::deserialize(value.into_deserializer()));
        match read.filter(|_| reader.diagnostics.is_empty()) {
            None => {}
            Some(Err(error)) => reader.report(entry.place, format!("in {what}: {}", error.message())),
            Some(Ok(law))
                if table.get("holds").is_none() || (law.of == Bearer::Functions && law.params.is_empty()) =>
            {
                reader.report(entry.place, format!("{what} needs `holds` and `params`"))
            }
            Some(Ok(mut law)) => {
                law.least = table.get("least").map_or(USUAL_LEAST, |_| law.least);
                law.because =
                    table.get("because").map_or("its name suggests this law".into(), |_| law.because);
                laws.push(Law { name: entry.name.into(), ..law });
            }
        }
    }
    laws
}
