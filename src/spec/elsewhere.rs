//! The same spec for another copy of the code.

use std::path::{Path, PathBuf};

use super::function::Reset;
use super::location::Location;

/// Where another copy of the code is.
#[derive(Clone, Debug)]
pub enum Elsewhere {
    /// `there` has each file of `here` under the same path. Both are real paths. Each of `renames` is a file that has
    /// moved, and its old place, from the roots.
    Mirror { here: PathBuf, there: PathBuf, renames: Vec<(PathBuf, PathBuf)> },
    /// A root for imports, which may have the files under shorter paths.
    Folder { here: PathBuf, there: PathBuf },
    /// A service's base URL.
    Url(String),
}

/// Where projects keep their packages, from their root.
const USUAL_ROOTS: [&str; 4] = ["", "src", "lib", "python"];

impl Elsewhere {
    /// The other copy of a file or a folder, whether it exists or not.
    pub fn counterpart(&self, path: &Path) -> PathBuf {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into());
        let (Self::Mirror { here, there, .. } | Self::Folder { here, there }) = self else { return path };
        if let Self::Mirror { renames, .. } = self
            && let Some((_, old)) = renames.iter().find(|(new, _)| path.strip_prefix(here) == Ok(new))
        {
            return there.join(old);
        }
        let same = path.strip_prefix(here).map(|rest| there.join(rest));
        let parts: Vec<_> = path.iter().skip(1).collect();
        let shorter = (0..parts.len()).map(|skipped| there.join(PathBuf::from_iter(&parts[skipped..])));
        let found = same.iter().cloned().chain(shorter.filter(|_| matches!(self, Self::Folder { .. })));
        found.into_iter().find(|it| it.exists()).or(same.ok()).unwrap_or(path)
    }

    /// The folder that stands for a spec's.
    pub(super) fn folder_for(&self, folder: &Path) -> PathBuf {
        match self {
            Self::Url(_) => folder.into(),
            Self::Mirror { there, .. } | Self::Folder { there, .. } => Some(self.counterpart(folder))
                .filter(|it| it.is_dir() && it.starts_with(there))
                .unwrap_or(there.clone()),
        }
    }

    /// The folders in which a module's name is to be looked for first.
    pub(super) fn import_roots(&self) -> Vec<PathBuf> {
        let (Self::Mirror { here, there, .. } | Self::Folder { here, there }) = self else {
            return Vec::new();
        };
        let settings = ["PYTHONPATH", "NODE_PATH"].map(|name| std::env::var_os(name).unwrap_or_default());
        let set = settings.iter().flat_map(std::env::split_paths).filter_map(|it| it.canonicalize().ok());
        let moved = set.filter_map(|it| Some(there.join(it.strip_prefix(here).ok()?)));
        // A package's own folder on the path would let its modules hide others.
        let usual = USUAL_ROOTS.map(|root| there.join(root)).into_iter();
        let usual = usual.filter(|root| root == there || !root.join("__init__.py").exists());
        moved.chain(usual).filter(|root| root.is_dir()).collect()
    }

    /// The working tree, and the copy that stands for it.
    pub(super) fn mirror(&self) -> Option<[PathBuf; 2]> {
        if let Self::Mirror { here, there, .. } = self { Some([here.clone(), there.clone()]) } else { None }
    }

    /// `folder` is the spec's own.
    pub(super) fn relocate(&self, function: &mut super::function::Function, folder: &Path) {
        self.relocate_one(&mut function.location, folder);
        if let Some(Reset::Call(reset)) = &mut function.reset {
            self.relocate_one(reset, folder);
        }
    }

    fn relocate_one(&self, location: &mut Location, folder: &Path) {
        let file = folder.join(&location.container);
        if location.command.is_none() && file.is_file() {
            location.container = self.counterpart(&file).display().to_string();
        }
        if let Some(project) = &mut location.project {
            let own = folder.join(&project);
            *project = if own.is_dir() { self.folder_for(&own) } else { self.counterpart(&own) };
        }
        #[cfg(feature = "cli")]
        if let Some(endpoint) = &mut location.endpoint {
            let access = &mut std::sync::Arc::make_mut(endpoint).access;
            match self {
                Self::Url(url) => {
                    (access.url, access.start, access.is_redirected) = (Some(url.clone()), Vec::new(), true)
                }
                _ => access.folder = self.folder_for(folder),
            }
        }
    }
}
