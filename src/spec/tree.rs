//! A relation as syntax trees, which is how code makes and changes one. It becomes text only to be compiled or saved.

use serde::Deserialize;

use super::{Function, RelationText, Text};
use crate::lang::Expr;
use crate::lang::compare::Tolerance;

#[derive(Clone, Debug, Default)]
pub struct RelationTree {
    pub holds: Expr,
    pub when: Option<Expr>,
    pub vars: Vec<Declaration>,
    pub lets: Vec<Declaration>,
    pub tolerance: Tolerance,
}

/// A variable with its domain, or a `let` with its value.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Declaration {
    pub name: String,
    pub expr: Expr,
}

impl Declaration {
    pub fn parse(text: &Text, separator: char) -> Option<Self> {
        let (name, expr) = text.declaration(separator, "").ok()?;
        Some(Self { name, expr: expr.ok()? })
    }
}

impl TryFrom<String> for Declaration {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text.as_str().into(), ':')
            .ok_or(format!("expected a name, `:` and a domain in `{text}`"))
    }
}

impl RelationTree {
    pub fn new(holds: Expr) -> Self {
        Self { holds, ..Self::default() }
    }

    /// A relation that claims nothing, and only makes these calls, in this order.
    pub fn of_calls(calls: impl IntoIterator<Item = Expr>) -> Self {
        Self::new(Expr::list(calls).is_present())
    }

    pub fn parse(text: &RelationText) -> Option<Self> {
        let declared = |texts: &[Text], separator| {
            texts.iter().map(|text| Declaration::parse(text, separator)).collect::<Option<_>>()
        };
        Some(Self {
            holds: text.holds.parse().ok()?,
            when: text.when.as_ref().map(Text::parse).transpose().ok()?,
            vars: declared(&text.vars, ':')?,
            lets: declared(&text.lets, '=')?,
            tolerance: text.tolerance,
        })
    }

    pub fn text(&self, name: &str) -> RelationText {
        let written = |declarations: &[Declaration], joint: &str| {
            declarations
                .iter()
                .map(|Declaration { name, expr }| format!("{name}{joint}{expr}").into())
                .collect()
        };
        RelationText {
            name: name.into(),
            holds: self.holds.to_string().into(),
            when: self.when.as_ref().map(|guard| guard.to_string().into()),
            vars: written(&self.vars, ": "),
            lets: written(&self.lets, " = "),
            tolerance: self.tolerance,
            ..RelationText::default()
        }
    }

    /// With `tests` at the front of its guard.
    pub fn provided(self, tests: impl IntoIterator<Item = Expr>) -> Self {
        Self { when: Expr::all(tests.into_iter().chain(self.when)), ..self }
    }

    /// With `condition` at the end of its guard.
    pub fn narrowed(&self, condition: Expr) -> Self {
        Self { when: Expr::all(self.when.iter().cloned().chain([condition])), ..self.clone() }
    }
}

impl Function {
    /// A call of it, with each parameter's own name where `argument` gives nothing for that place.
    pub fn call_with(&self, argument: impl Fn(usize) -> Option<Expr>) -> Expr {
        let params = self.params().iter().enumerate();
        Expr::call(
            &self.name,
            params.map(|(at, param)| argument(at).unwrap_or_else(|| Expr::name(&param.name))),
        )
    }

    /// The call in which each parameter is a variable.
    pub fn source_call(&self) -> Expr {
        self.call_with(|_| None)
    }

    pub fn has_param(&self, name: &str) -> bool {
        self.params().iter().any(|param| param.name == name)
    }
}
