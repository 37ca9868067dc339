//! Finds the language of each target, and asks its worker for signatures.

use std::path::Path;

use indexmap::IndexSet;
use toml_edit::InlineTable;

use super::harvest::harvest;
use super::target::{Target, entry_of};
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
    pub listing: Signatures,
    /// The rest of its functions, if those that were asked for have no examples.
    pub lenders: Vec<Signature>,
    /// The target was the module, and not one of its functions.
    pub is_whole: bool,
}

/// The module of each target, and a note for each name whose language the other targets settled.
pub fn modules(
    targets: &[String],
    loading: Loading<'_>,
    cancel: &Cancel,
) -> Result<(Vec<Module>, Vec<String>), Diagnostic> {
    let entries: Vec<String> =
        targets.iter().map(|target| entry_of(target).unwrap_or_else(|| target.clone())).collect();
    let targets: Vec<Target<'_>> = entries.iter().map(|target| Target::parse(target)).collect();
    let loader = Loader { loading, cancel };
    let find = |target: &Target<'_>| {
        loader.find(*target).or_else(|error| {
            let language = languages::candidates(target.container, loading.classpath)[0];
            let listing = Signatures {
                skipped: vec![(target.container.into(), error.message.clone())],
                ..Signatures::default()
            };
            let module = Module {
                language,
                container: target.container.into(),
                listing,
                lenders: Vec::new(),
                is_whole: true,
            };
            loading.is_lenient.then_some(Some(module)).ok_or(error)
        })
    };
    let found = targets.iter().map(find).collect::<Result<Vec<_>, _>>()?;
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
    /// `None` if the name is both a Python module and an npm package.
    fn find(&self, target: Target<'_>) -> Result<Option<Module>, Diagnostic> {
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
                Err(error) => !is_absence(&error, rival, target.container),
            };
            return if is_rival { Ok(None) } else { self.load(installed, target).map(Some) };
        }
        let mut errors = Vec::new();
        for language in candidates {
            match self.load(language, target) {
                Ok(module) => return Ok(Some(module)),
                Err(error) => errors.push((is_absence(&error, language, target.container), error)),
            }
        }
        let telling = errors.into_iter().min_by_key(|(is_absent, _)| *is_absent);
        Err(telling.map_or_else(|| Diagnostic::new(None, "no runtime"), |(_, error)| error))
    }

    fn load(&self, language: &'static Language, target: Target<'_>) -> Result<Module, Diagnostic> {
        let Loading { classpath, is_confined, .. } = self.loading;
        let location = format!("{}:{}", target.container, target.symbol);
        let mut keys = InlineTable::from_iter([(language.runtime.key(), location)]);
        keys.insert("confine", is_confined.into());
        keys.extend((!classpath.is_empty()).then(|| ("classpath", toml_edit::Array::from_iter(classpath))));
        let spec = spec_of(Path::new(SUFFIX), &keys)?;
        let spec = self.loading.elsewhere.map_or(spec.clone(), |elsewhere| spec.moved(elsewhere));
        let (listing, is_whole) = (signatures(&spec, language, self.cancel)?, target.symbol == "*");
        Ok(Module { language, container: target.container.into(), listing, lenders: Vec::new(), is_whole })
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
            match self.load(package.language, Target { language: None, container, symbol: "*" }) {
                Ok(mut module) => {
                    let inner = self.inner_modules(&mut module, notes);
                    found.push(module);
                    found.extend(inner);
                }
                Err(error) => package.listing.skipped.push((container.clone(), error.message)),
            }
        }
        found
    }

    /// A declared type may name a class that the module does not export. Its makers are fetched from its own file.
    fn add_makers(&self, module: &mut Module) {
        let mut containers = files_of_missing_classes(&module.listing);
        for at in 0..MOST_HELPER_MODULES {
            let Some(container) = containers.get_index(at).cloned() else { break };
            let target = Target { language: None, container: &container, symbol: "*" };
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

fn signatures(spec: &Spec, language: &Language, cancel: &Cancel) -> Result<Signatures, Diagnostic> {
    match Lab::new(spec, cancel.clone()).signatures(FunctionId::at(0)) {
        Ok(mut listing) => {
            language.reading.inspect(|reading| harvest(&mut listing, reading));
            Ok(listing)
        }
        Err(Halt::CannotLoad(LoadError { diagnostic, .. })) => Err(diagnostic),
        Err(Halt::Cancelled) => Err(Diagnostic::new(None, "interrupted")),
    }
}

/// What a function with these keys stands for, in a spec at `path`. Its symbol may be `*`.
pub fn listing(
    path: &Path,
    keys: &InlineTable,
    language: &Language,
    cancel: &Cancel,
) -> Result<Signatures, Diagnostic> {
    signatures(&spec_of(path, keys)?, language, cancel)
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

fn log_failure(error: &Diagnostic) {
    log::debug!("{}", error.message);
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
