//! Values as JSON, without loss. What JSON lacks is an object with one `$` key: `{"$float": "nan"}`.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::time::{DAY, Duration, Moment, SECOND};
use super::{Object, Recipe, Row, Typed, Value, limits};

/// The largest integer that every JSON reader keeps exact.
pub const SAFE_INTEGER: i64 = (1 << 53) - 1;

/// A value for a report: every integer is a JSON number, however long.
pub struct Readable<'a>(pub &'a Value);

impl Serialize for Readable<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Int(n) => out.serialize_i64(*n),
            Value::Member(member) => out.serialize_str(&member.0),
            Value::Moment(moment) => out.serialize_str(&moment.iso_text()),
            Value::Duration(duration) => duration.count_of(DAY).serialize(out),
            Value::Typed(typed) => Readable(&typed.value).serialize(out),
            Value::Object(object) if let Some(shown) = object.shown() => Readable(shown).serialize(out),
            Value::Object(_) | Value::Recipe(_) => out.collect_str(&self.0),
            Value::Fraction(number) => Value::Float(super::fraction::to_float(number)).serialize(out),
            Value::Big(n) => RawValue::from_string(n.to_string()).map_err(S::Error::custom)?.serialize(out),
            Value::Record(fields) if has_plain_keys(fields) => {
                out.collect_map(fields.iter().map(|(key, value)| (&key.0, Readable(value))))
            }
            other => match other.as_list() {
                Some(items) => out.collect_seq(items.iter().map(Readable)),
                None => other.serialize(out),
            },
        }
    }
}

/// JSON for a program that knows nothing of mumt: a decimal is a number, and a date is text.
pub struct Plain<'a>(pub &'a Value);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match (self.0, self.0.as_list()) {
            (Value::Decimal(_), _) => {
                RawValue::from_string(self.0.to_python_str()).map_err(S::Error::custom)?.serialize(out)
            }
            (Value::Date(_), _) => out.serialize_str(&self.0.to_python_str()),
            _ if let Some(plain) = self.0.time_as_plain() => plain.serialize(out),
            (Value::Record(fields), _) => {
                out.collect_map(fields.iter().map(|(key, field)| (key.0.to_plain_text(), Plain(field))))
            }
            (_, Some(items)) => out.collect_seq(items.iter().map(Plain)),
            _ => Readable(self.0).serialize(out),
        }
    }
}

/// The value of JSON from a program that knows nothing of mumt, where a `$` key means nothing.
pub fn from_plain(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Array(items) => Value::list(items.iter().map(from_plain)),
        serde_json::Value::Object(fields) => {
            Value::record(fields.iter().map(|(key, field)| (key.as_str().into(), from_plain(field))))
        }
        scalar => Value::deserialize(scalar).unwrap_or_default(),
    }
}

/// As [`from_plain`], from text, in which an integer may have any length.
pub fn parse_plain(text: &str) -> serde_json::Result<Value> {
    let json = serde_json::from_str(text)?;
    Ok(match json {
        _ if !has_long_number(text) => from_plain(&json),
        serde_json::Value::Array(_) => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            Value::List(items.iter().map(|item| parse_plain(item.get())).collect::<Result<_, _>>()?)
        }
        serde_json::Value::Object(_) => {
            let fields: indexmap::IndexMap<String, &RawValue> = serde_json::from_str(text)?;
            let field = |(key, text): (String, &RawValue)| Ok((key.into(), parse_plain(text.get())?));
            Value::record(fields.into_iter().map(field).collect::<Result<Vec<_>, _>>()?)
        }
        _ => text.trim().parse::<BigInt>().map_or_else(|_| from_plain(&json), Value::from),
    })
}

/// Whether the text may have an integer that the JSON library would round to a float.
pub fn has_long_number(text: &str) -> bool {
    text.as_bytes().split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() >= 19)
}

pub fn has_plain_keys(fields: &super::Record) -> bool {
    fields
        .keys()
        .all(|key| key.0.as_object().is_none() && key.0.as_text().is_some_and(|name| !name.starts_with('$')))
}

pub fn tagged<S: Serializer>(out: S, tag: &str, content: &impl Serialize) -> Result<S::Ok, S::Error> {
    out.collect_map([(tag, content)])
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => out.serialize_unit(),
            Self::Bool(flag) => out.serialize_bool(*flag),
            Self::Int(n) if n.unsigned_abs() <= SAFE_INTEGER as u64 => out.serialize_i64(*n),
            Self::Int(_) | Self::Big(_) => tagged(out, "$int", &self.to_string()),
            Self::Float(x) if x.is_finite() => out.serialize_f64(*x),
            Self::Float(_) => tagged(out, "$float", &self.to_string()),
            Self::Decimal(_) => tagged(out, "$decimal", &self.to_python_str()),
            Self::Fraction(_) => tagged(out, "$fraction", &self.to_python_str()),
            Self::Date(_) => tagged(out, "$date", &self.to_python_str()),
            Self::Moment(moment) => tagged(out, "$datetime", &(moment.iso_text(), moment.zone.as_deref())),
            Self::Duration(duration) => tagged(out, "$duration", &duration_parts(duration)),
            Self::Recipe(recipe) => {
                tagged(out, "$recipe", &(recipe.step, &*recipe.name, &recipe.args, recipe.names.as_deref()))
            }
            Self::Object(object) => tagged(out, "$object", &described(object)),
            Self::Array(array) => tagged(out, "$array", &(&*array.dtype, self.to_lists())),
            Self::Text(text) => out.serialize_str(text),
            Self::Bytes(bytes) => tagged(out, "$bytes", &const_hex::encode(bytes)),
            Self::List(items) | Self::View(items) => out.collect_seq(items.iter()),
            Self::Row(row) => out.collect_seq(&row.items),
            Self::Set(items) => tagged(out, "$set", &items.iter().map(|key| &key.0).collect::<Vec<_>>()),
            Self::Record(fields) => {
                let pairs = fields.iter().map(|(key, value)| (&key.0, value));
                if has_plain_keys(fields) {
                    out.collect_map(pairs)
                } else {
                    tagged(out, "$map", &pairs.collect::<Vec<_>>())
                }
            }
            Self::Typed(typed) => typed.value.serialize(out),
            Self::Bounded(..) | Self::Member(_) => self.bare().serialize(out),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, n: i64) -> Result<Value, E> {
        Ok(Value::Int(n))
    }

    fn visit_u64<E>(self, n: u64) -> Result<Value, E> {
        Ok(i64::try_from(n).map_or_else(|_| BigInt::from(n).into(), Value::Int))
    }

    fn visit_f64<E>(self, x: f64) -> Result<Value, E> {
        Ok(Value::Float(x))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, input: A) -> Result<Value, A::Error> {
        let items = Vec::<Value>::deserialize(SeqAccessDeserializer::new(input))?;
        Ok(match items.split_first() {
            Some((Value::Typed(mark), items))
                if mark.maker.as_deref() == Some("tuple") && mark.value == Value::None =>
            {
                mark.with_value(Value::List(items.into()))
            }
            _ => Value::List(items.into()),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let mut fields: Vec<(Value, Value)> = Vec::new();
        while let Some(field) = input.next_entry()? {
            fields.push(field);
        }
        match &fields[..] {
            [(Value::Text(tag), content)] if tag.starts_with('$') => untag(tag, content)
                .ok_or_else(|| A::Error::custom(format!("{tag} cannot hold {}", content.abridged(40)))),
            _ => Ok(Value::record(fields)),
        }
    }
}

/// Seconds and microseconds.
pub fn duration_parts(duration: &Duration) -> Value {
    Value::list([Value::Int(duration.microseconds().div_euclid(SECOND) as i64), duration.past_second()])
}

fn described(object: &Object) -> Value {
    let fields = [
        ("class", Some(object.class.as_str().into())),
        ("view", object.view.clone()),
        ("content", object.content.clone()),
        ("state", Some(object.state.clone())),
        ("text", object.text.clone().map(Value::from)),
        ("is_table", Some(Value::Bool(object.is_table))),
    ];
    Value::record(fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))))
}

fn typed(value: &Value, maker: Option<&str>, class: Option<&str>) -> Value {
    let [maker, class] = [maker, class].map(|name| name.map(Arc::from));
    Value::Typed(Arc::new(Typed { value: value.clone(), maker, class, home: None, recipe: None }))
}

/// The value of `{tag: content}`.
pub fn untag(tag: &str, content: &Value) -> Option<Value> {
    let pairs = || -> Option<Vec<(Value, Value)>> {
        let pair = |item: &Value| item.as_list()?.as_array().map(|[key, value]| (key.clone(), value.clone()));
        content.as_list()?.iter().map(pair).collect()
    };
    Some(match tag {
        "$int" => {
            let digits =
                content.as_text().filter(|digits| digits.len() as u64 <= limits::INTEGER_BITS / 3)?;
            digits.parse::<BigInt>().ok()?.into()
        }
        "$decimal" => super::decimal::parse(content.as_text()?)?.into(),
        "$fraction" => super::fraction::parse(content.as_text()?)?.into(),
        "$member" => {
            let [Value::Text(name), value] = content.as_list()? else { return None };
            Value::Member(Arc::new((name.clone(), value.bare().clone())))
        }
        "$datetime" | "$zoned" => {
            let [text, zone] = content.as_list()? else { return None };
            // A calendar that mumt does not have leaves it as text.
            Moment::parse(text.as_text()?, zone.as_text())
                .map_or(text.clone(), |moment| Moment { ignores_wall: tag == "$zoned", ..moment }.into())
        }
        "$instant" => Moment::parse_instant(content.as_text()?).map_or(content.clone(), Value::from),
        "$duration" => {
            let [seconds, microseconds] = content.as_list()? else { return None };
            let rest = microseconds.as_f64().filter(|count| count.abs() < 9e12)?;
            let whole = Duration::new(i128::from(seconds.as_i64()?) * SECOND);
            Duration { nanoseconds: whole.nanoseconds + (1000.0 * rest).round() as i128 }.into()
        }
        "$recipe" => {
            let [step, Value::Text(name), args, names] = content.as_list()? else { return None };
            let step = serde_json::from_value(step.as_text()?.into()).ok()?;
            let names = names.as_list().map(|names| names.iter().map(Value::to_python_str).collect());
            Recipe { step, name: name.clone(), args: args.as_list()?.into(), names, home: None }.into()
        }
        "$object" => Value::Object(Arc::new(Object {
            class: content.get("class")?.as_text()?.into(),
            view: content.get("view").cloned(),
            content: content.get("content").cloned(),
            state: content.get("state").cloned().unwrap_or_default(),
            unread: content.get("unread").and_then(Value::as_text).map(Arc::from),
            has_equality: content.get("has_equality").is_some_and(Value::truthy),
            holds_equality: content.get("holds_equality").is_some_and(Value::truthy),
            is_loose: content.get("is_loose").is_some_and(Value::truthy),
            text: content.get("text").and_then(Value::as_text).map(String::from),
            has_fields: content.get("has_fields").is_some_and(Value::truthy),
            is_table: content.get("is_table").is_some_and(Value::truthy),
            recipe: None,
        })),
        "$typed" => typed(content, None, None),
        "$tuple" => typed(content, Some("tuple"), None),
        "$as" => {
            let [maker, value] = content.as_list()? else { return None };
            typed(value, Some(maker.as_text()?), None)
        }
        "$enum" => {
            let [class, value] = content.as_list()? else { return None };
            typed(value, None, Some(class.as_text()?))
        }
        "$date" => Value::Date(content.as_text()?.parse().ok()?),
        "$array" => content.as_list()?.get(1)?.to_array(&content.as_list()?[0].as_text()?.into()),
        "$packed" => super::packing::unpacked(content)?,
        "$float" => Value::Float(content.as_text()?.parse().ok()?),
        "$bytes" => Value::Bytes(const_hex::decode(content.as_text()?).ok()?.into()),
        "$set" => Value::set(content.as_list()?.iter().cloned()),
        "$map" => Value::record(pairs()?),
        "$row" => {
            let (names, items) =
                pairs()?.into_iter().map(|(name, item)| (name.to_python_str(), item)).unzip();
            Value::Row(Arc::new(Row { names, items }))
        }
        _ => return None,
    })
}
