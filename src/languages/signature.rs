//! What a language says of its functions, from which a spec is drafted.

use serde::Deserialize;

use crate::lang::Value;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Signatures {
    pub functions: Vec<Signature>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Signature {
    pub name: String,
    #[serde(default)]
    pub about: String,
    pub params: Vec<Parameter>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Type,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub default: Value,
}

/// A type as a worker describes it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Type {
    pub kind: String,
    pub name: String,
    pub of: Vec<Type>,
    pub names: Vec<String>,
    pub values: Vec<Value>,
    pub ge: Option<f64>,
    pub gt: Option<f64>,
    pub le: Option<f64>,
    pub lt: Option<f64>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<String>,
}

impl Type {
    pub fn of_kind(kind: &str) -> Self {
        Self { kind: kind.into(), ..Self::default() }
    }
}
