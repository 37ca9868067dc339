//! A domain that mumt proposes: a tree that is printed when the spec is written.

use std::fmt::{self, Display, Formatter};

use super::display::{joined, quoted_fields, written_fields};
use crate::lang::{Expr, Kind, Value};

const DATES: &str = r#""1990-01-01", "2040-12-31""#;
const MOST_CALLS: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum DraftDomain {
    Bool,
    Int(f64, f64),
    Float(f64, f64),
    /// With that many places.
    Decimal(f64, f64, u8),
    Text(DraftLengths),
    Bytes(DraftLengths),
    Regex(String, Option<DraftLengths>),
    Date,
    /// In these zones, or in none.
    Datetime(&'static [&'static str]),
    Duration,
    Json,
    OneOf(Vec<Value>),
    Near(Vec<Value>),
    /// The simple functions of these names.
    Callbacks(Vec<Value>),
    Optional(Box<Self>),
    Either(Vec<Self>),
    Tuple(Vec<Self>),
    List(Box<Self>, DraftLengths),
    /// A start and an end, which with `true` are never equal.
    Range(Box<Self>, bool),
    Array(Box<Self>),
    Frame(Box<Self>, DraftLengths),
    Dict(Box<[Self; 2]>, DraftLengths),
    Record(Vec<(String, Self)>),
    Options(Vec<(String, Self)>),
    /// Each method, with the domains of its arguments.
    Calls(Vec<(String, Vec<Self>)>),
    /// Objects, and the sequences of calls that run on them first: their name, or their text.
    Applied(Box<Self>, String),
    /// One of the spec's `[domains]`.
    Named(String),
    /// As a user, a catalog or a service's description has it. It is passed on unread.
    Written(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum DraftLengths {
    Between(usize, usize),
    /// The length of the parameter of this name.
    Like(String),
}

impl Default for DraftDomain {
    fn default() -> Self {
        Self::Written(String::new())
    }
}

impl DraftDomain {
    pub fn text(least: usize, most: usize) -> Self {
        Self::Text(DraftLengths::Between(least, most))
    }

    pub fn list(item: Self, least: usize, most: usize) -> Self {
        Self::List(item.into(), DraftLengths::Between(least, most))
    }

    /// Within the range of both a latitude and a longitude.
    pub fn point() -> Self {
        Self::Tuple(vec![Self::Float(-90.0, 90.0); 2])
    }

    pub fn usual_callbacks() -> Self {
        Self::Callbacks(vec!["identity".into(), "negate".into()])
    }

    /// A written domain, with its ranges and lists open to change.
    pub fn read(expr: &Expr) -> Self {
        let constant = |bound: &Expr| bound.constant()?.as_f64();
        let lengths = |least: &Expr, most: &Expr| match &least.kind {
            Kind::Call(call) if call.name == "len" => {
                Some(DraftLengths::Like(call.args.first()?.as_name()?.into()))
            }
            _ => Some(DraftLengths::Between(constant(least)? as usize, constant(most)? as usize)),
        };
        let known = || {
            let Kind::Call(call) = &expr.kind else { return None };
            Some(match (call.name.as_str(), &call.args[..]) {
                ("int", [lo, hi]) => Self::Int(constant(lo)?, constant(hi)?),
                ("float", [lo, hi]) => Self::Float(constant(lo)?, constant(hi)?),
                ("list", [item, least, most]) => Self::List(Self::read(item).into(), lengths(least, most)?),
                ("tuple", parts) => Self::Tuple(parts.iter().map(Self::read).collect()),
                _ => return None,
            })
        };
        known().unwrap_or_else(|| Self::Written(expr.to_string()))
    }

    /// A copy in which `change` has replaced parts, outermost first. A replacement is not searched again.
    pub fn rewritten(&self, change: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(changed) = change(self) {
            return changed;
        }
        let mut copy = self.clone();
        let parts: Vec<&mut Self> = match &mut copy {
            Self::Optional(part)
            | Self::List(part, _)
            | Self::Array(part)
            | Self::Range(part, _)
            | Self::Applied(part, _)
            | Self::Frame(part, _) => {
                vec![part]
            }
            Self::Either(parts) | Self::Tuple(parts) => parts.iter_mut().collect(),
            Self::Dict(parts, _) => parts.iter_mut().collect(),
            Self::Record(fields) | Self::Options(fields) => fields.iter_mut().map(|(_, part)| part).collect(),
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| *part = part.rewritten(change));
        copy
    }

    /// What `pick` finds in it and in its parts, at any depth.
    pub fn find<T>(&self, pick: impl Fn(&Self) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        self.rewritten(&mut |part| {
            found.extend(pick(part));
            None
        });
        found
    }

    /// Whether a size in it is that of another parameter.
    pub fn uses_a_length(&self) -> bool {
        let borrowed = |part: &Self| {
            use DraftLengths::Like;
            matches!(part, Self::Text(Like(_)) | Self::Bytes(Like(_)) | Self::List(_, Like(_))).then_some(())
        };
        !self.find(borrowed).is_empty()
    }

    /// The named domains that it uses.
    pub fn names(&self) -> Vec<String> {
        self.find(|part| if let Self::Named(name) = part { Some(name.clone()) } else { None })
    }
}

impl Display for DraftLengths {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Between(least, most) => write!(out, "{least}, {most}"),
            Self::Like(name) => write!(out, "len({name}), len({name})"),
        }
    }
}

impl Display for DraftDomain {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let range = |lo: &f64, hi: &f64| format!("{}, {}", Value::Float(*lo), Value::Float(*hi));
        match self {
            Self::Bool => out.write_str("bool()"),
            Self::Int(lo, hi) => write!(out, "int({})", range(lo, hi)),
            Self::Float(lo, hi) => write!(out, "float({})", range(lo, hi)),
            Self::Decimal(lo, hi, places) => write!(out, "decimal({}, {places})", range(lo, hi)),
            Self::Text(lengths) => write!(out, "text({lengths})"),
            Self::Bytes(lengths) => write!(out, "bytes({lengths})"),
            Self::Regex(pattern, None) => write!(out, "regex({})", Value::from(pattern.as_str())),
            Self::Regex(pattern, Some(lengths)) => {
                write!(out, "regex({}, {lengths})", Value::from(pattern.as_str()))
            }
            Self::Date => write!(out, "date({DATES})"),
            Self::Datetime([]) => write!(out, "datetime({DATES})"),
            Self::Datetime(zones) => write!(out, "datetime({DATES}, zones={zones:?})"),
            Self::Duration => out.write_str("duration(0, 31536000)"),
            Self::Json => out.write_str("json()"),
            Self::OneOf(values) => write!(out, "one_of({})", joined(values)),
            Self::Near(values) => write!(out, "near({})", joined(values)),
            Self::Callbacks(names) => {
                write!(out, "one_of({})", joined(names.iter().map(|name| format!("callback({name})"))))
            }
            Self::Optional(present) => write!(out, "optional({present})"),
            Self::Either(members) => write!(out, "either({})", joined(members)),
            Self::Tuple(items) => write!(out, "tuple({})", joined(items)),
            Self::List(item, lengths) => write!(out, "list({item}, {lengths})"),
            Self::Range(end, is_full) => {
                write!(out, "list({end}, 2, 2, {}sorted=True)", if *is_full { "unique=True, " } else { "" })
            }
            Self::Array(item) => write!(out, "array({item}, [[1, 8]])"),
            Self::Frame(row, lengths) => write!(out, "frame({row}, {lengths})"),
            Self::Dict(parts, lengths) => write!(out, "dict({}, {}, {lengths})", parts[0], parts[1]),
            Self::Record(fields) => write!(out, "record({})", written_fields(fields)),
            Self::Options(fields) => write!(out, "options({})", written_fields(fields)),
            Self::Calls(methods) => {
                let listed = methods.iter().map(|(name, args)| (name.clone(), format!("[{}]", joined(args))));
                let is_reserved = methods.iter().any(|(name, _)| name == "min" || name == "max");
                let write = if is_reserved { quoted_fields } else { written_fields };
                write!(out, "calls({}, max={MOST_CALLS})", write(&Vec::from_iter(listed)))
            }
            Self::Applied(objects, calls) => write!(out, "apply({objects}, {calls})"),
            Self::Named(text) | Self::Written(text) => out.write_str(text),
        }
    }
}
