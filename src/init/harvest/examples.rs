//! Gives each function the calls that its documentation shows, and the types that they reveal.

use std::collections::HashMap;

use super::calls::{Call, Known, Reader};
use super::snippets::{Snippet, snippets};
use super::{callbacks, prose};
use crate::domain::{Type, TypeKind};
use crate::lang::Value;
use crate::languages::reading::Reading;
use crate::languages::{Example, Origin, Parameter, Signature, Signatures};
use crate::sorting::Sorting;

const MOST_EXAMPLES: usize = 24;

/// Those in a function's own documentation come first, as there may not be room for all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    OwnDocs,
    Readme,
    OtherDocs,
    Tests,
}

pub fn add(listing: &mut Signatures, reading: &Reading) {
    let mut shown = HashMap::<usize, Vec<(Place, Origin, Call)>>::new();
    let own = listing
        .functions
        .iter()
        .enumerate()
        .flat_map(|(at, function)| function.docs.iter().map(move |doc| (Some(at), doc, Origin::Docs)));
    let others = listing.docs.iter().map(|doc| (None, doc, Origin::Docs));
    for (subject, text, origin) in own.chain(others).chain([(None, &listing.readme, Origin::Readme)]) {
        let mut reader = Reader::new(listing, reading, subject);
        for snippet in snippets(text, reading.fences) {
            let (origin, code) = match snippet {
                Snippet::Prompted(code) if origin == Origin::Docs => (Origin::Doctest, code),
                Snippet::Prompted(code) | Snippet::Plain(code) => (origin, code),
            };
            for call in reader.calls_in(&code) {
                let place = match origin {
                    Origin::Readme => Place::Readme,
                    _ if subject == Some(call.function) => Place::OwnDocs,
                    _ => Place::OtherDocs,
                };
                shown.entry(call.function).or_default().push((place, origin, call));
            }
        }
    }
    for call in listing.tests.iter().flat_map(|code| Reader::new(listing, reading, None).calls_in(code)) {
        shown.entry(call.function).or_default().push((Place::Tests, Origin::Tests, call));
    }
    for at in 0..listing.functions.len() {
        let place = listing.place_of(&listing.functions[at].name).unwrap_or(at);
        let is_overloaded = is_overloaded(listing, at);
        let (signature, mut calls) =
            (&mut listing.functions[at], shown.get(&place).cloned().unwrap_or_default());
        calls.iter_mut().for_each(|(.., call)| gather(call, signature.arguments()));
        calls.retain(|(.., call)| !is_overloaded || fits(call, signature.arguments()));
        calls.order_by_key(|(place, ..)| *place);
        let calls: Vec<_> = calls
            .into_iter()
            .map(|(_, origin, call)| (by_name(call, signature.arguments()), origin))
            .collect();
        for param in signature.arguments() {
            let given: Vec<&Known> = calls.iter().filter_map(|(args, _)| args.get(&param.name)).collect();
            correct_type(param, &given, reading);
        }
        add_to(signature, &calls, reading);
    }
}

/// Puts the calls in these texts of code before each function's other examples.
pub fn add_shown(listing: &mut Signatures, reading: &Reading, texts: &[String]) {
    // A package passes a file's one function on under the file's name.
    let (mut named, sole) = (listing.clone(), listing.place_of("default"));
    let name = std::path::Path::new(&listing.file).file_stem().unwrap_or_default().to_string_lossy().into();
    named.functions.extend(sole.map(|at| Signature { name, ..listing.functions[at].clone() }));
    let mut calls =
        Vec::from_iter(texts.iter().flat_map(|text| Reader::new(&named, reading, None).calls_in(text)));
    for call in calls.iter_mut().filter(|call| call.function >= listing.functions.len()) {
        call.function = sole.unwrap_or(call.function);
    }
    for at in 0..listing.functions.len() {
        let first =
            is_overloaded(listing, at).then(|| listing.place_of(&listing.functions[at].name)).flatten();
        let signature = &mut listing.functions[at];
        let is_own = |call: &&Call| {
            call.function == first.unwrap_or(at) && (first.is_none() || fits(call, signature.arguments()))
        };
        let own = Vec::from_iter(calls.iter().filter(is_own)).into_iter();
        let own =
            Vec::from_iter(own.map(|call| (by_name(call.clone(), signature.arguments()), Origin::Tests)));
        if !own.is_empty() {
            let others = std::mem::take(&mut signature.examples);
            add_to(signature, &own, reading);
            signature.examples.extend(others);
        }
    }
}

/// Makes a list of the values that a variadic parameter takes.
fn gather(call: &mut Call, params: &[Parameter]) {
    let Some(at) = params.iter().position(|param| param.is_variadic).filter(|at| *at <= call.args.len())
    else {
        return;
    };
    let item = |(_, arg): &(_, Known)| match arg {
        Known::Value(value) if params[at].kind.of.first()?.may_take(value) => Some(value.clone()),
        _ => None,
    };
    if let Some(items) = call.args[at..].iter().map(item).collect::<Option<Vec<_>>>() {
        call.args.splice(at.., [(None, Known::Value(Value::list(items)))]);
    }
}

fn is_overloaded(listing: &Signatures, at: usize) -> bool {
    let own = &listing.functions[at];
    listing
        .functions
        .iter()
        .filter(|other| other.name == own.name && other.container == own.container)
        .count()
        > 1
}

/// Whether a call may be of the overload that has these parameters.
fn fits(call: &Call, params: &[Parameter]) -> bool {
    let takes = |((_, arg), param): (&(Option<String>, Known), &Parameter)| match arg {
        Known::Value(Value::Bool(_)) => param.kind.kind == TypeKind::Bool || param.kind.is_vague(),
        Known::Value(value) => {
            param.kind.may_take(value) || (param.kind.is_exact() && param.kind.classes().next().is_none())
        }
        Known::Object(_) => param.kind.kind == TypeKind::Object || param.kind.is_vague(),
        _ => true,
    };
    call.args.len() == params.len() && call.args.iter().zip(params).all(takes)
}

fn by_name(call: Call, params: &[Parameter]) -> HashMap<String, Known> {
    let mut positional = params.iter().filter(|param| !param.is_keyword_only).map(|param| param.name.clone());
    call.args.into_iter().filter_map(|(name, arg)| Some((name.or_else(|| positional.next())?, arg))).collect()
}

/// A parameter that examples mostly give objects or functions takes those, unless its type says better.
fn correct_type(param: &mut Parameter, given: &[&Known], reading: &Reading) {
    let shown_type = |arg: &&Known| match arg {
        Known::Object(class) => Some(Type::named(TypeKind::Object, class)),
        Known::Objects(class) => Some(Type::holding(TypeKind::List, [Type::named(TypeKind::Object, class)])),
        Known::Function(names) if !param.optional && param.kind.kind == TypeKind::Unknown => {
            let mut callback = TypeKind::Callback.into();
            callbacks::fill_in(&mut callback, &param.name, callbacks::arity(names, reading));
            Some(callback).filter(|callback| !callback.is_vague())
        }
        _ => None,
    };
    let types: Vec<Type> = given.iter().filter_map(shown_type).collect();
    let values = given.iter().filter(|arg| matches!(arg, Known::Value(_))).count();
    let is_vague =
        param.kind.is_vague() || param.kind.within().iter().any(|part| part.kind == TypeKind::Unknown);
    let is_outdone = if is_vague {
        types.len() >= values
    } else {
        !reading.has_sure_types && values == 0 && param.kind.classes().next().is_none()
    };
    if let Some(first) = types.into_iter().next().filter(|_| is_outdone) {
        param.kind = first;
    }
}

fn add_to(signature: &mut Signature, calls: &[(HashMap<String, Known>, Origin)], reading: &Reading) {
    let values = |args: &HashMap<String, Known>| {
        let value = |param: &Parameter| match args.get(&param.name)? {
            Known::Value(value) => Some((param.name.as_str().into(), value.clone())),
            _ => None,
        };
        Value::record(signature.params.iter().filter_map(value))
    };
    let mut all: Vec<Example> =
        calls.iter().map(|(args, source)| Example { args: values(args), source: *source }).collect();
    // A value that a description shows takes its place in the first call.
    for param in &signature.params {
        for value in prose::values(param, reading) {
            let mut args = calls.first().map(|(args, _)| args.clone()).unwrap_or_default();
            args.insert(param.name.clone(), Known::Value(value));
            all.push(Example { args: values(&args), source: Origin::Docs });
        }
    }
    for example in all.into_iter().filter(|example| !example.args.is_nothing()) {
        let examples = &mut signature.examples;
        if examples.len() < MOST_EXAMPLES && examples.iter().all(|known| known.args != example.args) {
            examples.push(example);
        }
    }
}
