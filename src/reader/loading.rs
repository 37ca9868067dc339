//! Makes a spec of as much of a proposal as will load.

use std::ops::Range;

use indexmap::IndexMap;
use toml_edit::{DocumentMut, InlineTable, Value as Toml};

use super::expressions::{Mentions, mentions};
use super::library::Offer;
use super::prompts::clipped;
use super::proposal::{Entry, Proposal, RELATIONS, written};
use super::vetting;
use crate::lang::builtins;
use crate::spec::{Diagnostic, RelationText, Spec, plain_toml};

/// A proposal as a spec that loads.
pub struct Loaded {
    pub spec: Spec,
    /// The entries that were left out for it, each with its mistake.
    pub mistakes: IndexMap<Entry, String>,
}

/// What a proposal is made a spec beside.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub spec: &'a Spec,
    pub offers: &'a [Offer],
    /// Gives the mistakes of the functions that do not load.
    pub start: &'a dyn Fn(&Spec) -> Vec<Diagnostic>,
}

pub fn load(proposal: &Proposal, base: Base<'_>) -> Loaded {
    let document: DocumentMut = base.spec.source.parse().unwrap_or_default();
    // A function that is used and not declared takes any call, unless the relations need the spec's own parameters.
    let bare = load_with(proposal, base, &document, |offer| &offer.keys);
    if bare.mistakes.is_empty() {
        return bare;
    }
    let declared =
        load_with(proposal, base, &document, |offer| offer.declaration.as_ref().unwrap_or(&offer.keys));
    if declared.mistakes.len() < bare.mistakes.len() { declared } else { bare }
}

fn load_with(
    proposal: &Proposal,
    base: Base<'_>,
    document: &DocumentMut,
    table_of: fn(&Offer) -> &InlineTable,
) -> Loaded {
    let (mut entries, mut mistakes) = (IndexMap::new(), IndexMap::new());
    for (entry, own) in &proposal.entries {
        match vetting::vetted(entry, own, base.offers) {
            Ok(own) => drop(entries.insert(entry.clone(), own)),
            Err(mistake) => drop(mistakes.insert(entry.clone(), mistake)),
        }
    }
    add_undeclared(proposal, &mut entries, base.offers, document, table_of);
    let shared = ["confine", "service"]
        .into_iter()
        .filter_map(|key| Some(format!("{key} = {}\n", plain_toml(document.get(key)?)?)));
    let head = String::from_iter(shared);
    loop {
        let (source, places) = written(&entries, head.clone());
        let diagnostics = match Spec::parse(&base.spec.path, source.clone()) {
            Ok(mut spec) => {
                spec.functions.iter_mut().for_each(|function| function.is_guarded = true);
                match (base.start)(&spec) {
                    none if none.is_empty() => return Loaded { spec, mistakes },
                    some => some,
                }
            }
            Err(error) => error.diagnostics,
        };
        let count = entries.len();
        for diagnostic in &diagnostics {
            let is_there = |(_, place): &&(Entry, Range<usize>)| {
                diagnostic.place.as_ref().is_some_and(|at| place.contains(&at.start))
            };
            let Some((entry, _)) = places.iter().find(is_there) else { continue };
            let Some(own) = entries.shift_remove(entry) else { continue };
            let mistake = match broken_part(mentions(entry.0, &own), &mistakes) {
                Some(name) => format!("it needs `{name}`; mend that first"),
                None => told(diagnostic, &source),
            };
            mistakes.insert(entry.clone(), mistake);
        }
        if entries.len() == count {
            let mistake = diagnostics.first().map(|first| told(first, &source)).unwrap_or_default();
            mistakes.extend(
                entries
                    .into_keys()
                    .filter(|entry| entry.0 == RELATIONS)
                    .map(|entry| (entry, mistake.clone())),
            );
            return Loaded { spec: Spec { path: base.spec.path.clone(), ..Spec::default() }, mistakes };
        }
    }
}

/// Adds the spec's own functions and domains that the entries name, and that the model has not declared.
fn add_undeclared(
    proposal: &Proposal,
    entries: &mut IndexMap<Entry, Toml>,
    offers: &[Offer],
    document: &DocumentMut,
    table_of: fn(&Offer) -> &InlineTable,
) {
    let function = |name: String| {
        // A name that is also a built-in's means the built-in, unless it is the spec's own.
        let is_meant = |offer: &&Offer| {
            offer.name == name && (offer.declaration.is_some() || builtins::find(&name).is_none())
        };
        let table = table_of(offers.iter().find(is_meant)?).clone();
        Some((("functions", name), table.into()))
    };
    let domain = |name: String| {
        let text = plain_toml(document.get("domains")?.get(&name)?)?;
        Some((("domains", name), text))
    };
    let mut done = 0;
    while let Some(Mentions { calls, names }) =
        entries.get_index(done).map(|(entry, own)| mentions(entry.0, own))
    {
        for (entry, own) in calls.into_iter().filter_map(function).chain(names.into_iter().filter_map(domain))
        {
            if !proposal.entries.contains_key(&entry) {
                entries.entry(entry).or_insert(own);
            }
        }
        done += 1;
    }
}

/// A function or a domain that an entry uses, and that was left out.
fn broken_part(Mentions { calls, names }: Mentions, mistakes: &IndexMap<Entry, String>) -> Option<String> {
    let mut used = calls
        .into_iter()
        .map(|name| ("functions", name))
        .chain(names.into_iter().map(|name| ("domains", name)));
    used.find(|entry| mistakes.contains_key(entry)).map(|(_, name)| name)
}

fn told(diagnostic: &Diagnostic, source: &str) -> String {
    let part = diagnostic
        .place
        .clone()
        .and_then(|place| source.get(place))
        .filter(|part| !diagnostic.message.contains(part));
    let part = part.map(|part| format!(", at `{}`", clipped(part, 60))).unwrap_or_default();
    let help = diagnostic.help.as_ref().map(|help| format!("; {}", clipped(help, 200))).unwrap_or_default();
    format!("{}{part}{help}", clipped(&diagnostic.message, 300))
}

impl Loaded {
    /// A relation that needs no `[vars]`, so that it can stand in another spec.
    pub fn standalone(&self, name: &str) -> Option<RelationText> {
        let relation = self.spec.relations.iter().find(|relation| relation.name() == name)?;
        let is_param = |content: &str| {
            self.spec
                .functions
                .iter()
                .flat_map(|function| function.params())
                .any(|param| param.text.content == content)
        };
        let is_own = |content: &str| relation.text.vars.iter().any(|own| own.content == content);
        let shared = relation
            .variables
            .iter()
            .filter(|variable| !is_param(&variable.text.content) && !is_own(&variable.text.content));
        let shared = shared.map(|variable| format!("{}: {}", variable.name, variable.text.content).into());
        Some(RelationText {
            vars: shared.chain(relation.text.vars.iter().cloned()).collect(),
            ..relation.text.clone()
        })
    }
}
