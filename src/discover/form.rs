//! What an operator is, apart from its name.

use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::memory::essence;
use crate::spec::{OperatorClass, OwnOperator};

/// The built-in operators and patterns that some rule treats in its own way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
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
    Scale,
    Shift,
    Halve,
    Decrement,
    #[serde(alias = "append_letter")]
    Append,
    Reciprocal,
    Remove,
    Replace,
    Swap,
    Switch,
    Reflect,
    Period,
    /// The user's own, which is like no built-in one.
    #[serde(skip)]
    Own,
    #[default]
    #[serde(other)]
    Plain,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    /// That of the built-in operator with the same formula, if there is one. Users see another name.
    pub key: String,
    pub form: Form,
    pub class: Option<OperatorClass>,
    /// The keys of the operators whose relations say little once this one's is known.
    pub implies: Vec<String>,
}

impl Identity {
    pub fn built_in(key: &str) -> Self {
        let form: Result<Form, serde::de::value::Error> = Form::deserialize(key.into_deserializer());
        let form = form.unwrap_or(Form::Plain);
        let known = OwnOperator::built_in().iter().find(|it| it.name == key);
        let class = match form {
            Form::Swap => Some(OperatorClass::Symmetry),
            _ => known.and_then(|it| it.class),
        };
        Self { key: key.into(), form, class, implies: known.map(|it| it.implies.clone()).unwrap_or_default() }
    }

    /// Of one of a spec's operators, which are `own`.
    pub fn of_own(operator: &OwnOperator, own: &[OwnOperator]) -> Self {
        let twin = |of: &OwnOperator| {
            let is_twin = |it: &&OwnOperator| {
                essence(&it.apply) == essence(&of.apply)
                    && (it.on == of.on || of.on == crate::spec::Subject::Any)
            };
            OwnOperator::built_in().iter().find(is_twin)
        };
        let key = |of: &OwnOperator| {
            twin(of).map_or_else(|| format!("{} of the spec", of.name), |it| it.name.clone())
        };
        let implied = operator
            .implies
            .iter()
            .map(|name| own.iter().find(|it| it.name == *name).map_or(name.clone(), key));
        let mut identity = twin(operator).map_or_else(
            || Self { key: key(operator), form: Form::Own, ..Self::default() },
            |it| Self::built_in(&it.name),
        );
        identity.class = operator.class.or(identity.class);
        identity.implies.extend(implied);
        identity
    }

    pub fn is(&self, class: OperatorClass) -> bool {
        self.class == Some(class)
    }
}
