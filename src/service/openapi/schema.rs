//! JSON Schema, in the dialects of Swagger 2.0 and OpenAPI 3.0 and 3.1, into shapes.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value as Json;

use super::dialect;
use super::files::{Files, Node, spelling};
use crate::lang::Value;
use crate::lang::json::from_plain;
use crate::service::operation::Schemas;
use crate::service::shape::{
    Bound, DEEPEST_SCHEMA, Field, Kind, List, Place, Scalar, Shape, ShapeId, signed_range, unsigned_range,
};

const MOST_SHAPES: usize = 1_000_000;
/// To meet `minProperties`.
const MOST_MADE_UP_KEYS: usize = 1000;
/// For an object that names no property.
const MAP_KEYS: usize = 2;

/// One of the schemas that a value must satisfy at once.
#[derive(Clone, Copy)]
struct Part<'a> {
    node: Node<'a>,
    /// One of its `oneOf` or `anyOf` has been chosen, and is among the parts.
    is_settled: bool,
}

pub struct Reader<'a> {
    files: &'a Files,
    pub schemas: Schemas,
    known: HashMap<Vec<(usize, bool)>, ShapeId>,
    depth: usize,
}

fn alternatives(node: Node<'_>) -> Vec<Node<'_>> {
    node.items("oneOf").chain(node.items("anyOf")).collect()
}

fn numbers<'p>(parts: &'p [Part<'_>], key: &'p str) -> impl Iterator<Item = f64> + 'p {
    parts.iter().filter_map(move |part| part.node.number(key))
}

fn counts(parts: &[Part<'_>], [least, most]: [&str; 2]) -> (Option<usize>, Option<usize>) {
    (numbers(parts, least).map(|it| it as usize).max(), numbers(parts, most).map(|it| it as usize).min())
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, schemas: Schemas::default(), known: HashMap::new(), depth: 0 }
    }

    /// The shape of the values that satisfy all of `nodes`.
    pub fn shape(&mut self, nodes: &[Node<'a>]) -> ShapeId {
        self.joined(Vec::new(), nodes)
    }

    /// `parts`, and `nodes` with all that their `$ref` and `allOf` bring.
    fn flattened(&self, mut parts: Vec<Part<'a>>, nodes: &[Node<'a>]) -> Result<Vec<Part<'a>>, String> {
        let mut pending: Vec<Node<'a>> = nodes.iter().rev().copied().collect();
        let mut seen: IndexSet<usize> = parts.iter().map(|part| part.node.identity()).collect();
        let mut own = Vec::new();
        while let Some(node) = pending.pop() {
            if seen.insert(node.identity()) {
                let below: Vec<Node<'a>> =
                    self.files.target(node)?.into_iter().chain(node.items("allOf")).collect();
                // A bare reference adds nothing, and leaving it out lets all that name one schema share its shape.
                let says_more = node.json.as_object().is_none_or(|keys| {
                    keys.keys().any(|key| !matches!(key.as_str(), "$ref" | "allOf" | "description" | "title"))
                });
                let part = says_more.then_some(Part { node, is_settled: false });
                if below.is_empty() {
                    parts.extend(part)
                } else {
                    own.extend(part)
                }
                pending.extend(below.into_iter().rev());
            }
        }
        // What is inherited comes first.
        parts.extend(own.into_iter().rev());
        Ok(parts)
    }

    fn joined(&mut self, parts: Vec<Part<'a>>, nodes: &[Node<'a>]) -> ShapeId {
        let parts = match self.flattened(parts, nodes) {
            Err(construct) => return self.schemas.add(Shape::Unsupported(construct)),
            Ok(_) if self.depth > DEEPEST_SCHEMA || self.schemas.shapes.len() > MOST_SHAPES => {
                return self
                    .schemas
                    .add(Shape::Unsupported("schemas past the limits of depth and number".into()));
            }
            Ok(parts) => parts,
        };
        let key: Vec<_> = parts.iter().map(|part| (part.node.identity(), part.is_settled)).collect();
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let id = self.schemas.add(Shape::Any);
        self.known.insert(key, id);
        self.depth += 1;
        self.schemas.shapes[id] = self.read(parts).unwrap_or_else(Shape::Unsupported);
        self.depth -= 1;
        id
    }

    fn read(&mut self, mut parts: Vec<Part<'a>>) -> Result<Shape, String> {
        let is_nullable = parts.iter().any(|part| part.node.flag("nullable") || part.node.flag("x-nullable"));
        let mut kinds = Vec::new();
        if let Some(at) =
            parts.iter().position(|part| !part.is_settled && !alternatives(part.node).is_empty())
        {
            parts[at].is_settled = true;
            let is_present = |node: &Node<'a>| {
                self.files
                    .resolved(*node)
                    .is_ok_and(|it| parts.iter().any(|part| part.node.identity() == it.identity()))
            };
            // A subtype that inherits from the schema that lists it has made the choice already.
            if alternatives(parts[at].node).iter().any(is_present) {
                return self.read(parts);
            }
            for alternative in alternatives(parts[at].node) {
                let id = self.joined(parts.clone(), &[alternative]);
                let id = self.discriminated(id, parts[at].node, alternative);
                match &self.schemas.shapes[id] {
                    Shape::Either(inner) => kinds.extend(inner),
                    _ => kinds.push(id),
                }
            }
            if parts[at].node.get("oneOf").is_some() {
                kinds = kinds.iter().map(|&kind| self.set_apart(kind, &kinds)).collect();
            }
        } else {
            let types = types(&parts)?;
            if let ([only], false) = (&types[..], is_nullable) {
                return self.typed(only, &parts);
            }
            for name in types {
                let shape = self.typed(name, &parts).unwrap_or_else(Shape::Unsupported);
                kinds.push(self.schemas.add(shape));
            }
        }
        kinds.extend(is_nullable.then(|| self.schemas.add(Shape::Null)));
        Ok(Shape::Either(kinds))
    }

    /// A value of `oneOf` may match only one, so `id` goes without a field that would make it one of `rivals` too.
    fn set_apart(&mut self, id: ShapeId, rivals: &[ShapeId]) -> ShapeId {
        let Shape::Object(mut fields) = self.schemas.shapes[id].clone() else { return id };
        let (null, mut has_changed) = (self.schemas.add(Shape::Null), false);
        for &rival in rivals {
            let Shape::Object(theirs) = &self.schemas.shapes[rival] else { continue };
            let place =
                |it: &Field| fields.iter().position(|own| (&own.name, own.shape) == (&it.name, it.shape));
            let needed: Option<Vec<usize>> = theirs.iter().filter(|it| !it.is_optional).map(place).collect();
            if let Some(at) = needed.into_iter().flatten().find(|&at| fields[at].is_optional) {
                (fields[at].shape, has_changed) = (null, true);
            }
        }
        if has_changed { self.schemas.add(Shape::Object(fields)) } else { id }
    }

    /// The alternative's shape with the value that the parent's `discriminator` gives it.
    fn discriminated(&mut self, id: ShapeId, parent: Node<'a>, alternative: Node<'a>) -> ShapeId {
        let (Some(rule), Some(reference), Shape::Object(fields)) =
            (parent.get("discriminator"), alternative.text("$ref"), &self.schemas.shapes[id])
        else {
            return id;
        };
        let (name, mut fields) = (reference.rsplit('/').next().unwrap_or_default(), fields.clone());
        let mapped = rule
            .entries("mapping")
            .find(|(_, to)| to.json == reference || to.json == name)
            .map_or(name, |it| it.0);
        let Some(field) =
            fields.iter_mut().find(|field| Some(field.name.as_str()) == rule.text("propertyName"))
        else {
            return id;
        };
        if !matches!(&self.schemas.shapes[field.shape], Shape::Scalar(it) if it.options.len() == 1) {
            field.shape =
                self.schemas.add(Shape::Scalar(Scalar { options: vec![mapped.into()], ..Scalar::default() }));
        }
        field.is_optional = false;
        self.schemas.add(Shape::Object(fields))
    }

    fn typed(&mut self, name: &str, parts: &[Part<'a>]) -> Result<Shape, String> {
        if let Some(options) = options(name, parts) {
            return if options.is_empty() {
                Err("an `enum` that no value of its type is in".into())
            } else {
                Ok(Shape::Scalar(Scalar { options, ..Scalar::default() }))
            };
        }
        let every = |key: &str| parts.iter().filter_map(|part| part.node.get(key)).collect::<Vec<_>>();
        let text = |key: &str| parts.iter().find_map(|part| part.node.text(key));
        if let Some(keyword) =
            ["not", "if", "contains"].into_iter().find(|key| !every(key).is_empty() && name != "object")
        {
            return Err(format!("the keyword `{keyword}`"));
        }
        Ok(match name {
            "null" => Shape::Null,
            "any" => Shape::Any,
            "boolean" => Shape::Scalar(Scalar::of(Kind::Bool)),
            "file" => Shape::Scalar(Scalar::of(Kind::Bytes)),
            "integer" => Shape::Scalar(number(Kind::Int, parts, text("format"))),
            "number" => Shape::Scalar(number(Kind::Float, parts, text("format"))),
            "string" => {
                let is_file = text("contentMediaType") == Some("application/octet-stream");
                let format = text("format").or(text("contentEncoding")).or(is_file.then_some("binary"));
                let mut scalar = Scalar::formatted(format.unwrap_or_default());
                (scalar.min_length, scalar.max_length) = counts(parts, ["minLength", "maxLength"]);
                if let Some(pattern) = text("pattern").map(dialect::translated) {
                    scalar.narrow(dialect::lengthened(pattern, scalar.min_length.unwrap_or(0)));
                }
                Shape::Scalar(scalar)
            }
            "array" => {
                let fixed: Vec<Node<'a>> = parts
                    .iter()
                    .flat_map(|part| part.node.items("prefixItems").chain(part.node.items("items")))
                    .collect();
                if !fixed.is_empty() {
                    return Ok(Shape::Tuple(fixed.into_iter().map(|node| self.shape(&[node])).collect()));
                }
                let (min, max) = counts(parts, ["minItems", "maxItems"]);
                Shape::List(List {
                    item: self.shape(&every("items")),
                    min: min.unwrap_or(0),
                    max,
                    is_unique: parts.iter().any(|it| it.node.flag("uniqueItems")),
                })
            }
            "object" => Shape::Object(self.properties(parts)),
            other => return Err(format!("the type `{other}`")),
        })
    }

    fn properties(&mut self, parts: &[Part<'a>]) -> Vec<Field> {
        let mut all = IndexMap::<&str, Vec<Node<'a>>>::new();
        parts
            .iter()
            .flat_map(|part| part.node.entries("properties"))
            .for_each(|(name, node)| all.entry(name).or_default().push(node));
        let required: IndexSet<String> = parts
            .iter()
            .flat_map(|part| part.node.items("required"))
            .map(|name| spelling(name.json))
            .collect();
        required.iter().for_each(|name| _ = all.entry(name).or_default());
        all.retain(|_, nodes| {
            !self
                .flattened(Vec::new(), nodes)
                .is_ok_and(|parts| parts.iter().any(|part| part.node.flag("readOnly")))
        });
        let field = |(name, nodes): (&str, Vec<Node<'a>>)| Field {
            is_optional: !required.contains(name),
            ..Field::new(name, self.shape(&nodes), Place::Property)
        };
        let mut fields: Vec<Field> = all.into_iter().map(field).collect();
        let (least, most) = counts(parts, ["minProperties", "maxProperties"]);
        let least = least.unwrap_or(0).min(MOST_MADE_UP_KEYS);
        let lacking = least.saturating_sub(fields.iter().filter(|it| !it.is_optional).count());
        fields.iter_mut().filter(|it| it.is_optional).take(lacking).for_each(|it| it.is_optional = false);
        let others: Vec<Node<'a>> =
            parts.iter().filter_map(|it| it.node.get("additionalProperties")).collect();
        let rules_names =
            |it: &Part<'a>| it.node.get("propertyNames").or(it.node.get("patternProperties")).is_some();
        let is_map = fields.is_empty() && !others.is_empty() && others.iter().all(|it| *it.json != false);
        let drawn =
            if is_map && !parts.iter().any(rules_names) { MAP_KEYS.min(most.unwrap_or(MAP_KEYS)) } else { 0 };
        let place = if fields.is_empty() { Place::Entry } else { Place::Property };
        for number in fields.len()..least.max(drawn) {
            let field = Field::new(&format!("key{}", number + 1), self.shape(&others), place.clone());
            fields.push(Field { is_optional: number >= least, ..field });
        }
        fields
    }
}

/// The types that all parts allow, or the one that their other keywords imply.
fn types<'a>(parts: &[Part<'a>]) -> Result<Vec<&'a str>, String> {
    let named = |part: &Part<'a>| {
        let listed = part.node.items("type").map(|it| it.json.as_str().unwrap_or("null"));
        Some(part.node.text("type").into_iter().chain(listed).collect::<Vec<_>>())
            .filter(|names| !names.is_empty())
    };
    let shared = |a: Vec<&'a str>, b: Vec<&'a str>| {
        let allows = |names: &[&str], name: &str| {
            names.contains(&name) || (name == "integer" && names.contains(&"number"))
        };
        let common = a.iter().chain(&b).copied().filter(|name| allows(&a, name) && allows(&b, name));
        Vec::from_iter(common.collect::<IndexSet<_>>())
    };
    let implied = [
        ("properties", "object"),
        ("additionalProperties", "object"),
        ("items", "array"),
        ("minimum", "number"),
        ("maximum", "number"),
        ("pattern", "string"),
        ("maxLength", "string"),
        ("format", "string"),
    ];
    let has = |key: &str| parts.iter().any(|part| part.node.get(key).is_some());
    match parts.iter().filter_map(named).reduce(shared) {
        _ if parts.iter().any(|part| *part.node.json == false) => Err("a schema that allows nothing".into()),
        Some(types) if types.is_empty() => Err("an `allOf` whose types contradict each other".into()),
        Some(types) => Ok(types),
        None => Ok(vec![implied.iter().find(|(key, _)| has(key)).map_or("any", |(_, name)| name)]),
    }
}

/// The values of type `name` that every `enum` and `const` has, if there is one.
fn options(name: &str, parts: &[Part<'_>]) -> Option<Vec<Value>> {
    let fitted = |json: &Json| match (name, json) {
        // YAML reads an unquoted 1 or true as no string, and its older version read `on` as true.
        ("string", Json::Number(_) | Json::Bool(_)) => Some(json.to_string().into()),
        ("boolean", Json::String(word)) => ["off", "on", "no", "yes", "false", "true"]
            .iter()
            .position(|it| word.eq_ignore_ascii_case(it))
            .map(|at| Value::Bool(at % 2 == 1)),
        ("integer" | "number", Json::String(digits)) => {
            serde_json::from_str(digits).ok().filter(Value::is_number)
        }
        ("any", _)
        | ("null", Json::Null)
        | ("string", Json::String(_))
        | ("boolean", Json::Bool(_))
        | ("integer" | "number", Json::Number(_))
        | ("array", Json::Array(_))
        | ("object", Json::Object(_)) => Some(from_plain(json)),
        _ => None,
    };
    let listed = |part: &Part<'_>| {
        let all: Vec<Node<'_>> = part.node.get("const").into_iter().chain(part.node.items("enum")).collect();
        (!all.is_empty() && name != "null")
            .then(|| all.iter().filter_map(|it| fitted(it.json)).collect::<Vec<Value>>())
    };
    parts.iter().filter_map(listed).reduce(|a, b| a.into_iter().filter(|it| b.contains(it)).collect())
}

fn number(kind: Kind, parts: &[Part<'_>], format: Option<&str>) -> Scalar {
    let mut scalar =
        Scalar { step: numbers(parts, "multipleOf").find(|step| *step > 0.0), ..Scalar::of(kind) };
    let bits = |prefix: &str| {
        format?.strip_prefix(prefix)?.parse::<i32>().ok().filter(|bits| (1..=64).contains(bits))
    };
    scalar.capacity = bits("int").map(signed_range).or(bits("uint").map(unsigned_range));
    for node in parts.iter().map(|part| part.node) {
        // The exclusive keyword is a flag on the other until 3.0, and a bound of its own from 3.1.
        let bounds = |plain: &str, exclusive: &str| {
            let flagged = node.number(plain).map(|at| Bound { at, is_exclusive: node.flag(exclusive) });
            flagged.into_iter().chain(node.number(exclusive).map(|at| Bound { at, is_exclusive: true }))
        };
        bounds("minimum", "exclusiveMinimum").for_each(|bound| scalar.raise(bound));
        bounds("maximum", "exclusiveMaximum").for_each(|bound| scalar.lower(bound));
    }
    scalar
}
