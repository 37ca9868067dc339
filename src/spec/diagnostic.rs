//! Mistakes in a spec, tied to their place in its file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::sorting::Sorting;

/// Byte offsets in a file, if they are known.
pub type Place = Option<Range<usize>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub message: String,
    pub place: Place,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        Self { message: message.into(), place, help: None }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }
}

/// Everything that is wrong with one spec, or with loading its targets.
#[derive(Clone, Debug)]
pub struct SpecError {
    pub path: PathBuf,
    pub source: String,
    /// In the order of the file.
    pub diagnostics: Vec<Diagnostic>,
}

impl SpecError {
    pub fn new(path: &Path, source: String, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.order_by_key(|diagnostic| diagnostic.place.as_ref().map(|place| place.start));
        diagnostics.dedup();
        Self { path: path.into(), source, diagnostics }
    }

    /// A problem with the file as a whole.
    pub fn of_file(path: &Path, message: String) -> Self {
        Self::new(path, String::new(), vec![Diagnostic::new(None, message)])
    }
}
