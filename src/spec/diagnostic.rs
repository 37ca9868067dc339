//! Mistakes in a spec, tied to their place in its file.

use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub message: String,
    /// Byte offsets in the file.
    pub place: Option<Range<usize>>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(place: Option<Range<usize>>, message: impl Into<String>) -> Self {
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
        diagnostics.sort_by_key(|diagnostic| diagnostic.place.as_ref().map(|place| place.start));
        diagnostics.dedup();
        Self { path: path.into(), source, diagnostics }
    }
}
