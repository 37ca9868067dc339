//! Gives the signatures that Node reported their types, from TypeScript sources or `.d.ts` files.

mod files;
mod names;
mod shape;
mod types;

use std::collections::HashMap;
use std::path::Path;

pub use files::{Files, read_text};
use shape::Shape;
use types::Reader;

use super::code::parse;
use crate::domain::{Guesser, Type, TypeKind};
use crate::languages::reading::Syntax;
use crate::languages::{Parameter, Role, Signature, Signatures};

/// A function's type may be an alias of an alias, but not without end.
const MOST_ALIASES: usize = 4;

fn is_declaration_file(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with(".d"))
}

/// A type that stands in a comment, where `given` has the meanings of names. Of a union, the first member counts.
pub fn commented_type(written: &str, given: &HashMap<String, Type>) -> Type {
    let (file, files) = (parse(&format!("type Commented = {written};")), Files::default());
    let value = file.root().child("type_alias_declaration").and_then(|alias| alias.field("value"));
    let Some(value) = value.filter(|_| !file.root().node.has_error()) else {
        log::debug!("cannot read the documented type `{written}`");
        return Shape::unsupported(written).into_type();
    };
    let mut reader = Reader::new(&files);
    reader.given.clone_from(given);
    let mut members = reader.read(value).members();
    let is_absent = |member: &mut Shape| matches!(member, Shape::Null | Shape::Nothing);
    let may_lack = members.extract_if(.., is_absent).count() > 0 || written.contains("undefined");
    let is_supported = |member: &&Shape| (*member).clone().into_type().kind != TypeKind::Unsupported;
    let present = match members.iter().find(is_supported).or(members.first()) {
        None => return Type::default(),
        Some(_) if members.iter().all(|member| matches!(member, Shape::Literal(_))) => Shape::Union(members),
        Some(first) => first.clone(),
    };
    if may_lack { Type::holding(TypeKind::Optional, [present.into_type()]) } else { present.into_type() }
}

/// What the TypeScript files of a module declare.
pub struct Module<'a> {
    files: &'a Files,
    roots: Vec<Syntax<'a>>,
    reader: Reader<'a>,
}

impl<'a> Module<'a> {
    pub fn of(listing: &Signatures, files: &'a Files) -> Self {
        let roots = listing.declarations.iter().filter_map(|path| files.read(path)).collect();
        let mut module = Self { files, roots, reader: Reader::new(files) };
        for signature in listing.functions.iter().filter(|signature| signature.role == Role::Constructor) {
            if let Some((class, name)) = module.class(&signature.name).zip(signature.class.clone()) {
                module.reader.classes.entry(class.node.id()).or_insert(name);
            }
        }
        module
    }

    /// The classes that the types mentioned, each with the file from which it can be loaded.
    pub fn class_files(self) -> impl Iterator<Item = (String, std::path::PathBuf)> {
        self.reader.met.into_iter().filter(|(_, file)| !is_declaration_file(file))
    }

    fn exported(&self, path: &str) -> Vec<Syntax<'a>> {
        // The worker looks among the members of the default export too.
        let paths = [path.to_string(), format!("default.{path}")];
        let mut found = paths
            .iter()
            .flat_map(|path| self.roots.iter().map(move |root| names::exported(self.files, *root, path)));
        found.find(|declarations| !declarations.is_empty()).unwrap_or_default()
    }

    pub fn class(&self, path: &str) -> Option<Syntax<'a>> {
        self.exported(path).into_iter().find(|declaration| declaration.is_class())
    }

    pub fn declarations(&self, signature: &Signature) -> Vec<Syntax<'a>> {
        let (owner, name) = match signature.role {
            Role::Constructor => (signature.name.as_str(), "constructor"),
            _ => signature.name.rsplit_once('.').unwrap_or_default(),
        };
        let is_static = matches!(signature.role, Role::Function | Role::Factory);
        let class = Some(owner).filter(|owner| !owner.is_empty()).and_then(|owner| self.class(owner));
        let lineage = class.map(|class| names::lineage(self.files, class)).unwrap_or_default();
        let members = |class: Syntax<'a>| -> Vec<Syntax<'a>> {
            let all = class.children_of("body").into_iter();
            all.filter(|member| member.name() == Some(name) && member.has("static") == is_static).collect()
        };
        let inherited = lineage.into_iter().map(members).find(|found| !found.is_empty());
        inherited.unwrap_or_else(|| if is_static { self.exported(&signature.name) } else { Vec::new() })
    }

    /// The nodes with parameter lists that a declaration stands for.
    fn overloads(&self, declaration: Syntax<'a>, aliases: usize) -> Vec<Syntax<'a>> {
        if declaration.field("parameters").is_some() {
            return vec![declaration];
        }
        let named = |name: Syntax<'a>| names::visible(self.files, name, name.text());
        let inner = match declaration.kind() {
            "type_annotation" | "type_query" | "parenthesized_type" => declaration.children(),
            "interface_declaration" => declaration.field("body").into_iter().collect(),
            "interface_body" | "object_type" => declaration
                .children()
                .into_iter()
                .filter(|member| member.kind() == "call_signature")
                .collect(),
            "identifier" | "type_identifier" | "nested_type_identifier" | "member_expression" => {
                let found = if aliases < MOST_ALIASES { named(declaration) } else { Vec::new() };
                return found.into_iter().flat_map(|meant| self.overloads(meant, aliases + 1)).collect();
            }
            _ => declaration.field("type").or(declaration.field("value")).into_iter().collect(),
        };
        inner.into_iter().flat_map(|part| self.overloads(part, aliases)).collect()
    }

    pub fn complete(&mut self, signature: &mut Signature, declarations: &[Syntax<'a>]) {
        if signature.role == Role::Property {
            return;
        }
        let public = declarations.iter().filter(|declaration| !declaration.is_private());
        let mut overloads: Vec<Syntax<'a>> =
            public.flat_map(|declaration| self.overloads(*declaration, 0)).collect();
        // The head of an overloaded function's body is not one of its signatures.
        if overloads.iter().any(|overload| overload.field("body").is_none()) {
            overloads.retain(|overload| overload.field("body").is_none());
        }
        let mut typed: Vec<Signature> =
            overloads.into_iter().map(|overload| self.typed(signature, overload)).collect();
        if !typed.is_empty() {
            *signature = typed.swap_remove(typed.iter().position(can_be_drafted).unwrap_or(0));
        }
    }

    /// The declared parameters replace the reported ones, which a minifier or a wrapper may have changed.
    fn typed(&mut self, reported: &Signature, overload: Syntax<'a>) -> Signature {
        let receivers = usize::from(reported.has_receiver()).min(reported.params.len());
        let (receiver, others) = reported.params.split_at(receivers);
        let mut signature = Signature { params: receiver.to_vec(), ..reported.clone() };
        let declared = overload.children_of("parameters").into_iter();
        let declared = declared.filter_map(|param| Some((param, param.field("pattern")?)));
        for (at, (param, pattern)) in declared.filter(|(_, pattern)| pattern.kind() != "this").enumerate() {
            let unreported = || Parameter::new(format!("arg{}", at + 1), Type::default());
            let mut own = others.get(at).cloned().unwrap_or_else(unreported);
            if let Some(written) = param.field("type") {
                own.kind = self.reader.read(written).into_type();
            }
            if pattern.kind() == "rest_pattern" {
                let item =
                    own.kind.of.first().filter(|_| own.kind.kind == TypeKind::List).unwrap_or(&own.kind);
                let names = ["a", "b"].into_iter().filter(|_| at == 0);
                signature.params.extend(names.map(|name| Parameter::new(name, item.clone())));
                break;
            }
            if pattern.kind() == "identifier" {
                own.name = pattern.text().into();
            }
            own.optional = param.kind() == "optional_parameter" || param.field("value").is_some();
            signature.params.push(own);
        }
        let is_static = matches!(reported.role, Role::Function | Role::Factory);
        if let Some(result) = overload.field("return_type").filter(|_| is_static) {
            // This overrules the worker, which could only guess what is a factory.
            match self.reader.read(result).class() {
                Some(class) => (signature.role, signature.class) = (Role::Factory, Some(class)),
                None => signature.role = Role::Function,
            }
        }
        signature
    }
}

/// Supposing that every class can be made, other than the one that this is to make.
fn can_be_drafted(signature: &Signature) -> bool {
    let classes = |class: &str| (signature.made_class() != Some(class)).then(String::new);
    let has_domain =
        |param: &Parameter| Guesser::new(&classes).domain(&param.name, &param.kind, &param.default).is_ok();
    signature.params.iter().all(|param| param.optional || has_domain(param))
}
