//! Drafts modules together: gives each class a named domain, and chooses the functions that make its objects.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use indexmap::IndexMap;

use super::draft::{Draft, DraftFunction, NamedDomain};
use super::function::{self, last_part};
use super::loading::Module;
use super::target::relative_to_spec;
use crate::domain::{DraftDomain, Guesser, Usual};
use crate::lang::rewrite::{identifier, unused_name};
use crate::languages::{Language, Role, Signature};

/// A function that a module listed.
struct Entry<'a> {
    language: &'static Language,
    /// From the spec's folder.
    container: String,
    /// Those that say how its project is built.
    keys: Vec<(String, toml_edit::Value)>,
    signature: &'a Signature,
    is_helper: bool,
    usual: Usual,
    /// The domain of each class, by the name that its module uses.
    domains: HashMap<&'a str, String>,
}

impl Entry<'_> {
    fn made_domain(&self) -> Option<&String> {
        self.domains.get(self.signature.made_class()?)
    }

    /// Where files have functions of one name, each goes by its file too.
    fn name_among(&self, all: &[Self]) -> String {
        let own = function::usual_name(self.signature, &self.container);
        let is_rival = |other: &Self| {
            other.container != self.container
                && other.signature.class.is_none()
                && other.signature.name == self.signature.name
        };
        match Path::new(&self.container)
            .file_stem()
            .filter(|_| self.language.is_compiled() && all.iter().any(is_rival))
        {
            Some(stem) => identifier(&format!("{}_{own}", stem.display())),
            None => own,
        }
    }

    fn draft(&self, is_usable: impl Fn(&str) -> bool) -> Result<DraftFunction, String> {
        let classes = |class: &str| self.domains.get(class).filter(|domain| is_usable(domain)).cloned();
        let guesser = Guesser::new(&classes).with(self.usual);
        let mut function = function::draft(self.language, &self.container, self.signature, &guesser)?;
        function.keys.extend(self.keys.clone());
        Ok(function)
    }
}

/// The constructors and factories that are in their classes' domains, by their places among the entries.
#[derive(Default)]
struct Makers<'a>(BTreeMap<usize, (&'a str, DraftFunction)>);

impl<'a> Makers<'a> {
    fn choose(entries: &'a [Entry<'_>]) -> Self {
        let candidates: Vec<_> = entries
            .iter()
            .enumerate()
            .filter_map(|(at, entry)| Some((at, entry, entry.made_domain()?)))
            .collect();
        let mut makers = Self::default();
        // Each pass may make a class that others wait for. The last lets them use it for optional parameters too.
        loop {
            let count = makers.0.len();
            for &(at, entry, own) in &candidates {
                if let Ok(function) =
                    entry.draft(|domain| makers.make(domain) && !makers.leads_to(domain, own))
                {
                    makers.0.insert(at, (own, function));
                }
            }
            if makers.0.len() == count {
                break;
            }
        }
        // A factory with no parameters, such as `now`, may not give the same object twice, so it is a last resort.
        let with_params = makers.0.values().filter(|(_, function)| !function.params.is_empty());
        let varied: BTreeSet<&str> = with_params.map(|(domain, _)| *domain).collect();
        makers.0.retain(|&at, (domain, function)| {
            entries[at].signature.role == Role::Constructor
                || !function.params.is_empty()
                || !varied.contains(domain)
        });
        makers
    }

    fn make(&self, domain: &str) -> bool {
        self.0.values().any(|(made, _)| *made == domain)
    }

    /// Whether drawing from `start` may draw from `goal`.
    fn leads_to(&self, start: &str, goal: &str) -> bool {
        let (mut seen, mut waiting) = (BTreeSet::from([start.to_string()]), vec![start.to_string()]);
        while let Some(domain) = waiting.pop() {
            let own = self.0.values().filter(|(made, _)| *made == domain);
            let needs = own.flat_map(|(_, function)| function.needs());
            waiting.extend(needs.filter(|need| seen.insert(need.clone())));
        }
        seen.contains(goal)
    }
}

/// A function with no parameters is left out, unless the draft `is_exhaustive`.
pub fn draft(modules: &[Module], path: &Path, is_exhaustive: bool) -> Draft {
    let entries = entries(modules, path, is_exhaustive);
    let makers = Makers::choose(&entries);
    let skipped = modules.iter().flat_map(|module| module.listing.skipped.clone()).collect();
    let mut draft = Draft { path: path.into(), skipped, ..Draft::default() };
    let mut domains = IndexMap::<&str, Vec<String>>::new();
    let mut idle = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let (maker, symbol) = (makers.0.get(&at), &entry.signature.name);
        let drafted = match maker {
            Some((_, function)) => Ok(with_filled_receiver(function.clone(), entry, &entries)),
            None if entry.is_helper => continue,
            None => entry.draft(|domain| makers.make(domain)),
        };
        match drafted {
            Err(_) if entry.signature.is_incidental => {}
            Err(reason) => draft.skipped.push((symbol.clone(), reason)),
            Ok(function) => {
                let wanted = entry.name_among(&entries);
                let name =
                    unused_name(&wanted, |name| draft.functions.iter().any(|other| other.name == name));
                let is_idle = function.params.is_empty() && !is_exhaustive;
                if is_idle && !entry.is_helper {
                    idle.push((symbol, maker.map(|_| name.clone()), function.left_out.is_empty()));
                }
                if let Some((domain, _)) = maker {
                    domains.entry(domain).or_default().push(name.clone());
                }
                if maker.is_some() || !is_idle {
                    draft.functions.push(DraftFunction {
                        name,
                        is_helper: entry.is_helper || is_idle,
                        ..function
                    });
                }
            }
        }
    }
    draft.domains = domains
        .into_iter()
        .map(|(name, makers)| NamedDomain { name: name.into(), makers, is_class: true })
        .collect();
    draft.drop_unused_helpers();
    draft.skipped = super::examples::distinct(std::mem::take(&mut draft.skipped));
    for (symbol, name, has_none) in idle {
        if !draft.functions.iter().any(|kept| Some(&kept.name) == name.as_ref()) {
            let reason =
                if has_none { "it has no parameters" } else { "all its parameters keep their defaults" };
            draft.skipped.push((symbol.clone(), reason.into()));
        }
    }
    draft
}

/// A maker that is called on a builder, or on an object that starts empty, gets one that its setters have been called on.
fn with_filled_receiver(mut maker: DraftFunction, entry: &Entry<'_>, entries: &[Entry<'_>]) -> DraftFunction {
    let Some(receiver) = maker.params.first_mut().filter(|_| entry.signature.has_receiver()) else {
        return maker;
    };
    let of_class = |other: &&Entry<'_>| {
        let class = other.signature.class.as_deref().and_then(|class| other.domains.get(class));
        class.is_some_and(|class| receiver.domain.names() == [class.clone()])
    };
    let members = Vec::from_iter(entries.iter().filter(of_class));
    let is_chained =
        |own: &&Entry<'_>| own.signature.changes_receiver && own.signature.returns == own.signature.class;
    let is_varied = |own: &&Entry<'_>| own.made_domain().is_some() && !own.signature.params.is_empty();
    if members.iter().any(is_varied) && !members.iter().any(is_chained) {
        return maker;
    }
    let setter = |other: &Entry<'_>| {
        let class = other
            .domains
            .get(other.signature.class.as_deref()?)
            .filter(|_| other.signature.changes_receiver)?;
        let own = other.draft(|domain| domain == class).ok()?;
        let args = Vec::from_iter(own.params.into_iter().skip(1).map(|param| param.domain));
        args.iter()
            .all(|domain| domain.names().is_empty() && !domain.uses_a_length())
            .then(|| (last_part(&other.signature.name).to_string(), args))
    };
    let mut setters = IndexMap::new();
    for (name, args) in members.into_iter().filter_map(setter) {
        setters.entry(name).or_insert(args);
    }
    if !setters.is_empty() {
        let calls = DraftDomain::Calls(setters.into_iter().collect());
        receiver.domain = DraftDomain::Applied(receiver.domain.clone().into(), calls.to_string());
    }
    maker
}

/// The functions of all modules. One that two targets list is there once.
fn entries<'a>(modules: &'a [Module], path: &Path, is_exhaustive: bool) -> Vec<Entry<'a>> {
    let usual = if is_exhaustive { Usual::IN_DIFFS } else { Usual::IN_DRAFTS };
    let names_in = |module: &'a Module| {
        module.listing.functions.iter().map(|signature| function::usual_name(signature, &module.container))
    };
    let mut taken: BTreeSet<String> = modules.iter().flat_map(names_in).collect();

    let (mut entries, mut known) = (Vec::<Entry<'a>>::new(), HashMap::new());
    for Module { language, container, listing, keys, project, .. } in modules {
        let project = project.as_ref().map(|own| relative_to_spec(&format!("{}/", own.display()), path));
        let project =
            project.filter(|folder| !folder.is_empty()).map(|folder| ("project".into(), folder.into()));
        let keys =
            Vec::from_iter(keys.iter().map(|(key, value)| (key.to_string(), value.clone())).chain(project));
        let home =
            |signature: &Signature| relative_to_spec(signature.container.as_ref().unwrap_or(container), path);
        let mut domains = HashMap::new();
        for (maker, class) in
            listing.functions.iter().filter_map(|signature| Some((signature, signature.made_class()?)))
        {
            // Two modules may each have a class of this name.
            let domain = || {
                let place = (language.runtime, home(maker), class);
                known.entry(place).or_insert_with(|| domain_name(class, &mut taken)).clone()
            };
            domains.entry(class).or_insert_with(domain);
        }
        let earlier = entries.len();
        for signature in &listing.functions {
            let (container, is_helper) =
                (home(signature), signature.is_helper || (signature.is_incidental && !is_exhaustive));
            let is_same = |other: &&mut Entry<'_>| {
                (other.language.runtime, &other.container, &other.signature.name, &other.signature.params)
                    == (language.runtime, &container, &signature.name, &signature.params)
            };
            match entries[..earlier].iter_mut().find(is_same) {
                // Its own module has read more of it.
                Some(same) if same.is_helper && !is_helper => {
                    (same.is_helper, same.signature, same.domains) = (false, signature, domains.clone())
                }
                Some(_) => {}
                None => entries.push(Entry {
                    language,
                    container,
                    keys: keys.clone(),
                    usual,
                    signature,
                    is_helper,
                    domains: domains.clone(),
                }),
            }
        }
    }
    entries
}

/// `http_header` for `HTTPHeader`, and `date_object` for `Date`. The name is then taken.
fn domain_name(class: &str, taken: &mut BTreeSet<String>) -> String {
    let letters: Vec<char> = last_part(class).chars().collect();
    let mut snake = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let ends_capitals = || letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let follows_a_word = letters[..at]
            .last()
            .is_some_and(|last| last.is_alphanumeric() && (!last.is_uppercase() || ends_capitals()));
        snake.extend((letter.is_uppercase() && follows_a_word).then_some('_'));
        snake.extend(letter.to_lowercase());
    }
    let plain = identifier(&snake);
    let wanted = if taken.contains(&plain) || crate::domain::is_constructor(&plain) {
        format!("{plain}_object")
    } else {
        plain
    };
    let name = unused_name(&wanted, |name| taken.contains(name));
    taken.insert(name.clone());
    name
}
