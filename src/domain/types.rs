//! A parameter's type, in terms that all languages share.

use serde::Deserialize;

use crate::lang::{Expr, Kind, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeKind {
    /// No type is declared.
    #[default]
    Unknown,
    /// Any value will do.
    Json,
    Bool,
    Int,
    Bigint,
    Float,
    /// The one type that a language has for integers and floats.
    Number,
    Decimal,
    Text,
    Bytes,
    Date,
    Datetime,
    Duration,
    Array,
    Frame,
    List,
    Tuple,
    /// A start and an end. With a `min_length` they differ.
    Range,
    Map,
    Record,
    /// A record whose fields may all be left out.
    Options,
    Optional,
    /// A union of which one member is drawn: the first that has a domain.
    FirstOf,
    /// A union of which all members are drawn.
    Either,
    OneOf,
    Object,
    Callback,
    /// Its author gave a domain, which is its `name`.
    Written,
    #[serde(other)]
    Unsupported,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Type {
    pub kind: TypeKind,
    /// Of an object's class, or of a type that is not supported.
    pub name: String,
    pub of: Vec<Type>,
    /// Of a record's fields.
    pub names: Vec<String>,
    pub values: Vec<Value>,
    pub ge: Option<f64>,
    pub gt: Option<f64>,
    pub le: Option<f64>,
    pub lt: Option<f64>,
    /// The least and the greatest integer that the machine can hold in it. No author chose these.
    pub capacity: Option<(f64, f64)>,
    /// Its numbers leave `remainder` when they are divided by this.
    pub multiple_of: Option<f64>,
    pub remainder: f64,
    pub decimal_places: Option<u8>,
    pub max_digits: Option<u8>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<String>,
    /// A datetime must have a zone.
    pub is_zoned: bool,
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl Type {
    pub fn holding(kind: TypeKind, parts: impl IntoIterator<Item = Self>) -> Self {
        Self { of: parts.into_iter().collect(), ..kind.into() }
    }

    pub fn named(kind: TypeKind, name: &str) -> Self {
        Self { name: name.into(), ..kind.into() }
    }

    pub fn listing(kind: TypeKind, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { values: values.into_iter().map(Into::into).collect(), ..kind.into() }
    }

    /// The type of the value that is there, or of a union's first member.
    pub fn main(&self) -> &Self {
        match (self.kind, self.of.first()) {
            (TypeKind::Optional | TypeKind::FirstOf, Some(first)) => first.main(),
            _ => self,
        }
    }

    /// The type of the value that is there.
    pub fn present(&mut self) -> &mut Self {
        if self.kind == TypeKind::Optional && !self.of.is_empty() { &mut self.of[0] } else { self }
    }

    /// It and its parts, at any depth.
    pub fn within(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.of.iter().flat_map(Self::within)).collect()
    }

    /// The classes whose objects it needs.
    pub fn classes(&self) -> impl Iterator<Item = &String> {
        self.within().into_iter().filter(|part| part.kind == TypeKind::Object).map(|part| &part.name)
    }

    /// Whether it says nothing from which values could be drawn.
    pub fn is_vague(&self) -> bool {
        matches!(self.kind, TypeKind::Unknown | TypeKind::Unsupported | TypeKind::Json)
    }

    /// Its kinds, through unions.
    pub fn kinds(&self) -> Vec<TypeKind> {
        match self.kind {
            TypeKind::Optional | TypeKind::FirstOf => self.of.iter().flat_map(Self::kinds).collect(),
            kind => vec![kind],
        }
    }

    /// Whether it is any text, and nothing more is known.
    pub fn is_free_text(&self) -> bool {
        matches!(self.main(), Self { kind: TypeKind::Text | TypeKind::Bytes, pattern: None, .. })
    }

    /// Whether its author has limited its values, or those of a part.
    pub fn is_bounded(&self) -> bool {
        [self.ge, self.gt, self.le, self.lt].iter().any(Option::is_some)
            || self.min_length.or(self.max_length).is_some()
            || self.pattern.is_some()
            || self.of.iter().any(Self::is_bounded)
    }

    /// The part of a range that the machine can hold in it.
    pub fn held(&self, (lo, hi): (f64, f64)) -> (f64, f64) {
        self.capacity.map_or((lo, hi), |(least, most)| (lo.max(least), hi.min(most)))
    }

    /// What its numbers must meet that no domain can say, for a parameter of this name.
    pub fn constraint(&self, name: &str) -> Option<Expr> {
        let step = self.multiple_of.filter(|step| self.kind == TypeKind::Int && step.abs() > 1.0)?;
        let [step, rest] =
            [step, self.remainder].map(|number| Expr::from(Kind::Literal(Value::Int(number as i64))));
        Some(Expr::template(
            "n % step == rest",
            &[("n", &Expr::name(name)), ("step", &step), ("rest", &rest)],
        ))
    }

    /// Whether it says more than examples could.
    pub fn is_exact(&self) -> bool {
        use TypeKind::*;
        let has_both_bounds = self.ge.or(self.gt).is_some() && self.le.or(self.lt).is_some();
        match self.kind {
            Optional | List => self.of.first().is_some_and(Self::is_exact),
            Bool | OneOf | Object | Callback | Frame | Array | Decimal | Bigint | Options | Record => true,
            Range | Written => true,
            _ => has_both_bounds || self.pattern.is_some(),
        }
    }

    pub fn may_take(&self, value: &Value) -> bool {
        self.kinds().into_iter().any(|kind| match kind {
            TypeKind::Unknown | TypeKind::Json => true,
            TypeKind::Text => value.as_text().is_some(),
            TypeKind::Bytes => matches!(value, Value::Bytes(_)),
            TypeKind::Int => value.as_big().is_some(),
            TypeKind::Number | TypeKind::Float => value.is_number(),
            TypeKind::List | TypeKind::Tuple => value.as_list().is_some(),
            TypeKind::Map | TypeKind::Record => matches!(value, Value::Record(_)),
            _ => false,
        })
    }
}
