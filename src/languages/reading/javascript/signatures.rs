//! Node knows only a function's source and the comment before it. The rest of its signature is read here.

use std::cell::LazyCell;
use std::collections::HashMap;

use indexmap::IndexSet;

use super::code::{definition, parse_function};
use super::jsdoc::{Doc, comment_on, comments_in};
use super::parameters::Definition;
use super::typescript::{Files, Module};
use crate::domain::{Type, TypeKind};
use crate::languages::reading::{Syntax, regex};
use crate::languages::{Meaning, Parameter, Role, Signature, Signatures};

pub fn complete(listing: &mut Signatures) {
    let files = Files::default();
    let mut module = Module::of(listing, &files);
    let classes = classes_of(listing);
    let sources = listing.source_folder.clone();
    let in_sources = LazyCell::new(|| sources.as_deref().map(comments_in).unwrap_or_default());
    for mut signature in std::mem::take(&mut listing.functions) {
        // What was not asked for, and cannot make an object, only lends its examples.
        let is_needed = !signature.is_helper || !classes.is_empty();
        let declarations = if is_needed { module.declarations(&signature) } else { Vec::new() };
        let class = (signature.role == Role::Constructor).then(|| module.class(&signature.name)).flatten();
        let declared = class.iter().chain(&declarations).filter_map(|declaration| comment_on(*declaration));
        let mut elsewhere: Vec<String> = declared.map(String::from).collect();
        if signature.docs.is_empty() && is_needed {
            let is_alias =
                |meaning: &Meaning| matches!(meaning, Meaning::Listed(name) if *name == signature.name);
            let aliases =
                listing.names.iter().filter(|(_, meaning)| is_alias(meaning)).map(|(alias, _)| alias);
            // Two source files may each have a function of this name.
            let found = aliases
                .chain([&signature.name])
                .filter_map(|name| in_sources.get(name))
                .filter(|all| all.len() == 1);
            elsewhere.extend(found.min().into_iter().flatten().cloned());
        }
        let is_marked_private = read(&mut signature, &elsewhere, &classes).is_private;
        let is_private =
            !declarations.is_empty() && declarations.iter().all(|declaration| declaration.is_private());
        let reason = match class {
            Some(class) if class.has("abstract") => "it is an abstract class",
            Some(_) if is_private => "its constructor is private",
            _ if is_private => continue,
            _ if is_marked_private && signature.class.is_some() && signature.role != Role::Constructor => {
                "its comment marks it as private"
            }
            _ => {
                signature.role = role_of(&mut signature, &classes);
                module.complete(&mut signature, &declarations);
                listing.functions.push(signature);
                continue;
            }
        };
        listing.skipped.extend((!signature.is_helper).then(|| (signature.name, reason.into())));
    }
    // A class is asked for with the functions that make its objects.
    let asked = listing.functions.iter().filter(|own| own.role == Role::Constructor && !own.is_helper);
    let asked: Vec<Option<String>> = asked.map(|constructor| constructor.class.clone()).collect();
    listing.functions.iter_mut().for_each(|function| function.is_helper &= !asked.contains(&function.class));
    listing.class_files = module.class_files().collect();
}

/// The module's classes, by each of their names.
fn classes_of(listing: &Signatures) -> HashMap<String, Type> {
    let constructors = listing.functions.iter().filter(|function| function.role == Role::Constructor);
    let mut classes: HashMap<String, Type> =
        constructors.map(|own| (own.name.clone(), Type::named(TypeKind::Object, &own.name))).collect();
    for (alias, meaning) in &listing.names {
        if let Meaning::Listed(name) = meaning
            && let Some(class) = classes.get(name).cloned()
        {
            classes.insert(alias.clone(), class);
        }
    }
    classes
}

/// Fills in what the source and the comments say. Gives the comment that describes the parameters.
fn read(signature: &mut Signature, elsewhere: &[String], classes: &HashMap<String, Type>) -> Doc {
    let file = parse_function(&signature.source);
    let function = definition(file.root());
    let of_constructor =
        function.filter(|function| function.name() == Some("constructor")).and_then(comment_on);
    let own: IndexSet<&str> =
        of_constructor.into_iter().chain(signature.docs.iter().map(String::as_str)).collect();
    let comments: IndexSet<&str> = own.iter().copied().chain(elsewhere.iter().map(String::as_str)).collect();
    let docs: Vec<Doc> = comments.into_iter().map(Doc::read).collect();
    let chosen = docs.iter().position(|doc| !doc.params.is_empty()).unwrap_or(0);
    let doc = docs.get(chosen).cloned().unwrap_or_default();
    let mut types = classes.clone();
    types.extend(doc.variables.iter().map(|name| (name.clone(), Type::default())));
    let is_minified = chosen >= own.len() && !regex!(r"\n|, ").is_match(&signature.source);
    signature.params =
        Definition { function, doc: &doc, arity: signature.arity, is_minified, types }.params();
    if let Some(class) = signature.class.as_deref().filter(|_| signature.has_receiver()) {
        let object = Type::named(TypeKind::Object, class);
        let is_peer = |param: &&mut Parameter| {
            param.kind.kind == TypeKind::Unknown && ["other", "that", "rhs"].contains(&param.name.as_str())
        };
        signature.params.iter_mut().filter(is_peer).for_each(|param| param.kind = object.clone());
        signature.params.insert(0, Parameter::new("self", object));
    }
    // A class's own comment says more than its constructor's.
    let abouts =
        docs.iter().skip(of_constructor.iter().len()).filter(|_| of_constructor.is_some()).chain([&doc]);
    signature.about = abouts.map(|doc| doc.about.clone()).find(|about| !about.is_empty()).unwrap_or_default();
    signature.raises = docs.iter().flat_map(|doc| doc.raises.clone()).collect();
    let documented = doc
        .returns
        .as_deref()
        .map(|written| regex!(r"^[?!]|\s*\|\s*(null|undefined)$").replace_all(written, "").into());
    signature.returns = documented.or_else(|| function.and_then(made_in).map(String::from));
    signature.docs = docs.into_iter().map(|doc| doc.text).collect();
    doc
}

/// The name of what the last `return new` makes.
fn made_in(function: Syntax<'_>) -> Option<&str> {
    let returned =
        function.descendants().filter(|part| part.kind() == "return_statement").flat_map(Syntax::children);
    let made = function
        .field("body")
        .into_iter()
        .chain(returned)
        .filter(|value| value.kind() == "new_expression")
        .last()?;
    made.field("constructor")?.text().rsplit('.').next()
}

/// A function that returns an object of one of the `classes` is a factory of that class.
fn role_of(signature: &mut Signature, classes: &HashMap<String, Type>) -> Role {
    signature.returns = match signature.returns.as_deref() {
        Some("this") => signature.class.clone(),
        None if regex!(r"\.(from|of|create|parse)([A-Z]|$)").is_match(&signature.name) => {
            signature.class.clone()
        }
        name => name.and_then(|name| classes.get(name)).map(|class| class.name.clone()),
    };
    // What needs an object of the class cannot make the first one.
    let required = signature.params.iter().filter(|param| !param.optional);
    let needs_one = required
        .flat_map(|param| param.kind.classes())
        .any(|class| Some(class) == signature.returns.as_ref());
    if signature.role != Role::Function || signature.returns.is_none() || needs_one {
        return signature.role;
    }
    signature.class.clone_from(&signature.returns);
    Role::Factory
}
