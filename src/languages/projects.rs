//! How a build tool lays a language's code out.

use std::path::{Path, PathBuf};

use super::build::LoadError;

type Places = Result<Vec<Place>, LoadError>;

pub struct Projects {
    /// The names of the files that say how a project is built.
    pub manifests: &'static [&'static str],
    /// The code that a target on the command line stands for. `None` if it is none of this language's projects.
    pub places: fn(&str) -> Option<Places>,
    /// For a file that is no source, and its old copy: whether the change may alter what is built.
    pub is_built_otherwise: fn(&Path, &Path) -> bool,
    /// Whether a source file, by its path in a repository, is no part of what the project's users get.
    pub is_aside: fn(&Path) -> bool,
    /// A function's container is a whole project's code, and no file of it.
    pub is_one_container: bool,
}

/// Some of a project's code.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub container: String,
    /// `*` stands for all that it has.
    pub symbol: String,
    /// What a spec's `project` is to lead to.
    pub project: Option<PathBuf>,
    /// Only the functions that are written in this file or folder are meant.
    pub within: Option<PathBuf>,
}

impl Projects {
    /// The file itself, or the one in this folder.
    pub fn manifest_at(&self, path: &Path) -> Option<PathBuf> {
        let own = self
            .manifests
            .iter()
            .map(|name| if path.ends_with(name) { path.into() } else { path.join(name) });
        own.into_iter().find(|file| file.is_file())
    }

    /// The nearest, at this path or above it.
    pub fn manifest_above(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
        real.ancestors().find_map(|folder| self.manifest_at(folder))
    }
}
