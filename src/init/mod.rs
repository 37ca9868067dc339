//! Drafts a spec from signatures. It loads the code, but calls none of its functions.

mod draft;
mod guess;
pub mod service;

use std::path::{Path, PathBuf};

pub use draft::Draft;
use draft::{DraftFunction, DraftParam};
pub use guess::ALTERNATIVES;
use guess::Guesser;

use crate::lang::rewrite::{identifier, unused_name};
use crate::languages::LoadError;
use crate::languages::{self, Language, Parameter, Signature};
use crate::spec::{Diagnostic, SUFFIX, Spec, SpecError};
use crate::target::{Cancel, Halt, Lab};

/// How the code is loaded, for the draft and in it.
#[derive(Clone, Copy)]
pub struct Loading<'a> {
    pub classpath: &'a [String],
    pub is_confined: bool,
}

/// `file.py:fn` as its container and its symbol; `*` stands for all that a module has.
fn split(target: &str) -> (&str, &str) {
    target.rsplit_once(':').filter(|_| !Path::new(target).exists()).unwrap_or((target, "*"))
}

/// `fee.mumt.toml` for `pricing.py:fee`.
pub fn usual_path(targets: &[String]) -> PathBuf {
    let (container, symbol) = match &targets[0] {
        url if url.contains("://") => ("service", "*"),
        target => split(target),
    };
    let stem = Path::new(container).file_stem().unwrap_or_default().to_string_lossy();
    let name = if targets.len() > 1 || matches!(symbol, "*" | "default") { &stem } else { symbol };
    format!("{}{SUFFIX}", name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")).into()
}

/// A draft, to stand at `path`, of the functions that `targets` name.
pub fn draft(
    targets: &[String],
    loading @ Loading { classpath, is_confined }: Loading<'_>,
    path: &Path,
    cancel: &Cancel,
) -> Result<Draft, SpecError> {
    let refuse = |diagnostic: Diagnostic| {
        SpecError::new(path, String::new(), vec![Diagnostic { place: None, ..diagnostic }])
    };
    let mut draft = Draft { path: path.into(), ..Draft::default() };
    for target in targets {
        let (container, symbol) = split(target);
        let mut results = languages::candidates(container, classpath).into_iter().map(|language| {
            signatures(language, (container, symbol), loading, cancel).map(|found| (language, found))
        });
        let first = results.next().unwrap_or_else(|| Err(Diagnostic::new(None, "no runtime")));
        let (language, found) =
            first.or_else(|error| results.find_map(Result::ok).ok_or(error)).map_err(refuse)?;
        let container = relative_to_spec(container, path);
        let first = draft.functions.len();
        found.into_iter().for_each(|signature| add(&mut draft, language, &container, signature));
        for function in draft.functions[first..].iter_mut().filter(|_| !classpath.is_empty()) {
            let entries = classpath.iter().map(|entry| {
                if entry.starts_with('/') { entry.clone() } else { relative_to_spec(entry, path) }
            });
            function.keys.push(("classpath".into(), toml_edit::Array::from_iter(entries).into()));
        }
    }
    draft.functions.iter_mut().for_each(|it| it.keys.push(("confine".into(), is_confined.into())));
    if draft.functions.is_empty() {
        let reasons: Vec<String> =
            draft.skipped.iter().map(|(name, why)| format!("`{name}`: {why}")).collect();
        let help = Some(reasons.join("; ")).filter(|help| !help.is_empty());
        return Err(refuse(
            Diagnostic::new(None, format!("`{}` has no function that can be tested", targets.join("`, `")))
                .help(help),
        ));
    }
    Ok(draft)
}

fn signatures(
    language: &Language,
    (container, symbol): (&str, &str),
    Loading { classpath, is_confined }: Loading<'_>,
    cancel: &Cancel,
) -> Result<Vec<Signature>, Diagnostic> {
    let source = format!(
        "[functions.f]\nconfine = {is_confined}\n{} = {}",
        language.runtime.key(),
        toml_edit::Value::from(format!("{container}:{symbol}"))
    );
    let source = if classpath.is_empty() {
        source
    } else {
        format!("{source}\nclasspath = {}", toml_edit::Array::from_iter(classpath))
    };
    let spec = Spec::parse(Path::new(SUFFIX), source).map_err(|mut error| error.diagnostics.remove(0))?;
    match Lab::new(&spec, cancel.clone()).signatures(0) {
        Ok(found) => Ok(found.functions),
        Err(Halt::CannotLoad(LoadError { diagnostic, .. })) => Err(diagnostic),
        Err(Halt::Cancelled) => Err(Diagnostic::new(None, "interrupted")),
    }
}

fn relative_to_spec(container: &str, spec: &Path) -> String {
    let folder = std::path::absolute(spec).ok().and_then(|spec| Some(spec.parent()?.to_path_buf()));
    let folder = folder.map(|folder| folder.canonicalize().unwrap_or(folder));
    let file =
        Path::new(container).canonicalize().ok().filter(|file| file.is_file() || container.contains('/'));
    let relative = file.zip(folder).and_then(|(file, folder)| pathdiff::diff_paths(file, folder));
    relative.map_or(container.into(), |relative| relative.display().to_string())
}

fn add(draft: &mut Draft, language: &Language, container: &str, signature: Signature) {
    let stem = Path::new(container).file_stem().unwrap_or_default().to_string_lossy();
    let last = signature.name.rsplit('.').next().filter(|name| *name != "default").unwrap_or(&stem);
    let name = unused_name(&identifier(last), |name| draft.functions.iter().any(|it| it.name == name));
    let keys = vec![(language.runtime.key().into(), format!("{container}:{}", signature.name).into())];
    let mut function = DraftFunction { name, about: signature.about, keys, ..DraftFunction::default() };
    for Parameter { name, kind, optional, default } in signature.params {
        let mut guesser = Guesser::default();
        let domain = guesser.domain(&name, &kind, &default);
        let follows_a_gap = !language.has_keywords && !function.left_out.is_empty();
        let is_first = function.params.is_empty() && function.left_out.is_empty();
        match domain {
            _ if optional && (follows_a_gap || (guesser.is_untyped && !is_first)) => {
                function.left_out.push(name)
            }
            Err(_) if optional => function.left_out.push(name),
            Err(kind) => {
                return draft.skipped.push((
                    signature.name,
                    format!(
                        "no domain stands for `{name}`, \
                of type {kind}; wrap it in a function that takes plain values"
                    ),
                ));
            }
            Ok(domain) => {
                function.keys.extend(
                    (kind.kind == "bigint" && function.keys.len() == 1)
                        .then(|| ("bigint".into(), true.into())),
                );
                let Guesser { has_guessed: is_guess, is_untyped } = guesser;
                function.params.push(DraftParam { name: identifier(&name), domain, is_guess, is_untyped });
            }
        }
    }
    if function.params.is_empty() {
        return draft.skipped.push((signature.name, "it has no parameters".into()));
    }
    draft.functions.push(function);
}
