//! What a crate's functions take and give, and what its author says of them, for a draft.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::api::{Api, Audience, Callable, Form, Type as Rust};
use super::build::Crate;
use super::harness::{callbacks_for, compiler_reason, obstacle};
use super::syntax::is_test;
use crate::domain::{Type, TypeKind};
use crate::lang::Value;
use crate::lang::rewrite::unused_name;
use crate::lang::suggest::did_you_mean;
use crate::languages::build::LoadError;
use crate::languages::reading::{File, regex};
use crate::languages::signature::{Body, Meaning, Parameter, Role, Signature, Signatures};
use crate::spec::{Diagnostic, Location, Runtime};

/// Few enough values for a type parameter that keys meet again.
const KEYS: (f64, f64) = (0.0, 20.0);
/// Of the tests' code, so many bytes are searched for examples.
const MOST_TEST_TEXT: usize = 1 << 20;

/// The location's symbol is `*`, a function, or a module or a type for all that is in it. After `*.` it is the end of a path.
pub fn read(folder: &Path, location: &Location) -> Result<Signatures, LoadError> {
    let own = Crate::build(folder, location)?;
    let (api, left_out, home) = (own.api()?, own.findings().left_out, own.found.package.folder());
    let is_asked = |symbols: &[String]| symbols.iter().any(|symbol| is_within(symbol, &location.symbol));
    let mut listing = Signatures {
        package: api.name.clone(),
        file: own
            .found
            .package
            .library()
            .map(|library| library.root.display().to_string())
            .unwrap_or_default(),
        files: own.inputs.sources.clone(),
        readme: own
            .found
            .package
            .readme
            .as_ref()
            .and_then(|file| std::fs::read_to_string(home.join(file)).ok())
            .unwrap_or_default(),
        docs: api.docs.clone(),
        ..Signatures::default()
    };
    let (places, mut lister) = (add_code(&mut listing, home), Lister::new(&api));
    let is_named = |symbols: &[String]| symbols.contains(&location.symbol);
    for (at, callable) in api.callables.iter().enumerate() {
        let (Some(symbol), is_named) = (callable.symbols.first(), is_named(&callable.symbols)) else {
            continue;
        };
        let reason = obstacle(callable).or(left_out.get(&at).map(|message| compiler_reason(message)));
        match (callable.audience, reason) {
            (Audience::Nowhere, _) | (Audience::Diffs, Some(_)) if !is_named => {}
            (_, Some(reason)) => {
                listing.skipped.extend(is_asked(&callable.symbols).then(|| (symbol.clone(), reason)))
            }
            (audience, None) => {
                let body = callable
                    .lines
                    .and_then(|(_, last)| places.get(&(home.join(&callable.file), last)).copied());
                let signature = Signature {
                    is_helper: !is_asked(&callable.symbols),
                    is_incidental: audience == Audience::Diffs && !is_named,
                    file: Some(home.join(&callable.file)),
                    source: body.map(|at| listing.bodies[at].source.clone()).unwrap_or_default(),
                    bodies: Vec::from_iter(body),
                    ..lister.signature(callable)
                };
                let is_twin =
                    |other: &Signature| other.name == signature.name && take_the_same(other, &signature);
                if !listing.functions.iter().any(is_twin) {
                    listing
                        .names
                        .extend(spellings(callable).map(|name| (name, Meaning::Listed(symbol.clone()))));
                    listing.functions.push(signature);
                }
            }
        }
    }
    let refused = api
        .uncallable
        .iter()
        .filter(|own| is_named(&own.symbols) || (own.audience == Audience::Drafts && is_asked(&own.symbols)));
    listing
        .skipped
        .extend(refused.filter_map(|own| Some((own.symbols.first()?.clone(), own.reason.clone()))));
    listing.skipped.retain(|(name, _)| listing.functions.iter().all(|function| function.name != *name));
    if location.symbol != "*"
        && listing.skipped.is_empty()
        && listing.functions.iter().all(|own| own.is_helper)
    {
        let path = |symbol: &str| Runtime::Rust.join(&location.container, symbol.trim_start_matches("*."));
        let (wanted, known) =
            (path(&location.symbol), Vec::from_iter(listing.functions.iter().map(|own| path(&own.name))));
        let help = did_you_mean(&wanted, known.iter().map(String::as_str));
        return Err(Diagnostic::new(None, format!("the crate exports no function at `{wanted}`"))
            .help(help)
            .into());
    }
    Ok(listing)
}

fn is_within(symbol: &str, asked: &str) -> bool {
    let (symbol, wanted) =
        (format!(".{symbol}."), format!(".{}.", asked.trim_start_matches("*.").trim_end_matches(".*")));
    asked == "*"
        || if asked.starts_with('*') { symbol.contains(&wanted) } else { symbol.starts_with(&wanted) }
}

/// Whether the worker could not tell two overloads apart by their arguments.
fn take_the_same(one: &Signature, other: &Signature) -> bool {
    let kinds = |own: &Signature| {
        Vec::from_iter(own.params.iter().map(|param| (param.kind.kind, param.kind.name.clone())))
    };
    kinds(one) == kinds(other)
}

/// As examples write it, once they have imported it or its type.
fn spellings(callable: &Callable) -> impl Iterator<Item = String> {
    let words = if callable.owner.is_some() && callable.lines.is_some() { 2 } else { 1 };
    let last = move |symbol: &String| {
        let parts = Vec::from_iter(symbol.split('.'));
        parts[parts.len().saturating_sub(words)..].join(".")
    };
    callable.symbols.iter().flat_map(move |symbol| [symbol.clone(), last(symbol)])
}

/// Adds the source of each function, and the tests. Gives the place of each function's body, by its file and last line.
fn add_code(listing: &mut Signatures, home: &Path) -> HashMap<(PathBuf, usize), usize> {
    let (mut places, mut by_name) = (HashMap::new(), HashMap::<String, Vec<usize>>::new());
    let tests = home.join("tests").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut room = MOST_TEST_TEXT;
    for path in listing
        .files
        .iter()
        .cloned()
        .chain(std::collections::BTreeSet::from_iter(tests.filter(|own| super::RUST.is_source(own))))
    {
        let file = File::parse(
            std::fs::read_to_string(&path).unwrap_or_default(),
            tree_sitter_rust::LANGUAGE.into(),
        );
        for function in file.root().descendants().filter(|own| own.kind() == "function_item") {
            if !listing.files.contains(&path) || function.ancestors().any(|own| is_test(own.node, &file.text))
            {
                room = room.saturating_sub(function.text().len());
                listing
                    .tests
                    .extend(function.field("body").filter(|_| room > 0).map(|body| body.text().to_string()));
                continue;
            }
            places.insert((path.clone(), function.node.end_position().row + 1), listing.bodies.len());
            by_name.entry(function.name().unwrap_or_default().into()).or_default().push(listing.bodies.len());
            listing.bodies.push(Body { source: function.text().into(), ..Body::default() });
        }
    }
    for (own, Body { source, names }) in listing.bodies.iter_mut().enumerate() {
        for call in regex!(r"(?:\w+(?:::|\.))*(\w+)\(").captures_iter(source) {
            let callees = by_name.get(&call[1]).into_iter().flatten().filter(|at| **at != own);
            let path = call[0].trim_end_matches('(').replace("::", ".");
            names.extend(callees.min_by_key(|at| at.abs_diff(own)).map(|at| (path, Meaning::Body(*at))));
        }
    }
    places
}

struct Lister<'a> {
    api: &'a Api,
    /// Each type of objects, with the name of its class. One generic type may be there with several arguments.
    classes: Vec<(Rust, String)>,
}

impl<'a> Lister<'a> {
    fn new(api: &'a Api) -> Self {
        let mut lister = Self { api, classes: Vec::new() };
        api.callables.iter().filter_map(|own| own.owner.as_ref()).for_each(|owner| drop(lister.class(owner)));
        lister
    }

    fn class(&mut self, own: &Rust) -> Option<String> {
        let (symbol, own) = (&own.class()?.symbol, own.referent());
        if self.classes.iter().all(|(known, _)| known != own) {
            let name = unused_name(symbol, |name| self.classes.iter().any(|(_, known)| known == name));
            self.classes.push((own.clone(), name));
        }
        self.classes.iter().find(|(known, _)| known == own).map(|(_, name)| name.clone())
    }

    /// A type's own functions make its objects. Where those are always the same, so do any others that give one.
    fn is_maker(&self, callable: &Callable) -> bool {
        let is_own = |one: &Callable| one.owner.as_ref() == one.made() && one.receiver().is_none();
        let is_varied = |one: &Callable| {
            one.made() == callable.made() && is_own(one) && !one.params.is_empty() && obstacle(one).is_none()
        };
        callable.made().is_some() && (is_own(callable) || !self.api.callables.iter().any(is_varied))
    }

    fn signature(&mut self, callable: &Callable) -> Signature {
        let is_written = matches!(callable.form, Form::Literal(_) | Form::Call(_))
            && callable.lines.is_none()
            && !callable.is_of_trait;
        let (role, class) = match callable.made().filter(|_| self.is_maker(callable)) {
            Some(made)
                if callable.owner.as_ref() == Some(made) && (is_written || callable.name() == "new") =>
            {
                (Role::Constructor, Some(made))
            }
            Some(made) => (Role::Factory, Some(made)),
            None if callable.receiver().is_some() => (Role::Method, callable.receiver()),
            None => (Role::Function, None),
        };
        let owner = callable
            .owner
            .as_ref()
            .and_then(|own| if let Rust::Own(own) = own { Some(own.symbol.clone()) } else { None });
        let params = callable
            .params
            .iter()
            .map(|(name, param)| Parameter::new(name, self.describe(param, false)))
            .collect();
        Signature {
            name: callable.symbols[0].clone(),
            about: callable.docs.lines().next().unwrap_or_default().into(),
            params,
            role,
            class: class.and_then(|class| self.class(class)).or(owner),
            returns: self.class(callable.result.success()),
            changes_receiver: callable.changes_receiver(),
            docs: vec![callable.docs.clone()],
            raises: Vec::from_iter(
                regex!(r"(?mi)^#+ *panics?\b|\b(^|will |it |method |function )panics? (if|when|on)\b")
                    .is_match(&callable.docs)
                    .then(|| "panic".into()),
            ),
            ..Signature::default()
        }
    }

    /// `is_item`: it is one of many, which a single empty range would spoil.
    fn describe(&mut self, own: &Rust, is_item: bool) -> Type {
        let sized =
            |kind: Type, length: Option<usize>| Type { min_length: length, max_length: length, ..kind };
        match own {
            Rust::Array(_, length) if own.is_bytes() => sized(TypeKind::Bytes.into(), *length),
            _ if own.is_bytes() => TypeKind::Bytes.into(),
            Rust::Reader => TypeKind::Bytes.into(),
            Rust::Int(name) => Type { capacity: Some(capacity(name)), ..TypeKind::Int.into() },
            Rust::Key => Type { ge: Some(KEYS.0), le: Some(KEYS.1), ..TypeKind::Int.into() },
            Rust::NonZero(inner) => {
                let inner = self.describe(inner, is_item);
                Type { capacity: inner.capacity.map(|(_, most)| (1.0, most)), ..inner }
            }
            Rust::Float(_) => TypeKind::Float.into(),
            Rust::Bool => TypeKind::Bool.into(),
            Rust::Char => Type::named(TypeKind::Written, "text(1, 1)"),
            Rust::Text { .. } => TypeKind::Text.into(),
            Rust::Parsed(_, examples) => Type::listing(TypeKind::OneOf, examples.iter().copied()),
            Rust::Duration => TypeKind::Duration.into(),
            Rust::Ordering => Type::listing(TypeKind::OneOf, [-1, 0, 1].map(Value::Int)),
            Rust::Wrapper(_, inner) | Rust::Ref(_, inner) => self.describe(inner, is_item),
            Rust::Result(sides) => self.describe(&sides[0], is_item),
            Rust::Tuple(parts) if !parts.is_empty() => {
                Type::holding(TypeKind::Tuple, parts.iter().map(|part| self.describe(part, is_item)))
            }
            Rust::Tuple(_) | Rust::Phantom => Type::listing(TypeKind::OneOf, [Value::None]),
            Rust::Array(item, length) => {
                sized(Type::holding(TypeKind::List, [self.describe(item, true)]), *length)
            }
            Rust::Slice(item) | Rust::List(_, item) | Rust::Items(item) => {
                Type::holding(TypeKind::List, [self.describe(item, true)])
            }
            Rust::Map(_, sides) => {
                Type::holding(TypeKind::Map, sides.iter().map(|side| self.describe(side, true)))
            }
            Rust::Range(end, has_end) => {
                let min_length = (is_item && !has_end).then_some(1);
                Type { min_length, ..Type::holding(TypeKind::Range, [self.describe(end, is_item)]) }
            }
            Rust::Option(inner) => Type::holding(TypeKind::Optional, [self.describe(inner, is_item)]),
            Rust::Own(own) if let Some(names) = &own.names => {
                Type::listing(TypeKind::OneOf, names.iter().map(String::as_str))
            }
            Rust::Own(_) => Type::named(TypeKind::Object, &self.class(own).unwrap_or_default()),
            Rust::Callback(params, result) => {
                Type::listing(TypeKind::Callback, callbacks_for(params, result).iter().copied())
            }
            _ => Type::named(TypeKind::Unsupported, &own.to_string()),
        }
    }
}

/// A `usize` is mostly a length, and a call with a huge one would only run out of memory.
fn capacity(int: &str) -> (f64, f64) {
    let bits: i32 = int[1..].parse().unwrap_or(17);
    if int.starts_with('u') {
        (0.0, 2f64.powi(bits) - 1.0)
    } else {
        (-(2f64.powi(bits - 1)), 2f64.powi(bits - 1) - 1.0)
    }
}
