//! A TypeScript type with its names resolved, and the type that a worker would report for it.

use crate::domain::{Type, TypeKind};
use crate::lang::Value;
use crate::sorting::Sorting;

#[derive(Clone)]
pub enum Shape {
    Known(Box<Type>),
    Literal(Value),
    Null,
    /// `undefined` and `never`, which no call passes.
    Nothing,
    Fields(Vec<Field>),
    /// None of its members is a union.
    Union(Vec<Shape>),
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub shape: Shape,
    pub is_optional: bool,
}

impl Shape {
    pub fn known(known: Type) -> Self {
        Self::Known(known.into())
    }

    pub fn of_kind(kind: TypeKind) -> Self {
        Self::known(Type::from(kind))
    }

    pub fn holding(kind: TypeKind, parts: impl IntoIterator<Item = Self>) -> Self {
        Self::known(Type::holding(kind, parts.into_iter().map(Self::into_type)))
    }

    pub fn unsupported(written: &str) -> Self {
        let name = written.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(60).collect();
        Self::known(Type { name, ..Type::from(TypeKind::Unsupported) })
    }

    pub fn union(members: impl IntoIterator<Item = Self>) -> Self {
        let members =
            members.into_iter().flat_map(Self::members).filter(|member| !matches!(member, Self::Nothing));
        let mut members: Vec<Self> = members.collect();
        if members.len() == 1 { members.remove(0) } else { Self::Union(members) }
    }

    /// Both at once. Beside a primitive, fields are only a brand.
    pub fn intersection(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fields(mut fields), Self::Fields(more)) => {
                fields.retain(|field| more.iter().all(|other| other.name != field.name));
                fields.extend(more);
                Self::Fields(fields)
            }
            (Self::Fields(_), other) | (other, _) => other,
        }
    }

    pub fn members(self) -> Vec<Self> {
        if let Self::Union(members) = self { members } else { vec![self] }
    }

    /// The texts, if it is a union of nothing else.
    pub fn keys(&self) -> Option<Vec<String>> {
        let key = |member| {
            if let Self::Literal(Value::Text(text)) = member { Some(text.to_string()) } else { None }
        };
        self.clone().members().into_iter().map(key).collect()
    }

    /// The class, if all its values are objects of one.
    pub fn class(self) -> Option<String> {
        let class = |member| match member {
            Self::Known(known) if known.kind == TypeKind::Object => Some(known.name),
            _ => None,
        };
        let mut classes = self.members().into_iter().map(class).collect::<Option<Vec<_>>>()?;
        classes.dedup();
        classes.pop().filter(|_| classes.is_empty())
    }

    pub fn into_type(self) -> Type {
        let (mut types, mut values, mut is_nullable) = (Vec::new(), Vec::new(), false);
        for member in self.members() {
            match member {
                Self::Known(known) => types.push(*known),
                Self::Fields(fields) => types.push(record(fields)),
                Self::Literal(value) if !values.contains(&value) => values.push(value),
                Self::Null => is_nullable = true,
                _ => {}
            }
        }
        types.extend((!values.is_empty()).then(|| Type { values, ..Type::from(TypeKind::OneOf) }));
        // Where text is allowed beside one of these, it must spell one, and random text seldom does.
        let best = [TypeKind::Object, TypeKind::Datetime, TypeKind::OneOf, TypeKind::Number];
        types.order_by_key(|member| best.iter().position(|kind| *kind == member.kind).unwrap_or(best.len()));
        let present =
            if types.len() == 1 { types.remove(0) } else { Type::holding(TypeKind::FirstOf, types) };
        if is_nullable { Type::holding(TypeKind::Optional, [present]) } else { present }
    }
}

fn record(mut fields: Vec<Field>) -> Type {
    let are_options = fields.iter().all(|field| field.is_optional);
    fields.retain(|field| are_options || !field.is_optional);
    let (names, of) = fields.into_iter().map(|field| (field.name, field.shape.into_type())).unzip();
    Type { names, of, ..Type::from(if are_options { TypeKind::Options } else { TypeKind::Record }) }
}

/// One of the language's own types, such as `Partial<T>`.
pub fn standard(name: &str, arguments: &[Shape]) -> Option<Shape> {
    Some(match (name, arguments) {
        ("number" | "Number", _) => Shape::of_kind(TypeKind::Number),
        ("string" | "String", _) => Shape::of_kind(TypeKind::Text),
        ("boolean" | "Boolean", _) => Shape::of_kind(TypeKind::Bool),
        ("bigint", _) => Shape::of_kind(TypeKind::Bigint),
        ("any" | "unknown", _) => Shape::of_kind(TypeKind::Json),
        ("object" | "Object", _) => Shape::of_kind(TypeKind::Map),
        ("null", _) => Shape::Null,
        ("undefined" | "void" | "never", _) => Shape::Nothing,
        ("Date", _) => Shape::of_kind(TypeKind::Datetime),
        ("Function", _) => Shape::of_kind(TypeKind::Callback),
        ("Uint8Array" | "Buffer", _) => Shape::of_kind(TypeKind::Bytes),
        ("Array" | "ReadonlyArray" | "ArrayLike" | "Iterable", [item, ..]) => {
            Shape::holding(TypeKind::List, [item.clone()])
        }
        ("Record" | "Map" | "ReadonlyMap", [key, value]) => match key.keys().filter(|_| name == "Record") {
            Some(keys) => {
                let field = |name| Field { name, shape: value.clone(), is_optional: false };
                Shape::Fields(keys.into_iter().map(field).collect())
            }
            None => Shape::holding(TypeKind::Map, [key.clone(), value.clone()]),
        },
        ("Partial" | "Required", [Shape::Fields(fields)]) => Shape::Fields(
            fields.iter().map(|field| Field { is_optional: name == "Partial", ..field.clone() }).collect(),
        ),
        ("Pick" | "Omit", [Shape::Fields(fields), keys]) => {
            let keys = keys.keys()?;
            Shape::Fields(
                fields
                    .iter()
                    .filter(|field| keys.contains(&field.name) == (name == "Pick"))
                    .cloned()
                    .collect(),
            )
        }
        ("Exclude", [all, some]) => {
            let (all, some) = (all.keys()?, some.keys()?);
            Shape::union(
                all.into_iter().filter(|key| !some.contains(key)).map(|key| Shape::Literal(key.into())),
            )
        }
        ("NonNullable", [inner]) => {
            Shape::union(inner.clone().members().into_iter().filter(|member| !matches!(member, Shape::Null)))
        }
        ("Readonly" | "Partial" | "Required" | "NoInfer", [inner]) => inner.clone(),
        _ => return None,
    })
}
