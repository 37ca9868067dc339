//! Writes users' files without ever leaving half of one.

use std::io::{self, Write};
use std::path::Path;

/// Other runs of mumt that want to change this file wait until the result is dropped. The lock is its folder's, since
/// writing replaces the file.
pub fn lock_for_writing(path: &Path) -> Option<std::fs::File> {
    let real = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
    std::fs::File::open(real.parent()?).ok().filter(|folder| folder.lock().is_ok())
}

/// Replaces the file in one step: a reader, or a kill, sees the old content or the new.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    // A link stays a link, and a device such as /dev/stdout is written to, not replaced.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        return std::fs::write(path, content);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let permissions = existing.map_or(std::fs::Permissions::from_mode(0o666), |it| it.permissions());
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
