//! What JSON Schema and XML Schema both say of a value. Shapes refer to each other by number, so they can recurse.

use crate::lang::Value;
use crate::lang::json::Plain;

pub type ShapeId = usize;

/// Schemas nested or chained more deeply than this are not followed.
pub const DEEPEST_SCHEMA: usize = 1000;

#[derive(Clone, Debug)]
pub enum Shape {
    Any,
    Null,
    Scalar(Scalar),
    List(List),
    /// An `xsd:list`: one text, with spaces between its items.
    Words(List),
    Tuple(Vec<ShapeId>),
    Object(Vec<Field>),
    Either(Vec<ShapeId>),
    /// The construct, in words.
    Unsupported(String),
}

#[derive(Clone, Debug, Default)]
pub struct List {
    pub item: ShapeId,
    pub min: usize,
    pub max: Option<usize>,
    pub is_unique: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    Bool,
    Int,
    Float,
    Decimal,
    #[default]
    Text,
    Date,
    Bytes,
}

#[derive(Clone, Debug, Default)]
pub struct Scalar {
    pub kind: Kind,
    pub options: Vec<Value>,
    pub lo: Option<Bound>,
    pub hi: Option<Bound>,
    /// What its type can hold. Unlike a bound, that is no range to draw from.
    pub capacity: Option<(f64, f64)>,
    pub step: Option<f64>,
    pub places: Option<usize>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<String>,
    /// In XML, what an empty element or an absent attribute stands for.
    pub default: Option<String>,
    /// The format's name, for as long as `pattern` is the format's own.
    pub format: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub at: f64,
    pub is_exclusive: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub shape: ShapeId,
    pub is_optional: bool,
    pub place: Place,
    pub branch: Option<Branch>,
    /// A field that its branch shares with an earlier one, and that it must be written ahead of.
    pub precedes: Option<String>,
}

/// A field's part in a choice, of which one branch is sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub choice: usize,
    pub number: usize,
    /// It may be that no branch is sent.
    pub is_optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Path(Style),
    Query(Style),
    Header(Style),
    Cookie(Style),
    /// Of an object, or of the request's body.
    Property,
    /// Of a map, under a key that is made up.
    Entry,
    Body,
    Element {
        namespace: String,
        is_nillable: bool,
    },
    Attribute {
        namespace: String,
    },
    /// The text of an element that also has attributes.
    Content,
    /// Elements that repeat together, with none around them.
    Group,
}

/// OpenAPI's `style` and `explode`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub form: Form,
    pub explodes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Items with this between them, as it is written in a URL.
    Delimited(&'static str),
    Label,
    Matrix,
    Deep,
    Json,
}

impl Style {
    pub const SIMPLE: Self = Self { form: Form::Delimited(","), explodes: false };
    pub const FORM: Self = Self { form: Form::Delimited(","), explodes: true };
}

impl Field {
    pub fn new(name: &str, shape: ShapeId, place: Place) -> Self {
        Self { name: name.into(), shape, is_optional: false, place, branch: None, precedes: None }
    }

    pub fn may_be_absent(&self) -> bool {
        self.is_optional || self.branch.is_some()
    }
}

impl Scalar {
    pub fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn raise(&mut self, bound: Bound) {
        self.lo = self
            .lo
            .filter(|old| old.at > bound.at || (old.at == bound.at && old.is_exclusive))
            .or(Some(bound));
    }

    pub fn lower(&mut self, bound: Bound) {
        self.hi = self
            .hi
            .filter(|old| old.at < bound.at || (old.at == bound.at && old.is_exclusive))
            .or(Some(bound));
    }
}

pub fn signed_range(bits: i32) -> (f64, f64) {
    (-(2f64.powi(bits - 1)), 2f64.powi(bits - 1) - 1.0)
}

pub fn unsigned_range(bits: i32) -> (f64, f64) {
    (0.0, 2f64.powi(bits) - 1.0)
}

/// A scalar as it stands in a URL or in XML. A number never has an exponent.
pub fn spelt(value: &Value) -> String {
    match value {
        Value::None => String::new(),
        Value::Bool(flag) => flag.to_string(),
        Value::Float(x) => x.to_string(),
        Value::Decimal(number) => number.to_plain_string(),
        Value::Bytes(bytes) => String::from_utf8_lossy(bytes).into(),
        Value::Record(_) | Value::List(_) => serde_json::to_string(&Plain(value)).unwrap_or_default(),
        other => other.to_plain_text(),
    }
}
