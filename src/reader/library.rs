//! The code that a model reads, module by module, and the functions that its relations may call.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use toml_edit::{DocumentMut, InlineTable, Value as Toml};

use super::privacy::ignored_texts;
use crate::init;
use crate::lang::rewrite::unused_name;
use crate::languages::{Language, Signature, Signatures};
use crate::spec::{Function, Spec, plain_toml};
use crate::target::Cancel;

/// The keys of a function that say how all of its module is built and run.
const SHARED_KEYS: [&str; 7] =
    ["classpath", "link", "cflags", "project", "features", "default_features", "confine"];
/// The files of one module that are searched for the source of its functions.
const MOST_TEXT: usize = 32 << 20;

/// By a language's key: each module, with its names.
static REFERENCES: LazyLock<HashMap<String, IndexMap<String, String>>> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../catalog/references.toml")).expect("the list is valid")
});

pub struct Module {
    pub language: &'static Language,
    /// From the spec's folder.
    pub container: String,
    keys: InlineTable,
    pub listing: Signatures,
    /// Its other public functions, which were not asked for.
    pub neighbours: Vec<Signature>,
    /// Its source files with their texts, the main one first.
    pub files: Vec<(PathBuf, String)>,
    /// The texts of the sources and READMEs that its project ignores.
    ignored: Vec<String>,
}

/// A function that a reply may name.
#[derive(Clone)]
pub struct Offer {
    pub name: String,
    /// `container:symbol`, unless it is a service or a command.
    pub location: Option<String>,
    /// Where its code is, and how it is run.
    pub keys: InlineTable,
    /// With the spec's own `params`, `requires` and the like, if the spec has it.
    pub declaration: Option<InlineTable>,
}

impl Module {
    /// `keys` are those of one of its functions.
    pub fn new(
        (language, container): (&'static Language, &str),
        keys: &InlineTable,
        listing: Signatures,
        folder: &Path,
    ) -> Self {
        let own = [folder.join(container), listing.file.clone().into()]
            .into_iter()
            .filter(|path| language.is_source(path));
        let paths = indexmap::IndexSet::<PathBuf>::from_iter(
            own.chain(listing.files.clone()).flat_map(|path| path.canonicalize()),
        );
        let mut room = MOST_TEXT;
        let read = |path: PathBuf| {
            let text = crate::spec::read_source(&path)?;
            room = room.checked_sub(text.len())?;
            Some((path, text.replace("\r\n", "\n")))
        };
        let files = Vec::from_iter(paths.into_iter().filter_map(read));
        let ignored = ignored_texts(&files);
        let keys = keys
            .iter()
            .filter(|(key, _)| SHARED_KEYS.contains(key))
            .map(|(key, own)| (key, own.clone()))
            .collect();
        Self { language, container: container.into(), keys, listing, neighbours: Vec::new(), files, ignored }
    }

    /// Whether a line of its documentation comes from a file that the project ignores, as an inherited docstring may.
    pub fn is_private(&self, line: &str) -> bool {
        let mut public = self.files.iter().map(|(_, text)| text).filter(|text| !self.ignored.contains(text));
        self.ignored.iter().any(|text| text.contains(line)) && !public.any(|text| text.contains(line))
    }

    /// With the signatures of `symbol`, which may be `*`.
    pub fn load(
        place @ (language, container): (&'static Language, &str),
        (symbol, keys): (&str, &InlineTable),
        spec: &Spec,
        cancel: &Cancel,
    ) -> Option<Self> {
        let mut keys = Self::new(place, keys, Signatures::default(), spec.folder()).keys;
        keys.insert(language.runtime.key(), language.runtime.join(container, symbol).into());
        let listing = init::listing(&spec.path, &keys, language, cancel);
        let listing = listing.inspect_err(|error| log::debug!("{}", error.message)).ok()?;
        Some(Self::new(place, &keys, listing, spec.folder()))
    }

    pub fn add_neighbours(&mut self, spec: &Spec, cancel: &Cancel) {
        let whole = Self::load((self.language, &self.container), ("*", &self.keys), spec, cancel);
        self.neighbours = whole.map(|whole| whole.listing.functions).unwrap_or_default();
        self.neighbours.retain(|other| self.listing.functions.iter().all(|own| own.name != other.name));
    }

    pub fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.listing.functions.iter().chain(&self.neighbours)
    }

    pub fn location_of(&self, signature: &Signature, spec: &Spec) -> String {
        let elsewhere = signature.container.as_ref().map(|own| init::relative_to_spec(own, &spec.path));
        self.language.runtime.join(elsewhere.as_ref().unwrap_or(&self.container), &signature.name)
    }

    fn offer(&self, name: String, location: String, is_reference: bool) -> Offer {
        let mut keys = InlineTable::from_iter([(self.language.runtime.key(), location.as_str())]);
        keys.extend(self.keys.clone());
        keys.extend(is_reference.then_some(("reference", true)));
        Offer { name, location: Some(location), keys, declaration: None }
    }
}

/// A function's table in its spec.
pub fn declaration_of(function: &Function, document: &DocumentMut) -> InlineTable {
    let own = document.get("functions").and_then(|all| plain_toml(all.get(&function.name)?));
    let mut table = if let Some(Toml::InlineTable(table)) = own { table } else { InlineTable::new() };
    // The one adds relations, and the other reads the user's files.
    table.retain(|key, _| !["like", "seeds"].contains(&key));
    if function.location.confine == Some(false) && document.get("confine").is_none() {
        table.insert("confine", false.into());
    }
    table
}

/// The spec's functions that may run a model's inputs, the other public ones of the modules, and the references.
pub fn offers(
    spec: &Spec,
    document: &DocumentMut,
    modules: &[Module],
    may_run: impl Fn(&Function) -> bool,
) -> Vec<Offer> {
    let declared = |function: &Function| {
        let declaration = declaration_of(function, document);
        let mut keys = declaration.clone();
        // A command's template and a service's address have places for the parameters.
        let is_code = crate::languages::of(function.location.runtime).is_some();
        keys.retain(|key, _| !is_code || !["params", "requires", "rejects", "validate"].contains(&key));
        let location = is_code.then(|| function.location.text.content.clone());
        Offer { name: function.name.clone(), location, keys, declaration: Some(declaration) }
    };
    let mut all = Vec::from_iter(spec.functions.iter().filter(|function| may_run(function)).map(declared));
    let mut add = |module: &Module, wanted: &str, location: String, is_reference: bool| {
        let is_declared = spec.functions.iter().any(|function| function.location.text.content == location);
        if !is_declared && all.iter().all(|known| known.location.as_ref() != Some(&location)) {
            let name = unused_name(wanted, |name| all.iter().any(|known| known.name == name));
            all.push(module.offer(name, location, is_reference));
        }
    };
    for module in modules {
        for signature in module.signatures() {
            add(
                module,
                &init::usual_name(signature, &module.container),
                module.location_of(signature, spec),
                false,
            );
        }
    }
    for module in modules {
        for (container, names) in references(module.language) {
            names
                .split(' ')
                .for_each(|name| add(module, &format!("ref_{name}"), format!("{container}:{name}"), true));
        }
    }
    all
}

pub fn references(language: &Language) -> impl Iterator<Item = (&'static String, &'static String)> {
    REFERENCES.get(language.runtime.key()).into_iter().flatten()
}
