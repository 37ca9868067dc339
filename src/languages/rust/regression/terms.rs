//! Code with its type, and the ways from one type to another.

use crate::lang::Value;
use crate::languages::framework::Code;
use crate::languages::rust::api::{Borrow, Type, Wrapper, escaped};

#[derive(Clone)]
pub enum Term {
    /// It takes the type that is asked of it.
    Known(Value),
    /// The code binds tightly, so that a method may follow it.
    Typed(String, Type),
}

pub fn whole() -> Type {
    Type::int("i128")
}

pub fn real() -> Type {
    Type::Float("f64".into())
}

/// The one type that stands for all which a relation could not tell from this one.
pub fn plain(own: &Type) -> Type {
    match own {
        Type::Int(_) | Type::Key | Type::Ordering | Type::NonZero(_) => whole(),
        Type::Float(_) => real(),
        Type::Char | Type::Text { .. } | Type::Parsed(..) | Type::Shown => Type::string(),
        Type::Ref(_, inner) | Type::Wrapper(_, inner) => plain(inner),
        Type::List(path, item) if path.ends_with("Set") => {
            Type::List("std::collections::BTreeSet".into(), plain(item).into())
        }
        Type::Slice(item)
        | Type::Array(item, _)
        | Type::List(_, item)
        | Type::Items(item)
        | Type::Range(item, _) => Type::vec(plain(item)),
        Type::Map(_, sides) => {
            Type::Map("std::collections::BTreeMap".into(), sides.clone().map(|side| plain(&side)).into())
        }
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(plain).collect()),
        Type::Option(inner) => Type::Option(plain(inner).into()),
        other => other.clone(),
    }
}

/// A type for two values that meet.
pub fn common(left: &Type, right: &Type) -> Type {
    match (plain(left), plain(right)) {
        (Type::Option(left), Type::Option(right)) => Type::Option(common(&left, &right).into()),
        (Type::Option(inner), other) | (other, Type::Option(inner)) => {
            Type::Option(common(&inner, &other).into())
        }
        (Type::List(path, left), Type::List(_, right)) => Type::List(path, common(&left, &right).into()),
        (Type::Phantom, other)
        | (_, other @ (Type::Float(_) | Type::Own(_) | Type::Tuple(_)))
        | (other, _) => other,
    }
}

impl Term {
    /// For a known value whose type nothing tells, such as an empty list's items, it is `Phantom`.
    pub fn kind(&self) -> Type {
        let of_all = |items: &mut dyn Iterator<Item = &Value>| {
            items
                .map(|item| Self::Known(item.clone()).kind())
                .fold(Type::Phantom, |all, own| common(&all, &own))
        };
        match self {
            Self::Typed(_, own) => own.clone(),
            Self::Known(Value::Bool(_)) => Type::Bool,
            Self::Known(Value::Int(_) | Value::Big(_)) => whole(),
            Self::Known(Value::Text(_)) => Type::string(),
            Self::Known(Value::Bytes(_)) => Type::vec(Type::int("u8")),
            Self::Known(Value::Duration(_)) => Type::Duration,
            Self::Known(Value::None) => Type::Option(Type::Phantom.into()),
            Self::Known(Value::Set(items)) => Type::List(
                "std::collections::BTreeSet".into(),
                of_all(&mut items.iter().map(|own| &own.0)).into(),
            ),
            Self::Known(Value::Record(fields)) => {
                let sides = [of_all(&mut fields.keys().map(|key| &key.0)), of_all(&mut fields.values())];
                Type::Map("std::collections::BTreeMap".into(), sides.into())
            }
            Self::Known(value) => {
                value.as_list().map_or(real(), |items| Type::vec(of_all(&mut items.iter())))
            }
        }
    }

    pub fn plain(&self) -> Result<(String, Type), String> {
        let own = plain(&self.kind());
        Ok((self.to(&own)?, own))
    }

    /// Its items, as a `Vec` of a plain type.
    pub fn items(&self) -> Result<(String, Type), String> {
        match self.plain()? {
            (code, Type::List(path, item)) if path == "Vec" => Ok((code, *item)),
            (code, Type::List(_, item)) => Ok((format!("Vec::from_iter({code})"), *item)),
            (code, Type::Map(_, sides)) => {
                Ok((format!("Vec::from_iter({code}.into_keys())"), sides[0].clone()))
            }
            (code, Type::Text { .. }) => {
                Ok((format!("Vec::from_iter({code}.chars().map(String::from))"), Type::string()))
            }
            (code, Type::Option(inner)) => Self::Typed(format!("{code}.unwrap()"), *inner).items(),
            (_, other) => Err(format!("a `{other}` has no items")),
        }
    }

    /// Code of this type.
    pub fn to(&self, wanted: &Type) -> Code {
        match self {
            Self::Known(value) => {
                literal(value, wanted, &|_| Err("an object is within another value".into()))
            }
            Self::Typed(code, own) => converted(code, own, wanted),
        }
    }
}

fn written(own: &Type) -> Code {
    own.written().ok_or(format!("the type `{own}` cannot be written"))
}

/// `object` writes the recipes within the value.
pub fn literal(value: &Value, wanted: &Type, object: &dyn Fn(&Value) -> Result<Term, String>) -> Code {
    let misfit = || format!("{} is no `{wanted}`", value.abridged(40));
    let items = |item: &Type| {
        let all = value.items().map_err(|_| misfit())?;
        all.iter().map(|own| literal(own, item, object)).collect::<Result<Vec<_>, _>>()
    };
    let number = |text: String| if text.starts_with('-') { format!("({text})") } else { text };
    Ok(match (value, wanted) {
        (Value::Recipe(_), _) => object(value)?.to(wanted)?,
        (Value::None, Type::Option(_)) => "None".into(),
        (_, Type::Option(inner)) => format!("Some({})", literal(value, inner, object)?),
        (_, Type::Result(sides)) => format!("Ok({})", literal(value, &sides[0], object)?),
        (_, Type::Phantom) => "Default::default()".into(),
        (Value::Bool(flag), Type::Bool) => flag.to_string(),
        (_, Type::Int(name)) if name == "i128" && value.as_big().is_some_and(|own| own.bits() > 127) => {
            return Err(misfit());
        }
        (_, Type::Int(_) | Type::Key) => {
            number(format!("{}{}", value.as_big().ok_or_else(misfit)?, written(wanted)?))
        }
        (_, Type::Float(name)) => match value.as_f64().ok_or_else(misfit)? {
            x if x.is_finite() => number(format!("{x:?}{name}")),
            x => format!("({:?}{name} / 0.0)", if x.is_nan() { 0.0 } else { x.signum() }),
        },
        (Value::Text(text), Type::Ref(Borrow::Shared | Borrow::Static, inner))
            if inner.owned() == Type::string() && **inner != Type::string() =>
        {
            format!("{text:?}")
        }
        (Value::Text(text), Type::Text { owned, .. }) => format!("{owned}::from({text:?})"),
        (Value::Text(text), Type::Char | Type::Parsed(..)) => {
            format!("{text:?}.parse::<{}>().ok()?", written(wanted)?)
        }
        (Value::Text(name), Type::Own(own)) if own.names.iter().flatten().any(|own| own == &**name) => {
            format!("{}::{}", own.path, escaped(name))
        }
        (Value::Text(text), _) if wanted.is_bytes() => {
            literal(&Value::Bytes(text.as_bytes().into()), wanted, object)?
        }
        (Value::Duration(span), Type::Duration) => {
            format!("std::time::Duration::from_micros({})", span.microseconds())
        }
        (Value::None, Type::Tuple(_)) => "()".into(),
        (_, Type::Tuple(parts)) => {
            let given = value.as_list().filter(|own| own.len() == parts.len()).ok_or_else(misfit)?;
            format!(
                "({})",
                given
                    .iter()
                    .zip(parts)
                    .map(|(own, part)| Ok(literal(own, part, object)? + ", "))
                    .collect::<Code>()?
            )
        }
        (_, Type::Range(end, has_end)) => {
            format!("({})", items(end)?.join(if *has_end { "..=" } else { ".." }))
        }
        (_, Type::Array(item, _)) => format!("[{}]", items(item)?.join(", ")),
        (_, Type::List(path, item)) if path == "Vec" => match items(item)? {
            all if all.is_empty() => format!("{}::new()", written(wanted)?),
            all => format!("vec![{}]", all.join(", ")),
        },
        (_, Type::List(_, item)) => format!("{}::from([{}])", written(wanted)?, items(item)?.join(", ")),
        (Value::Record(fields), Type::Map(_, sides)) => {
            let pairs =
                Value::list(fields.iter().map(|(key, field)| Value::list([key.0.clone(), field.clone()])));
            format!(
                "{}::from({})",
                written(wanted)?,
                literal(&pairs, &Type::Array(Type::Tuple(sides.to_vec()).into(), None), object)?
            )
        }
        (_, Type::Ref(_, inner) | Type::Wrapper(_, inner)) => {
            converted(&literal(value, &inner.owned(), object)?, &inner.owned(), wanted)?
        }
        (_, Type::Items(item)) => {
            format!("{}.into_iter()", literal(value, &Type::vec((**item).clone()), object)?)
        }
        (_, Type::Reader) => {
            format!("std::io::Cursor::new({})", literal(value, &Type::vec(Type::int("u8")), object)?)
        }
        (_, Type::NonZero(_) | Type::Ordering) => {
            converted(&literal(value, &whole(), object)?, &whole(), wanted)?
        }
        _ => return Err(misfit()),
    })
}

/// Where a value does not fit, the relation says nothing, as it would not in a check.
fn converted(code: &str, own: &Type, wanted: &Type) -> Code {
    use Type::*;
    let each = |iterator: String, item: &Type, new: &Type| {
        let one = converted("x", item, new)?;
        Ok::<_, String>(format!("{iterator}.map(|x| Some({one})).collect::<Option<{}>>()?", written(wanted)?))
    };
    let shared = |inner: &Type| Ref(Borrow::Shared, inner.clone().into());
    Ok(match (own, wanted) {
        _ if own == wanted
            || (own.written().is_some() && own.written() == wanted.written() && !matches!(own, Items(_))) =>
        {
            code.into()
        }
        (Ref(_, from), Ref(Borrow::Shared, to)) if from == to => format!("(&*{code})"),
        (_, Ref(borrow, inner)) => {
            let (owned, sign) = (
                converted(code, own, &inner.owned())?,
                if *borrow == Borrow::Mutable { "&mut " } else { "&" },
            );
            format!("({sign}{}{owned})", if inner.owned() == **inner { "" } else { "*" })
        }
        (Option(from), Option(to)) => {
            format!("(match {code} {{ Some(x) => Some({}), None => None }})", converted("x", from, to)?)
        }
        (Ref(_, inner), _) => match &**inner {
            Ref(..) => converted(&format!("(*{code})"), inner, wanted)?,
            _ => converted(&format!("ToOwned::to_owned(&*{code})"), &inner.owned(), wanted)?,
        },
        (_, Option(to)) => format!("Some({})", converted(code, own, to)?),
        (Option(from), _) => converted(
            &format!("{code}{}", if from.class().is_some() { "?" } else { ".unwrap()" }),
            from,
            wanted,
        )?,
        (Wrapper(self::Wrapper::Wrapping | self::Wrapper::Reverse, inner), _) => {
            converted(&format!("{code}.0"), inner, wanted)?
        }
        (Wrapper(_, inner), _) => converted(&format!("(&*{code})"), &shared(inner), wanted)?,
        (_, Wrapper(wrapper, inner)) => {
            let maker = match wrapper {
                self::Wrapper::Wrapping | self::Wrapper::Reverse => wrapper.path(),
                self::Wrapper::Cow => format!("{}::Owned", written(wanted)?),
                _ => format!("{}::from", written(wanted)?),
            };
            format!("{maker}({})", converted(code, own, &inner.owned())?)
        }
        (NonZero(inner), _) => converted(&format!("{code}.get()"), inner, wanted)?,
        (_, NonZero(inner)) => format!("{}::new({})?", written(wanted)?, converted(code, own, inner)?),
        (Int(_), Ordering) => format!("{code}.cmp(&0)"),
        (Ordering | Bool, Int(name)) | (Int(_) | Key | Float(_), Float(name)) => {
            format!("({code} as {name})")
        }
        (Int(_) | Key, Int(name)) if name == "i128" && *own != Type::int("u128") => {
            format!("({code} as i128)")
        }
        // A value that does not fit would end the test with no verdict.
        (Int(_), Int(name)) if name == "i128" => {
            return Err("it computes with a `u128`, which an `i128` may not hold".into());
        }
        (Int(_) | Key, Int(_) | Key) => {
            format!("<{} as std::convert::TryFrom<_>>::try_from({code}).ok()?", written(wanted)?)
        }
        (Text { owned: "String", .. }, Char | Parsed(..)) => {
            format!("{code}.parse::<{}>().ok()?", written(wanted)?)
        }
        (Text { owned: "String", .. }, _) if wanted.is_bytes() => format!("{code}.into_bytes()"),
        (Char | Parsed(..) | Shown | Text { owned: "String", .. }, Text { owned, .. }) => {
            format!("{owned}::from({code}.to_string())")
        }
        (Text { .. }, Text { .. }) => format!("{code}.display().to_string()"),
        (Range(end, has_end), List(..)) => {
            let ends = if *has_end { "r.into_inner()" } else { "(r.start, r.end)" };
            converted(
                &format!("({{ let r = {code}; let (a, b) = {ends}; vec![a, b] }})"),
                &Type::vec((**end).clone()),
                wanted,
            )?
        }
        (List(..), Range(end, has_end)) => {
            let ends = converted(code, own, &Type::vec((**end).clone()))?;
            format!("({{ let r = {ends}; r[0].clone()..{}r[1].clone() }})", if *has_end { "=" } else { "" })
        }
        (Tuple(from), Tuple(to)) if from.len() == to.len() => {
            let parts = from
                .iter()
                .zip(to)
                .enumerate()
                .map(|(at, (from, to))| Ok(converted(&format!("t.{at}"), from, to)? + ", "));
            format!("({{ let t = {code}; ({}) }})", parts.collect::<Code>()?)
        }
        (Array(from, _) | List(_, from) | Items(from), List(_, to)) => {
            each(format!("IntoIterator::into_iter({code})"), from, to)?
        }
        (Map(_, from), Map(_, to)) => {
            each(format!("{code}.into_iter()"), &Tuple(from.to_vec()), &Tuple(to.to_vec()))?
        }
        (_, Items(item)) => format!("{}.into_iter()", converted(code, own, &Type::vec((**item).clone()))?),
        _ => return Err(format!("a `{own}` cannot be given as a `{wanted}`")),
    })
}
