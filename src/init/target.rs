//! Code as the command line names it.

use std::path::Path;

use crate::languages::projects::Place;
use crate::languages::{self, Language, LoadError};
use crate::spec::Diagnostic;

/// `file.py:fn`, `module`, or `node:package:fn`.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The one that a prefix chose.
    pub language: Option<&'static Language>,
    pub container: &'a str,
    /// `*` stands for all that a module has.
    pub symbol: &'a str,
    /// If it is some of a project's code.
    pub place: Option<&'a Place>,
}

impl<'a> Target<'a> {
    pub fn parse(text: &'a str) -> Self {
        if Path::new(text).exists() {
            return Self { language: None, container: text, symbol: "*", place: None };
        }
        let (language, rest) = languages::RIVALS
            .into_iter()
            .find_map(|language| {
                Some((Some(language), text.strip_prefix(language.runtime.key())?.strip_prefix(':')?))
            })
            .unwrap_or((None, text));
        let (container, symbol) = rest.rsplit_once(':').unwrap_or((rest, "*"));
        Self { language, container, symbol, place: None }
    }

    pub fn at(language: &'static Language, place: &'a Place) -> Self {
        Self {
            language: Some(language),
            container: &place.container,
            symbol: &place.symbol,
            place: Some(place),
        }
    }

    /// Why it cannot be code in any language, if that is plain without loading it.
    pub fn misfit(&self) -> Option<Diagnostic> {
        let (name, path) = (self.container, Path::new(self.container));
        let is_known = |file: &Path| languages::of_source(file).is_some();
        let is_library = languages::ALL.iter().any(|language| (language.is_library)(name));
        let is_script = || std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"#!"));
        let is_compiled_module =
            ["node", "pyc", "pyd"].iter().any(|own| path.extension().is_some_and(|end| end == *own));
        let has_code = || {
            ignore::WalkBuilder::new(path)
                .standard_filters(false)
                .build()
                .flatten()
                .any(|entry| is_known(entry.path()))
        };
        let message = match () {
            () if self.language.is_some() || is_known(path) || is_library || is_compiled_module => {
                return None;
            }
            () if path.is_file() && languages::is_foreign_code(path) => {
                format!("mumt cannot run the language of `{name}`")
            }
            () if path.is_file() && !is_script() => {
                format!("`{name}` is no source file, project or service description")
            }
            () if path.is_dir() && name.contains(['.', '/']) && !has_code() => {
                format!("`{name}` has no code that mumt can run")
            }
            () => return None,
        };
        let help = format!(
            "name a file, a module or a project in {}; a spec can run any other program with `command`",
            languages::names()
        );
        Some(Diagnostic::new(None, message).help(help))
    }

    /// How to name it with no doubt about its language.
    pub fn with_prefix(&self, language: &Language) -> String {
        let runtime = language.runtime;
        match self.symbol {
            "*" => format!("{}:{}", runtime.key(), self.container),
            symbol => format!("{}:{}:{symbol}", runtime.key(), self.container),
        }
    }
}

/// The parts of a project that a target stands for, if it names a project or some of one.
pub fn places_of(target: &str) -> Option<(&'static Language, Result<Vec<Place>, LoadError>)> {
    // A package with an extension in another language is still that package.
    let languages = languages::ALL.into_iter().filter(|_| entry_of(target).is_none());
    languages.into_iter().find_map(|language| Some((language, (language.projects?.places)(target)?)))
}

/// The file that stands for a folder, if that is a package.
pub fn entry_of(folder: &str) -> Option<String> {
    let entry = languages::ALL.iter().find_map(|language| (language.reading?.entry)(Path::new(folder)))?;
    Some(entry.display().to_string())
}

pub fn relative_to_spec(container: &str, spec: &Path) -> String {
    let folder = std::path::absolute(spec).ok().and_then(|spec| Some(spec.parent()?.to_path_buf()));
    let folder = folder.map(|folder| folder.canonicalize().unwrap_or(folder));
    let file =
        Path::new(container).canonicalize().ok().filter(|file| file.is_file() || container.contains('/'));
    let relative = file.zip(folder).and_then(|(file, folder)| pathdiff::diff_paths(file, folder));
    relative.map_or(container.into(), |relative| relative.display().to_string())
}
