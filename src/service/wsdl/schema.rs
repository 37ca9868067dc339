//! XML Schema into shapes.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::facets::{option, restricted};
use crate::service::operation::Schemas;
use crate::service::shape::{
    Branch, DEEPEST_SCHEMA, Field, Kind, List, Place, Scalar, Shape, ShapeId, signed_range, unsigned_range,
};
use crate::service::xml::{Name, attribute, child, children, elements, qualified};
use crate::sorting::Sorting;

pub const XSD: &str = "http://www.w3.org/2001/XMLSchema";
/// Groups that name each other can multiply.
const MOST_FIELDS: usize = 10_000;

#[derive(Default)]
pub struct Reader<'a> {
    /// By the kind of definition, where both kinds of type are `type`.
    definitions: HashMap<(&'a str, Name), Node<'a, 'a>>,
    /// The namespace that each schema without one takes from the schema that includes it.
    adopted: HashMap<Node<'a, 'a>, String>,
    /// Why an import could not be read, by its namespace.
    pub missing: HashMap<String, String>,
    pub schemas: Schemas,
    known: HashMap<Node<'a, 'a>, ShapeId>,
    depth: usize,
    choices: usize,
}

fn occurs(node: Node<'_, '_>) -> (usize, Option<usize>) {
    let count = |key: &str| node.attribute(key).map_or(Some(1), |it| it.trim().parse().ok());
    (count("minOccurs").unwrap_or(1), count("maxOccurs"))
}

fn schema_of<'a>(node: Node<'a, 'a>) -> Node<'a, 'a> {
    node.ancestors().find(|it| it.has_tag_name((XSD, "schema"))).unwrap_or(node)
}

fn is_true(node: Node<'_, '_>, key: &str) -> bool {
    matches!(node.attribute(key), Some("true" | "1"))
}

fn built_in(name: &str) -> Shape {
    let within = |range| Scalar { capacity: Some(range), ..Scalar::of(Kind::Int) };
    let bits = |name: &str| {
        ["byte", "short", "int", "long"].iter().position(|it| name.eq_ignore_ascii_case(it)).map(|at| 8 << at)
    };
    Shape::Scalar(match (name, bits(name), name.strip_prefix("unsigned").and_then(bits)) {
        (_, Some(bits), _) => within(signed_range(bits)),
        (.., Some(bits)) => within(unsigned_range(bits)),
        ("anyType", ..) => return Shape::Any,
        ("boolean", ..) => Scalar::of(Kind::Bool),
        ("float" | "double", ..) => Scalar::of(Kind::Float),
        ("decimal", ..) => Scalar::of(Kind::Decimal),
        ("integer", ..) => Scalar::of(Kind::Int),
        ("positiveInteger", ..) => within((1.0, f64::MAX)),
        ("nonNegativeInteger", ..) => within((0.0, f64::MAX)),
        ("negativeInteger", ..) => within((f64::MIN, -1.0)),
        ("nonPositiveInteger", ..) => within((f64::MIN, 0.0)),
        _ => Scalar::formatted(name),
    })
}

impl<'a> Reader<'a> {
    /// Each document comes with the namespace of the schema that included it.
    pub fn new(documents: &'a [(Document<'a>, String)]) -> Self {
        let mut reader = Self::default();
        for (document, includer) in documents {
            for schema in document.descendants().filter(|it| it.has_tag_name((XSD, "schema"))) {
                reader
                    .adopted
                    .extend((!schema.has_attribute("targetNamespace")).then(|| (schema, includer.clone())));
                for (node, name) in elements(schema).filter_map(|it| Some((it, it.attribute("name")?))) {
                    let kind =
                        Some(node.tag_name().name()).filter(|it| !it.ends_with("Type")).unwrap_or("type");
                    reader.definitions.entry((kind, (reader.namespace(node), name.into()))).or_insert(node);
                }
            }
        }
        reader
    }

    /// The shapes, with every named type among them, since a reply may name any.
    pub fn finish(mut self) -> Schemas {
        for (name, node) in self.every("type") {
            let id = self.defined(node);
            self.schemas.named.insert(name, id);
        }
        let elements = self.every("element").into_iter();
        for (name, node) in elements.filter(|(_, node)| node.has_attribute("substitutionGroup")) {
            // One that names no type has that of the element that it stands in for.
            let head = |it: &Node<'a, 'a>| self.find("element", *it, it.attribute("substitutionGroup")?).ok();
            let has_type = |it: &Node<'a, 'a>| {
                it.has_attribute("type") || child(*it, "complexType").or(child(*it, "simpleType")).is_some()
            };
            let typed = std::iter::successors(Some(node), head).take(DEEPEST_SCHEMA).find(has_type);
            let shape = self.declared(typed.unwrap_or(node)).shape;
            self.schemas.substitutes.insert(name, shape);
        }
        for name in ["int", "long", "short", "integer", "float", "double", "decimal", "boolean", "string"] {
            let id = self.schemas.add(built_in(name));
            self.schemas.named.insert((XSD.into(), name.into()), id);
        }
        self.schemas
    }

    fn every(&self, kind: &str) -> Vec<(Name, Node<'a, 'a>)> {
        let chosen = self.definitions.iter().filter(|((own, _), _)| *own == kind);
        chosen.map(|((_, name), node)| (name.clone(), *node)).collect()
    }

    fn namespace(&self, node: Node<'a, 'a>) -> String {
        let schema = schema_of(node);
        schema
            .attribute("targetNamespace")
            .or(self.adopted.get(&schema).map(String::as_str))
            .unwrap_or_default()
            .into()
    }

    fn find(&self, kind: &'a str, at: Node<'a, 'a>, reference: &str) -> Result<Node<'a, 'a>, String> {
        let (namespace, name) = qualified(at, reference);
        let within = |namespace: String| self.definitions.get(&(kind, (namespace, name.clone()))).copied();
        within(namespace.clone())
            .or_else(|| within(self.namespace(at)).filter(|_| namespace.is_empty()))
            .ok_or_else(|| {
                let cause = self
                    .missing
                    .get(&namespace)
                    .map_or("which is not defined".into(), |cause| format!("whose schema {cause}"));
                format!("the {kind} `{reference}`, {cause}")
            })
    }

    /// The type that `reference` names at `node`.
    pub fn named(&mut self, at: Node<'a, 'a>, reference: &str) -> ShapeId {
        let (namespace, name) = qualified(at, reference);
        match self.find("type", at, reference) {
            Ok(node) => self.defined(node),
            Err(_) if namespace == XSD => self.schemas.add(built_in(&name)),
            Err(construct) => self.schemas.add(Shape::Unsupported(construct)),
        }
    }

    fn defined(&mut self, node: Node<'a, 'a>) -> ShapeId {
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        let id = self.schemas.add(Shape::Unsupported("a type that is derived from itself".into()));
        self.known.insert(node, id);
        let shape = self.deeper(|this| match node.tag_name().name() {
            "simpleType" => this.simple(node),
            _ if is_true(node, "abstract") => Err(format!("the abstract type `{}`", attribute(node, "name"))),
            _ => this.object(|this, fields| this.content(node, fields)),
        });
        self.schemas.shapes[id] = shape.unwrap_or_else(Shape::Unsupported);
        id
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        if self.depth > DEEPEST_SCHEMA {
            return Err("definitions that nest without end".into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Elements come before attributes, and the parts with no name are numbered, both as in zeep.
    fn object(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut Vec<Field>) -> Result<(), String>,
    ) -> Result<Shape, String> {
        let mut fields = Vec::new();
        fill(self, &mut fields)?;
        fields.order_by_key(|field| matches!(field.place, Place::Attribute { .. }));
        (1..)
            .zip(fields.iter_mut().filter(|it| it.name.is_empty()))
            .for_each(|(number, field)| field.name = format!("_value_{number}"));
        Ok(Shape::Object(fields))
    }

    /// The type that `node` names under `key`, or defines inside itself.
    fn type_of(&mut self, node: Node<'a, 'a>, key: &str) -> ShapeId {
        match (node.attribute(key), child(node, "complexType").or(child(node, "simpleType"))) {
            (Some(reference), _) => self.named(node, reference),
            (_, Some(inner)) => self.defined(inner),
            _ => self.schemas.add(Shape::Any),
        }
    }

    fn simple(&mut self, node: Node<'a, 'a>) -> Result<Shape, String> {
        if let Some(union) = child(node, "union") {
            let mut members: Vec<ShapeId> = attribute(union, "memberTypes")
                .split_whitespace()
                .map(|name| self.named(union, name))
                .collect();
            members.extend(children(union, "simpleType").map(|it| self.defined(it)));
            return Ok(Shape::Either(members));
        }
        if let Some(list) = child(node, "list") {
            return Ok(Shape::Words(List { item: self.type_of(list, "itemType"), ..List::default() }));
        }
        let restriction = child(node, "restriction").ok_or("a simple type with no definition")?;
        let base = self.type_of(restriction, "base");
        Ok(restricted(&self.schemas.shapes[base], restriction))
    }

    /// The global element that `reference` names at `node`.
    pub fn global(&mut self, at: Node<'a, 'a>, reference: &str) -> Result<Field, String> {
        let node = self.find("element", at, reference)?;
        let mut field = self.declared(node);
        if is_true(node, "abstract") {
            field.shape =
                self.schemas.add(Shape::Unsupported(format!("the substitution group `{reference}`")));
        }
        Ok(field)
    }

    /// An element or an attribute, from its own declaration.
    fn declared(&mut self, node: Node<'a, 'a>) -> Field {
        let (schema, is_element) = (schema_of(node), node.tag_name().name() == "element");
        let usual_form = if is_element { "elementFormDefault" } else { "attributeFormDefault" };
        let form = node.attribute("form").or(schema.attribute(usual_form));
        let is_qualified = node.parent() == Some(schema) || form == Some("qualified");
        let namespace = if is_qualified { self.namespace(node) } else { String::new() };
        let mut shape = self.type_of(node, "type");
        if let (Some(default), Shape::Scalar(scalar)) =
            (node.attribute("fixed").or(node.attribute("default")), &self.schemas.shapes[shape])
        {
            let options = node
                .attribute("fixed")
                .map_or(scalar.options.clone(), |fixed| vec![option(scalar.kind, fixed)]);
            shape = self.schemas.add(Shape::Scalar(Scalar {
                options,
                default: Some(default.into()),
                ..scalar.clone()
            }));
        }
        let place = if is_element {
            Place::Element { namespace, is_nillable: is_true(node, "nillable") }
        } else {
            Place::Attribute { namespace }
        };
        // A name is written into XML as it is, so it must be one.
        let name = attribute(node, "name").replace(|c: char| !c.is_alphanumeric() && !"_-.".contains(c), "");
        Field::new(&name, shape, place)
    }

    /// Adds the fields that the children of `node` declare.
    fn content(&mut self, node: Node<'a, 'a>, fields: &mut Vec<Field>) -> Result<(), String> {
        self.deeper(|this| elements(node).try_for_each(|it| this.part(it, fields)))
    }

    fn part(&mut self, node: Node<'a, 'a>, fields: &mut Vec<Field>) -> Result<(), String> {
        if fields.len() > MOST_FIELDS {
            return Err(format!("more fields than the limit of {MOST_FIELDS}"));
        }
        let ((min, max), reference) = (occurs(node), node.attribute("ref"));
        let field = match node.tag_name().name() {
            _ if max == Some(0) || node.attribute("use") == Some("prohibited") => return Ok(()),
            "complexContent" | "simpleContent" => return self.content(node, fields),
            "extension" | "restriction" => return self.derived(node, fields),
            "attributeGroup" => {
                return self
                    .content(self.find("attributeGroup", node, reference.unwrap_or_default())?, fields);
            }
            "attribute" => {
                let is_optional = node.attribute("use") != Some("required");
                let own = match reference.map(|it| self.find("attribute", node, it)) {
                    Some(Err(_)) if is_optional => return Ok(()),
                    own => own.unwrap_or(Ok(node))?,
                };
                let field = Field { is_optional, ..self.declared(own) };
                fields.retain(|it| (&it.name, &it.place) != (&field.name, &field.place));
                fields.push(field);
                return Ok(());
            }
            "element" => match reference {
                None => self.declared(node),
                Some(reference) => self.global(node, reference).unwrap_or_else(|construct| {
                    let (namespace, name) = qualified(node, reference);
                    Field::new(
                        &name,
                        self.schemas.add(Shape::Unsupported(construct)),
                        Place::Element { namespace, is_nillable: false },
                    )
                }),
            },
            "any" => {
                Field::new("", self.schemas.add(Shape::Unsupported("an `xsd:any`".into())), Place::Group)
            }
            "sequence" | "all" | "choice" | "group" if max == Some(1) => {
                return self.group(node, min, fields);
            }
            "sequence" | "all" | "choice" | "group" => {
                let members = self.object(|this, fields| this.group(node, 1, fields))?;
                Field::new("", self.schemas.add(members), Place::Group)
            }
            _ => return Ok(()),
        };
        let shape = if max == Some(1) {
            field.shape
        } else {
            self.schemas.add(Shape::List(List { item: field.shape, min, max, is_unique: false }))
        };
        fields.push(Field { shape, is_optional: min == 0, ..field });
        Ok(())
    }

    /// One occurrence of a sequence or a choice. An optional sequence is a choice with one branch.
    fn group(&mut self, node: Node<'a, 'a>, min: usize, fields: &mut Vec<Field>) -> Result<(), String> {
        let node = node.attribute("ref").map_or(Ok(node), |reference| self.find("group", node, reference))?;
        let branches: Vec<Vec<Node<'a, 'a>>> = match node.tag_name().name() {
            "choice" => {
                elements(node).filter(|it| it.tag_name().name() != "annotation").map(|it| vec![it]).collect()
            }
            _ if min > 0 => return self.content(node, fields),
            _ => vec![elements(node).collect()],
        };
        self.choices += 1;
        let (choice, mut number, first) = (self.choices, 0, fields.len());
        for parts in branches {
            let mut own = Vec::new();
            self.deeper(|this| parts.into_iter().try_for_each(|it| this.part(it, &mut own)))?;
            // A choice that is a whole branch joins this one. Of any other choice in it, the first branch is taken.
            let is_one_choice = own.iter().all(|it| {
                it.branch.is_some_and(|inner| own[0].branch.map(|it| it.choice) == Some(inner.choice))
            });
            let (mut last, mut unplaced) = (number, fields.len());
            for mut field in own {
                let inner = field.branch.map_or(0, |it| it.number);
                if inner > 0 && !is_one_choice {
                    field.is_optional = true;
                    field.shape =
                        self.schemas.add(Shape::Unsupported("a choice within a part of a choice".into()));
                }
                let own_number = number + if is_one_choice { inner } else { 0 };
                last = last.max(own_number);
                // One name in several branches is one field.
                match fields[first..].iter_mut().find(|it| it.name == field.name && !it.name.is_empty()) {
                    Some(shared) => {
                        shared.branch = None;
                        fields[unplaced..].iter_mut().for_each(|it| it.precedes = Some(field.name.clone()));
                        unplaced = fields.len();
                    }
                    None => fields.push(Field {
                        branch: Some(Branch { choice, number: own_number, is_optional: min == 0 }),
                        ..field
                    }),
                }
            }
            number = last + 1;
        }
        Ok(())
    }

    fn derived(&mut self, node: Node<'a, 'a>, fields: &mut Vec<Field>) -> Result<(), String> {
        let (base, is_extension) = (attribute(node, "base"), node.tag_name().name() == "extension");
        let is_simple = node.parent().is_some_and(|it| it.tag_name().name() == "simpleContent");
        match self.find("type", node, base) {
            Ok(complex) if complex.tag_name().name() == "complexType" => self.content(complex, fields)?,
            _ if is_simple => fields.push(Field::new("", self.named(node, base), Place::Content)),
            Err(construct) if qualified(node, base).0 != XSD => return Err(construct),
            _ => {}
        }
        if !is_extension {
            fields.retain(|it| matches!(it.place, Place::Attribute { .. } | Place::Content));
            for field in fields.iter_mut().filter(|it| it.place == Place::Content) {
                field.shape = self.schemas.add(restricted(&self.schemas.shapes[field.shape], node));
            }
        }
        self.content(node, fields)
    }
}
