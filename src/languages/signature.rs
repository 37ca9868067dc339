//! What a language says of its functions, from which a spec is drafted.

use std::path::PathBuf;

use serde::Deserialize;

pub use crate::domain::Type;
use crate::lang::Value;

/// A worker that cannot load the code answers with an error, and none of these.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Signatures {
    pub functions: Vec<Signature>,
    /// What is public but cannot be called, and why.
    pub skipped: Vec<(String, String)>,
    /// The modules of a package that have code which it does not export.
    pub modules: Vec<String>,
    /// The TypeScript files that have the types, which are gone when the code runs.
    pub declarations: Vec<PathBuf>,
}

impl FromIterator<Signature> for Signatures {
    fn from_iter<I: IntoIterator<Item = Signature>>(functions: I) -> Self {
        Self { functions: functions.into_iter().collect(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A static method too.
    #[default]
    Function,
    Constructor,
    /// A static or free function that gives an object of the class.
    Factory,
    Method,
    Property,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Signature {
    pub name: String,
    #[serde(default)]
    pub about: String,
    /// Those of a method or a property start with `self`.
    pub params: Vec<Parameter>,
    #[serde(default)]
    pub role: Role,
    /// The class that it makes or belongs to.
    pub class: Option<String>,
    /// It was not asked for, but makes an object that another function needs.
    #[serde(default)]
    pub is_helper: bool,
    /// Where it is, if not in the file or module that was asked for.
    pub container: Option<String>,
    #[serde(default)]
    pub examples: Vec<Example>,
    /// The errors that its documentation names.
    #[serde(default)]
    pub raises: Vec<String>,
    /// The texts that its code compares with or looks up.
    #[serde(default)]
    pub words: Vec<String>,
    /// The regular expressions that its code matches with.
    #[serde(default)]
    pub patterns: Vec<String>,
}

/// A call that the function's author wrote.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Example {
    /// A record, by parameter.
    pub args: Value,
    pub source: Origin,
}

/// Where a domain, or an example for it, is from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Type,
    Doctest,
    Docs,
    Readme,
    Tests,
    /// The examples of another function, which has a parameter of the same name.
    Namesake,
    /// What another function returns.
    Results,
    /// The words and patterns in the function's code.
    Code,
    Default,
    /// The catalog's entry of the function's name.
    Catalog,
    /// Of the usual kinds of value, the one that reached most of the function.
    Trial,
}

impl Signature {
    /// The class of which it is a constructor or a factory.
    pub fn made_class(&self) -> Option<&str> {
        self.class.as_deref().filter(|_| matches!(self.role, Role::Constructor | Role::Factory))
    }

    pub fn has_receiver(&self) -> bool {
        matches!(self.role, Role::Method | Role::Property)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Type,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub default: Value,
    /// Passing `default` is the same as leaving the parameter out.
    #[serde(default)]
    pub has_default: bool,
}
