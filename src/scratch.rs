//! Temporary folders that go away even if their run is killed: a later run removes them.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;

const PREFIX: &str = "mumt-";
/// The file that marks a folder as ours. Its run holds a lock on it, which the system releases however the run ends.
const MARK: &str = ".mumt-scratch";

pub struct Scratch {
    /// Has the mark, and `content`.
    root: PathBuf,
    content: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        sweep();
        let root = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(std::env::temp_dir().canonicalize()?)?;
        // The mark gets its name only once it is locked, or another run could take the folder for abandoned.
        let mark = tempfile::NamedTempFile::new_in(&root)?;
        mark.as_file().lock()?;
        let (lock, content) = (mark.persist(root.path().join(MARK))?, root.path().join("files"));
        fs::create_dir(&content)?;
        Ok(Self { root: root.keep(), content, _lock: lock })
    }

    /// The real path of a folder that starts empty.
    pub fn path(&self) -> &Path {
        &self.content
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // The mark goes last, so that a later run finishes a removal that was cut short.
        if remove(&self.content).is_ok() {
            let _ = fs::remove_dir_all(&self.root);
        }
    }
}

/// Removes the folders of this user's runs that are no longer alive. Only the first call does anything.
pub fn sweep() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
            let is_own = |it: fs::Metadata| it.is_dir() && it.uid() == rustix::process::geteuid().as_raw();
            if entry.file_name().to_string_lossy().starts_with(PREFIX)
                && entry.metadata().is_ok_and(is_own)
                && let Ok(mark) = File::options().write(true).open(entry.path().join(MARK))
                && mark.try_lock().is_ok()
            {
                let _ = remove(&entry.path());
            }
        }
    });
}

/// Code may have made a folder of its own read-only.
fn remove(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        make_writable(folder);
        fs::remove_dir_all(folder)
    })
}

fn make_writable(folder: &Path) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_writable(&entry.path());
        }
    }
}
