//! The parameters of one function or constructor, from its source and its comment.

use std::collections::HashMap;

use super::code::{self, LOWERING, literal};
use super::jsdoc::{Doc, DocumentedParam};
use crate::domain::{Type, TypeKind};
use crate::lang::Value;
use crate::languages::Parameter;
use crate::languages::reading::{Syntax, regex};

pub struct Definition<'a> {
    /// `None` for a class with no constructor.
    pub function: Option<Syntax<'a>>,
    pub doc: &'a Doc,
    /// What the function's `length` says.
    pub arity: usize,
    /// Its names were shortened, so those of its comment are better.
    pub is_minified: bool,
    /// What the module's classes and the function's type parameters stand for in a comment.
    pub types: HashMap<String, Type>,
}

/// A parameter as the code has it.
#[derive(Default)]
struct Written<'a> {
    /// Empty for a pattern.
    name: &'a str,
    pattern: Option<Syntax<'a>>,
    default: Option<Syntax<'a>>,
    is_optional: bool,
}

impl Definition<'_> {
    fn documented(&self) -> Vec<&DocumentedParam> {
        self.doc.params.iter().filter(|param| !param.name.contains('.')).collect()
    }

    fn written(&self) -> Vec<Written<'_>> {
        let listed = self.function.map(code::params).unwrap_or_default().into_iter();
        let mut all: Vec<Written<'_>> = listed
            .map(|(pattern, default)| {
                let is_named = matches!(pattern.kind(), "identifier" | "rest_pattern");
                let name = if is_named { pattern.text().trim_start_matches('.') } else { "" };
                Written { name, pattern: Some(pattern), default, is_optional: default.is_some() }
            })
            .collect();
        // A compiler reads a parameter that has a default from `arguments`.
        if self.function.is_some_and(|function| regex!(r"\barguments\b").is_match(function.text())) {
            let (count, is_optional) = (all.len(), !all.is_empty());
            let rest = self.documented().into_iter().skip(count);
            all.extend(rest.map(|param| Written { name: &param.name, is_optional, ..Written::default() }));
        }
        let stand_ins = ["x", "y", "z"].into_iter().take(if all.is_empty() { self.arity } else { 0 });
        all.extend(stand_ins.map(|name| Written { name, ..Written::default() }));
        all
    }

    pub fn params(&self) -> Vec<Parameter> {
        let (all, documented) = (self.written(), self.documented());
        let mut params = Vec::new();
        for (at, written) in all.iter().enumerate() {
            let namesake = documented.iter().find(|own| own.name == written.name);
            // The comment may have other names than the code, as it has for minified code.
            let is_renamed = documented.len() >= all.len()
                && (self.is_minified
                    || (namesake.is_none() && all.iter().all(|other| other.name != documented[at].name)));
            let own =
                if written.name.is_empty() || is_renamed { documented.get(at) } else { namesake }.copied();
            let is_rest = written.pattern.is_some_and(|pattern| pattern.kind() == "rest_pattern");
            let keeps_name = !(written.name.is_empty() || (is_renamed && self.is_minified));
            let name = match own {
                _ if keeps_name => written.name.into(),
                Some(own) => own.name.clone(),
                None if written.default.is_some_and(|default| default.text() == "{}") => "options".into(),
                None => format!("arg{}", at + 1),
            };
            let param = self.param(name, written, own);
            if !is_rest {
                params.push(param);
            } else if at == 0 {
                let is_whole = param.kind.kind == TypeKind::List
                    && own.is_some_and(|own| !own.written_type.starts_with("..."));
                let item = param.kind.of.first().filter(|_| is_whole).unwrap_or(&param.kind);
                params.extend(["a", "b"].map(|name| Parameter::new(name, item.clone())));
            }
        }
        params
    }

    fn param(&self, name: String, written: &Written<'_>, own: Option<&DocumentedParam>) -> Parameter {
        let undocumented = DocumentedParam { name: name.clone(), ..DocumentedParam::default() };
        let documented = own.unwrap_or(&undocumented);
        let mut optional = written.is_optional || documented.is_optional;
        let fields = self.documented_fields(&documented.name, written);
        let mut kind = documented.kind(&self.types);
        let is_bare_object = regex!("^[Oo]bject=?$").is_match(&documented.written_type);
        if !fields.is_empty() {
            kind = record(fields);
        } else if let Some(pattern) = written
            .pattern
            .filter(|_| written.name.is_empty() && (is_bare_object || kind.kind == TypeKind::Unknown))
        {
            kind = match pattern.kind() {
                "object_pattern" => record(
                    destructured(pattern)
                        .map(|field| Parameter { optional: field.optional || optional, ..field })
                        .collect(),
                ),
                _ if optional => Type::default(),
                _ => pattern_type(pattern),
            };
        } else if is_bare_object && optional {
            // Random keys are no options.
            kind = Type::named(TypeKind::Unsupported, "options");
        }
        if let Some(function) = self
            .function
            .filter(|function| kind.is_vague() && LOWERING.of(*function).call_of(written.name).is_some())
        {
            kind = TypeKind::Callback.into();
            optional |= own.is_none() && is_tested(function, written.name);
        }
        let exact = written.default.and_then(literal);
        Parameter {
            optional,
            has_default: exact.is_some(),
            default: exact.or(documented.default.clone()).unwrap_or_default(),
            description: documented.description.clone(),
            ..Parameter::new(name, kind)
        }
    }

    /// Those of tags such as `@param {number} options.depth`.
    fn documented_fields(&self, owner: &str, written: &Written<'_>) -> Vec<Parameter> {
        let twins: Vec<Parameter> = written.pattern.into_iter().flat_map(destructured).collect();
        let field = |documented: &DocumentedParam| {
            let name =
                documented.name.strip_prefix(owner)?.strip_prefix('.').filter(|name| !name.contains('.'))?;
            let twin = twins.iter().find(|twin| twin.name == name);
            let default = twin.map(|twin| twin.default.clone()).filter(|default| *default != Value::None);
            Some(Parameter {
                optional: documented.is_optional
                    || written.is_optional
                    || twin.is_some_and(|twin| twin.optional),
                default: default.or(documented.default.clone()).unwrap_or_default(),
                ..Parameter::new(name, documented.kind(&self.types))
            })
        };
        self.doc.params.iter().filter_map(field).collect()
    }
}

/// Whether the function asks if it was given this parameter. A test that leads to an error shows that it is required.
fn is_tested(function: Syntax<'_>, name: &str) -> bool {
    let throws = |statement: Syntax<'_>| {
        statement.field("consequence").is_some_and(|then| regex!(r"^\{?\s*throw\b").is_match(then.text()))
    };
    let is_test = |parent: Syntax<'_>| {
        matches!(
            parent.kind(),
            "unary_expression" | "binary_expression" | "ternary_expression" | "parenthesized_expression"
        ) && !parent.ancestors().any(throws)
    };
    function.descendants().any(|part| part.text() == name && part.parent().is_some_and(is_test))
}

/// The fields of `{ a, b = 1, c: { d } }`.
fn destructured(pattern: Syntax<'_>) -> impl Iterator<Item = Parameter> {
    let fields = pattern
        .children()
        .into_iter()
        .filter(move |field| pattern.kind() == "object_pattern" && field.kind() != "rest_pattern");
    fields.map(|field| {
        let target = field.field("value").unwrap_or(field);
        let (inner, default) = (target.field("left").unwrap_or(target), target.field("right"));
        Parameter {
            optional: default.is_some(),
            default: default.and_then(literal).unwrap_or_default(),
            ..Parameter::new(field.field("key").unwrap_or(inner).unquoted(), pattern_type(inner))
        }
    })
}

fn pattern_type(pattern: Syntax<'_>) -> Type {
    match pattern.kind() {
        "object_pattern" => record(destructured(pattern).collect()),
        "array_pattern" => Type::holding(TypeKind::Tuple, pattern.children().into_iter().map(pattern_type)),
        _ => Type::default(),
    }
}

fn record(mut fields: Vec<Parameter>) -> Type {
    fields.retain_mut(|field| {
        if field.optional {
            field.kind = option_type(field);
        }
        !field.optional
            || !(field.kind.is_vague() || matches!(field.kind.kind, TypeKind::Callback | TypeKind::Map))
    });
    if fields.is_empty() {
        return Type::named(TypeKind::Unsupported, "options");
    }
    let kind = if fields.iter().all(|field| field.optional) { TypeKind::Options } else { TypeKind::Record };
    let (names, of) = fields.into_iter().map(|field| (field.name, field.kind)).unzip();
    Type { names, of, ..kind.into() }
}

/// An option is never random text, and a whole default may mean that only whole numbers will do.
fn option_type(Parameter { kind, default, .. }: &Parameter) -> Type {
    match (kind.kind, default) {
        (_, Value::None) => kind.clone(),
        (TypeKind::Unknown, Value::Bool(_)) => TypeKind::Bool.into(),
        (TypeKind::Unknown | TypeKind::Number, Value::Int(_)) => TypeKind::Int.into(),
        (TypeKind::Unknown, Value::Float(_)) => TypeKind::Number.into(),
        (TypeKind::Unknown | TypeKind::Text, _) => Type::listing(TypeKind::OneOf, [default.clone()]),
        _ => kind.clone(),
    }
}
