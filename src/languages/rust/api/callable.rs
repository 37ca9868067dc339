//! One thing of a crate's that can be called.

use std::path::PathBuf;

use super::docs::escaped;
use super::types::{Borrow, Type};

#[derive(Clone, Debug)]
pub struct Callable {
    /// What a spec may call it, the usual name first. A field has none.
    pub symbols: Vec<String>,
    /// What a relation may call it on an object: a method's name, an operator, or a field with a dot before it.
    pub operations: Vec<String>,
    pub params: Vec<(String, Type)>,
    pub result: Type,
    pub form: Form,
    /// The crate's type that it belongs to.
    pub owner: Option<Type>,
    /// From the package's folder.
    pub file: PathBuf,
    /// `None` if the compiler writes its code.
    pub lines: Option<(usize, usize)>,
    pub docs: String,
    pub audience: Audience,
    pub is_of_trait: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// That of a function, a tuple struct or such a variant.
    Call(String),
    /// A struct's or a variant's path, before the fields that the parameters name.
    Literal(String),
    Constant(String),
    Field(String),
    Display,
    Debug,
    Hash,
}

/// Where it is listed.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Audience {
    Drafts,
    /// Only where versions are compared.
    Diffs,
    Nowhere,
}

impl Callable {
    pub fn name(&self) -> &str {
        self.symbols.first().and_then(|symbol| symbol.rsplit('.').next()).unwrap_or_default()
    }

    pub fn receiver(&self) -> Option<&Type> {
        self.params.first().filter(|(name, _)| name == "self").map(|(_, own)| own)
    }

    /// Whether it takes `self`, and gives what is to be used from then on.
    pub fn hands_on(&self) -> bool {
        let result = if let Type::Result(sides) = &self.result { &sides[0] } else { &self.result };
        !self.is_of_trait
            && self
                .receiver()
                .is_some_and(|own| own.class().is_some() && own == result && own == own.referent())
    }

    pub fn changes_receiver(&self) -> bool {
        self.hands_on() || matches!(self.receiver(), Some(Type::Ref(Borrow::Mutable, _)))
    }

    /// The type whose objects it gives, if it needs none of them.
    pub fn made(&self) -> Option<&Type> {
        let made = self.result.success().referent();
        let takes_one = self.params.iter().any(|(_, param)| param.within().contains(&made));
        made.class().filter(|_| !takes_one).map(|_| made)
    }

    /// The call, with this code for its arguments.
    pub fn written(&self, args: &[String]) -> String {
        match &self.form {
            Form::Call(path) => format!("{path}({})", args.join(", ")),
            Form::Literal(path) => {
                let fields =
                    self.params.iter().zip(args).map(|((name, _), arg)| format!("{}: {arg}", escaped(name)));
                format!("({path} {{ {} }})", Vec::from_iter(fields).join(", "))
            }
            Form::Constant(path) => path.clone(),
            Form::Field(name) => format!("(&({}).{})", args[0], escaped(name)),
            Form::Display => format!("ToString::to_string({})", args[0]),
            Form::Debug => format!("format!(\"{{:?}}\", {})", args[0]),
            Form::Hash => format!("hash_of({})", args[0]),
        }
    }
}
