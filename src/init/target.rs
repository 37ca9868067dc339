//! Code as the command line names it.

use std::path::Path;

use crate::languages::{self, Language};

/// `file.py:fn`, `module`, or `node:package:fn`.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The one that a prefix chose.
    pub language: Option<&'static Language>,
    pub container: &'a str,
    /// `*` stands for all that a module has.
    pub symbol: &'a str,
}

impl<'a> Target<'a> {
    pub fn parse(text: &'a str) -> Self {
        if Path::new(text).exists() {
            return Self { language: None, container: text, symbol: "*" };
        }
        let (language, rest) = languages::RIVALS
            .into_iter()
            .find_map(|language| {
                Some((Some(language), text.strip_prefix(language.runtime.key())?.strip_prefix(':')?))
            })
            .unwrap_or((None, text));
        let (container, symbol) = rest.rsplit_once(':').unwrap_or((rest, "*"));
        Self { language, container, symbol }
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
