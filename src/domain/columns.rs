//! Where a domain has data frames, and the types of their columns. `workers/python/columns.py` builds them from this.

use indexmap::IndexMap;
use serde::Serialize;

use super::Domain;
use crate::lang::Value;

/// Where an argument has frames.
#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameLayout {
    /// It is one.
    Columns(IndexMap<String, CellType>),
    /// In each item of a list, or each value of a dict.
    Each(Box<FrameLayout>),
    /// In these places of a tuple, or fields of a record.
    Parts(Vec<(Value, FrameLayout)>),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CellType {
    #[serde(flatten)]
    kind: CellKind,
    is_optional: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum CellKind {
    /// No value but `None` is known.
    Missing,
    Bool,
    /// Of at most 64 bits.
    Int,
    Float,
    Decimal {
        places: i64,
    },
    Text,
    Bytes,
    Date,
    Datetime {
        zone: Option<String>,
    },
    Duration,
    List {
        item: Box<CellType>,
    },
    Record {
        fields: IndexMap<String, CellType>,
    },
    /// Values of several kinds, or of one that no library has a column for.
    Any,
}

impl From<CellKind> for CellType {
    fn from(kind: CellKind) -> Self {
        Self { is_optional: kind == CellKind::Missing, kind }
    }
}

impl CellType {
    /// The narrowest type that holds the values of all.
    fn common(types: impl Iterator<Item = Self>) -> Self {
        types.reduce(Self::joined).unwrap_or(CellKind::Missing.into())
    }

    fn joined(self, other: Self) -> Self {
        use CellKind::{Any, Datetime, Decimal, Float, Int, List, Missing};
        let kind = match (self.kind, other.kind) {
            (a, b) if a == b => a,
            (Missing, known) | (known, Missing) => known,
            (Int, Float) | (Float, Int) => Float,
            (Decimal { places: a }, Decimal { places: b }) => Decimal { places: a.max(b) },
            // A column has one zone.
            (Datetime { zone: Some(_) }, Datetime { zone: Some(_) }) => Datetime { zone: Some("UTC".into()) },
            (List { item: a }, List { item: b }) => List { item: Box::new(a.joined(*b)) },
            _ => Any,
        };
        Self { kind, is_optional: self.is_optional || other.is_optional }
    }

    fn list(items: impl Iterator<Item = Self>) -> Self {
        CellKind::List { item: Box::new(Self::common(items)) }.into()
    }

    fn of_value(value: &Value) -> Self {
        Self::from(match value {
            Value::None => CellKind::Missing,
            Value::Bool(_) => CellKind::Bool,
            Value::Int(_) => CellKind::Int,
            Value::Float(_) => CellKind::Float,
            Value::Decimal(number) => CellKind::Decimal { places: number.fractional_digit_count().max(0) },
            Value::Text(_) => CellKind::Text,
            Value::Bytes(_) => CellKind::Bytes,
            Value::Date(_) => CellKind::Date,
            Value::Moment(moment) => {
                let zone = moment.zone.as_deref().or(moment.offset.map(|_| "UTC"));
                CellKind::Datetime { zone: zone.map(String::from) }
            }
            Value::Duration(_) => CellKind::Duration,
            Value::List(items) => return Self::list(items.iter().map(Self::of_value)),
            _ => CellKind::Any,
        })
    }

    fn of(domain: &Domain) -> Self {
        match domain {
            Domain::Optional(inner, _) => Self::of(inner).joined(CellKind::Missing.into()),
            Domain::Either(kinds) => Self::common(kinds.iter().map(|kind| Self::of(kind))),
            Domain::OneOf(options) => Self::common(options.iter().map(Self::of_value)),
            Domain::Near(near) => Self::common(near.examples.iter().map(Self::of_value)),
            Domain::Corpus(corpus, _) => Self::common(corpus.items.keys().map(Self::of_value)),
            Domain::Moment(moments) if moments.zones.len() > 1 => {
                CellKind::Datetime { zone: Some("UTC".into()) }.into()
            }
            Domain::Unique(list) | Domain::Sorted(list) => Self::of(list),
            Domain::List(item, _) => Self::list([Self::of(item)].into_iter()),
            Domain::Record(_) => CellKind::Record { fields: field_types(domain) }.into(),
            Domain::Big(..)
            | Domain::Json
            | Domain::Recursive(_)
            | Domain::ResultOf(..)
            | Domain::Applied(..)
            | Domain::Tuple(_)
            | Domain::Frame(_) => CellKind::Any.into(),
            _ => Self::of_value(&domain.simplest()),
        }
    }
}

fn field_types(record: &Domain) -> IndexMap<String, CellType> {
    let Domain::Record(fields) = record else { return IndexMap::new() };
    fields.iter().map(|(name, field)| (name.0.to_python_str(), CellType::of(field))).collect()
}

impl Domain {
    /// `None` if it has no frame.
    pub fn frame_layout(&self) -> Option<FrameLayout> {
        let parts: Vec<(Value, &Domain)> = match self {
            Self::Frame(rows) if let Self::List(row, _) = rows.with_repeats() => {
                return Some(FrameLayout::Columns(field_types(row)));
            }
            Self::Optional(inner, _) | Self::Unique(inner) | Self::Sorted(inner) => {
                return inner.frame_layout();
            }
            Self::List(item, _) | Self::Dict(_, item, _) => {
                return item.frame_layout().map(|layout| FrameLayout::Each(Box::new(layout)));
            }
            Self::Tuple(parts) => parts.iter().enumerate().map(|(at, part)| (at.into(), &**part)).collect(),
            Self::Record(parts) | Self::Options(parts) => {
                parts.iter().map(|(name, part)| (name.0.clone(), &**part)).collect()
            }
            _ => return None,
        };
        let layouts = parts.into_iter().filter_map(|(key, part)| Some((key, part.frame_layout()?)));
        Some(Vec::from_iter(layouts)).filter(|found| !found.is_empty()).map(FrameLayout::Parts)
    }
}
