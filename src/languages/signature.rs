//! What a language says of its functions, from which a spec is drafted.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::domain::Type;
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
    /// The classes that those types mention, each with its file.
    #[serde(skip)]
    pub class_files: Vec<(String, PathBuf)>,
    /// The name by which examples import the code, and the file that runs.
    pub package: String,
    pub file: String,
    /// All of the package's own files that were loaded.
    pub files: Vec<PathBuf>,
    /// The folder of the sources from which that file was built.
    pub source_folder: Option<PathBuf>,
    pub readme: String,
    /// The documentation of what is around the functions: their modules, and the rest of their classes.
    pub docs: Vec<String>,
    /// The code of the tests that are kept with it.
    pub tests: Vec<String>,
    /// What the names in all that documentation stand for.
    pub names: Names,
    pub bodies: Vec<Body>,
    /// What reflection failed to read, for the debug log.
    pub failures: Vec<String>,
}

/// By a name, or by a path such as `a.b.c`.
pub type Names = HashMap<String, Meaning>;

/// The source of one of the package's functions, and what its names stand for.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Body {
    pub source: String,
    pub names: Names,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Value(Value),
    /// A regular expression, with the flags that change its syntax written in it.
    Pattern(String),
    /// A collection's first keys, each with what it holds. The items of a set hold themselves.
    Table(Vec<(Value, Meaning)>),
    /// A function, by its place among the bodies.
    Body(usize),
    /// The listed function or constructor of this name.
    Listed(String),
    /// A class of errors.
    Error,
    /// Anything else of the package's own.
    Own,
    /// Anything else.
    Foreign,
}

impl Signatures {
    /// That of a function, by its own name or by another that the package has for it.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        let name = if let Some(Meaning::Listed(own)) = self.names.get(name) { own } else { name };
        self.functions.iter().position(|function| function.name == name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A static method too.
    #[default]
    Function,
    Constructor,
    /// A function, or a method of another class, that gives an object of the class.
    Factory,
    Method,
    Property,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Signature {
    pub name: String,
    pub about: String,
    /// Those of a method or a property start with `self`.
    pub params: Vec<Parameter>,
    pub role: Role,
    /// The class that it makes or belongs to.
    pub class: Option<String>,
    /// The class of its results.
    pub returns: Option<String>,
    /// It was not asked for. It stays only if it makes an object that another function needs.
    pub is_helper: bool,
    /// Relations reach it through an operator or a built-in, so it is drafted only to compare versions.
    pub is_incidental: bool,
    /// Its type says that it changes its object.
    pub changes_receiver: bool,
    /// The source that has it, where its container is no file.
    pub file: Option<PathBuf>,
    /// Where it is, if not in the file or module that was asked for.
    pub container: Option<String>,
    pub docs: Vec<String>,
    pub source: String,
    /// How many arguments it takes, where reflection knows no more of them.
    pub arity: usize,
    /// Its own place among the bodies, and then that of each function which it wraps.
    pub bodies: Vec<usize>,
    /// For a constructor: the places among the bodies of its class's special methods, such as `__eq__`.
    pub special_methods: Vec<usize>,
    pub examples: Vec<Example>,
    /// For a constructor: the methods behind its class's `a[k] = v` and the like, with how many arguments each takes.
    pub operators: Vec<(String, usize)>,
    /// The errors that its documentation names.
    pub raises: Vec<String>,
    /// The texts that its code compares with or looks up.
    pub words: Vec<String>,
    /// The regular expressions that its code matches with.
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
        let is_called_on_another =
            self.role == Role::Factory && self.params.first().is_some_and(|own| own.name == "self");
        matches!(self.role, Role::Method | Role::Property) || is_called_on_another
    }

    /// Its parameters other than `self`.
    pub fn arguments(&mut self) -> &mut [Parameter] {
        let receivers = usize::from(self.has_receiver()).min(self.params.len());
        &mut self.params[receivers..]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Type,
    pub optional: bool,
    pub is_keyword_only: bool,
    /// It is a list, whose items a call may give one by one.
    pub is_variadic: bool,
    pub default: Value,
    /// Passing `default` is the same as leaving the parameter out.
    pub has_default: bool,
    /// What the documentation says of it.
    pub description: String,
}

impl Parameter {
    pub fn new(name: impl Into<String>, kind: Type) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }
}
