//! Drafts a spec from signatures. Only `learn` calls the functions.

mod classes;
mod draft;
mod examples;
mod function;
mod harvest;
mod learn;
mod loading;
mod prune;
mod recording;
pub mod service;
mod target;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use draft::{Draft, DraftFunction};
pub use function::usual_name;
pub use learn::{Learning, learn, widen, widen_maker};
pub use loading::{Loading, Module as Listed, listing};
pub use target::{Target, entry_of, places_of, relative_to_spec};

use crate::spec::{Diagnostic, SUFFIX, SpecError};
use crate::target::Cancel;

/// `fee.mumt.toml` for `pricing.py:fee`.
pub fn usual_path(targets: &[String]) -> PathBuf {
    let Target { container, symbol, .. } = match &targets[0] {
        url if url.contains("://") => Target::parse("service"),
        target => Target::parse(target),
    };
    // A package or a class in a project goes by the last part of its name.
    let is_name = !Path::new(container).exists() && places_of(&targets[0]).is_some();
    let container =
        container.trim_end_matches(':').rsplit(['.', ':']).next().filter(|_| is_name).unwrap_or(container);
    let container = std::path::absolute(container).unwrap_or(container.into());
    let is_manifest = container.is_file() && crate::languages::is_project(&container);
    let stem =
        match container.parent().filter(|_| is_manifest).or(Some(&*container).filter(|own| own.is_dir())) {
            Some(folder) => {
                folder.canonicalize().unwrap_or(folder.into()).file_name().unwrap_or_default().to_owned()
            }
            None => container.file_stem().unwrap_or_default().to_owned(),
        };
    let stem = stem.to_string_lossy();
    let name = if targets.len() > 1 || matches!(symbol, "*" | "default") { &stem } else { symbol };
    format!("{}{SUFFIX}", name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")).into()
}

/// A draft, to stand at `path`, of the functions that `targets` name.
pub fn draft(
    targets: &[String],
    loading @ Loading { classpath, is_confined, tests, .. }: Loading<'_>,
    path: &Path,
    cancel: &Cancel,
) -> Result<Draft, SpecError> {
    let refuse = |diagnostic: Diagnostic| {
        SpecError::new(path, String::new(), vec![Diagnostic { place: None, ..diagnostic }])
    };
    let (mut modules, mut notes) = loading::modules(targets, loading, cancel).map_err(refuse)?;
    match tests.map(|command| recording::record(command, &mut modules, cancel)) {
        Some(Ok(remarks)) => notes.extend(remarks),
        // The tests need not call what has changed.
        Some(Err(cause)) if loading.is_lenient => notes.push(cause),
        Some(Err(cause)) => return Err(refuse(Diagnostic::new(None, cause))),
        None => {}
    }
    for module in
        modules.iter_mut().filter(|module| module.language.reading.is_some_and(|own| own.may_omit_arguments))
    {
        examples::mark_optional(&mut module.listing.functions);
    }
    for module in modules.iter_mut().filter(|_| !loading.shown.is_empty()) {
        module
            .language
            .reading
            .inspect(|reading| harvest::add_shown(&mut module.listing, reading, loading.shown));
    }
    let lenders = modules.iter().flat_map(|module| module.lenders.clone()).collect();
    let mut draft = Draft { notes, lenders, ..classes::draft(&modules, path, loading.is_exhaustive) };
    let entries = classpath
        .iter()
        .map(|entry| if entry.starts_with('/') { entry.clone() } else { relative_to_spec(entry, path) });
    let entries = toml_edit::Array::from_iter(entries);
    for function in &mut draft.functions {
        function.keys.extend((!entries.is_empty()).then(|| ("classpath".into(), entries.clone().into())));
        function.keys.extend((!is_confined).then(|| ("confine".into(), false.into())));
    }
    if draft.functions.is_empty() && !loading.is_lenient && !loading.may_be_empty {
        let reasons: Vec<String> =
            draft.skipped.iter().map(|(name, why)| format!("`{name}`: {why}")).collect();
        let help = Some(reasons.join("; ")).filter(|help| !help.is_empty());
        return Err(refuse(
            Diagnostic::new(None, format!("`{}` has no function that can be tested", targets.join("`, `")))
                .help(help),
        ));
    }
    Ok(Draft { modules: modules.into(), ..draft })
}

/// The public functions that `targets` name, each with its file or module. No draft is made.
pub fn list(targets: &[String], loading: Loading<'_>, cancel: &Cancel) -> Result<Vec<Listed>, Diagnostic> {
    Ok(loading::modules(targets, loading, cancel)?.0)
}
