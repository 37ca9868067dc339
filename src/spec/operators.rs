//! Discovery's operators, built in or from `[operators]`, and the user's own `[rules]`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::reader::{Entry, Reader, Table, variant};
use super::{Declaration, Text};
use crate::domain::Template;
use crate::lang::Expr;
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

/// Which operator is meant, whatever it is called. A user's operator with a built-in one's formula has that one's form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Permute,
    Negate,
    Reverse,
    Double,
    Increment,
    SwapItems,
    Rotate,
    Transpose,
    PermuteColumns,
    Case,
    Pad,
    Scale,
    Shift,
    Halve,
    Decrement,
    Duplicate,
    Append,
    AppendLetter,
    Prepend,
    Reciprocal,
    Remove,
    Concatenate,
    DropPrefix,
    Relabel,
    Decompose,
    LineEndings,
    Rezone,
    NextDay,
    NextWeek,
    Replace,
    Swap,
    Switch,
    Reflect,
    Period,
    Sum,
    Product,
    Triple,
    Recurrence,
    /// By its place among the spec's operators.
    Own(usize),
}

/// A way to make a follow-up: `apply` is the new value of `x`.
#[derive(Clone, Debug)]
pub struct Operator {
    pub name: String,
    pub form: Form,
    pub on: Subject,
    pub apply: Expr,
    pub vars: Vec<Declaration>,
    pub when: Option<Expr>,
    pub class: Option<OperatorClass>,
    /// The operators whose relations say little once this one's is known. Its inverse is one.
    pub implies: Vec<Form>,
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

/// A claim about the outputs `new` and `old`. `k` is the commonest value of `fit`.
#[derive(Clone, Debug)]
pub struct OwnRule {
    pub holds: Expr,
    pub fit: Option<Expr>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BuiltIn {
    name: Option<String>,
    on: Vec<Subject>,
    apply: Expr,
    #[serde(default)]
    vars: Vec<Declaration>,
    when: Option<Expr>,
    class: Option<OperatorClass>,
    #[serde(default)]
    implies: Vec<Form>,
}

/// The operators that fit any slot of their kind, and those that discovery completes in its own way.
static BUILT_IN: LazyLock<[Vec<Operator>; 2]> = LazyLock::new(|| {
    let file: IndexMap<String, IndexMap<String, BuiltIn>> =
        toml_edit::de::from_str(include_str!("../../catalog/discovery/operators.toml"))
            .expect("the built-in operators are valid");
    let for_each_subject = |(key, written): (&String, &BuiltIn)| {
        let operator = |&on: &Subject| Operator {
            name: written.name.as_ref().unwrap_or(key).clone(),
            form: variant(key).expect("each built-in operator has a form"),
            on,
            apply: written.apply.clone(),
            vars: written.vars.clone(),
            when: written.when.clone(),
            class: written.class,
            implies: written.implies.clone(),
        };
        written.on.iter().map(operator).collect::<Vec<_>>()
    };
    ["operators", "completed"].map(|table| file[table].iter().flat_map(for_each_subject).collect())
});

impl Operator {
    /// One for each kind of value that an operator of the catalog changes.
    pub fn built_in() -> &'static [Self] {
        &BUILT_IN[0]
    }

    pub fn of_form(form: Form) -> &'static Self {
        BUILT_IN.iter().flatten().find(|operator| operator.form == form).expect("the form is a built-in one")
    }

    pub fn is(&self, class: OperatorClass) -> bool {
        self.class == Some(class)
    }
}

pub(super) fn read_operators(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<Operator> {
    let entries = reader.entries(root, "operators");
    let read = entries.iter().enumerate().filter_map(|(at, entry)| read_operator(reader, entry, at));
    let (mut operators, implied): (Vec<Operator>, Vec<Vec<Text>>) = read.unzip();
    for (at, names) in implied.iter().enumerate() {
        let form_of = |name: &Text| {
            let own = operators.iter().find(|operator| operator.name == name.content);
            own.map(|operator| operator.form).or_else(|| variant(&name.content))
        };
        let forms: Vec<Form> = names.iter().filter_map(form_of).collect();
        operators[at].implies.extend(forms);
    }
    operators
}

/// The operator, and the names of those that it implies.
fn read_operator(reader: &mut Reader<'_>, entry: &Entry<'_>, place: usize) -> Option<(Operator, Vec<Text>)> {
    let (table, apply) = main_text(reader, entry, "operators", OPERATOR_KEYS);
    let on = reader.text(&table, "on").map_or(Subject::Any, |text| {
        variant(&text.content).unwrap_or_else(|| {
            let help = closest_or_all(&text.content, "kinds", ["number", "list", "text", "datetime", "any"]);
            reader.advise(text.place(), format!("unknown kind `{}`", text.content), help);
            Subject::Any
        })
    });
    let (mut names, mut vars) = (vec!["x".to_string()], Vec::new());
    for text in reader.texts(&table, "vars").unwrap_or_default() {
        let Some((name, domain)) = reader.keep(text.declaration(':', "k: int(2, 5)")) else { continue };
        if let Some(expr) = reader.keep(domain) {
            let mistakes = Template::compile(&expr, Scope { variables: &names, ..Scope::default() }).err();
            reader.report_in(&text, mistakes.unwrap_or_default());
            vars.push(Declaration { name: name.clone(), expr });
        }
        names.push(name);
    }
    let advice = "an operator may use `x` and its own `vars`";
    let when = reader.text(&table, "when").map(|text| checked(reader, text, &names, advice));
    let apply = checked(reader, apply?, &names, advice);
    let classes = "\"symmetry\", \"translation\", \"scaling\", \"growth\" or \"respelling\"";
    let class = reader.typed(&table, "class", classes, |item| variant(item.as_str()?));
    let mut implied = reader.texts(&table, "implies").unwrap_or_default();
    implied.extend(reader.text(&table, "inverse"));
    let is_twin = |known: &&Operator| known.apply == apply && [known.on, Subject::Any].contains(&on);
    let twin = Operator::built_in().iter().find(is_twin);
    let operator = Operator {
        name: entry.name.into(),
        form: twin.map_or(Form::Own(place), |twin| twin.form),
        class: class.or(twin.and_then(|twin| twin.class)),
        implies: twin.map(|twin| twin.implies.clone()).unwrap_or_default(),
        on,
        apply,
        when,
        vars,
    };
    Some((operator, implied))
}

pub(super) fn read_rules(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<OwnRule> {
    let entries = reader.entries(root, "rules");
    let rules = entries.iter().filter_map(|entry| {
        let (table, holds) = main_text(reader, entry, "rules", RULE_KEYS);
        let mut names = ["new", "old", "same", "by"].map(String::from).to_vec();
        let advice = "a rule may use `new`, `old`, `same` and `by`; and `k`, if it has a `fit`";
        let fit = reader.text(&table, "fit").map(|text| checked(reader, text, &names, advice));
        names.extend(fit.as_ref().map(|_| "k".to_string()));
        Some(OwnRule { holds: checked(reader, holds?, &names, advice), fit })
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
    if let Some(text) = reader.entry_text(entry) {
        return (Table::default(), Some(text));
    }
    let table = reader.table(entry.item, &format!("`[{section}.{}]`", entry.name), keys);
    if table.get(keys[0]).is_none() {
        reader.report(entry.place.clone(), format!("`{}` has no `{}`", entry.name, keys[0]));
    }
    let text = reader.text(&table, keys[0]);
    (table, text)
}

/// The tree as it is written, once its mistakes are reported.
fn checked(reader: &mut Reader<'_>, text: Text, variables: &[String], advice: &str) -> Expr {
    let expr = reader.keep(text.parse()).unwrap_or_default();
    let scope = Scope { variables, advice: Some(advice), ..Scope::default() };
    reader.report_in(&text, resolve(&mut expr.clone(), scope, Stance::Neutral));
    expr
}
