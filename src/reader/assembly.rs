//! Puts a subject together from its functions' passages, within the room that a brief has.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::excerpts::{Excerpt, readme_passages, without_docstring};
use super::library::{Module, Offer};
use super::privacy::Privacy;
use super::prompts::clipped;
use super::subject::Subject;
use crate::languages::reading::regex;
use crate::languages::{Role, Signature};
use crate::spec::{Function, Spec};

/// In bytes: one function's documentation and source; all of those of a subject; and the rest of a brief.
pub const LONGEST_DOCS: usize = 3500;
const LONGEST_SOURCE: usize = 9000;
const LARGEST_SUBJECT: usize = 22_000;
const ROOM_FOR_HELPERS: usize = 3500;
const ROOM_FOR_README: usize = 1500;
const ROOM_FOR_OTHERS: usize = 900;
/// So few functions, named one by one, are read together.
pub const FEW: usize = 3;

/// A function to read, with the passages about it.
pub struct Member<'a> {
    pub module: &'a Module,
    pub signature: &'a Signature,
    pub name: String,
    pub docs: String,
    pub source: Vec<Excerpt>,
    pub helpers: Vec<Excerpt>,
}

/// A large class is read in parts.
pub fn parts<'m, 'a>(members: &'m [Member<'a>]) -> Vec<Vec<&'m Member<'a>>> {
    let (mut parts, mut size) = (Vec::<Vec<&Member<'_>>>::new(), 0);
    for member in members {
        let code: usize =
            member.source.iter().map(|excerpt| without_docstring(excerpt, &member.docs).len()).sum();
        let own = member.docs.len() + code.min(LONGEST_SOURCE);
        match parts.last_mut().filter(|_| size + own <= LARGEST_SUBJECT) {
            Some(part) => {
                part.push(member);
                size += own;
            }
            None => {
                parts.push(vec![member]);
                size = own;
            }
        }
    }
    parts
}

pub fn of_members(members: &[&Member<'_>], offers: &Arc<[Offer]>, spec: &Spec) -> Subject {
    let (first, scale) = (members[0], members.len().min(FEW));
    let mut source = Vec::<Excerpt>::new();
    // A JavaScript class's source has that of its methods.
    let mut add = |excerpt: &Excerpt, room: usize| {
        let is_known =
            excerpt.text.is_empty() || source.iter().any(|known| known.text.contains(excerpt.text.trim()));
        source.extend((!is_known).then(|| Excerpt { text: clipped(&excerpt.text, room), ..excerpt.clone() }));
    };
    for member in members {
        member.source.iter().for_each(|excerpt| add(excerpt, LONGEST_SOURCE + member.docs.len()));
    }
    let (mut helpers, mut room) = (IndexSet::new(), scale * ROOM_FOR_HELPERS);
    for helper in members.iter().flat_map(|member| &member.helpers) {
        let helper = Excerpt {
            text: clipped(&helper.text, scale.min(2) * ROOM_FOR_HELPERS * 3 / 4),
            ..helper.clone()
        };
        if helper.text.len() <= room
            && source.iter().all(|own| !own.text.contains(helper.text.trim_end_matches(" [...]").trim()))
            && !helpers.contains(&helper)
        {
            room -= helper.text.len();
            helpers.insert(helper);
        }
    }
    let docs =
        Vec::from_iter(members.iter().map(|member| (member.signature.name.clone(), member.docs.clone())));
    let names = Vec::from_iter(members.iter().filter_map(|member| member.signature.name.rsplit('.').next()));
    // The README of a package with one function is all about that.
    let is_main = names.contains(&"default");
    let is_undocumented = is_main || docs.iter().all(|(_, docs)| docs.len() < 200);
    let room = scale * ROOM_FOR_README + if is_undocumented { 2 * ROOM_FOR_README } else { 0 };
    let subject = Subject {
        name: first.name.clone(),
        functions: members.iter().map(|member| member.name.clone()).collect(),
        language: Some(first.module.language),
        docs,
        source,
        helpers: helpers.into_iter().collect(),
        readme: readme_passages(&first.module.listing.readme, if is_main { &[] } else { &names }, room),
        others: Vec::new(),
        offers: offers.clone(),
        privacy: Privacy::new("", |_| false),
    };
    let essence = subject.essence();
    Subject {
        others: others(members, &essence, spec, scale * ROOM_FOR_OTHERS),
        privacy: Privacy::new(&essence, |line| members.iter().any(|member| member.module.is_private(line))),
        ..subject
    }
}

/// Those that share a class or a word of their name with the members come first, and then those that are mentioned.
fn others(members: &[&Member<'_>], essence: &str, spec: &Spec, mut room: usize) -> Vec<String> {
    let words = |name: &str| {
        Vec::from_iter(regex!("[A-Z]?[a-z]{3,}").find_iter(name).map(|word| word.as_str().to_lowercase()))
    };
    let own_words = Vec::from_iter(members.iter().flat_map(|member| words(&member.signature.name)));
    let own_classes = Vec::from_iter(members.iter().flat_map(|member| {
        let signature = member.signature;
        signature
            .class
            .iter()
            .chain(&signature.returns)
            .chain(signature.params.iter().flat_map(|param| param.kind.classes()))
    }));
    let is_of_own_class =
        |other: &Signature| other.class.as_ref().is_some_and(|class| own_classes.contains(&class));
    let all = members
        .iter()
        .flat_map(|member| member.module.signatures().map(|signature| (member.module, signature)));
    let mut all = IndexMap::<String, &Signature>::from_iter(
        all.map(|(module, own)| (module.location_of(own, spec), own)),
    );
    all.retain(|_, other| {
        members.iter().all(|member| member.signature.name != other.name)
            && (!other.has_receiver() || is_of_own_class(other))
    });
    all.sort_by_cached_key(|_, other| {
        let shared = words(&other.name)
            .iter()
            .filter(|word| own_words.iter().any(|own| own.contains(*word) || word.contains(own)))
            .count();
        (
            !is_of_own_class(other),
            other.role != Role::Constructor || !is_of_own_class(other),
            std::cmp::Reverse(shared),
            !essence.contains(&other.name),
        )
    });
    let line = |(location, other): (&String, &&Signature)| {
        let params = other.params.iter().skip(usize::from(other.has_receiver()));
        let params = Vec::from_iter(
            params.map(|param| format!("{}{}", param.name, if param.optional { "?" } else { "" })),
        )
        .join(", ");
        let is_private = members.iter().any(|member| member.module.is_private(&other.about));
        let about = if is_private { String::new() } else { clipped(&other.about, 60) };
        match other.role {
            Role::Property => format!("{} {about}", other.name),
            Role::Method => format!("{}({params}) {about}", other.name),
            _ => format!("\"{location}\"({params}) {about}"),
        }
    };
    let fits = |line: &String| room.checked_sub(line.len()).map(|left| room = left).is_some();
    all.iter().map(line).take_while(fits).collect()
}

/// A service's operation, or a command.
pub fn of_operation(function: &Function, offers: &Arc<[Offer]>) -> Subject {
    let described = function.location.endpoint.as_ref().and_then(|endpoint| endpoint.operation().ok());
    let docs = described.map(|operation| clipped(&operation.docs, 2 * LONGEST_DOCS)).unwrap_or_default();
    let line = |offer: &Offer| {
        let params =
            offer.declaration.as_ref().and_then(|table| table.get("params")).map(ToString::to_string);
        clipped(&format!("{} {}", offer.name, params.unwrap_or_default()), 300)
    };
    let others = offers.iter().filter(|offer| offer.name != function.name && offer.declaration.is_some());
    Subject {
        name: function.name.clone(),
        functions: vec![function.name.clone()],
        language: None,
        privacy: Privacy::new(&docs, |_| false),
        docs: vec![(function.name.clone(), docs)],
        source: Vec::new(),
        helpers: Vec::new(),
        readme: String::new(),
        others: others.take(8).map(line).collect(),
        offers: offers.clone(),
    }
}
