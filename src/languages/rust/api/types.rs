//! A Rust type, with every parameter chosen.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Int(String),
    /// The integer that stands for a type parameter.
    Key,
    Float(String),
    Bool,
    Char,
    /// `String`, `str`, and the like for paths. Each has the name of its owned form too.
    Text {
        written: String,
        owned: &'static str,
    },
    /// An address: it is written as text, and these are some.
    Parsed(String, &'static [&'static str]),
    Duration,
    Ordering,
    NonZero(Box<Self>),
    /// One that holds a single value, by its name in the standard library.
    Wrapper(Wrapper, Box<Self>),
    Tuple(Vec<Self>),
    Slice(Box<Self>),
    Array(Box<Self>, Option<usize>),
    /// A `Vec` or any other collection of items.
    List(String, Box<Self>),
    Map(String, Box<[Self; 2]>),
    /// With whether its end is in it.
    Range(Box<Self>, bool),
    Option(Box<Self>),
    Result(Box<[Self; 2]>),
    Ref(Borrow, Box<Self>),
    Own(Own),
    /// An iterator.
    Items(Box<Self>),
    /// A function's parameters, and its result.
    Callback(Vec<Self>, Box<Self>),
    /// What bytes are read from.
    Reader,
    /// All that is known of it is that it prints.
    Shown,
    /// It holds nothing.
    Phantom,
    /// The value of a constant parameter.
    Constant(String),
    /// Any other, with how it is written if that is known.
    Other {
        name: String,
        written: Option<String>,
    },
    /// Its size is not known, so it cannot even be held.
    Dynamic(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Borrow {
    Shared,
    Mutable,
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapper {
    Box,
    Rc,
    Arc,
    Cow,
    Cell,
    RefCell,
    Wrapping,
    Reverse,
}

/// A struct or an enum of the crate's.
#[derive(Clone, Debug, PartialEq)]
pub struct Own {
    pub id: serde_json::Value,
    /// As code has it, and as a spec does.
    pub path: String,
    pub symbol: String,
    pub args: Vec<Type>,
    pub is_enum: bool,
    /// Those of an enum whose variants hold nothing. Its values are their names.
    pub names: Option<Vec<String>>,
}

impl Wrapper {
    pub fn path(self) -> String {
        let module = match self {
            Self::Box => "boxed",
            Self::Rc => "rc",
            Self::Arc => "sync",
            Self::Cow => "borrow",
            Self::Cell | Self::RefCell => "cell",
            Self::Wrapping => "num",
            Self::Reverse => "cmp",
        };
        format!("std::{module}::{self:?}")
    }
}

/// `path::<A, B>`, which is valid wherever a type is. It ends at an argument that cannot be written, and has a default.
pub fn with_arguments<'t>(path: &str, args: impl IntoIterator<Item = &'t Type>) -> String {
    let args = Vec::from_iter(args.into_iter().map_while(Type::written));
    if args.is_empty() { path.into() } else { format!("{path}::<{}>", args.join(", ")) }
}

impl Type {
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub fn int(name: &str) -> Self {
        Self::Int(name.into())
    }

    pub fn string() -> Self {
        Self::Text { written: "String".into(), owned: "String" }
    }

    pub fn vec(item: Self) -> Self {
        Self::List("Vec".into(), item.into())
    }

    pub fn other(name: impl Into<String>) -> Self {
        Self::Other { name: name.into(), written: None }
    }

    pub fn is_byte(&self) -> bool {
        matches!(self, Self::Int(name) if name == "u8")
    }

    /// Whether it is a list that travels as bytes.
    pub fn is_bytes(&self) -> bool {
        match self {
            Self::List(path, item) => path == "Vec" && item.is_byte(),
            Self::Slice(item) | Self::Array(item, _) => item.is_byte(),
            _ => false,
        }
    }

    /// What a value of it is made as, if it can only be borrowed.
    pub fn owned(&self) -> Self {
        match self {
            Self::Slice(item) => Self::vec((**item).clone()),
            Self::Text { owned, .. } => Self::Text { written: owned.to_string(), owned },
            other => other.clone(),
        }
    }

    /// What it leads to, through any references.
    pub fn referent(&self) -> &Self {
        if let Self::Ref(_, inner) = self { inner.referent() } else { self }
    }

    /// The value that a call gives if it succeeds.
    pub fn success(&self) -> &Self {
        match self {
            Self::Result(sides) => sides[0].success(),
            Self::Option(inner) | Self::Wrapper(Wrapper::Box, inner) => inner.success(),
            other => other,
        }
    }

    /// The crate's type that it is, if the values of that are objects.
    pub fn class(&self) -> Option<&Own> {
        if let Self::Own(own) = self.referent() { own.names.is_none().then_some(own) } else { None }
    }

    /// It and its parts, at any depth. An object has no parts.
    pub fn within(&self) -> Vec<&Self> {
        let parts: &[Self] = match self {
            Self::Wrapper(_, one)
            | Self::Slice(one)
            | Self::Array(one, _)
            | Self::List(_, one)
            | Self::Range(one, _) => std::slice::from_ref(one),
            Self::Option(one) | Self::Ref(_, one) | Self::Items(one) => std::slice::from_ref(one),
            Self::Map(_, two) | Self::Result(two) => &two[..],
            Self::Tuple(many) => many,
            _ => &[],
        };
        [self].into_iter().chain(parts.iter().flat_map(Self::within)).collect()
    }

    /// As code outside the crate writes it, with lifetimes left to the compiler.
    pub fn written(&self) -> Option<String> {
        let holding = |path: &str, parts: &[&Self]| {
            parts
                .iter()
                .all(|part| part.written().is_some())
                .then(|| with_arguments(path, parts.iter().copied()))
        };
        Some(match self {
            Self::Int(name) | Self::Float(name) | Self::Parsed(name, _) | Self::Constant(name) => {
                name.clone()
            }
            Self::Text { written, .. } => written.clone(),
            Self::Key => "i32".into(),
            Self::Bool => "bool".into(),
            Self::Char => "char".into(),
            Self::Duration => "std::time::Duration".into(),
            Self::Ordering => "std::cmp::Ordering".into(),
            Self::NonZero(inner) => holding("std::num::NonZero", &[inner])?,
            Self::Wrapper(wrapper, inner) => holding(&wrapper.path(), &[inner])?,
            Self::Tuple(parts) => {
                format!(
                    "({})",
                    parts.iter().map(|part| Some(part.written()? + ",")).collect::<Option<String>>()?
                )
            }
            Self::Slice(item) => format!("[{}]", item.written()?),
            Self::Array(item, length) => format!("[{}; {}]", item.written()?, (*length)?),
            Self::List(path, item) => holding(path, &[item])?,
            Self::Map(path, sides) => holding(path, &[&sides[0], &sides[1]])?,
            Self::Range(end, false) => holding("std::ops::Range", &[end])?,
            Self::Range(end, true) => holding("std::ops::RangeInclusive", &[end])?,
            Self::Option(inner) => holding("Option", &[inner])?,
            Self::Result(sides) => holding("Result", &[&sides[0], &sides[1]])?,
            Self::Ref(Borrow::Mutable, inner) => format!("&mut {}", inner.written()?),
            Self::Ref(_, inner) => format!("&{}", inner.written()?),
            Self::Own(own) => with_arguments(&own.path, &own.args),
            Self::Items(item) => holding("std::vec::IntoIter", &[item])?,
            Self::Reader => "std::io::Cursor::<Vec<u8>>".into(),
            Self::Other { written, .. } => written.clone()?,
            Self::Callback(..) | Self::Shown | Self::Phantom | Self::Dynamic(_) => return None,
        })
    }
}

/// For a message.
impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.referent() {
            Self::Other { name, .. } | Self::Dynamic(name) => out.write_str(name),
            Self::Own(own) => out.write_str(own.symbol.rsplit('.').next().unwrap_or_default()),
            Self::Callback(..) => out.write_str("Fn"),
            other => out.write_str(&other.written().unwrap_or("_".into()).replace("::<", "<")),
        }
    }
}
