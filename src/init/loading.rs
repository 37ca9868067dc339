//! Finds the language of each target, and asks its worker for signatures.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use toml_edit::InlineTable;

use super::harvest::harvest;
use super::target::{Target, entry_of, places_of};
use crate::domain::TypeKind;
use crate::lang::FunctionId;
use crate::languages::{self, Language, LoadError, RIVALS, Signature, Signatures};
use crate::spec::{Diagnostic, Elsewhere, SUFFIX, Spec};
use crate::target::{Cancel, Halt, Lab};

/// Each costs the start of a worker.
const MOST_HELPER_MODULES: usize = 8;

/// How the code is loaded, for the draft and in it.
#[derive(Clone, Copy, Default)]
pub struct Loading<'a> {
    pub classpath: &'a [String],
    /// Those of a crate.
    pub features: &'a [String],
    pub without_default_features: bool,
    pub is_confined: bool,
    /// The command whose calls are recorded as examples.
    pub tests: Option<&'a str>,
    /// Code whose calls are read as examples, before all others.
    pub shown: &'a [String],
    /// Functions with no parameters are drafted too, and so are options that are functions.
    pub is_exhaustive: bool,
    /// Another copy of the code, to be read in place of this one.
    pub elsewhere: Option<&'a Elsewhere>,
    /// A target that does not load is left out, with the reason.
    pub is_lenient: bool,
    /// The draft may have no function, since someone else will declare them.
    pub may_be_empty: bool,
}

/// What one target has.
#[derive(Clone)]
pub struct Module {
    pub language: &'static Language,
    pub container: String,
    /// The keys that say how its project is built. That of its folder is kept apart, as it depends on the spec's.
    pub keys: InlineTable,
    pub project: Option<PathBuf>,
    pub listing: Signatures,
    /// The rest of its functions, if those that were asked for have no examples.
    pub lenders: Vec<Signature>,
    /// The target was the module, and not one of its functions.
    pub is_whole: bool,
}

impl Module {
    fn new(language: &'static Language, target: Target<'_>, listing: Signatures) -> Self {
        Self {
            language,
            container: target.container.into(),
            keys: InlineTable::new(),
            project: target.place.and_then(|place| place.project.clone()),
            listing,
            lenders: Vec::new(),
            is_whole: target.symbol == "*",
        }
    }
}

/// The module of each target, and a note for each name whose language the other targets settled.
pub fn modules(
    targets: &[String],
    loading: Loading<'_>,
    cancel: &Cancel,
) -> Result<(Vec<Module>, Vec<String>), Diagnostic> {
    let entries: Vec<String> =
        targets.iter().map(|target| entry_of(target).unwrap_or_else(|| target.clone())).collect();
    let (placed, loader) =
        (Vec::from_iter(targets.iter().map(|own| places_of(own))), Loader { loading, cancel });
    let (mut targets, mut found) = (Vec::new(), Vec::new());
    for (text, placed) in entries.iter().zip(&placed) {
        let own = match placed {
            Some((language, Ok(places))) => {
                Vec::from_iter(places.iter().map(|place| Target::at(language, place)))
            }
            _ => vec![Target::parse(text)],
        };
        let is_one_of_many = own.len() > 1;
        for target in own {
            let module = match placed {
                Some((_, Err(error))) => Err(error.clone()),
                _ => target.misfit().map_or_else(|| loader.find(target), |misfit| Err(misfit.into())),
            };
            found.push(module.or_else(|error| loader.in_place_of(target, error, is_one_of_many).map(Some))?);
            targets.push(target);
        }
    }
    let is_used =
        |rival: &&Language| found.iter().flatten().any(|module| module.language.runtime == rival.runtime);
    let used: Vec<&Language> = RIVALS.into_iter().filter(is_used).collect();
    let settled = if let [only] = used[..] { Some(only) } else { None };
    let nouns = RIVALS.map(|rival| rival.reading.map_or("", |reading| reading.module_noun)).join(" and ");
    let (mut modules, mut notes) = (Vec::new(), Vec::new());
    for (target, module) in targets.iter().zip(found) {
        let doubt = format!("`{}` is both {nouns}", target.container);
        let mut module = match (module, settled) {
            (Some(module), _) => module,
            (None, Some(language)) => {
                let chosen = target.with_prefix(language);
                notes.push(format!("{doubt}; to match the other targets, it is taken as `{chosen}`"));
                loader.load(language, *target)?
            }
            (None, None) => {
                let [one, other] = RIVALS.map(|rival| target.with_prefix(rival));
                return Err(Diagnostic::new(None, doubt).help(format!("say which: `{one}` or `{other}`")));
            }
        };
        loader.add_makers(&mut module);
        let lacks_examples = |signature: &Signature| {
            signature.examples.is_empty()
                && signature
                    .params
                    .iter()
                    .any(|param| param.kind.kind == TypeKind::Unknown || param.kind.is_free_text())
        };
        if target.symbol != "*"
            && loading.elsewhere.is_none()
            && !module.language.is_compiled()
            && module.listing.functions.iter().all(lacks_examples)
        {
            let whole = loader.load(module.language, Target { symbol: "*", ..*target });
            module.lenders =
                whole.inspect_err(log_failure).map(|whole| whole.listing.functions).unwrap_or_default();
        }
        let inner = loader.inner_modules(&mut module, &mut notes);
        modules.push(module);
        modules.extend(inner);
    }
    Ok((modules, notes))
}

struct Loader<'a> {
    loading: Loading<'a>,
    cancel: &'a Cancel,
}

impl Loader<'_> {
    /// A module with only the reason why it did not load, if the run may go on without it.
    fn in_place_of(
        &self,
        target: Target<'_>,
        error: LoadError,
        is_one_of_many: bool,
    ) -> Result<Module, Diagnostic> {
        let is_in_project =
            target.place.is_some() || languages::manifest_of(target.container.as_ref()).is_some();
        let is_broken_build = is_in_project && error.cause.is_of_build() && self.loading.elsewhere.is_none();
        if is_broken_build || !(self.loading.is_lenient || is_one_of_many) {
            return Err(error.diagnostic);
        }
        let language = target
            .language
            .unwrap_or_else(|| languages::candidates(target.container, self.loading.classpath)[0]);
        let skipped = vec![(target.container.into(), error.diagnostic.message)];
        Ok(Module::new(language, target, Signatures { skipped, ..Signatures::default() }))
    }

    /// `None` if the name is both a Python module and an npm package.
    fn find(&self, target: Target<'_>) -> Result<Option<Module>, LoadError> {
        let candidates = match target.language {
            Some(language) => vec![language],
            None => languages::candidates(target.container, self.loading.classpath),
        };
        if let [rival, installed] = candidates[..]
            && installed.reading.is_some_and(|reading| (reading.is_installed)(target.container))
        {
            let is_rival = match self.load(rival, Target { symbol: "*", ..target }) {
                // Python takes any folder for a package, even one that has only JavaScript.
                Ok(Module { listing, .. }) => {
                    !(listing.functions.is_empty()
                        && listing.skipped.is_empty()
                        && is_plain_folder(target.container, rival))
                }
                Err(error) => !is_absence(&error.diagnostic, rival, target.container),
            };
            return if is_rival { Ok(None) } else { self.load(installed, target).map(Some) };
        }
        let mut errors = Vec::new();
        for language in candidates {
            match self.load(language, target) {
                Ok(module) => return Ok(Some(module)),
                Err(error) => errors.push((is_absence(&error.diagnostic, language, target.container), error)),
            }
        }
        let telling = errors.into_iter().min_by_key(|(is_absent, _)| *is_absent);
        Err(telling.map_or_else(|| Diagnostic::new(None, "no runtime").into(), |(_, error)| error))
    }

    fn load(&self, language: &'static Language, target: Target<'_>) -> Result<Module, LoadError> {
        let Loading { classpath, is_confined, features, without_default_features, .. } = self.loading;
        let mut module = Module::new(language, target, Signatures::default());
        module
            .keys
            .extend((!features.is_empty()).then(|| ("features", toml_edit::Array::from_iter(features))));
        module.keys.extend(without_default_features.then_some(("default_features", false)));
        module.keys.retain(|key, _| language.runtime.has_key(key));
        let mut keys = module.keys.clone();
        keys.insert(language.runtime.key(), language.runtime.join(target.container, target.symbol).into());
        keys.extend(module.project.as_ref().map(|project| ("project", project.display().to_string())));
        keys.insert("confine", is_confined.into());
        keys.extend((!classpath.is_empty()).then(|| ("classpath", toml_edit::Array::from_iter(classpath))));
        let spec = spec_of(Path::new(SUFFIX), &keys)?;
        let spec = self.loading.elsewhere.map_or(spec.clone(), |elsewhere| spec.moved(elsewhere));
        let within = target.place.and_then(|place| place.within.as_ref());
        let within =
            within.map(|own| self.loading.elsewhere.map_or(own.clone(), |other| other.counterpart(own)));
        Ok(Module { listing: signatures(&spec, language, within.as_deref(), self.cancel)?, ..module })
    }

    /// A package that exports nothing stands for its modules, as does a folder of the user's own.
    fn inner_modules(&self, package: &mut Module, notes: &mut Vec<String>) -> Vec<Module> {
        let containers = std::mem::take(&mut package.listing.modules);
        let is_own = Path::new(&package.container).exists();
        if !containers.is_empty() && !is_own && !package.listing.functions.is_empty() {
            let some = containers.iter().take(8).cloned().collect::<Vec<_>>().join(", ");
            let more = if containers.len() > 8 { ", and more" } else { "" };
            notes.push(format!(
                "`{}` exports nothing from these modules, so name them to include them: {some}{more}",
                package.container
            ));
            return Vec::new();
        }
        let mut found = Vec::new();
        for container in &containers {
            match self.load(package.language, Target { language: None, container, symbol: "*", place: None })
            {
                Ok(mut module) => {
                    let inner = self.inner_modules(&mut module, notes);
                    found.push(module);
                    found.extend(inner);
                }
                Err(error) => package.listing.skipped.push((container.clone(), error.diagnostic.message)),
            }
        }
        found
    }

    /// A declared type may name a class that the module does not export. Its makers are fetched from its own file.
    fn add_makers(&self, module: &mut Module) {
        let mut containers = files_of_missing_classes(&module.listing);
        for at in 0..MOST_HELPER_MODULES {
            let Some(container) = containers.get_index(at).cloned() else { break };
            let target = Target { language: None, container: &container, symbol: "*", place: None };
            // If it does not load, the functions that need its classes are skipped for lack of them.
            let Ok(Module { listing, .. }) = self.load(module.language, target).inspect_err(log_failure)
            else {
                continue;
            };
            containers.extend(files_of_missing_classes(&listing));
            for maker in listing.functions.into_iter().filter(|function| function.made_class().is_some()) {
                if !module
                    .listing
                    .functions
                    .iter()
                    .any(|known| known.name == maker.name && known.class == maker.class)
                {
                    let container = maker.container.clone().or_else(|| Some(container.clone()));
                    module.listing.functions.push(Signature { is_helper: true, container, ..maker });
                }
            }
        }
    }
}

fn spec_of(path: &Path, keys: &InlineTable) -> Result<Spec, Diagnostic> {
    Spec::parse(path, format!("functions.f = {keys}")).map_err(|mut error| error.diagnostics.remove(0))
}

/// The functions that are not written `within` a file or a folder are only helpers.
fn signatures(
    spec: &Spec,
    language: &Language,
    within: Option<&Path>,
    cancel: &Cancel,
) -> Result<Signatures, LoadError> {
    match Lab::new(spec, cancel.clone()).signatures(FunctionId::at(0)) {
        Ok(mut listing) => {
            for function in &mut listing.functions {
                function.is_helper |=
                    function.file.as_ref().zip(within).is_some_and(|(own, all)| !own.starts_with(all));
            }
            language.reading.inspect(|reading| harvest(&mut listing, reading));
            Ok(listing)
        }
        Err(Halt::CannotLoad(error)) => Err(error),
        Err(Halt::Cancelled) => Err(Diagnostic::new(None, "interrupted").into()),
    }
}

/// What a function with these keys stands for, in a spec at `path`. Its symbol may be `*`.
pub fn listing(
    path: &Path,
    keys: &InlineTable,
    language: &Language,
    cancel: &Cancel,
) -> Result<Signatures, Diagnostic> {
    Ok(signatures(&spec_of(path, keys)?, language, None, cancel)?)
}

fn files_of_missing_classes(listing: &Signatures) -> IndexSet<String> {
    let params = || listing.functions.iter().flat_map(|function| &function.params);
    let is_missing = |class: &String| {
        params().any(|param| param.kind.classes().any(|needed| needed == class))
            && listing.functions.iter().all(|function| function.made_class() != Some(class))
    };
    listing
        .class_files
        .iter()
        .filter(|(class, _)| is_missing(class))
        .map(|(_, file)| file.display().to_string())
        .collect()
}

fn log_failure(error: &LoadError) {
    log::debug!("{}", error.diagnostic.message);
}

fn is_plain_folder(container: &str, language: &Language) -> bool {
    let folder = Path::new(container);
    folder.is_dir() && language.reading.and_then(|reading| (reading.entry)(folder)).is_none()
}

/// Whether the error says that the language has no such module, rather than that the module is broken.
fn is_absence(error: &Diagnostic, language: &Language, container: &str) -> bool {
    let mut packages = container.match_indices('.').map(|(dot, _)| &container[..dot]).chain([container]);
    error.help.as_deref() == Some(language.launch.advice)
        || error.message.contains(&format!("there is no file or package `{container}`"))
        || packages.any(|package| error.message.contains(&format!("No module named '{package}'")))
}
