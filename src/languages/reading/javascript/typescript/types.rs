//! Reads a written type as a shape.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexSet;

use super::files::Files;
use super::names;
use super::shape::{self, Field, Shape};
use crate::domain::{Type, TypeKind};
use crate::lang::Value;
use crate::languages::reading::Syntax;
use crate::languages::reading::javascript::code::literal;

/// Types can be recursive, and aliases can double a type's size at each step.
const MOST_STEPS: usize = 4000;
const MOST_DEPTH: usize = 64;

pub struct Reader<'a> {
    files: &'a Files,
    /// The name that the worker gave each class, by the id of its node.
    pub classes: HashMap<usize, String>,
    /// The classes that were met, each with its file.
    pub met: IndexSet<(String, PathBuf)>,
    /// What names stand for that no file declares.
    pub given: HashMap<String, Type>,
    /// What the type parameters of the aliases and interfaces that are being read stand for.
    bindings: Vec<(usize, Syntax<'a>)>,
    /// Those declarations.
    open: Vec<usize>,
    steps: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a Files) -> Self {
        let (classes, met, given) = Default::default();
        Self { files, classes, met, given, bindings: Vec::new(), open: Vec::new(), steps: 0, depth: 0 }
    }

    pub fn read(&mut self, written: Syntax<'a>) -> Shape {
        self.steps = 0;
        self.shape(written)
    }

    fn shape(&mut self, written: Syntax<'a>) -> Shape {
        let is_allowed = self.steps < MOST_STEPS && self.depth < MOST_DEPTH;
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let shape = if is_allowed { self.supported(written) } else { None };
        self.depth -= 1;
        shape.unwrap_or_else(|| Shape::unsupported(written.text()))
    }

    fn shapes(&mut self, written: Vec<Syntax<'a>>) -> Vec<Shape> {
        written.into_iter().map(|part| self.shape(part)).collect()
    }

    fn supported(&mut self, written: Syntax<'a>) -> Option<Shape> {
        let parts = written.children();
        Some(match written.kind() {
            "type_annotation" | "parenthesized_type" | "readonly_type" | "constraint" | "default_type"
            | "optional_type" => self.shape(*parts.first()?),
            // A named item of a tuple.
            "required_parameter" | "optional_parameter" => self.shape(written.field("type")?),
            "predefined_type" => shape::standard(written.text(), &[])?,
            "literal_type" => shape::standard(written.text(), &[])
                .or_else(|| literal(*parts.first()?).map(Shape::Literal))?,
            "template_literal_type" => Shape::of_kind(TypeKind::Text),
            "array_type" => Shape::holding(TypeKind::List, self.shapes(parts)),
            "tuple_type" => {
                let fixed = parts.into_iter().filter(|part| part.kind() != "rest_type").collect();
                Shape::holding(TypeKind::Tuple, self.shapes(fixed))
            }
            "union_type" => Shape::union(self.shapes(union_members(written))),
            "intersection_type" => self.shapes(parts).into_iter().reduce(Shape::intersection)?,
            "conditional_type" => {
                Shape::union(self.shapes(vec![written.field("consequence")?, written.field("alternative")?]))
            }
            "object_type" | "interface_body" => self.fields(written)?,
            "function_type" => callback(written)?,
            "index_type_query" => {
                let Shape::Fields(fields) = self.shape(*parts.first()?) else { return None };
                Shape::union(fields.into_iter().map(|field| Shape::Literal(field.name.into())))
            }
            "lookup_type" => {
                let [Shape::Fields(fields), keys] = &self.shapes(parts)[..] else { return None };
                let keys = keys.keys()?;
                Shape::union(
                    fields.iter().filter(|field| keys.contains(&field.name)).map(|field| field.shape.clone()),
                )
            }
            "this_type" => self.object(written.ancestors().find(|outer| outer.is_class())?)?,
            "type_identifier" | "nested_type_identifier" => self.named(written, Vec::new())?,
            "generic_type" => self.named(written.field("name")?, written.children_of("type_arguments"))?,
            _ => return None,
        })
    }

    fn named(&mut self, name: Syntax<'a>, arguments: Vec<Syntax<'a>>) -> Option<Shape> {
        let found = names::visible(self.files, name, name.text());
        if let Some(class) = found.iter().find(|declaration| declaration.is_class()) {
            return self.object(*class);
        }
        let kinds = ["type_parameter", "type_alias_declaration", "interface_declaration", "enum_declaration"];
        let declarations: Vec<Syntax<'a>> =
            found.into_iter().filter(|declaration| kinds.contains(&declaration.kind())).collect();
        if declarations.is_empty() {
            let given = self.given.get(name.text()).filter(|_| arguments.is_empty()).cloned();
            return given.map(Shape::known).or_else(|| shape::standard(name.text(), &self.shapes(arguments)));
        }
        let parts = declarations.into_iter().map(|declaration| self.declared(declaration, &arguments));
        parts.collect::<Option<Vec<_>>>()?.into_iter().reduce(Shape::intersection)
    }

    fn object(&mut self, class: Syntax<'a>) -> Option<Shape> {
        let name = self.classes.get(&class.node.id()).map(String::as_str).or(class.name())?.to_string();
        self.met.insert((name.clone(), class.file.path.clone()));
        Some(Shape::known(Type::named(TypeKind::Object, &name)))
    }

    fn declared(&mut self, declaration: Syntax<'a>, arguments: &[Syntax<'a>]) -> Option<Shape> {
        let id = declaration.node.id();
        if let Some(&(_, argument)) = self.bindings.iter().rfind(|(parameter, _)| *parameter == id) {
            return Some(self.argument(argument, declaration));
        }
        if self.open.contains(&id) {
            return None;
        }
        let bound = self.bindings.len();
        for (at, parameter) in declaration.children_of("type_parameters").into_iter().enumerate() {
            let argument = arguments.get(at).copied().or(parameter.field("value"));
            self.bindings.extend(argument.map(|argument| (parameter.node.id(), argument)));
        }
        self.open.push(id);
        let shape = match declaration.kind() {
            "type_parameter" => Some(
                declaration
                    .field("constraint")
                    .map_or(Shape::of_kind(TypeKind::Unknown), |constraint| self.shape(constraint)),
            ),
            "enum_declaration" => Some(enum_values(declaration)),
            "type_alias_declaration" => declaration.field("value").map(|value| self.shape(value)),
            _ => {
                let bases =
                    declaration.child("extends_type_clause").map(Syntax::children).unwrap_or_default();
                let own = declaration.field("body").and_then(|body| self.supported(body));
                own.and_then(|own| self.shapes(bases).into_iter().chain([own]).reduce(Shape::intersection))
            }
        };
        self.open.pop();
        self.bindings.truncate(bound);
        shape
    }

    /// An argument is written outside the generic type, so `Box<Box<number>>` is no recursion.
    fn argument(&mut self, argument: Syntax<'a>, parameter: Syntax<'a>) -> Shape {
        let owner = parameter.parent().and_then(Syntax::parent).map(|owner| owner.node.id());
        let from = self.open.iter().rposition(|id| Some(*id) == owner).unwrap_or(self.open.len());
        let inner = self.open.split_off(from);
        let shape = self.shape(argument);
        self.open.extend(inner);
        shape
    }

    /// `None` if it must have methods, which plain data lacks.
    fn fields(&mut self, body: Syntax<'a>) -> Option<Shape> {
        let (mut fields, mut index) = (Vec::new(), None);
        for member in body.children() {
            let is_optional = member.has("?");
            match member.kind() {
                "property_signature" => {
                    let shape = member
                        .field("type")
                        .map_or(Shape::of_kind(TypeKind::Json), |annotation| self.shape(annotation));
                    fields.push(Field { name: member.name()?.into(), shape, is_optional });
                }
                "index_signature" => index = Some(member),
                "call_signature" => return callback(member),
                _ if is_optional => {}
                _ => return None,
            }
        }
        let Some(index) = index.filter(|_| fields.is_empty()) else { return Some(Shape::Fields(fields)) };
        let annotation = index.field("type")?;
        let key = index.field("index_type").or_else(|| index.child("mapped_type_clause")?.field("type"))?;
        let record = shape::standard("Record", &self.shapes(vec![key, *annotation.children().first()?]))?;
        match annotation.kind() {
            "opting_type_annotation" => shape::standard("Partial", &[record]),
            _ => Some(record),
        }
    }
}

/// The parser nests `a | b | c` to the left, as deep as it is long.
fn union_members(union: Syntax<'_>) -> Vec<Syntax<'_>> {
    let (mut members, mut waiting) = (Vec::new(), vec![union]);
    while let Some(next) = waiting.pop() {
        match next.kind() {
            "union_type" => waiting.extend(next.children().into_iter().rev()),
            _ => members.push(next),
        }
    }
    members
}

/// A member that is computed is left out, with those that count on from it.
fn enum_values(declaration: Syntax<'_>) -> Shape {
    let (mut values, mut next) = (Vec::new(), Some(0));
    for member in declaration.children_of("body") {
        let value = member.field("value").map_or(next.map(Value::Int), literal);
        next = if let Some(Value::Int(number)) = value { number.checked_add(1) } else { None };
        values.extend(value.map(Shape::Literal));
    }
    Shape::union(values)
}

/// The simple functions that fit a function's type.
fn callback<'a>(function: Syntax<'a>) -> Option<Shape> {
    let written =
        |annotation: Option<Syntax<'a>>| annotation.map_or("", Syntax::text).trim_start_matches([':', ' ']);
    let result = written(function.field("return_type"));
    let params = function.children_of("parameters");
    let types: Vec<&str> = params.iter().map(|param| written(param.field("type"))).collect();
    let names: &[&str] = match (&types[..], result) {
        ([], _) => return None,
        (_, "boolean") => &["is_positive"],
        ([first, second], "number") if first == second => &["compare", "add"],
        ([first, second, ..], _) if first == second || *first == result && *second != "number" => &["add"],
        (["string", ..], _) => &["identity"],
        _ => &["identity", "negate", "double"],
    };
    Some(Shape::known(Type::listing(TypeKind::Callback, names.iter().copied())))
}
