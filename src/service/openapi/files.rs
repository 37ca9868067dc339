//! A description's files as JSON, and `$ref` among them.

use indexmap::IndexMap;
use serde_json::Value as Json;
use url::Url;

use super::yaml::{self, parts_of};
use crate::lang::json::from_plain;
use crate::service::documents::{Documents, MOST_DOCUMENTS};
use crate::service::shape::spelt;

const LONGEST_CHAIN: usize = 100;

/// The first is the description itself. One that cannot be read matters only to what refers to it.
pub struct Files(IndexMap<Url, Result<Json, String>>);

/// A part of a file, and the file's number.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub json: &'a Json,
    file: usize,
}

fn parse(text: &str) -> Result<Json, String> {
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text).map_err(|error| format!("invalid JSON: {error}"));
    }
    yaml::parse(text).map_err(|error| format!("invalid YAML: {error}"))
}

fn references<'a>(json: &'a Json, found: &mut Vec<&'a str>) {
    found.extend(json.get("$ref").and_then(Json::as_str).filter(|it| !it.starts_with('#')));
    parts_of(json).for_each(|part| references(part, found));
}

/// A name that YAML may have read as a number or a flag.
pub fn spelling(json: &Json) -> String {
    spelt(&from_plain(json))
}

fn file_of(base: &Url, reference: &str) -> Option<Url> {
    base.join(reference.split('#').next()?).ok()
}

impl Files {
    pub fn read(documents: &Documents, text: &str) -> Result<Self, String> {
        let (mut files, mut done) = (IndexMap::from([(documents.root.clone(), Ok(parse(text)?))]), 0);
        while let Some((base, json)) = files.get_index(done) {
            let mut found = Vec::new();
            json.iter().for_each(|json| references(json, &mut found));
            for url in found.into_iter().filter_map(|it| file_of(base, it)).collect::<Vec<_>>() {
                if files.len() > MOST_DOCUMENTS {
                    return Err(format!("it refers to more files than the limit of {MOST_DOCUMENTS}"));
                }
                files.entry(url).or_insert_with_key(|url| parse(&documents.text(url)?));
            }
            done += 1;
        }
        Ok(Self(files))
    }

    pub fn root(&self) -> Node<'_> {
        Node { json: self.0[0].as_ref().unwrap_or(&Json::Null), file: 0 }
    }

    /// What the node's `$ref` names, if it has one.
    pub fn target<'a>(&'a self, node: Node<'a>) -> Result<Option<Node<'a>>, String> {
        let Some(reference) = node.text("$ref") else { return Ok(None) };
        let broken = |cause: &str| format!("`$ref: {reference}`, which cannot be read: {cause}");
        let base = self.0.get_index(node.file).map(|it| it.0);
        let url = base.and_then(|base| {
            if reference.starts_with('#') { Some(base.clone()) } else { file_of(base, reference) }
        });
        let (file, _, json) =
            url.and_then(|url| self.0.get_full(&url)).ok_or_else(|| broken("it is no address"))?;
        let pointer = percent_encoding::percent_decode_str(reference.split_once('#').map_or("", |it| it.1))
            .decode_utf8_lossy();
        let json = json
            .as_ref()
            .map_err(|cause| broken(cause))?
            .pointer(&pointer)
            .ok_or_else(|| broken("nothing is there"))?;
        Ok(Some(Node { json, file }))
    }

    /// The end of a chain of references.
    pub fn resolved<'a>(&'a self, mut node: Node<'a>) -> Result<Node<'a>, String> {
        for _ in 0..LONGEST_CHAIN {
            match self.target(node)? {
                Some(next) => node = next,
                None => return Ok(node),
            }
        }
        Err("a `$ref` that leads back to itself".into())
    }
}

impl<'a> Node<'a> {
    pub fn get(self, key: &str) -> Option<Self> {
        self.json.get(key).map(|json| Self { json, ..self })
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.json.get(key)?.as_str()
    }

    pub fn flag(self, key: &str) -> bool {
        self.json[key] == true || self.json[key] == "true"
    }

    /// Descriptions often put a number in quotes.
    pub fn number(self, key: &str) -> Option<f64> {
        self.json[key]
            .as_f64()
            .or_else(|| self.json[key].as_str()?.trim().parse().ok())
            .filter(|own| own.is_finite())
    }

    pub fn items(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.json[key].as_array().into_iter().flatten().map(move |json| Self { json, ..self })
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let fields = self.json.as_object().into_iter().flatten();
        fields.map(move |(name, json)| (name.as_str(), Self { json, ..self }))
    }

    /// The items of an array, or the values of an object.
    pub fn parts(self) -> impl Iterator<Item = Self> + use<'a> {
        parts_of(self.json).map(move |json| Self { json, ..self })
    }

    pub fn entries(self, key: &str) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        self.get(key).into_iter().flat_map(Self::fields)
    }

    /// The same for the same part of the same file.
    pub fn identity(self) -> usize {
        std::ptr::from_ref(self.json).addr()
    }
}
