//! `[operators]` and `[rules]`: the user's own, for discovery to try.

use super::Text;
use super::reader::{Entry, Reader, Table};
use crate::domain::Template;
use crate::lang::ast::Stance;
use crate::lang::resolve::{Scope, resolve};
use crate::lang::suggest::closest_or_all;

pub(super) const OPERATOR_KEYS: &[&str] = &["apply", "on", "vars", "when"];
pub(super) const RULE_KEYS: &[&str] = &["holds", "fit"];

/// The kinds of value that an operator can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Number,
    List,
    Text,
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
}

/// A claim about the outputs `new` and `old`. `k` is the commonest value of `fit`.
#[derive(Clone, Debug)]
pub struct OwnRule {
    pub name: String,
    pub holds: String,
    pub fit: Option<String>,
}

pub(super) fn read_operators(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<OwnOperator> {
    const SUBJECTS: [(&str, Subject); 4] = [
        ("number", Subject::Number),
        ("list", Subject::List),
        ("text", Subject::Text),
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
        Some(OwnOperator {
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
