//! `[operators]` and `[rules]`: the user's own, for discovery to try.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Text;
use super::reader::{Entry, Reader, Table};
use crate::domain::Template;
use crate::lang::ast::Stance;
use crate::lang::resolve::{Scope, resolve};
use crate::lang::suggest::closest_or_all;

pub(super) const OPERATOR_KEYS: &[&str] = &["apply", "on", "vars", "when", "class", "inverse", "implies"];
pub(super) const RULE_KEYS: &[&str] = &["holds", "fit"];

/// The kinds of value that an operator can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Number,
    List,
    Text,
    Datetime,
    Any,
}

/// A way to make a follow-up: `apply` is the new value of `x`.
#[derive(Clone, Debug)]
pub struct OwnOperator {
    pub name: String,
    pub on: Subject,
    pub apply: String,
    pub vars: Vec<String>,
    pub when: Option<String>,
    pub class: Option<OperatorClass>,
    /// The operators whose relations say little once this one's is known. Its inverse is one.
    pub implies: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OperatorClass {
    /// It rearranges or mirrors an input. Code is seldom meant to keep such a relation only in part.
    Symmetry,
    Translation,
    Scaling,
    Growth,
    /// It says the same in another way.
    Respelling,
}

impl OwnOperator {
    /// One for each kind of value that an operator of the catalog changes.
    pub fn built_in() -> &'static [Self] {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Subjects {
            One(Subject),
            Several(Vec<Subject>),
        }
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Written {
            on: Subjects,
            apply: String,
            #[serde(default)]
            vars: Vec<String>,
            when: Option<String>,
            class: Option<OperatorClass>,
            inverse: Option<String>,
            #[serde(default)]
            implies: Vec<String>,
        }
        #[derive(Deserialize)]
        struct File {
            operators: indexmap::IndexMap<String, Written>,
        }
        static ALL: LazyLock<Vec<OwnOperator>> = LazyLock::new(|| {
            let file: File = toml_edit::de::from_str(include_str!("../../catalog/discovery/operators.toml"))
                .expect("the built-in operators are valid");
            let each = |(name, Written { on, apply, vars, when, class, inverse, mut implies }): (
                String,
                Written,
            )| {
                implies.extend(inverse);
                let subjects = match on {
                    Subjects::One(only) => vec![only],
                    Subjects::Several(all) => all,
                };
                let model = OwnOperator { name, on: Subject::Any, apply, vars, when, class, implies };
                subjects.into_iter().map(move |on| OwnOperator { on, ..model.clone() })
            };
            file.operators.into_iter().flat_map(each).collect()
        });
        &ALL
    }
}

/// A claim about the outputs `new` and `old`. `k` is the commonest value of `fit`.
#[derive(Clone, Debug)]
pub struct OwnRule {
    pub name: String,
    pub holds: String,
    pub fit: Option<String>,
}

pub(super) fn read_operators(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<OwnOperator> {
    const SUBJECTS: [(&str, Subject); 5] = [
        ("number", Subject::Number),
        ("list", Subject::List),
        ("text", Subject::Text),
        ("datetime", Subject::Datetime),
        ("any", Subject::Any),
    ];
    let entries = reader.entries(root, "operators");
    let operators = entries.iter().filter_map(|entry| {
        let (table, apply) = main_text(reader, entry, "operators", OPERATOR_KEYS);
        let on = reader.text(&table, "on").map_or(Subject::Any, |text| {
            let found = SUBJECTS.iter().find(|(name, _)| *name == text.content);
            if found.is_none() {
                let help = closest_or_all(&text.content, "kinds", SUBJECTS.map(|(name, _)| name));
                reader.report(text.place(), format!("unknown kind `{}`", text.content), help);
            }
            found.map_or(Subject::Any, |(_, subject)| *subject)
        });
        let (mut names, vars) = (vec!["x".to_string()], reader.texts(&table, "vars").unwrap_or_default());
        for text in &vars {
            let Some((name, domain)) = reader.keep(text.declaration(':', "k: int(2, 5)")) else { continue };
            let scope = Scope { variables: &names, ..Scope::default() };
            let mistakes = reader.keep(domain).and_then(|domain| Template::compile(&domain, scope).err());
            reader.report_in(text, mistakes.unwrap_or_default());
            names.push(name);
        }
        let advice = "an operator may use `x` and its own `vars`";
        let when = reader.text(&table, "when").map(|text| checked(reader, text, &names, advice));
        let apply = checked(reader, apply?, &names, advice);
        let classes = "\"symmetry\", \"translation\", \"scaling\", \"growth\" or \"respelling\"";
        let class = reader.typed(&table, "class", classes, |item| {
            OperatorClass::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(
                item.as_str()?,
            ))
            .ok()
        });
        let implied = reader
            .texts(&table, "implies")
            .unwrap_or_default()
            .into_iter()
            .chain(reader.text(&table, "inverse"));
        Some(OwnOperator {
            class,
            implies: implied.map(|text| text.content).collect(),
            name: entry.name.into(),
            on,
            apply,
            when,
            vars: vars.iter().map(Text::one_line).collect(),
        })
    });
    operators.collect()
}

pub(super) fn read_rules(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<OwnRule> {
    let entries = reader.entries(root, "rules");
    let rules = entries.iter().filter_map(|entry| {
        let (table, holds) = main_text(reader, entry, "rules", RULE_KEYS);
        let mut names = ["new", "old", "same", "by"].map(String::from).to_vec();
        let advice = "a rule may use `new`, `old`, `same` and `by`; and `k`, if it has a `fit`";
        let fit = reader.text(&table, "fit").map(|text| checked(reader, text, &names, advice));
        names.extend(fit.as_ref().map(|_| "k".to_string()));
        Some(OwnRule { name: entry.name.into(), holds: checked(reader, holds?, &names, advice), fit })
    });
    rules.collect()
}

/// The entry as a table, and its first key, for which a plain string stands.
fn main_text<'d>(
    reader: &mut Reader<'_>,
    entry: &Entry<'d>,
    section: &str,
    keys: &[&str],
) -> (Table<'d>, Option<Text>) {
    if let Some(text) = entry.item.as_value().and_then(|value| reader.text_of(value)) {
        return (Table::default(), Some(text));
    }
    let table = reader.table(entry.item, &format!("`[{section}.{}]`", entry.name), keys);
    if table.get(keys[0]).is_none() {
        reader.report(entry.place.clone(), format!("`{}` has no `{}`", entry.name, keys[0]), None);
    }
    let text = reader.text(&table, keys[0]);
    (table, text)
}

fn checked(reader: &mut Reader<'_>, text: Text, variables: &[String], advice: &str) -> String {
    if let Some(mut expr) = reader.keep(text.parse()) {
        let scope = Scope { variables, advice: Some(advice), ..Scope::default() };
        reader.report_in(&text, resolve(&mut expr, scope, Stance::Neutral));
    }
    text.content
}
