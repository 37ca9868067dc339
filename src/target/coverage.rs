//! What calls ran, as a lab reports it.
//!
//! Code that runs as it is gives *features*, from its runtime's own coverage: they steer the growth of a corpus, so they
//! include branches, and reach through a whole installed package. A traced variant gives *hits*, which name statements
//! of the source exactly, and need no help from the runtime.

use std::path::PathBuf;

use super::outcome::Outcome;
use crate::languages;
use crate::spec::Function;

/// A line of the function's own body, by its number; or, if negative, a branch or a line elsewhere.
pub type Feature = i64;

/// How features are to be reported.
#[derive(Clone, Copy, Default)]
pub struct Watching {
    /// What earlier calls reached is forgotten.
    pub is_fresh: bool,
    /// Otherwise a feature may be credited to any of the calls.
    pub by_row: bool,
}

/// What some calls gave, and ran.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct Covered {
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
    /// For each call, what no earlier one had reached. Empty where there are no features.
    pub reached: Vec<Vec<Feature>>,
    pub own: Option<Body>,
    /// Empty unless a traced variant is running, and survived the calls.
    #[serde(skip)]
    pub hits: Hits,
}

/// The lines of a function that can run.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Body {
    pub file: PathBuf,
    pub lines: Vec<usize>,
}

/// What a traced variant has run since it was last asked.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct Hits {
    /// The markers passed; or, from a worker that traces by itself, the files and lines.
    #[serde(rename = "hits")]
    pub markers: Vec<usize>,
    pub lines: Vec<(String, usize)>,
    /// From a worker that can tell: the different sets of lines, and for each call the place of its own.
    pub paths: Vec<Vec<(String, usize)>>,
    pub calls: Vec<usize>,
    /// From a worker whose code is marked file by file: the files that it has loaded.
    pub files: Vec<PathBuf>,
}

pub fn has_features(function: &Function) -> bool {
    function.has_objects() && languages::launch(function.location.runtime).can_cover
}
