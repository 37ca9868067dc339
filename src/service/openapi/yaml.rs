//! YAML as JSON. An integer may have any size, and a number in an `enum` keeps its spelling: `1.10` may be a version.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value as Json};

pub fn parse(text: &str) -> Result<Json, yaml_serde::Error> {
    let read = |known| Part { known, is_option: false }.deserialize(yaml_serde::Deserializer::from_str(text));
    // The library gives a spelling only if it is asked for text, so a first reading finds where the numbers are.
    let first = read(&Json::Null)?;
    let mut json = if has_fractional_option(&first) { read(&first)? } else { first };
    merge(&mut json);
    Ok(json)
}

/// The items of an array, or the values of an object.
pub fn parts_of(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten().chain(json.as_object().into_iter().flat_map(Map::values))
}

fn has_fractional_option(json: &Json) -> bool {
    json["enum"].as_array().into_iter().flatten().chain([&json["const"]]).any(Json::is_f64)
        || parts_of(json).any(has_fractional_option)
}

/// Gives each map the keys of those under its `<<`, unless it has them.
fn merge(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(merge),
        Json::Object(fields) => {
            fields.values_mut().for_each(merge);
            let given = fields.shift_remove("<<").unwrap_or_default();
            let others = given.as_array().map_or(std::slice::from_ref(&given), Vec::as_slice);
            for (key, value) in others.iter().filter_map(Json::as_object).flatten() {
                fields.entry(key).or_insert_with(|| value.clone());
            }
        }
        _ => {}
    }
}

#[derive(Clone, Copy)]
struct Part<'a> {
    /// What the first reading found here.
    known: &'a Json,
    /// It is an `enum` or a `const`, or in one.
    is_option: bool,
}

impl<'de> DeserializeSeed<'de> for Part<'_> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Json, D::Error> {
        if !(self.is_option && self.known.is_f64()) {
            return input.deserialize_any(self);
        }
        // A schema of numbers reads such text as a number again.
        let spelling = String::deserialize(input)?;
        let printed = self.known.to_string();
        let is_other = spelling != printed && spelling.parse::<serde_json::Number>().is_ok();
        Ok(if is_other { spelling.into() } else { self.known.clone() })
    }
}

impl<'de> Visitor<'de> for Part<'_> {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_none<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, n: i64) -> Result<Json, E> {
        Ok(n.into())
    }

    fn visit_u64<E>(self, n: u64) -> Result<Json, E> {
        Ok(n.into())
    }

    fn visit_i128<E>(self, n: i128) -> Result<Json, E> {
        Ok((n as f64).into())
    }

    fn visit_u128<E>(self, n: u128) -> Result<Json, E> {
        Ok((n as f64).into())
    }

    fn visit_f64<E>(self, x: f64) -> Result<Json, E> {
        Ok(x.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Json, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(Part { known: &self.known[items.len()], ..self })? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Json, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = input.next_key::<String>()? {
            let part = Part { known: &self.known[&key], is_option: key == "enum" || key == "const" };
            fields.insert(key, input.next_value_seed(part)?);
        }
        Ok(fields.into())
    }

    /// A value with a tag of its author's own.
    fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<Json, A::Error> {
        input.variant::<String>()?.1.newtype_variant_seed(self)
    }
}
