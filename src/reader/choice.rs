//! Which functions a model reads, and which of them together.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use toml_edit::{DocumentMut, InlineTable};

use super::assembly::{FEW, LONGEST_DOCS, Member, of_members, of_operation, parts};
use super::excerpts::{Excerpt, source_of};
use super::library::{Module, Offer, declaration_of, offers};
use super::privacy::is_ignored;
use super::prompts::clipped;
use super::subject::Subject;
use crate::init::{Listed, relative_to_spec};
use crate::languages::{self, Role};
use crate::spec::{Function, Spec};
use crate::target::Cancel;

/// Which of the code is read.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The modules that the user named, if the spec was drafted from them.
    pub listed: &'a [Listed],
    /// The names of functions. With none, all are read.
    pub only: &'a [String],
    /// Those that tried to act outside their process.
    pub with_effects: &'a [String],
    pub allows_unconfined: bool,
}

/// The subjects; and each function that is left out, with the reason.
pub type Chosen = (Vec<Subject>, Vec<(String, String)>);

pub fn subjects(spec: &Spec, scope: Scope<'_>, cancel: &Cancel) -> Chosen {
    let document: DocumentMut = spec.source.parse().unwrap_or_default();
    // A model's inputs are as little to be trusted as a mutant is.
    let may_run = |function: &Function| {
        scope.allows_unconfined || function.is_service() || function.location.is_confined()
    };
    let is_chosen = |name: &String| {
        (scope.only.is_empty() || scope.only.contains(name)) && !scope.with_effects.contains(name)
    };
    let (modules, wanted) = match scope.listed {
        [] => of_spec(spec, &document, |function| may_run(function) && is_chosen(&function.name), cancel),
        listed => of_targets(spec, listed, scope.allows_unconfined, cancel),
    };
    let offers: Arc<[Offer]> = offers(spec, &document, &modules, may_run).into();
    let is_own = |function: &&Function| is_chosen(&function.name) && !function.is_reference;
    let refusal =
        "the model was not asked, since its inputs would run unconfined; `--no-confine` allows that";
    let unconfined = spec.functions.iter().filter(is_own).filter(|function| !may_run(function));
    let mut left_out =
        Vec::from_iter(unconfined.map(|function| (function.name.clone(), refusal.to_string())));
    // An installed package is often in an ignored folder, and the user has named it all the same.
    let has_ignores =
        !modules.first().and_then(|module| module.files.first()).is_some_and(|(path, _)| is_ignored(path));
    let is_private = |excerpt: &Excerpt| has_ignores && excerpt.file.as_deref().is_some_and(is_ignored);
    let mut groups = IndexMap::<(usize, &str), Vec<Member<'_>>>::new();
    for (place, at) in wanted {
        let (module, signature) = (&modules[place], &modules[place].listing.functions[at]);
        let location = Some(module.location_of(signature, spec));
        let Some(name) =
            offers.iter().find(|offer| offer.location == location).map(|offer| offer.name.clone())
        else {
            continue;
        };
        let (source, mut helpers) = source_of(module, signature);
        helpers.retain(|helper| !is_private(helper));
        let is_member = signature.role == Role::Constructor || signature.name.contains('.');
        let owner = signature.class.as_deref().filter(|_| is_member).unwrap_or(&signature.name);
        if source.iter().any(is_private) {
            left_out.push((name, "the model was not asked, since the project ignores its file".into()));
        } else if is_chosen(&name) {
            let docs = clipped(signature.docs.join("\n\n").trim(), LONGEST_DOCS);
            groups.entry((place, owner)).or_default().push(Member {
                module,
                signature,
                name,
                docs,
                source,
                helpers,
            });
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    if groups.len() <= FEW && !scope.listed.is_empty() && scope.listed.iter().all(|module| !module.is_whole) {
        groups = vec![groups.into_iter().flatten().collect()];
    }
    let of_code =
        groups.iter().flat_map(|members| parts(members)).map(|members| of_members(&members, &offers, spec));
    let without_code = spec
        .functions
        .iter()
        .filter(is_own)
        .filter(|function| may_run(function) && languages::of(function.location.runtime).is_none());
    (of_code.chain(without_code.map(|function| of_operation(function, &offers))).collect(), left_out)
}

/// Modules, and the functions to read: each by the place of its module, and its own place there.
type Wanted = (Vec<Module>, Vec<(usize, usize)>);

fn of_targets(spec: &Spec, listed: &[Listed], is_unconfined: bool, cancel: &Cancel) -> Wanted {
    let (mut modules, mut wanted, mut seen) = (Vec::<Module>::new(), Vec::new(), IndexSet::new());
    for Listed { language, container, listing, is_whole, .. } in listed {
        let keys = InlineTable::from_iter(is_unconfined.then_some(("confine", false)));
        let container = relative_to_spec(container, &spec.path);
        let mut module = Module::new((language, &container), &keys, listing.clone(), spec.folder());
        if !is_whole && modules.iter().all(|earlier| earlier.container != container) {
            module.add_neighbours(spec, cancel);
        }
        let own = listing
            .functions
            .iter()
            .enumerate()
            .filter(|(_, own)| !own.is_helper && seen.insert(module.location_of(own, spec)));
        wanted.extend(own.map(|(at, _)| (modules.len(), at)));
        modules.push(module);
    }
    (modules, wanted)
}

fn of_spec(
    spec: &Spec,
    document: &DocumentMut,
    is_wanted: impl Fn(&Function) -> bool,
    cancel: &Cancel,
) -> Wanted {
    let (mut modules, mut wanted) = (Vec::<Module>::new(), IndexSet::new());
    for function in spec.functions.iter().filter(|function| is_wanted(function) && !function.is_reference) {
        let Some(language) = languages::of(function.location.runtime) else { continue };
        let (location, keys) = (&function.location, declaration_of(function, document));
        let find = |modules: &[Module]| {
            let mut own =
                modules.iter().enumerate().filter(|(_, module)| module.container == location.container);
            own.find_map(|(place, module)| {
                Some((place, module.listing.functions.iter().position(|own| own.name == location.symbol)?))
            })
        };
        let is_new = modules.iter().all(|module| module.container != location.container);
        for symbol in is_new.then_some("*").into_iter().chain([location.symbol.as_str()]) {
            if find(&modules).is_none() {
                modules.extend(Module::load((language, &location.container), (symbol, &keys), spec, cancel));
            }
        }
        let Some((place, at)) = find(&modules) else { continue };
        let all = &modules[place].listing.functions;
        // A class stands for its members too.
        let is_meant = |other: usize| {
            other == at
                || (all[at].role == Role::Constructor
                    && all[other].class == all[at].class
                    && all[other].has_receiver())
        };
        wanted.extend((0..all.len()).filter(|&other| is_meant(other)).map(|other| (place, other)));
    }
    (modules, wanted.into_iter().collect())
}
