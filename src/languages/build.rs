//! Compiles into the user's cache folder, once for each content.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};

use crate::spec::Diagnostic;

/// Why code could not be built or loaded.
#[derive(Clone, Debug)]
pub struct LoadError {
    pub cause: LoadCause,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum LoadCause {
    /// It is not valid in its language. With the lines that a compiler blames.
    Malformed(Vec<usize>),
    /// Its project has not been built far enough to use.
    Unbuilt,
    TimedOut,
    #[default]
    Other,
}

impl LoadCause {
    /// Whether none of the project's code can run.
    pub fn is_of_build(&self) -> bool {
        matches!(self, Self::Malformed(_) | Self::Unbuilt)
    }
}

impl From<Diagnostic> for LoadError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { cause: LoadCause::Other, diagnostic }
    }
}

impl From<LoadError> for Diagnostic {
    fn from(error: LoadError) -> Self {
        error.diagnostic
    }
}

pub fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part.as_ref().len().to_le_bytes());
        hasher.update(part);
    }
    const_hex::encode(&hasher.finalize()[..16])
}

/// What changes when a file does, without reading it.
pub fn stamp(path: &Path) -> Vec<u8> {
    format!("{path:?} {:?}", path.metadata().map(|file| (file.len(), file.modified().ok())).ok()).into()
}

pub fn cache() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("mumt")
}

/// The folder for `key`. If it is new, `make` fills it, and it appears only once that has succeeded.
pub fn cached(key: &str, make: impl FnOnce(&Path) -> Result<(), LoadError>) -> Result<PathBuf, LoadError> {
    let home = cache();
    let (folder, refuse) = (home.join(key), |error| cannot_write(&home, error));
    if !folder.is_dir() {
        std::fs::create_dir_all(&home).map_err(refuse)?;
        let draft = tempfile::tempdir_in(&home).map_err(refuse)?;
        make(draft.path())?;
        // Another run may have got there first, with the same content.
        std::fs::rename(draft.path(), &folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(refuse(error)) })?;
    }
    Ok(folder)
}

/// As [`cached`], where threads that want the same thing wait for one build, and share its failure.
#[cfg(feature = "cli")]
pub fn once(key: String, make: impl FnOnce(&Path) -> Result<(), LoadError>) -> Result<PathBuf, LoadError> {
    use std::collections::HashMap;
    use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
    type Built = Result<PathBuf, LoadError>;
    static BUILDS: LazyLock<Mutex<HashMap<String, Arc<OnceLock<Built>>>>> = LazyLock::new(Mutex::default);
    let build = BUILDS.lock().unwrap_or_else(PoisonError::into_inner).entry(key.clone()).or_default().clone();
    build.get_or_init(|| cached(&key, make)).clone()
}

pub fn cannot_write(folder: &Path, error: std::io::Error) -> LoadError {
    Diagnostic::new(None, format!("cannot write in {}: {error}", folder.display()))
        .help("XDG_CACHE_HOME names another place for builds".to_string())
        .into()
}

pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf, LoadError> {
    std::fs::write(folder.join(name), content)
        .map(|()| folder.join(name))
        .map_err(|error| cannot_write(folder, error))
}

/// A compiler's output. If it fails, its own messages are the help.
pub fn compile(command: &mut Command, what: &str, advice: &str) -> Result<String, LoadError> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| {
        Diagnostic::new(None, format!("cannot start `{program}`: {error}")).help(advice.to_string())
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into());
    }
    let said = String::from_utf8_lossy(&output.stderr).trim_end().to_string();
    // Both javac and C compilers write `file:line: error`, the latter with a column too.
    let places = said.lines().filter_map(|line| line.split_once(": error"));
    let lines = places.filter_map(|(place, _)| place.split(':').find_map(|part| part.parse().ok())).collect();
    let diagnostic =
        Diagnostic::new(None, format!("`{what}` does not compile")).help(format!("{program} says:\n{said}"));
    Err(LoadError { cause: LoadCause::Malformed(lines), diagnostic })
}
